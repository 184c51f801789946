"""The random forest, and the equations of scikit-learn's trees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from plainfit.expression import Floats, Symbol, call
from plainfit.fitting.baselines.scaled import ScaledRegressor
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.baselines.trees.leaves import VALUE, Tree, leaves_of, most_leaves
from plainfit.fitting.baselines.trees.thresholds import scaler_for_trees
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation
from plainfit.model import Output, Step

IMPURITY = "impurity"
SPREAD = "spread"
_DISTINCT_SHARE = 0.64  # of the rows, in a bootstrap sample


def averaged_equation(
    trees: Sequence[Tree], scaler: Scaler, *, method: str, importances: Floats, holds_rows: bool
) -> Equation:
    """The mean of the trees and, where there are several, their standard deviation."""
    leaves = leaves_of([replace(tree, value=scaler.result(tree.value)) for tree in trees], scaler)
    equation = Equation(
        method=method,
        steps=(Step(RESULT, leaves.sum(), "The value of the leaf that holds the inputs"),),
        importances={IMPURITY: importances.tolist()},
        holds_rows=holds_rows,
    )
    if len(trees) == 1:
        return equation
    mean = leaves.sum() / len(trees)
    # Eq. E2 of the Pohang chapter, with the square that it misplaces put on each difference.
    spread = call("sqrt", leaves.sum((VALUE - Symbol(RESULT)) ** 2) / (len(trees) - 1))
    label = "Standard deviation of the trees' answers"
    steps = Step(RESULT, mean, f"Mean of the {len(trees)} trees"), Step(SPREAD, spread, label)
    output = Output(symbol=SPREAD, name=SPREAD, label=label)
    return replace(equation, steps=steps, other_outputs=(output,))


def without_spread(equation: Equation) -> Equation:
    """For a probability, where the spread of the trees would read as an interval."""
    return replace(equation, steps=equation.steps[:1], other_outputs=())


def forest_equation(estimator: Any, scaler: Scaler, *, method: str) -> Equation:
    """A scikit-learn forest or single tree."""
    members = getattr(estimator, "estimators_", [estimator])
    return averaged_equation(
        [Tree.from_scikit_learn(member) for member in members],
        scaler,
        method=method,
        importances=estimator.feature_importances_,
        # A leaf of one row gives away that row's target, and its inputs to within the leaf's box.
        holds_rows=any(member.tree_.n_node_samples.min() == 1 for member in members),
    )


@dataclass(eq=False, repr=False)
class Forest(ScaledRegressor):
    """The mean of `n_estimators` trees, each grown on a bootstrap sample of the rows.

    A split tries `max_features` inputs: three quarters of them, rounded up, unless given.
    """

    studied_settings: ClassVar = {
        "n_estimators": (1, 3, 10, 30, 100, 200),
        "min_samples_split": (2, 4, 8, 16, 32),
        "min_samples_leaf": (1, 2, 4, 8, 16),
    }
    size_setting = "max_leaf_nodes"

    n_estimators: int = 100
    max_features: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    monotone: tuple[int, ...] = ()
    random_state: int | None = 0

    def _scaler(self, rows: Rows) -> Scaler:
        return scaler_for_trees(rows.X, rows.y)

    def _features(self, inputs: int) -> int:
        return math.ceil(0.75 * inputs)

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        inputs = X.shape[1]
        self._check("n_estimators", 1, 2000, whole=True)
        self._check("max_features", 1, inputs, whole=True)
        self._check("min_samples_split", 2, 10**6, whole=True)
        self._check("min_samples_leaf", 1, 10**6, whole=True)
        self._check("max_depth", 1, 1000, whole=True)
        room = max(2, most_leaves(inputs) // self.n_estimators)
        self._check("max_leaf_nodes", 2, room, whole=True)
        crowded = _DISTINCT_SHARE * len(y) / self.min_samples_leaf > room
        return RandomForestRegressor(
            self.n_estimators,
            max_features=self.max_features or self._features(inputs),
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
            max_depth=self.max_depth,
            max_leaf_nodes=self.max_leaf_nodes or (room if crowded else None),
            monotonic_cst=list(self.monotone) if any(self.monotone) else None,
            random_state=self.random_state,
        ).fit(X, y, weights if np.ptp(weights) else None)

    def _equation(self) -> Equation:
        equation = forest_equation(self.estimator_, self.scaler_, method="Random forest")
        limit = self.estimator_.max_leaf_nodes
        reached = any(tree.get_n_leaves() == limit for tree in self.estimator_.estimators_)
        if self.max_leaf_nodes or not reached:
            return equation
        note = f"Each tree stopped at {limit:,} leaves, so that the model can be saved."
        return replace(equation, notes=(note,))
