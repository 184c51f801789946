"""The factors that each input's values allow, with their constants' starting values and ranges."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.equation import accepted_range
from plainfit.fitting.equations.plain.factors import KNEES, Base, Factor, Interval, Terms

_HIGHEST_POWER = 4.0
_LOWEST_POWER_OF_ZERO = 0.3  # a smaller one is nearly a step
_POWERS_OF_AN_EXCESS = (0.25, 3.0)
_KNEE_ROWS, _KNEE_SHARE = 5, 0.06  # on each side of a knee, or the root of many rows
_KNEE_QUANTILES = (0.15, 0.4, 0.6, 0.85)
_MOST_GROWTH, _MOST_EXPONENT = 6.0, 25.0  # of k x in exp(k x): over the span, and anywhere


class Shapes(NamedTuple):
    alone: list[Factor]  # to start a term
    joining: list[Factor]  # to multiply one
    in_product: Factor  # a power, or exp(k x) where the input reaches zero or has two values


class Plateau(NamedTuple):
    """The shares of the rows, and of the span, where an input has no effect."""

    column: int
    rows: float
    span: float

    @property
    def idleness(self) -> float:
        """From 0 where the input acts over half its data, to 1 where it never does."""
        return max(0, 2 * max(self.rows, self.span) - 1)

    @property
    def is_thin(self) -> bool:
        """Whether few rows vouch for a plateau over most of the span."""
        return self.span > 0.5 and self.rows < _KNEE_SHARE


class Inputs:
    """Of a target that `is_logarithm`, a power law is a sum of logarithms."""

    def __init__(self, X: Floats, is_logarithm: bool = False) -> None:
        self.rows, self.is_logarithm = len(X), is_logarithm
        self.accepted = [accepted_range(float(x.min()), float(x.max())) for x in X.T]
        self._sorted: list[list[float]] = np.sort(X.T).tolist()
        self.shapes = [_shapes(column, x, self.accepted[column]) for column, x in enumerate(X.T)]

    def plateaus(self, terms: Terms) -> Iterator[Plateau]:
        """Of each input that acts only through knees."""
        factors = [factor for term in terms for factor in term]
        kneed = {f.column for f in factors if f.base in KNEES and f.fits_k}
        for column in sorted(kneed - {f.column for f in factors if f.base not in KNEES}):
            values, knees = self._sorted[column], [f for f in factors if f.column == column]
            low = max((f.k for f in knees if f.base != Base.ABOVE), default=values[0])
            high = min((f.k for f in knees if f.base == Base.ABOVE), default=values[-1])
            rows = bisect_left(values, high) - bisect_left(values, low)
            yield Plateau(column, rows / self.rows, (high - low) / (values[-1] - values[0]))

    def line(self) -> Terms:
        return ((), *((Factor(column, Base.INPUT),) for column in range(len(self.shapes))))

    def power_law(self) -> Terms:
        powers = tuple(s.in_product for s in self.shapes if s.in_product.base == Base.INPUT)
        logarithms = ((Factor(power.column, Base.LOG),) for power in powers)
        return ((), *logarithms) if self.is_logarithm else (powers,)

    def bends(self, column: int) -> list[Factor]:
        """The input's logarithm, itself and its root, but only itself if its range is narrow."""
        (low, high), line = self.accepted[column], Factor(column, Base.INPUT)
        logarithm, root = Factor(column, Base.LOG), line._replace(power=0.5)
        return [*[logarithm] * int(0 < 2 * low < high), line, *[root] * int(0 <= 2 * low < high)]

    def classic_forms(self) -> list[Terms]:
        """A straight line, a sum of logarithms and a product, each of every input."""
        logarithms = ((), *((self.bends(column)[0],) for column in range(len(self.shapes))))
        product = (tuple(shapes.in_product for shapes in self.shapes),)
        last = self.power_law() if self.is_logarithm else product
        return list(dict.fromkeys((self.line(), logarithms, last)))


def _shapes(column: int, x: Floats, accepted: Interval) -> Shapes:
    (low, high), span, line = accepted, float(np.ptp(x)), Factor(column, Base.INPUT)
    rate = min(_MOST_GROWTH / span, _MOST_EXPONENT / float(abs(x).max()))
    growth = Factor(column, Base.EXP, k_range=(-rate, rate))
    if len(levels := np.unique(x).tolist()) == 2:  # which show no curve
        on = Factor(column, Base.ABOVE, levels[0]) if levels[0] else line
        return Shapes([line, on], [growth, on, Factor(column, Base.BELOW, levels[1])], growth)
    shift = Factor(column, Base.SHIFT, span / 2 - low, k_range=(span / 100 - low, 3 * span - low))
    rest = Factor(column, Base.REST, high + span / 2, k_range=(high + span / 100, high + 3 * span))
    # As a divisor or in a logarithm, it must not vanish for any value of a positive input.
    origin = min(low, 0)
    offset = shift._replace(k_range=(span / 100 - origin, 3 * span - origin))
    alone = [growth._replace(k=-rate / 2), growth._replace(k=rate / 3)]
    joining = [growth, shift, rest]
    lowest = -_HIGHEST_POWER if low > 0 else _LOWEST_POWER_OF_ZERO
    power = Factor(column, Base.INPUT, power_range=(lowest, _HIGHEST_POWER))
    if low >= 0:
        mean = float(x.mean())
        saturation = Factor(column, Base.SATURATION, mean / 2, k_range=(mean / 50, 10 * mean))
        alone += [saturation, *(power._replace(power=p) for p in (1, 0.5, 2, -1) if p > lowest)]
        joining += [power, saturation, offset._replace(power=-1, k=span / 2)]
    else:
        alone.append(line)
        joining.append(line)
    shifted = offset._replace(base=Base.LOG, k=span / 10 - origin)
    alone += [Factor(column, Base.LOG), shifted] if low > 0 else [shifted]
    for hinges in (knees := _knees(column, x, levels)):
        alone += hinges
        cap = power._replace(base=Base.CAP, k=hinges[0].k, k_range=hinges[0].k_range)
        joining += [*hinges, cap] if low > 0 else hinges
    if knees:
        (first, last), middle = knees[0][0].k_range, knees[len(knees) // 2][0].k
        start = levels[0] if levels[0] else first  # from zero, it is only a power
        excess = Factor(column, Base.ABOVE, start, 0.5, (start, last), _POWERS_OF_AN_EXCESS)
        joining.append(excess)
        alone += [excess, excess._replace(k=middle, power=2.0)]
        alone.append(Factor(column, Base.SHIFT, -middle, 2.0, (-last, -first)))
    return Shapes(alone, joining, power._replace(power=0.0) if low > 0 else growth)


def _knees(column: int, x: Floats, levels: list[float]) -> list[list[Factor]]:
    """Pairs of hinges, whose knots cannot move to where few rows lie beyond them."""
    ordered, beyond = (
        np.sort(x).tolist(),
        max(_KNEE_ROWS, int(min(_KNEE_SHARE * len(x), len(x) ** 0.5))),
    )
    if len(x) <= 2 * beyond + 1:
        return []
    ends = max(ordered[beyond], levels[1]), min(ordered[~beyond], levels[-2])
    starts = {min(max(ordered[int(q * len(x))], ends[0]), ends[1]) for q in _KNEE_QUANTILES}
    return [
        [Factor(column, base, k, k_range=ends) for base in (Base.ABOVE, Base.BELOW)]
        for k in (sorted(starts) if ends[0] <= ends[1] else ())
    ]
