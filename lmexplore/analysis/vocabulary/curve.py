"""`vocab_curve` counts the tokens that a corpus needs at every size of a BPE's vocabulary.

It encodes the corpus once, with the whole BPE, and then undoes the merges from last to first. Undoing a merge replaces
each use of its token by the two tokens that it was made from, so the counts stay exact.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmexplore.analysis.comparison.comparison import compare
from lmexplore.analysis.comparison.estimates import METRICS, Request, checked_request
from lmexplore.analysis.comparison.score import Score
from lmexplore.corpus.corpus import Corpus, as_corpus
from lmexplore.support.atomic import Location
from lmexplore.support.display import Displayed, as_figure, as_file, show
from lmexplore.support.errors import Error, quote, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress
from lmexplore.support.ragged import Numbers
from lmexplore.tokenization.arguments import as_tokenizer
from lmexplore.tokenization.editing.resize import MergeOrder
from lmexplore.tokenization.tokenizer import Tokenizer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RARE_BELOW = 100
CURVE_METRICS = (*(metric for metric in METRICS if metric != "vocab_size"), "rare")


@dataclass(frozen=True)
class CurveSource:
    """What a Curve wraps: the whole BPE's score, and the order in which its merges are undone."""

    score: Score
    merge_order: MergeOrder


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Displayed):
    """How one BPE does on one text at every vocabulary size. Get one from `lm.vocab_curve`.

    The four arrays are read-only, and have one value for each size.

    Attributes:
        tokenizer: The BPE at its full size.
        corpus: The text that was counted.
        sizes: Every vocabulary size, from the one with no merges up to `tokenizer.vocab_size`.
        tokens: The number of tokens that the corpus needs.
        bytes_per_token: The corpus's UTF-8 bytes, divided by `tokens`.
        rare: The fraction of the entries, special tokens aside, that occur fewer than `rare_below` times.
        rare_below: The count below which an entry is called rare.
    """

    tokenizer: Tokenizer
    corpus: Corpus
    sizes: Numbers
    tokens: Numbers
    bytes_per_token: NDArray[np.float64]
    rare: NDArray[np.float64]
    rare_below: int
    _inner: CurveSource

    def plot(
        self, *others: "Curve", metric: str | None = None, by: str | None = None, intervals: bool = True
    ) -> "Figure":
        """Draw a metric against vocabulary size. With no keywords it draws bytes per token, with no intervals.

        Args:
            *others: More curves to draw on the same axes, such as the same BPE's on another text.
            metric: 'rare', an attribute of a Score, or 'saving', which is measured against the smallest size.
            by: 'group' draws a line for each group of the text.
            intervals: False leaves out the 95% intervals.

        Returns:
            A matplotlib Figure. It shows as the last line of a cell, and its `savefig` writes it to a file.

        Example:
            >>> bpe = lm.tokenizer_from_merges([("u", "g"), ("h", "ug")])
            >>> figure = lm.vocab_curve(bpe, ["hug hug"]).plot(lm.vocab_curve(bpe, ["a pug"]))
            >>> len(figure.axes[0].lines)
            2
        """
        return show(as_figure, self, _request(others, metric, by, intervals), *others)

    def save(
        self,
        path: Location,
        *others: "Curve",
        metric: str | Iterable[str] | None = None,
        by: str | None = None,
        intervals: bool = True,
    ) -> Path:
        """Write the curve as a figure, or as a table of its two ends and the powers of two between them.

        The curve of an extended tokenizer runs over its added tokens, as it does in `plot`.

        Args:
            path: Where to write it. The ending chooses the format: .md, .tex, .csv, .svg, .pdf or .png.
            *others: More curves to set beside it.
            metric: 'rare', an attribute of a Score, or 'saving', which is measured against the smallest size.
                A table of one curve takes a list of these.
            by: 'group' gives one metric on each group of the text.
            intervals: False leaves out the 95% intervals.

        Returns:
            The path of the file.

        Example:
            >>> bpe = lm.tokenizer_from_merges([("u", "g"), ("h", "ug")])
            >>> lm.vocab_curve(bpe, ["hug a pug"]).save("curve.md").name
            'curve.md'
        """
        return show(as_file, self, path, _request(others, metric, by, intervals), *others)


def _request(others: Iterable[object], metric: object, by: object, intervals: object) -> Request:
    for other in others:
        if not isinstance(other, Curve):
            raise Error(f"{quote(other)} is not a curve. Give what lm.vocab_curve returns, and a metric as metric=.")
    return checked_request(metric, by, intervals, CURVE_METRICS)


def table_indexes(curve: Curve) -> list[int]:
    """The sizes that a table lists, as indexes into the curve's arrays: both ends and the powers of two between.

    Over an extension, those are powers of two of the added tokens.
    """
    least, most = int(curve.sizes[0]), int(curve.sizes[-1])
    base = inner(curve).merge_order.base_size or least  # where an extension starts
    if (start := added_after(curve)) is not None:
        between = (start + 2**n for n in range(32) if 32 * 2**n >= most - start)
        return [size - least for size in sorted({least, most, *(size for size in between if least < size < most)})]
    return [size - least for size in sorted({least, base, most, *(2**n for n in range(32) if least < 2**n < most)})]


def vocab_curve(
    tokenizer: object,
    corpus: Iterable[str],
    *,
    rare_below: int = RARE_BELOW,
    executor: Any = None,
    progress: Progress = None,
) -> Curve:
    """Count exactly how many tokens a corpus needs at every smaller size of a BPE, with no further training.

    Args:
        tokenizer: A BPE, or anything from which `load_tokenizer` gets one.
        corpus: A Corpus or a list of strings. It is read once.
        rare_below: An entry that occurs fewer times than this counts as rare.
        executor: A concurrent.futures.Executor or a Dask Client, whose workers share the work.
        progress: True or False to show or hide the progress bar, or a function to call with each update.

    Returns:
        A Curve, which holds arrays with a value for each size and shows itself as a chart.

    Example:
        >>> bpe = lm.tokenizer_from_merges([("u", "g"), ("h", "ug")])
        >>> curve = lm.vocab_curve(bpe, ["hug a pug"])
        >>> curve.sizes.tolist(), curve.tokens.tolist()
        ([256, 257, 258], [9, 7, 6])
    """
    tokenizer = as_tokenizer(tokenizer)
    merge_order = MergeOrder(inner(tokenizer))
    rare_below = whole_number("rare_below", rare_below, 1)
    text = corpus if corpus is None else as_corpus(corpus)  # None is a missing split, which compare's error explains
    score = compare(tokenizer, text, read_specials=False, executor=executor, progress=progress)[0]
    if not score.tokens:
        raise Error(f"{tokenizer.name} drops all of {text.name}, so there is nothing to count. Give other text.")
    return curve_of(score, text, merge_order, rare_below)


def curve_of(score: Score, text: Corpus, merge_order: MergeOrder, rare_below: int) -> Curve:
    """The curve from the whole BPE's score on a text, or on a group of one."""
    tokens, rare = _undo_merges(merge_order, inner(score).tally.counts, rare_below)
    curve = Curve(
        tokenizer=score.tokenizer,
        corpus=text,
        sizes=np.arange(merge_order.min_size, merge_order.max_size + 1),
        tokens=tokens,
        bytes_per_token=text.n_bytes / np.where(tokens, tokens, np.nan),
        rare=rare,
        rare_below=rare_below,
        _inner=CurveSource(score, merge_order),
    )
    for array in (curve.sizes, curve.tokens, curve.bytes_per_token, curve.rare):
        array.setflags(write=False)
    return curve


def is_extended(curve: Curve) -> bool:
    merge_order = inner(curve).merge_order
    return merge_order.base_size not in (None, merge_order.max_size)


def added_after(curve: Curve) -> int | None:
    """For what `added_part` has cut, the size of the tokenizer that was extended."""
    merge_order, edit = inner(curve).merge_order, inner(curve.tokenizer).metadata.edit
    return edit.base_size if edit and is_extended(curve) and curve.sizes[0] == merge_order.base_size else None


def as_shown(curves: Sequence[Curve]) -> list[Curve]:
    """Extensions are shown over their added tokens, unless they share an axis with another kind of curve."""
    return [*map(added_part, curves)] if all(map(is_extended, curves)) else [*curves]


def added_part(curve: Curve) -> Curve:
    """An extended tokenizer's curve over its added tokens, where `rare` is of those alone. Any other is left whole."""
    merge_order, edit = inner(curve).merge_order, inner(curve.tokenizer).metadata.edit
    if not (edit and merge_order.base_size and is_extended(curve)) or curve.sizes[0] == merge_order.base_size:
        return curve
    _, rare = _undo_merges(merge_order, inner(inner(curve).score).tally.counts, curve.rare_below, edit.base_size)
    part = slice(merge_order.base_size - merge_order.min_size, None)
    return replace(
        curve,
        sizes=curve.sizes[part],
        tokens=curve.tokens[part],
        bytes_per_token=curve.bytes_per_token[part],
        rare=rare[part],
    )


def _undo_merges(
    merge_order: MergeOrder, full_counts: Numbers, rare_below: int, first_id: int = 0
) -> tuple[Numbers, NDArray[np.float64]]:
    """From each id's count at the full size, work out the total and the fraction of rare entries at every size.

    That fraction is of the entries from `first_id` on.
    """
    tokenizer = merge_order.tokenizer
    ordinary = np.ones(len(full_counts), bool)
    ordinary[[*tokenizer.special_ids, *tokenizer.vocabulary.unused_ids]] = False
    ordinary[:first_id] = False

    counts = full_counts.tolist()
    n_tokens = int(full_counts.sum())
    n_entries = int(ordinary.sum())
    n_rare = int((full_counts[ordinary] < rare_below).sum())
    tokens, rare = [n_tokens], [n_rare / n_entries]  # from the largest size to the smallest
    for number in reversed(merge_order.added_ids):
        if pair := merge_order.parts.get(number):  # otherwise it is an unused id, and dropping it changes no count
            uses = counts[number]
            n_tokens += uses  # each use becomes two tokens
            if number >= first_id:
                n_entries -= 1
                n_rare -= uses < rare_below
            for half in pair:
                if half >= first_id and counts[half] < rare_below <= counts[half] + uses:
                    n_rare -= 1
                counts[half] += uses
        tokens.append(n_tokens)
        rare.append(n_rare / max(n_entries, 1))
    return np.array(tokens[::-1], np.int64), np.array(rare[::-1])
