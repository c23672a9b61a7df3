"""Loads a Python value: a list of documents, paths or dicts, a DataFrame, a Dataset, a DatasetDict or a Corpus."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from lmexplore.corpus.corpus import Corpus, as_corpus
from lmexplore.corpus.formats.columns import values_by_column
from lmexplore.corpus.formats.dataframes import DatasetSource, read_dataframe, read_dataset
from lmexplore.corpus.formats.records import EMPTY_RECORD, SAMPLE_RECORDS, Fields, Record, Row
from lmexplore.corpus.loading.options import RECORDS, Options
from lmexplore.corpus.loading.paths import from_path_list
from lmexplore.corpus.origin import Origin
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.sources import CopiedSource, Layout, Source, limit_documents
from lmexplore.corpus.split_names import published_splits
from lmexplore.support.errors import Error, quote
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report


def from_object(value: Any, options: Options, report: Report) -> Selection:
    if isinstance(value, Corpus):
        options.allow_only((), "a Corpus, which is already loaded")
        corpus = inner(value)
        return corpus if options.limit is None else _first_of_each_split(corpus, options.limit)
    if getattr(value, "ndim", None) == 0:  # it claims to be iterable
        raise Error(f"source={quote(value)} is a single value, where documents are expected. Give a list of str.")
    if is_dataset_dict(value):
        return _from_tables(value, "dataset", options, report)
    if _is_dataset(value) or _is_frame(value):
        return _from_tables({"train": value}, "dataset" if _is_dataset(value) else "table", options, report)
    if isinstance(value, Iterable) and not isinstance(value, bytes | Mapping | set) and not hasattr(value, "columns"):
        items = iter(value)
        head = list(islice(items, 1))
        if head and isinstance(head[0], Mapping):
            return _from_tables({"train": chain(head, items)}, "records", options, report)
        if head and options.fields.reads_chats and isinstance(head[0], list | tuple):
            records = ({"messages": turns} for turns in chain(head, items))
            return _from_tables({"train": records}, "records", options, report)
        if any(isinstance(item, os.PathLike) for item in (value if isinstance(value, list | tuple) else head)):
            return Selection(*from_path_list([*head, *items], options, report))
        options.allow_only((), "a list of documents, which is kept exactly")
        value = _with_progress(islice(chain(head, items), options.limit), report)
    return inner(as_corpus(value, "source"))


def _from_tables(tables: Mapping[Any, Any], name: str, options: Options, report: Report) -> Selection:
    """`tables` maps the name of each split to a DataFrame, a Dataset or an iterable of dicts."""
    options.allow_only(RECORDS, f"the {name}")
    fields = options.fields
    splits = published_splits([str(key) for key in tables])
    sources: list[Source] = []
    for key, table in tables.items():
        if str(key) not in splits:
            continue
        split = splits[str(key)]
        label = f"The {name}" if len(tables) == 1 else f"The {key} {name}"
        rows = _read_rows(table, fields, label)
        head = list(islice(rows, min(SAMPLE_RECORDS, options.limit or SAMPLE_RECORDS)))
        fields = fields.with_names(head, label)
        layout = Layout(_column_names(table, head), fields.used, fields.group)
        if _is_sized_dataset(table):
            size = table.data.nbytes * len(table) // max(table.data.num_rows, 1)
            sources.append(DatasetSource(table, fields, label, size, split, layout))
            continue
        # A DataFrame is read again, now that the needed columns are known. An iterator cannot be.
        rows = _read_rows(table, fields, label) if _is_frame(table) else chain(head, rows)
        items = fields.documents(rows, label, "row")
        if options.limit is not None:
            items = limit_documents(items, options.limit)
        sources.append(CopiedSource(tuple(_with_progress(items, report)), split=split, layout=layout))
    return Selection(Origin(sources, {"other split": len(tables) - len(sources)}, options.limit), name)


def _column_names(table: Any, head: list[Row]) -> tuple[str, ...]:
    if _is_frame(table) or _is_sized_dataset(table):
        return tuple(map(str, table.columns if _is_frame(table) else table.column_names))
    return tuple(values_by_column(row.values for row in head if isinstance(row, Record)))


def _read_rows(table: Any, fields: Fields, label: str) -> Iterator[Row]:
    if _is_frame(table):
        yield from read_dataframe(table, fields, label)
    elif _is_sized_dataset(table):
        yield from read_dataset(table, fields, label)
    else:
        for number, record in enumerate(table):
            if not isinstance(record, Mapping | None):
                raise Error(f"{label}, row {number:,}, is {quote(record)}, unlike the first. Give a dict for each.")
            yield Record(number, record) if record else EMPTY_RECORD


def _with_progress(items: Iterable[Any], report: Report) -> Iterator[Any]:
    for number, item in enumerate(items):
        if number % 512 == 0:
            report("reading", number)
        yield item


def _first_of_each_split(corpus: Selection, limit: int) -> Selection:
    """The first `limit` documents of each published split, or of the whole corpus if it has none."""
    origin = corpus.origin
    splits = np.array([str(source.split) for source in origin.sources])[origin.source_numbers(corpus.numbers)]
    indices = np.concatenate([np.flatnonzero(splits == split)[:limit] for split in np.unique(splits)])
    return corpus.select(np.sort(indices), corpus.name, corpus.role)


# These go by what a value can do, so that neither pandas nor datasets has to be imported.
def is_dataset_dict(value: object) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(map(_is_dataset, value.values()))


def _is_frame(value: object) -> bool:
    return hasattr(value, "iloc") and hasattr(type(value), "columns")


def _is_dataset(value: object) -> bool:
    return hasattr(type(value), "with_format") and not isinstance(value, Mapping)


def _is_sized_dataset(value: object) -> bool:
    """True for a Dataset, and false for an IterableDataset."""
    return _is_dataset(value) and hasattr(value, "__len__")
