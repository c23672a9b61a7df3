"""Tells from the name of a split, or from the path of a file, whether it is train, val or test."""

import re
from collections.abc import Sequence

SPLIT_WORDS = {
    "train": ("train", "training"),
    "val": ("validation", "valid", "val", "dev"),
    "test": ("test", "testing", "eval", "evaluation"),
}
_SPLIT_OF_WORD = {word: split for split, words in SPLIT_WORDS.items() for word in words}
SHARD = re.compile(r"data/([^/]+)-\d{5}-of-\d{5}[^/]*")  # as `datasets` writes them


def published_splits(names: Sequence[str]) -> dict[str, str | None]:
    """The split that each name stands for. The names of other splits, such as "unsupervised", are left out.

    With train alone the corpus has no splits, so that name maps to None. With no train, every name does.
    """
    names = list(dict.fromkeys(names))
    splits: dict[str, str | None] = {}
    for split, words in SPLIT_WORDS.items():
        # Beside "train", a "train_small" would repeat its text. With no plain name, the longer ones are its parts.
        plain = [name for word in words for name in names if name.lower() == word]
        splits |= dict.fromkeys(plain[:1] or [name for name in names if split_in_name(name) == split], split)
    if "train" not in splits.values():
        return dict.fromkeys(names)
    return splits if len(set(splits.values())) > 1 else dict.fromkeys(splits)


def split_in_name(name: str) -> str | None:
    """The split of the last word that names one."""
    return next(reversed(_splits_in(name)), None)


def names_in_paths(paths: Sequence[str]) -> list[tuple[str, str | None]]:
    """Each path with the name of its split, as its shard's name, its folders or its own name give it, in that order.

    The other paths are in no split, and get None. If no path names a split, all are train.
    """
    names = [shard[1] if (shard := SHARD.fullmatch(path)) else None for path in paths]
    if not any(names):
        names = list(map(_split_of_folder, paths))
        by_file = [split_in_name(path.rpartition("/")[2]) for path in paths]
        plain_folder = any(step in _SPLIT_OF_WORD for path in paths for step in path.lower().split("/")[:-1])
        if len(set(names)) == 1 and not plain_folder and {"train"} < set(by_file) - {None}:
            names = by_file  # a folder such as training_data/ around both train.csv and test.csv is no split
        elif "train" not in names:
            names = [by_folder or name for by_folder, name in zip(names, by_file, strict=True)]
    return list(zip(paths, names if any(names) else ["train"] * len(paths), strict=True))


def _split_of_folder(path: str) -> str | None:
    splits = _splits_in(path.rpartition("/")[0])
    if len(set(splits)) > 1:
        return split_in_name(path)  # in train_test/, the file's own name decides
    return splits[0] if splits else None


def _splits_in(text: str) -> list[str]:
    return [_SPLIT_OF_WORD[word] for word in re.split(r"[\W\d_]", text.lower()) if word in _SPLIT_OF_WORD]
