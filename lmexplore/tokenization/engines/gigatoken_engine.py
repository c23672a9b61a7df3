"""The fastest engine, gigatoken, for the tokenizers of allow_list.py. A text in doubt still goes to the reference."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil

from lmexplore.corpus.streaming.chunks import JoinedBlocks
from lmexplore.corpus.streaming.words import code_points
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines import allow_list
from lmexplore.tokenization.engines.reference import Engine, Rows, inputs, reference, replaced
from lmexplore.tokenization.spec.added_tokens import spelling_finder
from lmexplore.tokenization.spec.safe_cuts import read_in_text

# gigatoken's cache of words has no limit, takes about 8 bytes for each new byte, and does not tell its size.
# So it is built afresh when the process has grown by this much during its calls, or when it has read this much text.
GROWTH_BYTES = 128_000_000
MOST_CHARS = 128_000_000
# Only its batch call lets other threads run. That imports awkward, which takes longer than it saves on less text.
BATCH_CHARS = 20_000_000


def engine(tokenizer: Backend, n_chars: int) -> Engine | None:
    """None if gigatoken cannot be trusted with this tokenizer, or does not import."""
    if (spec := allow_list.spec_for_gigatoken(tokenizer)) is None:
        return None
    try:
        from gigatoken import Tokenizer

        found = Gigatoken(tokenizer, lambda: Tokenizer.from_json(spec.to_text()), n_chars >= BATCH_CHARS)
    except Exception:  # a compiled library that is installed may still fail to load, in many ways
        return None
    # Of a merge that is listed twice, gigatoken keeps the first and the reference the last.
    return found if len(found.built.merges) == spec.model.n_merges else None


class Gigatoken:
    def __init__(self, tokenizer: Backend, build: Callable[[], Any], in_batches: bool) -> None:
        self._tokenizer, self._build, self._in_batches, self._process = tokenizer, build, in_batches, psutil.Process()
        self.built = build()
        self._chars = self._growth = 0  # since it was built
        self._splits_digits = allow_list.splits_digits(tokenizer.spec)
        # In the reference, the spelling of a token that is not read hides any other token that it overlaps.
        read = {token.content for token in read_in_text(tokenizer.spec, tokenizer.reads_specials)}
        unread = {token.content for token in tokenizer.spec.added_tokens} - read
        self._hiding = spelling_finder(unread) if read and unread else None

    def __call__(self, joined: JoinedBlocks) -> Rows:
        texts = inputs(self._tokenizer, joined, joined.texts)
        ids, counts = self._encode(texts)
        doubtful = self._untrusted(joined.beyond_ascii)
        if self._hiding:
            doubtful.update(number for number, text in enumerate(texts) if self._hiding.search(text))
        if ids.max(initial=0) >= self._tokenizer.vocab_size:  # a byte that the tokenizer lacks
            places = np.flatnonzero(ids >= self._tokenizer.vocab_size)
            doubtful.update(np.searchsorted(np.cumsum(counts), places, side="right").tolist())
        if not (numbers := sorted(doubtful)):
            return ids, counts
        return replaced((ids, counts), numbers, reference(self._tokenizer, [texts[number] for number in numbers]))

    def _untrusted(self, texts: dict[int, str]) -> set[int]:
        """Those of the texts that have a character in doubt. Each distinct character is judged once."""
        distinct = map(chr, np.flatnonzero(np.bincount(code_points("".join(texts.values()))) > 0).tolist())
        if not (doubtful := "".join(char for char in distinct if not self._trusts(char))):
            return set()
        finder = re.compile(f"[{re.escape(doubtful)}]")
        return {number for number, text in texts.items() if finder.search(text)}

    def _trusts(self, char: str) -> bool:
        return allow_list.trusted(char) and not (self._splits_digits and unicodedata.category(char)[0] == "N")

    def _encode(self, texts: list[str]) -> Rows:
        if self._chars > MOST_CHARS or self._growth > GROWTH_BYTES:
            self.built, self._chars, self._growth = None, 0, 0  # freed before the next is built
            self.built = self._build()
        before = self._process.memory_info().rss
        if self._in_batches:
            rows = self.built.encode_batch(texts).layout
            ids, counts = rows.content.data, np.diff(rows.offsets.data)
        else:
            rows = [*map(self.built.encode, texts)]
            ids, counts = np.concatenate(rows), np.array([*map(len, rows)])
        self._chars += sum(map(len, texts))
        self._growth += self._process.memory_info().rss - before
        return ids, counts
