"""A site's layers through the SPT chain, to settlement, LPI and LSN."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import Floats
from plainfit.geotechnics.logs.log import Borehole, Log, SptTest
from plainfit.geotechnics.methods.layer import (
    ABOVE_WATER,
    ASSESSED,
    LEFT_OUT,
    PROPERTIES,
    deepest,
    layer_input,
    layer_model,
    logged,
    logged_reason,
    possible,
    too_deep,
)
from plainfit.geotechnics.methods.notices import site_notices
from plainfit.model import OK, REFUSED

CLEAN_SAND, USUAL_ENERGY = 0.0, 60.0
# Lighter soil raises CSR but also CN, so neither end is always the safe one: both are tried.
LIGHT_SOIL, HEAVY_SOIL = 17.0, 21.0


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The earthquake and the site. The last three stand in where the log has no usable value."""

    magnitude: float
    pga: float
    water_table: float
    rod_stickup: float
    hole_diameter: float = 100
    sampler: float = 1
    fines: float | None = None
    unit_weight: float | None = None
    energy_ratio: float | None = None

    def __post_init__(self) -> None:
        for symbol, value in self.stated.items():
            if not possible(symbol, value) and (value is not None or symbol not in PROPERTIES):
                item = layer_input(symbol)
                words = f"{item.title} must be {item.domain}, not {value}. {item.advice}"
                raise OptionError(words.rstrip())

    @property
    def stated(self) -> dict[str, float | None]:
        """By the layer model's symbols."""
        return {
            "M": self.magnitude,
            "PGA": self.pga,
            "water_table": self.water_table,
            "rod_stickup": self.rod_stickup,
            "hole_diameter": self.hole_diameter,
            "CS": self.sampler,
            "FC": self.fines,
            "unit_weight": self.unit_weight,
            "ER": self.energy_ratio,
        }


@dataclass(frozen=True, kw_only=True)
class Layer:
    """`values` holds the layer model's inputs and steps; NaN where they cannot be calculated."""

    sample: SptTest
    values: Mapping[str, float]
    status: str

    @property
    def refused(self) -> bool:
        """It should have been assessed, and could not be."""
        return self.status.startswith(REFUSED)

    @property
    def assessed(self) -> bool:
        return not self.status.startswith((REFUSED, LEFT_OUT))

    def result(self, name: str) -> float | None:
        return self.values[name] if self.assessed else None

    @property
    def fs(self) -> float | None:
        return self.result("FS")


@dataclass(frozen=True)
class Profile:
    """A borehole's results. Unless it is `complete`, its totals are lower bounds."""

    name: str
    layers: tuple[Layer, ...]
    unplaced: int
    untested: tuple[tuple[float, float], ...]  # granular strata that no assessed test stands for

    @property
    def unknown(self) -> int:
        """How many of its tests should count towards the totals, and cannot."""
        return self.unplaced + sum(layer.refused for layer in self.layers)

    @property
    def left_out(self) -> int:
        return sum(layer.status.startswith(LEFT_OUT) for layer in self.layers)

    @property
    def complete(self) -> bool:
        """Nothing in the log that could liquefy is missing from the totals."""
        deep = any(layer.status == f"{LEFT_OUT} {too_deep()}" for layer in self.layers)
        return not (self.unknown or deep or self.untested_below_water)

    @property
    def untested_below_water(self) -> list[tuple[float, float]]:
        water_table = self.layers[0].values["water_table"]
        return [(top, base) for top, base in self.untested if base > water_table]

    @property
    def base(self) -> float:
        """The depth at which the last layer ends."""
        return self.layers[-1].values["bottom"]

    def total(self, name: str) -> float | None:
        """None where there is nothing to add up but unknown layers."""
        shares = [layer.values[name] for layer in self.layers if layer.assessed]
        return math.fsum(shares) if shares or not self.unknown else None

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
        return min((layer.fs for layer in self.layers if layer.fs is not None), default=None)


@dataclass(frozen=True, kw_only=True)
class Site:
    log: Log
    conditions: Conditions
    values: Mapping[str, float]  # the conditions by symbol, with what was assumed
    boreholes: tuple[Profile, ...]
    rival: "Site | None" = None  # the same with the other assumed unit weight

    @property
    def notices(self) -> list[str]:
        return site_notices(self)


def _inputs(borehole: Borehole, site: Mapping[str, float]) -> dict[str, Floats]:
    """A sample stands for the ground between the midpoints to its neighbours."""
    samples = borehole.samples
    columns = {symbol: np.full(len(samples), value, dtype=float) for symbol, value in site.items()}
    for symbol in PROPERTIES:
        own = np.array([logged(sample, symbol) for sample in samples], dtype=float)
        columns[symbol] = np.where(np.isnan(own), site[symbol], own)
    depth = np.array([sample.depth for sample in samples])
    last_spacing = np.diff(depth, prepend=0)[-1]
    bottom = np.append((depth[:-1] + depth[1:]) / 2, depth[-1] + last_spacing / 2).round(6)
    top = np.append(0, bottom[:-1])
    sigma_bottom = np.cumsum(columns["unit_weight"] * (bottom - top))
    return columns | {
        "depth": depth,
        "N": np.array([sample.blows.value for sample in samples], dtype=float),
        "top": top,
        "bottom": bottom,
        "sigma_top": np.append(0, sigma_bottom[:-1]),
        "wet_top": np.minimum(bottom, np.maximum(top, site["water_table"])),
    }


def _reason(sample: SptTest, values: Mapping[str, float]) -> str:
    if reason := logged_reason(sample):
        return reason
    if values["bottom"] <= values["water_table"]:
        return ABOVE_WATER
    return too_deep() if sample.depth > deepest() else ""


def _profiles(log: Log, site: Mapping[str, float]) -> tuple[Profile, ...]:
    model = layer_model()
    parts = [_inputs(borehole, site) for borehole in log.boreholes]
    inputs = {symbol: np.concatenate([part[symbol] for part in parts]) for symbol in parts[0]}
    matrix = np.column_stack([inputs[item.symbol] for item in model.inputs])
    columns = model.values(matrix) | inputs
    numbers = np.column_stack(list(columns.values())).tolist()
    rows = zip(numbers, model.assess(matrix).status, strict=True)

    def layer(sample: SptTest) -> Layer:
        row, status = next(rows)
        values = dict(zip(columns, row, strict=True))
        if reason := _reason(sample, values):
            status = f"{LEFT_OUT} {reason}"
        return Layer(sample=sample, values=values, status=ASSESSED if status == OK else status)

    def profile(hole: Borehole) -> Profile:
        layers = tuple(map(layer, hole.samples))
        unplaced = sum(test.borehole == hole.name for test in log.unplaced)
        untested = (ends for ends in hole.untested_strata if _is_missed(*ends, layers))
        return Profile(hole.name, layers, unplaced, tuple(untested))

    return tuple(map(profile, log.boreholes))


def _is_missed(top: float, base: float, layers: Sequence[Layer]) -> bool:
    """Whether part of a stratum lies beneath the last layer, or in one that the log rules out."""
    idle = [
        (one.values["top"], one.values["bottom"]) for one in layers if logged_reason(one.sample)
    ]
    idle.append((layers[-1].values["bottom"], math.inf))
    return top < deepest() and any(top < lower and base > upper for upper, lower in idle)


def _severity(site: Site) -> tuple[float, float]:
    settlement = sum(profile.settlement_mm or 0 for profile in site.boreholes)
    return settlement, -sum(profile.lowest_fs or 0 for profile in site.boreholes)


def assess_site(log: Log, conditions: Conditions) -> Site:
    stated = {symbol: value for symbol, value in conditions.stated.items() if value is not None}
    samples = (sample for hole in log.boreholes for sample in hole.samples)
    # A test with no energy ratio may have been driven by the site's weakest hammer.
    energy = min(USUAL_ENERGY, *(logged(sample, "ER") or USUAL_ENERGY for sample in samples))
    sites = []
    for weight in (LIGHT_SOIL, HEAVY_SOIL):
        values = {"FC": CLEAN_SAND, "ER": energy, "unit_weight": weight} | stated
        profiles = _profiles(log, values)
        sites.append(Site(log=log, conditions=conditions, values=values, boreholes=profiles))
    worse, rival = sorted(sites, key=_severity, reverse=True)
    return replace(worse, rival=rival)
