"""digits=, superwords=, balance_groups= and trainer=."""

import os
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmexplore as lm
from lmexplore.corpus.streaming import blocks
from lmexplore.corpus.streaming.chunks import chunks
from lmexplore.support.inner import inner
from lmexplore.tokenization.merging.word_counts import WordSplitter
from lmexplore.tokenization.spec.model import bpe_model
from lmexplore.tokenization.training.pipeline import pipeline
from lmexplore.tokenization.training.settings import checked_settings
from tests.strategies import AWKWARD, texts
from tests.tokenization.editing.common import comes_back, flores, n_tokens, stock, unreachable

NUMBERS = ["1" * n + " a" for n in range(1, 12)] * 3
DESIGNS = {
    "digits": {"digits": 3, "digits_from": "right"},
    "superwords": {"superwords": 0.4, "digits": 2, "digits_from": "right"},
    "balanced": {"balance_groups": True, "superwords": 0.1},
    "sentencepiece": {"kind": "unigram", "trainer": "sentencepiece"},
}


def two_groups():
    documents = lm.load_corpus("python-docs")[:30]
    return {"docs": lm.load_corpus(documents), "upper": lm.load_corpus([each.upper() for each in documents])}


@pytest.fixture(scope="module")
def designed():
    return {name: lm.train_tokenizer(two_groups(), vocab_size=700, **options) for name, options in DESIGNS.items()}


@pytest.mark.parametrize("name", DESIGNS)
def test_lossless_and_read_by_the_library_alone(designed, name):
    tokenizer, engine = designed[name], stock(designed[name])
    assert tokenizer.vocab_size == 700 and tokenizer.eos_id == 697

    @settings(max_examples=50)
    @given(texts)
    def check(text):
        assert tokenizer.encode(text) == engine.encode(text).ids and comes_back(tokenizer, text)

    check()


@pytest.mark.slow
def test_the_same_file_in_every_process(designed):
    code = (
        "import lmexplore as lm; from tests.tokenization.training.test_design import *\n"
        "for each in DESIGNS.values(): print(inner(lm.train_tokenizer(two_groups(), vocab_size=700, **each)).digest)"
    )
    for seed in "12":
        printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        assert printed.decode().split() == [inner(each).digest for each in designed.values()]


@pytest.mark.parametrize("pattern", ["o200k", "gpt2", None, r"\p{N}{1,2}|\P{N}+"])
@pytest.mark.parametrize(("digits", "side"), [(1, "left"), (2, "right"), (4, "left"), (3, "right")])
def test_digits_are_grouped_as_asked(pattern, digits, side):
    spec = pipeline(checked_settings("bpe", pattern=pattern, digits=digits, digits_from=side), bpe_model({}))
    for number in ("1234567890123"[:n] for n in range(1, 14)):
        step = -1 if side == "right" else 1
        groups = [each[::step] for each in re.findall(f".{{1,{digits}}}", number[::step])][::step]
        if pattern and "{" in pattern:  # a user's own pattern cuts further
            groups = [part for each in groups for part in re.findall(".{1,2}", each)]
        words = WordSplitter(spec).words(f"a {number}.{number}")
        assert re.findall(r"\d+", "|".join(words)) == groups * 2


@pytest.mark.parametrize(("kind", "size"), [("bpe", 270), ("wordpiece", 520), ("unigram", 270)])
def test_no_token_has_more_digits(kind, size):
    trainer = "sentencepiece" if kind == "unigram" else "tokenizers"
    tokenizer = lm.train_tokenizer(NUMBERS, kind, size, digits=4, digits_from="right", trainer=trainer)
    assert tokenizer.pieces("1" * 9) == [b"1", b"1111", b"1111"] and f"{kind}-{size}-digits4-right" in tokenizer.name
    assert inner(tokenizer).safe_cut == blocks.Cut.WORD
    assert len(tokenizer.encode("1" * 300_000)) == 75_000  # it would take minutes if each group looked ahead


def test_superwords_come_last_and_stop_at_numbers_and_line_ends(designed):
    tokenizer = designed["superwords"]
    first = lm.train_tokenizer(two_groups(), "bpe", 420, digits=2, digits_from="right")
    assert tokenizer.resize(420).merges == first.merges and not unreachable(tokenizer, range(700))
    assert b" of the" in tokenizer.vocab[417:] and not any(re.search(rb"\w \w", each) for each in first.vocab)
    assert not any(re.search(rb"\d\D|\D\d|\n.*\S", each) for each in tokenizer.vocab)


@pytest.mark.parametrize("normalize", [None, "lowercase"])
def test_superwords_stream_with_the_ids_of_the_whole(monkeypatch, normalize):
    draw = random.Random(0)
    text = "".join(draw.choices([" a", " B", " cd", " 7", " é", " the", "\n"], [9, 9, 9, 1, 3, 5, 0.01], k=30_000))
    tokenizers = [lm.train_tokenizer([text], "bpe", n, superwords=0.1, normalize=normalize) for n in (280, 300)]
    monkeypatch.setattr(blocks, "BLOCK_CHARS", 128)
    monkeypatch.setattr(blocks, "JOINED_CHARS", len(text) // 4)
    for each in tokenizers:
        assert lm.TokenDataset([text], each).ids().tolist() == each.encode(text)
    assert [score.tokens for score in lm.compare(tokenizers, [text])] == [len(each.encode(text)) for each in tokenizers]
    backend = inner(tokenizers[0])
    (chunk,) = chunks(inner(lm.load_corpus([text])).pieces(), backend.safe_cut, backend.crosses)
    assert {blocks.Cut.SPACE, blocks.Cut.UNCROSSED} <= set(chunk.cuts)


@given(st.lists(st.sampled_from([" of", " the", " is", " a", " to", " be", ",", " 12", "\n", " in"]), min_size=2))
def test_an_uncrossed_cut_changes_no_ids(designed, words):
    tokenizer, padding = designed["superwords"], "x" * 200
    before, after = padding + "".join(words[::2]) + " of", " the" * (len(words) % 2) + " a" + "".join(words) + padding
    (crosses,) = inner(tokenizer).crosses
    assert crosses(before, after) or tokenizer.encode(before + after) == tokenizer.encode(before) + tokenizer.encode(
        after
    )


def test_each_merge_goes_to_the_group_that_needs_most():
    groups = {"short": lm.load_corpus(["ab"] * 4), "long": lm.load_corpus(["cdefg", "hijk", "l", "m"])}
    balanced = lm.train_tokenizer(groups, "bpe", 264, balance_groups=True)
    assert balanced.vocab[256:-3] == [b"cd", b"ef", b"hi", b"ab", b"jk"] and balanced.note is None
    assert lm.train_tokenizer(groups, "bpe", 264).vocab[256] == b"ab"
    uneven = groups | {"short": lm.load_corpus(["ab"] * 9)}
    assert "from 4 to 9 documents" in lm.train_tokenizer(uneven, "bpe", 260, balance_groups=True).note


def test_a_mixture_cannot_be_balanced():
    mixture = lm.load_corpus(two_groups()).mix({"docs": 2, "upper": 1})
    for corpus in (mixture, mixture.split().train):
        with pytest.raises(lm.Error, match=r"the mixture .* keeps different parts"):
            lm.train_tokenizer(corpus, balance_groups=True)


def test_other_settings_hold_in_our_own_loop():
    groups = {name: lm.load_corpus(["<eos>a long line<eos>"] * 2 + [name]) for name in ("xy", "zw")}
    options = {"vocab_size": 300, "balance_groups": True, "superwords": 0.1}
    assert b"<eos>" not in lm.train_tokenizer(groups, **options).vocab[:-3]
    limited = lm.train_tokenizer(groups, **options, max_token_length=4, min_frequency=2, read_specials=True)
    assert max(map(len, limited.vocab[:-3])) == 4 and not {b"xy", b"eo", b"os"} & set(limited.vocab)


@pytest.mark.parametrize("corpus", [["a"], ["ab"], [" "], AWKWARD * 2, ["<eos>" * 9], ["ACGT" * 5000]])
def test_sentencepiece_takes_any_text(corpus):
    tokenizer = lm.train_tokenizer(corpus, "unigram", 420, trainer="sentencepiece", pattern=None)
    assert all(comes_back(tokenizer, text) for text in [*corpus, *AWKWARD])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"digits": 0}, "digits"),
        ({"digits": 13}, "12"),
        ({"digits_from": "right"}, "such as digits=3"),
        ({"digits": 3, "kind": "char"}, "does not apply to char"),
        ({"superwords": 1}, "not a share"),
        ({"superwords": True}, "not a share"),
        ({"superwords": 0.2, "kind": "unigram"}, "it is for bpe"),
        ({"superwords": 0.2, "pattern": "gpt2"}, "Leave out pattern="),
        ({"superwords": 0.2, "byte_level": False}, "Leave out byte_level=False"),
        ({"superwords": 0.2, "vocab_size": 100}, "vocab_size=100 is too small"),
        ({"balance_groups": True}, "has 0 groups"),
        ({"balance_groups": True, "sample": 1000}, "Leave out sample="),
        ({"trainer": "sentencepiece"}, "it is for unigram"),
        ({"trainer": "spm", "kind": "unigram"}, "sentencepiece"),
        ({"trainer": "sentencepiece", "kind": "unigram", "shrinking_factor": 0.3}, "0.5 to 0.95"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(lm.Error, match=message):
        lm.train_tokenizer(["some text"], **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("corpus", "options", "tokens"),
    [
        ("shakespeare", {"vocab_size": 16_384, "superwords": 0.5}, 23_969),
        ("ptb", {"superwords": 0.2}, 78_427),
        ("shakespeare", {"kind": "unigram", "trainer": "sentencepiece"}, pytest.approx(34_659, rel=0.005)),
    ],
)
def test_the_manuals_figures(mirror, corpus, options, tokens):
    splits = lm.load_corpus(corpus).split()
    assert n_tokens(lm.train_tokenizer(splits.train, **options), splits.val) == tokens


@pytest.mark.slow
def test_balancing_evens_out_flores(mirror):
    languages = ("arb_Arab", "deu_Latn", "eng_Latn", "hin_Deva", "jpn_Jpan", "shn_Mymr")
    groups = {name: lm.load_corpus(flores(mirror, name, "dev")) for name in languages}
    plain, balanced = (
        [n_tokens(tokenizer, flores(mirror, name, "devtest")) for name in languages]
        for tokenizer in (lm.train_tokenizer(groups, balance_groups=each) for each in (False, True))
    )
    assert [round(max(each) / min(each), 2) for each in (plain, balanced)] == [1.21, 1.03]
    assert round(sum(balanced) / sum(plain), 2) == 1.01
