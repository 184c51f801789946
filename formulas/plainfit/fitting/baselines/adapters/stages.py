"""What stands around a regressor: scalers and polynomials before it, and a target's transform."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from plainfit.errors import ModelError
from plainfit.expression import Floats, Node, Number, Symbol, evaluate, multiply, parse, substitute
from plainfit.expression.names import distinct
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.equation import RESULT, Equation
from plainfit.model import Step, steps_for

LOGARITHM_INVERSES = tuple(map(parse, ("exp(y)", "10^y", "2^y")))
_INVERSES = (*LOGARITHM_INVERSES, *map(parse, ("exp(y) - 1", "y")))
_PROBES = np.array([-1.3, 0.2, 0.9, 2.7])
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Stages:
    """An estimator taken apart. `targets` are the transformers of its target, innermost first."""

    before: tuple[Any, ...]
    regressor: Any
    targets: tuple[Any, ...] = ()

    @classmethod
    def of(cls, estimator: Any) -> "Stages":
        *before, last = _flattened(estimator)
        if not isinstance(last, TransformedTargetRegressor):
            return cls(tuple(before), last)
        if not hasattr(last, "regressor_"):
            raise ModelError("This TransformedTargetRegressor has not been fitted.")
        inner = cls.of(last.regressor_)
        return cls((*before, *inner.before), inner.regressor, (*inner.targets, last.transformer_))

    def features(self, symbols: Sequence[str]) -> tuple[list[Step], list[str], Scaler]:
        """The steps that make polynomial terms, the names of the columns, and their scaling."""
        steps, names, scalers = list[Step](), list(symbols), list[Any]()
        for stage in self.before:
            if not isinstance(stage, preprocessing.PolynomialFeatures):
                scalers.append(stage)
                continue
            if scalers:
                names = _add(steps, _scaled(names, _scaler(scalers, len(names))), symbols)
            names, scalers = _add(steps, _products(names, stage.powers_), symbols), []
        return steps, names, _scaler(scalers, len(names))


def _flattened(estimator: Any) -> list[Any]:
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return [stage for step in steps for stage in _flattened(step)] or [estimator]


def _add(steps: list[Step], new: Sequence[Step], inputs: Sequence[str]) -> list[str]:
    """Add the steps under names that are free, and return those. A bare symbol needs no step."""
    names = []
    for step in new:
        if isinstance(step.expression, Symbol):
            names.append(step.expression.name)
            continue
        names += distinct([step.name[:_LONGEST_NAME]], [*inputs, *(s.name for s in steps)])
        steps.append(replace(step, name=names[-1]))
    return names


def _scaled(names: Sequence[str], scaler: Scaler) -> list[Step]:
    return [
        Step(f"{name}_scaled", (Symbol(name) - centre) / scale, "A scaled input")
        for name, centre, scale in zip(names, scaler.centres, scaler.scales, strict=True)
    ]


def _products(names: Sequence[str], powers: Any) -> list[Step]:
    steps = []
    for row in powers.tolist():
        used = [(name, power) for name, power in zip(names, row, strict=True) if power]
        title = "_times_".join(f"{n}_power_{p}" if p > 1 else n for n, p in used) or "one"
        product = multiply(*(Symbol(n) ** p if p > 1 else Symbol(n) for n, p in used))
        steps.append(Step(title, product, "A term of the polynomial"))
    return steps


def _scaler(scalers: list[Any], inputs: int) -> Scaler:
    centres, scales = np.zeros(inputs), np.ones(inputs)
    for scaler in scalers:
        centre, scale = _scaling(scaler)
        centres, scales = centres + scales * centre, scales * scale
    return Scaler(centres, scales)


def _scaling(scaler: Any) -> tuple[Any, Any]:
    """What the scaler subtracts, and what it then divides by."""
    if getattr(scaler, "clip", False):
        raise ModelError("A scaler with clip=True is not supported.")
    match scaler:
        case preprocessing.StandardScaler():
            return scaler.mean_ if scaler.with_mean else 0, scaler.scale_ if scaler.with_std else 1
        case preprocessing.RobustScaler():
            centre = scaler.center_ if scaler.with_centering else 0
            return centre, scaler.scale_ if scaler.with_scaling else 1
        case preprocessing.MinMaxScaler():
            factor = scaler.scale_.astype(np.float64)
            return -scaler.min_ / factor, 1 / factor
        case preprocessing.MaxAbsScaler():
            return 0, scaler.scale_
    raise ModelError(
        f"{type(scaler).__name__} is not supported in a Pipeline. Before the regressor there can "
        "be only PolynomialFeatures, StandardScaler, MinMaxScaler, MaxAbsScaler and RobustScaler."
    )


def inverse_of(transformer: Any) -> Node:
    """The way back from a transformed target, in y. It may be a lambda, so its values tell."""
    with np.errstate(all="ignore"):
        found: Floats = np.ravel(transformer.inverse_transform(_PROBES[:, None]))
    start, end = np.ravel(transformer.inverse_transform(np.array([[0.0], [1.0]]))).tolist()
    line = Number(start) + (end - start) * Symbol("y") if np.isfinite(end - start) else Symbol("y")
    for inverse in (*_INVERSES, line):
        if np.allclose(evaluate(inverse, {"y": _PROBES}), found, rtol=1e-9, atol=0):
            return inverse
    raise ModelError(
        "This transform of the target is not supported. It can be log, log10, log2, log1p or a "
        "scaler."
    )


def transformed(equation: Equation, inverse: Node) -> Equation:
    """With `inverse` applied to its result. Its other outputs would be on the wrong scale."""
    *earlier, last = steps_for(equation.steps, [RESULT])
    (name,) = distinct(["transformed"], (step.name for step in earlier))
    result = Step(RESULT, substitute(inverse, {"y": Symbol(name)}), "Back in the target's own unit")
    return replace(equation, steps=(*earlier, replace(last, name=name), result), other_outputs=())
