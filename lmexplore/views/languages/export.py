"""A parity table as a Table or a figure for a paper, with the tokenizers and the languages in the order given."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lmexplore.analysis.comparison.estimates import Request, estimates
from lmexplore.analysis.comparison.verdict import is_unspaced, unspaced_note
from lmexplore.analysis.languages.parity import Parity, scores_by_language, training_warnings
from lmexplore.analysis.languages.ratio_intervals import WHAT_IT_NEEDS, ratio_estimates
from lmexplore.support.atomic import Location
from lmexplore.support.display import as_figure, as_file
from lmexplore.support.inner import inner
from lmexplore.views.comparison.published import baseline_of, rows_of
from lmexplore.views.languages.parity import length_warnings, measured_on
from lmexplore.views.publishing.figure import bar_figure
from lmexplore.views.publishing.files import checked_path, file_of, write
from lmexplore.views.publishing.metrics import METRICS
from lmexplore.views.publishing.table import Column, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@as_file.register
def save_parity(parity: Parity, path: Location, request: Request) -> Path:
    target = checked_path(path)
    file = file_of(target.suffix.lower(), lambda: _table(parity, request), lambda: parity_figure(parity, request))
    return write(target, file)


@as_figure.register(Parity)
def parity_figure(parity: Parity, request: Request) -> "Figure":
    table = _table(parity, request)
    metric = table.columns[0].metric
    return bar_figure(table, f"Tokens relative to {parity.reference}" if metric == "ratio" else METRICS[metric].heading)


def _table(parity: Parity, request: Request) -> Table:
    counts, (metric,) = inner(parity), request.metrics or ("ratio",)
    caption = f"{METRICS[metric].heading} in each language. {measured_on(parity)}"
    scores, remarks = scores_by_language(parity), [*training_warnings(parity), *length_warnings(parity)]
    if per_word := metric == "tokens_per_word":
        remarks += unspaced_note({language: each[0] for language, each in scores.items()}, "languages")
    table = Table(caption, "tokenizer", rows_of(counts.cells), [], request.intervals, remarks)
    if metric == "ratio":
        found = ratio_estimates(parity, request.intervals)
        del found[parity.reference]  # it is all ones
        caption = f"Tokens as a multiple of those for {parity.reference}. {measured_on(parity)}"
        table = replace(table, caption=caption, too_short=WHAT_IT_NEEDS)
    else:
        baseline = baseline_of(scores[parity.reference], None)
        found = {
            language: estimates(scores[language], text.corpus, metric, request.intervals, baseline)
            for language, text in counts.texts.items()
        }
        if metric == "saving" and baseline is not None:
            remark = f"Tokens saved are a share of those of {list(parity)[baseline]}."
            table = replace(table, remarks=[remark, *table.remarks])
    columns = [
        Column(name, metric, each, {"language": name}, apart=per_word and is_unspaced(scores[name][0]))
        for name, each in found.items()
    ]
    return replace(table, columns=columns)
