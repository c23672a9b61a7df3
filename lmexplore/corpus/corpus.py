"""Corpus and Splits, the two public values for text. They share this file because each of them makes the other."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np

from lmexplore.corpus.combining import combined, refuse_splits
from lmexplore.corpus.formats.chats.conversation import Conversation
from lmexplore.corpus.head import head
from lmexplore.corpus.mixing import mix
from lmexplore.corpus.places import place
from lmexplore.corpus.selection import Selection, in_memory
from lmexplore.corpus.sources import Doubt, file_names_doubt
from lmexplore.corpus.splitting.file_names import pooled_warning
from lmexplore.corpus.splitting.leaks import Overlap, overlap
from lmexplore.corpus.splitting.methods import NAMES, missing_groups_warning, split
from lmexplore.support import units
from lmexplore.support.containers import Named
from lmexplore.support.display import Displayed
from lmexplore.support.errors import Error, NotFound, checked_index, quote, valid_text, warn, whole_number
from lmexplore.support.progress import Progress, Report, reporting, silent


class Corpus(Displayed, Sequence[str]):
    """A read-only sequence of documents, each of which is a str. Make one with `lm.load_corpus`.

    It works with `len`, indexing, slicing and `for`. Two corpora are equal when their documents are.
    """

    def __init__(self, selection: Selection) -> None:
        self._inner = selection

    @property
    def name(self) -> str:
        """What reports call the corpus."""
        return self._inner.name

    @property
    def n_bytes(self) -> int:
        """The size of all the documents, in bytes of UTF-8."""
        return self._inner.n_bytes

    @property
    def n_chars(self) -> int:
        """The length of all the documents, in characters (code points)."""
        return self._inner.n_chars

    @property
    def skipped(self) -> dict[str, int]:
        """What loading left out, and how often, such as {"blank row": 3}."""
        return dict(self._inner.origin.skipped)

    @property
    def groups(self) -> dict[str, "Corpus"]:
        """A Corpus for each subfolder, key of a dict, or value of the `group` field. Empty if there are no groups."""
        return Named((label, Corpus(group)) for label, group in self._inner.groups().items())

    def place(self, document: int, offset: int = 0) -> str:
        """Say where a document came from, so that you can open it there. This works in splits and groups too.

        Args:
            document: the document's position in this corpus, as in `corpus[document]`.
            offset: a character of the document. In plain text, you get the line on which that character lies.

        Returns:
            The file with the line or row, or the position in your list of documents.

        Example:
            >>> with open("log.txt", "w") as file:
            ...     print("first\\n\\nsecond", file=file)
            >>> lm.load_corpus("log.txt", documents="line").place(1)
            'log.txt, line 3'
        """
        document = checked_index("document", document, len(self))
        return place(self._inner, document, whole_number("offset", offset, 0, int(self._inner.lengths[document])))

    def messages(self, document: int) -> list[dict[str, Any]]:
        """Get the turns of a conversation, in a corpus that was loaded with `chat=`.

        Args:
            document: the conversation's position in this corpus, as in `corpus[document]`.

        Returns:
            A dict for each turn, with its `role` and `content`. An assistant's turn may also have `reasoning_content`,
            `tool_calls`, and a `weight` of 0 if it is not to be learnt.

        Example:
            >>> chats = lm.load_corpus([{"prompt": "2 + 2?", "completion": "4"}], chat=True)
            >>> chats.messages(0)
            [{'role': 'user', 'content': '2 + 2?'}, {'role': 'assistant', 'content': '4'}]
        """
        return conversation_at(self._inner, checked_index("document", document, len(self))).messages

    def tools(self, document: int) -> list[dict[str, Any]] | None:
        """Get the tools that a conversation's assistant may call, in a corpus that was loaded with `chat=`.

        Args:
            document: the conversation's position in this corpus, as in `corpus[document]`.

        Returns:
            The JSON schema of each tool, or None if the conversation has none.

        Example:
            >>> record = {"prompt": "The time?", "completion": "Noon.", "tools": [{"name": "clock"}]}
            >>> lm.load_corpus([record], chat=True).tools(0)
            [{'name': 'clock'}]
        """
        return conversation_at(self._inner, checked_index("document", document, len(self))).tools

    def split(
        self,
        val: float | None = None,
        test: float | None = None,
        by: str = "auto",
        seed: int = 0,
        *,
        keep_duplicates_together: bool = False,
        progress: Progress = None,
    ) -> "Splits":
        """Divide the corpus into text to train on and text that is held out for validation and test.

        Args:
            val: the fraction to hold out for validation. The default is 0.1. Published splits take no fractions.
            test: the fraction to hold out for test. The default is 0.
            by: "position" holds out the end of the text, "document" holds out whole documents chosen at random,
                "group" holds out some of each group, and "published" keeps the splits that the corpus came with, or
                that its files are named for, as train.txt and test.txt are. "auto" uses the published splits of a
                named corpus or a dataset. It goes by group for a mixture, a dict of corpora or `group_by_file`, and
                otherwise by document, or by position if there are fewer than 20. A conversation is never cut.
            seed: fixes which documents are chosen.
            keep_duplicates_together: send all copies of a document to the same split.
            progress: True for a bar, False for none, or a function that gets each update and cancels by raising.

        Returns:
            A Splits, with a Corpus in each of `train`, `val` and `test`. One with a fraction of 0 is None.

        Example:
            >>> splits = lm.load_corpus(["abcdefghijklmnopqrst"]).split(val=0.25)
            >>> splits.by, splits.train[0], splits.val[0], splits.test
            ('position', 'abcdefghijklmno', 'pqrst', None)
        """
        with reporting(progress, "Splitting") as report:
            method, selections, arguments = split(self._inner, val, test, by, seed, keep_duplicates_together, report)
        splits = Splits(**{name: Corpus(selection) for name, selection in selections.items()})
        # Splits is frozen, and users call its constructor, so these two are not among its arguments.
        object.__setattr__(splits, "by", method)
        warning = pooled_warning(self._inner) if by == "auto" and method != "published" else None
        if by == "auto" and method in ("document", "position"):
            warning = warning or missing_groups_warning(self._inner, selections)
        object.__setattr__(splits, "_inner", replace(splits._inner, made_from=(self, arguments), warning=warning))
        warn(warning)
        return splits

    def head(self, n_chars: int = 4_000_000, *, progress: Progress = None) -> "Corpus":
        """Take a small corpus from the starts of the files. This is quick however large they are.

        Groups and published splits are kept. A head is not a fair sample of a file that is sorted. A conversation is
        never cut.

        Args:
            n_chars: about how many characters to take. Published val and test splits each add an eighth as many.
            progress: True for a bar, False for none, or a function that gets each update and cancels by raising.

        Returns:
            A Corpus. It is this same one if nothing would be left out.

        Example:
            >>> corpus = lm.load_corpus(["first", "second", "third", "fourth"])
            >>> list(corpus.head(14))
            ['first', 'second', 'thi']
        """
        with reporting(progress, "Reading the head") as report:
            start = head(self._inner, whole_number("n_chars", n_chars, 1), report)
        return self if start is self._inner else Corpus(start)

    def mix(
        self,
        shares: Mapping[str, float] | str | float,
        n_bytes: int | None = None,
        seed: int = 0,
        *,
        progress: Progress = None,
    ) -> "Corpus":
        """Sample the groups, so that their bytes have the shares that you choose.

        Whole documents are taken at random, and then as much of one more as is needed. A conversation is never cut.

        Args:
            shares: a weight for each group, such as {"hi": 2, "code": 1}, where a group with none is left out; or
                "equal"; or an exponent such as 0.3, which makes each share proportional to the group's size raised
                to that power. So 0 gives equal shares, and 1 changes nothing.
            n_bytes: the mixture's size. The default is the largest that repeats no text. A larger one repeats the
                groups that run out.
            seed: fixes which text is taken.
            progress: True for a bar, False for none, or a function that gets each update and cancels by raising.

        Returns:
            A Corpus with the same groups, whose name tells the mixture.

        Example:
            >>> corpus = lm.load_corpus({"en": ["the cat sat"] * 90, "de": ["die Kuh lag"] * 10}, name="pets")
            >>> corpus.mix({"en": 3, "de": 1})
            <Corpus pets (en 75%, de 25%): 40 documents, 440 bytes>
        """
        size = None if n_bytes is None else whole_number("n_bytes", n_bytes, 1)
        with reporting(progress, "Mixing") as report:
            return Corpus(mix(self._inner, shares, size, whole_number("seed", seed), report))

    def __len__(self) -> int:
        return len(self._inner)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            indices = np.arange(*index.indices(len(self)))
            documents = list(self._inner.select(np.sort(indices), self.name))
            return documents[::-1] if (index.step or 1) < 0 else documents
        indices = np.array([checked_index("document", index, len(self))])
        return next(iter(self._inner.select(indices, self.name)))

    def __iter__(self) -> Iterator[str]:
        return iter(self._inner)

    def __eq__(self, other: object) -> bool:
        """Two corpora are equal when their documents are, wherever those came from."""
        if not isinstance(other, Corpus):
            return NotImplemented
        return self is other or (
            np.array_equal(self._inner.lengths, other._inner.lengths) and all(map(str.__eq__, self, other))
        )

    def __hash__(self) -> int:
        return hash((len(self), self.n_chars))

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {units.count(len(self), 'document')}, {units.size(self.n_bytes)}>"


@dataclass(frozen=True)
class NamedSplits:
    """What a Splits wraps."""

    corpora: dict[str, Corpus]  # those that are present, in the order train, val, test
    made_from: tuple[Corpus, dict[str, Any]] | None = None  # the corpus, and the arguments of its split()
    warning: str | None = None  # that files named as splits were pooled

    def get(self, name: object) -> Corpus:
        if not isinstance(name, str) or name not in self.corpora:
            how = f", or split the corpus with {name}=0.1" if isinstance(name, str) and name in NAMES else ""
            raise NotFound(f"There is no split {quote(name)}. Use {' or '.join(map(repr, self.corpora))}{how}.")
        return self.corpora[name]


@dataclass(frozen=True, init=False, repr=False)
class Splits(Displayed):
    """Text to train on, and text that is held out. Get one from `corpus.split()`, or make one from your own splits.

    Args:
        train: the text to train on, as a Corpus or a list of str.
        val: the text for validation, or None.
        test: the text for the final test, or None.

    Attributes:
        train: the Corpus to train on.
        val: the Corpus for validation, or None.
        test: the Corpus for the final test, or None.
        by: how `corpus.split()` divided the text: "position", "document", "group" or "published", or None.

    Example:
        >>> lm.Splits(train=["the cat sat", "the dog ran"], val=["the cow lay"])
        <Splits: train 22 bytes, val 11 bytes>
    """

    train: Corpus
    val: Corpus | None
    test: Corpus | None
    by: str | None
    _inner: NamedSplits = field(compare=False)

    def __init__(self, train: Iterable[str], val: Iterable[str] | None = None, test: Iterable[str] | None = None):
        corpora = {}
        for name, value in zip(NAMES, (train, val, test), strict=True):
            if value is not None or name == "train":
                corpora[name] = as_corpus(value, name, name)
                if not corpora[name].n_chars:
                    raise Error(f"The {name} split has no text. Give it some{'' if name == 'train' else ', or None'}.")
            object.__setattr__(self, name, corpora.get(name))
        object.__setattr__(self, "by", None)
        object.__setattr__(self, "_inner", NamedSplits(corpora))

    def overlap(
        self, split: str = "val", *, against: str = "train", min_bytes: int = 100, progress: Progress = None
    ) -> Overlap:
        """Look for leaks: text of a held-out split that is also in train. Matching is exact, byte for byte.

        Args:
            split: the held-out split, "val" or "test".
            against: the split to look in. `overlap("test", against="val")` finds what val gives away of test.
            min_bytes: the shortest repeat that counts, from 8 to 10,000 bytes. A whole document counts at any length.
            progress: True for a bar, False for none, or a function that gets each update and cancels by raising.

        Returns:
            An Overlap, with the number of repeated `documents`, the `fraction` of the held-out bytes that the other
            split also has, and `examples` of the longest repeats.

        Example:
            >>> splits = lm.Splits(train=["to be or not to be"], val=["or not to be", "is the point"])
            >>> leak = splits.overlap(min_bytes=8)
            >>> leak.fraction, leak.examples[0].text
            (0.5, 'or not to be')
        """
        held_out, other = self._inner.get(split), self._inner.get(against)
        if split == "train":
            raise Error("overlap compares a held-out split with train. Give 'val' or 'test'.")
        if split == against:
            raise Error(f"against={against!r} is the split that is being checked. Give another, such as 'train'.")
        min_bytes = whole_number("min_bytes", min_bytes, 8, 10_000)
        with reporting(progress, "Looking for leaks") as report:
            return overlap(other._inner, held_out._inner, (split, against), min_bytes, report)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} {units.size(corpus.n_bytes)}" for name, corpus in self._inner.corpora.items())
        return f"<Splits by {self.by}: {sizes}>" if self.by else f"<Splits: {sizes}>"


def conversation_at(corpus: Selection, index: int) -> Conversation:
    chat = next(iter(corpus.between((index, 0), (index + 1, 0)))).chat
    if chat is None:
        raise Error(f"Document {index:,} of {corpus.name} is plain text, and has no turns. Load chats with chat=True.")
    return Conversation.from_json(chat)


def from_documents(documents: Iterable[Any], name: str) -> Corpus:
    texts = tuple(valid_text(f"Document {number:,}", text) for number, text in enumerate(documents))
    return Corpus(in_memory(texts, name))


def from_groups(named: Mapping[Any, Any], argument: str = "corpus", report: Report = silent) -> Corpus:
    """A corpus with a group for each item of a dict, whatever its keys are."""

    def load(name: str, value: object) -> Selection:
        return as_corpus(value, f"{argument}[{name!r}]", name)._inner

    return Corpus(combined(named, load, report))


def as_corpus(value: object, argument: str = "corpus", name: str = "documents") -> Corpus:
    """Accept a Corpus, a list of documents or a dict of either, as every function does. `argument` is for errors."""
    if isinstance(value, Corpus):
        return value
    if isinstance(value, os.PathLike):
        path = quote(os.fspath(value))
        raise Error(f"{argument} is the path {path}, where documents are expected. Use lm.load_corpus({path}).")
    if isinstance(value, str):
        raise Error(
            f"{argument}={quote(value)} is a single string, where documents are expected. For a name or a file use "
            f"lm.load_corpus({quote(value)}); for the text itself, put it in a list."
        )
    if hasattr(value, "train") and hasattr(value, "val"):
        raise Error(f"{argument} is a whole Splits, where one corpus is expected. Give splits.train or splits.val.")
    if isinstance(value, Mapping) and not any(hasattr(each, "with_format") for each in value.values()):  # no Datasets
        refuse_splits(value, argument)
        return from_groups(value, argument)
    is_no_list = hasattr(value, "columns") or getattr(value, "shape", None) == ()  # a table, or an array of one value
    if isinstance(value, bytes | Mapping | set) or is_no_list or not isinstance(value, Iterable):
        raise Error(
            f"{argument} is of type {type(value).__name__}, where documents are expected. "
            "Give a list of str, or a Corpus from lm.load_corpus."
        )
    warn(file_names_doubt(value), Doubt)
    return from_documents(value, name)
