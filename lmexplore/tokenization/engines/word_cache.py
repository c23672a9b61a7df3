"""An engine that has the reference encode each distinct word only once. It suits any tokenizer with safe cuts."""

from array import array
from itertools import compress, count, repeat

import numpy as np

from lmexplore.corpus.streaming.blocks import Cut, is_old_letter
from lmexplore.corpus.streaming.chunks import JoinedBlocks
from lmexplore.corpus.streaming.words import AFTER_WORD
from lmexplore.support import ragged
from lmexplore.support.ragged import Bytes, Numbers
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines.reference import Rows, reference

BUDGET_BYTES = 64_000_000
_ENTRY_BYTES = 130  # a str, an int and a slot, before their contents
_ID_BYTES = 4
_WORDS_PER_TEXT = 200
_WORDS_AT_ONCE = 20_000  # The reference takes about 100 bytes for each token of one call.


class WordCache:
    def __init__(self, tokenizer: Backend) -> None:
        self._tokenizer = tokenizer
        # Whether the pieces of a text add up to its bytes. This is assumed until a text shows otherwise.
        self._lossless = tokenizer.safe_cut == Cut.WORD and tokenizer.vocabulary.decodes_by_joining
        self._empty()

    def _empty(self) -> None:
        self._row_of: dict[str, int] = {}
        self._ids, self._edges = bytearray(), array("q", [0])  # a ragged array that can grow, with a row for each word
        self._met_again = bytearray()  # (words,) whether a later chunk has had it too
        self._size = 0

    def __call__(self, joined: JoinedBlocks) -> Rows:
        if self._size > BUDGET_BYTES:
            self._forget()
        distinct, which, edges = joined.words  # `which` gives each word of the text as an index into `distinct`
        rows = np.fromiter(map(self._row_of.get, distinct, repeat(-1)), np.int64, len(distinct))
        np.frombuffer(self._met_again, bool)[rows[rows >= 0]] = True
        new = np.flatnonzero(rows < 0)
        for at in range(0, len(new), _WORDS_AT_ONCE):
            some = new[at : at + _WORDS_AT_ONCE]
            rows[some] = self._learn([*map(distinct.__getitem__, some.tolist())])
        data, starts = ragged.take(*self._take(rows), which)
        return data.view(np.uint32), np.diff(starts[edges]) // _ID_BYTES

    def _learn(self, words: list[str]) -> Numbers:
        """Encode and keep these new words, and return their rows."""
        rows = np.full(len(words), -1)
        if self._lossless:
            meets = [word[0] in AFTER_WORD and is_old_letter(word[-1]) for word in words]
            if encoded := self._encode_together(together := [*compress(words, meets)]):
                rows[meets] = self._keep(together, encoded)
        others = [*compress(words, (rows < 0).tolist())]
        rows[rows < 0] = self._keep(others, reference(self._tokenizer, others))
        return rows

    def _encode_together(self, words: list[str]) -> Rows | None:
        """Encode many words as one text, because the reference has a cost for each text.

        These words meet at safe cuts, so each gets its own ids. Counting bytes shows which ids are whose, unless some
        text is lost, and then the result is None.
        """
        texts = ["".join(words[at : at + _WORDS_PER_TEXT]) for at in range(0, len(words), _WORDS_PER_TEXT)]
        ids, _ = reference(self._tokenizer, texts)
        token_bytes, token_starts = self._tokenizer.vocabulary.spelled(ids)
        word_bytes, word_starts = ragged.joined([*map(str.encode, words)])
        self._lossless = np.array_equal(token_bytes, word_bytes)
        return (ids, np.diff(np.searchsorted(token_starts, word_starts))) if self._lossless else None

    def _keep(self, words: list[str], encoded: Rows) -> Numbers:
        """Returns their rows."""
        (ids, counts), first = encoded, len(self._row_of)
        self._row_of.update(zip(words, count(first)))
        self._edges.frombytes((len(self._ids) + _ID_BYTES * np.cumsum(counts)).tobytes())
        self._ids += ids.tobytes()
        self._met_again += bytes(len(words))
        self._size += ids.nbytes + 2 * sum(map(len, words)) + _ENTRY_BYTES * len(words)
        return np.arange(first, len(self._row_of))

    def _take(self, rows: Numbers) -> tuple[Bytes, Numbers]:
        return ragged.take(np.frombuffer(self._ids, np.uint8), np.frombuffer(self._edges, np.int64), rows)

    def _forget(self) -> None:
        """Keep only words that were met again, since most others never are. Of those, the first are the commonest."""
        rows = np.flatnonzero(self._met_again)[: len(self._row_of) * 2 // 3]
        words, (data, edges) = [*map([*self._row_of].__getitem__, rows.tolist())], self._take(rows)
        self._empty()
        self._keep(words, (data.view(np.uint32), np.diff(edges) // _ID_BYTES))
        self._met_again[:] = b"\1" * len(words)
