"""The committed notebooks, and their cells by tag."""

import subprocess
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("0[1-9]*.ipynb"))
RECIPE = "recipe_from_files_to_train_bin.ipynb"
MODEL_RECIPE = "recipe_adapt_a_model.ipynb"


def read(name):
    """Git's copy, since `make lab` opens these very files and JupyterLab saves over them."""
    staged = subprocess.run(["git", "show", f":notebooks/{name}"], cwd=ROOT, capture_output=True).stdout
    return nbformat.reads((staged or (ROOT / "notebooks" / name).read_bytes()).decode(), 4)


def code(notebook, tag=None):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if tag is None or tag in cell.metadata.get("tags", [])]


def exercise_of(cell):
    return cell.source.removeprefix("def ").partition("(")[0]


def text_of(cell):
    return "".join(output.get("text") or output.data["text/plain"] for output in cell.outputs)
