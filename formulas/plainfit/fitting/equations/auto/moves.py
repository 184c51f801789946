"""The additions that an equation's residual asks for: new terms, and new inputs in old ones."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plainfit.expression import Floats, Mask
from plainfit.fitting.equations.auto.features import ONE, two_levels
from plainfit.fitting.equations.auto.refining import Linearised, Objective, is_level
from plainfit.fitting.equations.auto.terms import (
    OVERHEAD,
    Factor,
    Rules,
    Shape,
    Term,
    Terms,
    is_linear,
    line,
    shaped,
    weight,
)
from plainfit.fitting.equations.mars.forward import ForwardPass
from plainfit.fitting.equations.mars.knots import make_grid

_SEED = 1e-6  # a new slope starts next to nothing, on the side where it helps
_QUANTILES = (0.1, 0.37, 0.63, 0.9)
_STARTING_SLOPES = {Shape.HINGE: (1.0, -1.0), Shape.STEP: (2.0, -2.0), Shape.BELL: (0.9, 2.5)}
_SHORTLIST = 25  # of each kind of move
_HINGES = 3  # MARS's terms, with its constant
_ALIKE = 3  # shapes of one input that may join one parent
_MOST_FACTORS = 3  # of a new term, which may later gain one more
_STRIDE = 4  # so few of the points are enough to tell how much a product varies
_TINY = 1e-30


class Move(NamedTuple):
    """`term` takes the place `place`, which may be just past the end."""

    place: int
    term: Term
    column: Floats  # the weighted change in the predictions for a unit of the new slope
    length: int

    def applied(self, terms: Terms) -> Terms:
        return (*terms[: self.place], self.term, *terms[self.place + 1 :])


def _through(shape: Shape, feature: int, slope: float, zero: float) -> Factor:
    return Factor(shape, {feature: slope, ONE: -slope * zero})


def _never_negative_lines(feature: int, values: Floats) -> list[Factor]:
    """What stands for a line in a product that must keep a trend."""
    return [
        _through(Shape.HINGE, feature, 1.0, float(values.min())),
        _through(Shape.HINGE, feature, -1.0, float(values.max())),
    ]


def _starting_factors(feature: int, values: Floats, monotone: bool) -> Iterator[Factor]:
    low, high = float(values.min()), float(values.max())
    yield line(feature)
    if monotone:
        yield from _never_negative_lines(feature, values)
    if two_levels(values):
        if not monotone:
            yield from (_through(Shape.LINE, feature, 1.0, end) for end in (low, high))
        return
    for side in (1, -1):
        yield Factor(Shape.GROWTH, {feature: side * min(0.7, 5 / (high - low))})
    for place in np.unique(np.quantile(values, _QUANTILES)).tolist():
        for shape, slopes in _STARTING_SLOPES.items():
            yield from (_through(shape, feature, slope, place) for slope in slopes)


class Proposer:
    """Shortlists moves by their plain agreement with the residual."""

    def __init__(self, sample: Objective, rules: Rules) -> None:
        self.features, self.rules = sample.features, rules
        self.doubles = sample.features[1:].astype(np.float64)  # as MARS takes them
        self.factors = [
            factor
            for feature in range(1, len(self.features))
            for factor in _starting_factors(feature, self.features[feature], rules.monotone)
        ]
        # Single precision is enough for a shortlist, and twice as fast.
        self.shapes = np.array([self._values(factor) for factor in self.factors], np.float32)
        self.shapes[abs(self.shapes) < 1e-6] = 0
        self.moments = np.vstack([self.shapes[:, ::_STRIDE] ** 2, self.shapes[:, ::_STRIDE]])
        self.lengths = np.array([rules.factor_length(factor) for factor in self.factors])
        self.signs = self._weight_signs([(factor,) for factor in self.factors])
        self.grows = [factor.shape == Shape.GROWTH for factor in self.factors]
        self.trends = [
            (factor, self._values(factor))
            for feature in range(1, len(self.features))
            for factor in (
                line(feature),
                *(Factor(Shape.GROWTH, {feature: s}) for s in (0.4, -0.4)),
            )
        ]
        self.ramps = [
            (factor, self._values(factor))
            for feature in range(1, len(self.features) * rules.monotone)
            for factor in _never_negative_lines(feature, self.features[feature])
        ]
        self.grid = make_grid(self.doubles, 3, 32)

    def moves(self, fit: Linearised, may_add_term: bool) -> list[Move]:
        kinds = [self._new_slopes(fit)]
        if may_add_term:
            kinds += self._new_trends(fit), self._new_products(fit), self.hinges(fit, _HINGES)
        lines = [term[1].slopes.keys() for term in fit.terms if is_linear(term)]

        def wanted(move: Move) -> bool:
            _, (_, slopes), *others = move.term
            if is_linear(move.term):
                return slopes.keys() not in lines and self.rules.allows(move.term)
            # On its own, any shape of two values is a line.
            disguised = not others and not self.rules.two_valued.isdisjoint(slopes)
            return not disguised and self.rules.allows(move.term)

        most = max(_SHORTLIST, 3 * len(self.features))
        moves = [move for kind in kinds for move in islice(filter(wanted, kind), most)]
        if not moves:
            return moves
        rows = self.rules.rows.shape[1]
        level = is_level(np.array([move.column[:rows] for move in moves]) / fit.roots[:rows])
        return [
            move
            for move, rests in zip(moves, level.tolist(), strict=True)
            if not rests or move.place < len(fit.terms) or is_linear(move.term)
        ]

    def _values(self, factor: Factor) -> Floats:
        z = sum(slope * self.features[feature] for feature, slope in factor.slopes.items())
        return shaped(factor.shape, np.asarray(z))

    def _new_term(self, fit: Linearised, factors: Term, column: Floats) -> Move:
        term = (weight(math.copysign(_SEED, column @ fit.residual)), *factors)
        return Move(len(fit.terms), term, column, self.rules.term_length(term))

    def _new_trends(self, fit: Linearised) -> Iterator[Move]:
        for factor, values in self.trends:
            yield self._new_term(fit, (factor,), fit.roots * values)

    def hinges(self, fit: Linearised, max_terms: int) -> Iterator[Move]:
        """MARS's terms for the residual. It tries more knots, and two new factors at once."""
        roots = fit.roots.astype(np.float64)
        search = ForwardPass(
            self.doubles,
            fit.residual / roots / np.sqrt(fit.error),
            roots**2,
            self.grid,
            max_terms=max_terms,
            max_degree=2,
            end_rows=max(5, len(fit.roots) // 50),
        )
        search.run(penalty=0, min_gain=0)
        for found in search.terms[1:]:
            factors = tuple(
                _through(Shape.HINGE if side else Shape.LINE, column + 1, side or 1.0, knot)
                for column, knot, side in found
            )
            values = np.prod([self._values(factor) for factor in factors], axis=0)
            yield self._new_term(fit, factors, fit.roots * values)

    def _parents(self, fit: Linearised) -> Iterator[tuple[Term, NDArray[np.floating]]]:
        """What a new factor may join: nothing, any factor of a term, or a whole short term."""
        yield (), fit.roots
        row = 0
        for term in fit.terms:
            values = fit.values[row + 1 : row + len(term)]
            row += len(term)
            for factor, own in zip(term[1:], values, strict=True):
                yield (factor,), fit.roots * own
            if 1 < len(values) < _MOST_FACTORS:
                yield term[1:], fit.roots * values.prod(axis=0)
        # A trend rules out the product of two lines, and neither need show an effect alone.
        for factor, ramp in self.ramps:
            yield (factor,), fit.roots * ramp

    def _new_products(self, fit: Linearised) -> Iterator[Move]:
        parents, columns = zip(*self._parents(fit), strict=True)
        units = np.array(columns)
        units /= np.linalg.norm(units, axis=1, keepdims=True) + _TINY
        units[abs(units) < 1e-8] = 0
        few = np.ascontiguousarray(units[:, ::_STRIDE]) ** 2
        few /= few.sum(axis=1, keepdims=True) + _TINY
        agreement = (units * (fit.residual / math.sqrt(fit.error))) @ self.shapes.T
        squares, means = np.hsplit(few @ self.moments.T, 2)
        spread = squares - 0.98 * means**2 + 1e-4
        lengths = np.array([sum(map(self.rules.factor_length, parent)) for parent in parents])
        worth = agreement**2 / spread / (lengths[:, None] + self.lengths + 2 * OVERHEAD)
        # Most products would break a trend, and are quicker ruled out here than one by one.
        added, taken_away = self._weight_signs(parents)[:, :, None] & self.signs[:, None]
        worth *= np.where(agreement > 0, added, taken_away)
        worth[np.ix_(list(map(_has_growth, parents)), self.grows)] = 0
        taken = Counter[tuple[int, int]]()
        for place in (-worth).argsort(axis=None)[: min(np.count_nonzero(worth), 1000)].tolist():
            parent, choice = divmod(place, len(self.factors))
            factor = self.factors[choice]
            if taken[pairing := (parent, next(iter(factor.slopes)))] < _ALIKE:
                column = columns[parent] * self.shapes[choice]
                taken[pairing] += 1
                yield self._new_term(fit, (*parents[parent], factor), column)

    def _weight_signs(self, products: Sequence[Term]) -> Mask:
        """Whether the trends let each be added, and whether they let it be taken away."""
        return np.array([self.rules.weight_signs(factors) for factors in products]).T

    def _openings(self, fit: Linearised) -> Iterator[tuple[int, int, Factor, Floats]]:
        """The factors that can take another input. A term may also gain one that starts at 1."""
        row = 0
        for place, term in enumerate(fit.terms):
            for position, factor in enumerate(term):
                if factor.shape > Shape.HINGE:
                    yield place, position, factor, fit.gradients[row + position]
            if place and not _has_growth(term) and len(term) <= _MOST_FACTORS + 1:
                yield (
                    place,
                    len(term),
                    Factor(Shape.GROWTH, {}),
                    fit.gradients[row] * fit.values[row],
                )
            row += len(term)

    def _new_slopes(self, fit: Linearised) -> Iterator[Move]:
        if not (openings := list(self._openings(fit))):
            return
        gradients, features = np.array([opening[-1] for opening in openings]), self.features
        sums, squares = gradients**2 @ features.T, gradients**2 @ (features**2).T
        spread = squares - 0.98 * sums**2 / (sums[:, :1] + _TINY) + fit.ridge
        agreement = (gradients * fit.residual) @ features.T
        for index in (-(agreement**2) / spread).argsort(axis=None).tolist():
            which, feature = divmod(index, len(features))
            place, position, factor, gradient = openings[which]
            if feature != ONE and feature not in factor.slopes:
                slopes = {**factor.slopes, feature: math.copysign(_SEED, agreement[which, feature])}
                shape = factor.shape
                if feature in self.rules.two_valued and not factor.slopes:
                    shape, slopes[ONE] = Shape.HINGE if self.rules.monotone else Shape.LINE, 1.0
                term = fit.terms[place]
                term = (*term[:position], Factor(shape, slopes), *term[position + 1 :])
                length = self.rules.term_length(term) - self.rules.term_length(fit.terms[place])
                yield Move(place, term, gradient * features[feature], length)


def _has_growth(factors: Term) -> bool:
    return any(factor.shape == Shape.GROWTH for factor in factors)
