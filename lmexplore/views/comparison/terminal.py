"""Writes a whole comparison as plain text, for a terminal."""

from collections.abc import Sequence

from lmexplore.analysis.comparison.bootstrap import conclusion
from lmexplore.analysis.comparison.breakdown import gaps_of
from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.likeness import likeness
from lmexplore.analysis.comparison.verdict import in_rank_order
from lmexplore.support.display import as_text
from lmexplore.support.errors import quote
from lmexplore.views.common.savings import signed, span
from lmexplore.views.common.text_table import aligned, paragraph
from lmexplore.views.comparison.columns import MAIN
from lmexplore.views.comparison.groups import groups_text
from lmexplore.views.comparison.tables import measured_on, more_columns, trained_on
from lmexplore.views.tokenization.round_trip import examples


@as_text.register
def comparison_text(comparison: Comparison) -> str:
    sections = [
        paragraph([comparison.verdict, measured_on(comparison)]),
        _main_table(comparison),
        _more_metrics(comparison),
        groups_text(comparison),
        _failures(comparison),
    ]
    return "\n\n".join(filter(None, sections))


def _main_table(comparison: Comparison) -> str:
    unlike = likeness(in_rank_order(comparison))
    headings = ["tokenizer", "pattern", "trained\non", *(column.text_heading for column in MAIN), "round trip"]
    table = _header([*headings, f"differs from\n{unlike.reference} in" if unlike else ""])
    for score in in_rank_order(comparison):
        metrics = [column.text(score) for column in MAIN]
        round_trip = "exact" if score.lossless else "loses text"
        differences = ", ".join(unlike.differences.get(score.name, ())) if unlike else ""
        table.append([score.name, score.pattern, trained_on(score, comparison), *metrics, round_trip, differences])
    return aligned(table, right=range(3, 3 + len(MAIN)))


def _more_metrics(comparison: Comparison) -> str:
    """The metrics that the main table lacks, and what the best tokenizer saves over each of the others."""
    columns = [column for column in more_columns(comparison, at_once=True) if column not in MAIN]
    savings = {gap.second: [signed(gap.saving), span(gap) or conclusion(gap)] for gap in gaps_of(comparison)}
    saving_headings = ["best saves", "95% interval"] if savings else ["", ""]
    table = _header(["tokenizer", *(column.text_heading for column in columns), *saving_headings])
    for score in in_rank_order(comparison):
        table.append([score.name, *(column.text(score) for column in columns), *savings.get(score.name, ["", ""])])
    return aligned(table, right=range(1, len(columns) + 2))


def _failures(comparison: Comparison) -> str:
    """A line for each way in which each tokenizer loses text, with an example and the remedy."""
    return "\n".join(
        f"{score.name}, {cause}: {quote(failure.expected)} came back as {quote(failure.got)} "
        f"({failure.place}). {score.round_trip.remedies[cause]}"
        for score in in_rank_order(comparison)
        for cause, (failure,) in examples(score.round_trip, 1).items()
    )


def _header(headings: Sequence[str]) -> list[list[str]]:
    """One row of headings, or two rows if any heading has two lines."""
    lines = [heading.rpartition("\n") for heading in headings]
    upper, lower = [first for first, _, _ in lines], [last for _, _, last in lines]
    return [upper, lower] if any(upper) else [lower]
