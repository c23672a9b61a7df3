from collections import Counter
from itertools import pairwise

import pytest
import regex
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import lmexplore as lm
from lmexplore.analysis.algorithms import replay as module
from lmexplore.tokenization.spec.patterns import PATTERNS

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
LOWS = {"low": 5, "lower": 2, "widest": 3, "newest": 6}
RULES = ["first", "greatest", "tokenizers"]
# Few letters and small counts, so that most steps are ties. A space's id is above a letter's, and its byte below.
tied_words = st.dictionaries(st.text("ab c!é", min_size=1, max_size=9), st.integers(1, 3), min_size=1, max_size=7)


def named(replay):
    return [b"+".join(pair).decode() for pair in replay.merges]


@pytest.mark.parametrize("ties", RULES)
def test_the_hugging_face_course(ties):
    replay = lm.replay_merges(HUGS, steps=3, ties=ties)
    assert [(step.pair, step.count) for step in replay] == [((b"u", b"g"), 20), ((b"u", b"n"), 16), ((b"h", b"ug"), 15)]
    assert replay[0].runners_up[:3] == (((b"p", b"u"), 17), ((b"u", b"n"), 16), ((b"h", b"u"), 15))
    assert replay[-1].after == ((b"hug",), (b"p", b"ug"), (b"p", b"un"), (b"b", b"un"), (b"hug", b"s"))
    assert [replay.n_bytes, *(step.tokens for step in replay)] == [113, 93, 77, 62]


def test_minbpe():
    replay = lm.replay_merges(["aaabdaaabac"], steps=3, ties="first", pattern=None)
    assert named(replay) == ["a+a", "aa+a", "aaa+b"]
    assert replay[-1].after == ((b"aaab", b"d", b"aaab", b"a", b"c"),)
    assert (replay[0].count, replay[0].tokens) == (4, 9)  # overlapping pairs count, though only two can be joined


def test_cs336():
    assert named(lm.replay_merges(LOWS, 6, "greatest")) == ["s+t", "e+st", "o+w", "l+ow", "w+est", "n+e"]
    assert named(lm.replay_merges(LOWS, 4, "first")) == ["e+s", "es+t", "l+o", "lo+w"]


def recounted(words, steps, ties):
    """Counts everything again at every step, on text with a bar between pieces."""
    text = ["".join(f"|{byte:02x}|" for byte in word.encode()) for word in Counter(words).elements()]
    for _ in range(steps):
        counts = Counter(pair for word in text for pair in pairwise(word.strip("|").split("||")))
        order = list(counts) if ties == "first" else sorted(counts, reverse=True)
        if not (top := sorted(order, key=counts.get, reverse=True)[:5]):
            return
        text = [word.replace("|{}||{}|".format(*top[0]), "|{}{}|".format(*top[0])) for word in text]
        tokens = sum(word.count("|") // 2 for word in text)
        yield [(tuple(map(bytes.fromhex, pair)), counts[pair]) for pair in top], tokens


@given(tied_words, st.sampled_from(["first", "greatest"]))
def test_the_shortcut_changes_nothing(words, ties):
    replay = lm.replay_merges(words, 30, ties)
    assert [([(s.pair, s.count), *s.runners_up], s.tokens) for s in replay] == list(recounted(words, 30, ties))


@given(tied_words)
def test_ties_fall_as_in_the_tokenizers_library(words):
    engine = Tokenizer(models.BPE())
    engine.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    trainer = trainers.BpeTrainer(
        vocab_size=286, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
    )
    engine.train_from_iterator(Counter(words).elements(), trainer)
    assert lm.replay_merges(words, 30, "tokenizers").merges == lm.load_tokenizer(engine, name="real").merges


def test_a_corpus_gives_the_merges_and_length_of_real_training(prose, trained):
    bpe = trained["bpe"]
    replay = lm.replay_merges(prose.train, len(bpe.merges), "tokenizers")
    assert replay.merges == bpe.merges
    assert (replay.n_bytes, replay[-1].tokens) == (prose.train.n_bytes, lm.compare(bpe, prose.train)[0].tokens)
    assert lm.replay_merges(prose.train, len(bpe.merges), "greatest").merges != bpe.merges


@pytest.mark.parametrize("pattern", ["gpt2", r"\S+|\s+", None])
def test_other_patterns_and_scripts(pattern):
    text = ["नमस्ते दुनिया, नमस्ते! It's 2024, it's 12345.\n\n  日本語 🦓🦓", "", "the theory, then the thesis"]
    bpe = lm.train_tokenizer(text, "bpe", 300, pattern=pattern)
    assert lm.replay_merges(text, len(bpe.merges), "tokenizers", pattern=pattern).merges == bpe.merges


def test_a_long_document_is_counted_as_if_whole(prose):
    text = "\n".join(prose.val)
    words = Counter(regex.findall(PATTERNS["o200k"], text))
    assert len(text) > 10_000
    ours, whole = lm.replay_merges([text], 60), lm.replay_merges(words, 60)
    assert [(s.pair, s.count, s.tokens) for s in ours] == [(s.pair, s.count, s.tokens) for s in whole]


def test_it_stops_when_no_pair_is_left():
    assert named(lm.replay_merges({"abc": 1, b"\xff": 2, "": 3, "zz": 0}, 99)) == ["a+b", "ab+c"]
    nothing = lm.replay_merges({"a": 1})
    assert len(nothing) == 0
    assert "no pair to merge" in repr(nothing)
    assert "no pair to merge" in nothing._repr_html_()


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ("input.txt", {}, "load_corpus"),
        ({}, {}, "no text"),
        ([""], {}, "no text"),
        ({"a": 1.5}, {}, r"words\['a'\]=1.5 is not a whole number"),
        ({"a": -1}, {}, "too small"),
        ({3: 1}, {}, "Give a str"),
        ({"\ud800": 1}, {}, "lone surrogate"),
        (HUGS, {"steps": 0}, "steps=0 is too small"),
        (HUGS, {"steps": 10**9}, "over the limit"),
        (HUGS, {"ties": "frist"}, "Did you mean 'first'"),
        (HUGS, {"pattern": "gpt2"}, "words already"),
        (["a"], {"pattern": "("}, "not a regular expression"),
    ],
)
def test_bad_input(words, options, message):
    with pytest.raises(lm.Error, match=message):
        lm.replay_merges(words, **options)


def test_too_many_distinct_words(monkeypatch):
    monkeypatch.setattr(module, "MOST_WORD_BYTES", 10)
    assert lm.replay_merges([" hug" * 5000], 1)[0].count == 5000
    for words in (HUGS, [" ".join(HUGS)]):
        with pytest.raises(lm.Error, match=r"lm\.train_tokenizer"):
            lm.replay_merges(words)


def test_cancelling():
    def progress(update):
        if (update.phase, update.done) == ("merging", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lm.replay_merges(HUGS, progress=progress)


def test_text_view():
    assert repr(lm.replay_merges(LOWS, 2, "greatest")).splitlines() == [
        "2 merges take 4 distinct words from 79 tokens to 61. Ties go to the greatest pair.",
        "   pair        count  runner-up",
        "1  's' + 't'       9  'e' + 's' 9 (a tie)",
        "2  'e' + 'st'      9  'w' + 'e' 8",
    ]


def test_a_step_marks_only_what_it_joins():
    page = BeautifulSoup(lm.replay_merges({"aaaba": 1}, 1)[0]._repr_html_(), "html.parser")
    marks = [["lmx-new" in each["class"] for each in side.select(".lmx-piece")] for side in page.select("[data-side]")]
    assert marks == [[True, True, False, False, False], [True, False, False, False]]


def test_text_stays_text_and_cut_characters_are_hex():
    replay = lm.replay_merges({"<script>": 3, " é": 2}, 20)
    for html in (replay._repr_html_(), replay[7]._repr_html_()):
        assert "<script" not in html
        assert "&lt;script&gt;" in html
        assert '"lmx-hex">C3<' in html
        assert not {"Ġ", "\ufffd"} & set(html)


def test_a_dict_of_corpora_is_a_corpus_and_not_word_counts():
    groups = {"one": lm.load_corpus(["hug a pug"]), "two": lm.load_corpus(["bun pun"])}
    assert lm.replay_merges(groups, 4).merges == lm.replay_merges(["hug a pug", "bun pun"], 4).merges
