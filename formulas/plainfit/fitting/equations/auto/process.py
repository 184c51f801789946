"""A Gaussian process that also learns a Box-Cox power of each input.

scikit-learn's cannot learn the powers, and is too slow to tune in every fold of every fit.
"""

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.spatial.distance import cdist

from plainfit.expression import Floats, Integers
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.covariance import Covariance, inverse_root

_BLOCK_ROWS, _TUNING_ROWS = 220, 660
# Tuning stops when so many steps gain less log likelihood than this: more only fit the noise.
_STEPS, _WORTH_STEPS, _EVALUATIONS = 3, 2.0, 30
_POINTS_AT_ONCE = 128
_LENGTHS, _POWERS = 1.0, 0.3  # the deviations of their priors
_LOCAL = 0.6  # the share of a site's effect that only its like rows have in common
_MANY_SITES = 7  # with fewer, that cannot be told from what the inputs do at every site
# For the log of each scalar field of Covariance: the prior's mean and deviation, and the bounds.
_SIZES = np.array(
    [
        (0.7, 0.7, -2, 3),  # roughness
        (-1.0, 2.0, -12, 6),  # smooth
        (-2.0, 3.0, -14, 6),  # rough
        (0.2, 2.0, -10, 6),  # linear
        (-3.0, 2.0, -14, 3),  # additive
        (-2.5, 4.0, -14, 1),  # noise
        (-1.5, 1.5, -14, 2),  # grouped
    ]
)


class Warp:
    """Logarithms of the inputs, from an origin below the data where they are not all positive."""

    def __init__(self, X: Floats) -> None:
        low = X.min(axis=0)
        self.origin = np.where(low > 0, 0, low - 0.25 * np.ptp(X, axis=0))
        self._floor = (low - self.origin) / 4
        self._unit = np.exp(np.log(X - self.origin).mean(axis=0))
        self.rows = self.logs(X)

    def logs(self, X: Floats) -> Floats:
        return np.asarray(np.log(np.maximum(X - self.origin, self._floor) / self._unit))

    def inputs(self, logs: Floats) -> Floats:
        return np.asarray(np.exp(logs) * self._unit + self.origin)

    def standardised(self, logs: Floats, powers: Floats) -> Floats:
        powers = np.where(abs(powers) < 1e-4, 1e-4, powers)
        rows = np.expm1(self.rows * powers) / powers
        return np.asarray((np.expm1(logs * powers) / powers - rows.mean(axis=0)) / rows.std(axis=0))

    def likeness(self, groups: Integers | None, rows: Integers | slice) -> Floats | float:
        """A site shifts its rows' targets partly as one, and partly as their inputs are alike."""
        if groups is None:
            return 0.0
        points, own = self.rows[rows] / self.rows.std(axis=0), groups[rows]
        local = _LOCAL * (len(np.unique(groups)) >= _MANY_SITES)
        nearness = np.exp(-cdist(points, points, "sqeuclidean") / points.shape[1])
        return np.asarray((own[:, None] == own) * (1 - local + local * nearness))


class Process:
    """`left_out` predicts each row from the other groups. `evidence` is the log likelihood of y."""

    def __init__(self, warp: Warp, rows: Rows, power: float, rng: np.random.Generator) -> None:
        _, y, weights, groups = rows
        self.warp, self._centre, self._spread = warp, float(y.mean()), float(y.std())
        y = (y - self._centre) / self._spread
        self.covariance, self.powers = _tuned(warp, rows._replace(y=y), power, rng)
        self.rows = warp.standardised(warp.rows, self.powers)
        self._root, half_log_determinant = inverse_root(
            self.covariance.between(self.rows, self.rows)
            + self.covariance.grouped * warp.likeness(groups, slice(None)),
            self.covariance.noise / weights,
        )
        self._dual = self._root.T @ (self._root @ y)
        self._trend_weights = self._dual @ self.covariance.trends(self.rows)
        errors = self._left_out_errors(groups)
        self.left_out = self._centre + self._spread * (y - errors)
        self.evidence = -half_log_determinant - y @ self._dual / 2 - len(y) * np.log(self._spread)

    def _left_out_errors(self, groups: Integers | None) -> Floats:
        """Rasmussen and Williams, Eq. 5.12, and its form for blocks of rows."""
        errors: Floats = self._dual / (self._root**2).sum(axis=0)
        for group in () if groups is None else np.unique(groups):
            own = groups == group
            columns = self._root[:, own]
            errors[own] = np.linalg.solve(columns.T @ columns, self._dual[own])
        return errors

    def _pieces(self, X: Floats) -> list[Floats]:
        points = self.warp.standardised(self.warp.logs(X), self.powers)
        return np.array_split(points, len(X) // _POINTS_AT_ONCE + 1)

    def predict(self, X: Floats) -> Floats:
        own = self.covariance
        means = [
            own.surfaces(part, self.rows) @ self._dual + own.trends(part) @ self._trend_weights
            for part in self._pieces(X)
        ]
        return self._centre + self._spread * np.concatenate(means)


def _tuned(
    warp: Warp, table: Rows, power: float, rng: np.random.Generator
) -> tuple[Covariance, Floats]:
    """The most probable covariance and powers. The priors keep a small table from overfitting."""
    inputs, (_, y, weights, groups) = len(warp.origin), table
    blocks = _blocks(warp.standardised(warp.rows, np.ones(inputs)), rng)
    likenesses = [warp.likeness(groups, rows) for rows in blocks]
    inverse_lengths = [(-1.1 - np.log(inputs) / 2, _LENGTHS, -7, 3)] * inputs
    powers = [(1 if origin else power, _POWERS, -1, 2.5) for origin in warp.origin]
    prior = np.vstack([inverse_lengths, _SIZES, powers])
    usual, deviations = prior[:, 0], prior[:, 1]

    def unpacked(vector: Floats) -> tuple[Covariance, Floats]:
        return Covariance(np.exp(vector[:inputs]), *np.exp(vector[inputs:-inputs])), vector[
            -inputs:
        ]

    def cost(vector: Floats) -> tuple[float, Floats]:
        covariance, powers = unpacked(vector)
        points = warp.standardised(warp.rows, powers)
        by_power = (warp.standardised(warp.rows, powers + 1e-3) - points) / 1e-3
        gradient = (vector - usual) / deviations**2
        total = gradient @ (vector - usual) / 2
        for rows, own in zip(blocks, likenesses, strict=True):
            part, by_fields, by_inputs = covariance.cost(points[rows], y[rows], weights[rows], own)
            total += part
            gradient += np.append(by_fields, (by_inputs * by_power[rows]).sum(axis=0))
        return total, gradient

    costs = list[float]()

    def stop_if_slow(intermediate_result: OptimizeResult) -> None:
        costs.append(intermediate_result.fun)
        if len(costs) > _STEPS and costs[~_STEPS] - costs[-1] < _WORTH_STEPS:
            raise StopIteration

    found = minimize(
        cost,
        usual,
        jac=True,
        method="L-BFGS-B",
        bounds=prior[:, 2:],
        callback=stop_if_slow,
        options={"maxfun": _EVALUATIONS},
    )
    return unpacked(found.x)


def _blocks(points: Floats, rng: np.random.Generator) -> list[Integers]:
    """A few sets of neighbouring rows, tuned as if independent: the cost is cubic in a set."""
    pending, blocks = [np.arange(len(points))], []
    while pending:
        rows = pending.pop()
        if len(rows) <= _BLOCK_ROWS:
            blocks.append(rows)
        else:
            along = points[rows] @ rng.normal(size=points.shape[1])
            pending += np.array_split(rows[along.argsort()], 2)
    return [blocks[index] for index in rng.permutation(len(blocks))][
        : _TUNING_ROWS // len(blocks[0])
    ]
