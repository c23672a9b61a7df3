"""A section of the Compare tab: a slider over every size of one BPE. SizeSlider shows it too.

Moving the slider only reads arrays and undoes merges, so it starts no task.
"""

from dataclasses import replace
from typing import Self

import numpy as np

from lmexplore.analysis.vocabulary.curve import Curve
from lmexplore.corpus.corpus import Splits
from lmexplore.support.errors import Error, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress
from lmexplore.tokenization.spec.vocabulary import MOST_ENTRIES
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.tokenization.training.settings import DEFAULT_SIZE, checked_settings
from lmexplore.views.vocabulary import curve as views
from lmexplore.widgets.core import (
    Call,
    CallTask,
    Form,
    Given,
    Lines,
    Plan,
    Section,
    State,
    Tasks,
    Values,
    Variable,
    evaluate,
    steps,
)
from lmexplore.widgets.core.choices import Edit, Load, Recipe, Train
from lmexplore.widgets.core.steps import MIXTURE, SPLITS

_NEW_BPE = Train("bpe", DEFAULT_SIZE, f"bpe-{DEFAULT_SIZE}")  # offered when no BPE is trained here
_LEAST_RETRAINED_SIZE = 32_768  # a BPE is trained again at this size, or at four times its own if that is more
_STOPS_PER_DOUBLING = 32
_MOST_WIDTH = 1_000_000

_BPE = Variable("bpe")


class Sizes(
    Section,
    name="sizes",
    tab="compare",
    title="Every vocabulary size, from one training",
    aside="what each size gains and costs",
    follows_text=True,
):
    recipe: Recipe | None = None
    size: int | None = None  # None for the tokenizer's own
    width: int = 768  # of the embedding table

    def tasks(self, plan: Plan) -> Tasks:
        recipe = self._recipe(plan)
        bpe = plan.tokenizer_task(_larger(recipe)) if isinstance(recipe, Train) else plan.tokenizers[recipe]
        inputs, label = {_BPE: bpe, SPLITS: plan.splits}, "Counting at every size"
        text = plan.text_inputs(recipe) if isinstance(recipe, Train | Edit) else {SPLITS: plan.splits}
        train_curve = Call("vocab_curve", _BPE, MIXTURE if MIXTURE in text else steps.split_named("train"))
        return {
            "bpe": bpe,
            "held_out": CallTask("held-out curve", _held_out_curve, inputs, label, "curve"),
            "train": CallTask("train curve", train_curve, inputs | text, label, "curve", then=_prepare_slider),
        }

    def values(self, state: State) -> Values:
        recipe, recipes = self._recipe(state.plan), state.choices.recipes
        options = {state.name_of(each): "" for each in recipes if each == recipe or _is_bpe(each, state)}
        if not _trained_bpes(state.plan):
            options[""] = "a new BPE"
        bpe = self.result(state, "bpe")
        return self.slider_values(state) | {
            "options": options,
            "chosen": state.name_of(recipe) if recipe in recipes else "",
            "ran_out": bpe and isinstance(recipe, Train) and bpe.note,
        }

    def slider_values(self, state: State) -> Values:
        curves = self._curves(state)
        if curves is None:
            return {}
        train, held_out = curves
        size, stops = self._size(state, train), _stops(train)
        return {
            "size": size,
            "stop": int(np.searchsorted(stops, size)),
            "last_stop": len(stops) - 1,
            "finding": views.finding(held_out, size),
            "warnings": views.warnings(held_out),
            "sample": views.text_at_size(train, state.text, size),
            "figures": views.at_size(train, held_out, size, self.width, state.comparison or ()),
        }

    def code(self, state: State) -> Lines:
        curves = self._curves(state)
        if curves is None:
            return {}
        train, _ = curves
        calls = {name: state.runner.call(task) for name, task in self.own_tasks(state).items()}
        is_retrained = isinstance(self._recipe(state.plan), Train)
        return {
            "bpe": calls["bpe"] if is_retrained else state.reference_to(train.tokenizer),
            "train_curve": calls["train"],
            "curve": calls["held_out"],
            "resized": steps.resize(_BPE, self._size(state, train)),
        }

    def on_choose(self, state: State, form: Form) -> Self:
        name = form.values["bpe"]
        return replace(self, recipe=state.recipe_of(name) if name else _NEW_BPE, size=None)

    def on_slide(self, state: State, form: Form) -> Self:
        stops = _stops(self._require_curve(state))
        stop = min(max(form.whole_number("stop", "The slider"), 0), len(stops) - 1)
        return replace(self, size=stops[stop])

    def on_size(self, state: State, form: Form) -> Self:
        return self.at_size(state, form.whole_number("size", "The size"))

    def at_size(self, state: State, size: object) -> Self:
        merge_order = inner(self._require_curve(state)).merge_order
        return replace(self, size=whole_number("size", size, merge_order.min_size, merge_order.max_size))

    def on_width(self, state: State, form: Form) -> Self:
        return replace(self, width=whole_number("width", form.whole_number("width", "The width"), 1, _MOST_WIDTH))

    def on_keep(self, state: State, form: Form) -> Self:
        """Add the BPE at the size in the box to the tokenizers. One that is trained here will follow the corpus."""
        curve, recipe = self._require_curve(state), self._recipe(state.plan)
        typed = self.on_size(state, form).size if "size" in form.values else None
        size = typed or self._size(state, curve)
        name = _at_size(recipe, size).name if isinstance(recipe, Train) else inner(curve).merge_order.name_at(size)
        if name in state.names:
            raise Error(f"{name} is here already. Move the slider to another size.")
        if isinstance(recipe, Train):
            state.add_tokenizer(_at_size(recipe, size))
        elif isinstance(recipe, Load):
            state.add_tokenizer(replace(recipe, size=size))
        else:
            state.add_tokenizer(Given(evaluate(steps.resize(_BPE, size), {_BPE: curve.tokenizer})))
        state.notices[self.name] = f"Added {name} to the comparison."
        return replace(self, size=size)

    def _recipe(self, plan: Plan) -> Recipe:
        """The chosen BPE. Failing that, the first that is trained here, the first that was given, or a new one."""
        if self.recipe is not None and self.recipe in plan.tokenizers:
            return self.recipe
        candidates = _trained_bpes(plan)
        if self.recipe != _NEW_BPE:
            candidates += [each for each in plan.tokenizers if isinstance(each, Given) and each.value.kind == "bpe"]
        return candidates[0] if candidates else _NEW_BPE

    def _curves(self, state: State) -> tuple[Curve, Curve] | None:
        """The curves of the train split and of the held-out one, once both are ready."""
        train, held_out = self.result(state, "train"), self.result(state, "held_out")
        return None if train is None or held_out is None else (train, held_out)

    def _require_curve(self, state: State) -> Curve:
        curves = self._curves(state)
        if curves is None:
            raise Error("The curve is not ready. Choose a size when it is.")
        train, _ = curves
        return train

    def _size(self, state: State, curve: Curve) -> int:
        recipe = self._recipe(state.plan)
        own = recipe.vocab_size if isinstance(recipe, Train) else None
        return int(np.clip(self.size or own or curve.sizes[-1], curve.sizes[0], curve.sizes[-1]))


def _trained_bpes(plan: Plan) -> list[Recipe]:
    return [each for each in plan.tokenizers if isinstance(each, Train) and each.kind == "bpe"]


def _is_bpe(recipe: Recipe, state: State) -> bool:
    tokenizer = state.tokenizer_of(recipe)
    return tokenizer is not None and tokenizer.kind == "bpe"


def _at_size(recipe: Train, size: int) -> Train:
    return replace(recipe, vocab_size=size, name=checked_settings("bpe", size, **dict(recipe.options)).name)


def _larger(recipe: Train) -> Train:
    """The same BPE with more entries, so that the curve goes on past its own size."""
    size = max(_LEAST_RETRAINED_SIZE, 4 * (recipe.vocab_size or DEFAULT_SIZE))
    return _at_size(recipe, min(size, MOST_ENTRIES))


def _stops(curve: Curve) -> list[int]:
    """The slider's sizes. They are evenly spaced on the chart's log axis, and include every power of two."""
    sizes = np.exp2(np.arange(24 * _STOPS_PER_DOUBLING) / _STOPS_PER_DOUBLING).round()
    return [int(size) for size in np.unique(sizes.clip(curve.sizes[0], curve.sizes[-1]))]


def _held_out_curve(bpe: Tokenizer, splits: Splits) -> Call:
    return Call("vocab_curve", _BPE, steps.held_out(splits, "measure"))


def _prepare_slider(curve: Curve, progress: Progress) -> Curve:
    """The first cut builds the tables that the slider uses. Do it in the background, where it holds nothing up."""
    merge_order = inner(curve).merge_order
    merge_order.cut("", merge_order.min_size)
    return curve
