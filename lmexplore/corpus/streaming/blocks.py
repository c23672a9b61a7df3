"""Cuts documents into blocks of about 4,096 characters, at positions that depend on the text alone.

So every tokenizer sees the same blocks, whatever the size of the pieces. Each cut has a grade, which says how safe it
is. Where a cut could change a tokenizer's ids, the blocks on both sides are joined again before it encodes them.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from lmexplore.corpus.reading import Piece
from lmexplore.support.errors import Error

BLOCK_CHARS = 4096
JOINED_CHARS = 16_000_000  # the limit for joined blocks, since the engine needs over 100 bytes for each character
_REACH = 1024  # a good cut is looked for up to this many characters past each multiple of BLOCK_CHARS

# These match the character after the cut and then look behind it, which is several times faster than the reverse.
_BEFORE_SPACE = re.compile(r" (?<=[^\W_] )(?=[^\W_])")
_AFTER_WORD = re.compile(r"[ \t\r\n.,;:!?)\"。、，！？।](?<=[^\W_].)", re.DOTALL)


class Cut(IntEnum):
    """The grade of the cut at the end of a block, from the least safe to the safest."""

    ANYWHERE = 0
    WORD = 1  # after a letter or digit, and before whitespace or punctuation other than '
    SPACE = 2  # before a single space that stands between letters or digits
    UNCROSSED = 3  # a SPACE that no superword lies across. Only `safe_blocks` finds these, as it depends on the tokens.
    END = 4  # no more of the document follows


Crosses = Callable[[str, str], bool]  # whether a token could lie across the cut between two texts


class Block(NamedTuple):
    text: str
    document: int  # the document's index in the corpus
    offset: int  # how many characters of the document come before this block
    cut: Cut
    ends: bool  # the document really ends here, and was not cut by a split


def blocks(pieces: Iterable[Piece]) -> Iterator[Block]:
    rest = ""  # the end of the previous piece, which is in no block yet
    for piece in pieces:
        text = rest + piece.text
        offset = piece.offset - len(rest)  # of `text` in its document
        start = 0
        while True:
            # The next multiple of BLOCK_CHARS in the document, as a position in `text`.
            anchor = ((offset + start) // BLOCK_CHARS + 1) * BLOCK_CHARS - offset
            if anchor + _REACH >= len(text):
                break
            at, cut = best_cut(text, anchor)
            yield Block(text[start:at], piece.document, offset + start, cut, False)
            start = at
        rest = text[start:]
        if piece.last:
            yield Block(rest, piece.document, offset + start, Cut.END, piece.ends)
            rest = ""


def safe_blocks(pieces: Iterable[Piece], safe: Cut, crosses: Sequence[Crosses] = ()) -> Iterator[list[Block]]:
    """Yield the blocks in lists that have to be joined. Each list ends at a cut that is at least as good as `safe`.

    `crosses` has the test of each superword tokenizer that will read the blocks. With none, no cut is UNCROSSED.
    """
    to_join = []
    for block in _with_uncrossed(blocks(pieces), crosses) if crosses else blocks(pieces):
        to_join.append(block)
        if block.offset + len(block.text) - to_join[0].offset > JOINED_CHARS:
            raise Error(
                f"Document {block.document:,} runs for over {JOINED_CHARS:,} characters with no place where it can "
                "be cut without changing the tokens, and that is the most that is encoded at once. Load it with "
                "documents='paragraph' or 'line', or use a tokenizer with a named pattern."
            )
        if block.cut >= safe:
            yield to_join
            to_join = []


def _with_uncrossed(found: Iterable[Block], crosses: Sequence[Crosses]) -> Iterator[Block]:
    for block, following in pairwise(chain(found, [Block("", 0, 0, Cut.END, True)])):
        is_uncrossed = block.cut == Cut.SPACE and not any(test(block.text, following.text) for test in crosses)
        yield block._replace(cut=Cut.UNCROSSED) if is_uncrossed else block


@lru_cache(4096)
def is_old_letter(char: str) -> bool:
    """Whether it was a letter or digit in Unicode 3.2. Engines and Pythons may disagree about newer characters."""
    return char.isalnum() and unicodedata.ucd_3_2_0.category(char) in ("Lu", "Ll", "Lo", "Nd")


def best_cut(text: str, anchor: int) -> tuple[int, Cut]:
    """The position and grade of the safest cut at `anchor` or soon after it."""
    for pattern, cut in ((_BEFORE_SPACE, Cut.SPACE), (_AFTER_WORD, Cut.WORD)):
        for match in pattern.finditer(text, anchor, anchor + _REACH):
            if is_old_letter(text[match.start() - 1]):
                return match.start(), cut
    return anchor, Cut.ANYWHERE
