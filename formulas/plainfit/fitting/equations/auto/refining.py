"""Levenberg-Marquardt on every constant of an equation at once: weights, knots and exponents."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.auto.terms import Factor, Rules, Shape, Terms, shaped


@dataclass(frozen=True)
class Objective:
    """Points to fit. The squares of `roots`, their weights, add up to 1."""

    features: Floats
    target: Floats
    roots: Floats
    exponential: bool  # the prediction is exp of the sum

    def miss(self, total: Floats) -> tuple[Floats, Floats]:
        """The weighted residual of a sum, and the weighted derivative of the prediction by it."""
        if not self.exponential:
            return self.roots * (self.target - total), self.roots
        predictions = shaped(Shape.GROWTH, total)
        return self.roots * (self.target - predictions), self.roots * predictions

    def error(self, terms: Terms) -> float:
        vector = SlopeVector(terms)
        residual, _ = self.miss(vector.evaluate(vector.slopes, self.features)[2])
        return float(residual @ residual)


class SlopeVector:
    """An equation's slopes as one vector. Factors are stored by shape, to be computed together."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        factors = [factor for term in terms for factor in term]
        shapes = np.array([factor.shape for factor in factors])
        self.rows = shapes.argsort(kind="stable").argsort()
        self.shapes = np.sort(shapes)
        self.shape_starts = self.shapes.searchsorted(np.arange(len(Shape) + 1)).tolist()
        self.term_starts = np.cumsum([0, *map(len, terms)])
        self.slope_rows = self.rows.repeat([len(factor.slopes) for factor in factors])
        self.slope_features = np.array([f for factor in factors for f in factor.slopes])
        self.slopes = np.array([s for factor in factors for s in factor.slopes.values()])

    def with_slopes(self, slopes: Floats) -> Terms:
        values = iter(slopes.tolist())
        return tuple(
            tuple(Factor(shape, {f: next(values) for f in old}) for shape, old in term)
            for term in self.terms
        )

    def evaluate(self, slopes: Floats, features: Floats) -> tuple[Floats, Floats, Floats]:
        """Each factor's z and value, and the sum of the terms."""
        table = np.zeros((len(self.rows), len(features)))
        table[self.slope_rows, self.slope_features] = slopes
        z = table @ features
        values = np.empty_like(z)
        for shape in Shape:
            rows = slice(*self.shape_starts[shape : shape + 2])
            values[rows] = shaped(shape, z[rows])
        total = np.zeros(features.shape[1])
        _add_products(values, self.rows, self.term_starts, total)
        return z, values, total


@dataclass(frozen=True)
class Linearised:
    """An equation and its derivatives on a sample, weighted. Rows follow the terms' own order."""

    terms: Terms
    error: float  # the mean square
    residual: Floats
    roots: Floats  # the derivative by the sum
    values: Floats  # of each factor, unweighted
    gradients: Floats  # the derivative by each factor's z
    jacobian: Floats
    curvature: Floats  # the Gram matrix of the Jacobian, plus the ridge
    ridge: float


def refine(terms: Terms, sample: Objective, rules: Rules, ridge: float, steps: int) -> Linearised:
    """Lower the mean square plus `ridge` times the squared slopes, keeping the rules' signs.

    A term that comes to rest on one or two rows is dropped.
    """
    fit = _descended(terms, sample, rules, ridge, steps)
    live = tuple(term for term in fit.terms if not rules.is_dead(term))
    return fit if len(live) == len(terms) else refine(live, sample, rules, ridge, steps)


def _descended(
    terms: Terms, sample: Objective, rules: Rules, ridge: float, steps: int
) -> Linearised:
    vector = SlopeVector(terms)
    slopes, damping, idle = vector.slopes, 5e-4, 0
    signs = np.array([sign for term in terms for sign in rules.signs(term)], dtype=float)
    z, values, total = vector.evaluate(slopes, sample.features)
    residual, roots = sample.miss(total)
    cost = residual @ residual + ridge * slopes @ slopes
    jacobian = np.empty((len(slopes), len(residual)))
    for step in range(steps + 1):
        _differentiate(
            z, values, vector.shapes, vector.rows, vector.term_starts, roots,
            vector.slope_rows, vector.slope_features, sample.features, jacobian,
        )  # fmt: skip
        curvature = jacobian @ jacobian.T
        curvature.flat[:: len(slopes) + 1] += ridge
        if idle == 2 or step == steps:
            break
        descent = jacobian @ residual - ridge * slopes
        for _ in range(8):
            trial = _stepped(slopes, signs, curvature, descent, damping)
            new_z, new_values, total = vector.evaluate(trial, sample.features)
            new_residual, new_roots = sample.miss(total)
            if (new_cost := new_residual @ new_residual + ridge * trial @ trial) < cost:
                break
            damping *= 8
        else:
            break
        idle, damping = (idle + 1 if new_cost > 0.997 * cost else 0), damping / 4
        slopes, z, values, cost = trial, new_z, new_values, new_cost
        residual, roots = new_residual, new_roots
    return Linearised(
        vector.with_slopes(slopes), float(residual @ residual), residual, roots,
        values[vector.rows], z[vector.rows], jacobian, curvature, ridge,
    )  # fmt: skip


def _stepped(
    slopes: Floats, signs: Floats, curvature: Floats, descent: Floats, damping: float
) -> Floats:
    """One damped step. A slope that would change sign shrinks instead, and the rest adapt."""
    system, target = curvature.copy(), descent.copy()
    diagonal = system.ravel()[:: len(slopes) + 1]
    diagonal += damping * (diagonal + 0.1 * diagonal.mean())
    for _ in range(4):
        trial: Floats = slopes + lapack.dposv(system, target)[1]
        crossed = np.flatnonzero((signs != 0) & (trial * signs <= 0))
        if not crossed.size:
            return trial
        diagonal[crossed] *= 1e8
        target[crossed] = -0.9 * slopes[crossed] * diagonal[crossed]
    trial[crossed] = 0.1 * slopes[crossed]
    return trial


@compiled
def _add_products(values: Floats, rows: Integers, term_starts: Integers, total: Floats) -> None:
    product = np.empty(len(total))
    for term in range(len(term_starts) - 1):
        for point in range(len(total)):
            product[point] = 1.0
        for factor in range(term_starts[term], term_starts[term + 1]):
            value = values[rows[factor]]
            for point in range(len(total)):
                product[point] *= value[point]
        for point in range(len(total)):
            total[point] += product[point]


@compiled
def _differentiate(
    z: Floats,
    values: Floats,
    shapes: Integers,
    rows: Integers,
    term_starts: Integers,
    roots: Floats,
    slope_rows: Integers,
    slope_features: Integers,
    features: Floats,
    jacobian: Floats,
) -> None:
    """Fill `jacobian`, and overwrite each z with the weighted derivative of the sum by it."""
    for term in range(len(term_starts) - 1):
        for factor in range(term_starts[term], term_starts[term + 1]):
            gradient, own, shape = z[rows[factor]], values[rows[factor]], shapes[rows[factor]]
            for point in range(len(roots)):
                if shape == Shape.LINE:
                    slope = 1.0
                elif shape == Shape.HINGE:
                    slope = 1.0 if own[point] > 0 else 0.0
                elif shape == Shape.GROWTH:
                    slope = own[point]
                elif shape == Shape.STEP:
                    slope = own[point] * (2 - own[point])
                else:
                    slope = -2 * gradient[point] * own[point]
                gradient[point] = slope * roots[point]
            for other in range(term_starts[term], term_starts[term + 1]):
                value = values[rows[other]]
                for point in range(len(roots) if other != factor else 0):
                    gradient[point] *= value[point]
    for index in range(len(jacobian)):
        gradient, feature = z[slope_rows[index]], features[slope_features[index]]
        for point in range(len(roots)):
            jacobian[index, point] = gradient[point] * feature[point]
