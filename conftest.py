"""How the tests are shared among workers, and what nbval compares.

Every saved output is compared. A cell that differs for a reason outside the package is skipped, with that reason.
"""

import base64
import gc
import os
import shutil
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pytest
from xdist.scheduler import LoadFileScheduling

from tools.refresh_notebooks import ONLINE, WIDGET, changed_since, isolated

collect_ignore = [f"notebooks/{name}" for name in ONLINE]
os.environ["TQDM_DISABLE"] = "1"  # whether a bar appears depends on the machine's speed
if "PYTEST_XDIST_WORKER" in os.environ:
    # With a worker on each core, the threads of torch, BLAS and tokenizers only wait for one another.
    os.environ.update(OMP_NUM_THREADS="1", RAYON_NUM_THREADS="1")


class ByFile(LoadFileScheduling):
    """A file runs in one worker and in order, as cells and clicks must. The browser's files share one server."""

    def _split_scope(self, nodeid):
        file = super()._split_scope(nodeid)
        return "browser" if "/browser/" in file else file

    def _assign_work_unit(self, node):
        if "browser" in self.workqueue:  # the longest goes first, so that the workers end together
            self.workqueue.move_to_end("browser", last=False)
        super()._assign_work_unit(node)


def pytest_xdist_make_scheduler(config, log):
    return ByFile(config, log)


def pytest_configure(config):
    """One result cache for the run's notebooks and browser tests, which train the same tokenizers on the same text."""
    if "LMEXPLORE_TEST_CACHE" not in os.environ:  # workers inherit it
        os.environ["LMEXPLORE_TEST_CACHE"] = folder = tempfile.mkdtemp()
        config.add_cleanup(partial(shutil.rmtree, folder, ignore_errors=True))


def pytest_collection_finish():
    """The collector would otherwise walk torch, transformers and every loaded vocabulary again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    result = yield
    if item.path.suffix == ".ipynb":
        if not hasattr(item.parent, "folder"):
            isolate(item.parent)
            keep_history(item.parent.kernel.kc)
            # nbval passes over pictures.
            item.parent.skip_compare = tuple(key for key in item.parent.skip_compare if key != "image/png")
            item.parent.sanitize_patterns[r"(?:(?<=<td>)|  +)\d+\.\d s\b"] = " SECONDS"  # a probe's Time column
        item.compare_outputs = partial(compare_or_skip, item, item.compare_outputs)
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    if item.path.suffix == ".ipynb" and item.cell.execution_count is None:  # nbval runs it, and passes it
        pytest.skip("it was saved without being run, so there is nothing to compare")
    return result


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    """With LMEXPLORE_NO_SKIPS set, only a test that needs a GPU may skip."""
    report = yield
    if report.skipped and os.environ.get("LMEXPLORE_NO_SKIPS") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"Skipped where nothing may be: {report.longrepr}"
    return report


def isolate(file):
    """Gives the new kernel what the refresh gave its own: an empty folder, no downloads and no GPU."""
    file.folder = Path(tempfile.mkdtemp())
    file.parent.addfinalizer(partial(shutil.rmtree, file.folder, ignore_errors=True))
    variables = isolated(file.folder) | {"LMEXPLORE_CACHE": os.environ["LMEXPLORE_TEST_CACHE"]}
    code = f"import os; os.chdir({str(file.folder)!r}); os.environ.update({variables!r}); del os"
    assert file.kernel.kc.execute_interactive(code, silent=True)["content"]["status"] == "ok"


def keep_history(client):
    """IPython looks there for the semicolon that hides a cell's value, and nbval turns it off."""
    execute = client.execute
    client.execute = lambda code, **options: execute(code, **options | {"store_history": True})


def compare_or_skip(item, compare, found, saved):
    if compare(found, saved):
        return True
    notebook = item.parent.nb
    if any(WIDGET in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])):
        pytest.skip("its output differs, and JupyterLab has saved over the notebook, which now holds a widget")
    release = notebook.metadata.get("language_info", {}).get("version")
    if changed := changed_since(release):
        pytest.skip(
            f"its output differs, and this Python differs in {', '.join(changed)} from {release}, which saved it"
        )
    # A chart's bytes repeat only under the release of matplotlib that it names.
    charts = [base64.b64decode(each.data["image/png"]) for each in saved if "image/png" in each.get("data", {})]
    drawn_by = f"Matplotlib version{version('matplotlib')},".encode()
    if any(drawn_by not in chart for chart in charts) and compare(
        found, saved, (*item.parent.skip_compare, "image/png")
    ):
        pytest.skip(f"its chart was drawn by another matplotlib than {version('matplotlib')}; the rest is the same")
    return False
