"""Saves a table or a figure in the format that the file's name asks for."""

import io
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmexplore.support.atomic import Location, as_path, write_file
from lmexplore.support.errors import Error, warn
from lmexplore.views.publishing import latex, lettering
from lmexplore.views.publishing.markdown import markdown
from lmexplore.views.publishing.spreadsheet import csv_of_table
from lmexplore.views.publishing.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES, FIGURES = (".md", ".tex", ".csv"), (".svg", ".pdf", ".png")
_DPI, _MOST_PIXELS = 300, 30_000  # the second is along a side
# Journals refuse matplotlib's default Type 3 fonts. An SVG's text stays text. With no date or random ids in it, the
# same results give the same file.
_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "lmexplore"}
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}

File = tuple[bytes, str | None]  # its contents, and what else is needed before it looks right


def checked_path(path: Location, suffixes: Collection[str] = (*TABLES, *FIGURES)) -> Path:
    target = as_path(path)
    if target.suffix.lower() not in suffixes:
        *others, last = suffixes
        raise Error(f"{target.name} does not say what to write. End its name in {', '.join(others)} or {last}.")
    return target


def file_of(suffix: str, table: Callable[[], Table], figure: Callable[[], "Figure"]) -> File:
    if suffix in FIGURES:
        return _picture(figure(), suffix)
    if suffix == ".csv":
        return csv_of_table(table()), None
    if suffix == ".md":
        return markdown(table()).encode(), None
    source = latex.latex(table())
    return source.encode(), latex.needs(source)


def write(target: Path, file: File) -> Path:
    contents, needs = file
    write_file(target, contents)
    warn(needs)
    return target


def _picture(figure: "Figure", suffix: str) -> File:
    import matplotlib

    out, dpi = io.BytesIO(), min(_DPI, _MOST_PIXELS / figure.get_figheight())
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # see `needs`
        figure.savefig(out, format=suffix[1:], dpi=dpi, metadata=_NO_DATE.get(suffix))
    return out.getvalue(), None if suffix == ".svg" else lettering.needs(figure)
