"""The notebooks as a student runs them, and the machinery that keeps their saved outputs true."""

import base64
import copy
import json
import os
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import lmexplore as lm
from lmexplore.course import solution, solutions
from tests.course.lessons import LESSONS, MODEL_RECIPE, RECIPE, ROOT, code, exercise_of, read, text_of
from tools.refresh_notebooks import WIDGET, changed_since, execute, ingredients, isolated, refresh

WITH_A_DOWNLOAD = ("02", "03", "04")


@pytest.fixture
def own_text(shakespeare, tmp_path):
    """One short file, which is as unlike the lessons' own corpus as a student's is likely to be."""
    (tmp_path / "mine.txt").write_text(shakespeare[0][:150_000], encoding="utf-8")
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_with_other_text_its_exercises_solved_and_its_downloads(name, own_text, hub):
    notebook = read(name)
    first = code(notebook)[0]
    first.source = first.source.replace('"python-docs"', '"mine.txt"')
    for cell in code(notebook, "exercise"):
        exercise = exercise_of(cell)
        cell.source = f"{solution(getattr(solutions, exercise))!r}\ncheck({exercise})"
    downloads = name.startswith(WITH_A_DOWNLOAD)
    execute(notebook, own_text, {} if downloads else isolated(own_text))  # the others must do without the network
    assert {text_of(cell).endswith(": right.") for cell in code(notebook, "exercise")} == {True}
    assert "findings hold on mine" in text_of(*code(notebook, "recap"))
    assert ["gpt2" in text_of(cell) for cell in code(notebook, "download")] == ([True] if downloads else [])
    assert [cell.source for cell in code(notebook) if "No download is available" in json.dumps(cell.outputs)] == []


@pytest.mark.slow
def test_the_recipe_turns_a_file_into_ids_and_a_report(own_text):
    notebook = read(RECIPE)
    first = code(notebook)[0]
    first.source = first.source.replace("SOURCE = None", 'SOURCE = "mine.txt"')
    execute(notebook, own_text, {})
    out = own_text / "recipe-output"
    ids = np.concatenate([np.fromfile(out / f"{split}.bin", np.uint16) for split in ("train", "val")])
    tokenizer = lm.load_tokenizer(out / "tokenizer.json")
    assert tokenizer.decode(ids) == (own_text / "mine.txt").read_text("utf-8")
    assert tokenizer.name in (out / "report.html").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("prunes", [False, True])
def test_the_recipe_adapts_distilgpt2(tmp_path, hub, prunes):
    """Its own assertions check the logits, and what transformers loads."""
    notebook = read(MODEL_RECIPE)
    saved = [text_of(cell) for cell in code(notebook)]
    if prunes:
        advice = re.search(r"`(new = new.prune.*?)`", json.dumps(notebook))[1]
        code(notebook)[1].source += f"\n{advice}"
    execute(notebook, tmp_path, {"CUDA_VISIBLE_DEVICES": "", "TQDM_DISABLE": "1"})
    config = json.loads((tmp_path / "adapted-model/config.json").read_text())
    assert config["eos_token_id"] == lm.load_tokenizer(tmp_path / "adapted-model").eos_id
    assert config["vocab_size"] == (16_000 if prunes else 51_257)
    if not prunes and not changed_since(notebook.metadata.language_info.version):
        assert [text_of(cell) for cell in code(notebook)] == saved


CELLS = {
    "html": "import lmexplore as lm\nlm.show_tokens('ab', lm.train_tokenizer(['ab'], 'byte'))",
    "chart": "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    "time": "print('ngram  1.991    2.4 s')",
    "figure": "print('ngram  1.991    2.4 s')",
    "offline": "try:\n    lm.load_tokenizer('gpt2')\nexcept lm.Error:\n    print('none')",
    "claim": "from lmexplore.course import recap\nrecap(lm.load_corpus(), {'Two is even.': 2 % 2 == 0})",
}


def nbval(folder, *names, no_skips=""):
    """Each notebook's outcomes, a letter for each cell, and all that pytest printed."""
    saved_with = {"3.0.0": ingredients() | {"python-docs": "another"}, "3.0.1": ingredients()}
    (folder / "saved_with.json").write_text(json.dumps(saved_with))
    redirect = "import tools.refresh_notebooks\ntools.refresh_notebooks.SAVED_WITH = Path('saved_with.json')\n"
    (folder / "conftest.py").write_text((ROOT / "conftest.py").read_text("utf-8") + redirect, "utf-8")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "--tb=no", "-rs", "--color=no", *names]
    variables = {**os.environ, "PYTHONPATH": str(ROOT), "LMEXPLORE_NO_SKIPS": no_skips}
    printed = subprocess.run(command, cwd=folder, env=variables, capture_output=True).stdout.decode()
    return dict(re.findall(r"^(\w+)\.ipynb ([.sFE]+) ", printed, re.M)), printed


@pytest.mark.slow
def test_nbval_compares_all_but_timings_and_says_why_where_outputs_cannot_be_the_same(tmp_path):
    def save(name, cells, release=None):
        notebook = new_notebook(cells=cells, metadata=copy.deepcopy(same.metadata))
        notebook.metadata.language_info.version = release or same.metadata.language_info.version
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")

    nbformat.write(new_notebook(cells=[*map(new_code_cell, CELLS.values())]), tmp_path / "same.ipynb")
    refresh(tmp_path / "same.ipynb")
    same = nbformat.read(tmp_path / "same.ipynb", 4)
    assert text_of(same.cells[4]) == "none\n"

    spoiled = copy.deepcopy(same.cells)
    html, chart, time, figure = (cell.outputs[0] for cell in spoiled[:4])
    picture = base64.b64decode(chart.data["image/png"])
    html.data["text/html"] = html.data["text/html"].replace("id 97", "id 79")
    chart.data["image/png"] = base64.b64encode(picture + b"\0").decode()
    time.text, figure.text = time.text.replace("  2.4", "112.9"), figure.text.replace("1.991", "1.992")
    save("spoiled", spoiled)
    save("same_corpora", spoiled[2:4], "3.0.1")
    spoiled[5].source = spoiled[5].source.replace("2 % 2", "3 % 2")
    save("other_corpora", spoiled, "3.0.0")

    chart.data["image/png"] = base64.b64encode(picture.replace(b"Matplotlib version", b"Matplotlib version0")).decode()
    mislabelled = copy.deepcopy(spoiled[1]) | {"id": "mislabelled"}
    mislabelled["outputs"][0].data["text/plain"] = "<Another figure>"
    save("other_matplotlib", [spoiled[1], nbformat.from_dict(mislabelled), spoiled[3]])

    spoiled[3].outputs.append(nbformat.v4.new_output("display_data", {WIDGET: {"model_id": "0"}}))
    save("saved_over", [spoiled[3], same.cells[2], new_code_cell("1")])

    outcomes, printed = nbval(tmp_path)
    assert outcomes == {
        "same": "......",
        "spoiled": "FF.F..",
        "same_corpora": ".F",
        "other_corpora": "ss.s.F",
        "other_matplotlib": "sFF",
        "saved_over": "s.s",
    }
    for reason in ("differs in python-docs from 3.0.0", "another matplotlib", "holds a widget", "without being run"):
        assert reason in printed
    assert nbval(tmp_path, "saved_over.ipynb", no_skips="1")[0] == {"saved_over": "F.F"}
