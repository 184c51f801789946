"""The field tests of an AGS file, with the strata, water and laboratory results beside them."""

from dataclasses import replace

from plainfit.errors import TableError
from plainfit.files import PathLike
from plainfit.geotechnics.logs.ags_blows import blows_of
from plainfit.geotechnics.logs.ags_groups import Location, Row, locations
from plainfit.geotechnics.logs.ags_soundings import read_soundings
from plainfit.geotechnics.logs.blows import is_solid_cone
from plainfit.geotechnics.logs.log import (
    Borehole,
    Log,
    Sounding,
    SptTest,
    Stratum,
    Unplaced,
    Water,
    check_counts,
    unit_factor,
)
from plainfit.geotechnics.logs.soils import may_liquefy
from plainfit.geotechnics.logs.specimens import LABORATORY, Specimens
from plainfit.geotechnics.logs.strata import bands, stratum_of, unbroken
from plainfit.tables.ags import read_ags
from plainfit.units.factors import METRES

_GROUPS = ("ISPT", "SCPT", "SCPG", "GEOL", "DETL", "WSTG", "WSTD", *LABORATORY)
_DEPTH = {"ISPT": "ISPT_TOP", "SCPT": "SCPT_DPTH"}  # of each kind of test


def _water(location: Location) -> Water:
    """The level to which the first strike rose; else what the driller noted at the tests."""
    strikes = [row.depth("WSTG_DPTH", "m") for row in location.groups["WSTG"]]
    if strikes := [depth for depth in strikes if depth >= 0]:
        rises = (r for r in location.groups["WSTD"] if r.depth("WSTG_DPTH", "m") == min(strikes))
        levels = [level for row in rises if (level := row.depth("WSTD_POST", "m")) >= 0]
        return Water(min(levels or strikes), inferred=True)
    tests = location.groups["ISPT"]
    if levels := [level for row in tests if (level := row.depth("ISPT_WAT", "m")) > 0]:
        return Water(min(levels))
    dry = (row.depth("ISPT_TOP") for row in tests if row.text("ISPT_WAT").lower() == "dry")
    return Water(max(dry, default=None), inferred=True)


def _strata(location: Location, group: str) -> list[Stratum]:
    return [
        Stratum(
            row=row.line,
            top=row.depth(f"{group}_TOP"),
            base=row.depth(f"{group}_BASE"),
            soil=row.text(f"{group}_DESC"),
        )
        for row in location.groups[group]
    ]


def _borehole(location: Location) -> Borehole:
    rows = sorted(location.groups["ISPT"], key=lambda row: row.depth("ISPT_TOP"))
    depths, specimens = [row.depth("ISPT_TOP") for row in rows], Specimens(location)
    logged = _strata(location, "GEOL")
    column = unbroken([*logged, *bands(_strata(location, "DETL"), logged)], max(depths, default=0))
    strata = tuple(replace(stratum, readings=specimens.readings(stratum)) for stratum in column)
    homes = {depth: stratum_of(strata, depth) for depth in depths}

    def sample(row: Row, depth: float) -> SptTest:
        stratum = homes[depth]
        fellows = [other for other, home in homes.items() if home is stratum]
        return SptTest(
            row=row.line,
            depth=depth,
            blows=blows_of(row),
            soil=stratum.soil if stratum else "",
            solid_cone=is_solid_cone(row.text("ISPT_TYPE"), row.text("ISPT_REP")),
            stratum=stratum,
            readings=specimens.readings(stratum, depth, fellows) | {"ER": row.reading("ISPT_ERAT")},
        )

    return Borehole(location.name, tuple(map(sample, rows, depths)), strata, _water(location))


def _take_unplaced(location: Location) -> list[Unplaced]:
    """Removes the tests that have no borehole or no depth."""
    unplaced = []
    for group, heading in _DEPTH.items():
        for row in location.groups.pop(group, []):
            if not location.name:
                unplaced.append(Unplaced("", row.line, "It names no borehole."))
            elif row.depth(heading) >= 0:
                location.groups[group].append(row)
            else:
                reason = f"Its depth, '{row.text(heading)}', is not a depth below ground."
                unplaced.append(Unplaced(location.name, row.line, reason))
    return unplaced


def _unplaced_strata(location: Location, borehole: Borehole) -> list[Unplaced]:
    """Those with no top or no base, unless others are logged beneath and so leave a gap."""
    end = max((stratum.base for stratum in borehole.strata if stratum.row), default=0)
    return [
        Unplaced(location.name, row.line, "It is a stratum with no usable top or base.")
        for row in location.groups["GEOL"]
        if not (top := row.depth("GEOL_TOP")) <= row.depth("GEOL_BASE")
        and not top < end
        and may_liquefy(row.text("GEOL_DESC"))
    ]


def _in_feet(location: Location) -> bool:
    units = (row.units[_DEPTH[group]] for group in _DEPTH for row in location.groups[group][:1])
    return any(unit_factor(unit, METRES, "A depth") == METRES["ft"] for unit in units)


def read_ags_log(path: PathLike, encoding: str | None = None) -> Log:
    file = read_ags(path, encoding)
    places = locations(file, _GROUPS)
    counts = {group: sum(len(place.groups[group]) for place in places) for group in _DEPTH}
    if not any(counts.values()):
        raise TableError(f"{file.source} has no SPT results or cone readings: no ISPT or SCPT.")
    check_counts(file.source, tests=counts["ISPT"], readings=counts["SCPT"])
    unplaced = [test for place in places for test in _take_unplaced(place)]
    holes: list[Borehole | Sounding] = []
    without_tests, notices = [], list(file.notices)
    for place in places:
        borehole, soundings = _borehole(place), []
        try:
            soundings = read_soundings(place, notices)
        except TableError as error:
            notices.append(f"The cone readings at {place.name} are not assessed. {error}")
        holes += [borehole, *soundings] if borehole.samples else soundings
        unplaced += _unplaced_strata(place, borehole) if borehole.samples else []
        if borehole.strata and not (borehole.samples or soundings):
            without_tests.append(borehole)
    if not holes and notices:
        raise TableError(f"{file.source} has nothing to assess. {notices[-1]}")
    return Log(
        source=file.source,
        boreholes=tuple(holes),
        without_tests=tuple(without_tests),
        in_feet=any(map(_in_feet, places)),
        unplaced=tuple(sorted(unplaced, key=lambda test: test.row)),
        notices=tuple(notices),
    )
