import math
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import assume, given

import lmexplore as lm
from lmexplore.corpus import reading
from lmexplore.corpus.streaming import chunks
from lmexplore.support.inner import inner
from tests.strategies import texts


def split_characters(tokenizer, text):
    """Characters with a token boundary inside them."""
    pieces = tokenizer.pieces(text)
    data = b"".join(pieces)
    owners = [n for n, char in enumerate(data.decode()) for _ in char.encode()]
    return len({owners[at] for at in accumulate(map(len, pieces[:-1])) if owners[at - 1] == owners[at]})


def test_a_case_checked_by_hand():
    (score,) = lm.compare(lm.train_tokenizer(["a b c"], "word", specials=()), ["a é", "a a"])
    assert (score.vocab_size, score.tokens, score.bytes_per_token, score.chars_per_token) == (4, 4, 7 / 4, 6 / 4)
    assert (score.tokens_per_word, score.unknown_rate, score.vocab_used, score.lossless) == (1, 0.25, 0.5, False)
    assert score.round_trip.failures[0].expected == "é"


def test_metrics_equal_a_plain_calculation_on_whole_documents(trained, prose):
    documents = [*prose.val, "日本語です。" * 2000, "ACGT" * 3000, ""]
    report = lm.compare(trained.values(), documents)
    for tokenizer, row in zip(trained.values(), report.to_dicts(), strict=True):
        rows = [tokenizer.encode(text) for text in documents]
        ids = [number for each in rows for number in each]
        shares = [n / len(ids) for n in Counter(ids).values()]
        assert row == {
            "name": tokenizer.name,
            "kind": tokenizer.kind,
            "pattern": {"char": "none", "byte": "none", "word": "spaces"}.get(tokenizer.kind, "o200k"),
            "trained_on": "prose train",
            "vocab_size": tokenizer.vocab_size,
            "tokens": len(ids),
            "bytes_per_token": len("".join(documents).encode()) / len(ids),
            "chars_per_token": len("".join(documents)) / len(ids),
            "tokens_per_word": len(ids) / len(" ".join(documents).split()),
            "unknown_rate": ids.count(tokenizer.unk_id) / len(ids),
            "vocab_used": len(set(ids)) / tokenizer.vocab_size,
            "entropy": pytest.approx(-sum(p * math.log2(p) for p in shares)),
            "renyi_efficiency": pytest.approx(math.log(sum(p**2.5 for p in shares), len(shares)) / -1.5),
            "split_char_rate": sum(split_characters(tokenizer, text) for text in documents) / len("".join(documents)),
            "lossless": [tokenizer.decode(each) for each in rows] == documents,
            "number_consistency": report[tokenizer.name].number_consistency,
            "unreachable": report[tokenizer.name].unreachable,
        }


def test_renyi_efficiency_is_tokenization_scorers():
    text = "pick @@ed pick @@l @@ed pick @@les"
    (score,) = lm.compare(lm.train_tokenizer([text], "word"), [text])
    assert score.renyi_efficiency == pytest.approx(0.8265064834, abs=1e-10)


def test_one_kind_of_token_has_no_entropy_and_no_efficiency(trained):
    (score,) = lm.compare(trained["byte"], ["aaa"])
    assert str(score.entropy) == "0.0" and math.isnan(score.renyi_efficiency)


@given(text=texts)
def test_split_characters_are_counted_once_each(trained, gpt2, text):
    assume(text)
    for score in lm.compare([gpt2, trained["byte"], trained["unigram"], trained["wordpiece"]], [text]):
        assert score.split_char_rate == split_characters(score.tokenizer, text) / len(text)


def test_the_piece_size_changes_nothing(trained, prose, monkeypatch):
    before = lm.compare(trained.values(), prose.val)
    monkeypatch.setattr(reading, "PIECE_CHARS", 700)
    monkeypatch.setattr(chunks, "CHUNK_CHARS", 900)
    for old, new in zip(before, lm.compare(trained.values(), prose.val), strict=True):
        assert old == new and np.array_equal(inner(old).tally.block_tokens, inner(new).tally.block_tokens)
        assert np.array_equal(inner(old).tally.block_bytes, inner(before[0]).tally.block_bytes)


def test_one_that_loses_text_cannot_win(hub, trained):
    report = lm.compare([hub("google-t5/t5-small"), trained["byte"]], ["漢" * 200])
    assert (report["t5-small"].tokens, report[0].unknown_rate, report[0].lossless) == (2, 0.5, False)
    assert report.verdict.startswith("byte is the only one that keeps the text whole")


def test_the_verdict_gives_the_saving_and_leaves_what_is_unlike_to_the_table(trained, prose):
    other = lm.train_tokenizer(prose.train[:5], "bpe", 400, pattern="gpt2", name="other")
    report = lm.compare([other, trained["bpe"]], prose.val)
    assert report.verdict == (
        f"bpe-800 needs {1 - report[1].tokens / report[0].tokens:.0%} fewer tokens than other. "
        "The text is too short to rule out chance: an interval needs 8 blocks, or about 33,000 characters."
    )


def test_scoring_the_training_text_is_pointed_out(trained, prose):
    assert "bpe-800 was trained on about 100% of this text" in lm.compare(trained["bpe"], prose.train).verdict
    assert "trained on" not in lm.compare(trained["bpe"], prose.val).verdict


def test_the_share_of_training_text_is_estimated_from_a_full_sample():
    lines = [f"This is sentence number {n} of very many\n" for n in range(20_000)]
    char = lm.train_tokenizer(["".join(lines[:10_000])], "char")
    for start, share in [(4000, 1), (7000, 0.6), (9500, 0.1), (12_000, 0)]:
        report = lm.compare(char, ["".join(lines[start : start + 5000])])
        assert inner(report[0]).share_seen == pytest.approx(share, abs=0.05)
        assert ("was trained on" in report.verdict) == (share > 0.25)


def test_training_text_with_no_sentences_is_recognised_whole():
    names = ["emma", "olivia", "ava"]
    char = lm.train_tokenizer(names, "char")
    assert "trained on about 100%" in lm.compare(char, names).verdict
    assert "trained on" not in lm.compare(char, ["amme", "olivia", "vaa"]).verdict


def test_training_text_in_one_small_group_is_pointed_out(trained, prose):
    fresh = [f"This is sentence number {n} of very many" for n in range(3000)]
    verdict = lm.compare(trained["bpe"], {"new": fresh, "old": prose.train[:5]}).verdict
    assert "trained on about 100% of the group old" in verdict


def test_bad_comparisons(trained, prose):
    bpe = trained["bpe"]
    for tokenizers, corpus, message in [
        ([bpe, bpe], prose.val, "Two tokenizers are called 'bpe-800'"),
        ([], prose.val, "No tokenizer"),
        ([5], prose.val, "5 is not a tokenizer"),
        ([bpe], "some text", "load_corpus"),
        ([bpe], prose, "splits.val"),
        ([bpe], prose.test, "nothing was held out"),
        ([bpe], [""], "no text"),
        ([bpe], {}, "is empty"),
        ([bpe], {"en": "some text"}, r"corpus\['en'\]"),
        ([bpe], {"en": ["a"], "fr": [""]}, "'fr' holds no text"),
        ([bpe], {1: ["a"]}, "Give a str"),
    ]:
        with pytest.raises(lm.Error, match=message):
            lm.compare(tokenizers, corpus)
    with pytest.raises(KeyError, match="'bpe-800'"):
        lm.compare([bpe], ["a"])["gpt2"]


def test_a_misspelt_group_lists_the_names(trained):
    report = lm.compare(trained["byte"], {"english": ["a"], "french": ["b"]})
    for groups in (report.groups, report.corpus.groups):
        with pytest.raises(lm.Error, match=r"Did you mean 'french'.*'english'"):
            groups["frnch"]
