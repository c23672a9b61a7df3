"""Draws a comparison on each group of its text, as HTML and as text."""

from markupsafe import Markup

from lmexplore.analysis.comparison.bootstrap import conclusion
from lmexplore.analysis.comparison.breakdown import by_group
from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.verdict import in_rank_order
from lmexplore.analysis.tally.groups import MOST_GROUPS
from lmexplore.support import units
from lmexplore.support.inner import inner
from lmexplore.views.common.render import render
from lmexplore.views.common.savings import signed, span
from lmexplore.views.common.text_table import aligned

MOST_ROWS = 40


def groups_table(comparison: Comparison) -> Markup:
    """It is empty for a text without groups, and is only a note for a text with too many."""
    breakdown = by_group(comparison, MOST_ROWS)
    if not breakdown.n_groups and (too_many := inner(comparison.corpus).n_groups) > 1:
        note = f"The text has {units.count(too_many, 'group')}, and at most {MOST_GROUPS:,} are broken down."
        return Markup('<p class="lmx-muted">{}</p>').format(note)
    if breakdown.n_groups < 2:
        return Markup()
    return render(
        "comparison/groups.html",
        order=in_rank_order(comparison),
        breakdown=breakdown,
        signed=signed,
        span=span,
        conclusion=conclusion,
    )


def groups_text(comparison: Comparison) -> str:
    breakdown = by_group(comparison, MOST_ROWS)
    if breakdown.n_groups < 2:
        return ""
    table = [["bytes/token in", *(score.name for score in in_rank_order(comparison))]]
    for group in breakdown.groups:
        table.append([group.name, *(f"{s.bytes_per_token:.2f}" if s.lossless else "lossy" for s in group.scores)])
    text = aligned(table, right=range(1, len(comparison) + 1))
    left_out = breakdown.n_groups - len(breakdown.groups)
    return f"{text}\nand {units.count(left_out, 'more group')}" if left_out else text
