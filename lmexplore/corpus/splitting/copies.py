"""Keeps the text that a mixture repeats in one split, since it would otherwise leak from train into val."""

import numpy as np

from lmexplore.corpus.selection import CorpusSource, Selection
from lmexplore.support.ragged import Numbers


def first_repeats(corpus: Selection) -> tuple[Numbers, Numbers]:
    """For each document, the index of the one that it repeats, or its own; and where in that one it starts."""
    origin, edges = corpus.origin, corpus.origin.index().first_documents
    indices, offsets = np.arange(len(corpus)), np.zeros(len(corpus), np.int64)
    if not any(isinstance(source, CorpusSource) and source.is_repeat for source in origin.sources):
        return indices, offsets
    original, starts = np.arange(edges[-1]), np.zeros(edges[-1], np.int64)  # both by number in the origin
    for number, source in enumerate(origin.sources):
        assert isinstance(source, CorpusSource)
        if not source.is_repeat:
            first, first_edge = source.corpus, edges[number]
        documents = source.corpus.numbers
        original[edges[number] : edges[number + 1]] = first_edge + np.searchsorted(first.numbers, documents)
        for document, (start, _) in source.corpus.cuts.items():
            starts[edges[number] + np.searchsorted(documents, document)] = start
    for document, (start, _) in corpus.cuts.items():
        starts[document] += start
    _, firsts, inverse = np.unique(original[corpus.numbers], return_index=True, return_inverse=True)
    starts = starts[corpus.numbers]
    return firsts[inverse], starts - starts[firsts[inverse]]


def with_copies(part: Selection, corpus: Selection, first_copy: Numbers, offsets: Numbers) -> Selection:
    """`part` of the corpus's first copies, with the same text of all their other copies."""
    originals = corpus.numbers[first_copy]
    is_taken, cuts = np.isin(originals, part.numbers), {}
    for number, (start, stop) in part.cuts.items():
        original_start, original_stop = corpus.kept(number)
        for index in np.flatnonzero(originals == number).tolist():
            copy = int(corpus.numbers[index])
            low, high = corpus.kept(copy)
            shift = low - int(offsets[index]) - original_start
            # A copy may reach beyond the first one, and what does so goes with the nearer end.
            its_start = low if start == original_start else max(low, start + shift)
            cuts[copy] = its_start, high if stop == original_stop else min(high, stop + shift)
            is_taken[index] = cuts[copy][0] < cuts[copy][1]
    selection = corpus.select(np.flatnonzero(is_taken), part.name, part.role)
    selection.cuts |= {number: cut for number, cut in cuts.items() if cut[0] < cut[1]}
    return selection
