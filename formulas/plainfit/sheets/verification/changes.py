"""Where a saved workbook differs from its manifest."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from plainfit.expression import format_number
from plainfit.model import Model
from plainfit.sheets.engine.book import Formula, Value, address
from plainfit.sheets.engine.canonical import (
    FilledDown,
    Place,
    areas_read,
    difference,
    plain_text,
    shown,
)
from plainfit.sheets.engine.manifest import InputRecord, Manifest, Run, SheetRecord, places_of
from plainfit.sheets.verification.sealed import SealedCells

Content = Value | Formula
Contents = Mapping[Place, Content]
Area = tuple[int, int, int, int]
NOT_RECORDED = "what was first written"
UNSURE = " (this cell or others in its row and column)"


@dataclass(frozen=True)
class Change:
    """`place` is a cell such as Audit!F12, a name or a sheet."""

    place: str
    expected: str
    found: str

    def __str__(self) -> str:
        return f"{self.place}: expected {self.expected}, found {self.found}"


def describe(content: Content) -> str:
    match content:
        case None:
            return "nothing"
        case Formula(text):
            return shown(text)
        case bool():
            return str(content).upper()
        case str():
            return f'"{plain_text(content)[:80]}{"…" * (len(content) > 80)}"'
    return format_number(content)


def same_value(expected: Content, found: Content, tolerance: float = 2e-14) -> bool:
    """The default allows for a number saved to 15 digits, and no more."""
    if isinstance(expected, float) and isinstance(found, float):
        return math.isclose(expected, found, rel_tol=tolerance, abs_tol=1e-307)
    if isinstance(expected, str | None) and isinstance(found, str | None):
        return plain_text(expected or "") == plain_text(found or "")
    return expected is found


def changed_names(manifest: Manifest, names: Mapping[tuple[str, str], str]) -> Iterator[Change]:
    """`names` holds the file's formulas, by sheet ("" for all) and name in capitals."""
    for name, expected in manifest.names.items():
        if (found := names.get(("", name.upper()))) is None:
            yield Change(f"Name {name}", shown(expected), "no such name")
        elif parts := difference(expected, found):
            yield Change(f"Name {name}", *parts)
    ours = {name.upper() for name in manifest.names}
    for (sheet, name), formula in names.items():
        if sheet and name in ours:
            yield Change(f"Name {name}", f"no second meaning on the sheet {sheet}", shown(formula))


def areas_by_sheet(manifest: Manifest) -> dict[str, set[Area]]:
    """Every block of cells that a recorded formula or name reads."""
    readers = [(name, run) for name, sheet in manifest.sheets.items() for run in sheet.formulas]
    readers += [("", Run(0, 0, 1, formula)) for formula in manifest.names.values()]
    areas = defaultdict[str, set[Area]](set)
    for home, run in readers:
        for sheet, top, left, bottom, right in areas_read(run.formula, run.length):
            areas[sheet or home].add((top, left, bottom, right))
    return areas


class SheetComparison:
    """`spare` is what the user wrote in cells that none of our formulas read."""

    def __init__(self, name: str, record: SheetRecord, contents: Contents) -> None:
        self.name, self.record, self.contents = name, record, contents
        self.spare = dict(contents)
        self.changes: dict[Place, Change] = {}
        self.compared, self.inputs = 0, record.inputs or InputRecord()
        self.entries = set(places_of(record.entries))

    def run(self, models: Sequence[Model], read: set[Area]) -> list[Change]:
        for place in self.entries:
            self.spare.pop(place, None)
        for run in self.record.formulas:
            self.formulas(run, FilledDown(run.formula, run.row))
        for row, column, expected in self.record.values:
            self.value((row, column), expected)
        for row, column, model, table, name in self.record.tables if models else ():
            for index, expected in enumerate(models[model].tables[table].column(name).tolist()):
                self.value((row + index, column), expected)
        unplaced = self.sealed()
        self.copied_rows()
        self.additions(read if models or not self.record.tables else set())
        return [self.changes[place] for place in sorted(self.changes)] + unplaced

    @property
    def typed(self) -> set[Place]:
        """The entries, but for those of the title block and the sign-off."""
        return self.entries - set(places_of(self.inputs.remarks))

    def cell_name(self, place: Place) -> str:
        return f"{self.name}!{address(*place)}"

    def report(self, place: Place, expected: str, found: str) -> None:
        self.changes[place] = Change(self.cell_name(place), expected, found)

    def take(self, place: Place) -> Content:
        self.compared += 1
        return self.spare.pop(place, None)

    def value(self, place: Place, expected: Value) -> None:
        if not same_value(expected, found := self.take(place)):
            self.report(place, describe(expected), describe(found))

    def formulas(self, run: Run, expected: FilledDown) -> None:
        accepted = expected  # as this file spells it, so that a column is parsed only once
        for row, column in run.places:
            found = self.take((row, column))
            if not isinstance(found, Formula):
                self.report((row, column), shown(expected.at(row)), describe(found))
            elif found.text != accepted.at(row):
                if parts := difference(expected.at(row), found.text):
                    self.report((row, column), *parts)
                else:
                    accepted = FilledDown(found.text, row)

    def sealed(self) -> list[Change]:
        found = {place: self.take(place) for place in places_of(self.record.sealed)}
        cells = SealedCells(found, self.record.seal, self.record.on_edge)
        suspects = cells.suspects()
        for place, is_sure in suspects.items():
            self.report(place, NOT_RECORDED, describe(found[place]) + ("" if is_sure else UNSURE))
        return [
            Change(f"{self.name}, column {address(0, column)[:-1]}", NOT_RECORDED, "a change")
            for column in sorted(cells.changed(1) - {column for _, column in suspects})
        ]

    def copied_rows(self) -> None:
        """Rows that the user filled down below the last are held to the same formulas."""
        end = max((run.row + run.length for run in self.record.formulas), default=0)
        last = {
            run.column: FilledDown(run.formula, run.row)
            for run in self.record.formulas
            if run.row + run.length == end
        }
        below = {row for row, column in self.spare if row >= end and column in last}
        entries = [run.column for run in self.record.entries if run.row + run.length == end]
        copied = [row for row in sorted(below) if entries and self.is_copy(row, last)]
        for row in copied:
            for column in entries:
                self.spare.pop((row, column), None)
                self.entries.add((row, column))
            for column, expected in last.items():
                self.formulas(Run(column, row, 1), expected)

    def is_copy(self, row: int, last: Mapping[int, FilledDown]) -> bool:
        cells = ((self.spare.get((row, column)), expected) for column, expected in last.items())
        return any(isinstance(c, Formula) and not difference(e.at(row), c.text) for c, e in cells)

    def additions(self, read: set[Area]) -> None:
        for row, column in list(self.spare):
            if any(a[0] <= row <= a[2] and a[1] <= column <= a[3] for a in read):
                self.value((row, column), None)
