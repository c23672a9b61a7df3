"""`Corpus.head` takes the start of each of a corpus's files, without reading the rest."""

import random
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lmexplore.corpus.origin import Origin
from lmexplore.corpus.selection import Selection
from lmexplore.corpus.sources import CopiedSource, Seek, Skipped, SourcePiece, layouts
from lmexplore.support.progress import Report

FILES = 64  # a head draws on about this many files, if there are so many and they are of similar size
_HELD_OUT_DIVISOR = 8  # a published val or test split gets an eighth of the characters that train gets
_SLACK = 0.01  # a record is kept whole if it overruns its file's quota by at most this fraction of the head


def head(corpus: Selection, n_chars: int, report: Report) -> Selection:
    """About `n_chars` characters from the starts of the sources, or `corpus` itself if nothing would be left out."""
    sources = corpus.origin.sources
    draw = random.Random(0).random
    by_split = defaultdict(list)
    for number in sorted(_source_numbers(corpus), key=lambda _: draw()):
        by_split[sources[number].split].append(number)

    copies = {}
    took_everything = True
    for split, numbers in by_split.items():
        held_out = split in ("val", "test") and len(by_split) > 1
        total = left = n_chars // _HELD_OUT_DIVISOR + 1 if held_out else n_chars
        split_size = sum(sources[number].size + 1 for number in numbers)
        for number in numbers:
            report("reading", total - left, total)
            if left <= 0:
                took_everything = False
                break
            source = sources[number]
            in_proportion = total * (source.size + 1) // split_size
            quota = min(left, max(in_proportion, total // FILES) + 1)
            items, complete = _take(_read_source(corpus, number), quota, int(_SLACK * total), report)
            copies[number] = CopiedSource(
                items,
                source.label,
                source.split,
                keeps_lines=source.keeps_lines,
                layout=next(iter(layouts([source])), None),
            )
            left -= sum(len(item.text) for item in items if isinstance(item, SourcePiece))
            took_everything = took_everything and complete
    if took_everything:
        return corpus
    start = Selection(Origin([copies[number] for number in sorted(copies)]), f"{corpus.name} (head)", role=corpus.role)
    start.splits_by_group = corpus.splits_by_group
    return start


def _has_all_documents(corpus: Selection) -> bool:
    """If it has all that its sources hold, they can be read without a scan."""
    return corpus.chosen is None and corpus.origin.limit is None


def _source_numbers(corpus: Selection) -> list[int]:
    """The indices in `origin.sources` of the sources that the corpus draws on."""
    if _has_all_documents(corpus):
        return list(range(len(corpus.origin.sources)))
    first_indices = np.searchsorted(corpus.numbers, corpus.origin.index().first_documents)
    return np.flatnonzero(np.diff(first_indices)).tolist()


def _read_source(corpus: Selection, source: int) -> Iterator[SourcePiece | Skipped]:
    """Read what the corpus has of one source."""
    if _has_all_documents(corpus):
        yield from (item for item in corpus.origin.sources[source].read() if not isinstance(item, Seek))
        return
    index = corpus.origin.index()
    low, high = np.searchsorted(corpus.numbers, index.first_documents[source : source + 2]).tolist()
    for piece in corpus.between((low, 0), (high, 0)):
        number = int(corpus.numbers[piece.document])
        if piece.offset == 0:
            start, unit = corpus.origin.start_of(number)
            if number in corpus.cuts and corpus.origin.sources[source].keeps_lines:
                start += corpus.origin.before(number, corpus.cuts[number][0])[1]
        yield SourcePiece(piece.text, piece.last, index.group_names[index.group[number]], start, unit, piece.chat)


def _take(
    items: Iterator[SourcePiece | Skipped], room: int, slack: int, report: Report
) -> tuple[tuple[SourcePiece | Skipped, ...], bool]:
    """The items that fill `room` characters, and whether they are all that there is."""
    kept: list[SourcePiece | Skipped] = []
    for item in items:
        if len(kept) % 4096 == 0:
            report("reading")
        if isinstance(item, SourcePiece) and item.text:
            if room <= 0:
                return tuple(kept), False
            is_too_long = len(item.text) > room + slack or (len(item.text) >= room and not item.ends)
            if is_too_long and not item.chat:
                return (*kept, item._replace(text=item.text[:room], ends=True)), False
            room -= len(item.text)
        kept.append(item)
    return tuple(kept), True
