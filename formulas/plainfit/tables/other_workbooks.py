"""A sheet of an .xls, .xlsb or .ods workbook as a grid, through calamine.

calamine gives values alone: no formats, formulas or hidden rows. So .xlsx has its own reader.
"""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any
from xml.parsers import expat

import python_calamine as calamine

from plainfit.archive import check_unpacked, locked, refusing_damage
from plainfit.limits import MAX_CELLS, check_size
from plainfit.tables.grid import Grid, grid_of_values
from plainfit.tables.numbers import is_per_cent_format
from plainfit.tables.options import ReadOptions
from plainfit.tables.sheets import fill_merged, read_chosen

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
        return read_chosen(path.name, visible, wanted, partial(_grid, book, kind != ".ods"))


def _grid(book: Any, has_merges: bool, title: str, source: str, most_rows: int | None) -> Grid:
    sheet = book.get_sheet_by_name(title, load_merged_cells=has_merges)
    if sheet.start is None or sheet.end is None:
        return grid_of_values(source, [])
    (top, left), (bottom, right) = sheet.start, sheet.end
    check_size(source, rows=bottom + 1, columns=right + 1)
    # The rows start at the sheet's first, but the columns at the first that is used.
    rows = islice(sheet.iter_rows(preserve_errors=True), most_rows and top + most_rows)
    grid = grid_of_values(source, ([*[""] * left, *map(_value, row)] for row in rows))
    merges = sheet.merged_cell_ranges if has_merges else ()
    fill_merged(grid, [(first, last, column) for (first, column), (last, _) in merges])
    return grid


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
