"""Draws a comparison's main table, and its table of more metrics. columns.py says which metrics are in each."""

from markupsafe import Markup

from lmexplore.analysis.comparison import verdict
from lmexplore.analysis.comparison.bootstrap import TOO_CLOSE
from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.likeness import likeness
from lmexplore.analysis.comparison.score import Score
from lmexplore.analysis.comparison.verdict import in_rank_order
from lmexplore.corpus.mixing import without_shares
from lmexplore.support import units
from lmexplore.views.common.palette import tell_apart
from lmexplore.views.common.render import render, with_bold
from lmexplore.views.comparison import columns
from lmexplore.views.tokenization.round_trip import examples

_QUICK_ENTRIES = 100_000  # in all the vocabularies, which take under half a second to search


def comparison_table(comparison: Comparison) -> Markup:
    """The finding and its caveats, and then a row for each tokenizer, best first."""
    order, finding = in_rank_order(comparison), verdict.finding(comparison)
    best, unlike = order[0], likeness(order)
    tell_apart(score.tokenizer for score in comparison)
    emphasis = TOO_CLOSE if TOO_CLOSE in finding else best.name
    return render(
        "comparison/main_table.html",
        finding=with_bold(finding, emphasis if best.lossless else None),
        notes=[measured_on(comparison), *verdict.caveats(comparison)],
        warnings=verdict.warnings(comparison),
        rows=[(score, trained_on(score, comparison), examples(score.round_trip, 2)) for score in order],
        best=best,
        unlike=unlike,
        columns=[column for column in columns.MAIN if not (unlike and column.optional)],
        ranked_by=columns.BYTES_PER_TOKEN,
    )


def more_columns(comparison: Comparison, at_once: bool) -> list[columns.Column]:
    """A view that has to appear at once, such as a cell's, does not wait for large vocabularies to be searched."""
    too_slow = at_once and sum(score.vocab_size for score in comparison) > _QUICK_ENTRIES
    return [column for column in columns.MORE if not (too_slow and column is columns.UNREACHABLE)]


def metrics_table(comparison: Comparison, at_once: bool) -> Markup:
    shown = more_columns(comparison, at_once)
    order = in_rank_order(comparison)
    # Rényi efficiency is NaN where only one token occurs, and NaN is not greater than 0.
    rated = [score for score in order if score.lossless and score.renyi_efficiency > 0]
    return render(
        "comparison/metrics_table.html",
        order=order,
        most_even=max(rated, key=lambda score: score.renyi_efficiency) if len(rated) > 1 else None,
        splits_most=max(order, key=lambda score: score.split_char_rate),
        columns=shown,
        left_out=columns.UNREACHABLE not in shown,
    )


def measured_on(comparison: Comparison) -> str:
    return f"Measured on {comparison.corpus.name}, {units.size(comparison.corpus.n_bytes)}."


def trained_on(score: Score, comparison: Comparison) -> str:
    """The training text's name, without a mixture's shares. On 'shakespeare val', 'shakespeare train' is 'train'."""
    if score.trained_on is None:
        return "other text"
    corpus_name, _, _ = comparison.corpus.name.rpartition(" ")
    return without_shares(score.trained_on.removeprefix(f"{corpus_name} ") if corpus_name else score.trained_on)
