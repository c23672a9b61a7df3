"""Divides a corpus into shards, each of which is one worker's portion.

Shards meet only where blocks meet, so the result is the same for any number of workers.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lmexplore.corpus.reading import Piece, Reading, last_seek_point
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.blocks import Cut, blocks
from lmexplore.support import ragged
from lmexplore.support.ragged import Numbers

SHARDS = 64  # the number that is aimed for, as far as these sizes allow
LEAST_CHARS = 1 << 23  # so that setting a worker up does not outweigh its work
MOST_CHARS = 1 << 26  # so that a lost worker or a Cancel wastes no more than this
SENT_CHARS = 1 << 22  # the size of a shard whose text is not on disk, and has to be sent to the worker


class Border(NamedTuple):
    """Where one shard stops and the next starts."""

    document: int  # its index in the corpus
    offset: int  # in characters


@dataclass(frozen=True)
class Shard:
    pieces: Iterable[Piece]  # a Reading, or the pieces themselves if the text is not on disk
    documents: slice  # the indices of the documents that it has text of
    n_chars: int
    weight: int  # its amount of work, for progress: the characters, and one for each document, even an empty one


def one_shard(corpus: Selection) -> Shard:
    """The whole corpus as a single shard, for work in this process."""
    return Shard(corpus.pieces(), slice(0, len(corpus)), corpus.n_chars, corpus.n_chars + len(corpus))


def shards(corpus: Selection, safe: Cut) -> Iterator[Shard]:
    """Shards that can be sent to workers. A document is divided only at a cut that is at least as good as `safe`."""
    begins = ragged.edges(corpus.lengths)
    on_disk = corpus.origin.on_disk
    size = min(max(corpus.n_chars // SHARDS, LEAST_CHARS), MOST_CHARS) if on_disk else SENT_CHARS
    for start, stop in pairwise(_borders(corpus, begins, size, on_disk, max(safe, Cut.WORD))):
        reading = corpus.between(start, stop)
        n_chars = int(begins[stop.document] + stop.offset - begins[start.document] - start.offset)
        yield Shard(
            pieces=_for_worker(reading) if on_disk else tuple(reading),
            documents=slice(start.document, start.document + len(reading.numbers)),
            n_chars=n_chars,
            weight=n_chars + stop.document - start.document,
        )


def _borders(corpus: Selection, begins: Numbers, size: int, on_disk: bool, safe: Cut) -> Iterator[Border]:
    """The start of the corpus, a border about every `size` characters, and its end."""
    previous, end = Border(0, 0), Border(len(corpus), 0)
    yield previous
    for at in range(size, corpus.n_chars, size):
        document = int(np.searchsorted(begins, at, side="right")) - 1
        border = Border(document, at - int(begins[document]))
        if on_disk:
            border = _back_to_seek_point(corpus, border)
        if border > previous:
            border = _forward_to_safe_cut(corpus, border, safe)
            if border < end:
                yield border
                previous = border
    yield end


def _back_to_seek_point(corpus: Selection, border: Border) -> Border:
    """Move back to where a worker can start to read. So a file with no seek points, like a gzip, goes to one worker."""
    number = int(corpus.numbers[border.document])
    kept_from, _ = corpus.kept(number)
    points = corpus.origin.index().seek_points
    point = points[last_seek_point(points, number, kept_from + border.offset)]
    document = int(np.searchsorted(corpus.numbers, point.document))
    if corpus.numbers[document] != point.document:  # the point lies in a document that this corpus does not have
        return Border(document, 0)
    kept_from, _ = corpus.kept(point.document)
    return Border(document, max(point.offset - kept_from, 0))


def _forward_to_safe_cut(corpus: Selection, border: Border, safe: Cut) -> Border:
    """Move on to the next cut that changes no ids."""
    if border.offset == 0:
        return border
    next_document = Border(border.document + 1, 0)
    if safe <= Cut.SPACE:
        for block in blocks(corpus.between(border, next_document)):
            if safe <= block.cut < Cut.END:
                return Border(border.document, block.offset + len(block.text))
    return next_document


def _for_worker(reading: Reading) -> Reading:
    """The same reading, made small enough to send: it has no text, and only the seek points that it needs."""
    first, last = int(reading.numbers[0]), int(reading.numbers[-1])
    start, _ = reading.cuts.get(first, (0, 0))
    _, stop = reading.cuts.get(last, (0, int(reading.lengths[-1])))
    points = reading.seek_points
    low, high = last_seek_point(points, first, start), last_seek_point(points, last, stop)
    return replace(reading, seek_points=points[low : high + 1], held=None, held_chats={})
