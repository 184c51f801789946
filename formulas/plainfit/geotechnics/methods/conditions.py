"""The earthquake and the site's values, as the user states them."""

from dataclasses import dataclass
from numbers import Real

from plainfit.errors import OptionError
from plainfit.geotechnics.methods.entries import possible
from plainfit.geotechnics.methods.method import load_method
from plainfit.model import Input

STAND_INS = ("test_water_table", "unit_weight_site", "FC_site", "ER_site", "area_ratio_site")


def site_input(symbol: str) -> Input:
    methods = map(load_method, ("SPT", "CPT"))
    return next(method.inputs[symbol] for method in methods if symbol in method.inputs)


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The earthquake and the site. Those that may be None stand in for what the log lacks."""

    magnitude: float
    pga: float
    water_table: float
    rod_stickup: float
    hole_diameter: float = 100
    sampler: float = 1
    fines_fit: float = 0
    test_water_table: float | None = None
    fines: float | None = None
    unit_weight: float | None = None
    energy_ratio: float | None = None
    area_ratio: float | None = None

    def __post_init__(self) -> None:
        for symbol, value in self.stated.items():
            if value is None and symbol in STAND_INS:
                continue
            item, is_number = site_input(symbol), isinstance(value, Real) and value is not True
            if not (is_number and possible(item, value)):
                words = f"{item.title} must be {item.domain}, not {value}. {item.advice}"
                raise OptionError(words.rstrip())

    @property
    def stated(self) -> dict[str, float | None]:
        """By the methods' symbols."""
        return {
            "M": self.magnitude,
            "PGA": self.pga,
            "water_table": self.water_table,
            "rod_stickup": self.rod_stickup,
            "hole_diameter": self.hole_diameter,
            "CS": self.sampler,
            "CFC": self.fines_fit,
            "test_water_table": self.test_water_table,
            "unit_weight_site": self.unit_weight,
            "FC_site": self.fines,
            "ER_site": self.energy_ratio,
            "area_ratio_site": self.area_ratio,
        }
