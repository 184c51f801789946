"""The inputs of a saved workbook against those first written, or those of an earlier revision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from plainfit.sheets.engine.book import Formula, Value
from plainfit.sheets.engine.canonical import Place, difference, plain_text
from plainfit.sheets.engine.manifest import formulas_of, places_of
from plainfit.sheets.verification.changes import Content, SheetComparison, same_value
from plainfit.sheets.verification.sealed import SealedCells


@dataclass(frozen=True)
class Difference:
    """An input or a result, then and now. A formula is its text, with the =; a blank is None.

    Unless `recorded`, the old value is not known. Unless `certain`, the change may be in another
    of the cells listed for this row and column.
    """

    place: str
    label: str
    before: Value
    after: Value
    recorded: bool = True
    certain: bool = True


def same_content(first: Content, second: Content) -> bool:
    if isinstance(first, Formula) and isinstance(second, Formula):
        return difference(first.text, second.text) is None
    return same_value(first, second)


def label_of(sheet: SheetComparison, place: Place) -> str:
    """The words that start its row, and the heading that its column has directly above it."""

    def words(at: Place) -> str:
        content = None if at in sheet.entries else sheet.contents.get(at)
        return plain_text(content)[:60] if isinstance(content, str) else ""

    row, column = place
    top = row - 1
    while (above := (top, column)) in sheet.entries or above in sheet.contents:
        if words(above):
            break
        top -= 1
    return ", ".join(filter(None, [words((row, 0)), words((top, column))]))


def differing(sheet: SheetComparison, place: Place, before: Content, after: Content) -> Difference:
    then, now = (f"={c.text}" if isinstance(c, Formula) else c for c in (before, after))
    return Difference(sheet.cell_name(place), label_of(sheet, place), then, now)


def since_written(sheet: SheetComparison) -> Iterator[Difference]:
    if (record := sheet.record.inputs) is None:
        return
    written: dict[Place, Content] = {(row, column): value for row, column, value in record.values}
    written.update(formulas_of(record.formulas))
    found = {place: sheet.contents.get(place) for place in places_of(record.sealed)}
    table = SealedCells(found, record.seal, record.on_edge)
    written |= found | table.restore()
    suspects = table.suspects()
    unplaced = table.changed(1) - {column for _, column in suspects}
    suspects |= {place: False for place in found if place[1] in unplaced}
    for place in sorted(sheet.typed):
        now = sheet.contents.get(place)
        if place in suspects:
            unknown = differing(sheet, place, None, now)
            yield replace(unknown, recorded=False, certain=suspects[place])
        elif not same_content(written.get(place), now):
            yield differing(sheet, place, written.get(place), now)


def between(old: SheetComparison | None, new: SheetComparison | None) -> Iterator[Difference]:
    """A sheet in two revisions, either of which may lack it."""
    sides = [sheet for sheet in (new, old) if sheet]
    inputs = [sheet.typed for sheet in sides]
    for place in sorted(set().union(*inputs)):
        before, after = (
            sheet.contents.get(place) if sheet and place in sheet.entries else None
            for sheet in (old, new)
        )
        if not same_content(before, after):
            yield differing(sides[0 if place in inputs[0] else 1], place, before, after)
