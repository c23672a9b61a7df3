"""A section of the Compare tab: the metrics that the main table leaves out."""

from markupsafe import Markup

from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.support.progress import Progress
from lmexplore.views.comparison.comparison import FOLDS
from lmexplore.views.comparison.tables import metrics_table
from lmexplore.widgets.core import Call, Lines, Plan, Section, State, Tasks
from lmexplore.widgets.core.jobs import Partial
from lmexplore.widgets.core.plan import join_scores
from lmexplore.widgets.core.steps import COMPARISON

_TITLE, _ASIDE = FOLDS["metrics"]


class Metrics(Section, name="metrics", tab="compare", title=_TITLE, aside=_ASIDE):
    def tasks(self, plan: Plan) -> Tasks:
        scores = tuple(plan.scores.values())
        return {"view": Partial("metrics", scores, _draw, "Measuring vocabularies", self.name)} if scores else {}

    def code(self, state: State) -> Lines:
        return {"metrics": Call("Comparison.to_dicts", COMPARISON)} if state.comparison else {}


def _draw(*scores: Comparison, progress: Progress) -> Markup:
    return metrics_table(join_scores(list(scores)), at_once=False)
