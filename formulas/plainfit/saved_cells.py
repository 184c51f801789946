"""A saved sheet's cells, in one pass. openpyxl is imported with this module."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import iterparse

import defusedxml.ElementTree
from openpyxl.worksheet._reader import FORMULA_TAG, MERGE_TAG, ROW_TAG, WorkSheetParser
from openpyxl.worksheet.merge import MergeCells


class SheetParser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public reader gives a formula or its value, never both, and no merged cells."""

    def __init__(self, book: Any, stream: Any, sheet: Any) -> None:
        super().__init__(
            stream,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )

    def parse(self) -> Iterator[Any]:
        # defusedxml's parser is pure Python. Entities are declared before the first element, so
        # it needs to see no further than that.
        next(defusedxml.ElementTree.iterparse(self.source, ("start",), forbid_dtd=True))
        self.source.seek(0)
        for _, element in iterparse(self.source):
            if element.tag == ROW_TAG:
                yield self.parse_row(element)
                element.clear()
            elif element.tag == MERGE_TAG:
                self.merged_cells = MergeCells.from_tree(element)

    def is_hidden(self, row: int) -> bool:
        """Ask once, just after the row has been parsed."""
        return self.row_dimensions.pop(str(row), {}).get("hidden") in ("1", "true")


class SavedCell(NamedTuple):
    """Rows and columns count from 1. A formula's `value` is the result that was saved, if any."""

    row: int
    column: int
    value: Any
    is_error: bool
    formula: str = ""  # with its =
    fills: str = ""  # the range of an array formula or a data table


class _WithFormulas(SheetParser):
    def parse_cell(self, element: Any) -> SavedCell:
        cell = super().parse_cell(element)
        plain = cell["row"], cell["column"], cell["value"], cell["data_type"] == "e"
        if element.find(FORMULA_TAG) is None:
            return SavedCell(*plain)
        formula = self.parse_formula(element)
        text = str(getattr(formula, "text", formula))
        return SavedCell(*plain, text, getattr(formula, "ref", ""))


def saved_cells(book: Any, title: str) -> tuple[list[SavedCell], set[int]]:
    """The cells that hold something on a sheet of an `open_workbook`, and its hidden rows."""
    filled, hidden = list[SavedCell](), set[int]()
    with book[title]._get_source() as stream:
        parser = _WithFormulas(book, stream, book[title])
        for row, cells in parser.parse():
            filled += (cell for cell in cells if cell.formula or cell.value is not None)
            if parser.is_hidden(row):
                hidden.add(row)
    return filled, hidden
