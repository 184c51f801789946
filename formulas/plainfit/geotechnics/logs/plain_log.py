"""An SPT log from a plain table."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.geotechnics.logs.blows import read_blows
from plainfit.geotechnics.logs.columns import Columns, find_columns, unit_of
from plainfit.geotechnics.logs.log import Borehole, Log, Reading, SptTest, boreholes_of, unit_factor
from plainfit.geotechnics.logs.soils import BESIDE
from plainfit.options import option
from plainfit.tables import Table
from plainfit.units.factors import KILONEWTONS_PER_CUBIC_METRE, METRES

_FLAGS = dict.fromkeys(("1", "yes", "y", "x", "true", "exclude", "excluded"), True)
_FLAGS |= dict.fromkeys(("", "0", "no", "n", "false", "-"), False)
_DRIVE = re.compile(r"(\d+\.?\d*)\s*(?:-|–|to)\s*(\d+\.?\d*)")  # 1.50-1.95
_LIGHTEST_IN_PCF = 60


@dataclass(frozen=True)
class _Cells:
    table: Table
    columns: Columns

    def text(self, role: str, index: int) -> str:
        texts = (column.texts[index].strip() for column in self.columns[role])
        return BESIDE.join(filter(None, texts))

    def number(self, role: str, index: int, factor: float = 1) -> float | None:
        """The sum of the role's columns."""
        value = sum([float(column.numbers[index]) for column in self.columns[role]] or [math.nan])
        return float(f"{value * factor:.12g}") if math.isfinite(value) else None

    def reading(self, role: str, index: int, factor: float = 1) -> Reading:
        return Reading(self.number(role, index, factor), self.text(role, index))

    def error(self, role: str, index: int, words: str) -> TableError:
        place = f"Row {self.table.row_numbers[index]}, column {self.columns[role][0].heading}"
        return TableError(f"{place} of {self.table.source}: '{self.text(role, index)}' {words}")

    def depth(self, index: int, metres: float) -> float:
        """Of the top of the drive, where both its ends are given."""
        drive = _DRIVE.fullmatch(self.text("depth", index))
        if drive and 0 < (float(drive[2]) - float(drive[1])) * metres <= 1:
            return round(float(drive[1]) * metres, 9)
        depth = self.number("depth", index, metres)
        if depth is None or depth < 0:
            raise self.error("depth", index, "is not a depth below ground. Correct or remove it.")
        return depth

    def sample(self, index: int, metres: float, weight: float) -> SptTest:
        flag = self.number("exclude", index)
        excluded = _FLAGS.get(self.text("exclude", index).lower() if flag is None else f"{flag:g}")
        if excluded is None:
            raise self.error("exclude", index, "is not a flag. Use 1 or yes, and 0, no or a blank.")
        return SptTest(
            row=int(self.table.row_numbers[index]),
            depth=self.depth(index, metres),
            blows=read_blows(self.text("blows", index), self.number("blows", index)),
            soil=self.text("soil", index),
            excluded=excluded,
            readings={
                "FC": self.reading("fines", index),
                "unit_weight": self.reading("unit_weight", index, weight),
                "ER": self.reading("energy_ratio", index),
            },
        )

    def names(self) -> list[str]:
        """A name that is written once, or in a merged cell, holds for the rows beneath it."""
        names = [PurePath(self.table.source).stem]
        for index in range(len(self.table)):
            names.append(self.text("borehole", index) or names[-1])
        return names[1:]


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


def _depth_factor(columns: Columns, stated: str | None) -> tuple[float, str]:
    """Metres in a unit of the depth column, and what the user should be told about it."""
    heading, unit = columns["depth"][0].heading, unit_of("depth", columns)
    if not unit and not stated:
        if _may_be_feet(columns):
            raise TableError(
                f"{heading} has no unit, and may be in feet. Give it with "
                f"{option('depth_unit', 'm')} or ft."
            )
        return (
            1,
            f"{heading} has no unit and is read as metres. For feet: {option('depth_unit', 'ft')}.",
        )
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


def read_plain_log(
    table: Table, *, columns: Mapping[str, str] | None = None, depth_unit: str | None = None
) -> Log:
    """`columns` gives the heading for any of ROLES whose column is not recognised."""
    found = find_columns(table, columns or {})
    weight_unit = unit_of("unit_weight", found) or "kN/m3"
    weight = unit_factor(weight_unit, KILONEWTONS_PER_CUBIC_METRE, "The unit weight")
    metres, about_depth = _depth_factor(found, depth_unit)
    cells = _Cells(table, found)
    samples = (cells.sample(index, metres, weight) for index in range(len(table)))
    boreholes = boreholes_of(zip(cells.names(), samples, strict=True))
    notices = [*table.notices, about_depth]
    for borehole in boreholes:
        _check_one_borehole(borehole, table.source)
        if any(upper.row > lower.row for upper, lower in pairwise(borehole.samples)):
            notices.append(f"The rows of {borehole.name} were out of order and are now by depth.")
    used = {column.heading for several in found.values() for column in several}
    if unused := [column.heading for column in table.columns if column.heading not in used]:
        notices.append(f"Columns not used: {', '.join(unused)}.")
    return Log(
        source=table.source,
        boreholes=boreholes,
        in_feet=metres == METRES["ft"],
        notices=tuple(filter(None, notices)),
    )
