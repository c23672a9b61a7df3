import random
from itertools import product

import pytest
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

import lmexplore as lm
from lmexplore.analysis.comparison.unreachable import unreachable_ids
from lmexplore.support.inner import inner
from lmexplore.tokenization.spec.vocabulary import BYTE_PIECES, BYTE_SYMBOLS, spell

NEVER_IN_UTF8 = [bytes([byte]) for byte in (0xC0, 0xC1, *range(0xF5, 0x100))]


def unreachable(tokenizer):
    backend = inner(lm.load_tokenizer(tokenizer))
    return [backend.vocabulary.pieces[number] for number in unreachable_ids(backend)]


def numbered(entries):
    return {entry: number for number, entry in enumerate(dict.fromkeys(entries))}


def random_engine(kind, rng):
    letters, merges = "abA ", []
    entries = list(letters)
    while len(merges) < 12:
        left, right = rng.choice(entries), rng.choice(entries)
        if len(left + right) <= 3 and left + right not in entries:
            merges.append((left, right))
            entries.append(left + right)
    if kind in ("bpe", "ignore_merges"):
        model = models.BPE(numbered(["?", *entries]), merges, unk_token="?", ignore_merges=kind != "bpe")
    elif kind == "unigram":
        model = models.Unigram([("?", 0), *((each, -rng.uniform(1, 9)) for each in entries)], 0)
    elif kind == "wordpiece":
        model = models.WordPiece(numbered(["?", *entries, *(f"##{each}" for each in entries[:12])]), unk_token="?")
    else:
        model = models.WordLevel(numbered(["?", *entries]), "?")
    engine = Tokenizer(model)
    if pattern := rng.choice([None, r" ?\S+", r" ?\p{L}+|\s+(?!\S)|\s+", r"\p{Lu}?\p{Ll}*"]):
        engine.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "isolated")
    if rng.random() < 0.3:
        engine.normalizer = normalizers.Lowercase()
    return engine


@pytest.mark.parametrize("kind", ["bpe", "ignore_merges", "unigram", "wordpiece", "word"])
@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 40), marks=pytest.mark.slow)])
def test_it_finds_what_encoding_every_short_text_finds(kind, seeds):
    longest = 6 if kind == "wordpiece" else 5  # a token that continues a word needs one of three letters before it
    texts = ["".join(chars) for n in range(1, longest + 1) for chars in product("abA x", repeat=n)]
    total = 0
    for seed in seeds:
        engine = random_engine(kind, random.Random(seed))
        produced = {number for encoding in engine.encode_batch_fast(texts) for number in encoding.ids}
        expected = sorted(set(range(1, engine.get_vocab_size())) - produced)
        assert unreachable_ids(inner(lm.load_tokenizer(engine))) == expected, seed
        total += len(expected)
    assert total


def byte_level(merges, extra=(), **options):
    merges = [(spell(left), spell(right)) for left, right in merges]
    engine = Tokenizer(models.BPE(numbered([*BYTE_SYMBOLS, *map("".join, merges), *extra]), merges, **options))
    engine.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return engine


def test_an_earlier_merge_or_the_pattern_can_stand_in_the_way():
    merges = [(b"a", b"b"), (b"b", b"c"), (b"a", b"bc"), (b"a", b"1")]
    assert unreachable(byte_level(merges, ["xyz"])) == [*NEVER_IN_UTF8, b"abc", b"a1", b"xyz"]
    assert unreachable(byte_level(merges, ["xyz"], ignore_merges=True)) == [*NEVER_IN_UTF8, b"a1"]


def test_part_of_a_character_is_reachable_while_some_character_leaves_it_alone():
    all_but_one = [(b"\xc3", bytes([byte])) for byte in range(0x80, 0xBF)]
    assert unreachable(byte_level([*all_but_one, (b"\xa4", b"a"), (b"\xe0", b"\xa4")])) == NEVER_IN_UTF8
    assert b"\xc3" in unreachable(byte_level([*all_but_one, (b"\xc3", b"\xbf")]))


def test_a_fallback_byte_is_unreachable_if_its_character_has_an_entry():
    engine = Tokenizer(models.BPE(numbered([*BYTE_PIECES, "a", "é"]), [], byte_fallback=True))
    assert unreachable(engine) == [b"a", *NEVER_IN_UTF8]


def test_special_tokens_and_unused_ids_do_not_count():
    engine = Tokenizer(models.BPE({"a": 0, "b": 1, "ab": 2, "<s>": 3, "<t>": 9}, []))
    engine.add_special_tokens(["<s>"])
    engine.add_tokens(["<t>"])
    assert unreachable(engine) == [b"ab"]


def test_gpt2_lacks_only_the_bytes_that_utf8_never_has(gpt2):
    assert unreachable(gpt2) == NEVER_IN_UTF8
    assert lm.compare(gpt2, ["a"])[0].unreachable == 13
