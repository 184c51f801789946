"""Trees as a table of boxes: each row is a leaf's limits on the inputs, and its value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import (
    Column,
    ConstantTable,
    Floats,
    Integers,
    Node,
    RowSum,
    call,
    multiply,
)
from plainfit.expression.box_trees import NO_LIMIT
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.baselines.trees.thresholds import limits_for
from plainfit.fitting.equation import column_symbol

VALUE = Column("value")
MOST_NUMBERS = 4_500_000  # about what a model's file can hold


@dataclass(frozen=True, eq=False)
class Tree:
    """Arrays by node, with the root first. `left` is negative at a leaf.

    A row goes left where float32(its value in `column`) <= `threshold`.
    """

    left: Integers
    right: Integers
    column: Integers
    threshold: Floats
    value: Floats

    @classmethod
    def from_scikit_learn(cls, estimator: Any) -> "Tree":
        tree = estimator.tree_
        values = tree.value[:, 0, -1]  # of a classifier, the share of its last class
        return cls(tree.children_left, tree.children_right, tree.feature, tree.threshold, values)


@dataclass(frozen=True)
class Leaves:
    """The table, and the tests that are all true in the one leaf of each tree that a row is in."""

    table: ConstantTable
    tests: tuple[Node, ...]

    def sum(self, quantity: Node = VALUE) -> RowSum:
        return RowSum(self.table, multiply(*self.tests, quantity))


def most_leaves(inputs: int) -> int:
    return MOST_NUMBERS // (2 * inputs + 2)


def leaves_of(trees: Sequence[Tree], scaler: Scaler, *, single: bool = True) -> Leaves:
    """The leaves of each tree from left to right, the order that `box_trees` relies on.

    The trees' values are kept as they are. Unless `single`, they compare in double precision.
    """
    nodes, roots = _joined(trees)
    leaves, levels = _walk(nodes, roots)
    splits = np.concatenate([roots[:0], *levels])
    used = np.unique(nodes.column[splits]).tolist()
    if len(leaves) > most_leaves(len(used)):
        raise OptionError(
            f"The model has {len(leaves):,} leaves, and one with these inputs can hold "
            f"{most_leaves(len(used)):,}. Use fewer trees (n_estimators) or smaller ones."
        )
    columns: dict[str, Any] = {"tree": np.searchsorted(roots, leaves, side="right")}
    tests: list[Node] = []
    reachable = np.ones(len(leaves), dtype=bool)
    for index in used:
        own, limits = splits[nodes.column[splits] == index], np.full(len(nodes.left), np.nan)
        limits[own], factor = limits_for(
            nodes.threshold[own], scaler.centres[index], scaler.scales[index], single=single
        )
        low, high = (ends[leaves] for ends in _bounds(nodes, levels, limits))
        reachable &= low < high
        symbol = column_symbol(index)
        above, up_to = f"{symbol.name}_above", f"{symbol.name}_up_to"
        columns |= {above: low, up_to: high}
        compared = symbol if factor == 1 else symbol * factor
        tests += call("gt", compared, Column(above)), call("le", compared, Column(up_to))
    columns[VALUE.name] = nodes.value[leaves]
    meaning = (
        "One row a leaf. In each tree, the one leaf whose limits hold all the inputs gives its "
        f"value. A limit of ±{NO_LIMIT:.0E} means that there is none. A limit's last digits "
        "mark where the comparison that grew the tree changes its answer."
    )
    values = np.column_stack(list(columns.values()))[reachable]
    return Leaves(ConstantTable("leaves", tuple(columns), values, meaning), tuple(tests))


def _joined(trees: Sequence[Tree]) -> tuple[Tree, Integers]:
    """All the nodes in one set of arrays, and the position of each root."""
    sizes = [len(tree.left) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left, right, column, threshold, value = map(
        np.concatenate, zip(*(vars(tree).values() for tree in trees), strict=True)
    )
    shift = np.where(left < 0, 0, np.repeat(roots, sizes))
    return Tree(left + shift, right + shift, column, threshold, value), roots


def _walk(nodes: Tree, roots: Integers) -> tuple[Integers, list[Integers]]:
    """The leaves from left to right, and the splits at each depth."""
    front, levels = roots, []
    while (splitting := nodes.left[front] >= 0).any():
        parents = front[splitting]
        levels.append(parents)
        front = np.repeat(front, splitting + 1)
        children = np.column_stack([nodes.left[parents], nodes.right[parents]])
        front[np.repeat(splitting, splitting + 1)] = children.ravel()
    return front, levels


def _bounds(nodes: Tree, levels: Sequence[Integers], limits: Floats) -> tuple[Floats, Floats]:
    """Each node's range of one input. `limits` is NaN at the splits on other inputs."""
    low, high = np.full(len(limits), -NO_LIMIT), np.full(len(limits), NO_LIMIT)
    for parents in levels:
        left, right = nodes.left[parents], nodes.right[parents]
        low[left], high[left] = low[parents], np.fmin(high[parents], limits[parents])
        low[right], high[right] = np.fmax(low[parents], limits[parents]), high[parents]
    return low, high
