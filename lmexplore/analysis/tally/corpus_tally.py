"""Tally a whole corpus: take what the cache has, and count the rest in this process or on workers."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial

from lmexplore.analysis.tally.cache import TallyCache
from lmexplore.analysis.tally.counting import ByGroup, count_shard
from lmexplore.analysis.tally.tally import GroupResult, RunningTotal
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.shards import one_shard, shards
from lmexplore.support import units
from lmexplore.support.progress import Report
from lmexplore.support.ragged import Numbers
from lmexplore.support.workers import in_order
from lmexplore.tokenization.backend import Backend

# A comparison needs to know only whether the round trip fails, and a few examples. Tokenizer.round_trip finds them all.
MAX_FAILURES = 1000  # shared equally among the groups
_MIN_FAILURES_PER_GROUP = 10
TOKENIZERS_PER_PASS = 6  # each has an engine in memory during the pass


def tally_corpus(
    tokenizers: Sequence[Backend], corpus: Selection, group_of: Numbers, executor: Executor | None, report: Report
) -> list[list[GroupResult]]:
    """Return a result for each tokenizer and each group. `group_of` gives each document's group, numbered from 0."""
    n_groups = int(group_of.max()) + 1
    max_failures = max(MAX_FAILURES // n_groups, _MIN_FAILURES_PER_GROUP)

    cache = TallyCache(corpus, group_of, max_failures)
    results = cache.load(tokenizers)
    if results:
        report("from the cache", len(results), len(tokenizers))

    missing = [tokenizer for tokenizer in tokenizers if tokenizer not in results]
    for start in range(0, len(missing), TOKENIZERS_PER_PASS):
        in_this_pass = missing[start : start + TOKENIZERS_PER_PASS]
        counted = _count_corpus(in_this_pass, corpus, group_of, max_failures, executor, report)
        for tokenizer, by_group in zip(in_this_pass, counted, strict=True):
            results[tokenizer] = [by_group[group] for group in range(n_groups)]
            cache.save(tokenizer, results[tokenizer])
    return [results[tokenizer] for tokenizer in tokenizers]


def _count_corpus(
    tokenizers: Sequence[Backend],
    corpus: Selection,
    group_of: Numbers,
    max_failures: int,
    executor: Executor | None,
    report: Report,
) -> list[ByGroup]:
    """Read the corpus once. With an executor, each job counts one shard, and their results are added up here."""
    phase = tokenizers[0].name if len(tokenizers) == 1 else units.count(len(tokenizers), "tokenizer")
    whole_corpus = one_shard(corpus)
    if executor is None:
        return count_shard(tokenizers, whole_corpus, group_of, max_failures, report, phase)

    jobs = (
        (partial(count_shard, tokenizers, shard, group_of[shard.documents], max_failures), shard.weight)
        for shard in shards(corpus, max(tokenizer.corpus_cut for tokenizer in tokenizers))
    )
    totals = [defaultdict[int, RunningTotal](partial(RunningTotal, each, max_failures)) for each in tokenizers]
    with closing(in_order(executor, jobs, whole_corpus.weight, report, phase)) as finished_shards:
        for counted in finished_shards:
            for running, by_group in zip(totals, counted, strict=True):
                for group, result in by_group.items():
                    running[group].add_result(result)
    return [{group: total.result() for group, total in running.items()} for running in totals]
