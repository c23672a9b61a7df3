"""The size slider and the Vocabulary tab, in JupyterLab."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def section(notebook, name):
    return notebook.app.locator(f"[data-section={name}]")


def unfold(notebook, name):
    if not section(notebook, name).locator(".lmx-finding").is_visible():  # The tests share one notebook.
        section(notebook, name).locator("summary").first.click()
    expect(section(notebook, name).locator(".lmx-finding")).to_be_visible()
    notebook.settle()
    return section(notebook, name)


def test_the_slider_cuts_the_text_again_and_its_size_is_kept(notebook):
    sizes, slider = unfold(notebook, "sizes"), notebook.control("Vocabulary size")
    expect(sizes).to_contain_text(f"takes {notebook.python('app.comparison[0].tokens'):,} tokens")
    slider.fill(str(int(slider.input_value()) - 62))  # 32 stops halve the size
    slider.press("ArrowLeft")
    slider.press("ArrowLeft")
    notebook.settle()
    expect(slider).to_be_focused()
    expect(notebook.control("Size")).to_have_value("1024")
    notebook.control("Text to tokenize").fill("An unquestionably naïve 🦓")
    notebook.press("Keep this size")
    expect(notebook.panel.locator(".lmx-scores")).to_contain_text("bpe-1024")
    notebook.settle()
    ids = sizes.locator(".lmx-token").evaluate_all("tokens => tokens.map(token => +token.dataset.id)")
    assert ids == notebook.python("app.tokenizers[-1].encode('An unquestionably naïve 🦓')")
    expect(sizes).to_contain_text(f"takes {notebook.python('app.comparison[-1].tokens'):,} tokens")


def test_search_sort_and_open_a_token(notebook):
    notebook.tab("Vocabulary")
    notebook.control("Search").press_sequentially("tion")
    notebook.settle()
    expect(notebook.control("Search")).to_be_focused()
    notebook.press("Length")
    notebook.settle()
    rows = section(notebook, "entries").locator("tbody tr")
    longest = notebook.python("max((p for p in app.tokenizers[0].vocab if b'tion' in p.lower()), key=len).decode()")
    assert rows.first.locator(".lmx-chip").text_content() == longest
    rows.first.click()
    notebook.settle()
    assert notebook.panel.locator(".lmx-entry mark").first.text_content() == longest
    part = notebook.panel.locator(".lmx-tree > .lmx-node > div > .lmx-node > button").first
    text = part.text_content()
    part.click()
    notebook.settle()
    assert notebook.panel.locator(".lmx-entry-name .lmx-chip").text_content() == text != longest


def test_the_details_unfold(notebook):
    expect(unfold(notebook, "shape").locator("polyline")).to_be_visible()
    expect(unfold(notebook, "unused")).to_contain_text("Steps to longer tokens")
    shared = unfold(notebook, "shared")
    notebook.choose("With", "bpe-1024")
    expect(shared).to_contain_text("share 1,021 entries")  # all but its three special tokens
    assert notebook.python("app.errors") == []


def test_on_a_laptop_scripts_and_places_are_whole_and_bars_have_room(notebook):
    notebook.page.set_viewport_size({"width": 1100, "height": 1400})  # as 1,366 is with the file browser open
    notebook.tab("Vocabulary")
    notebook.enter("Search", "")
    notebook.press("Id")
    notebook.settle()
    words = notebook.panel.locator(".lmx-vocab td:last-child, .lmx-occurrence > .lmx-muted")
    assert "Punctuation" in words.all_inner_texts() and notebook.panel.locator(".lmx-occurrence").count()
    assert words.evaluate_all("all => all.filter(each => each.scrollWidth > each.clientWidth).length") == 0
    assert notebook.panel.locator(".lmx-vocab .lmx-bar").first.bounding_box()["width"] >= 40


def test_both_fit_800_pixels(notebook):
    notebook.page.set_viewport_size({"width": 800, "height": 1800})
    for tab in ("Vocabulary", "Compare"):
        notebook.tab(tab)
        notebook.settle()
        assert notebook.app.evaluate("app => app.scrollWidth - app.clientWidth") <= 1


def test_one_click_keeps_the_size_that_is_typed_and_never_the_one_before(notebook):
    notebook.tab("Compare")
    sizes, before = unfold(notebook, "sizes"), notebook.python("len(app.tokenizers)")
    keep = sizes.get_by_role("button", name="Keep this size")
    notebook.enter("Size", 900)
    notebook.control("Size").fill("9")
    keep.click(delay=700)  # time for Python to refuse it, and to put 900 back
    notebook.settle()
    expect(sizes.get_by_role("alert")).to_contain_text("too small")
    notebook.control("Size").fill("700")
    keep.click(force=True)
    expect(sizes).to_contain_text("Added bpe-700")
    notebook.settle()
    assert notebook.python(f"[each.name for each in app.tokenizers[{before}:]]") == ["bpe-700"]
