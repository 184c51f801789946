"""A blow count as drillers write it: 15, N=15 (3,2/3,4,4,4), 4-7-8, WOH, >50, 50/70mm."""

import re
from dataclasses import dataclass

from plainfit.units.factors import METRES
from plainfit.units.spellings import unit_key

SEATING_MM, DRIVE_MM = 150, 300
SEATING_LIMIT = 25  # blows, at which the seating drive is ended
_REFUSAL = 50  # blows for the whole drive, at which a test may be stopped
_LARGEST_COUNT, _LARGEST_EXTRAPOLATED = 100, 300
_SIGNS = {"'": "ft"} | dict.fromkeys(('"', "''", "”", "″"), "in")

# The last drive of a report: blows, then the distance that they moved the sampler.
_PART_DRIVE = re.compile(
    r"""(?P<blows>\d{1,3})\s*(?:blows\s*)?(?P<sign>/|for)\s*(?P<distance>\d{1,3}(?:\.\d+)?)\s*
    (?P<unit>mm|cm|m|ft|inches|inch|in|''|["'”″])?\.?\s*\)?$""",
    re.VERBOSE,
)
# Increments of 150 mm. The first seats the sampler, and a 24-inch spoon's fourth does not count.
_THREE_INCREMENTS = re.compile(r"\d\d?([-/,+ ])(\d\d?)\1(\d\d?)(-\d\d?)?( ?\((n ?= ?)?\d+\))?")
_SIX_INCREMENTS = re.compile(r"\d\d?,\d\d?/(\d\d?(?:,\d\d?){3})")  # of 75 mm, two for seating
# N, before or after increments that name no distance: N=15 (3,2/3,4,4,4), 6,8/8,9,9,9 N=35.
_REPORTED = re.compile(
    r"(?:n\s*=\s*|(?=\d+\s*\())(\d{1,3})\s*(?:\([\d\s,/]*\))?"
    r"|[\d\s,/()-]*(?:[sc]pt\s*)?\(?n\s*=\s*(\d{1,3})\)?"
)
_SEATING = re.compile(r"(\d{1,3})\s*(?:for|/)\s*(\d{1,4})\s*mm\s*/")
_SOLID_CONE = re.compile(r"\(\s*c\s*\)|\b(?:solid )?cone\b", re.IGNORECASE)
_SANK = re.compile(r"w\.?o\.?[hr]\.?(\s*/.*)?|weight of (hammer|rods?)")
_AT_LEAST = re.compile(r"(?:>=?|≥)\s*(\d{1,3})|(\d{1,3})\s*\+")


@dataclass(frozen=True)
class BlowCount:
    """`value` is None for a refusal, and for what cannot be read."""

    text: str
    value: float | None = None
    refusal: bool = False
    short: bool = False  # the drive was not finished, so no count for it is a whole one


def read_blows(text: str, number: float | None = None) -> BlowCount:
    """`number` is the cell's value, where the table's reader found it to be a plain number."""
    words = _SOLID_CONE.sub("", text).strip().lower()
    if number is not None:
        return _counted(text, number)
    if found := _REPORTED.fullmatch(words):
        return _counted(text, float(found[1] or found[2]))
    if words.isdecimal() and _SOLID_CONE.search(text):
        return _counted(text, float(words))
    increments = re.sub(r"\s*([-/,+])\s*", r"\1", re.sub(r"\bwo[hr]\b", "0", words))
    if found := _THREE_INCREMENTS.fullmatch(increments):
        return _counted(text, float(found[2]) + float(found[3]))
    if found := _SIX_INCREMENTS.fullmatch(increments):
        return _counted(text, sum(map(float, found[1].split(","))))
    if _SANK.fullmatch(words):
        return BlowCount(text, 0.0)
    if found := _AT_LEAST.fullmatch(words):
        return BlowCount(text, refusal=int(found[1] or found[2]) >= _REFUSAL)
    if found := _PART_DRIVE.search(words):
        return _part_drive(text, found)
    return BlowCount(text, refusal=words.rstrip(".") in ("r", "ref", "refusal"))


def is_solid_cone(kind: str, report: str) -> bool:
    """Among SPTs, the `kind` CPT means the solid cone."""
    return kind.upper() in ("C", "CPT") or bool(_SOLID_CONE.search(f"{kind} {report}"))


def _counted(text: str, number: float) -> BlowCount:
    if 0 <= number <= _LARGEST_COUNT:
        return BlowCount(text, number)
    return BlowCount(text, refusal=_LARGEST_COUNT < number <= _LARGEST_EXTRAPOLATED)


def from_drive(
    text: str,
    *,
    blows: float,
    millimetres: float,
    seating: float = 0,
    seated_mm: float = SEATING_MM,
) -> BlowCount:
    """The count of `blows` over the `millimetres` that followed the seating drive."""
    if millimetres >= DRIVE_MM:
        return _counted(text, blows * DRIVE_MM / millimetres)
    if not blows and seated_mm >= SEATING_MM + DRIVE_MM and seating < SEATING_LIMIT:
        return BlowCount(text, 0.0)  # it sank through the whole test while being seated
    stopped = _too_hard(blows, millimetres) or (not millimetres and _too_hard(seating, seated_mm))
    return BlowCount(text, refusal=stopped, short=True)


def _too_hard(blows: float, millimetres: float) -> bool:
    return blows > 0 and blows * DRIVE_MM >= _REFUSAL * millimetres


def _part_drive(text: str, found: re.Match[str]) -> BlowCount:
    """50/70mm is a refusal, but 1/450mm is the loosest of sands."""
    blows, distance = int(found["blows"]), float(found["distance"])
    if found["unit"]:
        metres = METRES[unit_key(_SIGNS.get(found["unit"], found["unit"]))]
        millimetres = round(1000 * distance * metres, 9)
    else:  # the longest drive that it could mean, in inches, centimetres or millimetres
        millimetres = distance * (25.4 if distance <= 18 else 10 if distance <= 45 else 1)
    if blows >= _REFUSAL and millimetres < 1.1 * DRIVE_MM:
        return BlowCount(text, refusal=True)
    if not found["unit"] and (millimetres >= DRIVE_MM or not _too_hard(blows, millimetres)):
        return BlowCount(text, None if blows or found.start() else 0.0)
    seated = _SEATING.search(found.string)
    seating, seated_mm = map(float, seated.groups()) if seated else (0, SEATING_MM)
    return from_drive(
        text, blows=blows, millimetres=millimetres, seating=seating, seated_mm=seated_mm
    )
