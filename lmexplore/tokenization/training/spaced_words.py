"""Text that is divided into words before a trainer reads it. The pattern takes most of a BPE trainer's time, and here
it runs only once on each distinct stretch between safe cuts. Words that are spelled in bytes hold no space, so a space
can stand between them.
"""

from collections.abc import Iterable, Iterator
from itertools import filterfalse, pairwise

from lmexplore.corpus.streaming.blocks import Cut
from lmexplore.corpus.streaming.chunks import CHUNK_CHARS
from lmexplore.corpus.streaming.words import words_of
from lmexplore.support import ragged
from lmexplore.tokenization.merging.word_counts import WordSplitter
from lmexplore.tokenization.spec.spec import Spec
from lmexplore.tokenization.spec.steps import simple_step

LEAST_CHARS = 2_000_000  # In less text, too few words repeat.
AT_SPACES = simple_step("CharDelimiterSplit").changed(delimiter=" ")
_MOST_KNOWN = 300_000


def spaced_words(spec: Spec, texts: Iterable[str]) -> Iterator[str]:
    """Each text as its words, with a space after each. The spec must spell in bytes, and be safe at a Cut.WORD."""
    splitter = WordSplitter(spec)
    known: dict[str, bytes] = {}
    for batch in _batches(texts):
        if len(known) > _MOST_KNOWN:
            known.clear()
        distinct, indices, edges = words_of(batch, Cut.WORD)
        for stretch in filterfalse(known.__contains__, distinct):
            known[stretch] = " ".join([*splitter.words(stretch), ""]).encode()
        data, starts = ragged.take(*ragged.joined([*map(known.__getitem__, distinct)]), indices)
        yield from (data[low:high].tobytes().decode() for low, high in pairwise(starts[edges].tolist()))


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in filter(None, texts):
        batch.append(text)
        if (size := size + len(text)) >= CHUNK_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
