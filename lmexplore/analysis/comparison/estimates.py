"""Any metric of any scores, with its 95% interval: the numbers of a table or a figure that is to be published."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from lmexplore.analysis.comparison.bootstrap import Resampled, quotient_interval, resample
from lmexplore.analysis.comparison.score import OF_THE_TOKENIZER, Score
from lmexplore.analysis.comparison.verdict import difference
from lmexplore.analysis.tally.groups import MOST_GROUPS
from lmexplore.corpus.corpus import Corpus
from lmexplore.corpus.streaming.blocks import blocks
from lmexplore.support.errors import Error, choice, plain, truth
from lmexplore.support.inner import inner
from lmexplore.support.ragged import Numbers

METRICS = (*(each.name for each in fields(Score) if each.type in (int, float)), *OF_THE_TOKENIZER, "saving")
# These are ratios of two totals over blocks, which is what the bootstrap is sound for.
WITH_INTERVALS = ("tokens", "bytes_per_token", "chars_per_token", "tokens_per_word", "saving", "ratio")


@dataclass(frozen=True)
class Request:
    """The keywords of `plot` and `save`, checked. `Request()` is what giving none of them means."""

    metrics: tuple[str, ...] = ()
    by_group: bool = False
    intervals: bool = True
    baseline: str | None = None  # a tokenizer's name


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN if there is none
    interval: tuple[float, float] | None = None
    lossless: bool = True


def checked_request(
    metric: object, by: object, intervals: object, known: Collection[str] = METRICS, baseline: str | None = None
) -> Request:
    metric = plain(metric)
    several = metric if isinstance(metric, Iterable) and not isinstance(metric, str) else [metric]
    metrics = () if metric is None else tuple(dict.fromkeys(choice("metric", each, known) for each in several))
    if metric is not None and not metrics:
        raise Error("The list of metrics is empty. Name one, such as 'bytes_per_token'.")
    by_group = choice("by", by, ("group", None)) is not None
    if by_group and len(metrics) > 1:
        raise Error("With a column for each group there is room for one metric. Give one, and save a file for each.")
    return Request(metrics, by_group, truth("intervals", intervals), baseline)


def require_groups(corpus: Corpus) -> None:
    n_groups = inner(corpus).n_groups
    if n_groups < 2 and not corpus.groups:
        raise Error(
            f"{corpus.name} has no groups to show one by one. Load it with group_by_file=True if each file is a group, "
            "or with group= for a field of records, or from a folder with a subfolder for each group."
        )
    if n_groups > MOST_GROUPS:
        raise Error(
            f"{corpus.name} has {n_groups:,} groups, and at most {MOST_GROUPS:,} are broken down. "
            "Load it with a coarser group=."
        )


def estimates(
    scores: Sequence[Score], corpus: Corpus, metric: str, intervals: bool, baseline: int | None = 0
) -> list[Estimate]:
    """One for each score, all of which are on `corpus`. `baseline` is the position of the one that savings are over."""
    if metric == "saving":
        return [_saving(each, None if baseline is None else scores[baseline], intervals) for each in scores]
    amounts = None
    if intervals and metric in WITH_INTERVALS and inner(scores[0]).resampled.tokens is not None:
        tally, within = inner(scores[0]).tally, inner(scores[0]).resampled.within
        by_block = tally.block_bytes if metric in ("tokens", "bytes_per_token") else _count_again(corpus, metric)
        amounts = resample(tally, within.strata if within else (), by_block)
    return [Estimate(getattr(each, metric), _interval(each, metric, amounts), each.lossless) for each in scores]


def _interval(score: Score, metric: str, amounts: Resampled | None) -> tuple[float, float] | None:
    """`amounts` has the bytes, characters or words of each bootstrap sample."""
    if amounts is None:
        return None
    tokens = inner(score).resampled
    ends = quotient_interval(amounts, tokens) if metric.endswith("_per_token") else quotient_interval(tokens, amounts)
    if ends and metric == "tokens":  # for as many bytes as this text has
        n_bytes = int(inner(score).tally.block_bytes.sum())
        return ends[0] * n_bytes, ends[1] * n_bytes
    return ends


def _saving(score: Score, baseline: Score | None, intervals: bool) -> Estimate:
    """Dropping text saves tokens, so there is no saving unless both keep it whole."""
    if baseline is None or score is baseline or not (score.lossless and baseline.lossless):
        return Estimate(math.nan, None, score.lossless)
    gap = difference(score, baseline)
    return Estimate(
        gap.saving, (gap.low, gap.high) if intervals and gap.low is not None and gap.high is not None else None
    )


def _count_again(corpus: Corpus, metric: str) -> Numbers:
    """(blocks,) the characters of each block, or the words that start in it. A tally keeps only their totals."""
    counts, previous = [], ""
    for block in blocks(inner(corpus).pieces()):
        if metric == "chars_per_token":
            counts.append(len(block.text))
        else:
            starts_inside_a_word = block.offset and previous[-1:].strip() and block.text[:1].strip()
            counts.append(len(block.text.split()) - bool(starts_inside_a_word))
        previous = block.text
    return np.array(counts, np.int64)
