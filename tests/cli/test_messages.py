"""Messages name flags and not Python, and their advice works when it is followed."""

import inspect
import re
import sys

import pytest

import lmexplore as lm
from lmexplore.cli.common import flags
from lmexplore.cli.common.messages import in_flags


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("count -t byte.json latin.txt", "--encoding cp1252"),
        ("encode -t byte.json latin.txt", "--encoding latin-1"),
        ("count -t byte.json pairs.jsonl", "--fields q a"),
        ("count -t byte.json bare.csv --fields 2", "--no-header"),
        ("count -t byte.json bare.csv --header 0 --fields 2", "--no-header"),
        ("train a.txt -o new.json -t bpe:10", "--vocab-size 259"),
        ("tokenize a.txt -t byte.json -o tokens --val 0 --format llmc", "--format 'llm.c'"),
        ("compare a.txt -t byte.json --val 0", "--val 0.1"),
    ],
)
def test_advice_works_when_it_is_added_to_the_command(files, run, line, advice):
    (message,) = run(line, status=1).err.splitlines()
    assert all(word in message for word in advice.split()) and not re.search(r"\w=|False|lm\.[a-z]{2}", message)
    run(f"{line} {advice}")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("count -t gtp2 a.txt", "Did you mean 'gpt2'"),
        ("count -t bpe:500 a.txt", "lmexplore train CORPUS -t bpe:500"),
        ("count -t byte.json 'two words'", "--text"),
        ("count -t byte.json --fields q pairs.jsonl", "Put the files before --fields"),
        ("count -t byte.json --fields q", "--stdin-format"),
        ("count -t byte.json -t byte.json a.txt", "--name byte-2"),
        ("count -t byte.json --pattern gpt2 a.txt", "--pattern"),
        ("encode -t byte.json missing.txt", "'missing.txt': No such file"),
        ("encode -t byte.json -t bpe.json a.txt", "takes one tokenizer"),
        ("decode -t byte.json 104 hello", "'hello', which is not an id"),
        ("train -t bpe:300 -o new.json", "stdin holds no text"),
        ("train a.txt -t byte.json -o new.json", "trained already"),
        ("train a.txt -t char --shrinking-factor 0.5 -o new.json", "--shrinking-factor 0.5 does not apply"),
        ("compare a.txt -t byte --all", "Leave out --all"),
        ("compare a.txt -t byte.json --all --val 0.2", "--val does not apply"),
        ("compare a.txt -t byte.json --save kept", "none is"),
        ("compare a.txt -t 'bpe --patern gpt2'", "--patern"),
        ("tokenize stories.txt -t char:6 -o tokens --strict", "in stories.txt, line 1"),
        ("peek a.txt --start 3", "--start is for token files"),
    ],
)
def test_a_mistake_gets_one_line_with_no_python(files, run, line, named):
    (message,) = run(line, status=1).err.splitlines()
    assert named in message and not re.search(r"\w=|\(\)|\b(True|False|None|lm\.\w+|lmexplore-input)\b", message)


def test_a_misspelt_flag_is_not_taken_for_a_file(files, run):
    assert "unrecognized arguments: --jsno" in run("count -t byte.json a.txt --jsno", status=2).err


def test_a_terminal_is_not_waited_for(files, run, monkeypatch):
    monkeypatch.setattr("tests.cli.conftest.Stdin.isatty", lambda _: True)
    assert "nothing to read" in run("count -t byte.json", status=1).err
    assert run("count -t byte.json -", b"ab").out == "2\n" and sys.stdin.isatty()


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ("Use fields=['a b', 'c'] or header=False.", "Use --fields 'a b' c or --no-header."),
        (r"Use split_at='\n\n', or split_at='---'.", r"Use --split-at $'\n\n', or --split-at=---."),
        ("The cell 'val=0.5' of group=a/b.csv is odd.", "The cell 'val=0.5' of group=a/b.csv is odd."),
    ],
)
def test_keywords_become_flags_and_a_users_text_stays(python, shell):
    assert in_flags(python) == shell


@pytest.mark.parametrize(
    ("function", "table", "others"),
    [
        (lm.load_corpus, flags.READING, {"source", "token", "name"}),
        (lm.load_tokenizer, flags.LOADING, {"source"}),
        (lm.Corpus.split, flags.SPLITTING, {"self"}),
        (lm.train_tokenizer, flags.TRAINING | flags.READ_SPECIALS, {"corpus", "seed", "trainer_settings"}),
    ],
)
def test_every_keyword_has_a_flag(function, table, others):
    assert set(inspect.signature(function).parameters) - set(table) - {"progress"} == others
