"""Encoding a corpus in bounded chunks, to the ids that each document would get if encoded whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmexplore.corpus.streaming.chunks import Chunk, JoinedBlocks, chunks
from lmexplore.corpus.streaming.shards import Shard
from lmexplore.support import ragged
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines import Engine, Ids, engine_for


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
    """Each chunk encoded by each tokenizer in turn, with that tokenizer's index. The text is read only once."""
    total, done = shard.weight, 0
    report(phase, 0, total)
    engines = [engine_for(tokenizer, shard.n_chars) for tokenizer in tokenizers]
    crosses = [test for tokenizer in tokenizers for test in tokenizer.crosses]
    for chunk in chunks(shard.pieces, max(tokenizer.safe_cut for tokenizer in tokenizers), crosses):
        for index, (tokenizer, engine) in enumerate(zip(tokenizers, engines, strict=True)):
            report(phase, done, total)
            yield index, _encode(tokenizer, engine, chunk)
        done += int(chunk.lengths.sum() + (chunk.offsets == 0).sum())  # each document weighs one more
    report(phase, total, total)


def _encode(tokenizer: Backend, engine: Engine, chunk: Chunk) -> Encoded:
    joined = chunk.joined(tokenizer.safe_cut)
    ids, counts = engine(joined)
    if not joined.of_several:
        return Encoded(tokenizer, chunk, joined, ids, counts)
    # The engine skipped the joined blocks. It takes offsets to tell in which of those blocks a token starts, and only
    # the reference gives offsets. So they are encoded here, and their ids are spliced in among the engine's.
    first_ids, *later_ids = np.split(ids, ragged.edges(counts)[joined.of_several])
    all_ids, block_counts = [first_ids], np.repeat(counts, np.diff(joined.edges))
    encodings = tokenizer.encodings([joined.texts[index] for index in joined.of_several], offsets=True)
    for index, encoding, following_ids in zip(joined.of_several, encodings, later_ids, strict=True):
        first, stop = joined.edges[index : index + 2]  # in blocks
        token_starts = [start for start, _ in encoding.offsets]
        tokens_before = np.searchsorted(token_starts, np.cumsum(chunk.lengths[first : stop - 1]))
        block_counts[first:stop] = np.diff([0, *tokens_before, len(encoding)])
        all_ids += [np.array(encoding.ids, np.uint32), following_ids]
    return Encoded(tokenizer, chunk, joined, np.concatenate(all_ids), block_counts)
