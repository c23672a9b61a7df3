"""Prints the Python that gives what is on screen, from the Calls that the tasks ran.

A value that was handed over from Python has no Call. Code for a cell of the same notebook takes it from `app`, and a
script for a new process loads a copy that is saved in the cache folder.
"""

import hashlib
import pickle
from collections.abc import Iterable
from pathlib import Path

from lmexplore.batching.dataset import TokenDataset
from lmexplore.batching.folders.manifest import MANIFEST
from lmexplore.corpus.corpus import Corpus, Splits
from lmexplore.corpus.sources import StringSource
from lmexplore.support.atomic import write_file
from lmexplore.support.downloads import cache_folder
from lmexplore.support.inner import inner
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.widgets.core import steps
from lmexplore.widgets.core.call import Call, Expression, ForEach, Given, Item, Lines, Variable, as_python, substitute
from lmexplore.widgets.core.choices import Edit, Load, Recipe
from lmexplore.widgets.core.section import Section
from lmexplore.widgets.core.state import State

_MOST_CHARS_PRINTED = 200  # a corpus in memory is written out as a list if it is no longer than this
_RESULTS = {
    "corpus": "corpus",
    "splits": "splits",
    "tokenizers": "tokenizers",
    "compare": "comparison",
    "batches": "batch",
}


def by_tab(state: State) -> dict[str, list[str]]:
    """Each tab's lines and those of its open sections, for a cell of this notebook. The last shows the results."""
    writer, choices = _Writer(state, standalone=False), state.choices
    splits = writer.splits()
    tokenizers = splits | writer.tokenizers()
    own = {
        "corpus": writer.corpus(),
        "splits": splits,
        "tokenizers": tokenizers,
        "compare": tokenizers | writer.comparison(),
        "vocabulary": tokenizers | writer.folder(),
        "batches": (splits | writer.mixture() if choices.batches_need_tokenizer else {}) | writer.batch(),
    }
    tabs = {}
    for tab in choices.tabs:
        sections = writer.sections(each for each in choices.sections if each.tab == tab)
        lines = own.get(tab, tokenizers) | sections
        results = [name for name in lines if name == _RESULTS.get(tab) or (name in sections and _is_end(name, lines))]
        tabs[tab] = writer.write(lines) + _show(results, lines)
    return tabs


def _is_end(name: str, lines: Lines) -> bool:
    """Whether no line uses this variable."""
    return all(substitute(each, {Variable(name): None}) == each for each in lines.values())


def _show(names: list[str], lines: Lines) -> list[str]:
    """A list is taken apart, since only then do its elements draw themselves."""
    shown = [f"*{name}" if isinstance(lines[name], tuple | ForEach) else name for name in names]
    if shown == names and len(names) < 2:
        return names
    return ["", "from IPython.display import display", f"display({', '.join(shown)})"]


def script_lines(state: State) -> Lines:
    """The lines of `script`, as expressions."""
    writer = _Writer(state, standalone=True)
    lines = writer.splits() | writer.tokenizers() | writer.comparison() | writer.folder() | writer.batch()
    return lines | writer.sections(state.choices.sections)


def script(state: State) -> str:
    """One script for every tab, which runs in a new process."""
    writer = _Writer(state, standalone=True)
    body = "\n".join(writer.write(script_lines(state)))
    imports = "import pickle\nfrom pathlib import Path\n\n" if writer.used_pickle else ""
    return f"{imports}import lmexplore as lm\n\n{body}\n"


class _Writer:
    """Gathers each step's lines, and writes lines as text. `standalone` code cannot use `app`."""

    def __init__(self, state: State, standalone: bool) -> None:
        self._state, self._plan, self._runner = state, state.plan, state.runner
        self._standalone = standalone
        self.used_pickle = False

    def corpus(self) -> Lines:
        corpus = self._state.corpus
        if corpus is None:
            return {}
        source = self._source_call()
        if source is None:
            return {"corpus": Given(corpus)}
        return {"corpus": substitute(self._runner.call(self._plan.corpus), {steps.SOURCE: source})}

    def splits(self) -> Lines:
        splits = self._state.splits
        if splits is None:
            return self.corpus()
        if isinstance(self._state.choices.split, Given):
            return {"splits": Given(splits), "corpus": steps.split_named("train")}
        return self.corpus() | {"splits": self._runner.call(self._plan.splits)}

    def mixture(self) -> Lines:
        call = self._runner.call(self._plan.mixture)
        return {"mixture": call} if call else {}

    def tokenizers(self) -> Lines:
        """One that another is made from gets a line of its own, so that it is trained or loaded only once."""
        ready = [recipe for recipe, task in self._plan.tokenizers.items() if self._runner.call(task)]
        bases = dict.fromkeys(base for recipe in ready for base in _bases(recipe))
        variables = {base: Variable(f"base_{n}" if n > 1 else "base") for n, base in enumerate(bases, 1)}
        lines = {variable.name: self._tokenizer_call(base, variables) for base, variable in variables.items()}
        listed = tuple(variables.get(recipe) or self._tokenizer_call(recipe, variables) for recipe in ready)
        return self.mixture() | lines | {"tokenizers": listed}

    def comparison(self) -> Lines:
        call = self._runner.first_call(self._plan.scores.values())
        return {"comparison": call} if call else {}

    def folder(self) -> Lines:
        is_open = self._state.choices.folder and self._runner.value(self._plan.dataset) is not None
        return {"data": self._dataset_call()} if is_open else {}

    def batch(self) -> Lines:
        if self._state.choices.loader:  # No call can make another program's batches again.
            return {} if self._standalone else {"batch": Variable("app.batch")}
        loader = self._runner.call(self._plan.loader)
        if loader is None:
            return {}
        return {"data": self._dataset_call(), "batch": Item(loader, self._state.choices.step)}

    def sections(self, sections: Iterable[Section]) -> Lines:
        return {name: each for section in sections for name, each in section.code(self._state).items()}

    def write(self, lines: Lines) -> list[str]:
        written = []
        for name, expression in lines.items():
            if isinstance(expression, tuple):  # a list gets a line for each element
                elements = [f"    {as_python(each, self._spell)}," for each in expression]
                written += [f"{name} = [", *elements, "]"]
            else:
                written.append(f"{name} = {as_python(expression, self._spell)}")
        return written

    def _tokenizer_call(self, recipe: Recipe, variables: dict[Recipe, Variable]) -> Expression:
        call = self._runner.call(self._plan.tokenizer_task(recipe))
        if not isinstance(recipe, Edit):
            return call
        base = variables.get(recipe.base) or self._tokenizer_call(recipe.base, variables)
        return substitute(call, {steps.BASE: base})

    def _source_call(self) -> Expression:
        """The call that loads the whole corpus, or None if there is none that is short enough to print."""
        source, whole = self._state.choices.source, self._runner.value(self._plan.source)
        assert whole is not None
        if not isinstance(source, Load):
            return call_for_given_corpus(whole, _MOST_CHARS_PRINTED)
        call = self._runner.call(self._plan.source)
        assert isinstance(call, Call)
        if source.uploaded and self._standalone:  # its temporary path would be gone in a new process
            path = Path(str(source.source))
            lasting = _save_copy(path.read_bytes(), path.name)
            return Call(call.function, lasting, **dict(call.keywords))
        is_pasted = isinstance(source.source, list)
        return None if is_pasted and not _is_short(whole) else call

    def _dataset_call(self) -> Expression:
        call = self._runner.call(self._plan.dataset)
        if isinstance(call, Given):
            return _call_for_given_folder(call.value)
        if not self._state.choices.batches_need_tokenizer:
            return call
        # The script has a list of the tokenizers. The Batches tab's own code makes only the one that it uses.
        assert self._plan.batch_recipe is not None
        task = self._plan.tokenizers[self._plan.batch_recipe]
        tokenizer = self._runner.value(task)
        if self._standalone and tokenizer:
            return substitute(call, {steps.TOKENIZER: self._state.reference_to(tokenizer)})
        return substitute(call, {steps.TOKENIZER: self._tokenizer_call(self._plan.batch_recipe, {})})

    def _spell(self, value: Corpus | Splits | Tokenizer) -> str:
        """The Python for a value that no call makes."""
        if isinstance(value, Tokenizer):
            return self._spell_tokenizer(value)
        if not self._standalone:
            return "app.corpus" if isinstance(value, Corpus) else "app.splits"
        # Saving only the documents would lose their groups, their published splits and where a split cut them.
        self.used_pickle = True
        return f"pickle.loads(Path({_save_copy(pickle.dumps(value), 'text.pickle')!r}).read_bytes())"

    def _spell_tokenizer(self, tokenizer: Tokenizer) -> str:
        if not self._standalone:
            for place, each in enumerate(self._state.tokenizers):
                if each is tokenizer:
                    return f"app.tokenizers[{place}]"
        return as_python(Call("load_tokenizer", _save_copy(inner(tokenizer).json.encode(), "tokenizer.json")))


def _bases(recipe: Recipe) -> list[Recipe]:
    """The tokenizers that it was made from, the earliest first."""
    return [*_bases(recipe.base), recipe.base] if isinstance(recipe, Edit) else []


def call_for_given_corpus(corpus: Corpus, most_chars: int) -> Call | None:
    """A call that gives the same corpus, if it was loaded by name or path or is a list of texts within that length."""
    selection = inner(corpus)
    if selection.loaded_with:
        source, options = selection.loaded_with
        return Call("load_corpus", source, **options)
    first, *others = selection.origin.sources
    is_one_list = isinstance(first, StringSource) and not others and not first.split
    is_all_of_it = not selection.role and selection.chosen is None
    if is_one_list and is_all_of_it and _is_short(corpus, most_chars):
        return Call("load_corpus", list(corpus), name=corpus.name)
    return None


def _call_for_given_folder(data: TokenDataset) -> Call:
    folder = inner(data).folder
    if folder and (folder / MANIFEST).is_file():
        return Call("TokenDataset.open", str(folder))
    return Call("TokenDataset.open", str(folder), Given(data.tokenizer), dtype=data.ids().dtype.name)


def _is_short(corpus: Corpus, most_chars: int = _MOST_CHARS_PRINTED) -> bool:
    return corpus.n_chars + len(corpus) <= most_chars


def _save_copy(data: bytes, name: str) -> str:
    """Save the bytes in the cache folder, and return their path."""
    path = cache_folder() / "explorer" / hashlib.sha256(data).hexdigest()[:16] / name
    write_file(path, data)
    return str(path)
