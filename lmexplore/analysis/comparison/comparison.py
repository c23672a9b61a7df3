"""`compare` scores several tokenizers on the same text, and returns a Comparison."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from lmexplore.analysis.comparison import verdict
from lmexplore.analysis.comparison.bootstrap import Difference
from lmexplore.analysis.comparison.estimates import Request, checked_request
from lmexplore.analysis.comparison.passages import Passages, find_passages
from lmexplore.analysis.comparison.score import OF_THE_TOKENIZER, Score, score_tokenizer
from lmexplore.analysis.tally.corpus_tally import tally_corpus
from lmexplore.analysis.tally.groups import MOST_GROUPS, group_documents
from lmexplore.corpus.corpus import Corpus, as_corpus, from_groups
from lmexplore.support.atomic import Location
from lmexplore.support.containers import Named
from lmexplore.support.display import Displayed, as_figure, as_file, show
from lmexplore.support.errors import Error, NotFound, checked_index, quote, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, reporting
from lmexplore.support.workers import as_executor
from lmexplore.tokenization.arguments import as_tokenizers
from lmexplore.tokenization.tokenizer import Tokenizer, with_specials_read

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Which = int | str | Tokenizer | None  # a tokenizer in a comparison: its position, its name, or itself


def compare(
    tokenizers: object,
    corpus: Iterable[str] | Mapping[str, Iterable[str]],
    *,
    read_specials: bool | None = None,
    executor: Any = None,
    progress: Progress = None,
) -> "Comparison":
    """Measure how many tokens each tokenizer needs for a text, and whether it gives the text back exactly.

    Args:
        tokenizers: One tokenizer, or a list of several with different names. Each may also be anything that
            `load_tokenizer` takes, such as 'gpt2'.
        corpus: A Corpus or a list of strings. Use text that no tokenizer was trained on, such as `splits.val`.
            A dict of corpora is scored as one text, with a group for each key.
        read_specials: True reads a special token's spelling in the text, such as '<|endoftext|>', as that token.
            Otherwise it is plain text, and the verdict says how many there were, unless you give False.
        executor: A concurrent.futures.Executor or a Dask Client, whose workers share the work.
        progress: True or False to show or hide the progress bar, or a function to call with each update.

    Returns:
        A Comparison, which holds a Score for each tokenizer and shows itself as a table.

    Example:
        >>> byte = lm.train_tokenizer(["any text"], "byte")
        >>> bpe = lm.tokenizer_from_merges([("u", "g"), ("h", "ug")], name="bpe")
        >>> report = lm.compare([byte, bpe], ["hug a pug"])
        >>> [(score.name, score.tokens, score.bytes_per_token, score.lossless) for score in report]
        [('byte', 9, 1.0, True), ('bpe', 6, 1.5, True)]
    """
    # 1. Take the arguments.
    if corpus is None:
        raise Error("The corpus is None, as a split is when nothing was held out. Split with val=0.1, and give that.")
    given, executor = as_tokenizers(tokenizers), as_executor(executor)
    backends = [inner(with_specials_read(tokenizer, read_specials)) for tokenizer in given]
    with reporting(progress, "Comparing") as report:
        text = _as_one_corpus(corpus, report)
        grouping = group_documents(text)

        # 2. Tally: encode the text, and count each tokenizer's tokens in each group.
        tallied = tally_corpus(backends, inner(text), grouping.group_of, executor, report)

        # 3. Score: turn the counts into metrics.
        scores = [
            score_tokenizer(tokenizer, read_specials, results, text, grouping, report)
            for tokenizer, results in zip(given, tallied, strict=True)
        ]
    return Comparison(scores, text)


def _as_one_corpus(corpus: Iterable[str] | Mapping[str, Iterable[str]], report: Report) -> Corpus:
    text = from_groups(corpus, report=report) if isinstance(corpus, Mapping) else as_corpus(corpus)
    inner(text).origin.index(report)  # n_chars would build the index too, but without reporting progress
    if not text.n_chars:
        raise Error(f"{text.name} holds no text to compare on. Give it some.")
    return text


class Comparison(Displayed, Sequence[Score]):
    """The scores of several tokenizers on one text. Get one from `lm.compare`.

    It is a sequence of Scores, in the order in which the tokenizers were given. Look one up by its position or its
    name: `comparison[0]` or `comparison["gpt2"]`.
    """

    def __init__(self, scores: Iterable[Score], corpus: Corpus) -> None:
        self._scores = tuple(scores)
        self._corpus = corpus

    @property
    def corpus(self) -> Corpus:
        """The text that was scored."""
        return self._corpus

    @property
    def verdict(self) -> str:
        """A few sentences that say which tokenizer needs the fewest tokens, and give any reasons for caution."""
        return " ".join([verdict.finding(self), *verdict.caveats(self), *verdict.warnings(self)])

    @cached_property
    def groups(self) -> dict[str, "Comparison"]:
        """A Comparison for each group of the text, by the group's name. It is empty if the text has no groups."""
        names = list(inner(self[0]).groups)
        if not names and (n_groups := inner(self._corpus).n_groups) > 1:
            raise Error(
                f"{self._corpus.name} has {n_groups:,} groups, and a comparison breaks down at most {MOST_GROUPS:,}. "
                "Load it with a coarser group=, or compare on a dict of the groups you want."
            )
        corpora = self._corpus.groups
        return Named((name, Comparison([inner(score).groups[name] for score in self], corpora[name])) for name in names)

    def difference(self, first: Which = None, second: Which = None) -> Difference:
        """Measure how many tokens one tokenizer saves over another, and whether that could be chance.

        Both must be lossless on this text. With no arguments, the best tokenizer is set against the second best.

        Args:
            first: A tokenizer, or its name or position. By default, the best one that is not `second`.
            second: The tokenizer to measure it against. By default, the best one that is not `first`.

        Returns:
            A Difference, with the `saving` as a fraction and its 95% interval from `low` to `high`.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> bpe = lm.tokenizer_from_merges([("u", "g"), ("h", "ug")], name="bpe")
            >>> gap = lm.compare([byte, bpe], ["hug " * 10_000]).difference()
            >>> gap.first, gap.second, gap.saving, gap.clear
            ('bpe', 'byte', 0.5, True)
        """
        pair = self._pair(first, second)
        for score in pair:
            if not score.lossless:
                raise Error(
                    f"{score.name} loses text, so its count of tokens is no saving. Choose two that keep the text "
                    f"whole; comparison[{score.name!r}].round_trip says what would mend it."
                )
        return verdict.difference(*pair)

    def passages(self, first: Which = None, second: Which = None, n: int = 3, *, progress: Progress = None) -> Passages:
        """Find the passages of the text on which two tokenizers differ most.

        Args:
            first: A tokenizer, or its name or position. By default, the best one that is not `second`.
            second: The tokenizer to set against it. By default, the best one that is not `first`.
            n: The most passages to give in favour of each of the two, from 1 to 100.
            progress: True or False to show or hide the progress bar, or a function to call with each update.

        Returns:
            The passages on which `first` saves the most tokens, followed by those on which `second` does.

        Example:
            >>> ug = lm.tokenizer_from_merges([("u", "g")], name="ug")
            >>> un = lm.tokenizer_from_merges([("u", "n")], name="un")
            >>> report = lm.compare([ug, un], ["hug a pug", "a cat", "a bun"])
            >>> [(passage.text, passage.tokens) for passage in report.passages("ug", "un")]
            [('hug a pug', (7, 9)), ('a bun', (5, 4))]
        """
        pair = self._pair(first, second)
        n = whole_number("n", n, 1, 100)
        with reporting(progress, "Finding passages") as report:
            return find_passages(*pair, self._corpus, n, report)

    def to_dicts(self) -> list[dict[str, Any]]:
        """Give the scores as plain rows, such as `pandas.DataFrame` takes.

        Returns:
            A dict for each tokenizer, with every attribute of its Score except `round_trip` and `tokenizer`.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> row = lm.compare(byte, ["café"]).to_dicts()[0]
            >>> row["name"], row["tokens"], row["chars_per_token"]
            ('byte', 5, 0.8)
        """
        names = [*(field.name for field in fields(Score) if field.repr), *OF_THE_TOKENIZER]
        return [{name: getattr(score, name) for name in names} for score in self]

    def plot(
        self,
        *,
        metric: str | Sequence[str] | None = None,
        by: str | None = None,
        baseline: Which = None,
        intervals: bool = True,
    ) -> "Figure":
        """Draw a metric as a bar chart, with the tokenizers in the order given.

        With no arguments it draws bytes per token, best first and with no intervals.

        Args:
            metric: An attribute of a Score, such as 'tokens_per_word', or 'saving', or a list of these.
            by: 'group' gives one metric on each group of the text.
            baseline: The tokenizer that 'saving' is measured against. By default, the first that is lossless.
            intervals: False leaves out the 95% intervals.

        Returns:
            A matplotlib Figure. It shows as the last line of a cell, and its `savefig` writes it to a file.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> figure = lm.compare(byte, ["hug a pug"]).plot()
            >>> figure.axes[0].get_xlabel()
            'UTF-8 bytes per token (higher means shorter sequences)'
        """
        return show(as_figure, self, self._request(metric, by, baseline, intervals))

    def save(
        self,
        path: Location,
        *,
        metric: str | Sequence[str] | None = None,
        by: str | None = None,
        baseline: Which = None,
        intervals: bool = True,
    ) -> Path:
        """Write the comparison to a file: a table, a figure, or a whole report.

        Args:
            path: Where to write it. The ending chooses the format: .md, .tex or .csv for a table, and .svg, .pdf or
                .png for a figure. With no other argument, .html, .json and .csv hold everything, passages too.
            metric: An attribute of a Score, such as 'tokens_per_word', or 'saving', or a list of these.
            by: 'group' gives one metric on each group of the text.
            baseline: The tokenizer that 'saving' is measured against. By default, the first that is lossless.
            intervals: False leaves out the 95% intervals.

        Returns:
            The path of the file.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> lm.compare(byte, ["hug a pug"]).save("report.html").name
            'report.html'
            >>> lm.compare(byte, ["hug a pug"]).save("table.tex", metric="tokens_per_word").name
            'table.tex'
        """
        return show(as_file, self, path, self._request(metric, by, baseline, intervals))

    def __len__(self) -> int:
        return len(self._scores)

    def __iter__(self) -> Iterator[Score]:
        return iter(self._scores)

    @overload
    def __getitem__(self, key: int | str) -> Score: ...
    @overload
    def __getitem__(self, key: slice) -> list[Score]: ...
    def __getitem__(self, key: int | str | slice) -> Score | list[Score]:
        if isinstance(key, slice):
            return list(self._scores[key])
        if not isinstance(key, str):
            return self._scores[checked_index("score", key, len(self))]
        named = {each.name: each for each in self}
        if key not in named:
            raise NotFound(f"No tokenizer here is called {quote(key)}. Use one of {', '.join(map(repr, named))}.")
        return named[key]

    def __contains__(self, item: object) -> bool:
        return any(item in (each, each.name) for each in self)

    def _request(self, metric: object, by: object, baseline: Which, intervals: object) -> Request:
        score = self._find(baseline)
        if score and not score.lossless:
            raise Error(f"{score.name} loses text, so nothing can be measured against it. Choose another baseline.")
        return checked_request(metric, by, intervals, baseline=score.name if score else None)

    def _pair(self, first: Which, second: Which) -> tuple[Score, Score]:
        """Return the two scores that are asked for. For one that is left out, take the best of the others."""
        one, other = self._find(first), self._find(second)
        if len(self) < 2 or (one is not None and one is other):
            raise Error(f"{(one or self[0]).name} cannot be set against itself. Compare two tokenizers, and name both.")
        rest = (score for score in verdict.in_rank_order(self) if score is not one and score is not other)
        return one or next(rest), other or next(rest)

    def _find(self, which: Which) -> Score | None:
        if which is None:
            return None
        return self[which.name if isinstance(which, Tokenizer) else which]
