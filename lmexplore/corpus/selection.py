"""A Selection is the documents of an Origin that one Corpus holds. A split or a group is another selection."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lmexplore.corpus import reading
from lmexplore.corpus.origin import Origin
from lmexplore.corpus.reading import Reading
from lmexplore.corpus.sources import Item, Seek, SourcePiece, StringSource
from lmexplore.support.ragged import Numbers


class Selection:
    """What a Corpus wraps. A document's *number* counts it in the origin, and its *index* counts it in here."""

    def __init__(
        self,
        origin: Origin,
        name: str,
        chosen: Numbers | None = None,
        cuts: Mapping[int, tuple[int, int]] | None = None,
        role: str | None = None,
    ) -> None:
        self.origin = origin
        self.name = name
        self.chosen = chosen  # the documents' numbers, ascending; None for all, which needs no scan
        self.cuts = dict(cuts or {})  # by number, the characters that are kept of documents that a split cut
        self.role = role  # "train", "val" or "test", if this is a split
        self.splits_by_group = False  # whether split(by="auto") holds out some of each group
        self.is_mixture = False  # whether it is, or is part of, a sample of each group
        self.loaded_with: tuple[str, dict[str, Any]] | None = None  # the arguments with which load_corpus gives it

    @cached_property
    def n_bytes(self) -> int:
        return int(self.sizes.sum())

    @property
    def n_chars(self) -> int:
        return int(self.lengths.sum())

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[str]:
        """The documents, each as one string."""
        texts = []
        for piece in self.pieces():
            texts.append(piece.text)
            if piece.last:
                yield "".join(texts)
                texts = []

    @cached_property
    def numbers(self) -> Numbers:
        """Each document's number in the origin."""
        return np.arange(len(self.origin.index().chars)) if self.chosen is None else self.chosen

    @cached_property
    def lengths(self) -> Numbers:
        """Each document's length in characters."""
        lengths = self.origin.index().chars[self.numbers]
        for number, (start, stop) in self.cuts.items():
            lengths[np.searchsorted(self.numbers, number)] = stop - start
        return lengths

    @cached_property
    def sizes(self) -> Numbers:
        """Each document's size in bytes of UTF-8."""
        sizes = self.origin.index().n_bytes[self.numbers]
        for number, (start, stop) in self.cuts.items():
            start_byte, _ = self.origin.before(number, start)
            stop_byte, _ = self.origin.before(number, stop)
            sizes[np.searchsorted(self.numbers, number)] = stop_byte - start_byte
        return sizes

    @cached_property
    def n_chats(self) -> int:
        """How many of the documents are conversations, which must never be cut."""
        chats = self.origin.index().chats
        return int(np.isin(self.numbers, chats).sum()) if len(chats) else 0

    @property
    def n_groups(self) -> int:
        """Counted without making the groups, of which there may be millions. With none, the documents count as one."""
        return int(np.count_nonzero(np.bincount(self.origin.index().group[self.numbers])))

    @cached_property
    def group_sizes(self) -> dict[str, int]:
        """Each group's size in bytes."""
        return {name: group.n_bytes for name, group in self.groups().items()}

    @cached_property
    def digest(self) -> str:
        """A hash that is the same for the same choice from the same text, whatever its name or its files' paths."""
        cuts = np.array(sorted((number, *cut) for number, cut in self.cuts.items()), np.int64)
        inputs = self.origin.index().digest, self.numbers.tobytes(), cuts.tobytes()
        return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in inputs)).hexdigest()

    def pieces(self) -> Reading:
        """The text in bounded pieces, at least one for each document. The package reads all text in this way."""
        return self.origin.read(self.numbers, self.cuts)

    def between(self, start: tuple[int, int], stop: tuple[int, int]) -> Reading:
        """The pieces from one (index, character offset) up to another, numbered as `pieces` would number them."""
        (start_index, start_offset), (stop_index, stop_offset) = start, stop
        numbers = self.numbers[start_index : stop_index + 1 if stop_offset else stop_index]
        first, last = int(numbers[0]), int(numbers[-1])
        cuts = dict(self.cuts)
        if stop_offset:
            low, _ = self.kept(last)
            cuts[last] = low, low + stop_offset
        low, high = cuts.get(first, self.kept(first))
        cuts[first] = low + start_offset, high
        return replace(self.origin.read(numbers, cuts), document=start_index, offset=start_offset)

    def kept(self, number: int) -> tuple[int, int]:
        """The start and stop of the characters that this selection has of one of the origin's documents."""
        return self.cuts.get(number, (0, int(self.origin.index().chars[number])))

    def select(self, indices: Numbers, name: str, role: str | None = None) -> "Selection":
        """The documents at these indices, which must be ascending."""
        chosen = self.numbers[indices]
        cuts = {number: cut for number, cut in self.cuts.items() if number in chosen}
        selection = Selection(self.origin, name, chosen, cuts, role)
        selection.splits_by_group, selection.is_mixture = self.splits_by_group, self.is_mixture
        return selection

    def indices_of(self, part: "Selection") -> Numbers:
        """The opposite of `select`: where the documents of a part, such as a group, are in this selection."""
        return np.searchsorted(self.numbers, part.numbers)

    def groups(self) -> dict[str, "Selection"]:
        """The documents of each group, or nothing if there are no groups."""
        index = self.origin.index()
        if all(name is None for name in index.group_names):
            return {}
        codes = index.group[self.numbers]
        order = np.argsort(codes, kind="stable")
        present, starts = np.unique(codes[order], return_index=True)
        labels = ["(none)" if (name := index.group_names[code]) is None else name for code in present]
        return {
            label: self.select(indices, f"{self.name}, {label}", self.role)
            for label, indices in zip(labels, np.split(order, starts[1:]), strict=False)
        }

    def char_range(self, start: int, stop: int, name: str, role: str | None = None) -> "Selection":
        """The characters from `start` to `stop`, counted as if the documents were laid end to end."""
        ends = np.cumsum(self.lengths)
        begins = ends - self.lengths
        overlapping = (ends > start) & (begins < stop)
        empty_inside = (begins == ends) & (begins >= start) & ((begins < stop) | (stop == ends[-1]))
        indices = np.flatnonzero(overlapping | empty_inside)
        selection = self.select(indices, name, role)
        for index in {*indices[:1], *indices[-1:]}:  # only the first and the last document can be cut
            number, begin, length = int(self.numbers[index]), int(begins[index]), int(self.lengths[index])
            low, high = max(start - begin, 0), min(stop - begin, length)
            if (low, high) != (0, length):
                already_cut, _ = self.kept(number)
                selection.cuts[number] = (already_cut + low, already_cut + high)
        return selection


@dataclass(frozen=True)
class CorpusSource:
    """A corpus that serves as a source of another corpus."""

    corpus: Selection
    label: str
    size: int
    split: str | None = None
    is_repeat: bool = False  # in a mixture, it holds some or all of the text of the last source that is no repeat
    keeps_lines = False

    @property
    def on_disk(self) -> bool:
        return self.corpus.origin.on_disk

    def read(self, seek: int = 0) -> Iterator[Item]:
        """A seek position counts characters, and one more for each document, since a document may be empty."""
        corpus = self.corpus
        begins = np.concatenate([[0], np.cumsum(corpus.lengths + 1)])
        document = int(np.searchsorted(begins, seek, side="right")) - 1
        last_position = seek
        for piece in corpus.between((document, seek - int(begins[document])), (len(corpus), 0)):
            position = int(begins[piece.document]) + piece.offset
            if position - last_position >= reading.PIECE_CHARS:
                last_position = position
                yield Seek(position)
            yield SourcePiece(piece.text, piece.last, self.label, chat=piece.chat)

    def check_unchanged(self) -> None:
        for source in () if self.corpus.origin.held else self.corpus.origin.sources:
            source.check_unchanged()


def union(parts: Sequence[Selection], name: str, role: str | None = None) -> Selection:
    """The documents of several selections of one origin, no two of which share a document."""
    numbers = np.sort(np.concatenate([part.numbers for part in parts]))
    cuts = {number: cut for part in parts for number, cut in part.cuts.items()}
    selection = Selection(parts[0].origin, name, numbers, cuts, role)
    selection.splits_by_group, selection.is_mixture = parts[0].splits_by_group, parts[0].is_mixture
    return selection


def in_memory(documents: tuple[str, ...], name: str) -> Selection:
    return Selection(Origin([StringSource(documents)]), name)
