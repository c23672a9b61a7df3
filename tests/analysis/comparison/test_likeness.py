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
    assert "training text" in differences(gpt2, lm.train_tokenizer(["1 2"], "bpe", 259))
    assert differences(gpt2, trained["unigram"]) == ["pattern", "size", "training text"]


def test_each_choice_of_design_is_told_by_its_own_name(trained, prose):
    bpe, texts = trained["bpe"], {"a": list(prose.train)[:4], "b": list(prose.train)[4:8]}
    for settings, word in [({"digits": 1}, "digits"), ({"superwords": 0.2}, "superwords")]:
        assert differences(bpe, lm.train_tokenizer(prose.train, "bpe", 800, **settings)) == [word]
    plain, balanced = (lm.train_tokenizer(texts, "bpe", 300, balance_groups=each) for each in (False, True))
    assert differences(plain, balanced) == ["balance"]
    other = lm.train_tokenizer(prose.train, "unigram", 800, trainer="sentencepiece")
    assert differences(trained["unigram"], other) == ["trainer"]
    wider, smaller = bpe.extend(prose.val, add=20), bpe.prune(prose.val, vocab_size=400)
    assert (differences(bpe, wider), differences(smaller, bpe)) == (["extension"], ["pruning"])
    assert differences(wider, smaller) == ["size", "extension", "pruning"]


def test_an_edited_tokenizer_differs_in_its_base_from_any_but_that_base_and_its_other_edits(gpt2, prose):
    new = lm.train_tokenizer(prose.val, "bpe", 300, pattern="gpt2", digits=1)
    wider = gpt2.extend(prose.val, add=5)
    assert differences(wider, new) == differences(new, wider) == ["size", "base", "extension"]
    namesake = lm.load_tokenizer(gpt2.resize(1000), name="gpt2")
    assert differences(wider, namesake.extend(prose.val, add=5)) == ["size", "base"]
