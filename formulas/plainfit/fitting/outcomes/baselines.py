"""Penalised logistic regressions, the forest and XGBoost, for an outcome."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from plainfit.expression import Floats
from plainfit.fitting.baselines.linear import Lasso, Ridge
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.baselines.trees.boosting import XGBoost
from plainfit.fitting.baselines.trees.forest import Forest, without_spread
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation, with_logistic
from plainfit.fitting.outcomes.likelihood import losses, rounded_log_odds

_FOLDS = 5
_STEADYING = 0.02  # a ridge that keeps every coefficient finite where yes and no separate


@dataclass(frozen=True, eq=False)
class _Line:
    """A logistic regression, under scikit-learn's names."""

    intercept_: float
    coef_: Floats
    alpha_: float

    def log_odds(self, X: Floats) -> Floats:
        return self.intercept_ + X @ self.coef_

    def predict(self, X: Floats) -> Floats:
        return np.asarray(expit(self.log_odds(X)))


class _PenalisedOdds(Ridge):
    """The penalty, unless it is given, is chosen by five-fold cross-validation of the log loss."""

    penalties: ClassVar[Floats] = np.logspace(3, -1.5, 10)

    def _strengths(self, alpha: float, rows: int) -> tuple[float, float]:
        """Of the penalties on the coefficients' sizes, and on their squares."""
        return 0.0, max(alpha, _STEADYING)

    def _scaler(self, rows: Rows) -> Scaler:
        return replace(super()._scaler(rows), y_centre=0.0, y_scale=1.0)

    def _fit_scaled(self, rows: Rows) -> _Line:
        self._check("alpha", 0, 10**12)
        if self.alpha is not None:
            return self._line(rows, self.alpha)
        errors = np.zeros(len(self.penalties))
        for kept, held in rows.splits(_FOLDS, getattr(self, "random_state", 0)):
            lines = (self._line(rows.take(kept), alpha) for alpha in self.penalties)
            odds = np.array([line.log_odds(rows.X[held]) for line in lines])
            errors += losses(rows.y[held], odds) @ rows.weights[held]
        return self._line(rows, self.penalties[errors.argmin()])

    def _line(self, rows: Rows, alpha: float) -> _Line:
        """Each coefficient is one part that is never negative less another, so sizes are smooth."""
        X, y, weights, _ = rows
        basis = np.column_stack([np.ones(len(y)), X, -X])
        sizes, squares = np.outer(self._strengths(alpha, len(y)), np.arange(basis.shape[1]) > 0)

        def objective(values: Floats) -> tuple[float, Floats]:
            odds = basis @ values
            total = weights @ losses(y, odds) + (sizes + squares * values / 2) @ values
            return total, (weights * (expit(odds) - y)) @ basis + sizes + squares * values

        bounds = [(-30, 30), *[(0, None)] * (2 * X.shape[1])]
        start, options = np.zeros(len(bounds)), {"ftol": 1e-13}
        values = minimize(objective, start, jac=True, bounds=bounds, options=options).x
        return _Line(float(values[0]), np.subtract(*np.split(values[1:], 2)), float(alpha))

    def _odds(self) -> Equation:
        return super()._equation()

    def _equation(self) -> Equation:
        odds = self._odds()
        return replace(odds, steps=with_logistic(odds.steps))

    def _finished(self, found: Equation) -> Equation:
        return replace(found, steps=with_logistic(rounded_log_odds(self._odds().steps, self._rows)))


class LogisticRidge(_PenalisedOdds):
    method = "Logistic ridge regression"


@dataclass(eq=False, repr=False)
class LogisticLasso(_PenalisedOdds):
    method = "Logistic lasso regression"
    penalties: ClassVar[Floats] = np.logspace(-0.5, -3.5, 10)
    studied_settings: ClassVar = Lasso.studied_settings
    size_setting = "alpha"

    random_state: int | None = 0

    def _strengths(self, alpha: float, rows: int) -> tuple[float, float]:
        return alpha * rows, _STEADYING


@dataclass(eq=False, repr=False)
class ProbabilityForest(Forest):
    """A leaf holds the share of its rows that were yes, and is never a single row's outcome."""

    min_samples_leaf: int = 2

    def _features(self, inputs: int) -> int:
        return math.ceil(math.sqrt(inputs))

    def _equation(self) -> Equation:
        return without_spread(super()._equation())


@dataclass(eq=False, repr=False)
class LogisticXGBoost(XGBoost):
    """Fewer and shallower trees than for a quantity, since an outcome tells less."""

    objective: ClassVar[str] = "binary:logistic"

    n_estimators: int = 80
    max_depth: int = 3

    def _scaler(self, rows: Rows) -> Scaler:
        return replace(super()._scaler(rows), y_centre=0.0, y_scale=1.0)
