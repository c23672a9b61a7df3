"""The result cache: tokenizers and tallies on disk, keyed by their inputs, so that no work is done twice.

An entry is a file named by its key. It is written atomically, so kernels need no lock. It starts with its own SHA-256,
so a damaged entry counts as missing. Nothing is unpickled. If the cache cannot be written, the work goes on without it.
"""

import hashlib
import json
import os
import unicodedata
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.support import scratch
from lmexplore.support.downloads import cache_folder
from lmexplore.support.errors import Error, quote

DEFAULT_MB = 1000
_PACKAGE = Path(str(files("lmexplore")))


def key(*parts: str) -> str:
    return hashlib.sha256(json.dumps([_release(), *parts]).encode()).hexdigest()


def load(name: str) -> tuple[Any, list[NDArray[np.int64]]] | None:
    if not _limit():
        return None
    path = _folder() / name
    try:
        data = path.read_bytes()
    except OSError:
        return None
    if data[:32] != _checksum(name, memoryview(data)[32:]):
        return None
    with suppress(OSError):
        os.utime(path)  # pruning removes the least recently used first
    end = data.index(b"\n", 32)
    value, lengths = json.loads(data[32:end])
    return value, np.split(np.frombuffer(data, "<i8", offset=end + 1).copy(), np.cumsum(lengths, dtype=int))[:-1]


def save(name: str, value: Any, arrays: Sequence[NDArray[Any]] = ()) -> None:
    """`value` is anything that JSON holds, and `arrays` are whole numbers in one dimension."""
    if sum(8 * len(each) for each in arrays) >= (limit := _limit()):
        return
    head = json.dumps([value, [*map(len, arrays)]]).encode()
    body = b"".join([head, b"\n", *(each.astype("<i8").tobytes() for each in arrays)])
    if len(body) + 32 > limit:
        return
    partial = _folder() / f"{uuid.uuid4().hex}.part"
    with suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(_checksum(name, body) + body)
            partial.replace(_folder() / name)
        finally:
            partial.unlink(missing_ok=True)
    _prune(limit)


def clear_cache() -> int:
    """Delete the results that were kept to save work: trained and converted tokenizers, and comparisons' counts.

    Downloads, and the files of a dataset that is still in use, are kept.

    Returns:
        The number of bytes that were freed.

    Example:
        >>> freed = lm.clear_cache()
        >>> lm.clear_cache()  # nothing is left
        0
    """
    return _prune(0) + scratch.sweep()


def _prune(limit: int) -> int:
    entries = []
    for path in _folder().glob("*"):
        with suppress(OSError):  # another kernel may be pruning too
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size, path))
    kept = freed = 0
    for _, size, path in sorted(entries, reverse=True):
        kept += size
        if kept > limit or not limit:
            with suppress(OSError):
                path.unlink()
                freed += size
    return freed


def _folder() -> Path:
    return cache_folder() / "results"


def _limit() -> int:
    given = os.environ.get("LMEXPLORE_CACHE_MB") or str(DEFAULT_MB)
    try:
        if (limit := int(float(given) * 1e6)) >= 0:
            return limit
    except (ValueError, OverflowError):
        pass
    raise Error(
        f"LMEXPLORE_CACHE_MB={quote(given)} is not a size. Set it to megabytes, such as 500, or 0 for no cache."
    )


def _checksum(name: str, body: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(body)
    return digest.digest()


@cache
def _release() -> str:
    """A hash of all that a result depends on besides its inputs. Code can change while its version number does not."""
    digest = hashlib.sha256(
        repr([*map(metadata.version, ("tokenizers", "regex")), unicodedata.unidata_version]).encode()
    )
    for path in sorted(_PACKAGE.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
