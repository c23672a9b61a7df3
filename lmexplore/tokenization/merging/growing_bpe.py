"""Carries a BPE's training on: new merges are learnt on words as it cuts them, and rank after its own.

So a word is first cut as before, and can then only get shorter. Each new token is made of two neighbours in a real
cut, which is why encoding can reach it.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from lmexplore.support.errors import Error
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import build_engine
from lmexplore.tokenization.merging.merge_loop import MOST_IDS, learn_merges
from lmexplore.tokenization.spec.spec import Spec

_LONGEST_WORD = 1024  # in tokens. Merging in a word takes time quadratic in its length, so a longer one is divided.
_WORDS_PER_REPORT = 4096
_LIKE_A_FALLBACK_BYTE = re.compile("<0x..>")


class GrowingBpe:
    """`spec` is the BPE so far. No new token is spelled like an old one, or like one of `reserved`."""

    def __init__(self, spec: Spec, reserved: Collection[str] = ()) -> None:
        self._reserved = reserved
        self._set(spec)

    def _set(self, spec: Spec) -> None:
        self.spec = spec
        self.ids = spec.model.entries().ids | {token.content: token.id for token in spec.added_tokens}
        self.size = max(self.ids.values()) + 1

    def missing_symbols(self, words: Mapping[str, int]) -> list[str]:
        """The characters of these words that have no entry, the commonest first."""
        missing = set("".join(words)) - self.ids.keys()
        counts = Counter[str]()
        for word, count in words.items() if missing else ():
            for char in filter(missing.__contains__, word):
                counts[char] += count
        return sorted(counts, key=lambda char: (-counts[char], char))

    def add_symbols(self, symbols: Sequence[str]) -> None:
        self._grow({symbol: number for number, symbol in enumerate(symbols, self.size)}, [])

    def learn(
        self,
        groups: Sequence[Mapping[str, int]],
        n_merges: int,
        report: Report,
        may_join: Callable[[str, str], bool] = lambda left, right: True,
        min_frequency: int = 1,
    ) -> int:
        """Learn up to `n_merges` merges from word counts, and say how many it was. `may_join` takes two spellings."""
        if self.size + n_merges > MOST_IDS:
            raise Error(f"This training would give over {MOST_IDS:,} entries, which is its limit. Ask for fewer.")
        model, spellings = self.spec.model, {number: spelling for spelling, number in self.ids.items()}
        stand_ins = {model.unk_token, *(token.content for token in self.spec.added_tokens if token.special)}
        new: dict[str, int] = {}
        merges: list[tuple[str, str]] = []

        def make_token(*pair: int) -> int | None:
            left, right = (spellings[number] for number in pair)
            spelling = left + right
            is_taken = spelling in self.ids or spelling in new or spelling in self._reserved
            if is_taken or left in stand_ins or right in stand_ins or not may_join(left, right):
                return None
            if model.byte_fallback and any(map(_LIKE_A_FALLBACK_BYTE.fullmatch, (left, right, spelling))):
                return None  # The decoder knows a fallback byte only as a token of its own.
            new[spelling] = number = self.size + len(merges)
            spellings[number] = spelling
            merges.append((left, right))
            return number

        if n_merges:
            learn_merges([self._cut(words, report) for words in groups], n_merges, make_token, report, min_frequency)
        self._grow(new, merges)
        return len(merges)

    def _cut(self, words: Mapping[str, int], report: Report) -> Counter[str]:
        """The words as the merge loop takes them."""
        tokenize, cut = build_engine(self.spec).model.tokenize, Counter[str]()
        for done, (word, count) in enumerate(words.items()):
            if len(word) > _LONGEST_WORD or not done % _WORDS_PER_REPORT:
                report("cutting words", done, len(words))
            tokens = "".join([chr(token.id) for token in tokenize(word)])
            for part in _divided(tokens):
                cut[part] += count
        return cut

    def _grow(self, entries: Mapping[str, int], merges: Sequence[tuple[str, str]]) -> None:
        if entries:
            # The engine numbers the added tokens that the model lacks by counting, so a larger model would move them.
            pinned = {token.content: token.id for token in self.spec.added_tokens}
            self._set(self.spec.with_model(self.spec.model.with_entries_added(pinned | dict(entries), merges)))


def _divided(tokens: str) -> Iterable[str]:
    return (tokens[at : at + _LONGEST_WORD] for at in range(0, len(tokens), _LONGEST_WORD))
