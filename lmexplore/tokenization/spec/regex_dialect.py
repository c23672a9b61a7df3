"""Checking a user's pattern, and translating it from the dialect of tiktoken or Python to the engine's, Oniguruma."""

import re
from collections.abc import Collection, Iterable

import regex
import tokenizers

from lmexplore.support.errors import Error, quote, suggest, valid_text
from lmexplore.tokenization.spec.patterns import PATTERNS, is_only_a_label

# How tiktoken and minbpe spell the named patterns. Their o200k is ours, letter for letter.
_SPELLINGS = {
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s": "gpt2",
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+": "gpt2",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]"
    r"|\s+(?!\S)|\s+": "gpt4",
    **{spelling: name for name, spelling in PATTERNS.items()},
}
# This is the gpt4 pattern, except that it leaves the whitespace at the end of a text whole.
_NEWER_GPT4 = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]"
    r"|\s+(?!\S)|\s"
)
_GOES_PAST_A_LINE_END = regex.compile(rb"[\r\n][^\r\n]+\Z")
# One element of a regular expression (an escape, a set or a character), and its possessive count if it has one.
_ATOM = regex.compile(
    r"(?P<atom>\\[pPx]\{[^}]*\}|\\x\w\w|\\u\w{4}|\\[pP]?.|(?P<set>\[\^?\]?(?:\\.|(?&set)|[^\]])*+\])|.)"
    r"(?P<count>\{[\d,]+\}\+)?",
    regex.DOTALL,
)


def checked_pattern(value: object, offered: Collection[str] = PATTERNS) -> str | None:
    """A user's `pattern=` as None, a name in PATTERNS, or a regular expression in the engine's dialect."""
    if value is None:
        return None
    pattern = str(valid_text("pattern", value))
    if pattern in PATTERNS:
        return pattern
    ways = f"Use {', '.join(map(repr, offered))}, a regular expression, or None."
    if is_only_a_label(pattern):
        raise Error(
            f"pattern={quote(value)} is not a pattern's name: it only describes how some tokenizer divides text. "
            f"To train with that tokenizer's own pattern, leave pattern= out and give it as like=. Otherwise: {ways}"
        )
    if re.fullmatch(r"[\w-]*", pattern):  # read as a regular expression, a misspelt name would split nothing
        raise Error(f"pattern={quote(value)} is not a pattern's name.{suggest(value, offered)} {ways}")
    try:
        tokenizers.Regex(pattern)
    except Exception as error:  # the engine raises nothing narrower
        raise Error(f"pattern={quote(value)} is not a regular expression ({error}). {ways}") from None
    return _translate(pattern)


def translate_tiktoken_pattern(pattern: str, tokens: Iterable[bytes]) -> str:
    """The pattern of a tiktoken encoding that has these tokens. There, ^ and $ are the ends of the text, not a line."""
    if pattern == _NEWER_GPT4 and not any(map(_GOES_PAST_A_LINE_END.search, tokens)):
        return "gpt4"  # no token can tell the two apart
    anchors = {"^": r"\A", "$": r"\z"}
    return str(_ATOM.sub(lambda match: anchors.get(match[0], match[0]), _translate(pattern)))


def _translate(pattern: str) -> str:
    """The name of a known pattern. In any other, a possessive count such as `x{1,3}+` becomes `(?>x{1,3})`."""

    def atomic(match: regex.Match[str]) -> str:
        atom, count = match["atom"], match["count"]
        if count and atom == ")":
            raise Error(
                f"The pattern {quote(pattern)} has {count} after a group, which engines read differently. "
                f"Write (?>(...){count[:-1]}) for a possessive repeat, or (?:(...){count[:-1]})+ for one or more."
            )
        return f"(?>{atom}{count[:-1]})" if count else str(atom)

    return _SPELLINGS.get(pattern) or str(_ATOM.sub(atomic, pattern))
