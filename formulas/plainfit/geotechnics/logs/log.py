"""An SPT log, whatever file it came from. Depths are in m."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from plainfit.errors import OptionError, TableError
from plainfit.geotechnics.logs.blows import BlowCount
from plainfit.units.factors import METRES
from plainfit.units.spellings import unit_key

MAX_SAMPLES, MAX_BOREHOLES = 5_000, 300
_LENGTH = re.compile(r"(?P<number>[-+]?(\d+\.?\d*|\.\d+)(e-\d+)?)\s*(?P<unit>[A-Za-z]*)")


@dataclass(frozen=True)
class Reading:
    """A property as the log gives it. `value` is None where `text` is not a number."""

    value: float | None = None
    text: str = ""
    origin: str = ""  # where it came from, if not from the sample's own row


@dataclass(frozen=True, kw_only=True)
class SptTest:
    row: int  # in the file
    depth: float
    blows: BlowCount
    soil: str = ""
    excluded: bool = False
    readings: Mapping[str, Reading]  # by the layer model's symbol: FC, unit_weight, ER


@dataclass(frozen=True)
class Borehole:
    name: str
    samples: tuple[SptTest, ...]  # from the top down
    untested_strata: tuple[tuple[float, float], ...] = ()  # granular ones: the top and the base


@dataclass(frozen=True)
class Unplaced:
    """A test that has no place in a profile."""

    borehole: str
    row: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class Log:
    source: str
    boreholes: tuple[Borehole, ...]
    in_feet: bool = False  # in the file
    unplaced: tuple[Unplaced, ...] = ()
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.boreholes:
            raise TableError(f"{self.source} has no SPT results with a depth.")
        if self.tests > MAX_SAMPLES or len(self.boreholes) > MAX_BOREHOLES:
            raise TableError(
                f"{self.source} is over the limit of {MAX_SAMPLES:,} tests in {MAX_BOREHOLES} "
                "boreholes. Split it into parts of the site."
            )

    @property
    def tests(self) -> int:
        return len(self.unplaced) + sum(len(hole.samples) for hole in self.boreholes)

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


def boreholes_of(samples: Iterable[tuple[str, SptTest]]) -> tuple[Borehole, ...]:
    """Samples gathered by their borehole's name, in the order that the names first appear."""
    by_name: dict[str, list[SptTest]] = {}
    for name, sample in samples:
        by_name.setdefault(name, []).append(sample)
    return tuple(
        Borehole(name, tuple(sorted(found, key=lambda sample: sample.depth)))
        for name, found in by_name.items()
    )


def unit_factor(unit: str, factors: Mapping[str, float], what: str) -> float:
    """What turns a number in `unit` into the first unit of `factors`."""
    key = unit_key(re.sub(r"(?<=[mt])\s*bg[ls]$", "", unit.strip(), flags=re.IGNORECASE))
    if key in factors:
        return factors[key]
    raise TableError(f"{what} is in {unit or 'no unit'}. Use one of: {', '.join(factors)}.")
