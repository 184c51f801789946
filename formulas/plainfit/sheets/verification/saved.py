"""A workbook that plainfit wrote, as it is now, beside its record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from openpyxl.utils.datetime import to_excel

from plainfit.archive import open_workbook
from plainfit.errors import ModelError
from plainfit.files import PathLike
from plainfit.model import Model
from plainfit.model.file import from_json
from plainfit.sheets.engine.book import Formula, Value
from plainfit.sheets.engine.canonical import Place, areas_read, checksum
from plainfit.sheets.engine.embedded import MODELS, RECORDS_SHEET, read_record
from plainfit.sheets.engine.manifest import MANIFEST, read_manifest
from plainfit.sheets.verification.changes import (
    NOT_RECORDED,
    Change,
    Content,
    SheetComparison,
    areas_by_sheet,
    changed_names,
)
from plainfit.tables.cells import filled_cells

_TRUTHS = {"=TRUE()": True, "=FALSE()": False}  # as LibreOffice saves the plain values
_CALCULATING_SHEETS = re.compile(r"(Audit|Calculate|Constants)( |$)")
_LOST = "#REF!"


def _plain(value: Any) -> Value:
    if isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        return float(value)
    return float(to_excel(value))  # a number that was formatted as a date


def _content(cell: Any) -> Content:
    if cell.data_type != "f":
        return _plain(cell.value)
    text = str(getattr(cell.value, "text", cell.value))
    return _TRUTHS[text] if text in _TRUTHS else Formula(text.removeprefix("="))


def _cells(book: Any, name: str) -> dict[Place, Any]:
    return {(row - 1, column - 1): cell for (row, column), cell in filled_cells(book[name]).items()}


class SavedBook:
    """`rows` are those of its hidden sheet. `changes` are the places that differ from them."""

    def __init__(self, path: PathLike, rows: Sequence[Sequence[Any]]) -> None:
        if not (record := read_record(rows, MANIFEST)):
            raise ModelError(f"{path} has lost the record of its cells, so it cannot be verified.")
        self.path, self.manifest = path, read_manifest(record)
        with open_workbook(path, formulas=True) as book:
            self.contents = {
                name: {place: _content(cell) for place, cell in _cells(book, name).items()}
                for name in self.manifest.sheets
                if name in book.sheetnames
            }
            scopes = {"": book, **{sheet.title: sheet for sheet in book.worksheets}}
            self.names = {
                (title, name.upper()): defined.attr_text or ""
                for title, scope in scopes.items()
                for name, defined in scope.defined_names.items()
            }
            self.added = [n for n in book.sheetnames if n not in (*self.contents, RECORDS_SHEET)]
            self.is_manual = getattr(book.calculation, "calcMode", "") == "manual"
            self.is_rounded = getattr(book.calculation, "fullPrecision", None) is False
        embedded = read_record(rows, MODELS) or ""
        self.has_its_models = checksum(embedded) == self.manifest.models
        self.models: list[Model] = from_json(embedded) if embedded and self.has_its_models else []
        self.sheets: dict[str, SheetComparison] = {}
        self.changes = list(self._compare())

    def _compare(self) -> Iterator[Change]:
        if not self.has_its_models:
            yield Change(f"Sheet {RECORDS_SHEET}", "the models first embedded", "others")
        yield from changed_names(self.manifest, self.names)
        read = areas_by_sheet(self.manifest)
        for name, record in self.manifest.sheets.items():
            if name in self.contents:
                self.sheets[name] = SheetComparison(name, record, self.contents[name])
                yield from self.sheets[name].run(self.models, read[name])
            else:
                yield Change(f"Sheet {name}", "a sheet of this name", "none")

    @cached_property
    def stored(self) -> dict[str, dict[Place, Value]]:
        """The results that the file holds, by sheet."""
        with open_workbook(self.path) as book:
            return {
                name: {place: _plain(cell.value) for place, cell in _cells(book, name).items()}
                if self.manifest.sheets[name].formulas
                else {}
                for name in self.contents
            }

    def unchanged(self) -> Iterator[tuple[str, Place]]:
        """The cells that hold what plainfit put there, or that it left for the user to fill."""
        for name, sheet in self.sheets.items():
            others = sheet.changes.keys() | sheet.spare.keys()
            yield from ((name, place) for place in sheet.contents if place not in others)

    def edits_of_models(self) -> Iterator[Change]:
        """The changes to a formula or a constant. Words, data and deleted sheets are not such."""
        named = {area[0] for text in self.manifest.names.values() for area in areas_read(text, 1)}
        for name, sheet in self.sheets.items():
            formulas = {place for run in sheet.record.formulas for place in run.places}
            words = {(row, column) for row, column, v in sheet.record.values if isinstance(v, str)}
            for place, change in sorted(sheet.changes.items()):
                found = sheet.contents.get(place)
                if name in named or _CALCULATING_SHEETS.match(name):
                    is_label = change.expected == NOT_RECORDED and not isinstance(found, float)
                    counts = place not in words and not (is_label and name not in named)
                else:
                    counts = place in formulas and found is not None
                if counts and not (isinstance(found, Formula) and self._is_orphan(found.text)):
                    yield change
        kept = {key: text for key, text in self.names.items() if not self._is_orphan(text)}
        ours = {name: f for name, f in self.manifest.names.items() if ("", name.upper()) in kept}
        yield from changed_names(replace(self.manifest, names=ours), kept)
        yield from self.changes[:1] if not self.has_its_models else ()

    def _is_orphan(self, formula: str) -> bool:
        return _LOST in formula and len(self.contents) < len(self.manifest.sheets)
