"""A name, a path or another library's object is taken wherever a tokenizer is, and an array for a list."""

from dataclasses import fields
from functools import partial

import numpy as np
import pytest
import tiktoken
import tokenizers
import transformers

import lmexplore as lm
from lmexplore.tokenization.arguments import as_tokenizer, as_tokenizers
from lmexplore.tokenization.training.settings import Settings

HUGS = lm.tokenizer_from_merges([(b"u", b"g"), (b"h", b"ug")], name="hugs")


@pytest.fixture(params=["path", "str", "object"])
def given(request, tmp_path):
    path = HUGS.save(tmp_path / "hugs.json")
    return {"path": path, "str": str(path), "object": tokenizers.Tokenizer.from_file(str(path))}[request.param]


def test_the_functions_that_look_inside(given):
    assert lm.explain("hugs", given).pieces == [b"hug", b"s"]
    assert lm.show_vocab(given).tokenizer.vocab == HUGS.vocab
    assert lm.vocab_curve(given, ["hugs"]).tokens.tolist() == [4, 3, 2]
    assert [each.vocab for each in as_tokenizers(given)] == [HUGS.vocab]


def test_a_name_is_loaded_once(gpt2):
    assert as_tokenizers(["gpt2", HUGS]) == [gpt2, HUGS]
    assert as_tokenizer("gpt2") is as_tokenizer("gpt2")


def test_a_file_is_read_again(tmp_path):
    path = str(HUGS.save(tmp_path / "mine.json"))
    assert as_tokenizer(path) == HUGS
    HUGS.resize(257).save(path)
    assert as_tokenizer(path).vocab_size == 257


def test_a_table_of_characters_is_one_tokenizer():
    assert [each.encode("ba") for each in as_tokenizers({"a": 0, "b": 1})] == [[1, 0]]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (lm.load_corpus(["and/or"]), "is a corpus.*order of the arguments"),
        ({"mine": HUGS}, "Give a list"),
        ([], "No tokenizer"),
        ([HUGS, HUGS], "Two tokenizers are called 'hugs'"),
        (["bpe"], r"'bpe' is a kind of tokenizer.*lm\.train_tokenizer\(corpus, 'bpe'\)"),
        ("Unigram:300", r"lm\.train_tokenizer\(corpus, 'unigram'\)"),
        (None, "None is not a tokenizer"),
    ],
)
def test_mistakes(value, message):
    with pytest.raises(lm.Error, match=message):
        as_tokenizers(value)


def test_other_libraries_objects_are_not_taken_for_lists(tmp_path):
    fast = transformers.PreTrainedTokenizerFast(tokenizer_file=str(HUGS.save(tmp_path)))
    ranks = {token: rank for rank, token in enumerate(HUGS.vocab)}
    for each in (fast, tiktoken.Encoding("toy", pat_str=r"\S+|\s", mergeable_ranks=ranks, special_tokens={})):
        assert lm.compare(each, ["hugs"])[0].tokens == 2


def test_the_functions_that_encode_a_corpus(given, tmp_path):
    assert lm.compare(given, ["hugs"])[0].tokens == 2
    assert lm.TokenDataset(["hugs"], given).ids("train").tolist() == [257, 115]
    np.array([257, 115], np.uint16).tofile(tmp_path / "train.bin")
    assert list(lm.TokenDataset.open(tmp_path, given).documents("train")) == ["hugs"]
    assert lm.show_vocab(HUGS).shared(given).only_here == ()


def test_arrays_stand_for_lists_and_numpys_scalars_for_pythons():
    mine = lm.tokenizer_from_merges(np.array([[117, 103]]), specials=np.array(["<eos>", "<bos>"]))
    assert mine.encode("ug<eos>", bos=np.True_, eos=np.False_, read_specials=np.True_) == [258, 256, 257]
    settings = {"specials": ["<a>", "<b>"], "normalize": ["nfc", "lowercase"], "sample": 1000}
    arrays = {key: np.array(value) for key, value in settings.items()}
    assert lm.train_tokenizer(np.array(["Abc"]), "char", **arrays) == lm.train_tokenizer(["Abc"], "char", **settings)


@pytest.mark.parametrize("array", [np.array([1, 2]), np.zeros((2, 2))])
@pytest.mark.parametrize(
    ("function", "keys"),
    [
        (partial(HUGS.encode, text="a"), ["text", "bos", "eos", "read_specials"]),
        (partial(lm.load_tokenizer, source=HUGS), ["source", "name", "eos", "pattern", "specials"]),
        (partial(lm.tokenizer_from_merges, merges=[]), ["merges", "pattern", "specials", "name"]),
        (partial(lm.train_tokenizer, corpus=["a"]), ["corpus", "name", *(each.name for each in fields(Settings))]),
    ],
)
def test_an_array_that_means_nothing_is_an_error(function, keys, array):
    for key in keys:
        with pytest.raises(lm.Error):
            function(**{key: array})
