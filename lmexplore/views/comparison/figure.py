"""Plots a comparison as a matplotlib figure."""

from typing import TYPE_CHECKING

from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.estimates import Request
from lmexplore.analysis.comparison.verdict import in_rank_order
from lmexplore.support.display import as_figure
from lmexplore.views.common.figures import new_axes
from lmexplore.views.common.palette import colour_of, tell_apart
from lmexplore.views.comparison.published import published
from lmexplore.views.comparison.tables import measured_on
from lmexplore.views.publishing.figure import bar_figure
from lmexplore.views.publishing.lettering import letter
from lmexplore.views.publishing.metrics import METRICS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MUTED = "#666666"


@as_figure.register(Comparison)
def comparison_figure(comparison: Comparison, request: Request) -> "Figure":
    return _best_first(comparison) if request == Request() else published_figure(comparison, request)


def published_figure(comparison: Comparison, request: Request) -> "Figure":
    table = published(comparison, request, for_figure=True)
    return bar_figure(table, None if len(request.metrics) > 1 else METRICS[table.columns[0].metric].heading)


def _best_first(comparison: Comparison) -> "Figure":
    order = in_rank_order(comparison)
    tell_apart(score.tokenizer for score in comparison)
    figure, axes = new_axes(1.1 + 0.36 * len(order), f"Bytes per token. {measured_on(comparison)}")
    for row, score in enumerate(order):
        colour = colour_of(score.tokenizer)
        value = score.bytes_per_token if score.tokens else 0
        fill = colour if score.lossless else "none"
        axes.barh(row, value, 0.6, color=fill, edgecolor=colour, hatch=None if score.lossless else "///")
        label = f"  {value:.2f}" + ("" if score.lossless else "  not ranked: it loses text")
        axes.text(value, row, label, va="center", color="black" if score.lossless else _MUTED)
    axes.set_yticks(range(len(order)), [score.name for score in order], parse_math=False)
    _, right = axes.get_xlim()
    room_for_labels = 1.1 if all(score.lossless for score in order) else 1.5
    axes.set_xlim(0, right * room_for_labels)
    axes.set_xlabel("UTF-8 bytes per token (higher means shorter sequences)", color=_MUTED)
    axes.invert_yaxis()
    return letter(figure)
