"""The Batches tab: what the model gets at each step, and where it came from. BatchStepper shows it too."""

from dataclasses import replace

from markupsafe import Markup

from lmexplore.batching.inspection.inspection import Inspection
from lmexplore.batching.loaders.loader import Loader
from lmexplore.support.errors import whole_number
from lmexplore.support.inner import inner
from lmexplore.views.batching.batch import SHEETS, batch_grid
from lmexplore.views.batching.source import passage_view
from lmexplore.views.common.render import standalone
from lmexplore.views.inspection.inspection import findings_html, inspection_html
from lmexplore.widgets import wording
from lmexplore.widgets.core import Actions, Form, State, draw_tab
from lmexplore.widgets.core.arguments import place_of
from lmexplore.widgets.core.choices import FIRST_CELL, Batching

_TEMPLATES = {"own": "its own", "chatml": "ChatML", "given": "the one from Python"}
_LAST_STEP = 10**12


def render(state: State) -> Markup:
    choices, plan, batch = state.choices, state.plan, state.batch
    data, loader = state.runner.value(plan.dataset), state.runner.value(plan.loader)
    report = loader if isinstance(loader, Inspection) else None
    passages, batching = state.runner.value(plan.passage), shown_batching(state)
    selected_row, _ = choices.cell or FIRST_CELL
    row = batch and min(selected_row, len(batch.inputs) - 1)
    return draw_tab(
        "batches",
        "batching/batches_tab.html",
        state,
        batching=batching,
        words=wording.CHOICES,
        names=state.names if choices.batches_need_tokenizer else [],
        chosen=plan.batch_recipe and state.name_of(plan.batch_recipe),
        splits=dict.fromkeys([*(inner(data).ids if data else ()), batching.split]),
        templates=_templates(state),
        batch=batch,
        loader=loader,
        findings=report and findings_html(report, buttons=True),
        total=_total(loader),
        folder=data and inner(data).folder,
        note=data and data.note and wording.in_screen_words(data.note),
        unit="conversation" if isinstance(loader, Loader) and inner(loader).has_masks else "document",
        slider=loader and _slider_steps(loader, choices.step),
        grid=_grid(state),
        passage=passages and passage_view(passages[0], f"Row {row} in its source", passages[1]),
    )


def shown_batching(state: State) -> Batching:
    """What the controls say. The loader knows what was not chosen, and its split if the chosen one is gone."""
    loader, chosen = state.runner.value(state.plan.loader), state.choices.batching
    if not isinstance(loader, Loader):
        return chosen or Batching()
    return replace(chosen or Batching(block_size=loader.block_size, layout=loader.layout), split=loader.split)


def still(state: State) -> Markup:
    loader = state.runner.value(state.plan.loader)
    return Markup(inspection_html(loader) if isinstance(loader, Inspection) else standalone(_grid(state), *SHEETS))


def batch_inputs(state: State) -> object:
    """The batch on screen is the same for as long as these are."""
    return state.runner.value(state.plan.loader), state.choices.step


def last_step(loader: Loader | Inspection | None) -> int:
    return total - 1 if (total := _total(loader)) else _LAST_STEP


def set_step(state: State, step: object) -> None:
    state.choose(step=whole_number("step", step, 0, last_step(state.runner.value(state.plan.loader))))
    state.alerts.pop("batches", None)


def _total(loader: Loader | Inspection | None) -> int | None:
    """A loader has as many epochs as are asked of it, unless it was given a total of steps."""
    return len(loader.batches) if isinstance(loader, Inspection) else None if loader is None else loader.steps


def _slider_steps(loader: Loader | Inspection, step: int) -> range:
    """All of a loader's total, or else the epoch in which the step lies."""
    if isinstance(loader, Inspection) or loader.steps:
        return range(last_step(loader) + 1)
    first = step - step % loader.steps_per_epoch
    return range(first, first + loader.steps_per_epoch)


def _templates(state: State) -> dict[str, str]:
    """The chat templates to choose from. There are none unless chats are encoded here."""
    recipe, splits = state.plan.batch_recipe, state.splits
    if state.choices.folder or not (recipe and splits and inner(splits.train).n_chats):
        return {}
    tokenizer = state.tokenizer_of(recipe)
    has = {"own": not tokenizer or tokenizer.chat_template, "chatml": True, "given": state.choices.chats.given}
    return {name: label for name, label in _TEMPLATES.items() if has[name]}


def _grid(state: State) -> Markup:
    choices, batch = state.choices, state.batch
    return state.from_device(batch_grid, batch, choices.cell or FIRST_CELL, choices.all_targets) if batch else Markup()


def _set(state: State, form: Form) -> None:
    batching = Batching(
        split=form.text("split"),
        batch_size=form.whole_number("batch_size", "The batch size"),
        block_size=form.whole_number("block_size", "The block size"),
        layout=form.text("layout"),
        seed=form.whole_number("seed", "The seed"),
        device=form.text("device"),
    )
    recipe = state.recipe_of(form.values["tokenizer"]) if "tokenizer" in form.values else state.choices.batch_recipe
    chosen = state.choices.batching if batching == shown_batching(state) else batching
    state.attempt("batches", lambda plan: plan.loader, batching=chosen, batch_recipe=recipe)


def _set_chats(state: State, form: Form) -> None:
    chats = replace(state.choices.chats, loss=form.text("loss"))
    if len(_templates(state)) > 1:  # else nothing was chosen, and the next tokenizer should get its own
        chats = replace(chats, template=form.text("template"))
    state.attempt("batches", lambda plan: plan.loader, chats=chats)


def _show_finding(state: State, form: Form) -> None:
    report = state.runner.value(state.plan.loader)
    for finding in report.findings if isinstance(report, Inspection) else ():
        if finding.kind == form.text("kind"):
            state.choose(**place_of(finding))


ACTIONS: Actions = {
    "set": _set,
    "chats": _set_chats,
    "finding": _show_finding,
    "step": lambda state, form: set_step(state, form.whole_number("step", "The step")),
    "select": lambda state, form: state.choose(
        cell=(form.whole_number("row", "The row"), form.whole_number("column", "The column"))
    ),
    "targets": lambda state, form: state.choose(all_targets=bool(form.values["all"])),
}
