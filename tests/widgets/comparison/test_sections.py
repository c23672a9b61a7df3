"""The sections on intervals, groups, passages, metrics, losses and leaks."""

import pytest

import lmexplore as lm
from lmexplore.views.common.savings import span
from lmexplore.widgets.core import code
from lmexplore.widgets.corpus import leaks
from tests.widgets.driver import Driver


@pytest.fixture
def driver(prose, trained, tmp_path):
    for number, text in enumerate([*prose.train, *prose.train[:20]]):
        folder = tmp_path / ("even", "odd")[number % 2]
        folder.mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text(text)
    chosen = [trained[kind] for kind in ("bpe", "unigram", "byte", "word")]
    driver = Driver(lm.explore(lm.load_corpus(tmp_path).split(val=0.5), chosen))
    yield driver
    assert driver.app.errors == []


def run_code(driver, tab):
    names = {"lm": lm, "app": driver.app}
    exec("\n".join(code.by_tab(driver.app._state)[tab]), names)
    return names


def test_intervals_and_groups(driver):
    driver.do("certainty.open")
    assert "bpe-800 saves" in driver.text("certainty")
    driver.do("certainty.set", first="byte")
    names = run_code(driver, "compare")
    assert [(gap.first, gap.second) for gap in names["differences"]] == [("byte", "bpe-800"), ("byte", "unigram-800")]
    assert all(span(gap).startswith("−") and span(gap) in driver.text("certainty") for gap in names["differences"])
    row = driver.part("certainty").select(".lmx-groups tbody tr")[1].text.split()
    assert row[0] == "odd" and row[3:7] == [f"{s.bytes_per_token:.2f}" for s in names["groups"]["odd"]]


def test_metrics(driver):
    driver.do("metrics.open")
    for row in run_code(driver, "compare")["metrics"]:
        assert f"{row['entropy']:.2f} {row['renyi_efficiency']:.3f}" in driver.text("metrics")


def test_passages_follow_the_choice_and_swap(driver):
    driver.do("passages.open")
    for first, second, shown in [("bpe-800", "word-800", "bpe-800"), ("word-800", "word-800", "word-800")]:
        driver.do("passages.set", first=first, second=second)
        found = run_code(driver, "compare")["passages"]
        assert found.tokenizers[0].name == shown and {each.name for each in found.tokenizers} == {"bpe-800", "word-800"}
        drawn = driver.part("passages")
        assert [each.text for each in drawn.select(".lmx-text")[::2]] == [each.text for each in found]
        assert [int(each.text) for each in drawn.select(".lmx-count")] == [n for each in found for n in each.tokens]


@pytest.mark.slow
def test_losses_are_counted_in_full_on_the_chosen_split(driver):
    driver.do("losses.set", split="train")
    trip = run_code(driver, "compare")["round_trips"][-1]
    assert trip == driver.app.tokenizers[-1].round_trip(driver.app.splits.train)
    assert "word-800 loses text in train. bpe-800, unigram-800 and byte give it back exactly." in driver.text("losses")
    assert f"Whitespace {trip.causes['whitespace']:,} times · Train with Kind set to “BPE”." in driver.text("losses")
    driver.do("losses.set", split="test")
    assert "loses text in val" in driver.text("losses")


def test_leaks_go_when_duplicates_are_kept_together(driver):
    driver.do("leaks.open")
    found = run_code(driver, "splits")["val_overlap"]
    assert f"{found.fraction:.1%} of val is also in train, including {found.documents} of its" in driver.text("leaks")
    driver.do("splits.set", by="auto", val="50", test="0", seed="0", together=True)
    assert driver.part("splits").select_one("[name=together]").has_attr("checked")
    names = run_code(driver, "splits")
    assert names["splits"] == driver.app.splits and names["val_overlap"].documents == 0
    assert "including" not in driver.text("leaks")
    driver.do("splits.set", by="position", val="50", test="0", seed="0", together=True)
    assert driver.app.splits.by == "position"


def test_a_large_split_is_checked_only_when_asked(driver, monkeypatch):
    monkeypatch.setattr(leaks, "UNASKED_BYTES", 1000)
    driver.do("leaks.open")
    assert "of memory" in driver.text("leaks") and "also in train" not in driver.text("leaks")
    driver.do("leaks.allow", size=driver.part("leaks").button["data-size"])
    assert "also in train" in driver.text("leaks")


@pytest.mark.parametrize("kinds", [[], ["word"]])
def test_sections_with_too_few_tokenizers_say_so(prose, trained, kinds):
    driver = Driver(lm.explore(prose, [trained[kind] for kind in kinds]))
    for name in ("certainty", "passages", "losses", "metrics"):
        driver.do(f"{name}.open")
        assert driver.text(name) and not driver.alerts(name)
    assert "takes two tokenizers" in driver.text("passages") and driver.app.errors == []
