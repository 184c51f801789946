"""The model of one layer (layer.toml), and what a log's row gives it."""

import math
from functools import cache
from numbers import Real
from pathlib import Path

from plainfit.catalogue import load_entry, load_toml
from plainfit.expression import format_number
from plainfit.geotechnics.logs.log import SptTest
from plainfit.geotechnics.logs.soils import not_covered
from plainfit.model import Input, Model

ASSESSED = "Assessed"  # not OK, which beside a low factor of safety would read as safe
LEFT_OUT = "Left out:"
ABOVE_WATER = "above the water table"
PROPERTIES = ("FC", "unit_weight", "ER")  # what a log may lack


@cache
def layer_model() -> Model:
    return load_toml(Path(__file__).with_name("layer.toml"))


def layer_input(symbol: str) -> Input:
    return next(item for item in layer_model().inputs if item.symbol == symbol)


def deepest() -> float:
    """The depth at which the method ends."""
    return load_entry("SPT_CSR").inputs[0].range[1] or math.inf


def too_deep() -> str:
    return f"deeper than {format_number(deepest())} m, where the method ends"


def possible(symbol: str, value: object) -> bool:
    low, high = layer_input(symbol).range
    number = isinstance(value, Real) and not isinstance(value, bool)
    return number and low <= value <= high  # type: ignore[operator]


def logged(sample: SptTest, symbol: str) -> float | None:
    """The log's own value of a property, if it is a possible one."""
    value = sample.readings[symbol].value
    return value if possible(symbol, value) else None


def logged_reason(sample: SptTest) -> str:
    """Why the log itself rules a layer out, whatever the earthquake; nothing if it does not."""
    if kind := not_covered(sample.soil):
        return kind
    return "excluded in the log" if sample.excluded else "SPT refusal" * sample.blows.refusal
