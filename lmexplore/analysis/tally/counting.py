"""Count one shard of a corpus: encode it chunk by chunk, and tally each tokenizer on each group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lmexplore.analysis.tally.tally import GroupResult, RunningTotal, Tally, count_ids
from lmexplore.corpus.streaming.chunks import Chunk
from lmexplore.corpus.streaming.shards import Shard
from lmexplore.corpus.streaming.words import code_points
from lmexplore.support import ragged
from lmexplore.support.progress import Report, silent
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization import fingerprint
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines.bulk import Encoded, encode_shard
from lmexplore.tokenization.round_trip.failures import blocks_to_check, failures_in
from lmexplore.tokenization.spelled_specials import spellings_in

ByGroup = dict[int, GroupResult]  # one tokenizer's results, by the number of the group

# U+3000 is the last whitespace character, so the entry after it stands for all the rest.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])


@dataclass(frozen=True)
class GroupText:
    """One group's text in one chunk. These counts are the same for every tokenizer, so they are taken once."""

    blocks: Numbers  # the positions of the group's blocks in the chunk
    block_bytes: Numbers
    block_documents: Numbers
    n_chars: int
    n_words: int
    sample: fingerprint.Hashes


def count_shard(
    tokenizers: Sequence[Backend],
    shard: Shard,
    group_of: Numbers,
    max_failures: int,
    report: Report = silent,
    phase: str = "",
) -> list[ByGroup]:
    """Return each tokenizer's results. `group_of` covers only the shard's documents; `max_failures` is per group."""
    totals = [defaultdict[int, RunningTotal](partial(RunningTotal, each, max_failures)) for each in tokenizers]
    first_document = shard.documents.start
    previous_char = "x"  # a shard that starts inside a document always starts after a letter or digit
    for index, encoded in encode_shard(tokenizers, shard, report, phase):
        chunk, running = encoded.chunk, totals[index]

        # 1. Count the text. A chunk comes once for each tokenizer in turn, so do this only when it first comes.
        if index == 0:
            texts = _count_text(chunk, group_of[chunk.documents - first_document], previous_char)
            previous_char = chunk.texts[-1][-1:]

        # 2. Count the tokens, and the spellings of special tokens.
        for group, tally in _count_tokens(encoded, texts).items():
            running[group].add_tally(tally)
            running[group].add_spellings(spellings_in(encoded.tokenizer, chunk, texts[group].blocks.tolist()))

        # 3. Check the round trip, unless every group here has enough failures already.
        if any(running[group].complete for group in texts):
            for block in blocks_to_check(encoded):
                group = int(group_of[block.document - first_document])
                running[group].add_failures(failures_in(encoded.tokenizer, block))
    return [{group: total.result() for group, total in running.items()} for running in totals]


def _count_text(chunk: Chunk, block_groups: Numbers, previous_char: str) -> dict[int, GroupText]:
    """Count the text of each group in the chunk. `block_groups` gives each block's group."""
    words = _count_words(chunk, previous_char)
    order = np.argsort(block_groups, kind="stable")
    groups, starts = np.unique(block_groups[order], return_index=True)
    counts = {}
    for group, blocks in zip(groups.tolist(), np.split(order, starts[1:]), strict=True):
        utf8 = b"\n".join(map(chunk.utf8.__getitem__, blocks.tolist()))
        counts[group] = GroupText(
            blocks=blocks,
            block_bytes=chunk.sizes[blocks],
            block_documents=chunk.documents[blocks],
            n_chars=int(chunk.lengths[blocks].sum()),
            n_words=int(words[blocks].sum()),
            sample=fingerprint.smallest(fingerprint.hashes(utf8)),
        )
    return counts


def _count_words(chunk: Chunk, previous_char: str) -> Numbers:
    """(blocks,) the words that start in each block. `previous_char` is the last character before the chunk."""
    is_space = _IS_SPACE.take(code_points("".join([previous_char or " ", *chunk.texts])), mode="clip")
    after_space, edges = is_space[:-1].copy(), ragged.edges(chunk.lengths)
    after_space[edges[:-1][(chunk.offsets == 0) & (chunk.lengths > 0)]] = True  # a document's start
    return np.diff(np.searchsorted(np.flatnonzero(after_space & ~is_space[1:]), edges))


def _count_tokens(encoded: Encoded, texts: dict[int, GroupText]) -> dict[int, Tally]:
    """Tally each group in the chunk."""
    vocab_size = encoded.tokenizer.vocab_size
    block_starts = ragged.edges(encoded.counts)
    tallies = {}
    for group, text in texts.items():
        block_tokens = encoded.counts[text.blocks]
        tokens = encoded.ids if len(texts) == 1 else ragged.gather(encoded.ids, block_starts[text.blocks], block_tokens)
        ids, uses = count_ids(tokens, vocab_size)
        tallies[group] = Tally(
            vocab_size=vocab_size,
            ids=ids,
            uses=uses,
            block_bytes=text.block_bytes,
            block_tokens=block_tokens,
            block_documents=text.block_documents,
            n_chars=text.n_chars,
            n_words=text.n_words,
            sample=text.sample,
        )
    return tallies
