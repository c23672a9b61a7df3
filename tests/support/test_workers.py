"""`executor=`. The oracle is the same call in one process."""

import logging
import os
import signal
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from unittest import mock

import numpy as np
import pytest
from distributed import Client, LocalCluster

import lmexplore as lm
from lmexplore.corpus import origin
from lmexplore.corpus.streaming import shards
from lmexplore.support import workers
from lmexplore.support.downloads import cache_folder
from lmexplore.support.inner import inner


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(origin, "HELD_BYTES", 0)
    monkeypatch.setattr("lmexplore.corpus.formats.decoding.READ_BYTES", 5000)
    monkeypatch.setattr(shards, "LEAST_CHARS", 25_000)
    monkeypatch.setattr(shards, "SENT_CHARS", 25_000)


@pytest.fixture
def corpora(prose, tmp_path):
    (tmp_path / "one.txt").write_text("\n🦓 ".join(prose.train), "utf-8")
    for number, text in enumerate(prose.train):
        (tmp_path / "many" / str(number % 3)).mkdir(parents=True, exist_ok=True)
        (tmp_path / "many" / str(number % 3) / f"{number}.txt").write_text(text, "utf-8")
    return [lm.load_corpus(tmp_path / "one.txt"), lm.load_corpus(tmp_path / "many"), lm.load_corpus([*prose.train, ""])]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        mock.patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS here, which would reach later tests' children
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def scores(comparison):
    groups = {name: scores(each) for name, each in comparison.groups.items()}
    blocks = [(inner(each).tally.block_tokens.tolist(), inner(each).tally.sample.tolist()) for each in comparison]
    return comparison.to_dicts(), comparison.verdict, [each.round_trip for each in comparison], blocks, groups


def tokens(data):
    streams = [(each.ids.tolist(), each.offsets.tolist(), each.ends_inside) for each in inner(data).streams.values()]
    batch = data.loader("train", 12, 40, device="cpu")[0]
    return streams, [batch.source(row) for row in range(12)]


def check(executor, corpus, trained):
    several = list(trained.values())
    assert scores(lm.compare(several, corpus, executor=executor)) == scores(lm.compare(several, corpus))
    curves = [lm.vocab_curve(trained["bpe"], corpus, executor=each) for each in (executor, None)]
    assert np.array_equal(curves[0].tokens, curves[1].tokens)
    splits = corpus.split(0.3, by="position")
    datasets = [lm.TokenDataset(splits, trained["bpe"], executor=each) for each in (executor, None)]
    assert tokens(datasets[0]) == tokens(datasets[1])


@pytest.mark.slow
def test_threads(corpora, trained, monkeypatch):
    monkeypatch.setattr(workers, "AT_ONCE", 3)
    with ThreadPoolExecutor(3) as threads:
        for corpus in corpora:
            check(threads, corpus, trained)


@pytest.mark.slow
def test_processes(corpora, trained):
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        check(processes, corpora[0], trained)
        with pytest.raises(lm.Error, match=r"cannot represent the train split: in one\.txt, line 1,"):
            lm.TokenDataset(corpora[0], trained["word"], strict=True, executor=processes)


@pytest.mark.slow
def test_dask(client, corpora, trained):
    for corpus in corpora:
        check(client, corpus, trained)
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("job", ["compare", "dataset"])
def test_dask_when_a_worker_is_killed_midway(client, corpora, trained, job):
    client.wait_for_workers(2)
    victim, pid = next(iter(client.run(os.getpid).items()))

    def die_in_the_second_job():
        """After it has tallied or written part of that share."""
        from lmexplore.corpus.streaming import chunks
        from lmexplore.tokenization.engines import bulk

        chunks.CHUNK_CHARS, encode, calls = 8000, bulk._encode, iter(range(5, -1, -1))
        bulk._encode = lambda *given: encode(*given) if next(calls) else os.kill(os.getpid(), signal.SIGKILL)

    client.run(die_in_the_second_job, workers=[victim])
    if job == "compare":
        found, expected = (scores(lm.compare(trained["bpe"], corpora[0], executor=each)) for each in (client, None))
    else:
        data = [lm.TokenDataset(corpora[0], trained["bpe"], executor=each) for each in (client, None)]
        found, expected = map(tokens, data)
        assert [path.name for path in inner(data[0]).streams["train"].stored_ids.path.parent.iterdir()] == ["train.bin"]
    assert found == expected
    assert pid not in client.run(os.getpid).values()


def test_a_slow_job_in_a_thread_can_be_cancelled():
    ends = threading.Event()
    with pytest.raises(KeyboardInterrupt):
        next(workers.in_threads([partial(ends.wait, 60)], 1, mock.Mock(side_effect=KeyboardInterrupt)))
    ends.set()


class Stuck(Executor):
    def __init__(self):
        self.futures = []

    def submit(self, job):
        self.futures.append(Future())
        return self.futures[-1]


def test_cancel_withdraws_the_jobs_and_leaves_no_file(corpora, trained):
    def cancel(update):
        if update.seconds > 0.3 and stuck.futures:
            raise KeyboardInterrupt

    before = set(cache_folder().glob("ids/*"))
    for call in (partial(lm.compare, trained["bpe"], corpora[0]), partial(lm.TokenDataset, corpora[0], trained["bpe"])):
        stuck = Stuck()
        with pytest.raises(KeyboardInterrupt):
            call(executor=stuck, progress=cancel)
        assert stuck.futures and all(future.cancelled() for future in stuck.futures)
    assert set(cache_folder().glob("ids/*")) <= before


def test_progress_reaches_its_total(corpora, trained):
    updates = []
    with ThreadPoolExecutor(2) as threads:
        lm.compare(trained["bpe"], corpora[0], executor=threads, progress=updates.append)
    done = [each.done for each in updates if each.phase == "bpe-800"]
    assert done == sorted(done) and len(set(done)) > 2 and done[-1] == updates[-1].total


def test_an_executor_that_cannot_work_is_explained(prose, trained):
    for value in (4, "dask", ThreadPoolExecutor):
        with pytest.raises(lm.Error, match=r"executor=.* cannot run jobs"):
            lm.compare(trained["bpe"], prose.val, executor=value)
    with ThreadPoolExecutor(1) as closed:
        pass
    with pytest.raises(lm.Error, match="takes no work"):
        lm.TokenDataset(prose, trained["bpe"], executor=closed)
    stuck = Stuck()
    threading.Timer(0.3, lambda: [future.cancel() for future in stuck.futures]).start()
    with pytest.raises(lm.Error, match=r"stopped before its work was done \(it was shut down\)"):
        lm.compare(trained["bpe"], prose.val, executor=stuck)
    with ProcessPoolExecutor(1, get_context("spawn")) as broken:
        broken.submit(time.sleep, 0.2), broken.submit(os._exit, 1)
        with pytest.raises(lm.Error, match="Start a new one"):
            lm.compare(trained["bpe"], prose.val, executor=broken)
