"""Quick sums over the tables of leaves, support points and neurons.

Each is recognised in the expression and the table themselves, so nothing is stored beside what is
printed. Anything else, and any extreme number, is left to the term-by-term sum in `evaluate`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from plainfit.expression.box_trees import box_tests
from plainfit.expression.leaf_search import Descent, Masks, leaf_search
from plainfit.expression.nodes import (
    Call,
    Column,
    ConstantTable,
    Floats,
    Node,
    Number,
    RowSum,
    Symbol,
    multiply,
    parts_of,
    rewritten,
    symbols_in,
    terms_of,
    walk,
)

# Far enough from overflow that no product of two such numbers can reach it.
ORDINARY = 1e100
_CELLS_AT_ONCE = 1 << 15
# Expanding a square loses digits in proportion to the points' squared distance from their centre.
_FARTHEST_POINT_SQUARED = 2e3
_NARROWEST = 1e-40
_MATRIX = Symbol("(matrix)")  # no model can have this name

Evaluator = Callable[[Node, Mapping[str, Floats]], Floats]
# The inputs that a part of the body reads, and its value by table row and point, given theirs.
_Matrix = tuple[list[Node], Callable[[Floats], Floats]]

_searches: WeakKeyDictionary[ConstantTable, dict[tuple[str, ...], Descent | Masks | None]]
_searches = WeakKeyDictionary()


@dataclass(frozen=True)
class QuickSum:
    """`total` takes the values of `arguments`, which read no column, each below ORDINARY."""

    arguments: Sequence[Node]
    total: Callable[[Sequence[Floats]], Floats]


def quick_sum(node: RowSum, value: Evaluator) -> QuickSum | None:
    """`value` evaluates an expression over arrays of any shape."""
    quick = _leaves(node) or _through_matrix(node, value)
    return None if quick is None or any(parts_of(x, Column) for x in quick.arguments) else quick


def is_ordinary(numbers: Floats) -> bool:
    return bool(numbers.min() > -ORDINARY and numbers.max() < ORDINARY)


def _leaves(node: RowSum) -> QuickSum | None:
    """(x > [above])*(x <= [up_to])* ... times [value], or times ([value] - mean)^2."""
    table, (compared, ends, quantity) = node.table, box_tests(node.body)
    if not ends:
        return None
    match quantity:
        case Column(name):
            means = []
        case Call("pow", (Call("add", (Column(name), Call("neg", (mean,)))), Number(2.0))):
            means = [mean]
        case _:
            return None
    known, values = _searches.setdefault(table, {}), table.column(name)
    if ends not in known:
        known[ends] = leaf_search(table.stacked(ends[::2]), table.stacked(ends[1::2]))
    search = known[ends]
    if search is None or not is_ordinary(values):
        return None

    def total(arguments: Sequence[Floats]) -> Floats:
        sums = np.zeros(len(arguments[0]))
        for rows, leaves in search.blocks(arguments[: len(compared)]):
            terms = values.take(leaves, mode="clip")
            if means:
                terms = (terms - arguments[-1][rows, None]) ** 2
            sums[rows] += terms.dot(np.ones(terms.shape[1]))
        return sums

    return QuickSum([*compared, *means], total)


def _through_matrix(node: RowSum, value: Evaluator) -> QuickSum | None:
    """[weight] times a function of one squared distance, or of one neuron's signal."""
    match node.body:
        case Call("mul", (Column(weight), *factors)) if is_ordinary(node.table.values):
            function = multiply(*factors)
        case _:
            return None
    for part in walk(function):
        gaussian = function == Call("exp", (Call("neg", (part,)),))
        if found := _distances(node.table, part, expand=gaussian) or _signals(node.table, part):
            break
    else:
        return None
    inputs, matrix = found
    rest = rewritten(function, lambda inner: _MATRIX if inner == part else None)
    if symbols_in(rest) != [_MATRIX.name] or parts_of(rest, Column):
        return None
    weights = node.table.column(weight)

    def total(arguments: Sequence[Floats]) -> Floats:
        points, together = np.array(arguments), max(8, _CELLS_AT_ONCE // len(weights))
        sums = np.empty(points.shape[1])
        for start in range(0, len(sums), together):
            rows = slice(start, start + together)
            terms = value(rest, {_MATRIX.name: matrix(points[:, rows])})
            with np.errstate(over="ignore"):
                sums[rows] = weights @ terms
        return np.where(np.isinf(sums), np.nan, sums)

    return QuickSum(inputs, total)


def _distances(table: ConstantTable, node: Node, *, expand: bool) -> _Matrix | None:
    """((x - [point])/width)^2 + ... Expanded, it is quicker, but imprecise near zero."""
    inputs, names, widths = [], [], []
    for term in terms_of(node):
        match term:
            case Call("pow", (Call("div", (difference, Number(width))), Number(2.0))):
                widths.append([width])
            case _:
                return None
        match difference:
            case Call("add", (x, Call("neg", (Column(name),)))) if width > _NARROWEST:
                inputs.append(x)
                names.append(name)
            case _:
                return None
    points, scales = table.stacked(names), np.array(widths)
    centres = points.mean(axis=1, keepdims=True)
    points = ((points - centres) / scales).T
    squares = np.sum(points**2, axis=1)
    factors = np.column_stack([-2 * points, squares, np.ones_like(squares)])

    def expanded(given: Floats) -> Floats:
        scaled = (given - centres) / scales
        design = np.vstack([scaled, np.ones(scaled.shape[1]), np.sum(scaled**2, axis=0)])
        return np.asarray(factors @ design)

    def direct(given: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(points, ((given - centres) / scales).T, "sqeuclidean"))

    return inputs, expanded if expand and squares.max() < _FARTHEST_POINT_SQUARED else direct


def _signals(table: ConstantTable, node: Node) -> _Matrix | None:
    """[bias] + [slope]*x + ..."""
    bias, *terms = terms_of(node)
    inputs, names = [], []
    for term in terms:
        match term:
            case Call("mul", (Column(name), x)):
                inputs.append(x)
                names.append(name)
            case _:
                return None
    if not inputs or not isinstance(bias, Column):
        return None
    slopes, biases = table.stacked(names).T, table.column(bias.name)[:, None]
    return inputs, lambda given: slopes @ given + biases
