"""The accurate but unprintable model that the equation copies, and the points where it is asked.

Copying a smooth model at many points cannot chase the noise in a few rows, and it pins the
equation down between the rows and beyond them.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from scipy.special import expit

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import accepted_range
from plainfit.fitting.equations.auto.members import Member
from plainfit.fitting.equations.auto.process import Process, Warp

_NEIGHBOURS, _POINTS = 8, 1200
_SPREADING = 0.03  # a ridge on the shares of the blend
# What tuning on the rows left out flatters the process by: in log RMSE times rows, for each input
_OPTIMISM = 0.25
_MIXED = (0.02, 0.3)  # the weight of points that mix the rows' inputs, without and with groups
_ACROSS, _PAST = 0.03, 0.02  # the weights of points across the ranges and past them
_DOUBT = 6.0  # the members' variance, over the error, that halves a point's weight
_LEAST_SHARE, _AS_GOOD = 0.08, 1.15
_CLEAR_EVIDENCE = 2.0  # in log likelihood


class Surrogate:
    """A process of the target, averaged with one of its logarithm where it is positive.

    `blend` adds other models to it. `errors` are those on each row, or each group, left out, and
    `error` is their mean square. Every column must vary.
    """

    def __init__(self, rows: Rows, rng: np.random.Generator) -> None:
        X, y, weights, _ = self.rows = rows
        self._plain = self._leader = Process(Warp(X), rows, 0.7, rng)
        self._logged, self._log_share, self._bias = None, 0.0, 1.0
        left_out, evidence = self._plain.left_out, self._plain.evidence
        if y.min() > 0 and y.max() > 1.01 * y.min():
            self._logged = Process(self._plain.warp, rows._replace(y=np.log(y)), 0.3, rng)
            logged = self._raised(self._logged.left_out)
            self._bias = float(weights @ y / (weights @ logged))  # exp of a mean log falls short
            errors = [self._mean_square(guess) for guess in (left_out, self._bias * logged)]
            self._log_share = expit(4 * np.log(errors[0] / errors[1]))
            left_out = left_out + self._log_share * (self._bias * logged - left_out)
            if self._logged.evidence - np.log(y).sum() > evidence + _CLEAR_EVIDENCE:
                self._leader = self._logged
        self._mean = float(np.average(y, weights=weights))
        self._signal = self._probability_of_signal()
        self.errors = y - self._mean - self._signal * (left_out - self._mean)
        self.error = self._mean_square(y - self.errors)
        self.members = [Member(self._process_answers, self.errors)]
        self._shares, self._floor = np.ones(1), -np.inf

    def blend(self, members: Sequence[Member], floor: float) -> None:
        """Average in the models that help on rows left out (Breiman's stacking), above `floor`."""
        X, y, weights, _ = self.rows
        self.members, self._floor = [*self.members, *members], floor
        errors = np.array([member.errors for member in self.members])
        errors = np.minimum(errors, y - self._floor)
        errors[0] *= np.exp(_OPTIMISM * X.shape[1] / len(y))
        products = (errors * weights) @ errors.T / (len(y) * self.error)
        products += np.diag(_SPREADING * products.diagonal() + 1e-14)
        root = np.linalg.cholesky(products)
        shares = nnls(root.T, np.linalg.solve(root, np.ones(len(errors))))[0]
        shares[shares < _LEAST_SHARE * shares.sum()] = 0
        # A law as good as any model stands alone, or its copy would gain terms from their noise.
        if self.members[-1].is_law and products[-1, -1] < _AS_GOOD * products.diagonal().min():
            shares = np.eye(len(shares))[-1]
        self._shares = shares / shares.sum()
        self.errors = self._shares @ errors
        self.error = self._mean_square(y - self.errors)

    @property
    def multiplicative(self) -> bool:
        return self._leader is self._logged

    @property
    def powers(self) -> Floats:
        return self._leader.powers

    def _mean_square(self, guesses: Floats) -> float:
        squares = np.average((guesses - self.rows.y) ** 2, weights=self.rows.weights)
        return float(squares + 1e-16 * self.rows.y.var())

    def _raised(self, logs: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(logs, np.log(3 * self.rows.y.max()))))

    def _probability_of_signal(self) -> float:
        """Tuning finds some pattern in any noise, so the process must clearly beat a constant."""
        X, y, weights, _ = self.rows
        seen = np.log(y) if self.multiplicative else y
        variance = weights @ (seen - np.average(seen, weights=weights)) ** 2 / len(y)
        constant = (np.log(weights).sum() - len(y) * (np.log(variance) + 1) - np.log(len(y))) / 2
        # About the most that noise gained in 19 of 20 simulated tables
        chance = (3 + 0.45 * X.shape[1]) * min(1, len(y) / 30)
        return float(expit(1.5 * (self._leader.evidence - constant - chance)))

    def predict(self, X: Floats) -> Floats:
        return self._answers(X)[0]

    def _answers(self, X: Floats) -> tuple[Floats, Floats]:
        """The blend's, and the variance of its members' about them."""
        used = np.flatnonzero(self._shares)
        answers = np.array([self.members[index].predict(X) for index in used]).clip(self._floor)
        mean = self._shares[used] @ answers
        return mean, self._shares[used] @ (answers - mean) ** 2

    def _process_answers(self, X: Floats) -> Floats:
        values = self._plain.predict(X)
        if self._logged:
            values += self._log_share * (
                self._bias * self._raised(self._logged.predict(X)) - values
            )
        return self._mean + self._signal * (values - self._mean)

    def synthetic(self, rng: np.random.Generator) -> Rows:
        """Answers among the rows, across the accepted ranges and past them."""
        X, count = self.rows.X, _POINTS
        low, high = np.array([accepted_range(column.min(), column.max()) for column in X.T]).T
        parts = (
            (self._among_rows(count, rng).clip(low, high), 1.0),
            (rng.uniform(low, high, (count // 8, len(low))), _ACROSS),
            (rng.permuted(X[rng.integers(len(X), size=count // 6)], axis=0), self._mixed_weight),
            (_past_the_ends(X, count // 6, rng).clip(np.where(low >= 0, low / 2, -np.inf)), _PAST),
        )
        points = np.vstack([part for part, _ in parts])
        for column, values in zip(points.T, X.T, strict=True):
            if len(levels := np.unique(values)) == 2:
                column[:] = levels[(column > levels.mean()).astype(int)]
        weights = np.concatenate([np.full(len(part), share / len(part)) for part, share in parts])
        # The equation's few constants are wasted on wiggles that the surrogate itself is unsure of.
        weights[:count] /= 1 + self._leader.relative_variance(points[:count])
        trusted = weights[:count].sum()
        weights[count:] *= trusted
        weights /= np.sqrt(trusted)
        (answers, doubts), y = self._answers(points), self.rows.y
        weights /= 1 + doubts / (_DOUBT * self.error)
        near = (y.min() - np.ptp(y) <= answers) & (answers <= y.max() + np.ptp(y))
        return Rows(points[near], answers[near], weights[near])

    @property
    def _mixed_weight(self) -> float:
        """At a new site the inputs need not go together as they did at the others."""
        return _MIXED[self.rows.groups is not None]

    def _among_rows(self, count: int, rng: np.random.Generator) -> Floats:
        process = self._leader
        logs, places = process.warp.rows, process.rows * np.sqrt(process.covariance.inverse_lengths)
        near = min(_NEIGHBOURS, len(logs) - 1)
        neighbours = cdist(places, places).argpartition(near, axis=1)[:, : near + 1]
        starts = np.resize(rng.permutation(len(logs)), count)
        first, second, third = (
            logs[neighbours[starts, rng.integers(near + 1, size=count)]] - logs[starts]
            for _ in range(3)
        )
        scatter = rng.normal(size=(count, 1)) * second + rng.normal(size=third.shape) * third
        moved = rng.uniform(0, 0.8, (count, 1)) * first + 0.55 * scatter
        # In a designed test the next row repeats old levels, so some only swap one input.
        swapped = slice(count // 3)
        anywhere = logs[rng.integers(len(logs), size=count)] - logs[starts]
        steps = np.where(rng.random(first.shape) < 0.5, first, anywhere)
        chosen = rng.random(first.shape) * (steps != 0)
        moved[swapped] = (steps * (chosen == chosen.max(axis=1, keepdims=True)))[swapped]
        return process.warp.inputs(logs[starts] + moved)


def _past_the_ends(X: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Rows with one input pushed up to half its span past an end that they lie near."""
    points, low, high = X[np.resize(rng.permutation(len(X)), count)], X.min(0), X.max(0)
    beyond = rng.uniform(0, 0.5, points.shape) * (high - low)
    upward = rng.random(points.shape) < 0.5
    below = np.where(low >= 0, np.maximum(low - beyond, 0.3 * low), low - beyond)
    nearness = np.where(upward, points - low, high - points) / (high - low)
    pushed = np.arange(count), (nearness * rng.random(points.shape)).argmax(axis=1)
    points[pushed] = np.where(upward, high + beyond, below)[pushed]
    return points
