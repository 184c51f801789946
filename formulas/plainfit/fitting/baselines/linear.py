"""Ridge and lasso regression, printed in the user's units."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from plainfit.expression import Floats, add, format_number, multiply
from plainfit.fitting.baselines.scaled import ScaledRegressor, check_rows_to_hold_out
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.model import Step

_FOLDS = 5
_MOST_SWEEPS = 20_000


def linear_equation(
    estimator: Any, scaler: Scaler, *, method: str, deviations: Floats, notes: Sequence[str] = ()
) -> Equation:
    """`deviations` are each input's standard deviation over the target's."""
    intercept, slopes = scaler.line(np.ravel(estimator.intercept_), np.ravel(estimator.coef_))
    slopes = slopes * scaler.y_scale
    terms = [multiply(slope, column_symbol(index)) for index, slope in enumerate(slopes) if slope]
    total = add(scaler.result(intercept).item(), *terms)
    return Equation(
        method=method,
        steps=(Step(RESULT, total, "A constant plus a multiple of each input"),),
        importances={"standardised coefficient": (slopes * deviations).tolist()},
        notes=tuple(notes),
    )


class _Penalised(ScaledRegressor):
    alpha: float | None
    method: ClassVar[str]
    is_formula = True

    @property
    def alpha_(self) -> float:
        return float(self.estimator_.alpha_ if self.alpha is None else self.alpha)

    def _equation(self) -> Equation:
        chosen = f"Cross-validation chose the penalty alpha = {format_number(self.alpha_, 3)}."
        return linear_equation(
            self.estimator_,
            self.scaler_,
            method=self.method,
            deviations=self.scaler_.scales / self.scaler_.y_scale,
            notes=[chosen] if self.alpha is None else [],
        )


@dataclass(eq=False, repr=False)
class Ridge(_Penalised):
    """Least squares with a penalty, `alpha`, on the squares of the standardised coefficients.

    Unless it is given, the penalty is chosen by leaving out each row in turn, or whole groups.
    """

    method = "Ridge regression"
    studied_settings: ClassVar = {"alpha": (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)}

    alpha: float | None = None

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("alpha", 0, 10**12)
        if self.alpha is not None:
            return linear_model.Ridge(self.alpha, solver="svd").fit(X, y, weights)
        check_rows_to_hold_out(len(y), 2)
        penalties = len(y) * np.logspace(-8, 2, 41)
        if rows.groups is not None:
            errors, ridge = np.zeros(len(penalties)), linear_model.Ridge(penalties, solver="svd")
            for kept, held in rows.splits(_FOLDS, 0):
                ridge.fit(X[kept], np.tile(y[kept, None], len(penalties)), weights[kept])
                errors += weights[held] @ (ridge.predict(X[held]) - y[held, None]) ** 2
            penalties = penalties[[errors.argmin()]]
        return linear_model.RidgeCV(penalties).fit(X, y, weights)


@dataclass(eq=False, repr=False)
class Lasso(_Penalised):
    """Least squares with a penalty, `alpha`, on the sizes of the standardised coefficients.

    The target is standardised too, so every input has gone by `alpha` = 1. Unless it is given,
    the penalty is chosen by five-fold cross-validation.
    """

    method = "Lasso regression"
    studied_settings: ClassVar = {"alpha": (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3)}
    size_setting = "alpha"

    alpha: float | None = None
    random_state: int | None = 0

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("alpha", 1e-12, 10**12)
        if self.alpha is not None:
            lasso = linear_model.Lasso(self.alpha, max_iter=_MOST_SWEEPS)
        else:
            check_rows_to_hold_out(len(y), 2)
            folds = rows.splits(_FOLDS, self.random_state)
            penalties = np.logspace(0, -4, 49)
            lasso = linear_model.LassoCV(alphas=penalties, cv=folds, max_iter=_MOST_SWEEPS)
        with warnings.catch_warnings():
            # Collinear inputs trade weight slowly at small penalties, with the error long settled.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return lasso.fit(X, y, weights)
