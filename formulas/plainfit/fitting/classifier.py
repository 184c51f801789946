"""The scikit-learn classifier of two classes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from plainfit.errors import TableError
from plainfit.expression import Floats
from plainfit.fitting.equation import as_probability
from plainfit.fitting.front import PickSize
from plainfit.fitting.kinds import DEFAULT_KIND, make_regressor
from plainfit.measures import PROBABILITY
from plainfit.model import Model


@dataclass(eq=False, repr=False)
class EquationClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An equation, `model_`, for the probability of the second of `classes_`.

    `kind` is one that `plainfit.fit` takes for a yes/no target, with its `settings`. `pick_size`
    takes the longest equation within a size, or the most accurate if it is "best". `monotone` gives
    each column 1 (the probability never falls with it), -1 (never rises) or 0.
    """

    kind: str = DEFAULT_KIND
    settings: Mapping[str, Any] | None = None
    pick_size: PickSize = None
    monotone: Sequence[int] | None = None
    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the classes `y` to the columns of `X`.

        A row of `sample_weight` 2 counts as two cases. With `groups`, a label for each row, an
        equation is judged on whole groups held out.
        """
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, outcomes = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            count = f"{len(classes)} class{'es' * (len(classes) > 1)}"
            raise TableError(f"Only binary classification is supported, and y has {count}.")
        sized = {} if self.pick_size is None else {"pick_size": self.pick_size}
        trends = () if self.monotone is None else tuple(self.monotone)
        settings = {**(self.settings or {}), **sized}
        regressor = make_regressor(self.kind, settings, self.random_state, trends, PROBABILITY)
        self.regressor_ = regressor.fit(X, outcomes.astype(np.float64), sample_weight, groups)
        if hasattr(self, "feature_names_in_"):
            regressor.feature_names_in_ = self.feature_names_in_
        self.classes_, self._ranges = classes, (X.min(axis=0), X.max(axis=0))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """For each row of `X`, the probability of each class by `model_`, without its checks.

        Where the equation has no value, the nearest inputs within its data serve, with a warning.
        """
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        regressor = self.regressor_
        probability = regressor.equation_.predict if regressor.is_formula else regressor.estimate
        yes = probability(X) + np.zeros(len(X))
        if (undefined := np.isnan(yes)).any():
            words = f"The equation has no value in {undefined.sum()} rows beyond its data."
            warnings.warn(f"{words} They get that of the nearest inputs within it.", stacklevel=2)
            yes[undefined] = probability(X[undefined].clip(*self._ranges))
        return np.column_stack([1 - yes, yes])

    def predict(self, X: Any) -> Any:
        """The likelier class for each row of `X`."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    @property
    def model_(self) -> Model:
        """The fitted equation, with the ranges of its rows as checks."""
        check_is_fitted(self)
        return as_probability(self.regressor_.model_, [str(name) for name in self.classes_])
