"""A surrogate that follows the trends asked for, even where the data do not.

An equation that may not copy an effect would imitate it with other inputs, which holds at the
surrogate's points and nowhere else. So the effect is taken out of the rows that it learns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.members import members_for
from plainfit.fitting.equations.auto.surrogate import Surrogate

_LEVELS, _CURVES = 9, 80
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
        conflicts = {c: _Conflict(surrogate, columns.index(c), trends[c]) for c in sorted(pending)}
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
    conflict = min(
        (_Conflict(surrogate, column, way) for way in (1, -1)), key=lambda c: c.forbidden
    )
    allowed = (_HARMLESS + _CHANCE / len(surrogate.rows.y)) * surrogate.error
    return conflict.trend if conflict.forbidden < allowed else 0


class _Conflict:
    """How the surrogate's curves along one input differ from the nearest that have its trend."""

    def __init__(self, surrogate: Surrogate, column: int, trend: int) -> None:
        self.surrogate, self.column, self.trend = surrogate, column, trend
        X, _, weights, _ = surrogate.rows
        self._values = values = trend * X[:, column]
        self._levels = np.unique(np.quantile(values, np.linspace(0, 1, _LEVELS), method="nearest"))
        nearest = abs(values[:, None] - self._levels).argmin(axis=1)
        self._shares = np.bincount(nearest, weights) / weights.sum()
        curves, rising = self._curves(X[:: len(X) // _CURVES + 1])
        self.forbidden = float(np.mean((curves - rising) ** 2 @ self._shares))
        allowed = np.mean((rising - (rising @ self._shares)[:, None]) ** 2 @ self._shares)
        self.is_total = bool(allowed < _NEXT_TO_NOTHING * self.forbidden)

    def exceeds(self, chi_square: float, share: float) -> bool:
        y = self.surrogate.rows.y
        return bool(self.forbidden > chi_square * self.surrogate.error / len(y) + share * y.var())

    def corrected_target(self) -> Floats:
        """Each row moves as its answer must, to lie between those at the levels on either side."""
        X, y, _, _ = self.surrogate.rows
        rising, rows, answers = self._curves(X)[1], np.arange(len(y)), self.surrogate.predict(X)
        low = rising[rows, self._levels.searchsorted(self._values, "right") - 1]
        high = rising[rows, self._levels.searchsorted(self._values, "left")]
        return np.asarray((y + answers.clip(low, high) - answers).clip(y.min(), y.max()))

    def _curves(self, X: Floats) -> tuple[Floats, Floats]:
        """Through each point, in the trend's direction: as predicted, and made never to fall."""
        points = X.repeat(len(self._levels), axis=0)
        points[:, self.column] = np.tile(self.trend * self._levels, len(X))
        curves = self.surrogate.predict(points).reshape(len(X), -1)
        return curves, np.array([isotonic_regression(c, weights=self._shares).x for c in curves])
