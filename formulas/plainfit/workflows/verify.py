"""Whether a workbook that plainfit wrote still holds what was written."""

from dataclasses import asdict, dataclass
from typing import Any

import ironcalc
from openpyxl.utils.datetime import to_excel

from plainfit.archive import open_workbook
from plainfit.errors import ModelError, listed
from plainfit.files import PathLike
from plainfit.model import Model
from plainfit.model.file import from_json
from plainfit.progress import report
from plainfit.sheets.engine.book import Formula, Value, address
from plainfit.sheets.engine.canonical import difference
from plainfit.sheets.engine.embedded import MODELS, RECORDS_SHEET, read_record, stored_rows
from plainfit.sheets.engine.manifest import MANIFEST, Manifest, Place, checksum, read_manifest
from plainfit.sheets.verification.changes import (
    Change,
    Content,
    SheetComparison,
    areas_by_sheet,
    changed_names,
)
from plainfit.sheets.verification.recalculating import Recalculation
from plainfit.tables.cells import filled_cells

_TRUTHS = {"=TRUE()": True, "=FALSE()": False}  # as LibreOffice saves the plain values


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`changes` are the places that were edited, and `results` the answers that are now wrong."""

    changes: tuple[Change, ...]
    results: tuple[Change, ...]
    cells: int
    names: int
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.changes and not self.results

    def __bool__(self) -> bool:
        return self.passed

    def as_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}


@dataclass(frozen=True)
class _Saved:
    manifest: Manifest
    models: str
    names: dict[tuple[str, str], str]
    contents: dict[str, dict[Place, Content]]
    stored: dict[str, dict[Place, Value]]
    is_manual: bool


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


def _read(path: PathLike) -> _Saved:
    rows = stored_rows(path)
    if not (record := read_record(rows, MANIFEST)):
        raise ModelError(f"{path} has lost the record of its cells, so it cannot be verified.")
    manifest = read_manifest(record)
    with open_workbook(path, formulas=True) as book:
        present = [name for name in manifest.sheets if name in book.sheetnames]
        contents = {n: {p: _content(c) for p, c in _cells(book, n).items()} for n in present}
        scopes = {"": book, **{sheet.title: sheet for sheet in book.worksheets}}
        names = {
            (title, name.upper()): defined.attr_text or ""
            for title, scope in scopes.items()
            for name, defined in scope.defined_names.items()
        }
        is_manual = getattr(book.calculation, "calcMode", "") == "manual"
    report("Verifying", 1, 3)
    with open_workbook(path) as book:
        with_formulas = [name for name in present if manifest.sheets[name].formulas]
        stored = {
            n: {p: _plain(c.value) for p, c in _cells(book, n).items()} for n in with_formulas
        }
    stored = {name: stored.get(name, {}) for name in present}
    return _Saved(manifest, read_record(rows, MODELS) or "", names, contents, stored, is_manual)


def verify(path: PathLike) -> Verification:
    """Compare the workbook at `path` with its record, then recalculate it. Inputs may differ."""
    report("Verifying", 0, 3)
    saved = _read(path)
    manifest, changes = saved.manifest, list[Change]()
    is_intact = checksum(saved.models) == manifest.models
    models = from_json(saved.models) if saved.models and is_intact else []
    if not is_intact:
        changes.append(Change(f"Sheet {RECORDS_SHEET}", "the models first embedded", "others"))
    changes += changed_names(manifest, saved.names)
    read, compared, spare = areas_by_sheet(manifest), 0, list[str]()
    for name, record in manifest.sheets.items():
        if name not in saved.contents:
            changes.append(Change(f"Sheet {name}", "a sheet of this name", "none"))
            continue
        comparison = SheetComparison(name, record, saved.contents[name])
        changes += comparison.run(models, read[name])
        compared += comparison.compared
        spare += [f"{name}!{address(*place)}" for place in comparison.spare]
    notes = [f"Added cells, which no original formula reads: {listed(spare, 5)}."] * bool(spare)
    if saved.is_manual:
        notes.append("Calculation is set to manual, so results will not follow the inputs.")
    results, more = _recalculate(saved, models)
    return Verification(
        changes=tuple(changes),
        results=tuple(results),
        cells=compared,
        names=len(manifest.names),
        notes=(*notes, *more),
    )


def _recalculate(saved: _Saved, models: list[Model]) -> tuple[list[Change], list[str]]:
    if len(saved.contents) < len(saved.manifest.sheets):
        return [], ["Nothing was recalculated, because a sheet is missing."]
    report("Verifying", 2, 3)
    names = {
        name: found if difference(written, found) else written
        for name, written in saved.manifest.names.items()
        if (found := saved.names.get(("", name.upper())))
    }
    try:
        run = Recalculation(saved.manifest, saved.contents, saved.stored, names, models)
    except ironcalc.WorkbookError as error:
        return [Change("Recalculation", "formulas that can be read", str(error))], []
    notes = []
    if not run.is_whole:
        notes.append("The file holds no results for its slowest cells: its self-check was not run.")
    if stale := run.stale_cells():
        notes.append(
            f"The numbers saved in {listed(stale, 5)} are not what the formulas now give. "
            "Recalculate the workbook and save it before relying on them."
        )
    return list(run.failures()), notes
