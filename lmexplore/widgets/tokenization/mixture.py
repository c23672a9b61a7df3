"""The Tokenizers tab's mixture: how much of each group of the train split the tokenizers learn from."""

from dataclasses import replace
from typing import Any, NamedTuple

from markupsafe import Markup

from lmexplore.analysis.tally.groups import MOST_GROUPS
from lmexplore.corpus.corpus import Corpus
from lmexplore.support.errors import Error, choice, quote
from lmexplore.support.inner import inner
from lmexplore.widgets.core import Actions, Form, State, draw
from lmexplore.widgets.core.choices import Mixture, Split

OWNER = "mixture"
METHODS = {"": "as it comes", "equal": "equal shares", "exponent": "by an exponent", "weights": "by my weights"}
_FIRST_SHARES: dict[str, Any] = {"equal": "equal", "exponent": 0.3, "weights": ()}
_WEIGHT = "weight "  # starts the name of each group's box


class Share(NamedTuple):
    name: str
    n_bytes: int  # in the train split
    taken: int  # by the mixture
    fraction: float  # of the mixture


def has_groups(corpus: Corpus | None) -> bool:
    if corpus is None or len(inner(corpus).origin.index().group_names) > MOST_GROUPS:
        return False
    return len(inner(corpus).group_sizes) > 1


def render(state: State) -> Markup:
    splits, mixture = state.splits, state.choices.mixture
    if splits is None or not (has_groups(state.corpus) or has_groups(splits.train)):
        return Markup()
    sizes = inner(splits.train).group_sizes
    mixed = state.runner.value(state.plan.mixture) if state.plan.mixture else splits.train
    taken = inner(mixed).group_sizes if mixed else {}
    shares = [
        Share(name, size, taken.get(name, 0), taken.get(name, 0) / (sum(taken.values()) or 1))
        for name, size in sizes.items()
    ]
    held_out, corpus = splits.val or splits.test, state.corpus
    can_split_groups = isinstance(state.choices.split, Split) and splits.by in ("document", "position")
    counts = [len(inner(each).group_sizes) for each in (corpus, splits.train, held_out) if each]
    return draw(
        "tokenization/mixture.html",
        methods=METHODS,
        method=_method(mixture),
        mixture=mixture,
        weights=dict(mixture.shares) if mixture and isinstance(mixture.shares, tuple) else {},
        shares=shares,
        mixed=mixed,
        failure=state.runner.failure(state.plan.mixture),
        lacking=counts if can_split_groups and len(set(counts)) > 1 else None,
        alert=state.alerts.get(OWNER),
        notice=state.notices.get(OWNER),
    )


def _method(mixture: Mixture | None) -> str:
    if mixture is None:
        return ""
    return "weights" if isinstance(mixture.shares, tuple) else "equal" if mixture.shares == "equal" else "exponent"


def _set(state: State, form: Form) -> None:
    method, old = choice("Mixture", form.text("method"), METHODS), state.choices.mixture
    if not method:
        return _use(state, None)
    shares = old.shares if old and method == _method(old) else _FIRST_SHARES[method]
    if method == "exponent" and "exponent" in form.values:
        shares = _amount(form, "exponent", "The exponent")
    n_bytes = round(_amount(form, "megabytes", "The mixture's size") * 1e6) if form.text("megabytes") else None
    if n_bytes == 0:
        raise Error("The mixture's size is 0. Type a larger one, or leave it empty.")
    _use(state, Mixture(shares, n_bytes))


def _weigh(state: State, form: Form) -> None:
    names = [key.removeprefix(_WEIGHT) for key in form.values if key.startswith(_WEIGHT) and form.text(key)]
    weights = [(name, _amount(form, _WEIGHT + name, f"The weight of {quote(name)}")) for name in names]
    if not any(weight for _, weight in weights):
        raise Error("No group has a weight. Type one above 0 for each group that the tokenizers are to learn from.")
    _use(state, replace(state.choices.mixture or Mixture(), shares=tuple(each for each in weights if each[1])))


def _amount(form: Form, name: str, label: str) -> float:
    number = form.number(name, label)
    if not 0 <= number < 1e12:
        raise Error(f"{label} is {form.text(name)}. Type a number from 0 up.")
    return int(number) if number.is_integer() else number  # so that the printed Python has 2, not 2.0


def _use(state: State, mixture: Mixture | None) -> None:
    if mixture != state.choices.mixture:
        state.attempt(OWNER, lambda plan: plan.mixture or plan.splits, state.choices.recipes, mixture=mixture)


def _split_groups(state: State, form: Form) -> None:
    if isinstance(split := state.choices.split, Split):
        state.attempt(OWNER, lambda plan: plan.splits, state.choices.recipes, split=replace(split, by="group"))


ACTIONS: Actions = {"set": _set, "weigh": _weigh, "split": _split_groups}
