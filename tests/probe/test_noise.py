"""The rule for a verdict between probes, against simulations in which the truth is known."""

import math

import numpy as np
import pytest

import lmexplore as lm
from lmexplore.probe.noise import USUAL_SEED_NOISE
from lmexplore.support.inner import inner
from tests.probe.common import scoring

BUDGET = 300_000


@pytest.fixture(scope="module")
def real(prose, trained):
    splits = lm.Splits(prose.val, [" ".join(prose.train)[:40_000]])
    return [lm.fit_probe(lm.TokenDataset(splits, trained[kind]), "ngram") for kind in ("bpe", "byte")]


def transformer(probe, bits, seed=0, budget=BUDGET):
    return scoring(probe, [bits] * 20, model="transformer", seed=seed, budget=budget)


def test_a_block_is_the_same_text_for_every_tokenizer(real):
    for probe in real:
        (text,), blocks = inner(probe).data.splits.val, inner(probe).block_bits
        surprise = np.array(inner(probe).model.bits(np.array(probe.tokenizer.encode(text))))
        starts = np.cumsum([0, *map(len, probe.tokenizer.pieces(text))])[:-1]
        plainly = np.bincount(starts * 10 // len(text.encode()), surprise)
        assert blocks == pytest.approx(plainly, abs=40) and blocks.min() > 4000
        assert blocks.sum() / len(text.encode()) == pytest.approx(probe.bits_per_byte)


@pytest.mark.parametrize(("model", "n_seeds"), [("ngram", 1), ("transformer", 1), ("transformer", 3)])
def test_the_interval_holds_the_true_saving_19_times_in_20(real, model, n_seeds):
    random, hits, n = np.random.default_rng(0), 0, 150
    by_seed = USUAL_SEED_NOISE if model == "transformer" else 0
    for _ in range(n):
        difficulty, probes = random.uniform(6000, 10_000, 16), []
        for probe, share in zip(real, (0.97, 1), strict=True):
            bits = share * difficulty * random.normal(1, 0.02, 16)
            luck = enumerate(random.normal(1, by_seed, n_seeds))
            probes += [scoring(probe, bits * each, model=model, seed=seed, budget=BUDGET) for seed, each in luck]
        gap = lm.show_probes(probes).difference(probes[0], probes[-1])
        hits += gap.low <= 0.03 <= gap.high
    assert 0.9 <= hits / n < 1


def test_a_small_gap_is_clear_if_it_is_steady_and_a_larger_one_is_not_if_it_is_not(real):
    bpe, byte = real
    steady = lm.show_probes([scoring(bpe, [8000, 4000] * 10), scoring(byte, [8040, 4020] * 10)])
    assert steady.verdict == "bpe-800 needs 1.46 bits per byte, 0.5% fewer than byte."
    unsteady = lm.show_probes([scoring(bpe, [6000] * 20), scoring(byte, [7400, 5000] * 10)])
    assert unsteady.verdict == (
        "bpe-800 and byte are too close to call: bpe-800 needs 1.46 bits per byte, 3.2% fewer than byte, which could "
        "be chance."
    )
    assert "too close to call" in lm.show_probes(unsteady.probes, "loss_per_token").verdict


def test_a_gap_that_a_seed_could_make_is_no_verdict_until_more_seeds_agree(real):
    def view(first, second):
        sides = zip(real, (first, second), strict=True)
        return lm.show_probes(transformer(probe, bits, seed) for probe, side in sides for seed, bits in enumerate(side))

    assert "too close to call" in view([9660], [10_000]).verdict and "for the seed" in repr(view([9660], [10_000]))
    agreeing = view([9660] * 4, [10_000] * 4)
    assert agreeing.verdict.startswith("bpe-800 needs") and "mean of 4 seeds for bpe-800" in repr(agreeing)
    assert "too close to call" in view([9060, 10_260] * 2, [10_000] * 4).verdict
    assert "too close to call" in lm.show_probes(view([9660], [10_000]).probes * 4).verdict


def test_seeds_of_one_tokenizer_are_not_ranked_against_each_other(real):
    view = lm.show_probes([transformer(real[0], 8192 - 800), transformer(real[0], 8192 + 800, seed=1)])
    assert view.verdict == "With bpe-800, the transformer needs 2.00 bits per byte of held-out text."
    assert not view.difference(*view.probes).clear


def test_too_little_text_gives_no_interval(real):
    view = lm.show_probes([scoring(real[0], [4096] * 7), scoring(real[1], [8192] * 7)])
    gap = view.difference(*view.probes)
    assert (gap.saving, gap.low, gap.clear) == (0.5, None, False) and "too little text" in repr(gap)
    assert (
        view.verdict.endswith("on too little held-out text to be sure.") and "33,000 characters" in view._repr_html_()
    )


def test_a_difference_shows_itself_in_bits(real):
    gap = lm.show_probes(real).difference(*real)
    assert math.isclose(gap.saving, 1 - real[0].bits_per_byte / real[1].bits_per_byte)
    assert all("bits" in each and "tokens" not in each.split("</style>")[-1] for each in (repr(gap), gap._repr_html_()))


def test_what_has_no_difference(real, trained):
    word = lm.fit_probe(lm.TokenDataset(inner(real[0]).data.splits, trained["word"]), "ngram")
    for other, words in [(real[1], "not among those shown"), (word, "loses text"), ("byte", "not a probe")]:
        with pytest.raises(lm.Error, match=words):
            lm.show_probes([real[0], word]).difference(real[0], other)
