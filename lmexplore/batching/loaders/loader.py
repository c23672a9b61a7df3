"""Loader: a split's batches. Each depends only on the seed and the step, so any step can be made by itself."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lmexplore.batching import devices
from lmexplore.batching.batch import Batch
from lmexplore.batching.encoded_splits import EncodedSplits
from lmexplore.batching.loaders.assembly import Assembler
from lmexplore.batching.loaders.document_layouts import DocumentLayout, Settings
from lmexplore.batching.loaders.layouts import MOST_TOKENS, Layout, RandomLayout, StreamLayout
from lmexplore.batching.loaders.row_details import LoaderRows
from lmexplore.batching.loaders.windows import Windows, windows_of
from lmexplore.batching.stream import Stream
from lmexplore.support import units
from lmexplore.support.errors import Error, OutOfRange, choice, whole_number
from lmexplore.support.inner import Wraps, inner

if TYPE_CHECKING:
    from lmexplore.batching.loaders.feeds import Feed

DOCUMENT_LAYOUTS = ("padded", "packed")
LAYOUTS = ("random", "stream", *DOCUMENT_LAYOUTS)


class Loader:
    """The batches of one split. Get one from `data.loader(...)`, which describes the settings.

    `loader[step]` is the Batch of any step. Each `for` loop over a loader runs its next epoch, and `len(loader)` is the
    number of steps in an epoch. With `steps=`, both go from `start` to that total instead.

    Attributes:
        split: The name of the split.
        batch_size: The number of rows in a batch.
        block_size: The number of tokens in a row.
        layout: 'random', 'stream', 'padded' or 'packed'.
        seed: The seed of the random choices.
        device: The torch.device that the batches are on.
        truncate: Whether a document that is too long for a row is cut.
        pad_to: 'block_size', or 'longest' if each batch is only as wide as its longest row.
        steps: The total number of steps, or None.
        start: The step at which a `for` loop starts.
        steps_per_epoch: The number of steps in an epoch.
        coverage: The share of the split's tokens that an epoch uses as inputs. For 'random', the expected share.
        padding: The share of an epoch's targets that are padding, which the loss ignores. With pad_to='longest' it
            varies a little, and this is the first epoch's.
        dropped: The share of the split's tokens that no step ever holds: what 'stream' has left after its last whole
            window, or what 'padded' and 'packed' truncate or leave out.
        left_out: The number of documents that get no row, because they have no target or truncation leaves them none.
    """

    def __init__(
        self,
        data: Wraps[EncodedSplits],
        split: str,
        batch_size: int,
        block_size: int,
        layout: str,
        seed: int,
        device: object,
        truncate: bool = False,
        steps: int | None = None,
        start: int = 0,
        pad_to: str = "block_size",
    ) -> None:
        self._inner = inner(data)
        self.split = split = self._inner.checked_split(split)
        stream = self._inner.stream(split)
        self.batch_size, self.block_size = (
            whole_number("batch_size", batch_size, 1),
            whole_number("block_size", block_size, 1),
        )
        self.layout, self.seed = choice("layout", layout, LAYOUTS), whole_number("seed", seed)
        self.truncate = choice("truncate", truncate, (True, False))
        self.pad_to = choice("pad_to", pad_to, ("block_size", "longest"))
        self.steps = None if steps is None else whole_number("steps", steps, 1)
        self.start = self._next_step = whole_number("start", start, 0, self.steps)
        if self.batch_size * self.block_size > MOST_TOKENS:
            raise Error(
                f"batch_size={batch_size} with block_size={block_size} is over the limit of {MOST_TOKENS:,} tokens in "
                "a batch. Make either smaller."
            )
        self._layout = self._make_layout(stream)
        self.steps_per_epoch, self.left_out = self._layout.steps_per_epoch, self._layout.left_out
        self.coverage, self.padding, self.dropped = self._layout.coverage, self._layout.padding, self._layout.dropped
        self.device = devices.resolve(device)
        self._cutter()  # Copy the ids to a GPU now, so that the first step is not slow.

    def __len__(self) -> int:
        return self.steps_per_epoch if self.steps is None else self.steps - self.start

    def __getitem__(self, step: int) -> Batch:
        # The full check is a noticeable part of a batch's time, so a plain int in range skips it.
        if type(step) is not int or step < 0 or (self.steps is not None and step >= self.steps):
            step = self._checked_step(step)
        rows, inputs, targets = self._feed(step)
        details = LoaderRows(self._inner, self.split, self.block_size, rows, self.layout == "packed")
        return Batch(inputs, targets, self._inner.tokenizer, rows.starts, step, rows.reset, details)

    def __iter__(self) -> Iterator[Batch]:
        if self.steps is not None:
            return map(self.__getitem__, range(self.start, self.steps))
        first = self._next_step
        epoch = first // self.steps_per_epoch
        self._next_step = (epoch + 1) * self.steps_per_epoch
        return map(self.__getitem__, range(first, self._next_step))

    def __getstate__(self) -> dict[str, Any]:
        # A feed may hold a thread and tensors on a GPU. It is made again on first use.
        return {name: value for name, value in self.__dict__.items() if name != "_feed"}

    def __repr__(self) -> str:
        total = "" if self.steps is None else f", {units.count(self.steps, 'step')} in all"
        resumed = f", from step {self.start:,}" if self.start else ""
        covered = f"about {self.coverage:.0%}" if self.layout == "random" else units.percent(self.coverage)
        left_out = f", {units.count(self.left_out, 'document')} with no target left out" if self.left_out else ""
        width = f"up to {self.block_size}" if self.pad_to == "longest" else self.block_size
        return (
            f"<Loader of {self.split}: {units.count(self.steps_per_epoch, 'step')} of {self.batch_size} x "
            f"{width} an epoch{total}{resumed}, {self.layout}, covering {covered} of the tokens, "
            f"{units.percent(self.padding)} padding, {units.percent(self.dropped)} dropped{left_out}, on {self.device}>"
        )

    def _make_layout(self, stream: Stream) -> Layout:
        shape = self.batch_size, self.block_size
        if self.layout in DOCUMENT_LAYOUTS:
            settings = Settings(self.layout, *shape, self.seed, self.truncate, self.pad_to == "longest")
            return DocumentLayout(self._inner, self.split, settings)
        if self.truncate or self.pad_to == "longest":
            setting = "truncate=True" if self.truncate else "pad_to='longest'"
            raise Error(
                f"{setting} does nothing in layout={self.layout!r}. Leave it out, or use layout='padded' or 'packed'."
            )
        if self.layout == "stream":
            return StreamLayout(self.split, len(stream.ids), *shape)
        return RandomLayout(self.split, len(stream.ids), *shape, self.seed)

    def _checked_step(self, step: object) -> int:
        try:
            return whole_number("step", step, 0, None if self.steps is None else self.steps - 1)
        except Error as error:
            raise OutOfRange(str(error)) from None

    @cached_property
    def _feed(self) -> "Feed":
        from lmexplore.batching.loaders.feeds import make_feed  # It imports torch, which takes seconds.

        return make_feed(self._layout, self._cutter(), (self.batch_size, self.block_size), self.device)

    def _cutter(self) -> Windows | Assembler:
        windows = windows_of(self._inner, self.split, self.device)
        if self.layout in DOCUMENT_LAYOUTS or self._inner.streams[self.split].mask is not None:
            return Assembler(windows, self._inner.tokenizer, self.block_size)
        return windows
