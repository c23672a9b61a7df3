"""What `extend` and `prune` share: which tokenizers they take, and the record of what they did."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lmexplore.corpus.corpus import Corpus
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.shards import one_shard
from lmexplore.support.errors import Error, quote
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report
from lmexplore.tokenization import fingerprint
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines.bulk import encode_shard
from lmexplore.tokenization.spec.metadata import Training

MOST_GROUPS = 100  # With more, only the whole corpus's counts are recorded.
_WHY_NOT = {
    "wordpiece": "WordPiece takes the longest match, so one entry more or less can move every later cut in a word",
    "unigram": "Unigram's scores are fitted together, so one entry more or less would change what the others should be",
}


def why_not_editable(tokenizer: Backend) -> str | None:
    if tokenizer.kind != "bpe":
        return _WHY_NOT.get(tokenizer.kind, f"a {tokenizer.kind} tokenizer has no merges")
    if mark := tokenizer.vocabulary.prefix or tokenizer.vocabulary.suffix:
        return f"it marks places in a word with {quote(mark)}, so the same text has several spellings"
    return None


def require_editable(tokenizer: Backend, done: str) -> None:
    """`done` is "extended" or "pruned"."""
    if why := why_not_editable(tokenizer):
        raise Error(
            f"{tokenizer.name} cannot be {done}: {why}. Use a byte-level or SentencePiece BPE, such as 'gpt2', or "
            "train a new tokenizer on your text with lm.train_tokenizer."
        )


def count_tokens(tokenizers: Sequence[Backend], corpus: Corpus, report: Report) -> dict[str, list[int]]:
    """The tokens that each tokenizer needs for the whole corpus, under "", and for each of its groups."""
    text = inner(corpus)
    counts = np.zeros((len(tokenizers), len(text)), np.int64)
    for index, encoded in encode_shard(tokenizers, one_shard(text), report, "counting tokens"):
        np.add.at(counts[index], encoded.chunk.documents, encoded.counts)
    members = {name: text.indices_of(group) for name, group in few_groups(text).items()}
    return {name: counts[:, at].sum(axis=1).tolist() for name, at in members.items()} | {"": counts.sum(1).tolist()}


def few_groups(text: Selection) -> dict[str, Selection]:
    """Its groups, if it has a number of them that is worth listing."""
    return text.groups() if 1 < text.n_groups <= MOST_GROUPS else {}


def training_of(base: Backend, corpus: Corpus, action: str, report: Report) -> Training | None:
    """The corpus, as the text that was learnt from. `compare` then warns of it, and of the base's own training text."""
    if not corpus.n_chars:
        return base.metadata.training
    record = fingerprint.training_record(inner(corpus), report)
    samples = [fingerprint.unpack(each.sample) for each in (record, base.metadata.training) if each]
    sample = fingerprint.pack(fingerprint.smallest(*samples))
    return replace(record, corpus=f"{corpus.name} (to {action} {base.name})", sample=sample)
