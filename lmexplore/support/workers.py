"""Running jobs on the workers of `executor=`, or in threads of our own, and collecting their results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

from lmexplore.support.errors import Error, quote
from lmexplore.support.progress import Report

AT_ONCE = 128  # jobs submitted at a time: each carries its tokenizers, and the scheduler holds them all in memory
_POLL_SECONDS = 0.1

Result = TypeVar("Result")


def as_executor(value: Any) -> Executor | None:
    if value is None or isinstance(value, Executor):
        return value
    if isinstance(value, type) or not hasattr(value, "get_executor"):
        raise Error(
            f"executor={quote(value)} cannot run jobs. Give a concurrent.futures.Executor, such as "
            "ProcessPoolExecutor(4), or a Dask Client."
        )
    executor: Executor = value.get_executor(pure=False)  # Dask would otherwise hash every job
    return executor


def in_order(
    executor: Executor, jobs: Iterable[tuple[Callable[[], Result], int]], total: int, report: Report, phase: str
) -> Generator[Result, None, None]:
    """Run the jobs, and yield their results in order. Closing the iterator cancels the jobs that have not begun.

    Each job comes with its weight in the progress reports, out of `total`.
    """
    pending: deque[tuple[Future[Result], int]] = deque()
    waiting, done = iter(jobs), 0
    try:
        while True:
            for job, weight in islice(waiting, AT_ONCE - len(pending)):
                report(phase, done, total)
                pending.append((_submit(executor, job), weight))
            if not pending:
                break
            # done() as well, since wait() overlooks a future that was cancelled and never begun.
            while not (wait([pending[0][0]], _POLL_SECONDS).done or pending[0][0].done()):
                report(phase, done + sum(weight for future, weight in pending if future.done()), total)
            future, weight = pending.popleft()
            done += weight
            yield _result(future)
            report(phase, done + sum(weight for future, weight in pending if future.done()), total)
    finally:
        for future, _ in pending:
            future.cancel()


def in_threads(
    jobs: Iterable[Callable[[], Result]], ahead: int, while_waiting: Callable[[], None]
) -> Generator[Result, None, None]:
    """Yield the jobs' results in order. A job begins only when the one `ahead` places before it has ended.

    `while_waiting` is called now and then during a slow job, and can cancel the work by raising.
    """
    pending: deque[Future[Result]] = deque()
    threads = ThreadPoolExecutor(min(ahead, os.cpu_count() or 1), "lmexplore")

    def next_result() -> Result:
        while not wait([pending[0]], _POLL_SECONDS).done:
            while_waiting()
        return pending.popleft().result()

    try:
        for job in jobs:
            finished = [next_result()] if len(pending) == ahead else []
            pending.append(threads.submit(job))
            yield from finished
        while pending:
            yield next_result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _submit(executor: Executor, job: Callable[[], Result]) -> Future[Result]:
    try:
        return executor.submit(job)
    except RuntimeError as error:
        raise Error(f"The executor takes no work ({str(error).rstrip('.')}). Start a new one.") from error


def _result(future: Future[Result]) -> Result:
    try:
        return future.result()
    except (BrokenExecutor, CancelledError) as error:
        raise Error(
            f"The executor stopped before its work was done ({str(error).rstrip('.') or 'it was shut down'}). "
            "Start a new one. A Dask Client carries on when a worker dies."
        ) from error
