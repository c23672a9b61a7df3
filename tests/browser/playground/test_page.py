"""The saved files, used as a student would use them."""

import base64
import json
import re
import zlib
from urllib.parse import parse_qs, quote

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from tokenizers import pre_tokenizers

import lmexplore as lm
from lmexplore.views.common.sample_texts import EXAMPLES
from lmexplore.views.playground.one_file import packed
from lmexplore.views.playground.playground import playground_page
from tests.browser.playground.makers import LINES, built, made

slow = pytest.mark.slow
TEXT = "\nthe naïve object\r\n🦓"
TALL = {"width": 1280, "height": 1400}
ROWS = """rows => Object.fromEntries(rows.map((row) => [row.querySelector(".lmx-name").lastElementChild.textContent, {
    text: row.querySelector(".lmx-text").textContent,
    ids: [...row.querySelectorAll(".lmx-token")].map((token) => +token.dataset.id),
    count: +row.querySelector(".lmx-count").textContent.replaceAll(",", ""),
}]))"""


@pytest.fixture(scope="module")
def three():
    return [made(name) for name in ("bpe", "wordpiece", "unigram")]


@pytest.fixture(scope="module")
def saved(three, tmp_path_factory):
    return lm.show_tokens(TEXT, three).save(tmp_path_factory.mktemp("playground") / "a page.html")


def check_rows(page, text, tokenizers, read_specials=False):
    """The rows of these tokenizers show this text, with Python's ids."""
    page.wait_for_selector("[aria-busy=false]")
    page.wait_for_selector(".lmx-text-line:empty", state="detached")
    found = page.locator(".lmx-playground .lmx-row").evaluate_all(ROWS)
    for each in tokenizers:
        ids = each.encode(text, read_specials=read_specials)
        assert found[each.name] == {"text": text, "ids": ids, "count": len(ids)}


def copied(page, button):
    page.evaluate("""() => {
        const setData = DataTransfer.prototype.setData;
        DataTransfer.prototype.setData = function (type, text) { setData.call(this, type, (window.copied = text)); };
    }""")
    page.get_by_role("button", name=button).click()
    return page.evaluate("window.copied")


def test_a_student_types_slides_and_shares_a_link(open_file, saved, three):
    page = open_file(saved)
    check_rows(page, TEXT, three)
    expect(page.locator("[data-still]")).to_be_hidden()
    text = "a+b=c & 100% #1 <eos> of the 🦓"
    page.get_by_label("Text to tokenize").fill(text)
    check_rows(page, text, three)
    counts = sorted(len(each.encode(text)) for each in three)
    finding = f"This text has 30 characters in 33 bytes, and takes from {counts[0]} to {counts[-1]} tokens."
    expect(page.locator("[data-finding]")).to_have_text(finding)

    page.get_by_label("Read special tokens").check()
    assert page.get_by_role("slider").count() == 1
    page.get_by_role("slider").press("PageDown")
    size = int(page.get_by_label("Exact size").input_value())
    smaller = lm.load_tokenizer(three[0].resize(size), name=three[0].name)
    check_rows(page, text, [smaller, *three[1:]], read_specials=True)
    assert page.locator("[data-merge] bdi").all_text_contents() == [each.decode() for each in smaller.merges[-1]]

    link = copied(page, "Copy link")
    page.wait_for_url(link)
    page.reload()
    page.wait_for_selector("[aria-busy=false]")
    check_rows(page, text, [smaller, *three[1:]], read_specials=True)
    page.get_by_role("button", name="Reset").click()
    check_rows(page, TEXT, three)
    page.wait_for_url(lambda url: url.rstrip("#") == saved.as_uri())


@slow
@pytest.mark.parametrize("start", [TEXT, ""])
def test_reset_can_be_undone(open_file, three, tmp_path, start):
    page = open_file(lm.show_tokens(start, three).save(tmp_path / "page.html"))
    size = page.get_by_label("Exact size")
    page.get_by_label("Text to tokenize").fill("my essay")
    size.fill("333")
    page.get_by_role("button", name="Reset").dblclick()
    check_rows(page, start, three)
    page.get_by_role("button", name="Undo reset").click()
    check_rows(page, "my essay", three[1:])
    expect(size).to_have_value("333")
    page.get_by_role("button", name="Reset").click()
    check_rows(page, start, three)
    page.keyboard.press("Control+z")
    check_rows(page, "my essay", three)


@slow
def test_a_reset_of_many_lines_can_be_undone(open_file, three, tmp_path):
    text, mine = "a\n" * 200, "b\r\n" * 200
    page = open_file(lm.show_tokens(text, three).save(tmp_path / "page.html"), f"#text={quote(mine)}")
    for button, expected in (("Reset", text), ("Undo reset", mine)):
        page.get_by_role("button", name=button).click()
        check_rows(page, expected, three)


@slow
def test_a_bpe_takes_an_exact_size(open_file, saved, three):
    page, bpe = open_file(saved), three[0]
    box = page.get_by_label("Exact size")
    box.select_text()
    page.keyboard.type("377")
    check_rows(page, TEXT, [lm.load_tokenizer(bpe.resize(377), name=bpe.name)])
    box.press("ArrowUp")
    page.wait_for_url("**=378")
    assert page.locator("[data-merge] bdi").all_text_contents() == [
        each.decode() for each in bpe.resize(378).merges[-1]
    ]
    for typed, size in (("", 378), ("1e9", 420), ("300.4", 300), ("-5", 420 - len(bpe.merges))):
        box.fill(typed)
        box.press("Enter")
        expect(box).to_have_value(str(size))


@slow
def test_a_link_never_ends_in_punctuation_and_keeps_the_switches(open_file, three, tmp_path):
    path = tmp_path / "page.html"
    path.write_bytes(playground_page(lm.show_tokens("a", three), show_ids=True)[0])
    page = open_file(path)
    expect(page.locator(".lmx-text").first).to_have_text(str(*three[0].encode("a")))
    expect(page.get_by_role("button", name="Reset")).to_be_disabled()
    page.get_by_label("Show ids").uncheck()
    for text in (f"Is it ok (really)?{end}" for end in ".*_- )"):
        page.get_by_label("Text to tokenize").fill(text)
        check_rows(page, text, three)
        link = copied(page, re.compile("Copy link|Copied"))
        assert link[-1].isalnum() and parse_qs(link.partition("#")[2]) == {"ids": ["0"], "text": [text]}
    check_rows(open_file(path, link.removeprefix(path.as_uri())), text, three)


@slow
@pytest.mark.parametrize("width", [375, 600, 1280])
def test_a_row_names_its_last_merge_and_says_when_it_has_more(open_file, saved, width):
    page = open_file(saved, viewport=TALL | {"width": width})
    box, cue = page.get_by_label("Text to tokenize"), page.locator("[data-more]").first
    expect(page.locator("[data-merge]")).to_be_visible()
    expect(cue).to_be_hidden()
    box.fill("학생\n" * 20)
    box.blur()
    for top, expected in ((0, True), (9999, False), (0, True)):
        page.locator(".lmx-text").first.evaluate("(row, top) => row.scrollTop = top", top)
        expect(cue).to_be_visible(visible=expected)
    box.fill("short")
    expect(cue).to_be_hidden()


@slow
def test_a_line_end_in_a_notebook_s_replay_leaves_the_next_space(chromium):
    page, gaps = chromium.new_page(), []
    for char in "a\n":
        page.set_content(lm.replay_merges({f"{char}b": 2}, pattern=None)[0]._repr_html_())
        left, right = (each.bounding_box() for each in page.locator(".lmx-merge .lmx-pair .lmx-piece").all())
        gaps.append(right["x"] - left["x"] - left["width"])
    page.close()
    assert gaps[1] == pytest.approx(gaps[0], abs=0.5)


@slow
def test_it_works_from_the_keyboard(open_file, saved, three):
    page = open_file(saved)
    press, tip = page.keyboard.press, page.locator(".lmx-tip")
    for key in ("Tab", "Tab", "Enter"):
        press(key)
    check_rows(page, EXAMPLES["Numbers"], three)
    for key in ["Tab"] * 5 + ["Control+z"]:
        press(key)
    check_rows(page, TEXT, three)
    press("Control+a")
    page.keyboard.type("the object")
    check_rows(page, "the object", three)
    for key in ["Tab"] * 5 + ["ArrowRight", "ArrowDown"]:
        press(key)
    expect(tip).to_contain_text(f"id {three[1].encode('the object')[0]}  't")
    assert page.locator(".lmx-row:has(.lmx-marked)").count() == 3
    press("Escape")
    expect(tip).to_be_hidden()
    for key in ["Shift+Tab"] * 4 + ["Space"]:
        press(key)
    assert page.locator(".lmx-text").first.text_content().split() == [*map(str, three[0].encode("the object"))]
    assert json.loads(copied(page, f"Copy the ids of {three[2].name}")) == three[2].encode("the object")


@slow
def test_it_fits_a_phone_and_follows_its_theme(open_file, saved, three):
    page = open_file(saved, viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True, color_scheme="dark")
    page.get_by_role("button", name="Arabic").tap()
    expect(page.locator(".lmx-text").first).to_have_css("direction", "rtl")
    page.get_by_role("button", name="Code").tap()
    check_rows(page, EXAMPLES["Code"], three)
    page.locator(".lmx-token").first.tap()
    expect(page.locator(".lmx-tip")).to_be_in_viewport(ratio=1)
    assert page.evaluate("[document.documentElement.scrollWidth, innerWidth]") == [320, 320]
    expect(page.locator("h1")).to_have_css("color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="light")
    expect(page.locator("h1")).to_have_css("color", "rgb(0, 0, 0)")


@slow
def test_a_damaged_link_or_a_long_text_does_no_harm(open_file, saved, three):
    page = open_file(saved, f"#size:{three[0].name}=banana&size:other=1&ids=&text=a%E0%A4", viewport=TALL)
    check_rows(page, "a\ufffd", three)
    page.goto(f"{saved.as_uri()}#size:{three[0].name}=1&text=the")
    expect(page.locator("[data-merge]")).to_have_text("no merges")
    expect(page.locator(".lmx-count").first).to_have_text("3")
    box = page.get_by_label("Text to tokenize")
    box.fill("🦓" * 20_001)
    expect(page.locator("[data-finding]")).to_contain_text("20,001 characters, and at most 20,000")
    assert page.locator(".lmx-token").count() == 0
    box.fill("the " * 5000)
    expect(page.locator(".lmx-count").last).to_have_text(f"{len(three[2].encode('the ' * 5000)):,}")
    expect(page.locator(".lmx-text").last.locator(".lmx-token").last).to_be_in_viewport()  # where the caret is
    box.fill("")
    check_rows(page, "", three)


@slow
@pytest.mark.parametrize("spell", [quote, str])
def test_an_extended_bpe_slides_over_its_new_tokens(open_file, tmp_path, spell):
    base, wider, text = made("bpe"), made("extended"), "नमस्ते zebra"
    page = open_file(lm.show_tokens(text, wider).save(tmp_path / "page.html"), f"#size:{spell(wider.name)}=421")
    check_rows(page, text, [lm.load_tokenizer(wider.resize(421), name=wider.name)])
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_label("Exact size")).to_have_value(f"{base.vocab_size + 2}")


@slow
def test_tokens_names_and_text_stay_text(open_file, tmp_path):
    markup = "</script></textarea><img src=x onerror=\"alert('{{ 1 }}')\"><!--"
    corpus = lm.load_corpus([markup] * 9, name=markup)
    tokenizer = lm.train_tokenizer(corpus, "bpe", 310, pattern=None, name=markup, specials=[f"{markup}!"])
    path = lm.show_tokens(markup, tokenizer).save(tmp_path / "page.html")
    for text, fragment in ((markup, ""), (f"{markup}!", f"#specials=1&text={quote(markup)}!")):
        page = open_file(path, fragment)
        check_rows(page, text, [tokenizer], read_specials=True)
        page.locator(".lmx-token").first.hover()
        assert page.locator("img").count() == 0 and page.get_by_label("Text to tokenize").input_value() == text
    replay = open_file(lm.replay_merges(corpus, 50, pattern=None).save(tmp_path / "bpe.html"), "#merge=50")
    assert replay.locator("img").count() == 0 and markup in replay.locator(".lmx-intro").text_content()


def test_a_tokenizer_that_cannot_run_or_fails_its_check_stays_on_the_saved_text(open_file, three, tmp_path):
    odd = lm.load_tokenizer(built(None, pre_tokenizers.UnicodeScripts())(), name="scripts")
    with pytest.warns(UserWarning, match="cannot run 'scripts'"):
        path = lm.show_tokens("the object", [odd, *three[:2]]).save(tmp_path / "page.html")
    data = BeautifulSoup(path.read_bytes(), "html.parser").select_one("[data-packed]").text
    damaged = json.loads(zlib.decompress(base64.b64decode(data)))
    damaged["tokenizers"][1]["program"]["preTokenizers"].insert(0, {"type": "prepend", "content": " "})
    path.write_bytes(path.read_bytes().replace(data.encode(), packed(damaged).encode()))

    page = open_file(path)
    page.get_by_label("Text to tokenize").fill("other words")
    check_rows(page, "other words", [three[1]])
    check_rows(page, "the object", [odd, three[0]])
    notes = page.get_by_role("group", name="Tokens of the saved text").locator("[data-note]")
    expect(notes).to_contain_text(["a pre-tokenizer of the type UnicodeScripts", "did not get the ids that Python"])
    assert page.get_by_role("slider").count() == page.get_by_role("spinbutton").count() == 0
    page.locator(".lmx-token").first.hover()
    assert page.locator(".lmx-row:has(.lmx-marked)").count() == 1


@slow
def test_with_no_script_it_shows_the_saved_text_and_says_how_to_type(open_file, saved):
    page = open_file(saved, java_script_enabled=False)
    expect(page.get_by_text("download the file and open it")).to_be_visible()
    expect(page.get_by_label("Text to tokenize")).to_be_disabled()
    assert page.locator(".lmx-text").all_text_contents() == [TEXT] * 3


@slow
def test_a_reports_playground_keeps_short_documents_apart(open_file, three, tmp_path):
    page = open_file(lm.compare(three, ["the cat", "sat on"]).save(tmp_path / "report.html"), viewport=TALL)
    check_rows(page, "the cat\nsat on", three)


@slow
def test_a_report_has_a_playground_and_its_passages_still_answer(open_file, three, tmp_path):
    page = open_file(lm.compare(three, LINES[:9]).save(tmp_path / "report.html"), viewport=TALL)
    check_rows(page, LINES[0][:240], three)
    page.get_by_label("Text to tokenize").fill("my own words")
    check_rows(page, "my own words", three)
    page.locator("details:has(.lmx-passage) > summary").click()
    token = page.locator(".lmx-passage .lmx-token").first
    token.hover()
    expect(page.locator(".lmx-tip")).to_contain_text(f"id {token.get_attribute('data-id')} ")
    assert page.locator(".lmx-playground .lmx-marked").count() == 0


def test_a_saved_replay_plays(open_file, tmp_path):
    replay = lm.replay_merges({"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}, steps=3)
    page = open_file(replay.save(tmp_path / "bpe.html"), "#merge=1")
    finding, number = page.locator(".lmx-finding"), page.get_by_label("Merge number")
    expect(finding).to_have_text("Merge 1 joins u + g into ug, a pair that occurs 20 times.")
    expect(page.locator(".lmx-key")).to_contain_text("A box such as C3 is one byte")
    page.get_by_role("button", name="Previous merge").dblclick()
    expect(finding).to_contain_text("Before any merge")
    page.get_by_role("slider").press("ArrowRight")
    page.get_by_role("button", name="Play").dblclick()
    expect(finding).to_have_text("Merge 3 joins h + ug into hug, a pair that occurs 15 times.")
    expect(page.get_by_role("button", name="Play")).to_have_attribute("aria-pressed", "false")
    number.fill("99")
    number.press("Enter")
    expect(number).to_have_value("3")
    page.wait_for_url("**#merge=3")
