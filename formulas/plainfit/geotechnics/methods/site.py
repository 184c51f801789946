"""A site's results, layer by layer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats, Integers, Mask
from plainfit.geotechnics.logs.log import Log
from plainfit.geotechnics.methods.conditions import Conditions
from plainfit.geotechnics.methods.entries import Entries
from plainfit.geotechnics.methods.method import (
    ASSESSED,
    GAP,
    GIVEN_REASON,
    LEFT_OUT,
    UNTESTED,
    Method,
)
from plainfit.model import CAUTION, REFUSED


class Sample(NamedTuple):
    """A test's row in the file, and its depth. A stratum with no test has no depth: NaN."""

    row: int
    depth: float


@dataclass(frozen=True)
class Layer:
    """The ground that one test or reading stands for, or a stratum that has none."""

    profile: "Profile" = field(repr=False)
    index: int
    sample: Sample
    status: str

    @cached_property
    def values(self) -> dict[str, float]:
        """The method's inputs and steps; NaN where they cannot be calculated."""
        return {name: self.value(name) for name in self.profile.values}

    def value(self, name: str) -> float:
        return float(self.profile.values[name][self.index])

    @property
    def refused(self) -> bool:
        """It should have been assessed, and could not be."""
        return self.status.startswith(REFUSED)

    @property
    def assessed(self) -> bool:
        return self.status.startswith((ASSESSED, CAUTION))

    def result(self, name: str) -> float | None:
        return self.value(name) if self.assessed else None

    @property
    def fs(self) -> float | None:
        return self.result("FS")


@dataclass(frozen=True, eq=False)
class Profile:
    """A borehole's or sounding's results. Unless it is `complete`, its totals are lower bounds."""

    name: str
    entries: Entries = field(repr=False)
    water: float | None  # on the day of the test, if the log says
    values: Mapping[str, Floats] = field(repr=False)
    states: Integers = field(repr=False)  # each row's position in the method's rules
    unplaced: int

    @property
    def method(self) -> Method:
        return self.entries.method

    def having(self, *openings: str) -> Mask:
        """The rows whose status begins with one of `openings`."""
        return np.array([r.status.startswith(openings) for r in self.method.rules])[self.states]

    @cached_property
    def ground(self) -> tuple[Layer, ...]:
        """Every row from the surface down, with the strata that have no test."""
        statuses = [self.method.rules[state].status for state in self.states]
        samples = map(Sample, self.entries.rows.tolist(), self.values["depth"].tolist())
        return tuple(
            Layer(self, at, sample, own + self.entries.word("reason", at) * (own == GIVEN_REASON))
            for at, (sample, own) in enumerate(zip(samples, statuses, strict=True))
        )

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        """One for each test or reading."""
        return tuple(layer for layer in self.ground if not math.isnan(layer.sample.depth))

    @property
    def tested(self) -> Mask:
        return np.isfinite(self.values["depth"])

    @cached_property
    def counted(self) -> Mask:
        return self.having(ASSESSED, CAUTION)

    @property
    def unknown(self) -> int:
        """How many of its tests should count towards the totals, and cannot."""
        return self.unplaced + int(self.having(REFUSED).sum())

    @property
    def left_out(self) -> int:
        return int((self.having(LEFT_OUT) & self.tested).sum())

    @cached_property
    def untested(self) -> list[tuple[float, float]]:
        """The top and base of saturated ground that may liquefy, and has no test or reading."""
        top, bottom = self.values["top"], self.values["bottom"]
        wet_top = np.maximum(top, self.values["water_table"])
        strata, gap = self.having(UNTESTED), self.values.get(GAP, 0 * top)
        ends = [*np.c_[wet_top, bottom][strata], *np.c_[top - gap, top][gap > 0]]
        ranges: list[tuple[float, float]] = []
        for upper, lower in sorted(np.round(ends, 6).tolist()):
            ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == upper else upper, lower))
        return ranges

    @property
    def complete(self) -> bool:
        """Nothing in the log that could liquefy is missing from the totals."""
        lacking = np.array([rule.lacking for rule in self.method.rules])[self.states]
        return not (self.unplaced or self.untested or lacking.any())

    @property
    def base(self) -> float:
        """The depth at which the last layer ends."""
        return round(float(self.values["bottom"][-1]), 6)

    def total(self, name: str) -> float | None:
        """None where there is nothing to add up but unknown layers."""
        shares = self.values[name][self.counted]
        return math.fsum(shares.tolist()) if len(shares) or not self.unknown else None

    @property
    def settlement_mm(self) -> float | None:
        return self.total("settlement")

    @property
    def lpi(self) -> float | None:
        return self.total("LPI")

    @property
    def lsn(self) -> float | None:
        return self.total("LSN")

    @property
    def lowest_fs(self) -> float | None:
        return float(self.values["FS"][self.counted].min()) if self.counted.any() else None


@dataclass(frozen=True, kw_only=True)
class Site:
    log: Log
    conditions: Conditions
    values: Mapping[str, float]  # the conditions by symbol, with what was assumed
    boreholes: tuple[Profile, ...]  # and soundings
    without_tests: tuple[Profile, ...] = ()  # pits and holes that have only strata
    notices: tuple[str, ...] = ()

    @property
    def methods(self) -> list[Method]:
        return list(dict.fromkeys(profile.method for profile in self.boreholes))
