"""The three searches as scikit-learn regressors. A command goes without them, and its import."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from plainfit.expression import Floats
from plainfit.fitting.equations.auto import AutoFitter
from plainfit.fitting.equations.genetic import MultiGeneFitter
from plainfit.fitting.equations.mars import MarsFitter
from plainfit.fitting.regressor import Built, Regressor


class _Estimator(Regressor, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Takes whatever scikit-learn takes for `X` and `y`."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, signed: bool = False
    ) -> Self:
        """Fit the target `y` to the columns of `X`.

        `sample_weight` gives each row's weight. With `groups`, a label for each row, tuning holds
        out whole groups. A `signed` target, such as a logarithm, may be negative though no row is.
        """
        # scikit-learn's validation takes as long as a small MARS fit, so clean arrays skip it.
        clean = all(type(a) is np.ndarray and a.dtype == np.float64 for a in (X, y))
        shaped = clean and X.ndim == 2 and X.size and y.shape == X.shape[:1]
        if shaped and np.isfinite(X).all() and np.isfinite(y).all():
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return super().fit(X, y, sample_weight, groups, signed)

    def predict(self, X: Any) -> Floats:
        """The result of `model_` for each row of `X`, without its checks."""
        check_is_fitted(self)
        return super().predict(validate_data(self, X, dtype=np.float64, reset=False))

    def _once(self, key: str, build: Callable[[], Built]) -> Built:
        check_is_fitted(self)
        return super()._once(key, build)


class AutoEquation(AutoFitter, _Estimator):
    """A front of equations from a constant to the most accurate, and one of them.

    By default that is the shortest that no other clearly beats on held-out rows. `pick_size`
    takes the longest within a size instead, or the most accurate if it is "best".

    Each has at most `max_terms` added terms, with the constant, and `max_length` characters as
    one cell formula. `monotone` gives each column 1 (never falling), -1 (never rising) or 0.
    """


class MARS(MarsFitter, _Estimator):
    """A weighted sum of hinges and their products, pruned by generalised cross-validation.

    `max_terms` counts the constant and `max_degree` the factors in a term. `penalty` is the
    price of a knot in the GCV. Growth stops when R² would rise by less than `min_gain`.
    `monotone` gives each column 1 (never falling), -1 (never rising) or 0. The result is the
    shortest subset that is not clearly beaten, unless `pick_size` is a size or "best".
    """


class MultiGeneGP(MultiGeneFitter, _Estimator):
    """Multi-gene genetic programming: an intercept plus a weighted sum of small evolved trees.

    No operator is protected: the equation is proved to be defined wherever the fitted model's
    checks accept the inputs. `model_.provenance.front` lists the best equation at each size, and
    the default is the shortest that is not clearly beaten. `pick_size` takes the row of that size
    (or the next smaller) instead, or the most accurate if it is "best". `monotone` gives each
    column 1 (never falling), -1 (never rising) or 0.

    The search stops after `generations`, after `time_budget` seconds, or on Ctrl-C, which sets
    `interrupted_`. `generations_` is how many it ran.
    """
