"""Tells which writing systems a corpus uses."""

from collections import Counter
from functools import cache

import numpy as np
import regex

from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.words import code_points

SAMPLE_CHARS = 4_000_000
_SCRIPTS = (  # noqa: SIM905
    "Latin Han Cyrillic Arabic Devanagari Hiragana Katakana Hangul Greek Hebrew Thai Bengali Tamil Telugu Gujarati "
    "Gurmukhi Kannada Malayalam Oriya Sinhala Myanmar Khmer Lao Tibetan Georgian Armenian Ethiopic Cherokee Adlam "
    "Mongolian Syriac Thaana Tifinagh Canadian_Aboriginal Yi Vai Javanese Bopomofo Nko"
).split()
# A character belongs to the first class that it matches.
_CLASSES = {
    "Spaces": r"\s",
    **{script.replace("_", " "): rf"\p{{Script={script}}}" for script in _SCRIPTS},
    "Digits": r"\p{N}",
    "Emoji": r"[\p{Emoji_Presentation}\p{Regional_Indicator}]",
    "Punctuation": r"[\p{P}\p{S}]",
    "Combining marks": r"\p{M}",
    "Other scripts": r"\p{L}",
    "Control and other": r"[\s\S]",
}
_CLASS = regex.compile("|".join(f"({pattern})" for pattern in _CLASSES.values()))


@cache
def script_of(char: str) -> str:
    """The name of a character's script, such as "Latin", or of another class, such as "Digits"."""
    return list(_CLASSES)[int(_CLASS.match(char).lastindex) - 1]


def script_shares(corpus: Selection) -> dict[str, float]:
    """Each script's share of the first SAMPLE_CHARS characters, largest first."""
    text = "".join(corpus.char_range(0, SAMPLE_CHARS, corpus.name))
    counts = np.bincount(code_points(text))
    totals = Counter[str]()
    for code in np.flatnonzero(counts).tolist():
        totals[script_of(chr(code))] += int(counts[code])
    return {script: n / len(text) for script, n in totals.most_common()}
