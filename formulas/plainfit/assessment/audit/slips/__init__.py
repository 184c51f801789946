"""The usual slips in a calculation sheet, found from its cells and without calculating it."""

from collections.abc import Collection

from plainfit.assessment.audit.findings import Finding
from plainfit.assessment.audit.slips import arguments, neighbours, ranges
from plainfit.assessment.audit.slips.formulas import Formulas, Slip
from plainfit.errors import listed
from plainfit.notation.grid import Grid, Place


def find_slips(
    grid: Grid, sheets: Collection[str] | None = None, sound: Collection[Place] = ()
) -> list[Finding]:
    """On the named `sheets`, or on all, but in no `sound` cell. One filled down counts once."""
    formulas = Formulas(grid)
    slips = [
        *ranges.short_ranges(formulas),
        *arguments.unsorted_lookups(formulas),
        *arguments.masked_errors(formulas),
    ]
    explained = {slip.place for slip in slips}
    slips += [slip for slip in neighbours.odd_cells(formulas) if slip.place not in explained]
    alike: dict[object, list[Slip]] = {}
    for slip in sorted(slips, key=lambda slip: slip.place):
        if (sheets is None or slip.place.sheet in sheets) and slip.place not in sound:
            pattern = formulas.patterns.get(slip.place) if slip.place in explained else slip.place
            alike.setdefault((slip.kind, slip.place.sheet, pattern), []).append(slip)
    return [_finding(own[0], [slip.place for slip in own]) for own in alike.values()]


def _finding(slip: Slip, places: list[Place]) -> Finding:
    cells = list(dict.fromkeys(places))
    others = [place.address for place in cells[1:]]
    more = f" The same holds for {listed(others, 6)}." if others else ""
    details = {"cell": str(slip.place), "cells": list(map(str, cells))}
    return Finding(kind=slip.kind, message=f"{slip.place} {slip.words}{more}", details=details)
