"""Adding tallies and failures up, and keeping them in the cache."""

import random
import re
import sys
import zlib
from dataclasses import fields

import numpy as np
import pytest

import lmexplore as lm
from lmexplore.analysis.tally import cache
from lmexplore.analysis.tally.corpus_tally import tally_corpus
from lmexplore.analysis.tally.counting import count_shard
from lmexplore.analysis.tally.tally import RunningTotal, Tally
from lmexplore.corpus.corpus import as_corpus
from lmexplore.corpus.streaming import chunks
from lmexplore.corpus.streaming.shards import one_shard
from lmexplore.support.inner import inner
from lmexplore.support.progress import silent
from lmexplore.tokenization import fingerprint


@pytest.fixture(scope="module")
def word():
    """It knows only 'a', so each 'z' is one failure."""
    return inner(lm.train_tokenizer(["a"], "word"))


def count(tokenizer, text, max_failures):
    shard = one_shard(inner(as_corpus([text])))
    return count_shard([tokenizer], shard, np.zeros(1, np.int64), max_failures)[0][0]


@pytest.mark.parametrize(
    ("in_each_shard", "kept", "complete"),
    [([3], 3, True), ([4], 3, False), ([1, 2, 0], 3, True), ([2, 2], 3, False), ([4, 0], 3, False), ([0], 0, True)],
)
def test_failures_are_complete_only_if_none_was_left_out(word, in_each_shard, kept, complete):
    total = RunningTotal(word, 3)
    for n in in_each_shard:
        total.add_result(count(word, "a" + " z a" * n, 3))
    result = total.result()
    assert (len(result.failures), result.complete) == (kept, complete)
    assert result.tally.n_words == sum(1 + 2 * n for n in in_each_shard)


def test_words_are_counted_as_str_split_does_wherever_blocks_and_chunks_end(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 6000)
    rng, spaces = random.Random(0), [*filter(str.isspace, map(chr, range(sys.maxunicode + 1)))]
    parts = [*spaces, "a", "\u200b", "\u3001", "😀", "\U0010ffff"] * 200 + ["x" * 9000]  # a word longer than a block
    texts = ["".join(rng.choices(parts, k=rng.choice([0, 1, 2, 5, 8000]))) for _ in range(60)]
    shard, byte = one_shard(inner(as_corpus(texts))), inner(lm.train_tokenizer(["a"], "byte"))
    (by_text,) = count_shard([byte], shard, np.arange(len(texts)), 0)
    assert [by_text[number].tally.n_words for number in range(len(texts))] == [len(text.split()) for text in texts]


def test_the_hashes_that_saved_tokenizers_hold_are_of_lines_and_sentences():
    rng = random.Random(0)
    for length in range(200):
        text = "".join(rng.choices([".", " ", ". ", "。", "\n", "\t", "some words", "é"], k=length)).encode()
        sentences = [each.strip() for each in re.split(r"\. |。|\n".encode(), text)]
        assert fingerprint.hashes(text).tolist() == [zlib.crc32(each) for each in sentences if len(each) >= 24]


def test_the_cache_gives_back_every_field(word, tmp_path, monkeypatch):
    monkeypatch.setenv("LMEXPLORE_CACHE", str(tmp_path))
    monkeypatch.delenv("LMEXPLORE_CACHE_MB")
    monkeypatch.setattr(cache, "MIN_CACHED_CHARS", 0)
    corpus, group_of = (
        inner(as_corpus(["a z " * 600, "a sentence that is long enough to be sampled <eos>"])),
        np.arange(2),
    )
    phases = []
    (counted,) = tally_corpus([word], corpus, group_of, None, silent)
    (loaded,) = tally_corpus([word], corpus, group_of, None, lambda phase, *_: phases.append(phase))
    assert phases == ["from the cache"] and [result.complete for result in loaded] == [False, True]
    for before, after in zip(counted, loaded, strict=True):
        assert before.failures == after.failures and before.spellings.counts == after.spellings.counts
        for field in fields(Tally):
            values = [np.asarray(getattr(result.tally, field.name)) for result in (before, after)]
            np.testing.assert_array_equal(*values, strict=True)
