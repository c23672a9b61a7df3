"""Loading a large tokenizer a second time and encoding a sentence, beside `tokenizers` reading the same as JSON."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import tokenizers

import lmexplore as lm
from benchmarks.row import Row
from benchmarks.timing import agree, race
from lmexplore.support import result_cache

ROUNDS = 5
TEXT = "The unquestionably naïve tokenizer read 1,597 zebras 🦓"


def rows() -> Iterator[Row]:
    """The result cache is what this job measures, so it is on, and empty at first."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, LMEXPLORE_CACHE_MB=""),
        mock.patch.object(result_cache, "cache_folder", lambda: Path(folder)),  # Downloads stay where they are.
    ):
        path = Path(folder, "o200k.json")
        first, tokenizer = _timed(partial(lm.load_tokenizer, "o200k"))
        tokenizer.save(path)
        ways = partial(_ours, "o200k"), partial(_theirs, path)
        (ours, theirs), ((tokenizer, ids), (_, expected)) = race(
            *(partial(partial, way) for way in ways), rounds=ROUNDS
        )
    agree("ids", ids == expected)
    deferred, _ = _timed(partial(tokenizer.decode, ids))
    note = (
        f"Median of {ROUNDS}, from the result cache. The first load takes {first:.1f} s. The table of the tokens' "
        f"bytes is left to the first call that needs it, such as `decode`, which takes {deferred:.2f} s more."
    )
    yield Row("o200k loaded a second time, and a sentence encoded", "`Tokenizer.from_file`", ours, theirs, 1, note)


def _ours(name: str) -> tuple[lm.Tokenizer, list[int]]:
    tokenizer = lm.load_tokenizer(name)
    return tokenizer, tokenizer.encode(TEXT)


def _theirs(path: Path) -> tuple[Any, list[int]]:
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    return tokenizer, tokenizer.encode(TEXT).ids  # It is kept, so that freeing it is not timed.


def _timed(job: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result
