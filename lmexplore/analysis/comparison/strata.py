"""The bootstrap for text that has groups. It draws within each group, and keeps each group's share of the bytes.

Drawing from the whole text would change the mix of languages from sample to sample, and that would swamp all else.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.support.ragged import Numbers

BLOCK_BYTES = 4096
LEAST_BLOCKS = 8  # with fewer, a 95% interval misses far more often than one time in twenty
MOST_BLOCKS = 1000  # a longer text gets longer blocks
RESAMPLES = 2000
FEW_GROUPS = 20  # More small groups than this are taken for a sample, as articles are, and so as a part of the luck.
_MOST_STRETCHES = 20
# Student's t for a 95% interval, by degrees of freedom.
_T = {math.inf: 1.96, 20: 2.086, 10: 2.228, 5: 2.571, 3: 3.182, 2: 4.303, 1.5: 6.017, 1: 12.706}


@dataclass(frozen=True, eq=False)
class Stratum:
    """A group, or several small ones, whose pieces of text are gathered into blocks and drawn apart from the rest."""

    pieces: Numbers  # (its pieces,) their positions among those of the whole text
    block_of: Numbers  # (its pieces,)
    piece_shares: NDArray[np.float64]  # (its pieces,) of its bytes

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        """(blocks,) of its bytes."""
        return np.bincount(self.block_of, self.piece_shares).astype(np.float64)

    @property
    def even_blocks(self) -> float:
        """How many blocks of equal size would say as much."""
        return float(1 / (self.shares**2).sum())

    @property
    def has_spread(self) -> bool:
        return self.even_blocks >= 1.5  # which takes two blocks, with about a fifth of the text in the smaller


@dataclass(frozen=True, eq=False)
class WithinGroups:
    """The bootstrap samples of one count, such as a tokenizer's tokens."""

    strata: tuple[Stratum, ...]
    changes: NDArray[np.float32]  # (strata, RESAMPLES) what each draw adds to the count, as a fraction of its total
    in_step: NDArray[np.float64]  # (RESAMPLES,) the same, when the same stretches are drawn from every group
    total: float


def strata_of(sizes: Numbers, groups: Numbers) -> tuple[Stratum, ...]:
    """From the bytes and the group of each piece of a text. There are none if it is to be drawn as a whole.

    Groups that are too small to be drawn by themselves are drawn together, which errs towards a wider interval.
    """
    group_bytes = np.bincount(groups, sizes)
    n_groups = np.count_nonzero(group_bytes)
    if n_groups < 2:
        return ()
    width = max(BLOCK_BYTES, math.ceil(int(sizes.sum()) / MOST_BLOCKS))
    least_bytes = 1 if n_groups <= FEW_GROUPS else LEAST_BLOCKS * BLOCK_BYTES
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    large = [members[at] for at in np.argsort(-group_bytes, kind="stable") if group_bytes[at] >= least_bytes]
    strata = [each for each in (_stratum(pieces, sizes, width) for pieces in large) if each.has_spread]
    left = np.ones(len(sizes), bool)
    for each in strata:
        left[each.pieces] = False
    if sizes[left].any():
        rest = _stratum(np.flatnonzero(left), sizes, width)
        if strata and not rest.has_spread:
            rest = _stratum(np.concatenate([strata.pop().pieces, rest.pieces]), sizes, width)
        strata.append(rest)
    is_enough = len(strata) > 1 and strata[-1].has_spread and n_blocks_in(strata) >= LEAST_BLOCKS
    return tuple(strata) if is_enough else ()


def n_blocks_in(strata: Sequence[Stratum]) -> int:
    return sum(len(each.shares) for each in strata)


def _stratum(pieces: Numbers, sizes: Numbers, width: int) -> Stratum:
    """Its text is divided into bins of equal width, and each piece goes to the bin that holds its middle."""
    own = sizes[pieces]
    n_bytes = int(own.sum())
    n_bins = max(round(n_bytes / width), min(math.ceil(n_bytes / BLOCK_BYTES), LEAST_BLOCKS))
    bins = (np.cumsum(own) - own // 2 - 1).clip(0) * n_bins // n_bytes
    bin_bytes = np.bincount(bins, own)
    block_of = (np.cumsum(bin_bytes > 0) - 1).clip(0)[bins]  # an empty piece joins the block before it
    return Stratum(pieces, block_of, own / n_bytes)


def resample_within(strata: tuple[Stratum, ...], counts: NDArray[Any]) -> WithinGroups | None:
    """`counts` has a number for each piece of the text."""
    total = float(counts.sum())
    if not strata or not total:
        return None
    random, changes = np.random.PCG64(0), np.empty((len(strata), RESAMPLES), np.float32)
    by_stretch = np.zeros(_n_stretches(strata))
    for row, stratum in zip(changes, strata, strict=True):
        # What is drawn is how far a block is from its group's rate, so a long block brings in no more of its group.
        own, shares = counts[stratum.pieces], stratum.piece_shares
        excess = (own - shares * own.sum()) / total
        row[:] = _draw(random, np.bincount(stratum.block_of, excess), stratum.even_blocks)
        stretch_of = ((np.cumsum(shares) - shares / 2) * len(by_stretch)).astype(np.int64).clip(max=len(by_stretch) - 1)
        by_stretch += np.bincount(stretch_of, excess, len(by_stretch))
    return WithinGroups(strata, changes, _draw(random, by_stretch, len(by_stretch)), total)


def _n_stretches(strata: Sequence[Stratum]) -> int:
    """They are few and long, because translations keep only roughly in step."""
    return min(max(min(len(each.shares) for each in strata), LEAST_BLOCKS), _MOST_STRETCHES)


def _draw(random: np.random.PCG64, excess: NDArray[Any], even_blocks: float) -> NDArray[np.float64]:
    """(RESAMPLES,) totals. They are scaled up, since blocks lie nearer to their own mean than to the true one."""
    drawn = random.random_raw((RESAMPLES, len(excess))) % np.uint64(len(excess))
    return np.asarray(excess[drawn].sum(axis=1) / math.sqrt(1 - 1 / even_blocks))


def ratio_interval(above: WithinGroups, below: WithinGroups) -> tuple[float, float]:
    """The ends of the 95% interval for one count divided by the other.

    A group may have too few blocks for percentiles, so this is Welch's t interval on the spread of the samples. Groups
    that translate one another have their hard passages in common, so the draws in step are used where they say more.
    """
    ratio = above.total / below.total
    variances = (above.changes - below.changes).var(axis=1, dtype=np.float64)  # (strata,) of the ratio's logarithm
    if not variances.any():
        return ratio, ratio
    freedoms = np.array([max(each.even_blocks - 1, 1) for each in above.strata])
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    apart = _t(freedom) * math.sqrt(variances.sum())
    in_step = _t(_n_stretches(above.strata) - 1) * (above.in_step - below.in_step).std()
    margin = math.exp(max(apart, in_step))
    return ratio / margin, ratio * margin


def _t(freedom: float) -> float:
    return float(np.interp(1 / freedom, [1 / each for each in _T], list(_T.values())))
