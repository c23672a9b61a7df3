import pytest
import transformers
from hypothesis import given, settings

import lmexplore as lm
from tests.strategies import texts
from tests.tokenization.editing.common import BASES, base, comes_back, n_tokens, smaller, stock, unreachable

each_base = pytest.mark.parametrize("name", BASES)


@each_base
def test_the_kept_tokens_stay_in_order_and_within_reach(name):
    old, new = base(name), smaller(name)
    assert new.vocab_size == old.vocab_size - 100 == stock(new).get_vocab_size()
    before, after = stock(old).get_vocab(), stock(new).get_vocab()
    old_ids = [before[spelling] for spelling in sorted(after, key=after.get)]
    assert old_ids == sorted(old_ids) and new.specials == old.specials
    assert [old_ids[each] for each in (new.eos_id, new.unk_id) if each] == [n for n in (old.eos_id, old.unk_id) if n]
    assert set(unreachable(new, range(new.vocab_size))) <= set(unreachable(old, old_ids))


@each_base
@settings(max_examples=40)
@given(texts)
def test_what_was_lossless_remains_so(name, text):
    assert smaller(name).encode(text) == stock(smaller(name)).encode(text).ids
    assert comes_back(smaller(name), text) or not comes_back(base(name), text)


def test_a_part_outlives_its_token_and_takes_its_count():
    old = lm.tokenizer_from_merges([(b"a", b"b"), (b"ab", b"c"), (b"ab", b"d"), (b"x", b"y"), (b"p", b"q")])
    corpus = ["abc"] * 2 + ["abd"] * 3 + ["xy"] * 4
    kept = [old.prune(corpus, size).vocab[256:] for size in (260, 259, 258, 257, 256)]
    assert kept == [[b"ab", b"abc", b"abd", b"xy"], [b"ab", b"abd", b"xy"], [b"ab", b"xy"], [b"ab"], []]


def test_an_ordinary_token_that_serves_as_eos_stays():
    old = lm.load_tokenizer(lm.tokenizer_from_merges([(b"a", b"b"), (b"x", b"y"), (b"xy", b"z")]), eos="xyz")
    new = old.prune(["ab"], 258)
    assert new.vocab[new.eos_id] == b"xyz" and new.encode("xyz") == [257]


@pytest.mark.parametrize(
    ("corpus", "size", "message"),
    [(["a"], 258, "too small.*from 259 to 499"), (["a"], 500, "too large.*from 259 to 499"), ([""], 300, "no text")],
)
def test_bad_arguments(corpus, size, message):
    with pytest.raises(lm.Error, match=message):
        base("trained").prune(corpus, size)


@pytest.mark.slow
def test_gpt2_on_shakespeare(gpt2, shakespeare):
    splits = shakespeare.split()
    assert n_tokens(gpt2.prune(splits.train, 8192), splits.val) == 37_535
    assert n_tokens(gpt2.resize(8192), splits.val) == 41_917


@pytest.mark.slow
def test_transformers_wraps_a_text_in_the_new_ids(hub, prose, tmp_path):
    new = hub("FacebookAI/roberta-base").prune(prose.train, 1000)
    theirs = transformers.AutoTokenizer.from_pretrained(new.save_pretrained(tmp_path))
    assert theirs.encode("a function") == new.encode("a function", bos=True, eos=True)
    assert (len(theirs), theirs.mask_token_id) == (1000, 999)
