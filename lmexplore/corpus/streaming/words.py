"""Divides texts into words at every safe cut, and lists each distinct word once.

It works on arrays, so that no Python object is made for a word that repeats.
"""

from functools import cache
from string import punctuation
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmexplore.corpus.streaming.blocks import Cut, is_old_letter
from lmexplore.support import ragged
from lmexplore.support.ragged import Numbers

# The characters that end a word when they follow a letter or digit.
AFTER_WORD = " \t\n\r。、，！？।" + punctuation.replace("'", "")


class Words(NamedTuple):
    distinct: list[str]
    indices: NDArray[np.int32]  # (words,) for each word of the texts in turn, its index in `distinct`
    edges: Numbers  # (texts + 1,) text t has the words from edges[t] up to edges[t + 1]


def words_of(texts: list[str], safe: Cut) -> Words:
    """Cut at each Cut.SPACE if that is what `safe` is. Otherwise cut at each Cut.WORD, and before each ' a' or ' ('.

    The patterns that allow a Cut.WORD start a word at such a space, whatever is before it. That parts a line's first
    word from its indent, which halves the distinct words of source code.
    """
    whole = "".join(texts)
    text_edges = ragged.edges(np.array(list(map(len, texts))))
    codes = code_points(f"{whole}\0\0")  # padded, to look two characters ahead
    letter_table, word_end_table = _tables()
    is_letter = letter_table.take(codes)
    is_space = codes == ord(" ")
    is_space[text_edges - 1] = False  # if a text ends with a space, what follows it is another text's
    cut_before = np.zeros(len(whole) + 1, bool)
    if safe == Cut.SPACE:
        cut_before[1:] = is_letter[:-2] & is_space[1:-1] & is_letter[2:]
    else:
        is_visible = is_letter | ((codes > ord(" ")) & (codes <= ord("~")))
        cut_before[1:] = (is_letter[:-2] & word_end_table.take(codes[1:-1])) | (is_space[1:-1] & is_visible[2:])
    cut_before[text_edges] = True
    char_starts = byte_starts = np.flatnonzero(cut_before)
    data = np.frombuffer(whole.encode(), np.uint8)
    if not whole.isascii():
        starts_character = np.append(data & 0xC0 != 0x80, True)  # UTF-8's other bytes are 0b10xxxxxx
        byte_starts = np.flatnonzero(starts_character)[char_starts]
    distinct, indices = ragged.distinct(data, byte_starts)
    return Words(distinct, indices, np.searchsorted(char_starts, text_edges))


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@cache
def _tables() -> NDArray[np.bool_]:
    """(2, code points) the first row marks the letters and digits, and the second the characters that end a word."""
    tables = np.zeros((2, 0x110000), bool)
    tables[0, : 1 << 16] = [is_old_letter(chr(code)) for code in range(1 << 16)]
    tables[1, list(map(ord, AFTER_WORD))] = True
    return tables
