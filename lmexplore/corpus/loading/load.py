"""`load_corpus` works out what kind of source it was given, and hands it to the loader for that kind."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lmexplore.corpus.combining import combined, refuse_splits
from lmexplore.corpus.corpus import Corpus
from lmexplore.corpus.loading.catalogue import CATALOGUE, DEFAULT
from lmexplore.corpus.loading.hub import HubLoad, parse_address
from lmexplore.corpus.loading.hub_client import Token, check_token
from lmexplore.corpus.loading.named import Say, load_named
from lmexplore.corpus.loading.objects import from_object, is_dataset_dict
from lmexplore.corpus.loading.options import Options, parse_options
from lmexplore.corpus.loading.paths import check_keywords, from_path
from lmexplore.corpus.overview import doubts
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.sources import Doubt, SourcePiece, file_names_doubt
from lmexplore.support import units
from lmexplore.support.atomic import Location, as_path
from lmexplore.support.downloads import fetch_url
from lmexplore.support.errors import Error, quote, suggest, valid_text, warn
from lmexplore.support.progress import Progress, Report, reporting


def load_corpus(
    source: Location | Iterable[Any] = DEFAULT,
    *,
    documents: str | None = None,
    split_at: str | None = None,
    encoding: str | None = None,
    keep_line_ends: bool = False,
    fields: str | Sequence[str] | None = None,
    separator: str | None = None,
    template: str | None = None,
    chat: bool | Mapping[str, str] | None = None,
    skip_broken: bool = False,
    group: str | None = None,
    delimiter: str | None = None,
    header: int | bool | None = None,
    quotes: bool | None = None,
    max_documents: int | None = None,
    files: str | Sequence[str] | None = None,
    subset: str | None = None,
    revision: str | None = None,
    token: str | bool | None = None,
    name: str | None = None,
    progress: Progress = None,
    group_by_file: bool = False,
) -> Corpus:
    """Load text as a corpus, which is a read-only sequence of documents.

    A keyword that cannot apply to the source is refused. docs/corpora.md describes the names and the file formats.

    Args:
        source: a name such as "shakespeare"; a file, folder, archive, pattern or URL; "hf://datasets/owner/name";
            a list of str or of Path; records, as a list of dicts, a DataFrame or a Dataset; or a dict of any of these
            or of corpora, which become groups. A str is tried as a name first, and then as a location. In a list, a
            str is the text itself, and only a Path is a location.
        documents: for plain text, what one document is: a "file" (the default), a "paragraph" or a "line".
        split_at: for plain text, a marker between documents, such as "<|endoftext|>". It is dropped.
        encoding: the encoding of files that have no byte-order mark. The default is UTF-8.
        keep_line_ends: leave CRLF and CR as they are. By default both become a newline.
        fields: for records, the fields that hold the text, such as ["title", "meta.body"]. The default is the field
            called `text`, or else the only one that holds words.
        separator: what joins the fields, and the items of a list. The default is a newline.
        template: a way to join fields, instead of `fields`, such as "Q: {question} A: {answer}".
        chat: True reads each record as a conversation: messages, ShareGPT, Alpaca, or a prompt and a completion.
            A dict makes the turns from any fields, as in {"user": "{question}", "assistant": "{answer}"}.
        skip_broken: with `chat`, count a broken conversation in `corpus.skipped`. By default it is an error.
        group: the field that names each record's group in `corpus.groups`.
        delimiter: the character between a table's cells. By default it is found among comma, semicolon, tab and |.
        header: the line of a table's header, counted from 1. True accepts the row that is found, and False says that
            there is no header, so the fields are "1", "2" and so on.
        quotes: False if a table's quotation marks are ordinary text, or True if they enclose cells. By default they
            enclose cells, except in a TSV that does not fit that reading.
        max_documents: stop after this many documents. If there are published splits, after this many of each.
        files: a pattern, or a list of them, that chooses files of a folder, an archive or a Hub dataset.
        subset: which subset of a Hub dataset to load, or which sheet of an Excel file.
        revision: the branch, tag or commit of a Hub dataset.
        token: a Hub access token. The default is your login. The corpus does not keep it.
        name: what reports call the corpus.
        progress: True for a bar, False for none, or a function that gets each update and cancels by raising.
        group_by_file: make each file a group, as for a folder of en.txt and hi.txt. A README or a licence is skipped.

    Returns:
        A Corpus.

    Example:
        >>> lm.load_corpus(["One document.", "And another."], name="mine")
        <Corpus mine: 2 documents, 25 bytes>
        >>> records = [{"q": "2 + 2?", "a": 4}, {"q": "3 + 3?", "a": 6}]
        >>> list(lm.load_corpus(records, template="Q: {q} A: {a}"))
        ['Q: 2 + 2? A: 4', 'Q: 3 + 3? A: 6']
    """
    check_token(token)
    keywords: dict[str, Any] = {
        "documents": documents,
        "split_at": split_at,
        "encoding": encoding,
        "keep_line_ends": None if np.isscalar(keep_line_ends) and not keep_line_ends else keep_line_ends,
        "fields": fields,
        "separator": separator,
        "template": template,
        "chat": dict(chat) if isinstance(chat, Mapping) else chat,
        "skip_broken": None if skip_broken is False else skip_broken,
        "group": group,
        "delimiter": delimiter,
        "header": header,
        "quotes": quotes,
        "max_documents": max_documents,
        "files": files,
        "subset": subset,
        "revision": revision,
        "group_by_file": None if group_by_file is False else group_by_file,
    }
    options = parse_options(**keywords, token=None if token is None else True)  # only whether a token was given
    if name is not None:
        valid_text("name", name)
    say = None if progress is False or callable(progress) else _say
    with reporting(progress, "Loading the corpus") as report:
        loaded, found = _load(source, options, token, report, say)
    corpus = Selection(loaded.origin, loaded.name if name is None else name, loaded.chosen, loaded.cuts, loaded.role)
    corpus.splits_by_group = loaded.splits_by_group or "group_by_file" in options.given
    for doubt in found:
        warn(doubt, Doubt)
    if isinstance(source, str | os.PathLike):
        # The explorer prints this call as code, so values such as paths and arrays are replaced by plain ones.
        plain = {"fields": list(options.fields.names), "files": list(options.files), "max_documents": options.limit}
        plain["header"] = options.fields.table.header
        given = {key: plain.get(key, value) for key, value in (keywords | {"name": name}).items() if value is not None}
        corpus.loaded_with = os.fspath(source), given
    return Corpus(corpus)


def _load(source: Any, options: Options, token: Token, report: Report, say: Say) -> tuple[Selection, list[str]]:
    """The text, and the doubts about how it was read."""
    if isinstance(source, Mapping) and not is_dataset_dict(source):
        return _from_dict(source, options, token, report, say)
    if isinstance(source, str) and source in CATALOGUE:
        corpus = load_named(source, options, token, report, say)
    elif isinstance(source, str) and source.startswith("hf://"):
        corpus = _from_hub(source, options, token, report, say)
    elif isinstance(source, str | os.PathLike):
        corpus = _from_location(source, options, report)
    else:
        corpus = from_object(source, options, report)
    _check_has_text(corpus, report)
    return corpus, [*doubts(corpus), *_doubts_about_source(source, corpus, options)]


def _from_dict(
    named: Mapping[Any, Any], options: Options, token: Token, report: Report, say: Say
) -> tuple[Selection, list[str]]:
    """The keywords apply to each value that has still to be read."""
    refuse_splits(named, "source")
    if grouping := options.given & {"group", "group_by_file"}:
        raise Error(f"{min(grouping)}= does not apply to a dict, whose keys name the groups. Leave it out.")
    if all(map(_is_text_already, named.values())):
        options.allow_only((), "a dict of corpora, which are already loaded")
    found: list[str] = []

    def load(name: str, value: object) -> Selection:
        try:
            keywords = Options(limit=options.limit) if _is_text_already(value) else options
            corpus, its_doubts = _load(value, keywords, token, report, say)
        except Error as error:
            raise type(error)(f"In the group {quote(name)}: {error}") from None
        found.extend(its_doubts)
        return corpus

    return combined(named, load, report), found


def _is_text_already(value: object) -> bool:
    return isinstance(value, Corpus) or (isinstance(value, list | tuple) and all(isinstance(x, str) for x in value))


def _say(notice: str) -> None:
    print(notice, file=sys.stderr)


def _doubts_about_source(source: object, corpus: Selection, options: Options) -> Iterator[str]:
    if doubt := file_names_doubt(source):
        yield doubt
    origin = corpus.origin
    if options.split_at and origin.scanned and origin.limit is None and len(corpus) <= len(origin.sources):
        yield f"split_at={quote(options.split_at)} divides no file of {corpus.name}. Check how the marker is spelt."


def _check_has_text(corpus: Selection, report: Report) -> None:
    origin = corpus.origin
    # Of a large corpus only the start is read, which shows a wrong encoding or field. The scan waits until needed.
    if not origin.small and origin.limit is None and _first_source_has_text(corpus, report):
        return
    if not origin.index(report).chars.any():
        skipped = units.listed([units.count(n, what) for what, n in origin.skipped.items()])
        detail = f" (skipped: {skipped})" if skipped else ""
        raise Error(f"{corpus.name} holds no text{detail}. Choose another source.")


def _first_source_has_text(corpus: Selection, report: Report) -> bool:
    for number, item in enumerate(corpus.origin.sources[0].read(), 1):
        if isinstance(item, SourcePiece) and item.text:
            return True
        if number % 512 == 0:
            report("reading")
    return False


def _from_hub(address: str, options: Options, token: Token, report: Report, say: Say) -> Selection:
    repo, options = parse_address(address, options)

    def announce(size: str, licence: str | None) -> None:
        terms = f"{licence}, by its card; " if licence else ""
        _say(f"{repo}\nSize: {size}\nTerms: {terms}see https://huggingface.co/datasets/{repo}")

    load = HubLoad(repo, options, token=token, report=report, announce=announce if say else None)
    return Selection(load.origin(), repo)


def _from_location(location: Location, options: Options, report: Report) -> Selection:
    if isinstance(location, str) and re.match(r"https?://", location, re.IGNORECASE):
        file_name = re.split("[?#]", location)[0].rstrip("/").rpartition("/")[2]
        check_keywords([file_name], options, "this URL's file")  # so that a wrong keyword costs no download
        path = fetch_url(location, report)
    elif isinstance(location, str) and (scheme := re.match(r"\w\w+://", location)):
        raise Error(f"{scheme.group()} addresses are not read. Use https://, hf://datasets/owner/name or a path.")
    else:
        path = as_path(location)
    name = os.path.basename(os.path.abspath(path))  # noqa: PTH100, PTH119 - a link keeps its own name and suffix
    if origin := from_path(path, name, options, report):
        return Selection(origin, name)
    text = os.fspath(location)
    hub = f" For a Hub dataset, write 'hf://datasets/{text}'." if re.fullmatch(r"[\w-]{1,60}/[\w-]{1,60}", text) else ""
    where = "" if as_path(text).is_absolute() else f" in {Path.cwd()}"
    raise Error(
        f"There is no corpus, file or folder called {quote(text)}{where}.{suggest(text, CATALOGUE)} "
        f"Give a path that exists, one of {', '.join(CATALOGUE)}, or the text itself in a list.{hub}"
    )
