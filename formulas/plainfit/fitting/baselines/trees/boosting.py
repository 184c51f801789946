"""Boosted trees: XGBoost, and the equation of scikit-learn's gradient boosting."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import logit

from plainfit.errors import ModelError, OptionError
from plainfit.expression import add
from plainfit.fitting.baselines.scaled import ScaledRegressor
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.baselines.trees.forest import IMPURITY
from plainfit.fitting.baselines.trees.leaves import Tree, leaves_of
from plainfit.fitting.baselines.trees.thresholds import scaler_for_trees
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation, with_logistic
from plainfit.model import Step
from plainfit.options import option

# The objectives whose prediction is the sum of the trees, or its logistic.
_LOGISTIC = "binary:logistic"
_OBJECTIVES = (
    "reg:squarederror",
    "reg:squaredlogerror",
    "reg:absoluteerror",
    "reg:pseudohubererror",
    "reg:quantileerror",
    _LOGISTIC,
)


def _boosted_equation(
    start: float,
    trees: Sequence[Tree],
    scaler: Scaler,
    *,
    method: str,
    importances: Mapping[str, Sequence[float]],
    single: bool = True,
) -> Equation:
    scaled = [replace(tree, value=tree.value * scaler.y_scale) for tree in trees]
    leaves = leaves_of(scaled, scaler, single=single)
    total = add(scaler.result(start).item(), leaves.sum())
    meaning = f"A starting value plus the corrections of {len(trees)} trees"
    return Equation(method=method, steps=(Step(RESULT, total, meaning),), importances=importances)


def gradient_boosting_equation(estimator: Any, scaler: Scaler) -> Equation:
    if estimator.init not in (None, "zero"):
        raise ModelError("Gradient boosting that starts from another estimator is not supported.")
    trees = [Tree.from_scikit_learn(member) for (member,) in estimator.estimators_]
    return _boosted_equation(
        0.0 if estimator.init == "zero" else estimator.init_.constant_.item(),
        [replace(tree, value=tree.value * estimator.learning_rate) for tree in trees],
        scaler,
        method="Gradient boosting",
        importances={IMPURITY: estimator.feature_importances_.tolist()},
    )


def histogram_boosting_equation(estimator: Any, scaler: Scaler) -> Equation:
    """The sum of the trees, before any link. scikit-learn has no public way to read them."""
    if estimator.is_categorical_ is not None:
        raise ModelError("Splits on categories are not supported. Use 0/1 columns.")
    trees = [
        Tree(
            np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
            nodes["right"].astype(np.int64),
            nodes["feature_idx"],
            nodes["num_threshold"],
            nodes["value"],
        )
        for nodes in (member.nodes for (member,) in estimator._predictors)
    ]
    start, method = estimator._baseline_prediction.item(), "Histogram gradient boosting"
    return _boosted_equation(start, trees, scaler, method=method, importances={}, single=False)


def xgboost_equation(booster: Any, scaler: Scaler) -> Equation:
    """From the JSON form of an `xgboost.Booster`, whose numbers are single precision."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    objective, kind = learner["objective"]["name"], learner["gradient_booster"]["name"]
    if set(learner["gradient_booster"].get("model", {}).get("weight_drop", ())) - {1}:
        kind = "dart"  # which XGBoost 3.4 saves as gbtree, with a weight for each tree
    if objective not in _OBJECTIVES or kind != "gbtree":
        raise ModelError(
            f"XGBoost's {kind} with the objective {objective} is not supported. "
            f"Use gbtree with one of: {', '.join(_OBJECTIVES)}."
        )
    listed = learner["gradient_booster"]["model"]["trees"]
    if not listed:
        raise ModelError("This XGBoost model has no trees.")
    if any(any(tree["split_type"]) for tree in listed):
        raise ModelError("XGBoost's splits on categories are not supported. Use 0/1 columns.")
    gains = booster.get_score(importance_type="total_gain")
    names = booster.feature_names or [f"f{index}" for index in range(booster.num_features())]
    total = sum(gains.values()) or 1.0
    start = np.float32(json.loads(learner["learner_model_param"]["base_score"])).item()
    equation = _boosted_equation(
        float(logit(start)) if objective == _LOGISTIC else start,
        [_xgboost_tree(tree) for tree in listed],
        scaler,
        method="XGBoost",
        importances={"gain": [gains.get(name, 0.0) / total for name in names]},
    )
    return (
        replace(equation, steps=with_logistic(equation.steps))
        if objective == _LOGISTIC
        else equation
    )


def _xgboost_tree(tree: Mapping[str, Any]) -> Tree:
    # One array holds the leaves' values and the splits' conditions, which are strict: x < c.
    numbers = np.array(tree["split_conditions"], dtype=np.float32)
    return Tree(
        np.array(tree["left_children"]),
        np.array(tree["right_children"]),
        np.array(tree["split_indices"]),
        np.nextafter(numbers, np.float32(-np.inf)).astype(np.float64),
        numbers.astype(np.float64),
    )


@dataclass(eq=False, repr=False)
class XGBoost(ScaledRegressor):
    """`n_estimators` shallow trees, each correcting a share, `learning_rate`, of the error left."""

    studied_settings: ClassVar = {
        "n_estimators": (10, 30, 100, 300, 600),
        "max_depth": (1, 2, 3, 4, 6),
    }
    size_setting = "n_estimators"
    objective: ClassVar[str] = "reg:squarederror"

    n_estimators: int = 300
    max_depth: int = 4
    learning_rate: float = 0.08
    subsample: float = 0.8
    min_child_weight: float = 1.0
    reg_lambda: float = 1.0
    monotone: tuple[int, ...] = ()
    random_state: int | None = 0

    def _scaler(self, rows: Rows) -> Scaler:
        # XGBoost adds in single precision, which loses least about a centre of zero.
        return replace(scaler_for_trees(rows.X, rows.y), y_centre=float(rows.y.mean()))

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        try:
            from xgboost import XGBRegressor
        except (ImportError, OSError, ValueError) as error:  # its XGBoostError is a ValueError
            raise OptionError(
                "XGBoost cannot be loaded. On macOS it needs OpenMP: run 'brew install libomp'. "
                f"Elsewhere reinstall it, or use {option('model', 'forest')}."
            ) from error
        self._check("n_estimators", 1, 10_000, whole=True)
        self._check("max_depth", 1, 12, whole=True)
        self._check("learning_rate", 0.0001, 1)
        self._check("subsample", 0.01, 1)
        self._check("min_child_weight", 0, 10**6)
        self._check("reg_lambda", 0, 10**6)
        settings = self.settings
        trends = tuple(settings.pop("monotone"))
        regressor = XGBRegressor(
            **settings,
            objective=self.objective,
            monotone_constraints=trends if any(trends) else None,
            n_jobs=1,
        )
        return regressor.fit(X, y, sample_weight=weights)

    def _equation(self) -> Equation:
        return xgboost_equation(self.estimator_.get_booster(), self.scaler_)
