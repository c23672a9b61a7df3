"""The explorer's state: the choices, their results so far, and the changes that may still be taken back."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.batching import devices
from lmexplore.batching.batch import Batch
from lmexplore.batching.dataset import TokenDataset
from lmexplore.corpus.corpus import Corpus, Splits
from lmexplore.support.device_thread import on_device
from lmexplore.support.errors import Error
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.common.palette import tell_apart
from lmexplore.widgets.core.call import Given, Item
from lmexplore.widgets.core.changes import Errand, PendingChange, PickTask, change_behind, work_with
from lmexplore.widgets.core.choices import Choices, Edit, Fit, Load, Recipe
from lmexplore.widgets.core.jobs import Failure, Job, Runner, key_of, message_of
from lmexplore.widgets.core.plan import Plan, batch_at, join_scores, planned_name
from lmexplore.widgets.core.steps import MIXTURE, TOKENIZERS, edited_name, encode
from lmexplore.widgets.core.task import Task

Value = TypeVar("Value")

_CANCELLED = "Cancelled. Nothing was changed."
FIRST_TEXT = "The unquestionably naïve tokenizer read 1,597 zebras 🦓"


class Removed(NamedTuple):
    """A tokenizer that can be put back."""

    recipe: Recipe
    name: str
    place: int  # among the rows of the Tokenizers tab, which has one for it too


class Drawer(NamedTuple):
    """What is open under a row of the Tokenizers tab."""

    recipe: Recipe
    page: str


class State:
    """Use it with `runner.lock` held. `changed` is called when a result arrives, and `progressed` on the way."""

    def __init__(self, choices: Choices, changed: Callable[[], None], progressed: Callable[[], None]) -> None:
        self.choices, self.plan = choices, Plan(choices)
        self.runner = Runner(self._finished, progressed)
        self.errors: list[str] = []
        self.alerts: dict[str, Failure] = {}  # by tab or section: why its last action failed
        self.notices: dict[str, str] = {}  # by tab or section: what its last action did
        self.unread: dict[str, tuple[Load, Failure]] = {}  # by tab: a source that may load with another setting
        self.text = FIRST_TEXT  # in the Compare tab's text box
        self.removed: list[Removed] = []
        self.drawer: Drawer | None = None
        self.earlier_fits: dict[str, Fit] = {}  # by model: the fit whose finished models a later one has replaced
        self._pending: list[PendingChange] = []
        self._errands: list[Errand] = []
        self._kept: dict[Hashable, Plan] = {}
        self._from_device: dict[Callable[..., Any], tuple[tuple[Any, ...], Any]] = {}
        self._changed = changed

    @property
    def corpus(self) -> Corpus | None:
        return self.runner.value(self.plan.corpus)

    @property
    def splits(self) -> Splits | None:
        return self.runner.value(self.plan.splits)

    @property
    def tokenizers(self) -> list[Tokenizer]:
        """Those that are ready."""
        return self.runner.values(self.plan.tokenizers.values())

    @property
    def comparison(self) -> Comparison | None:
        """The comparison of the tokenizers that have been scored so far."""
        scores = self.runner.values(self.plan.scores.values())
        return join_scores(scores) if scores else None

    @property
    def batch(self) -> Batch | None:
        loader = self.runner.value(self.plan.loader)
        return None if loader is None else self.from_device(batch_at, loader, self.choices.step)

    @property
    def devices(self) -> list[str]:
        """Asking for them imports torch, which is left to the job that makes the first loader."""
        torch_is_ready = devices.available in self._from_device or self.runner.value(self.plan.loader) is not None
        return self.from_device(devices.available) if torch_is_ready else []

    @property
    def shown_job(self) -> Job | None:
        """The job whose progress is shown. Training is preferred, and then a job that has reported something."""
        return min(
            self.runner.jobs.values(), key=lambda job: (job.task.lane != "training", job.update is None), default=None
        )

    def from_device(self, function: Callable[..., Value], *arguments: Any) -> Value:
        """Call a function that uses torch. Its last result is remembered, so that a redraw does not wait for torch."""
        if function not in self._from_device or self._from_device[function][0] != arguments:
            self._from_device[function] = arguments, on_device(function, *arguments)
        result: Value = self._from_device[function][1]
        return result

    def mixture_for(self, recipe: Recipe) -> Corpus | None:
        """The mixture that this tokenizer learns from, if there is one and it is ready."""
        return self.runner.value(self.plan.text_inputs(recipe).get(MIXTURE))

    def tokenizer_of(self, recipe: Recipe) -> Tokenizer | None:
        return self.runner.value(self.plan.tokenizers[recipe])

    def name_of(self, recipe: Recipe) -> str:
        """The name on screen, of a tokenizer in the list or of one that another was made from."""
        if tokenizer := self.runner.value(self.plan.tokenizers.get(recipe) or self.plan.tokenizer_task(recipe)):
            return tokenizer.name
        return edited_name(recipe, self.name_of(recipe.base)) if isinstance(recipe, Edit) else planned_name(recipe)

    def recipe_of(self, name: str) -> Recipe:
        for recipe in self.choices.recipes:
            if self.name_of(recipe) == name:
                return recipe
        raise Error(f"{name} is no longer here.")

    @property
    def names(self) -> list[str]:
        """The name of every tokenizer, ready or not."""
        return [self.name_of(recipe) for recipe in self.choices.recipes]

    def reference_to(self, tokenizer: Tokenizer) -> Item:
        """How the printed Python refers to a tokenizer that is ready: `tokenizers[2]`."""
        return Item(TOKENIZERS, self.tokenizers.index(tokenizer))

    def start(self, ready: Splits | TokenDataset | None) -> None:
        """Begin the work. Given tokenizers, and the splits or dataset in `ready`, count as computed from the start."""
        for recipe, task in self.plan.tokenizers.items():
            if isinstance(recipe, Given):
                self.runner.record(task, recipe.value)
        if isinstance(ready, TokenDataset) and self.plan.dataset:
            self.runner.record(self.plan.dataset, ready, encode(self.choices.chats, ready.splits, ready.tokenizer))
        if self.choices.loader and self.plan.loader:
            self.runner.record(self.plan.loader, self.choices.loader.value)
        if ready is not None:
            self.runner.record(self.plan.splits, ready if isinstance(ready, Splits) else ready.splits)
        tell_apart(self.tokenizers)
        self._adopt(self.choices)

    def choose(self, **changes: Any) -> None:
        """Change some of the choices for good, and start whatever work follows."""
        self._adopt(replace(self.choices, **changes))

    def attempt(
        self,
        owner: str,
        deciding_task: PickTask,
        recipes: tuple[Recipe, ...] = (),
        *,
        done: Callable[[], None] | None = None,
        failed: Callable[[Failure], None] | None = None,
        **changes: Any,
    ) -> None:
        """Change some of the choices, and undo that if the deciding task fails. See PendingChange."""
        before = {key: getattr(self.choices, key) for key in changes}
        failure = self.runner.failure(deciding_task(self.plan))
        undo = None if failure and failure.is_error else lambda now: replace(now, **before)
        change = PendingChange(owner, deciding_task, recipes, undo, self.plan.tasks, done, failed)
        last = next((each for each in reversed(self._pending) if each.owner == owner), None)
        if last and self.runner.pending(last.deciding_task(self.plan)):  # it was given up before it showed anything
            self._pending.remove(last)
            change = change.in_place_of(last)
        self._pending.append(change)
        self.choose(**changes)

    def add_tokenizer(
        self, recipe: Recipe, owner: str = "tokenizers", remark: str = "", then: Callable[[], None] = lambda: None
    ) -> None:
        """Add a tokenizer, which is taken out again if it cannot be trained or loaded. `owner` tells which it was."""

        def undo(now: Choices) -> Choices:
            return replace(now, recipes=tuple(each for each in now.recipes if each != recipe))

        def done() -> None:
            if self.runner.value(self.plan.tokenizers.get(recipe)):
                self.notices[owner] = f"{added(self.name_of(recipe))} {remark}".strip()
                self.removed = [each for each in self.removed if each not in removed_before]
                then()

        removed_before = self.removed = [each for each in self.removed if each.recipe != recipe]
        self._pending.append(PendingChange(owner, lambda plan: plan.tokenizers.get(recipe), (recipe,), undo, [], done))
        self.runner.forget_failures([self.plan.tokenizer_task(recipe)])
        self.choose(recipes=(*self.choices.recipes, recipe))

    def run_once(
        self,
        owner: str,
        task: Task[Value],
        done: Callable[[Value], None],
        failed: Callable[[Failure], None] | None = None,
    ) -> None:
        """Run a task that is no choice, such as saving a file. If an equal one is under way, nothing more is done."""
        if task not in self.under_way(owner):
            self._errands.append(Errand(owner, task, done, failed or partial(self.show_error, owner)))
            self._adopt(self.choices)

    def under_way(self, owner: str) -> list[Task[Any]]:
        """The tasks that this tab or section gave to `run_once`, and that have not ended."""
        return [each.task for each in self._errands if each.owner == owner]

    def keep_results(self, key: Hashable) -> None:
        """Keep what is computed now for as long as the splits stay, so that going back to it computes nothing."""
        self._kept[key] = self.plan

    def cancel(self, job_key: str = "") -> None:
        """Cancel a job, by default the one shown. The change that started it is undone, and other changes go on.

        If no change started it, the work that it is part of stops where it stands.
        """
        shown = self.shown_job
        key = job_key or (shown and shown.key)
        task = next((each for each in self._wanted() if key_of(each) == key), None)
        if errand := next((each for each in self._errands if each.task == task), None):
            self._errands.remove(errand)
            self.notices[errand.owner] = _CANCELLED
        elif change := task and change_behind(task, self._pending, self.plan):
            self._pending.remove(change)
            self.notices[change.owner] = _CANCELLED
            self.choices = change.undone(self.choices)
        elif task:
            self.runner.stop(work_with(task, self._pending, self.plan))
        self._adopt(self.choices)

    def retry(self, tasks: list[Task[Any]] | None = None) -> None:
        """Run these tasks again, or all tasks, if they failed or were cancelled."""
        self.runner.forget_failures(tasks)
        self._adopt(self.choices)

    def close(self) -> None:
        """End all work, and drop every result."""
        self._pending, self._errands, self._kept, self._from_device = [], [], {}, {}
        self.runner.want([])

    def show_error(self, owner: str, failure: Failure) -> None:
        self.notices.pop(owner, None)
        self.alerts[owner] = failure
        self.errors.append(failure.message)

    def _wanted(self) -> list[Task[Any]]:
        return [*self.plan.tasks, *(each.task for each in self._errands)]

    def _adopt(self, choices: Choices) -> None:
        """Make these the current choices, settle the pending changes that have ended, and give the runner the plan."""
        self.choices, self.plan = choices, Plan(choices)
        for change in reversed(self._pending):
            failure = self.runner.failure(change.deciding_task(self.plan))
            if failure and failure.cause:
                self._pending.remove(change)
                if change.failed:
                    change.failed(failure)
                elif change.undo:
                    self.show_error(change.owner, failure)
                return self._adopt(change.undone(choices))
        ended = [each for each in self._pending if not any(map(self.runner.pending, each.awaited(self.plan)))]
        self._pending = [each for each in self._pending if each not in ended]
        if not self._pending:
            self._kept = {key: plan for key, plan in self._kept.items() if plan.splits == self.plan.splits}
        keep = [task for change in self._pending for task in change.earlier_tasks]
        self.runner.want(self._wanted(), keep + [task for plan in self._kept.values() for task in plan.tasks])
        for change in ended:
            if change.done:
                change.done()

    def _finished(self, task: Task[Any]) -> None:
        value = self.runner.value(task)
        if errand := next((each for each in self._errands if each.task == task), None):
            self._errands.remove(errand)
            self._settle(errand)
        # A loaded tokenizer's name is known only now, so this is where a second one of that name is refused.
        elif isinstance(value, Tokenizer) and [each.name for each in self.tokenizers].count(value.name) > 1:
            message = f"A tokenizer called {value.name} is here already. Rename that one first."
            self.runner.reject(task, Failure(message, ValueError(message)))
        tell_apart(self.tokenizers)
        self._adopt(self.choices)
        failure = self.runner.failure(task)  # one that was undone has been told already
        if failure and failure.is_error and failure.message not in self.errors[-1:]:
            self.errors.append(failure.message)
        self._changed()

    def _settle(self, errand: Errand) -> None:
        if failure := self.runner.failure(errand.task):
            return errand.failed(failure)
        try:
            errand.done(self.runner.value(errand.task))
        except Exception as error:
            self.show_error(errand.owner, Failure(message_of(error), error))


def added(name: str) -> str:
    """The notice for a new tokenizer."""
    return f"Added {name} to the comparison."
