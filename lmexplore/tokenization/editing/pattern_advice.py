"""What to tell someone whose tokenizer's pattern stands in the way of extending it. Each piece of advice is tried."""

from lmexplore.corpus.selection import Selection
from lmexplore.corpus.streaming.sampling import sampled
from lmexplore.support import units
from lmexplore.support.errors import quote
from lmexplore.support.progress import silent
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.editing.record import few_groups
from lmexplore.tokenization.merging.word_counts import WordSplitter
from lmexplore.tokenization.pre_tokenizing import split_words
from lmexplore.tokenization.spec.patterns import PATTERNS, PHRASES

OFFERED = {"o200k": PATTERNS["o200k"], "superwords": PHRASES}
_SAMPLE_BYTES = 30_000
# The pattern is the limit if the tokens are nearly as long as its words, and another's words are much longer.
_NEARLY, _MUCH = 0.75, 1.5
_MOST_NAMED = 3


def way_out(base: Backend, word: str) -> str:
    """For a word that the pattern cuts."""
    if not base.vocabulary.byte_level:
        return "Give its parts as words instead, since pattern= is only for a byte-level BPE."
    whole = [name for name, regex in OFFERED.items() if len(split_words(word, regex)) == 1]
    if not whole:
        return "Give its parts as words instead."
    return f"Give its parts as words, or give pattern={whole[0]!r}, with which some texts may get longer."


def limit_note(wider: Backend, corpus: Selection) -> str | None:
    """Names the groups for which more tokens would hardly help, and another pattern would."""
    if not wider.vocabulary.byte_level:
        return None
    splitter, limited = WordSplitter(wider.spec), {}
    for name, text in (few_groups(corpus) or {"": corpus}).items():
        texts = list(sampled(text, _SAMPLE_BYTES, 0, silent) if text.n_bytes > _SAMPLE_BYTES else text)
        n_words = sum(len(splitter.words(each)) for each in texts)
        n_longer_words = sum(len(split_words(each, "o200k")) for each in texts)
        if n_words > _MUCH * n_longer_words and n_words >= _NEARLY * sum(len(wider.encode(each)) for each in texts):
            n_bytes = sum(len(each.encode()) for each in texts)
            limited[quote(name) if name else "this text"] = n_bytes / n_words, n_bytes / n_longer_words
    if not limited:
        return None
    names = [*limited][:_MOST_NAMED] + ([f"{len(limited) - _MOST_NAMED} more"] if len(limited) > _MOST_NAMED else [])
    now, then = limited[names[0]]
    return (
        f"The pattern limits the gain on {units.listed(names)}. No token crosses its cuts, which in "
        f"{names[0] if len(names) > 1 else 'that text'} come about every {now:.1f} bytes. Extend with pattern='o200k', "
        f"which cuts there about every {then:.1f}; some other texts may then get longer."
    )
