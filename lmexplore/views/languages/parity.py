"""Draws parity as a heat map, with a row for each language.

A cell that loses text gets no colour, so that it cannot look cheap.
"""

import math

from markupsafe import Markup

from lmexplore.analysis.languages import sample_text
from lmexplore.analysis.languages.parity import Parity, finding, notes, training_warnings
from lmexplore.analysis.languages.price_table import (
    MAX_LENGTH_RATIO,
    Price,
    median_ratios,
    price_rows,
    unlikely_translations,
)
from lmexplore.support import units
from lmexplore.support.display import as_html, as_text
from lmexplore.support.inner import inner
from lmexplore.views.common.render import render, standalone
from lmexplore.views.common.text_table import aligned, paragraph

_DARKEST_RATIO = 16  # The scale is fixed, so that a colour means the same in every map.


@as_html.register
def parity_html(parity: Parity) -> str:
    return standalone(heat_map(parity), "languages/parity.css")


@as_text.register
def parity_text(parity: Parity) -> str:
    table = [["", *parity]]
    for language, row in price_rows(parity).items():
        table.append([language, *(f"{each.ratio:.2f}" if each.lossless else f"lossy {each.ratio:.2f}" for each in row)])
    heading = paragraph([parity.verdict, measured_on(parity), *length_warnings(parity)])
    return f"{heading}\n\n{aligned(table, right=range(1, len(parity) + 1))}"


def heat_map(parity: Parity, chosen: str | None = None) -> Markup:
    """The explorer passes the `chosen` language, which makes each language a button."""
    counts = inner(parity)
    return render(
        "languages/parity.html",
        reference=parity.reference,
        tokenizers=list(counts.cells),
        texts=counts.texts,
        notes=[measured_on(parity), *notes(parity)],
        finding=finding(parity),
        warnings=[*training_warnings(parity), *length_warnings(parity)],
        rows=price_rows(parity),
        medians=median_ratios(parity),
        fill=_fill,
        tooltip=_tooltip,
        isnan=math.isnan,
        chosen=chosen,
    )


def _fill(ratio: float) -> str:
    """Orange for a language that is dearer than the reference, and blue for one that is cheaper."""
    depth = min(abs(math.log(ratio, _DARKEST_RATIO)), 1)
    return f"rgba({'213,94,0' if ratio > 1 else '0,114,178'},{0.72 * depth:.2f})"


def _tooltip(price: Price) -> str:
    text = f"{price.tokenizer.name}: {units.count(price.tokens, 'token')}, against {price.reference_tokens:,}."
    if price.losses:
        text += f" Loses text: {', '.join(price.losses)}."
    if price.unknown_rate:
        text += f" {units.percent(price.unknown_rate)} of the tokens are unknown."
    return text


def measured_on(parity: Parity) -> str:
    source = inner(parity).source
    text = f"Measured on {source}, in {len(parity.languages)} languages."
    if source == sample_text.NAME:
        text += " No speaker has checked it, and three sentences give rough figures."
    return text


def length_warnings(parity: Parity) -> list[str]:
    languages = unlikely_translations(parity)
    if not languages:
        return []
    return [
        f"{units.listed(languages)} and {parity.reference} differ in length by {MAX_LENGTH_RATIO} times or more. "
        "The ratios mean nothing unless the texts are translations of one another."
    ]
