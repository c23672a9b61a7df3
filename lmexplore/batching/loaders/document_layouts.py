"""The layouts whose rows hold whole documents: 'padded' has one in a row, and 'packed' as many as fit.

A row has `block_size + 1` places, since its last input needs a target too.
"""

from typing import NamedTuple

import numpy as np

from lmexplore.batching.encoded_splits import EncodedSplits
from lmexplore.batching.loaders import best_fit
from lmexplore.batching.loaders.framing import Framing, find_targets, frame_documents
from lmexplore.batching.loaders.layouts import Placement, Rows, divide_up
from lmexplore.batching.stream import Stream
from lmexplore.support import units
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.support.ragged import Numbers, edges


class Settings(NamedTuple):
    layout: str  # 'padded' or 'packed'
    batch_size: int
    block_size: int
    seed: int
    truncate: bool
    pads_to_longest: bool


class _Epoch(NamedTuple):
    """An epoch's documents, row after row, and from left to right in each row."""

    number: int
    documents: Numbers  # (documents,)
    columns: Numbers  # (documents,) where each starts in its row
    edges: Numbers  # (rows + 1,) Row r holds `documents[edges[r] : edges[r + 1]]`.
    lengths: Numbers  # (documents,) This and the framing are put in order once, so that a step only takes slices.
    framing: Framing


class DocumentLayout:
    """The rows are shuffled for each epoch. Packed documents of equal length also change places with each other."""

    def __init__(self, data: EncodedSplits, split: str, settings: Settings) -> None:
        stream, tokenizer = data.streams[split], data.tokenizer
        if stream.mask is None:
            inner(tokenizer).require_eos(f"layout={settings.layout!r}")
        self._settings, self._framing = settings, frame_documents(stream, tokenizer)
        self._documents = _documents_with_a_row(data, split, self._framing, settings)
        self._lengths = np.minimum(self._framing.lengths, settings.block_size + 1)
        self._places: tuple[Numbers, Numbers] | None = None
        if settings.layout == "packed":
            self._places = best_fit.places(best_fit.best_fit(self._lengths[self._documents], settings.block_size + 1))
        self._epoch = epoch = self._shuffle(0)
        self.steps_per_epoch = divide_up(len(epoch.edges) - 1, settings.batch_size)
        self.left_out = stream.n_documents - len(self._documents)
        self.coverage, self.padding, self.dropped = self._shares(stream, epoch)

    def rows(self, step: int) -> Rows:
        number, step_in_epoch = divmod(step, self.steps_per_epoch)
        epoch, batch_size = self._epoch, self._settings.batch_size
        if epoch.number != number:
            self._epoch = epoch = self._shuffle(number)
        row_edges = epoch.edges[step_in_epoch * batch_size : (step_in_epoch + 1) * batch_size + 1]
        held = slice(int(row_edges[0]), int(row_edges[-1]))
        columns, lengths, framing = epoch.columns[held], epoch.lengths[held], epoch.framing.take(held)
        width = int((columns + lengths).max()) if self._settings.pads_to_longest else self._settings.block_size + 1
        placement = Placement(width, row_edges - held.start, columns, lengths, framing)
        return Rows(framing.starts[placement.edges[:-1]], placement=placement)

    def _shuffle(self, number: int) -> _Epoch:
        documents, columns, row_edges = self._order(number)
        return _Epoch(number, documents, columns, row_edges, self._lengths[documents], self._framing.take(documents))

    def _order(self, number: int) -> tuple[Numbers, Numbers, Numbers]:
        generator = np.random.PCG64([self._settings.seed, number])
        documents = self._documents[np.argsort(generator.random_raw(len(self._documents)), kind="stable")]
        if self._places is None:
            return documents, np.zeros_like(documents), np.arange(len(documents) + 1)
        documents = documents[np.argsort(-self._lengths[documents], kind="stable")]
        rows, columns = self._places
        rows = np.argsort(generator.random_raw(rows.max() + 1), kind="stable")[rows]
        order = np.argsort(rows, kind="stable")  # The plan filled each row from the left, and this keeps that order.
        return documents[order], columns[order], edges(np.bincount(rows))

    def _shares(self, stream: Stream, epoch: _Epoch) -> tuple[float, float, float]:
        """The epoch's coverage, padding and dropped share."""
        documents, batch_size = epoch.documents, self._settings.batch_size
        filled = np.add.reduceat(epoch.lengths, epoch.edges[:-1])  # (rows,)
        widths = np.full_like(filled, self._settings.block_size + 1)
        if self._settings.pads_to_longest:
            longest = np.maximum.reduceat(filled, np.arange(0, len(filled), batch_size))
            widths = longest[np.arange(len(filled)) // batch_size]
        # The room for each document's stored ids. A stored start id counts as used, and the last place is no input.
        framing, stored = epoch.framing, np.diff(stream.offsets)[documents]
        room = widths.repeat(np.diff(epoch.edges)) - epoch.columns - framing.bos
        room += framing.starts - stream.offsets[documents]
        n_tokens = len(stream.ids)
        return (
            int(np.minimum(stored, room - 1).sum()) / max(n_tokens, 1),
            1 - int((filled - 1).sum()) / int((widths - 1).sum()),
            (n_tokens - int(np.minimum(stored, room).sum())) / max(n_tokens, 1),
        )


def _documents_with_a_row(data: EncodedSplits, split: str, framing: Framing, settings: Settings) -> Numbers:
    stream = data.streams[split]
    targets = find_targets(stream, framing)
    has_targets = targets.counts > 0
    if not has_targets.any():
        way_out = "Use more text." if stream.mask is None else "Use chats with an assistant's turn, or loss='all'."
        raise Error(f"No document of the {split} split has a token to predict. {way_out}")
    if not settings.truncate:
        _require_fit(data, split, framing, np.where(has_targets, framing.lengths - 1, 0), settings)
    documents = targets.kept(settings.block_size)
    if not len(documents):
        raise Error(
            f"block_size={settings.block_size} cuts every conversation of the {split} split before its first token to "
            f"learn. Use block_size={targets.least_block[has_targets].min()} or more; "
            f"data.lengths({split!r}) shows what each size keeps."
        )
    return documents


def _require_fit(data: EncodedSplits, split: str, framing: Framing, needed: Numbers, settings: Settings) -> None:
    """Refuse documents that need a larger block_size, naming the longest."""
    n_too_long = int((needed > settings.block_size).sum())
    if n_too_long:
        longest = int(needed.argmax())
        others = f" (the longest of {n_too_long:,} that do not fit)" if n_too_long > 1 else ""
        place = f" ({inner(data.splits).get(split).place(longest)})" if data.splits else ""
        raise Error(
            f"Document {longest:,} of the {split} split{place} has {units.count(framing.tokens[longest], 'token')}, "
            f"too many for a {settings.layout} row of block_size={settings.block_size}{others}. "
            f"Use block_size={needed[longest]} or more, truncate=True, or layout='stream'."
        )
