"""A regular expression in the reference's dialect, Oniguruma, written again for JavaScript.

Every class of characters is spelt out, since \\s, \\w, \\p{L} and (?i:...) mean other things there. Whatever is not
known to behave alike in both is refused.
"""

from functools import lru_cache
from typing import NamedTuple, NoReturn

import regex

from lmexplore.tokenization.browser import CannotRun
from lmexplore.tokenization.browser.characters import escaped, is_tried, matched_by

_ELEMENT = regex.compile(
    r"(?P<chars>\\[pP]\{[^}]*\}|\\[dDsSwWhH]|\.|(?P<set>\[\^?\]?(?:\\.|(?&set)|[^\]])*+\]))"
    r"|\\x\{(?P<code>[0-9A-Fa-f]+)\}|\\x(?P<code>[0-7][0-9A-Fa-f])|\\u(?P<code>[0-9A-Fa-f]{4})"
    r"|\\(?P<control>[tnrfv])|\\(?P<literal>[^A-Za-z0-9])|(?P<anchor>[$^]|\\[AzZbB])"
    r"|(?P<group>\((?:\?(?:[:=!>]|<[=!]|i:)|(?![?*])))|(?P<literal>[^\\()*+?{])",
    regex.DOTALL,
)
# After a count, + repeats it again in Oniguruma, and ? makes an exact one optional. Both are left to be refused.
_REPEAT = regex.compile(r"(?P<times>[*+?])(?P<mode>[?+])?|(?P<times>\{\d+,\d*\})(?P<mode>\?)?|(?P<times>\{\d+\})")
# Without regard to case, "ss" also matches ß, and "fi" matches ﬁ. Otherwise one letter matches one character.
_CASELESS = regex.compile(r"(?:(?!s[st]|f[fil])[a-z' |]|\[[a-z]+\])*(?=\))", regex.IGNORECASE | regex.ASCII)
_CODE_IN_A_SET = regex.compile(r"\\x\{([0-9A-Fa-f]+)\}")
_NAMED_FAULTS = {
    "the back-reference": regex.compile(r"\\[1-9](?!\d)|\\k(?:<[^>]*>|'[^']*')"),
    "the named group": regex.compile(r"\(\?(?:<\w+>|'\w+')"),
    "the flag": regex.compile(r"\(\?(?!i:)[a-zA-Z-]+[:)]"),
}
_CONTROLS = dict(zip("tnrfv", "\t\n\r\f\v", strict=True))
_ANCHORS = {r"\A": "^", r"\z": "$", r"\Z": r"(?=\n?$)", "^": r"(?:^|(?<=\n)(?!$))", "$": r"(?=\n|$)"}


class _Part(NamedTuple):
    source: str
    can_be_empty: bool = False


@lru_cache(32)
def translated(pattern: str) -> str:
    """The source of a RegExp with the flag u. It raises CannotRun if there is none that is sure to match alike."""
    reader = _Reader(pattern)
    source = reader.alternatives().source
    if reader.at < len(pattern):
        reader.refuse()
    return source


class _Reader:
    def __init__(self, pattern: str) -> None:
        self.pattern, self.at = pattern, 0
        self._atomic_groups, self._looks_behind, self._ignores_case = 0, False, False

    def refuse(self, start: int | None = None) -> NoReturn:
        rest = self.pattern[self.at if start is None else start :]
        named = (f"{name} {found[0]}" for name, fault in _NAMED_FAULTS.items() if (found := fault.match(rest)))
        part = next(named, rest[:12] + "…" * (len(rest) > 12))
        raise CannotRun(f"its pattern has {part}, which a browser may read differently")

    def alternatives(self) -> _Part:
        choices: list[list[_Part]] = [[]]
        while self.at < len(self.pattern) and self.pattern[self.at] != ")":
            if self.pattern[self.at] == "|":
                choices.append([])
                self.at += 1
            else:
                choices[-1].append(self._repeated())
        source = "|".join("".join(part.source for part in parts) for parts in choices)
        return _Part(source, any(all(part.can_be_empty for part in parts) for parts in choices))

    def _repeated(self) -> _Part:
        start, part = self.at, self._element()
        if not (repeat := _REPEAT.match(self.pattern, self.at)):
            return part
        counts = [*map(int, regex.findall(r"\d+", repeat["times"]))]
        if part.can_be_empty or counts != sorted(counts):  # the two leave a loop that matches nothing in different ways
            self.refuse(start)
        self.at = repeat.end()
        source = (
            self._atomic(part.source + repeat["times"], start) if repeat["mode"] == "+" else part.source + repeat[0]
        )
        return _Part(source, repeat["times"] in "*?" or counts[:1] == [0])

    def _element(self) -> _Part:
        start = self.at
        if not (found := _ELEMENT.match(self.pattern, start)):
            self.refuse()
        self.at = found.end()
        if found["group"]:
            return self._group(found["group"], start)
        if found["anchor"]:
            return _Part(_ANCHORS.get(found[0]) or _word_edge(found[0] == r"\b"), can_be_empty=True)
        if self._ignores_case and found[0] not in "' ":
            return _Part(matched_by(f"(?i:{found[0]})"))
        if found["chars"]:
            codes = [*map(ord, found[0]), *(int(code, 16) for code in _CODE_IN_A_SET.findall(found[0]))]
            if not all(map(is_tried, codes)):
                self.refuse(start)
            return _Part(matched_by(found[0]))
        if found["code"]:
            code = int(found["code"], 16)
            if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                self.refuse(start)
            return _Part(escaped(chr(code)))
        return _Part(escaped(found["literal"] or _CONTROLS[found["control"]]))

    def _group(self, opening: str, start: int) -> _Part:
        if opening == "(?i:" and not _CASELESS.match(self.pattern, self.at):
            self.refuse(start)
        outside = self._looks_behind, self._ignores_case
        self._looks_behind |= opening.startswith("(?<")
        self._ignores_case = opening == "(?i:"
        source, can_be_empty = self.alternatives()
        self._looks_behind, self._ignores_case = outside
        self.at += 1
        if opening[-1] in "=!":
            return _Part(f"{opening}{source})", can_be_empty=True)
        return _Part(self._atomic(source, start) if opening == "(?>" else f"(?:{source})", can_be_empty)

    def _atomic(self, source: str, start: int) -> str:
        """JavaScript has no atomic group. It never goes back into a lookahead, though, which does the same."""
        if self._looks_behind:
            self.refuse(start)
        self._atomic_groups += 1
        return f"(?:(?=(?<a{self._atomic_groups}>{source}))\\k<a{self._atomic_groups}>)"


def _word_edge(is_one: bool) -> str:
    word = matched_by(r"\w")
    after_a_word, after_another = ("!", "=") if is_one else ("=", "!")
    return f"(?:(?<={word})(?{after_a_word}{word})|(?<!{word})(?{after_another}{word}))"
