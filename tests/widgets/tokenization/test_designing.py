"""Mixing, extending and pruning on screen give what Python gives, and the code and the state file give it again."""

import random
import time

import pytest

import lmexplore as lm
from lmexplore.support.progress import Update
from tests.widgets.driver import Driver, until

TABS = ["tokenizers", "corpus", "splits", "compare"]


@pytest.fixture
def folder(tmp_path):
    draw, folder = random.Random(0), tmp_path / "texts"
    folder.mkdir()
    for name, letters, n in (("en", "abcde", 300), ("hi", ["कि", "खा", "गो", "मे"], 40)):
        words = ["".join(draw.choices(letters, k=draw.randint(2, 7))) for _ in range(80)]
        (folder / f"{name}.txt").write_text("\n".join(" ".join(draw.choices(words, k=8)) for _ in range(n)), "utf-8")
    return folder


@pytest.fixture
def corpus(folder):
    return lm.load_corpus(folder, group_by_file=True)


def from_code(code):
    exec(code, names := {"lm": lm})
    return names["tokenizers"]


def test_everything_that_was_clicked_is_in_the_code_and_the_state_file(corpus, trained, tmp_path):
    file = tmp_path / "state.json"
    driver = Driver(lm.explore(corpus, trained["bpe"], tabs=TABS, state_file=file))
    name = trained["bpe"].name
    driver.do("tokenizers.train", kind="bpe", size="300", digits="2", digits_from="right", superwords="20", trainer="x")
    driver.do("tokenizers.train", kind="bpe", size="290", balance_groups=True)
    driver.do("edit.prune", name=name, size="300")
    driver.do("edit.extend", name=f"{name}-pruned-300", add="40", words="zzyzx, ", specials="<|x|>", pattern="")
    driver.do("tokenizers.remove", name=f"{name}-pruned-300")
    driver.do("tokenizers.rename", name=driver.names[-1], new="mine")
    driver.do("mixture.set", method="weights")
    driver.do("mixture.weigh", **{"weight en": "1", "weight hi": "2.5"})

    train = corpus.split().train
    mixed = train.mix({"en": 1, "hi": 2.5})
    expected = [
        trained["bpe"],
        lm.train_tokenizer(mixed, "bpe", 300, digits=2, digits_from="right", superwords=0.2),
        lm.train_tokenizer(train, "bpe", 290, balance_groups=True),
        trained["bpe"].prune(mixed, 300).extend(mixed, 40, ["zzyzx", " zzyzx"], ["<|x|>"], name="mine"),
    ]
    assert driver.app.tokenizers == expected and driver.app.errors == []
    assert [each.tokenizer for each in driver.app.comparison] == expected
    assert "bpe-290-balanced takes it unmixed" in driver.text("tokenizers") and "hi 71." in driver.text("tokenizers")
    assert from_code(driver.app.code()) == expected
    driver.app.close()
    again = lm.explore(tabs=TABS, state_file=file).wait()
    assert again.tokenizers == expected and again.errors == []


def test_a_folder_gets_a_mixture_once_its_files_are_groups(folder):
    driver = Driver(lm.explore(["plain text " * 9], [], tabs=TABS))
    assert "Each file" not in driver.text("corpus") and "by group" not in driver.text("splits")
    driver.do("corpus.open", path=str(folder))
    assert "Each file is a group" in driver.text("corpus")
    assert "Mixture" not in driver.text("tokenizers") and "Balance" not in driver.text("tokenizers")
    driver.do("corpus.by_file", by_file=True)
    driver.do("corpus.again", documents="line")
    driver.do("mixture.set", method="exponent")
    assert list(driver.app.splits.val.groups) == ["en", "hi"] and "splits.train.mix(0.3)" in driver.app.code()
    for values, message in (
        ({"exponent": "-1"}, "The exponent is -1"),
        ({"exponent": "0", "megabytes": "900"}, "In all 900 MB would repeat a group more than 1,000 times"),
    ):
        driver.do("mixture.set", method="exponent", **values)
        assert message in driver.alerts("tokenizers")[0] and "splits.train.mix(0.3)" in driver.app.code()
    driver.do("corpus.by_file", by_file=False)
    assert "Mixture" not in driver.text("tokenizers") and ".mix(" not in driver.app.code()


def test_a_split_that_lacks_a_group_can_be_mended(folder):
    for name in ("en", "hi"):
        (folder / name).mkdir()
        (folder / f"{name}.txt").rename(folder / name / "text.txt")
    driver = Driver(lm.explore(lm.load_corpus(folder), [], tabs=TABS))
    assert "The train split has 2 of the 2 groups, and the held-out text has 1." in driver.text("tokenizers")
    driver.do("mixture.split")
    assert list(driver.app.splits.val.groups) == ["en", "hi"] and "Split each group" not in driver.text("tokenizers")


def test_the_advice_about_the_pattern_has_a_button_that_works(corpus):
    base = lm.tokenizer_from_merges([], pattern="gpt2", name="old")
    driver = Driver(lm.explore(corpus, base, tabs=TABS))
    driver.do("tokenizers.drawer", name="old", page="extend")
    driver.do("edit.extend", name="old", add="200")
    shown = driver.text("tokenizers")
    assert "New tokens and their parts" in shown and "Pattern set to “o200k”" in shown and "pattern=" not in shown
    driver.do("edit.advice", name="old+200")
    hindi = driver.app.comparison.groups["hi"]
    assert hindi["old+200-o200k"].tokens < hindi["old+200"].tokens < hindi["old"].tokens
    assert driver.app.code().count("lm.load_tokenizer(") == 1


def test_a_name_counts_the_tokens_that_were_added(corpus):
    base = lm.tokenizer_from_merges([], pattern="gpt2", name="old")
    driver = Driver(lm.explore(corpus, base, tabs=TABS))
    driver.do("edit.extend", name="old", add="200", specials="<|x|>")
    driver.do("edit.advice", name="old+201")
    driver.do("sizes.open")
    driver.do("sizes.keep", size="306")
    driver.do("edit.extend", name="old", add="201", specials="<|z|>")
    assert driver.names == ["old", "old+201", "old+201-o200k", "old+50-o200k", "old+202"]
    assert from_code(driver.app.code()) == driver.app.tokenizers and driver.app.errors == []


def test_a_folder_from_python_can_be_grouped_by_file(folder):
    driver = Driver(lm.explore(lm.load_corpus(folder, documents="line"), [], tabs=TABS))
    assert "Each file is a group" in driver.text("corpus")
    driver.do("corpus.by_file", by_file=True)
    assert {name: len(group) for name, group in driver.app.corpus.groups.items()} == {"en": 300, "hi": 40}
    mixed = lm.load_corpus(folder, group_by_file=True).mix("equal")  # reading the folder again would undo this
    assert "Each file" not in Driver(lm.explore(mixed, [], tabs=TABS)).text("corpus")


@pytest.mark.parametrize(("n_groups", "shares"), [(2, "equal"), (8, "equal"), (8, 0.3), (8, "weights")])
def test_a_table_leaves_a_mixtures_shares_to_its_tooltip(n_groups, shares):
    texts = lm.load_corpus({f"g{n} (x)": ["some words " * (9 + n)] for n in range(n_groups)}, name="t (1)")
    mixed = texts.mix({name: 1 + n for n, name in enumerate(texts.groups)} if shares == "weights" else shares, 9000)
    wider = lm.tokenizer_from_merges([], pattern="gpt2", name="old").extend(mixed, 2)
    cell = f'title="Trained on {mixed.name} (to extend old)">gpt2, t (1) mixture (to extend old)</td>'
    assert cell in lm.compare(wider, ["words"])._repr_html_()


def test_the_slider_runs_over_the_added_tokens(corpus, trained):
    base = trained["bpe"]
    driver = Driver(lm.explore(corpus, base, tabs=TABS))
    driver.do("edit.extend", name=base.name, add="60")
    driver.do("sizes.open")
    driver.do("sizes.slide", stop="0")
    assert f"takes {driver.app.comparison[0].tokens:,} tokens" in driver.text("sizes")
    driver.do("sizes.slide", stop="25")
    driver.do("sizes.keep")
    assert driver.app.tokenizers[-1].merges == base.extend(corpus.split().train, 25).merges
    assert f"takes {driver.app.comparison[2].tokens:,} tokens" in driver.text("sizes")
    assert from_code(driver.app.code()) == driver.app.tokenizers
    counts = lm.show_vocab(driver.app.tokenizers[-1], corpus.split().train).counts[base.vocab_size :]
    assert f"{sum(counts < 100) / 25:.0%} too rare to learn new entries" in driver.text("sizes")

    slider = lm.widgets.SizeSlider(driver.app.tokenizers[1], corpus)
    slider.size = base.vocab_size
    assert slider.value.merges == base.merges
    with pytest.raises(lm.Error, match=f"Use {base.vocab_size:,} or more"):
        slider.size -= 1


def test_refusals_say_why_and_add_nothing(corpus, trained):
    driver = Driver(lm.explore(corpus, [trained["bpe"], trained["wordpiece"]], tabs=TABS))
    bpe, wordpiece = before = driver.names
    driver.do("tokenizers.drawer", name=wordpiece, page="prune")
    assert "cannot be pruned: WordPiece takes the longest match" in driver.text("tokenizers")
    for action, values, message in (
        ("prune", {"size": "5"}, "Size 5 is too small"),
        ("extend", {"add": ""}, "Type a whole number"),
        ("extend", {"add": "0"}, "Type 1 or more"),
        ("extend", {"add": "0", "words": "New York"}, "give Pattern set to “superwords”"),
    ):
        driver.do(f"edit.{action}", name=bpe, **values)
        assert message in driver.alerts("tokenizers")[0] and driver.names == before


def test_a_second_press_is_ignored_and_cancel_takes_the_extension_back(corpus, trained, monkeypatch):
    def endless(self, corpus, add, progress):
        while True:
            progress(Update("Extending", "merging", 0, None, 0))
            time.sleep(0.01)

    monkeypatch.setattr(lm.Tokenizer, "extend", endless)
    name, driver = trained["bpe"].name, Driver(lm.explore(corpus, trained["bpe"], tabs=TABS))
    driver.do("tokenizers.drawer", name=name, page="extend")
    for _ in range(2):
        driver.start("edit.extend", name=name, add="5")
    until(lambda: f"Extending {name}" in driver.text("status"))
    assert driver.text("tokenizers").count("on its way") == 1
    driver.do("edit.cancel", job=driver.part("tokenizers").select_one("[data-click=cancel]")["data-job"])
    assert driver.names == [name] and "Cancelled" in driver.text("tokenizers") and driver.app.errors == []
