"""The Splits tab: how much is held out, and how."""

from markupsafe import Markup

from lmexplore.corpus.splitting.file_names import splits_in_file_names
from lmexplore.corpus.splitting.methods import has_published_splits
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.widgets.core import Actions, Form, State, draw_tab
from lmexplore.widgets.core.choices import Split
from lmexplore.widgets.wording import CHOICES


def render(state: State) -> Markup:
    split = state.choices.split
    return draw_tab(
        "splits",
        "corpus/splits_tab.html",
        state,
        split=split if isinstance(split, Split) else None,
        methods=_methods(state),
        published=isinstance(split, Split) and _is_published(state, split.by),
        splits=state.splits,
    )


def _methods(state: State) -> dict[str, str]:
    methods, corpus, split = dict(CHOICES["by"]), state.corpus, state.choices.split
    has_groups = corpus is not None and len(inner(corpus).origin.index().group_names) > 1
    if not has_groups and not (isinstance(split, Split) and split.by == "group"):
        del methods["group"]
    if _is_published(state, "auto"):
        methods["auto"] = "as published"
    elif (corpus and splits_in_file_names(inner(corpus))) or (isinstance(split, Split) and split.by == "published"):
        methods["published"] = "as the files are named"
    return methods


def _is_published(state: State, by: str) -> bool:
    """Whether this method keeps the splits that the corpus came with, and so takes no shares."""
    corpus = state.corpus
    return by == "published" or (by == "auto" and corpus is not None and has_published_splits(inner(corpus)))


def _set(state: State, form: Form) -> None:
    by, seed = form.text("by"), form.whole_number("seed", "The seed")
    if _is_published(state, by):
        split = Split(by=by, seed=seed)
    else:
        val, test = form.number("val", "The val share"), form.number("test", "The test share")
        if not (val >= 0 and test >= 0 and val + test < 100):
            raise Error(f"Val is {val:g}% and test is {test:g}%. Use shares from 0 that leave something to train on.")
        together = form.values.get("together") is True and by != "position"
        # Rounding keeps a float's error, as in 0.011000000000000001, out of the printed Python.
        split = Split(round(val / 100, 10), round(test / 100, 10) or None, by, seed, together)
    state.attempt("splits", lambda plan: plan.splits, state.choices.recipes, split=split)


ACTIONS: Actions = {"set": _set}
