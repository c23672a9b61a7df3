"""A comparison as a Table for a paper, with the tokenizers in the order given."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lmexplore.analysis.comparison import verdict
from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.estimates import Request, estimates, require_groups
from lmexplore.analysis.comparison.likeness import likeness
from lmexplore.analysis.comparison.score import Score
from lmexplore.support import units
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.palette import colour_of, tell_apart
from lmexplore.views.publishing.metrics import METRICS
from lmexplore.views.publishing.table import Column, Row, Table

_USUAL = ("vocab_size", "tokens", "bytes_per_token", "saving")


def published(comparison: Comparison, request: Request, for_figure: bool = False) -> Table:
    """By group, a table ends with a column for the whole text, and a figure does not."""
    usual = ("bytes_per_token",) if for_figure or request.by_group else _USUAL[: 4 if len(comparison) > 1 else 3]
    metrics, corpus = request.metrics or usual, comparison.corpus
    baseline = baseline_of(comparison, request.baseline)
    exact = () if request.metrics else ("tokens",)  # its interval would say again what that of bytes per token does

    def column(heading: str, scores: Comparison, metric: str, **labels: str) -> Column:
        found = estimates(scores, scores.corpus, metric, request.intervals and metric not in exact, baseline)
        apart = metric == "tokens_per_word" and verdict.is_unspaced(scores[0])
        return Column(heading, metric, found, labels, exact=metric in exact, apart=apart)

    where = f"on {units.size(corpus.n_bytes)} of {corpus.name}"  # after a name in Arabic, the size would be reordered
    if request.by_group:
        require_groups(corpus)
        columns = [column(name, group, metrics[0], group=name) for name, group in comparison.groups.items()]
        columns += [] if for_figure else [column("Whole text", comparison, metrics[0], group="")]
        caption = f"{METRICS[metrics[0]].heading} {where}, by group."
    else:
        columns = [column(METRICS[metric].heading, comparison, metric) for metric in metrics]
        caption = f"{METRICS[metrics[0]].heading if len(metrics) == 1 else 'Tokenizers compared'} {where}."

    rows, remarks = rows_of(score.tokenizer for score in comparison), []
    if "saving" in metrics and baseline is not None:
        remarks.append(f"Tokens saved are a share of those of {comparison[baseline].name}.")
    if "tokens_per_word" in metrics:
        remarks += verdict.unspaced_note(verdict.groups_or_whole(comparison[0]))
    unlike = likeness(comparison if baseline is None else [comparison[baseline], *comparison])
    if unlike:
        rows = [replace(row, differs_in=", ".join(unlike.differences.get(row.heading, ()))) for row in rows]
    remarks += verdict.for_readers(comparison, with_groups=not request.by_group)
    return Table(caption, "tokenizer", rows, columns, request.intervals, remarks, unlike.reference if unlike else "")


def baseline_of(scores: Sequence[Score], name: str | None) -> int | None:
    """The position of the tokenizer with this name, or else of the first that keeps the text whole."""
    return next((at for at, score in enumerate(scores) if score.lossless and name in (None, score.name)), None)


def rows_of(tokenizers: Iterable[Tokenizer]) -> list[Row]:
    tokenizers = list(tokenizers)
    tell_apart(tokenizers)
    return [Row(each.name, colour_of(each)) for each in tokenizers]
