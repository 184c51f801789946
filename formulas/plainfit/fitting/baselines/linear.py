"""Ridge and lasso regression, printed in the user's units."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold

from plainfit.expression import Floats, add, format_number, multiply
from plainfit.fitting.baselines.scaled import ScaledRegressor, check_rows_to_hold_out
from plainfit.fitting.baselines.scaler import Scaler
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


class Ridge(_Penalised):
    """Least squares with a penalty, `alpha`, on the squares of the standardised coefficients.

    Unless it is given, the penalty is chosen by leaving out each row in turn.
    """

    method = "Ridge regression"
    studied_settings: ClassVar = {"alpha": (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)}

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    def _fit_scaled(self, X: Floats, y: Floats, weights: Floats) -> Any:
        self._check_if_given("alpha", 0, 10**12)
        if self.alpha is not None:
            return linear_model.Ridge(self.alpha, solver="svd").fit(X, y, weights)
        check_rows_to_hold_out(len(y), 2)
        return linear_model.RidgeCV(len(y) * np.logspace(-8, 2, 41)).fit(X, y, weights)


class Lasso(_Penalised):
    """Least squares with a penalty, `alpha`, on the sizes of the standardised coefficients.

    The target is standardised too, so every input has gone by `alpha` = 1. Unless it is given,
    the penalty is chosen by five-fold cross-validation.
    """

    method = "Lasso regression"
    studied_settings: ClassVar = {"alpha": (0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3)}
    size_setting = "alpha"

    def __init__(self, alpha: float | None = None, random_state: int | None = 0) -> None:
        self.alpha = alpha
        self.random_state = random_state

    def _fit_scaled(self, X: Floats, y: Floats, weights: Floats) -> Any:
        self._check_if_given("alpha", 1e-12, 10**12)
        if self.alpha is not None:
            lasso = linear_model.Lasso(self.alpha, max_iter=_MOST_SWEEPS)
        else:
            check_rows_to_hold_out(len(y), 2)
            folds = KFold(min(_FOLDS, len(y)), shuffle=True, random_state=self.random_state)
            penalties = np.logspace(0, -4, 49)
            lasso = linear_model.LassoCV(alphas=penalties, cv=folds, max_iter=_MOST_SWEEPS)
        with warnings.catch_warnings():
            # Collinear inputs trade weight slowly at small penalties, with the error long settled.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return lasso.fit(X, y, weights)
