"""Measures a split's ids in bytes of text, so that every tokenizer can be given the same sample of it."""

import numpy as np

from lmexplore.analysis.comparison.strata import BLOCK_BYTES, MOST_BLOCKS
from lmexplore.batching.stream import Stream
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.tokenizer import Tokenizer

_IDS_PER_MARK = 1 << 12  # The index records a byte offset, called a mark, once for every so many ids.
_IDS_AT_ONCE = 1 << 20  # A mapped file is read this many ids at a time.
_MOST_EXCERPTS = 64
_LEAST_EXCERPT_BYTES = 1000


class ByteIndex:
    """Finds the token at a given byte of a split. It is built in one pass over the ids.

    `n_bytes` is the size of the split's text. `token_bytes` is the total size of its tokens, without special ones. The
    two are equal unless the tokenizer lost or changed text.
    """

    def __init__(self, stream: Stream, tokenizer: Tokenizer, report: Report) -> None:
        backend = inner(tokenizer)
        self._ids = ids = stream.ids
        self._lengths = np.fromiter(map(len, backend.vocabulary.pieces), np.int64)  # (vocab_size,) in bytes
        self._lengths[list(backend.special_ids)] = 0
        bytes_between_marks = [np.zeros(1, np.int64)]
        for at in range(0, len(ids), _IDS_AT_ONCE):
            report("measuring the text", at, len(ids))
            lengths = self._lengths.take(ids[at : at + _IDS_AT_ONCE])
            bytes_between_marks.append(np.add.reduceat(lengths, np.arange(0, len(lengths), _IDS_PER_MARK)))
        self._marks = np.cumsum(np.concatenate(bytes_between_marks))
        self.token_bytes = int(self._marks[-1])
        self.n_bytes = stream.n_bytes or max(self.token_bytes, 1)  # A bare folder does not record its text's size.

    def take(self, n_bytes: int) -> tuple[Numbers, float]:
        """The ids of about `n_bytes` of the text, and the exact number of bytes that they stand for.

        The sample is made of evenly spaced excerpts, since a corpus is often sorted by source or by language.
        """
        if n_bytes >= self.n_bytes or not self.token_bytes:
            return self._ids.astype(np.int64), self.n_bytes
        n_excerpts = int(np.clip(n_bytes // _LEAST_EXCERPT_BYTES, 1, _MOST_EXCERPTS))
        scale = self.token_bytes / self.n_bytes  # from bytes of text to bytes of tokens
        length = n_bytes * scale / n_excerpts
        starts = (self.token_bytes * number // n_excerpts for number in range(n_excerpts))
        excerpts = [self._ids[self._position_at(start) : self._position_at(start + length)] for start in starts]
        ids = np.concatenate(excerpts).astype(np.int64)
        return ids, max(int(self._lengths[ids].sum()), 1) / scale

    def block_cuts(self) -> list[int]:
        """Where to cut the ids into equal blocks of text, which are the same for every tokenizer to within a token."""
        n_blocks = min(round(self.n_bytes / BLOCK_BYTES), MOST_BLOCKS)
        return [self._position_at(self.token_bytes * number // n_blocks) for number in range(1, n_blocks)]

    def _position_at(self, offset: float) -> int:
        """How many ids it takes, from the start of the split, to cover `offset` bytes."""
        if offset <= 0:
            return 0
        mark = int(np.searchsorted(self._marks, offset)) - 1
        first = mark * _IDS_PER_MARK
        ends = self._marks[mark] + np.cumsum(self._lengths[self._ids[first : first + _IDS_PER_MARK]])
        return first + int(np.searchsorted(ends, offset)) + 1
