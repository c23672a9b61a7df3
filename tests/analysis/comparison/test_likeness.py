import json

from bs4 import BeautifulSoup

import lmexplore as lm
from lmexplore.analysis.comparison.likeness import differences


def test_every_table_says_what_is_unlike(trained, prose, tmp_path):
    other = lm.train_tokenizer(prose.train[:5], "bpe", 400, pattern="gpt2", name="other")
    report = lm.compare([trained["bpe"], other, trained["byte"]], prose.val)
    ways = "pattern, size, training text"
    rows = BeautifulSoup(report._repr_html_(), "html.parser").select(".lmx-scores tr")
    assert [row.select("th, td")[2].text for row in rows] == ["Differs from bpe-800 in", "", ways, "algorithm"]
    assert next(line for line in repr(report).splitlines() if line.startswith("other ")).endswith(ways)
    for name in ("table.md", "table.tex", "table.csv"):
        assert ways in report.save(tmp_path / name, metric="tokens").read_text("utf-8")
    unlike = json.loads(report.save(tmp_path / "report.json").read_bytes())["unlike"]
    assert (unlike["reference"], unlike["differences"]["other"]) == ("bpe-800", ways.split(", "))


def test_there_is_no_column_if_only_the_algorithms_differ(trained, prose):
    report = lm.compare([trained["bpe"], trained["unigram"], trained["byte"]], prose.val)
    assert "iffers from" not in report._repr_html_() + repr(report)


def test_a_pretrained_tokenizer_shares_its_training_text_only_with_itself(gpt2, trained):
    assert differences(gpt2, gpt2.resize(1024)) == ["size"]
    assert differences(gpt2, lm.load_tokenizer(gpt2, name="copy")) == []
    assert differences(gpt2, trained["unigram"]) == ["pattern", "size", "training text"]
