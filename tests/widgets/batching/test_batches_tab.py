import pytest

import lmexplore as lm
from lmexplore.batching import devices
from tests.widgets.driver import Driver


@pytest.mark.parametrize(("found", "offered"), [(["cpu"], []), (["cpu", "cuda:0"], ["auto", "cpu", "cuda:0"])])
def test_a_device_is_offered_only_if_there_is_a_gpu(prose, trained, monkeypatch, found, offered):
    monkeypatch.setattr(devices, "available", lambda: found)  # The CPU is first, so that 'auto' takes it.
    driver = Driver(lm.explore(prose, [trained["byte"]], tabs=["batches"]))
    (control,) = driver.part("batches").select("[name=device]")
    assert [each["value"] for each in control.select("option")] == offered
    assert (control.select_one("[selected]") or control)["value"] == "auto"
    driver.app.close()
