"""Tokenizers with every part that the browser's engine allows, and seeded texts that are hard on them."""

import functools
import random
import unicodedata

import tokenizers
from tokenizers import AddedToken, Regex, models
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

import lmexplore as lm
from tests.strategies import AWKWARD
from tests.tokenization.loading import test_sentencepiece
from tests.tokenization.loading.makers import CODE, ODD

LINES = [*test_sentencepiece.LINES, "1234567 + 89 = 1,234,656 in 2024. " * 20, "one of the best of the rest " * 20]
TRICKY = [
    *AWKWARD,
    *["<bos>", "<s>", "</s>", "<sep>", "<b>", "[MASK]", "<mask>", "Added", "added", " of the", "import", "ing", "aaaa"],
    *["'\u017f", "'S", "\u212a", "ß", "ΑΣ", "ǅ", "\u0295", "\u180e", "\u200d", "²", "Ⅷ", "٣٤٥٦", "_", "-", "$", "／"],
    *[
        "a\u0301\u0323",
        "\u0323",
        "\u0345",
        "\u0344",
        "\u1100\u1161\u11a8",
        "가\u11a7",
        "ㄱㅏ",
        "ｶﾞ",
        "\u09c7\u09be",
        "㍿",
    ],
    *["\u1df6", "\u1acf", "\u0897", "\U000105d2\u0307", "\U00011935\U00011930", "\u32ff", "\ua7cb", "\U000323b0"],
    *["🇰🇪🇰", "\U00050000", "\U0010fffd", "\uffff", "constructor", "__proto__", "</script>", '"', "\\", "&amp;"],
]
ASSIGNED = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co", "Lo")]


def random_texts(n, seed=0):
    rng = random.Random(seed)
    words = " ".join(LINES[:5]).split(" ")
    makers = [
        *[lambda: rng.choice(TRICKY)] * 4,
        lambda: " " + rng.choice(words),
        lambda: str(rng.randrange(10 ** rng.randrange(1, 9))),
        lambda: rng.choice(ASSIGNED),
        lambda: chr(rng.choice([rng.randrange(0xD800), rng.randrange(0xE000, 0x20000)])),
    ]
    return [*ODD, CODE[:400], *("".join(rng.choice(makers)() for _ in range(rng.randrange(14))) for _ in range(n))]


def ours(kind, size=420, **options):
    return lambda: lm.train_tokenizer(LINES, kind, None if kind in ("char", "byte") else size, **options)


def sentencepiece(kind, options):
    return lambda: lm.load_tokenizer(test_sentencepiece.trained(kind, options))


def bpe(spellings, merges, normalizer, pre_tokenizer, added, **options):
    def make():
        engine = tokenizers.Tokenizer(models.BPE({each: n for n, each in enumerate(spellings)}, merges, **options))
        engine.normalizer, engine.pre_tokenizer = normalizer, pre_tokenizer
        engine.add_tokens([*added])
        return lm.load_tokenizer(engine)

    return make


def built(normalizer, pre_tokenizer, added=()):
    """Bytes with a mark at the end of each word, so that every cut of the pre-tokenizer changes the ids."""
    spellings = [symbol + end for symbol in sorted(pre.ByteLevel.alphabet()) for end in ("", "</w>")]
    in_bytes = pre.Sequence([pre_tokenizer, pre.ByteLevel(add_prefix_space=False, use_regex=False)])
    return bpe(spellings, [], normalizer, in_bytes, added, end_of_word_suffix="</w>")


def plain(normalizer=None, pre_tokenizer=None, added=(), **options):
    """A BPE with few characters, and with an entry that no merge makes."""
    spellings = ["[UNK]", *(f"<0x{byte:02X}>" for byte in range(256)), *"abcdeht▁ ", "th", "the", "aa", "aaaa", "▁the"]
    merges = [("t", "h"), ("th", "e"), ("a", "a"), ("aa", "aa")]
    options = {"unk_token": "[UNK]", "byte_fallback": True} | options
    return bpe(spellings, merges, normalizer, pre_tokenizer, added, **options)


def extended(tokenizer):
    return tokenizer.extend(["नमस्ते दुनिया, 日本語。 مرحبا import aaaa"] * 5 + LINES[:3], 60, [" zebra"], ["<sep>"])


ADDED = [
    AddedToken("<mask>", lstrip=True, special=True),
    AddedToken("<b>", rstrip=True, normalized=False),
    AddedToken("Added", normalized=True),
    AddedToken("<s>", special=True, normalized=True),
    AddedToken("<s", normalized=True),
    AddedToken("\n", normalized=False),
]
BEHAVIORS = ("removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous")
QUICK = {
    "bpe": ours("bpe"),
    "wordpiece": ours("wordpiece", 700),
    "unigram": ours("unigram"),
    "word": ours("word", normalize=["nfkc", "lowercase"]),
    "char": ours("char"),
    "byte": ours("byte"),
    "superwords": ours("bpe", superwords=0.3, digits=3, digits_from="right"),
    "bpe-as-llama": sentencepiece("bpe", "as-llama"),
    "added": plain(norm.Lowercase(), pre.Metaspace(prepend_scheme="first"), ADDED, ignore_merges=True),
}
SLOW = {
    **{f"bpe-{pattern}": ours("bpe", pattern=pattern) for pattern in ("gpt2", "gpt4", None)},
    **{name: ours("byte", normalize=name) for name in ("nfc", "nfd", "nfkc", "nfkd", "lowercase", "strip_accents")},
    **{
        f"digits-{pattern}-{digits}-{side}": ours("bpe", pattern=pattern, digits=digits, digits_from=side)
        for pattern in ("o200k", "gpt2", None)
        for digits, side in ((1, "left"), (2, "left"), (3, "right"))
    },
    "unigram-by-sentencepiece": ours("unigram", trainer="sentencepiece"),
    "classic-unigram-by-sentencepiece": ours("unigram", 300, trainer="sentencepiece", byte_level=False),
    "extended": lambda: extended(made("bpe")),
    "extended-llama": lambda: extended(made("bpe-as-llama")),
    "pruned": lambda: made("bpe").prune(LINES[:9], 350),
    "pruned-and-extended": lambda: extended(made("sentencepiece-bpe-as-gemma").prune(LINES[:9], 500)),
    "bpe-suffix": ours("bpe", byte_level=False, end_of_word_suffix="</w>"),
    "bpe-prefix": ours("bpe", byte_level=False, continuing_subword_prefix="##"),
    **{f"classic-{kind}": ours(kind, byte_level=False) for kind in ("bpe", "wordpiece", "unigram")},
    "unigram-no-pattern": ours("unigram", pattern=None),
    **{
        f"sentencepiece-{kind}-{options}": sentencepiece(kind, options)
        for kind in ("bpe", "unigram")
        for options in test_sentencepiece.OPTIONS
    },
    **{
        f"split-{behavior}-{invert}": built(None, pre.Split(Regex(r"[a-e]|\s+|(?=t)"), behavior, invert))
        for behavior in BEHAVIORS
        for invert in (False, True)
    },
    **{f"metaspace-{each}": built(None, pre.Metaspace(prepend_scheme=each), ADDED) for each in ("always", "never")},
    "metaspace-stripped": built(norm.Strip(), pre.Metaspace(prepend_scheme="first", split=False), ADDED),
    "whitespace": built(norm.Nmt(), pre.Whitespace()),
    "punctuation": built(norm.Prepend("▁"), pre.Punctuation("merged_with_next")),
    "digits": built(norm.Replace(Regex("t+|(?<=e)"), "h"), pre.Sequence([pre.Digits(), pre.CharDelimiterSplit("-")])),
    "each-digit": built(norm.Replace("a", "$&"), pre.Sequence([pre.Digits(True), pre.ByteLevel()])),
    "bert": built(norm.BertNormalizer(), pre.BertPreTokenizer()),
    "bert-cased": built(norm.BertNormalizer(lowercase=False), pre.Split(".", "isolated")),
    "unknowns": plain(byte_fallback=False),
    "fused-unknowns": plain(byte_fallback=False, fuse_unk=True),
    "no-unknown": plain(None, pre.WhitespaceSplit(), byte_fallback=False, unk_token=None),
}


@functools.cache
def made(name):
    return (QUICK | SLOW)[name]()
