"""The family of equations: a weighted sum of products of simple shapes.

Every shape but LINE is never negative, and every shape but BELL never falls. So a term has a
trend in an input, at any values of the others, if its weight's sign agrees with each slope of that
input. `Rules` allows no other term. Rounding keeps signs, and therefore trends.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.equations.auto.features import ONE, Features


class Shape(IntEnum):
    LINE = 0  # z
    HINGE = 1  # max(0, z)
    GROWTH = 2  # exp(z), which is a power of an input whose logarithm is in z
    STEP = 3  # 1 + tanh(z)
    BELL = 4  # exp(-z^2)


class Factor(NamedTuple):
    """A shape of z, the sum of slope times feature. A line or a hinge has a single input."""

    shape: Shape
    slopes: Mapping[int, float]


# A term's first factor is its weight. The first term is the constant, which has no other.
Term = tuple[Factor, ...]
Terms = tuple[Term, ...]

LARGEST_EXPONENT = 20.0  # so that the squares of a product stay within single precision
# Rough lengths in a cell formula, which steer the search. The printed length is what is enforced.
_NUMBER_LENGTH = 6
OVERHEAD = 10  # added to every move's length, so that the shortest do not always win
_SHAPE_LENGTHS = {Shape.LINE: -3, Shape.HINGE: 1, Shape.GROWTH: 4, Shape.STEP: 11, Shape.BELL: 17}
_FORM_LENGTHS = {"plain": 0, "ln": 4, "sqrt": 6}


def shaped(shape: Shape, z: Floats) -> Floats:
    match shape:
        case Shape.LINE:
            return z
        case Shape.HINGE:
            return np.maximum(z, 0)
        case Shape.GROWTH:
            return np.asarray(np.exp(z.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT)))
        case Shape.STEP:
            return np.asarray(1 + np.tanh(z))
        case Shape.BELL:
            return np.asarray(np.exp(-np.minimum(z * z, LARGEST_EXPONENT)))


def reference_for(is_flag: bool) -> str:
    """As long a cell reference as is usual. A flag may be a test for a category."""
    return '(TRIM($B$12)="a category")' if is_flag else "$B$12"


def weight(value: float) -> Factor:
    return Factor(Shape.LINE, {ONE: value})


def line(feature: int) -> Factor:
    return Factor(Shape.LINE, {feature: 1.0, ONE: 0.0})


def is_linear(term: Term) -> bool:
    return len(term) == 2 and term[1].shape == Shape.LINE


def constants_in(terms: Terms) -> int:
    """How many numbers the printed equation has: a line's or a hinge's slope joins the weight."""
    return sum(
        1
        if is_linear(term)
        else 1 + sum(len(f.slopes) - (f.shape <= Shape.HINGE) for f in term[1:])
        for term in terms
    )


class Rules:
    """What each part costs, and what the trends and the table's standardised `rows` allow."""

    def __init__(self, features: Features, rows: Floats) -> None:
        self.features, self.rows = features, rows.astype(np.float32)
        self.two_valued = {number for number, feature in features.items() if feature.levels}
        self.trends = [0, *(feature.trend for feature in features.values())]
        self.monotone = any(self.trends)
        self.lengths = [_NUMBER_LENGTH] + [
            _NUMBER_LENGTH + 1 + len(reference_for(feature.is_flag)) + _FORM_LENGTHS[feature.form]
            for feature in features.values()
        ]  # fmt: skip

    def factor_length(self, factor: Factor) -> int:
        return _SHAPE_LENGTHS[factor.shape] + sum(map(self.lengths.__getitem__, factor.slopes))

    def term_length(self, term: Term) -> int:
        if is_linear(term):
            return self.factor_length(term[1]) - 2
        return _NUMBER_LENGTH + sum(map(self.factor_length, term[1:]))

    def length(self, terms: Terms) -> int:
        return sum(map(self.term_length, terms))

    def signs(self, term: Term) -> list[int]:
        """The sign that each of the term's slopes must keep, or 0 where it is free."""
        trends = [self.trends[feature] for factor in term[1:] for feature in factor.slopes]
        sign = any(trends) * (1 if term[0].slopes[ONE] > 0 else -1)
        return [sign, *(sign * trend for trend in trends)]

    def allows(self, term: Term) -> bool:
        return self._keeps_trends(term) and not (self.two_valued and self._bends_two_values(term))

    def _bends_two_values(self, term: Term) -> bool:
        """Two values show no curve, so such an input enters a term once, and as a line."""
        uses = [(f, shape) for shape, slopes in term for f in slopes if f in self.two_valued]
        return len(dict(uses)) < len(uses) or any(shape > Shape.HINGE for _, shape in uses)

    def _keeps_trends(self, term: Term) -> bool:
        if not self.monotone:
            return True
        added, taken_away = self.weight_signs(term[1:])
        if added and taken_away:  # it has no input with a trend
            return True
        changes_sign = not is_linear(term) and any(f.shape == Shape.LINE for f in term[1:])
        return (added if term[0].slopes[ONE] > 0 else taken_away) and not changes_sign

    def weight_signs(self, factors: Term) -> tuple[bool, bool]:
        """Whether the factors' slopes keep the trends under a positive weight, and a negative."""
        added = taken_away = True
        for shape, slopes in factors:
            for feature, slope in slopes.items():
                if trend := self.trends[feature]:
                    added &= shape != Shape.BELL and slope * trend >= 0
                    taken_away &= shape != Shape.BELL and slope * trend <= 0
        return added, taken_away
