"""What every probe model offers, and the two things that are done with one: scoring ids and sampling ids."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lmexplore.batching.stream import Ids
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers

Floats = NDArray[np.float64]
IDS_AT_ONCE = 1 << 13  # Scoring this many at a time bounds the memory, and lets the Stop button act quickly.


class Model(Protocol):
    overlap: int  # how many earlier ids it needs as context when a long text is scored a slice at a time
    n_parameters: int

    def bits(self, ids: Numbers) -> Floats:
        """(len(ids),) -log2 of each id's probability, given those before it. The first id has no context."""

    def next_probabilities(self, ids: Numbers) -> Floats:
        """(vocab_size,) the probability of each id coming next."""


# Training calls this at each point of the curve, with the model so far and the bytes that it has read.
Checkpoint = Callable[[Model, int], None]


class Uniform:
    """A model that knows nothing: every id is as likely as any other."""

    overlap = n_parameters = 0

    def __init__(self, vocab_size: int) -> None:
        self._vocab_size = vocab_size

    def bits(self, ids: Numbers) -> Floats:
        return np.full(len(ids), math.log2(self._vocab_size))

    def next_probabilities(self, ids: Numbers) -> Floats:
        return np.full(self._vocab_size, 1 / self._vocab_size)


def iter_bits(model: Model, ids: Ids | Numbers, report: Report, phase: str) -> Iterable[Floats]:
    """The bits of every id exactly once, as an array for each slice of the ids."""
    for at in range(0, len(ids), IDS_AT_ONCE):
        report(phase, at, len(ids))
        start = max(at - model.overlap, 0)
        yield model.bits(ids[start : at + IDS_AT_ONCE].astype(np.int64))[at - start :]


def bits_by_block(model: Model, ids: Ids | Numbers, cuts: Sequence[int] | Numbers, report: Report) -> Floats:
    """(len(cuts) + 1,) the total bits of each block of the ids. A cut is the position at which a new block starts."""
    totals, at = np.zeros(len(cuts) + 1), 0
    for bits in iter_bits(model, ids, report, "scoring"):
        totals += np.bincount(np.searchsorted(cuts, np.arange(at, at + len(bits)), side="right"), bits, len(totals))
        at += len(bits)
    return totals


def sample_ids(
    model: Model, prompt: list[int], n: int, seed: int, temperature: float, banned: list[int], report: Report
) -> list[int]:
    """Draw `n` ids to follow the prompt, and never one that is `banned`.

    The random numbers are raw PCG64 output, drawn on the CPU, so they are the same for every device and numpy release.
    """
    ids = np.array(prompt + [0] * n, np.int64)
    draws = (np.random.PCG64(seed).random_raw(n) >> np.uint64(11)) / 2.0**53  # The top 53 bits make a float in [0, 1).
    for at, draw in enumerate(draws, len(prompt)):
        report("sampling", at - len(prompt), n)
        weights = model.next_probabilities(ids[:at])
        weights[banned] = 0
        if temperature:
            # The largest weight is scaled to 1 first, so that a low temperature cannot round every weight to 0.
            cumulative = np.cumsum((weights / weights.max()) ** (1 / temperature))
            ids[at] = np.searchsorted(cumulative, draw * cumulative[-1], side="right")
        else:
            ids[at] = weights.argmax()
    return list(ids[len(prompt) :].tolist())
