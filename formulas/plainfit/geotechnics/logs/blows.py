"""A blow count as drillers write it: 15, N=15 (3,2/3,4,4,4), 4-7-8, WOH, >50, 50/70mm."""

import re
from dataclasses import dataclass

from plainfit.units.factors import METRES
from plainfit.units.spellings import unit_key

_DRIVE_MM = 300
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
_REPORTED = re.compile(r"n\s*=\s*(\d{1,3})\s*(\([\d\s,/]*\))?")
_SANK = re.compile(r"w\.?o\.?[hr]\.?(\s*/.*)?|weight of (hammer|rods?)")
_AT_LEAST = re.compile(r"(?:>=?|≥)\s*(\d{1,3})|(\d{1,3})\s*\+")


@dataclass(frozen=True)
class BlowCount:
    """`value` is None for a refusal, and for what cannot be read."""

    text: str
    value: float | None = None
    refusal: bool = False


def read_blows(text: str, number: float | None = None) -> BlowCount:
    """`number` is the cell's value, where the table's reader found it to be a plain number."""
    words = text.strip().lower()
    if number is not None:
        return _counted(text, number)
    if found := _REPORTED.fullmatch(words):
        return _counted(text, float(found[1]))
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


def _counted(text: str, number: float) -> BlowCount:
    if 0 <= number <= _LARGEST_COUNT:
        return BlowCount(text, number)
    return BlowCount(text, refusal=_LARGEST_COUNT < number <= _LARGEST_EXTRAPOLATED)


def _part_drive(text: str, found: re.Match[str]) -> BlowCount:
    """50/70mm is a refusal, but 1/450mm is the loosest of sands."""
    blows, distance = int(found["blows"]), float(found["distance"])
    if found["unit"]:
        millimetres = round(
            1000 * distance * METRES[unit_key(_SIGNS.get(found["unit"], found["unit"]))],
            9,
        )
        if millimetres >= _DRIVE_MM and found.start() == 0 and blows < _REFUSAL:
            return BlowCount(text, blows * _DRIVE_MM / millimetres)
    else:  # the longest drive that it could mean, in inches, centimetres or millimetres
        millimetres = distance * (25.4 if distance <= 18 else 10 if distance <= 45 else 1)
    stopped = blows * _DRIVE_MM >= _REFUSAL * millimetres
    return BlowCount(text, refusal=stopped or (blows >= _REFUSAL and millimetres < 1.1 * _DRIVE_MM))
