"""Extremely randomised trees (Geurts et al., 2006), which are level beyond the rows.

scikit-learn's take longer to import than a small table's whole search.
"""

from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.data.rows import Rows

_FORESTS, _FOLDS = 5, 8
_LEAF_ROWS = 2


class Tree(NamedTuple):
    """For each node. Its second child follows its first, and a leaf's first child is 0."""

    children: Integers
    columns: Integers
    values: Floats  # the cut, or a leaf's mean

    def predict(self, X: Floats) -> Floats:
        leaves = np.zeros(len(X), np.int64)
        _descend(self, np.ascontiguousarray(X), np.arange(len(X)), leaves)
        return self.values[leaves]


class Forest:
    """Each tree is blind to some groups, and so `left_out` predicts each row from the others."""

    def __init__(self, rows: Rows, rng: np.random.Generator) -> None:
        X, y, weights, groups = rows
        blocks = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        blocks = blocks if blocks.any() else np.arange(len(y))
        folds, self._trees = min(_FOLDS, blocks.max() + 1), list[Tree]()
        self._mean, self.left_out = y.mean(), np.zeros(len(y))
        table = np.array([*X.T, y - self._mean, weights])
        for _ in range(_FORESTS):
            own = (rng.permutation(blocks.max() + 1) % folds)[blocks]
            for held in (own == fold for fold in range(folds)):
                self._trees.append(tree := _grown(table, np.flatnonzero(~held), rng))
                self.left_out[held] += (self._mean + tree.predict(X[held])) / _FORESTS

    def predict(self, X: Floats) -> Floats:
        X = np.ascontiguousarray(X)
        return np.asarray(self._mean + np.mean([tree.predict(X) for tree in self._trees], axis=0))


def _grown(table: Floats, rows: Integers, rng: np.random.Generator) -> Tree:
    most = 2 * len(rows) // _LEAF_ROWS + 1
    tree = Tree(np.zeros(most, np.int64), np.zeros(most, np.int64), np.zeros(most))
    _grow(tree, table, rows, np.full((most, 2), [0, len(rows)]), rng.random((most, len(table) - 2)))
    return tree


@compiled
def _grow(tree: Tree, table: Floats, rows: Integers, spans: Integers, places: Floats) -> None:
    """Each node has a span of `rows`. It tries one cut in each input, at `places` of its range."""
    y, weights, node, count = table[-2], table[-1], 0, 1
    while node < count:
        own, mass, total = rows[spans[node, 0] : spans[node, 1]], 0.0, 0.0
        for row in own:
            mass, total = mass + weights[row], total + weights[row] * y[row]
        tree.values[node], mean, most = total / mass, total / mass, 0.0
        for column in range(places.shape[1] if len(own) >= 2 * _LEAF_ROWS else 0):
            x, low, high = table[column], np.inf, -np.inf
            for row in own:
                low, high = min(low, x[row]), max(high, x[row])
            cut, below, share, excess = low + places[node, column] * (high - low), 0, 0.0, 0.0
            for row in own:
                weight = weights[row] * (x[row] <= cut)
                below, share = below + (x[row] <= cut), share + weight
                excess += weight * (y[row] - mean)
            gain = excess**2 / (share * (mass - share))
            if _LEAF_ROWS <= below <= len(own) - _LEAF_ROWS and gain > most:
                tree.children[node], tree.columns[node], tree.values[node] = count, column, cut
                most = gain
        if most:
            x, below = table[tree.columns[node]], 0
            for at, row in enumerate(own):
                if x[row] <= tree.values[node]:
                    own[at], own[below], below = own[below], row, below + 1
            spans[count, 0], spans[count + 1, 1] = spans[node, 0], spans[node, 1]
            spans[count, 1] = spans[count + 1, 0] = spans[node, 0] + below
            count += 2
        node += 1


@compiled
def _descend(tree: Tree, X: Floats, rows: Integers, nodes: Integers) -> None:
    """The `rows` go down together, a level at a time, which leaves no branch to mispredict."""
    count = len(rows) if tree.children[0] else 0
    while count:
        left = 0
        for row in rows[:count]:
            node = nodes[row]
            node = tree.children[node] + (X[row, tree.columns[node]] > tree.values[node])
            nodes[row], rows[left] = node, row
            left += tree.children[node] > 0
        count = left
