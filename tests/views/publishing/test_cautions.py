"""What a published table or figure warns of, and the range that its axes cover."""

import csv

import pytest

import lmexplore as lm

TEXTS = {
    "en": ["the cat sat on the mat"] * 9,
    "ja": ["図書館は朝九時に開きます。子どもたちは窓のそばで物語を読みます。"] * 9,
}
UNSPACED = "Words are counted between spaces, which are rare in ja, so tokens per word mean little there."


def test_parity_warns_of_training_text(prose, trained, tmp_path):
    texts = {"en": list(prose.train), "xx": [each[::-1] for each in prose.train]}
    both = lm.train_tokenizer(texts, "bpe", 300, name="both")
    parity = lm.parity([trained["bpe"], both, trained["byte"]], texts)
    table = parity.save(tmp_path / "p.md", intervals=False).read_text()
    for shown in (table, parity.verdict, parity._repr_html_()):
        assert "bpe-800 was trained on about 100% of the text in en, which flatters its figures." in shown
        assert "both was trained on about 100% of this text" in shown and shown.count("flatters") == 2
    assert "flatters" not in lm.parity(trained["bpe"], TEXTS).verdict


def test_tokens_per_word_get_a_note_where_words_are_not_spaced(trained, tmp_path):
    bpe, keywords = trained["bpe"], {"metric": "tokens_per_word", "intervals": False}
    report, parity, curve = lm.compare(bpe, TEXTS), lm.parity(bpe, TEXTS), lm.vocab_curve(bpe, TEXTS)
    for result in (report, parity, curve):
        for by in ("group", None):
            assert UNSPACED in result.save(tmp_path / "t.md", by=by, **keywords).read_text()
        assert "spaces" not in result.save(tmp_path / "t.md").read_text()
    assert "spaces" not in report.groups["en"].save(tmp_path / "t.md", **keywords).read_text()
    for result in (report, parity):
        english, _ = result.plot(by="group", **keywords).axes
        assert english.get_xlim()[1] < 2 * report.groups["en"][0].tokens_per_word
    assert curve.plot(by="group", **keywords).axes[0].get_yscale() == "log"
    assert report.groups["ja"].plot(**keywords).axes[0].get_xlim()[1] > report.groups["ja"][0].tokens_per_word


def test_no_axis_of_savings_is_labelled_beyond_all(trained):
    texts = {name: ["a" * 64] for name in "abc"}
    eights = lm.tokenizer_from_merges([("a", "a"), ("aa", "aa"), ("aaaa", "aaaa")])
    figure = lm.compare([trained["byte"], eights], texts).plot(metric="saving", by="group")
    for axes in figure.axes:
        assert 0 in axes.get_xticks() and axes.get_xticks().max() <= 1 and len(axes.get_xticks()) > 1
        assert axes.spines["bottom"].get_bounds()[1] == 1 < axes.get_xlim()[1]


def test_an_extension_runs_over_its_added_tokens(prose, trained, tmp_path):
    base = trained["bpe"]
    wider, text = base.extend(prose.train, 100), {"a": prose.val[:1], "b": prose.val[1:2]}
    curve = lm.vocab_curve(wider, text)
    for figure in (curve.plot(), curve.plot(metric="tokens"), curve.plot(by="group")):
        (axes,) = figure.axes
        assert axes.get_xlabel() == "Tokens added" and axes.lines[0].get_xdata()[[0, -1]].tolist() == [0, 100]
    with curve.save(tmp_path / "c.csv", metric="tokens").open(encoding="utf-8-sig") as file:
        tokens = {int(row["vocab_size"]) - 800: float(row["value"]) for row in csv.DictReader(file)}
    assert list(tokens) == [0, 4, 8, 16, 32, 64, 100]
    assert [tokens[0], tokens[100]] == pytest.approx([each.tokens for each in lm.compare([base, wider], text)])
    assert "864" in repr(curve) and "864" in curve._repr_html_() and curve.sizes[0] < 300
    assert curve.plot(lm.vocab_curve(base, text)).axes[0].get_xlabel() == "Vocabulary size"
