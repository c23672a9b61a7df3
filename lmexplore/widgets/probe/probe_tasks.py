"""The Model tab's probes: which are wanted, their tasks, and their Python. The tab and its sections share these."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import lmexplore
from lmexplore.batching.dataset import TokenDataset
from lmexplore.corpus.corpus import Splits
from lmexplore.probe.probe import Probe
from lmexplore.probe.ranking import MODEL_NAMES, in_order
from lmexplore.support import units
from lmexplore.support.device_thread import long_on_device, on_device
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.widgets.core import (
    Call,
    CallTask,
    ForEach,
    Lines,
    Plan,
    State,
    Task,
    Tasks,
    Unavailable,
    Variable,
    steps,
    substitute,
)
from lmexplore.widgets.core.choices import Choices, Fit, Recipe
from lmexplore.widgets.core.steps import DATA, EACH, SPLITS, TOKENIZER, TOKENIZERS

Value = TypeVar("Value")

TAB = "model"
MODELS = ("ngram", "transformer")
MOST_UNASKED = 20_000_000  # a larger corpus, in bytes, is not encoded with every tokenizer until Train is pressed
PROBES = Variable("probes")


def is_open(choices: Choices) -> bool:
    """Whether the Model tab has been opened, which opens its sections."""
    return any(each.tab == TAB for each in choices.sections)


def fit_of(plan: Plan, model: str) -> Fit | None:
    """The press of Train for this model on the current splits. The n-gram is quick, so it trains without one."""
    for fit in plan.choices.fits:
        if fit.model == model and fit.text == plan.text:
            return fit
    return Fit(model, plan.choices.recipes) if model == "ngram" else None


def shown(plan: Plan) -> dict[Recipe, Task[Probe]]:
    """For each tokenizer, the task that trains the model which the tab shows."""
    return training_tasks(plan, fit_of(plan, plan.choices.model))


def with_training(plan: Plan, rows: Iterable[Task[Any]]) -> Tasks:
    """A section's tasks: the training of both models, so that switching between them loses nothing, then its rows."""
    training: list[Task[Any]] = []
    for model in MODELS:
        for probe in training_tasks(plan, fit_of(plan, model)).values():
            training += [*probe.needs, probe]
    return {f"task{n}": task for n, task in enumerate([*training, *rows])}


def finished(state: State) -> list[Probe]:
    return state.runner.values(shown(state.plan).values())


def ranked(state: State) -> list[Probe]:
    return in_order(finished(state), state.choices.measure)


def row_errors(state: State, rows: Iterable[Task[Any]]) -> list[str]:
    """The errors of a section's rows, each of which needs one probe. The tab itself says why a probe failed."""
    failures = (state.runner.failure(row) for row in rows if state.runner.values(row.needs))
    return list(dict.fromkeys(each.message for each in failures if each and each.is_error))


def after_probes(state: State, lines: Lines) -> Lines:
    """A section's lines, after the line that makes `probes`. There are none until a probe is finished."""
    tasks = shown(state.plan).values()
    probes = state.runner.values(tasks)
    if not probes:
        return {}
    fit = substitute(state.runner.first_call(tasks), {DATA: substitute(steps.ENCODE, {TOKENIZER: EACH})})
    some = tuple(state.reference_to(probe.tokenizer) for probe in probes)
    return {"probes": ForEach(fit, EACH, TOKENIZERS if len(some) == len(state.tokenizers) else some), **lines}


def on_its_device(function: Callable[..., Value], probe: Probe, *arguments: Any, **keywords: Any) -> Value:
    """Call a function that runs the probe's model. Only the transformer uses torch."""
    if probe.model == "transformer":
        return on_device(function, probe, *arguments, **keywords)
    return function(probe, *arguments, **keywords)


def training_tasks(plan: Plan, fit: Fit | None) -> dict[Recipe, Task[Probe]]:
    if fit is None:
        return {}
    model = fit.model
    using = _fit_on_device if model == "transformer" or fit.device != "auto" else None
    call = Call("fit_probe", DATA, model, **steps.changed_settings(fit, ("seed", "device", "budget")))
    pressed = fit.text is not None
    lane = model if pressed else "training"  # what nobody asked for queues behind the tokenizers
    tasks: dict[Recipe, Task[Probe]] = {}
    for recipe, tokenizer in plan.tokenizers.items():
        if recipe in fit.recipes:
            inputs = {SPLITS: plan.splits, TOKENIZER: tokenizer}
            encode = partial(_encode_call, pressed)
            data: Task[TokenDataset] = CallTask(("probe ids", pressed), encode, inputs, "Encoding", lane)
            tasks[recipe] = CallTask(call, call, {DATA: data}, f"Training the {MODEL_NAMES[model]}", lane, using=using)
    return tasks


def _fit_on_device(*arguments: Any, progress: Progress, **keywords: Any) -> Probe:
    return long_on_device(lmexplore.fit_probe, *arguments, progress=progress, **keywords)


def _encode_call(pressed: bool, splits: Splits, tokenizer: Tokenizer) -> Call:
    if inner(splits.train).n_chats:
        raise Unavailable("These models learn from plain text. Untick Read as chats in the Corpus tab, or load some.")
    steps.held_out(splits, "score a model")  # refuses now, before the text is encoded in vain
    size = sum(each.n_bytes for each in inner(splits).corpora.values())
    if size > MOST_UNASKED and not pressed:
        raise Unavailable(
            f"Each tokenizer has to encode {units.size(size)} first, which takes a while. Press Train to start."
        )
    return steps.ENCODE
