"""What a Loader knows of one batch's rows besides their tensors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmexplore.batching.batch import RowDetails, RowTokens, Segment, Sources
from lmexplore.batching.encoded_splits import EncodedSplits
from lmexplore.batching.loaders.assembly import Assembler, Signed
from lmexplore.batching.loaders.layouts import Rows
from lmexplore.batching.loaders.windows import HostWindows


@dataclass(eq=False)
class LoaderRows(RowDetails):
    """One is made in every step, so it only keeps what it is given."""

    data: EncodedSplits
    split: str
    block_size: int
    rows: Rows
    is_packed: bool = False

    @property
    def sources(self) -> Sources:
        return Sources(self.data, self.split, self._segments)

    def tokens(self, row: int) -> RowTokens:
        signed, placement = self._signed[row].astype(np.int64), self.rows.placement
        filled = len(signed) if placement is None else placement.filled[row]
        borders = [] if placement is None else placement.columns[placement.documents_in(row)][1:].tolist()
        return RowTokens(np.maximum(signed, ~signed), signed >= 0, np.arange(len(signed)) >= filled, borders)

    @cached_property
    def _signed(self) -> Signed:
        """Built again on the host, since to read the tensors would wait for a GPU."""
        stream = self.data.streams[self.split]
        signed: Signed = Assembler(HostWindows(stream.ids, stream.mask), self.data.tokenizer, self.block_size)(
            [self.rows]
        )
        return signed

    def _segments(self, row: int) -> list[Segment]:
        placement = self.rows.placement
        if placement is None:
            start = int(self.rows.starts[row])
            return [Segment(0, range(start, start + self.block_size), is_document=False)]
        documents = placement.documents_in(row)
        starts, bos, tokens, _ = placement.framing.take(documents)
        columns = placement.columns[documents] + bos
        stops = starts + np.minimum(tokens, placement.width - 1 - columns)  # The row's last place is no input.
        return [
            Segment(column, range(start, stop), is_document=True)
            for column, start, stop in zip(columns.tolist(), starts.tolist(), stops.tolist(), strict=True)
        ]
