"""Patterns, the regular expressions that divide text into words before the model sees it, and their names."""

from collections.abc import Iterable, Sequence

from lmexplore.tokenization.spec.steps import Step, split_on

_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC, _SPACES = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)", r"\s*[\r\n]+|\s+(?!\S)|\s+"

# These have no possessive repeats, because the engine reads \p{N}{1,3}+ as one or more groups of digits.
PATTERNS = {
    "o200k": rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}?|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}?"
    rf"|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_SPACES}",
    "gpt4": rf"{_CLITIC}|{_LEAD}\p{{L}}+|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{_SPACES}",
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
}

# Two makers' patterns have no name here. They differ from gpt4 and o200k only inside words and numbers.
QWEN = PATTERNS["gpt4"].replace(r"\p{N}{1,3}", r"\p{N}")
TEKKEN = PATTERNS["o200k"].replace(r"\p{N}{1,3}", r"\p{N}").replace(f"{_CLITIC}?", "")

MOST_DIGITS = 12
_THREE_DIGITS, _ALL_DIGITS = r"\p{N}{1,3}", r" ?\p{N}+"
# The pattern of superwords. It stops only at numbers and line ends, and keeps line ends with the text before them.
PHRASES = rf"{_THREE_DIGITS}|[^\p{{N}}\r\n]+(?:\s*[\r\n])?|\s*[\r\n]"


def digit_groups(digits: int, side: str, lead: str = "") -> str:
    """Matches the groups of a number's digits, counted from its 'left' or 'right'. A group may start with `lead`."""
    up_to, whole = rf"\p{{N}}{{1,{digits}}}", rf"\p{{N}}{{{digits}}}"
    if side == "left" or digits == 1:
        return lead + up_to
    # Only a number's first group looks ahead. If each did, the time would grow with the square of the length.
    return rf"(?<=\p{{N}}){whole}|{lead}{up_to}(?=(?>(?:{whole})*)(?!\p{{N}}))"


def _regrouped(regex: str, digits: int, side: str) -> str:
    if regex == PATTERNS["gpt2"]:
        return regex.replace(_ALL_DIGITS, digit_groups(digits, side, " ?"))
    return regex.replace(_THREE_DIGITS, digit_groups(digits, side))


_GROUPINGS = [(digits, side) for digits in range(1, MOST_DIGITS + 1) for side in ("left", "right")]
_DIGITS_ALONE = {digit_groups(*grouping) for grouping in _GROUPINGS}
# Each of our patterns with each grouping of digits, and the pattern that it was made from.
_BASES = {
    regex: base
    for base in (*PATTERNS.values(), PHRASES)
    for regex in (base, *(_regrouped(base, *g) for g in _GROUPINGS))
} | {QWEN: PATTERNS["gpt4"]}

# The engine has splitters that drop spaces. These patterns cut in the same places, and keep a space with the next word.
_GAPS, _PUNCTUATION = r"\s+(?!\S)|\s+", r"\p{P}!-/:-@\[-`{-~"
_WORD = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D}"  # Unicode's \w, which is not quite Oniguruma's
SPACES_KEPT = {
    "WhitespaceSplit": rf" ?\S+|{_GAPS}",
    "Whitespace": rf" ?[{_WORD}]+| ?[^{_WORD}\s]+|{_GAPS}",
    "BertPreTokenizer": rf" ?[^\s{_PUNCTUATION}]+| ?[{_PUNCTUATION}]|{_GAPS}",
    "Metaspace": r" [^ ]*|[^ ]+",
}

_SPLITTER_NAMES = {"WhitespaceSplit": "spaces", "Whitespace": "words", "BertPreTokenizer": "words", "Digits": "digits"}
_REGEX_NAMES = {regex: name for name, regex in PATTERNS.items()} | {
    regex: _SPLITTER_NAMES.get(step_type, "spaces") for step_type, regex in SPACES_KEPT.items()
}
_REGEX_NAMES |= dict.fromkeys(_DIGITS_ALONE, "digits")
_REGEX_NAMES |= {regex: "superwords" for regex, base in _BASES.items() if base == PHRASES}


def is_only_a_label(pattern: str) -> bool:
    """Whether this is something that `Tokenizer.pattern` says, such as 'digits+gpt2', and no pattern that we have."""
    labels = {*_REGEX_NAMES.values(), *_SPLITTER_NAMES.values(), "custom", "none"}
    return pattern not in PATTERNS and set(pattern.split("+")) <= labels


def splitters_for(pattern: str | None) -> list[Step]:
    """The pre-tokenizer steps for a user's `pattern=`, which is a name, a regular expression or None."""
    return [] if pattern is None else [split_on(PATTERNS.get(pattern, pattern))]


def with_digits(splitters: Sequence[Step], digits: int, side: str) -> list[Step]:
    """The same splitters, but for how they group digits. Before any but our own, a step is put that does only that."""
    if len(splitters) == 1 and (base := base_of(splitters[0])):
        return [split_on(_regrouped(base, digits, side))]
    return [split_on(digit_groups(digits, side)), *(step for step in splitters if step.regex not in _DIGITS_ALONE)]


def base_of(step: Step) -> str | None:
    """Which of our regular expressions the step splits with, however it groups digits. None if it is none of them."""
    return _BASES.get(step.regex or "") if _keeps_matches(step) else None


def joins_words(step: Step) -> bool:
    """Whether it splits with the pattern of superwords."""
    return base_of(step) == PHRASES


def name_of_pattern(pattern: str | None) -> str:
    """What `Tokenizer.pattern` says of a user's `pattern=`."""
    if pattern is None:
        return "none"
    return pattern if pattern in PATTERNS else "custom"


def name_of_steps(pre_tokenizers: Iterable[Step]) -> str:
    """What `Tokenizer.pattern` says of someone else's pre-tokenizer, such as 'gpt2' or 'digits+gpt2'."""
    names = filter(None, map(name_of_step, pre_tokenizers))
    return "+".join(dict.fromkeys(names)) or "none"


def name_of_step(step: Step) -> str | None:
    """None for a step that does not split."""
    if step.type == "ByteLevel":
        return "gpt2" if step.use_regex else None
    if step.type == "Metaspace":
        return "spaces" if step.splits else None
    if step.type == "Split":
        return _REGEX_NAMES.get(step.regex or "", "custom") if _keeps_matches(step) else "custom"
    return _SPLITTER_NAMES.get(step.type, "custom")


def ends_words_as_gpt(step: Step) -> bool:
    """Whether a word always ends where whitespace or punctuation follows a letter or digit, whatever comes next."""
    is_ours = name_of_step(step) in PATTERNS or base_of(step) in PATTERNS.values()
    return is_ours or (step.regex == TEKKEN and _keeps_matches(step))


def _keeps_matches(step: Step) -> bool:
    """Our patterns match every character, so keeping only the matches is the same as isolating them."""
    return (step.behavior, step.invert) in (("Isolated", False), ("Removed", True))
