"""A table with its predictions, as a workbook of values.

It is streamed, since a Book in memory could not hold a million rows.
"""

import io
import math
import re
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from xlsxwriter import Workbook

from plainfit.errors import ExportError
from plainfit.expression import Floats
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.writer import A4, write_text
from plainfit.tables.table import TableColumn
from plainfit.version import __version__

_MAX_ROWS = 1_048_575  # under the headings
_LABEL = re.compile(r"0\d+|\d{16,}")  # such as 007, which a cell would change if it were a number

Column = TableColumn | Floats | list[str] | None


def predicted_book(headings: Sequence[str], columns: Sequence[Column]) -> bytes:
    """A result that is NaN becomes #N/A, since formulas would take a blank for 0."""
    [rows] = {len(column) for column in columns if isinstance(column, list)}
    if rows > _MAX_ROWS:
        raise ExportError(f"A sheet holds {_MAX_ROWS:,} rows, not {rows:,}. Write a .csv file.")
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        book.set_properties({"comments": f"Written by plainfit {__version__}"})
        sheet = book.add_worksheet("Predictions")
        _set_up(book, sheet, headings, columns)
        per_cent = book.add_format({"num_format": "0.0##%"})
        for row, cells in zip(
            range(1, rows + 1), zip(*map(_cells, columns), strict=False), strict=True
        ):
            for place, cell in enumerate(cells):
                if isinstance(cell, tuple):
                    sheet.write_number(row, place, cell[0] / 100, per_cent)
                elif isinstance(cell, str):
                    write_text(sheet, row, place, cell)
                elif math.isfinite(cell):
                    sheet.write_number(row, place, cell)
                else:
                    sheet.write_formula(row, place, "=NA()", None, "#N/A")
    return content.getvalue()


def _cells(column: Column) -> Iterable[float | str | tuple[float]]:
    """A tuple holds a number that was written as a percentage."""
    if column is None:
        return repeat("")
    if not isinstance(column, TableColumn):
        return column if isinstance(column, list) else map(float, column)
    if column.is_numeric and column.unit_in_cells in ("", "%") and column.decimal_mark:
        return map(_number_or_text, column.numbers.tolist(), column.texts)
    return column.texts


def _number_or_text(number: float, text: str) -> float | str | tuple[float]:
    if not math.isfinite(number) or _LABEL.fullmatch(text):
        return text
    return (number,) if text.endswith("%") else number


def _set_up(book: Any, sheet: Any, headings: Sequence[str], columns: Sequence[Column]) -> None:
    indent = {"align": "left", "indent": 1}
    looks = (indent, styles.HEADING | indent, styles.NUMBER_HEADING)
    text, over_text, over_numbers = map(book.add_format, looks)
    for place, (heading, column) in enumerate(zip(headings, columns, strict=True)):
        is_status = isinstance(column, list)
        is_text = is_status or (isinstance(column, TableColumn) and not column.is_numeric)
        width = 70 if is_status else min(30, max(13, len(heading) + 3))
        sheet.set_column(place, place, width, text if is_text else None)
        write_text(sheet, 0, place, heading, over_text if is_text else over_numbers)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_paper(A4)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
