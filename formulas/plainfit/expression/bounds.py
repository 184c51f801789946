"""Interval arithmetic: what an expression can be, anywhere inside each of many boxes.

The bounds follow the order of `evaluate`, and rounding to nearest never reverses an order, so
they hold for the values that a spreadsheet calculates, to the last digit or two of exp, ln and
their kind. They are not rounded outwards, which lets sqrt(1 - x^2) be proved defined up to x = 1.
"""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from plainfit.expression.nodes import Call, Column, Node, Number, RowSum, Symbol, Text, symbols_in
from plainfit.expression.operators import OPERATORS

_CELLS_AT_ONCE = 1 << 16


class Bounds(NamedTuple):
    """Every defined value is from `low` to `high`. They are NaN where there is none.

    Where `doubt` is false, the expression is proved to be defined throughout the box.
    """

    low: Any
    high: Any
    doubt: Any = np.False_

    @property
    def can_be_true(self) -> Any:
        return (self.low < 0) | (self.high > 0)

    @property
    def can_be_false(self) -> Any:
        return (self.low <= 0) & (self.high >= 0)


Boxes = Mapping[str, Bounds]


def bounds_of(node: Node, boxes: Boxes) -> Bounds:
    """Bounds on `node` for each box. `boxes` holds equally long arrays, by symbol."""
    count = len(next(iter(boxes.values())).low) if boxes else 1
    with np.errstate(all="ignore"):
        return Bounds(*(np.broadcast_to(part, count) for part in _bounds(node, boxes)))


def bounds_over(node: Node, ranges: Mapping[str, tuple[float, float]]) -> Bounds:
    """Bounds on `node` over one box. A symbol that has no range may be anything."""
    ends = {name: ranges.get(name, (-math.inf, math.inf)) for name in symbols_in(node)}
    boxes = {name: Bounds(*np.array(pair, dtype=float)[:, None]) for name, pair in ends.items()}
    return Bounds(*(part[0] for part in bounds_of(node, boxes)))


def _bounds(node: Node, boxes: Boxes) -> Bounds:
    match node:
        case Number(value) | Text(_, value):
            return Bounds(np.float64(value), np.float64(value))
        case Symbol(name):
            return boxes[name]
        case Column(name):
            return boxes[f"[{name}]"]
        case RowSum():
            return _row_sum(node, boxes)
        case Call("if", (test, if_true, if_false)):
            taken = _bounds(if_true, _given_that(test, True, boxes))
            other = _bounds(if_false, _given_that(test, False, boxes))
            return _choose(_bounds(test, boxes), taken, other)
        case Call("iferror", (tried, other)):
            first = _bounds(tried, boxes)
            fails = _truth(np.isnan(first.low), first.doubt | np.isnan(first.low))
            return _choose(fails, _bounds(other, boxes), first._replace(doubt=np.False_))
        case Call("given", (argument,)):
            low, _, doubt = _bounds(argument, boxes)
            return Bounds(1.0 - (doubt | np.isnan(low)), 1.0 - np.isnan(low))
        case Call("mul", (first, second, *rest)) if first == second:
            square = _apply("square", [_bounds(first, boxes)])
            return _apply("mul", [square, *(_bounds(factor, boxes) for factor in rest)])
        case Call(op, args):
            return _apply(op, [_bounds(argument, boxes) for argument in args])
    raise TypeError(f"not an expression: {node!r}")


def _apply(op: str, args: list[Bounds]) -> Bounds:
    low, high, doubt = RULES[op](*args)
    doubt = doubt | ~np.isfinite(high - low)  # a spreadsheet has no infinity
    for argument in args:
        doubt = doubt | argument.doubt
    if not doubt.any():
        return Bounds(low, high, doubt)
    never = (low == np.inf) | (high == -np.inf)
    for argument in args:
        never = never | np.isnan(argument.low)
    if op in ("add", "mul"):  # inf - inf, from two poles, could be anything
        low, high = np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)
    never = never | np.isnan(low) | np.isnan(high)
    return Bounds(np.where(never, np.nan, low), np.where(never, np.nan, high), doubt | never)


def _hull(*values: Any) -> tuple[Any, Any]:
    return reduce(np.fmin, values), reduce(np.fmax, values)


def _plus(a: Bounds, b: Bounds) -> Bounds:
    return Bounds(a.low + b.low, a.high + b.high)


def _times(a: Bounds, b: Bounds) -> Bounds:
    return Bounds(*_hull(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high))


def _over(a: Bounds, b: Bounds) -> Bounds:
    # A divisor that only touches zero keeps its sign, and so leaves one end finite.
    below, above = np.where(b.low == 0, 0.0, b.low), np.where(b.high == 0, -0.0, b.high)
    low, high = _hull(a.low / below, a.low / above, a.high / below, a.high / above)
    crosses, zero = (b.low < 0) & (b.high > 0), (b.low == 0) & (b.high == 0)
    low, high = np.where(crosses, -np.inf, low), np.where(crosses, np.inf, high)
    return Bounds(np.where(zero, np.nan, low), high, b.can_be_false)


def _magnitude(a: Bounds) -> Bounds:
    return Bounds(np.maximum(np.maximum(a.low, -a.high), 0.0), np.maximum(-a.low, a.high))


def _power(base: Bounds, exponent: Bounds) -> Bounds:
    def over_sizes(least: Any, most: Any, exists: Any) -> tuple[Any, Any]:
        ends = _hull(*(np.power(b, e) for b in (least, most) for e in exponent[:2]))
        return np.where(exists, ends[0], np.nan), np.where(exists, ends[1], np.nan)

    low, high = over_sizes(np.abs(np.maximum(base.low, 0.0)), np.abs(base.high), base.high >= 0)
    doubt = base.can_be_false & (exponent.low <= 0)
    if np.any(base.low < 0):  # only a whole power of a negative number is defined
        has_whole = np.floor(exponent.high) >= exponent.low
        one_whole = has_whole & (exponent.low == exponent.high)
        even, odd = (one_whole & (exponent.low % 2 == remainder) for remainder in (0, 1))
        nearest = np.abs(np.minimum(base.high, 0.0))
        least, most = over_sizes(nearest, np.abs(base.low), (base.low < 0) & has_whole)
        low = np.fmin(low, np.where(even, least, -most))
        high = np.fmax(high, np.where(odd, -least, most))
        doubt = doubt | ((base.low < 0) & ~one_whole)
    return Bounds(low, high, doubt)


def _rising(function: np.ufunc, start: float = -np.inf) -> Callable[[Bounds], Bounds]:
    return lambda a: Bounds(function(np.maximum(a.low, start)), function(a.high), a.low < start)


def _reaches(a: Bounds, angle: float, period: float) -> Any:
    """Whether angle + k*period is in the interval for some whole k, allowing for rounding."""
    slack = 1e-15 * np.maximum(np.abs(a.low), np.abs(a.high))
    first, last = ((end - angle) / period for end in (a.low - slack, a.high + slack))
    return (np.floor(last) >= first) & (a.low < a.high)


def _wave(function: np.ufunc, crest: float) -> Callable[[Bounds], Bounds]:
    def rule(a: Bounds) -> Bounds:
        low, high = _hull(function(a.low), function(a.high))
        low = np.where(_reaches(a, crest + math.pi, math.tau), -1.0, low)
        return Bounds(low, np.where(_reaches(a, crest, math.tau), 1.0, high))

    return rule


def _tangent(a: Bounds) -> Bounds:
    pole = _reaches(a, math.pi / 2, math.pi)
    return Bounds(np.where(pole, -np.inf, np.tan(a.low)), np.where(pole, np.inf, np.tan(a.high)))


def _truth(always: Any, sometimes: Any) -> Bounds:
    return Bounds(always * 1.0, sometimes * 1.0)


def _equal(a: Bounds, b: Bounds) -> Bounds:
    return _truth((a.low == b.high) & (a.high == b.low), (a.low <= b.high) & (b.low <= a.high))


def _opposite(a: Bounds) -> Bounds:
    return _truth(~a.can_be_true, a.can_be_false)


def _joined(join: np.ufunc) -> Callable[..., Bounds]:
    return lambda *args: _truth(
        reduce(join, (~a.can_be_false for a in args)), reduce(join, (a.can_be_true for a in args))
    )


def _endwise(pick: np.ufunc) -> Callable[..., Bounds]:
    return lambda *args: Bounds(*(reduce(pick, (a[end] for a in args)) for end in (0, 1)))


def _rounded(compute: Callable[..., Any]) -> Callable[..., Bounds]:
    def rule(a: Bounds, *digits: Bounds) -> Bounds:
        low, high = (compute(end, *(d.low for d in digits)) for end in (a.low, a.high))
        slack = sum(np.where(d.low < d.high, 2 * 10.0 ** -np.trunc(d.low), 0.0) for d in digits)
        return Bounds(low - slack, high + slack)

    return rule


RULES: dict[str, Callable[..., Bounds]] = {
    **{op: _rounded(row.compute) for op, row in OPERATORS.items() if row.rounds},
    "add": lambda *args: reduce(_plus, args),
    "mul": lambda *args: reduce(_times, args),
    "max": _endwise(np.maximum),
    "min": _endwise(np.minimum),
    "neg": lambda a: Bounds(-a.high, -a.low),
    "div": _over,
    "pow": _power,
    "square": lambda a: _rising(np.square)(_magnitude(a)),
    "exp": _rising(np.exp),
    "ln": _rising(np.log, 0.0),
    "log10": _rising(np.log10, 0.0),
    "sqrt": _rising(np.sqrt, 0.0),
    "abs": _magnitude,
    "sin": _wave(np.sin, math.pi / 2),
    "cos": _wave(np.cos, 0.0),
    "tan": _tangent,
    "atan": _rising(np.arctan),
    "tanh": _rising(np.tanh),
    "pi": lambda: Bounds(np.float64(math.pi), np.float64(math.pi)),
    "lt": lambda a, b: _truth(a.high < b.low, a.low < b.high),
    "le": lambda a, b: _truth(a.high <= b.low, a.low <= b.high),
    "gt": lambda a, b: _truth(a.low > b.high, a.high > b.low),
    "ge": lambda a, b: _truth(a.low >= b.high, a.high >= b.low),
    "eq": _equal,
    "ne": lambda a, b: _opposite(_equal(a, b)),
    "and": _joined(np.logical_and),
    "or": _joined(np.logical_or),
    "not": _opposite,
}


def _choose(test: Bounds, if_true: Bounds, if_false: Bounds) -> Bounds:
    branches = ((test.can_be_true, if_true), (test.can_be_false, if_false))
    low, high = _hull(*(np.where(can, b[end], np.nan) for can, b in branches for end in (0, 1)))
    doubt = test.doubt | np.isnan(low)
    for can, branch in branches:
        doubt = doubt | (can & (branch.doubt | np.isnan(branch.low)))
    return Bounds(low, high, doubt)


def _given_that(test: Node, holds: bool, boxes: Boxes) -> Boxes:
    """The boxes cut down to where a test like x > 1 has this answer."""
    match test:
        case Call("lt" | "le" | "gt" | "ge" as op, (Symbol(name), Number(limit))):
            low, high, doubt = boxes[name]
            above = (op in ("gt", "ge")) == holds
            if (op in ("lt", "gt")) == holds:
                limit = math.nextafter(limit, math.inf if above else -math.inf)
            cut = np.clip(limit, low, high)
            return {**boxes, name: Bounds(cut, high, doubt) if above else Bounds(low, cut, doubt)}
    return boxes


def _row_sum(node: RowSum, boxes: Boxes) -> Bounds:
    table = node.table
    columns = {f"[{n}]": Bounds(table.column(n), table.column(n)) for n in table.columns}
    count = len(next(iter(boxes.values())).low) if boxes else 1
    block = max(1, _CELLS_AT_ONCE // len(table.values))
    total = Bounds(np.empty(count), np.empty(count), np.empty(count, dtype=bool))
    for start in range(0, count, block):
        rows = slice(start, start + block)
        part = {
            name: Bounds(*(np.broadcast_to(side, count)[rows, None] for side in box))
            for name, box in boxes.items()
        }
        shape = (min(block, count - start), len(table.values))
        terms = (np.broadcast_to(side, shape) for side in _bounds(node.body, part | columns))
        for side, term in zip(total, terms, strict=True):
            side[rows] = term.sum(axis=1)
    return total._replace(doubt=total.doubt | ~np.isfinite(total.high - total.low))
