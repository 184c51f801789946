"""The record of what each cell and name of a workbook should hold, for `verify` to compare with.

It describes the file and not the layout, so a later release can verify an earlier one's workbook.
The user's data is never copied into it: whoever deletes a sheet before sending the workbook on
must not leave that sheet's contents behind. Such cells are sealed by checksums instead.
"""

import hashlib
import json
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plainfit import limits
from plainfit.errors import ModelError
from plainfit.printing.excel import column_names
from plainfit.sheets.engine.book import Book, Sheet
from plainfit.sheets.engine.canonical import FilledDown, areas_read

MANIFEST = "manifest"
VERSION = 1
# Sheets that hold the model and nothing else. Their values are recorded as they are.
_MODEL_SHEETS = re.compile(r"(Audit|Check|Constants)( |$)")
# Programs save 15, 16 or 17 digits, which differ by up to 45 in the last bits of a number.
_DROPPED_BITS, _JITTER = 16, 128
_BLANKS = re.compile(r"(?:_x[0-9A-F]{4}_|[\s\x00-\x1f\ufffe\uffff])+")
_LONGEST_TEXT = 30_000

Place = tuple[int, int]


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


class Seal(NamedTuple):
    """Checksums. A column's proves a change; a row's, too short to give it away, says where."""

    rows: list[int]
    columns: list[str]


@dataclass(frozen=True)
class SheetRecord:
    formulas: list[Run] = field(default_factory=list)
    entries: list[Run] = field(default_factory=list)
    values: list[tuple[int, int, Any]] = field(default_factory=list)
    tables: list[ConstantsColumn] = field(default_factory=list)
    sealed: list[Run] = field(default_factory=list)
    on_edge: list[Place] = field(default_factory=list)
    seal: Seal = field(default_factory=lambda: Seal([], []))


@dataclass(frozen=True)
class Manifest:
    models: str  # the checksum of their record
    names: dict[str, str]
    sheets: dict[str, SheetRecord]
    must_pass: list[tuple[str, int, int]]
    version: int = VERSION


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def plain_text(text: str) -> str:
    """Without the spacing and control characters that programs save differently."""
    return _BLANKS.sub(" ", text[:_LONGEST_TEXT]).strip()


def _bits(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number + 0.0), "little")


def _is_on_edge(value: object) -> bool:
    """Whether saving could tip this number into rounding the other way."""
    half = 1 << (_DROPPED_BITS - 1)
    return isinstance(value, float) and abs(_bits(value) % (2 * half) - half) <= _JITTER


def _key(value: object, on_edge: bool) -> str:
    if isinstance(value, float):
        return str((_bits(value) + (0 if on_edge else 1 << (_DROPPED_BITS - 1))) >> _DROPPED_BITS)
    return f"'{plain_text(value)}" if isinstance(value, str) else str(value or "'")


def seal_of(values: Mapping[Place, object], on_edge: Collection[Place]) -> Seal:
    """The checksums of the rows and of the columns, each in ascending order."""
    rows, columns = defaultdict[int, int](int), defaultdict[int, list[str]](list)
    for place in sorted(values):
        key = _key(values[place], place in on_edge) + "\n"
        rows[place[0]] = zlib.crc32(key.encode(errors="replace"), rows[place[0]])
        columns[place[1]].append(key)
    by_column = [checksum("".join(columns[column])) for column in sorted(columns)]
    return Seal([crc & 0xFFFF for crc in rows.values()], by_column)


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
    on_edge = {place for place, value in sealed.items() if _is_on_edge(value)}
    return SheetRecord(
        formulas=_formula_runs(sheet, formulas),
        entries=_runs(entries),
        values=[(*place, value) for place, value in values.items()] if is_open else [],
        tables=list(tables),
        sealed=_runs(sealed),
        on_edge=sorted(on_edge),
        seal=seal_of(sealed, on_edge),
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
        is_newer = document["version"] > VERSION
        sheets = {} if is_newer else {k: _read_sheet(v) for k, v in document["sheets"].items()}
        manifest = None if is_newer else Manifest(**document | {"sheets": sheets})
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ModelError("The workbook's record of its cells is damaged.") from error
    if manifest is None:
        raise ModelError("The workbook was written by a newer plainfit. Upgrade to verify it.")
    return manifest


def _read_sheet(entry: dict[str, Any]) -> SheetRecord:
    runs = {key: [Run(*run) for run in entry[key]] for key in ("formulas", "entries", "sealed")}
    limits.check_size("The workbook", cells=sum(r.length for own in runs.values() for r in own))
    return SheetRecord(
        formulas=runs["formulas"],
        entries=runs["entries"],
        values=[(row, column, value) for row, column, value in entry["values"]],
        tables=[ConstantsColumn(*column) for column in entry["tables"]],
        sealed=runs["sealed"],
        on_edge=[(row, column) for row, column in entry["on_edge"]],
        seal=Seal(*entry["seal"]),
    )
