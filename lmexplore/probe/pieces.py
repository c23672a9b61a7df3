"""Cuts held-out ids into the pieces whose bits are resampled: equal blocks, cut again where the group changes."""

from dataclasses import dataclass

import numpy as np

from lmexplore.analysis.comparison.strata import Stratum, strata_of
from lmexplore.analysis.tally.groups import group_documents
from lmexplore.batching.dataset import TokenDataset
from lmexplore.probe.byte_index import ByteIndex
from lmexplore.support.inner import inner
from lmexplore.support.ragged import Numbers


@dataclass(frozen=True, eq=False)
class Pieces:
    cuts: Numbers  # (pieces - 1,) the position among the ids at which each new piece starts
    block_of: Numbers  # (pieces,)
    strata: tuple[Stratum, ...] = ()  # They are reckoned in bytes, so they are the same for every tokenizer.


def pieces_of(data: TokenDataset, split: str, byte_index: ByteIndex) -> Pieces:
    cuts = np.array(byte_index.block_cuts(), np.int64)
    blocks = Pieces(cuts, np.arange(len(cuts) + 1))
    if not inner(data).has_text:
        return blocks
    corpus = inner(data.splits).get(split)
    group_of = group_documents(corpus).group_of
    firsts = np.flatnonzero(np.diff(group_of)) + 1  # the documents at which the group changes
    ends = np.cumsum(inner(corpus).sizes)
    block_starts = ends[-1] * np.arange(1, len(cuts) + 1) // (len(cuts) + 1)
    starts = np.sort(np.concatenate([[0], block_starts, ends[firsts - 1]]))
    groups = group_of[np.searchsorted(ends, starts, side="right").clip(max=len(ends) - 1)]
    if not (strata := strata_of(np.diff(starts, append=ends[-1]), groups)):
        return blocks
    all_cuts = np.sort(np.concatenate([cuts, inner(data).streams[split].offsets[firsts]]))
    return Pieces(all_cuts, np.searchsorted(cuts, np.concatenate([[0], all_cuts]), side="right"), strata)
