"""The drawer under a row of the Tokenizers tab: Extend, Prune, and what either of them changed."""

from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup, escape

from lmexplore.support.errors import Error, choice
from lmexplore.support.inner import inner
from lmexplore.tokenization.editing.record import why_not_editable
from lmexplore.tokenization.spec.patterns import PATTERNS
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.tokenization import tokenizer as views
from lmexplore.widgets.core import Actions, Form, State, draw, steps
from lmexplore.widgets.core.choices import Edit, Recipe
from lmexplore.widgets.core.jobs import key_of
from lmexplore.widgets.core.state import Drawer
from lmexplore.widgets.tokenization.roster import MOST_NAME_CHARS, free_name, rename
from lmexplore.widgets.wording import in_screen_words, keywords_in

OWNER = "edit"
_PATTERNS = {"": "its own", **dict.fromkeys([*PATTERNS, "superwords"])}
_ADVISED_PATTERN = "o200k"
_PRUNED_SIZE = 8192
_BUTTON = Markup(' <button type="button" class="lmx-remedy" data-click="advice" data-name="{}">Extend with {}</button>')
_DONE = Markup(" That is <b>{}</b> here.")


def toggle(state: State, form: Form) -> None:
    """Open a row's drawer in place of any other, or shut it."""
    page = choice("page", form.text("page"), ("extend", "prune", "changes"))
    drawer = Drawer(state.recipe_of(str(form.values["name"])), page)
    state.drawer = None if state.drawer == drawer else drawer
    state.alerts.pop(OWNER, None)
    state.notices.pop(OWNER, None)


def open_drawer(state: State) -> Drawer | None:
    """The drawer that can be seen. It cannot while its tokenizer is removed, or is being trained again."""
    drawer = state.drawer
    return drawer if drawer and state.runner.value(state.plan.tokenizers.get(drawer.recipe)) else None


def render(state: State) -> Markup:
    """The open drawer. With none, only what became of the last Extend or Prune."""
    values: dict[str, Any] = {"alert": state.alerts.get(OWNER), "notice": state.notices.get(OWNER), "page": None}
    if (drawer := open_drawer(state)) and (tokenizer := state.tokenizer_of(drawer.recipe)):
        under_way = (
            task
            for recipe, task in state.plan.tokenizers.items()
            if isinstance(recipe, Edit) and recipe.base == drawer.recipe and state.runner.pending(task)
        )
        task = next(under_way, None)
        values |= {
            "page": drawer.page,
            "tokenizer": tokenizer,
            "why_not": why_not_editable(inner(tokenizer)),
            "patterns": _PATTERNS if inner(tokenizer).vocabulary.byte_level else None,
            "pruned_size": min(_PRUNED_SIZE, tokenizer.vocab_size // 2),
            "text": "the mixture" if state.plan.mixture else "the train split",
            "working": task and (task.label, key_of(task)),
            "changes": _changes(state, drawer.recipe, tokenizer) if drawer.page == "changes" else None,
        }
    return draw("tokenization/editing.html", **values)


def _changes(state: State, recipe: Recipe, tokenizer: Tokenizer) -> Markup:
    """The tokenizer's own view, with its note in the screen's words, and a button that follows the note's advice."""
    summary, note = views.tokenizer_summary(tokenizer), tokenizer.note
    if not note:
        return summary
    shown = escape(in_screen_words(note))
    if advised := _with_advised_pattern(recipe, tokenizer):
        done = _find(state, advised)
        shown += _DONE.format(state.name_of(done)) if done else _BUTTON.format(tokenizer.name, _ADVISED_PATTERN)
    return summary.replace(escape(note), shown)


def sample_ids(tokenizer: Tokenizer, n: int) -> list[int]:
    """For its row. An extended tokenizer shows new tokens, since the others are in its original's row."""
    edit = inner(tokenizer).metadata.edit
    new = range(edit.base_size if edit and edit.action == "extend" else tokenizer.vocab_size, tokenizer.vocab_size)
    return list(new[:: max(1, len(new) // n)][:n]) or views.sample_ids(tokenizer, n)


def _extend(state: State, form: Form) -> None:
    add = form.whole_number("add", "The number of tokens")
    # Inside a sentence a word starts with its space, which nobody would think of typing.
    words = [each for word in _listed(form, "words") for each in ([word, f" {word}"] if word[0].isalpha() else [word])]
    options = {"words": tuple(words), "specials": _listed(form, "specials"), "pattern": form.text("pattern")}
    if add < 0 or not (add or any(options.values())):
        raise Error(f"The number of tokens is {add}. Type 1 or more, or 0 to add only the words or special tokens.")
    given = tuple((key, value) for key, value in options.items() if value)
    _add(state, Edit("extend", state.recipe_of(str(form.values["name"])), add, options=given))


def _prune(state: State, form: Form) -> None:
    _add(state, Edit("prune", state.recipe_of(str(form.values["name"])), form.whole_number("size", "The size")))


def _follow_advice(state: State, form: Form) -> None:
    recipe = state.recipe_of(str(form.values["name"]))
    if (tokenizer := state.tokenizer_of(recipe)) and (advised := _with_advised_pattern(recipe, tokenizer)):
        _add(state, advised)


def _listed(form: Form, name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, form.text(name).split(",")))))


def _with_advised_pattern(recipe: Recipe, tokenizer: Tokenizer) -> Edit | None:
    """The same extension with the pattern that the tokenizer's note advises, if it advises one."""
    if not isinstance(recipe, Edit) or recipe.method != "extend" or "pattern" not in keywords_in(tokenizer.note or ""):
        return None
    return replace(recipe, name="", options=tuple((dict(recipe.options) | {"pattern": _ADVISED_PATTERN}).items()))


def _find(state: State, edit: Edit) -> Recipe | None:
    """The same edit among the tokenizers, under any name."""
    edits = (each for each in state.choices.recipes if isinstance(each, Edit))
    return next((each for each in edits if replace(each, name="") == edit), None)


def _add(state: State, edit: Edit) -> None:
    if same := _find(state, edit):
        if state.runner.pending(state.plan.tokenizers[same]):
            return  # a second press
        raise Error(f"That tokenizer is here already, as {state.name_of(same)}.")
    usual = steps.edited_name(edit, state.name_of(edit.base))
    if usual in state.names:
        edit = replace(edit, name=free_name(state, usual))
    state.add_tokenizer(edit, OWNER, then=partial(_show_changes, state, edit, state.drawer))


def _with_true_name(state: State, edit: Recipe) -> Recipe:
    """How many tokens an extension adds is known only when it is ready, so a name that was given early may be wrong."""
    tokenizer = state.tokenizer_of(edit)
    if not (isinstance(edit, Edit) and edit.method == "extend" and edit.name and tokenizer):
        return edit
    record = inner(tokenizer).metadata.edit
    added = tokenizer.vocab_size - record.base_size if record else edit.size
    name = steps.edited_name(replace(edit, name="", size=added), state.name_of(edit.base))
    if added == edit.size or len(free := free_name(state, name)) > MOST_NAME_CHARS:
        return edit
    rename(state, edit, free)
    return state.recipe_of(free)


def _show_changes(state: State, edit: Recipe, drawer_at_press: Drawer | None) -> None:
    edit = _with_true_name(state, edit)
    if state.drawer in (drawer_at_press, None):  # else the user has begun something in another
        state.drawer = Drawer(edit, "changes")
        state.notices.pop(OWNER, None)


ACTIONS: Actions = {"extend": _extend, "prune": _prune, "advice": _follow_advice}
