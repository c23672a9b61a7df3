"""One batch of 64 x 256 from a token folder, beside nanoGPT's way of making one. On a GPU, each layout is timed."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

import lmexplore as lm
from benchmarks.row import Row

ROWS, BLOCK = 64, 256
TOKENS = 50_000_000  # far more than the processor's caches hold
ROUNDS, STEPS = 9, 256
TARGET = 15
_NOTE = f"Median of {ROUNDS} rounds of {STEPS} new steps, from a mapped file of {TOKENS:,} ids."


def rows() -> Iterator[Row]:
    with _folder() as folder:
        data = lm.TokenDataset.open(folder, lm.load_tokenizer("gpt2"))
        ids = np.memmap(folder / "train.bin", np.uint16, "r")  # nanoGPT also maps it anew for each batch
        yield Row("One 64 x 256 batch on the CPU", "nanoGPT's way", *_race(data, ids, "random", "cpu"), TARGET, _NOTE)
        for layout in ("random", "stream", "padded", "packed"):
            job, beside = f"One 64 x 256 batch on a GPU, {layout}", "nanoGPT's pinned copy"
            if torch.cuda.is_available():
                times = _race(data, ids, layout, "cuda")
                yield Row(job, beside, *times, TARGET, f"{torch.cuda.get_device_name()}. {_NOTE}")
            else:
                yield Row(job, beside, None, None, TARGET, "There is no CUDA device.")


def _race(data: lm.TokenDataset, ids: np.ndarray, layout: str, device: str) -> tuple[float, float]:
    """Seconds a batch, ours and theirs. Rounds alternate, so that a busy spell slows both."""
    has_documents = layout in ("padded", "packed")  # nanoGPT has no such rows, so those are checked against the CPU's
    loader, on_cpu = (
        data.loader("train", ROWS, BLOCK, layout, device=each, truncate=has_documents) for each in (device, "cpu")
    )
    for step in (10**6, 10**6 + 1):
        batch = loader[step]
        expected = on_cpu[step] if has_documents else _stacked(ids, torch.from_numpy(batch.starts), device)
        if not all(torch.equal(ours.cpu(), theirs.cpu()) for ours, theirs in zip(batch, expected, strict=True)):
            raise AssertionError(f"Step {step} of {layout} differs from the batch that it is checked against.")

    def peer(step: int) -> object:
        return _stacked(ids, torch.randint(len(ids) - BLOCK, (ROWS,)), device)

    rounds = [range(number * STEPS, (number + 1) * STEPS) for number in range(ROUNDS)]
    times = [(_timed(loader.__getitem__, steps, device), _timed(peer, steps, device)) for steps in rounds]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    return ours, theirs


def _stacked(ids: np.ndarray, starts: torch.Tensor, device: str) -> list[torch.Tensor]:
    """nanoGPT's way: a slice for each row of inputs and of targets, stacked, then pinned and sent."""
    sides = [
        torch.stack([torch.from_numpy(ids[at : at + BLOCK].astype(np.int64)) for at in starts]),
        torch.stack([torch.from_numpy(ids[at + 1 : at + 1 + BLOCK].astype(np.int64)) for at in starts]),
    ]
    return sides if device == "cpu" else [side.pin_memory().to(device, non_blocking=True) for side in sides]


def _timed(make: Callable[[int], object], steps: range, device: str) -> float:
    finish: Callable[[], object] = torch.cuda.synchronize if device == "cuda" else lambda: None
    finish()
    start = time.perf_counter()
    for step in steps:
        make(step)
    finish()
    return (time.perf_counter() - start) / len(steps)


@contextmanager
def _folder() -> Iterator[Path]:
    """A bare token folder: Tiny Shakespeare in GPT-2's ids with each speech as a document, repeated."""
    speeches = lm.load_corpus("shakespeare")[0].split("\n\n")
    ids = lm.TokenDataset(speeches, lm.load_tokenizer("gpt2")).ids()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        np.resize(ids, TOKENS).tofile(Path(folder, "train.bin"))
        yield Path(folder)
