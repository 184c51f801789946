"""A site's conditions, and its results layer by layer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from plainfit.errors import OptionError
from plainfit.geotechnics.logs.log import Log, SptTest
from plainfit.geotechnics.methods.layer import LEFT_OUT, PROPERTIES, layer_input, possible, too_deep
from plainfit.model import REFUSED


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
    notices: tuple[str, ...] = ()
