"""Dividing the text into words first changes nothing that a trainer learns."""

import random

import pytest

import lmexplore as lm
from lmexplore.support.inner import inner
from lmexplore.tokenization.training import spaced_words
from tests.strategies import AWKWARD

_RNG = random.Random(0)
_BITS = [*AWKWARD, "the", " the", " ", "  ", "\n", "'s", "123", "(x)", "<eos>"]
TEXTS = ["", "ACGT" * 3000, *("".join(_RNG.choices(_BITS, k=_RNG.randrange(60))) for _ in range(200))]


@pytest.mark.parametrize(
    ("kind", "options"),
    [("bpe", {"pattern": "gpt2"}), ("bpe", {"pattern": "gpt4", "read_specials": True}), ("bpe", {}), ("wordpiece", {})],
)
def test_the_tokenizer_is_the_same(prose, monkeypatch, kind, options):
    texts, batches, batched = [*TEXTS, *list(prose.train)[:10]], [], spaced_words._batches
    expected = lm.train_tokenizer(texts, kind, 2500, **options)
    monkeypatch.setattr(spaced_words, "_batches", lambda each: (batches.append(1) or b for b in batched(each)))
    for name, value in {"LEAST_CHARS": 0, "CHUNK_CHARS": 5000, "_MOST_KNOWN": 500}.items():
        monkeypatch.setattr(spaced_words, name, value)
    assert inner(lm.train_tokenizer(texts, kind, 2500, **options)).json == inner(expected).json
    assert len(batches) > 3
