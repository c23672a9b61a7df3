"""Confidence intervals for the difference between two tokenizers, from a paired bootstrap over blocks of text.

Which blocks are drawn depends only on the text. So each tokenizer can be resampled once, by itself, and any two
tokenizers that were scored on the same text are still paired. strata.py has the draws for text with groups.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.analysis.comparison.strata import (
    BLOCK_BYTES,
    LEAST_BLOCKS,
    MOST_BLOCKS,
    RESAMPLES,
    Stratum,
    WithinGroups,
    n_blocks_in,
    ratio_interval,
    resample_within,
)
from lmexplore.analysis.tally.tally import Tally
from lmexplore.support.display import Displayed
from lmexplore.support.ragged import Numbers

LEVEL = 0.95
TOO_CLOSE = "too close to call"
# A long document is cut by characters, so in a script such as Hindi its blocks have more than BLOCK_BYTES.
TOO_SHORT = f"an interval needs {LEAST_BLOCKS} blocks, or about {round(LEAST_BLOCKS * BLOCK_BYTES, -3):,} characters"


@dataclass(frozen=True, eq=False)
class Resampled:
    """One tokenizer's bootstrap samples."""

    blocks: int  # how many blocks there were to draw from
    tokens: Numbers | None  # (RESAMPLES,) the total of each sample; None if there are too few blocks
    within: WithinGroups | None = None  # the samples that are used in their place, if the text has groups


@dataclass(frozen=True, repr=False)
class Difference(Displayed):
    """How many tokens one tokenizer saves over another. Get one from `Comparison.difference`.

    Attributes:
        first: The name of the tokenizer whose saving this is.
        second: The name of the tokenizer that it is measured against.
        saving: The fraction of `second`'s tokens that `first` saves. It is negative if `first` needs more.
        low: The lower end of the saving's 95% interval, or None if the text is too short for one.
        high: The upper end of that interval, or None.
        blocks: How many blocks of text were resampled. An interval needs 8, or about 33,000 characters.
    """

    first: str
    second: str
    saving: float
    low: float | None
    high: float | None
    blocks: int

    @property
    def clear(self) -> bool:
        """True if there is an interval and zero lies outside it, so that the difference is unlikely to be chance."""
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def conclusion(gap: Difference) -> str:
    if gap.clear:
        return "clear"
    return "too little text" if gap.low is None else TOO_CLOSE


def resample(tally: Tally, strata: tuple[Stratum, ...] = (), counts: Numbers | None = None) -> Resampled:
    """Resample the tokens, or else `counts`, which has a number for each of the tally's blocks."""
    counts = tally.block_tokens if counts is None else counts
    return with_groups(resample_blocks(in_even_blocks(tally, counts)), strata, counts)


def with_groups(whole: Resampled, strata: tuple[Stratum, ...], counts: NDArray[Any]) -> Resampled:
    within = None if whole.tokens is None else resample_within(strata, counts)
    return Resampled(whole.blocks, whole.tokens, within)


def blocks_drawn(first: Resampled, second: Resampled) -> int:
    pair = _within_groups(first, second)
    return n_blocks_in(pair[0].strata) if pair else first.blocks


def _within_groups(first: Resampled, second: Resampled) -> tuple[WithinGroups, WithinGroups] | None:
    """The same text can have groups for one and not for the other, as when a probe is fitted on a token folder."""
    ours, theirs = first.within, second.within
    if not (ours and theirs and len(ours.strata) == len(theirs.strata)):
        return None
    is_paired = all(np.array_equal(a.shares, b.shares) for a, b in zip(ours.strata, theirs.strata, strict=True))
    return (ours, theirs) if is_paired else None


def resample_blocks(tokens: Numbers) -> Resampled:
    """Draw the blocks with replacement RESAMPLES times, and total the tokens of each draw. A probe gives it bits."""
    n_blocks = len(tokens)
    if n_blocks < LEAST_BLOCKS:
        return Resampled(n_blocks, None)
    # The raw output of PCG64 is the same in every release of numpy, which that of Generator.integers is not.
    drawn = np.random.PCG64(0).random_raw((RESAMPLES, n_blocks)) % np.uint64(n_blocks)
    return Resampled(n_blocks, tokens[drawn].sum(axis=1))


def in_even_blocks(tally: Tally, counts: Numbers) -> Numbers:
    """Gather the tally's blocks, which are tiny for short documents, into blocks of similar size, and add up `counts`.

    The text is divided into bins of equal width, and each block goes to the bin that holds its middle byte.
    """
    sizes = tally.block_bytes
    width = max(BLOCK_BYTES, math.ceil(int(sizes.sum()) / MOST_BLOCKS))
    middles = (np.cumsum(sizes) - sizes // 2 - 1).clip(0)
    bins = middles // width
    has_text = np.bincount(bins, weights=sizes) > 0
    return np.bincount(bins, weights=counts).astype(np.int64)[has_text]


@lru_cache(1024)
def interval(first: Resampled, second: Resampled) -> tuple[float, float] | tuple[None, None]:
    """Return the ends of the interval for the fraction of tokens that `first` saves over `second`."""
    if first.tokens is None or second.tokens is None:
        return None, None
    if pair := _within_groups(first, second):
        low, high = ratio_interval(*pair)
        return 1 - high, 1 - low
    return middle(1 - first.tokens / np.maximum(second.tokens, 1), first.blocks)


def quotient_interval(above: Resampled, below: Resampled) -> tuple[float, float] | None:
    """Return the ends of the interval for one count divided by another, such as bytes by tokens."""
    if above.tokens is None or below.tokens is None or not (above.tokens.all() and below.tokens.all()):
        return None
    pair = _within_groups(above, below)
    return ratio_interval(*pair) if pair else middle(above.tokens / below.tokens, above.blocks)


def middle(samples: NDArray[np.float64], n_blocks: int) -> tuple[float, float]:
    """Return the ends of the interval, from a figure's value in each bootstrap sample."""
    tail = _tail_probability(n_blocks)
    low, high = np.quantile(samples, [tail, 1 - tail])
    return float(low), float(high)


def _tail_probability(n_blocks: int) -> float:
    """Return the fraction of the bootstrap samples to leave out at each end.

    Leaving out 2.5% gives too narrow an interval when there are few blocks. This widens it, as Student's t widens a
    normal interval.
    """
    z = NormalDist().inv_cdf((1 + LEVEL) / 2)
    df = n_blocks - 1  # degrees of freedom
    t = z + (z**3 + z) / (4 * df) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * df**2)  # a series for the quantile of t
    return NormalDist().cdf(-t * (n_blocks / df) ** 0.5)
