"""A surrogate that follows the trends asked for, even where the data do not.

An equation that may not copy an effect would imitate it with other inputs, which holds at the
surrogate's points and nowhere else. So the effect is taken out of the rows that it learns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows, along
from plainfit.fitting.equations.auto.members import members_for
from plainfit.fitting.equations.auto.surrogate import Surrogate

_LEVELS, _CURVES = 9, 50
# How far a conflict must stand out, as a chi-square and as a share of the target's variance
_WORTH_CORRECTING, _WORTH_TELLING = (6.0, 0.002), (20.0, 0.01)
_HARMLESS, _CHANCE = 0.02, 4.0  # as a share of the held-out error, and as a chi-square
_NEXT_TO_NOTHING = 0.05  # of an input's effect


class MonotoneSurrogate(NamedTuple):
    surrogate: Surrogate
    columns: list[int]  # of the table, in the order that the surrogate takes them
    opposed: list[int]  # the table's columns whose trend the data clearly contradict
    forbidden: float  # the mean square of the effects that were taken out of the rows


def monotone_surrogate(
    rows: Rows, columns: list[int], trends: Sequence[int], floor: float, rng: np.random.Generator
) -> MonotoneSurrogate:
    """An input whose whole effect is forbidden is left out, so that others may stand in for it."""
    pending, opposed, forbidden = {c for c in columns if trends[c]}, set[int](), 0.0
    while True:
        surrogate = Surrogate(own := rows.with_columns(columns), rng)
        surrogate.blend(members_for(own, surrogate.error, surrogate.multiplicative, rng), floor)
        conflicts = {
            c: _Conflict(_Curves(surrogate, columns.index(c)), trends[c]) for c in sorted(pending)
        }
        opposed |= {c for c in pending if conflicts[c].exceeds(*_WORTH_TELLING)}
        worst = max(conflicts, key=lambda c: conflicts[c].forbidden, default=None)
        if worst is None or not conflicts[worst].exceeds(*_WORTH_CORRECTING):
            return MonotoneSurrogate(surrogate, columns, sorted(opposed), forbidden)
        pending.remove(worst)
        if conflicts[worst].is_total and len(columns) > 1:
            columns = [column for column in columns if column != worst]
        else:
            rows = rows._replace(y=conflicts[worst].corrected_target())
            forbidden += conflicts[worst].forbidden


def apparent_trend(surrogate: Surrogate, column: int) -> int:
    """1 or -1, unless holding the input to one direction would clearly add to the error."""
    curves = _Curves(surrogate, column)
    conflict = min((_Conflict(curves, way) for way in (1, -1)), key=lambda c: c.forbidden)
    allowed = (_HARMLESS + _CHANCE / len(surrogate.rows.y)) * surrogate.error
    return conflict.trend if conflict.forbidden < allowed else 0


class _Curves:
    """The surrogate's answers at a few `levels` of one input, through some of the rows."""

    def __init__(self, surrogate: Surrogate, column: int) -> None:
        self.surrogate, self.column = surrogate, column
        X, _, weights, _ = surrogate.rows
        values, places = X[:, column], np.linspace(0, 1, _LEVELS)
        self.levels = np.unique(np.quantile(values, places, method="nearest"))
        nearest = abs(values[:, None] - self.levels).argmin(axis=1)
        self.shares = np.bincount(nearest, weights) / weights.sum()
        self.answers = self.through(X[:: len(X) // _CURVES + 1])

    def through(self, X: Floats) -> Floats:
        return self.surrogate.predict(along(X, self.column, self.levels)).reshape(len(X), -1)

    def monotone(self, answers: Floats, trend: int) -> Floats:
        """The nearest curves that keep the trend."""
        nearest = answers.copy()
        for own in np.flatnonzero((trend * np.diff(answers) < 0).any(axis=1)):
            nearest[own] = isotonic_regression(
                answers[own], weights=self.shares, increasing=trend > 0
            ).x
        return nearest


class _Conflict:
    """How the surrogate's curves along one input differ from the nearest that have its trend."""

    def __init__(self, curves: _Curves, trend: int) -> None:
        self.curves, self.surrogate, self.trend = curves, curves.surrogate, trend
        kept, shares = curves.monotone(curves.answers, trend), curves.shares
        self.forbidden = float(np.mean((curves.answers - kept) ** 2 @ shares))
        allowed = np.mean((kept - (kept @ shares)[:, None]) ** 2 @ shares)
        self.is_total = bool(allowed < _NEXT_TO_NOTHING * self.forbidden)

    def exceeds(self, chi_square: float, share: float) -> bool:
        y = self.surrogate.rows.y
        return bool(self.forbidden > chi_square * self.surrogate.error / len(y) + share * y.var())

    def corrected_target(self) -> Floats:
        """Each row moves as its answer must, to lie between those at the levels on either side."""
        (X, y, _, _), curves = self.surrogate.rows, self.curves
        kept, answers = curves.monotone(curves.through(X), self.trend), self.surrogate.predict(X)
        values, rows = X[:, curves.column], np.arange(len(y))
        sides = curves.levels.searchsorted(values, "right") - 1, curves.levels.searchsorted(values)
        low, high = np.sort(kept[rows, sides], axis=0)
        return np.asarray((y + answers.clip(low, high) - answers).clip(y.min(), y.max()))
