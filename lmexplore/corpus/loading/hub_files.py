"""Chooses the files of a Hub dataset that hold its text, by the dataset's card or else by their names.

The rules are those of the `datasets` library. docs/hub-datasets.md lists the few places where they differ.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lmexplore.corpus.formats.data_file import suffix
from lmexplore.corpus.formats.record_file import kind
from lmexplore.corpus.formats.records import list_names
from lmexplore.corpus.loading.hub_client import Snapshot
from lmexplore.corpus.loading.listing import check_patterns, is_hidden, is_selected, matches
from lmexplore.corpus.split_names import SHARD, SPLIT_WORDS, names_in_paths, published_splits, split_in_name
from lmexplore.support import units
from lmexplore.support.errors import Error, quote, suggest
from lmexplore.support.hub.failures import PARQUET_BRANCH

_FORMATS = ("parquet", "jsonl", "ndjson", "json", "csv", "tsv", "txt", "zip")  # the preferred one first
# Files that are about a dataset, and not part of it. They are read only if they are named in full.
_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|notice|copying|citation)([-_.][a-z]{1,3})?\.txt"
    r"|(dataset_infos?|dataset_dict|config|state)\.json|dummy_data\.zip",
    re.IGNORECASE,
)

Named = list[tuple[str, str | None]]  # paths, each with the name of its split, or None if it is in none


@dataclass
class Choice:
    files: Named = field(default_factory=list)  # in reading order, each with "train", "val", "test" or None
    doubtful: set[str] = field(default_factory=set)  # those of them that may not be data, such as .json among .jsonl
    skipped: Counter[str] = field(default_factory=Counter)
    warning: str | None = None


def choose_files(snapshot: Snapshot, subset: str | None, patterns: Sequence[str], revision: str | None) -> Choice:
    paths = sorted(path for path in snapshot.sizes if not {"", ".", ".."} & set(path.split("/")))
    choice = Choice()
    if patterns and subset is None:
        asked = [path for path in paths if any(_asks_by_suffix(path, pattern) for pattern in patterns)]
        named: Named = [(path, None) for path in sorted({*_find(paths, "**"), *asked})]
    else:
        config = _find_subset(snapshot, subset, paths, revision)
        named = _declared(config, paths, choice) if config.get("data_files") else _guessed(config, paths, choice)
    if patterns:
        check_patterns(patterns, [path for path, _ in named], snapshot.id)
        named = [(path, name) for path, name in named if any(is_selected(path, each) for each in patterns)]
        choice.files = _keep_all(named if subset else names_in_paths([path for path, _ in named]))
    else:
        splits = published_splits([name for _, name in named if name])
        choice.files = [(path, splits[name]) for path, name in named if name and name in splits]
        choice.skipped["other-split file"] = len(dict(named).keys() - dict(choice.files).keys())
        choice.warning = _warning(snapshot, named, choice)
    if not choice.files:
        raise _script_error(snapshot) or Error(
            f"{snapshot.id} has no files of text or records to read here; it holds {quote(paths)}. If some are plain "
            f"text or Arrow, name them with files=. Or load {_parquet_copy(snapshot)}."
        )
    order = [None, *SPLIT_WORDS]
    choice.files = sorted(dict.fromkeys(choice.files), key=lambda it: (order.index(it[1]), it[0] in choice.doubtful))
    return choice


def _find_subset(snapshot: Snapshot, subset: str | None, paths: list[str], revision: str | None) -> Mapping[str, Any]:
    """The card's entry for a subset. With no entries, each top folder is a subset, and "default" is everything."""
    configs = {str(config.get("config_name", "default")): config for config in snapshot.configs}
    if not configs or revision == PARQUET_BRANCH:
        tops = sorted({path.split("/")[0] for path in _find(paths, "*/**") if "/" in path})
        configs = {top: {"data_dir": top} for top in tops}
        # On the Parquet branch the folders are the card's subsets, so they are never pooled.
        if (revision != PARQUET_BRANCH or not tops) and subset in (None, "default") and subset not in tops:
            return {}
    names = list(configs)
    if subset is None:
        defaults = [name for name in names if configs[name].get("default") or name == "default" or len(names) == 1]
        if not defaults:
            raise Error(
                f"{snapshot.id} has several subsets: {list_names(names)}. Choose one, such as subset={names[0]!r}."
            )
        subset = defaults[0]
    if subset not in configs:
        way_out = f"Choose from {list_names(names)}." if names else "It has none, so leave subset= out."
        raise _script_error(snapshot) or Error(
            f"{snapshot.id} has no subset {quote(subset)}.{suggest(subset, names)} {way_out}"
        )
    return configs[subset]


def _declared(config: Mapping[str, Any], paths: list[str], choice: Choice) -> Named:
    """The files that the card lists, in its order."""
    entries = config["data_files"]
    if isinstance(entries, Mapping):
        entries = [{"split": split, "path": path} for split, path in entries.items()]
    named: Named = []
    for entry in _as_list(entries):
        split, patterns = (entry.get("split"), entry.get("path")) if isinstance(entry, Mapping) else ("train", entry)
        for pattern in _as_list(patterns):
            found = _find(paths, _in_data_dir(config, str(pattern)))
            named += [(path, str(split)) for path in found]
            choice.skipped["missing or unreadable file"] += not found and not re.search(r"[*?\[]", str(pattern))
    return named


def _guessed(config: Mapping[str, Any], paths: list[str], choice: Choice) -> Named:
    """The files of one format, with the splits that their paths name. Other formats usually hold copies or notes."""
    pattern = _in_data_dir(config, "**")
    folder = pattern.removesuffix("**")
    inside = names_in_paths([path.removeprefix(folder) for path in _find(paths, pattern)])
    named = [(folder + path, name) for path, name in inside]
    in_splits = [path for path, name in named if name]
    in_train = [path for path, name in named if name and split_in_name(name) == "train"]
    counts = Counter(
        (not posixpath.basename(path).startswith("metadata."), suffix(path)) for path in in_train or in_splits
    )
    if not counts:
        return []
    _, best = max(counts, key=lambda key: (key[0], counts[key], -_FORMATS.index(key[1])))
    kept: dict[str, str] = {}  # by the path without its suffixes, which copies share
    for path in sorted(in_splits, key=lambda path: suffix(path) != best):
        if kind(path) == kind(f"file.{best}"):
            kept.setdefault(path[: path.lower().rindex(f".{suffix(path)}")], path)
    choice.doubtful = {path for path in kept.values() if suffix(path) != best}
    others = set(in_splits) - set(kept.values())
    choice.skipped["other-format file"] = len(others)
    return [(path, name) for path, name in named if path not in others]


def _keep_all(named: Named) -> Named:
    """A file that was asked for is never dropped. So if one has no known split, the corpus has no splits."""
    files = [(path, split_in_name(name or path)) for path, name in named]
    splits = {split for _, split in files}
    return (
        files if "train" in splits and len(splits) > 1 and None not in splits else [(path, None) for path, _ in files]
    )


def _find(paths: list[str], pattern: str) -> list[str]:
    """The data files that match a pattern. Hidden files and paperwork match only if the pattern names them."""
    start, last = re.split(r"[*?\[]", pattern)[0], posixpath.basename(pattern)
    return [
        path
        for path in paths
        if path.startswith(start)  # a quick test first, since a card may list thousands of patterns
        and matches(path, pattern)
        and suffix(path) in _FORMATS
        and _hidden_steps(path) <= _hidden_steps(pattern)
        and ((name := posixpath.basename(path)) == last or not _PAPERWORK.fullmatch(name))
    ]


def _hidden_steps(path: str) -> int:
    *folders, name = path.split("/")
    return is_hidden(name) + sum(is_hidden(folder) or folder.startswith("__") for folder in folders)


def _in_data_dir(config: Mapping[str, Any], pattern: str) -> str:
    return posixpath.normpath(f"{config.get('data_dir') or '.'}/{pattern}").lstrip("/")


def _asks_by_suffix(path: str, pattern: str) -> bool:
    """Whether a pattern names the suffix of a file that is not read otherwise, such as .md, .py or .arrow."""
    same_suffix = suffix(path) == suffix(pattern) and (bool(suffix(path)) or path == pattern)
    return same_suffix and kind(path) in ("text", "arrow") and not any(map(is_hidden, path.split("/")))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _script(snapshot: Snapshot) -> str | None:
    script = f"{posixpath.basename(snapshot.id)}.py"
    return script if script in snapshot.sizes else None


def _parquet_copy(snapshot: Snapshot) -> str:
    return f"the Hub's Parquet copy of it, 'hf://datasets/{snapshot.id}@{PARQUET_BRANCH}'"


def _script_error(snapshot: Snapshot) -> Error | None:
    if script := _script(snapshot):
        return Error(
            f"{snapshot.id} is made by a script, {script}, which is never run. Load {_parquet_copy(snapshot)}."
        )
    return None


def _warning(snapshot: Snapshot, named: Named, choice: Choice) -> str | None:
    """Says so if the files that were chosen may well not be the dataset."""
    if script := _script(snapshot):
        return (
            f"The files of {snapshot.id} are read as they are, since its script, {script}, is never run. "
            f"For what the script makes, load {_parquet_copy(snapshot)}."
        )
    left_out = [path for path, name in named if not name]
    size = sum(snapshot.sizes[path] for path in left_out)
    read = [path for path, _ in choice.files]
    if size > sum(snapshot.sizes[path] for path in read) and not any(map(SHARD.search, read)):
        ending = posixpath.splitext(max(left_out, key=snapshot.sizes.__getitem__))[1]
        return (
            f"Only the files of {snapshot.id} whose paths name a split are read, such as {quote(read[:2])}. That "
            f"leaves out most of it: {units.size(size)} in {units.count(len(left_out), 'file')}. To read all its "
            f"{ending} files, give files='*{ending}'."
        )
    return None
