import random

import numpy as np
import pytest

import lmexplore as lm
from lmexplore.analysis.comparison.estimates import _count_again, estimates
from lmexplore.analysis.languages.ratio_intervals import ratio_estimates
from lmexplore.support.inner import inner


def documents(rng, n):
    """Each is one block, and has its own mixture of words."""
    words = ["hug", "é", "pugs", "слово"]
    return [" ".join(rng.choices(words, [rng.random() for _ in words], k=2000)).encode()[:4096] for _ in range(n)]


@pytest.mark.parametrize("metric", ["tokens", "bytes_per_token", "chars_per_token", "tokens_per_word"])
def test_an_interval_is_as_wide_as_the_delta_method_says(metric):
    bpe = lm.tokenizer_from_merges([("u", "g"), ("h", "ug")])
    texts = [each.decode(errors="replace") for each in documents(random.Random(0), 80)]
    tokens = np.array([len(bpe.encode(text)) for text in texts])
    sizes, chars, words = np.array([(len(text.encode()), len(text), len(text.split())) for text in texts]).T
    top, bottom = {
        "tokens": (tokens * sizes.sum(), sizes),
        "bytes_per_token": (sizes, tokens),
        "chars_per_token": (chars, tokens),
        "tokens_per_word": (tokens, words),
    }[metric]
    ratio = top.sum() / bottom.sum()
    half = 1.99 * np.std(top - ratio * bottom, ddof=1) / bottom.mean() / len(texts) ** 0.5
    report = lm.compare(bpe, texts)
    (found,) = estimates(report, report.corpus, metric, intervals=True)
    assert found.value == pytest.approx(ratio)
    assert found.interval == pytest.approx((ratio - half, ratio + half), abs=0.15 * half)


def test_counting_again_gives_the_tallys_totals(trained):
    report = lm.compare(trained["byte"], {"a": ["x" * 9000, "", " y z"], "b": ["ab, " * 3000, "日本" * 5000]})
    for each in (report, *report.groups.values()):
        tally, words = inner(each[0]).tally, _count_again(each.corpus, "tokens_per_word")
        assert (len(words), words.sum()) == (len(tally.block_bytes), tally.n_words)
        assert _count_again(each.corpus, "chars_per_token").sum() == tally.n_chars


def test_parity_pairs_each_line_with_its_translation(trained):
    lines = ["a" * random.Random(n).randint(1, 300) for n in range(60)]
    texts = {
        "en": lines,
        "double": [line * 2 for line in lines],
        "backwards": [line * 2 for line in lines[::-1]],
        "shorter": lines[1:],
        "one file": ["\n".join(line[1:] + line for line in lines) + "\n"],
    }
    found = {name: each.interval for name, (each,) in ratio_estimates(lm.parity(trained["byte"], texts), True).items()}
    assert found["double"] == found["one file"] == (2, 2) and found["shorter"] is None
    assert found["backwards"][0] < 1.8 < 2.2 < found["backwards"][1]
