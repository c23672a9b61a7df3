"""What each id stands for, in bytes.

A token's spelling is how the tokenizer.json writes it, with marks such as Ġ, ▁, ## and <0x41>. Its piece is the bytes
of text that it stands for.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from lmexplore.support import ragged
from lmexplore.support.errors import Error
from lmexplore.tokenization.spec.spec import Spec
from lmexplore.tokenization.spec.steps import STRIP_FIRST_SPACE, Step, delete_literal, replace_literal, simple_step

MOST_ENTRIES = 4_000_000  # the largest published vocabularies have about a million
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_HIDDEN = [byte for byte in range(256) if byte not in _PRINTABLE]
# A byte-level vocabulary spells each byte as one printable character.
BYTE_SYMBOLS = tuple(chr(256 + _HIDDEN.index(byte) if byte in _HIDDEN else byte) for byte in range(256))
# A model with byte fallback has one of these entries for each byte.
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))

_TO_SYMBOL = dict(enumerate(BYTE_SYMBOLS))
_TO_LATIN1 = {ord(symbol): byte for byte, symbol in enumerate(BYTE_SYMBOLS)}
_ALL_SYMBOLS = re.compile(f"[{re.escape(''.join(BYTE_SYMBOLS))}]*")
_FALLBACK = {piece: bytes([byte]) for byte, piece in enumerate(BYTE_PIECES)}


def spell(piece: bytes) -> str:
    """How a byte-level vocabulary spells these bytes: b" the" is "Ġthe"."""
    return piece.decode("latin-1").translate(_TO_SYMBOL)


def checked_size(ids: Mapping[str, int]) -> int:
    """The size of a vocabulary with these ids. It is limited, because an unused id takes memory too."""
    if (size := max(ids.values(), default=-1) + 1) > MOST_ENTRIES:
        raise Error(
            f"The tokenizer has the id {size - 1:,}, and a vocabulary has at most {MOST_ENTRIES:,} entries. "
            "Number its tokens from 0, or make it smaller."
        )
    return size


class Vocabulary:
    """`ids` gives the engine's id for each spelling, added tokens included. The tables are made on first use."""

    def __init__(self, spec: Spec, ids: Callable[[], Mapping[str, int]]) -> None:
        self._spec, self._ids = spec, ids
        model, steps = spec.model, (*spec.pre_tokenizers, *spec.decoders)
        self.prefix, self.suffix, self._fallback = model.prefix, model.suffix, model.byte_fallback
        self.byte_level = any(step.type == "ByteLevel" for step in steps)
        self.space_mark = next(filter(None, map(_space_mark, steps)), " ")

        # Whether decoding is nothing but joining the pieces, or that and dropping the space before the first word.
        self.decodes_by_joining = (bool(spec.decoders) or self.byte_level) and all(map(self._joins, spec.decoders))
        strips = spec.decoders[-2:] == (simple_step("Fuse"), STRIP_FIRST_SPACE)
        self.joins_and_strips = strips and all(map(self._joins, spec.decoders[:-1]))

    @cached_property
    def spellings(self) -> tuple[str | None, ...]:
        ids, model = self._ids(), self._spec.model
        spellings: list[str | None] = [None] * checked_size(ids)
        if model.type == "Unigram" and len(ids) < len(spellings):  # `ids` has only one of two entries spelled alike
            spellings[: model.n_entries] = [spelling for spelling, _ in model.entries().scores]
        for spelling, number in ids.items():
            spellings[number] = spelling
        return tuple(spellings)

    @cached_property
    def unused_ids(self) -> frozenset[int]:
        """The ids that no token has."""
        return frozenset(number for number, spelling in enumerate(self.spellings) if spelling is None)

    @cached_property
    def pieces(self) -> tuple[bytes, ...]:
        # Added tokens are spelled as plain text, except for the runs of ▁ that Gemma has among them.
        added = {token.content for token in self._spec.added_tokens if token.content.strip(self.space_mark)}
        return tuple(each.encode() if each and each in added else self.piece(each or "") for each in self.spellings)

    def _joins(self, decoder: Step) -> bool:
        undoes_a_mark = decoder in (delete_literal(self.prefix), replace_literal(self.space_mark, " "))
        return undoes_a_mark or decoder.type in ("ByteLevel", "ByteFallback", "Fuse")

    def piece(self, spelling: str) -> bytes:
        if self._fallback and spelling in _FALLBACK:
            return _FALLBACK[spelling]
        spelling = spelling.removeprefix(self.prefix) or spelling
        spelling = spelling.removesuffix(self.suffix) or spelling
        if self.byte_level and _ALL_SYMBOLS.fullmatch(spelling):
            return spelling.translate(_TO_LATIN1).encode("latin-1")
        return spelling.replace(self.space_mark, " ").encode()

    def spelled(self, ids: NDArray[Any]) -> tuple[ragged.Bytes, ragged.Numbers]:
        """The pieces of many ids end to end, and the offsets at which they start and end."""
        return ragged.take(*self._table, ids)

    @cached_property
    def _table(self) -> tuple[ragged.Bytes, ragged.Numbers]:
        return ragged.joined(self.pieces)

    def marks(self, number: int) -> tuple[str, str]:
        """What to draw around a token's text: '##' where it continues a word, the suffix where it ends one."""
        spelling = self.spellings[number] or ""
        before = after = ""
        if self.prefix and spelling.startswith(self.prefix) and spelling != self.prefix:
            before = "##" if self.byte_level else self.prefix
        if self.suffix and spelling.endswith(self.suffix) and spelling != self.suffix:
            after = self.suffix
        return before, after

    def lookup(self) -> dict[bytes, int]:
        """Ids by their bytes. Of two tokens with the same bytes the plain one wins, and the other needs its marks."""
        plain, with_marks, without_marks = {}, {}, {}
        for number in reversed(range(len(self.pieces))):  # so that the lowest id is written last
            piece, (before, after) = self.pieces[number], self.marks(number)
            if before or after or (self._fallback and self.spellings[number] in _FALLBACK):
                with_marks[before.encode() + piece + after.encode()] = without_marks[piece] = number
            elif piece:
                plain[piece] = number
        return without_marks | with_marks | plain


def _space_mark(step: Step) -> str | None:
    """What this step takes to stand for a space, such as ▁."""
    if step.type == "Replace" and step.content == " ":
        return step.literal
    return step.replacement if step.type == "Metaspace" else None
