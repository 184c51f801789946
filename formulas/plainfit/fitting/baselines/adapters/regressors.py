"""Each kind of regressor from another library, as an equation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble, linear_model, svm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from plainfit.errors import ModelError
from plainfit.expression import Floats, Symbol, call, substitute
from plainfit.fitting.baselines.adapters.stages import transformed
from plainfit.fitting.baselines.earth import earth_equation
from plainfit.fitting.baselines.kernel_methods.gaussian import gaussian_process_equation
from plainfit.fitting.baselines.kernel_methods.svr import svr_equation
from plainfit.fitting.baselines.linear import linear_equation
from plainfit.fitting.baselines.networks.network import Network, deep_equation, network_equation
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.baselines.trees.boosting import (
    gradient_boosting_equation,
    histogram_boosting_equation,
    xgboost_equation,
)
from plainfit.fitting.baselines.trees.forest import forest_equation, without_spread
from plainfit.fitting.classifier import EquationClassifier
from plainfit.fitting.equation import Equation, column_symbol, with_logistic
from plainfit.fitting.regressor import Regressor
from plainfit.model import Step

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
_VOTING_FORESTS = (
    DecisionTreeClassifier,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
)
_SUPPORTED = (
    "from_estimator takes these regressors, alone or in a Pipeline or a "
    "TransformedTargetRegressor: scikit-learn's linear models, trees, forests, gradient boosting, "
    "SVR, GaussianProcessRegressor and MLPRegressor; XGBRegressor; py-earth's Earth; gplearn's "
    "SymbolicRegressor; plainfit's own. Of two classes, it takes LogisticRegression, the tree and "
    "forest classifiers, and XGBClassifier."
)


def converter(estimator: Any) -> Callable[[Scaler, Floats], Equation]:
    """The function of the scaling, and of the inputs' relative deviations, to the equation."""
    kind = type(estimator).__name__
    # By name, so that an optional or slow library is not imported to rule it out.
    ancestors = {(c.__module__.partition(".")[0], c.__name__) for c in type(estimator).__mro__}
    if isinstance(estimator, Regressor):
        return lambda scaler, _: _after_scaling(estimator.equation_, scaler)
    if isinstance(estimator, EquationClassifier):
        return lambda scaler, _: _after_scaling(estimator.regressor_.equation_, scaler)
    if isinstance(estimator, linear_model.LogisticRegression):
        return lambda scaler, deviations: _logistic_equation(estimator, scaler, deviations)
    if isinstance(estimator, _VOTING_FORESTS):
        return lambda scaler, _: without_spread(forest_equation(estimator, scaler, method=kind))
    if isinstance(estimator, _LINEAR):
        return lambda scaler, deviations: linear_equation(
            estimator, scaler, method=kind, deviations=deviations
        )
    if isinstance(estimator, _FORESTS):
        return lambda scaler, _: forest_equation(estimator, scaler, method=kind)
    if isinstance(estimator, ensemble.GradientBoostingRegressor):
        return lambda scaler, _: gradient_boosting_equation(estimator, scaler)
    if isinstance(estimator, ensemble.HistGradientBoostingRegressor):
        has_link = estimator.loss in ("poisson", "gamma")
        return lambda scaler, _: _linked(histogram_boosting_equation(estimator, scaler), has_link)
    if isinstance(estimator, svm.SVR | svm.NuSVR):
        return lambda scaler, _: svr_equation(estimator, scaler)
    if isinstance(estimator, GaussianProcessRegressor):
        return lambda scaler, _: gaussian_process_equation(estimator, scaler)
    if isinstance(estimator, MLPRegressor):
        return lambda scaler, deviations: _perceptron_equation(estimator, scaler, deviations)
    if ancestors & {("xgboost", "XGBRegressor"), ("xgboost", "XGBClassifier")}:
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


def _linked(equation: Equation, has_log_link: bool) -> Equation:
    return transformed(equation, call("exp", Symbol("y"))) if has_log_link else equation


def _logistic_equation(estimator: Any, scaler: Scaler, deviations: Floats) -> Equation:
    odds = linear_equation(estimator, scaler, method="Logistic regression", deviations=deviations)
    return replace(odds, steps=with_logistic(odds.steps))


def _perceptron_equation(estimator: Any, scaler: Scaler, deviations: Floats) -> Equation:
    pairs = zip(estimator.coefs_, estimator.intercepts_, strict=True)
    layers = [np.vstack(layer).T.astype(np.float64) for layer in pairs]
    if len(layers) < 2:
        raise ModelError("An MLPRegressor must have a hidden layer.")
    if len(layers) > 2:
        equation = deep_equation(layers, scaler, estimator.activation)
    else:
        equation = network_equation(
            Network(layers[0], layers[1][0]),
            scaler,
            method="Neural network",
            deviations=deviations,
            activation=estimator.activation,
        )
    return _linked(equation, estimator.out_activation_ == "exp")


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
