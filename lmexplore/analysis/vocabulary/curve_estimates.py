"""Any metric along a vocabulary curve, on the whole text or on each group.

A curve has totals, and an interval needs counts by block. So for intervals, and for the metrics that a curve lacks,
the BPE is resized to the few sizes that a table lists, and those are compared.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.analysis.comparison.comparison import Comparison, compare
from lmexplore.analysis.comparison.estimates import WITH_INTERVALS, Estimate, estimates, require_groups
from lmexplore.analysis.vocabulary.curve import Curve, added_after, added_part, curve_of, table_indexes
from lmexplore.support.inner import inner


@dataclass(frozen=True)
class Series:
    """One metric of one curve."""

    metric: str
    curve: Curve  # on the group, if there is one
    text: str  # the name of the whole text
    group: str | None
    listed: dict[int, Estimate]  # by the sizes that a table lists
    every: NDArray[Any] | None  # at each of the curve's sizes, for a metric that can be read from the curve


def series_of(curve: Curve, metrics: tuple[str, ...], by_group: bool, intervals: bool) -> list[Series]:
    source, indexes = inner(curve), table_indexes(curve)
    sizes = curve.sizes[indexes].tolist()
    curves: dict[str | None, Curve] = {None: curve}
    if by_group:
        require_groups(curve.corpus)
        curves = {
            name: curve_of(score, curve.corpus.groups[name], source.merge_order, curve.rare_below)
            for name, score in inner(source.score).groups.items()
        }
        if added_after(curve) is not None:
            curves = {name: added_part(each) for name, each in curves.items()}

    @cache
    def compared() -> Comparison:
        resized = [curve.tokenizer.resize(size) for size in sizes]
        return compare(resized, curve.corpus, read_specials=False, progress=False)

    found = []
    for group, each in curves.items():
        for metric in metrics:
            every = _at_every_size(each, metric)
            if every is None or (intervals and metric in WITH_INTERVALS):
                scores = compared() if group is None else compared().groups[group]
                listed = estimates(scores, each.corpus, metric, intervals)
            else:
                listed = [Estimate(every[at].item(), None, inner(each).score.lossless) for at in indexes]
            found.append(Series(metric, each, curve.corpus.name, group, dict(zip(sizes, listed, strict=True)), every))
    return found


def _at_every_size(curve: Curve, metric: str) -> NDArray[Any] | None:
    if metric in ("tokens", "bytes_per_token", "rare"):
        return np.asarray(getattr(curve, metric))
    score = inner(curve).score
    if metric == "chars_per_token" and score.tokens:
        return np.asarray(inner(score).tally.n_chars / curve.tokens)
    if metric == "tokens_per_word" and inner(score).tally.n_words:
        return np.asarray(curve.tokens / inner(score).tally.n_words)
    return None
