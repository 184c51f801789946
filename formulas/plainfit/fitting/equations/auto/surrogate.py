"""The accurate but unprintable model that the equation copies."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.members import Member
from plainfit.fitting.equations.auto.process import Process, Warp

_SPREADING = 0.03  # a ridge on the shares of the blend
# What tuning on the rows left out flatters the process by: in log RMSE times rows, for each input
_OPTIMISM = 0.25
_LEAST_SHARE, _AS_GOOD = 0.04, 1.15
# Shares before any evidence: of the process, the forest, and the equations together
_USUAL_SHARES = 0.35, 0.25, 0.4
_USUAL_ROWS, _ROWS_A_SITE = 80, 6  # the evidence that those count for, and that a site does
_LEEWAY = 2.0  # how far a member may differ from the process, in its held-out RMSE
_CLEAR_EVIDENCE = 2.0  # in log likelihood


class Surrogate:
    """A process of the target, averaged with one of its logarithm where it is positive.

    `blend` adds other models to it. `errors` are those on each row, or each group, left out, and
    `error` is their mean square. `signal` is the probability that the inputs matter.
    Every column must vary.
    """

    def __init__(self, rows: Rows, rng: np.random.Generator) -> None:
        X, y, weights, _ = self.rows = rows
        self._plain = self.leader = Process(Warp(X), rows, 0.7, rng)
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
                self.leader = self._logged
        self._mean = float(np.average(y, weights=weights))
        self.signal = self._probability_of_signal()
        self.errors = y - self._mean - self.signal * (left_out - self._mean)
        self.error = self._mean_square(y - self.errors)
        self.members: Sequence[Member] = ()
        self._shares, self._floor = np.ones(1), -np.inf
        self._leeway = _LEEWAY * np.sqrt(self.error)

    def blend(self, members: Sequence[Member], floor: float) -> None:
        """Average in the models that help on rows left out (Breiman's stacking), above `floor`."""
        X, y, weights, groups = self.rows
        self.members, self._floor = members, floor
        errors = np.array([self.errors, *(member.errors for member in members)])
        errors = np.minimum(errors, y - self._floor)
        errors[0] *= np.exp(_OPTIMISM * X.shape[1] / len(y))
        products = (errors * weights) @ errors.T / (len(y) * self.error)
        products += np.diag(_SPREADING * products.diagonal() + 1e-14)
        count = len(y) if groups is None else _ROWS_A_SITE * len(np.unique(groups))
        shares = _shares(products, min(count, len(y)))
        # A law as good as any model stands alone, or its copy would gain terms from their noise.
        if members[-1].is_law and products[-1, -1] < _AS_GOOD * products.diagonal().min():
            shares = np.eye(len(shares))[-1]
        self._shares = shares / shares.sum()
        self.errors = self._shares @ errors
        self.error = self._mean_square(y - self.errors)

    @property
    def multiplicative(self) -> bool:
        return self.leader is self._logged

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
        return float(expit(1.5 * (self.leader.evidence - constant - chance)))

    def predict(self, X: Floats) -> Floats:
        used = np.flatnonzero(self._shares)
        models = [self._process_answers, *(member.predict for member in self.members)]
        answers = np.array([models[index](X) for index in used])
        if len(used) > 1:  # far from the rows, an equation can run wild
            middle = answers[0] if self._shares[0] else self._process_answers(X)
            answers = np.nan_to_num(answers).clip(middle - self._leeway, middle + self._leeway)
        return np.asarray(self._shares[used] @ answers.clip(self._floor))

    def _process_answers(self, X: Floats) -> Floats:
        values = self._plain.predict(X)
        if self._logged:
            values += self._log_share * (
                self._bias * self._raised(self._logged.predict(X)) - values
            )
        return self._mean + self.signal * (values - self._mean)


def _shares(products: Floats, rows: int) -> Floats:
    """The least mean square of the blend, drawn towards the usual shares where rows are few.

    `products` are the mean products of the members' errors.
    """
    squares, equations = products.diagonal(), len(products) - 2
    usual = np.append(_USUAL_SHARES[:2], np.full(equations, _USUAL_SHARES[2] / max(equations, 1)))
    usual *= (squares.min() / squares) ** 2
    departures = np.eye(len(usual)) - usual[:, None] / usual.sum()
    root = np.linalg.cholesky(
        products + _USUAL_ROWS / rows * squares.min() * departures.T @ departures
    )
    shares: Floats = nnls(root.T, np.linalg.solve(root, np.ones(len(usual))))[0]
    return np.where(shares < _LEAST_SHARE * shares.sum(), 0, shares)
