"""`explore`, and the Explorer that it returns. This is the part that users call."""

from collections.abc import Iterable
from dataclasses import replace

from lmexplore.corpus.corpus import as_corpus
from lmexplore.support.atomic import Location
from lmexplore.support.errors import Error, choice, plain, quote
from lmexplore.support.inner import inner
from lmexplore.widgets.batching import batches_tab
from lmexplore.widgets.core import Given, State, code
from lmexplore.widgets.core.arguments import Text, passed_choices, set_tokenizers
from lmexplore.widgets.core.choices import TABS, Choices, Split
from lmexplore.widgets.core.state import FIRST_TEXT
from lmexplore.widgets.core.widget.screen import Screen
from lmexplore.widgets.core.widget.traits import Trait
from lmexplore.widgets.core.widget.widget import Widget
from lmexplore.widgets.explorer.layout import layout, on_tab, open_tab
from lmexplore.widgets.explorer.state_file import StateFile
from lmexplore.widgets.probe import probe_tasks
from lmexplore.widgets.tokenization import text_box


def _set_corpus(state: State, corpus: object) -> None:
    """None changes nothing, since a linked explorer's corpus is None while it loads the next."""
    if corpus is not None and corpus is not state.corpus:
        split = state.choices.split if isinstance(state.choices.split, Split) else Split()
        state.choose(source=Given(as_corpus(corpus)), split=split, mixture=None, folder=None, loader=None, full=False)


class Explorer(Widget):
    """The explorer, which `lm.explore` returns. It is an ipywidget, and its attributes are traits.

    They are what is on screen. While something is being computed, the attribute is None or a shorter list, so call
    `wait()` before you read them in the same cell. The first five can be set.

    Attributes:
        tab: The name of the tab in front.
        text: The text in the Compare tab's box.
        step: The step in the Batches tab.
        corpus: The corpus in the Corpus tab. For a large corpus, it is the sample that is shown.
        tokenizers: The tokenizers that are ready, in the order of the Tokenizers tab.
        splits: The splits in the Splits tab.
        comparison: The comparison in the Compare tab, of the tokenizers that have been scored so far.
        batch: The batch in the Batches tab.
        probes: The models in the Model tab that have finished training, in the order of the tokenizers.
        errors: Every error message that has been shown, oldest first.
    """

    _title = "the explorer"

    tab = Trait(lambda state: state.choices.tab, open_tab)
    text = Trait(lambda state: state.text, text_box.set_text)
    step = Trait(lambda state: state.choices.step, batches_tab.set_step)
    corpus = Trait(lambda state: state.corpus, _set_corpus)
    tokenizers = Trait(lambda state: state.tokenizers, set_tokenizers)
    splits = Trait(lambda state: state.splits)
    comparison = Trait(
        lambda state: state.comparison, inputs=lambda state: state.runner.values(state.plan.scores.values())
    )
    batch = Trait(lambda state: state.batch, inputs=batches_tab.batch_inputs)
    probes = Trait(probe_tasks.finished)

    def __init__(
        self, corpus: Text | None, tokenizers: object, tabs: Iterable[str] | None, state_file: Location | None
    ) -> None:
        shown, (passed, ready) = _checked_tabs(tabs), passed_choices(corpus, tokenizers)
        has_only_ids = passed.get("folder") or passed.get("loader")
        first = shown[0] if tabs is not None else "batches" if has_only_ids else "compare"
        choices, text = replace(Choices(tabs=shown, tab=first), **passed), FIRST_TEXT
        file = None if state_file is None else StateFile(state_file)
        if file:
            choices, text = file.read(choices, text, passed)
        screen = Screen(on_tab(choices, choices.tab), layout(shown, file))

        def start(state: State) -> None:
            state.text = text
            state.start(ready)

        super().__init__(screen, start, file.keeper(screen) if file else None)

    def code(self) -> str:
        """Write a script that gives what is on screen in a new process.

        A value that no call can make again, such as a tokenizer that you passed in, is saved in the cache folder, and
        the script loads it from there. Text that is saved there is for the release of lmexplore that wrote it.

        Returns:
            The script's text.

        Example:
            >>> app = lm.explore(["the cat sat on the mat"], tokenizers=[]).wait()
            >>> print(app.code())  # doctest: +ELLIPSIS
            import lmexplore as lm
            <BLANKLINE>
            corpus = lm.load_corpus(['the cat sat on the mat'], name='documents')
            splits = corpus.split()
            ...
        """
        screen = inner(self).screen
        if screen is None:
            raise Error("This explorer is closed. Ask for its code before you close it.")
        with screen.lock:
            return code.script(screen.state)


def explore(
    corpus: Text | None = None,
    tokenizers: object = None,
    *,
    tabs: Iterable[str] | None = None,
    state_file: Location | None = None,
) -> Explorer:
    """Open the explorer, which follows text from a corpus through tokenizers to batches and a small model.

    It returns at once and computes in the background. Make it the last line of a notebook cell to see it.

    Args:
        corpus: A Corpus, a list of documents, a dict of either, Splits, a TokenDataset, or the report of
            `inspect_batches`. By default it is 'python-docs'.
        tokenizers: One tokenizer or several, which are used as they are. By default, BPE, WordPiece, Unigram, word and
            byte tokenizers are trained on the train split. A dataset or a report brings its own tokenizer instead.
        tabs: The tabs to show, from 'corpus', 'splits', 'tokenizers', 'compare', 'vocabulary', 'batches' and 'model'.
            Only what they show is computed. By default all are shown.
        state_file: A JSON file in which the explorer keeps what you choose, so that it opens where you left it. A
            corpus or tokenizers that you pass here win over the file's.

    Returns:
        An Explorer. It is an ipywidget, whose traits are what is on screen.

    Example:
        >>> splits = lm.Splits(train=["the cat sat on the mat"] * 3, val=["the mat"])
        >>> app = lm.explore(splits, lm.train_tokenizer(splits.train, "char"), tabs=["compare"]).wait()
        >>> app.comparison["char"].tokens
        7
    """
    return Explorer(corpus, tokenizers, tabs, state_file)


def _checked_tabs(tabs: object) -> tuple[str, ...]:
    if (tabs := plain(tabs)) is None:
        return TABS
    names = [tabs] if isinstance(tabs, str) or not isinstance(tabs, Iterable) else list(tabs)
    if not names:
        raise Error(f"tabs={quote(tabs)} names no tab. Give some of {', '.join(map(repr, TABS))}, or leave it out.")
    return tuple(dict.fromkeys(choice("tabs", name, TABS) for name in names))
