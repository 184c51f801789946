"""MARS as py-earth fits it, where that optional package is installed."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from plainfit.errors import ModelError, OptionError, TableError
from plainfit.expression import Node, Symbol, add, hinge, multiply
from plainfit.fitting.baselines.scaled import ScaledRegressor
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.model import Step
from plainfit.options import option

_IMPORTANCES = {"nb_subsets": "nsubsets", "gcv": "GCV", "rss": "RSS"}


def earth_equation(estimator: Any, scaler: Scaler) -> Equation:
    kept = [function for function in estimator.basis_ if not function.is_pruned()]
    constant, steps, terms = scaler.y_centre, list[Step](), []
    for function, coefficient in zip(kept, np.ravel(estimator.coef_), strict=True):
        factors, scale = _factors(function, scaler)
        weight = float(coefficient * scaler.y_scale / scale)
        if not factors:
            constant += weight
            continue
        steps.append(Step(f"BF{len(steps) + 1}", multiply(*factors), "Basis function"))
        terms.append(multiply(weight, Symbol(steps[-1].name)))
    found = getattr(estimator, "feature_importances_", None)  # only pruning sets it
    if not isinstance(found, dict):
        found = {} if found is None else {estimator.feature_importance_type: found}
    return Equation(
        method="MARS (py-earth)",
        steps=(*steps, Step(RESULT, add(constant, *terms), "The basis functions, weighted")),
        importances={_IMPORTANCES[k]: np.nan_to_num(v).tolist() for k, v in found.items()},
    )


def _factors(function: Any, scaler: Scaler) -> tuple[list[Node], float]:
    """A basis function's factors in the user's units, and what their product is divided by."""
    kind = type(function).__name__
    if kind == "ConstantBasisFunction":
        return [], 1.0
    if kind not in ("HingeBasisFunction", "LinearBasisFunction"):
        raise ModelError("py-earth's smooth=True and allow_missing=True are not supported.")
    factors, scale = _factors(function.get_parent(), scaler)
    index = function.get_variable()
    value, origin = column_symbol(index), float(scaler.centres[index])
    if kind == "LinearBasisFunction":
        factor = value - origin if origin else value
    else:
        knot = origin + float(scaler.scales[index] * function.get_knot())
        factor = hinge(knot - value if function.get_reverse() else value - knot)
    return [*factors, factor], scale * scaler.scales[index]


@dataclass(eq=False, repr=False)
class PyEarth(ScaledRegressor):
    """py-earth's `Earth`, with at most `max_terms` terms of `max_degree` factors."""

    studied_settings: ClassVar = {"max_terms": (3, 5, 9, 15, 21, 31)}
    size_setting = "max_terms"
    is_formula = True

    max_terms: int = 21
    max_degree: int = 2
    penalty: float = 3.0

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        try:
            from pyearth import Earth
        except ImportError as error:
            raise OptionError(
                "pyearth is not installed. Run: pip install 'plainfit[pyearth]', "
                f"or use {option('model', 'mars')}."
            ) from error
        self._check("max_terms", 2, 500, whole=True)
        self._check("max_degree", 1, 5, whole=True)
        self._check("penalty", 0, 1000)
        # Allowed plain linear terms, py-earth can add the same one twice and stop early.
        earth = Earth(
            **self.settings, allow_linear=False, feature_importance_type=tuple(_IMPORTANCES)
        )
        with np.errstate(all="ignore"):
            earth.fit(X, y, sample_weight=weights)
        if not np.isfinite(earth.coef_).all():
            raise TableError(
                f"py-earth found no finite coefficients here. Use {option('model', 'mars')}."
            )
        return earth

    def _equation(self) -> Equation:
        return earth_equation(self.estimator_, self.scaler_)
