"""Vocabulary curves as a Table or a figure for a paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lmexplore.analysis.comparison import verdict
from lmexplore.analysis.comparison.estimates import Request
from lmexplore.analysis.vocabulary.curve import Curve, added_after, as_shown
from lmexplore.analysis.vocabulary.curve_estimates import Series, series_of
from lmexplore.support import units
from lmexplore.support.atomic import Location
from lmexplore.support.display import as_figure, as_file
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.views.publishing.files import checked_path, file_of, write
from lmexplore.views.publishing.metrics import METRICS
from lmexplore.views.publishing.table import Column, Row, Table
from lmexplore.views.vocabulary.curve_figure import line_figure, plain_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_USUAL = ("tokens", "bytes_per_token", "rare")


@as_file.register
def save_curve(curve: Curve, path: Location, request: Request, *others: Curve) -> Path:
    target, curves = checked_path(path), as_shown([curve, *others])

    def table() -> Table:
        if others or request.by_group:
            return _table(_one_metric(curves, request), request)
        return _table(series_of(curves[0], request.metrics or _USUAL, False, request.intervals), request)

    return write(target, file_of(target.suffix.lower(), table, lambda: _figure(curves, request)))


@as_figure.register(Curve)
def curve_figure(curve: Curve, request: Request, *others: Curve) -> "Figure":
    curves = as_shown([curve, *others])
    return plain_figure(curves) if request == Request() else _figure(curves, request)


def _figure(curves: Sequence[Curve], request: Request) -> "Figure":
    series = _one_metric(curves, request)
    return line_figure(series, _table(series, request))


def _one_metric(curves: Sequence[Curve], request: Request) -> list[Series]:
    if len(request.metrics) > 1:
        raise Error("A figure of a curve, or a table of several, has room for one metric. Give one.")
    metrics = request.metrics or ("bytes_per_token",)
    return [each for curve in curves for each in series_of(curve, metrics, request.by_group, request.intervals)]


def _table(series: Sequence[Series], request: Request) -> Table:
    """What the series have in common goes into the caption, and the rest into their headings."""
    names, texts, metrics = (
        [*dict.fromkeys(values)]
        for values in zip(*((each.curve.tokenizer.name, each.text, each.metric) for each in series), strict=True)
    )
    sizes = sorted({size for each in series for size in each.listed})
    columns = []
    for each in series:
        name = each.curve.tokenizer.name
        parts = [name] * (len(names) > 1) + [each.text] * (len(texts) > 1) + [each.group or ""]
        heading = ", ".join(filter(None, parts)) or METRICS[each.metric].heading
        labels = {"tokenizer": name, "text": each.text} | ({"group": each.group or ""} if request.by_group else {})
        apart = each.metric == "tokens_per_word" and verdict.is_unspaced(inner(each.curve).score)
        columns.append(Column(heading, each.metric, [*map(each.listed.get, sizes)], labels, ranked=False, apart=apart))

    subject = units.listed(names)
    if len(metrics) == 1:
        subject = f"{METRICS[metrics[0]].heading} of {subject}"
    remarks = [warning for each in series for warning in verdict.for_readers([inner(each.curve).score])]
    is_added = added_after(series[0].curve) is not None
    for each in series:
        if each.metric == "tokens_per_word":
            score = inner(each.curve).score
            remarks += verdict.unspaced_note(inner(score).groups or {each.group or each.text: score})
    if "rare" in metrics:
        limits = units.listed([*dict.fromkeys(f"{each.curve.rare_below:,}" for each in series)])
        remarks.append(f"An entry is rare if it occurs fewer than {limits} times.")
        remarks += ["Only the added entries are counted."] * is_added
    if "saving" in metrics:
        remarks.append("Tokens saved are a share of those at the smallest size.")
    caption = f"{subject} {'over the added tokens' if is_added else 'by vocabulary size'}, on {units.listed(texts)}."
    return Table(caption, "vocab_size", [*map(Row, sizes)], columns, request.intervals, [*dict.fromkeys(remarks)])
