"""Recover, from a table of boxes, the trees whose leaves they are.

Two boxes in consecutive rows that meet along one input, and agree on the rest, are the halves of a
split. Joining such pairs over and over rebuilds every tree that is listed from left to right, and
proves on the way that each tree's leaves cover every point exactly once.
"""

from dataclasses import dataclass

import numpy as np

from plainfit.expression.nodes import Call, Column, Floats, Integers, Node, parts_of

NO_LIMIT = 1e300
_DEEPEST = 200


@dataclass(frozen=True, eq=False)
class Trees:
    """Arrays by node. The leaves come first, in the table's order, and are their own children."""

    axis: Integers
    limit: Floats
    children: Integers  # of a node n: 2n at or below the limit, and 2n + 1 above it
    roots: Integers
    first_leaves: Integers


def box_tests(body: Node) -> tuple[list[Node], tuple[str, ...], Node]:
    """What is compared, its columns of limits and the last factor, in (x>[a])*(x<=[b])*...*y.

    Anything of another form has no limits.
    """
    compared, ends = list[Node](), list[str]()
    *tests, quantity = body.args if isinstance(body, Call) and body.op == "mul" else (body,)
    for start in range(0, len(tests), 2):
        match tests[start : start + 2]:
            case [Call("gt", (x, Column(low))), Call("le", (same, Column(high)))] if (
                x == same and not parts_of(x, Column)
            ):
                compared.append(x)
                ends += low, high
            case _:
                return [], (), quantity
    return compared, tuple(ends), quantity


def rebuild_trees(low: Floats, high: Floats) -> Trees | None:
    """From each box's ends, by axis and row. None unless the boxes are whole trees, in order."""
    if not (low < high).all():
        return None
    count = low.shape[1]
    nodes = first_leaves = np.arange(count)
    axes, limits = [np.zeros(count, dtype=np.intp)], [np.full(count, np.inf)]
    children, high = [np.repeat(nodes, 2)], high.copy()
    for _ in range(_DEEPEST):
        left, axis = _halves(low, high)
        if not len(left):
            break
        axes.append(axis)
        limits.append(high[axis, left])
        children.append(np.column_stack([nodes[left], nodes[left + 1]]).ravel())
        high[axis, left] = high[axis, left + 1]
        nodes = nodes.copy()
        nodes[left] = count + np.arange(len(left))
        count += len(left)
        kept = np.delete(np.arange(len(nodes)), left + 1)
        low, high = low.take(kept, axis=1), high.take(kept, axis=1)
        nodes, first_leaves = nodes[kept], first_leaves[kept]
    if (low != -NO_LIMIT).any() or (high != NO_LIMIT).any():
        return None
    joined = np.concatenate
    return Trees(joined(axes), joined(limits), joined(children), nodes, first_leaves)


def _halves(low: Floats, high: Floats) -> tuple[Integers, Integers]:
    """Rows that can be joined to the next, no row twice, and the axis along which they meet."""
    differs = (low[:, :-1] != low[:, 1:]) | (high[:, :-1] != high[:, 1:])
    left = np.flatnonzero(differs.sum(axis=0, dtype=np.int16) == 1)
    axis = differs[:, left].argmax(axis=0)
    meets = high[axis, left] == low[axis, left + 1]
    left, axis = left[meets], axis[meets]
    run_starts = np.maximum.accumulate(np.where(np.diff(left, prepend=-2) > 1, left, 0))
    alternate = (left - run_starts) % 2 == 0
    return left[alternate], axis[alternate]
