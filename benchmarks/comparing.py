"""`compare` of six tokenizers on 50 MB, beside merely encoding and decoding with each."""

import tokenizers

import lmexplore as lm
from benchmarks import texts
from benchmarks.row import Row
from benchmarks.timing import agree, race
from lmexplore.support.inner import inner

_BATCH = 100  # documents; all at once would take gigabytes


def rows() -> list[Row]:
    documents = texts.documents(texts.mixed(50_000_000))
    six = [lm.train_tokenizer(documents[::25], kind, 8192) for kind in ("bpe", "wordpiece", "unigram")]
    six += lm.train_tokenizer(documents[:1], "byte"), lm.load_tokenizer("gpt2"), lm.load_tokenizer("cl100k")
    engines = [tokenizers.Tokenizer.from_str(inner(each).json) for each in six]

    def ours() -> list[tuple[int, bool]]:
        return [(score.tokens, score.lossless) for score in lm.compare(six, documents)]

    (mine, theirs), (scores, expected) = race(
        lambda: ours, lambda: lambda: [_both(each, documents) for each in engines]
    )
    agree(f"{scores} and {expected}", scores == expected)
    job, beside = "`compare` of six tokenizers on 50 MB", "`encode_batch_fast` and `decode_batch`"
    return [Row(job, beside, mine, theirs, 12, "One run. The same counts, and the same verdicts on the round trip.")]


def _both(engine: tokenizers.Tokenizer, documents: list[str]) -> tuple[int, bool]:
    engine.encode_special_tokens = True
    tokens, lossless = 0, True
    for at in range(0, len(documents), _BATCH):
        batch = documents[at : at + _BATCH]
        ids = [each.ids for each in engine.encode_batch_fast(batch, add_special_tokens=False)]
        tokens += sum(map(len, ids))
        lossless &= engine.decode_batch(ids, skip_special_tokens=False) == batch
    return tokens, lossless
