"""A corpus too large to wait for: the explorer shows its head, says so, and offers to run on all of it."""

from typing import Any

from lmexplore.corpus.corpus import Corpus, Splits
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress
from lmexplore.widgets.core.choices import Train

LARGE_BYTES = 50_000_000
TRAINING_BYTES = 100_000_000  # a trainer holds every distinct word, and more text hardly changes a vocabulary


def size(text: Corpus | Splits) -> int:
    """The size in bytes. For a corpus that has not been scanned yet, the size of its files is used instead."""
    if isinstance(text, Splits):
        return sum(map(size, inner(text).corpora.values()))
    origin = inner(text).origin
    return origin.size if not origin.scanned and origin.size else text.n_bytes


def is_large(text: Corpus | Splits) -> bool:
    return size(text) > LARGE_BYTES


def head_of_each(splits: Splits, progress: Progress) -> Splits:
    """Take the head of each split separately, so that what the user held out stays held out."""
    return Splits(**{name: corpus.head(progress=progress) for name, corpus in inner(splits).corpora.items()})


def training_options(recipe: Train, text: Corpus) -> dict[str, Any]:
    """The recipe's options, with a cap on the training text if there is much. Unigram takes a sample by default."""
    options = dict(recipe.options)
    if text.n_bytes > TRAINING_BYTES and recipe.kind != "unigram" and not options.get("balance_groups"):
        return {"sample": TRAINING_BYTES, "name": recipe.name} | options
    return options
