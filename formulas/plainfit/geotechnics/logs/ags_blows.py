"""An ISPT row's blow count, from whichever of its counts, increments and report it holds."""

import math
from dataclasses import replace

from plainfit.geotechnics.logs.ags_groups import Row
from plainfit.geotechnics.logs.blows import (
    DRIVE_MM,
    SEATING_LIMIT,
    SEATING_MM,
    BlowCount,
    from_drive,
    read_blows,
)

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


def blows_of(row: Row) -> BlowCount:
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
