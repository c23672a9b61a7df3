"""The manual's examples run as they are printed, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import lmexplore as lm

ROOT = Path(__file__).parent.parent
PAGES = sorted((ROOT / "docs").glob("*.md"))
# These open with a command, a map, a table, or an address that the reader fills in.
WITHOUT_PYTHON = (
    "hub-datasets.md",
    "command-line.md",
    "architecture.md",
    "performance.md",
    "teaching.md",
    "other-tools.md",
)


@pytest.mark.parametrize(
    "page", [each for each in PAGES if each.name not in WITHOUT_PYTHON], ids=lambda page: page.name
)
def test_a_page_opens_with_an_example_that_prints_what_it_says(page, mirror, hub, tmp_path, monkeypatch, capsys):
    opening = page.read_text("utf-8").partition("\n## ")[0]
    code, printed = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", opening, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed


def test_the_version_is_the_same_wherever_it_is_named():
    wheels = re.findall(r"lmexplore-([\d.]+)-py3", (ROOT / "docs/teaching.md").read_text("utf-8"))
    releases = re.findall(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert wheels == releases[:1] == [lm.__version__]
    assert {each.stem for each in (ROOT / "tests/promises").glob("*.json")} == set(releases)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
