import json

import pytest
from bs4 import BeautifulSoup

from tests.widgets.gates import held


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".tex", ".pdf"])
def test_it_writes_what_save_does_once_and_over_nothing(driver, tmp_path, suffix):
    (tmp_path / f"comparison-prose-val{suffix}").write_text("mine")
    for _ in range(2):
        driver.do("export.save", suffix=suffix)
    mine, saved = sorted(tmp_path.iterdir(), key=lambda path: len(path.name))
    assert f"Saved the comparison as {saved.name}" in driver.text("export") and mine.read_text() == "mine"
    assert saved.read_bytes() == driver.app.comparison.save(f"expected{suffix}").read_bytes()


def test_the_report_and_the_playground_open_with_the_typed_text(driver, tmp_path):
    driver.app.text = "typed <here>"
    driver.do("compare.switch", ids=True, specials=True)
    driver.do("export.save", suffix=".html")
    for _ in range(2):
        driver.do("export.playground")
    assert "Saved a playground as playground.html" in driver.text("export")
    report, playground = (BeautifulSoup(path.read_bytes(), "html.parser") for path in sorted(tmp_path.iterdir()))
    for page in (report, playground):
        assert page.textarea.text.strip() == "typed <here>"
        assert [each["name"] for each in page.select(".lmx-playground [checked]")] == ["ids", "specials"]
        assert "A small number counts" in page.select_one(".lmx-key").text
        assert len(page.select(".lmx-playground .lmx-row")) == len(driver.app.comparison)
    assert report.select(".lmx-scores") and not playground.select(".lmx-scores")


def test_half_a_comparison_is_not_saved(driver, tmp_path, monkeypatch):
    with held(monkeypatch, "train_tokenizer"):
        driver.start("tokenizers.train", kind="byte")
        driver.start("export.save", suffix=".json")
        assert "once every tokenizer is scored" in driver.alerts("export")[0] and not any(tmp_path.iterdir())
    driver.app.wait(120)
    driver.start("export.save", suffix=".json")
    driver.do("export.close")  # shutting the fold does not end it
    assert '"byte"' in json.dumps(json.loads(next(tmp_path.iterdir()).read_text()))


def test_the_chosen_metric_goes_into_a_table_and_not_into_a_whole_report(driver, tmp_path):
    driver.do("export.set", metric="tokens_per_word")
    driver.do("export.save", suffix=".md")
    driver.do("export.save", suffix=".json")
    expected = driver.app.comparison.save("expected.md", metric="tokens_per_word").read_bytes()
    assert (tmp_path / "comparison-prose-val-tokens_per_word.md").read_bytes() == expected
    assert "scores" in json.loads((tmp_path / "comparison-prose-val.json").read_bytes())
