"""A site's field tests, whatever file they came from. Depths are in m."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from plainfit.errors import OptionError, TableError, listed
from plainfit.expression import Floats, Integers
from plainfit.geotechnics.logs.blows import BlowCount
from plainfit.units.factors import METRES
from plainfit.units.spellings import unit_key

MAX_SAMPLES, MAX_BOREHOLES, MAX_READINGS = 5_000, 300, 1_000_000
_LENGTH = re.compile(r"(?P<number>[-+]?(\d+\.?\d*|\.\d+)(e-\d+)?)\s*(?P<unit>[A-Za-z]*)")


@dataclass(frozen=True)
class Reading:
    """A property as the log gives it. `value` is None where `text` is not a number."""

    value: float | None = None
    text: str = ""
    origin: str = ""  # where it came from, if not from the sample's own row


@dataclass(frozen=True)
class Water:
    """Its depth on the day of a test. One that is `inferred`, as from a strike, is not a level."""

    depth: float | None = None
    inferred: bool = False


def plasticity(index: Reading, liquid_limit: Reading, plastic_limit: Reading) -> Reading:
    """The plasticity index, or else the difference of the limits. NP, or <5, is 0."""
    if index.value is not None:
        return index
    for reading in (index, plastic_limit, liquid_limit):
        if re.fullmatch(r"n[./]?p\.?|non.?plastic|<\s*[1-7]", reading.text, re.IGNORECASE):
            return replace(reading, value=0.0)
    if liquid_limit.value and plastic_limit.value:
        difference = max(0.0, round(liquid_limit.value - plastic_limit.value, 9))
        return replace(liquid_limit, value=difference, text=f"{difference:g}")
    return index


@dataclass(frozen=True, kw_only=True)
class Stratum:
    row: int  # in the file; 0 for ground that the log does not describe
    top: float
    base: float
    soil: str = ""
    readings: Mapping[str, Reading] = field(default_factory=dict)  # for one with no test


@dataclass(frozen=True, kw_only=True)
class SptTest:
    row: int  # in the file
    depth: float  # of the top of the drive
    blows: BlowCount
    soil: str = ""
    excluded: bool = False
    solid_cone: bool = False
    stratum: Stratum | None = None  # that of its counted blows
    readings: Mapping[str, Reading]  # by symbol: FC, unit_weight, ER, PI, LL, w


@dataclass(frozen=True)
class Borehole:
    name: str
    samples: tuple[SptTest, ...]  # from the top down
    strata: tuple[Stratum, ...] = ()  # unbroken, from the surface
    water: Water = Water()


@dataclass(frozen=True, kw_only=True, eq=False)
class Sounding:
    """A cone test, from the top down. A void reading is NaN."""

    name: str
    rows: Integers  # in the file
    readings: Mapping[str, Floats]  # by symbol: depth, qc (MPa), fs and u2 (kPa), area_ratio_log
    water: Water = Water()


@dataclass(frozen=True)
class Unplaced:
    """A test or a stratum that has no place in a profile."""

    borehole: str
    row: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Log:
    source: str
    boreholes: tuple[Borehole | Sounding, ...]
    without_tests: tuple[Borehole, ...] = ()  # pits and holes that have only strata
    in_feet: bool = False  # in the file
    unplaced: tuple[Unplaced, ...] = ()
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.boreholes:
            raise TableError(f"{self.source} has no SPT results or cone readings with a depth.")
        tests = sum(len(hole.samples) for hole in self.boreholes if isinstance(hole, Borehole))
        readings = sum(len(hole.rows) for hole in self.boreholes if isinstance(hole, Sounding))
        check_counts(self.source, tests=tests, readings=readings, holes=len(self.boreholes))

    def metres(self, length: float | str, what: str) -> float:
        """A length stated beside this log, such as "8 ft". A bare number is in metres.

        Beside a log in feet it could be either, and feet taken for metres would dry the site.
        """
        found = _LENGTH.fullmatch(str(length).strip())
        if not found:
            raise OptionError(f"{what} must be a length, such as 2.4, 2.4m or 8ft, not {length}.")
        number = float(found["number"])
        if self.in_feet and number and not found["unit"]:
            raise OptionError(
                f"{self.source} is in feet, so {what.lower()} needs its unit: "
                f"{number:g}ft or {number:g}m."
            )
        return round(number * unit_factor(found["unit"] or "m", METRES, what), 9)


def check_counts(source: str, *, tests: int = 0, readings: int = 0, holes: int = 0) -> None:
    if tests > MAX_SAMPLES or readings > MAX_READINGS or holes > MAX_BOREHOLES:
        raise TableError(
            f"{source} is over the limit of {MAX_SAMPLES:,} tests and {MAX_READINGS:,} cone "
            f"readings in {MAX_BOREHOLES} boreholes. Split it into parts of the site."
        )


def joined(logs: Sequence[Log]) -> Log:
    """Several files of one site. A name that two of them use takes its file's name as well."""
    counts = Counter(hole.name for log in logs for hole in log.boreholes)

    def named(name: str, log: Log) -> str:
        return f"{name} ({log.source})" if counts[name] > 1 else name

    return Log(
        source=listed([log.source for log in logs], 3),
        boreholes=tuple(
            replace(hole, name=named(hole.name, log)) for log in logs for hole in log.boreholes
        ),
        without_tests=tuple(hole for log in logs for hole in log.without_tests),
        in_feet=any(log.in_feet for log in logs),
        unplaced=tuple(
            replace(t, borehole=named(t.borehole, log)) for log in logs for t in log.unplaced
        ),
        notices=tuple(f"{log.source}: {notice}" for log in logs for notice in log.notices),
    )


def unit_factor(unit: str, factors: Mapping[str, float], what: str) -> float:
    """What turns a number in `unit` into the first unit of `factors`."""
    key = unit_key(re.sub(r"(?<=[mt])\s*bg[ls]$", "", unit.strip(), flags=re.IGNORECASE))
    if key in factors:
        return factors[key]
    raise TableError(f"{what} is in {unit or 'no unit'}. Use one of: {', '.join(factors)}.")
