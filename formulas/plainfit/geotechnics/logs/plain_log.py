"""SPT logs and cone soundings from a plain table."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.expression import Floats, Integers
from plainfit.geotechnics.logs import plain_soundings
from plainfit.geotechnics.logs.blows import (
    DRIVE_MM,
    SEATING_MM,
    BlowCount,
    from_drive,
    is_solid_cone,
    read_blows,
)
from plainfit.geotechnics.logs.cells import Cells
from plainfit.geotechnics.logs.columns import CPT, SPT, Columns, find_columns, has_role, unit_of
from plainfit.geotechnics.logs.log import (
    Borehole,
    Log,
    Sounding,
    SptTest,
    check_counts,
    plasticity,
    unit_factor,
)
from plainfit.options import option
from plainfit.tables import Table
from plainfit.units.factors import KILONEWTONS_PER_CUBIC_METRE, METRES

_FLAGS = dict.fromkeys(("1", "yes", "y", "x", "true", "exclude", "excluded"), True)
_FLAGS |= dict.fromkeys(("", "0", "no", "n", "false", "-"), False)
_LIGHTEST_IN_PCF = 60


def _drives(cells: Cells) -> Floats:
    """How far each main drive went, in mm. A column that reaches 450 includes the seating."""
    for column in cells.columns["penetration"]:
        unit = unit_of("penetration", cells.columns) or "mm"
        lengths = 1000 * unit_factor(unit, METRES, column.heading) * column.numbers
        longest = float(lengths[np.isfinite(lengths)].max(initial=0))
        if longest > SEATING_MM / 2:  # or its unit cannot be mm
            return lengths - SEATING_MM * (longest >= SEATING_MM + DRIVE_MM)
    return np.full(len(cells.table), np.nan)


def _blows(cells: Cells, index: int, drive: float) -> BlowCount:
    count = read_blows(cells.text("blows", index), cells.number("blows", index))
    if not (count.value and drive < DRIVE_MM - 1e-6):
        return count
    text = f"{count.text} for {max(0, drive):.0f} mm"
    return from_drive(text, blows=count.value, millimetres=max(0, drive))


def _sample(cells: Cells, index: int, metres: float, weight: float, drive: float) -> SptTest:
    flag = cells.number("exclude", index)
    excluded = _FLAGS.get(cells.text("exclude", index).lower() if flag is None else f"{flag:g}")
    if excluded is None:
        raise cells.error("exclude", index, "is not a flag. Use 1 or yes, and 0, no or a blank.")
    limits = (cells.reading(role, index) for role in ("liquid_limit", "plastic_limit"))
    return SptTest(
        row=int(cells.table.row_numbers[index]),
        depth=cells.depth(index, metres),
        blows=_blows(cells, index, drive),
        soil=cells.text("soil", index),
        excluded=excluded,
        solid_cone=is_solid_cone(cells.text("test_type", index), cells.text("blows", index)),
        readings={
            "FC": cells.reading("fines", index),
            "unit_weight": cells.reading("unit_weight", index, weight),
            "ER": cells.reading("energy_ratio", index),
            "PI": plasticity(cells.reading("plasticity_index", index), *limits),
            "LL": cells.reading("liquid_limit", index),
            "w": cells.reading("water_content", index),
        },
    )


def _may_be_feet(columns: Columns) -> bool:
    """Tests every 2.5 or 5 ft, blows by the foot or the inch, or weights in pounds."""
    depths = columns["depth"][0].numbers
    spacings = np.diff(depths[np.isfinite(depths)])
    spacing = np.median(np.abs(spacings)) if len(spacings) > 1 else 0
    headings = " ".join(c.heading for c in (*columns["blows"], *columns["unit_weight"]))
    weights = [w for c in columns["unit_weight"] for w in c.numbers if math.isfinite(w)]
    pounds = weights and _LIGHTEST_IN_PCF < np.median(weights) < 3 * _LIGHTEST_IN_PCF
    imperial = re.search(r'pcf|ft|foot|6 ?(in|")', headings.lower())
    return bool(spacing == 2.5 or spacing >= 3.75 or pounds or imperial)


def _depth_factor(columns: Columns, stated: str | None, may_be_feet: bool) -> tuple[float, str]:
    """Metres in a unit of the depth column, and what the user should be told about it."""
    heading, unit = columns["depth"][0].heading, unit_of("depth", columns)
    if not unit and not stated:
        if may_be_feet:
            raise TableError(
                f"{heading} has no unit, and may be in feet. Give it with "
                f"{option('depth_unit', 'm')} or ft."
            )
        feet = option("depth_unit", "ft")
        return 1, f"{heading} has no unit and is read as metres. For feet: {feet}."
    factors = {unit_factor(u, METRES, heading) for u in (unit, stated) if u}
    if len(factors) > 1:
        raise OptionError(f"{heading} is in {unit}, but the depth unit given is {stated}.")
    return factors.pop(), ""


def _check_one_borehole(borehole: Borehole, source: str) -> None:
    """Depths that repeat, or go down the same ground again, are most likely another borehole's."""
    advice = "name each row's borehole in a column 'Borehole'"
    for upper, lower in pairwise(borehole.samples):
        if upper.depth == lower.depth:
            raise TableError(
                f"Rows {upper.row} and {lower.row} of {source} are at the same depth in "
                f"{borehole.name}. Keep one, or {advice}."
            )
    descents: list[list[SptTest]] = []
    for sample in sorted(borehole.samples, key=lambda sample: sample.row):
        if not descents or sample.depth < descents[-1][-1].depth:
            descents.append([])
        descents[-1].append(sample)
    for first, second in pairwise(descents):
        if min(map(len, descents)) >= 3 and second[-1].depth > first[0].depth:
            raise TableError(
                f"The depths of {borehole.name} start again at row {second[0].row} of {source}. "
                f"If it is one borehole, sort it by depth. Otherwise {advice}."
            )


def _read_boreholes(cells: Cells, metres: float, notices: list[str]) -> list[Borehole]:
    check_counts(cells.table.source, tests=len(cells.table))
    weight_unit = unit_of("unit_weight", cells.columns) or "kN/m3"
    weight = unit_factor(weight_unit, KILONEWTONS_PER_CUBIC_METRE, "The unit weight")
    boreholes, drives = [], _drives(cells)
    for name, indices in cells.by_name().items():
        samples = [_sample(cells, index, metres, weight, float(drives[index])) for index in indices]
        by_depth = tuple(sorted(samples, key=lambda sample: sample.depth))
        boreholes.append(Borehole(name, by_depth, water=cells.water(indices, metres)))
        _check_one_borehole(boreholes[-1], cells.table.source)
        if list(by_depth) != samples:
            notices.append(f"The rows of {name} were out of order and are now by depth.")
    return boreholes


def _part(table: Table, indices: Integers) -> Table:
    columns = tuple(column.taken(indices) for column in table.columns)
    return replace(table, columns=columns, row_numbers=table.row_numbers[indices])


def _by_method(table: Table, named: Mapping[str, str]) -> dict[tuple[str, ...], Table]:
    """The rows of each kind of test. Where a table has both, a hole with cone readings is a CPT."""
    cone, sleeve, blows = (has_role(table, named, *r) for r in (("qc", "qt"), ("fs",), ("blows",)))
    if not cone or (blows and not sleeve):
        return {SPT: table}
    if not blows:
        return {CPT: table}
    cells = Cells(table, find_columns(table, named, CPT))
    is_cone = np.zeros(len(table), dtype=bool)
    for indices in cells.by_name().values():
        is_cone[indices] = np.isfinite(cells.columns["fs"][0].numbers[indices]).any()
    parts = {SPT: np.flatnonzero(~is_cone), CPT: np.flatnonzero(is_cone)}
    return {roles: _part(table, indices) for roles, indices in parts.items() if len(indices)}


def read_plain_log(
    table: Table, *, columns: Mapping[str, str] | None = None, depth_unit: str | None = None
) -> Log:
    """`columns` gives the heading for any of ROLES whose column is not recognised."""
    holes: list[Borehole | Sounding] = []
    notices, used = list(table.notices), set[str]()
    for roles, part in _by_method(table, columns or {}).items():
        found, is_spt = find_columns(part, columns or {}, roles), roles == SPT
        may_be_feet = (_may_be_feet if is_spt else plain_soundings.may_be_feet)(found)
        metres, about_depth = _depth_factor(found, depth_unit, may_be_feet)
        notices.append(about_depth)
        read = _read_boreholes if is_spt else plain_soundings.read_soundings
        holes += read(Cells(part, found), metres, notices)
        used |= {column.heading for several in found.values() for column in several}
    if unused := [column.heading for column in table.columns if column.heading not in used]:
        notices.append(f"Columns not used: {', '.join(unused)}.")
    return Log(
        source=table.source,
        boreholes=tuple(holes),
        in_feet=metres == METRES["ft"],
        notices=tuple(dict.fromkeys(filter(None, notices))),
    )
