"""What terms are made of: an input, its logarithm or its root."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plainfit.expression import Floats, Node, call, evaluate
from plainfit.fitting.equation import column_symbol, columns_of

Form = Literal["plain", "ln", "sqrt"]
ONE = 0  # the feature that is 1 everywhere, whose slope is an offset
_WIDE = 1.5  # over a narrower ratio than this, a logarithm is nearly a straight line
_FUNCTIONS: dict[Form, Callable[[Floats], Floats]] = {
    "plain": np.asarray,
    "ln": np.log,
    "sqrt": np.sqrt,
}


@dataclass(frozen=True)
class Feature:
    """A function that never falls as its input rises. The search sees it standardised."""

    column: int
    form: Form
    centre: float
    spread: float
    trend: int
    levels: tuple[float, ...]  # the input's values if it has only two, or else empty

    @property
    def is_flag(self) -> bool:
        """0 or 1, as a category is."""
        return self.levels == (0, 1)

    @property
    def argument(self) -> Node:
        return column_symbol(self.column)

    @property
    def node(self) -> Node:
        return self.argument if self.form == "plain" else call(self.form, self.argument)


Features = Mapping[int, Feature]  # numbered from 1


def two_levels(values: Floats) -> tuple[float, ...]:
    ends = float(values.min()), float(values.max())
    return ends if np.isin(values, ends).all() else ()


def curved_form(values: Floats) -> Form:
    """The form that compresses this input's large values, where its data allow one."""
    low, high = values.min(), values.max()
    if two_levels(values):
        return "plain"
    return "sqrt" if low == 0 else "ln" if high > _WIDE * low > 0 else "plain"


def feature_of(X: Floats, column: int, form: Form, trend: int) -> Feature:
    values = X[:, column]
    formed = _FUNCTIONS[form]
    centre, spread = float(formed(values).mean()), float(formed(values).std())
    return Feature(column, form, centre, spread, trend, two_levels(values))


def standardised(features: Features, X: Floats) -> Floats:
    """One row a feature, starting with ONE."""
    values = columns_of(X)
    rows = [(evaluate(f.node, values) - f.centre) / f.spread for f in features.values()]
    return np.array([np.ones(len(X)), *rows])
