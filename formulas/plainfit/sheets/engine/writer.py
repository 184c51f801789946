"""A calculated Book as the bytes of an .xlsx file."""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import FORMULA_ERROR_CODES, CellFormulaTuple, Worksheet

from plainfit.printing.excel.formula import printable
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.blocks import Block
from plainfit.sheets.engine.book import DEFAULT_WIDTH, Book, Cell, Sheet, address
from plainfit.sheets.engine.charts import native_chart
from plainfit.version import __version__

A4 = 9
_MAX_ROW_HEIGHT = 409
_MOST_CELLS_IN_MEMORY = 200_000
_POINTS_A_CHARACTER, _LEAST_SHRINKING = 5.5, 0.8
_MAX_LIST = 255  # characters in a drop-down list


class _Worksheet(Worksheet):  # type: ignore[misc]
    """Writes the XML of formulas and of a block itself, in a quarter of XlsxWriter's time."""

    block: Block | None = None

    def add_block(self, block: Block, workbook: Any) -> None:
        self.block = block
        self.looks = {at: workbook.format_for(c.style) for at, c in block.columns.items()}
        self._check_dimensions(block.rows[0], min(block.columns))
        self._check_dimensions(block.rows[-1], max(block.columns))

    def write_verbatim(self, row: int, column: int, cell: Cell, look: Any) -> None:
        # write_formula searches for new functions to add prefixes to: slowly, and inside text too.
        self._check_dimensions(row, column)
        self.table[row][column] = CellFormulaTuple(cell, look, cell.value)

    def _write_rows(self) -> None:
        """Without the rows' spans, which are only a hint."""
        rows, columns = (self.block.rows, sorted(self.block.columns)) if self.block else ((), [])
        lines = zip(*map(self._block_column, columns), strict=True)
        for row in range(self.dim_rowmin, self.dim_rowmax + 1):
            own, filled = self.table.get(row, {}), next(lines) if row in rows else ()
            if filled and not own and row not in self.row_info:
                self.fh.write(f'<row r="{row + 1}">{"".join(filled)}</row>')
            elif filled or own or row in self.row_info:
                self._write_row(row, None, self.row_info.get(row))
                for column, cell in sorted(
                    (own | dict(zip(columns, filled, strict=False))).items()
                ):
                    self._write_cell(row, column, cell)
                self._xml_end_tag("row")

    def _write_cell(self, row: int, column: int, cell: Any) -> None:
        if isinstance(cell, str):
            self.fh.write(cell)
        elif isinstance(cell, CellFormulaTuple):
            place, text = address(row, column), cell.formula.formula.text
            style = cell.format._get_xf_index()
            self.fh.write(self._formula_cell(place, style, text, cell.value, cell.formula.span))
        else:
            super()._write_cell(row, column, cell)

    def _block_column(self, at: int) -> Iterator[str]:
        assert self.block
        column, rows = self.block.columns[at], self.block.rows
        letter, style = xl_col_to_name(at), self.looks[at]._get_xf_index()
        places = (f"{letter}{row + 1}" for row in rows)
        if column.formula:
            formulas = self.block.formulas(at)
            return map(self._formula_cell, places, repeat(style), formulas, column.contents)
        cells = zip(places, column.contents, strict=True)
        return (f'<c r="{place}" s="{style}"><v>{value:.16G}</v></c>' for place, value in cells)

    def _formula_cell(self, place: str, style: int, text: str, value: Any, span: int = 1) -> str:
        kind, text = "", self._escape_data(text)
        if isinstance(value, str):  # without its type, a result of "" is read as a missing value
            kind = ' t="e"' if value in FORMULA_ERROR_CODES else ' t="str"'
            value = value and self._escape_data(self._escape_control_characters(value))
        elif isinstance(value, bool):
            kind, value = ' t="b"', int(value)
        elif value is None:  # never calculated
            value = 0
        elif not math.isfinite(value):
            kind, value = ' t="e"', "#NUM!"
        # Unless it is an array, IronCalc reads SUMPRODUCT(EXP(-POWER(range,2))) as its first term.
        array = f' t="array" ref="{place}"' if "SUMPRODUCT(" in text and span == 1 else ""
        return f'<c r="{place}" s="{style}"{kind}><f{array}>{text}</f><v>{value}</v></c>'

    def _get_range_data(self, top: int, column: int, bottom: int, right: int) -> Any:
        # A chart keeps a copy of its points.
        points = super()._get_range_data(top, column, bottom, right)
        if self.block and column in self.block.columns:
            for row, value in zip(
                self.block.rows, self.block.columns[column].contents, strict=True
            ):
                if top <= row <= bottom:
                    points[row - top] = value
        return points


class _Workbook(Workbook):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, book: Book) -> None:
        # In memory is quicker, but there a large site's XML takes a gigabyte.
        cells = sum(math.inf if sheet.block else len(sheet.cells) for sheet in book.sheets)
        super().__init__(file, {"in_memory": cells < _MOST_CELLS_IN_MEMORY})
        self.book = book
        self.known_formats: dict[object, Any] = {}

    def format_for(self, style: styles.Style) -> Any:
        # Most cells share one style object, which the book keeps alive.
        if id(style) not in self.known_formats:
            key = frozenset(style.items())
            if key not in self.known_formats:
                self.known_formats[key] = self.add_format(style)
            self.known_formats[id(style)] = self.known_formats[key]
        return self.known_formats[id(style)]

    def _write_defined_name(self, defined_name: list[Any]) -> None:
        # XlsxWriter has no public way to give a name its comment, which is Excel's help text.
        ours = self.book.names.get(defined_name[0].lower())
        if ours and ours.comment:
            attributes = [("name", ours.name), ("comment", ours.comment)]
            self._xml_data_element("definedName", ours.formula, attributes)
        else:
            super()._write_defined_name(defined_name)


def to_xlsx(book: Book, extra_sheets: Sequence[Sheet] = ()) -> bytes:
    file = io.BytesIO()
    with _Workbook(file, book) as workbook:
        about = f"Written by plainfit {__version__}"
        workbook.set_properties({"title": printable(book.title), "comments": about})
        for sheet in (*book.sheets, *extra_sheets):
            worksheet = workbook.add_worksheet(sheet.name, worksheet_class=_Worksheet)
            _set_up(worksheet, sheet)
            for (row, column), cell in sheet.cells.items():
                _write(worksheet, row, column, cell, workbook.format_for(cell.style))
            if sheet.block:
                worksheet.add_block(sheet.block, workbook)
            _decorate(workbook, worksheet, sheet)
        for name in book.names.values():
            workbook.define_name(name.name, name.formula)
    return file.getvalue()


def _write(worksheet: Any, row: int, column: int, cell: Cell, look: Any) -> None:
    if cell.span > 1:
        worksheet.merge_range(row, column, row, column + cell.span - 1, "", look)
    if cell.formula:
        worksheet.write_verbatim(row, column, cell, look)
    elif cell.value is None:
        worksheet.write_blank(row, column, None, look)
    elif isinstance(cell.value, str):
        write_text(worksheet, row, column, cell.value, look)
    elif isinstance(cell.value, bool):
        worksheet.write_boolean(row, column, cell.value, look)
    else:
        worksheet.write_number(row, column, cell.value, look)


def write_text(worksheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
    if text:  # XlsxWriter writes a string of the form <r>...</r> as raw XML
        worksheet.write_string(row, column, text + " " * text.endswith("</r>"), look)


def _set_up(worksheet: Any, sheet: Sheet) -> None:
    if sheet.hidden:
        worksheet.hide()
    worksheet.hide_gridlines(2)
    worksheet.set_paper(A4)
    heights = _fitted_heights(sheet) | sheet.heights
    worksheet.fit_to_pages(1, _pages_tall(sheet, heights))
    worksheet.set_margins(0.6, 0.6, 0.7, 0.7)
    worksheet.set_footer(f"&L&8&F, &A&C&8plainfit {__version__}&R&8Page &P of &N")
    worksheet.set_h_pagebreaks(sheet.page_breaks)
    if sheet.landscape:
        worksheet.set_landscape()
    if sheet.freeze:
        worksheet.freeze_panes(*sheet.freeze)
    if sheet.print_titles:
        worksheet.repeat_rows(*sheet.print_titles)
    elif sheet.repeated_row is not None:
        worksheet.repeat_rows(sheet.repeated_row)
    if sheet.print_to and not sheet.hidden:  # LibreOffice would print it
        worksheet.print_area(0, 0, *sheet.print_to)
    for column in range(1 + max([0, *sheet.widths, *(column for _, column in sheet.cells)])):
        worksheet.set_column(column, column, sheet.widths.get(column, DEFAULT_WIDTH))
    for row, height in heights.items():
        worksheet.set_row(row, height)


def _pages_tall(sheet: Sheet, heights: dict[int, float]) -> int:
    """`most_pages`, or more where its text would shrink too far to read."""
    if not (sheet.most_pages and sheet.print_to) or sheet.charts:
        return sheet.most_pages
    rows, columns = (range(last + 1) for last in sheet.print_to)
    width = sum(_POINTS_A_CHARACTER * sheet.widths.get(n, DEFAULT_WIDTH) for n in columns)
    page = width * (0.66 if sheet.landscape else 1.45) / _LEAST_SHRINKING
    return max(sheet.most_pages, math.ceil(sum(heights.get(n, 15) for n in rows) / page))


def _fitted_heights(sheet: Sheet) -> dict[int, float]:
    """Heights for rows with wrapped text, which LibreOffice does not fit on opening."""
    heights: dict[int, float] = {}
    for (row, column), cell in sheet.cells.items():
        if isinstance(cell.value, str) and cell.value and cell.style.get("text_wrap"):
            width = sum(sheet.widths.get(column + n, DEFAULT_WIDTH) for n in range(cell.span))
            monospaced = cell.style.get("font_name") == styles.CODE["font_name"]
            per_width = 0.95 if monospaced else 11.2 / cell.style["font_size"]
            characters = max(1, int(width * per_width))
            if len(cell.value) > characters or "\n" in cell.value:
                lines = sum(len(textwrap.wrap(s, characters)) or 1 for s in cell.value.split("\n"))
                lines += bool(cell.formula and cell.span == 1 and not monospaced)  # a status grows
                heights[row] = min(_MAX_ROW_HEIGHT, max(heights.get(row, 0), 13.0 * lines + 2))
    return heights


def _decorate(workbook: Any, worksheet: Any, sheet: Sheet) -> None:
    for area, rule in sheet.conditional_formats:
        look = {"format": workbook.add_format(rule["format"])} if "format" in rule else {}
        worksheet.conditional_format(*area.corners, rule | look)
    for area, choices in sheet.choices:
        listed = ",".join(choices)
        plain = printable(listed) == listed and '"' not in listed
        if plain and len(listed) <= _MAX_LIST and listed.count(",") < len(choices):
            worksheet.data_validation(*area.corners, {"validate": "list", "source": list(choices)})
    for row, column, chart in sheet.charts:
        options = {"object_position": 2, "description": printable(chart.title), "x_offset": 2}
        worksheet.insert_chart(row, column, native_chart(workbook, chart), options)
