"""Saves a comparison as a file: a table or a figure, or a whole report as CSV, JSON or a page that needs no kernel."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lmexplore.analysis.comparison.breakdown import gaps_of
from lmexplore.analysis.comparison.comparison import Comparison
from lmexplore.analysis.comparison.estimates import Request
from lmexplore.analysis.comparison.likeness import likeness
from lmexplore.analysis.comparison.passages import won_by
from lmexplore.analysis.comparison.score import OF_THE_TOKENIZER
from lmexplore.analysis.comparison.verdict import in_rank_order
from lmexplore.support.atomic import Location
from lmexplore.support.display import as_file
from lmexplore.support.errors import Error
from lmexplore.support.inner import inner
from lmexplore.views.common.render import render
from lmexplore.views.comparison.comparison import folds
from lmexplore.views.comparison.figure import published_figure
from lmexplore.views.comparison.published import published
from lmexplore.views.comparison.tables import comparison_table
from lmexplore.views.playground.one_file import whole_page
from lmexplore.views.playground.playground import playground, playground_script
from lmexplore.views.publishing.files import FIGURES, TABLES, File, checked_path, file_of, write
from lmexplore.views.publishing.spreadsheet import csv_of_rows
from lmexplore.views.tokenization.tokens import TokenView

_SAMPLE_CHARS = 240  # of the text, with which the page's playground opens
_GAP_COLUMNS = ("best", "best_saving", "best_saving_low", "best_saving_high", "best_saving_clear")
_PASSAGE_COLUMNS = (
    "passage_document",
    "passage_offset",
    "passage_tokens",
    "passage_tokens_of_best",
    "passage_text",
    "passage_place",
)


@as_file.register
def save_comparison(comparison: Comparison, path: Location, request: Request) -> Path:
    target = report_path(path, request)
    return write(target, report_file(comparison, target.suffix.lower(), request))


def report_path(path: Location, request: Request) -> Path:
    """The path, once its suffix is known to name a format that can hold what is asked for."""
    target = checked_path(path, (*TABLES, *FIGURES, ".html", ".json"))
    if target.suffix.lower() not in (*TABLES, *FIGURES) and request != Request():
        raise Error(
            f"{target.name} would hold the whole report, so there is nothing to choose for it. "
            "To choose, save a table (.md, .tex, .csv) or a figure (.svg, .pdf, .png)."
        )
    return target


def report_file(comparison: Comparison, suffix: str, request: Request) -> File:
    if suffix in _WHOLE_REPORTS and request == Request():
        return _WHOLE_REPORTS[suffix](comparison), None
    return file_of(suffix, lambda: published(comparison, request), lambda: published_figure(comparison, request))


def report_page(comparison: Comparison, view: TokenView | None = None, show_ids: bool = False) -> bytes:
    """The whole report with a playground, which opens with `view` or else with the start of the scored text."""
    if view is None:
        sample = "\n".join(inner(comparison.corpus).char_range(0, _SAMPLE_CHARS, ""))
        view = tokens_by_rank(comparison, sample, bool(inner(comparison[0]).read_specials))
    body = render(
        "comparison/export.html",
        table=comparison_table(comparison),
        playground=playground(view, show_ids),
        folds=folds(comparison, find_passages=True, at_once=False),
    )
    title = f"Tokenizers compared on {comparison.corpus.name}"
    return whole_page(title, body, playground_script(), "comparison/comparison.css")


def tokens_by_rank(comparison: Comparison, text: str, read_specials: bool) -> TokenView:
    return TokenView(text, tuple(score.tokenizer for score in in_rank_order(comparison)), read_specials)


def _csv(comparison: Comparison) -> bytes:
    """A row for each tokenizer on the whole text, and then on each group.

    A row says what the best tokenizer saves over this one. On the whole text, it also quotes where it saves most.
    """
    rows = _csv_rows(comparison, group=None)
    best = in_rank_order(comparison)[0].name
    for row in rows:
        if row["name"] == best:
            continue
        for passage in won_by(comparison.passages(best, row["name"], 1, progress=False), 0):
            tokens_of_best, tokens = passage.tokens
            values = passage.document, passage.offset, tokens, tokens_of_best, passage.text, passage.place
            row.update(zip(_PASSAGE_COLUMNS, values, strict=True))
    rows += [row for name, group in _groups(comparison).items() for row in _csv_rows(group, name)]
    return csv_of_rows(rows)


def _csv_rows(comparison: Comparison, group: str | None) -> list[dict[str, Any]]:
    rows = _scores(comparison)
    gaps = {gap.second: gap for gap in gaps_of(comparison)}
    for row in rows:
        row["group"] = group
        row.update(dict.fromkeys((*_GAP_COLUMNS, *_PASSAGE_COLUMNS)))
        row.update({key: row.pop(key) for key in OF_THE_TOKENIZER})  # last, so that no older column moves
        if gap := gaps.get(row["name"]):
            row.update(zip(_GAP_COLUMNS, (gap.first, gap.saving, gap.low, gap.high, gap.clear), strict=True))
    return rows


def _json(comparison: Comparison) -> bytes:
    report = json_summary(comparison)
    report["groups"] = {name: json_summary(group) for name, group in _groups(comparison).items()}
    report["passages"] = _json_passages(comparison) if len(comparison) > 1 else []
    return (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode()


def json_summary(comparison: Comparison) -> dict[str, Any]:
    corpus = comparison.corpus
    return {
        "corpus": {"name": corpus.name, "documents": len(corpus), "bytes": corpus.n_bytes},
        "verdict": comparison.verdict,
        "scores": _scores(comparison),
        "unlike": asdict(unlike) if (unlike := likeness(in_rank_order(comparison))) else None,
        "differences": [asdict(gap) | {"clear": gap.clear} for gap in gaps_of(comparison)],
    }


def _json_passages(comparison: Comparison) -> list[dict[str, Any]]:
    passages = comparison.passages(progress=False)
    names = [tokenizer.name for tokenizer in passages.tokenizers]
    return [asdict(each) | {"tokens": dict(zip(names, each.tokens, strict=True))} for each in passages]


def _groups(comparison: Comparison) -> dict[str, Comparison]:
    """Empty if there are too many groups to break down. `comparison.groups` would raise, and nothing be saved."""
    return comparison.groups if inner(comparison[0]).groups else {}


def _scores(comparison: Comparison) -> list[dict[str, Any]]:
    """The rows of `to_dicts`, with None for NaN, which JSON does not have."""
    return [
        {key: None if isinstance(value, float) and math.isnan(value) else value for key, value in row.items()}
        for row in comparison.to_dicts()
    ]


_WHOLE_REPORTS: dict[str, Callable[[Comparison], bytes]] = {".html": report_page, ".csv": _csv, ".json": _json}
