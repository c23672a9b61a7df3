"""Draws how sure a ranking is: what one tokenizer saves over each of the others, with its 95% interval."""

import math
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from lmexplore.analysis.comparison.bootstrap import TOO_SHORT, Difference, conclusion
from lmexplore.analysis.comparison.breakdown import gaps_of
from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.strata import RESAMPLES
from lmexplore.support.display import as_html, as_text
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.render import render, standalone
from lmexplore.views.common.savings import signed, span

_TICKS = (10, 3, 1, 0.5, 0.25, 0.1, 0.05, 0.01, 0.001)  # tried in this order, on both sides of zero
_MARGIN, _TICK_DISTANCE = 6, 13  # in percent of the plot's width


@as_text.register
def difference_text(gap: Difference) -> str:
    sure = f"95% interval {span(gap)}, {conclusion(gap)}" if span(gap) else "too little text for an interval"
    return f"<Difference: {gap.first} saves {signed(gap.saving)} of {gap.second}'s tokens; {sure}>"


@as_html.register
def difference_html(gap: Difference) -> str:
    return standalone(_intervals([gap], {}), "comparison/comparison.css")


def certainty(comparison: Comparison, name: str | None = None) -> Markup:
    """The tokenizer with this name, or else the best, against each of the others."""
    tokenizers = {score.name: score.tokenizer for score in comparison}
    return _intervals(gaps_of(comparison, name), tokenizers, any(inner(each).resampled.within for each in comparison))


def _intervals(gaps: Sequence[Difference], tokenizers: Mapping[str, Tokenizer], in_groups: bool = False) -> Markup:
    """The axis has a square-root scale, so that a gap of 1% still shows beside one of 70%."""
    ends = [0, *(end for gap in gaps for end in (gap.saving, gap.low, gap.high) if end is not None)]
    low, high = _signed_root(min(ends)), _signed_root(max(ends))

    def across(saving: float) -> float:
        if high == low:
            return 50
        return round(_MARGIN + (100 - 2 * _MARGIN) * (_signed_root(saving) - low) / (high - low), 1)

    ticks = {"0": across(0)}
    for tick in (sign * size for size in _TICKS for sign in (1, -1)):
        has_room = all(abs(across(tick) - other) > _TICK_DISTANCE for other in ticks.values())
        if has_room and min(ends) <= tick <= max(ends):
            ticks[f"{100 * tick:g}%".replace("-", "−")] = across(tick)
    return render(
        "comparison/certainty.html",
        gaps=gaps,
        tokenizers=tokenizers,
        ticks=ticks,
        across=across,
        signed=signed,
        span=span,
        conclusion=conclusion,
        too_short=TOO_SHORT,
        resamples=RESAMPLES,
        in_groups=in_groups,
    )


def _signed_root(value: float) -> float:
    return math.copysign(abs(value) ** 0.5, value)
