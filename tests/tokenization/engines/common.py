"""What the engines' tests share. The oracle is the reference, given each document whole."""

import json
import random
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import lmexplore as lm
from lmexplore.corpus.streaming import blocks, chunks
from lmexplore.corpus.streaming.shards import one_shard
from lmexplore.support.inner import inner
from lmexplore.support.progress import silent
from lmexplore.tokenization import engines
from lmexplore.tokenization.engines import gigatoken_engine
from lmexplore.tokenization.engines.bulk import encode_shard

_PARTS = [*"_(#'/\"-\n\t ", "a", "Zé", "'s", "'T", "12", "  ", "\r\n", "中", "ǅ", "。", "\xa0", "²", "e\u0301", "a b"]
code = st.lists(st.sampled_from(_PARTS)).map("".join)


@pytest.fixture(autouse=True)
def any_text_is_enough(monkeypatch):
    monkeypatch.setattr(engines, "LEAST_CHARS", 0)
    monkeypatch.setattr(engines, "CHARS_PER_ENTRY", 0)


@contextmanager
def blocks_of(n_chars):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_CHARS", n_chars)
        patch.setattr(blocks, "_REACH", n_chars - 1)
        patch.setattr(chunks, "CHUNK_CHARS", 100)
        yield


def is_giga(tokenizer):
    return isinstance(engines.engine_for(inner(tokenizer), 10**6), gigatoken_engine.Gigatoken)


def same(tokenizer, documents):
    """The ids are the reference's. Where blocks were joined, its offsets say how many start before each of them."""
    backend, documents = inner(tokenizer), [*documents, "."]
    expected, found = backend.encodings(documents, offsets=True), [[] for _ in documents]
    for _, encoded in encode_shard([backend], one_shard(inner(lm.load_corpus(documents))), silent, ""):
        assert encoded.counts.sum() == len(encoded.ids)
        rows = np.split(encoded.ids, encoded.counts.cumsum())
        for index, (block, ids) in enumerate(zip(encoded.chunk.blocks, rows, strict=False)):
            if index not in encoded.joined.edges:
                starts = [start for start, _ in expected[block.document].offsets]
                assert len(found[block.document]) == np.searchsorted(starts, block.offset)
            found[block.document] += ids.tolist()
    assert found == [each.ids for each in expected]


def changed(tokenizer, change):
    """The tokenizer whose JSON is this one's, after `change` has edited it."""
    spec = json.loads(inner(tokenizer).json)
    change(spec)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tokenizer.json").write_text(json.dumps(spec))
        return lm.load_tokenizer(folder)


def revealing(pattern, among=range(256)):
    """Every pair of these bytes merges, so nearly any difference in the split shows in the ids."""
    pairs = [(bytes([a]), bytes([b])) for a in among for b in among]
    random.Random(0).shuffle(pairs)
    joints = [pair for pair in pairs if not 0x80 <= pair[1][0] < 0xC0]  # the second starts a character
    return lm.tokenizer_from_merges(joints, pattern=pattern)


CODE_BYTES = sorted(set("".join(_PARTS).encode()))
