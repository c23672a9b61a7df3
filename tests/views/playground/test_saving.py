"""What saving a page does and refuses. What the pages do is tested in tests/browser/playground."""

import pytest

import lmexplore as lm
from lmexplore.views.playground import player


def test_a_page_needs_a_name_that_a_browser_opens(trained, tmp_path):
    for value in (lm.show_tokens("a", trained["byte"]), lm.replay_merges({"ab": 1})):
        with pytest.raises(lm.Error, match=r"notes\.txt is not the name of a web page\. End it in \.html"):
            value.save(tmp_path / "notes.txt")
    assert not any(tmp_path.iterdir())


def test_saving_warns_of_each_tokenizer_that_the_page_cannot_run(trained, tmp_path):
    odd = [lm.train_tokenizer(["hello"] * 2, "bpe", 260, pattern=r"(\w)\1|\w+", name=name) for name in "ab"]
    with pytest.warns(UserWarning, match=r"run 'a': .*back-reference.*run 'b': .*only the saved text") as caught:
        assert lm.show_tokens("hi", [*odd, trained["byte"]]).save(tmp_path / "page.html").is_file()
    assert [each.filename for each in caught] == [__file__] and "byte" not in str(caught[0].message)


def test_a_replay_with_no_merge_or_too_many_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(player, "MOST_SAVED_STEPS", 2)
    with pytest.raises(lm.Error, match="no pair to merge"):
        lm.replay_merges({"a": 1}).save(tmp_path / "bpe.html")
    with pytest.raises(lm.Error, match=r"has 3 merges.*steps=2 or fewer"):
        lm.replay_merges({"abcd": 1}).save(tmp_path / "bpe.html")
    assert lm.replay_merges({"abcd": 1}, steps=2).save(tmp_path / "bpe.html").is_file()


@pytest.mark.slow
def test_gpt2_and_three_trained_tokenizers_fit_in_one_small_file(gpt2, shakespeare, tmp_path):
    trained = [lm.train_tokenizer(shakespeare, kind, 4096) for kind in ("bpe", "wordpiece", "unigram")]
    view = lm.show_tokens(shakespeare[0][:20_000], [gpt2, *trained])
    page = view.save(tmp_path / "a.html").read_bytes()
    assert len(page) < 1_500_000 and b"This page cannot run it: i" not in page.partition(b'<script type="module"')[0]
    assert view.save(tmp_path / "b.html").read_bytes() == page
