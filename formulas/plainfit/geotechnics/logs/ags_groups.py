"""The rows of an AGS file by location, under the names that version 4 gives them."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from plainfit.geotechnics.logs.log import Reading, unit_factor
from plainfit.tables.ags import AgsFile
from plainfit.units.factors import METRES

# Each group of version 3 that was renamed or divided, with its headings' new names.
_FROM_VERSION_3 = {
    "GRAT": ("GRAD", {"GRAD_SIZE": "GRAT_SIZE", "GRAD_PERP": "GRAT_PERP"}),
    "LLPL": ("CLSS", {"CLSS_LL": "LLPL_LL", "CLSS_PL": "LLPL_PL", "CLSS_PI": "LLPL_PI"}),
    "LNMC": ("CLSS", {"CLSS_NMC": "LNMC_MC"}),
    "LDEN": ("CLSS", {"CLSS_BDEN": "LDEN_BDEN"}),
    "WSTG": ("WSTK", {"WSTK_DEP": "WSTG_DPTH"}),
    "WSTD": ("WSTK", {"WSTK_DEP": "WSTG_DPTH", "WSTK_POST": "WSTD_POST"}),
    "SCPT": ("STCN", {f"STCN_{h}": f"SCPT_{h}" for h in ("DPTH", "RES", "FRES", "PWP2")}),
}
# Version 3 need not state a unit that is its dictionary's.
_UNITS_3 = {"LDEN_BDEN": "Mg/m3", "ISPT_NPEN": "mm", "GRAT_SIZE": "mm"}
_DECIMAL_COMMA = re.compile(r",(?!\d{3}$)")  # 1,200 could be either, so it is no number
_DEPTHS = ("_TOP", "_BASE", "_DPTH", "_POST", "_WAT")


class Row(NamedTuple):
    line: int
    cells: Mapping[str, str]
    units: Mapping[str, str]

    def text(self, heading: str) -> str:
        return self.cells.get(heading, "")

    def number(self, heading: str) -> float | None:
        try:
            value = float(_DECIMAL_COMMA.sub(".", self.text(heading)))
        except ValueError:
            return None
        return value if math.isfinite(value) else None

    def reading(self, heading: str) -> Reading:
        return Reading(self.number(heading), self.text(heading))

    def measure(self, heading: str, factors: Mapping[str, float], usual: str = "") -> float | None:
        """In the first unit of `factors`. `usual` stands in for a unit that is not stated."""
        value = self.number(heading)
        if value is None:
            return None
        return round(value * unit_factor(self.units.get(heading) or usual, factors, heading), 9)

    def depth(self, heading: str, usual: str = "") -> float:
        depth = self.measure(heading, METRES, usual)
        return math.nan if depth is None else depth


@dataclass
class Location:
    """A borehole, pit or sounding: its rows in each group."""

    name: str
    groups: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))


def locations(file: AgsFile, names: tuple[str, ...]) -> list[Location]:
    """Every location in the groups of these `names`, sorted. One with no name is called ""."""
    found: dict[str, Location] = {}
    for name in names:
        old, renamed = _FROM_VERSION_3.get(name, (name, {})) if file.version == 3 else (name, {})
        group = file.groups.get(old)
        if not group or not group.rows:
            continue
        units = {renamed.get(heading, heading): unit for heading, unit in group.units.items()}
        if file.version == 3:
            headings = (renamed.get(h, h) for h in next(iter(group.rows.values())))
            usual = _UNITS_3 | {heading: "m" for heading in headings if heading.endswith(_DEPTHS)}
            units = usual | {heading: unit for heading, unit in units.items() if unit}
        for line, cells in group.rows.items():
            hole = cells.get("LOCA_ID") or cells.get("HOLE_ID", "")
            own = {renamed.get(h, h): cell for h, cell in cells.items()} if renamed else cells
            found.setdefault(hole, Location(hole)).groups[name].append(Row(line, own, units))
    return [found[name] for name in sorted(found)]
