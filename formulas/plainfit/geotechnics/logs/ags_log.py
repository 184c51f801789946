"""The field tests of an AGS file, with the strata, water and laboratory results beside them."""

import math
from dataclasses import replace

from plainfit.errors import TableError
from plainfit.files import PathLike
from plainfit.geotechnics.logs.ags_groups import Location, Row, locations
from plainfit.geotechnics.logs.ags_soundings import read_soundings
from plainfit.geotechnics.logs.blows import (
    DRIVE_MM,
    SEATING_LIMIT,
    SEATING_MM,
    SOLID_CONE,
    BlowCount,
    from_drive,
    read_blows,
)
from plainfit.geotechnics.logs.log import (
    Borehole,
    Log,
    Reading,
    Sounding,
    SptTest,
    Stratum,
    Unplaced,
    Water,
    check_counts,
    unit_factor,
)
from plainfit.geotechnics.logs.specimens import LABORATORY, Specimens
from plainfit.geotechnics.logs.strata import stratum_of, unbroken
from plainfit.tables.ags import read_ags
from plainfit.units.factors import METRES

_GROUPS = ("ISPT", "SCPT", "SCPG", "GEOL", "WSTG", "WSTD", *LABORATORY)
_DEPTH = {"ISPT": "ISPT_TOP", "SCPT": "SCPT_DPTH"}  # of each kind of test
_SEATING, _MAIN = (1, 2), (3, 4, 5, 6)  # the increments of each drive


def _sum(row: Row, heading: str, increments: tuple[int, ...]) -> float | None:
    numbers = [n for i in increments if (n := row.number(f"{heading}{i}")) is not None]
    return sum(numbers) if numbers else None


def _either(*numbers: float | None) -> float | None:
    return next((number for number in numbers if number is not None), None)


def _driven(row: Row, text: str) -> BlowCount | None:
    """The count by the blows and penetrations of the two drives, if the row has them."""
    count = row.number("ISPT_NVAL")
    blows = _either(row.number("ISPT_MAIN"), _sum(row, "ISPT_INC", _MAIN), count)
    seating = _either(row.number("ISPT_SEAT"), _sum(row, "ISPT_INC", _SEATING)) or 0
    seated, main = _sum(row, "ISPT_PEN", _SEATING), _sum(row, "ISPT_PEN", _MAIN)
    total = row.number("ISPT_NPEN") or 0
    total *= 1000 if total < 1 else 1  # in metres, whatever its unit says
    if not main and not seated:
        if not total:
            return None
        # Some firms give the main drive's penetration alone, and a hard seating ends early.
        whole = total == DRIVE_MM or (total > DRIVE_MM and seating >= SEATING_LIMIT)
        seated = total - DRIVE_MM if whole and count is not None else min(total, SEATING_MM)
    seated = SEATING_MM if seated is None else seated
    main = min(DRIVE_MM, max(0, total - seated)) if not main and total else main
    if main is None or (blows is None and main):
        return None
    return from_drive(text, blows=blows or 0, millimetres=main, seating=seating, seated_mm=seated)


def _blows(row: Row) -> BlowCount:
    """The N value, unless the penetrations or the driller's report show a drive stopped short."""
    count, report = row.text("ISPT_NVAL"), row.text("ISPT_REP")
    text = report or count or row.text("ISPT_REM")
    reported, driven = read_blows(report, row.number("ISPT_REP")), _driven(row, text)
    stated = read_blows(count, row.number("ISPT_NVAL"))
    if driven and driven.value is not None:
        if driven.value and reported.refusal:
            return reported
        return BlowCount(text, min(driven.value, _either(stated.value, math.inf) or 0))
    for found in (reported, driven):
        if found and found.refusal:
            return replace(found, text=text)
    if reported.short or (driven and driven.short and reported.value != 0):
        return BlowCount(text, short=True)
    increments = [row.number(f"ISPT_INC{increment}") for increment in _MAIN]
    summed = None if None in increments else _sum(row, "ISPT_INC", _MAIN)
    main = read_blows("", _either(summed, row.number("ISPT_MAIN")))
    usable = (one for one in (stated, reported, main) if one.value is not None or one.refusal)
    return replace(next(usable, stated), text=text)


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


def _borehole(location: Location) -> Borehole:
    rows = sorted(location.groups["ISPT"], key=lambda row: row.depth("ISPT_TOP"))
    specimens = Specimens(location)
    logged = (
        Stratum(
            row=row.line,
            top=row.depth("GEOL_TOP"),
            base=row.depth("GEOL_BASE"),
            soil=row.text("GEOL_DESC"),
        )
        for row in location.groups["GEOL"]
    )
    column = unbroken(logged, rows[-1].depth("ISPT_TOP") if rows else 0)
    strata = tuple(replace(stratum, readings=specimens.readings(stratum)) for stratum in column)

    def sample(row: Row) -> SptTest:
        depth, kind = row.depth("ISPT_TOP"), row.text("ISPT_TYPE")
        stratum = stratum_of(strata, depth)
        energy = Reading(row.number("ISPT_ERAT"), row.text("ISPT_ERAT"))
        return SptTest(
            row=row.line,
            depth=depth,
            blows=_blows(row),
            soil=stratum.soil if stratum else "",
            solid_cone=kind.upper() in ("C", "CPT") or bool(SOLID_CONE.search(kind)),
            stratum=stratum,
            readings=specimens.readings(stratum, depth) | {"ER": energy},
        )

    return Borehole(location.name, tuple(map(sample, rows)), strata, _water(location))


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
