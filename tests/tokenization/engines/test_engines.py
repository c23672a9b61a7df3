"""A fast engine must give the reference's ids, or not be chosen. The oracle is `encode`, which is the reference."""

import sys
from itertools import pairwise

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from lmexplore.corpus.streaming import blocks, chunks
from lmexplore.corpus.streaming.words import words_of
from lmexplore.support.inner import inner
from lmexplore.tokenization import engines
from lmexplore.tokenization.engines import gigatoken_engine, word_cache
from lmexplore.tokenization.spec.patterns import PATTERNS, QWEN, TEKKEN
from tests.tokenization.engines.common import any_text_is_enough, blocks_of, code, same  # noqa: F401
from tests.tokenization.engines.test_bulk import long_texts, many  # noqa: F401

pytest.importorskip("gigatoken")


@given(documents=st.lists(long_texts | code, max_size=6), block=st.sampled_from([9, 4096]))
def test_every_engine_of_every_kind(many, documents, block):  # noqa: F811
    with blocks_of(block):
        for tokenizer in many:
            same(tokenizer, documents)


@given(documents=st.lists(long_texts | code, max_size=6))
def test_the_word_cache_of_pretrained_tokenizers(hub, documents):
    for name in ("gpt2", "google-t5/t5-small", "google-bert/bert-base-uncased", "HuggingFaceTB/SmolLM2-135M-Instruct"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "gigatoken", None)
            same(hub(name), documents)


def test_the_larger_chunks_of_a_large_text_give_the_same_ids(many, trained, prose, monkeypatch):  # noqa: F811
    monkeypatch.setattr(gigatoken_engine, "BATCH_CHARS", 0)
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 1000)
    monkeypatch.setattr(word_cache, "_WORDS_AT_ONCE", 50)
    for tokenizer in many:
        same(tokenizer, list(prose.val))
    scales = {engines.chunk_scale([engines.engine_for(inner(each), 1)], 1) for each in many}
    assert scales == {1, 4, 8}
    assert engines.chunk_scale([engines.engine_for(inner(trained["byte"]), 1)], 1) == 1  # It would gain nothing.


def test_caches_are_rebuilt_on_a_budget(trained, prose, monkeypatch):
    import gigatoken

    built, build = [], gigatoken.Tokenizer.from_json
    monkeypatch.setattr(gigatoken.Tokenizer, "from_json", lambda spec: built.append(1) or build(spec))
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 2000)
    for setting, value in (("MOST_CHARS", 5000), ("GROWTH_BYTES", -(10**12))):
        with monkeypatch.context() as patch:
            patch.setattr(gigatoken_engine, setting, value)
            built.clear()
            same(trained["bpe"], list(prose.val))
            assert len(built) > 1
    monkeypatch.setattr(word_cache, "BUDGET_BYTES", 20_000)
    cache, sizes = word_cache.WordCache(inner(trained["unigram"])), []
    for chunk in chunks.chunks(inner(prose.train).pieces(), blocks.Cut.WORD):
        cache(chunk.joined(blocks.Cut.WORD))
        sizes.append(len(cache._row_of))
    assert max(sizes) < len(set(" ".join(prose.train).split())) / 4
    same(trained["unigram"], list(prose.val))


@pytest.mark.parametrize("fault", ["ModuleNotFoundError", "ImportError('DLL load failed')", "OSError", "RuntimeError"])
def test_all_works_if_gigatoken_does_not_import(trained, prose, monkeypatch, tmp_path, fault):
    (tmp_path / "gigatoken.py").write_text(f"raise {fault}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "gigatoken")
    assert isinstance(engines.engine_for(inner(trained["bpe"]), 10**9), word_cache.WordCache)
    same(trained["bpe"], list(prose.val))


@pytest.mark.parametrize(
    ("safe", "expected"),
    [
        (blocks.Cut.WORD, [["né", ",", " né", ",", " it's", " "], [], ["né", " 中文", "。"]]),
        (blocks.Cut.SPACE, [["né, né, it's "], [], ["né", " 中文。"]]),
    ],
)
def test_words_end_at_safe_cuts_within_their_own_text(safe, expected):
    distinct, which, edges = words_of(["né, né, it's ", "", "né 中文。"], safe)
    assert [[distinct[n] for n in which[low:high]] for low, high in pairwise(edges)] == expected
    assert len(distinct) == len({word for row in expected for word in row})


@pytest.mark.parametrize("regex", [*PATTERNS.values(), QWEN, TEKKEN], ids=[*PATTERNS, "qwen", "tekken"])
@given(texts=st.lists(code, min_size=1, max_size=4))
def test_a_pattern_finds_in_the_words_what_it_finds_in_the_text(regex, texts):
    split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(regex), "isolated").pre_tokenize_str
    distinct, which, _ = words_of(texts, blocks.Cut.WORD)
    assert [each for n in which for each, _ in split(distinct[n])] == [each for x in texts for each, _ in split(x)]


def test_the_cache_keeps_the_words_that_come_again(trained, monkeypatch):
    monkeypatch.setattr(word_cache, "BUDGET_BYTES", 20_000)
    cache, asked, encode = word_cache.WordCache(inner(trained["wordpiece"])), [], word_cache.reference
    monkeypatch.setattr(word_cache, "reference", lambda *given: asked.extend(given[1]) or encode(*given))
    for number in range(40):
        text = "".join(f" w{number}x{each}" for each in range(20)) + " latecomer" * (number >= 20)
        cache(chunks.Chunk([blocks.Block(text, 0, 0, blocks.Cut.END, True)]).joined(blocks.Cut.WORD))
    assert 1 <= "".join(asked).count("latecomer") <= 2
