"""The ways to split a corpus: by position, by document, group by group, and as it was published.

Text is split before any tokenizer sees it, so that all tokenizers are scored on the same bytes.
"""

import numbers
from itertools import pairwise
from typing import Any

import numpy as np

from lmexplore.corpus.selection import Selection, union
from lmexplore.corpus.splitting.copies import first_repeats, with_copies
from lmexplore.corpus.splitting.duplicates import first_copies
from lmexplore.corpus.splitting.file_names import splits_in_file_names
from lmexplore.support import ragged, units
from lmexplore.support.errors import Error, choice, quote, whole_number
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers

NAMES = ("train", "val", "test")
METHODS = ("auto", "position", "document", "published", "group")
ENOUGH_DOCUMENTS = 20  # with fewer, whole documents cannot come near the fractions asked for
_MOST_GROUPS_EXPECTED = 100  # nobody expects each of more groups, such as authors, to be in every split


def split(
    corpus: Selection, val: object, test: object, by: object, seed: object, together: object, report: Report
) -> tuple[str, dict[str, Selection], dict[str, Any]]:
    """Do the work of `Corpus.split`. Returns the method used, the splits by name, and the checked arguments."""
    method, seed = choice("by", by, METHODS), whole_number("seed", seed)
    together = choice("keep_duplicates_together", together, (True, False))
    published = method == "published" or (method == "auto" and has_published_splits(corpus))
    if together and (published or method == "position"):
        fixed = "published splits" if published else "a cut by position"
        raise Error(f"keep_duplicates_together=True moves documents, which {fixed} cannot do. Use by='document'.")
    corpus.origin.index(report)
    if published:
        if val is not None or test is not None:
            if _published_splits(corpus):
                raise Error(
                    f"{corpus.name} has published splits, which val= and test= would not change. "
                    "Leave them out, or ask for by='document' or by='position'."
                )
            raise Error(f"by='published' takes no fractions, and {corpus.name} has no such splits. Use by='auto'.")
        method, splits = "published", _as_published(corpus)
    else:
        val_fraction = _fraction("val", 0.1 if val is None else val)
        test_fraction = _fraction("test", 0 if test is None else test)
        if val_fraction + test_fraction >= 1:
            raise Error(
                f"val={val_fraction} and test={test_fraction} leave nothing to train on. Keep their sum below 1."
            )
        first_copy, offsets = first_repeats(corpus)
        if together:
            first_copy = first_copies(corpus, report)[first_copy]
        if method == "auto" and corpus.splits_by_group:
            method = "group"
        elif method == "auto":
            few_and_distinct = len(corpus) < ENOUGH_DOCUMENTS and len(set(first_copy)) == len(corpus)
            method = "position" if few_and_distinct and not corpus.n_chats else "document"
        if corpus.n_chats and len(corpus) <= bool(val_fraction) + bool(test_fraction):
            raise Error(
                f"{corpus.name} has {units.count(len(corpus), 'conversation')}, too few to give each split one, and "
                "a conversation is never cut. Use more of them, or split with val=0 and test=0."
            )
        if method == "group":
            splits = _by_group(corpus, val_fraction, test_fraction, seed, (first_copy, offsets), report)
        elif method == "position":
            splits = _by_position(corpus, val_fraction, test_fraction)
        else:
            splits = _by_document(corpus, val_fraction, test_fraction, seed, first_copy)
    arguments = {
        "val": None if val is None else _fraction("val", val),
        "test": None if test is None else _fraction("test", test),
        "by": str(by),
        "seed": seed,
        "keep_duplicates_together": together,
    }
    return method, splits, arguments


def has_published_splits(corpus: Selection) -> bool:
    """A group of a corpus keeps its published splits, but one of those splits has none of its own."""
    return corpus.role is None and any(source.split == "train" for source in corpus.origin.sources)


def _fraction(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) < 1:
        raise Error(f"{name}={quote(value)} is not a fraction. Give a number from 0 to below 1, such as 0.1 for 10%.")
    return float(value)


def _by_position(corpus: Selection, val: float, test: float) -> dict[str, Selection]:
    n = corpus.n_chars
    train_stop = int((1 - val - test) * n)
    val_stop = int((1 - test) * n) if val else train_stop
    if corpus.n_chats:
        train_stop, val_stop = _between_documents(corpus, train_stop, val_stop, bool(val), bool(test))
    splits = {}
    for name, fraction, (start, stop) in zip(
        NAMES, (1, val, test), pairwise([0, train_stop, val_stop, n]), strict=True
    ):
        if not fraction:
            continue
        if start >= stop:
            raise Error(
                f"{corpus.name} has {units.count(n, 'character')}, which leaves none for {name} at val={val} and "
                f"test={test}. Use more text or other fractions."
            )
        splits[name] = corpus.char_range(start, stop, f"{corpus.name} {name}", name)
    return splits


def _between_documents(
    corpus: Selection, train_stop: int, val_stop: int, has_val: bool, has_test: bool
) -> tuple[int, int]:
    """Move both cuts to the nearest ends of documents that leave each split at least one."""
    edges, n = ragged.edges(corpus.lengths), len(corpus)
    first = int(np.abs(edges - train_stop).argmin().clip(1, n - has_val - has_test))
    second = int(np.abs(edges - val_stop).argmin().clip(first + 1, n - has_test)) if has_val else first
    return int(edges[first]), int(edges[second])


def _by_document(corpus: Selection, val: float, test: float, seed: int, first_copy: Numbers) -> dict[str, Selection]:
    """Hold out whole documents, chosen by a seeded shuffle. Each document goes where its `first_copy` goes."""
    n = len(corpus)
    n_val, n_test = (max(1, round(fraction * n)) if fraction else 0 for fraction in (val, test))
    if n_val + n_test >= n:
        raise Error(
            f"{corpus.name} has {units.count(n, 'document')}, too few to hold some out whole at val={val} and "
            f"test={test} and still train. Use by='position', or smaller fractions."
        )
    # Raw PCG64 output is fixed across numpy releases; Generator.permutation is not.
    order = np.argsort(np.random.PCG64(seed).random_raw(n), kind="stable")
    copies = np.bincount(first_copy, minlength=n)  # 0 for a document that is a copy of an earlier one
    left = order[copies[order] > 0]
    if len(left) <= bool(val) + bool(test):
        raise Error(
            f"{corpus.name} has {units.count(len(left), 'different document')}, too few to hold some out with their "
            "duplicates and still train. Use more text, or keep_duplicates_together=False."
        )
    split_of = np.zeros(n, np.int8)  # indices into NAMES, so all start in train
    for number, wanted, still_to_fill in ((1, n_val, 1 + bool(test)), (2, n_test, 1)):
        if wanted:
            chosen = _take_documents(left, copies[left], wanted)
            split_of[chosen[: len(left) - still_to_fill]] = number  # each split still to be filled needs a document
        left = left[split_of[left] == 0][::-1]  # test takes from the other end, so that it leaves val as it was
    splits = {}
    for number, name in enumerate(NAMES):
        indices = np.flatnonzero(split_of[first_copy] == number)
        if len(indices):
            splits[name] = corpus.select(indices, f"{corpus.name} {name}", name)
    return splits


def _take_documents(order: Numbers, copies: Numbers, wanted: int) -> Numbers:
    """The first documents in `order`, as many as bring the total of their copies nearest to `wanted`, and at least one.

    A document with more copies than `wanted` is left out, unless all have more, because it would swamp the split.
    """
    fits = copies <= max(wanted, copies.min())
    middles = np.cumsum(copies[fits]) - copies[fits] / 2
    return order[fits][: max(1, int(np.searchsorted(middles, wanted)))]


def _by_group(
    corpus: Selection, val: float, test: float, seed: int, copies: tuple[Numbers, Numbers], report: Report
) -> dict[str, Selection]:
    """Split each group by itself. Only first copies are divided, and the other copies follow them."""
    groups = corpus.select(np.unique(copies[0]), corpus.name).groups()
    if not groups:
        raise Error(f"{corpus.name} has no groups. Use by='auto', 'document' or 'position'.")
    divided = []
    for done, group in enumerate(groups.values()):
        report("splitting groups", done, len(groups))
        divided.append(_split_group(group, val, test, seed))
    splits = {}
    for name, fraction in zip(NAMES, (1, val, test), strict=True):
        if parts := [each[name] for each in divided if name in each]:
            splits[name] = with_copies(union(parts, f"{corpus.name} {name}", name), corpus, *copies)
        elif fraction:
            raise Error(f"No group of {corpus.name} is large enough to give {name} some of it. Use by='document'.")
    return splits


def _split_group(group: Selection, val: float, test: float, seed: int) -> dict[str, Selection]:
    """By document if that comes within a factor of two of the bytes asked for, and otherwise by position."""
    try:
        if len(group) >= ENOUGH_DOCUMENTS or group.n_chats:
            splits = _by_document(group, val, test, seed, np.arange(len(group)))
            wanted = {
                "train": (1 - val - test) * group.n_bytes,
                "val": val * group.n_bytes,
                "test": test * group.n_bytes,
            }
            if group.n_chats or all(
                wanted[name] / 2 <= each.n_bytes <= wanted[name] * 2 for name, each in splits.items()
            ):
                return splits
        return _by_position(group, val, test)
    except Error:  # It is too small to divide, as one conversation is.
        return {"train": group}


def missing_groups_warning(corpus: Selection, splits: dict[str, Selection]) -> str | None:
    """What to tell someone whose split has nothing of some group, if that could be helped."""
    index = corpus.origin.index()
    if not 1 < len(index.group_names) <= _MOST_GROUPS_EXPECTED:
        return None
    codes = np.unique(index.group[corpus.numbers])
    for name, part in splits.items():
        if len(missing := np.setdiff1d(codes, index.group[part.numbers])):
            return (
                f"The {name} split has no text of {len(missing):,} of the {len(codes):,} groups of {corpus.name}, such "
                f"as {quote(index.group_names[missing[0]] or '(none)')}. To split each group, use split(by='group'). "
                "To split the whole without this warning, use by='document' or by='position'."
            )
    return None


def _published_splits(corpus: Selection) -> dict[int, str | None]:
    """Each source's split, by its number. by="auto" never goes by files' names, so a folder's splits stay the same."""
    if has_published_splits(corpus):
        return {number: source.split for number, source in enumerate(corpus.origin.sources)}
    return {**splits_in_file_names(corpus)}


def _as_published(corpus: Selection) -> dict[str, Selection]:
    split_of = _published_splits(corpus)
    if not split_of:
        raise Error(f"{corpus.name} has no published splits. Use by='auto', 'document' or 'position'.")
    origin = corpus.origin
    source_numbers = origin.source_numbers(corpus.numbers)
    splits = {}
    for name in NAMES:
        is_in_split = np.array([split_of.get(number) == name for number in range(len(origin.sources))])
        indices = np.flatnonzero(is_in_split[source_numbers])
        if len(indices) or name == "train":
            splits[name] = corpus.select(indices, f"{corpus.name} {name}", name)
    return splits
