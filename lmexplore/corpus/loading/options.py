"""Checks the keywords of `load_corpus`. The Hub token is not stored with them, so that no source can keep it."""

import numbers
import os
import string
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lmexplore.corpus.formats.chats.fields import ChatFields, Turn
from lmexplore.corpus.formats.decoding import codec
from lmexplore.corpus.formats.record_file import format_names
from lmexplore.corpus.formats.records import Fields, TableOptions
from lmexplore.corpus.formats.text import DOCUMENTS
from lmexplore.support.errors import Error, choice, plain, quote, valid_text, whole_number

# The keywords that apply to each kind of source.
TEXT = frozenset({"documents", "split_at", "encoding", "keep_line_ends"})
RECORDS = frozenset({"fields", "separator", "template", "chat", "skip_broken", "group", "keep_line_ends"})
TABLES = frozenset({"delimiter", "header", "quotes"})
FOLDERS = frozenset({"files", "group_by_file"})
HUB = frozenset({"files", "revision", "subset", "token"})

# What each keyword is for, as an error message says it.
_USES = {
    **dict.fromkeys(RECORDS, f"records: {format_names()} files, and tables"),
    **dict.fromkeys(HUB, "hf://datasets/owner/name"),
    **dict.fromkeys(["documents", "split_at"], "plain-text files"),
    **{keyword: f"{format_names(keyword)} files" for keyword in TABLES},
    "separator": "joining the fields of records. To divide plain text, give split_at=",
    "subset": f"hf://datasets/owner/name, and the sheets of {format_names('subset')} files",
    "encoding": f"text, {format_names('encoding')} files of your own",
    "keep_line_ends": "files and records",
    "group_by_file": "folders, archives, patterns and lists of paths",
    "files": "folders, archives and Hub datasets",
}


@dataclass(frozen=True)
class Options:
    given: frozenset[str] = frozenset()  # the keywords that the user gave
    documents: str = "file"
    split_at: str | None = None
    encoding: str = "utf-8"
    fields: Fields = Fields()  # noqa: RUF009 - it is frozen
    limit: int | None = None  # max_documents
    files: tuple[str, ...] = ()
    revision: str | None = None
    subset: str | None = None

    @property
    def wants_text(self) -> bool:
        return bool(self.given & {"documents", "split_at"})

    @property
    def wants_records(self) -> bool:
        return bool(self.given & (RECORDS | TABLES) - TEXT)

    def allow_only(self, keywords: Collection[str], what: str) -> None:
        """Refuse any other keyword that was given, except `max_documents`, which applies to every source."""
        if others := self.given - {*keywords, "max_documents"}:
            keyword = min(others)
            raise Error(f"{keyword}= does not apply to {what}. Leave it out: it is for {_USES[keyword]}.")


def parse_options(**keywords: Any) -> Options:
    """Check each keyword by itself. A value of None means that the keyword was not given."""
    given = {key: value for key, value in keywords.items() if value is not None}
    for key in ("keep_line_ends", "skip_broken", "group_by_file"):
        if not choice(key, given.get(key, False), (False, True)):
            given.pop(key, None)
    if given.get("chat") is False:
        del given["chat"]
    if "group" in given and "group_by_file" in given:
        raise Error("group= and group_by_file= both say what a document's group is. Give one of them.")
    for key in ("separator", "template", "group", "revision", "subset"):
        if key in given and not valid_text(key, given[key]).strip() and key != "separator":
            raise Error(f"{key}={given[key]!r} is empty. Give a value, or leave it out.")
    documents = choice("documents", given.get("documents", "file"), DOCUMENTS)
    if documents == "line" and "keep_line_ends" in given:
        raise Error("keep_line_ends= does not apply to documents='line', since a line excludes its end. Leave it out.")
    if "split_at" in given and not valid_text("split_at", given["split_at"]):
        raise Error("split_at='' is empty. Give the text that stands between two documents, or leave it out.")
    if "split_at" in given and documents != "file":
        raise Error("documents= and split_at= both say where a document ends. Give one of them.")
    if "template" in given and "fields" in given:
        raise Error("fields= and template= both say which fields to read. Give one of them.")
    encoding = given.get("encoding", "utf-8")
    codec(encoding)  # an unknown encoding is refused now, before any file is read
    if "template" in given:
        names, literals = _parse_template(given["template"])
    else:
        names, literals = _parse_names("fields", given), ()
    fields = Fields(
        names=names,
        separator=given.get("separator", "\n"),
        literals=literals,
        group=given.get("group"),
        keep_line_ends="keep_line_ends" in given,
        guessed=not names,
        joins_lists="separator" in given,
        table=_parse_table(given),
    )
    return Options(
        given=frozenset(given),
        documents=documents,
        split_at=given.get("split_at"),
        encoding=encoding,
        fields=_with_chat(fields, given),
        limit=whole_number("max_documents", given["max_documents"], 1) if "max_documents" in given else None,
        files=_parse_names("files", given),
        revision=given.get("revision"),
        subset=given.get("subset"),
    )


def _with_chat(fields: Fields, given: dict[str, Any]) -> Fields:
    if "chat" not in given:
        if "skip_broken" in given:
            raise Error("skip_broken= is for conversations. Give chat=True as well, or leave it out.")
        return fields
    turns = () if given["chat"] is True else _parse_turns(given["chat"])
    if "template" in given or (turns and "fields" in given):
        other = "template" if "template" in given else "fields"
        raise Error(f"chat= and {other}= both say how a record is read. Give one of them.")
    if turns:
        names = tuple(dict.fromkeys(name for _, its_names, _ in turns for name in its_names))
        fields = replace(fields, names=names, guessed=False)
    return ChatFields(**vars(fields), turns=turns, skips_broken="skip_broken" in given)


def _parse_turns(chat: object) -> tuple[Turn, ...]:
    roles = ("system", "user", "assistant")
    if not isinstance(chat, Mapping) or not {"user", "assistant"} <= set(chat) <= set(roles):
        raise Error(
            f"chat={quote(chat)} does not describe a conversation. Give True, or a template for 'user', 'assistant' "
            "and perhaps 'system', such as {'user': '{question}', 'assistant': '{answer}'}."
        )
    turns = []
    for role in filter(chat.__contains__, roles):
        argument = f"chat[{role!r}]"
        template = valid_text(argument, chat[role])
        # A prompt may be the same for every record, but one word is a field's name without its braces.
        may_be_fixed = role != "assistant" and len(template.split()) > 1
        turns.append((role, *_parse_template(template, argument, may_be_fixed)))
    return tuple(turns)


def _parse_table(given: dict[str, Any]) -> TableOptions:
    delimiter, header, quotes = given.get("delimiter"), given.get("header"), given.get("quotes")
    if delimiter is not None:
        delimiter = "\t" if valid_text("delimiter", delimiter) in ("\\t", "tab") else delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n\0':
            raise Error(
                f"delimiter={quote(delimiter)} cannot separate cells. Give one character, such as ';' or '\\t'."
            )
    if header is not None and not isinstance(header, bool):
        if not isinstance(header, numbers.Integral) or int(header) < 1:
            raise Error(
                f"header={quote(header)} is not a line. Lines count from 1, so give header=1 for the first, "
                "or header=False if the table has no header."
            )
        header = whole_number("header", header, 1, 1000)
    if quotes is not None:
        choice("quotes", quotes, (False, True))
    return TableOptions(delimiter, header, quotes, given.get("subset"))


def _parse_names(key: str, given: dict[str, Any]) -> tuple[str, ...]:
    """The value of a keyword that takes a name or a list of names."""
    if key not in given:
        return ()
    value = given[key]
    names = plain(value)
    names = [names] if isinstance(names, str | os.PathLike) else names
    if isinstance(names, Sequence):
        listed: list[Any] = [os.fspath(name) if isinstance(name, os.PathLike) else name for name in names]
        if listed and all(isinstance(name, str) and name.strip() for name in listed):
            return tuple(listed)
    raise Error(f"{key}={quote(value)} is not a name or a list of names. Give at least one str, or leave it out.")


def _parse_template(
    template: str, argument: str = "template", may_be_fixed: bool = False
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names in a template, and the text around them. `str.format` is not used: it reads a dot as an attribute."""
    way_out = "Write each field as {name}, and a brace itself as {{ or }}."
    try:
        parsed = list(string.Formatter().parse(template))
    except ValueError as error:
        raise Error(f"{argument}={quote(template)} cannot be read: {error}. {way_out}") from None
    names, literals = [], [""]
    for literal, name, spec, conversion in parsed:
        literals[-1] += literal
        if name == "" or spec or conversion:
            raise Error(f"{argument}={quote(template)} has braces that hold no plain name. {way_out}")
        if name is not None:
            names.append(name)
            literals.append("")
    if not (names or may_be_fixed):
        raise Error(f"{argument}={quote(template)} names no field. {way_out}")
    return tuple(names), tuple(literals)
