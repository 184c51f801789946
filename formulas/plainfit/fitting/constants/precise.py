"""The residuals of a nearly exact fit, whose leading digits cancel in doubles."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import mpmath
import numpy as np

from plainfit.expression import Call, Floats, Node, Number, Symbol, evaluate
from plainfit.fitting.constants.descent import Problem, column_sizes

_DIGITS = 40
_ROUNDING = 1e-11  # of the largest value
_NAMESAKES = ("exp", "ln", "log10", "sqrt", "sin", "cos", "tan", "atan", "tanh")
_OPERATORS: dict[str, Callable[..., Any]] = {name: getattr(mpmath, name) for name in _NAMESAKES} | {
    "add": lambda *terms: mpmath.fsum(terms),
    "mul": lambda *factors: mpmath.fprod(factors),
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
    "abs": abs,
    "pi": mpmath.pi,
}


def precise_residuals(problem: Problem, values: Floats, plain: Floats) -> Floats:
    """At the minimum beside `values`, which no doubles hold, with each number as it was typed.

    A row keeps its `plain` residual if more digits take another branch, or give no value.
    """
    program, residuals = problem.program, []
    with mpmath.workdps(_DIGITS):
        for row, measured in enumerate(problem.loss.measured):
            known = {name: _typed(column[row]) for name, column in program.points.items()}
            known.update(zip(program.names, map(_typed, values), strict=True))
            for step in program.steps:
                result = known[step.name] = _value(step.expression, known)
            residuals.append(float(_typed(measured) - result))
    is_near = np.abs(residuals - plain) < _ROUNDING * np.abs(problem.loss.measured).max()
    precise = np.where(is_near, residuals, plain)
    free = np.flatnonzero((problem.low < values) & (values < problem.high)).tolist()
    slopes, roots = program.run(values[None], free)[1][0], np.sqrt(problem.loss.weights)
    slopes /= column_sizes(slopes)[:, None]
    shift = np.linalg.lstsq((slopes * roots).T, roots * precise)[0]
    return np.asarray(precise - shift @ slopes)


def _typed(value: float) -> Any:
    return mpmath.mpf(repr(float(value)))


def _value(node: Node, known: Mapping[str, Any]) -> Any:
    match node:
        case Symbol(name):
            return known[name]
        case Number(value):
            return _typed(value)
        case Call("if", (condition, if_true, if_false)):
            return _value(if_true if _value(condition, known) else if_false, known)
        case Call(op, args) if op in _OPERATORS:
            try:
                result = _OPERATORS[op](*(_value(argument, known) for argument in args))
            except ZeroDivisionError:
                return mpmath.nan
            return result if isinstance(result, mpmath.mpf) else mpmath.nan
    # A comparison, a rounding or a black box has no more digits to give.
    return _typed(evaluate(node, {name: np.array([v], float) for name, v in known.items()})[0])
