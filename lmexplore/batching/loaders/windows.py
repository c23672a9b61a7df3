"""Cuts all of a batch's rows out of a split's ids with one indexing operation, on the host or on a GPU.

Both classes have the same members, so that the Assembler can build rows with either.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lmexplore.batching import devices
from lmexplore.batching.encoded_splits import EncodedSplits
from lmexplore.batching.joined import JoinedArray
from lmexplore.batching.stream import Ids, slices
from lmexplore.support.ragged import Numbers

if TYPE_CHECKING:
    import torch
    from torch import Tensor

MOST_DEVICE_BYTES = 1 << 31  # A larger split stays on the host, to leave the device's memory to the model.

Mask = NDArray[np.bool_]
Pair = tuple["Tensor", "Tensor"]  # inputs and targets


class HostWindows:
    """Cuts rows from ids on the host. It reads only those rows, so the ids may be a mapped file of any size."""

    library: Any = np
    arange, send = staticmethod(np.arange), staticmethod(np.asarray)

    def __init__(self, ids: Ids, mask: Mask | None = None) -> None:
        self._ids, self._mask = ids, mask
        self._views: dict[int, Ids] = {}  # Kept by width, since making a view costs as much as cutting a batch.

    def cut(self, starts: Numbers, width: int) -> Ids:
        """A new array (len(starts), width) of the ids from each start on. Every row must lie within the ids."""
        if isinstance(self._ids, JoinedArray):  # A view would have to span its files.
            return np.stack([self._ids[start : start + width] for start in starts.tolist()])
        if width not in self._views:
            self._views[width] = sliding_window_view(self._ids, width)
        rows: Ids = self._views[width][starts]
        return rows

    def ones(self, size: int) -> Numbers:
        return np.ones(size, np.int64)

    def signed(self, at: Numbers) -> NDArray[np.int32]:
        """The ids at these positions, with `~id` for one that is not learnt. One outside the ids gives any id."""
        if not len(self._ids):
            return np.zeros(at.shape, np.int32)
        at = at.clip(0, len(self._ids) - 1)
        ids = self._ids[at].astype(np.int32)
        return ids if self._mask is None else np.where(self._mask[at], ids, ~ids)


class DeviceWindows:
    """Cuts rows on a device. The ids are copied there once, and after that only the starts of the rows are sent."""

    def __init__(self, ids: Ids, device: "torch.device", mask: Mask | None = None) -> None:
        import torch

        def copy(values: NDArray[Any]) -> "Tensor":
            resident = torch.zeros(len(values) or 1, dtype=getattr(torch, f"int{8 * values.itemsize}"), device=device)
            for at, part in slices(values):  # This way, a mapped file is never in memory all at once.
                resident[at : at + len(part)] = torch.tensor(as_signed(part))
            return resident

        self._ids, self._mask = copy(ids), None if mask is None else copy(mask)
        self.library: Any = torch
        self.arange, self.ones = (
            partial(make, dtype=torch.int64, device=device) for make in (torch.arange, torch.ones)
        )
        self.send = partial(devices.send, device=device)

    def cut(self, starts: Numbers, width: int) -> "Tensor":
        """Like `HostWindows.cut`, but the result is an int64 tensor on the device."""
        return to_int64(self._ids[self.send(starts)[:, None] + self.arange(width)])

    def signed(self, at: Any) -> Any:
        at = at.clip(0, len(self._ids) - 1)
        ids = to_int64(self._ids[at]).int()
        return ids if self._mask is None else ids.where(self._mask[at] != 0, ~ids)


Windows = HostWindows | DeviceWindows


def windows_of(data: EncodedSplits, split: str, device: "torch.device") -> Windows:
    """The Windows of a split for a device. It is made once, so that all of a dataset's loaders share one copy."""
    if (key := (split, str(device))) not in data.on_devices:
        data.on_devices[key] = place_ids(data.streams[split].ids, device, data.streams[split].mask)
    windows: Windows = data.on_devices[key]
    return windows


def place_ids(ids: Ids, device: "torch.device", mask: Mask | None = None) -> Windows:
    """Copy the ids to the device if that leaves room for a model. Otherwise they stay on the host."""
    import torch

    room = (
        min(MOST_DEVICE_BYTES, torch.cuda.mem_get_info(device)[0] // 4) if device.type == "cuda" else MOST_DEVICE_BYTES
    )
    fits = ids.nbytes + (0 if mask is None else len(mask)) <= room
    return DeviceWindows(ids, device, mask) if fits and device.type != "cpu" else HostWindows(ids, mask)


def as_signed(ids: NDArray[Any]) -> NDArray[Any]:
    """View the ids as signed integers with the same bits, since torch cannot index unsigned types."""
    return ids.view(f"i{ids.itemsize}")


def to_int64(signed_ids: "Tensor") -> "Tensor":
    """Undo `as_signed`: widen to int64, and clear the high bits that a negative value sets."""
    return signed_ids.long().bitwise_and_((1 << min(8 * signed_ids.element_size(), 63)) - 1)
