"""What the kinds that fit in scaled units have in common."""

from abc import abstractmethod
from typing import Any

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Floats, Integers
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.regressor import Regressor
from plainfit.fitting.settings import check_setting

_ROWS_AT_ONCE = 4096  # a Gaussian process holds a number for each pair of rows


class ScaledRegressor(Regressor):
    """Fits `estimator_` in `scaler_`. `predict` is the estimator's own, not the equation's."""

    estimator_: Any

    @abstractmethod
    def _fit_scaled(self, X: Floats, y: Floats, weights: Floats) -> Any:
        """The fitted estimator. The weights have a mean of 1."""

    def _scaler(self, X: Floats, y: Floats, weights: Floats | None) -> Scaler:
        return Scaler.standard(X, y, weights)

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        self.scaler_ = self._scaler(X, y, weights)
        relative = np.ones(len(y)) if weights is None else weights / weights.mean()
        self.estimator_ = self._fit_scaled(self.scaler_.inputs(X), self.scaler_.target(y), relative)

    def _predict(self, X: Floats) -> Floats:
        blocks = np.split(self.scaler_.inputs(X), range(_ROWS_AT_ONCE, len(X), _ROWS_AT_ONCE))
        return self.scaler_.result(np.concatenate([self._predict_scaled(b) for b in blocks]))

    def _predict_scaled(self, X: Floats) -> Any:
        return self.estimator_.predict(X)

    def _check(self, name: str, low: float, high: float, *, whole: bool = False) -> None:
        check_setting(name, getattr(self, name), low, high, whole=whole)

    def _check_if_given(self, name: str, low: float, high: float, *, whole: bool = False) -> None:
        if getattr(self, name) is not None:
            self._check(name, low, high, whole=whole)


def sample_rows(rows: int, most: int, seed: int | None) -> Integers:
    """All the rows, or so many drawn at random, in their order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])


def check_rows_to_hold_out(rows: int, fewest: int) -> None:
    if rows < fewest:
        raise TableError(
            f"This model holds some rows out while it fits, so it needs at least {fewest}; "
            f"there are too few (n_samples = {rows})."
        )
