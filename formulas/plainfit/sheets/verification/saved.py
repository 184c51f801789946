"""A workbook that plainfit wrote, as it is now, beside its record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from openpyxl.utils.datetime import to_excel

from plainfit.archive import defined_names, open_workbook
from plainfit.errors import ModelError
from plainfit.files import PathLike
from plainfit.model import Model
from plainfit.model.file import from_json
from plainfit.saved_cells import SavedCell, saved_cells
from plainfit.sheets.engine.book import Formula, Value
from plainfit.sheets.engine.canonical import Place, areas_read, checksum
from plainfit.sheets.engine.embedded import MODELS, RECORDS_SHEET, read_record, stored_rows
from plainfit.sheets.engine.manifest import MANIFEST, places_of, read_manifest
from plainfit.sheets.verification.changes import (
    NOT_RECORDED,
    Change,
    Content,
    SheetComparison,
    areas_by_sheet,
    changed_names,
)

_TRUTHS = {"=TRUE()": True, "=FALSE()": False}  # as LibreOffice saves the plain values
_CALCULATING_SHEETS = re.compile(r"(Audit|Calculate|Constants)( |$)")
_LOST = "#REF!"


def _plain(value: Any) -> Value:
    if isinstance(value, str | bool):
        return value
    if isinstance(value, int | float):
        return float(value)
    return float(to_excel(value))  # a number that was formatted as a date


def _content(cell: SavedCell) -> Content:
    if not cell.formula:
        return _plain(cell.value)
    return _TRUTHS.get(cell.formula, Formula(cell.formula.removeprefix("=")))


class SavedBook:
    """`changes` are the places that differ from the record on its hidden sheet."""

    def __init__(self, path: PathLike) -> None:
        rows = stored_rows(path)
        if not (record := read_record(rows, MANIFEST)):
            raise ModelError(f"{path} has lost the record of its cells, so it cannot be verified.")
        self.path, self.manifest = path, read_manifest(record)
        self.contents: dict[str, dict[Place, Content]] = {}
        self.stored: dict[str, dict[Place, Value]] = {}  # the formulas' results in the file
        with open_workbook(path) as book:
            for name in filter(book.sheetnames.__contains__, self.manifest.sheets):
                self._read(name, saved_cells(book, name)[0])
            self.names = {(on, name.upper()): text for on, name, text in defined_names(book)}
            self.added = [n for n in book.sheetnames if n not in (*self.contents, RECORDS_SHEET)]
            self.is_manual = getattr(book.calculation, "calcMode", "") == "manual"
            self.is_rounded = getattr(book.calculation, "fullPrecision", None) is False
        embedded = read_record(rows, MODELS) or ""
        self.has_its_models = checksum(embedded) == self.manifest.models
        self.models: list[Model] = from_json(embedded) if embedded and self.has_its_models else []
        self.sheets: dict[str, SheetComparison] = {}
        self.changes = list(self._compare())

    def _read(self, name: str, cells: Sequence[SavedCell]) -> None:
        self.contents[name] = {(c.row - 1, c.column - 1): _content(c) for c in cells}
        results = (cell for cell in cells if cell.formula and cell.value is not None)
        self.stored[name] = {(c.row - 1, c.column - 1): _plain(c.value) for c in results}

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

    def unchanged(self) -> Iterator[tuple[str, Place]]:
        """The cells that hold what plainfit put there, or that it left for the user to fill."""
        for name, sheet in self.sheets.items():
            others = sheet.changes.keys() | sheet.spare.keys()
            yield from ((name, place) for place in sheet.contents if place not in others)

    def edits_of_models(self) -> Iterator[Change]:
        """The changes to a formula or a constant. Words, data and deleted sheets are not such."""
        named = {area[0] for text in self.manifest.names.values() for area in areas_read(text, 1)}
        for name, sheet in self.sheets.items():
            formulas = set(places_of(sheet.record.formulas))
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
