"""The Model tab: a small model for each tokenizer, with its curve drawn as it learns."""

import math

from markupsafe import Markup

from lmexplore.probe.fit import BUDGET, LEAST_BUDGET, MOST_PASSES, MOST_SEED, FitUpdate
from lmexplore.probe.probe import Probe
from lmexplore.probe.ranking import MEASURES, MODEL_NAMES
from lmexplore.support import units
from lmexplore.support.errors import Error, choice, quote, whole_number
from lmexplore.views.common.palette import GREY, colour_of
from lmexplore.views.probe.probes import CAUTION, Unfinished, results
from lmexplore.widgets.core import Actions, Form, State, Task, draw_tab
from lmexplore.widgets.core.choices import Fit, Recipe
from lmexplore.widgets.probe import probe_tasks

MEGABYTE = 1_000_000
_SUGGESTED_BUDGET = 1_000_000  # for the transformer; less than fit_probe's default, since several tokenizers take turns


def render(state: State) -> Markup:
    choices, runner = state.choices, state.runner
    fit, probes = probe_tasks.fit_of(state.plan, choices.model), probe_tasks.finished(state)
    unfinished = {recipe: task for recipe, task in probe_tasks.shown(state.plan).items() if not runner.value(task)}
    rows = [_unfinished_row(recipe, task, state) for recipe, task in unfinished.items()]
    failures = filter(None, map(runner.failure, unfinished.values()))
    running = any(map(runner.pending, unfinished.values()))
    started = probes or running or any(row.so_far for row in rows)
    return draw_tab(
        "model",
        "probe/model_tab.html",
        state,
        models={each: MODEL_NAMES[each] for each in probe_tasks.MODELS},
        fit=fit or Fit(choices.model, choices.recipes, budget=_suggested_budget(state)),
        default_budget=BUDGET / MEGABYTE,
        names={recipe: state.name_of(recipe) for recipe in choices.recipes},
        running=running,
        can_go_back=unfinished and not running and _earlier_fit(state),
        caution=CAUTION,
        results=started and results(probes, choices.measure, rows, _headline(choices.model, running, probes)),
        failures={each.message: each for each in failures if each.cause}.values(),  # each message once
    )


def _headline(model: str, running: bool, probes: list[Probe]) -> str:
    """What is said in the place of the finding, or nothing when the finding is ready."""
    if running:
        return f"Training one {MODEL_NAMES[model]} for each tokenizer…"
    return "" if probes else "Stopped before any finished."


def _suggested_budget(state: State) -> int:
    splits = state.splits
    if splits is None:
        return _SUGGESTED_BUDGET
    return max(LEAST_BUDGET, min(_SUGGESTED_BUDGET, MOST_PASSES * splits.train.n_bytes))


def _unfinished_row(recipe: Recipe, task: Task[Probe], state: State) -> Unfinished:
    tokenizer, update = state.tokenizer_of(recipe), state.runner.latest_update(task)
    if failure := state.runner.failure(task):
        status = "failed" if failure.cause else "stopped"
    elif update and update.total:
        status = f"{update.phase}, {units.percent(update.done / update.total, 0)}"
    elif update:
        status = update.phase
    else:
        status = "waiting"
    colour = colour_of(tokenizer) if tokenizer else GREY
    return Unfinished(state.name_of(recipe), colour, status, update if isinstance(update, FitUpdate) else None)


def _budget(form: Form) -> int | None:
    if not form.text("budget"):
        return None
    n_bytes = form.number("budget", "The budget") * MEGABYTE
    if not LEAST_BUDGET <= n_bytes < math.inf:
        raise Error(
            f"The budget is {quote(form.text('budget'))} MB of training text. Type {LEAST_BUDGET / MEGABYTE:g} or more."
        )
    return round(n_bytes)


def _train(state: State, form: Form) -> None:
    model = state.choices.model
    recipes = tuple(each for each in state.choices.recipes if form.values.get(f"with {state.name_of(each)}"))
    if not recipes:
        raise Error("No tokenizer is ticked. Tick at least one to train with.")
    seed = whole_number("seed", form.whole_number("seed", "The seed"), 0, MOST_SEED) if "seed" in form.values else 0
    _use(state, Fit(model, recipes, state.plan.text, _budget(form), seed, form.text("device") or "auto"))
    state.retry(_training_tasks(state))


def _use(state: State, fit: Fit) -> None:
    """Show this fit's models. Finished ones that it replaces are kept, so that `_go_back` can show them again."""
    plan = state.plan
    current, staying = probe_tasks.fit_of(plan, fit.model), probe_tasks.training_tasks(plan, fit).values()
    if current and any(state.runner.value(task) for task in probe_tasks.shown(plan).values() if task not in staying):
        state.earlier_fits[fit.model] = current
        state.keep_results(fit.model)
    others = tuple(each for each in state.choices.fits if each.model != fit.model)
    state.choose(fits=(*others, fit) if fit.text else others)


def _earlier_fit(state: State) -> Fit | None:
    """The fit that the shown one replaced, if it has finished models for these splits and tokenizers."""
    fit = state.earlier_fits.get(state.choices.model)
    is_other = fit != probe_tasks.fit_of(state.plan, state.choices.model)
    return fit if is_other and state.runner.values(probe_tasks.training_tasks(state.plan, fit).values()) else None


def _stop(state: State, form: Form) -> None:
    _halt(state)
    if not probe_tasks.finished(state) and _earlier_fit(state):
        _go_back(state, form)
        state.notices[probe_tasks.TAB] = "Stopped before any finished, so the earlier models are shown again."


def _go_back(state: State, form: Form) -> None:
    if fit := _earlier_fit(state):
        _use(state, fit)
        _halt(state)


def _halt(state: State) -> None:
    state.runner.stop(_training_tasks(state))
    state.choose()  # changes no choice, but makes the runner end the stopped jobs


def _training_tasks(state: State) -> list[Task[object]]:
    """The tasks that train the shown model, and those that encode the text for them."""
    unfinished = [task for task in probe_tasks.shown(state.plan).values() if not state.runner.value(task)]
    return [each for task in unfinished for each in (task, *task.needs)]


ACTIONS: Actions = {
    "train": _train,
    "stop": _stop,
    "back": _go_back,
    "show": lambda state, form: state.choose(model=choice("model", form.text("value"), probe_tasks.MODELS)),
    "measure": lambda state, form: state.choose(measure=choice("measure", form.text("value"), MEASURES)),
}
