"""An estimator that was fitted elsewhere, as a Model that no longer needs its library."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.validation import check_X_y

from plainfit.errors import ModelError, TableError
from plainfit.expression import Floats, Symbol, format_number, substitute
from plainfit.fitting.baselines.earth import earth_equation
from plainfit.fitting.baselines.kernel_methods.gaussian import gaussian_process_equation
from plainfit.fitting.baselines.kernel_methods.svr import svr_equation
from plainfit.fitting.baselines.linear import linear_equation
from plainfit.fitting.baselines.networks.network import Network, network_equation
from plainfit.fitting.baselines.scaler import Scaler, moments
from plainfit.fitting.baselines.trees.boosting import gradient_boosting_equation, xgboost_equation
from plainfit.fitting.baselines.trees.forest import forest_equation
from plainfit.fitting.equation import Equation, bare_model, column_symbol, measured_inputs
from plainfit.fitting.regressor import Regressor
from plainfit.measures import score
from plainfit.measures.scores import stored
from plainfit.model import Model, Step

_LINEAR = (
    linear_model.ARDRegression,
    linear_model.BayesianRidge,
    linear_model.ElasticNet,  # and Lasso
    linear_model.ElasticNetCV,
    linear_model.HuberRegressor,
    linear_model.Lars,  # and LassoLars, with their cross-validated forms
    linear_model.LassoCV,
    linear_model.LinearRegression,
    linear_model.QuantileRegressor,
    linear_model.Ridge,
    linear_model.RidgeCV,
    linear_model.SGDRegressor,
    linear_model.TheilSenRegressor,
    svm.LinearSVR,
)
_FORESTS = (DecisionTreeRegressor, ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor)
_SUPPORTED = (
    "from_estimator takes these regressors, alone or in a Pipeline after scalers: scikit-learn's "
    "linear models, trees, forests, GradientBoostingRegressor, SVR, GaussianProcessRegressor and "
    "MLPRegressor; XGBRegressor; py-earth's Earth; gplearn's SymbolicRegressor; plainfit's own."
)
_TOLERANCE, _SINGLE_PRECISION_TOLERANCE = 1e-9, 1e-5


def from_estimator(estimator: Any, X: Any, y: Any, *, name: str = "FITTED") -> Model:
    """The fitted `estimator` as a Model called `name`, checked against its own `predict` on X.

    X and y, the rows that it was fitted to, give the inputs' names and ranges and the scores.
    """
    *scalers, final = _stages(estimator)
    convert = _converter(final)
    matrix, target = _rows(X, y)
    expected = _predictions(estimator, X if hasattr(X, "columns") else matrix)
    if any(issparse(vars(final).get(part)) for part in ("coef_", "support_vectors_")):
        raise ModelError("This estimator holds sparse arrays. Fit it to a dense X.")
    deviations = moments(np.column_stack([matrix, target]))[1]
    scaler = _scaler(scalers, matrix.shape[1])
    equation = convert(scaler, deviations[:-1] / (deviations[-1] or 1.0))
    labels = getattr(X, "columns", getattr(estimator, "feature_names_in_", ()))
    named = len(labels) and all(isinstance(label, str) for label in labels)
    model = bare_model(equation, measured_inputs(matrix, labels if named else None))
    found = model.raw(matrix)
    single = expected.dtype == np.float32 or equation.method == "XGBoost"
    tolerance = _SINGLE_PRECISION_TOLERANCE if single else _TOLERANCE
    _check_agreement(found, expected, tolerance, deviations[-1])
    label = getattr(y, "name", None)
    return replace(
        model,
        name=name,
        output=replace(model.output, label=label if isinstance(label, str) else ""),
        provenance=replace(
            model.provenance,
            rows=len(target),
            training_scores=stored(score(target, found)),
            size_setting=_size_setting(final),
        ),
    )


def _size_setting(estimator: Any) -> str:
    known = (name for name in ("n_estimators", "max_leaf_nodes") if hasattr(estimator, name))
    return getattr(estimator, "size_setting", next(known, ""))


def _stages(estimator: Any) -> list[Any]:
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return [stage for step in steps for stage in _stages(step)] or [estimator]


def _rows(X: Any, y: Any) -> tuple[Floats, Floats]:
    try:
        matrix, target = check_X_y(X, y, dtype=np.float64, y_numeric=True)
        return matrix, np.asarray(target, dtype=np.float64)
    except (ValueError, TypeError) as error:
        reason = str(error).partition("\n")[0]
        raise TableError(f"X and y must be rows of numbers, with one target: {reason}") from error


def _predictions(estimator: Any, X: Any) -> Any:
    kind = type(estimator).__name__
    final = _stages(estimator)[-1]
    try:
        # An unfitted Gaussian process predicts its prior, and an unfitted Earth fails obscurely.
        if not any(name.endswith("_") or name == "_Booster" for name in vars(final)):
            raise NotFittedError
        is_frame = hasattr(X, "columns")
        predicted = np.asarray(estimator.predict(X.astype(np.float64) if is_frame else X))
    except NotFittedError as error:
        raise ModelError(f"This {kind} has not been fitted. Call its fit first.") from error
    except (ValueError, IndexError) as error:
        raise TableError(f"This {kind} cannot predict from X: {error}") from error
    if predicted.size != len(X):
        raise ModelError(f"This {kind} predicts several targets. A model has one.")
    return predicted.ravel()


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
        "be only StandardScaler, MinMaxScaler, MaxAbsScaler and RobustScaler."
    )


def _converter(estimator: Any) -> Callable[[Scaler, Floats], Equation]:
    """The function of the scaling, and of the inputs' relative deviations, to the equation."""
    kind = type(estimator).__name__
    # By name, so that an optional or slow library is not imported to rule it out.
    ancestors = {(c.__module__.partition(".")[0], c.__name__) for c in type(estimator).__mro__}
    if isinstance(estimator, Regressor):
        return lambda scaler, _: _after_scaling(estimator.equation_, scaler)
    if isinstance(estimator, _LINEAR):
        return lambda scaler, deviations: linear_equation(
            estimator, scaler, method=kind, deviations=deviations
        )
    if isinstance(estimator, _FORESTS):
        return lambda scaler, _: forest_equation(estimator, scaler, method=kind)
    if isinstance(estimator, ensemble.GradientBoostingRegressor):
        return lambda scaler, _: gradient_boosting_equation(estimator, scaler)
    if isinstance(estimator, svm.SVR | svm.NuSVR):
        return lambda scaler, _: svr_equation(estimator, scaler)
    if isinstance(estimator, GaussianProcessRegressor):
        return lambda scaler, _: gaussian_process_equation(estimator, scaler)
    if isinstance(estimator, MLPRegressor):
        return lambda scaler, deviations: _perceptron_equation(estimator, scaler, deviations)
    if ("xgboost", "XGBRegressor") in ancestors:
        return lambda scaler, _: xgboost_equation(_trees_in_use(estimator), scaler)
    if ("pyearth", "Earth") in ancestors:
        return lambda scaler, _: earth_equation(estimator, scaler)
    if ("gplearn", "SymbolicRegressor") in ancestors:
        from plainfit.fitting.baselines.single_tree import gplearn_equation

        return lambda scaler, _: _after_scaling(gplearn_equation(estimator), scaler)
    hint = " Pass its best_estimator_." if hasattr(estimator, "best_estimator_") else ""
    raise ModelError(f"{kind} is not supported.{hint} {_SUPPORTED}")


def _trees_in_use(estimator: Any) -> Any:
    if estimator.missing is not None and not np.isnan(estimator.missing):
        raise ModelError(f"XGBoost's missing={estimator.missing} is not supported.")
    booster = estimator.get_booster()
    # After early stopping, `predict` leaves out the trees past the best round.
    stopped = estimator.booster != "gblinear" and hasattr(booster, "best_iteration")
    return booster[: booster.best_iteration + 1] if stopped else booster


def _perceptron_equation(estimator: Any, scaler: Scaler, deviations: Floats) -> Equation:
    if len(estimator.coefs_) != 2 or estimator.out_activation_ != "identity":
        raise ModelError("An MLPRegressor must have one hidden layer and a squared-error loss.")
    layers = zip(estimator.coefs_, estimator.intercepts_, strict=True)
    hidden, output = (np.vstack(layer).T.astype(np.float64) for layer in layers)
    return network_equation(
        Network(hidden, output[0]),
        scaler,
        method="Neural network",
        deviations=deviations,
        activation=estimator.activation,
    )


def _after_scaling(equation: Equation, scaler: Scaler) -> Equation:
    """An equation of scaled inputs, with their scaling as its first steps."""
    scaling = {
        column_symbol(index).name: Step(
            f"scaled_{index + 1}", (column_symbol(index) - centre) / scale, "A scaled input"
        )
        for index, (centre, scale) in enumerate(zip(scaler.centres, scaler.scales, strict=True))
        if (centre, scale) != (0, 1)
    }
    if not scaling:
        return equation
    scaled = {name: Symbol(step.name) for name, step in scaling.items()}
    steps = (replace(s, expression=substitute(s.expression, scaled)) for s in equation.steps)
    return replace(equation, steps=(*scaling.values(), *steps))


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
