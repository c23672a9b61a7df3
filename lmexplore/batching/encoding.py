"""Encodes a split's text into a Stream of ids, and into a SourceMap that leads from a token back to the text."""

import io
import shutil
import uuid
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from lmexplore.batching.stream import MappedArray, MemoryArray, Stream, id_type
from lmexplore.corpus.places import with_places
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.shards import Shard, one_shard, shards
from lmexplore.support.errors import Error, quote
from lmexplore.support.progress import Report, silent
from lmexplore.support.ragged import Numbers
from lmexplore.support.scratch import Scratch, scratch_errors
from lmexplore.support.workers import in_order
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines.bulk import Encoded, encode_shard
from lmexplore.tokenization.round_trip.failures import Failure, failures
from lmexplore.tokenization.spelled_specials import Spellings, spellings_in

IN_MEMORY_CHARS = 32_000_000  # The ids of a longer split go to a temporary file.
LONG_BLOCK_CHARS = 1 << 17  # A longer block would take too long to encode again when a user asks for a row's source.


@dataclass(frozen=True, eq=False)
class SourceMap:
    """Where each block of a text lies, among the ids and in its document. Blocks that were joined count as one."""

    n_tokens: int  # in all the blocks, with each eos
    token: Numbers  # (blocks,) the position of its first token
    document: Numbers  # (blocks,)
    start: Numbers  # (blocks,) its first character in that document
    stop: Numbers  # (blocks,) the character after its last
    spans: dict[int, Numbers]  # for long blocks only, by number: (tokens, 2) the characters that each token covers
    spellings: Spellings  # of special tokens in the text, if they were counted

    def block_at(self, token: int) -> int:
        """The block that holds the token at this position. An eos belongs to the block before it."""
        return int(np.searchsorted(self.token, token, side="right")) - 1


class _Loss(Error):
    """Carries a Failure out of a worker, which has only a shard and so cannot name the place."""


@dataclass(frozen=True)
class _Encoder:
    """Writes the ids of a shard to a file. It is pickled and sent to the workers, if there are any."""

    tokenizer: Backend
    split: str
    eos: int | None
    strict: bool
    keeps_spans: bool  # False for a large split, since spans take eight times the memory of the ids
    counts_spellings: bool

    def write(self, shard: Shard, file: IO[bytes], report: Report) -> SourceMap:
        chunks = encode_shard([self.tokenizer], shard, report, self.split)
        return _concatenate([self._write_chunk(encoded, file) for _, encoded in chunks], self.tokenizer)

    def write_shard_file(self, shard: Shard, folder: Path) -> tuple[Path, SourceMap]:
        """One worker's job. The name is random, so a second attempt never opens the file of one that was killed."""
        path = folder / f"{uuid.uuid4().hex}.shard"
        with scratch_errors(folder), path.open("wb") as file:
            return path, self.write(shard, file, silent)

    def _write_chunk(self, encoded: Encoded, file: IO[bytes]) -> SourceMap:
        if self.strict and (failure := next(failures(encoded), None)):
            raise _Loss(failure)
        chunk = encoded.chunk
        # For each group of joined blocks: its first and last block, and where its tokens start and stop.
        first, last = encoded.joined.edges[:-1], encoded.joined.edges[1:] - 1
        token_starts, token_stops = encoded.token_edges[:-1], encoded.token_edges[1:]

        ids = encoded.ids.astype(id_type(self.tokenizer.vocab_size))
        if self.eos is not None:
            ends_document = chunk.ends[last]
            ids = np.insert(ids, token_stops[ends_document], self.eos)
            eos_before = np.cumsum(ends_document) - ends_document
            token_starts = token_starts + eos_before
        file.write(ids.data)

        start, stop = chunk.offsets[first], (chunk.offsets + chunk.lengths)[last]
        spans = self._spans_of_long_blocks(encoded, stop - start) if self.keeps_spans else {}
        spellings = spellings_in(self.tokenizer, chunk) if self.counts_spellings else Spellings()
        return SourceMap(len(ids), token_starts, chunk.documents[first], start, stop, spans, spellings)

    def _spans_of_long_blocks(self, encoded: Encoded, lengths: Numbers) -> dict[int, Numbers]:
        found = {}
        for block in np.flatnonzero(lengths > LONG_BLOCK_CHARS).tolist():
            _, spans = self.tokenizer.spans(encoded.joined.texts[block], encoded.joined.continues[block])
            found[block] = np.array(spans, np.int64)
        return found


def encode_split(
    tokenizer: Backend,
    corpus: Selection,
    name: str,
    eos: int | None,
    strict: bool,
    counts_spellings: bool,
    executor: Executor | None,
    report: Report,
) -> tuple[Stream, SourceMap]:
    """Encode the split called `name`. If `eos` is an id, it is put after each document."""
    is_small = corpus.n_chars <= IN_MEMORY_CHARS
    encoder = _Encoder(tokenizer, name, eos, strict, keeps_spans=is_small, counts_spellings=counts_spellings)
    ids: MemoryArray | MappedArray
    try:
        if is_small and executor is None:
            ids, source_map = _encode_to_memory(encoder, corpus, report)
        else:
            ids, source_map = _encode_to_file(encoder, corpus, executor, report)
    except _Loss as loss:
        raise _loss_error(tokenizer, name, *with_places(corpus, [loss.args[0]])) from None
    document_starts = source_map.token[source_map.start == 0]
    offsets = MemoryArray(np.append(document_starts, source_map.n_tokens))
    starts_inside, ends_inside = _cut_ends(corpus)
    return Stream(ids, offsets, eos, starts_inside, ends_inside, corpus.n_bytes), source_map


def _cut_ends(corpus: Selection) -> tuple[bool, bool]:
    """Whether a split cut off the start of the first document, and whether it cut off the end of the last."""
    first, last = int(corpus.numbers[0]), int(corpus.numbers[-1])
    start, _ = corpus.kept(first)
    _, stop = corpus.kept(last)
    return start > 0, stop < int(corpus.origin.index().chars[last])


def _encode_to_memory(encoder: _Encoder, corpus: Selection, report: Report) -> tuple[MemoryArray, SourceMap]:
    buffer = io.BytesIO()
    source_map = encoder.write(one_shard(corpus), buffer, report)
    return MemoryArray(np.frombuffer(buffer.getvalue(), id_type(encoder.tokenizer.vocab_size))), source_map


def _encode_to_file(
    encoder: _Encoder, corpus: Selection, executor: Executor | None, report: Report
) -> tuple[MappedArray, SourceMap]:
    scratch = Scratch()
    path = scratch.folder / f"{encoder.split}.bin"
    try:
        with scratch_errors(scratch.folder), path.open("wb") as file:
            if executor is None:
                source_map = encoder.write(one_shard(corpus), file, report)
            else:
                source_map = _encode_in_parallel(encoder, corpus, executor, file, report)
        return MappedArray(path, id_type(encoder.tokenizer.vocab_size), owner=scratch), source_map
    except BaseException:
        # A notebook keeps the traceback, which refers to `scratch`, so garbage collection would not remove the folder.
        scratch.remove()
        raise


def _encode_in_parallel(
    encoder: _Encoder, corpus: Selection, executor: Executor, file: IO[bytes], report: Report
) -> SourceMap:
    """Each worker writes a file of its own beside `file`. They are appended to it in order, and deleted."""
    folder = Path(file.name).parent
    jobs = (
        (partial(encoder.write_shard_file, shard, folder), shard.weight)
        for shard in shards(corpus, encoder.tokenizer.corpus_cut)
    )
    source_maps = []
    with closing(in_order(executor, jobs, one_shard(corpus).weight, report, encoder.split)) as results:
        for path, source_map in results:
            with path.open("rb") as shard_file:
                shutil.copyfileobj(shard_file, file, 1 << 22)
            path.unlink()
            source_maps.append(source_map)
    for abandoned in folder.glob("*.shard"):
        abandoned.unlink(missing_ok=True)
    return _concatenate(source_maps, encoder.tokenizer)


def _concatenate(source_maps: list[SourceMap], tokenizer: Backend) -> SourceMap:
    """One map for texts that follow each other. Each of the given maps counts its tokens and blocks from 0."""
    token = np.concatenate([each.token for each in source_maps])
    spans: dict[int, Numbers] = {}
    spellings, n_tokens, n_blocks = Spellings(), 0, 0
    for each in source_maps:
        token[n_blocks : n_blocks + len(each.token)] += n_tokens
        spans |= {n_blocks + block: its_spans for block, its_spans in each.spans.items()}
        spellings = spellings.followed_by(each.spellings, tokenizer)
        n_tokens += each.n_tokens
        n_blocks += len(each.token)
    document = np.concatenate([each.document for each in source_maps])
    start = np.concatenate([each.start for each in source_maps])
    stop = np.concatenate([each.stop for each in source_maps])
    return SourceMap(n_tokens, token, document, start, stop, spans, spellings)


def _loss_error(tokenizer: Backend, split: str, failure: Failure) -> Error:
    return Error(
        f"{tokenizer.name} cannot represent the {split} split: in {failure.place}, "
        f"{quote(failure.expected)} comes back as {quote(failure.got)} ({failure.cause}). "
        f"Use a lossless tokenizer such as 'bpe', or leave out strict=True; tokenizer.round_trip(splits.{split}) "
        "lists the places."
    )
