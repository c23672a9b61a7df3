"""Encoding a corpus in bounded chunks, to the ids that each document would get if encoded whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle

import numpy as np

from lmexplore.corpus.streaming.chunks import Chunk, JoinedBlocks, chunks
from lmexplore.corpus.streaming.shards import Shard
from lmexplore.support import ragged
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers
from lmexplore.support.workers import in_threads
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines import Engine, Ids, chunk_scale, engine_for
from lmexplore.tokenization.engines.reference import inputs, replaced, rows_of


@dataclass(frozen=True, eq=False)
class Encoded:
    """One chunk, encoded by one tokenizer."""

    tokenizer: Backend
    chunk: Chunk
    joined: JoinedBlocks
    ids: Ids  # (tokens,)
    counts: Numbers  # (blocks,) the tokens that start in each

    @cached_property
    def token_edges(self) -> Numbers:
        """Where each of `joined.texts` starts in `ids`, and then where the last one ends."""
        return ragged.edges(self.counts)[self.joined.edges]


def encode_shard(
    tokenizers: Sequence[Backend], shard: Shard, report: Report, phase: str
) -> Iterator[tuple[int, Encoded]]:
    """Each chunk encoded by each tokenizer in turn, with that tokenizer's index. The text is read only once.

    The engines work a chunk ahead, in threads, while the next is read and the caller works on the last.
    """
    total, done = shard.weight, 0
    report(phase, 0, total)
    engines = [engine_for(tokenizer, shard.n_chars) for tokenizer in tokenizers]
    crosses = [test for tokenizer in tokenizers for test in tokenizer.crosses]
    safe = max(tokenizer.corpus_cut for tokenizer in tokenizers)
    jobs = (
        partial(_encode, tokenizer, engine, chunk, chunk.joined(tokenizer.corpus_cut))
        for chunk in chunks(shard.pieces, safe, crosses, chunk_scale(engines, shard.n_chars))
        for tokenizer, engine in zip(tokenizers, engines, strict=True)
    )
    # With as many jobs ahead as there are engines, none is given a chunk before it has finished its last.
    results = in_threads(jobs, ahead=len(engines), while_waiting=lambda: report(phase, done, total))
    for index, encoded in zip(cycle(range(len(engines))), results):
        report(phase, done, total)
        yield index, encoded
        if index == len(engines) - 1:
            done += int(encoded.chunk.lengths.sum() + (encoded.chunk.offsets == 0).sum())  # a document weighs one more
    report(phase, total, total)


def _encode(tokenizer: Backend, engine: Engine, chunk: Chunk, joined: JoinedBlocks) -> Encoded:
    ids, counts = engine(joined)
    if not joined.of_several:
        return Encoded(tokenizer, chunk, joined, ids, counts)
    edges, block_counts, unspelled = ragged.edges(counts), np.repeat(counts, np.diff(joined.edges)), []
    for text in joined.of_several:
        blocks = joined.blocks_of(text)
        if (found := _counts_by_bytes(tokenizer, ids[edges[text] : edges[text + 1]], chunk, blocks)) is None:
            unspelled.append(text)
        else:
            block_counts[blocks] = found
    if unspelled:  # Then it takes offsets to tell in which block a token starts, and only the reference gives those.
        given = inputs(tokenizer, joined, joined.texts)
        encodings = tokenizer.encodings([given[text] for text in unspelled], offsets=True)
        ids, _ = replaced((ids, counts), unspelled, rows_of(encodings))
        for text, encoding in zip(unspelled, encodings, strict=True):
            starts, blocks = np.array([start for start, _ in encoding.offsets], np.int64), joined.blocks_of(text)
            starts[1:] += len(joined.texts[text]) - len(given[text])  # the first token has the space that was dropped
            block_counts[blocks] = _counts_in_blocks(starts, chunk.lengths[blocks])
    return Encoded(tokenizer, chunk, joined, ids, block_counts)


def _counts_by_bytes(tokenizer: Backend, ids: Ids, chunk: Chunk, blocks: slice) -> Numbers | None:
    """How many of the ids start in each of these blocks. None unless their pieces spell the blocks' text."""
    utf8 = [*map(str.encode, chunk.texts[blocks])]
    if tokenizer.writes_first_space and not chunk.offsets[blocks.start]:
        utf8[0] = b" " + utf8[0]
    (pieces, token_edges), (text, block_edges) = tokenizer.vocabulary.spelled(ids), ragged.joined(utf8)
    return _counts_in_blocks(token_edges[:-1], np.diff(block_edges)) if np.array_equal(pieces, text) else None


def _counts_in_blocks(token_starts: Numbers, block_sizes: Numbers) -> Numbers:
    return np.diff([0, *np.searchsorted(token_starts, np.cumsum(block_sizes[:-1])), len(token_starts)])
