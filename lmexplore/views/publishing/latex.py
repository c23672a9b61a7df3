"""Writes a Table as a LaTeX float that needs only the booktabs package.

TeX neither wraps nor breaks a table. So widths are estimated here, and a table that is too wide or too long for a
page is set in parts.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from lmexplore.views.publishing.table import LOSSY, Cell, Table, one_line, some_of

_PAGE_WIDTH = 345  # points, which is the text width of the article class
_PAGE_LINES = 40
_CHAR, _SMALL_CHAR, _GAP = 4.3, 3.35, 6  # points: a character of a cell, of an interval, and between columns
_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # after a line's end, TeX would read these as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "–": "{--}",
    LOSSY: r"$\dagger$",
}
# TeX would also join -- and '' and ,, into one sign.
_ESCAPED = re.compile(f"[{re.escape(''.join(_ESCAPES))}]" + r"|([-',])(?=\1)")
_PLAIN_LETTERS = "ßæÆœŒøØłŁı¡¿§¶©®°±×÷·£¥€—‘’“”…"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


@dataclass(frozen=True)
class _Column:
    """A column as LaTeX source."""

    align: str
    heading: str
    values: list[str]
    intervals: list[str]  # each is set under its value
    width: float


def escape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _ESCAPES.get(match[0], match[0] + "{}"), one_line(text))


def needs(source: str) -> str | None:
    """What it takes to compile this, if plain pdfLaTeX cannot."""
    chars = [char for char in dict.fromkeys(source) if not _pdflatex_has(char)]
    if not chars:
        return None
    return (
        f"The table holds {some_of(chars)}, which pdfLaTeX lacks by default. Compile with LuaLaTeX, and choose a font "
        "that has them with fontspec; a right-to-left script also needs babel's bidi=basic. Or use names in ASCII."
    )


def _pdflatex_has(char: str) -> bool:
    accented = char <= "\u017f" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", char))
    return char.isascii() or char in _PLAIN_LETTERS or bool(accented)


def latex(table: Table) -> str:
    names, columns, notes = _columns(table)
    lines_in_a_row = 2 if any(any(column.intervals) for column in columns) else 1
    n_rows, step = len(table.rows), _PAGE_LINES // lines_in_a_row
    floats: list[list[str]] = []
    room, parts = 0, _parts(names, columns)
    is_tight = any(sum(each.width + _GAP for each in (names, *part)) > _PAGE_WIDTH for part in parts)
    style = r"\smallskip\footnotesize" + r"\setlength{\tabcolsep}{3pt}" * is_tight
    for part in parts:
        for start in range(0, n_rows, step):
            rows = range(start, min(start + step, n_rows))
            if len(rows) * lines_in_a_row > room:
                floats.append([])
                room = _PAGE_LINES + 3
            floats[-1].append(_tabular([names, *part], rows))
            room -= len(rows) * lines_in_a_row + 3  # the headings and the rules
    # LaTeX holds back a limited number of floats, and \clearpage lets them out.
    body = "\\clearpage\n".join(_float(table.caption, style, each, notes, n > 0) for n, each in enumerate(floats))
    advice = textwrap.wrap(needs(body) or "", 110)
    return "".join(f"% {line}\n" for line in [r"Needs \usepackage{booktabs}.", *advice]) + body


def _columns(table: Table) -> tuple[_Column, list[_Column], list[str]]:
    """The names, the other columns, and the notes. The rows' differences become lettered notes where room is short."""
    headings = [row.heading for row in table.rows]
    names = _words(table.row_heading, headings, "l" if table.row_key == "tokenizer" else "r")
    columns = [_numbers(column.heading, column.cells) for column in table.columns]
    notes = [escape(note) for note in table.notes()]
    if not table.reference:
        return names, columns, notes
    differences = [row.differs_in for row in table.rows]
    spelled_out = _words(table.differs_heading, differences, "l")
    if sum(each.width for each in (names, *columns, spelled_out)) <= _PAGE_WIDTH:
        return names, [*columns, spelled_out], notes
    marks = {
        ways: f"\\textsuperscript{{{_letters(n)}}}" for n, ways in enumerate(dict.fromkeys(filter(None, differences)))
    }
    names.values[:] = [name + marks.get(ways, "") for name, ways in zip(names.values, differences, strict=True)]
    key = "; ".join(mark + escape(ways) for ways, mark in marks.items())
    return names, columns, [f"{escape(table.differs_heading)}: {key}.", *notes]


def _letters(number: int) -> str:
    return chr(ord("a") + number % 26) * (1 + number // 26)


def _words(heading: str, cells: Sequence[str], align: str) -> _Column:
    source, width = _heading(heading, align, max(map(len, cells)) * _CHAR)
    return _Column(align, source, [*map(escape, cells)], [""] * len(cells), width)


def _numbers(heading: str, cells: Sequence[Cell]) -> _Column:
    widest = max(max(len(cell.text) * _CHAR, len(cell.interval) * _SMALL_CHAR) for cell in cells)
    source, width = _heading(heading, "r", widest)
    values = [
        f"\\textbf{{{escape(cell.text)}}}" if cell.best else escape(cell.text) + r"\rlap{$^\dagger$}" * cell.lossy
        for cell in cells
    ]
    intervals = [cell.interval and f"{{\\scriptsize [{escape(cell.interval[1:-1])}]}}" for cell in cells]
    return _Column("r", source, values, intervals, width)


def _heading(heading: str, align: str, cell_width: float) -> tuple[str, float]:
    """The heading, wrapped to about the width of the cells, and the width of the column."""
    chars = max(int(cell_width / _CHAR), 12, math.ceil(len(heading) / 3))
    lines = textwrap.wrap(one_line(heading), chars, break_long_words=False, break_on_hyphens=False) or [""]
    source = r"\\".join(map(escape, lines))
    if len(lines) > 1:
        source = f"\\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}{source}\\end{{tabular}}"
    return source, max(cell_width, max(map(len, lines)) * _CHAR) + _GAP


def _parts(names: _Column, columns: list[_Column]) -> list[list[_Column]]:
    """The columns in the fewest parts of about equal length that each fit beside the names."""
    for n_parts in range(1, len(columns)):
        step = math.ceil(len(columns) / n_parts)
        parts = [columns[at : at + step] for at in range(0, len(columns), step)]
        if all(sum(each.width for each in (names, *part)) <= _PAGE_WIDTH for part in parts):
            return parts
    return [[column] for column in columns]


def _tabular(columns: list[_Column], rows: range) -> str:
    lines = [r"\toprule", " & ".join(column.heading for column in columns) + r" \\", r"\midrule"]
    for row in rows:
        lines.append(" & ".join(column.values[row] for column in columns) + r" \\")
        if any(intervals := [column.intervals[row] for column in columns]):
            lines[-1] += "[-1.5pt]"
            lines.append(" & ".join(intervals) + r" \\" + "[1.5pt]" * (row != rows[-1]))
    aligns = "".join(column.align for column in columns)
    return "\n".join([f"\\begin{{tabular}}{{{aligns}}}", *lines, r"\bottomrule", r"\end{tabular}"])


def _float(caption: str, style: str, tabulars: list[str], notes: list[str], continued: bool) -> str:
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        f"\\caption{{{escape(caption)}{' Continued.' * continued}}}",
        style,
        "\n\\par\\medskip\n".join(tabulars),
        *(
            [r"\par\smallskip", f"\\parbox{{\\linewidth}}{{\\scriptsize\\raggedright {' '.join(notes)}}}"]
            if notes
            else []
        ),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
