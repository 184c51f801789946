"""The node types, and the functions that build and walk trees of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import EquationError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
# Excel cuts a number in a formula to 15 digits, so a model never holds more than Excel can.
SIGNIFICANT_DIGITS = 15
SMALLEST_NUMBER = 1e-307
LARGEST_NUMBER = 9.99999999999999e307


class Node:
    """An immutable expression. Python's arithmetic operators build larger ones."""

    __array_ufunc__ = None  # so that numpy scalars defer to the reflected operators below

    def __add__(self, other: Node | float) -> Node:
        return add(self, other)

    def __radd__(self, other: float) -> Node:
        return add(other, self)

    def __sub__(self, other: Node | float) -> Node:
        return add(self, negate(as_node(other)))

    def __rsub__(self, other: float) -> Node:
        return add(other, negate(self))

    def __mul__(self, other: Node | float) -> Node:
        return multiply(self, other)

    def __rmul__(self, other: float) -> Node:
        return multiply(other, self)

    def __truediv__(self, other: Node | float) -> Node:
        return call("div", self, other)

    def __rtruediv__(self, other: float) -> Node:
        return call("div", other, self)

    def __pow__(self, other: Node | float) -> Node:
        return call("pow", self, other)

    def __rpow__(self, other: float) -> Node:
        return call("pow", other, self)

    def __neg__(self) -> Node:
        return negate(self)


@dataclass(frozen=True)
class Number(Node):
    """A constant. `written` is its spelling in the source, whose zeros show its precision.

    `cell` is where it was typed, if it comes from a table in a workbook.
    """

    value: float
    written: str = field(default="", compare=False, repr=False)
    cell: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        if not abs(self.value) <= LARGEST_NUMBER:
            raise EquationError(f"A spreadsheet cannot hold {self.written or self.value}.")
        rounded = float(f"{self.value:.{SIGNIFICANT_DIGITS}g}")
        object.__setattr__(self, "value", rounded if abs(rounded) >= SMALLEST_NUMBER else 0.0)


@dataclass(frozen=True)
class Symbol(Node):
    """An input or an earlier step."""

    name: str


@dataclass(frozen=True)
class Text(Node):
    """A category, as in `soil == "sand"`. In arrays a category is its position, `code`."""

    value: str
    code: float = field(default=math.nan, compare=False)


@dataclass(frozen=True)
class Call(Node):
    """An operator from the table of operators, applied to its arguments."""

    op: str
    args: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class ConstantTable:
    """A table of numbers with one row per leaf, neuron or support point."""

    name: str
    columns: tuple[str, ...]
    values: Floats
    meaning: str = ""

    def __post_init__(self) -> None:
        values = np.array(self.values, dtype=np.float64, order="F")
        if values.ndim != 2 or values.shape[1] != len(self.columns) or not values.size:
            raise EquationError(f"Table {self.name} needs rows of {len(self.columns)} numbers.")
        if not np.isfinite(values).all():
            raise EquationError(f"Table {self.name} holds something that is not a number.")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    def column(self, name: str) -> Floats:
        return self.values[:, self.columns.index(name)]

    def stacked(self, names: Sequence[str]) -> Floats:
        """These columns, each as a row."""
        return np.array([self.column(name) for name in names])

    def records(self) -> Iterator[dict[str, float]]:
        """Each row's numbers, by column."""
        return (dict(zip(self.columns, row, strict=True)) for row in self.values.tolist())

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, ConstantTable)
            and (self.name, self.columns) == (other.name, other.columns)
            and np.array_equal(self.values, other.values)
        )

    def __hash__(self) -> int:
        return hash((self.name, self.columns))


@dataclass(frozen=True)
class Column(Node):
    """Inside a RowSum, the current row's number in this column of its table."""

    name: str


@dataclass(frozen=True)
class RowSum(Node):
    """The sum of `body` over the rows of a table of constants."""

    table: ConstantTable
    body: Node


Kind = TypeVar("Kind", bound=Node)
UNDEFINED = Call("div", (Number(0), Number(0)))  # as a model writes #N/A


def as_node(value: Node | float) -> Node:
    return value if isinstance(value, Node) else Number(float(value))


def call(op: str, *args: Node | float) -> Call:
    return Call(op, tuple(map(as_node, args)))


def _chain(op: str, operands: Sequence[Node | float], neutral: float) -> Node:
    # Only a leading chain is absorbed: that keeps the order of evaluation, and so every bit.
    if len(operands) < 2:
        return as_node(operands[0] if operands else neutral)
    first, *rest = map(as_node, operands)
    leading = first.args if isinstance(first, Call) and first.op == op else (first,)
    return Call(op, (*leading, *rest))


def add(*terms: Node | float) -> Node:
    return _chain("add", terms, 0.0)


def multiply(*factors: Node | float) -> Node:
    return _chain("mul", factors, 1.0)


def negate(node: Node) -> Node:
    """Minus `node`, with the sign taken into the leading factor where there is one."""
    match node:
        case Number(value, written) if value:
            return Number(-value, written)
        case Call("neg", (inner,)):
            return inner
        case Call("mul" | "div" as op, (first, *rest)):
            return Call(op, (negate(first), *rest))
    return Call("neg", (node,))


def hinge(node: Node) -> Node:
    return call("max", 0, node)


def terms_of(node: Node) -> tuple[Node, ...]:
    """The added terms of a sum; anything else is one term."""
    return node.args if isinstance(node, Call) and node.op == "add" else (node,)


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Call):
        return node.args
    return (node.body,) if isinstance(node, RowSum) else ()


def with_children(node: Node, new: Sequence[Node]) -> Node:
    if isinstance(node, Call):
        return Call(node.op, tuple(new))
    return RowSum(node.table, new[0]) if isinstance(node, RowSum) else node


def walk(node: Node) -> Iterator[Node]:
    """Every node of the tree, parents first, from left to right."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def parts_of(node: Node, kind: type[Kind]) -> list[Kind]:
    """Those nodes of the tree that are of this type, in the order of `walk`."""
    return [part for part in walk(node) if isinstance(part, kind)]


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """`node` with what `change` gives for any part in that part's place, from the top down."""
    return change(node) or with_children(node, [rewritten(x, change) for x in children(node)])


def size(node: Node) -> int:
    """The count of operands and operators as written: a + b - c has five."""
    count = 0
    for part in walk(node):
        count += max(1, len(children(part)) - 1)
        if isinstance(part, Call) and part.op == "add":  # a minus sign stands for the plus
            count -= sum(isinstance(term, Call) and term.op == "neg" for term in part.args[1:])
    return count


def symbols_in(node: Node) -> list[str]:
    """The names that `node` reads, in order of first use."""
    return list(dict.fromkeys(part.name for part in parts_of(node, Symbol)))


def substitute(node: Node, replacements: Mapping[str, Node]) -> Node:
    """`node` with each named symbol replaced."""
    if isinstance(node, Symbol):
        return replacements.get(node.name, node)
    return with_children(node, [substitute(child, replacements) for child in children(node)])
