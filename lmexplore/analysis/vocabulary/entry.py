"""Describe one entry of a vocabulary: the merges that build it, and where a corpus uses it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lmexplore.analysis.vocabulary.entry_table import EntryTable
from lmexplore.analysis.vocabulary.stored_ids import stored_ids
from lmexplore.corpus.corpus import Corpus
from lmexplore.corpus.places import with_places
from lmexplore.corpus.streaming.blocks import safe_blocks
from lmexplore.support.display import Displayed
from lmexplore.support.errors import OutOfRange, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.spec.merges import built_from
from lmexplore.tokenization.tokenizer import Tokenizer

_CONTEXT_CHARS = 40
_REPORT_CHARS = 1 << 16


@dataclass(frozen=True)
class Occurrence:
    """One place where a corpus uses a token. `Vocab.token` finds them.

    Attributes:
        document: The position of the document in the corpus.
        offset: The character of that document at which the token starts.
        before: Up to 40 characters that come before it.
        text: The characters that the token covers. If it holds only some bytes of one, the whole character is here.
        after: Up to 40 characters that come after it.
        place: Where to find it in your files, such as 'log.txt, line 127'.
    """

    document: int
    offset: int
    before: str
    text: str
    after: str
    place: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Entry(Displayed):
    """One entry of a vocabulary. Get one from `Vocab.token`.

    Attributes:
        tokenizer: The tokenizer that it belongs to.
        id: Its id.
        piece: The bytes that it stands for.
        script: The writing system of its first letter, such as 'Latin', or else a class such as 'Digits'.
        count: How often it occurs in the corpus, or None if there is no corpus.
        merges: The BPE merges that build it, as pairs of bytes. Each comes after the merges that make its two halves.
        occurrences: The first few places where the corpus uses it.
    """

    tokenizer: Tokenizer
    id: int
    piece: bytes
    script: str
    count: int | None
    merges: tuple[tuple[bytes, bytes], ...]
    occurrences: tuple[Occurrence, ...]


def describe_entry(
    tokenizer: Tokenizer, corpus: Corpus | None, table: EntryTable, token: object, max_occurrences: int, report: Report
) -> Entry:
    number = tokenizer.token_id(token) if isinstance(token, str | bytes) else whole_number("token", token)
    if number >= tokenizer.vocab_size or not table.exists[number]:
        raise OutOfRange(f"{tokenizer.name} has no id {number}. Use one of the vocabulary's .ids, or a token's text.")
    max_occurrences = whole_number("occurrences", max_occurrences)
    backend = inner(tokenizer)
    pieces = backend.vocabulary.pieces
    pairs = [backend.parts[made] for made in built_from(number, backend.parts)]
    merges = tuple((pieces[left], pieces[right]) for left, right in pairs)

    count: int | None = None
    occurrences: tuple[Occurrence, ...] = ()
    if corpus is not None:
        count = int(table.counts[number])
        # If the tokens' bytes join up to the text exactly, text that lacks this token's bytes need not be encoded.
        required = pieces[number] if backend.vocabulary.decodes_by_joining and table.lossless else b""
        found = _find_occurrences(backend, corpus, number, required, report)
        if stored := stored_ids(corpus, backend):
            # Its documents have only numbers, and to count their lines would decode them all.
            uses = stored.find_id(number, _CONTEXT_CHARS, report)
            found = (Occurrence(*each, f"document {each[0]:,}") for each in uses)
        first = list(islice(found, min(max_occurrences, count)))  # so that it stops at the last one there is
        occurrences = tuple(first if stored else with_places(inner(corpus), first))
    return Entry(tokenizer, number, pieces[number], table.script(number), count, merges, occurrences)


def _find_occurrences(
    tokenizer: Backend, corpus: Corpus, number: int, required: bytes, report: Report
) -> Iterator[Occurrence]:
    """Yield each use of the id `number`, skipping the blocks that do not contain the `required` bytes."""
    done, next_report = 0, 0
    for blocks in safe_blocks(inner(corpus).pieces(), tokenizer.corpus_cut, tokenizer.crosses):
        if done >= next_report:
            report("reading", done, corpus.n_chars)
            next_report = done + _REPORT_CHARS
        text = "".join(block.text for block in blocks)
        done += len(text)
        if required not in text.encode():
            continue
        ids, spans = tokenizer.spans(text, continues=blocks[0].offset > 0)
        for found, (start, stop) in zip(ids, spans, strict=True):
            if found == number:
                yield Occurrence(
                    document=blocks[0].document,
                    offset=blocks[0].offset + start,
                    before=text[max(start - _CONTEXT_CHARS, 0) : start],
                    text=text[start:stop],
                    after=text[stop : stop + _CONTEXT_CHARS],
                )
