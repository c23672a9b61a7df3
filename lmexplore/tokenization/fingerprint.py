"""A small sample of a text's sentences, to tell later whether a tokenizer is being scored on its training text.

The sample is the smallest CRC-32 hashes of the text's lines and sentences. Take a sentence of another text whose hash
is no larger than the largest in the sample: it was in the training text exactly if it is in the sample. So those
sentences give an unbiased estimate of the overlap.
"""

import base64
import hashlib
import zlib

import numpy as np
from numpy.typing import NDArray

from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.corpus.streaming.chunks import chunks
from lmexplore.support.progress import Report
from lmexplore.tokenization.spec.metadata import Training

SAMPLE_SIZE = 2048
_LEAST_BYTES = 24  # shorter lines, such as a speaker's name, recur in any honest split
_LEAST_EVIDENCE = 8  # sentences

Hashes = NDArray[np.uint32]


def training_record(corpus: Selection, report: Report) -> Training:
    """What a tokenizer keeps of the text that it learned from."""
    digest, sample, done = hashlib.sha256(), smallest(), 0
    for chunk in chunks(corpus.pieces(), Cut.ANYWHERE):
        report("reading", done, corpus.n_chars)
        done += int(chunk.lengths.sum())
        data = b"\n".join([*chunk.utf8, b""])  # a line end after each block, as `compare` hashes it
        digest.update(data)
        sample = smallest(sample, hashes(data))
    return Training(corpus.name, corpus.n_bytes, digest.hexdigest(), pack(sample))


def hashes(text: bytes) -> Hashes:
    """A hash for each line or sentence that is long enough."""
    data = np.frombuffer(text, np.uint8).copy()
    data[:-1][(data[:-1] == ord(".")) & (data[1:] == ord(" "))] = ord("\n")  # bytes.replace is seven times slower
    sentences = map(bytes.strip, data.tobytes().replace("。".encode(), b"\n").split(b"\n"))
    return np.array([zlib.crc32(each) for each in sentences if len(each) >= _LEAST_BYTES], np.uint32)


def smallest(*samples: Hashes) -> Hashes:
    """One sample from the hashes, or the samples, of several texts."""
    ordered = np.sort(np.concatenate([np.empty(0, np.uint32), *samples]))  # np.unique is many times slower
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])[:SAMPLE_SIZE]


def pack(sample: Hashes) -> str:
    """The sample as text, for the saved file."""
    return base64.b64encode(sample.astype("<u4").tobytes()).decode()


def unpack(packed: str) -> Hashes:
    return np.frombuffer(base64.b64decode(packed), "<u4")


def share_seen(packed: str, scored: Hashes) -> float | None:
    """The share of the scored text's distinct sentences that were in the training text; None if too few can tell."""
    learned = unpack(packed)
    comparable = scored[scored <= learned[-1]] if len(learned) == SAMPLE_SIZE else scored
    return float(np.isin(comparable, learned).mean()) if len(comparable) >= _LEAST_EVIDENCE else None
