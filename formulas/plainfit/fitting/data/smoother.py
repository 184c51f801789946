"""A quick, flexible regression that questions a table before any kind of model is fitted to it.

It is a ridge regression on each input, its logarithm, a few hinges and the products of pairs, so
what each row's neighbours predict for it is known without fitting again.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import log_ndtr

from plainfit.expression import Floats

_PENALTIES = (0.02, 0.3, 4.0, 60.0, 3000.0)
_STRAIGHT_SHARE = 0.01  # of the penalty on the curved features
_MOST_CURVED = 8  # inputs
_MOST_ROWS = 3000
_ROUNDS = 6
_SD_PER_MEDIAN = 1.4826  # of the size of normal errors


def robust_sd(errors: Floats) -> float:
    """The standard deviation of errors about zero, as the smaller half of them implies."""
    sizes = np.abs(errors)
    return _SD_PER_MEDIAN * float(np.median(sizes)) or float(sizes.mean()) or 1.0


def straightened(values: Floats) -> Floats:
    """Logarithms, where values above zero trail far upwards."""
    low, middle, high = np.percentile(values, [5, 50, 95])
    return np.log(values) if values.min() > 0 and high - middle > 2 * (middle - low) else values


def beyond_bounds(
    y: Floats, censoring: Floats, predicted: Floats, least_weight: float
) -> tuple[Floats, Floats]:
    """The values and weights for the next Newton step of a Tobit fit, which is least squares.

    A bound pulls the prediction past itself, and says ever less once it is past. With a
    `least_weight` of 1, its value is simply the one to expect beyond it.
    """
    values, weights = y.copy(), np.ones(len(y))
    if (bound := censoring != 0).any():
        sd, side = robust_sd((y - predicted)[~bound]), censoring[bound]
        z = np.clip(side * (predicted - y)[bound] / sd, -1e4, 1e4)
        mills = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
        weights[bound] = np.clip(mills * (mills + z), least_weight, 1)
        values[bound] = predicted[bound] + side * sd * mills / weights[bound]
    return values, weights


@dataclass(frozen=True, eq=False)
class Smoother:
    features: Floats
    penalties: Floats  # each feature's share

    @classmethod
    def of(cls, X: Floats, y: Floats) -> "Smoother":
        """`y` only decides which inputs may act along a curve, where there are many."""
        varying = [x for x in X.T if np.ptp(x)]
        if len(varying) > _MOST_CURVED:
            ranks = _standard(y.argsort().argsort().astype(np.float64))
            varying.sort(key=lambda x: -abs(float(_standard(straightened(x)) @ ranks)))
        shaped = [_standard(straightened(x)) for x in varying]
        curved = [a * b / 2 for a, b in combinations_with_replacement(shaped[:_MOST_CURVED], 2)]
        for x, u in zip(varying[:_MOST_CURVED], shaped, strict=False):
            curved += [np.abs(u - knot) for knot in np.percentile(u, [10, 30, 50, 70, 90])]
            curved += [2 * _standard(np.log(x)), 2 * _standard(x)] if x.min() > 0 else []
        shares = [1e-9, *[_STRAIGHT_SHARE] * len(shaped), *[1.0] * len(curved)]
        return cls(np.column_stack([np.ones(len(y)), *shaped, *curved]), np.array(shares))

    def left_out(self, y: Floats, weights: Floats, penalty: float) -> Floats:
        """Each row's prediction by a fit to the others."""
        features = self.features
        if len(y) > _MOST_ROWS:
            weights = weights * (np.random.default_rng(0).random(len(y)) < _MOST_ROWS / len(y))
        own = features[used := weights > 0]
        weighted = own.T * weights[used]
        inverse = np.linalg.inv(weighted @ own + np.diag(penalty * self.penalties))
        leverage = np.zeros(len(y))
        leverage[used] = ((own @ inverse) * weighted.T).sum(axis=1)
        errors = y - features @ (inverse @ (weighted @ y[used]))
        return np.asarray(y - errors / np.maximum(1 - leverage, 1e-9))

    def best_penalty(self, y: Floats, weights: Floats) -> float:
        return min(_PENALTIES, key=lambda p: weights @ np.abs(y - self.left_out(y, weights, p)))

    def robust(self, y: Floats, censoring: Floats, rounds: int = _ROUNDS) -> Floats:
        """As `left_out`, giving ever less weight to the rows that it misses by far."""
        weights, completed, penalty = np.ones(len(y)), y, _PENALTIES[-2]
        for step in range(rounds * (1 + int(censoring.any()))):
            penalty = self.best_penalty(completed, weights) if step % 2 else penalty
            predicted = self.left_out(completed, weights, penalty)
            completed, weights = beyond_bounds(y, censoring, predicted, 1e-3)
            errors = completed - predicted
            weights *= (1 + (errors / (4 * robust_sd(errors[censoring == 0]))) ** 2) ** -2
        return predicted


def _standard(values: Floats) -> Floats:
    """Clipped, so that no one row can pull a feature to itself."""
    values = values / (np.abs(values).max() or 1.0)
    return np.asarray(np.clip((values - values.mean()) / (values.std() or 1.0), -4, 4))
