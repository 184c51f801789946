"""The two searches: branch and bound over boxes, and a descent from the best points."""

from collections.abc import Callable
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from plainfit.assessment.audit.domain import Domain
from plainfit.expression import Floats, Integers, Mask
from plainfit.expression.bounds import Bounds, bounds_of

_MOST_ROOTS = 256
Objective = Callable[[Floats], Floats]  # lower is better; NaN is not allowed there


class Boxes(NamedTuple):
    low: Floats
    high: Floats

    def take(self, chosen: Mask | Integers) -> "Boxes":
        return Boxes(self.low[chosen], self.high[chosen])


def whole(domain: Domain) -> tuple[Boxes, bool]:
    """A box for each choice of optional inputs, and whether those are all the choices."""
    choices = product(*([False, True] if optional else [False] for optional in domain.is_optional))
    left_out = np.array(list(islice(choices, _MOST_ROOTS)))
    boxes = Boxes(*(np.where(left_out, np.nan, end) for end in (domain.low, domain.high)))
    return boxes, next(choices, None) is None


def bounded(domain: Domain, boxes: Boxes) -> tuple[dict[str, Bounds], Mask]:
    """Bounds on every input and step, and which boxes may reach into the domain."""
    known = {
        symbol: Bounds(low, high, np.isnan(low))
        for symbol, low, high in zip(domain.symbols, boxes.low.T, boxes.high.T, strict=True)
    }
    for step in domain.steps:
        known[step.name] = bounds_of(step.expression, known)
    reaches = np.ones(len(boxes.low), dtype=bool)
    for condition in domain.refusals:
        reaches &= bounds_of(condition, known).can_be_false
    return known, reaches


def divided(domain: Domain, boxes: Boxes, along: Mask, count: int) -> Boxes:
    """Halve the boxes across their widest sides, at least once and up to `count` of them."""
    while True:
        low, high = boxes
        widths = np.nan_to_num((high - low) / np.where(domain.span > 0, domain.span, 1)) * along
        rows, side = np.arange(len(low)), widths.argmax(axis=1)
        middle = low[rows, side] / 2 + high[rows, side] / 2
        lower_top, upper_bottom = high.copy(), low.copy()
        lower_top[rows, side] = np.where(domain.is_text[side], np.floor(middle), middle)
        upper_bottom[rows, side] = np.where(domain.is_text[side], np.ceil(middle), middle)
        boxes = Boxes(np.concatenate([low, upper_bottom]), np.concatenate([lower_top, high]))
        if 2 * len(boxes.low) > count:
            return boxes


def probes(domain: Domain, boxes: Boxes) -> Floats:
    """A point in each box. A random one, as centres would all take the same branch of an if."""
    points = boxes.low + domain.rng.random(boxes.low.shape) * (boxes.high - boxes.low)
    return np.clip(np.where(domain.is_text, np.round(points), points), boxes.low, boxes.high)


def best(scores: Floats, count: int) -> Integers:
    """The positions of the lowest scores; NaN comes last."""
    return np.argsort(scores, kind="stable")[:count]


def _ranked(scores: Floats) -> Floats:
    return np.where(np.isnan(scores), np.inf, scores)


def descend(domain: Domain, objective: Objective, starts: Floats, along: Mask) -> Floats:
    """The best point reached by moving along inputs, in steps from the whole range to an ulp."""
    sides = np.flatnonzero(along & ~domain.is_text & (domain.span > 0))
    sizes = np.concatenate([sign * 4.0 ** -np.arange(30) for sign in (1, -1)])
    moves = np.zeros((len(sides), len(sizes), len(domain.span)))
    moves[np.arange(len(sides)), :, sides] = domain.span[sides, None] * sizes
    points, scores = starts.copy(), _ranked(objective(starts))
    cost = max(1, len(starts) * len(sides) * len(sizes))
    for _ in range(domain.affordable(60 * cost) // cost if len(sides) else 0):
        trials = np.clip(points[:, None, None] + moves, domain.low, domain.high)
        tried = objective(trials.reshape(-1, points.shape[1])).reshape(trials.shape[:3])
        picked = _ranked(tried).argmin(axis=2)
        singly = np.take_along_axis(trials, picked[:, :, None, None], axis=2)[:, :, 0]
        together = points.copy()
        together[:, sides] = singly[:, np.arange(len(sides)), sides]
        options = np.concatenate([together[:, None], singly], axis=1)
        reached = objective(options.reshape(-1, points.shape[1])).reshape(options.shape[:2])
        reached = _ranked(reached)
        better = reached.min(axis=1) < scores
        if not better.any():
            break
        points[better] = options[np.arange(len(points)), reached.argmin(axis=1)][better]
        scores = np.minimum(scores, reached.min(axis=1))
    point: Floats = points[scores.argmin()]
    return point
