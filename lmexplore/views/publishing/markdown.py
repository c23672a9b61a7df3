"""Writes a Table as Markdown, in the pipe form that GitHub, Jupyter and pandoc read."""

import re

from lmexplore.views.publishing.table import LOSSY, Cell, Table, one_line

_MARKUP = re.compile(
    r"[\\`*\[\]<>|~$&#@^{}]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # inside a word, as in eng_Latn, it marks nothing
    r"|:(?=\S)|(?<=www)\."  # links and emoji
)
_LIST_MARK = re.compile(r"\A(\d*)([-+.)])(?= )")


def escape(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def markdown(table: Table) -> str:
    columns = [[escape(table.row_heading), *(escape(row.heading) for row in table.rows)]]
    columns += [[escape(column.heading), *map(_cell, column.cells)] for column in table.columns]
    right = [table.row_key != "tokenizer", *(True for _ in table.columns)]
    if table.reference:
        columns.append([escape(table.differs_heading), *(escape(row.differs_in) for row in table.rows)])
        right.append(False)
    padded = []
    for (heading, *cells), is_right in zip(columns, right, strict=True):
        width = max(3, *map(len, [heading, *cells]))
        rule = "-" * (width - 1) + ":" if is_right else ":" + "-" * (width - 1)
        padded.append([each.rjust(width) if is_right else each.ljust(width) for each in (heading, rule, *cells)])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))
    return "\n\n".join(filter(None, [escape(table.caption), lines, escape(" ".join(table.notes()))])) + "\n"


def _cell(cell: Cell) -> str:
    text = f"**{cell.text}**" if cell.best else cell.text + LOSSY * cell.lossy
    return f"{text} {cell.interval}".rstrip()
