import csv
import io
import re
import warnings
from xml.etree import ElementTree

import mistune
import pytest
from bs4 import BeautifulSoup
from matplotlib.image import imread

import lmexplore as lm
from lmexplore import cli
from lmexplore.analysis.comparison.estimates import METRICS
from lmexplore.views.publishing import latex, lettering

NAMES = ["a|b *c* _d_ `e`", "$x^$ <b>&amp; [f](g) ~~h~~", "=1+1", r"1. 50% #1 {\bad} --", "http://a.b www.c.d"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def report(trained, prose):
    """Neither the tokenizers nor the groups are in order of rank or of name."""
    texts = {"z_text": list(prose.train), "a_text": ["the zebra 🦓 ran"]}
    return lm.compare([trained[kind] for kind in ("word", "byte", "bpe")], texts)


@pytest.fixture(scope="module")
def awkward(trained):
    return lm.compare(
        [lm.load_tokenizer(trained["byte"], name=name) for name in NAMES], {name: ["a"] for name in NAMES}
    )


def from_markdown(path):
    page = BeautifulSoup(
        mistune.create_markdown(plugins=["table", "strikethrough", "url"])(path.read_text("utf-8")), "html.parser"
    )
    return [[cell.text.strip() for cell in row.select("th, td")] for row in page.select("tr")], page


def from_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_a_table_by_group_has_the_scores_in_the_order_given(report):
    (headings, *rows), page = from_markdown(report.save("t.md", by="group"))
    assert headings == ["Tokenizer", "z_text", "a_text", "Whole text"]
    assert [row[0] for row in rows] == [score.name for score in report]
    for score, row in zip(report.groups["z_text"], rows, strict=True):
        value, mark, low, high = re.fullmatch(r"([\d.]+)(†?) \[(.+), (.+)\]", row[1]).groups()
        assert value == f"{score.bytes_per_token:.2f}" and float(low) <= float(value) <= float(high)
        assert bool(mark) != score.lossless
    assert [each.find_parent("tr").td.text.strip() for each in page.select("strong")] == ["bpe-800"] * 3
    assert "Some intervals are missing" in page.text and "trained on about 100%" in page.text
    assert "[" not in report.save("t.md", by="group", intervals=False).read_text("utf-8")


def test_every_metric_is_saved_unrounded(report):
    rows = {
        row["metric"]: row for row in from_csv(report.save("t.csv", metric=METRICS)) if row["tokenizer"] == "bpe-800"
    }
    saving, gap = rows.pop("saving"), report.difference("bpe-800", "byte")
    assert [float(saving[key]) for key in ("value", "low", "high")] == [gap.saving, gap.low, gap.high]
    assert {key: float(row["value"]) for key, row in rows.items()} == {
        key: getattr(report[2], key) for key in METRICS[:-1]
    }
    _, byte, bpe = from_csv(report.save("t.csv", metric="saving", baseline="bpe-800"))
    assert (float(byte["value"]), bpe["value"]) == (report.difference("byte", "bpe-800").saving, "")


def test_the_whole_csv_report_keeps_its_columns_in_their_places(report):
    columns = list(from_csv(report.save("t.csv"))[0])
    assert columns[14:17] == ["lossless", "group", "best"] and columns[-2:] == ["number_consistency", "unreachable"]


def test_a_figure_has_a_panel_for_each_group_and_a_bar_for_each_tokenizer(report):
    figure = report.plot(metric="tokens_per_word", by="group")
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == [score.name for score in report]
    for axes, (name, group) in zip(figure.axes, report.groups.items(), strict=True):
        assert axes.get_title("left") == name
        assert [bar.get_width() for bar in axes.patches] == [score.tokens_per_word for score in group]
        assert [bool(bar.get_hatch()) for bar in axes.patches] == [not score.lossless for score in group]
    rows = [
        row for row in from_csv(report.save("t.csv", metric="tokens_per_word", by="group")) if row["group"] == "z_text"
    ]
    whiskers = [list(line.get_xdata()) for line in figure.axes[0].lines if line.get_marker() == "|"]
    assert whiskers == [[float(row["low"]), float(row["high"])] for row in rows]


def test_figures_are_real_files(report):
    assert imread(report.save("f.png")).shape[1] == 6.5 * 300
    assert b"/Type3" not in report.save("f.pdf").read_bytes()
    assert report.save("f.svg").read_bytes() == report.save("again.SVG").read_bytes()


def test_names_stay_text(awkward):
    (headings, *rows), page = from_markdown(awkward.save("t.md", by="group"))
    assert headings[1:-1] == [row[0] for row in rows] == NAMES and not page.select("td *, th *")
    assert {row["group"] for row in from_csv(awkward.save("t.csv", by="group"))} >= {"'=1+1", NAMES[0]}
    assert set(ElementTree.parse(awkward.save("f.svg")).getroot().itertext()) >= set(NAMES)
    source = awkward.save("t.tex", by="group").read_text("utf-8")
    assert r"1. 50\% \#1 \{\textbackslash{}bad\} -{}- &" in source
    assert r"\$x\textasciicircum{}\$ \textless{}b\textgreater{}\&amp; {[}f{]}(g)" in source


def test_a_wide_or_long_latex_table_is_set_in_parts_that_lose_nothing(trained):
    report = lm.compare([trained["byte"], trained["bpe"]], {f"group{n}": ["the " * (n + 1)] for n in range(90)})
    source = report.save("t.tex", by="group", metric="tokens").read_text("utf-8")
    assert re.findall(r"group\d+", source) == list(report.groups) and source.count(r"\begin{table}") > 1
    for aligns, body in re.findall(r"\\begin\{tabular\}\{(\w+)\}\n(.*?)\\bottomrule", source, re.DOTALL):
        assert {line.count("&") for line in body.splitlines() if "&" in line} == {len(aligns) - 1} and len(aligns) < 12
    assert len(report.plot(by="group").axes) == 2  # a panel for each tokenizer


def test_what_another_script_needs_is_said(trained):
    report = lm.compare(trained["byte"], {"हिन्दी": ["a"]})
    with pytest.warns(UserWarning, match="ह .* LuaLaTeX") as caught:
        assert "% The table holds" in report.save("t.tex", by="group").read_text("utf-8")
    assert caught[0].filename == __file__
    assert latex.needs("Rényi, Čeština, Straße") is None and latex.needs("Việt") and latex.needs("þ")


def test_a_missing_font_is_said_once_and_not_for_svg(trained, monkeypatch):
    monkeypatch.setattr(lettering, "_font_for", lambda char: None if char == "ह" else "DejaVu Sans")
    report = lm.compare(trained["byte"], {"ह": ["a"]})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        report.save("f.svg", by="group"), report.save("f.png", by="group")
    assert [str(each.message)[:35] for each in caught] == ["No font that matplotlib knows has ह"]


def test_a_curve_lists_what_each_size_gives(trained, report):
    curve, smaller = lm.vocab_curve(trained["bpe"], report.corpus), trained["bpe"].resize(512)
    for intervals in (True, False):
        rows = from_csv(curve.save("c.csv", by="group", metric="tokens", intervals=intervals))
        assert [(row["vocab_size"], row["group"]) for row in rows[:3]] == [
            ("259", "z_text"),
            ("259", "a_text"),
            ("512", "z_text"),
        ]
        assert int(rows[2]["value"]) == sum(len(smaller.encode(text)) for text in report.groups["z_text"].corpus)
        assert bool(rows[2].get("low")) == intervals
    (headings, *rows), _ = from_markdown(curve.save("c.md", lm.vocab_curve(trained["bpe"].resize(400), report.corpus)))
    assert headings == ["Vocabulary", "bpe-800", "bpe-400"]
    assert [(row[0], bool(row[1]), bool(row[2])) for row in rows] == [
        ("259", True, True),
        ("400", False, True),
        ("512", True, False),
        ("800", True, False),
    ]
    axes = curve.plot(metric="entropy", by="group").axes[0]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["z_text", "a_text"]
    assert axes.lines[0].get_ydata()[-1] == report.groups["z_text"][2].entropy


def test_parity_gives_its_ratios_in_the_order_given(trained):
    parity = lm.parity([trained["word"], trained["byte"]], {"ru": ["слово"], "en": ["word"], "de": ["Wort!"]})
    (headings, word, byte), page = from_markdown(parity.save("p.md"))
    assert (headings, byte) == (["Tokenizer", "ru", "de"], ["byte", "2.50", "1.25"]) and word[1].endswith("†")
    assert "as many lines or documents" in page.text
    assert [row["value"] for row in from_csv(parity.save("p.csv", metric="tokens"))[3:]] == ["10", "4", "5"]
    assert [bar.get_x() + bar.get_width() for bar in parity.plot().axes[0].patches][1] == 2.5


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("t.docx", {}, "End its name in .md, .tex"),
        ("t.md", {"metric": "bytes"}, "is not one of 'vocab_size'"),
        ("t.md", {"metric": []}, "is empty"),
        ("t.md", {"by": "groups"}, "Did you mean 'group'"),
        ("t.md", {"by": "group", "metric": ["tokens", "entropy"]}, "room for one metric"),
        ("t.md", {"baseline": 0}, "loses text"),
        ("t.html", {"by": "group"}, "nothing to choose"),
    ],
)
def test_what_cannot_be_saved_is_refused(report, tmp_path, name, keywords, message):
    with pytest.raises(lm.Error, match=message):
        report.save(name, **keywords)
    assert not any(tmp_path.iterdir())


def test_a_curve_lists_where_an_extension_starts(trained, prose):
    curve = lm.vocab_curve(trained["bpe"].extend(prose.val, add=5), prose.val)
    rows = from_csv(curve.save("c.csv", metric="tokens", intervals=False))
    assert [row["vocab_size"] for row in rows] == ["800", "801", "802", "804", "805"]


def test_the_command_writes_each_file_that_save_does(tmp_path, trained):
    for name, text in {"en": "the cat", "ru": "слово"}.items():
        (tmp_path / "texts" / name).mkdir(parents=True)
        (tmp_path / "texts" / name / "a.txt").write_text(text, "utf-8")
    flags = ["--all", "-t", str(trained["bpe"].save("bpe.json")), "--metric", "tokens", "--per-group", "--no-intervals"]
    assert cli.main(["compare", "texts", *flags, "-o", "t.tex", "-o", "t.svg"]) == 0
    report = lm.compare(trained["bpe"], lm.load_corpus("texts"))
    for name in ("t.tex", "t.svg"):
        expected = report.save(f"expected-{name}", metric="tokens", by="group", intervals=False)
        assert (tmp_path / name).read_bytes() == expected.read_bytes()
