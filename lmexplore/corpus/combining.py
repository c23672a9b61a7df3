"""Combines a dict of corpora into one corpus, which has a group for each of them."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from lmexplore.corpus.origin import Origin
from lmexplore.corpus.selection import CorpusSource, Selection
from lmexplore.corpus.split_names import SPLIT_WORDS
from lmexplore.support import units
from lmexplore.support.errors import Error, quote, valid_text
from lmexplore.support.progress import Report


def combined(named: Mapping[Any, Any], load: Callable[[str, Any], Selection], report: Report) -> Selection:
    """One corpus from the user's {name: value}, where `load` turns each into text. No text is copied from files."""
    if not named:
        raise Error("The dict of corpora is empty. Give one such as {'en': english, 'hi': hindi}.")
    sources, skipped = [], Counter[str]()
    for key, value in named.items():
        name = valid_text("A key of the dict of corpora", key)
        corpus = load(name, value)
        corpus.origin.index(report)
        if not corpus.n_chars:
            raise Error(f"The group {name!r} holds no text. Give it some, or leave it out.")
        sources.append(CorpusSource(corpus, name, corpus.n_bytes))
    for origin in dict.fromkeys(source.corpus.origin for source in sources):
        skipped.update(origin.skipped)
    name = units.listed(list(named)) if len(named) <= 3 else units.count(len(named), "group")
    whole = Selection(Origin(sources, skipped), name)
    whole.splits_by_group = True
    return whole


def refuse_splits(named: Mapping[Any, Any], argument: str) -> None:
    """As groups of one corpus, the held-out text would be trained on."""
    words = {word for spellings in SPLIT_WORDS.values() for word in spellings}
    if named and all(isinstance(key, str) and key.lower() in words for key in named):
        raise Error(
            f"The keys of {argument}, {quote(list(named))}, name splits, but a dict's corpora become groups of one "
            "corpus. For splits, use lm.Splits(train, val, test), and give its train where one corpus is expected."
        )
