"""Draws a whole comparison for a cell or a page: the main table, with its details folded under it."""

from markupsafe import Markup

from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.support.display import as_html
from lmexplore.support.inner import inner
from lmexplore.views.common.render import render, standalone
from lmexplore.views.comparison.certainty import certainty
from lmexplore.views.comparison.groups import groups_table
from lmexplore.views.comparison.passages import passages_view
from lmexplore.views.comparison.tables import comparison_table, metrics_table

# The title and subtitle of each folded section. The explorer's sections use them too.
FOLDS = {
    "certainty": ("How sure is the ranking?", "intervals, and each group on its own"),
    "passages": ("Where they differ most", "passages side by side"),
    "metrics": ("More metrics", "entropy, split characters, numbers, unreachable tokens"),
}
_NOT_SEARCHED = Markup("<p>The text is read from disk. Call <code>.passages()</code> to search it.</p>")


@as_html.register
def comparison_html(comparison: Comparison) -> str:
    in_memory = inner(comparison.corpus).origin.held
    body = comparison_table(comparison) + folds(comparison, find_passages=in_memory, at_once=True)
    return standalone(body, "comparison/comparison.css")


def folds(comparison: Comparison, find_passages: bool, at_once: bool) -> Markup:
    """The folded sections. Finding passages reads the text again, so it is optional. See `more_columns`."""
    bodies = {
        "certainty": certainty(comparison) + groups_table(comparison),
        "metrics": metrics_table(comparison, at_once),
    }
    if len(comparison) > 1:
        bodies["passages"] = passages_view(comparison.passages(progress=False)) if find_passages else _NOT_SEARCHED
    return render("comparison/folds.html", folds=[(*FOLDS[name], bodies[name]) for name in FOLDS if name in bodies])
