"""What the kinds that fit in scaled units have in common."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Floats
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.regressor import Regressor

_ROWS_AT_ONCE = 4096  # a Gaussian process holds a number for each pair of rows


class ScaledRegressor(Regressor):
    """Fits `estimator_` in the units of `scaler_`."""

    is_formula: ClassVar[bool] = False
    estimator_: Any

    @abstractmethod
    def _fit_scaled(self, rows: Rows) -> Any:
        """The fitted estimator."""

    def _scaler(self, rows: Rows) -> Scaler:
        return Scaler.standard(rows.X, rows.y, rows.weights)

    def _fit(self, rows: Rows) -> None:
        self.scaler_ = scaler = self._scaler(rows)
        self.estimator_ = self._fit_scaled(
            rows._replace(X=scaler.inputs(rows.X), y=scaler.target(rows.y))
        )

    def estimate(self, X: Floats) -> Floats:
        blocks = np.split(self.scaler_.inputs(X), range(_ROWS_AT_ONCE, len(X), _ROWS_AT_ONCE))
        return self.scaler_.result(np.concatenate([self._predict_scaled(b) for b in blocks]))

    def _predict_scaled(self, X: Floats) -> Any:
        return self.estimator_.predict(X)


def check_rows_to_hold_out(rows: int, fewest: int) -> None:
    if rows < fewest:
        raise TableError(
            f"This model holds some rows out while it fits, so it needs at least {fewest}; "
            f"there are too few (n_samples = {rows})."
        )
