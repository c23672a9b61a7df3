"""Run the notebooks and save them so that they read well with no kernel: static outputs, no widget state.

python tools/refresh_notebooks.py [NOTEBOOK]...
"""

import hashlib
import json
import os
import platform
import sys
import tempfile
import time
import unicodedata
from functools import cache
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import lmexplore as lm

NOTEBOOKS = Path(__file__).parent.with_name("notebooks")
SAVED_WITH = Path(__file__).with_name("saved_with.json")  # `ingredients`, for each Python that has saved outputs
ONLINE = ("recipe_adapt_a_model.ipynb",)  # It is about a downloaded model, so only a slow test runs it.
WIDGET = "application/vnd.jupyter.widget-view+json"


def isolated(folder: Path) -> dict[str, str]:
    """The variables under which outputs are saved and compared, so that they are the same on every machine."""
    return {
        # Every part that needs a download asks the Hub first, and stops there.
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(folder / "hub"),
        "LMEXPLORE_CACHE": str(folder / "cache"),
        "LMEXPLORE_CACHE_MB": "",
        "LMEXPLORE_MIRROR": "",
        "CUDA_VISIBLE_DEVICES": "",
        "TQDM_DISABLE": "1",  # whether a bar appears depends on the machine's speed
    }


@cache
def ingredients() -> dict[str, str]:
    """What the outputs take from the interpreter: the built-in corpora are read from its standard library."""
    texts = {name: json.dumps([*lm.load_corpus(name)]) for name in ("python-docs", "python-code")}
    digests = {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}
    return digests | {"Unicode": unicodedata.unidata_version}


def changed_since(release: str | None) -> list[str]:
    """The ingredients that are not known to be as they were under that release of Python."""
    if release == platform.python_version():  # a change in the corpora is then the package's own doing
        return []
    saved = json.loads(SAVED_WITH.read_text()).get(release, {})
    return [name for name, value in ingredients().items() if saved.get(name) != value]


def record_ingredients() -> None:
    releases = json.loads(SAVED_WITH.read_text()) | {platform.python_version(): ingredients()}
    SAVED_WITH.write_text(json.dumps(releases, indent=2) + "\n")


def execute(notebook: nbformat.NotebookNode, folder: Path, variables: dict[str, str]) -> None:
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    client.execute(cwd=str(folder), env={**os.environ, **variables})


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    # An explorer can be still at work when its cell returns, so its still is taken again at the end.
    explorers = [cell for cell in notebook.cells if cell.cell_type == "code" and "lm.explore(" in cell.source]
    notebook.cells += [nbformat.v4.new_code_cell(f"{cell.source.splitlines()[-1]}.wait()") for cell in explorers]
    with tempfile.TemporaryDirectory() as folder:  # the recipe writes files
        execute(notebook, Path(folder), {"TQDM_DISABLE": "1"} if path.name in ONLINE else isolated(Path(folder)))
    for cell in reversed(explorers):
        cell.outputs[-1].data = notebook.cells.pop().outputs[-1].data
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        output.get("data", {}).pop(WIDGET, None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    record_ingredients()
    for each in [*map(Path, sys.argv[1:])] or sorted(NOTEBOOKS.glob("*.ipynb")):
        started = time.perf_counter()
        refresh(each)
        print(f"{each.name}: {time.perf_counter() - started:.0f} s, {each.stat().st_size // 1000} kB")
