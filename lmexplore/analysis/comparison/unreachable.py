"""Finds the tokens that no text is encoded to.

A token is reachable once the tokenizer itself has produced it, so the pattern, the normaliser and every option of the
model are taken into account without being modelled here. Nearly all tokens come from their own text. The rest are
tried beside other text, which also completes a token that holds part of a character.
"""

import random
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from lmexplore.support.errors import Error
from lmexplore.tokenization.backend import Backend

# Neighbours of each class that patterns tell apart. The rare ones seldom merge with the token between them.
_NEIGHBOURS = ("", "a", " ", "\n", "ꙮ", "ꙁ", "Ꙁ", "꘡", "꘎", "\u1680")
_ROUNDS = (4, 12, 48, 192, 768)  # how many random neighbours each token that is still missing gets
_MOST_TEXTS = 20_000  # in one of those rounds
_TOKENS_IN_A_TEXT = 500
_CONTINUATIONS = bytes(range(0x80, 0xC0))  # the bytes of a UTF-8 character after its first
_OPEN_END = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
_SECOND_BYTES = {0xE0: (0xA0, 0xC0), 0xED: (0x80, 0xA0), 0xF0: (0x90, 0xC0), 0xF4: (0x80, 0x90)}
_FIRST_BYTES = {1: (0xC2, 0xE0), 2: (0xE1, 0xED), 3: (0xF1, 0xF4)}  # by the number of bytes that follow


def unreachable_ids(tokenizer: Backend) -> list[int]:
    """In ascending order. Special tokens, the unknown token and ids that no token has are not among them."""
    pieces, rng = tokenizer.vocabulary.pieces, random.Random(0)
    missing = set(range(len(pieces))) - tokenizer.special_ids - tokenizer.vocabulary.unused_ids - {tokenizer.unk_id}

    def attempt(texts: Iterable[bytes]) -> None:
        missing.difference_update(*_encode(tokenizer, [text.decode(errors="ignore") for text in texts]))

    attempt(_joined(pieces))
    attempt(pieces[number] for number in missing)
    impossible = {number for number in missing if _is_impossible(tokenizer, number)}
    missing -= impossible
    for neighbour in map(str.encode, _NEIGHBOURS):
        for before, after in dict.fromkeys([(neighbour, b""), (b"", neighbour), (neighbour, neighbour)]):
            attempt(before + _completed(pieces[number], rng) + after for number in sorted(missing))
    short = [piece for piece in pieces if len(piece) <= 4]
    for tries in _ROUNDS:
        tries = min(tries, _MOST_TEXTS // max(len(missing), 1))
        attempt(_among(pieces[number], short, rng) for number in sorted(missing) for _ in range(tries))
    return sorted(missing | impossible)


def _joined(pieces: Sequence[bytes]) -> list[bytes]:
    """A few long texts are encoded much faster than many short ones. A piece's own space parts it from the last."""
    parted = [piece if piece.startswith(b" ") else b"\n" + piece for piece in pieces]
    return [b"".join(parted[at : at + _TOKENS_IN_A_TEXT]) for at in range(0, len(parted), _TOKENS_IN_A_TEXT)]


def _encode(tokenizer: Backend, texts: list[str]) -> list[list[int]]:
    with suppress(Error):
        return [encoding.ids for encoding in tokenizer.encodings(texts)]
    # A model with no unknown token refuses all the texts for one character that it lacks.
    return [ids for text in texts for ids in _encode(tokenizer, [text])] if len(texts) > 1 else []


def _is_impossible(tokenizer: Backend, number: int) -> bool:
    """Whether it is certain that no neighbour can help. This only saves time."""
    vocabulary, model = tokenizer.vocabulary, tokenizer.spec.model
    piece, spelling = vocabulary.pieces[number], vocabulary.spellings[number] or ""
    try:
        _OPEN_END.sub(b"", piece[:3].lstrip(_CONTINUATIONS) + piece[3:]).decode()
    except UnicodeDecodeError:
        return True
    if model.type == "WordPiece" or model.prefix or model.suffix or (model.byte_fallback and len(piece) == 1):
        return False
    if any(token.content == spelling for token in tokenizer.spec.added_tokens):
        return False
    # What lies inside a token is cut in the same way whatever surrounds it. So the model must take it whole alone.
    with suppress(Exception):  # the engine raises nothing narrower for a character that it lacks
        return [token.id for token in tokenizer.engine.model.tokenize(spelling)] != [number]
    return True


def _among(piece: bytes, neighbours: Sequence[bytes], rng: random.Random) -> bytes:
    """The piece with a random neighbour on one side, both or neither."""
    before, after = (rng.choice(neighbours) if neighbours and rng.random() < 0.5 else b"" for _ in range(2))
    if piece and piece[0] in _CONTINUATIONS and not _OPEN_END.search(before):
        before = b""
    if _OPEN_END.search(piece) and after[:1] not in _CONTINUATIONS:
        after = b""
    return _completed(before + piece + after, rng)


def _completed(piece: bytes, rng: random.Random) -> bytes:
    """The piece with random bytes that complete the characters at its two ends."""
    if 0 < (loose := len(piece) - len(piece.lstrip(_CONTINUATIONS))) <= 3:
        follow = rng.randint(loose, 3)
        piece = bytes([rng.randrange(*_FIRST_BYTES[follow]), *rng.choices(_CONTINUATIONS, k=follow - loose)]) + piece
    while end := _OPEN_END.search(piece):
        piece += bytes([rng.randrange(*_SECOND_BYTES.get(end[0][-1], (0x80, 0xC0)))])
    return piece
