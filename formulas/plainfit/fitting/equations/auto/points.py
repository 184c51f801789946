"""Where the surrogate is asked: wherever the next rows may lie, at these sites or at a new one.

Copying a smooth model at many points cannot chase the noise in a few rows, and it pins the
equation down between the rows and beyond them.
"""

import numpy as np
from scipy.spatial.distance import cdist

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import accepted_range
from plainfit.fitting.equations.auto.process import Process
from plainfit.fitting.equations.auto.surrogate import Surrogate

_NEIGHBOURS, _POINTS = 8, 1200
# Weights, where the points among the rows have 1
_ACROSS, _TAILS, _MIXED, _PAST = 0.02, 0.01, 0.02, 0.02
# At a new site the inputs need not go together as they did at the others, and the fewer the sites,
# the likelier it is to lie beyond them all.
_MIXED_AT_A_SITE, _WIDENED, _PAST_ONE_SITE = 0.2, 0.5, 1.5
_REACH, _REACH_OF_ONE_SITE, _MOST_STRETCH = 0.5, 3.0, 1.5


def synthetic_points(surrogate: Surrogate, rng: np.random.Generator) -> Rows:
    """With the surrogate's answers."""
    (X, y, _, groups), count = surrogate.rows, _POINTS
    low, high = np.array([accepted_range(column.min(), column.max()) for column in X.T]).T
    rarity = 0 if groups is None else 1 / len(np.unique(groups))
    mixed = rng.permuted(_repeated(X, count // 6, rng), axis=0)
    past = _past_the_ends(X, count // 6, _REACH + _REACH_OF_ONE_SITE * rarity, rng)
    parts = [
        (_among_rows(surrogate.leader, count, rng).clip(low, high), 1.0),
        (rng.uniform(low, high, (count // 12, len(low))), _ACROSS),
        (_in_the_tails(X, count // 6, rng), _TAILS),
        (mixed, _MIXED_AT_A_SITE if rarity else _MIXED),
        (past, _PAST + _PAST_ONE_SITE * rarity),
    ]
    if rarity:
        middle, stretch = np.median(X, axis=0), rng.uniform(1, _MOST_STRETCH, (count // 4, 1))
        parts.append((middle + stretch * (_repeated(X, count // 4, rng) - middle), _WIDENED))
    points = np.vstack([part for part, _ in parts]).clip(np.where(low >= 0, low / 2, -np.inf))
    for column, values in zip(points.T, X.T, strict=True):
        if len(levels := np.unique(values)) == 2:
            column[:] = levels[(column > levels.mean()).astype(int)]
    weights = np.concatenate([np.full(len(part), share / len(part)) for part, share in parts])
    answers = surrogate.predict(points)
    near = (y.min() - np.ptp(y) <= answers) & (answers <= y.max() + np.ptp(y))
    return Rows(points[near], answers[near], weights[near])


def _repeated(X: Floats, count: int, rng: np.random.Generator) -> Floats:
    """So many rows, with each as often as any other."""
    return X[np.resize(rng.permutation(len(X)), count)]


def _among_rows(process: Process, count: int, rng: np.random.Generator) -> Floats:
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


def _in_the_tails(X: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Rare values of several inputs at once, where a product of terms could run wild unseen."""
    ranks = rng.beta(0.4, 0.4, (count, X.shape[1])) * (len(X) - 1)
    return np.take_along_axis(np.sort(X, axis=0), ranks.round().astype(int), axis=0)


def _past_the_ends(X: Floats, count: int, reach: float, rng: np.random.Generator) -> Floats:
    """Rows with one input pushed past an end that they lie near, by up to `reach` of its span."""
    points, low, high = _repeated(X, count, rng), X.min(0), X.max(0)
    beyond = rng.uniform(0, reach, points.shape) * (high - low)
    upward = rng.random(points.shape) < 0.5
    below = np.where(low >= 0, np.maximum(low - beyond, 0.3 * low), low - beyond)
    nearness = np.where(upward, points - low, high - points) / (high - low)
    pushed = np.arange(count), (nearness * rng.random(points.shape)).argmax(axis=1)
    points[pushed] = np.where(upward, high + beyond, below)[pushed]
    return points


def thinned(points: Rows, most: int) -> Rows:
    """So many points that weigh as they all do, by priority sampling (Duffield et al., 2007)."""
    if len(points.y) <= most:
        return points
    priorities = points.weights / (1 - np.random.default_rng(0).random(len(points.y)))
    last, *kept = priorities.argsort()[-most - 1 :].tolist()
    return points._replace(weights=np.maximum(points.weights, priorities[last])).take(sorted(kept))
