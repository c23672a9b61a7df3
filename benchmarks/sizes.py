"""Seven BPE sizes scored on held-out text: one training and a curve, beside a training for each size."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

import gigatoken
import numpy as np
import tokenizers

import lmexplore as lm
from benchmarks import texts
from benchmarks.row import Row
from benchmarks.timing import agree, race
from lmexplore.tokenization.spec.vocabulary import spell

SIZES = [512 << n for n in range(7)]
_SEPARATOR = b"\0"


def rows() -> list[Row]:
    documents = texts.documents(texts.mixed(10_000_000))
    val, train = documents[9::10], [text for n, text in enumerate(documents) if n % 10 != 9]

    def ours() -> list[int]:
        curve = lm.vocab_curve(lm.train_tokenizer(train, "bpe", SIZES[-1], pattern="gpt2", specials=()), val)
        return curve.tokens[np.searchsorted(curve.sizes, SIZES)].tolist()

    loops = lambda: [_tokenizers(train, val, n) for n in SIZES], lambda: [_gigatoken(train, val, n) for n in SIZES]
    (mine,), (counts,) = race(lambda: ours, rounds=3)
    (loop, giga), (exact, near) = race(*(lambda way=way: way for way in loops))  # each is seven trainings already
    agree(f"{counts} and {exact} tokens", counts == exact)
    agree(f"{counts} and {near} tokens", np.allclose(counts, near, rtol=0.005))
    job = "Seven BPE sizes, 512 to 32,768, on 10 MB"
    runs = "Median of 3, and one run of the loop."
    apart = np.abs(np.divide(near, counts) - 1).max()
    return [
        Row(job, "a loop over `tokenizers`", mine, loop, 14, f"{runs} The same counts at every size."),
        Row(job, "a loop over gigatoken", mine, giga, 2, f"{runs} Counts within {apart:.2%}."),
    ]


def _blank(model: tokenizers.models.BPE) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    return tokenizer


def _tokenizers(train: list[str], val: list[str], size: int) -> int:
    tokenizer, alphabet = _blank(tokenizers.models.BPE()), tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(train, trainer)
    return sum(map(len, tokenizer.encode_batch_fast(val)))


def _gigatoken(train: list[str], val: list[str], size: int) -> int:
    with _quiet():
        vocab, merges = gigatoken.train_bpe(_SEPARATOR.join(map(str.encode, train)), size, [], separator=_SEPARATOR)
    spec = json.loads(_blank(tokenizers.models.BPE()).to_str())
    spec["model"]["vocab"] = {spell(piece): number for number, piece in vocab.items()}
    spec["model"]["merges"] = [[spell(left), spell(right)] for left, right in merges]
    return sum(map(len, map(gigatoken.Tokenizer.from_json(json.dumps(spec)).encode, val)))


@contextmanager
def _quiet() -> Iterator[None]:
    """Its trainer prints, from native code."""
    kept = {number: os.dup(number) for number in (1, 2)}
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        try:
            for number in kept:
                os.dup2(nowhere.fileno(), number)
            yield
        finally:
            for number, copy in kept.items():
                os.dup2(copy, number)
                os.close(copy)
