"""Draws a Table as bar charts, a panel for each column. Bars are named on the axis, so colour is never needed."""

import math
import textwrap
from typing import TYPE_CHECKING, NamedTuple

from lmexplore.analysis.comparison.estimates import Estimate
from lmexplore.support.errors import Error
from lmexplore.views.common.figures import new_figure
from lmexplore.views.publishing.lettering import label, letter
from lmexplore.views.publishing.metrics import METRICS
from lmexplore.views.publishing.table import LOSSY, Cell, Table, one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 6.5  # inches, which is a page between its margins
FONT_SIZE = 8
_INK = "#333333"
_BAR = 0.175  # inches from one bar to the next
_MOST_PANELS = 12  # with more columns, each row gets a panel instead
_MOST_BARS = 3000


class _Bar(NamedTuple):
    name: str
    colour: str
    metric: str
    estimate: Estimate
    cell: Cell
    apart: bool


def bar_figure(table: Table, axis_label: str | None) -> "Figure":
    """`axis_label` is for columns of one metric, which share their scale. Without it each panel has its own."""
    panels = _panels(table, may_turn=axis_label is not None)
    n_across = math.ceil(len(panels) / math.ceil(len(panels) / (4 if len(panels) in (4, 7, 8) else 3)))
    n_down = math.ceil(len(panels) / n_across)
    figure = new_figure(WIDTH, n_down * (0.5 + _BAR * len(panels[0][1])) + 0.2)
    grid = figure.subplots(n_down, n_across, sharey=True, squeeze=False)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    every_bar = [bar for _, bars in panels for bar in bars]
    name_inches = 0.065 * max(len(label(bar.name)) for bar in every_bar)
    inches = (WIDTH - name_inches) / n_across - 0.2
    for place, (axes, (title, bars)) in enumerate(zip(figure.axes, panels, strict=True)):
        low, high = _extent(every_bar if axis_label else bars)
        _draw(axes, bars, high)
        style_axis(axes, "x", bars[0].metric, n_ticks=max(2, min(6, round(2.8 * inches))))
        longest = max(len(bar.cell.text) + bar.cell.lossy for bar in (every_bar if axis_label else bars))
        _scale(axes, bars[0].metric, low, high, for_numbers=min(0.6, (0.1 + 0.06 * longest) / inches))
        if axis_label and title:
            axes.set_title(textwrap.fill(label(title), int(14 * inches)), loc="left", fontsize=FONT_SIZE + 1, pad=3)
        if not axis_label or place + n_across >= len(panels):
            axes.set_xlabel(textwrap.fill(label(axis_label or title, 80), int(18 * inches)), fontsize=FONT_SIZE)
    return with_notes(figure, table)


def _panels(table: Table, may_turn: bool) -> list[tuple[str, list[_Bar]]]:
    if (n_bars := len(table.rows) * len(table.columns)) > _MOST_BARS:
        raise Error(f"That is {n_bars:,} bars, and a figure has at most {_MOST_BARS:,}. Save a table, such as a .csv.")
    turned = may_turn and len(table.columns) > max(_MOST_PANELS, len(table.rows))
    panels: dict[int, tuple[str, list[_Bar]]] = {}
    for across, column in enumerate(table.columns):
        for down, (row, estimate, cell) in enumerate(zip(table.rows, column.estimates, column.cells, strict=True)):
            title, name = (row.heading, column.heading) if turned else (column.heading, row.heading)
            if may_turn and not column.labels:
                title = ""  # the one column's heading is on the axis
            bar = _Bar(name, row.colour, column.metric, estimate or Estimate(math.nan), cell, column.apart)
            panels.setdefault(down if turned else across, (title, []))[1].append(bar)
    return list(panels.values())


def _draw(axes: "Axes", bars: list[_Bar], limit: float) -> None:
    """A bar that passes the limit ends there, in an arrow."""
    start = _start(bars[0].metric)
    for place, bar in enumerate(bars):
        value = bar.estimate.value if _can_be_drawn(bar, bar.estimate.value) else start
        fill, hatch = ("none", "////") if bar.cell.lossy else (bar.colour, None)
        axes.barh(place, min(value, limit) - start, 0.68, start, color=fill, edgecolor=bar.colour, hatch=hatch, lw=0.5)
        if value > limit:
            axes.plot([limit], [place], color=bar.colour, marker=">", markersize=6)
        elif (ends := bar.estimate.interval) and _can_be_drawn(bar, ends[0]):
            axes.plot(ends, [place, place], color=_INK, linewidth=0.7, marker="|", markersize=4, markeredgewidth=0.7)
        text, end = bar.cell.text + LOSSY * bar.cell.lossy, limit if value > limit else max(_reach(bar))
        gap = 4.5 if value > limit else 2.5
        axes.annotate(
            text, (end, place), (gap, 0), textcoords="offset points", va="center_baseline", size=FONT_SIZE - 1
        )
    axes.set_yticks(range(len(bars)), [label(bar.name) for bar in bars], parse_math=False)
    axes.set_ylim(len(bars) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    axes.axvline(start, color="#999999", linewidth=0.6)
    axes.tick_params(axis="y", length=0)


def _start(metric: str) -> int:
    """A ratio's bars start at 1, on a scale that makes half as long as double."""
    return 1 if metric == "ratio" else 0


def _can_be_drawn(bar: _Bar, value: float) -> bool:
    return value > 0 if bar.metric == "ratio" else not math.isnan(value)


def _reach(bar: _Bar) -> list[float]:
    ends = (_start(bar.metric), bar.estimate.value, *(bar.estimate.interval or ()))
    return [end for end in ends if _can_be_drawn(bar, end)]


def _extent(bars: list[_Bar]) -> tuple[float, float]:
    """One that loses text can have 40 bytes a token, and must not squeeze the others. Nor must one that is apart."""
    if any(bar.apart for bar in bars) and (others := [bar for bar in bars if not bar.apart]):
        low, high = _extent(others)
        return low, 1.1 * high
    ends = [end for bar in bars for end in _reach(bar)]
    ranked = max((end for bar in bars if not bar.cell.lossy for end in _reach(bar)), default=0)
    is_far = bars[0].metric in ("bytes_per_token", "chars_per_token") and 0 < 1.5 * ranked < max(ends)
    return min(ends), 1.1 * ranked if is_far else max(ends)


def _scale(axes: "Axes", metric: str, low: float, high: float, for_numbers: float) -> None:
    """`for_numbers` is the share of the width that is left free on the right."""
    if metric != "ratio":
        axes.set_xlim(low * 1.04, low + ((high - low) or 1) / (1 - for_numbers))
        left, right = axes.get_xlim()
        if right > (most := METRICS[metric].most):  # the room for the numbers is no part of the scale
            ticks = [tick for tick in axes.get_xticks() if left <= tick <= most + 1e-9]
            axes.set_xticks(ticks if len(ticks) > 1 else [*ticks, most])
            axes.spines["bottom"].set_bounds(left, most)
        return
    low, high = math.log2(low) - 0.1, max(math.log2(high), 1)
    axes.set_xscale("log", base=2)
    powers = [n for n in range(math.ceil(low), math.floor(high) + 1) if high - low < 6 or n % 2 == 0]
    axes.set_xticks([2.0**n for n in powers], [f"{2.0**n:g}×" for n in powers])
    axes.set_xticks([], minor=True)
    axes.set_xlim(2**low, 2 ** (low + (high - low) / (1 - for_numbers)))


def style_axis(axes: "Axes", which: str, metric: str, n_ticks: int) -> None:
    """Give the axes a light frame and small type, and the metric's axis its ticks."""
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    def tick(value: float, _: object) -> str:
        if METRICS[metric].percent:
            text = f"{100 * value:g}%"
        else:
            size, unit = next((pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= pair[0]), (1, ""))
            text = f"{value / size:g}{unit}"
        return text.replace("-", "−")

    axis = axes.xaxis if which == "x" else axes.yaxis
    whole = metric in ("tokens", "vocab_size", "unreachable")
    axis.set_major_locator(MaxNLocator(n_ticks, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(FuncFormatter(tick))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set(color="#999999", linewidth=0.6)
    axes.tick_params(labelsize=FONT_SIZE, color="#999999", width=0.6)
    axis.set_tick_params(length=2)


def with_notes(figure: "Figure", table: Table) -> "Figure":
    """Add the caption and the notes in small type. They are the figure's `supxlabel`, so a user can replace them."""
    lines = textwrap.wrap(one_line(" ".join([table.caption, *table.notes(figure=True)])), 125, break_on_hyphens=False)
    figure.set_figheight(figure.get_figheight() + 0.115 * len(lines))
    figure.supxlabel("\n".join(lines), x=0.008, ha="left", fontsize=FONT_SIZE - 1.5, color="#555555")
    return letter(figure)
