"""The SPT results of an AGS4 file, with the strata and laboratory results beside them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from plainfit.errors import TableError
from plainfit.files import PathLike
from plainfit.geotechnics.logs.blows import BlowCount, read_blows
from plainfit.geotechnics.logs.log import (
    Borehole,
    Log,
    Reading,
    SptTest,
    Unplaced,
    boreholes_of,
    unit_factor,
)
from plainfit.geotechnics.logs.soils import GRANULAR, kind_of
from plainfit.tables.ags import Group, read_groups
from plainfit.units.factors import KILONEWTONS_PER_CUBIC_METRE, METRES

Row = Mapping[str, str]
NEAREST_SPECIMEN = 1.0  # m from the test, and in the same stratum


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class _Rows:
    """One group's rows, by borehole, with its depths in metres."""

    def __init__(self, group: Group) -> None:
        self.units = group.units
        self.by_borehole: dict[str, list[Row]] = defaultdict(list)
        for row in group.rows.values():
            self.by_borehole[row.get("LOCA_ID", "")].append(row)

    def measure(self, row: Row, heading: str, factors: Mapping[str, float]) -> float | None:
        value = _number(row.get(heading, ""))
        if value is None:
            return None
        return value * unit_factor(self.units.get(heading, ""), factors, heading)

    def depth(self, row: Row, heading: str) -> float:
        depth = self.measure(row, heading, METRES)
        return math.nan if depth is None else depth


class _Ground:
    def __init__(self, groups: Mapping[str, Group]) -> None:
        self.strata, self.gradings, self.densities = (
            _Rows(groups.get(name, Group())) for name in ("GEOL", "GRAG", "LDEN")
        )

    def stratum(self, borehole: str, depth: float) -> Row:
        """A test that starts on a boundary is driven into the stratum below it."""
        strata = self.strata
        found = [
            row
            for row in strata.by_borehole[borehole]
            if strata.depth(row, "GEOL_TOP") <= depth <= strata.depth(row, "GEOL_BASE")
        ]
        return max(found, key=lambda row: strata.depth(row, "GEOL_TOP"), default={})

    def with_untested_strata(self, borehole: Borehole) -> Borehole:
        strata, name = self.strata, borehole.name
        tested = [self.stratum(name, sample.depth) for sample in borehole.samples]
        untested = (
            (strata.depth(row, "GEOL_TOP"), strata.depth(row, "GEOL_BASE"))
            for row in strata.by_borehole[name]
            if row not in tested and kind_of(row.get("GEOL_DESC", "")) == GRANULAR
        )
        return replace(borehole, untested_strata=tuple(sorted(untested)))

    def nearest(
        self, tests: _Rows, heading: str, factors: Mapping[str, float], borehole: str, depth: float
    ) -> Reading:
        found = []
        for row in tests.by_borehole[borehole]:
            at = tests.depth(row, "SPEC_DPTH" if row.get("SPEC_DPTH") else "SAMP_TOP")
            near = row.get(heading) and round(abs(at - depth), 6) <= NEAREST_SPECIMEN
            if near and self.stratum(borehole, at) == self.stratum(borehole, depth):
                value = tests.measure(row, heading, factors)
                reading = Reading(value, row[heading], f"the specimen at {at:g} m")
                found.append((abs(at - depth), reading))
        return min(found, key=lambda pair: pair[0], default=(0, Reading()))[1]

    def readings(self, borehole: str, depth: float) -> dict[str, Reading]:
        weights = KILONEWTONS_PER_CUBIC_METRE
        return {
            "FC": self.nearest(self.gradings, "GRAG_FINE", {"%": 1}, borehole, depth),
            "unit_weight": self.nearest(self.densities, "LDEN_BDEN", weights, borehole, depth),
        }


def _blows(row: Row) -> BlowCount:
    """The N value, unless the driller's report shows that the drive was stopped short."""
    count, report = row.get("ISPT_NVAL", ""), row.get("ISPT_REP", "")
    reported = read_blows(report, _number(report))
    if reported.refusal or not count:
        return reported
    return replace(read_blows(count, _number(count)), text=report or count)


def read_ags_log(path: PathLike, encoding: str | None = None) -> Log:
    source, groups = Path(path).name, read_groups(path, encoding)
    if "ISPT" not in groups:
        raise TableError(f"{source} has no SPT results: there is no ISPT group.")
    tests, ground = _Rows(groups["ISPT"]), _Ground(groups)
    samples, unplaced = [], []
    for line, row in groups["ISPT"].rows.items():
        name, depth = row.get("LOCA_ID", ""), tests.depth(row, "ISPT_TOP")
        if not name:
            unplaced.append(Unplaced(name, line, "It names no borehole."))
        elif not depth >= 0:
            reason = f"Its depth, '{row.get('ISPT_TOP', '')}', is not a depth below ground."
            unplaced.append(Unplaced(name, line, reason))
        else:
            energy = row.get("ISPT_ERAT", "")
            sample = SptTest(
                row=line,
                depth=depth,
                blows=_blows(row),
                soil=ground.stratum(name, depth).get("GEOL_DESC", ""),
                readings=ground.readings(name, depth) | {"ER": Reading(_number(energy), energy)},
            )
            samples.append((name, sample))
    samples.sort(key=lambda pair: pair[0])
    boreholes = tuple(map(ground.with_untested_strata, boreholes_of(samples)))
    in_feet = (
        bool(samples) and unit_factor(tests.units["ISPT_TOP"], METRES, "ISPT_TOP") == METRES["ft"]
    )
    return Log(source=source, boreholes=boreholes, in_feet=in_feet, unplaced=tuple(unplaced))
