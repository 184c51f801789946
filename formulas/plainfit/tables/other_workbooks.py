"""A sheet of an .xls, .xlsb or .ods workbook as a grid, through calamine.

calamine gives values alone: no formats, formulas or hidden rows. So .xlsx has its own reader.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

import python_calamine as calamine

from plainfit.archive import check_unpacked, locked, refusing_damage
from plainfit.limits import MAX_CELLS, check_size
from plainfit.tables.grid import Grid, grid_of_values
from plainfit.tables.layout import ROWS_SEARCHED
from plainfit.tables.numbers import is_per_cent_format
from plainfit.tables.options import ReadOptions
from plainfit.tables.sheets import chosen_sheet, fill_merged, sheet_source

# The records of a cell's style, as opposed to a named one, and of a number format.
_XLS_STYLES = (  # [MS-XLS] XF and Format
    rb"\xe0\x00\x14\x00..(..)[%s]" % re.escape(bytes(n for n in range(256) if not n & 4)),
    rb"\x1e\x04..(?P<id>..)(?P<length>.)\x00(?P<wide>[\x00\x01])",
)
_XLSB_STYLES = (  # [MS-XLSB] BrtXF and BrtFmt
    rb"\x2f\x10(?!\xff\xff)..(..)",
    rb"\x2c[\x80-\xff]?[\x00-\x7f](?P<id>..)(?P<length>.)\x00\x00\x00(?P<wide>)",
)
_BUILT_IN_PER_CENT = {b"\x09\x00", b"\x0a\x00"}
_UNSEEN = "A cell that shows 35% is read as 0.35, since formats are read only from .xlsx."


def read_other_sheet(path: Path, kind: str, options: ReadOptions) -> Grid:
    """`kind` is .xls, .xlsb or .ods, whatever the file's name says."""
    with refusing_damage(path.name, kind):
        uses_per_cent = _survey(path, kind)
        try:
            grid = _read(path, kind, options.sheet)
        except calamine.PasswordError as error:
            raise locked(path.name) from error
        except calamine.CalamineError as error:
            if "limit exceeded" in str(error).lower():
                check_size(path.name, cells=MAX_CELLS + 1)
            raise
    return replace(grid, hides_per_cent=True, notices=(_UNSEEN,)) if uses_per_cent else grid


def _read(path: Path, kind: str, wanted: str | None) -> Grid:
    # Given a path, calamine trusts its ending. Given bytes, it does not say why it fails.
    source = path if path.suffix == kind else io.BytesIO(path.read_bytes())
    with calamine.load_workbook(source) as book:
        visible = {
            sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }

        def grid_of(title: str, most_rows: int | None = ROWS_SEARCHED) -> Grid:
            sheet = book.get_sheet_by_name(title, load_merged_cells=kind != ".ods")
            grid = _grid(sheet_source(path.name, title, len(visible)), sheet, most_rows)
            if kind != ".ods":
                merges = sheet.merged_cell_ranges
                fill_merged(grid, [(top, last, left) for (top, left), (last, _) in merges])
            return grid

        return grid_of(chosen_sheet(path.name, visible, wanted, grid_of), None)


def _grid(source: str, sheet: calamine.CalamineSheet, most_rows: int | None) -> Grid:
    if sheet.start is None or sheet.end is None:
        return grid_of_values(source, [])
    (top, left), (bottom, right) = sheet.start, sheet.end
    check_size(source, rows=bottom + 1, columns=right + 1)
    # The rows start at the sheet's first, but the columns at the first that is used.
    rows: Iterator[Any] = islice(
        sheet.iter_rows(preserve_errors=True), most_rows and top + most_rows
    )
    return grid_of_values(source, ([*[""] * left, *map(_value, row)] for row in rows))


def _value(cell: Any) -> Any:
    return cell.value if isinstance(cell, calamine.CellError) else cell


def _survey(path: Path, kind: str) -> bool:
    """Refuse a file past the limits. Tell whether any cell, on any sheet, shows a percentage."""
    if kind == ".xls":
        return _has_per_cent_style(path.read_bytes(), *_XLS_STYLES)
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path.name, archive)
        if kind == ".ods":
            with archive.open("content.xml") as part:
                return "percentage" in _kinds_of_value(path.name, part)
        parts = (name for name in archive.namelist() if name.endswith("styles.bin"))
        return any(_has_per_cent_style(archive.read(name), *_XLSB_STYLES) for name in parts)


def _kinds_of_value(name: str, content: IO[bytes]) -> set[str]:
    """calamine fills in every sheet as far as its last cell, so a stray one is refused first."""
    kinds, row, column, width = set(), 0, 0, 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if kind := attributes.get("office:value-type"):
                kinds.add(kind)
                width = max(width, column)
                check_size(name, cells=row * width)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(content)
    return kinds


def _has_per_cent_style(content: bytes, cell_style: bytes, number_format: bytes) -> bool:
    used = set(re.findall(cell_style, content, re.DOTALL))
    for found in re.finditer(number_format, content, re.DOTALL):
        size = found["length"][0] * (1 if found["wide"] == b"\0" else 2)
        code = content[found.end() : found.end() + size].replace(b"\0", b"").decode("latin-1")
        if found["id"] in used and is_per_cent_format(code):
            return True
    return bool(used & _BUILT_IN_PER_CENT)
