"""Whether a workbook that plainfit wrote still holds what was written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import ironcalc

from plainfit.errors import listed
from plainfit.files import PathLike, is_untouched
from plainfit.options import option
from plainfit.progress import report
from plainfit.sheets.engine.book import Value
from plainfit.sheets.engine.canonical import Place, difference
from plainfit.sheets.verification import inputs
from plainfit.sheets.verification.changes import Change, same_value
from plainfit.sheets.verification.inputs import Difference
from plainfit.sheets.verification.recalculating import Recalculation
from plainfit.sheets.verification.saved import SavedBook

_SAME_RESULT = 1e-9


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`changes` are the places that were edited, and `results` the answers that are now wrong.

    `inputs` are the entries that differ, and `headlines` the main results that have moved.
    Neither fails the workbook. Without `inputs_compared`, its record is too old to tell.
    """

    changes: tuple[Change, ...]
    results: tuple[Change, ...]
    inputs: tuple[Difference, ...]
    headlines: tuple[Difference, ...]
    inputs_compared: bool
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


def verify(path: PathLike, *, against: PathLike | None = None) -> Verification:
    """Compare the workbook at `path` with its record, then recalculate it.

    Its inputs and headline results are compared with those first written or, given `against`,
    with those of that earlier revision.
    """
    report("Verifying", 0, 2)
    book = SavedBook(path)
    old = None if against is None else SavedBook(against)
    report("Verifying", 1, 2)
    run, results, notes = _recalculate(book)
    is_known = bool(old) or book.manifest.version > 1 or is_untouched(path)
    if not is_known:
        notes.append(
            "An earlier plainfit wrote it, and kept no record of its inputs. To see which have "
            f"changed, name the first copy with {option('against')}."
        )
    if old:
        names = dict.fromkeys([*book.sheets, *old.sheets])
        typed = [d for n in names for d in inputs.between(old.sheets.get(n), book.sheets.get(n))]
        notes += _other_differences(old, book)
    else:
        typed = [found for sheet in book.sheets.values() for found in inputs.since_written(sheet)]
    return Verification(
        changes=tuple(book.changes),
        results=tuple(results),
        inputs=tuple(typed),
        headlines=tuple(_headlines(book, run, old)) if run and run.is_whole else (),
        inputs_compared=is_known,
        cells=sum(sheet.compared for sheet in book.sheets.values()),
        names=len(book.manifest.names),
        notes=(*_remarks(book), *notes),
    )


def _remarks(book: SavedBook) -> Iterator[str]:
    if spare := [sheet.cell_name(at) for sheet in book.sheets.values() for at in sheet.spare]:
        yield f"Added cells, which no original formula reads: {listed(spare, 5)}."
    if book.added:
        yield f"Added sheets, which are not checked: {listed(book.added, 5)}."
    if book.is_rounded:
        yield '"Set precision as displayed" is on, so Excel rounds every step to what it shows.'
    if book.is_manual:
        yield "Calculation is set to manual, so results will not follow the inputs."


def _other_differences(old: SavedBook, new: SavedBook) -> Iterator[str]:
    """What the inputs do not cover: revisions may have been edited, or written separately."""
    places = [f"the sheet {name}" for name in sorted(old.sheets.keys() ^ new.sheets.keys())]
    for name in sorted(old.manifest.names.keys() | new.manifest.names.keys()):
        if difference(*(book.names.get(("", name.upper()), "") for book in (old, new))):
            places.append(f"the name {name}")
    for name, after in new.sheets.items():
        if before := old.sheets.get(name):
            fixed = {*before.contents, *after.contents} - before.entries - after.entries
            places += [
                after.cell_name(place)
                for place in sorted(fixed)
                if not inputs.same_content(before.contents.get(place), after.contents.get(place))
            ]
    if places:
        yield f"Besides its inputs, it differs from {Path(old.path).name} in {listed(places, 10)}."


def _results(book: SavedBook) -> dict[tuple[str, str, int], tuple[Place, Value]]:
    """The headline results as written, by sheet and label, since a revision may move them."""
    found: dict[tuple[str, str, int], tuple[Place, Value]] = {}
    for name, sheet in book.sheets.items():
        seen = Counter[str]()
        for row, column, value in sorted(sheet.inputs.results):
            label = inputs.label_of(sheet, (row, column))
            seen[label] += 1
            found[name, label, seen[label]] = (row, column), value
    return found


def _headlines(book: SavedBook, run: Recalculation, old: SavedBook | None) -> Iterator[Difference]:
    written = _results(book)
    before = {key: value for key, (_, value) in written.items()}
    if old:
        earlier, _, _ = _recalculate(old)
        if not earlier or not earlier.is_whole:
            return
        before = {key: earlier.result(key[0], place) for key, (place, _) in _results(old).items()}
    for key, (place, _) in written.items():
        after = run.result(key[0], place)
        if key in before and not same_value(before[key] or 0.0, after or 0.0, _SAME_RESULT):
            yield inputs.differing(book.sheets[key[0]], place, before[key], after)


def _recalculate(book: SavedBook) -> tuple[Recalculation | None, list[Change], list[str]]:
    if len(book.contents) < len(book.manifest.sheets):
        return None, [], ["Nothing was recalculated, because a sheet is missing."]
    names = {
        name: found if difference(written, found) else written
        for name, written in book.manifest.names.items()
        if (found := book.names.get(("", name.upper())))
    }
    try:
        run = Recalculation(book.manifest, book.contents, book.stored, names, book.models)
    except ironcalc.WorkbookError as error:
        return None, [Change("Recalculation", "formulas that can be read", str(error))], []
    notes = []
    if not run.is_whole:
        notes.append("The file holds no results for its slowest cells: its self-check was not run.")
    if stale := run.stale_cells():
        notes.append(
            f"The numbers saved in {listed(stale, 5)} are not what the formulas now give. "
            "Recalculate the workbook and save it before relying on them."
        )
    return run, list(run.failures()), notes
