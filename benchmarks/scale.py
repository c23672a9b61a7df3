"""Corpora larger than memory should be: peak memory, and how time grows with the text.

Each run is a process of its own, which loads, splits, compares, encodes and saves. Linux only, for its figures.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks import texts
from benchmarks.row import Row
from benchmarks.timing import agree

FILE_BYTES, RECORDS = 2_000_000_000, 1_000_000
FILE_SECONDS = 227  # on two cores
NEW_EVERY = 20  # words


def rows() -> Iterator[Row]:
    for job, write, size in (("One 2 GB file", _file, FILE_BYTES), ("A million records", _records, RECORDS)):
        if sys.platform != "linux":
            yield Row(f"{job}: peak memory", "", None, None, 1000, "It needs Linux.", "MB")
            continue
        (short, _), (long, peak) = (_measured(write, n) for n in (size // 10, size))
        if write is _file:
            yield Row(f"{job}: time", "", long, None, FILE_SECONDS, "One run: load, split, compare, encode and save.")
        yield Row(
            f"{job}: peak memory", "", peak / 1e6, None, 1000, "Anonymous and resident, beyond the imports.", "MB"
        )
        yield Row(
            f"{job}: time over a tenth's", "", long / short, None, 12, f"{long:.1f} s and {short:.1f} s.", "times"
        )


def _lines() -> Iterator[str]:
    """Real prose without end, in which one word in twenty has never been seen before."""
    words, rng = " ".join(texts.prose()).split(), np.random.default_rng(0)
    while True:
        start = int(rng.integers(len(words) - 40_000))
        batch = words[start : start + 40_000]
        letters = rng.integers(97, 123, (len(batch) // NEW_EVERY, 9), np.uint8)
        batch[::NEW_EVERY] = letters.view("S9").ravel().astype(str).tolist()
        yield from (" ".join(batch[at : at + 20]) for at in range(0, len(batch), 20))


def _file(folder: Path, n_bytes: int) -> Path:
    with (path := folder / "corpus.txt").open("wb") as file:
        for line in _lines():
            if (n_bytes := n_bytes - file.write(f"{line}\n".encode())) <= 0:
                break
    return path


def _records(folder: Path, n: int) -> Path:
    with (path := folder / "corpus.jsonl").open("w") as file:
        file.writelines(json.dumps({"text": line}) + "\n" for _, line in zip(range(n), _lines(), strict=False))
    return path


def _measured(write: Callable[[Path, int], Path], size: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.scale", str(write(Path(folder), size))]
        with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
            child.stdout.readline()
            base = peak = _anonymous(child)
            print(file=child.stdin, flush=True)
            while child.poll() is None:
                peak = max(peak, sum(map(_anonymous, [child, *child.children(recursive=True)])))
                time.sleep(0.05)
            agree("the run failed", not child.returncode)
            return float(child.stdout.read()), peak - base


def _anonymous(process: psutil.Process) -> int:
    with suppress(OSError):
        if found := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return 1024 * int(found[1])
    return 0


def _run(path: Path) -> None:
    import gigatoken  # noqa: F401

    import lmexplore as lm

    load, dataset, compare = lm.load_corpus, lm.TokenDataset, lm.compare
    print(flush=True)
    input()
    gpt2, wordpiece = lm.load_tokenizer("gpt2"), lm.train_tokenizer(load("shakespeare"), "wordpiece", 8192)
    start = time.perf_counter()
    corpus = load(path)
    splits, scores = corpus.split(), compare([gpt2, wordpiece], corpus)
    data = dataset(splits, gpt2)
    data.save(path.with_name("tokens"))
    print(time.perf_counter() - start)
    ids = len(data.ids("train")) + len(data.ids("val")) - (len(corpus) if len(corpus) > 1 else 0)
    agree("the counts", abs(ids - scores[0].tokens) <= 3 and all(each.lossless for each in scores))  # a cut word


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
