"""A section of the Compare tab: a slider over every size of one BPE. SizeSlider shows it too.

Moving the slider only reads arrays and undoes merges, so it starts no task.
"""

from dataclasses import replace
from typing import Self, TypeGuard

import numpy as np

from lmexplore.analysis.vocabulary.curve import Curve, added_part, is_extended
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
        bpe = plan.tokenizer_task(_larger(recipe)) if _is_retrained(recipe) else plan.tokenizer_task(recipe)
        inputs, label = {_BPE: bpe, SPLITS: plan.splits}, "Counting at every size"
        text = plan.text_inputs(recipe) if isinstance(recipe, Train | Edit) else {SPLITS: plan.splits}
        train_curve = Call("vocab_curve", _BPE, MIXTURE if MIXTURE in text else steps.split_named("train"))
        return {
            "bpe": bpe,
            "held_out": CallTask("held-out curve", _held_out_curve, inputs, label, "curve", then=_prepare_curve),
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
            "is_mixed": state.plan.mixture in self.own_tasks(state)["train"].needs,
            "chosen": state.name_of(recipe) if recipe in recipes else "",
            "ran_out": bpe and _is_retrained(recipe) and bpe.note,
        }

    def slider_values(self, state: State) -> Values:
        curves = self._curves(state)
        if curves is None:
            return {}
        train, held_out = curves
        size, stops = self._size(state, train), _stops(train)
        scores = list(state.comparison or ())
        if is_extended(train):  # A point far outside would squeeze the curve into a sliver.
            scores = [each for each in scores if train.sizes[0] <= each.vocab_size <= train.sizes[-1]]
        return {
            "size": size,
            "stop": int(np.searchsorted(stops, size)),
            "last_stop": len(stops) - 1,
            "finding": views.finding(held_out, size),
            "warnings": views.warnings(held_out),
            "sample": views.text_at_size(train, state.text, size),
            "figures": views.at_size(train, held_out, size, self.width, scores, new_only=is_extended(train)),
            "edit": inner(train.tokenizer).metadata.edit if is_extended(train) else None,
        }

    def code(self, state: State) -> Lines:
        curves = self._curves(state)
        if curves is None:
            return {}
        train, _ = curves
        calls = {name: state.runner.call(task) for name, task in self.own_tasks(state).items()}
        is_retrained = _is_retrained(self._recipe(state.plan))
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
        sizes = self._require_curve(state).sizes
        return replace(self, size=whole_number("size", size, int(sizes[0]), int(sizes[-1])))

    def on_width(self, state: State, form: Form) -> Self:
        return replace(self, width=whole_number("width", form.whole_number("width", "The width"), 1, _MOST_WIDTH))

    def on_keep(self, state: State, form: Form) -> Self:
        """Add the BPE at the size in the box to the tokenizers. One that is trained here will follow the corpus."""
        curve, recipe = self._require_curve(state), self._recipe(state.plan)
        typed = self.on_size(state, form).size if "size" in form.values else None
        size = typed or self._size(state, curve)
        name = _at_size(recipe, size).name if _is_retrained(recipe) else inner(curve).merge_order.name_at(size)
        if name in state.names:
            raise Error(f"{name} is here already. Move the slider to another size.")
        if _is_retrained(recipe):
            state.add_tokenizer(_at_size(recipe, size))
        elif isinstance(recipe, Train | Edit):
            state.add_tokenizer(Edit("resize", recipe, size))
        elif isinstance(recipe, Load):
            state.add_tokenizer(replace(recipe, size=size))
        else:
            state.add_tokenizer(Given(evaluate(steps.resize(_BPE, size), {_BPE: curve.tokenizer})))
        state.notices[self.name] = f"Added {name} to the comparison."
        return replace(self, size=size)

    def _recipe(self, plan: Plan) -> Recipe:
        """The chosen BPE. Failing that, the last extended here, the first trained here or given, or a new one."""
        if self.recipe is not None and self.recipe in plan.tokenizers:
            return self.recipe
        candidates = _trained_bpes(plan)
        if self.recipe != _NEW_BPE:
            candidates[:0] = [each for each in plan.tokenizers if isinstance(each, Edit) and each.method == "extend"][
                -1:
            ]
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
        own = recipe.vocab_size if _is_retrained(recipe) else None
        return int(np.clip(self.size or own or curve.sizes[-1], curve.sizes[0], curve.sizes[-1]))


def _trained_bpes(plan: Plan) -> list[Recipe]:
    return [each for each in plan.tokenizers if isinstance(each, Train) and each.kind == "bpe"]


def _is_bpe(recipe: Recipe, state: State) -> bool:
    tokenizer = state.tokenizer_of(recipe)
    return tokenizer is not None and tokenizer.kind == "bpe"


def _is_retrained(recipe: Recipe) -> TypeGuard[Train]:
    """A larger training gives every smaller one, except with superwords, whose two stages grow with the size."""
    return isinstance(recipe, Train) and not dict(recipe.options).get("superwords")


def _at_size(recipe: Train, size: int) -> Train:
    return replace(recipe, vocab_size=size, name=checked_settings("bpe", size, **dict(recipe.options)).name)


def _larger(recipe: Train) -> Train:
    """The same BPE with more entries, so that the curve goes on past its own size."""
    size = max(_LEAST_RETRAINED_SIZE, 4 * (recipe.vocab_size or DEFAULT_SIZE))
    return _at_size(recipe, min(size, MOST_ENTRIES))


def _stops(curve: Curve) -> list[int]:
    """The slider's sizes. They are evenly spaced on the chart's log axis, and include every power of two."""
    if is_extended(curve):  # round numbers of added tokens
        least, most = int(curve.sizes[0]), int(curve.sizes[-1])
        return [*range(least, most, 10 ** max(0, len(str(most - least)) - 3)), most]
    sizes = np.exp2(np.arange(24 * _STOPS_PER_DOUBLING) / _STOPS_PER_DOUBLING).round()
    return [int(size) for size in np.unique(sizes.clip(curve.sizes[0], curve.sizes[-1]))]


def _held_out_curve(bpe: Tokenizer, splits: Splits) -> Call:
    return Call("vocab_curve", _BPE, steps.held_out(splits, "measure"))


def _prepare_curve(curve: Curve, progress: Progress) -> Curve:
    return added_part(curve)


def _prepare_slider(curve: Curve, progress: Progress) -> Curve:
    """The first cut builds the tables that the slider uses. Do it in the background, where it holds nothing up."""
    merge_order = inner(curve).merge_order
    merge_order.cut("", merge_order.min_size)
    return added_part(curve)
