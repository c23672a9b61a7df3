"""Intervals on text that has groups, against the textbook's and in simulations where the truth is known."""

import numpy as np
import pytest

import lmexplore as lm
from lmexplore.analysis.comparison.strata import ratio_interval, resample_within, strata_of


@pytest.fixture(scope="module")
def rivals():
    """The first saves a token on each 'aa'."""
    return [lm.train_tokenizer(["aa"], "bpe", 260, name="aa"), lm.train_tokenizer(["aa"], "byte", name="byte")]


def documents(counts):
    return ["aa.." * n + "bb.." * (1024 - n) for n in counts]


def test_it_agrees_with_a_stratified_t_interval(rivals, tmp_path):
    steps = np.tile([-30, 30], 10)
    report = lm.compare(rivals, {"few": documents(100 + steps), "many": documents(900 - steps)})
    gap, error = report.difference(), (2 * 20 * steps.var(ddof=1)) ** 0.5 / (40 * 4096)
    assert (gap.low, gap.high) == pytest.approx((gap.saving - 2.024 * error, gap.saving + 2.024 * error), abs=error / 8)
    assert gap.blocks == 40 and "within its groups" in report._repr_html_()
    table = report.save(tmp_path / "t.md", metric=["tokens", "bytes_per_token", "tokens_per_word"]).read_text()
    assert "**1.14** [1.14, 1.14]" in table

    ungrouped = lm.compare(rivals, list(report.corpus))
    assert ungrouped.difference().high - ungrouped.difference().low > 10 * (gap.high - gap.low)
    assert "within its groups" not in ungrouped._repr_html_()
    apart = [lm.compare(each, report.corpus)[0] for each in rivals]
    assert lm.Comparison(apart, report.corpus).difference() == gap
    assert lm.Comparison([apart[0], ungrouped[1]], report.corpus).difference() == ungrouped.difference()


@pytest.mark.parametrize(("n_groups", "n_blocks"), [(1, 20), (12, 1), (30, 3)])
def test_one_group_or_many_small_ones_are_drawn_as_a_whole(rivals, n_groups, n_blocks):
    groups = {f"g{n}": documents([30 * n + at for at in range(n_blocks)]) for n in range(n_groups)}
    report = lm.compare(rivals, groups)
    assert report.difference() == lm.compare(rivals, list(report.corpus)).difference()


def test_every_piece_with_text_is_in_one_stratum():
    random, n_stratified = np.random.default_rng(0), 0
    for _ in range(200):
        n = random.integers(1, 80)
        sizes, groups = random.choice([0, 1, 50, 4096, 12_000], n), random.integers(0, random.integers(1, 30), n)
        if strata := strata_of(sizes, groups):
            n_stratified += 1
            pieces = np.concatenate([each.pieces for each in strata])
            assert len(set(pieces)) == len(pieces) and sizes[pieces].sum() == sizes.sum()
            assert all(each.shares.min() > 0 and each.shares.sum() == pytest.approx(1) for each in strata)
    assert n_stratified > 50


@pytest.mark.parametrize(
    ("blocks", "noise", "in_common"),
    [
        ([10] * 5, [1] * 5, 0),
        ([4] * 5, [1, 1, 1, 1, 6], 0),  # one group has nearly all the luck
        ([2] * 5, [1, 1, 1, 1, 4], 0),
        ([30, 3], [1, 4], 0),
        ([10] * 5, [1] * 5, 1),  # translations, which are hard in the same places
    ],
)
def test_about_95_in_100_intervals_hold_the_truth(blocks, noise, in_common):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(len(blocks)), blocks)
    sizes, places = np.full(len(groups), 4096), np.concatenate([np.arange(n) for n in blocks])
    sizes[np.cumsum(blocks) - 1] = 2500  # a group ends in a short block
    theirs = sizes * random.uniform(0.2, 0.7, len(blocks))[groups]
    ours, strata, held = theirs * random.uniform(0.4, 1, len(blocks))[groups], strata_of(sizes, groups), 0
    below = resample_within(strata, theirs)
    for _ in range(300):
        luck = random.normal(size=len(groups)) + in_common * random.normal(size=max(blocks))[places]
        low, high = ratio_interval(
            resample_within(strata, ours + luck * 0.3 * sizes**0.5 * np.take(noise, groups)), below
        )
        held += low <= ours.sum() / theirs.sum() <= high
    assert 0.91 <= held / 300 <= 0.99


def test_probes_are_resampled_within_groups_too(trained, prose):
    text, random = " ".join(prose.train), np.random.default_rng(0)
    held_out = {"prose": [text[:30_000]], "noise": ["".join(random.choice(list("qxzj "), 3000)) for _ in range(9)]}

    def gap(val):
        splits = lm.Splits(prose.val, val)
        probes = [lm.fit_probe(lm.TokenDataset(splits, trained[kind]), "ngram") for kind in ("bpe", "byte")]
        return lm.show_probes(probes).difference(*probes)

    corpus = lm.load_corpus(held_out)
    grouped, whole = gap(corpus), gap(list(corpus))
    assert grouped.saving == pytest.approx(whole.saving) and whole.low < grouped.low < grouped.saving < grouped.high
    assert grouped.high - grouped.low < (whole.high - whole.low) / 2
