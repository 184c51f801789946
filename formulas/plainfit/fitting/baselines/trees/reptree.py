"""The REP tree: grown on some folds, pruned on the one held out, then refitted to all the rows."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from plainfit.expression import Floats, Integers, Mask
from plainfit.fitting.baselines.scaled import ScaledRegressor, check_rows_to_hold_out
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.baselines.trees.forest import averaged_equation
from plainfit.fitting.baselines.trees.leaves import Tree
from plainfit.fitting.baselines.trees.thresholds import scaler_for_trees
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation


def prune(tree: Tree, errors: Floats, may_split: Mask) -> Tree:
    """Keep a split only where the leaves under it have less held-out error than it has as a leaf.

    `errors` is each node's squared error as a leaf. Children come after their parent.
    """
    left, least = np.where(may_split, tree.left, -1), errors.copy()
    for node in np.flatnonzero(left >= 0)[::-1]:
        below = least[left[node]] + least[tree.right[node]]
        if below < least[node]:
            least[node] = below
        else:
            left[node] = -1
    return replace(tree, left=left)


def _stopping_nodes(grown: Tree, pruned: Tree) -> Integers:
    """For each node of the grown tree, the node of the pruned tree that its rows stop at."""
    stops = np.arange(len(grown.left))
    for node in np.flatnonzero(grown.left >= 0):
        if pruned.left[stops[node]] < 0:
            stops[grown.left[node]] = stops[grown.right[node]] = stops[node]
    return stops


@dataclass(eq=False, repr=False)
class REPTree(ScaledRegressor):
    """One regression tree with reduced-error pruning. The defaults are the Pohang chapter's.

    One of `folds` parts of the rows is held out for pruning. A node is not split once its
    variance is below `min_variance_share` of the whole.
    """

    studied_settings: ClassVar = {
        "min_samples_leaf": (1, 2, 4, 8, 16),
        "max_depth": (1, 2, 3, 4, 6, 10),
    }
    size_setting = "max_depth"

    max_depth: int | None = None
    min_samples_leaf: int = 2
    min_variance_share: float = 0.001
    folds: int = 3
    random_state: int | None = 0

    def _scaler(self, rows: Rows) -> Scaler:
        return scaler_for_trees(rows.X, rows.y)

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("max_depth", 1, 1000, whole=True)
        self._check("min_samples_leaf", 1, 10**6, whole=True)
        self._check("min_variance_share", 0, 1)
        self._check("folds", 2, 100, whole=True)
        check_rows_to_hold_out(len(y), self.folds)
        held = np.isin(np.arange(len(y)), rows.splits(self.folds, self.random_state)[-1][1])
        grower = DecisionTreeRegressor(
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            random_state=self.random_state,
        ).fit(X[~held], y[~held], weights[~held])
        grown, variances = Tree.from_scikit_learn(grower), grower.tree_.impurity
        paths = grower.decision_path(X)
        members, nodes = paths.nonzero()
        squares = (held * weights)[members] * (y[members] - grown.value[nodes]) ** 2
        may_split = variances >= self.min_variance_share * variances[0]
        pruned = prune(grown, np.bincount(nodes, squares).astype(np.float64), may_split)
        # Backfitting: the held-out rows join the means, and the shape stays.
        self._totals = paths.T @ weights
        self._tree = replace(pruned, value=paths.T @ (weights * y) / self._totals)
        self._stops = _stopping_nodes(grown, pruned)
        self._fewest_rows = np.bincount(nodes)[self._stops].min()
        return grower

    def _predict_scaled(self, X: Floats) -> Any:
        return self._tree.value[self._stops[self.estimator_.apply(X)]]

    def _equation(self) -> Equation:
        tree = self._tree
        splits = np.flatnonzero(tree.left >= 0)
        splits = splits[self._stops[splits] == splits]
        removed = sum(
            self._totals[child] * (tree.value[child] - tree.value[splits]) ** 2
            for child in (tree.left[splits], tree.right[splits])
        )
        by_input = np.bincount(tree.column[splits], removed, minlength=self.n_features_in_)
        return averaged_equation(
            [tree],
            self.scaler_,
            method="REP tree",
            importances=by_input / (by_input.sum() or 1.0),
            holds_rows=bool(self._fewest_rows == 1),
        )
