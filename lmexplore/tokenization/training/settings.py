"""The settings of `train_tokenizer`: how they are checked, and the default name that they give a tokenizer.

They are checked here because the trainers of `tokenizers` silently ignore a setting that they do not know.
"""

import numbers
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any

from lmexplore.support.errors import Error, choice, plain, quote, suggest, valid_text, whole_number
from lmexplore.tokenization.spec.added_tokens import checked_specials
from lmexplore.tokenization.spec.metadata import KINDS
from lmexplore.tokenization.spec.patterns import (
    MOST_DIGITS,
    PATTERNS,
    PHRASES,
    base_of,
    name_of_pattern,
    splitters_for,
    with_digits,
)
from lmexplore.tokenization.spec.regex_dialect import checked_pattern
from lmexplore.tokenization.spec.steps import Steps
from lmexplore.tokenization.spec.vocabulary import MOST_ENTRIES

SUBWORD = ("bpe", "wordpiece", "unigram")
UNIGRAM_TRAINERS = ("tokenizers", "sentencepiece")
DEFAULT_SIZE = 4096
UNIGRAM_SAMPLE = 4_000_000  # bytes; Unigram learns from a sample because its trainer is several times slower
_SAMPLE_PER_ENTRY = 250
# The steps that each value of `normalize=` stands for.
NORMALIZERS = {
    "nfc": ["NFC"],
    "nfd": ["NFD"],
    "nfkc": ["NFKC"],
    "nfkd": ["NFKD"],
    "lowercase": ["Lowercase"],
    "strip_accents": ["NFD", "StripAccents"],
}

# The kinds that take each setting. One that is not listed is for every kind.
_APPLIES = {
    "pattern": SUBWORD,
    "byte_level": (*SUBWORD, "word", "char"),
    "min_frequency": ("bpe", "wordpiece", "word", "char"),
    "max_token_length": (*SUBWORD, "word"),
    "shrinking_factor": ("unigram",),
    "n_sub_iterations": ("unigram",),
    "limit_alphabet": ("bpe", "wordpiece"),
    "initial_alphabet": SUBWORD,
    "continuing_subword_prefix": ("bpe", "wordpiece"),
    "end_of_word_suffix": ("bpe",),
    "digits": SUBWORD,
    "digits_from": SUBWORD,
    "superwords": ("bpe",),
    "balance_groups": ("bpe",),
    "trainer": ("unigram",),
}
# These need byte_level=False, the classic form.
_CLASSIC_ONLY = ("limit_alphabet", "initial_alphabet", "continuing_subword_prefix", "end_of_word_suffix")
_SHORT_NAMES = {
    "min_frequency": "min",
    "max_token_length": "max",
    "shrinking_factor": "shrink",
    "n_sub_iterations": "iter",
    "limit_alphabet": "alphabet",
}


@dataclass(frozen=True)
class Like:
    """What `like=` takes from the tokenizer called `name`."""

    name: str
    normalizers: Steps
    splitters: Steps
    pattern_name: str


@dataclass(frozen=True)
class Settings:
    kind: str
    vocab_size: int | None = None
    pattern: str | None = "o200k"
    specials: tuple[str, ...] = ("<eos>", "<bos>", "<pad>")
    normalize: tuple[str, ...] = ()
    byte_level: bool = True
    min_frequency: int = 1
    max_token_length: int | None = None
    shrinking_factor: float = 0.75
    n_sub_iterations: int = 2
    limit_alphabet: int | None = None
    initial_alphabet: str = ""
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None
    sample: int | str | None = None  # bytes, or "all"
    seed: int = 0
    read_specials: bool = False
    digits: int | None = None
    digits_from: str = "left"
    superwords: float = 0
    balance_groups: bool = False
    trainer: str = "tokenizers"
    like: Like | None = None  # stands in for `pattern` and `normalize`

    def changed(self) -> dict[str, Any]:
        """The keywords that are not at their defaults."""
        changed = {key: getattr(self, key) for key, default in _DEFAULTS.items() if getattr(self, key) != default}
        if self.like:
            changed["like"] = self.like.name
        return changed

    @property
    def name(self) -> str:
        """The kind, the size, and a tag for each changed keyword, as in 'bpe-4096-gpt2-lowercase'."""
        size = [str(self.vocab_size)] if self.vocab_size and self.kind != "byte" else []
        tags = [_name_tag(key, value) for key, value in self.changed().items()]
        return "-".join([self.kind, *size, *tags])

    @property
    def sample_bytes(self) -> int | None:
        """The most text to learn from; None for all of it."""
        if self.sample is None and self.kind == "unigram":
            return max(UNIGRAM_SAMPLE, _SAMPLE_PER_ENTRY * (self.vocab_size or 0))
        return self.sample if isinstance(self.sample, int) else None

    @property
    def pattern_name(self) -> str:
        if self.kind not in SUBWORD:
            return "spaces" if self.kind == "word" else "none"
        if self.superwords:
            return "superwords"
        name = self.like.pattern_name if self.like else name_of_pattern(self.pattern)
        return "+".join(dict.fromkeys(["digits", *name.split("+")])).removesuffix("+none") if self.digits else name

    @property
    def splitters(self) -> Steps:
        """The pattern, as steps of a pre-tokenizer."""
        if self.kind not in SUBWORD:
            return ()
        splitters = self.like.splitters if self.like else tuple(splitters_for(self.pattern))
        if self.superwords:
            splitters = tuple(splitters_for(PHRASES))
        return tuple(with_digits(splitters, self.digits, self.digits_from)) if self.digits else splitters


_DEFAULTS = {each.name: each.default for each in fields(Settings) if each.name not in ("kind", "vocab_size")}


def checked_settings(kind: object, vocab_size: object = None, **given: Any) -> Settings:
    kind = choice("kind", kind.lower() if isinstance(kind, str) else kind, KINDS)
    for key in given:
        if key not in _DEFAULTS:
            raise Error(f"{key}= is not a setting.{suggest(key, _DEFAULTS)} The settings are {', '.join(_DEFAULTS)}.")
    if vocab_size is None and kind in SUBWORD:
        vocab_size = DEFAULT_SIZE
    size = None if vocab_size is None else whole_number("vocab_size", vocab_size, 0, MOST_ENTRIES)
    if kind not in SUBWORD and given.get("pattern") is None:
        given.pop("pattern", None)  # these kinds have no pattern to turn off
    given = {key: plain(value) for key, value in given.items()}
    # None asks for the default, except that pattern=None means no pattern.
    values = {key: _checked_value(key, value) for key, value in given.items() if value is not None or key == "pattern"}
    settings = Settings(kind, size, **values)
    for key, value in settings.changed().items():
        if kind not in _APPLIES.get(key, KINDS):
            raise Error(f"{key}={quote(value)} does not apply to {kind}; it is for {', '.join(_APPLIES[key])}.")
        if key in _CLASSIC_ONLY and settings.byte_level:
            raise Error(f"{key}={quote(value)} would corrupt byte-level text. Add byte_level=False, the classic form.")
    if settings.seed and settings.sample_bytes is None:
        raise Error(f"seed={settings.seed} chooses a sample, and this {kind} learns from all the text. Add sample=.")
    n = len(settings.initial_alphabet)
    if settings.limit_alphabet and settings.limit_alphabet < n:
        raise Error(f"limit_alphabet={settings.limit_alphabet} is below the {n} of initial_alphabet. Use {n} or more.")
    _check_design(settings)
    return settings


def _check_design(settings: Settings) -> None:
    """Refuse what cannot go with `digits_from`, `superwords`, `balance_groups` or `trainer`."""
    changed = settings.changed()
    if "digits_from" in changed and not settings.digits:
        raise Error("digits_from='right' says where the groups of digits start. Add their size, such as digits=3.")
    for key in ("superwords", "balance_groups"):
        if key in changed and not settings.byte_level:
            raise Error(f"{key}={changed[key]} is for byte-level BPE. Leave out byte_level=False.")
    if settings.balance_groups and settings.sample_bytes:
        raise Error(
            "balance_groups=True needs the same text in each group, and a sample would keep different parts of them. "
            "Leave out sample=."
        )
    if settings.trainer == "sentencepiece" and not 0.5 <= settings.shrinking_factor <= 0.95:
        raise Error(f"shrinking_factor={settings.shrinking_factor} is refused by SentencePiece. Use 0.5 to 0.95.")
    for key, most in (("n_sub_iterations", 10), ("max_token_length", 512)):
        if settings.trainer == "sentencepiece" and changed.get(key, 0) > most:
            raise Error(f"{key}={changed[key]} is refused by SentencePiece. Use {most} or less.")
    # With another pattern, some tokens of the first stage would lie across a cut of the second, and never be used.
    within_words = replace(settings, superwords=0).splitters
    if settings.superwords and [*map(base_of, within_words)] not in ([PATTERNS["o200k"]], [PATTERNS["gpt4"]]):
        given = "like" if settings.like else "pattern"
        raise Error(
            f"superwords={settings.superwords} needs words that stop at numbers and line ends, as superwords do, and "
            f"{given}={quote(changed[given])} gives others. Leave out {given}=, or use pattern='gpt4'."
        )


def _checked_value(key: str, value: Any) -> Any:
    match key:
        case "pattern":
            return checked_pattern(value)
        case "specials":
            return checked_specials(value)
        case "like":
            if not isinstance(value, Like):
                raise Error(f"like={quote(value)} cannot be set here. Pass it to lm.train_tokenizer.")
            return value
        case "normalize":
            if isinstance(value, set | frozenset):  # its order changes from one process to the next
                raise Error("normalize is a set, which has no order, and the steps apply in order. Give a list.")
            return tuple(choice(key, each.lower(), NORMALIZERS) for each in _strings(key, value))
        case "sample":
            if isinstance(value, str | float) and value != "all":
                raise Error(f"sample={quote(value)} is not a size. Give a number of bytes, like 5_000_000, or 'all'.")
            return value if value == "all" else whole_number(key, value, 1)
        case "seed":
            return whole_number(key, value, 0, 2**63)
        case "digits":
            return whole_number(key, value, 1, MOST_DIGITS)
        case "digits_from":
            return choice(key, value, ("left", "right"))
        case "trainer":
            return choice(key, value, UNIGRAM_TRAINERS)
        case "superwords":
            if value is True or not isinstance(value, numbers.Real) or not 0 <= float(value) < 1:
                raise Error(f"{key}={quote(value)} is not a share of the vocabulary. Use from 0 to under 1, like 0.25.")
            return float(value)
        case "byte_level" | "read_specials" | "balance_groups":
            return choice(key, value, (True, False))
        case "min_frequency":
            return max(1, whole_number(key, value, 0, 2**63))
        case "max_token_length":
            return whole_number(key, value, 2, 10_000)
        case "n_sub_iterations" | "limit_alphabet":
            return whole_number(key, value, 1, MOST_ENTRIES)
        case "shrinking_factor":
            if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
                raise Error(f"{key}={quote(value)} is not a share to keep. Use a number between 0 and 1, such as 0.75.")
            return float(value)
        case "initial_alphabet":
            return "".join(sorted(set("".join(_strings(key, value)))))
        case _:
            return valid_text(key, value) or None


def _strings(key: str, value: object) -> list[str]:
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [valid_text(key, each) for each in several]


def _name_tag(key: str, value: Any) -> str:
    """How a changed setting shows in the tokenizer's name. A value that is too long for that shows as a short hash."""
    digest = f"{zlib.crc32(repr(value).encode()) % 0x10000:04x}"
    match key:
        case "pattern" if value is None:
            return "nopattern"
        case "pattern":
            return str(value) if value in PATTERNS else f"regex{digest}"
        case "specials":
            only_fewer = value == Settings.specials[: len(value)]
            return f"specials{len(value) if only_fewer else digest}"
        case "normalize":
            return "-".join(value)
        case "byte_level":
            return "classic"
        case "sample" if value == "all":
            return "sample-all"
        case "read_specials":
            return "readspecials"
        case "digits_from" | "trainer":
            return str(value)
        case "balance_groups":
            return "balanced"
        case "superwords":
            return f"super{100 * value:g}"
        case "like":
            return f"like-{value}"
        case "initial_alphabet":
            return f"initial{len(value)}"
        case "continuing_subword_prefix":
            return "prefix"
        case "end_of_word_suffix":
            return "suffix"
        case _:
            return f"{_SHORT_NAMES.get(key, key)}{value}"
