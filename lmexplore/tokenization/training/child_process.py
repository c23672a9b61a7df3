"""Running a trainer in a fresh child process, which is killed the moment `progress` raises or the user interrupts."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import IO, Any

from lmexplore.support.errors import Error
from lmexplore.support.progress import Report
from lmexplore.tokenization.spec.model import Entries

_POLL_SECONDS = 0.1
_GATHER_SECONDS = 0.002  # The trainer writes a line for each merge, and to wake for each would slow it by half.
_PIPE_BYTES = 1 << 16
_UPDATE = b'{"stage"'
_PHASES = {"Tokenize words": "counting pairs", "Count pairs": "counting pairs", "Compute merges": "merging"}


def train_in_child(
    job: dict[str, Any],
    texts: Iterable[str],
    n_chars: int,
    report: Report,
    prepare: Callable[[Iterable[str]], Iterable[str]] = iter,
) -> Entries:
    """Run a trainer on what `prepare` makes of the texts, and return its entries. child_main.py describes the job."""
    # The threads below replace this, and only the calling thread reports it.
    status: tuple[str, int, int | None] = ("reading", 0, n_chars)
    report(*status)

    def read() -> Iterable[str]:
        nonlocal status
        done = 0
        for text in texts:
            yield text
            done += len(text)
            status = ("reading", done, n_chars)

    def feed(pipe: IO[bytes]) -> None:
        nonlocal status
        with contextlib.suppress(OSError):  # the child has ended, and its exit status says why
            pipe.write(json.dumps(job).encode() + b"\n")
            for text in prepare(read()):
                pipe.write(json.dumps(text, ensure_ascii=False).encode() + b"\n")
            status = ("learning", 0, None)
            pipe.write(b"\n")
            pipe.flush()

    def listen(pipe: IO[bytes]) -> str:
        """Follow the trainer's progress, and return the last other line that it wrote."""
        nonlocal status
        others, unfinished = [b""], b""
        while written := os.read(pipe.fileno(), _PIPE_BYTES):
            *lines, unfinished = (unfinished + written).split(b"\n")
            if updates := [line for line in lines if line.startswith(_UPDATE)]:
                update = json.loads(updates[-1])
                status = (_PHASES.get(update["stage"], "learning"), update["current"], update["total"] or None)
            others += [line for line in lines if line.strip() and not line.startswith(_UPDATE)][-1:]
            time.sleep(_GATHER_SECONDS)
        return (unfinished.strip() or others[-1]).decode(errors="replace").strip()

    # The child must find the packages that we found, but not a stray random.py in the user's folder. So it gets -P.
    path = os.pathsep.join(entry for entry in sys.path[1:] if entry and entry != os.getcwd())  # noqa: PTH109
    child = subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("child_main.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": path},
    )
    assert child.stdin and child.stdout and child.stderr
    feeding, error_line = _in_background(feed, child.stdin), _in_background(listen, child.stderr)
    output = _in_background(child.stdout.read)
    try:
        while not wait([output], _POLL_SECONDS).done:
            if feeding.done():
                feeding.result()  # this raises any error that reading the corpus met
            report(*status)
        if child.wait():
            silent_end = f"the process ended with status {child.returncode}, as when memory runs out"
            cause = error_line.result() or silent_end
            raise Error(f"Training failed: {cause}. Try less text, a smaller vocab_size or other settings.")
        return Entries.from_file_text(output.result())
    finally:
        child.kill()
        child.wait()
        wait([feeding, error_line, output])
        for pipe in (child.stdin, child.stdout, child.stderr):
            with contextlib.suppress(OSError):
                pipe.close()


def _in_background(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Call the function in a daemon thread. With a thread pool, Python could not exit until the training ended."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
