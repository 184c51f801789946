"""The record of what each cell and name of a workbook should hold, for `verify` to compare with.

It describes the file and not the layout, so a later release can verify an earlier one's workbook.
The user's data is never copied into it: whoever deletes a sheet before sending the workbook on
must not leave that sheet's contents behind. Such cells are sealed by checksums instead.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from plainfit import limits
from plainfit.errors import ModelError
from plainfit.printing.excel import column_names
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Cell, Formula, Sheet
from plainfit.sheets.engine.canonical import (
    FilledDown,
    Place,
    Seal,
    areas_read,
    checksum,
    is_on_edge,
    seal_of,
)

MANIFEST = "manifest"
VERSION = 2
# Sheets that hold the model and nothing else. Their values are recorded as they are.
_MODEL_SHEETS = re.compile(r"(Audit|Check|Constants)( |$)")


class Run(NamedTuple):
    """Cells down a column. `formula` is the first one's; a `slow` one is not recalculated."""

    column: int
    row: int
    length: int
    formula: str = ""
    slow: bool = False

    @property
    def places(self) -> list[Place]:
        return [(row, self.column) for row in range(self.row, self.row + self.length)]


class ConstantsColumn(NamedTuple):
    """Where a column of an embedded model's constants starts."""

    row: int
    column: int
    model: int
    table: str
    name: str


@dataclass(frozen=True)
class InputRecord:
    """What the entry cells held, and the headline results that followed. The rest were blank."""

    values: list[tuple[int, int, Any]] = field(default_factory=list)
    formulas: list[Run] = field(default_factory=list)
    sealed: list[Run] = field(default_factory=list)  # a table of the user's, such as a log
    on_edge: list[Place] = field(default_factory=list)
    seal: Seal = field(default_factory=lambda: Seal([], []))
    remarks: list[Run] = field(default_factory=list)  # the title block and the sign-off
    results: list[tuple[int, int, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class SheetRecord:
    formulas: list[Run] = field(default_factory=list)
    entries: list[Run] = field(default_factory=list)
    values: list[tuple[int, int, Any]] = field(default_factory=list)
    tables: list[ConstantsColumn] = field(default_factory=list)
    sealed: list[Run] = field(default_factory=list)
    on_edge: list[Place] = field(default_factory=list)
    seal: Seal = field(default_factory=lambda: Seal([], []))
    inputs: InputRecord | None = None  # version 1 has none


@dataclass(frozen=True)
class Manifest:
    models: str  # the checksum of their record
    names: dict[str, str]
    sheets: dict[str, SheetRecord]
    must_pass: list[tuple[str, int, int]]
    version: int = VERSION


def places_of(runs: Iterable[Run]) -> list[Place]:
    return [place for run in runs for place in run.places]


def formulas_of(runs: Iterable[Run]) -> Iterator[tuple[Place, Formula]]:
    for run in runs:
        pattern = FilledDown(run.formula, run.row)
        yield from ((place, Formula(pattern.at(place[0]))) for place in run.places)


def _runs(places: Iterable[Place]) -> list[Run]:
    runs: list[list[int]] = []
    for column, row in sorted(place[::-1] for place in places):
        if runs and runs[-1][0] == column and runs[-1][1] + runs[-1][2] == row:
            runs[-1][2] += 1
        else:
            runs.append([column, row, 1])
    return [Run(column, row, length) for column, row, length in runs]


def _formula_runs(sheet: Sheet, places: Iterable[Place]) -> list[Run]:
    runs = []
    for block in _runs(places):
        pattern, start, first = None, block.row, None
        for row in range(block.row, block.row + block.length + 1):
            ended = row == block.row + block.length
            formula = None if ended else sheet.cells[row, block.column].formula
            if formula and first and pattern and pattern.at(row) == formula.text:
                continue
            if first:
                slow = first.known is not None
                runs.append(Run(block.column, start, row - start, first.text, slow))
            pattern, start, first = formula and FilledDown(formula.text, row), row, formula
    return runs


def _table_columns(book: Book, sheet: Sheet) -> dict[ConstantsColumn, int]:
    """The columns of constants on this sheet, with their lengths."""
    found = {}
    for index, model in enumerate(book.models):
        for (table, column), name in column_names(model).items():
            defined = book.names.get(name.lower())
            for title, top, left, bottom, _ in areas_read(defined.formula if defined else "", 1):
                if title == sheet.name:
                    found[ConstantsColumn(top, left, index, table, column)] = bottom - top + 1
    return found


def _remarks(sheet: Sheet, entries: dict[Place, Cell]) -> set[Place]:
    """Entries in rows that ask only for free words."""
    rows = {row for (row, _), cell in entries.items() if cell.style.get("align") != "left"}
    rows |= {row for area, _ in sheet.choices for row in range(area.first_row, area.last_row + 1)}
    return {place for place in entries if place[0] not in rows}


def _public(sheet: Sheet, inputs: dict[Place, Cell]) -> set[Place]:
    """What is no table of data: settings, beside a label or above a table, and examples."""
    if _MODEL_SHEETS.match(sheet.name):
        return set(inputs)
    others = (other for other in sheet.book.sheets if _MODEL_SHEETS.match(other.name))
    is_form = sheet.name.startswith("Calculate")
    examples = {cell.value for other in others for cell in other.cells.values()} if is_form else ()
    labelled = {
        row
        for row, count in Counter(row for row, _ in inputs).items()
        if count == 1 and (label := sheet.cells.get((row, 0))) and not label.entry
        if isinstance(label.value, str)
    }
    rows = {row for row, _ in inputs}
    table = min((row for row in rows if row + 1 in rows), default=0)
    settings = labelled | {row for row in rows if row < table}
    return {p for p, cell in inputs.items() if p[0] in settings or cell.value in examples}


def _is_result(cell: Cell) -> bool:
    looks = all(cell.style.get(key) == styles.RESULT[key] for key in ("bold", "bg_color"))
    return looks and cell.formula is not None and cell.value != ""


def _input_record(sheet: Sheet, data: dict[Place, object]) -> InputRecord:
    """`data` are the sheet's other sealed cells. A result beside any of the user's is not kept."""
    entries = {place: cell for place, cell in sheet.cells.items() if cell.entry}
    remarks = _remarks(sheet, entries)
    inputs = {place: cell for place, cell in entries.items() if place not in remarks}
    typed = {p: c.value for p, c in inputs.items() if not c.formula and c.value is not None}
    public = _public(sheet, inputs)
    sealed = {place: value for place, value in typed.items() if place not in public}
    on_edge = {place for place, value in sealed.items() if is_on_edge(value)}
    private = {row for row, _ in sealed} | {p[0] for p, v in data.items() if isinstance(v, float)}
    shown = sheet.cells if inputs or sheet is sheet.book.sheets[0] else {}
    return InputRecord(
        values=[(*place, value) for place, value in typed.items() if place in public],
        formulas=_formula_runs(sheet, [place for place, cell in inputs.items() if cell.formula]),
        sealed=_runs(sealed),
        on_edge=sorted(on_edge),
        seal=seal_of(sealed, on_edge),
        remarks=_runs(remarks),
        results=[(*p, c.value) for p, c in shown.items() if p[0] not in private and _is_result(c)],
    )


def _block_runs(sheet: Sheet) -> list[Run]:
    if not (block := sheet.block):
        return []
    return [Run(at, block.first_row, len(c.values), c.formula) for at, c in block.columns.items()]


def _block_data(sheet: Sheet) -> Iterable[tuple[Place, object]]:
    return sheet.block.numbers() if sheet.block else ()


def _sheet_record(book: Book, sheet: Sheet) -> SheetRecord:
    tables = _table_columns(book, sheet)
    spans = {t.column: range(t.row, t.row + length) for t, length in tables.items()}
    entries, formulas, values = list[Place](), list[Place](), dict[Place, object]()
    for place, cell in sheet.cells.items():
        if cell.entry:
            entries.append(place)
        elif cell.formula:
            formulas.append(place)
        elif cell.value is not None and place[0] not in spans.get(place[1], ()):
            values[place] = cell.value
    is_open = _MODEL_SHEETS.match(sheet.name)
    sealed = {} if is_open else values
    cells = chain(sealed.items(), _block_data(sheet))
    on_edge = {place for place, value in cells if is_on_edge(value)}
    return SheetRecord(
        formulas=_formula_runs(sheet, formulas) + [r for r in _block_runs(sheet) if r.formula],
        entries=_runs(entries),
        values=[(*place, value) for place, value in values.items()] if is_open else [],
        tables=list(tables),
        sealed=sorted(_runs(sealed) + [run for run in _block_runs(sheet) if not run.formula]),
        on_edge=sorted(on_edge),
        seal=seal_of(sealed, on_edge, _block_data(sheet)),
        inputs=_input_record(sheet, sealed),
    )


def manifest_text(book: Book, models_record: str) -> str:
    manifest = Manifest(
        models=checksum(models_record),
        names={name.name: name.formula for name in book.names.values()},
        sheets={sheet.name: _sheet_record(book, sheet) for sheet in book.sheets},
        must_pass=[(sheet.name, row, column) for sheet, row, column in book.must_pass],
    )
    return json.dumps(manifest, default=vars, separators=(",", ":"))


def read_manifest(text: str) -> Manifest:
    try:
        document = json.loads(text)
        if document["version"] <= VERSION:
            sheets = {name: _read_sheet(entry) for name, entry in document["sheets"].items()}
            return Manifest(**document | {"sheets": sheets})
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ModelError("The workbook's record of its cells is damaged.") from error
    raise ModelError("The workbook was written by a newer plainfit. Upgrade to verify it.")


def _read_fields(entry: dict[str, Any]) -> dict[str, Any]:
    """The fields of a SheetRecord or an InputRecord, from the lists that JSON makes of them."""
    fields: dict[str, Any] = {"seal": Seal(*entry["seal"])}
    for key in entry.keys() & {"formulas", "entries", "sealed", "remarks"}:
        fields[key] = [Run(*run) for run in entry[key]]
        limits.check_size("The workbook", cells=sum(run.length for run in fields[key]))
    for key in entry.keys() & {"values", "results"}:
        fields[key] = [(row, column, value) for row, column, value in entry[key]]
    return fields | {"on_edge": [(row, column) for row, column in entry["on_edge"]]}


def _read_sheet(entry: dict[str, Any]) -> SheetRecord:
    return SheetRecord(
        **_read_fields(entry),
        tables=[ConstantsColumn(*column) for column in entry["tables"]],
        inputs=InputRecord(**_read_fields(entry["inputs"])) if "inputs" in entry else None,
    )
