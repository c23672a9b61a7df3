"""What the reference does to each character, found by giving it all of them.

Its regular expressions, its normalisers and each browser know different versions of Unicode. So the browser is never
asked what a letter is: it is sent the reference's answer, as a set such as [A-Za-zª...] or as a table.
"""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import tokenizers

from lmexplore.corpus.streaming.words import code_points
from lmexplore.support.ragged import Numbers

_PLANE = 0x10000
_FULL_PLANES = (0, 1, 2, 3, 14)  # Each of the others is unassigned or private throughout, so its ends stand for it.
_SEPARATOR = "☃"  # no normaliser changes it, or writes it
_LAST_MARK = "\u0345"  # every other combining mark is sorted before it


def is_tried(code: int) -> bool:
    return code // _PLANE in _FULL_PLANES


def escaped(text: str) -> str:
    """A pattern for JavaScript that matches this text, inside a set or outside one."""
    return "".join(char if char.isalnum() or char > "\x7f" else f"\\x{ord(char):02x}" for char in text)


@lru_cache(256)
def matched_by(atom: str) -> str:
    """The characters that one element of a regular expression matches, such as \\p{L} or [^\\s\\d], as a set."""
    others = tokenizers.normalizers.Replace(tokenizers.Regex(f"(?:{atom})+"), "").normalize_str(_every_character())
    return _set_of(np.setdiff1d(_codes(), _codes_of(others), assume_unique=True))


@cache
def word_characters() -> str:
    """Those of the Whitespace pre-tokenizer, which has a regular expression engine of its own."""
    splitter = tokenizers.pre_tokenizers.Whitespace()
    return as_set(run for run in _runs(splitter) if len(splitter.pre_tokenize_str(f"a{run[0]}")[0][0]) == 2)


@cache
def digits() -> str:
    splitter = tokenizers.pre_tokenizers.Digits(individual_digits=False)
    return as_set(run for run in _runs(splitter) if len(splitter.pre_tokenize_str(f"1{run[0]}")) == 1)


@cache
def punctuation() -> str:
    others = "".join(_runs(tokenizers.pre_tokenizers.Punctuation("removed")))
    return _set_of(np.setdiff1d(_codes(), _codes_of(others), assume_unique=True))


@cache
def rewritten_by(normalizer: str, **options: bool) -> dict[str, str]:
    """Each character that the normaliser changes when it stands alone, and what it becomes."""
    chars = _every_character().replace(_SEPARATOR, "")
    results = getattr(tokenizers.normalizers, normalizer)(**options).normalize_str(_SEPARATOR.join(chars))
    return {char: result for char, result in zip(chars, results.split(_SEPARATOR), strict=True) if char != result}


@cache
def combining_classes() -> dict[str, int]:
    """The marks that the reference sorts, each with the number that it is sorted by. Python knows more of them."""
    sort = tokenizers.normalizers.NFD().normalize_str
    marks = filter(unicodedata.combining, _every_character())
    known = (mark for mark in marks if mark == _LAST_MARK or sort(_LAST_MARK + mark)[0] != _LAST_MARK)
    return {mark: unicodedata.combining(mark) for mark in known}


def as_set(texts: Iterable[str]) -> str:
    """The characters of these texts, which are in order, as a set for JavaScript."""
    return _set_of(_codes_of("".join(texts)))


def _set_of(codes: Numbers) -> str:
    """Neighbours among the characters that were tried make a range, which takes in those between them."""
    places = _codes().searchsorted(codes)
    firsts, lasts = codes[np.diff(places, prepend=-2) > 1], codes[np.diff(places, append=len(_codes()) + 1) > 1]
    ranges = zip(map(chr, firsts.tolist()), map(chr, lasts.tolist()), strict=True)
    return f"[{''.join(escaped(low) if low == high else f'{escaped(low)}-{escaped(high)}' for low, high in ranges)}]"


def _runs(splitter: Any) -> list[str]:
    text = tokenizers.PreTokenizedString(_every_character())
    splitter.pre_tokenize(text)
    return [run for run, *_ in text.get_splits(offset_type="byte")]


@cache
def _codes() -> Numbers:
    ends = [0, _PLANE - 3, _PLANE - 2, _PLANE - 1]  # the last two of a plane are noncharacters
    planes = [plane * _PLANE + (np.arange(_PLANE) if plane in _FULL_PLANES else np.array(ends)) for plane in range(17)]
    codes = np.concatenate(planes)
    without_surrogates: Numbers = codes[(codes < 0xD800) | (codes > 0xDFFF)]
    return without_surrogates


@cache
def _every_character() -> str:
    return _codes().astype("<u4").tobytes().decode("utf-32-le")


def _codes_of(text: str) -> Numbers:
    return code_points(text).astype(np.int64)
