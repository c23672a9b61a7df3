"""The plan: the tasks that give what the user has chosen."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

from markupsafe import Markup

from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.batching.batch import Batch
from lmexplore.batching.dataset import TokenDataset
from lmexplore.batching.inspection.inspection import Inspection
from lmexplore.batching.loaders.loader import Loader
from lmexplore.batching.tracing import Passage
from lmexplore.corpus.corpus import Corpus, Splits
from lmexplore.corpus.loading.named import hub_notice
from lmexplore.support.device_thread import on_device
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, reporting
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.views.corpus.corpus import corpus_summary
from lmexplore.views.corpus.splits import splits_summary
from lmexplore.widgets.core import large_corpus, steps
from lmexplore.widgets.core.call import Given, Item, Variable, evaluate
from lmexplore.widgets.core.choices import FIRST_CELL, Choices, Edit, Load, OpenFolder, Recipe, Split, Train
from lmexplore.widgets.core.steps import BASE, CORPUS, DATA, LOADER, MIXTURE, SOURCE, SPLITS, TOKENIZER, TOKENIZERS
from lmexplore.widgets.core.task import CallTask, Task, Unavailable, given_task


class Plan:
    """It is built again after every change, so building it does no work. Equal tasks keep their results."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        load, head = partial(steps.load_corpus, choices.source), partial(steps.head_if_large, choices.full)
        self.source: Task[Corpus] = CallTask(choices.source, load, {}, "Loading the corpus")
        self.corpus: Task[Corpus] = CallTask(choices.full, head, {SOURCE: self.source}, "Reading", then=_index)
        self.splits = self._splits_task(choices.split)
        self.mixture: Task[Corpus] | None = None
        if choices.mixture and choices.mixture.shares != ():
            mix = partial(steps.mix, choices.mixture)
            self.mixture = CallTask(choices.mixture, mix, {SPLITS: self.splits}, "Mixing", then=_measure_groups)
        self.text: Task[Any] = self.mixture or self.splits  # it changes whenever the text that is learnt from does
        self.tokenizers = {recipe: self.tokenizer_task(recipe) for recipe in choices.recipes}
        self.scores: dict[Recipe, Task[Comparison]] = {
            recipe: CallTask("score", steps.compare, {TOKENIZERS: task, SPLITS: self.splits}, "Scoring")
            for recipe, task in self.tokenizers.items()
            if "compare" in choices.tabs
        }

        self.corpus_summary: Task[Markup] = _view_task(corpus_summary, self.corpus)
        self.splits_summary: Task[Markup] = _view_task(splits_summary, self.splits)
        self.download_size: Task[str] | None = None
        if choices.offer and choices.asking_size:
            ask = partial(_ask_hub, choices.offer)
            self.download_size = Task(("download size", choices.offer), (), ask, "Asking the Hub", "hub")

        self.batch_recipe = choices.recipe_or_first(choices.batch_recipe)
        self.dataset = None if choices.loader else self._dataset_task(choices.folder)
        self.loader: Task[Loader | Inspection] | None = None
        self.passage: Task[tuple[Passage, Passage]] | None = None
        if choices.loader:
            self.loader = given_task(choices.loader)
        elif self.dataset:
            make = partial(steps.make_loader, choices.batching)
            key, inputs = ("loader", choices.batching), {DATA: self.dataset}
            self.loader = CallTask(key, make, inputs, "Starting torch", "batches", using=_make_loader)
        if self.loader:
            self.passage = _view_task(_trace_cell, self.loader, choices.step, choices.cell or FIRST_CELL)

        self.sections = {section.name: section.tasks(self) for section in choices.sections}

    @cached_property
    def tasks(self) -> list[Task[Any]]:
        """The tasks that the screen shows and those that they need, in the order in which they should start."""
        tabs = set(self.choices.tabs)
        tasks: list[Task[Any] | None] = [self.corpus] if tabs else []
        if tabs - {"corpus"}:
            tasks += [self.splits]
        if "tokenizers" in tabs:
            tasks += [self.mixture]
        for recipe, task in self.tokenizers.items():
            if isinstance(recipe, Given) or tabs & {"tokenizers", "compare"}:
                tasks += [task]
        tasks += self.scores.values()
        if "corpus" in tabs:
            tasks += [self.corpus_summary, self.download_size]
        if "splits" in tabs:
            tasks += [self.splits_summary]
        if "batches" in tabs or self.choices.loader:
            tasks += [self.passage]
        for section_tasks in self.sections.values():
            tasks += section_tasks.values()
        return list(_with_needs(filter(None, tasks), {}))

    def tokenizer_task(self, recipe: Recipe) -> Task[Tokenizer]:
        if isinstance(recipe, Train):
            train = partial(steps.train_tokenizer, recipe)
            return CallTask(recipe, train, self.text_inputs(recipe), f"Training {recipe.name}", "training")
        if isinstance(recipe, Load):
            return CallTask(recipe, partial(steps.load_tokenizer, recipe), {}, f"Loading {recipe.source}", "download")
        if isinstance(recipe, Edit):
            inputs = {BASE: self.tokenizer_task(recipe.base), **self.text_inputs(recipe)}
            label = {"extend": "Extending", "prune": "Pruning", "resize": "Resizing"}[recipe.method]
            edit = partial(steps.edit_tokenizer, recipe)
            return CallTask(recipe, edit, inputs, f"{label} {planned_name(recipe.base)}", "training")
        return given_task(recipe)

    def text_inputs(self, recipe: Recipe) -> dict[Variable, Task[Any]]:
        """What a tokenizer learns from. One with balanced groups needs whole translations, so it is not mixed."""
        is_balanced = isinstance(recipe, Train) and dict(recipe.options).get("balance_groups")
        inputs: dict[Variable, Task[Any]] = {SPLITS: self.splits}
        return inputs | {MIXTURE: self.mixture} if self.mixture and not is_balanced else inputs

    def _splits_task(self, split: Split | Given[Splits]) -> Task[Splits]:
        if isinstance(split, Given):
            return Task(split, (self.corpus,), partial(_given_splits, split.value, self.choices.full), "Splitting")
        return CallTask(split, steps.split_corpus(split), {CORPUS: self.corpus}, "Splitting")

    def _dataset_task(self, folder: OpenFolder | Given[TokenDataset] | None) -> Task[TokenDataset] | None:
        if isinstance(folder, Given):
            return given_task(folder)
        if folder and not folder.needs_tokenizer:
            return CallTask(folder, steps.open_folder(folder), {}, "Opening the folder", "batches")
        if self.batch_recipe is None:
            return None
        tokenizer = self.tokenizers[self.batch_recipe]
        if folder:
            return CallTask(folder, steps.open_folder(folder), {TOKENIZER: tokenizer}, "Opening the folder", "batches")
        # This waits for the score. The loader that follows imports torch, which holds Python's lock for seconds and
        # would delay the first score on screen.
        inputs = {SPLITS: self.splits, TOKENIZER: tokenizer}
        chats, score = self.choices.chats, self.scores.get(self.batch_recipe)
        return CallTask(chats, partial(steps.encode, chats), inputs, "Encoding", "batches", after=score)


def planned_name(recipe: Recipe) -> str:
    """What a tokenizer is called before it is ready. One that is still loading goes by its source."""
    if isinstance(recipe, Given):
        return recipe.value.name
    if isinstance(recipe, Edit):
        return steps.edited_name(recipe, planned_name(recipe.base))
    return recipe.name if isinstance(recipe, Train) else str(recipe.source)


def batch_at(loader: Loader | Inspection, step: int) -> Batch:
    if isinstance(loader, Inspection):
        return loader.batches[min(step, len(loader.batches) - 1)]
    batch: Batch = on_device(evaluate, Item(LOADER, step), {LOADER: loader})
    return batch


def _make_loader(*arguments: Any, **keywords: Any) -> Loader:
    return on_device(TokenDataset.loader, *arguments, **keywords)


def join_scores(scores: list[Comparison]) -> Comparison:
    """One comparison from several that each hold one tokenizer."""
    return Comparison([each[0] for each in scores], scores[0].corpus)


def _with_needs(tasks: Iterable[Task[Any]], found: dict[Task[Any], None]) -> dict[Task[Any], None]:
    """Each task once, after those that it needs."""
    for task in tasks:
        if task not in found:
            _with_needs(task.needs, found)[task] = None
    return found


def _view_task(view: Callable[..., Any], of: Task[Any], *arguments: object) -> Task[Any]:
    """A view that reads text runs in the background too, since a large corpus is read from disk."""
    return Task((view, arguments), (of,), lambda value, progress: view(value, *arguments), "Reading", "views")


def _index(corpus: Corpus, progress: Progress) -> Corpus:
    """Scan the corpus now, with progress, so that asking for its size later takes no time."""
    with reporting(progress, "Reading") as report:
        inner(corpus).origin.index(report)
    if not corpus.n_bytes:
        raise Error(f"{corpus.name} holds no text. Choose another corpus.")
    return corpus


def _measure_groups(mixture: Corpus, progress: Progress) -> Corpus:
    """Where a document was cut, this reads text, which is better done in the background than in a redraw."""
    _ = inner(mixture).group_sizes
    return mixture


def _given_splits(splits: Splits, full: bool, corpus: Corpus, progress: Progress) -> Splits:
    return large_corpus.head_of_each(splits, progress) if large_corpus.is_large(splits) and not full else splits


def _ask_hub(offer: Load, progress: Progress) -> str:
    with reporting(progress, "Asking the Hub") as report:
        return hub_notice(str(offer.source), dict(offer.options).get("max_documents"), report)


def _trace_cell(loader: Loader | Inspection, step: int, cell: tuple[int, int]) -> tuple[Passage, Passage]:
    """The passages of a cell's row, and of its token."""
    batch = batch_at(loader, step)
    if (sources := inner(batch).sources) is None:
        raise Unavailable("Another program made these rows, so they cannot be traced to their source.")
    if not sources.data.has_text:
        raise Unavailable("A token folder holds no text, so its rows cannot be traced to their source.")
    row, column = (min(at, size - 1) for at, size in zip(cell, batch.inputs.shape, strict=True))
    return on_device(lambda: (batch.source(row), batch.source(row, column)))
