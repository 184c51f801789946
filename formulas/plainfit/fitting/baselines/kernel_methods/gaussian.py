"""Gaussian process regression."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from plainfit.errors import ModelError
from plainfit.expression import Floats, Node, Number, add, call
from plainfit.fitting.baselines.kernel_methods.points import (
    KernelRegressor,
    dot_product,
    kernel_equation,
    squared_distance,
)
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation

_MOST_ROWS_TUNED = 600
# Less noise or more signal would give huge weights of opposite signs, whose sum a spreadsheet
# could not repeat to nine digits.
_LENGTHS, _SIGNAL, _NOISE = (0.03, 1000.0), (0.001, 100.0), (1e-5, 10.0)


def gaussian_process_equation(estimator: Any, scaler: Scaler) -> Equation:
    """The mean of a fitted GaussianProcessRegressor."""
    # scikit-learn has no public names for what normalize_y took off the target.
    mean, deviation = np.asarray(estimator._y_train_mean), np.asarray(estimator._y_train_std)
    return kernel_equation(
        _kernel(estimator.kernel_, scaler),
        np.asarray(estimator.X_train_, dtype=np.float64),
        np.ravel(estimator.alpha_) * deviation.item(),
        scaler,
        constant=mean.item(),
        method="Gaussian process",
    )


def _kernel(kernel: Any, scaler: Scaler) -> Node:
    match type(kernel):
        case kernels.Sum:
            parts = [_kernel(part, scaler) for part in (kernel.k1, kernel.k2)]
            return add(*(part for part in parts if part != Number(0.0)))
        case kernels.Product:
            return _kernel(kernel.k1, scaler) * _kernel(kernel.k2, scaler)
        case kernels.ConstantKernel:
            return Number(float(kernel.constant_value))
        case kernels.WhiteKernel:  # noise is no part of a prediction
            return Number(0.0)
        case kernels.DotProduct:
            return float(kernel.sigma_0) ** 2 + dot_product(scaler)
        case kernels.RBF | kernels.Matern if getattr(kernel, "nu", math.inf) == math.inf:
            return call(
                "exp", -squared_distance(scaler, np.sqrt(2) * np.array(kernel.length_scale))
            )
        case kernels.Matern if kernel.nu in (0.5, 1.5, 2.5):
            lengths = np.array(kernel.length_scale) / np.sqrt(2 * kernel.nu)
            square = squared_distance(scaler, lengths)
            distance = call("sqrt", square)
            series = [Number(1.0), distance, square / 3][: math.ceil(kernel.nu)]
            return add(*series) * call("exp", -distance)
        case kernels.RationalQuadratic:
            lengths = np.sqrt(2 * kernel.alpha) * kernel.length_scale
            return (1 + squared_distance(scaler, lengths)) ** -float(kernel.alpha)
    raise ModelError(
        f"The kernel {kernel} is not supported. Use sums and products of RBF, Matern (nu of 0.5, "
        "1.5 or 2.5), RationalQuadratic, DotProduct, ConstantKernel and WhiteKernel."
    )


def misfit(logs: Floats, X: Floats, y: Floats, weights: Floats) -> tuple[float, Floats]:
    """Minus the log marginal likelihood, less a constant, and its gradient.

    `logs` are the logs of each input's length, the signal's variance and the noise's.
    scikit-learn's own gradient builds a matrix for every input; this takes one product for all.
    """
    scaled, (signal, noise) = X / np.exp(logs[:-2]), np.exp(logs[-2:])
    covariance = signal * np.exp(-0.5 * cdist(scaled, scaled, "sqeuclidean"))
    factor = cholesky(covariance + np.diag(noise / weights), lower=True, check_finite=False)
    solved = cho_solve((factor, True), y, check_finite=False)
    triangle = lapack.dpotri(factor, lower=True)[0]
    inverse = triangle + triangle.T - np.diag(triangle.diagonal())
    excess = inverse - np.outer(solved, solved)
    pull = excess * covariance
    totals = pull.sum(axis=1)
    by_length = totals @ scaled**2 - np.sum(scaled * (pull @ scaled), axis=0)
    gradient = [*by_length, totals.sum() / 2, excess.diagonal() @ (noise / weights) / 2]
    return float(y @ solved / 2 + np.log(factor.diagonal()).sum()), np.array(gradient)


@dataclass(eq=False, repr=False)
class GPR(KernelRegressor):
    """The mean of a Gaussian process with a Gaussian kernel and a length for each input.

    The lengths and the variances of signal and noise maximise the marginal likelihood of up to
    600 rows. `noise` fixes the last, as a share of the target's variance.
    """

    noise: float | None = None
    max_rows: int = 2000
    random_state: int | None = 0

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("noise", *_NOISE)
        inputs = X.shape[1]
        noises = (self.noise, self.noise) if self.noise else _NOISE
        found = minimize(
            misfit,
            np.log([np.sqrt(inputs)] * inputs + [1.0, self.noise or 0.1]),
            rows.sample(_MOST_ROWS_TUNED, self.random_state)[:3],
            method="L-BFGS-B",
            jac=True,
            bounds=np.log([_LENGTHS] * inputs + [_SIGNAL, noises]),
            options={"maxiter": 50, "ftol": 1e-5},
        )
        *lengths, signal, self.noise_ = np.exp(found.x)
        kernel = kernels.ConstantKernel(signal) * kernels.RBF(lengths)
        process = GaussianProcessRegressor(kernel, alpha=self.noise_ / weights, optimizer=None)
        return process.fit(X, y)

    def _kernel_equation(self) -> Equation:
        return gaussian_process_equation(self.estimator_, self.scaler_)
