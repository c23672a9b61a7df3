"""Conversations to ids and masks, beside transformers; and the plan for packing a million documents."""

import json
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np
import transformers

import lmexplore as lm
from benchmarks.row import Row
from benchmarks.timing import agree, race

CHATS, DOCUMENTS, ROUNDS = 20_000, 1_000_000, 3
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MARKED = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.role == 'assistant' %}{% generation %}{{ m.content }}"
    "<|im_end|>{% endgeneration %}{% else %}{{ m.content }}<|im_end|>{% endif %}{{ '\n' }}{% endfor %}"
)
UNMARKED = MARKED.replace("{% generation %}", "").replace("{% endgeneration %}", "")


def rows() -> Iterator[Row]:
    tokenizer, theirs = lm.load_tokenizer(MODEL), transformers.PreTrainedTokenizerFast.from_pretrained(MODEL)
    chats = list(islice(_chats(), CHATS))
    corpus = lm.load_corpus([{"messages": each} for each in chats], chat=True)
    ways = [partial(lm.TokenDataset, corpus, tokenizer, each, read_specials=True) for each in (MARKED, UNMARKED)]
    ways.append(partial(theirs.apply_chat_template, chats, chat_template=MARKED, return_assistant_tokens_mask=True))
    (*ours, peer), (*datasets, expected) = race(*(partial(partial, way) for way in ways), rounds=ROUNDS)
    for data, seconds, kind in zip(datasets, ours, ("marked", "unmarked"), strict=True):
        agree("ids", data.ids().tolist() == list(chain.from_iterable(expected["input_ids"])))
        agree("masks", data.lengths().supervised.tolist() == list(map(sum, expected["assistant_masks"])))
        note = f"Median of {ROUNDS}. The same {len(data.ids()):,} ids, and as many learnt in each chat."
        yield Row(f"{CHATS:,} chats to ids and masks, {kind} template", "transformers, marked", seconds, peer, 2, note)

    small, large = (_peak_bytes(tokenizer, n) for n in (2 * CHATS, 8 * CHATS))
    note = f"Python's and numpy's allocations, from a file: {small / 1e6:.0f} MB and {large / 1e6:.0f} MB."
    yield Row(f"{8 * CHATS:,} chats over {2 * CHATS:,}: peak memory", "", large / small, None, 1.25, note, "times")

    sizes = np.random.default_rng(0).lognormal(3, 0.8, DOCUMENTS).astype(int) + 1
    data = lm.TokenDataset(["a" * n for n in sizes], lm.train_tokenizer(["a"], "byte"))
    pack = partial(data.loader, "train", 8, 512, "packed", device="cpu", truncate=True)
    (seconds,), (loader,) = race(lambda: pack, rounds=ROUNDS)
    note = f"Median of {ROUNDS}. Rows of 512, {loader.padding:.2%} padding."
    yield Row("Planning the packed rows of a million documents", "", seconds, None, 3, note)


def _chats() -> Iterator[list[dict[str, str]]]:
    """Two exchanges each, whose turns are the paragraphs of the built-in corpus."""
    paragraphs = cycle(each for text in lm.load_corpus("python-docs") for each in text.split("\n\n") if each.strip())
    while True:
        yield [{"role": role, "content": next(paragraphs).strip()} for role in ("user", "assistant") * 2]


def _peak_bytes(tokenizer: lm.Tokenizer, n_chats: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chats.jsonl")
        with path.open("w") as file:
            file.writelines(json.dumps({"messages": each}) + "\n" for each in islice(_chats(), n_chats))
        tracemalloc.start()
        lm.TokenDataset(lm.load_corpus(path, chat=True), tokenizer, MARKED, read_specials=False)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return peak
