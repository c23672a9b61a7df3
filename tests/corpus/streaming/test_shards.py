"""Reading a file from a seek point, and dividing it among workers. The oracle is the same corpus read from the top."""

import csv
import gzip
import json
import pickle
import random

import datasets
import pyarrow
import pyarrow.parquet
import pytest

import lmexplore as lm
from lmexplore.corpus import origin, reading
from lmexplore.corpus.formats import data_file, dataframes, decoding
from lmexplore.corpus.sources import Seek, SourcePiece
from lmexplore.corpus.streaming import blocks, shards
from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.support.inner import inner

WORDS = ["cat", "naïve", "日本語", "🦓", "x" * 40, " ", " ", " ", "\n", "\n\n", "\r\n", ",", '"', "\ufeff", "{", "["]


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    for module, name, value in [
        (origin, "HELD_BYTES", 0),
        (decoding, "READ_BYTES", 97),
        (dataframes, "_SEEK_ROWS", 7),
        (reading, "PIECE_CHARS", 150),
        (blocks, "BLOCK_CHARS", 32),
        (blocks, "_REACH", 16),
        (shards, "LEAST_CHARS", 400),
        (shards, "SENT_CHARS", 400),
    ]:
        monkeypatch.setattr(module, name, value)


def made(form, folder, seed):
    rng = random.Random(seed)
    texts = ["a" + "".join(rng.choices(WORDS, k=rng.choice([0, 3, 9, 20]) if n % 50 else 300)) for n in range(150)]
    rows, path, options = [{"text": text} for text in texts], folder / f"data.{form}", {}
    if form in ("file", "line", "paragraph", "utf-16", "gz"):
        data = "\n\n".join(texts).encode("utf-16" if form == "utf-16" else "utf-8-sig")
        path.write_bytes(gzip.compress(data) if form == "gz" else data)
        options = {"documents": form} if form in ("line", "paragraph") else {}
    elif form == "jsonl":
        lines = (json.dumps(row, ensure_ascii=False, indent=rng.choice([None, None, 1])) for row in rows)
        path.write_text("".join(line + rng.choice(["\n", "\r\n", "\n\n"]) for line in lines), "utf-8", newline="")
    elif form == "json":
        path.write_text(json.dumps(rows, indent=1))
    elif form == "csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    elif form == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, row_group_size=3)
    elif form == "dataset":
        datasets.Dataset.from_list(rows).save_to_disk(path)
        return lm.load_corpus(datasets.load_from_disk(path))
    elif form == "folder":
        path.mkdir()
        for number, text in enumerate(texts):
            (path / f"{number}.txt").write_bytes(text.encode())
    elif form == "dict":
        return lm.load_corpus({name: made(name, folder, seed) for name in ("file", "csv")})
    else:
        return lm.load_corpus([*texts, "", "", *texts[:3], ""])
    return lm.load_corpus(path, **options)


def text_of(items):
    return "".join(item.text for item in items if isinstance(item, SourcePiece))


SEEKABLE = ["file", "line", "paragraph", "jsonl", "csv", "parquet", "dataset", "folder", "dict"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", [*SEEKABLE, "utf-16", "gz", "json", "memory"])
def test_shards_make_up_the_corpus(form, seed, tmp_path):
    corpus = made(form, tmp_path, seed)
    expected = "".join(text_of(source.read()) for source in inner(corpus).origin.sources)
    assert "".join(corpus) == expected
    splits = corpus.split(0.3, 0.2, by="position")
    assert "".join([*splits.train, *splits.val, *splits.test]) == expected
    assert splits.val.n_bytes == len("".join(splits.val).encode())
    dealt = [corpus.split(0.4, by="document", seed=seed).val] if len(corpus) > 20 else []
    for view in (corpus, splits.val, splits.test, *dealt):
        whole = list(blocks.blocks(inner(view).pieces()))
        for safe in Cut:
            sent = pickle.loads(pickle.dumps(list(shards.shards(inner(view), safe))))
            found = [list(blocks.blocks(shard.pieces)) for shard in sent]
            assert [(b.text, b.document, b.offset, b.ends) for shard in found for b in shard] == [
                (b.text, b.document, b.offset, b.ends) for b in whole
            ]
            assert [sum(len(b.text) for b in shard) for shard in found] == [shard.n_chars for shard in sent]
            grades = {block[1:3]: block.cut for block in whole}
            assert all(grades[shard[-1][1:3]] >= safe for shard in found)
    assert (len(list(shards.shards(inner(corpus), Cut.WORD))) > 3) == (form in (*SEEKABLE, "memory"))


@pytest.mark.parametrize("form", ["file", "line", "paragraph", "jsonl", "csv"])
def test_a_worker_is_sent_no_text_and_reads_only_its_own(form, tmp_path, monkeypatch):
    corpus = made(form, tmp_path, 0)
    shard = list(shards.shards(inner(corpus), Cut.WORD))[-1]
    assert b"xxxxxxxx" not in pickle.dumps(shard)
    positions, read = [], data_file._read_to_line_end
    monkeypatch.setattr(data_file, "_read_to_line_end", lambda file, n: positions.append(file.tell()) or read(file, n))
    assert list(shard.pieces)
    size = inner(corpus).origin.size
    assert positions and not [
        position for position in positions if 0.3 * size < position < 0.6 * size
    ]  # a table's head is read too


@pytest.mark.parametrize("form", [form for form in SEEKABLE if form != "folder"])
def test_reading_from_a_seek_gives_all_that_follows_it(form, tmp_path):
    source = inner(made(form, tmp_path, 1)).origin.sources[0]
    items = list(source.read())
    seeks = {n: item.position for n, item in enumerate(items) if isinstance(item, Seek)}
    assert seeks and all(text_of(source.read(position)) == text_of(items[n:]) for n, position in seeks.items())
    assert {type(item.text) for item in items if isinstance(item, SourcePiece)} == {str}


def test_any_document_is_found_from_its_nearest_seek_point(tmp_path):
    for form in SEEKABLE:
        corpus = made(form, tmp_path, 5)
        assert [corpus[n] for n in reversed(range(len(corpus)))][::-1] == list(corpus)
