"""The five small widgets: what is set in Python is on screen, and what is clicked is in Python."""

import doctest
import inspect
import json
import re

import ipywidgets
import pytest

import lmexplore as lm
from tests.widgets.driver import Driver

WORDS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}


def ids(driver, part):
    return [int(each["data-id"]) for each in driver.part(part).select(".lmx-token")]


def changes(widget, name):
    seen = []
    widget.observe(lambda change: seen.append(change.new), name)
    return seen


@pytest.fixture
def loader(prose, trained):
    return lm.TokenDataset(prose, trained["bpe"]).loader("val", 3, 9, device="cpu")


@pytest.fixture
def five(prose, trained, loader):
    bpe = trained["bpe"]
    return {
        "box": lm.widgets.TokenBox(bpe, "a <b>text</b>"),
        "slider": lm.widgets.SizeSlider(bpe, prose.val),
        "player": lm.widgets.MergePlayer(WORDS),
        "browser": lm.widgets.VocabBrowser(bpe),
        "stepper": lm.widgets.BatchStepper(loader),
    }


def test_only_the_five_are_public_and_a_star_import_leaves_the_name_alone():
    assert lm.widgets.__all__ == ["BatchStepper", "MergePlayer", "SizeSlider", "TokenBox", "VocabBrowser"]
    assert "widgets" not in lm.__all__


@pytest.mark.parametrize("name", lm.widgets.__all__)
def test_a_widget_explains_its_arguments_and_traits(name):
    widget = getattr(lm.widgets, name)
    names = {*inspect.signature(widget.__init__).parameters, *widget.class_own_traits()} - {"self"}
    assert [each for each in names if not re.search(rf"^ +{each}: \S", widget.__doc__, re.MULTILINE)] == []
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(widget.__doc__, {"lm": lm}, name, "", 0))
    assert results.attempted and not results.failed


def test_each_is_an_ipywidget_with_a_still_and_sends_only_plain_data(five):
    ipywidgets.VBox(list(five.values()))
    for widget in five.values():
        data, _ = widget.wait()._repr_mimebundle_()
        assert isinstance(widget, ipywidgets.DOMWidget) and widget.errors == []
        assert data["application/vnd.jupyter.widget-view+json"]["model_id"] == widget.model_id
        assert 'class="lmx ' in data["text/html"] and not re.search(
            "<(input|button|textarea|b>text)", data["text/html"]
        )
        json.dumps(widget.get_state())


def test_token_box(trained):
    bpe, byte = trained["bpe"], trained["byte"]
    box = Driver(lm.widgets.TokenBox([bpe, byte]))
    texts, clicks = changes(box.app, "text"), changes(box.app, "selected")
    box.app.text = "the zebra"
    assert ids(box, "tokens") == bpe.encode("the zebra") + byte.encode("the zebra")
    box.do("compare.select", name="byte", position=4)
    assert "Token 4 of byte is z" in box.text("tokens")
    box.do("compare.type", text="of")
    assert (texts, clicks) == (["the zebra", "of"], [("byte", 4, byte.token_id("z")), None])
    box.app.tokenizers = byte
    assert box.app.tokenizers == [byte] and ids(box, "tokens") == byte.encode("of")


def test_a_switch_appears_when_it_applies(trained):
    box = Driver(lm.widgets.TokenBox(trained["bpe"]))
    for text, names in (
        ("a", ["ids"]),
        ("a<eos>", ["ids", "specials"]),
        ("User: b", ["ids", "chat"]),
        ("", ["ids"]),
    ):
        box.do("compare.type", text=text)
        assert [each["name"] for each in box.part("switches").select("input")] == names


def test_ids_to_copy_are_of_the_whole_text_and_special_tokens_are_read_on_request(trained):
    bpe, text = trained["bpe"], "the end<eos> " * 400
    box = Driver(lm.widgets.TokenBox(bpe, text))
    for specials in (False, True):
        box.do("compare.switch", ids=True, specials=specials)
        copied = json.loads(box.part("tokens").select_one("[data-copy]")["data-copy"])
        assert copied == bpe.encode(text, read_specials=specials) and (bpe.eos_id in copied) == specials
    assert "'<eos>'" in repr(lm.show_tokens("a<eos>", bpe, read_specials=True))


@pytest.mark.parametrize("kind", ["bpe", "word", "byte"])
@pytest.mark.parametrize("caret", [0, 3001, 5000, 8999])
def test_the_rows_of_a_long_text_are_drawn_around_the_caret(trained, prose, kind, caret):
    text = ("🦓 naïve " + " ".join(prose.train))[:9000]
    box = Driver(lm.widgets.TokenBox(trained[kind]))
    box.do("compare.type", text=text, caret=caret)
    skips, drawn = box.part("tokens").select("[data-skipped]"), box.part("tokens").select_one(".lmx-text").get_text()
    before = text.encode("utf-16-le")[: 2 * sum(int(each["data-skipped"]) for each in skips)].decode("utf-16-le")
    assert text.startswith(before + drawn) and len(before) <= caret <= len(before + drawn) < len(before) + 3100
    first, shown = sum(int(each["data-tokens"]) for each in skips), ids(box, "tokens")
    assert shown == trained[kind].encode(text)[first : first + len(shown)]


def test_size_slider(trained, prose):
    bpe = trained["bpe"]
    slider = Driver(lm.widgets.SizeSlider(bpe, prose.val, text="the statement"))
    assert (slider.app.size, slider.app.value) == (800, bpe)
    values = changes(slider.app, "value")
    slider.app.size = 300
    tokens = lm.compare(bpe.resize(300), prose.val)[0].tokens
    assert f"At 300 entries, prose val takes {tokens:,} tokens" in slider.text("sizes")
    assert ids(slider, "sizes") == bpe.resize(300).encode("the statement")
    assert "held out" not in slider.text("sizes") and "Keep" not in slider.text("sizes")
    slider.do("sizes.slide", stop="0")
    assert values == [bpe.resize(300), bpe.resize(259)] and slider.app.size == 259
    assert "held out" in Driver(lm.widgets.SizeSlider(bpe, prose)).text("sizes")


def test_merge_player():
    player = Driver(lm.widgets.MergePlayer(WORDS, steps=3))
    assert player.app.step == 1 and "Merge 1 joins u + g" in player.text("replay")
    player.app.step = 3
    assert "Merge 3 joins h + ug" in player.text("replay")
    player.do("replay.step", step="0")
    assert player.app.step == 0 and "the whole text is 113 tokens" in player.text("replay")
    player.do("replay.step", step="4")
    assert player.app.step == 0 and "Use 3 or less" in player.alerts("replay")[0]
    assert "no pair to merge" in Driver(lm.widgets.MergePlayer({"a": 1})).text("replay")


@pytest.mark.parametrize("counted", [True, False])
def test_vocab_browser(trained, prose, counted):
    bpe, corpus = trained["bpe"], prose.val if counted else None
    browser = Driver(lm.widgets.VocabBrowser(bpe, corpus))
    browser.app.query = "th"
    listed = [int(each["data-id"]) for each in browser.part("entries").select("tbody tr")]
    assert listed == lm.show_vocab(bpe, corpus).find("th").ids[:15].tolist() and browser.app.selected is None
    browser.do("entries.pick", id="400")
    browser.do("entries.filter", script="Latin")
    assert browser.app.selected == 400 and "id 400" in browser.text("entries")
    browser.app.tokenizer = trained["byte"]
    assert (browser.app.selected, browser.app.query, browser.app.wait().errors) == (None, "th", [])


def test_batch_stepper_linked_to_a_slider(loader, prose, trained):
    stepper, mine = Driver(lm.widgets.BatchStepper(loader)), ipywidgets.IntSlider(max=10**6)
    ipywidgets.link((mine, "value"), (stepper.app, "step"))
    mine.value = far = 2 * len(loader) + 5
    assert stepper.app.value.inputs.tolist() == loader[far].inputs.tolist() and "in epoch 3" in stepper.text("batches")
    stepper.do("batches.step", step="4")
    stepper.do("batches.select", row="2", column="7")
    assert (mine.value, stepper.app.selected) == (4, (2, 7)) and "At row 2, position 7" in stepper.text("batches")
    assert stepper.app.value is stepper.app.value and next(iter(loader)).step == 0
    stepper.app.loader = short = lm.TokenDataset(prose, trained["byte"]).loader("val", 1, 4, device="cpu", steps=3)
    assert (stepper.app.step, mine.value, stepper.app.selected) == (2, 2, None)
    assert stepper.app.value.decode() == short[2].decode() and stepper.app.wait().errors == []


def test_a_bad_value_is_refused_and_changes_nothing(five):
    for key, name, value, message in [
        ("box", "text", 5, "Give a str"),
        ("box", "tokenizers", 5, "5 is not a tokenizer"),
        ("box", "selected", ("gpt2", 0), "bpe-800"),
        ("box", "selected", ("bpe-800", 99), "no token 99"),
        ("box", "selected", ("bpe-800", 0, -1), "Leave the id out"),
        ("slider", "size", 801, "800 or less"),
        ("slider", "value", None, "You can set size, text"),
        ("player", "step", 8, "7 or less"),
        ("browser", "query", None, "Give a str"),
        ("browser", "selected", 800, "800"),
        ("stepper", "step", -1, "0 or more"),
        ("stepper", "selected", (3, 0), "no row 3"),
        ("stepper", "loader", [1], "not a Loader"),
    ]:
        before = getattr(five[key], name)
        with pytest.raises(lm.Error, match=message):
            setattr(five[key], name, value)
        assert getattr(five[key], name) == before


def test_a_bad_argument_is_refused_in_the_cell(trained, prose):
    with pytest.raises(lm.Error, match="longest match"):
        lm.widgets.SizeSlider(trained["wordpiece"], prose.val)
    with pytest.raises(lm.Error, match="at most 20,000"):
        lm.widgets.TokenBox(trained["bpe"], "x" * 30_000)
    with pytest.raises(lm.Error, match="not a Loader"):
        lm.widgets.BatchStepper(None)


def test_an_observers_error_reaches_the_cell_or_else_the_screen(trained):
    box = Driver(lm.widgets.TokenBox(trained["byte"]))
    box.app.observe(lambda change: 1 / 0, "text")
    with pytest.raises(ZeroDivisionError):
        box.app.text = "from a cell"
    box.do("compare.type", text="from the browser")
    assert box.alerts("observers") == box.app.errors and "ZeroDivisionError" in box.app.errors[0]
