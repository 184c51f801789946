"""The constants that fit some rows best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.constants.descent import Loss, Problem, Trials
from plainfit.fitting.constants.program import Program
from plainfit.fitting.constants.search import distinct_minima, searched
from plainfit.fitting.constants.starts import drawn
from plainfit.fitting.data.rows import Rows
from plainfit.model import Step

_SEARCHED_ROWS = 300
# Doubles hold under six digits of the residuals once the loss is within this factor of negligible.
_NEARLY_EXACT, _PRECISE_ROWS = 1e9, 500


@dataclass(frozen=True)
class Unknown:
    """A constant to be fitted, between `low` and `high`. It needs no `start`."""

    name: str
    start: float = np.nan
    low: float = -np.inf
    high: float = np.inf


@dataclass(frozen=True, eq=False)
class Solution:
    """The first of `minima` is the fit. The others are the next best that the search met."""

    problem: Problem
    minima: Trials
    exhausted: bool  # more searching had ceased to find better

    @property
    def values(self) -> Floats:
        return np.asarray(self.minima.values[0])

    @property
    def loss(self) -> float:
        return float(self.minima.losses[0])

    @property
    def converged(self) -> bool:
        return bool(self.minima.settled[0])

    @property
    def predicted(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.problem.program.run(self.values[None])[0][0])

    @cached_property
    def residuals(self) -> Floats:
        """Measured less predicted."""
        loss = self.problem.loss
        plain = loss.measured - self.predicted
        if self.loss > _NEARLY_EXACT * loss.negligible or len(plain) > _PRECISE_ROWS:
            return plain
        from plainfit.fitting.constants.precise import precise_residuals  # mpmath is slow to import

        with np.errstate(all="ignore"):
            return precise_residuals(self.problem, self.values, plain)


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The last of `steps`, which read `columns` and the `unknowns` by name, as a fit to `Rows`."""

    steps: Sequence[Step]
    columns: Sequence[str]
    unknowns: Sequence[Unknown]

    def problem(self, rows: Rows) -> Problem:
        names = [unknown.name for unknown in self.unknowns]
        points: Mapping[str, Floats] = dict(zip(self.columns, rows.X.T.copy(), strict=True))
        low, high = np.array([(unknown.low, unknown.high) for unknown in self.unknowns], float).T
        return Problem(Program(self.steps, names, points), Loss(rows.y, rows.weights), low, high)

    @np.errstate(all="ignore")
    def fit(self, rows: Rows, seed: int = 0) -> Solution | None:
        """The least minimum; None if no constants were found that give every row a value."""
        problem, sample = self.problem(rows), rows.sample(_SEARCHED_ROWS, seed)
        start = np.array([unknown.start for unknown in self.unknowns], float)
        small = problem if sample is rows else self.problem(sample)
        found, exhausted = searched(small, start, np.random.default_rng(seed))
        best = _refined(problem, found.values)
        if best and problem.nonlinear and not np.isnan(start[problem.nonlinear]).any():
            own = _refined(problem, np.nan_to_num(start)[None])
            if own and own.loss <= problem.alike(best.loss):
                return _centred(replace(own, minima=own.minima.joined(best.minima)))
        return best and _centred(replace(_positive(best), exhausted=exhausted))

    @np.errstate(all="ignore")
    def refit(self, rows: Rows, near: Floats, seed: int = 0) -> Solution | None:
        """By descent from each of `near`, the minima of some like rows.

        Descent would leave the limit in a condition as it came, so then the fit starts afresh:
        a fold must learn nothing from the rows that it holds out.
        """
        found = _refined(self.problem(rows), near)
        if found and not len(_flat(found)):
            return found
        return self.fit(rows, seed)

    @np.errstate(all="ignore")
    def undefined(self, rows: Rows) -> Integers:
        """The rows that have no value whatever the constants, as where log10(x) meets 0."""
        left, rng = np.arange(len(rows.y)), np.random.default_rng(0)
        for count in (1, 8, 64, 512):
            if not len(left) or count * len(left) > 2_000_000:
                break
            problem = self.problem(rows.take(left))
            values = drawn(problem, np.full((count, len(self.unknowns)), np.nan), rng)
            values[-1] = [
                v if np.isnan(u.start) else u.start
                for v, u in zip(values[-1], self.unknowns, strict=True)
            ]
            left = left[np.isnan(problem.program.run(values)[0]).all(axis=0)]
        return left


def _refined(problem: Problem, starts: Floats) -> Solution | None:
    """The minima nearest to `starts`, and the best of them to every digit."""
    trials = problem.tried(starts).best(len(starts))
    if not len(trials.values):
        return None
    if problem.nonlinear:
        trials = distinct_minima(problem, problem.descended(trials, 8, 1e-9))
        first = problem.descended(trials.best(1), 150, 1e-10)
        trials.values[0] = first.values[0]
    others = trials.take(slice(1, None))
    return Solution(problem, problem.polished(trials.values[0]).joined(others), True)


def _positive(found: Solution) -> Solution:
    """Where a sign makes no difference, as in a width that is squared, it is plus."""
    problem = found.problem
    while len(negative := [i for i in problem.nonlinear if found.values[i] < 0][:12]):
        flips = [flip for count in (3, 2, 1) for flip in combinations(negative, count)][-80:]
        signs = np.array([[-1 if i in f else 1 for i in range(len(found.values))] for f in flips])
        same = np.flatnonzero(_losses(problem, found.values * signs) <= problem.alike(found.loss))
        flipped = len(same) and _refined(problem, found.values * signs[same[:1]])
        if not flipped or (flipped.values[negative] < 0).all():
            break
        found.minima.values[0] = flipped.values
    return found


def _flat(found: Solution) -> Integers:
    """The constants that no result has a slope against, such as the limit in a condition."""
    free = found.problem.nonlinear
    slopes = found.problem.program.run(found.values[None], free)[1][0]
    return np.compress(~slopes.any(axis=1), np.array(free, int))


def _centred(found: Solution) -> Solution:
    """Each limit in a condition is put in the best gap nearby, midway between its two rows."""
    problem, shares = found.problem, np.geomspace(1e-5, 1, 100)
    for constant in _flat(found).tolist():
        trials = np.tile(found.values, (2 * len(shares) + 1, 1))
        trials[:, constant] *= 1 + np.concatenate([-shares[::-1], [0], shares])
        losses = _losses(problem, trials)
        ends = np.flatnonzero(losses <= problem.alike(losses.min()))[[0, -1]]
        moved = _refined(problem, trials[ends].mean(axis=0, keepdims=True))
        if moved and moved.loss <= problem.alike(found.loss):
            found.minima.values[0], found.minima.losses[0] = moved.values, moved.loss
    return found


def _losses(problem: Problem, values: Floats) -> Floats:
    """In batches that suit a table of any length."""
    batches = np.array_split(
        values, min(len(values), 1 + values.size * problem.program.rows // 10**6)
    )
    return np.concatenate([problem.tried(batch).losses for batch in batches])
