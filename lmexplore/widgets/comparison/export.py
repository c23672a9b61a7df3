"""A section of the Compare tab: save the comparison as a file.

It prints no Python, since running a screen's code must not write over a file.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Self

from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.estimates import METRICS, Request, checked_request
from lmexplore.support import units
from lmexplore.support.errors import Error, choice
from lmexplore.support.inner import inner
from lmexplore.views.comparison.export import report_file, report_page, tokens_by_rank
from lmexplore.views.playground.playground import playground_page
from lmexplore.views.publishing import metrics
from lmexplore.views.publishing.files import File
from lmexplore.views.tokenization.tokens import TokenView
from lmexplore.widgets.core import Form, Section, State, Task, Values
from lmexplore.widgets.corpus.sample import is_sample
from lmexplore.widgets.saving import save_beside

_TABLES = {".md": "Markdown", ".tex": "LaTeX", ".csv": "CSV"}
_FIGURES = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG"}
_REPORTS = {".html": "Web page", ".json": "JSON"}
_METRICS = {"": "The usual", **{metric: metrics.METRICS[metric].heading for metric in METRICS}}


class Export(Section, name="export", tab="compare", title="Export", aside="a table, figure, report or playground"):
    metric: str = ""
    by: str = ""

    def values(self, state: State) -> Values:
        return {
            "tables": _TABLES,
            "figures": _FIGURES,
            "reports": _REPORTS,
            "metrics": _METRICS,
            "has_groups": _has_groups(state),
            "obstacle": _obstacle(state),
            "saving": state.under_way(self.name),
        }

    def on_set(self, state: State, form: Form) -> Self:
        metric, by = choice("metric", form.text("metric"), _METRICS), choice("by", form.text("by"), ("", "group"))
        return replace(self, metric=metric, by=by)

    def on_save(self, state: State, form: Form) -> Self:
        suffix, comparison = choice("format", form.text("suffix"), _TABLES | _FIGURES | _REPORTS), _whole(state)
        what = "the comparison of the sample" if is_sample(state) else "the comparison"
        by = self.by if _has_groups(state) else ""
        request = Request() if suffix in _REPORTS else checked_request(self.metric or None, by or None, True)
        name = " ".join(["comparison", comparison.corpus.name, *request.metrics, *["by group"] * request.by_group])
        if suffix == ".html":
            typed = _typed(state)
            return self._save(state, what, name, suffix, typed, lambda: (report_page(comparison, *typed), None))
        return self._save(state, what, name, suffix, request, partial(report_file, comparison, suffix, request))

    def on_playground(self, state: State, form: Form) -> Self:
        typed = _typed(state)
        return self._save(state, "a playground", "playground", ".html", typed, partial(playground_page, *typed))

    def _save(self, state: State, what: str, name: str, suffix: str, asked: Hashable, make: Callable[[], File]) -> Self:
        """`asked` is whatever else decides the file's content, beside the scores."""
        left_out = [each for each in state.names if each not in {score.name for score in _whole(state)}]
        remark = f" It leaves out {units.listed(left_out)}, which could not be scored." if left_out else ""

        def done(file: File) -> None:
            data, needs = file
            state.notices[self.name] = f"{save_beside(what, name, suffix, data)}{remark} {needs or ''}".rstrip()

        key = name, suffix, asked, *state.plan.scores.values()
        state.run_once(self.name, Task(key, (), lambda progress: make(), "Exporting", "disk"), done)
        return self


def _whole(state: State) -> Comparison:
    if _obstacle(state) or state.comparison is None:
        raise Error(_obstacle(state))
    return state.comparison


def _typed(state: State) -> tuple[TokenView, bool]:
    """The text box's rows, and whether they show ids."""
    return tokens_by_rank(_whole(state), state.text, state.choices.read_specials), state.choices.show_ids


def _has_groups(state: State) -> bool:
    return bool(state.comparison and inner(state.comparison[0]).groups)


def _obstacle(state: State) -> str:
    """Why there is no whole comparison to save, if there is not."""
    if any(map(state.runner.pending, state.plan.scores.values())):
        return "It can be saved once every tokenizer is scored."
    return "" if state.comparison else "No tokenizer has been scored yet."
