"""A second load comes from the cache, and gives what the files would give."""

import pytest

import lmexplore as lm
from lmexplore.support.inner import inner
from lmexplore.tokenization.loading import converted
from lmexplore.tokenization.loading.files import load_file, rank_file
from tests.tokenization.loading.test_files import RANKS, VOCAB, folder_of, tekken
from tests.tokenization.loading.test_sentencepiece import trained

CONFIG = {"eos_token": "<end>", "chat_template": "{{ messages }}", "model_max_length": 9}
PAIR = {"vocab.json": VOCAB, "merges.txt": "Ġ a\n", "tokenizer_config.json": CONFIG}
FOLDERS = {
    "pair": lambda: PAIR,
    "tekken": lambda: {"tekken.json": tekken()},
    "vocab.txt": lambda: {"vocab.txt": "[UNK]\n[CLS]\n[SEP]\na\n##s", "tokenizer_config.json": CONFIG},
    "sentencepiece": lambda: {"tokenizer.model": trained("unigram").serialized_model_proto()},
    "ours": lambda: {"tokenizer.json": inner(lm.train_tokenizer(["a cat"], "char")).json},
}


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("LMEXPLORE_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("LMEXPLORE_CACHE_MB", "100")
    monkeypatch.setattr(converted, "LEAST_BYTES", 0)


def facts(tokenizer):
    backend = inner(tokenizer)
    return backend.json, backend.vocab_size, backend.vocabulary.pieces, backend.special_ids, tokenizer.encode("a as.")


@pytest.mark.parametrize("kind", FOLDERS)
def test_the_second_is_the_first_and_converts_nothing(tmp_path, monkeypatch, kind):
    first = lm.load_tokenizer(folder_of(tmp_path, FOLDERS[kind]()))
    monkeypatch.setattr(load_file, "FORMATS", [])
    second = lm.load_tokenizer(tmp_path)
    assert second == first and facts(second) == facts(first)


@pytest.mark.slow
def test_a_named_one(mirror, monkeypatch):
    first = lm.load_tokenizer("cl100k")
    assert lm.load_tokenizer("cl100k", specials={"<x>": 100_300}).vocab_size == 100_301
    monkeypatch.delattr(rank_file, "load")
    assert facts(lm.load_tokenizer("gpt-4")) == facts(first)


@pytest.mark.parametrize(
    "change",
    [
        {"vocab.json": VOCAB | {"s": 7}},
        {"merges.txt": "#version: 0.2\n"},
        {"tokenizer_config.json": CONFIG | {"eos_token": "<fin>"}},
        {"chat_template.jinja": "{{ tools }}"},
        {"added_tokens.json": {"<new>": 9}},
    ],
)
def test_a_change_to_any_file_is_seen(tmp_path, change):
    before = facts(lm.load_tokenizer(folder_of(tmp_path, PAIR)))
    after = facts(lm.load_tokenizer(folder_of(tmp_path, change)))
    lm.clear_cache()
    assert before != after == facts(lm.load_tokenizer(tmp_path))


def test_the_keywords_count_and_a_refusal_is_made_again(tmp_path):
    folder_of(tmp_path, {"a.tiktoken": RANKS})
    assert [lm.load_tokenizer(tmp_path, pattern=each).pattern for each in ("gpt4", "gpt2")] == ["gpt4", "gpt2"]
    with pytest.raises(lm.Error, match="pattern="):
        lm.load_tokenizer(tmp_path)


def test_a_damaged_file_beside_it_is_told_each_time(tmp_path):
    folder_of(tmp_path, PAIR | {"special_tokens_map.json": "{"})
    for _ in range(2):
        with pytest.warns(UserWarning, match="special_tokens_map.json is not JSON"):
            lm.load_tokenizer(tmp_path)
