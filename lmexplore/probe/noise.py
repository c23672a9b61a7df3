"""The one rule that says whether a gap between probes is more than chance.

Chance has two sources: which text was held out, and a transformer's seed. The first is measured by the bootstrap that
`compare` uses, from the bits that scoring has already counted. Measuring the second would mean training again, so it
is allowed for at its usual size, unless the probes' own seeds show more.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean, stdev

import numpy as np

from lmexplore.analysis.comparison.bootstrap import (
    LEVEL,
    Difference,
    Resampled,
    blocks_drawn,
    interval,
    resample_blocks,
    with_groups,
)
from lmexplore.probe.probe import Probe
from lmexplore.support.inner import inner

_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)
# The standard deviation of a transformer's figure over seeds, as a share of it. docs/probe.md has the data.
USUAL_SEED_NOISE = 0.025


@dataclass(frozen=True, repr=False)
class ProbeDifference(Difference):
    """How many bits one probe saves over another. Get one from `ProbeView.difference`.

    Attributes:
        first: The label of the probe whose saving this is.
        second: The label of the probe that it is measured against.
        saving: The fraction of `second`'s bits that `first` saves. It is negative if `first` needs more.
        low: The lower end of the saving's 95% interval, or None if the held-out text is too short for one.
        high: The upper end of that interval, or None.
        blocks: How many blocks of held-out text were resampled. An interval needs 8, or about 33,000 characters.
    """


@dataclass(frozen=True, eq=False)
class Trial:
    """Probes that differ only in their seeds. They are judged together, by their mean."""

    probes: tuple[Probe, ...]

    @cached_property
    def _by_seed(self) -> list[Probe]:
        """A seed that is given twice is no more evidence than once, and only a transformer uses its seed."""
        return list({each.seed if each.model == "transformer" else 0: each for each in self.probes}.values())

    @property
    def n_seeds(self) -> int:
        return len(self._by_seed)

    @property
    def bits_per_byte(self) -> float:
        return fmean(each.bits_per_byte or 0 for each in self._by_seed)

    @property
    def seed_error(self) -> float:
        """The standard error that the seeds leave in the mean, as a share of it."""
        first, *others = self._by_seed
        if first.model != "transformer":
            return 0
        seen = stdev(each.bits_per_byte or 0 for each in self._by_seed) / self.bits_per_byte if others else 0
        return max(seen, USUAL_SEED_NOISE) / math.sqrt(self.n_seeds)

    @cached_property
    def resampled(self) -> Resampled:
        bits = np.mean([inner(each).block_bits for each in self._by_seed], axis=0)
        whole = resample_blocks(np.rint(1000 * bits).astype(np.int64))  # It takes integers, and only ratios matter.
        fitted = [inner(each) for each in self._by_seed]
        if len({len(each.piece_bits) for each in fitted}) > 1:  # only some of them knew the text's groups
            return whole
        return with_groups(whole, fitted[0].pieces.strata, np.mean([each.piece_bits for each in fitted], axis=0))


def ranked_trials(probes: Iterable[Probe]) -> list[Trial]:
    """The probes that have bits per byte, gathered into trials, best first."""
    alike: dict[object, list[Probe]] = {}
    for each in probes:
        if each.bits_per_byte is not None:
            text = len(inner(each).data.ids("train")), inner(each).held_out.n_bytes
            alike.setdefault((each.tokenizer, each.tokenizer.name, each.model, each.budget, text), []).append(each)
    return sorted((Trial(tuple(each)) for each in alike.values()), key=lambda trial: trial.bits_per_byte)


def difference(first: Trial, second: Trial, names: dict[Trial, str]) -> ProbeDifference:
    ratio = first.bits_per_byte / second.bits_per_byte if second.bits_per_byte else 1
    saving, (low, high) = 1 - ratio, interval(first.resampled, second.resampled)
    if low is not None and high is not None:
        # The two sources are independent, so their margins add as the sides of a right triangle do.
        by_seed = 0 if first is second else _Z * ratio * math.hypot(first.seed_error, second.seed_error)
        low, high = saving - math.hypot(saving - low, by_seed), saving + math.hypot(high - saving, by_seed)
    blocks = blocks_drawn(first.resampled, second.resampled)
    return ProbeDifference(names[first], names[second], saving, low, high, blocks)
