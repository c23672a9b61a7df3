"""The Tokenizers tab: train, load, rename, remove and save."""

from functools import partial
from typing import Any

from markupsafe import Markup

from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.tokenization.editing.record import why_not_editable
from lmexplore.tokenization.loading.catalogue import NAMED
from lmexplore.tokenization.loading.families import FAMILIES
from lmexplore.tokenization.spec.patterns import PATTERNS
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.tokenization.training.settings import NORMALIZERS, SUBWORD, Settings, checked_settings
from lmexplore.views.tokenization.tokenizer import KINDS
from lmexplore.widgets.core import Actions, CallTask, Form, State, draw_tab, large_corpus, steps
from lmexplore.widgets.core.choices import Edit, Load, Train
from lmexplore.widgets.core.jobs import Failure
from lmexplore.widgets.core.state import Removed
from lmexplore.widgets.core.steps import MIXTURE
from lmexplore.widgets.saving import save_beside
from lmexplore.widgets.tokenization import editing, mixture, roster
from lmexplore.widgets.tokenization.roster import TAB
from lmexplore.widgets.wording import CHOICES, in_screen_words, keywords_in


def render(state: State) -> Markup:
    rows = [
        (each.name, None) if isinstance(each, Removed) else (state.name_of(each), state.plan.tokenizers[each])
        for each in roster.rows(state)
    ]
    trained = [recipe for recipe in state.choices.recipes if isinstance(recipe, Train)]
    drawer = editing.open_drawer(state)
    return draw_tab(
        TAB,
        "tokenization/tokenizers_tab.html",
        state,
        rows=rows,
        splits=state.splits,
        trained=len(trained),
        edited=sum(isinstance(each, Edit) for each in state.choices.recipes),
        opened={state.name_of(drawer.recipe): drawer.page} if drawer else {},
        drawer=editing.render(state),
        why_not=lambda tokenizer: why_not_editable(inner(tokenizer)),
        edit_of=lambda tokenizer: inner(tokenizer).metadata.edit,
        in_screen_words=in_screen_words,
        mixture=mixture.render(state),
        mixed=state.runner.value(state.plan.mixture),
        unmixed=[each.name for each in trained if state.plan.mixture and MIXTURE not in state.plan.text_inputs(each)],
        has_groups=mixture.has_groups(state.splits.train if state.splits else None),
        words=CHOICES,
        sampled=_samples(state, trained),
        loading=[task.label for task in state.under_way(TAB)],
        needs_pattern=TAB in state.unread and state.unread[TAB][0].source,
        kinds=KINDS,
        patterns=PATTERNS,
        normalizers={"": "no", **dict.fromkeys(NORMALIZERS)},
        named=NAMED,
        families=FAMILIES,
        sample_ids=editing.sample_ids,
    )


def _samples(state: State, trained: list[Train]) -> dict[str, int]:
    """For each tokenizer that learns from only some of the train split, how many bytes that is."""
    splits, sizes = state.splits, {}
    if splits is None:
        return {}
    for recipe in trained:
        text = state.mixture_for(recipe) or splits.train
        options = large_corpus.training_options(recipe, text)
        options.pop("name", None)
        size = checked_settings(recipe.kind, recipe.vocab_size, **options).sample_bytes
        if size and size < text.n_bytes:
            sizes[recipe.name] = size
    return sizes


def _train(state: State, form: Form) -> None:
    kind = form.text("kind")
    size = _vocab_size(kind, form)
    options = _options(kind, form)
    settings = checked_settings(kind, size, **options)
    changed = tuple((key, options[key]) for key in settings.changed())
    recipe = Train(kind, size, form.text("name") or settings.name, changed)
    if any(state.runner.pending(tasks.get(recipe)) for tasks in (state.plan.tokenizers, state.plan.scores)):
        return  # a second press
    if form.text("name"):
        roster.checked_name(state, recipe.name)
    elif recipe.name in state.names:
        raise Error(
            f"{recipe.name} is here already. Choose another kind or size, or give this one a Name under Settings."
        )
    state.add_tokenizer(recipe)


def _vocab_size(kind: str, form: Form) -> int | None:
    """Subword kinds need a size. It is optional for char and word, and a byte tokenizer has none to choose."""
    if kind in SUBWORD or (kind != "byte" and form.text("size")):
        return form.whole_number("size", "The size")
    return None


def _options(kind: str, form: Form) -> dict[str, Any]:
    """The keywords for `train_tokenizer`, from the controls under Settings."""
    options: dict[str, Any] = {}
    if (pattern := form.text("pattern")) not in ("", Settings.pattern):
        options["pattern"] = None if pattern == "none" else pattern
    if kind in SUBWORD:  # the other kinds have only one form
        options["byte_level"] = not form.values.get("classic")
    if form.text("normalize"):
        options["normalize"] = form.text("normalize")
    for key, label in (("min_frequency", "The minimum frequency"), ("max_token_length", "The longest token")):
        if form.text(key):
            options[key] = form.whole_number(key, label)
    return options | _design_options(kind, form)


def _design_options(kind: str, form: Form) -> dict[str, Any]:
    """The controls that are shown only when they apply. One that is hidden still sends its value, which is ignored."""
    options: dict[str, Any] = {}
    if kind in SUBWORD and form.text("digits"):
        options |= {"digits": form.whole_number("digits", "Digits"), "digits_from": form.text("digits_from") or "left"}
    if kind == "unigram" and form.text("trainer"):
        options["trainer"] = form.text("trainer")
    if kind == "bpe" and not form.values.get("classic"):
        share = form.number("superwords", "Superwords") if form.text("superwords") else 0
        if not 0 <= share < 100:
            raise Error(f"Superwords is {share:g}%. Use a share of the vocabulary from 0 to under 100, such as 25.")
        options |= {"superwords": round(share / 100, 10), "balance_groups": bool(form.values.get("balance_groups"))}
    return options


def _load(state: State, form: Form) -> None:
    """The tokenizer is loaded before it joins the list, since only then is its name known."""
    if not form.path("source"):
        raise Error("The box is empty. Type gpt2, a Hub id or a path, or press ▾ for a list.")
    recipe = Load(form.path("source"), (("pattern", form.text("pattern")),) if form.text("pattern") else ())

    def failed(failure: Failure) -> None:
        if "pattern" in keywords_in(str(failure.cause)) and not recipe.options:
            state.unread[TAB] = recipe, failure
        else:
            state.show_error(TAB, failure)

    state.unread.pop(TAB, None)
    call = steps.load_tokenizer(recipe)
    task: CallTask[Tokenizer] = CallTask(call, call, {}, f"Loading {recipe.source}", "download")
    state.run_once(TAB, task, partial(roster.add_loaded, state, recipe), failed)


def _decline(state: State, form: Form) -> None:
    state.unread.pop(TAB, None)


def _rename(state: State, form: Form) -> None:
    if form.text("new") != form.values["name"]:
        roster.rename(state, state.recipe_of(str(form.values["name"])), form.text("new"))


def _save(state: State, form: Form) -> None:
    tokenizer = state.tokenizer_of(state.recipe_of(str(form.values["name"])))
    if tokenizer is None:
        raise Error(f"{form.text('name')} is not ready. Save it when it is.")
    state.notices[TAB] = save_beside(tokenizer.name, tokenizer.name, ".json", inner(tokenizer).json.encode())


ACTIONS: Actions = {
    "train": _train,
    "load": _load,
    "decline": _decline,
    "rename": _rename,
    "remove": lambda state, form: roster.remove(state, str(form.values["name"])),
    "undo": lambda state, form: roster.put_back(state, str(form.values["name"])),
    "save": _save,
    "drawer": editing.toggle,
}
