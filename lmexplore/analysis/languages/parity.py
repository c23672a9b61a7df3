"""`parity` counts the tokens of one text in several languages, and divides them by those of a reference language."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from lmexplore.analysis.comparison.comparison import compare
from lmexplore.analysis.comparison.estimates import METRICS, Request, checked_request
from lmexplore.analysis.comparison.score import Score
from lmexplore.analysis.comparison.verdict import training_text_warnings
from lmexplore.analysis.languages.translations import choose_reference, corpora_by_language
from lmexplore.corpus.corpus import Corpus
from lmexplore.support import units
from lmexplore.support.atomic import Location
from lmexplore.support.containers import Named
from lmexplore.support.display import Displayed, as_figure, as_file, show
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.support.progress import Progress, Report, Update, reporting
from lmexplore.tokenization.arguments import as_tokenizers
from lmexplore.tokenization.tokenizer import Tokenizer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OPENING_CHARS = 400

Value = TypeVar("Value")


@dataclass(frozen=True)
class Cell:
    """One tokenizer's result on one language."""

    tokens: int
    unknown_rate: float
    losses: tuple[str, ...]  # the causes of its round-trip failures, commonest first
    score: Score


@dataclass(frozen=True)
class Translation:
    """The text in one language."""

    n_bytes: int
    n_chars: int
    opening: str  # its first few hundred characters, for the explorer to show
    corpus: Corpus


@dataclass(frozen=True)
class ParityCounts:
    """What a Parity wraps: the counts, which do not depend on the choice of reference."""

    source: str  # the name of the text
    texts: Mapping[str, Translation]  # by language
    cells: Mapping[Tokenizer, Mapping[str, Cell]]  # by tokenizer, then by language


@dataclass(frozen=True, repr=False, eq=False)
class Parity(Displayed, Mapping[str, Mapping[str, float]]):
    """What the same text costs in each language, under each tokenizer. Get one from `lm.parity`.

    `parity[name][language]` is the number of tokens that the tokenizer of that name needs for the language, divided by
    the number it needs for the reference. Dropping text saves tokens, so trust a ratio only where `lossless` is True.

    Attributes:
        reference: The language that the others are divided by.
    """

    reference: str
    _inner: ParityCounts

    @property
    def languages(self) -> list[str]:
        """The names of the languages, the reference included."""
        return list(self._inner.texts)

    @property
    def tokens(self) -> Mapping[str, Mapping[str, int]]:
        """The number of tokens, as `tokens[name][language]`."""
        return self._table(lambda cell, reference: cell.tokens)

    @property
    def lossless(self) -> Mapping[str, Mapping[str, bool]]:
        """Whether the language's text and the reference's both come back exactly, as `lossless[name][language]`."""
        return self._table(lambda cell, reference: not cell.losses and not reference.losses)

    @property
    def verdict(self) -> str:
        """A few sentences on which language needs the most tokens. Ratios that are not lossless are left out."""
        return " ".join([finding(self), *notes(self), *training_warnings(self)])

    def to_dicts(self) -> list[dict[str, Any]]:
        """Give the results as plain rows, such as `pandas.DataFrame` takes.

        Returns:
            A dict for each tokenizer and language.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> lm.parity(byte, {"en": ["word"], "ru": ["слово"]}).to_dicts()[1]
            {'tokenizer': 'byte', 'language': 'ru', 'tokens': 10, 'ratio': 2.5, 'lossless': True}
        """
        tokens, lossless = self.tokens, self.lossless
        return [
            {
                "tokenizer": name,
                "language": language,
                "tokens": tokens[name][language],
                "ratio": ratio,
                "lossless": lossless[name][language],
            }
            for name, ratios in self.items()
            for language, ratio in ratios.items()
        ]

    def plot(self, *, metric: str | None = None, by: str | None = None, intervals: bool = True) -> "Figure":
        """Draw a bar chart for each language, with the tokenizers and the languages in the order given.

        Args:
            metric: 'ratio', which is the default, or any that `Comparison.plot` takes.
            by: It changes nothing, since the languages are the groups. It is there to match `Comparison.plot`.
            intervals: False leaves out the 95% intervals.

        Returns:
            A matplotlib Figure. It shows as the last line of a cell, and its `savefig` writes it to a file.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> figure = lm.parity(byte, {"en": ["word"], "ru": ["слово"]}).plot()
            >>> figure.axes[0].get_xlabel()
            'Tokens relative to en'
        """
        return show(as_figure, self, _request(metric, by, intervals))

    def save(self, path: Location, *, metric: str | None = None, by: str | None = None, intervals: bool = True) -> Path:
        """Write a table or a figure, with the tokenizers and the languages in the order given.

        Args:
            path: Where to write it. The ending chooses the format: .md, .tex, .csv, .svg, .pdf or .png.
            metric: 'ratio', which is the default, or any that `Comparison.save` takes.
            by: It changes nothing, since the languages are the groups. It is there to match `Comparison.save`.
            intervals: False leaves out the 95% intervals.

        Returns:
            The path of the file.

        Example:
            >>> byte = lm.train_tokenizer(["any text"], "byte")
            >>> lm.parity(byte, {"en": ["word"], "ru": ["слово"]}).save("parity.tex").name
            'parity.tex'
        """
        return show(as_file, self, path, _request(metric, by, intervals))

    def __getitem__(self, name: str) -> Mapping[str, float]:
        return self._table(_token_ratio)[name]

    def __iter__(self) -> Iterator[str]:
        return (tokenizer.name for tokenizer in self._inner.cells)

    def __len__(self) -> int:
        return len(self._inner.cells)

    def _table(self, value: Callable[[Cell, Cell], Value]) -> Mapping[str, Mapping[str, Value]]:
        """Build {name: {language: value}}, where `value` is given that cell and the reference language's cell."""
        return Named(
            (tokenizer.name, Named((language, value(cell, row[self.reference])) for language, cell in row.items()))
            for tokenizer, row in self._inner.cells.items()
        )


def _request(metric: object, by: object, intervals: object) -> Request:
    request = checked_request(metric, by, intervals, ("ratio", *METRICS))
    if len(request.metrics) > 1:
        raise Error("A parity table has a column for each language, so it holds one metric. Save a file for each.")
    return request


def _token_ratio(cell: Cell, reference: Cell) -> float:
    return cell.tokens / reference.tokens if reference.tokens else float("nan")


def parity(
    tokenizers: object,
    texts: Mapping[str, Iterable[str]] | Corpus | None = None,
    reference: str | None = None,
    *,
    progress: Progress = None,
) -> Parity:
    """Measure how many more tokens the same text needs in one language than in another.

    Args:
        tokenizers: One tokenizer, or a list of several with different names. Each may also be a name such as 'gpt2'.
        texts: Translations of one text. Give {language: documents}, or a corpus with a group or a file for each
            language, such as `lm.load_corpus("udhr")`. By default, a short built-in passage that is model-translated.
        reference: The language to divide by. By default English, or else the first language.
        progress: True or False to show or hide the progress bar, or a function to call with each update.

    Returns:
        A Parity, which holds a ratio for each tokenizer and language and shows itself as a heat map.

    Example:
        >>> byte = lm.train_tokenizer(["any text"], "byte")
        >>> result = lm.parity(byte, {"en": ["word"], "ru": ["слово"]})
        >>> result.tokens["byte"], result["byte"]["ru"]
        ({'en': 4, 'ru': 10}, 2.5)
    """
    given = as_tokenizers(tokenizers)
    with reporting(progress, "Pricing languages") as report:
        source, corpora = corpora_by_language(texts, report)
        reference = choose_reference(corpora, reference)
        cells = _count_cells(given, corpora, report)
    translations = {language: _describe(corpus) for language, corpus in corpora.items()}
    return Parity(reference, ParityCounts(source, translations, cells))


def _count_cells(
    tokenizers: list[Tokenizer], corpora: Mapping[str, Corpus], report: Report
) -> dict[Tokenizer, dict[str, Cell]]:
    cells: dict[Tokenizer, dict[str, Cell]] = {tokenizer: {} for tokenizer in tokenizers}
    done, total = 0, len(tokenizers) * sum(corpus.n_chars for corpus in corpora.values())
    for tokenizer, row in cells.items():
        for language, corpus in corpora.items():
            progress = partial(_report_overall, report, f"{tokenizer.name}, {language}", done, corpus.n_chars, total)
            score = compare(tokenizer, corpus, progress=progress)[0]
            row[language] = Cell(score.tokens, score.unknown_rate, tuple(score.round_trip.causes), score)
            done += corpus.n_chars
    return cells


def _report_overall(report: Report, phase: str, done: int, size: int, total: int, update: Update) -> None:
    """Report one comparison's progress as progress through all of them. It covers `size` characters after `done`."""
    if update.total:
        done += size * update.done // update.total
    report(phase, done, total)


def _describe(corpus: Corpus) -> Translation:
    first_text = next(piece.text for piece in inner(corpus).pieces() if piece.text)
    return Translation(corpus.n_bytes, corpus.n_chars, first_text[:_OPENING_CHARS], corpus)


def lossless_ratios(result: Parity) -> dict[str, dict[str, float]]:
    """Return the ratios that can be trusted, by tokenizer and language: the lossless ones, without the reference."""
    lossless = result.lossless
    return {
        name: {
            language: ratio
            for language, ratio in ratios.items()
            if lossless[name][language] and language != result.reference
        }
        for name, ratios in result.items()
    }


def finding(result: Parity) -> str:
    """Say in one sentence which language has the highest ratio, and under which tokenizer."""
    ratios = {
        (name, language): ratio for name, row in lossless_ratios(result).items() for language, ratio in row.items()
    }
    if not ratios:
        return f"No tokenizer here keeps both {result.reference} and another language whole, so there is no price."
    name, language = max(ratios, key=ratios.__getitem__)
    ratio = ratios[name, language]
    if ratio <= 1:
        return f"No language that is kept whole needs more tokens than {result.reference}."
    more = f"{ratio:.1f} times as many tokens as" if ratio >= 1.5 else f"{units.percent(ratio - 1)} more tokens than"
    return f"{language} pays most: with {name} it needs {more} {result.reference}."


def notes(result: Parity) -> list[str]:
    """Say which tokenizer treats the languages most evenly, and which ones lose text."""
    # Only those that keep every language compete. One that loses its most costly languages would look the most even.
    lossless = {name: row for name, row in lossless_ratios(result).items() if len(row) == len(result.languages) - 1}
    sentences = []
    if len(lossless) > 1:
        # The reference's own ratio is 1.
        spread = {name: max(1, *row.values()) / min(1, *row.values()) for name, row in lossless.items()}
        name = min(spread, key=spread.__getitem__)
        sentences.append(f"{name} is the most even: its dearest language costs {spread[name]:.1f} times its cheapest.")
    if lossy := [name for name in result if name not in lossless]:
        verb = "loses" if len(lossy) == 1 else "lose"
        sentences.append(f"{units.listed(lossy)} {verb} text; those cells are marked, and not counted.")
    return sentences


def scores_by_language(result: Parity) -> dict[str, list[Score]]:
    return {language: [row[language].score for row in inner(result).cells.values()] for language in result.languages}


def training_warnings(result: Parity) -> list[str]:
    return training_text_warnings(scores_by_language(result))


def merge_parities(result: Parity, others: Iterable[Parity], reference: str | None) -> Parity:
    """Join several tokenizers' results on the same text, against any reference. Nothing is counted again."""
    counts = inner(result)
    cells = {tokenizer: row for each in (result, *others) for tokenizer, row in inner(each).cells.items()}
    return Parity(choose_reference(counts.texts, reference), replace(counts, cells=cells))
