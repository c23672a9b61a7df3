"""Writes rows as a CSV file that a spreadsheet opens safely, and a Table as such rows."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence

from lmexplore.views.publishing.table import Table

# A spreadsheet runs a cell that starts like a formula. One that splits on semicolons or tabs ignores our quotes, so
# to it a cell also starts after each of those, and after a line end.
_FORMULA_START = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])""")


def csv_of_rows(rows: Sequence[Mapping[str, object]]) -> bytes:
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]))
    writer.writeheader()
    writer.writerows({key: _escape_formula(value) for key, value in row.items()} for row in rows)
    return out.getvalue().encode("utf-8-sig")  # Without a byte order mark, Excel reads UTF-8 as the local code page.


def csv_of_table(table: Table) -> bytes:
    """A row for each number, unrounded: the long form that plotting libraries and pivot tables take."""
    rows = []
    for place, row in enumerate(table.rows):
        for column in table.columns:
            if estimate := column.estimates[place]:
                low, high = estimate.interval or (None, None)
                cells = {table.row_key: row.name, **column.labels, "metric": column.metric}
                numbers = {"value": None if math.isnan(estimate.value) else estimate.value}
                numbers |= {"low": low, "high": high} if table.intervals else {}
                unlike = {"differs_from": table.reference, "differs_in": row.differs_in} if table.reference else {}
                rows.append({**cells, **numbers, "lossless": estimate.lossless, **unlike})
    return csv_of_rows(rows)


def _escape_formula(cell: object) -> object:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell
