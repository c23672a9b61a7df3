"""Gathers blocks into chunks. A chunk is the blocks that are encoded in one call.

A chunk caches what depends on its text alone, so that it is worked out only once for several tokenizers.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from lmexplore.corpus.reading import Piece
from lmexplore.corpus.streaming.blocks import Block, Crosses, Cut, safe_blocks
from lmexplore.corpus.streaming.words import Words, words_of
from lmexplore.support.ragged import Bytes, Numbers

CHUNK_CHARS = 1 << 19  # the slowest engine takes a fraction of a second for this, so Cancel is prompt
_BLOCK_COST = 32  # characters that are added for each text, so that a chunk of tiny documents stays small too
_ASCII = bytes(range(128))


class Chunk:
    """Blocks, with each of their fields gathered into an array."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        texts, documents, offsets, cuts, ends = zip(*blocks, strict=True)
        self.texts: tuple[str, ...] = texts
        # Each of these is (blocks,).
        self.documents, self.offsets, self.cuts, self.ends = map(np.array, (documents, offsets, cuts, ends))
        self.lengths = np.array(list(map(len, texts)))
        self._joined: dict[Cut, JoinedBlocks] = {}

    @cached_property
    def utf8(self) -> list[bytes]:
        return list(map(str.encode, self.texts))

    @cached_property
    def all_bytes(self) -> Bytes:
        """The blocks' UTF-8, end to end."""
        return np.frombuffer(b"".join(self.utf8), np.uint8)

    @cached_property
    def sizes(self) -> Numbers:
        """Each block's size in bytes."""
        return np.array(list(map(len, self.utf8)))

    def joined(self, safe: Cut) -> "JoinedBlocks":
        if safe not in self._joined:
            self._joined[safe] = JoinedBlocks(self, safe)
        return self._joined[safe]


class JoinedBlocks:
    """A chunk as the texts that a tokenizer may encode apart. Blocks are joined across each cut worse than `safe`."""

    def __init__(self, chunk: Chunk, safe: Cut) -> None:
        self._safe = safe
        # (texts + 1,) text t is made of the blocks from edges[t] up to edges[t + 1].
        self.edges: Numbers = np.flatnonzero(np.concatenate([[True], chunk.cuts >= safe]))
        # The indices of the texts that are made of more than one block.
        self.of_several: list[int] = np.flatnonzero(np.diff(self.edges) > 1).tolist()
        self.continues: list[bool] = (chunk.offsets[self.edges[:-1]] > 0).tolist()  # each text, if it follows a cut
        self.texts = chunk.texts
        if self.of_several:
            self.texts = tuple("".join(chunk.texts[low:high]) for low, high in pairwise(self.edges.tolist()))
        # The same as `texts`, but with "" for each text that is made of several blocks.
        self.single_blocks = list(self.texts)
        for index in self.of_several:
            self.single_blocks[index] = ""

    def blocks_of(self, text: int) -> slice:
        return slice(*self.edges[text : text + 2])

    @cached_property
    def words(self) -> Words:
        return words_of(self.single_blocks, self._safe)

    @cached_property
    def beyond_ascii(self) -> dict[int, str]:
        """By its index, the characters other than ASCII of each text that has any."""
        chosen = ((index, text) for index, text in enumerate(self.texts) if not text.isascii())
        return {index: text.encode().translate(None, _ASCII).decode() for index, text in chosen}


def chunks(pieces: Iterable[Piece], safe: Cut, crosses: Sequence[Crosses] = (), scale: int = 1) -> Iterator[Chunk]:
    """Chunks of about `scale` times CHUNK_CHARS characters. Each ends at a cut that is at least as good as `safe`."""
    pending: list[Block] = []
    size = 0
    for to_join in safe_blocks(pieces, safe, crosses):
        pending += to_join
        first, last = to_join[0], to_join[-1]
        size += last.offset + len(last.text) - first.offset + _BLOCK_COST
        if size >= scale * CHUNK_CHARS:
            yield Chunk(pending)
            pending, size = [], 0
    if pending:
        yield Chunk(pending)
