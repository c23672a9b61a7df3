"""Changes to the list of tokenizers that lose nothing: loading one beside its namesake, renaming, and removing."""

from dataclasses import fields, replace
from itertools import count
from typing import Any

from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.tokenization.loading.load import load_tokenizer
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.widgets.core import Expression, Given, State, steps
from lmexplore.widgets.core.choices import Edit, Load, Recipe, Train
from lmexplore.widgets.core.state import Removed, added

TAB = "tokenizers"
MOST_NAME_CHARS = 60


def add_loaded(state: State, recipe: Load, tokenizer: Tokenizer) -> None:
    """Add a tokenizer that has just loaded. If its name is taken, it gets a number."""
    name, remark = tokenizer.name, ""
    for other in state.choices.recipes:
        here = state.tokenizer_of(other)
        # One that is trained here changes with the corpus, so a saved copy of it is no duplicate.
        if here and not isinstance(other, Train | Edit) and inner(here).spec == inner(tokenizer).spec:
            raise Error(f"That tokenizer is here already, as {state.name_of(other)}.")
    named: Recipe = recipe
    if name in state.names:
        named = _renamed(state, recipe, tokenizer, free_name(state, name))
        remark = f"The name {name} was taken. Press ✎ to choose another."
    else:
        state.runner.record(state.plan.tokenizer_task(recipe), tokenizer, steps.load_tokenizer(recipe))
    state.add_tokenizer(named, TAB, remark)


def free_name(state: State, name: str) -> str:
    """The name, with a number after it if a tokenizer here has it."""
    numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in numbered if each not in state.names)


def checked_name(state: State, name: str) -> str:
    if not name:
        raise Error("The name is empty. Type one, such as mine.")
    if len(name) > MOST_NAME_CHARS:
        raise Error(
            f"The name has {len(name):,} characters. Use {MOST_NAME_CHARS} or fewer, so that it fits in tables."
        )
    if name in state.names:
        raise Error(f"{name} is here already. Choose another name.")
    return name


def rename(state: State, old: Recipe, name: str) -> None:
    """Rename a tokenizer, without training or loading it again. Whatever had chosen it keeps it."""
    tokenizer = state.tokenizer_of(old)
    if tokenizer is None:
        raise Error(f"{state.name_of(old)} is not ready. Rename it when it is.")
    new, choices = _renamed(state, old, tokenizer, checked_name(state, name)), state.choices

    def swapped(recipes: tuple[Recipe, ...]) -> tuple[Recipe, ...]:
        return tuple(new if each == old else each for each in recipes)

    def following(section: Any) -> Any:
        """A section's choice of tokenizer is a recipe or a name, in a field that is None until one is chosen."""
        chosen = {each.name: getattr(section, each.name) for each in fields(section) if each.default is None}
        recipes = {key: new for key, value in chosen.items() if value == old}
        return replace(section, **recipes, **{key: name for key, value in chosen.items() if value == tokenizer.name})

    state.choose(
        recipes=swapped(choices.recipes),
        vocab_recipe=new if choices.vocab_recipe == old else choices.vocab_recipe,
        batch_recipe=new if choices.batch_recipe == old else choices.batch_recipe,
        fits=tuple(replace(fit, recipes=swapped(fit.recipes)) for fit in choices.fits),
        sections=tuple(map(following, choices.sections)),
    )
    _forget_notices(state, tokenizer.name)


def _renamed(state: State, recipe: Recipe, tokenizer: Tokenizer, name: str) -> Recipe:
    """The recipe with another name. The runner is given its tokenizer, so that nothing is trained or read again."""
    renamed = load_tokenizer(tokenizer, name=name, progress=False)
    new: Recipe
    call: Expression
    if isinstance(recipe, Train) and state.splits:
        new = replace(recipe, name=name)
        call = steps.train_tokenizer(new, state.splits, state.mixture_for(new))
    elif isinstance(recipe, Edit) and state.splits:
        new = replace(recipe, name=name)
        call = steps.edit_tokenizer(new, tokenizer, state.splits, state.mixture_for(new))
    elif isinstance(recipe, Load) and not recipe.size:  # resizing would put the size in the name again
        new = replace(recipe, options=tuple((dict(recipe.options) | {"name": name}).items()))
        call = steps.load_tokenizer(new)
    else:
        new = call = Given(renamed)
    state.runner.record(state.plan.tokenizer_task(new), renamed, call)
    return new


def rows(state: State) -> list[Recipe | Removed]:
    """The tokenizers in order. One that was removed keeps its row, so that no other moves under the pointer."""
    listed: list[Recipe | Removed] = list(state.choices.recipes)
    for each in sorted(state.removed, key=lambda each: each.place):
        listed.insert(each.place, each)
    return listed


def remove(state: State, name: str) -> None:
    if name not in state.names and any(each.name == name for each in state.removed):
        return  # a second press
    recipe = state.recipe_of(name)
    state.removed = [*state.removed, Removed(recipe, name, rows(state).index(recipe))]
    state.keep_results(recipe)
    state.choose(recipes=tuple(each for each in state.choices.recipes if each != recipe))
    _forget_notices(state, name)


def put_back(state: State, name: str) -> None:
    removed = next((each for each in reversed(state.removed) if each.name == name), None)
    if removed is None:
        return  # a second press
    if name in state.names:
        raise Error(f"Another tokenizer is called {name} now. Rename that one, and then undo.")
    listed = [removed.recipe if each is removed else each for each in rows(state)]
    state.removed = [each for each in state.removed if each is not removed]
    state.choose(recipes=tuple(each for each in listed if not isinstance(each, Removed)))


def _forget_notices(state: State, name: str) -> None:
    """Take back every "Added" for a tokenizer that is no longer here under that name."""
    state.notices = {owner: text for owner, text in state.notices.items() if not text.startswith(added(name))}
