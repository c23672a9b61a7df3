"""The metrics that a comparison shows, as columns of its HTML and text tables.

To show a new field of Score, add a Column for it to MAIN or MORE. The CSV and JSON reports have every field anyway.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from markupsafe import Markup

from lmexplore.analysis.comparison.score import RENYI_ORDER, Score
from lmexplore.support import units


def _decimal(value: float, digits: int = 2) -> str:
    """A ratio with nothing to divide by is NaN, and is shown as a dash."""
    return "-" if math.isnan(value) else f"{value:.{digits}f}"


@dataclass(frozen=True)
class Column:
    field: str  # of Score
    heading: str  # in HTML
    text_heading: str  # in a terminal, on one line or two
    meaning: str  # the tooltip of the heading
    format: Callable[[Any], str] = _decimal
    optional: bool = False  # whether the main table leaves it out when it is short of room
    bar: bool = False  # whether the table of more metrics draws the value, from 0 to 1, as a bar

    def value(self, score: Score) -> Any:
        return getattr(score, self.field)

    def text(self, score: Score) -> str:
        return self.format(self.value(score))


BYTES_PER_TOKEN = Column(
    "bytes_per_token",
    Markup("Bytes per&nbsp;token"),
    "bytes/\ntoken",
    "UTF-8 bytes of this text, divided by its tokens. Higher means shorter sequences",
)
_CHARS_PER_TOKEN = Column(
    "chars_per_token",
    Markup("Chars /&nbsp;token"),
    "chars/\ntoken",
    "Characters (code points) of this text, divided by its tokens",
    optional=True,
)
_TOKENS_PER_WORD = Column(
    "tokens_per_word",
    Markup("Tokens /&nbsp;word"),
    "tokens/\nword",
    "Tokens, divided by the words between whitespace. Means little where words are not spaced",
    optional=True,
)

UNREACHABLE = Column(
    "unreachable",
    "Unreachable tokens",
    "unreachable\ntokens",
    "Tokens that no text is encoded to, special ones aside. Thirteen bytes never occur in UTF-8",
    "{:,}".format,
)

# The main table, between the tokenizer's description and its round trip.
MAIN = (
    Column("vocab_size", "Vocabulary", "vocab", "Entries in the vocabulary, special tokens included", "{:,}".format),
    Column("tokens", "Tokens", "tokens", "Tokens needed for this text, without special tokens", "{:,}".format),
    BYTES_PER_TOKEN,
    _CHARS_PER_TOKEN,
    _TOKENS_PER_WORD,
    Column(
        "vocab_used",
        "Used",
        "used",
        "The share of the vocabulary that occurs in this text",
        lambda share: units.percent(share, 0),
    ),
    Column("unknown_rate", "Unknown", "unknown", "The share of tokens that are the unknown token", units.percent),
)

# The table under "More metrics". It repeats the optional columns, since the main table may have left them out.
MORE = (
    _CHARS_PER_TOKEN,
    _TOKENS_PER_WORD,
    Column(
        "entropy",
        Markup("Entropy, bits per&nbsp;token"),
        "entropy",
        "Bits to name a token of this text, knowing only how often each occurs. It grows with the vocabulary",
    ),
    Column(
        "renyi_efficiency",
        "Rényi efficiency",
        "Renyi",
        f"How evenly the tokens that occur are used: 1 is all alike (Rényi order {RENYI_ORDER})",
        partial(_decimal, digits=3),
        bar=True,
    ),
    Column(
        "split_char_rate",
        "Characters split",
        "split chars",
        "The share of characters (code points) whose bytes lie in more than one token",
        units.percent,
    ),
    Column(
        "number_consistency",
        "Number consistency",
        "number\nconsistency",
        "1 if numbers are always cut at the same place values. It does not depend on the text",
    ),
    UNREACHABLE,
)
