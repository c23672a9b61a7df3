import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import lmexplore as lm
from lmexplore import cli
from lmexplore.cli import lab

ROOT = Path(__file__).parents[2]


@pytest.fixture
def text(prose, tmp_path):
    (tmp_path / "text.txt").write_bytes("".join(prose.val).encode())
    return str(tmp_path / "text.txt")


def test_compare_prints_and_writes_the_functions_numbers(text, trained, tmp_path, capsys):
    saved, report = trained["unigram"].save(tmp_path / "u.json"), tmp_path / "report.json"
    assert cli.main(["compare", text, "-t", "bpe:400", "-t", "word", "-t", str(saved), "-o", str(report)]) == 0
    splits = lm.load_corpus(text).split()
    tokenizers = [lm.train_tokenizer(splits.train, "bpe", 400), lm.train_tokenizer(splits.train, "word")]
    expected = lm.compare([*tokenizers, trained["unigram"]], splits.val)
    assert json.loads(report.read_bytes())["scores"] == expected.to_dicts()
    printed = capsys.readouterr().out
    assert all(f"{score.tokens:,}" in printed for score in expected) and "came back as '<unk>'" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-t", "bpe:big"], "'big' is not a size"),
        (["-t", "bep:400"], "Did you mean 'bpe'"),
        (["-t", "bpe:10"], "259"),
        (["-o", "report.docx"], ".png, .html or .json"),
        (["-o", "table.md", "--metric", "token"], "Did you mean 'tokens'?"),
        (["-o", "table.md", "--per-group"], "has no groups"),
        (["-o", "report.html", "--metric", "tokens"], "nothing to choose"),
        (["--metric", "tokens"], "as in -o table.md"),
        (["--val", "0"], "Nothing is held out"),
    ],
)
def test_an_error_is_one_line(text, capsys, options, message):
    assert cli.main(["compare", text, *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_lab_never_writes_over_a_users_notebook(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "execv", lambda program, command: None)
    monkeypatch.setattr(subprocess, "call", lambda command: 0)
    first = tmp_path / "new" / lab.FIRST_NOTEBOOK
    cli.main(["lab", str(first.parent)])
    assert first.read_bytes() == (ROOT / "notebooks" / first.name).read_bytes()
    first.write_text("my work")
    cli.main(["lab", str(first.parent)])
    assert first.read_text() == "my work"


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout(tmp_path, text):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]  # by way of the sdist
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "import os, sys, lmexplore as lm; from lmexplore.cli import main\n"
        "assert lm.__file__.startswith(os.environ['PYTHONPATH']), lm.__file__\n"
        "assert not lm.explore(['a b c ' * 50], []).wait().errors\n"
        "main(['compare', sys.argv[1], '-t', 'bpe:300', '-o', 'report.html'])\n"
        "sys.exit(main(['lab', 'course', '--version']))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", script, text], check=True, cwd=tmp_path, env=environment)
    assert (tmp_path / "course" / lab.FIRST_NOTEBOOK).is_file() and "bpe-300" in (tmp_path / "report.html").read_text(
        "utf-8"
    )


def test_compare_reads_records(mirror, tmp_path):
    options = ["--fields", "question", "answer", "--max-documents", "50", "-t", "byte", "-o", str(tmp_path / "r.json")]
    assert cli.main(["compare", str(mirror / "gsm8k/test.parquet"), *options]) == 0
    val = lm.load_corpus(mirror / "gsm8k/test.jsonl", fields=["question", "answer"], max_documents=50).split().val
    assert json.loads((tmp_path / "r.json").read_bytes())["scores"][0]["tokens"] == val.n_bytes


@pytest.mark.slow
def test_fetch_prepares_a_room_with_no_network(mirror, hub, tmp_path, capsys):
    assert cli.main(["fetch", "names", "python-docs", "gpt2", "cl100k", "--to", str(tmp_path / "room")]) == 0
    assert "LMEXPLORE_MIRROR" in capsys.readouterr().out
    assert sorted(path.name for path in (tmp_path / "room").iterdir()) == ["cl100k", "gpt2", "names"]
    empty = {"LMEXPLORE_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    environment = {**os.environ, **empty, "LMEXPLORE_MIRROR": str(tmp_path / "room")}
    command = [sys.executable, "-m", "lmexplore", "compare", "names", "-t", "gpt2", "-t", "cl100k"]
    assert subprocess.check_output(command, env=environment, text=True).count("exact") == 2
    assert not (tmp_path / "cache/names").exists()


def test_fetch_checks_every_name_first(tmp_path, capsys):
    assert cli.main(["fetch", "names", "gtp2", "--to", str(tmp_path / "room")]) == 1
    assert "Did you mean 'gpt2'" in capsys.readouterr().err and not (tmp_path / "room").exists()


@pytest.mark.slow
def test_the_manuals_commands_print_what_it_says(run, mirror, hub):
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/command-line.md").read_text("utf-8"), re.DOTALL)
    examples = [each.split("\n", 1) for block in blocks for each in block.split("$ lmexplore ")[1:]]
    assert len(examples) > 5
    for line, printed in examples:
        assert run(line.removesuffix("| cat")).out.rstrip() == printed.rstrip()
