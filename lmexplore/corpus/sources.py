"""Sources are what a corpus is read from: a file, a list of strings, a Dataset, or another corpus.

A source is a small value that can read its documents again at any time. As it reads, it yields three kinds of item:
pieces of text, positions from which it could start reading, and notes of what it skipped.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lmexplore.support.errors import quote


class SourcePiece(NamedTuple):
    """A piece as its source yields it, before `reading` has numbered it. A long document comes in several."""

    text: str
    ends: bool = True  # this is the last piece of its document
    group: str | None = None
    # On a document's first piece, where it starts in its source, such as 127 and "line", or -1 if it has no place.
    # After a seek, the number may count from the seek point.
    number: int = -1
    unit: str = "line"
    chat: str | None = None  # a conversation's turns and tools as JSON; such a document is always one piece


class Seek(NamedTuple):
    """Says that `source.read(position)` yields all the text that follows this item."""

    position: int  # in the source's own unit, such as bytes or row groups; never 0, which is the start


class Skipped(NamedTuple):
    """Something that belongs to no document, such as a blank row. It adds one to `corpus.skipped[what]`."""

    what: str


Item = SourcePiece | Seek | Skipped


@dataclass(frozen=True)
class Layout:
    """How a source of records was read. Such a source has one as its `layout`, once it has been read."""

    columns: tuple[str, ...] = ()
    used: tuple[str, ...] = ()  # the fields that hold the text
    group: str | None = None  # the field that names the groups
    delimiter: str | None = None
    header: str | None = None  # where a table's header is, such as "line 3", or "" if it has none
    quotes: bool | None = None  # whether a table's quotation marks enclose cells
    part: str | None = None  # where in the file the records are, such as "sheet 'Notes'"
    unit: str | None = None  # what the records' numbers count, if not what the format's usually do
    doubts: tuple[str, ...] = ()  # a message for each guess that may be wrong


class Doubt(UserWarning):
    """The source was loaded, but it could also be read in another way."""


def file_names_doubt(source: object) -> str | None:
    """What to say of a list that was surely meant to give files."""
    if not (isinstance(source, list | tuple) and source and all(map(_names_a_file, source))):
        return None
    return (
        f"Each str in this list, such as {quote(source[0])}, names a file, but a str in a list is the text itself. "
        "To read the files, give each as a pathlib.Path, and the list to lm.load_corpus."
    )


def _names_a_file(text: object) -> bool:
    # Path.is_file raises for a name that is too long.
    return isinstance(text, str) and len(text) < 4096 and os.path.isfile(text)  # noqa: PTH113


class Source(Protocol):
    @property
    def label(self) -> str:
        """What a message or a preview calls it."""

    @property
    def size(self) -> int:
        """Roughly how many bytes must be read."""

    @property
    def split(self) -> str | None:
        """The published split that it belongs to."""

    @property
    def on_disk(self) -> bool:
        """Whether it can be pickled without its text."""

    @property
    def keeps_lines(self) -> bool:
        """Whether each line end in a document is a line end in the file."""

    def check_unchanged(self) -> None:
        """Raise an Error if its file is no longer as it was when it was loaded."""

    def read(self, seek: int = 0) -> Iterator[Item]:
        """Yield the documents in order, the same each time. `seek` is 0, or the position of a `Seek` that it yielded.

        A source that reads for long without finding text may yield an empty piece that ends nothing, which gives the
        caller a chance to report progress.
        """


@dataclass(frozen=True)
class StringSource:
    """Documents that the user gave as strings. They are kept exactly as they are, even the empty ones."""

    documents: tuple[str, ...]
    label, size, split, on_disk, keeps_lines = "", 0, None, False, False

    def check_unchanged(self) -> None:
        pass

    def read(self, seek: int = 0) -> Iterator[Item]:
        return map(SourcePiece, self.documents)


@dataclass(frozen=True)
class CopiedSource:
    """A copy in memory of what was read from a generator, which cannot be read twice, or a table that may be edited."""

    items: tuple[Item, ...]
    label: str = ""
    split: str | None = None
    layout: Layout | None = None
    keeps_lines: bool = False
    size, on_disk = 0, False

    def check_unchanged(self) -> None:
        pass

    def read(self, seek: int = 0) -> Iterator[Item]:
        return iter(self.items)


def limit_documents(items: Iterable[Item], limit: int) -> Iterator[Item]:
    """Yield items until `limit` documents have ended. Nothing after them is read."""
    if limit == 0:
        return
    documents = 0
    for item in items:
        yield item
        documents += ends_document(item)
        if documents == limit:
            return


def layouts(sources: Iterable[Source]) -> list[Layout]:
    return [layout for source in sources if (layout := getattr(source, "layout", None))]


def ends_document(item: Item) -> bool:
    return isinstance(item, SourcePiece) and item.ends
