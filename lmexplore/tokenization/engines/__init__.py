"""The one place that chooses how bulk text is encoded. Every engine gives the ids of the reference, `tokenizers`."""

from collections.abc import Sequence
from functools import partial

from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.engines import gigatoken_engine, reference
from lmexplore.tokenization.engines.reference import Engine as Engine
from lmexplore.tokenization.engines.reference import Ids as Ids
from lmexplore.tokenization.engines.word_cache import WordCache

# With less text than this, setting a fast engine up takes longer than it saves.
LEAST_CHARS = 500_000
CHARS_PER_ENTRY = 20


def engine_for(tokenizer: Backend, n_chars: int) -> Engine:
    """The fastest engine for about this much text."""
    table = reference.byte_table(tokenizer)
    if table is not None:
        return partial(reference.by_table, table)
    if n_chars >= LEAST_CHARS:
        if n_chars >= CHARS_PER_ENTRY * tokenizer.vocab_size and (fast := gigatoken_engine.engine(tokenizer, n_chars)):
            return fast
        if tokenizer.safe_cut <= Cut.SPACE:
            return WordCache(tokenizer)
    return partial(reference.by_reference, tokenizer)


def chunk_scale(engines: Sequence[Engine], n_chars: int) -> int:
    """How many times the usual size their chunks should be. Larger ones take more memory, so they must repay it."""
    by_reference = any(isinstance(each, partial) and each.func is reference.by_reference for each in engines)
    if by_reference or n_chars < gigatoken_engine.BATCH_CHARS:
        return 1
    if all(isinstance(each, gigatoken_engine.Gigatoken) for each in engines):
        return 8  # It gives each of its threads a megabyte or more.
    # The cache of words looks a common word up once for each chunk.
    return 4 if any(isinstance(each, WordCache) for each in engines) else 1
