"""An engine that has the reference encode each distinct word only once. It suits any tokenizer with safe cuts."""

from itertools import filterfalse, islice, pairwise

import numpy as np

from lmexplore.corpus.streaming.blocks import Cut, is_old_letter
from lmexplore.corpus.streaming.chunks import JoinedBlocks
from lmexplore.corpus.streaming.words import AFTER_WORD
from lmexplore.support import ragged
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines.reference import Ids, Rows, reference

BUDGET_BYTES = 64_000_000
_ENTRY_BYTES = 150  # a str, a bytes and a slot, before their contents
_WORDS_PER_TEXT = 200

Known = dict[str, bytes]  # each word's ids as bytes, which join far faster than lists or arrays


class WordCache:
    def __init__(self, tokenizer: Backend) -> None:
        self._tokenizer = tokenizer
        self._met_once: Known = {}  # the words of only one chunk so far. Most never come again, so they go first.
        self._met_again: Known = {}
        self._size = 0
        # Whether the pieces of a text add up to its bytes. This is assumed until a text shows otherwise.
        self._lossless = tokenizer.safe_cut == Cut.WORD and tokenizer.vocabulary.decodes_by_joining

    def __call__(self, joined: JoinedBlocks) -> Rows:
        if self._size > BUDGET_BYTES:
            self._forget()
        distinct, which, edges = joined.words  # `which` gives each word of the text as an index into `distinct`
        once, again, new = self._met_once, self._met_again, []
        for word in filterfalse(again.__contains__, distinct):
            if word in once:
                again[word] = once.pop(word)
            else:
                new.append(word)
        learnt = self._encode_together(new) if self._lossless else {}
        new = [*filterfalse(learnt.__contains__, new)]
        learnt |= _by_word(new, *reference(self._tokenizer, new))
        once |= learnt
        self._size += _memory_used(learnt)
        rows = [again[word] if word in again else learnt[word] for word in distinct]
        data, starts = ragged.take(*ragged.joined(rows), which)
        return data.view(np.uint32), np.diff(starts[edges]) // 4  # an id has four bytes

    def _encode_together(self, new: list[str]) -> Known:
        """Encode many words as one text, because the reference has a cost for each text.

        It takes those that meet at safe cuts, so each gets its own ids. Counting bytes shows which ids are whose.
        """
        words = [word for word in new if word[0] in AFTER_WORD and is_old_letter(word[-1])]
        texts = ["".join(words[at : at + _WORDS_PER_TEXT]) for at in range(0, len(words), _WORDS_PER_TEXT)]
        ids, _ = reference(self._tokenizer, texts)
        token_bytes, token_starts = self._tokenizer.vocabulary.spelled(ids)
        word_bytes, word_starts = ragged.joined([*map(str.encode, words)])
        self._lossless = np.array_equal(token_bytes, word_bytes)
        return _by_word(words, ids, np.diff(np.searchsorted(token_starts, word_starts))) if self._lossless else {}

    def _forget(self) -> None:
        """Drop the words that were met once, and if that frees too little, the later half of the others."""
        self._met_once, self._size = {}, _memory_used(self._met_again)
        if self._size > BUDGET_BYTES * 3 // 4:  # the words met first are mostly the common ones
            self._met_again = dict(islice(self._met_again.items(), len(self._met_again) // 2))
            self._size = _memory_used(self._met_again)


def _by_word(words: list[str], ids: Ids, counts: Numbers) -> Known:
    data, edges = ids.tobytes(), (4 * ragged.edges(counts)).tolist()
    return dict(zip(words, [data[low:high] for low, high in pairwise(edges)], strict=True))


def _memory_used(known: Known) -> int:
    return sum(map(len, known.values())) + 2 * sum(map(len, known)) + _ENTRY_BYTES * len(known)
