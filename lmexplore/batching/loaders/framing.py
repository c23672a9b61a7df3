"""What each document becomes in a row: bos, its tokens and eos, and which of those are targets."""

from typing import NamedTuple

import numpy as np

from lmexplore.batching.stream import Stream, slices
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.tokenizer import Tokenizer


class Framing(NamedTuple):
    """Each field is (documents,). A truncated document keeps the start of what is described here."""

    starts: Numbers  # where its own tokens start in the split's ids
    bos: Numbers  # 1 if a bos is put before them, else 0
    tokens: Numbers  # the number of its own tokens
    eos: Numbers  # 1 if an eos is put after them, else 0

    @property
    def lengths(self) -> Numbers:
        """The ids of each document before it is padded or truncated. All but the first can be targets."""
        return self.bos + self.tokens + self.eos

    def take(self, documents: Numbers | slice) -> "Framing":
        return Framing(*(field[documents] for field in self))


class Targets(NamedTuple):
    """Each field is (documents,)."""

    counts: Numbers  # how many targets the whole document has
    least_block: Numbers  # the smallest block_size that keeps one of them, if it has any

    def kept(self, block_size: int) -> Numbers:
        """The documents that still have a target when they are cut to a row. The others would make the loss NaN."""
        return np.flatnonzero((self.counts > 0) & (self.least_block <= block_size))


def frame_documents(stream: Stream, tokenizer: Tokenizer) -> Framing:
    """A chat gets no bos or eos, since its template wrote them. Nor does the end at which a split cut a document."""
    starts, stops = stream.token_bounds(0, stream.n_documents)
    is_plain = stream.mask is None
    bos = np.full_like(starts, is_plain and tokenizer.bos_id is not None)
    eos = np.full_like(starts, is_plain and tokenizer.eos_id is not None)
    if stream.starts_inside:
        bos[0] = 0
    if stream.ends_inside:
        eos[-1] = 0
    return Framing(starts, bos, stops - starts, eos)


def find_targets(stream: Stream, framing: Framing) -> Targets:
    if stream.mask is None:
        return Targets((framing.lengths - 1).clip(0), np.ones_like(framing.starts))
    counts, least_block = np.zeros_like(framing.starts), np.zeros_like(framing.starts)
    for at, mask in slices(stream.mask):  # This way, a mapped mask is never in memory all at once.
        learnt = np.flatnonzero(mask) + at
        low, high = learnt.searchsorted(framing.starts + 1), learnt.searchsorted(framing.starts + framing.tokens)
        is_first = (counts == 0) & (low < high)
        least_block[is_first] = learnt[low[is_first]] - framing.starts[is_first]
        counts += (high - low).clip(0)
    return Targets(counts, least_block)
