"""What every kind of model shares: fitting arrays, and building its Model on first use."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Floats, Integers
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation, bare_model, measured_inputs
from plainfit.fitting.finishing import finished
from plainfit.fitting.settings import check_setting
from plainfit.model import Input, Model

Built = TypeVar("Built")


class Regressor(ABC):
    """A regressor whose fitted `model_` is a Model. `fit` is bare: the Model is built on first use.

    A kind is a dataclass whose fields are its settings. `random_state` receives the seed. A kind
    that can honour trends has `monotone`: for each column 1 (increasing), -1 (decreasing) or 0.
    """

    # Settings worth a chart of error against value, each with the values to try.
    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {}
    # The setting that makes a smaller model, for the message that refuses a large one.
    size_setting: ClassVar[str] = ""
    # It is read as a formula, and so is simplified and rounded. A black box equals its library.
    is_formula: ClassVar[bool] = True

    random_state: int | np.random.RandomState | None
    feature_names_in_: Sequence[str]

    @property
    def settings(self) -> dict[str, Any]:
        names = sorted(field.name for field in fields(cast(Any, self)))
        return {name: getattr(self, name) for name in names}

    @abstractmethod
    def _fit(self, rows: Rows) -> None:
        """Fit the rows, without changing them."""

    @abstractmethod
    def _equation(self) -> Equation:
        """What `_fit` found, in the units of X and y."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, signed: bool = False
    ) -> Self:
        """The numbers must be finite. A `signed` target may be negative though no row is."""
        X, y = np.asarray(X, np.float64), np.asarray(y, np.float64)
        self.n_features_in_ = X.shape[1]
        rows = Rows(X, y, _weights(sample_weight, len(y)), _group_numbers(groups, len(y)))
        rows = rows if sample_weight is None else rows.take(rows.weights > 0)
        self._signed, self._built = signed, dict[str, Any]()
        self._fit(rows)
        X, y = rows.X, rows.y
        kept = X.copy() if self.is_formula else np.array([X.min(0), X.max(0), X.mean(0)])
        self._rows = rows._replace(X=kept, y=y.copy(), groups=None)
        return self

    def _check(self, name: str, low: float, high: float, *, whole: bool = False) -> None:
        """A setting whose default is None may be left so."""
        if getattr(self, name) is not None or getattr(type(self), name) is not None:
            check_setting(name, getattr(self, name), low, high, whole=whole)

    def _seed(self) -> int:
        if not isinstance(self.random_state, np.random.RandomState | None):
            self._check("random_state", 0, 2**32 - 1, whole=True)
            return int(self.random_state)
        return int((self.random_state or np.random).randint(2**31 - 1))

    def predict(self, X: Any) -> Floats:
        """The result of `model_` for each row of `X`, without its checks."""
        X = np.asarray(X, np.float64)
        return self.equation_.predict(X) if self.is_formula else self.estimate(X)

    def estimate(self, X: Floats) -> Floats:
        """As `predict` but for rounding, which a fold need not wait for."""
        return self.unrounded_.predict(X)

    @property
    def unrounded_(self) -> Equation:
        """The equation and its front as the fit left them."""
        return self._once("found", self._equation)

    def _once(self, key: str, build: Callable[[], Built]) -> Built:
        built: Built = self._built.get(key) or self._built.setdefault(key, build())
        return built

    @property
    def equation_(self) -> Equation:
        found = self.unrounded_
        if not self.is_formula:
            return found

        def build() -> Equation:
            symbols = tuple(item.symbol for item in self._inputs())
            return replace(self._finished(found), symbols=symbols)

        return self._once("finished", build)

    def _finished(self, found: Equation) -> Equation:
        return finished(found, self._rows)

    def _inputs(self) -> list[Input]:
        return measured_inputs(self._rows.X, getattr(self, "feature_names_in_", None))

    @property
    def model_(self) -> Model:
        """The fitted equation, with the ranges of its rows as checks."""
        return self._once("model", lambda: bare_model(self.equation_, self._inputs()))

    def __getstate__(self) -> dict[str, Any]:
        state = cast(dict[str, Any], super().__getstate__())
        return state | {"_built": {}} if "_built" in state else state


def _weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != (rows,):
        raise TableError(f"Expected {rows} weights, one a row, but got the shape {weights.shape}.")
    if not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise TableError("The weights must be numbers, none negative and not all zero.")
    return np.asarray(weights / weights.max())


def _group_numbers(groups: Any, rows: int) -> Integers | None:
    if groups is None:
        return None
    numbers = np.unique(groups, return_inverse=True)[1]
    if numbers.shape != (rows,):
        raise TableError(f"Expected {rows} group labels, one a row.")
    return numbers if numbers.any() else None
