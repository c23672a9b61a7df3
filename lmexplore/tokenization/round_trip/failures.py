"""Finding each place where encoded text does not come back. They are found lazily, as a caller may need only a few."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from lmexplore.support import ragged
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines import Ids
from lmexplore.tokenization.engines.bulk import Encoded
from lmexplore.tokenization.engines.reference import byte_table
from lmexplore.tokenization.round_trip.causes import SPECIAL, UNKNOWN, Difference, differences

_CONTEXT_CHARS = 30
_REGION_CHARS = 200  # comparing takes quadratic time, so a long mismatch is compared this much at a time
_MARKS = regex.compile(r"\p{M}+")


@dataclass(frozen=True)
class Failure:
    """At character `offset` of document `document`, `expected` came back as `got`.

    `before` and `after` are a little of the text around it, and `place` says where to find it: "log.txt, line 127".
    """

    document: int
    offset: int
    expected: str
    got: str
    cause: str
    before: str = field(default="", repr=False)
    after: str = field(default="", repr=False)
    place: str = field(default="", repr=False, compare=False)


class EncodedBlock(NamedTuple):
    """Text that was encoded by itself: one block, or several that were joined."""

    document: int
    offset: int
    text: str
    ids: Ids


class _Cluster(NamedTuple):
    """One token, or several that divide a character between them, and the characters that they cover."""

    ids: list[int]
    start: int
    stop: int


def failures(encoded: Encoded) -> Iterator[Failure]:
    return (failure for block in blocks_to_check(encoded) for failure in failures_in(encoded.tokenizer, block))


def blocks_to_check(encoded: Encoded) -> Iterator[EncodedBlock]:
    """The blocks that need a closer look: none if the whole chunk passes a quick check, and otherwise all."""
    if _chunk_comes_back(encoded):
        return
    joined = encoded.joined
    for index, text, (start, stop) in zip(joined.edges, joined.texts, pairwise(encoded.token_edges), strict=False):
        first = encoded.chunk.blocks[index]
        yield EncodedBlock(first.document, first.offset, text, encoded.ids[start:stop])


def failures_in(tokenizer: Backend, block: EncodedBlock) -> Iterator[Failure]:
    for offset, expected, got, cause in _differences_in(tokenizer, block):
        end = offset + len(expected)
        before, after = block.text[max(0, offset - _CONTEXT_CHARS) : offset], block.text[end : end + _CONTEXT_CHARS]
        yield Failure(block.document, block.offset + offset, expected, got, cause, before, after)


def _unwanted_ids(tokenizer: Backend) -> frozenset[int]:
    """Text that becomes a special token has failed, even if it decodes rightly, unless the user asked for that."""
    return frozenset() if tokenizer.reads_specials else tokenizer.special_ids


def _chunk_comes_back(encoded: Encoded) -> bool:
    """True if the tokens' pieces add up to each block's bytes. False means only that this test cannot tell."""
    tokenizer, chunk = encoded.tokenizer, encoded.chunk
    if not tokenizer.vocabulary.decodes_by_joining:
        return False
    if (table := byte_table(tokenizer)) is not None and tokenizer.join(table) == bytes(range(256)):
        return True  # Each byte comes back by itself, so any text does.
    if np.isin(encoded.ids, [*_unwanted_ids(tokenizer)]).any():
        return False
    data, token_starts = tokenizer.vocabulary.spelled(encoded.ids)
    decoded_edges, source_edges = token_starts[encoded.token_edges], ragged.edges(chunk.sizes)[encoded.joined.edges]
    return np.array_equal(data, chunk.all_bytes) and np.array_equal(decoded_edges, source_edges)


def _differences_in(tokenizer: Backend, block: EncodedBlock) -> Iterator[Difference]:
    text, ids, joins = block.text, block.ids.tolist(), tokenizer.vocabulary.decodes_by_joining
    context = tokenizer.context_ids() if block.offset and not joins else []  # decoders treat a text's start specially
    same = tokenizer.join(ids) == text.encode() if joins else _decode_after(tokenizer, context, ids) == text
    if same and _unwanted_ids(tokenizer).isdisjoint(ids):
        return
    found = _differences_by_token(tokenizer, text, block.offset > 0, context)
    first = next(found, None)
    # Some decoders change the text only when they see all of it, and then no single token shows a difference.
    yield first or _first_difference(text, _decode_after(tokenizer, context, ids))
    yield from found


def _decode_after(tokenizer: Backend, context: list[int], ids: list[int]) -> str:
    """What `ids` add to the text when they follow `context`."""
    decode = tokenizer.decode
    return decode(context + ids)[len(decode(context)) :] if context else decode(ids)


def _differences_by_token(tokenizer: Backend, text: str, continues: bool, context: list[int]) -> Iterator[Difference]:
    """Walk through the text and its tokens together.

    Mismatches in a row are compared as one, because the tokens' offsets drift after a character was dropped.
    """
    pending = at = 0  # text[pending:at] is the mismatch so far, and `got` is what came back for it
    got = ""
    end_of_text = _Cluster([], len(text), len(text))
    for ids, start, stop in [*_clusters(text, *tokenizer.spans(text, continues)), end_of_text]:
        expected, decoded = text[at:stop], _decode_after(tokenizer, context, ids)
        context = [] if tokenizer.vocabulary.decodes_by_joining else ids
        special = not _unwanted_ids(tokenizer).isdisjoint(ids)
        source = text[max(start, at) : stop]
        if special or (tokenizer.unk_id in ids and source.strip() != decoded.strip()):
            # This token is a failure of its own. The whitespace before it belongs to the mismatch so far.
            start = stop - len(source.lstrip() or source)
            got += decoded[: len(decoded) - len(decoded.lstrip())]
            yield from _differences_at(pending, text[pending:start], got)
            yield Difference(start, text[start:stop], decoded.lstrip(), SPECIAL if special else UNKNOWN)
            pending, got = stop, ""
        elif expected != decoded and ids and stop - pending < _REGION_CHARS:
            got += decoded
        else:
            yield from _differences_at(pending, text[pending:stop], got + decoded)
            pending, got = stop, ""
        at = stop


def _first_difference(text: str, got: str) -> Difference:
    at = next((n for n, (a, b) in enumerate(zip(text, got, strict=False)) if a != b), min(len(text), len(got)))
    found = _differences_at(at, text[at : at + 20], got[at : at + 20])
    return found[0] if found else Difference(at, text[at : at + 1], "", UNKNOWN)


def _clusters(text: str, ids: list[int], spans: list[tuple[int, int]]) -> list[_Cluster]:
    clusters: list[_Cluster] = []
    for number, (start, stop) in zip(ids, spans, strict=True):
        if clusters and start < clusters[-1].stop:
            last = clusters[-1]
            last.ids.append(number)
            clusters[-1] = _Cluster(last.ids, last.start, max(last.stop, stop))
        else:
            clusters.append(_Cluster([number], start, stop))
    # Where a normaliser composed a letter with its marks, the token's offsets cover only the letter. Add the marks.
    next_starts = [*(cluster.start for cluster in clusters[1:]), len(text)]
    for index, (cluster, next_start) in enumerate(zip(clusters, next_starts, strict=False)):
        if cluster.stop < next_start and (marks := _MARKS.match(text, cluster.stop, next_start)):
            clusters[index] = cluster._replace(stop=marks.end())
    return clusters


def _differences_at(start: int, expected: str, got: str) -> list[Difference]:
    """The differences, with their offsets in a text in which `expected` begins at `start`."""
    if expected == got:
        return []
    return [Difference(start + each.offset, each.expected, each.got, each.cause) for each in differences(expected, got)]
