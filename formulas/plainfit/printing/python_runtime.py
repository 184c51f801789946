"""The text that ends every exported Python module. It uses the standard library alone."""

import decimal
import math
import numbers
import operator
from collections.abc import Callable, Iterable
from functools import reduce

# A spreadsheet's arithmetic. Anything that is not finite stands for an error cell, and spreads
# through everything but the branch that _if does not take.


def _strict(function: Callable[..., float]) -> Callable[..., float]:
    def apply(*args: float) -> float:
        try:
            return float(function(*args)) if all(map(math.isfinite, args)) else math.nan
        except (ArithmeticError, ValueError):
            return math.nan

    return apply


_add = _strict(lambda *args: reduce(operator.add, args))
_mul = _strict(lambda *args: math.prod(args))
_div = _strict(operator.truediv)
_pow = _strict(lambda base, power: math.pow(base, power) if base or power else math.nan)
_max = _strict(lambda *args: max(args))
_min = _strict(lambda *args: min(args))
_abs, _sqrt, _exp, _ln, _log10 = map(
    _strict, (math.fabs, math.sqrt, math.exp, math.log, math.log10)
)
_sin, _cos, _tan, _atan, _tanh = map(_strict, (math.sin, math.cos, math.tan, math.atan, math.tanh))
_lt, _le, _eq = map(_strict, (operator.lt, operator.le, operator.eq))
_gt, _ge, _ne = map(_strict, (operator.gt, operator.ge, operator.ne))
_and = _strict(lambda *args: all(args))
_or = _strict(lambda *args: any(args))
_not = _strict(operator.not_)
_pi = _strict(lambda: math.pi)
_given = math.isfinite
_Result = dict[str, float | str]


def _if(condition: float, if_true: float, if_false: float) -> float:
    if not math.isfinite(condition):
        return math.nan
    return if_true if condition else if_false


def _iferror(value: float, other: float) -> float:
    return value if math.isfinite(value) else other


def _rounding(way: str) -> Callable[..., float]:
    """A spreadsheet rounds the 15 digits that it shows."""

    def rounded(value: float, digits: float = 0) -> float:
        places = max(-100, min(100, int(digits)))
        if abs(value) >= 10.0 ** (15 - places):
            return value
        unit = decimal.Decimal(f"1e{-places}")
        return float(decimal.Context(rounding=way).quantize(decimal.Decimal(f"{value:.15g}"), unit))

    return _strict(rounded)


_round, _roundup = _rounding(decimal.ROUND_HALF_UP), _rounding(decimal.ROUND_UP)
_rounddown, _int = _rounding(decimal.ROUND_DOWN), _rounding(decimal.ROUND_FLOOR)


def _sum(terms: Iterable[float]) -> float:
    return sum(terms)


def _number(value: object, *, optional: bool = False) -> float | None:
    """`value` as a float, or None if it is unusable. An optional blank is NaN."""
    if value is None or (isinstance(value, str) and not value):
        value = math.nan
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return None
    number = float(value)
    return number if math.isfinite(number) or (optional and math.isnan(number)) else None


def _category(value: object, categories: list[str]) -> str | None:
    """The category that `value` names, whatever its case or outer spaces."""
    if value is None:
        return None
    words = (f"{value:.15g}" if isinstance(value, float) else str(value)).lower().split()
    return next((name for name in categories if name.lower().split() == words), None)


def _show(value: float, decimals: int) -> str:
    """`value` as a spreadsheet shows ROUND(value, decimals)."""
    return f"{_round(value, decimals) + 0.0:.15g}" if math.isfinite(value) else "?"


def _result(
    raw: float, others: dict[str, float], checks: list[tuple[float, str, str]], kept: list[str]
) -> _Result:
    """A check fires where its condition is true or undefined. The first refusal is reported."""
    fired = [(opening, message) for condition, opening, message in checks if condition != 0]
    answers = {"": raw, **others}
    if fired and fired[0][0] == "Refused:":
        fired, answers = fired[:1], {name: others[name] for name in kept}
    status = " ".join([fired[0][0], *(message for _, message in fired)]) if fired else "OK"
    finite = {name: x for name, x in {**answers, "raw": raw}.items() if math.isfinite(x)}
    return {**finite, "status": status}


def _unusable(message: str) -> _Result:
    return {"status": f"Refused: {message}"}


def _value(result: _Result, name: str = "") -> float:
    return float(result.get(name, math.nan))
