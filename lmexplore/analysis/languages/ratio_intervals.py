"""Intervals for parity's ratios, from a bootstrap that draws the same sentences in both languages.

A comparison's blocks end at different sentences in each language. So the texts are cut again, into the lines or
documents that translate one another, and those are counted.
"""

import re
from functools import cache

import numpy as np

from lmexplore.analysis.comparison.bootstrap import middle, resample_blocks
from lmexplore.analysis.comparison.comparison import compare
from lmexplore.analysis.comparison.estimates import Estimate
from lmexplore.analysis.comparison.strata import LEAST_BLOCKS
from lmexplore.analysis.languages.parity import Parity
from lmexplore.corpus.corpus import Corpus
from lmexplore.support import units
from lmexplore.support.inner import inner
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.tokenizer import Tokenizer

_LINE = re.compile(r"[^\n]+\n*")
MOST_RUNS = 100
MOST_BYTES = 50_000_000  # of one language, which is held in memory
WHAT_IT_NEEDS = (
    f"an interval needs as many lines or documents in both languages, at least {LEAST_BLOCKS}, "
    f"and at most {units.size(MOST_BYTES)} of each"
)


def ratio_estimates(parity: Parity, intervals: bool) -> dict[str, list[Estimate]]:
    """For each language, an estimate for each tokenizer."""
    counts, lossless, ratios = inner(parity), parity.lossless, dict(parity)
    tokenizers = list(counts.cells)
    theirs = _ways_to_cut(counts.texts[parity.reference].corpus) if intervals else {}
    reference_samples = cache(lambda n_units: _resampled(tokenizers, theirs[n_units]))
    found = {}
    for language, text in counts.texts.items():
        ends: list[tuple[float, float] | None] = [None] * len(tokenizers)
        ours = _ways_to_cut(text.corpus) if theirs and language != parity.reference else {}
        if n_units := max(ours.keys() & theirs.keys(), default=0):
            pairs = zip(_resampled(tokenizers, ours[n_units]), reference_samples(n_units), strict=True)
            ends = [middle(a / b, min(n_units, MOST_RUNS)) if b.all() else None for a, b in pairs]
        found[language] = [
            Estimate(ratios[name][language], end, lossless[name][language])
            for name, end in zip(parity, ends, strict=True)
        ]
    return found


def _ways_to_cut(corpus: Corpus) -> dict[int, list[str]]:
    """The text as documents and as lines, by how many of them there are. Blank lines go with the line before."""
    if corpus.n_bytes > MOST_BYTES:
        return {}
    documents = list(corpus)
    lines = [line for document in documents for line in _LINE.findall(document) if line.strip()]
    return {len(each): each for each in (lines, documents) if len(each) >= LEAST_BLOCKS}


def _resampled(tokenizers: list[Tokenizer], texts: list[str]) -> list[Numbers]:
    """For each tokenizer, the tokens of each bootstrap sample. Neighbours are alike, so they are drawn in runs."""
    n_runs = min(len(texts), MOST_RUNS)
    samples = []
    for score in compare(tokenizers, texts, read_specials=False, progress=False):
        tally = inner(score).tally
        by_run = np.bincount(tally.block_documents * n_runs // len(texts), tally.block_tokens, n_runs)
        samples.append(np.asarray(resample_blocks(by_run.astype(np.int64)).tokens))
    return samples
