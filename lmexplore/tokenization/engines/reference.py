"""The two simplest engines: the reference, which is `tokenizers` itself, and a table for a tokenizer of single bytes.

An engine encodes the texts of a chunk. For a text of several blocks it may give no ids, and leave that to bulk.py.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.corpus.streaming.chunks import JoinedBlocks
from lmexplore.support import ragged
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.spec.steps import byte_level
from lmexplore.tokenization.spec.vocabulary import BYTE_SYMBOLS

Ids = NDArray[np.uint32]
Rows = tuple[Ids, Numbers]  # the ids of several texts end to end, and how many each text has
Engine = Callable[[JoinedBlocks], Rows]


def reference(tokenizer: Backend, texts: list[str]) -> Rows:
    return rows_of(tokenizer.encodings(texts))


def rows_of(encodings: Iterable[Any]) -> Rows:
    rows = [each.ids for each in encodings]
    return np.fromiter(chain.from_iterable(rows), np.uint32), np.array([*map(len, rows)], np.int64)


def by_reference(tokenizer: Backend, joined: JoinedBlocks) -> Rows:
    return reference(tokenizer, inputs(tokenizer, joined, joined.single_blocks))


def inputs(tokenizer: Backend, joined: JoinedBlocks, texts: Sequence[str]) -> list[str]:
    """What to encode for each text. After a cut, that is without its space if the tokenizer writes one itself."""
    if not tokenizer.writes_first_space:
        return list(texts)
    return [text[1:] if continues else text for text, continues in zip(texts, joined.continues, strict=True)]


def replaced(rows: Rows, numbers: list[int], others: Rows) -> Rows:
    """The rows, with `others` in the place of those that have these numbers."""
    (ids, counts), (other_ids, other_counts) = rows, others
    edges = ragged.edges(counts)
    parts = np.split(ids, np.column_stack([edges[numbers], edges[1:][numbers]]).ravel())  # kept, replaced, kept, ...
    parts[1::2] = np.split(other_ids, np.cumsum(other_counts[:-1]))
    counts = counts.copy()
    counts[numbers] = other_counts
    return np.concatenate(parts), counts


def byte_table(tokenizer: Backend) -> Ids | None:
    """The id of each byte, if this tokenizer does nothing but give one token for each byte."""
    if tokenizer.safe_cut != Cut.ANYWHERE or tokenizer.spec.pre_tokenizers != (byte_level(),):
        return None
    ids = [tokenizer.id_of(symbol) for symbol in BYTE_SYMBOLS]
    return None if None in ids or tokenizer.special_ids.intersection(ids) else np.array(ids, np.uint32)


def by_table(table: Ids, joined: JoinedBlocks) -> Rows:
    rows = [*map(str.encode, joined.single_blocks)]
    return table.take(np.frombuffer(b"".join(rows), np.uint8)), np.array([*map(len, rows)])
