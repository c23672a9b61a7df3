"""What can be read off the saved notebooks, without running them."""

import json
import re

import pytest

from tests.course.lessons import LESSONS, MODEL_RECIPE, RECIPE, ROOT, code, read, text_of

EVERY = [*LESSONS, RECIPE, MODEL_RECIPE]
TEACHING = ROOT / "docs/teaching.md"


def prose(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def is_picture(output):
    return bool({"text/html", "image/png"} & set(output.get("data", {})))


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_the_courses_shape(name):
    notebook = read(name)
    assert re.match(r"# .*\?\n", notebook.cells[0].source)
    assert 25 <= len(notebook.cells) - len(code(notebook, "claim")) <= 45  # A claim is folded away.
    shown = [cell for cell in code(notebook) if cell.outputs]
    assert any(is_picture(output) for cell in shown[:3] for output in cell.outputs)
    assert prose(notebook).count("**Predict.**") >= 3 and "**Change one thing.**" in prose(notebook)
    assert 'corpus = lm.load_corpus("python-docs")  # swap in' in code(notebook)[0].source
    assert len(code(notebook, "exercise")) in (2, 3)
    assert all("not attempted" in text_of(cell) for cell in code(notebook, "exercise"))
    assert [text_of(cell)[:4] for cell in code(notebook, "recap")] == ["All "]


@pytest.mark.parametrize("name", EVERY)
def test_a_download_comes_last_and_was_saved_without_one(name):
    notebook = read(name)
    downloads = code(notebook, "download")
    assert downloads in ([], code(notebook)[-1:])
    assert all(text_of(cell).startswith("No download is available") for cell in downloads)


@pytest.mark.parametrize("name", EVERY)
def test_saved_outputs_are_whole_small_and_of_no_machine(name):
    notebook = read(name)
    saved = json.dumps(notebook)
    assert [cell.execution_count for cell in code(notebook)] == [*range(1, len(code(notebook)) + 1)]
    assert [cell for cell in code(notebook) if not cell.outputs] == code(notebook, "claim")  # silent if it holds
    assert "widget-view" not in saved and '"stderr"' not in saved and len(saved) < 400_000
    outputs = [output for cell in code(notebook) for output in cell.outputs]
    shown = "".join(
        output.get("text") or output.data.get("text/html") or output.data["text/plain"] for output in outputs
    )
    assert not re.search(r"site-packages|/tmp/|/home/|/root/|/Users/|[A-Z]:\\\\Users", shown)


@pytest.mark.parametrize("name", EVERY)
def test_only_the_transformers_outputs_escape_comparison(name):
    for cell in code(read(name)):
        if "nbval" in f"{cell.metadata.get('tags')} {cell.source}".lower():
            assert cell.metadata.tags == ["nbval-ignore-output"]
            assert '"transformer"' in cell.source or "on_bpe.generate" in cell.source


@pytest.mark.parametrize("name", EVERY)
def test_the_code_uses_only_public_names(name):
    source = "\n".join(cell.source for cell in code(read(name)))
    assert set(re.findall(r"(?:from|import) (lmexplore\S*)", source)) <= {"lmexplore", "lmexplore.course"}
    assert not re.search(r"(?<!self)\._\w", source)


def test_each_lesson_leads_to_the_next_and_every_link_to_a_notebook():
    for name, following in zip(EVERY, [*LESSONS[1:], RECIPE, LESSONS[0], LESSONS[0]], strict=True):
        links = re.findall(r"\]\(([^)]+)\)", prose(read(name)))
        assert following in links and set(links) <= {*EVERY, "00_explorer.ipynb"}


def test_the_teachers_page_gives_each_lessons_own_order_and_minutes():
    rows = re.findall(r"^\|[^|]*\]\(\.\./notebooks/(\S+)\) \| (\d+) \|", TEACHING.read_text("utf-8"), re.M)
    assert len(LESSONS) == 9
    assert rows == [(name, re.search(r"about (\d+) minutes", read(name).cells[0].source)[1]) for name in EVERY]


def test_the_teachers_page_fetches_all_that_the_lessons_download():
    fetched = re.search(r"lmexplore fetch (.*) --to", TEACHING.read_text("utf-8"))[1].split()
    source = "\n".join(cell.source for name in LESSONS for cell in code(read(name), "download"))
    loads = "".join(line for line in source.splitlines() if "lm.load_" in line)
    assert set(re.findall(r'"([^"]+)"', loads)) == set(fetched) - {"shakespeare"}


def test_the_install_cell_leaves_the_hosts_torch_and_jupyter_alone(monkeypatch):
    calls = []
    monkeypatch.setattr("subprocess.check_call", calls.append)
    exec(re.search(r"## Hosted notebooks.*?```python\n(.*?)```", TEACHING.read_text("utf-8"), re.S)[1], {})
    package, needs = calls
    names = {re.match(r"[\w-]*", each)[0] for each in needs}
    assert "--no-deps" in package and "--upgrade" not in needs
    assert {"tokenizers", "anywidget", "matplotlib"} <= names and not {"torch", "jupyterlab", "pytest"} & names
