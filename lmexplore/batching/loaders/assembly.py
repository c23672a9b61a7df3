"""Builds the rows that are more than a window of the ids: those of whole documents, and those with a mask.

A row is built as one array of signed ids, in which a token that is not to be learnt is stored as `~id`. The rows are
built where the ids are: with numpy on the host, or with torch on a GPU. So this uses only what both libraries have.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.batching.loaders.framing import Framing
from lmexplore.batching.loaders.layouts import Placement, Rows
from lmexplore.batching.loaders.windows import Windows
from lmexplore.tokenization.tokenizer import IGNORED, Tokenizer

if TYPE_CHECKING:
    from torch import Tensor

Signed = NDArray[np.int32]


@dataclass(frozen=True)
class Assembler:
    source: Windows
    tokenizer: Tokenizer
    block_size: int

    def __call__(self, steps: Sequence[Rows]) -> Any:
        """The rows of these steps, as int32 (rows, block_size + 1), or only as wide as the widest step."""
        source: Any = self.source
        if placements := [each.placement for each in steps if each.placement]:
            return self._documents(_stacked(placements))
        starts = source.send(np.concatenate([each.starts for each in steps]))
        return source.signed(starts[:, None] + source.arange(self.block_size + 1))

    def _documents(self, placement: Placement) -> Any:
        source: Any = self.source  # Its arrays are numpy's or torch's.
        tokenizer, framing, width = self.tokenizer, placement.framing, placement.width
        n_rows = len(placement.edges) - 1
        firsts = (np.arange(n_rows) * width).repeat(
            np.diff(placement.edges)
        ) + placement.columns  # with rows end to end
        # Each place reads the id after that of the place before it, but for a jump at the start of each document.
        jumps = np.diff(framing.starts - framing.bos - firsts, prepend=1) + 1
        moves, at_firsts = source.ones(n_rows * width), source.send(firsts)
        moves[at_firsts] = source.send(jumps)
        signed = source.signed(moves.cumsum(0))
        ends = (framing.eos > 0) & (placement.lengths == framing.lengths)
        for places, number in (
            (firsts[framing.bos > 0], tokenizer.bos_id),
            ((firsts + placement.lengths - 1)[ends], tokenizer.eos_id),
        ):
            if len(places):  # A plain number would be copied to a GPU with a wait.
                signed[source.send(places)] = source.send(np.full(len(places), number, np.int32))
        starters = signed[at_firsts]
        signed[at_firsts] = source.library.minimum(starters, ~starters)  # So no target crosses a border.
        pad_id = next(each for each in (tokenizer.pad_id, tokenizer.eos_id, 0) if each is not None)
        is_filled = source.arange(width) < source.send(placement.filled)[:, None]
        return source.library.where(is_filled, signed.reshape(n_rows, width), ~pad_id)


def _stacked(placements: Sequence[Placement]) -> Placement:
    """The rows of several steps as those of one."""
    if len(placements) == 1:
        return placements[0]
    widths, edges, columns, lengths, framings = zip(*placements, strict=True)
    before = np.cumsum([0, *map(len, columns)])  # the documents before each step
    row_edges = np.concatenate([*(each[:-1] + n for each, n in zip(edges, before.tolist(), strict=False)), before[-1:]])
    framing = Framing(*map(np.concatenate, zip(*framings, strict=True)))
    return Placement(max(widths), row_edges, np.concatenate(columns), np.concatenate(lengths), framing)


def unsign(signed: "Tensor") -> tuple["Tensor", "Tensor"]:
    """The int64 ids, and a copy of them with -100 for each token that is not learnt."""
    signed = signed.long()
    return signed.maximum(~signed), signed.masked_fill(signed < 0, IGNORED)
