"""Table: results as plain data, which each format writes in its own way. All its strings are plain text."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lmexplore.analysis.comparison.bootstrap import TOO_SHORT
from lmexplore.analysis.comparison.estimates import WITH_INTERVALS, Estimate
from lmexplore.analysis.comparison.score import OF_THE_TOKENIZER
from lmexplore.support import units
from lmexplore.views.publishing.metrics import METRICS

LOSSY, NO_VALUE = "†", "–"


@dataclass(frozen=True)
class Row:
    name: str | int  # a tokenizer's name, or a vocabulary size
    colour: str = ""
    differs_in: str = ""

    @property
    def heading(self) -> str:
        return self.name if isinstance(self.name, str) else f"{self.name:,}"


@dataclass(frozen=True)
class Cell:
    """An estimate as it is printed."""

    text: str
    interval: str = ""
    best: bool = False
    lossy: bool = False


@dataclass(frozen=True)
class Column:
    heading: str
    metric: str
    estimates: Sequence[Estimate | None]  # one for each row, or None where the column has no such row
    labels: Mapping[str, str] = field(default_factory=dict)  # what else a CSV file says of it, such as its group
    ranked: bool = True  # whether its best is marked
    exact: bool = False  # whether its intervals were left out on purpose
    apart: bool = False  # whether it cannot be set against the others, and so must not decide a figure's scale

    @cached_property
    def cells(self) -> list[Cell]:
        metric = METRICS[self.metric]
        values = [each.value for each in self.estimates if each and each.lossless and not math.isnan(each.value)]
        best = metric.best(values) if metric.best and self.ranked and len(set(values)) > 1 else None
        return [
            Cell(
                NO_VALUE if math.isnan(each.value) else metric.format(each.value),
                "[{}, {}]".format(*map(metric.format, each.interval)) if each.interval else "",
                best=each.lossless and each.value == best,
                lossy=not each.lossless and self.metric not in ("vocab_size", *OF_THE_TOKENIZER),
            )
            if each
            else Cell("")
            for each in self.estimates
        ]


@dataclass(frozen=True)
class Table:
    caption: str
    row_key: str  # "tokenizer" or "vocab_size"
    rows: Sequence[Row]
    columns: Sequence[Column]
    intervals: bool  # whether they were asked for
    remarks: Sequence[str] = ()  # definitions and warnings
    reference: str = ""  # the tokenizer from which the rows' `differs_in` tells them
    too_short: str = TOO_SHORT  # why an interval can be missing

    @property
    def row_heading(self) -> str:
        return "Tokenizer" if self.row_key == "tokenizer" else METRICS[self.row_key].heading

    @property
    def differs_heading(self) -> str:
        return f"Differs from {self.reference} in" if self.reference else ""

    def notes(self, figure: bool = False) -> list[str]:
        """The sentences under the table or the figure, which explain whatever marks it has."""
        cells = [cell for column in self.columns for cell in column.cells]
        notes = self._on_intervals("Whiskers" if figure else "Brackets") if self.intervals else []
        if not figure and any(cell.best for cell in cells):
            notes.append("Bold marks the best in a column.")
        if any(cell.lossy for cell in cells):
            notes.append(f"{LOSSY} Loses text, so it is not ranked.")
        return [*notes, *self.remarks]

    def _on_intervals(self, marks: str) -> list[str]:
        drawn = any(cell.interval for column in self.columns for cell in column.cells)
        lacking = any(
            each and not each.interval and not math.isnan(each.value)
            for column in self.columns
            if column.metric in WITH_INTERVALS and not column.exact
            for each in column.estimates
        )
        notes = [f"{marks} are 95% bootstrap intervals."] if drawn else []
        if lacking:
            notes.append(f"{'Some' if drawn else 'The'} intervals are missing: {self.too_short}.")
        return notes


def one_line(text: str) -> str:
    """No format can hold a control character, so it is written as Python writes it. A line end becomes a space."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)


def some_of(chars: Sequence[str]) -> str:
    """For a message, a few characters and how many more there are."""
    return " ".join(chars[:8]) + (f" and {units.count(len(chars) - 8, 'other')}" if len(chars) > 8 else "")
