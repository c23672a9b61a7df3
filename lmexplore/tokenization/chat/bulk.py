"""The ids and masks of many conversations: what `ChatEncoder.encode` gives, but sooner.

Only the reference engine gives offsets. Where a text is its tokens' pieces joined, their lengths stand in for offsets,
and so any engine will do.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lmexplore.corpus.streaming.blocks import Block, Cut
from lmexplore.corpus.streaming.chunks import Chunk
from lmexplore.support import ragged
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.chat.encoder import ChatEncoder, Laid
from lmexplore.tokenization.engines import Engine, Ids, engine_for

Row = tuple[Ids, NDArray[np.bool_]]  # a conversation's ids, and which are learnt


class BulkEncoder:
    """It is for about `n_chars` of text in all, and for one thread."""

    def __init__(self, encoder: ChatEncoder, n_chars: int) -> None:
        self.encoder, self._tokenizer = encoder, encoder.tokenizer.reading_specials
        self._engine: Engine | None = None
        if self._tokenizer.vocabulary.decodes_by_joining:
            self._engine = engine_for(self._tokenizer, n_chars)

    def encode(self, conversations: Sequence[Laid]) -> list[Row]:
        found = self._by_lengths(conversations, self._engine) if self._engine else {}
        others = [number for number in range(len(conversations)) if number not in found]
        for number, each in zip(others, self.encoder.encode([conversations[n] for n in others]), strict=True):
            found[number] = np.array(each.ids, np.uint32), np.frombuffer(each.mask, bool)
        return [found[number] for number in range(len(conversations))]

    def _by_lengths(self, conversations: Sequence[Laid], engine: Engine) -> dict[int, Row]:
        """The rows of those conversations that quote no special token and lose no text, by their numbers."""
        chunk = Chunk([Block(laid.text, number, 0, Cut.END, True) for number, laid in enumerate(conversations)])
        ids, counts = engine(chunk.joined(self._tokenizer.safe_cut))
        pieces, token_edges = self._tokenizer.vocabulary.spelled(ids)  # the edges are in bytes, as all places below
        row_edges, spelled = ragged.edges(counts), pieces.tobytes()
        exact, learnt = [], []
        for number, (low, high) in enumerate(pairwise(token_edges[row_edges].tolist())):
            laid = conversations[number]
            if not laid.quoted and spelled[low:high] == chunk.utf8[number]:
                exact.append(number)
                learnt += [low + at for at in _learnt_bytes(laid)]
        mask, edges = _touched(token_edges, np.array(learnt, np.int64).reshape(-1, 2)), row_edges.tolist()
        return {n: (ids[edges[n] : edges[n + 1]], mask[edges[n] : edges[n + 1]]) for n in exact}


def _learnt_bytes(laid: Laid) -> list[int]:
    """The start and the stop of each learnt span in turn, counted in bytes."""
    found, text, char, byte = [], laid.text, 0, 0
    for start, stop in laid.learnt:
        if start < char:  # Markers that are nested overlap.
            char = byte = 0
        low = byte + len(text[char:start].encode())
        char, byte = stop, low + len(text[start:stop].encode())
        found += [low, byte]
    return found


def _touched(token_edges: Numbers, spans: Numbers) -> NDArray[np.bool_]:
    """(tokens,) whether each has a byte in any of the spans, which are (spans, 2)."""
    starts, stops = spans[spans[:, 0] < spans[:, 1]].T
    first, after = np.searchsorted(token_edges, starts, "right") - 1, np.searchsorted(token_edges, stops)
    opened = np.bincount(first, minlength=len(token_edges)) - np.bincount(after, minlength=len(token_edges))
    return np.cumsum(opened[:-1]) > 0
