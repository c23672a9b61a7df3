"""Plots vocabulary curves as a matplotlib figure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lmexplore.analysis.vocabulary.curve import Curve, added_after
from lmexplore.analysis.vocabulary.curve_estimates import Series
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.views.common.figures import new_axes, new_figure
from lmexplore.views.common.palette import SERIES, colour_of, tell_apart
from lmexplore.views.publishing.figure import FONT_SIZE, WIDTH, style_axis, with_notes
from lmexplore.views.publishing.lettering import label, letter
from lmexplore.views.publishing.metrics import METRICS
from lmexplore.views.publishing.table import LOSSY, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STYLES = ("-", "--", ":", "-.")  # to tell apart the curves of one tokenizer
_MARKERS = "osD^vP"  # so that lines can be told apart in grey
_MOST_LINES = len(SERIES) * len(_STYLES)
_MOST_POINTS = 2000  # of a line, which keeps a PDF small


def plain_figure(curves: Sequence[Curve]) -> "Figure":
    """What `plot` draws when it is given no keywords."""
    over = "at every vocabulary size" if added_after(curves[0]) is None else "as tokens are added"
    figure, axes = new_axes(3.4, f"Bytes per token {over} (higher means shorter sequences)")
    tell_apart(curve.tokenizer for curve in curves)
    colours = [colour_of(curve.tokenizer) for curve in curves]
    for place, (curve, colour) in enumerate(zip(curves, colours, strict=True)):
        style = _STYLES[colours[:place].count(colour) % len(_STYLES)]
        axes.plot(curve.sizes - (added_after(curve) or 0), curve.bytes_per_token, linestyle=style, color=colour)
    _size_axis(axes, curves[0])
    labels = [
        f"{curve.tokenizer.name} on {curve.corpus.name}{'' if inner(curve).score.lossless else ' (loses text)'}"
        for curve in curves
    ]
    axes.legend(axes.lines, labels, frameon=False, loc="lower right")
    return letter(figure)


def line_figure(series: Sequence[Series], table: Table) -> "Figure":
    """A line for each series, which is a column of the table. The sizes that the table lists are marked."""
    if len(series) > _MOST_LINES:
        raise Error(
            f"That is {len(series):,} lines, and a figure has at most {_MOST_LINES}. Save a table, such as a .csv."
        )
    figure = new_figure(WIDTH, max(3, 0.18 * len(series)))
    axes, handles, labels = figure.add_subplot(), [], []
    for place, (each, column) in enumerate(zip(series, table.columns, strict=True)):
        turn, at = divmod(place, len(SERIES))
        start = added_after(each.curve) or 0
        sizes, values = [size - start for size in each.listed], [estimate.value for estimate in each.listed.values()]
        line: dict[str, Any] = {"color": SERIES[at], "linestyle": _STYLES[turn], "linewidth": 1.1}
        if each.every is None:
            axes.plot(sizes, values, **line)
        else:
            kept = np.unique(np.geomspace(1, len(each.every), _MOST_POINTS).round().astype(int)) - 1
            axes.plot(each.curve.sizes[kept] - start, each.every[kept], **line)
        (points,) = axes.plot(sizes, values, color=SERIES[at], linestyle="none", marker=_MARKERS[at], markersize=3)
        for size, estimate in zip(sizes, each.listed.values(), strict=True):
            if estimate.interval:
                axes.plot([size] * 2, estimate.interval, color=SERIES[at], lw=0.7, marker="_", ms=5, mew=0.7)
        handles.append((axes.plot([], [], **line)[0], points))
        labels.append(label(column.heading, 50) + LOSSY * any(cell.lossy for cell in column.cells))
    _size_axis(axes, series[0].curve)
    style_axis(axes, "y", series[0].metric, n_ticks=6)
    if len({column.apart for column in table.columns}) > 1:  # or those that are apart would flatten the others
        axes.set_yscale("log", base=2, subs=[])
        axes.yaxis.set_major_formatter("{x:g}")
    axes.xaxis.label.set_fontsize(FONT_SIZE)
    axes.set_ylabel(METRICS[series[0].metric].heading, fontsize=FONT_SIZE)
    if len(series) > 1:
        axes.legend(handles, labels, frameon=False, fontsize=FONT_SIZE, loc="upper left", bbox_to_anchor=(1, 1))
    return with_notes(figure, table)


def _size_axis(axes: "Axes", curve: Curve) -> None:
    from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

    is_whole = added_after(curve) is None
    if is_whole:
        axes.set_xscale("log", base=2)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Vocabulary size" if is_whole else "Tokens added")
    axes.grid(axis="y", color="#eeeeee")
