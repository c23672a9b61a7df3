"""Tells at which spaces a text may be cut for a BPE whose tokens can span spaces.

A merge across a cut would make a token that lies across it. Where the vocabulary has no such token, the cut is safe.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

_INNER_SPACE = re.compile(rb"(?s)(?<=.) ")


class Superwords:
    def __init__(self, pieces: Iterable[bytes], normalize: Callable[[str], str]) -> None:
        self._normalize, self._longest = normalize, 0
        self._tails = defaultdict[bytes, list[bytes]](list)  # what follows each start of a token, from a space on
        for piece in pieces:
            for space in _INNER_SPACE.finditer(piece):
                self._tails[piece[: space.start()]].append(piece[space.start() :])
                self._longest = max(self._longest, len(piece))

    def crosses(self, before: str, after: str) -> bool:
        """Whether a token could lie across the cut between the two texts, of which the second starts with a space."""
        left, right = self._normalize(before).encode(), self._normalize(after).encode()
        if min(len(left), len(right)) <= 2 * self._longest:  # too little text to tell
            return True
        tails = (tail for size in range(1, self._longest) for tail in self._tails.get(left[-size:], ()))
        return any(map(right.startswith, tails))
