"""An estimator that was fitted elsewhere, as a Model that no longer needs its library."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_X_y

from plainfit.errors import ModelError, TableError
from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    add,
    evaluate,
    format_number,
    substitute,
    symbols_in,
    terms_of,
)
from plainfit.expression.names import distinct
from plainfit.fitting.baselines.adapters.regressors import converter
from plainfit.fitting.baselines.adapters.stages import (
    LOGARITHM_INVERSES,
    Stages,
    inverse_of,
    transformed,
)
from plainfit.fitting.baselines.scaler import moments
from plainfit.fitting.equation import Equation, as_probability, bare_model, measured_inputs
from plainfit.measures.scores import stored
from plainfit.measures.target import LOG, PLAIN, PROBABILITY
from plainfit.model import Input, Model, Step, steps_for

_TOLERANCE, _SINGLE_PRECISION_TOLERANCE = 1e-9, 1e-5


def from_estimator(estimator: Any, X: Any, y: Any, *, name: str = "FITTED") -> Model:
    """The fitted `estimator` as a Model called `name`, checked against its own `predict` on X.

    X and y, the rows that it was fitted to, give the inputs' names and ranges and the scores.
    A classifier gives the probability of the second of its two classes, as `predict_proba` does.
    """
    stages = Stages.of(estimator)
    final, convert = stages.regressor, converter(stages.regressor)
    classes = _classes(final)
    matrix, measured = _rows(X, _outcomes(y, classes) if classes else y)
    expected = _predictions(estimator, final, X if hasattr(X, "columns") else matrix)
    if any(issparse(vars(final).get(part)) for part in ("coef_", "support_vectors_")):
        raise ModelError("This estimator holds sparse arrays. Fit it to a dense X.")
    labels = getattr(X, "columns", getattr(estimator, "feature_names_in_", ()))
    named = len(labels) and all(isinstance(label, str) for label in labels)
    inputs = measured_inputs(matrix, labels if named else None)
    steps, columns, scaler = stages.features([item.symbol for item in inputs])
    inverses = list(map(inverse_of, stages.targets))
    deviations = moments(np.column_stack([matrix, measured]))[1]
    relative = np.ones(len(columns)) if steps else deviations[:-1] / (deviations[-1] or 1.0)
    equation = convert(scaler, relative)
    for inverse in inverses:
        equation = transformed(equation, inverse)
    is_bare = columns == [item.symbol for item in inputs]
    model = bare_model(equation, inputs) if is_bare else _over(equation, columns, steps, inputs)
    found = model.raw(matrix)
    single = expected.dtype == np.float32 or equation.method == "XGBoost"
    tolerance = _SINGLE_PRECISION_TOLERANCE if single else _TOLERANCE
    _check_agreement(found, expected, tolerance, deviations[-1])
    label = getattr(y, "name", None)
    is_log = inverses and inverses[-1] in LOGARITHM_INVERSES and measured.min() > 0
    target = PROBABILITY if classes else LOG if is_log else PLAIN
    model = model.with_provenance(
        rows=len(measured),
        target=target.key,
        training_scores=stored(target.scores(measured, found)),
        size_setting=_size_setting(final),
    )
    output = replace(model.output, label=label if isinstance(label, str) else "")
    model = replace(model, name=name, output=output)
    return as_probability(model, list(map(str, classes))) if classes else model


def _classes(estimator: Any) -> list[Any]:
    """No and yes; none for a regressor."""
    classes = list(getattr(estimator, "classes_", ()))
    if classes and (len(classes) != 2 or np.ndim(classes[0])):
        raise ModelError(f"This {type(estimator).__name__} must have one target of two classes.")
    return classes


def _outcomes(y: Any, classes: list[Any]) -> Floats:
    labels = np.asarray(y)
    if not ((labels == classes[0]) | (labels == classes[1])).all():
        raise TableError(f"y must hold only the classes {classes[0]} and {classes[1]}.")
    return np.asarray(labels == classes[1], dtype=np.float64)


def _over(
    equation: Equation, columns: Sequence[str], steps: Sequence[Step], inputs: Sequence[Input]
) -> Model:
    """An equation of polynomial terms as a model of the inputs that `steps` make them from."""
    names = distinct([*columns, *(item.symbol for item in inputs), *(s.name for s in steps)])
    # The names beyond the columns only keep the equation's own steps from taking them.
    model = bare_model(replace(equation, importances={}), [Input(symbol=n) for n in names])
    own = model.steps
    if not model.tables:  # it reads better as 2*x^2 than as 2*x_power_2
        terms = {step.name: step.expression for step in steps if step.name in columns}
        own = tuple(replace(s, expression=_tidied(substitute(s.expression, terms))) for s in own)
    used = steps_for([*steps, *own], (step.name for step in own))
    return replace(model, inputs=tuple(inputs), steps=tuple(used))


def _tidied(node: Node) -> Node:
    """Without the 0 + and the *1 that a polynomial's column of ones leaves."""
    terms = (
        t.args[0] if isinstance(t, Call) and t.op == "mul" and t.args[1:] == (Number(1),) else t
        for t in terms_of(node)
    )
    return add(*(term for term in terms if term != Number(0)))


def _size_setting(estimator: Any) -> str:
    known = (name for name in ("n_estimators", "max_leaf_nodes") if hasattr(estimator, name))
    return getattr(estimator, "size_setting", next(known, ""))


def _rows(X: Any, y: Any) -> tuple[Floats, Floats]:
    try:
        matrix, target = check_X_y(X, y, dtype=np.float64, y_numeric=True)
        return matrix, np.asarray(target, dtype=np.float64)
    except (ValueError, TypeError) as error:
        reason = str(error).partition("\n")[0]
        raise TableError(f"X and y must be rows of numbers, with one target: {reason}") from error


def _predictions(estimator: Any, final: Any, X: Any) -> Any:
    kind = type(estimator).__name__
    try:
        # An unfitted Gaussian process predicts its prior, and an unfitted Earth fails obscurely.
        if not any(name.endswith("_") or name == "_Booster" for name in vars(final)):
            raise NotFittedError
        X = X.astype(np.float64) if hasattr(X, "columns") else X
        is_classifier = hasattr(final, "classes_")
        predicted = np.asarray(
            estimator.predict_proba(X)[:, 1] if is_classifier else estimator.predict(X)
        )
    except NotFittedError as error:
        raise ModelError(f"This {kind} has not been fitted. Call its fit first.") from error
    except (ValueError, IndexError) as error:
        raise TableError(f"This {kind} cannot predict from X: {error}") from error
    if predicted.size != len(X):
        raise ModelError(f"This {kind} predicts several targets. A model has one.")
    return predicted.ravel()


def _check_agreement(found: Floats, expected: Floats, tolerance: float, spread: float) -> None:
    agrees = np.abs(found - expected) <= tolerance * np.maximum(np.abs(expected), spread)
    if not agrees.all():
        row = int(agrees.argmin())
        raise ModelError(
            f"The equation would not equal the estimator: for row {row + 1} of X it gives "
            f"{format_number(found[row])}, not {format_number(expected[row])}. Either the "
            "estimator changes its predictions in a way of its own, or it is so ill-conditioned "
            "that rounding decides them; then scale its inputs or raise its penalty or noise."
        )
