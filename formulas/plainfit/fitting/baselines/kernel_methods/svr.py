"""Support vector regression."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import svm

from plainfit.errors import ModelError
from plainfit.expression import Node, call, format_number
from plainfit.fitting.baselines.kernel_methods.points import (
    KernelRegressor,
    dot_product,
    kernel_equation,
    squared_distance,
)
from plainfit.fitting.baselines.scaled import check_rows_to_hold_out
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation

_FOLDS, _MOST_ROWS_TUNED = 3, 500
_COSTS, _GAMMAS_BY_INPUTS = (1.0, 10.0, 100.0), (0.1, 0.4, 1.6, 6.4)


def svr_equation(estimator: Any, scaler: Scaler) -> Equation:
    return kernel_equation(
        _kernel(estimator, scaler),
        estimator.support_vectors_,
        estimator.dual_coef_[0],
        scaler,
        constant=estimator.intercept_.item(),
        method="Support vector regression",
    )


def _kernel(estimator: Any, scaler: Scaler) -> Node:
    gamma = float(estimator._gamma)  # the only place where "scale" and "auto" become a number
    match estimator.kernel:
        case "rbf" if gamma:
            return call("exp", -squared_distance(scaler, gamma**-0.5))
        case "linear":
            return dot_product(scaler)
        case "poly" if estimator.degree:
            return (gamma * dot_product(scaler) + float(estimator.coef0)) ** float(estimator.degree)
        case "sigmoid":
            return call("tanh", gamma * dot_product(scaler) + float(estimator.coef0))
    raise ModelError("This SVR's kernel is not supported. Use rbf, linear, poly or sigmoid.")


@dataclass(eq=False, repr=False)
class SVR(KernelRegressor):
    """Support vector regression with a Gaussian kernel, on standardised inputs and target.

    Errors within `epsilon` cost nothing and larger ones `C`; `gamma` narrows the kernel. Unless
    they are given, `C` and `gamma` are chosen by three-fold cross-validation.
    """

    studied_settings: ClassVar = {"C": (0.1, 1.0, 10.0, 100.0)}

    C: float | None = None
    gamma: float | None = None
    epsilon: float = 0.05
    max_rows: int = 3000
    random_state: int | None = 0

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("C", 1e-6, 10**4)
        self._check("gamma", 1e-6, 10**4)
        self._check("epsilon", 0, 10)
        cost, gamma = self.C, self.gamma
        if cost is None or gamma is None:
            check_rows_to_hold_out(len(y), _FOLDS)
            cost, gamma = self._tuned(rows.sample(_MOST_ROWS_TUNED, self.random_state))
        return svm.SVR(C=cost, gamma=gamma, epsilon=self.epsilon).fit(X, y, weights)

    def _tuned(self, rows: Rows) -> tuple[float, float]:
        (X, y, weights, _), splits = rows, rows.splits(_FOLDS, self.random_state)
        distances = cdist(X, X, "sqeuclidean")

        def error(choice: tuple[float, float]) -> float:
            likeness, total = np.exp(-choice[1] * distances), 0.0
            machine = svm.SVR(kernel="precomputed", C=choice[0], epsilon=self.epsilon, tol=0.03)
            for kept, held in splits:
                machine.fit(likeness[kept][:, kept], y[kept], weights[kept])
                total += weights[held] @ (machine.predict(likeness[held][:, kept]) - y[held]) ** 2
            return total

        gammas = [self.gamma] if self.gamma else [g / X.shape[1] for g in _GAMMAS_BY_INPUTS]
        return min(product([self.C] if self.C else _COSTS, gammas), key=error)

    def _kernel_equation(self) -> Equation:
        chosen = [
            f"{name} = {format_number(getattr(self.estimator_, name), 3)}"
            for name in ("C", "gamma")
            if getattr(self, name) is None
        ]
        notes = (f"Cross-validation chose {' and '.join(chosen)}.",) if chosen else ()
        return replace(svr_equation(self.estimator_, self.scaler_), notes=notes)
