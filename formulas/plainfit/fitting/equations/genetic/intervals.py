"""Interval bounds on a gene, which take the place of protected operators."""

import math

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.genetic.genes import (
    COS,
    EXP,
    LOG,
    OVER,
    PLUS,
    POWER,
    ROUND_POWER,
    SHIFT,
    SIN,
    SLOPE,
    TANH,
    TIMES,
    Genes,
    left_of,
    length_of,
)

# Sums are widened by this share of their terms, so that no pole lies within rounding of the box.
_CLEARANCE = 1e-3
_LARGEST = 1e12  # of any node, on inputs scaled to about 1
_STEEPEST_POWER = 6.0
RISES, FALLS = 1, 2  # bits
_UNDEFINED = (-math.inf, math.inf)


@compiled
def width_over(gene: Genes, box: Floats, bounds: Floats) -> float:
    """The most that the gene can vary over the box; infinity if it can be undefined or huge.

    `box` has a row of (low, high) for each column. `bounds` receives one for each node.
    """
    low = high = 0.0
    for at in range(length_of(gene)):
        op, constant = gene[at]["op"], gene[at]["constant"]
        if op >= 0:
            low, high = box[op, 0], box[op, 1]
        elif op >= PLUS:
            left = left_of(gene, at)
            low, high = _binary(op, constant, bounds[left, 0], bounds[left, 1], low, high)
        elif op <= POWER:
            low, high = _power(op, constant, low, high)
        else:
            low, high = _unary(op, constant, low, high)
        if not (abs(low) < _LARGEST and abs(high) < _LARGEST and math.isfinite(constant)):
            return math.inf
        low, high = min(low, high), max(low, high)
        bounds[at, 0], bounds[at, 1] = low, high
    return high - low


@compiled
def ways_of(gene: Genes, trends: Integers, bounds: Floats) -> int:
    """Whether it may rise, fall or both, as the inputs move in the ways that must raise the result.

    `bounds` is as `width_over` left it.
    """
    ways = np.zeros(length_of(gene), np.int64)
    for at in range(len(ways)):
        op, constant, left = gene[at]["op"], gene[at]["constant"], left_of(gene, at)
        if op >= 0:
            ways[at] = RISES * (trends[op] > 0) + FALLS * (trends[op] < 0)
            continue
        last, low, high = ways[at - 1], bounds[at - 1, 0], bounds[at - 1, 1]
        if op in (TIMES, OVER):
            last = _times(last, bounds[left, 0], bounds[left, 1])
            ways[at] = _times(ways[left], low, high) | (
                last if op == TIMES else _times(last, -1.0, -1.0)
            )
        elif op in (SHIFT, LOG):
            ways[at] = last
        elif op in (SIN, COS):
            ways[at] = _times(last, -1.0, 1.0)
        else:
            last = _times(last, low, high) if op <= POWER and constant % 2 == 0 else last
            ways[at] = _times(last, constant, constant) | (ways[left] if op == PLUS else 0)
    return int(ways[-1])


@compiled
def _times(ways: int, low: float, high: float) -> int:
    """The ways of a product with something from `low` to `high`."""
    reversed_ways = FALLS * (ways & RISES) + (ways & FALLS) // FALLS
    return (ways if high > 0 else 0) | (reversed_ways if low < 0 else 0)


@compiled
def _sum(low: float, high: float, one_end: float, other_end: float) -> tuple[float, float]:
    least, most = min(one_end, other_end), max(one_end, other_end)
    return (
        low + least - _CLEARANCE * (abs(low) + abs(least)),
        high + most + _CLEARANCE * (abs(high) + abs(most)),
    )


@compiled
def _binary(
    op: int, constant: float, left_low: float, left_high: float, low: float, high: float
) -> tuple[float, float]:
    if op != TIMES and op != OVER:
        return _sum(left_low, left_high, constant * low, constant * high)
    if op == OVER:
        if low < 1 / _LARGEST and high > -1 / _LARGEST:
            return _UNDEFINED
        low, high = 1 / high, 1 / low
    corners = (left_low * low, left_low * high, left_high * low, left_high * high)
    return min(corners), max(corners)


@compiled
def _unary(op: int, constant: float, low: float, high: float) -> tuple[float, float]:
    """The two ends, in either order."""
    if op == SHIFT:
        return _sum(low, high, constant, constant)
    if op == SLOPE:
        return _sum(1.0, 1.0, constant * low, constant * high)
    if op == EXP:
        return math.exp(constant * low), math.exp(constant * high)
    if op == TANH:
        return math.tanh(constant * low), math.tanh(constant * high)
    if op == LOG:
        if low < 1 / _LARGEST:
            return _UNDEFINED
        return _sum(math.log(low), math.log(high), constant, constant)
    return -1.0, 1.0


@compiled
def _power(op: int, exponent: float, low: float, high: float) -> tuple[float, float]:
    """The two ends, in either order."""
    whole = op == ROUND_POWER and exponent == math.floor(exponent)
    touches_zero = low < 1 / _LARGEST and high > -1 / _LARGEST
    # With a base of zero, an exponent near zero would make a cliff.
    if abs(exponent) > _STEEPEST_POWER or (touches_zero and exponent < 0.1):
        return _UNDEFINED
    if low < 0 and not whole:
        return _UNDEFINED
    if low < 0 < high and exponent % 2 == 0:
        return 0.0, max(-low, high) ** exponent
    return low**exponent, high**exponent
