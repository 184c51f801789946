"""The few things that the ribbon's commands do in Excel, through xlwings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlwings import XlwingsError

from plainfit.errors import ExportError, PlainfitError, TableError
from plainfit.limits import check_size
from plainfit.printing.excel import DefinedName
from plainfit_addin.cells import table_rows
from plainfit_addin.interface import ADDIN_NAME


class CancelledError(Exception):
    """The user closed a question without answering it."""


class Host:
    """One Excel, and the workbook that was active when the button was pressed."""

    def __init__(self, app: Any) -> None:
        if not len(app.books):
            raise PlainfitError("Open a workbook first.")
        self.app, self.book = app, app.books.active

    @property
    def folder(self) -> Path | None:
        """None for a workbook that is unsaved, or in the cloud with no copy on this computer."""
        try:
            path = Path(self.book.fullname)
        except XlwingsError:
            return None
        return path.parent if path.is_absolute() else None

    def selected_rows(self) -> list[list[Any]]:
        """The selection, or the table around it if it is one cell."""
        area = self.app.selection
        if area is None or "," in area.address:
            raise TableError("Select one block of cells, with its row of headings.")
        if area.shape == (1, 1):
            area = area.current_region
        # Whole columns are selected down to row 1,048,576.
        last = area.sheet.used_range.last_cell
        rows = min(area.shape[0], last.row - area.row + 1)
        columns = min(area.shape[1], last.column - area.column + 1)
        if rows < 2 or columns < 2:
            raise TableError("Select the table first, with its row of headings.")
        check_size("the selection", rows=rows, columns=columns)
        return table_rows(area.resize(rows, columns).options(ndim=2, err_to_str=True).value)

    def selected_text(self) -> str:
        area = self.app.selection
        value = area.value if area is not None and area.shape == (1, 1) else None
        return value if isinstance(value, str) else ""

    def ask(self, question: str, suggested: str = "") -> str:
        answer = str(self._macro("AskUser", question, suggested) or "").strip()
        if not answer:
            raise CancelledError
        return answer

    def tell(self, message: str) -> None:
        self.app.alert(message, title="plainfit")

    def open(self, path: Path) -> None:
        self.app.books.open(str(path))

    def names(self) -> list[str]:
        """The workbook's defined names, those of single sheets too."""
        return [name.name.rpartition("!")[2] for name in self.book.names]

    def add_name(self, name: DefinedName) -> None:
        if problem := self._macro(
            "AddName", self.book.name, name.name, f"={name.formula}", name.comment
        ):
            raise ExportError(problem)

    def delete_name(self, name: str) -> None:
        self.book.names[name].delete()

    def sheet_names(self) -> list[str]:
        return list(self.book.sheet_names)

    def add_sheet(self, name: str, rows: Sequence[Sequence[Any]]) -> None:
        sheet = self.book.sheets.add(name, after=self.book.sheets[-1])
        sheet["A1"].value = rows

    def delete_sheet(self, name: str) -> None:
        self.book.sheets[name].delete()

    def _macro(self, name: str, *arguments: str) -> Any:
        return self.app.macro(f"'{ADDIN_NAME}'!{name}")(*arguments)
