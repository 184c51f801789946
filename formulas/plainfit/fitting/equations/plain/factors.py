"""The family of plain equations, their sizes, and the direction in which each input acts.

An equation is a weighted sum of terms, and a term is a product of factors, each of one input.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from plainfit.expression import Node, Number, add, call, hinge, multiply
from plainfit.fitting.equation import RESULT, column_symbol
from plainfit.model import Step

Interval = tuple[float, float]


class Base(IntEnum):
    INPUT = 0  # x
    EXP = 1  # exp(k x)
    CAP = 2  # min(x, k)
    SHIFT = 3  # x + k
    REST = 4  # k - x
    ABOVE = 5  # max(0, x - k)
    BELOW = 6  # max(0, k - x)
    LOG = 7  # ln(x + k)
    SATURATION = 8  # x/(x + k)


_SIZES = (1, 4, 3, 3, 3, 5, 5, 2, 5)
_POWER_SIZES = {1.0: 0, 0.5: 1}
KNEES = (Base.CAP, Base.ABOVE, Base.BELOW)
_SIGNED, _FALLING = (Base.INPUT, Base.SHIFT, Base.LOG), (Base.REST, Base.BELOW)
_EXP, _LOG = Base.EXP, Base.LOG  # an enum's member is slow to look up


class Factor(NamedTuple):
    """A base with the constant `k`, to a power. Each is fitted within its range, or has none."""

    column: int
    base: Base
    k: float = 0.0
    power: float = 1.0
    k_range: Interval = (0.0, 0.0)
    power_range: Interval = (0.0, 0.0)
    is_simple: bool = False  # the power is held at a simple value

    @property
    def fits_k(self) -> bool:
        return self.k_range[0] < self.k_range[1]

    @property
    def fits_power(self) -> bool:
        return self.power_range[0] < self.power_range[1] and not self.is_simple

    @property
    def size(self) -> int:
        shifted = self.base == _LOG and (self.fits_k or self.k != 0)
        return _SIZES[self.base] + 2 * shifted + power_size(self.power)

    def held_at(self, k: float) -> "Factor":
        return self._replace(k=k, k_range=(k, k))

    def sign_and_direction(self, accepted: Interval) -> tuple[int, int]:
        """Of its value and its slope, over the accepted range; 0 where there is more than one."""
        sign = 1
        if self.base in _SIGNED:
            root = (self.base == _LOG) - self.k
            sign = 1 if root <= accepted[0] else -1 if root >= accepted[1] else 0
        falls = self.base in _FALLING or (self.base == _EXP and self.k < 0)
        direction = -1 if falls != (self.power < 0) else 1
        return (1, direction * sign) if self.power == 2 else (sign, direction)

    def node(self, logarithm: str) -> Node:
        """Without its power."""
        x, k = column_symbol(self.column), Number(self.k)
        shifted = x + k if self.k else x
        return {
            Base.EXP: call("exp", k * x),
            Base.CAP: call("min", x, k),
            Base.REST: k - x,
            Base.ABOVE: hinge(x - k),
            Base.BELOW: hinge(k - x),
            Base.LOG: call(logarithm, shifted),
            Base.SATURATION: x / shifted,
        }.get(self.base, shifted)


Term = tuple[Factor, ...]  # the constant has no factor
Terms = tuple[Term, ...]


def with_term(terms: Terms, place: int, term: Term) -> Terms:
    return (*terms[:place], term, *terms[place + 1 :])


def power_size(power: float) -> int:
    return _POWER_SIZES.get(abs(power), 2)


def size_of(terms: Terms) -> int:
    """As written: the exponentials of a term share one exp, and its like powers one exponent."""
    total = -1
    for term in terms:
        total += 2
        seen = set[float]()
        for factor in term:
            shared = _sharing(factor)
            total += factor.size + 1 - (shared in seen) * (power_size(shared) if shared else 1)
            seen.add(shared)
    return total


def _sharing(factor: Factor) -> float:
    """The same for factors that are written under one exponent. It is 0 for exponentials."""
    return 0.0 if factor.base == _EXP else abs(factor.power)


def form_of(terms: Terms) -> frozenset[frozenset[tuple[int, int, bool, float]]]:
    """What equations share that differ only in their fitted constants."""
    return frozenset(
        frozenset((f.column, f.base, f.fits_k, f.power_range[1] or f.power) for f in term)
        for term in terms
    )


def directions(terms: Terms, weights: list[float], accepted: list[Interval]) -> dict[int, int]:
    """For each input used: 1 if the equation never falls with it, -1 if never rises, or else 0."""
    found: dict[int, int] = {}
    for term, weight in zip(terms, weights, strict=True):
        shapes = [factor.sign_and_direction(accepted[factor.column]) for factor in term]
        signs = [sign for sign, _ in shapes]
        for place, factor in enumerate(term):
            others = math.prod(signs[:place] + signs[place + 1 :])
            direction = shapes[place][1] * others * (1 if weight > 0 else -1)
            found[factor.column] = direction * (found.get(factor.column, direction) == direction)
    return found


def steps_of(terms: Terms, weights: list[float], logarithm: str) -> tuple[Step, ...]:
    """One step, which starts with a term that is added. `logarithm` is "ln" or "log10"."""
    ordered = sorted(zip(terms, weights, strict=True), key=lambda pair: pair[0])
    first = next((pair for pair in ordered if pair[1] > 0), ordered[0])
    ordered.sort(key=lambda pair: (pair is not first, not pair[0]))  # else the constant comes last
    nodes = [_term_node(*pair, logarithm) for pair in ordered]
    meaning = "Sum of the terms" if len(terms) > 1 else "A product" if terms[0] else "The mean"
    return (Step(RESULT, add(*nodes), meaning),)


def _term_node(term: Term, weight: float, logarithm: str) -> Node:
    """The weight and the factors of positive power, over the others."""
    rates = [f.k * column_symbol(f.column) for f in term if f.base == Base.EXP]
    above, below = list[Node](), list[Node]()
    for power in filter(None, dict.fromkeys(map(_sharing, term))):
        own = [factor for factor in term if _sharing(factor) == power]
        over, under = ([f.node(logarithm) for f in own if f.power == p] for p in (power, -power))
        if power == 1:
            above += over
            below += under
        else:
            base = _quotient(over, under) if over else multiply(*under)
            (above if over else below).append(call("sqrt", base) if power == 0.5 else base**power)
    return _quotient(
        [Number(weight), *above, *([call("exp", add(*rates))] if rates else [])], below
    )


def _quotient(above: list[Node], below: list[Node]) -> Node:
    return multiply(*above) / multiply(*below) if below else multiply(*above)
