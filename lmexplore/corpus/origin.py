"""An Origin is the text behind a corpus and all its splits and groups: its sources, and an index of their documents.

The index is made by one scan. Small text stays in memory after it, so looking up a document is instant and later edits
to the files change nothing. Large text is read again on each pass, and is never held whole.
"""

import hashlib
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmexplore.corpus.formats.decoding import count_line_ends
from lmexplore.corpus.reading import Reading, SeekPoint, last_seek_point
from lmexplore.corpus.sources import CopiedSource, Skipped, Source, SourcePiece, StringSource, limit_documents
from lmexplore.support.progress import Report, silent
from lmexplore.support.ragged import Numbers

HELD_BYTES = 32_000_000  # text up to this size is kept in memory
LISTED = "document"  # the unit of documents that were given as a list
# The scan reports its progress after this many bytes or items, whichever comes first.
_REPORT_BYTES = 1 << 18
_REPORT_ITEMS = 512


@dataclass(frozen=True)
class Index:
    """What one scan of the sources found."""

    chars: Numbers  # (documents,) the length of each in characters
    n_bytes: Numbers  # (documents,) the size of each in UTF-8
    starts: Numbers  # (documents,) the line or row of its source at which each starts
    unit: Numbers  # (documents,) indices into unit_names, which say what `starts` counts
    unit_names: tuple[str, ...]
    group: Numbers  # (documents,) indices into group_names
    group_names: tuple[str | None, ...]
    chats: Numbers  # the numbers of the documents that are conversations
    first_documents: Numbers  # (sources + 1,) the number of each source's first document
    skipped: Mapping[str, int]
    seek_points: Sequence[SeekPoint]  # in the order of the text
    digest: bytes  # a hash of all the text, and of where its documents end


class Origin:
    def __init__(
        self, sources: Sequence[Source], skipped: Mapping[str, int] | None = None, limit: int | None = None
    ) -> None:
        self.sources = tuple(sources)
        self._skipped_files = Counter(skipped)  # what was left out before the sources were made
        self.limit = limit  # the most documents to read: of each published split, or in all if there are no splits
        self.size = sum(source.size for source in self.sources)
        self._index: Index | None = None
        self._held: list[str] | None = None
        self._held_chats: dict[int, str] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_held": None, "_held_chats": {}}

    @property
    def small(self) -> bool:
        return self.size <= HELD_BYTES

    @property
    def skipped(self) -> dict[str, int]:
        return dict(self._skipped_files + Counter(self.index().skipped))

    @property
    def scanned(self) -> bool:
        return self._index is not None

    @property
    def held(self) -> bool:
        """Whether the documents are in memory."""
        return self._held is not None

    @property
    def on_disk(self) -> bool:
        """Whether another process can read it without being sent the text."""
        return all(source.on_disk for source in self.sources)

    def index(self, report: Report = silent) -> Index:
        """The index. The first call scans the sources."""
        if self._index is None:
            self._index = self._scan(report)
        return self._index

    def source_numbers(self, documents: Numbers) -> Numbers:
        """For each of these documents, the index of its source in `sources`."""
        return np.searchsorted(self.index().first_documents, documents, side="right") - 1

    def source_of(self, document: int) -> Source:
        return self.sources[int(np.searchsorted(self.index().first_documents, document, side="right")) - 1]

    def start_of(self, document: int) -> tuple[int, str]:
        """Where a document starts in its source, as a number and what it counts, such as (127, "line")."""
        index = self.index()
        if index.starts[document] < 0:  # it is one of a list, and has only its position there
            return document - int(index.first_documents[self.source_numbers(np.array(document))]), LISTED
        return int(index.starts[document]), index.unit_names[index.unit[document]]

    def read(self, documents: Numbers, cuts: Mapping[int, tuple[int, int]]) -> Reading:
        index = self.index()
        return Reading(index.seek_points, self._held, self._held_chats, documents, index.chars[documents], cuts)

    def before(self, document: int, offset: int) -> tuple[int, int]:
        """How many bytes, and how many line ends, come before the character at `offset` in a document."""
        points = self.index().seek_points
        point = points[last_seek_point(points, document, offset)]
        start, n_bytes, lines = (point.offset, point.n_bytes, point.lines) if point.document == document else (0, 0, 0)
        for piece in self.read(np.array([document]), {document: (start, offset)}):
            n_bytes += len(piece.text.encode())
            lines += piece.text.count("\n")
        return n_bytes, lines

    def _scan(self, report: Report) -> Index:
        """Read all the sources once. The inner loop runs for every document, so its state is in local variables."""
        chars, n_bytes, starts, unit, group, chats = (array(code) for code in "qqqiqq")
        unit_codes: dict[str, int] = {}
        first = SourcePiece("")  # the current document's first piece
        group_codes: dict[str | None, int] = {}
        first_documents, seek_points = [0], []
        skipped, documents_in_split = Counter[str](), Counter[str | None]()
        digest = hashlib.sha256()
        already_in_memory = all(isinstance(source, StringSource | CopiedSource) for source in self.sources)
        held: list[str] | None = []
        held_chats: dict[int, str] = {}
        texts: list[str] = []  # the pieces so far of the current document, while text is being held
        length = size = lines = 0  # its characters, bytes and line ends so far
        bytes_read = bytes_reported = items_read = chat_chars = 0

        for source in self.sources:
            seek_points.append(SeekPoint(source, 0, len(chars)))
            items = source.read()
            if self.limit is not None:
                items = limit_documents(items, self.limit - documents_in_split[source.split])
            for item in items:
                if isinstance(item, SourcePiece):
                    text, ends, group_name = item.text, item.ends, item.group
                    first = first if length else item  # an empty piece may come only to report progress
                    data = text.encode()
                    digest.update(data)
                    length += len(text)
                    size += len(data)
                    bytes_read += len(data)
                    if item.chat:
                        chats.append(len(chars))
                        chat_chars += len(item.chat)
                        if held is not None:
                            held_chats[len(chars)] = item.chat
                    if held is not None and bytes_read + chat_chars > HELD_BYTES and not already_in_memory:
                        held, held_chats, texts = None, {}, []
                    if held is not None:
                        texts.append(text)
                    if ends:
                        chars.append(length)
                        n_bytes.append(size)
                        starts.append(first.number)
                        unit.append(unit_codes.setdefault(first.unit, len(unit_codes)))
                        group.append(group_codes.setdefault(group_name, len(group_codes)))
                        if held is not None:
                            held.append("".join(texts))
                        length, size, lines, texts = 0, 0, 0, []
                    else:
                        lines += count_line_ends(data)
                    report_now = not text or bytes_read - bytes_reported > _REPORT_BYTES
                elif isinstance(item, Skipped):
                    skipped[item.what] += 1
                    report_now = False
                else:
                    seek_points.append(SeekPoint(source, item.position, len(chars), length, size, lines))
                    report_now = True
                items_read += 1
                if report_now or items_read % _REPORT_ITEMS == 0:
                    bytes_reported = bytes_read
                    report("reading", bytes_read, self.size if bytes_read <= self.size else None)
            source.check_unchanged()
            documents_in_split[source.split] += len(chars) - first_documents[-1]
            first_documents.append(len(chars))

        self._held, self._held_chats = held, held_chats
        return Index(
            chars=np.array(chars),
            n_bytes=np.array(n_bytes),
            starts=np.array(starts),
            unit=np.array(unit),
            unit_names=tuple(unit_codes),
            group=np.array(group),
            group_names=tuple(group_codes),
            chats=np.array(chats),
            first_documents=np.array(first_documents),
            skipped=skipped,
            seek_points=seek_points,
            digest=digest.digest() + hashlib.sha256(chars).digest(),
        )
