"""A long text in Compare's box, whose rows are drawn in lines."""

import json

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

PROSE = " ".join(f"Sentence {number} says that the naïve function returns a value." for number in range(36))
MIXED = (
    "def f(x):\n\tif x:  return '<b>'\n\n"
    + "ACGT" * 60
    + "\u200b 👨‍👩‍👧\n"
    + "こんにちは、世界。" * 20
    + " مرحبا بالعالم" * 20
)


def fill(notebook, text):
    notebook.control("Text to tokenize").fill(text)
    notebook.settle()


def type_at(notebook, at, text):
    notebook.control("Text to tokenize").evaluate("(box, at) => (box.focus(), box.setSelectionRange(at, at))", at)
    notebook.page.keyboard.type(text)
    notebook.settle()
    return notebook.control("Text to tokenize").input_value()


def require_tokens(notebook, app, text):
    expected = notebook.python(f"[(t.name, t.encode({text!r})) for t in app.tokenizers]")
    assert len(expected) == 5
    for name, ids in expected:
        row = app.locator("[data-part=tokens] .lmx-row").filter(has=notebook.page.get_by_text(name, exact=True))
        assert row.locator(".lmx-token").evaluate_all("tokens => tokens.map(token => +token.dataset.id)") == ids
        assert row.locator(".lmx-text").text_content() == text


def lines(notebook):
    return notebook.panel.locator(".lmx-text-line")


@pytest.mark.parametrize("text", [MIXED, PROSE], ids=["mixed", "prose"])
def test_edits_anywhere_give_the_tokens_and_a_copy_gives_the_text(notebook, text):
    fill(notebook, text)
    for at, typed in ((0, "A longer opening "), (500, "one\ntwo"), (30, "!")):
        text = type_at(notebook, at, typed)
        require_tokens(notebook, notebook.app, text)
    copy = "row => (getSelection().selectAllChildren(row), getSelection().toString())"
    assert notebook.panel.locator(".lmx-text").first.evaluate(copy) == text
    notebook.page.evaluate("getSelection().empty()")


def test_a_keystroke_leaves_the_other_lines_alone(notebook):
    fill(notebook, f"Short\n{PROSE}")
    expect(lines(notebook).nth(50)).to_be_attached()  # Those out of view are drawn later.
    lines(notebook).evaluate_all("lines => lines.forEach((line) => (line.old = true))")
    type_at(notebook, 5, "er")
    assert lines(notebook).evaluate_all("lines => lines.filter((line) => !line.old).length") == 5
    assert lines(notebook).count() > 50


def test_a_keystroke_restyles_no_token_that_it_leaves(notebook, chromium):
    """One selector of the wrong kind, in any of the style sheets, is enough to make Chromium restyle them all."""
    fill(notebook, f"Brief\n{PROSE}")
    expect(notebook.page.locator(".lmx-still")).to_contain_text("Brief")
    notebook.python("app.__dict__.update(_update_still=lambda: None)")  # A new still's style sheet does restyle them.
    trace = ["disabled-by-default-devtools.timeline.invalidationTracking"]
    chromium.start_tracing(page=notebook.page, categories=trace)
    type_at(notebook, 5, "e")
    events = json.loads(chromium.stop_tracing())["traceEvents"]
    notebook.python("delattr(app, '_update_still')")
    causes = [each["args"]["data"] for each in events if each["name"] == "StyleRecalcInvalidationTracking"]
    restyled = [each.get("nodeName", "") for each in causes]
    assert sum("lmx-text-line" in each for each in restyled) >= 5
    whole = [name for name, each in zip(restyled, causes, strict=True) if each.get("subtree")]
    assert "DIV class='lmx-text'" not in whole and "SPAN class='lmx-token'" not in restyled


def test_lines_fill_the_width_and_follow_it(notebook):
    fill(notebook, PROSE)
    fitted = """() => [...document.querySelectorAll(".lmx-text-line:not(:last-child)")].every((line) => {
        const text = document.createRange();
        text.selectNodeContents(line);
        const { width, height } = text.getBoundingClientRect();
        return width > 0.7 * line.clientWidth && height < 30;
    })"""
    counts = []
    for width in (800, 1300):
        notebook.tab("Corpus")  # a hidden row has no width to go by
        notebook.page.set_viewport_size({"width": width, "height": 1400})
        notebook.tab("Compare")
        notebook.page.wait_for_function(fitted)
        counts.append(lines(notebook).count())
    assert counts[0] > counts[1] > 50


def test_pointing_marks_the_same_stretch_after_an_edit_before_it(notebook):
    fill(notebook, f"{PROSE} the end")
    type_at(notebook, 0, "🦓 and\n")
    notebook.panel.locator(".lmx-rows").first.focus()
    notebook.panel.locator(".lmx-row", has_text="bpe-4096").locator(".lmx-token", has_text="end").last.hover()
    byte = notebook.panel.locator(".lmx-row", has_text="byte").locator(".lmx-marked")
    assert byte.all_text_contents() == list(" end")
    notebook.page.keyboard.press("ArrowLeft")
    assert byte.all_text_contents() == list(" the")


def test_neighbours_differ_in_colour(notebook):
    fill(notebook, "the function returns a value")
    tokens = notebook.panel.locator(".lmx-row", has_text="word-4096").locator(".lmx-token")
    fills = tokens.evaluate_all("tokens => tokens.map((token) => getComputedStyle(token).backgroundColor)")
    assert len(set(fills[:4])) == 4 and fills[4] == fills[0] == "rgba(230, 159, 0, 0.35)"


def test_a_row_of_one_line_does_not_scroll(notebook):
    fill(notebook, "🦓 مرحبا")
    spare = "rows => rows.map((row) => [row.scrollWidth - row.clientWidth, row.scrollHeight - row.clientHeight])"
    assert notebook.panel.locator("[data-wrap]").evaluate_all(spare) == [[0, 0]] * 5


def test_a_second_view_opens_on_the_edited_text(notebook):
    fill(notebook, PROSE)
    text = type_at(notebook, 9, "number ")
    assert notebook.python("bool(app._screen.bridge.values['edits_tokens'])")
    notebook.app.get_by_role("tab", name="Compare").click()
    notebook.command("notebook:create-output-view")
    second = notebook.page.locator(".jp-LinkedOutputView .lmx-app")
    expect(second).to_have_attribute("aria-busy", "false")
    notebook.command("docmanager:open", path="00_explorer.ipynb")  # its kernel is reached through the current tab
    require_tokens(notebook, second, text)
    rows = "[...document.querySelectorAll('.jp-LinkedOutputView [data-wrap]')]"
    notebook.page.wait_for_function(f"{rows}.every((row) => row.children.length > 10)")  # drawn before they had a width
