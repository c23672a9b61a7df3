"""A program written against a release keeps working, and gets the same results.

The files that a release saved are kept beside the tests that open them, in the folders called format-N.
"""

import json
import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from tests.promises import examples, record

HERE = Path(__file__).parent


@pytest.fixture(params=["0.1.0", "0.2.0"])
def release(request):
    return json.loads((HERE / f"{request.param}.json").read_text(encoding="utf-8"))


def takes_every_call(old, new):
    """Old parameters stay, the positional ones in their places. New ones are optional."""
    positional = [each for each in old if not each.startswith("*")]
    kept = {*old, *(each.removeprefix("*") for each in old)}  # a keyword may come to be taken by position too
    return (
        new[: len(positional)] == positional
        and all(each in new or each.removeprefix("*") in new for each in old)
        and all(each in kept or "=" in each or each.startswith("**") for each in new)
    )


@pytest.mark.parametrize(
    ("new", "works"),
    [
        (["text", "eos=False", "*name=None"], True),
        (["text", "eos=False", "bos=False", "*name=None", "*more=1"], True),
        (["text", "eos=False", "name=None"], True),
        (["text", "bos=False", "eos=False", "*name=None"], False),
        (["text", "eos=True", "*name=None"], False),
        (["text", "*eos=False", "*name=None"], False),
        (["words", "eos=False", "*name=None"], False),
        (["text", "eos=False"], False),
        (["text", "eos=False", "*name=None", "*needed"], False),
    ],
)
def test_the_rule_for_signatures(new, works):
    assert takes_every_call(["text", "eos=False", "*name=None"], new) == works


def test_every_name_argument_and_flag_is_still_there(release):
    del release["results"]
    now = record.surface()
    broken = [
        f"{owner}: {name}"
        for owner, names in release.items()
        for name, old in names.items()
        if name not in now[owner] or (old is not None and not takes_every_call(old, now[owner][name] or []))
    ]
    assert broken == []


def test_results_are_the_same(release):
    now = json.loads(json.dumps(record.results()))
    for name, old in release["results"].items():
        # A score may gain figures.
        assert ({key: now[name][key] for key in old} if isinstance(old, dict) else now[name]) == old, name


def test_a_pickled_tokenizer_opens():
    """A model's checkpoint often holds one."""
    assert pickle.loads((HERE / "0.1.0-char.pickle").read_bytes()) == examples.tokenizers()["char"]


def test_the_lessons_style_sheet_is_found_by_its_name():
    with plt.style.context("lmexplore.course.lesson"):
        assert plt.rcParams["figure.figsize"] == [7.5, 2.8]
