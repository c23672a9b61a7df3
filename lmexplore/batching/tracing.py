"""Finds the text that a row of a batch came from, and checks that the row decodes to it.

The source map says in which block each token lies. Only the blocks that hold the row's first and last tokens are
encoded again, to find the exact characters at which the row starts and ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lmexplore.batching.encoding import SourceMap
from lmexplore.batching.stream import Stream
from lmexplore.corpus.places import place
from lmexplore.corpus.selection import Selection
from lmexplore.support.display import Displayed
from lmexplore.support.errors import quote
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.backend import Backend

CONTEXT_CHARS = 200  # shown before and after the row

Spans = Sequence[tuple[int, int]] | Numbers  # the characters at which each token of a block starts and stops


@dataclass(frozen=True, repr=False)
class Passage(Displayed):
    """The text that a row of a batch, or one of its tokens, came from. Get one from `batch.source(row)`.

    A character may take several tokens, so a row can start or end in the middle of one. The passage then includes the
    whole character.

    Attributes:
        place: Where the row starts, so that you can open it there: "log.txt, line 127".
        document: The number, within the split, of the document in which the row starts.
        offset: How many characters of that document come before the row.
        line: The line of that document on which the row starts, from 1. It counts lines that a split cut off.
        label: The name of the file, or of the corpus if there is no file.
        before: Up to 200 characters that come before the row in its first document.
        text: The source text of the row. The eos token is spelled out between documents.
        after: Up to 200 characters that come after the row in its last document.
        matches: True if the row's ids decode to `text`, and False if the tokenizer lost something.
        parts: The same text as a str for each document, without the eos tokens.
        documents: The number of each part's document. In a packed row they need not follow each other.
    """

    document: int
    offset: int
    line: int
    label: str
    before: str
    text: str
    after: str
    matches: bool
    parts: tuple[str, ...]
    place: str
    documents: tuple[int, ...]

    def __repr__(self) -> str:
        return f"<Passage at {self.place}: {quote(self.text)}, {'as' if self.matches else 'not as'} the row decodes>"


class _Edge(NamedTuple):
    """Where a row starts or stops in an excerpt.

    Tokens that share a character can only be decoded together. If the row's edge falls between two such tokens, the
    outer edge lies just beyond all of them. Otherwise it is the same as the row's edge.
    """

    char: int  # in the excerpt's text
    outer_char: int
    outer_token: int  # a position in the stream


@dataclass
class _Excerpt:
    """What was read of one document that the row touches. At first, the row is taken to cover all of it."""

    text: str
    skipped: int  # the characters of the document that come before `text`
    tokens: range  # the positions of the whole document in the stream, without its eos

    def __post_init__(self) -> None:
        self.start = _Edge(0, 0, self.tokens.start)
        self.stop = _Edge(len(self.text), len(self.text), self.tokens.stop)

    @property
    def row_text(self) -> str:
        return self.text[self.start.char : self.stop.char]


def trace(
    corpus: Selection, tokenizer: Backend, stream: Stream, source_map: SourceMap, tokens: range, is_document: bool
) -> Passage:
    """The passage behind a segment of a row, whose `tokens` and `is_document` are given."""
    first_block = source_map.block_at(tokens.start)
    last_block = source_map.block_at(tokens[-1]) if tokens else first_block
    documents = range(source_map.document[first_block], source_map.document[last_block] + 1)

    # A window holds the eos after a document as one of its tokens. A document's own segment never does.
    last_stop = stream.document_tokens(documents[-1]).stop
    ends_with_eos = not is_document and tokens.stop > last_stop
    reaches_end = tokens.stop >= last_stop if is_document else ends_with_eos

    # A document may be huge, so only the row's blocks are read, with some context on each side.
    read_from = 0 if is_document else max(int(source_map.start[first_block]) - CONTEXT_CHARS, 0)
    read_to = corpus.lengths[documents[-1]] if reaches_end else source_map.stop[last_block] + CONTEXT_CHARS
    excerpts = _read_excerpts(corpus, stream, documents, read_from, int(read_to))

    first, last = excerpts[0], excerpts[-1]
    if not is_document:
        starts_at_eos = tokens.start >= first.tokens.stop
        first.start = first.stop if starts_at_eos else _start_of(tokens.start, first, tokenizer, source_map)
    if not reaches_end:
        last.stop = _stop_of(tokens[-1], last, tokenizer, source_map) if tokens else last.start

    eos = "" if stream.eos is None else tokenizer.join([stream.eos]).decode(errors="replace")
    parts = tuple(each.row_text for each in excerpts)
    text = eos.join(parts)
    decoded = tokenizer.decode(stream.ids[tokens.start : tokens.stop].tolist())
    is_exact = decoded == (text + eos if ends_with_eos else text)
    return Passage(
        document=documents[0],
        offset=read_from + first.start.char,
        line=_line_at(corpus, documents[0], read_from) + first.text.count("\n", 0, first.start.char),
        label=corpus.origin.source_of(corpus.numbers[documents[0]]).label or corpus.name,
        before=first.text[max(first.start.char - CONTEXT_CHARS, 0) : first.start.char],
        text=text,
        after=last.text[last.stop.char : last.stop.char + CONTEXT_CHARS],
        matches=is_exact or all(_decodes_to_its_text(each, tokenizer, stream) for each in excerpts),
        parts=parts,
        place=place(corpus, documents[0], read_from + first.start.char),
        documents=tuple(documents),
    )


def side_by_side(passages: Sequence[Passage], between: str) -> Passage:
    """The passage of a packed row, from those of its documents."""
    return replace(
        passages[0],
        text=between.join(each.text for each in passages),
        after=passages[-1].after,
        matches=all(each.matches for each in passages),
        parts=tuple(part for each in passages for part in each.parts),
        documents=tuple(document for each in passages for document in each.documents),
    )


def _read_excerpts(corpus: Selection, stream: Stream, documents: range, start: int, stop: int) -> list[_Excerpt]:
    """Read the documents, from character `start` of the first to character `stop` of the last."""
    stops_inside = 0 < stop < corpus.lengths[documents[-1]]
    end = (documents[-1], stop) if stops_inside else (documents.stop, 0)
    pieces: dict[int, list[str]] = {document: [] for document in documents}
    for piece in corpus.between((documents[0], start), end):
        pieces[piece.document].append(piece.text)
    return [
        _Excerpt("".join(texts), start if document == documents[0] else 0, stream.document_tokens(document))
        for document, texts in pieces.items()
    ]


def _line_at(corpus: Selection, document: int, char: int) -> int:
    """The line, from 1, on which a character lies in the document as it was before any split cut it."""
    number = int(corpus.numbers[document])
    kept_from, _ = corpus.kept(number)
    _, lines_before = corpus.origin.before(number, kept_from + char)
    return lines_before + 1


def _start_of(token: int, excerpt: _Excerpt, tokenizer: Backend, source_map: SourceMap) -> _Edge:
    """The edge before the token at this position of the stream."""
    spans, index, base = _locate(token, excerpt, tokenizer, source_map)
    outer = index
    while _shares_character_with_next(spans, outer - 1):
        outer -= 1
    return _Edge(base + int(spans[index][0]), base + int(spans[outer][0]), token - (index - outer))


def _stop_of(token: int, excerpt: _Excerpt, tokenizer: Backend, source_map: SourceMap) -> _Edge:
    """The edge after the token at this position of the stream."""
    spans, index, base = _locate(token, excerpt, tokenizer, source_map)
    outer = index
    while _shares_character_with_next(spans, outer):
        outer += 1
    return _Edge(base + int(spans[index][1]), base + int(spans[outer][1]), token + (outer - index) + 1)


def _locate(token: int, excerpt: _Excerpt, tokenizer: Backend, source_map: SourceMap) -> tuple[Spans, int, int]:
    """The spans of the token's block, the token's index in them, and where the block starts in the excerpt."""
    block = source_map.block_at(token)
    index = token - int(source_map.token[block])
    start = int(source_map.start[block]) - excerpt.skipped
    stop = int(source_map.stop[block]) - excerpt.skipped
    if block in source_map.spans:
        return source_map.spans[block], index, start
    _, spans = tokenizer.spans(excerpt.text[start:stop], continues=bool(source_map.start[block]))
    return spans, index, start


def _shares_character_with_next(spans: Spans, index: int) -> bool:
    return 0 <= index < len(spans) - 1 and bool(spans[index][1] > spans[index + 1][0])


def _decodes_to_its_text(excerpt: _Excerpt, tokenizer: Backend, stream: Stream) -> bool:
    """Whether the tokens between the excerpt's outer edges decode to the text between them."""
    start, stop = excerpt.start, excerpt.stop
    ids = stream.ids[start.outer_token : stop.outer_token].tolist()
    text = excerpt.text[start.outer_char : stop.outer_char]
    if tokenizer.decode(ids) == text:
        return True
    # A decoder may treat the start of a text specially: it drops a leading space, or keeps WordPiece's "##". So tokens
    # from the middle of a document get a second try, with a word before them.
    word = tokenizer.context_ids()
    return start.outer_token > excerpt.tokens.start and tokenizer.decode(word + ids) == tokenizer.decode(word) + text
