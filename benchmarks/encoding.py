"""A 100 MB file to ids. Each side starts with its tokenizer loaded, no word in its cache, and no text read."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import awkward  # noqa: F401 - gigatoken would import it while the clock runs
import gigatoken
import numpy as np
import tiktoken
import tokenizers
from tiktoken_ext.openai_public import r50k_pat_str

import lmexplore as lm
from benchmarks import texts
from benchmarks.row import Row
from benchmarks.timing import agree, race
from lmexplore.support.inner import inner
from tests.packages import installed

FILE_BYTES = 100_000_000
FAMILIES = {
    "Llama 3": lambda: installed("llama_models") / "llama3/tokenizer.model",
    "Qwen": lambda: installed("dashscope") / "resources/qwen.tiktoken",
    "Tekken": lambda: installed("mistral_common") / "data/tekken_240911.json",
    "SmolLM2": lambda: "HuggingFaceTB/SmolLM2-135M-Instruct",
    "Mistral's SentencePiece": lambda: installed("mistral_common") / "data/tokenizer.model.v1",
}
_BETWEEN_WORDS = re.compile(" (?<=[a-z] )(?=[a-z])")
_BATCH = 2048  # texts; all at once would take gigabytes

Job = Callable[[], np.ndarray]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "source.txt")
        path.write_bytes(texts.first(texts.source(), FILE_BYTES).encode())
        yield from _gpt2_rows(path)
        for name, source in FAMILIES.items():
            tokenizer = lm.load_tokenizer(source())
            (mine,), (ids,) = race(partial(_ours, tokenizer, path), rounds=3)
            (theirs,), (expected,) = race(partial(_tokenizers, tokenizer, path))
            agree(f"the ids of {name}", np.array_equal(ids, expected))
            note = f"Median of 3, and one run of theirs. The same {len(ids):,} ids."
            yield Row(f"The same with {name}", "`encode_batch_fast`", mine, theirs, 8, note)


def _gpt2_rows(path: Path) -> list[Row]:
    gpt2 = lm.load_tokenizer("gpt2")
    ways = (partial(way, gpt2, path) for way in (_ours, _gigatoken_on_file, _gigatoken_on_bytes))
    (mine, *fast), (ids, *others) = race(*ways, rounds=5)
    (slow,), (expected,) = race(partial(_tiktoken, gpt2, path))
    agree("the ids", all(np.array_equal(ids, each) for each in (expected, *others)))
    job, same = "A 100 MB file to GPT-2 ids in a `TokenDataset`", f"The same {len(ids):,} ids."
    return [
        Row(job, "gigatoken alone", mine, min(fast), 0.5, f"Median of 5, and the quicker of two ways. {same}"),
        Row(job, "tiktoken with threads", mine, slow, 8, f"Median of 5, and one run of theirs. {same}"),
    ]


def _ours(tokenizer: lm.Tokenizer, path: Path) -> Job:
    return lambda: lm.TokenDataset(lm.load_corpus(path), tokenizer).ids()


def _gigatoken_on_file(gpt2: lm.Tokenizer, path: Path) -> Job:
    engine = _gigatoken(gpt2)
    return lambda: engine.encode_files(path).layout.content.data.astype(np.uint16)


def _gigatoken_on_bytes(gpt2: lm.Tokenizer, path: Path) -> Job:
    engine = _gigatoken(gpt2)
    return lambda: engine.encode_batch([path.read_bytes()]).layout.content.data.astype(np.uint16)


def _gigatoken(gpt2: lm.Tokenizer) -> gigatoken.Tokenizer:
    return gigatoken.Tokenizer.from_json(inner(gpt2).spec.with_added_tokens([]).to_text())


def _tiktoken(gpt2: lm.Tokenizer, path: Path) -> Job:
    ranks = {piece: number for number, piece in enumerate(gpt2.vocab[:-1])}
    encoding = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})

    def job() -> np.ndarray:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            rows = threads.map(partial(encoding.encode_to_numpy, disallowed_special=()), _cut(path, 1 << 18))
            return np.concatenate([*rows]).astype(np.uint16)

    return job


def _tokenizers(tokenizer: lm.Tokenizer, path: Path) -> Job:
    engine = tokenizers.Tokenizer.from_str(inner(tokenizer).json)
    engine.encode_special_tokens = True

    def job() -> np.ndarray:
        parts, found = _cut(path, 512), []
        if inner(tokenizer).writes_first_space:
            parts[1:] = [part[1:] for part in parts[1:]]
        for at in range(0, len(parts), _BATCH):
            encodings = engine.encode_batch_fast(parts[at : at + _BATCH], add_special_tokens=False)
            found += [np.array(each.ids, np.uint32) for each in encodings]
        return np.concatenate(found)

    return job


def _cut(path: Path, size: int) -> list[str]:
    """The file's text in parts of at least this many characters, cut between words, for a peer's threads to share."""
    text, cuts = path.read_text("utf-8"), [0]
    while found := _BETWEEN_WORDS.search(text, cuts[-1] + size):
        cuts.append(found.start())
    return [text[low:high] for low, high in pairwise([*cuts, len(text)])]
