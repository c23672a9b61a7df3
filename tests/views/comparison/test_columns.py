from bs4 import BeautifulSoup

import lmexplore as lm
from lmexplore.analysis.comparison import score
from lmexplore.analysis.comparison.estimates import METRICS
from lmexplore.views.comparison.columns import MAIN, MORE


def test_every_metric_has_a_column_in_html_and_in_text(trained):
    columns = {*MAIN, *MORE}
    assert {*(column.field for column in columns), "saving"} == set(METRICS)
    comparison = lm.compare([trained["bpe"], trained["byte"]], ["the zebra 🦓 ran"])
    page = BeautifulSoup(comparison._repr_html_(), "html.parser")
    for column in columns:
        assert page.find("th", title=column.meaning)
        assert column.text(comparison[0]) in page.get_text() and column.text(comparison[0]) in repr(comparison)


def test_a_cell_does_not_wait_for_large_vocabularies_and_a_saved_page_does(gpt2, tmp_path, monkeypatch):
    comparison = lm.compare([gpt2, lm.load_tokenizer(gpt2, name="copy")], ["the zebra ran"])
    with monkeypatch.context() as patch:
        patch.setattr(score, "unreachable_ids", None)  # calling it would raise
        assert "take a moment" in comparison._repr_html_() and "unreachable" not in repr(comparison)
    monkeypatch.setattr(score, "unreachable_ids", lambda tokenizer: range(4321))
    assert "<td>4,321</td>" in comparison.save(tmp_path / "report.html").read_text("utf-8")
