"""An .xlsx workbook's sheet as a grid. openpyxl is imported with this module."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.worksheet._reader import FORMULA_TAG

from plainfit.archive import open_workbook
from plainfit.limits import check_size
from plainfit.progress import report
from plainfit.saved_cells import SheetParser
from plainfit.tables.grid import Grid, grid_of_values
from plainfit.tables.numbers import NO_STORED_VALUE, is_per_cent_format
from plainfit.tables.options import ReadOptions
from plainfit.tables.sheets import fill_merged, read_chosen
from plainfit.tables.texts import Texts

_TOTAL = re.compile(
    r"(?:SUM|AVERAGE|MIN|MAX|MEDIAN|STDEV[.A-Z]*|COUNTA?|SUBTOTAL)\((?:\d+,)?"
    r"(?:\$?([A-Z]+)\$?\d+:\$?\1\$?\d+|(?<=\(10\d,)(\w*\[[^@#\]]+\]))\)"  # or a table's total row
)
# XlsxWriter gives its workbooks this calculation id, and stores 0 for every formula.
_NEVER_CALCULATED = 124519


class _Cells(SheetParser):
    """A sheet's values, with what its formats and formulas say about them."""

    def __init__(self, book: Any, stream: Any, sheet: Any) -> None:
        super().__init__(book, stream, sheet)
        self.per_cent_styles = _per_cent_styles(book)
        self.totals: set[int] = set()
        self.hidden = 0
        self.zero_formulas: list[tuple[int, int]] = []
        self.calculated = book.calculation is None or book.calculation.calcId != _NEVER_CALCULATED

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        formula = element.find(FORMULA_TAG)
        if formula is not None:
            self._note_formula(cell, formula.text or "", element.get("r", ""))
        if cell["style_id"] in self.per_cent_styles and type(cell["value"]) in (int, float):
            cell["value"] = _PerCent(cell["value"])
        return cell

    def _note_formula(self, cell: dict[str, Any], formula: str, address: str) -> None:
        total = _TOTAL.fullmatch(formula)
        if total and (total[2] or total[1] == address.rstrip("0123456789")):
            self.totals.add(cell["row"] - 1)
        if cell["value"] is None:
            # A formula whose result is "" is stored as text with nothing in it.
            cell["value"] = None if cell["data_type"] == "str" else NO_STORED_VALUE
        elif cell["value"] != 0:
            self.calculated = True
        elif not self.calculated:
            self.zero_formulas.append((cell["row"] - 1, cell["column"] - 1))

    def rows(self, source: str) -> Iterator[list[Any]]:
        """Every row from the first, with the empty ones that the file leaves out."""
        given = 0
        for number, cells in self.parse():
            values = {c["column"] - 1: c["value"] for c in cells if c["value"] is not None}
            hidden = self.is_hidden(number)
            if not values:
                continue
            check_size(source, rows=number, columns=max(values) + 1)
            if number <= given:
                raise ValueError("The rows are out of order.")
            yield from ([] for _ in range(number - given - 1))
            yield [values.get(column) for column in range(max(values) + 1)]
            given, self.hidden = number, self.hidden + hidden
            if number % 20_000 == 0:
                report(f"Reading {source}")


class _PerCent(Decimal):
    """A number as a per cent format shows it."""

    def __str__(self) -> str:
        return f"{float(self) * 100:.15g}%"


def _per_cent_styles(book: Any) -> set[int]:
    formats = BUILTIN_FORMATS | dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    return {
        index
        for index, style in enumerate(book._cell_styles)
        if is_per_cent_format(formats.get(style.numFmtId, ""))
    }


def _grid(book: Any, title: str, source: str, most_rows: int | None) -> Grid:
    sheet = book[title]
    with sheet._get_source() as stream:
        cells = _Cells(book, stream, sheet)
        rows = cells.rows(source)
        grid = grid_of_values(source, islice(filter(None, rows), most_rows) if most_rows else rows)
    if most_rows:
        return grid
    for position in () if cells.calculated else cells.zero_formulas:
        cast(Texts, grid.texts)[position] = NO_STORED_VALUE
    merges = cells.merged_cells.mergeCell if cells.merged_cells else ()
    fill_merged(grid, [(m.min_row - 1, m.max_row - 1, m.min_col - 1) for m in merges])
    notices = (f"Hidden or filtered rows are read too: {cells.hidden} here.",) * bool(cells.hidden)
    return replace(grid, totals=frozenset(cells.totals), notices=notices)


def read_sheet(path: Path, options: ReadOptions) -> Grid:
    with open_workbook(path) as book:
        visible = {sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets}
        return read_chosen(path.name, visible, options.sheet, partial(_grid, book))
