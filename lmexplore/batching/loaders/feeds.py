"""A feed turns the number of a step into its tensors. There is one for the CPU and one for a GPU.

The GPU's feed is written to make few calls, since a batch is small and each call has a fixed cost. It cuts a whole
group of consecutive steps with one set of calls, and each batch is then two copies within the device. Nothing here is
meant to wait for the GPU.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch

from lmexplore.batching import devices
from lmexplore.batching.loaders.assembly import Assembler, unsign
from lmexplore.batching.loaders.layouts import Layout, Rows
from lmexplore.batching.loaders.windows import DeviceWindows, Pair, Windows, as_signed, to_int64

GROUP_STEPS = 64  # the most steps in a group
GROUP_TOKENS = 1 << 21  # A group of large batches has fewer steps, so that it keeps at most 32 MB of the device.

Step = tuple[Rows, torch.Tensor, torch.Tensor]  # its rows, inputs and targets
Feed = Callable[[int], Step]


def make_feed(layout: Layout, cutter: Windows | Assembler, shape: tuple[int, int], device: torch.device) -> Feed:
    """`shape` is (batch_size, block_size)."""
    if device.type == "cpu" and not _is_resident(cutter):
        return HostFeed(layout, cutter, shape[1])
    return DeviceFeed(layout, cutter, shape, device)


def _is_resident(cutter: Windows | Assembler) -> bool:
    return isinstance(cutter.source if isinstance(cutter, Assembler) else cutter, DeviceWindows)


class HostFeed:
    """Cuts each batch out of the ids when it is asked for, on the CPU."""

    def __init__(self, layout: Layout, cutter: Windows | Assembler, block_size: int) -> None:
        self._layout, self._cutter = layout, cutter
        self._width = block_size + 1  # a row's inputs, and the target of the last one

    def __call__(self, step: int) -> Step:
        rows = self._layout.rows(step)
        if isinstance(self._cutter, Assembler):
            ids, labels = unsign(torch.from_numpy(self._cutter([rows])))
            return rows, *_copy_pair((ids[:, :-1], labels[:, 1:]))
        cut: Any = self._cutter.cut(rows.starts, self._width)  # (batch_size, block_size + 1)
        inputs = cut[:, :-1].astype(np.int64, order="C")
        targets = cut[:, 1:].astype(np.int64, order="C")
        return rows, torch.from_numpy(inputs), torch.from_numpy(targets)


class _Prefetch(NamedTuple):
    """A group that is being read before it is needed."""

    group: int
    steps: list[Rows]
    pinned_ids: Future[torch.Tensor]  # all of its rows, not yet widened to int64


class DeviceFeed:
    """Cuts a group of steps at a time on a device, and hands out copies of its batches.

    If the ids are too many for the device, the rows come from the host. A thread then reads and pins those of the next
    group while the current group is in use.
    """

    def __init__(
        self, layout: Layout, cutter: Windows | Assembler, shape: tuple[int, int], device: torch.device
    ) -> None:
        self._layout, self._cutter, self._device = layout, cutter, device
        self._width, self._is_cuda = shape[1] + 1, device.type == "cuda"
        self._is_resident = _is_resident(cutter)
        self._group_size = min(max(GROUP_TOKENS // (shape[0] * self._width), 1), GROUP_STEPS)
        self._reader = ThreadPoolExecutor(1, "lmexplore-prefetch")  # Its thread only starts with its first job.
        self._prefetch: _Prefetch | None = None
        # The group that was cut last: its key, and the rows and the tensors of each of its steps.
        self._current: tuple[object, list[Rows], list[Pair]] = None, [], []

    def __call__(self, step: int) -> Step:
        group, index = divmod(step, self._group_size)
        # The key includes the CUDA stream, since a group that was queued on one stream may not be ready on another.
        key = group, torch.cuda.current_stream(self._device.index) if self._is_cuda else None
        current_key, steps, pairs = self._current
        if current_key != key:
            self._current = _, steps, pairs = key, *self._cut_group(group)
        starts, reset, placement = steps[index]
        return Rows(starts.copy(), reset, placement), *_copy_pair(pairs[index])

    def _cut_group(self, group: int) -> tuple[list[Rows], list[Pair]]:
        """Cut all the group's rows as one tensor on the device, and split it into a pair of views for each step."""
        if self._is_resident:
            rows = self._cut(steps := self._steps_of(group))
        else:
            steps, pinned_ids = self._read_from_host(group)
            rows = pinned_ids.to(self._device, non_blocking=self._is_cuda)
        ids, labels = unsign(rows) if isinstance(self._cutter, Assembler) else (to_int64(rows),) * 2
        sizes = [len(each.starts) for each in steps]
        pairs = list(zip(ids[:, :-1].split(sizes), labels[:, 1:].split(sizes), strict=True))
        for index, (_, _, placement) in enumerate(steps):
            if placement and placement.width < rows.shape[1]:
                inputs, targets = pairs[index]
                pairs[index] = inputs[:, : placement.width - 1], targets[:, : placement.width - 1]
        return steps, pairs

    def _cut(self, steps: list[Rows]) -> Any:
        """(rows, width), in the place where the ids are."""
        if isinstance(self._cutter, Assembler):
            return self._cutter(steps)
        return self._cutter.cut(np.concatenate([each.starts for each in steps]), self._width)

    def _read_from_host(self, group: int) -> tuple[list[Rows], torch.Tensor]:
        """Get the group's rows in pinned memory, from the prefetch if it has them, and start on the next group."""

        def read(steps: list[Rows]) -> torch.Tensor:
            return devices.pinned(as_signed(self._cut(steps)), self._device)

        prefetch = self._prefetch
        if prefetch and prefetch.group == group:
            steps, pinned_ids = prefetch.steps, prefetch.pinned_ids.result()
        else:
            if prefetch:  # The caller jumped to another group.
                prefetch.pinned_ids.cancel()
            pinned_ids = read(steps := self._steps_of(group))
        next_steps = self._steps_of(group + 1)
        self._prefetch = _Prefetch(group + 1, next_steps, self._reader.submit(read, next_steps))
        return steps, pinned_ids

    def _steps_of(self, group: int) -> list[Rows]:
        return [self._layout.rows(step) for step in range(group * self._group_size, (group + 1) * self._group_size)]


def _copy_pair(pair: Pair) -> Pair:
    """Copy inputs and targets. `contiguous()` is not enough: with a single row, the two would still share memory."""
    return pair[0].clone(memory_format=torch.contiguous_format), pair[1].clone(memory_format=torch.contiguous_format)
