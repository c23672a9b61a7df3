"""Saved datasets, compressed files, archives, markers between documents, and lists of paths."""

import bz2
import gzip
import inspect
import json
import lzma
import pickle
import shutil
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.feather
import pytest
import zstandard

import lmexplore as lm
from lmexplore.corpus.formats import decoding
from lmexplore.corpus.sources import Doubt

pytestmark = pytest.mark.filterwarnings("error::lmexplore.corpus.sources.Doubt")

TEXTS = ["a b", "Zoë c", "d e", "f g"]
JSON_LINES = "".join(json.dumps({"body": text, "score": 1}) + "\n" for text in TEXTS).encode()
MARKER = "<|endoftext|>"


@pytest.fixture
def dataset():
    import datasets

    return datasets.Dataset.from_dict({"text": TEXTS, "label": [0, 1, 0, 1]})


def test_a_saved_dataset_gives_its_rows_and_not_its_metadata_or_caches(tmp_path, dataset):
    dataset.save_to_disk(tmp_path / "saved", num_shards=2)
    first = tmp_path / "saved/data-00000-of-00002.arrow"
    shutil.copy(first, tmp_path / "saved/cache-1.arrow")
    assert list(lm.load_corpus(tmp_path / "saved")) == TEXTS
    assert list(lm.load_corpus(first)) == TEXTS[:2]
    first.unlink()
    with pytest.raises(lm.Error, match=r"data-00000-of-00002\.arrow', which is not beside it"):
        lm.load_corpus(tmp_path / "saved")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_saved_dataset_dict_keeps_its_splits(tmp_path, dataset, zipped):
    import datasets

    rows = {"train": [0, 1], "validation": [2], "test": [3], "unsupervised": [0]}
    datasets.DatasetDict({name: dataset.select(each) for name, each in rows.items()}).save_to_disk(tmp_path / "saved")
    path = shutil.make_archive(tmp_path / "saved", "zip", tmp_path, "saved") if zipped else tmp_path / "saved"
    corpus = lm.load_corpus(path)
    splits = corpus.split()
    assert (splits.by, [*splits.train], [*splits.val], [*splits.test]) == (
        "published",
        TEXTS[:2],
        TEXTS[2:3],
        TEXTS[3:],
    )
    assert (list(corpus), corpus.skipped) == (TEXTS, {"other split": 1})


def test_feather(tmp_path):
    pyarrow.feather.write_feather(pyarrow.table({"n": range(4), "body": TEXTS}), tmp_path / "a.feather", chunksize=3)
    corpus = lm.load_corpus(tmp_path / "a.feather")
    assert (list(corpus), corpus.place(3)) == (TEXTS, "a.feather, row 4")


@pytest.mark.parametrize("fields", [None, "body"])
def test_a_reddit_dump_with_a_window_of_two_gigabytes(write, fields):
    frame = zstandard.ZstdCompressor().compressobj()  # of unknown size, so its sixth byte gives the window
    data = bytearray(frame.compress(JSON_LINES) + frame.flush())
    data[5] = (31 - 10) << 3
    assert zstandard.get_frame_parameters(data).window_size == 2**31
    assert list(lm.load_corpus(write("RC_2031-01.zst", bytes(data)), fields=fields)) == TEXTS


@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_bzip2_and_xz(write, suffix, compress):
    assert list(lm.load_corpus(write(f"a.jsonl.{suffix}", compress(JSON_LINES)))) == TEXTS
    assert list(lm.load_corpus(write(f"a.txt.{suffix}", compress(b"a") + compress(b"b")))) == ["ab"]
    with pytest.raises(lm.Error, match="cut short"):
        lm.load_corpus(write(f"b.jsonl.{suffix}", compress(JSON_LINES)[:-9]))


@pytest.mark.parametrize("archive_format", ["tar", "gztar", "bztar", "xztar"])
def test_a_tar_archive_reads_as_its_folder(write, tmp_path, archive_format):
    def archive():
        return Path(shutil.make_archive(tmp_path / "books", archive_format, tmp_path, "books"))

    write("books/en/a.txt", "one")
    write("books/de/b.txt.gz", gzip.compress(b"zwei"))
    corpus = lm.load_corpus(archive())
    assert {name: list(group) for name, group in corpus.groups.items()} == {"de": ["zwei"], "en": ["one"]}
    assert list(pickle.loads(pickle.dumps(corpus))) == ["zwei", "one"]
    write("books/en/a.txt", "changed")
    assert list(lm.load_corpus(archive())) == ["zwei", "changed"]
    path = archive()
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(lm.Error, match="cut short"):
        lm.load_corpus(path)


@pytest.mark.parametrize(
    ("saved", "named"), [("utf-32", "utf-32"), ("utf-32-le", "utf-32-le"), ("utf-32-be", "utf-32-be")]
)
def test_utf32(write, saved, named):
    path = write("folder/a.txt", "Zoë 🙂".encode(saved))
    assert list(lm.load_corpus(path, encoding=named)) == list(lm.load_corpus(path.parent, encoding=named)) == ["Zoë 🙂"]


def test_a_folder_reads_a_newer_format_only_if_it_is_chosen_or_alone(write, tmp_path):
    write("folder/b.txt.xz", lzma.compress(b"packed"))
    assert list(lm.load_corpus(tmp_path / "folder")) == ["packed"]
    write("folder/a.txt", "plain")
    write("folder/c.xlsx", b"PK\3\4")
    corpus = lm.load_corpus(tmp_path / "folder")
    assert (list(corpus), corpus.skipped) == (["plain"], {"binary file": 2})
    assert list(lm.load_corpus(tmp_path / "folder", files=["*.txt", "*.xz"])) == ["plain", "packed"]


@pytest.mark.parametrize("chunk", [4, 9, 1 << 20])
@pytest.mark.parametrize("between", [MARKER, f"\n{MARKER}\n", f"\r\n{MARKER}\r\n\r\n", f"{MARKER}\n{MARKER}"])
def test_split_at_gives_the_stories_between_markers(write, monkeypatch, between, chunk):
    monkeypatch.setattr(decoding, "READ_BYTES", chunk)
    stories = ["Once upon a time.\n\nThe end.", "A <| fox.", "Zoë ran."]
    corpus = lm.load_corpus(write("a.txt", between.join([*stories, ""])), split_at=MARKER)
    assert list(corpus) == stories
    assert corpus.place(1) == f"a.txt, line {3 + between.count(chr(10))}"


def test_separator_points_to_split_at_and_a_marker_that_is_not_there_gets_a_warning(write):
    path = write("a.txt", f"one{MARKER}two")
    with pytest.raises(lm.Error, match="give split_at="):
        lm.load_corpus(path, separator=MARKER)
    with pytest.warns(Doubt, match="divides no file"):
        lm.load_corpus(path, split_at="<eos>")


@pytest.mark.parametrize(
    "call",
    [
        lm.load_corpus,
        lambda names: lm.load_corpus({"a": names}),
        lambda names: lm.train_tokenizer(names, "char"),
        lambda names: lm.tokenizer_from_merges([]).extend(names, add=1),
        lambda names: lm.compare(lm.tokenizer_from_merges([]), names),
        lambda names: lm.compare(lm.tokenizer_from_merges([]), {"a": names}),
        lambda names: lm.TokenDataset(names, lm.tokenizer_from_merges([])),
    ],
)
def test_whatever_takes_a_corpus_warns_once_of_a_list_of_file_names(write, call):
    with pytest.warns(Doubt, match="lm.load_corpus") as caught:
        call([str(write("a.txt", "one"))])
    assert [each.filename for each in caught] == [__file__]


def test_in_a_list_a_path_is_read_and_a_str_is_text(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [write(name, content).name for name, content in [("b.txt", "one"), ("a.jsonl", JSON_LINES)]]
    with pytest.warns(Doubt, match="pathlib.Path"):
        assert list(lm.load_corpus(names)) == names
    corpus = lm.load_corpus([Path(name) for name in names])
    assert (list(corpus), corpus.place(2)) == (["one", *TEXTS], "a.jsonl, line 2")
    assert list(lm.load_corpus(["b.txt", Path("b.txt")])) == ["b.txt", "one"]
    with pytest.raises(lm.Error, match=r"no file or folder 'c\.txt'"):
        lm.load_corpus([Path("b.txt"), Path("c.txt")])


ARRAYS = [np.array(each) for each in (1, "text", [], [1, 2], ["text", "n"], [["text", "n"]] * 2, [0.1, 0.2])]


@pytest.mark.parametrize("array", ARRAYS, ids=repr)
def test_an_array_as_any_argument_gives_a_result_or_an_error_of_ours(write, array):
    path = write("a.csv", "text,n\n" + "a b,1\n" * 30)
    corpus = lm.load_corpus(path)
    calls = [(lm.load_corpus, {"source": path}), (corpus.split, {})]
    raw = []
    for function, given in calls:
        for name in inspect.signature(function).parameters:
            try:
                function(**{**given, name: array})
            except lm.Error:
                pass
            except Exception as error:
                raw.append((name, error))
    assert not raw


def test_arrays_of_documents_and_of_names_work_as_lists_do(write):
    corpus = lm.load_corpus(np.array(TEXTS), max_documents=np.int64(3))
    assert list(corpus) == TEXTS[:3]
    assert len(corpus.split(val=np.float32(0.34), by=np.str_("document"), seed=np.int64(1)).val) == 1
    assert list(lm.load_corpus(write("a.csv", "q,a\nx,y\n"), fields=np.array(["a", "q"]), header=np.int64(1))) == [
        "y\nx"
    ]
