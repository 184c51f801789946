"""The cells of a plain log, by the role of their column."""

import math
import re
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Integers
from plainfit.geotechnics.logs.columns import ELEVATION, Columns, unit_of
from plainfit.geotechnics.logs.log import Reading, Water, check_counts, unit_factor
from plainfit.geotechnics.logs.soils import BESIDE
from plainfit.tables import Table
from plainfit.units.factors import METRES

NO_DEPTH = "is not a depth below ground. Correct or remove it."
_WATER = r"(?:gw[lt]|(?:ground ?)?water[ _-]?(?:level|table|strike)|ground ?water)(?: depth)?"
_STATED = r"[\s:=]*(?:[(\[](\w+)[^)\]]*[)\]])?[\s:=]*(?:(?:at|to) )?(\d*[.,]?\d+)\s*([cm]?m|ft)?\b"
_DRIVE = re.compile(r"(\d+\.?\d*)\s*(?:-|–|to)\s*(\d+\.?\d*)")  # 1.50-1.95
_NO_WATER = re.compile(r"dry|none|n/?e|not (encountered|struck)", re.IGNORECASE)
_NOT_RECORDED = re.compile(r"[-–]*|n/?[ar]|not \w+", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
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
            raise self.error("depth", index, NO_DEPTH)
        return depth

    def by_name(self) -> dict[str, Integers]:
        """Each hole's rows. A name that is written once, or merged, holds for those beneath it."""
        name, rows = PurePath(self.table.source).stem, dict[str, list[int]]()
        if not self.columns["borehole"]:
            return {name: np.arange(len(self.table))}
        for index, text in enumerate(self.columns["borehole"][0].texts):
            rows.setdefault(name := text.strip() or name, []).append(index)
        check_counts(self.table.source, holes=len(rows))
        return {name: np.array(indices) for name, indices in rows.items()}

    def stated(self, label: str, metres: float = 1) -> float | None:
        """The number that follows `label` above the headings. A length is in the depths' unit."""
        for line in self.table.preamble:
            found = re.search(rf"\b(?:{label}){_STATED}", line.lstrip("# "), re.IGNORECASE)
            if found and not re.search(ELEVATION, line.lower()):
                unit = (found[1] or found[3] or "").lower()
                return round(float(found[2].replace(",", ".")) * METRES.get(unit, metres), 9)
        return None

    def water(self, indices: Integers, metres: float) -> Water:
        """The water level in these rows of one hole: the deepest, which is the safe one."""
        above = self.stated(_WATER, metres)
        if not self.columns["water_table"]:
            return Water(above)
        unit = unit_of("water_table", self.columns)
        factor = unit_factor(unit, METRES, "The water level") if unit else metres
        levels, dry = [], []
        for at in indices:
            text, level = self.text("water_table", at), self.number("water_table", at, factor)
            if level is not None and level >= 0:
                levels.append(level)
            elif _NO_WATER.fullmatch(text):
                dry.append(self.depth(at, metres))
            elif not _NOT_RECORDED.fullmatch(text):
                raise self.error("water_table", at, "is not a depth below ground, or 'dry'.")
        if dry and not levels:
            deepest = max(self.depth(at, metres) for at in indices) if len(dry) == 1 else max(dry)
            return Water(deepest, inferred=True)
        return Water(max(levels, default=above))
