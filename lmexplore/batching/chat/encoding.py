"""Encodes a split's conversations into a Stream of ids with a mask, a batch of them at a time."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmexplore.batching import encoding
from lmexplore.batching.stream import MappedArray, MemoryArray, StoredArray, Stream, id_type
from lmexplore.corpus.formats.chats.conversation import Conversation
from lmexplore.corpus.places import place
from lmexplore.corpus.selection import Selection
from lmexplore.support.errors import Error
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers, edges
from lmexplore.support.scratch import Scratch, scratch_errors
from lmexplore.support.workers import in_order
from lmexplore.tokenization.chat.bulk import BulkEncoder
from lmexplore.tokenization.chat.encoder import ChatEncoder, Remarks

BATCH_CHARS = 400_000  # The engine's offsets take about 100 bytes for each token.


class _Batch(NamedTuple):
    ids: NDArray[Any]
    mask: bytes
    lengths: Numbers  # (conversations,)
    remarks: Remarks


class _Refused(Error):
    """Carries a conversation's number and a message out of a worker, which cannot name the place."""


def encode_chats(
    encoder: ChatEncoder, corpus: Selection, name: str, strict: bool, executor: Executor | None, report: Report
) -> tuple[Stream, Remarks]:
    """Encode the split called `name`. The ids and the mask of a large one go to temporary files."""
    if corpus.n_chats < len(corpus):
        raise Error(
            f"The {name} split has {len(corpus) - corpus.n_chats:,} of {len(corpus):,} documents that are plain text, "
            "and the dataset has chats too. Make a TokenDataset of each kind."
        )
    scratch = Scratch() if corpus.n_chars > encoding.IN_MEMORY_CHARS // 4 else None  # A template adds to the text.
    types = {f"{name}.bin": id_type(encoder.tokenizer.vocab_size), f"{name}.mask": np.dtype(bool)}
    encode = partial(_encode_apart, encoder) if executor else partial(_encode, BulkEncoder(encoder, corpus.n_chars))
    jobs = ((partial(encode, first, chats, strict), len(chats)) for first, chats in _batches(corpus))
    try:
        with ExitStack() as stack:
            files: list[IO[bytes]] = [io.BytesIO() for _ in types]
            if scratch:
                stack.enter_context(scratch_errors(scratch.folder))
                files = [stack.enter_context((scratch.folder / each).open("wb")) for each in types]
            run = partial(in_order, executor) if executor else _one_by_one
            lengths, remarks = _write(stack.enter_context(closing(run(jobs, len(corpus), report, name))), *files)
        ids, mask = (_stored(file, *each, scratch) for file, each in zip(files, types.items(), strict=True))
    except BaseException as error:
        if scratch:  # A notebook keeps the traceback, and with it the folder.
            scratch.remove()
        if isinstance(error, _Refused):
            raise Error(f"{place(corpus, error.args[0], 0)}: {error.args[1]}") from None
        raise
    return Stream(ids, MemoryArray(edges(lengths)), None, False, False, corpus.n_bytes, None, mask), remarks


def _batches(corpus: Selection) -> Iterator[tuple[int, list[str]]]:
    """The conversations as JSON, with the number of each batch's first."""
    first, size = 0, 0
    chats: list[str] = []
    for piece in corpus.between((0, 0), (len(corpus), 0)):
        assert piece.chat
        chats.append(piece.chat)
        size += len(piece.chat)
        if size >= BATCH_CHARS or piece.document == len(corpus) - 1:
            yield first, chats
            first, chats, size = first + len(chats), [], 0


def _one_by_one(jobs: Iterable[tuple[Callable[[], _Batch], int]], total: int, report: Report, phase: str) -> Any:
    done = 0
    for job, weight in jobs:
        report(phase, done, total)
        yield job()
        done += weight
    report(phase, total, total)


def _encode_apart(encoder: ChatEncoder, first: int, chats: list[str], strict: bool) -> _Batch:
    """A worker's job, which shares no engine with another."""
    return _encode(BulkEncoder(encoder, sum(map(len, chats))), first, chats, strict)


def _encode(bulk: BulkEncoder, first: int, chats: list[str], strict: bool) -> _Batch:
    encoder, laid = bulk.encoder, []
    for number, chat in enumerate(chats, first):
        try:
            laid.append(encoder.lay_out(Conversation.from_json(chat)))
        except Error as error:
            raise _Refused(number, str(error)) from None
    tokenizer, (rows, masks) = encoder.tokenizer, zip(*bulk.encode(laid), strict=True)
    for number, (conversation, row) in enumerate(zip(laid, rows, strict=True) if strict else (), first):
        if tokenizer.decode(row.tolist()) != conversation.text:
            way_out = "Use a lossless tokenizer such as 'bpe', or leave out strict=True."
            raise _Refused(number, f"{tokenizer.name} cannot represent this conversation. {way_out}")
    ids = np.concatenate(rows).astype(id_type(tokenizer.vocab_size))
    return _Batch(ids, b"".join(masks), np.array([*map(len, rows)], np.int64), encoder.remarks(laid))


def _write(batches: Iterable[_Batch], ids: IO[bytes], mask: IO[bytes]) -> tuple[Numbers, Remarks]:
    lengths, remarks = [], Remarks(Counter())
    for batch in batches:
        ids.write(batch.ids.data)
        mask.write(batch.mask)
        lengths.append(batch.lengths)
        remarks += batch.remarks
    return np.concatenate(lengths), remarks


def _stored(file: IO[bytes], name: str, dtype: np.dtype[Any], scratch: Scratch | None) -> StoredArray:
    if isinstance(file, io.BytesIO):
        return MemoryArray(np.frombuffer(file.getvalue(), dtype))
    assert scratch
    return MappedArray(scratch.folder / name, dtype, owner=scratch)
