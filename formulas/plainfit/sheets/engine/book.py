"""A workbook in memory. Rows and columns count from 0.

Sheets say what goes where; `saving.save` recalculates the formulas and writes the file.
A `str` is always text: only a `Formula` becomes a formula.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_col_to_name

from plainfit.errors import ExportError
from plainfit.model import CAUTION, OK, REFUSED, Model
from plainfit.printing.excel import DefinedName
from plainfit.printing.excel.formula import printable
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.blocks import Block
from plainfit.sheets.engine.charts import Chart
from plainfit.sheets.engine.embedded import RECORDS_SHEET
from plainfit.sheets.engine.styles import Style

PASS, FAIL = "PASS", "FAIL"
DEFAULT_WIDTH = 11.0
_MAX_SHEET_NAME = 31
_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384

Value = str | float | bool | None


class Formula(NamedTuple):
    """The leading = is optional. `known` spares recalculating a slow value that Python has."""

    text: str
    known: float | None = None


@dataclass(slots=True)
class Cell:
    value: Value  # for a formula, its result once the book is calculated
    style: Style
    formula: Formula | None = None
    span: int = 1  # merged across so many columns
    entry: bool = False  # meant to be filled in or changed by the user


def address(row: int, column: int) -> str:
    """B3, for a formula on the same sheet."""
    return f"{xl_col_to_name(column)}{row + 1}"


def fixed(row: int, column: int) -> str:
    """$B$3, which stays put when a formula is filled down."""
    return f"${xl_col_to_name(column)}${row + 1}"


@dataclass(frozen=True)
class Area:
    """A block of cells, ends included. `str` gives its absolute reference with the sheet."""

    sheet: Sheet
    first_row: int
    first_column: int
    last_row: int
    last_column: int

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.first_row, self.first_column, self.last_row, self.last_column

    @property
    def place(self) -> list[str | int]:
        return [self.sheet.name, *self.corners]

    @property
    def local(self) -> str:
        return (
            f"{fixed(self.first_row, self.first_column)}:{fixed(self.last_row, self.last_column)}"
        )

    def __str__(self) -> str:
        return f"{self.sheet.prefix}{self.local}"

    def values(self) -> list[Value]:
        """Row by row. Formulas have values once `saving.calculate` has run."""
        rows = range(self.first_row, self.last_row + 1)
        columns = range(self.first_column, self.last_column + 1)
        cells = (self.sheet.cells.get((row, column)) for row in rows for column in columns)
        return [cell.value if cell else None for cell in cells]


@dataclass(eq=False)
class Sheet:
    """Prints on A4, one page wide."""

    book: Book = field(repr=False)
    name: str
    landscape: bool = False
    appendix: bool = False  # placed after the other sheets
    hidden: bool = False
    cells: dict[tuple[int, int], Cell] = field(default_factory=dict, repr=False)
    block: Block | None = field(default=None, repr=False)  # more cells, too many for `cells`
    spare_rows: range = range(0)  # unused like the row after them, whose results they share
    widths: dict[int, float] = field(default_factory=dict)
    heights: dict[int, float] = field(default_factory=dict)  # in points; wrapped text fits itself
    charts: list[tuple[int, int, Chart]] = field(default_factory=list)
    freeze: tuple[int, int] | None = None  # the first cell that scrolls
    repeated_row: int | None = None  # a table's headings, printed at the top of every page
    print_titles: tuple[int, int] | None = None  # all such rows, once the pages are stamped
    most_pages: int = 0  # it shrinks, within reason, to fit on so many; 0 for any number
    print_to: tuple[int, int] | None = None  # the last printed cell; by default, everything
    page_breaks: list[int] = field(default_factory=list)  # rows that start a page
    conditional_formats: list[tuple[Area, dict[str, Any]]] = field(default_factory=list)
    choices: list[tuple[Area, Sequence[str]]] = field(default_factory=list)  # drop-down lists

    @property
    def prefix(self) -> str:
        plain = re.fullmatch(r"[A-Z][a-z]{2,}", self.name)
        return f"{self.name}!" if plain else f"'{self.name}'!"

    @property
    def has_title(self) -> bool:
        return (0, 0) in self.cells and self.cells[0, 0].style is styles.TITLE

    def column_after(self, column: int, pixels: int) -> int:
        """The first column that is clear of something so wide, which starts at `column`."""
        while pixels > 0:
            pixels -= round(7 * self.widths.setdefault(column, DEFAULT_WIDTH)) + 5
            column += 1
        return column

    def reference(self, row: int, column: int) -> str:
        """Audit!$B$3, for a formula on any sheet."""
        return self.prefix + fixed(row, column)

    def area(self, first_row: int, first_column: int, last_row: int, last_column: int) -> Area:
        return Area(self, first_row, first_column, last_row, last_column)

    def column(self, column: int, first_row: int, count: int) -> Area:
        return Area(self, first_row, column, first_row + count - 1, column)

    def set_widths(self, widths: Iterable[float], first_column: int = 0) -> None:
        self.widths.update(enumerate(widths, first_column))

    def write(
        self,
        row: int,
        column: int,
        content: Value | Formula,
        style: Style | None = None,
        *,
        span: int = 1,
        entry: bool = False,
    ) -> str:
        """Put `content` in a cell and return its address. NaN leaves the cell empty."""
        if row >= _MAX_ROWS or column + span > _MAX_COLUMNS:
            raise ExportError(f"The sheet {self.name} would be larger than Excel allows.")
        style = style or (styles.TEXT if isinstance(content, str) else styles.NUMBER)
        if isinstance(content, Formula):
            formula = Formula(content.text.removeprefix("="), content.known)
            cell = Cell(None, style, formula, span, entry)
        elif content is None or isinstance(content, str | bool):
            cell = Cell(None if content == "" else content, style, None, span, entry)
        else:
            cell = Cell(
                float(content) if math.isfinite(content) else None, style, None, span, entry
            )
        self.cells[row, column] = cell
        return address(row, column)

    def entry(
        self, row: int, column: int, content: Value | Formula = None, style: Style = styles.ENTRY
    ) -> str:
        """A cell that the user may change without `verify` objecting."""
        return self.write(row, column, content, style, entry=True)

    def write_row(
        self,
        row: int,
        contents: Iterable[Value | Formula],
        style: Style | None = None,
        first_column: int = 0,
    ) -> None:
        for column, content in enumerate(contents, first_column):
            self.write(row, column, content, style)

    def title(self, text: str, subtitle: str = "", span: int = 6) -> int:
        """The top of a sheet. Like `section` and `paragraph`, returns the next free row."""
        self.write(0, 0, text, styles.TITLE)
        self.heights[0] = 24
        return self.paragraph(1, subtitle, span, styles.NOTE) + 1 if subtitle else 2

    def section(self, row: int, text: str) -> int:
        self.write(row, 0, text, styles.SECTION)
        self.heights[row] = 24
        return row + 1

    def paragraph(
        self, row: int, text: str | Formula, span: int, style: Style = styles.PARAGRAPH
    ) -> int:
        self.write(row, 0, text, style, span=span)
        return row + 1

    def chart(self, row: int, column: int, chart: Chart) -> None:
        self.charts.append((row, column, chart))

    def colour_verdicts(self, area: Area) -> None:
        """Colour statuses and PASS or FAIL by how they begin."""
        looks = {OK: styles.GOOD, PASS: styles.GOOD, CAUTION: styles.DOUBTFUL}
        for opening, look in (looks | {REFUSED: styles.BAD, FAIL: styles.BAD}).items():
            rule = {"type": "text", "criteria": "begins with", "value": opening, "format": look}
            self.conditional_formats.append((area, rule))


@dataclass(eq=False)
class Book:
    title: str
    sheets: list[Sheet] = field(default_factory=list)
    names: dict[str, DefinedName] = field(default_factory=dict)  # by name in lower case
    models: list[Model] = field(default_factory=list)  # embedded in the file
    must_pass: list[tuple[Sheet, int, int]] = field(default_factory=list)  # or nothing is saved
    job: Area | None = None  # where the project, job number and revision are typed

    def sheet(self, name: str, *, landscape: bool = False, appendix: bool = False) -> Sheet:
        """A new sheet. Any text will do as its name: it is made valid and unique."""
        stem = re.sub(r"""[][:*?/\\'"{}]""", "_", printable(name)).strip() or "Sheet"
        taken = {sheet.name.lower() for sheet in self.sheets} | {RECORDS_SHEET, "history"}
        unique, count = stem[:_MAX_SHEET_NAME].rstrip(), 1
        while unique.lower() in taken:
            count += 1
            unique = f"{stem[: _MAX_SHEET_NAME - 1 - len(str(count))]} {count}"
        self.sheets.append(sheet := Sheet(self, unique, landscape, appendix))
        self.sheets.sort(key=lambda sheet: sheet.appendix)
        return sheet

    def define(self, name: DefinedName) -> None:
        if self.names.setdefault(name.name.lower(), name) != name:
            raise ExportError(f"Two functions would be called {name.name}. Rename one model.")
