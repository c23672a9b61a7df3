"""Turns paths into sources, with one source for each file that is to be read."""

import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lmexplore.corpus.formats.data_file import DataFile, data_file, suffix
from lmexplore.corpus.formats.record_file import RECORD_FORMATS, RecordFile, format_names, kind
from lmexplore.corpus.formats.text import TextFile
from lmexplore.corpus.loading.listing import Listing
from lmexplore.corpus.loading.options import FOLDERS, RECORDS, TABLES, TEXT, Options
from lmexplore.corpus.origin import Origin
from lmexplore.corpus.sources import Source, StringSource
from lmexplore.corpus.split_names import SPLIT_WORDS, published_splits
from lmexplore.support import units
from lmexplore.support.atomic import as_path
from lmexplore.support.errors import Error, quote, valid_text
from lmexplore.support.progress import Report

# Files that are about a dataset, and not part of it.
PAPERWORK = re.compile(r"(^|/)(readme|licen[cs]e|notice|copying|citation)[^/]*$", re.IGNORECASE)
_ENDING = re.compile(r"(?<=[^/])\.[^./]+(\.(gz|zst|bz2|xz))?$", re.IGNORECASE)
_JSON_START = re.compile(r"""\s*(\{\s*"|\[\s*[{\["])""")


class SourceMaker:
    """Makes each file's source. The first file of records settles the text's field, so that all files use the same."""

    def __init__(self, options: Options, labels: Collection[str] = (), is_named: bool = False) -> None:
        """`labels` are those of all the files that will be read. `is_named` says that the user named each of them."""
        self._options, self._is_named = options, is_named
        self._fields = options.fields
        self._text_as_records = _reads_text_as_records(labels, options)

    def source(self, file: DataFile, group: str | None = None, split: str | None = None) -> Source:
        options, file_kind = self._options, kind(file.label)
        if file_kind == "text" and self._text_as_records:
            file_kind = "json" if not options.given & TABLES and self._looks_like_json(file) else "table"
        elif file_kind == "text" and self._is_dump(file):
            file_kind = "json"
        if file_kind == "text":
            text = TextFile(file, options.encoding, group, split, keep_line_ends=self._fields.keep_line_ends)
            return replace(text, documents=options.documents, split_at=options.split_at)
        source = RecordFile(file, options.encoding, group, split, fields=self._fields, format=file_kind)
        self._fields = self._fields.with_names(source.rows(), str(file), options.limit)
        return replace(source, fields=self._fields)

    def _is_dump(self, file: DataFile) -> bool:
        """Whether it is JSON Lines under a name such as Reddit's RC_2024-01.zst."""
        has_no_format = file.label.lower().endswith(".zst") and not suffix(file.label)
        return self._is_named and has_no_format and not self._options.wants_text and self._looks_like_json(file)

    def _looks_like_json(self, file: DataFile) -> bool:
        return any(_JSON_START.match(start.text) for start in islice(file.text(self._options.encoding), 1))


def _reads_text_as_records(labels: Collection[str], options: Options) -> bool:
    """A suffix such as .txt or .tab says little, so keywords that only records can use make a table or JSON of it."""
    names_fields = options.given & {"fields", "template", "chat", "group", *TABLES}
    return bool(names_fields) and not options.wants_text and all(kind(label) == "text" for label in labels)


def check_keywords(labels: Collection[str], options: Options, what: str, also: Collection[str] = ()) -> None:
    """Refuse the keywords that none of these files can use, except those in `also`."""
    kinds = {"table"} if _reads_text_as_records(labels, options) else set(map(kind, labels))
    if labels:
        options.allow_only(set(also).union(*map(_keywords_for, kinds)), what)


def _keywords_for(file_kind: str) -> frozenset[str]:
    if file_kind in RECORD_FORMATS:
        return RECORDS.union(RECORD_FORMATS[file_kind].keywords)
    return TEXT if file_kind == "text" else TEXT | RECORDS | TABLES | FOLDERS | {"subset"}


def from_path(path: Path, label: str, options: Options, report: Report) -> Origin | None:
    """Load a file, an archive, a folder or a pattern. Returns None if there is no such thing."""
    skipped = Counter[str]()
    entries = _entries(path, label, options, report, skipped, keep_splits=True)
    if entries is None:
        return None
    is_file = _is_single_file(path, label)
    if "group_by_file" in options.given and not is_file:
        entries = list(_grouped_by_file(entries, skipped))
    labels = [entry.file.label for entry in entries]
    check_keywords(labels, options, label if is_file else f"the files of {label}", [] if is_file else FOLDERS)
    maker = SourceMaker(options, labels, is_named=is_file)
    return Origin([maker.source(*entry) for entry in entries], skipped, options.limit)


def from_path_list(items: Sequence[object], options: Options, report: Report) -> tuple[Origin, str]:
    """Load a list in which each Path is a location and each str a document. Returns the corpus's name too."""
    paths = [as_path(item) for item in items if isinstance(item, os.PathLike)]
    # Two files of one name are told apart by their folders.
    labels = [path.name or str(path) for path in paths]
    label_of = dict(zip(paths, labels if len(set(labels)) == len(labels) else map(Path.as_posix, paths), strict=True))
    parts: list[_Entry | str] = []
    skipped = Counter[str]()
    for number, item in enumerate(items):
        if not isinstance(item, os.PathLike):
            parts.append(valid_text(f"Document {number:,}", item))
            continue
        report("listing files", number, len(items))
        path = as_path(item)
        label = label_of[path]
        entries = _entries(path, label, options, report, skipped)
        if entries is None:
            raise Error(f"There is no file or folder {quote(str(path))}. Give a path that exists, or leave it out.")
        if not _is_single_file(path, label):
            entries = [each._replace(file=replace(each.file, label=f"{label}/{each.file.label}")) for each in entries]
        parts += entries
    if "group_by_file" in options.given:
        texts = [part for part in parts if isinstance(part, str)]
        parts = [*_grouped_by_file([part for part in parts if isinstance(part, _Entry)], skipped), *texts]
    labels = [part.file.label for part in parts if isinstance(part, _Entry)]
    has_folder = not all(_is_single_file(path, label) for path, label in label_of.items())
    check_keywords(labels, options, "these files", FOLDERS if has_folder else ["group_by_file"])
    maker = SourceMaker(options, labels, is_named=not has_folder)
    sources = [StringSource((part,)) if isinstance(part, str) else maker.source(*part) for part in parts]
    name = units.listed(list(label_of.values())) if len(paths) <= 3 else units.count(len(paths), "path")
    return Origin(sources, skipped, options.limit), name


class _Entry(NamedTuple):
    file: DataFile
    group: str | None = None
    split: str | None = None


def _is_single_file(path: Path, label: str) -> bool:
    return os.path.isfile(path) and kind(label) not in ("zip", "tar")  # noqa: PTH113


def _entries(
    path: Path, label: str, options: Options, report: Report, skipped: Counter[str], keep_splits: bool = False
) -> list[_Entry] | None:
    """The files to read at a path, or None if there is nothing there. The others are counted in `skipped`."""
    if _is_single_file(path, label):
        if kind(label) == "binary":
            raise Error(
                f"{label} is a .{suffix(label)} file, which is not read here. Save or unpack it as plain text, "
                f"or in one of the formats {format_names()}."
            )
        return [_Entry(data_file(path, label))]
    listing = Listing(options, report)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        listing.add_folder(path, path)
    elif os.path.isfile(path):  # noqa: PTH113
        listing.add_archive(data_file(path, label))
    elif not glob.has_magic(str(path)) or not listing.add_pattern(path):
        return None
    files = choose_text_or_records(listing.files(label), options, label, listing.skipped)
    skipped.update(listing.skipped)
    entries = [_Entry(file, _top_folder(file.label)) for file in files]
    return _in_splits(entries, options, skipped) if keep_splits and listing.has_split_folders else entries


def _in_splits(entries: list[_Entry], options: Options, skipped: Counter[str]) -> list[_Entry]:
    """The folders of a saved DatasetDict are its splits, and not groups."""
    folders = [entry.group or "" for entry in entries]
    splits = published_splits(folders)
    others = set(folders) - set(splits)
    if others and options.files:  # a file that was asked for is never dropped
        return entries
    skipped["other split"] += len(others)
    kept = [
        _Entry(entry.file, None, splits[name]) for entry, name in zip(entries, folders, strict=True) if name in splits
    ]
    return sorted(kept, key=lambda entry: [None, *SPLIT_WORDS].index(entry.split))


def _grouped_by_file(entries: list[_Entry], skipped: Counter[str]) -> list[_Entry]:
    """A group is named as its file without the suffix, unless it takes that to tell files apart: news.en, news.hi."""
    kept = [entry for entry in entries if not PAPERWORK.search(entry.file.label)] or entries
    skipped["README or licence"] += len(entries) - len(kept)
    labels = [entry.file.label for entry in kept]
    stems = [_ENDING.sub("", label) for label in labels]
    times = Counter(stems)
    names = [stem if times[stem] == 1 else label for stem, label in zip(stems, labels, strict=True)]
    return [entry._replace(group=name) for entry, name in zip(kept, names, strict=True)]


def _top_folder(label: str) -> str | None:
    return label.split("/")[0] if "/" in label else None


def choose_text_or_records(
    files: Sequence[DataFile], options: Options, what: str, skipped: Counter[str]
) -> Sequence[DataFile]:
    """Choose between the plain text and the records of a folder that has both, and count the others in `skipped`.

    One kind usually only describes the other. The keywords that the user gave show which kind is wanted.
    """
    texts = [file for file in files if kind(file.label) == "text"]
    records = [file for file in files if kind(file.label) != "text"]
    wants_text, wants_records = options.wants_text, options.wants_records
    if _reads_text_as_records([file.label for file in files], options):
        records = [file for file in files if not PAPERWORK.search(file.label)]
        texts = [file for file in files if PAPERWORK.search(file.label)]
    if not texts or not records or (wants_text and wants_records):
        return files
    if wants_text:
        skipped["record file"] += len(records)
        return texts
    if wants_records or all(PAPERWORK.search(file.label) for file in texts):
        skipped["plain-text file"] += len(texts)
        return records
    if options.files:
        return files
    patterns = " or ".join(f"files={_pattern_for(each[0].label)!r}" for each in (texts, records))
    raise Error(
        f"{what} holds {units.count(len(texts), 'plain-text file')}, such as {quote(texts[0].label)}, and "
        f"{units.count(len(records), 'file')} of records, such as {quote(records[0].label)}. Choose with "
        f"documents='file' for the first, fields= for the second, or a pattern such as {patterns}."
    )


def _pattern_for(label: str) -> str:
    """Such as '*.csv.gz'."""
    return f"*{label[label.lower().rindex(f'.{suffix(label)}') :]}" if suffix(label) else label
