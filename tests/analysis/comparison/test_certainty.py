"""Intervals, groups and passages, and the reports that carry them."""

import csv
import json
import random
import re
import statistics

import numpy as np
import pytest
from bs4 import BeautifulSoup

import lmexplore as lm
from lmexplore.analysis.comparison import bootstrap, passages
from lmexplore.analysis.tally import groups
from lmexplore.analysis.tally.tally import Tally
from lmexplore.corpus.streaming import chunks


@pytest.fixture(scope="module")
def rivals():
    """Each has one merge, so it saves a token on each 'aa', or on each 'bb'."""
    return [lm.train_tokenizer([pair], "bpe", 260, name=pair) for pair in ("aa", "bb")]


def block(n, size=4096):
    """A document in which `n` of the words are 'aa', and the rest 'bb'."""
    return "aa.." * n + "bb.." * (size // 4 - n)


def test_the_interval_agrees_with_a_paired_t_interval(rivals):
    counts = [round(random.Random(n).gauss(560, 100)) for n in range(30)]
    gap = lm.compare(rivals, map(block, counts)).difference()
    ours, theirs = [4096 - n for n in counts], [4096 - (1024 - n) for n in counts]
    ratio = sum(ours) / sum(theirs)
    error = (
        statistics.stdev(a - ratio * b for a, b in zip(ours, theirs, strict=True)) / statistics.mean(theirs) / 30**0.5
    )
    assert (gap.first, gap.second, gap.saving, gap.blocks, gap.clear) == ("aa", "bb", 1 - ratio, 30, True)
    assert (gap.low, gap.high) == pytest.approx((1 - ratio - 2.045 * error, 1 - ratio + 2.045 * error), abs=0.2 * error)


@pytest.mark.parametrize("n", [bootstrap.LEAST_BLOCKS, 30])
def test_about_95_in_100_intervals_hold_the_truth(n):
    def resampled(tokens):
        none = np.empty(0, np.int64)
        blocks = {"block_bytes": np.full(n, 4096), "block_tokens": tokens.astype(int), "block_documents": np.arange(n)}
        return bootstrap.resample(Tally(vocab_size=0, ids=none, uses=none, n_chars=0, n_words=0, sample=none, **blocks))

    draw, held = np.random.default_rng(0), 0
    for _ in range(500):
        shared = draw.normal(1500, 200, n)  # some blocks are hard for both, which pairing takes out
        low, high = bootstrap.interval(resampled(0.9 * shared + draw.normal(0, 20, n)), resampled(shared))
        held += low <= 0.1 <= high
        assert high - low < 0.06
    assert 460 <= held <= 490


def test_a_gap_within_chance_is_too_close_to_call(rivals, trained):
    report = lm.compare([*rivals, trained["byte"]], map(block, [300, 730] * 6))
    assert report.verdict.startswith("aa and bb are too close to call: aa needs 0.2% fewer tokens here")
    assert report.difference().low < 0 < report.difference().saving and not report.difference().clear
    assert report.difference(second="byte").clear
    steady = lm.compare(rivals, map(block, [515] * 12))
    assert steady.verdict.startswith("aa needs 0.2% fewer tokens than bb.")


def test_short_documents_are_gathered_and_too_few_blocks_give_no_interval(rivals):
    few, enough = (lm.compare(rivals, [block(10, 64), ""] * 64 * n) for n in (7, 8))
    assert (few.difference().blocks, few.difference().low, few.difference().clear) == (7, None, False)
    assert "too short to rule out chance" in few.verdict and "too little text" in repr(few.difference())
    assert enough.difference().blocks == 8 and "chance" not in enough.verdict


def test_long_text_gets_longer_blocks(rivals, monkeypatch):
    monkeypatch.setattr(bootstrap, "MOST_BLOCKS", 10)
    assert lm.compare(rivals, map(block, range(30))).difference().blocks == 10


def test_tokenizers_scored_apart_are_still_paired(trained, prose):
    pair = trained["bpe"], trained["unigram"]
    apart = lm.Comparison([lm.compare(each, prose.train)[0] for each in pair], prose.train)
    assert apart.difference() == lm.compare(pair, prose.train).difference(pair[0], 1)
    assert apart.difference().low > 0 > apart.difference("unigram-800").high


def test_each_group_equals_its_own_comparison(trained, prose, tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 3000)
    for number, text in enumerate([*prose.val[:4], "नमस्ते दुनिया " * 9, "loose"]):
        folder = tmp_path / ["a", "b", "a", "b", "hi", ""][number]
        folder.mkdir(exist_ok=True)
        (folder / f"{number}.txt").write_text(text[:1500])
    corpus, chosen = lm.load_corpus(tmp_path), [trained[kind] for kind in ("bpe", "char", "word")]
    report = lm.compare(chosen, corpus)
    assert list(report.groups) == list(corpus.groups) and len(report.groups) == 4
    for name, group in report.groups.items():
        alone = lm.compare(chosen, list(corpus.groups[name]))
        assert list(group) == list(alone) and group.corpus == alone.corpus
    assert report.to_dicts() == lm.compare(chosen, list(corpus)).to_dicts()
    assert report["word-800"].round_trip == trained["word"].round_trip(corpus)
    assert lm.compare(chosen, corpus.groups).groups["hi"].to_dicts() == report.groups["hi"].to_dicts()
    assert lm.compare(chosen, ["no groups"]).groups == {}


@pytest.fixture(scope="module")
def upset(rivals):
    return lm.compare(rivals, {"big": [block(1000)] * 30, "<b>": [block(24)] * 8, "=tiny": ["bb"]})


def test_the_verdict_says_where_the_winner_loses(upset, rivals):
    saving = 1 - (4096 - 1000) / (4096 - 24)
    assert (
        f"aa needs the fewest tokens overall, but loses in <b> and =tiny. In <b>, bb needs {saving:.0%} fewer."
    ) in upset.verdict
    small = lm.compare(rivals, {"x": ["aa.aa"], "y": ["bb"]})
    assert "loses in y. There bb needs 50% fewer, on too little text to be sure." in small.verdict
    assert "loses in" not in lm.compare(rivals, {"x": ["aa"], "y": ["cc"]}).verdict


def test_too_many_groups_are_scored_as_one_text(rivals, monkeypatch, tmp_path):
    monkeypatch.setattr(groups, "MOST_GROUPS", 2)
    report = lm.compare(rivals, {name: ["aa"] for name in "xyz"})
    assert report["aa"].tokens == 3 and "has 3 groups" in report.save(tmp_path / "r.html").read_text()
    assert json.loads(report.save(tmp_path / "r.json").read_text())["groups"] == {}
    with pytest.raises(lm.Error, match="has 3 groups"):
        report.groups["x"]


@pytest.mark.parametrize("searched", [passages.SEARCHED_BYTES, 4000])
def test_planted_passages_are_found_in_order(rivals, monkeypatch, searched):
    monkeypatch.setattr(passages, "SEARCHED_BYTES", searched)
    lines = ["c" * 60 + " é\n"] * 400
    for at, word, n in [(100, "aa ", 20), (103, "aa ", 25), (300, "bb ", 22)]:
        lines[at] = word * n + "\n"
    documents = ["other", "".join(lines)]
    found = lm.compare(rivals, documents).passages("bb", n=2)
    assert [(each.text, each.tokens) for each in found] == [
        (lines[300], (45, 67)),
        (lines[103], (76, 51)),
        (lines[100], (61, 41)),
    ]
    assert all(documents[each.document][each.offset :].startswith(each.text) for each in found)
    assert found.complete == (searched > 4000)


def test_passages_never_cut_a_grapheme_and_may_be_none(rivals, trained):
    found = lm.compare([trained["byte"], trained["word"]], ["👨‍👩‍👧" * 130]).passages()
    assert found and not any(each.text.replace("👨‍👩‍👧", "") for each in found)
    assert "same number of tokens" in lm.compare(rivals, ["cc"]).passages()._repr_html_()


def test_bad_pairs(trained, prose):
    report = lm.compare([trained["bpe"], trained["word"]], prose.val)
    for call, message in [
        (report.difference, "word-800 loses text"),
        (lambda: report.passages("gpt2"), "No tokenizer here is called 'gpt2'"),
        (lambda: report.passages(0, "bpe-800"), "against itself"),
        (lambda: report.passages(n=0), "n=0"),
        (lm.compare(trained["bpe"], ["a"]).difference, "Compare two tokenizers"),
    ]:
        with pytest.raises(lm.Error, match=message):
            call()


def test_every_report_carries_metrics_intervals_groups_and_passages(upset, tmp_path):
    gap, passage = upset.difference(), upset.passages()[0]
    saved = json.loads(upset.save(tmp_path / "r.json").read_text())
    assert saved["scores"] == upset.to_dicts() and saved["differences"][0]["low"] == gap.low
    assert saved["groups"]["<b>"]["differences"][0]["first"] == "bb"
    assert saved["passages"][0]["tokens"] == dict(zip(("aa", "bb"), passage.tokens, strict=True))

    with upset.save(tmp_path / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["group"] for row in rows[::2]] == ["", "big", "<b>", "'=tiny"]
    assert (float(rows[1]["best_saving_high"]), rows[1]["passage_text"]) == (gap.high, passage.text)
    assert float(rows[4]["entropy"]) == upset.groups["<b>"]["aa"].entropy

    for html in (upset.save(tmp_path / "r.html").read_text(), upset._repr_html_()):
        page = BeautifulSoup(html, "html.parser")
        assert f"{gap.low:.1%} to {gap.high:.1%}" in page.select_one("details .lmx-intervals").text
        assert [each.text for each in page.select("details .lmx-groups bdi")] == ["<b>", "=tiny", "big"]
        assert page.select_one("details .lmx-passage .lmx-text").text == passage.text
        assert f"{upset[0].renyi_efficiency:.3f}" in page.select_one("details .lmx-metrics").text
        assert all(each["title"] for each in page.select(".lmx-metrics th")[1:])
    assert f"{gap.low:.1%} to {gap.high:.1%}" in repr(upset) and "=tiny" in repr(upset).split("\n\n")[-1]


@pytest.mark.parametrize("kinds", [["word"], ["byte"], ["word", "char"], ["byte", "word"], ["byte", "bpe"]])
@pytest.mark.parametrize("text", [[" "], {"a": ["🦓"], "b": [" "]}])
def test_degenerate_comparisons_are_drawn_and_saved(trained, tmp_path, kinds, text):
    report = lm.compare([trained[kind] for kind in kinds], text)
    for suffix in ("html", "csv", "json"):
        saved = report.save(tmp_path / f"r.{suffix}").read_text(encoding="utf-8-sig")
        assert report[0].name in saved and "NaN" not in re.sub("data-packed>[^<]*", "", saved)  # base64 spells anything
    assert report[0].name in repr(report) and not re.search(r"\bnan\b", repr(report) + report._repr_html_())


def test_a_tokenizer_that_loses_text_is_not_said_to_save(trained):
    html = lm.compare([trained["word"], trained["byte"]], ["zebras graze"]).passages()._repr_html_()
    assert "Where word-800 needs fewer tokens" in html and "may be no saving" in html and "word-800 saves" not in html
