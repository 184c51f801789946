"""The one table of operators, with a spreadsheet's arithmetic.

NaN stands for an error cell: it spreads through everything but `iferror` and the branch that
`if` does not take. True and false are 1 and 0.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

ANY_NUMBER = 1_000_000
_MOST_PLACES, _ALL_WHOLE = 100, 1e15  # a larger number has no decimals in a spreadsheet


@dataclass(frozen=True)
class Operator:
    compute: Callable[..., Any]
    fewest: int = 1
    most: int = 1
    gives_truth: bool = False
    can_fail: bool = False  # undefined for some ordinary arguments
    # For a rounding, the least and the most that it adds to a positive number, in its last place.
    rounds: tuple[float, float] | None = None


def _fold(function: np.ufunc) -> Operator:
    return Operator(lambda *args: reduce(function, args), 1, ANY_NUMBER)


def _unless_undefined(result: Any, args: tuple[Any, ...]) -> Any:
    result = np.asarray(result, dtype=np.float64)
    for argument in args:
        undefined = np.isnan(argument)
        if undefined.any():
            result = np.where(undefined, np.nan, result)
    return result


def _truth(test: Callable[..., Any], fewest: int = 2, most: int = 2) -> Operator:
    return Operator(
        lambda *args: _unless_undefined(test(*args), args), fewest, most, gives_truth=True
    )


def _power(base: Any, exponent: Any) -> Any:
    result = _unless_undefined(np.power(base, exponent), (base, exponent))
    if np.any(exponent == 0):  # POWER(0,0) is #NUM!
        return np.where((base == 0) & (exponent == 0), np.nan, result)
    return result


def _choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    return _unless_undefined(np.where(condition != 0, if_true, if_false), (condition,))


def _to_15_digits(value: Any) -> Any:
    """A spreadsheet rounds the number that it shows: 2.675*100 is 267.5, not 267.49999999999994."""
    nearest = np.round(2 * value) / 2
    last_place = 10.0 ** (np.floor(np.log10(np.maximum(np.abs(value), 0.1))) - 14)
    return np.where((np.abs(value - nearest) < last_place / 2) & (nearest != 0), nearest, value)


def _rounding(whole: Callable[[Any], Any], adds: tuple[float, float]) -> Operator:
    """`whole` rounds a positive number. A negative one goes the same way from zero."""

    def compute(value: Any, digits: Any) -> Any:
        places = np.trunc(np.clip(digits, -_MOST_PLACES, _MOST_PLACES))
        up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
        scaled = np.minimum(np.abs(value), _ALL_WHOLE * down / up) * up / down
        rounded = np.sign(value) * whole(_to_15_digits(scaled)) * down / up
        return np.where(np.abs(value) >= _ALL_WHOLE * down / up, value, rounded)

    return Operator(compute, 2, 2, rounds=adds)


def _whole_below(value: Any) -> Any:
    shown = _to_15_digits(np.clip(value, -_ALL_WHOLE, _ALL_WHOLE))
    return np.floor(np.where(np.abs(value) < _ALL_WHOLE, shown, value))


OPERATORS: dict[str, Operator] = {
    "add": _fold(np.add),
    "mul": _fold(np.multiply),
    "max": _fold(np.maximum),
    "min": _fold(np.minimum),
    "neg": Operator(np.negative),
    "div": Operator(np.divide, 2, 2, can_fail=True),
    "pow": Operator(_power, 2, 2, can_fail=True),
    "exp": Operator(np.exp, can_fail=True),
    "ln": Operator(np.log, can_fail=True),
    "log10": Operator(np.log10, can_fail=True),
    "sqrt": Operator(np.sqrt, can_fail=True),
    "abs": Operator(np.abs),
    "sin": Operator(np.sin),
    "cos": Operator(np.cos),
    "tan": Operator(np.tan, can_fail=True),
    "atan": Operator(np.arctan),
    "tanh": Operator(np.tanh),
    "round": _rounding(lambda size: np.floor(size + 0.5), (-0.5, 0.5)),
    "roundup": _rounding(np.ceil, (0, 1)),
    "rounddown": _rounding(np.floor, (-1, 0)),
    "int": Operator(_whole_below, rounds=(-1, 0)),
    "iferror": Operator(lambda value, other: np.where(np.isnan(value), other, value), 2, 2),
    "pi": Operator(lambda: math.pi, 0, 0),
    "if": Operator(_choose, 3, 3),
    "lt": _truth(np.less),
    "le": _truth(np.less_equal),
    "gt": _truth(np.greater),
    "ge": _truth(np.greater_equal),
    "eq": _truth(np.equal),
    "ne": _truth(np.not_equal),
    "and": _truth(lambda *args: reduce(np.logical_and, args, np.True_), 1, ANY_NUMBER),
    "or": _truth(lambda *args: reduce(np.logical_or, args, np.False_), 1, ANY_NUMBER),
    "not": _truth(np.logical_not, 1, 1),
    # Whether an optional input was supplied.
    "given": Operator(lambda value: np.isfinite(value) * 1.0, gives_truth=True),
}

COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
# The rest are written as signs.
FUNCTIONS = frozenset(OPERATORS) - {"add", "mul", "neg", "div", "pow", *COMPARISONS}
