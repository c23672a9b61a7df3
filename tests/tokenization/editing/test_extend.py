import re

import pytest
import tiktoken
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

import lmexplore as lm
from lmexplore.support.inner import inner
from lmexplore.tokenization.editing.resize import MergeOrder
from tests.packages import installed
from tests.strategies import texts
from tests.tokenization.editing.common import (
    BASES,
    NEW_TEXT,
    base,
    comes_back,
    flores,
    n_tokens,
    stock,
    unreachable,
    wider,
)
from tests.tokenization.loading.makers import CODE, ODD, check_every_function, udhr

each_base = pytest.mark.parametrize("name", BASES)


def check_ids(old, new):
    assert new.vocab[: old.vocab_size] == old.vocab and set(old.specials) <= set(new.specials)
    assert (new.eos_id, new.bos_id, new.pad_id, new.unk_id) == (old.eos_id, old.bos_id, old.pad_id, old.unk_id)
    assert stock(old).get_vocab().items() <= stock(new).get_vocab().items()
    assert not unreachable(new, range(old.vocab_size, new.vocab_size))


def check_text(old, new, text):
    ids = new.encode(text)
    assert ids == stock(new).encode(text, add_special_tokens=False).ids
    if comes_back(old, text):
        assert len(ids) <= len(old.encode(text)) and new.decode(ids) == text == stock(new).decode(ids, False)


@each_base
def test_old_ids_stay_and_new_ones_can_be_reached(name):
    old, new = base(name), wider(name)
    check_ids(old, new)
    assert new.vocab_size > old.vocab_size + 120 and new.token_id("<|tool|>") == old.vocab_size
    assert new.name == f"{old.name}+{new.vocab_size - old.vocab_size}"
    assert b" Zwiebel" in new.pieces("a Zwiebel") and len(new.encode("नमस्कार")) == 1
    assert [token.content for token in inner(new).spec.added_tokens if token.id >= old.vocab_size] == ["<|tool|>"]


@each_base
@settings(max_examples=40)
@given(st.lists(texts | st.sampled_from(NEW_TEXT), max_size=3).map("".join))
def test_no_text_gets_longer_or_lost(name, text):
    check_text(base(name), wider(name), text)


@settings(max_examples=25)
@given(st.sampled_from(BASES), st.lists(texts.filter(bool), min_size=1, max_size=4))
def test_any_corpus_keeps_the_promises(name, corpus):
    new = base(name).extend(corpus, 300)
    check_ids(base(name), new)
    for text in corpus:
        check_text(base(name), new, text)


@each_base
def test_add_counts_the_tokens_learnt_and_resize_takes_them_back(name):
    old = base(name)
    new = old.extend(NEW_TEXT, 100)
    assert new.vocab_size == old.vocab_size + 100 and new.note is None
    assert new.resize(new.vocab_size - 10).vocab == old.extend(NEW_TEXT, 90).vocab
    assert new.resize(new.vocab_size - 10).name == f"{old.name}+90"
    lowest = new.resize(MergeOrder(inner(new)).base_size)
    check_ids(old, lowest)
    assert lowest.merges == old.merges


@pytest.mark.parametrize("name", ["sentencepiece", "one-word"])
def test_sentencepieces_rules_are_kept(name):
    new = base(name).extend(["जल जल 1999 1999\n\n"] * 5, 50)
    assert new.vocab[base(name).vocab_size :] == [each.encode() for each in ("ज", "ल", " ज", " जल")]
    assert "learnt 4 of the 50" in new.note


@each_base
def test_it_is_saved_whole_and_transformers_reads_it(name, tmp_path):
    new = wider(name)
    again = lm.load_tokenizer(new.save(tmp_path / "t.json"))
    assert again == new and again._repr_html_() == new._repr_html_()
    theirs = transformers.AutoTokenizer.from_pretrained(new.save_pretrained(tmp_path / "model"))
    assert len(theirs) == new.vocab_size
    text = NEW_TEXT[0] + NEW_TEXT[1] + "<|tool|>"
    assert theirs.encode(text, add_special_tokens=False) == new.encode(text, read_specials=True)


def test_it_shows_its_new_tokens_and_the_saving_by_group():
    old, groups = base("trained"), {"<b>hi": NEW_TEXT[:1], "de": NEW_TEXT[1:2]}
    new = old.extend({name: lm.load_corpus(text) for name, text in groups.items()}, 10)
    page = new._repr_html_()
    for text in (*groups.values(), NEW_TEXT[:2]):
        assert "<td>{}</td><td>{}</td>".format(*(sum(len(each.encode(t)) for t in text) for each in (old, new))) in page
    assert "&lt;b&gt;hi" in page and page.count('<span class="lmx-muted">+</span>') == 10
    assert "Tokens before and after" not in new.resize(505)._repr_html_()  # they were counted at the full size


def test_compare_knows_the_text_that_it_was_extended_on(prose):
    new = lm.tokenizer_from_merges([], pattern="gpt2").extend(prose.train, 20)
    assert "trained on" in lm.compare(new, prose.train).verdict
    assert "trained on" not in lm.compare(new, prose.val).verdict


def test_the_advice_on_the_pattern_works():
    old, hindi = lm.tokenizer_from_merges([], pattern="gpt2"), ["नमस्ते दुनिया किताबें पानी"] * 9
    limited = old.extend({"hi": lm.load_corpus(hindi), "en": lm.load_corpus(["hello world"])}, 60)
    assert "limits the gain on 'hi'." in limited.note
    freed = old.extend(hindi, 40, pattern=re.search("pattern='(.*?)'", limited.note)[1])
    assert "limits" not in (freed.note or "") and n_tokens(freed, hindi) < n_tokens(limited, hindi) / 2
    assert freed.pattern == "o200k" and old.extend(hindi, 2).note is None  # there, more tokens would help


@pytest.mark.parametrize(("pattern", "label"), [("o200k", "digits+o200k"), ("superwords", "superwords")])
def test_a_new_pattern_keeps_single_digits(pattern, label):
    new = lm.train_tokenizer(["in 2010"], "bpe", 260, digits=1).extend(["2010 to 2010"], 9, pattern=pattern)
    assert new.pieces("2010") == [b"2", b"0", b"1", b"0"] and new.pattern == label


def test_an_extension_is_resized_even_if_its_base_cannot_be():
    ranks = {bytes([n]): n for n in range(256)} | {b"abc": 256, b"ab": 257}  # as in Llama 3, a part comes late
    old = lm.load_tokenizer(tiktoken.Encoding("late", pat_str=r"\S+|\s", mergeable_ranks=ranks, special_tokens={}))
    with pytest.raises(lm.Error, match="comes before"):
        old.resize(257)
    text = "abcd abcd abcde xy"
    new = old.extend([text], 3)
    curve, order = lm.vocab_curve(new, [text]), MergeOrder(inner(new))
    assert curve.sizes.tolist() == [258, 259, 260, 261]
    for size, tokens in zip(curve.sizes.tolist(), curve.tokens, strict=True):
        expected = inner(old.extend([text], size - 258)).spans(text)
        assert inner(new.resize(size)).spans(text) == order.cut(text, size) == expected and len(expected[0]) == tokens


@pytest.mark.parametrize(("word", "pattern"), [("New York", "superwords"), ("पानी", "o200k")])
def test_a_word_that_the_pattern_cuts(word, pattern):
    old = lm.tokenizer_from_merges([], pattern="gpt2")
    with pytest.raises(lm.Error, match=f"cannot be one token: the pattern cuts it .* pattern='{pattern}'"):
        old.extend([], 0, words=[word])
    assert old.extend([], 0, words=word, pattern=pattern).pieces(word) == [word.encode()]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("trained", {"add": -1}, "add"),
        ("trained", {"add": 2_000_000}, "over 1,114,112 entries"),
        ("trained", {"corpus": [""]}, "holds no text"),
        ("trained", {"words": [""]}, "no text for a token"),
        ("trained", {"words": [7]}, "words"),
        ("trained", {"words": ["R2D2"]}, "Give its parts as words instead"),
        ("trained", {"pattern": "superword"}, "Did you mean 'superwords'"),
        ("trained", {"specials": ["a"]}, "is an ordinary token"),
        ("trained", {"pattern": "o200"}, "Did you mean 'o200k'"),
        ("sentencepiece", {"pattern": "o200k"}, "is for a byte-level BPE"),
        ("one-word", {"words": ["bathe"]}, "holds an added token"),
    ],
)
def test_bad_arguments(name, options, message):
    with pytest.raises(lm.Error, match=message):
        base(name).extend(**{"corpus": ["some text"], "add": 1} | options)


@pytest.mark.parametrize("action", ["extend", "prune"])
def test_other_kinds_are_refused_with_the_reason(trained, action):
    marked = lm.train_tokenizer(["low lower"], "bpe", 30, byte_level=False, end_of_word_suffix="</w>")
    reasons = {"unigram": "scores", "wordpiece": "longest match", "word": "no merges", "byte": "no merges"}
    for tokenizer, reason in [*((trained[kind], why) for kind, why in reasons.items()), (marked, "</w>")]:
        with pytest.raises(lm.Error, match=f"cannot be {action}e?d: .*{reason}"):
            getattr(tokenizer, action)(["text"], 300)


def test_it_can_be_cancelled_while_merging(prose):
    def stop(update):
        if update.phase == "merging" and update.done:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        base("trained").extend(prose.val, 500, progress=stop)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "pattern", "after"),
    [("deu_Latn", None, 40_979), ("hin_Deva", None, 85_390), ("hin_Deva", "o200k", 45_688)],
)
def test_gpt2_on_flores(gpt2, mirror, language, pattern, after):
    new = gpt2.extend(flores(mirror, language, "dev"), 2000, pattern=pattern)
    assert n_tokens(new, flores(mirror, language, "devtest")) == after
    assert ("pattern='o200k'" in (new.note or "")) == (after == 85_390)
    check_ids(gpt2, new)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cl100k", "llama3", "mistral", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_real_tokenizers(name, hub, mirror, tmp_path):
    files = {
        "llama3": ("llama_models", "llama3/tokenizer.model"),
        "mistral": ("mistral_common", "data/tokenizer.model.v1"),
    }
    old = lm.load_tokenizer(installed(files[name][0]) / files[name][1]) if name in files else hub(name)
    new = old.extend(udhr()[::3], 1500, specials=["<|new|>"])
    check_ids(old, new)
    pruned = new.prune(udhr()[:6], 6000)
    assert new.chat_template == pruned.chat_template == old.chat_template and pruned.specials == new.specials
    engine, small_engine = stock(new), stock(pruned)
    for text in [*(each[:2000] for each in udhr()), CODE, *ODD]:
        assert engine.encode(text).ids == new.encode(text) and small_engine.encode(text).ids == pruned.encode(text)
        if comes_back(old, text):
            assert len(new.encode(text)) <= len(old.encode(text)) and comes_back(new, text) and comes_back(pruned, text)
    check_every_function(pruned, tmp_path)
