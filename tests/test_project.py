"""What must agree across files: the two ways to install, the notebooks, and the docs."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import lmexplore as lm

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGE = ROOT / "lmexplore"


def ranges(lines):
    return {canonicalize_name(each.name): each.specifier for each in map(Requirement, lines)}


def test_the_conda_environment_agrees_with_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    names = {"pytorch": "torch", "matplotlib-base": "matplotlib"}
    found = {names.get(name, name): specifier for name, specifier in ranges(conda).items()}
    *from_pypi, itself = pip["pip"]
    assert found | ranges(from_pypi) == ranges([*PROJECT["dependencies"], f"python{PROJECT['requires-python']}", "pip"])
    assert itself == "--editable ." and set(from_pypi) < set(PROJECT["dependencies"])


def test_every_dependency_has_a_tested_version_in_its_range():
    lines = (ROOT / "constraints.txt").read_text().splitlines()[1:]
    pins = {canonicalize_name(name): version for name, version in (line.split("==") for line in lines)}
    for name, specifier in ranges(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]).items():
        assert pins[name] in specifier
    assert pins["torch"] == "2.13.0"


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("0*.ipynb")), ids=lambda path: path.name)
def test_committed_notebooks_read_without_a_kernel(path):
    # Git's copy, since `make lab` opens these very files and JupyterLab saves over them.
    staged = subprocess.run(["git", "show", f":notebooks/{path.name}"], cwd=ROOT, capture_output=True).stdout
    notebook = json.loads(staged or path.read_bytes())
    assert "widgets" not in notebook["metadata"] and "widget-view" not in json.dumps(notebook)
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert all(cell["outputs"] or cell["metadata"].get("tags") == ["claim"] for cell in code)


def test_the_readmes_python_runs_and_prints_what_it_says(mirror, hub, capsys, tmp_path, monkeypatch):
    readme, names = (ROOT / "README.md").read_text("utf-8"), {}
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```python\n(.*?)```", readme, re.S):
        exec(code, names)
    assert capsys.readouterr().out == re.search(r"```text\n(.*?)```", readme, re.S)[1]
    assert {path.name for path in tmp_path.iterdir()} == {"table.tex", "gpt2-for-shakespeare", "playground.html"}
    report = lm.inspect_batches({"input_ids": names["ids"], "labels": names["labels"]}, names["bpe"])
    assert [finding.kind for finding in report.findings] == ["eos-masked"]


def test_every_public_name_loads_and_is_documented():
    api = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in lm.__all__ if getattr(lm, name).__name__ != name or f"lm.{name}" not in api] == []


def test_heavy_libraries_load_on_first_use():
    script = (
        "import sys, lmexplore as lm; assert 'numpy' not in sys.modules\n"
        "bpe = lm.train_tokenizer(['a b'], 'byte'); lm.compare(bpe, ['a'])._repr_html_(); lm.TokenDataset(['a'], bpe)\n"
        "print({'torch', 'matplotlib', 'ipywidgets', 'huggingface_hub', 'pyarrow'} & set(sys.modules))\n"
        "lm.compare(bpe, ['a']).plot()._repr_png_(); print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["set()", "False"]


def foreign_private_names(source):
    """Underscored names that a module imports or reads, and does not define itself."""
    nodes = list(ast.walk(ast.parse(source)))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    defined |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    defined |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    used = {node.attr for node in attributes} | {node.name for node in nodes if isinstance(node, ast.alias)}
    return {name for name in used - defined if re.fullmatch(r"_[A-Za-z]\w*", name)}


def test_no_module_reaches_into_anothers_underscored_members():
    assert foreign_private_names("from a import _b\nself._c = d._c + d._e") == {"_b", "_e"}
    of_other_libraries = {"_replace", "_asdict", "_fields", "_exit", "_getframe"}
    of_other_libraries |= {"_mergeable_ranks", "_pat_str", "_special_tokens"}
    found = {path: foreign_private_names(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}
    found |= {path: set(re.findall(r"\.(_[a-z]\w*)", path.read_text("utf-8"))) for path in PACKAGE.rglob("*.html")}
    assert {path: ours for path, names in found.items() if (ours := names - of_other_libraries)} == {}


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in PACKAGE.rglob("*.py") if path.name != "__init__.py")
    assert [folder for folder, size in sizes.items() if size > 15] == []
