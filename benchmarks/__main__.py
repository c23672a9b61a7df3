"""`python -m benchmarks [JOB ...]`: each job beside its peers, cold, as a Markdown table."""

import argparse
import os
import platform
from importlib import import_module, metadata

import psutil

from benchmarks.row import Row

JOBS = ("sizes", "extending", "loading", "encoding", "comparing", "batches", "chats", "screen", "playground", "scale")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{', '.join(JOBS)}; by default all")
    names = parser.parse_args().jobs or [*JOBS]
    for name in set(names) - set(JOBS):
        parser.error(f"there is no job {name!r}; choose from {', '.join(JOBS)}")
    os.environ |= {"LMEXPLORE_CACHE_MB": "0", "TQDM_DISABLE": "1"}
    versions = (f"{name} {metadata.version(name)}" for name in ("tokenizers", "gigatoken", "tiktoken", "torch"))
    machine = f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}"
    print(f"{machine}, Python {platform.python_version()}, {', '.join(versions)}\n")
    print("| Job | Beside | Ours | Theirs | Ratio | Target | Result | Method |\n" + "|---" * 8 + "|", flush=True)
    for name in names:
        for row in import_module(f"benchmarks.{name}").rows():
            print("|", " | ".join(_cells(row)), "|", flush=True)


def _cells(row: Row) -> list[str]:
    target = f"{row.target:g}×" if row.beside else _amount(row.target, row.unit)
    if row.ours is None:
        return [row.job, row.beside, "", "", "", target, "not measured", row.note]
    ratio = None if row.theirs is None else row.theirs / row.ours
    met = row.ours <= row.target if ratio is None else ratio >= row.target
    peer = ["", ""] if row.theirs is None else [_amount(row.theirs, row.unit), f"{ratio:.3g}×"]
    return [row.job, row.beside, _amount(row.ours, row.unit), *peer, target, "met" if met else "**missed**", row.note]


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


if __name__ == "__main__":
    main()
