"""Levenberg-Marquardt on every constant of an equation at once: weights, knots and exponents.

What has a value at every point is kept in single precision, which halves the time. Seven digits
are more than a long equation can earn.
"""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from plainfit.expression import Floats, Integers, Mask
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.auto.terms import (
    LARGEST_EXPONENT,
    Factor,
    Rules,
    Shape,
    Terms,
    is_linear,
)
from plainfit.fitting.equations.elementary import Singles, single_exp

_LARGEST, _ZERO, _ONE, _TWO = map(np.float32, (LARGEST_EXPONENT, 0, 1, 2))
_ON_OTHER_ROWS = 0.25  # the least share of a term's squares that lies outside its two largest
_SETTLED = 0.998  # a step that leaves more of the cost than this is the last
_FIRST_DAMPING, _LEAST_DAMPING = 2e-3, 1e-6  # less is lost in the rounding of the curvature


class Objective(NamedTuple):
    """Points to fit. The squares of `roots`, their weights, add up to 1."""

    features: Singles
    target: Singles
    roots: Singles
    exponential: bool  # the prediction is exp of the sum

    def error(self, terms: Terms) -> float:
        vector = SlopeVector(terms)
        return vector.evaluate(vector.slopes, self).error


class Evaluated(NamedTuple):
    error: float  # the mean square
    residual: Singles  # weighted
    roots: Singles  # the weighted derivative of the prediction by the sum
    values: Singles  # of each factor
    derivatives: Singles  # of each factor by its z


class Layout(NamedTuple):
    shapes: Integers  # of each factor
    term_starts: Integers  # among the factors
    factor_starts: Integers  # among the slopes
    features: Integers  # of each slope


class SlopeVector:
    """An equation's slopes as one vector."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._is_curved = np.array([len(term) > 1 and not is_linear(term) for term in terms])
        factors = [factor for term in terms for factor in term]
        self.slopes = np.array([s for factor in factors for s in factor.slopes.values()])
        self.layout = Layout(
            np.array([int(factor.shape) for factor in factors]),
            np.array([0, *map(len, terms)]).cumsum(),
            np.array([0, *(len(factor.slopes) for factor in factors)]).cumsum(),
            np.array([feature for factor in factors for feature in factor.slopes]),
        )

    def with_slopes(self, slopes: Floats) -> Terms:
        values = iter(slopes.tolist())
        return tuple(
            tuple(Factor(shape, dict(zip(old, values, strict=False))) for shape, old in term)
            for term in self.terms
        )

    def evaluate(self, slopes: Floats, sample: Objective) -> Evaluated:
        values, derivatives, terms = self._parts(slopes, sample.features)
        total, roots = terms.sum(axis=0), sample.roots
        if sample.exponential:
            total = np.exp(total.clip(-LARGEST_EXPONENT, LARGEST_EXPONENT))
            roots = roots * total
        residual = sample.roots * (sample.target - total)
        return Evaluated(float(residual @ residual), residual, roots, values, derivatives)

    def resting(self, slopes: Floats, rules: Rules) -> Mask:
        """For each term, whether it is curved, and level on all the rows but one or two."""
        return np.asarray(self._is_curved & is_level(self._parts(slopes, rules.rows)[2]))

    def shapes_of(self, terms: Mask) -> Mask:
        """For each slope, whether it is in one of these terms and is not its weight."""
        starts = self.layout.factor_starts[self.layout.term_starts]
        inner = np.repeat(terms, np.diff(starts))
        inner[starts[:-1]] = False
        return inner

    def _parts(self, slopes: Floats, features: Singles) -> tuple[Singles, Singles, Singles]:
        values, derivatives = np.empty((2, len(self.layout.shapes), features.shape[1]), np.float32)
        terms = np.ones((len(self.terms), features.shape[1]), np.float32)
        _evaluate(self.layout, slopes.astype(np.float32), features, values, derivatives, terms)
        return values, derivatives, terms


@dataclass(frozen=True)
class Linearised:
    """An equation and its derivatives on a sample, weighted."""

    terms: Terms
    error: float  # the mean square
    residual: Singles
    roots: Singles  # the derivative by the sum
    values: Singles  # of each factor, unweighted
    gradients: Singles  # the derivative by each factor's z
    jacobian: Singles
    curvature: Floats  # the Gram matrix of the Jacobian, plus the ridge
    ridge: float
    length: int  # roughly, as a cell formula


def refine(terms: Terms, sample: Objective, rules: Rules, ridge: float, steps: int) -> Linearised:
    """Lower the mean square plus `ridge` times the squared slopes, keeping the rules' signs.

    A term that rests on one or two rows is dropped, and one that would come to keeps its shape.
    """
    vector, held = SlopeVector(terms), np.zeros(len(terms), bool)
    while True:
        slopes, fit = _descended(vector, vector.shapes_of(held), sample, rules, ridge, steps)
        if not (resting := vector.resting(slopes, rules)).any():
            return fit
        if not steps or (resting & held).any():
            return refine(tuple(compress(fit.terms, ~resting)), sample, rules, ridge, steps)
        held |= resting


def _descended(
    vector: SlopeVector, held: Mask, sample: Objective, rules: Rules, ridge: float, steps: int
) -> tuple[Floats, Linearised]:
    slopes, damping, settled = vector.slopes, _FIRST_DAMPING, False
    signs = np.array([sign for term in vector.terms for sign in rules.signs(term)], dtype=float)
    now = vector.evaluate(slopes, sample)
    cost = now.error + ridge * slopes @ slopes
    jacobian = np.empty((len(slopes), len(sample.roots)), np.float32)
    for step in range(steps + 1):
        _differentiate(vector.layout, now, sample.features, jacobian)
        is_last = settled or step == steps
        # The curvature is half of a step's work, and soon changes slowly enough to serve for two.
        if is_last or step < 2 or step % 2 == 0:
            curvature = (jacobian @ jacobian.T).astype(np.float64)
            curvature.flat[:: len(slopes) + 1] += ridge
        if is_last:
            break
        descent = jacobian @ now.residual - ridge * slopes
        for _ in range(10):
            trial = _stepped(slopes, signs, held, curvature, descent, damping)
            new = vector.evaluate(trial, sample)
            if (new_cost := new.error + ridge * trial @ trial) < cost:
                break
            damping *= 4
        else:
            break
        settled = new_cost > _SETTLED * cost
        slopes, now, cost, damping = trial, new, new_cost, max(damping / 2, _LEAST_DAMPING)
    return slopes, Linearised(
        vector.with_slopes(slopes), *now, jacobian, curvature, ridge, rules.length(vector.terms)
    )


def is_level(values: Singles) -> Mask:
    """For each row of `values`, which it overwrites, whether it is level but for one or two."""
    values.sort()
    squares = (values - values[:, values.shape[1] // 2, None]).astype(np.float64) ** 2
    largest = np.sort(np.hstack([squares[:, :2], squares[:, 2:][:, -2:]]))[:, -2:].sum(axis=1)
    return np.asarray(largest >= (1 - _ON_OTHER_ROWS) * squares.sum(axis=1))


def _stepped(
    slopes: Floats, signs: Floats, held: Mask, curvature: Floats, descent: Floats, damping: float
) -> Floats:
    """One damped step. A slope that would change sign shrinks instead, and the rest adapt."""
    system, target = curvature.copy(), descent.copy()
    diagonal = system.ravel()[:: len(slopes) + 1]
    diagonal += damping * (diagonal + 0.1 * diagonal.sum() / len(slopes))
    diagonal[held] *= 1e8
    for _ in range(4):
        trial: Floats = slopes + ~held * lapack.dposv(system.T, target, lower=1)[1]
        (crossed,) = ((signs != 0) & (trial * signs <= 0)).nonzero()
        if not crossed.size:
            return trial
        diagonal[crossed] *= 1e8
        target[crossed] = -0.9 * slopes[crossed] * diagonal[crossed]
    trial[crossed] = 0.1 * slopes[crossed]
    return trial


@compiled
def _growth(z: np.float32) -> np.float32:
    return single_exp(min(max(z, -_LARGEST), _LARGEST))


@compiled
def _evaluate(
    layout: Layout,
    slopes: Singles,
    features: Singles,
    values: Singles,
    derivatives: Singles,
    terms: Singles,
) -> None:
    """Each shape has a loop of its own, so that it vectorises."""
    points = range(values.shape[1])
    for factor, shape in enumerate(layout.shapes):
        own, derivative = values[factor], derivatives[factor]
        own.fill(0)
        for index in range(layout.factor_starts[factor], layout.factor_starts[factor + 1]):
            slope, feature = slopes[index], features[layout.features[index]]
            for point in points:
                own[point] += slope * feature[point]
        if shape == Shape.LINE.value:
            derivative.fill(1)
        elif shape == Shape.HINGE.value:
            for point in points:
                own[point], derivative[point] = max(own[point], _ZERO), own[point] > 0
        elif shape == Shape.GROWTH.value:
            for point in points:
                own[point] = derivative[point] = _growth(own[point])
        elif shape == Shape.STEP.value:
            for point in points:
                value = _TWO / (_ONE + _growth(-_TWO * own[point]))
                own[point], derivative[point] = value, value * (_TWO - value)
        else:
            for point in points:
                value = _growth(-own[point] * own[point])
                own[point], derivative[point] = value, -_TWO * own[point] * value
    for term in range(len(terms)):
        _multiply(terms[term], values, layout.term_starts[term], layout.term_starts[term + 1], -1)


@compiled
def _multiply(product: Singles, values: Singles, first: int, end: int, spared: int) -> None:
    for factor in range(first, end):
        value = values[factor]
        for point in range(len(product) if factor != spared else 0):
            product[point] *= value[point]


@compiled
def _differentiate(layout: Layout, now: Evaluated, features: Singles, jacobian: Singles) -> None:
    """Fill `jacobian`, and overwrite each factor's derivative with the weighted prediction's."""
    for term in range(len(layout.term_starts) - 1):
        first, end = layout.term_starts[term], layout.term_starts[term + 1]
        for factor in range(first, end):
            gradient, roots = now.derivatives[factor], now.roots
            for point in range(len(roots)):
                gradient[point] *= roots[point]
            _multiply(gradient, now.values, first, end, factor)
            for index in range(layout.factor_starts[factor], layout.factor_starts[factor + 1]):
                row, feature = jacobian[index], features[layout.features[index]]
                for point in range(len(roots)):
                    row[point] = gradient[point] * feature[point]
