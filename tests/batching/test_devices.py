import pickle
import threading
import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import lmexplore as lm
from lmexplore.batching import devices
from lmexplore.batching.loaders import feeds, windows
from lmexplore.batching.loaders.loader import DOCUMENT_LAYOUTS, LAYOUTS
from lmexplore.batching.loaders.windows import DeviceWindows, HostWindows
from lmexplore.support.inner import inner
from tests.batching.chat.common import dataset as chats

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("gpus", "mps", "auto"), [(0, False, "cpu"), (0, True, "mps"), (2, False, "cuda:1")], ids=["cpu", "mac", "cuda"]
)
def test_auto_takes_the_gpu_there_is(monkeypatch, gpus, mps, auto):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert str(devices.resolve("auto")) == auto
    if not gpus:
        with pytest.raises(lm.Error, match=f"device='cuda' is not on this machine.*'{auto}'"):
            devices.resolve("cuda")


@given(st.lists(st.integers(0, 91), min_size=1, max_size=5), st.integers(1, 9), st.sampled_from(["<u2", "<u4"]))
def test_both_ways_of_cutting_give_the_ids(starts, width, dtype):
    least = int(np.iinfo(dtype).max) - 99  # where a signed copy is negative
    ids = np.arange(least, least + 100).astype(dtype)
    expected = [[least + start + n for n in range(width)] for start in starts]
    for way in (HostWindows(ids), DeviceWindows(ids, CPU)):
        assert way.cut(np.array(starts), width).tolist() == expected


@pytest.fixture(params=["resident", "prefetched"])
def as_on_a_gpu(request, monkeypatch):
    """From its call on, new loaders run a GPU's code on the CPU, in groups of three steps."""

    def begin():
        monkeypatch.setattr("lmexplore.batching.stream.IDS_AT_ONCE", 1000)
        monkeypatch.setattr(feeds, "GROUP_STEPS", 3)
        monkeypatch.setattr(feeds, "make_feed", feeds.DeviceFeed)
        if request.param == "resident":
            monkeypatch.setattr(windows, "place_ids", DeviceWindows)

    return begin


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("rows", "block"), [(1, 1), (1, 9), (5, 300)])
def test_every_layout_is_the_same_by_the_gpus_ways(prose, trained, as_on_a_gpu, layout, rows, block):
    data = lm.TokenDataset(prose.val, trained["bpe"])
    loader = data.loader("train", rows, block, layout, device="cpu", truncate=layout in DOCUMENT_LAYOUTS)
    expected = [loader[step] for step in (*range(8), 7, 100, 2, 2, 3)]
    as_on_a_gpu()
    loader = pickle.loads(pickle.dumps(loader))  # which drops what was made for the CPU
    for theirs in expected:
        x, y = ours = loader[theirs.step]
        assert torch.equal(x, theirs.inputs) and x.is_contiguous() and y.is_contiguous() and x.dtype == torch.int64
        assert (ours.starts.tolist(), ours.reset) == (theirs.starts.tolist(), theirs.reset)
        assert ours.decode() == theirs.decode()
        x.zero_()
        assert torch.equal(y, theirs.targets)
        y.zero_()
        ours.starts[:] = -1
    assert isinstance(loader._feed, feeds.DeviceFeed)
    assert torch.equal(pickle.loads(pickle.dumps(loader))[0].inputs, expected[0].inputs)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_chats_are_the_same_by_the_gpus_ways(as_on_a_gpu, layout):
    options = {"pad_to": "longest"} if layout in DOCUMENT_LAYOUTS else {}
    loader = chats().loader("train", 3, 300, layout, device="cpu", steps=20, **options)
    expected = list(loader)
    as_on_a_gpu()
    for ours, theirs in zip(pickle.loads(pickle.dumps(loader)), expected, strict=True):
        assert all(map(torch.equal, ours, theirs))


def test_a_document_with_no_ids_is_framed_by_every_way(trained, as_on_a_gpu):
    data = lm.TokenDataset([" "], word := trained["word"])
    assert len(data.ids()) == 0
    assert data.loader("train", 1, 2, "padded", device="cpu")[0].inputs.tolist() == [[word.bos_id, word.eos_id]]
    as_on_a_gpu()
    data = pickle.loads(pickle.dumps(data))
    assert data.loader("train", 1, 2, "padded", device="cpu")[0].inputs.tolist() == [[word.bos_id, word.eos_id]]


def test_ids_on_the_host_are_read_a_group_ahead_by_another_thread(hundred, monkeypatch):
    reads, cut = [], HostWindows.cut

    def watched(self, starts, width):
        reads.append((threading.current_thread() is threading.main_thread(), starts.tolist()))
        return cut(self, starts, width)

    monkeypatch.setattr(HostWindows, "cut", watched)
    monkeypatch.setattr(feeds, "GROUP_STEPS", 2)
    monkeypatch.setattr(feeds, "make_feed", feeds.DeviceFeed)
    loader = hundred.loader("train", 1, 10, "stream", device="cpu")
    assert [loader[step].inputs[0, 0] for step in range(4)] == [0, 10, 20, 30]
    loader._feed._reader.shutdown()
    assert reads == [(True, [0, 10]), (False, [20, 30]), (False, [40, 50])]


@pytest.mark.parametrize("way", [feeds.make_feed, feeds.DeviceFeed])
def test_a_mapped_file_is_never_loaded_whole(byte, tmp_path, monkeypatch, way):
    with (tmp_path / "train.bin").open("wb") as file:
        file.truncate(1 << 27)
    data = lm.TokenDataset.open(tmp_path, byte, "uint16")
    monkeypatch.setattr(feeds, "make_feed", way)
    tracemalloc.start()
    try:
        loader = data.loader("train", 8, 64, device="cpu")
        assert not any(loader[step].inputs.any() for step in range(70))
        assert len(pickle.dumps(loader)) < 1 << 20
        assert tracemalloc.get_traced_memory()[1] < 1 << 23
    finally:
        tracemalloc.stop()


def test_loaders_share_one_copy_on_a_device_unless_it_is_huge(prose, byte, monkeypatch):
    monkeypatch.setattr(devices, "available", lambda: ["meta", "cpu"])  # a device with shapes and no data
    data = lm.TokenDataset(prose, byte)
    monkeypatch.setattr(windows, "MOST_DEVICE_BYTES", data.ids("val").nbytes)
    for split in ("train", "val"):
        for layout in LAYOUTS:
            batch = data.loader(split, 2, 5, layout, truncate=layout in DOCUMENT_LAYOUTS)[0]
            assert {(str(each.device), each.shape) for each in (*batch, batch.mask)} == {("meta", (2, 5))}
    kinds = {key: type(each) for key, each in inner(data).on_devices.items()}
    assert kinds == {("train", "meta"): HostWindows, ("val", "meta"): DeviceWindows}


def test_ids_take_at_most_a_quarter_of_a_gpus_free_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (800, 10_000))
    monkeypatch.setattr(windows, "DeviceWindows", lambda ids, device, mask: "resident")
    fits, too_many = (windows.place_ids(np.zeros(n, np.uint16), torch.device("cuda:0")) for n in (100, 101))
    assert fits == "resident" and isinstance(too_many, HostWindows)


@pytest.mark.gpu
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_gets_the_cpus_batches(prose, gpt2, tmp_path, device, layout):
    if not any(name.startswith(device) for name in devices.available()):
        pytest.skip(f"there is no {device} device")
    data = lm.TokenDataset(prose, gpt2)  # its ids pass 32,767, where a signed 16-bit copy would wrap
    options = {"block_size": 256, "layout": layout, "truncate": layout in DOCUMENT_LAYOUTS}
    here = data.loader(device="cpu", **options)[3]
    for each in (lm.TokenDataset.open(data.save(tmp_path)), data):
        there = each.loader(device=device, **options)[3]
        for ours, theirs in zip((*there, there.mask), (*here, here.mask), strict=True):
            assert ours.device.type == device and torch.equal(ours.cpu(), theirs)
        assert there.decode() == here.decode() and gpt2.decode(there.targets[0]) == gpt2.decode(here.targets[0])
    assert there.source(0) == here.source(0)


@pytest.mark.gpu
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("resident", [True, False], ids=["resident", "prefetched"])
def test_cuda_is_never_waited_for(prose, byte, monkeypatch, layout, resident):
    if not torch.cuda.is_available():
        pytest.skip("there is no cuda device")
    if not resident:
        monkeypatch.setattr(windows, "MOST_DEVICE_BYTES", 0)
    data, sent, pinned = lm.TokenDataset(prose, byte), [], devices.pinned
    here, there = (
        data.loader("train", 8, 256, layout, 0, on, truncate=layout in DOCUMENT_LAYOUTS) for on in ("cpu", "cuda")
    )
    expected = [here[step] for step in range(3 * feeds.GROUP_STEPS)]
    monkeypatch.setattr(devices, "pinned", lambda *args: sent.append(tensor := pinned(*args)) or tensor)
    torch.cuda.set_sync_debug_mode("error")
    try:
        batches = [there[each.step] for each in expected]
        with torch.cuda.stream(torch.cuda.Stream()):
            batches.append(there[expected[-1].step])
    finally:
        torch.cuda.set_sync_debug_mode("default")
    torch.cuda.synchronize()
    for ours, theirs in zip(batches, [*expected, expected[-1]], strict=True):
        assert all(
            a.is_cuda and a.is_contiguous() and torch.equal(a.cpu(), b) for a, b in zip(ours, theirs, strict=True)
        )
    assert 0 < len(sent) <= 30 and all(each.is_pinned() for each in sent)  # by the group, not by the batch
    assert any(each.dtype == torch.int16 for each in sent) == (not resident and layout not in DOCUMENT_LAYOUTS)
