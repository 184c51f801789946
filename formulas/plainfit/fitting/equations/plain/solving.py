"""Fits an equation's constants by variable projection (Kaufman), with Marquardt's damping."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.elementary import quick_exp, quick_log
from plainfit.fitting.equations.plain.factors import Base, Factor, Terms, size_of
from plainfit.fitting.equations.plain.objective import LOG_OF_ZERO, Objective

_INDEPENDENT = 1e-22  # of a column's sum of squares: less is only rounding
_SETTLED = 2e-4


@dataclass(frozen=True, eq=False)
class Solved:
    """The weighted derivatives by the weights, then the other constants, are basis.T @ triangle."""

    terms: Terms
    weights: Floats
    loss: float
    values: Floats  # of each term, without its weight
    basis: Floats  # orthonormal rows, and then the residual
    triangle: Floats
    roots: Floats  # of the rows' weights

    @cached_property
    def size(self) -> int:
        return size_of(self.terms)

    @cached_property
    def inverse(self) -> Floats:
        """Of the triangle."""
        return np.asarray(lapack.dtrtri(self.triangle)[0])

    @cached_property
    def covariance(self) -> Floats:
        """Of the constants, for a loss of 1."""
        return np.asarray(self.inverse @ self.inverse.T)

    @cached_property
    def places(self) -> list[tuple[int, int, bool]]:
        """For each constant after the weights: its term, its factor, and whether it is a power."""
        return [
            (t, f, is_power)
            for t, term in enumerate(self.terms)
            for f, factor in enumerate(term)
            for is_power, fitted in ((False, factor.fits_k), (True, factor.fits_power))
            if fitted
        ]


def solve(terms: Terms, objective: Objective, steps: int = 12) -> Solved | None:
    """None if a term overflows, or only repeats the others."""
    layout, numbers = _packed(terms)
    count = len(terms) + int(layout[:, 3:].sum())
    values = np.empty((len(terms), len(objective.target)))
    basis, triangle = np.empty((count + 1, values.shape[1])), np.zeros((count + 1, count + 1))
    weights = np.empty(len(terms))
    loss = _descend(layout, numbers, objective, steps, values, basis, triangle, weights)
    if not loss < np.inf:
        return None
    found = iter(numbers[:, :2].tolist())
    terms = tuple(
        tuple(Factor._make((*f[:2], *next(found), *f[4:])) for f in term) for term in terms
    )
    return Solved(terms, weights, loss, values, basis, triangle[:-1, :-1], objective.roots)


def term_values(terms: Terms, objective: Objective) -> Floats:
    layout, numbers = _packed(terms)
    layout[:, 3:] = 0
    values = np.empty((len(terms), len(objective.target)))
    _evaluate(layout, numbers, objective, values, values)
    return values


def _packed(terms: Terms) -> tuple[Integers, Floats]:
    layout = [(t, f.column, f.base, f.fits_k, f.fits_power) for t, s in enumerate(terms) for f in s]
    numbers = [(f.k, f.power, *f.k_range, *f.power_range) for term in terms for f in term]
    return np.array(layout, np.int64).reshape(-1, 5), np.array(numbers, float).reshape(-1, 6)


@compiled
def _apply(
    base: int, k: float, power: float, x: Floats, logs: Floats, parts: Floats, slopes: Floats
) -> None:
    """Multiply a factor into a term, whose `parts` are a product and an exponent.

    `slopes` gets the derivatives of the factor's logarithm by k and by the power.
    """
    product, exponent, by_k, by_power = parts[0], parts[1], slopes[0], slopes[1]
    if base == Base.EXP.value:
        for row in range(len(x)):
            exponent[row] += k * x[row]
            by_k[row] = x[row]
    elif base == Base.INPUT.value and power == 1:
        for row in range(len(x)):
            product[row] *= x[row]
            by_power[row] = logs[row]
    elif base == Base.INPUT.value or base == Base.CAP.value:
        cap = np.log(k) if base == Base.CAP.value else np.inf
        for row in range(len(x)):
            by_k[row], by_power[row] = power / k if logs[row] > cap else 0.0, min(logs[row], cap)
            exponent[row] += power * by_power[row]
    elif base == Base.LOG.value:
        for row in range(len(x)):
            value = quick_log(x[row] + k) if k else logs[row]
            product[row] *= value
            by_k[row] = 1 / ((x[row] + k) * value) if value else 0.0
    elif base == Base.SATURATION.value:
        for row in range(len(x)):
            by_k[row] = -1 / (x[row] + k)
            product[row] *= -x[row] * by_k[row]
    else:
        falls = base == Base.REST.value or base == Base.BELOW.value
        is_shift = base == Base.SHIFT.value
        by_x, slope = -1.0 if falls else 1.0, -1.0 if base == Base.ABOVE.value else 1.0
        least, is_whole = -np.inf if is_shift else 0.0, power == 1 or power == 2
        for row in range(len(x)):
            value = max(by_x * x[row] + slope * k, least)
            by_k[row] = power * slope / value if value else 0.0
            by_power[row] = quick_log(value) if value > 0 else LOG_OF_ZERO
            product[row] *= value if power == 1 else value * value if power == 2 else 1.0
            exponent[row] += 0.0 if is_whole else power * by_power[row]


@compiled
def _evaluate(
    layout: Integers, numbers: Floats, objective: Objective, values: Floats, columns: Floats
) -> None:
    """Fill `values`, and `columns` with them and then their derivatives by each other constant."""
    rows = values.shape[1]
    parts, slopes, at, filled = np.empty((2, rows)), np.empty((2, rows)), 0, len(values)
    for term in range(len(values)):
        parts[0].fill(1.0)
        parts[1].fill(0.0)
        first = filled
        while at < len(layout) and layout[at, 0] == term:
            x, logs = objective.columns[layout[at, 1]], objective.logs[layout[at, 1]]
            _apply(layout[at, 2], numbers[at, 0], numbers[at, 1], x, logs, parts, slopes)
            for which in range(2):
                if layout[at, 3 + which]:
                    _copy(slopes[which], columns[filled])
                    filled += 1
            at += 1
        own, product, exponent = values[term], parts[0], parts[1]
        for row in range(rows):
            own[row] = product[row] * quick_exp(exponent[row])
        _copy(own, columns[term])
        for column in range(first, filled):
            _multiply(columns[column], own)


@compiled
def _copy(source: Floats, target: Floats) -> None:
    for row in range(len(target)):
        target[row] = source[row]


@compiled
def _multiply(target: Floats, factor: Floats) -> None:
    for row in range(len(target)):
        target[row] *= factor[row]


@compiled
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for row in range(len(a)):
        total += a[row] * b[row]
    return total


@compiled
def _orthonormalise(basis: Floats, triangle: Floats, terms: int) -> float:
    """Gram-Schmidt, with the target last. Gives the loss that the terms alone leave."""
    last = len(basis) - 1
    for column in range(last + 1):
        own = basis[column]
        whole = dot(own, own)
        for other in range(column):
            vector = basis[other]
            share = triangle[other, column] = dot(vector, own)
            for row in range(len(own) if column < last or other < terms else 0):
                own[row] -= share * vector[row]
        left = dot(own, own)
        if column == last:
            return left
        independent = left > _INDEPENDENT * whole
        if not (whole < 1e250 and (independent or column >= terms)):
            break
        triangle[column, column] = np.sqrt(left if independent else _INDEPENDENT * whole + 1e-200)
        scale = independent / triangle[column, column]
        for row in range(len(own)):
            own[row] *= scale
    return np.inf


@compiled
def _back_substitute(triangle: Floats, loadings: Floats, solution: Floats) -> None:
    for at in range(len(solution) - 1, -1, -1):
        left = loadings[at]
        for later in range(at + 1, len(solution)):
            left -= triangle[at, later] * solution[later]
        solution[at] = left / triangle[at, at]


@compiled
def _linearise(
    layout: Integers,
    numbers: Floats,
    objective: Objective,
    values: Floats,
    basis: Floats,
    triangle: Floats,
    weights: Floats,
) -> float:
    _evaluate(layout, numbers, objective, values, basis)
    _copy(objective.target, basis[-1])
    for column in range(len(basis)):
        _multiply(basis[column], objective.roots)
    loss, column = _orthonormalise(basis, triangle, len(values)), len(values)
    _back_substitute(triangle, triangle[:, -1], weights)
    for at in range(len(layout)):
        for _ in range(layout[at, 3] + layout[at, 4]):
            for above in range(column + 1):
                triangle[above, column] *= weights[layout[at, 0]] or 1.0
            column += 1
    return loss


@compiled
def _damped_step(triangle: Floats, terms: int, damping: Floats) -> Floats:
    """For the constants other than the weights, by Gaussian elimination."""
    count = len(damping)
    system, step = np.zeros((count, count + 1)), np.empty(count)
    for a in range(count):
        for b in range(count + 1):
            for row in range(terms, terms + min(a, b) + 1):
                system[a, b] += triangle[row, terms + a] * triangle[row, terms + b]
        system[a, a] = system[a, a] * (1 + damping[a]) + 1e-200
    for a in range(count):
        for b in range(a + 1, count):
            share = system[b, a] / system[a, a]
            for c in range(a, count + 1):
                system[b, c] -= share * system[a, c]
    _back_substitute(system, system[:, count], step)
    return step


@compiled
def _stepped(
    layout: Integers, numbers: Floats, triangle: Floats, terms: int, damping: float
) -> Floats:
    """A constant that is at the end of its range and would leave it stays, and the rest adapt."""
    dampings, moved = np.full(len(triangle) - 1 - terms, damping), numbers.copy()
    for _ in range(2):
        step, index = _damped_step(triangle, terms, dampings), 0
        for at in range(len(layout)):
            for which in range(2):
                if layout[at, 3 + which]:
                    low, high = numbers[at, 2 + 2 * which], numbers[at, 3 + 2 * which]
                    moved[at, which] = min(max(numbers[at, which] + step[index], low), high)
                    dampings[index] += 1e9 * (moved[at, which] == numbers[at, which])
                    index += 1
    return moved


@compiled
def _descend(
    layout: Integers,
    numbers: Floats,
    objective: Objective,
    steps: int,
    values: Floats,
    basis: Floats,
    triangle: Floats,
    weights: Floats,
) -> float:
    """Move `numbers` to lower the loss, and fill the last four arrays for where they end."""
    loss = _linearise(layout, numbers, objective, values, basis, triangle, weights)
    accepted, damping, stale = triangle.copy(), 1e-3, False
    for _ in range(steps if len(basis) > len(values) + 1 and loss < np.inf else 0):
        moved = _stepped(layout, numbers, accepted, len(values), damping)
        new = _linearise(layout, moved, objective, values, basis, triangle, weights)
        stale = not new < loss
        settled = abs(new - loss) <= _SETTLED * loss or damping > 10
        damping = max(10 * damping, 0.03) if stale else damping / 8
        if not stale:
            loss, accepted = new, triangle.copy()
            for at in range(len(numbers)):
                numbers[at, 0], numbers[at, 1] = moved[at, 0], moved[at, 1]
        if settled:
            break
    if stale:
        _linearise(layout, numbers, objective, values, basis, triangle, weights)
    return loss
