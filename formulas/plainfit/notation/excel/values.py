"""What a formula can give besides a number: words, a blank, a range, or a choice among them.

A model holds only numbers. So a function of words or ranges is worked out here for each branch
of the `if`s that choose them, and only the tests and the numbers are left.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from plainfit.errors import EquationError
from plainfit.expression import (
    OPERATORS,
    Call,
    Node,
    Number,
    Symbol,
    Text,
    call,
    children,
    evaluate,
    parts_of,
    with_children,
)
from plainfit.expression.nodes import UNDEFINED
from plainfit.expression.operators import COMPARISONS

ZERO, ONE = Number(0), Number(1)
TRUE, FALSE = call("not", 0), call("not", 1)
SIGNS = {sign: op for op, sign in COMPARISONS.items() if op not in ("eq", "ne")} | {
    "=": "eq",
    "<>": "ne",
}
DIGITS = "\uffff"  # in text, stands for a number that varies
_LONGEST_CHAIN = 24  # Excel nests 64 functions
_MOST_BRANCHES = 5_000


@dataclass(frozen=True)
class Blank(Node):
    """An empty cell, or without `cell` an argument that was left out."""

    cell: str = ""


@dataclass(frozen=True)
class Unreadable(Node):
    """A cell that cannot be read, which is a fault only if the result needs it."""

    reason: str


@dataclass(frozen=True)
class Criterion(Node):
    """Text like ">"&B2, for SUMIF."""

    op: str
    limit: Node


@dataclass(frozen=True)
class Cells(Node):
    """A range, row by row."""

    items: tuple[Node, ...]
    width: int = 1

    @property
    def height(self) -> int:
        return len(self.items) // self.width

    def row(self, index: int) -> "Cells":
        return Cells(self.items[index * self.width : (index + 1) * self.width], self.width)

    def column(self, index: int) -> "Cells":
        return Cells(self.items[index :: self.width])


@dataclass(frozen=True)
class Held(Node):
    """A cell that is a step called `name`, with what is known of the `value` in it."""

    name: str
    value: Node = field(compare=False, repr=False)
    number: float | None = field(compare=False)  # if no input moves it
    branches: Node | None = field(compare=False, repr=False)  # if it can give words


def held(name: str, value: Node) -> Node:
    """What a formula finds when it reads the cell `name`, whose own formula gives `value`."""

    def branches(node: Node) -> Node:
        match _opened(node):
            case Text() as words:
                return words
            case Call("if", (test, Text() as words, own)) if test == fails(own) and node is value:
                return Call("if", (fails(Symbol(name)), words, Symbol(name)))
            case Call("if", (test, *sides)) if has_words(node):
                return Call("if", (test, *map(branches, sides)))
        return Symbol(name)

    if isinstance(value, Text) or value in (TRUE, FALSE):
        return value
    cell = Held(name, value, constant(value), branches(value) if has_words(value) else None)
    return call("ne", cell, 0) if is_truth(value) else cell


def one_of(name: str, categories: Sequence[str]) -> Node:
    """An input that takes one of a list of words or numbers."""

    def meaning(category: str) -> Node:
        try:
            return Number(float(category))
        except ValueError:
            return {"true": TRUE, "false": FALSE}.get(category.lower(), Text(category))

    tests = (call("eq", Symbol(name), Text(word, code)) for code, word in enumerate(categories))
    *cases, (_, last) = zip(tests, map(meaning, categories), strict=True)
    return first_true(cases, last)


def _opened(node: Node) -> Node:
    return node.branches or node if isinstance(node, Held) else node


def leaves(node: Node) -> Iterator[Node]:
    """Each value that `node` can choose."""
    match _opened(node):
        case Call("if", (_, *sides)):
            for side in sides:
                yield from leaves(side)
        case other:
            yield other


def has_words(node: Node) -> bool:
    return any(isinstance(leaf, Text) for leaf in leaves(node))


def is_truth(node: Node) -> bool:
    defined = [leaf for leaf in leaves(node) if leaf != UNDEFINED]
    return {isinstance(v, Call) and OPERATORS[v.op].gives_truth for v in defined} == {True}


def fails(node: Node) -> Node:
    """ISERROR, of a number."""
    return call("eq", call("iferror", 0 * node, 1), 1)


def truth(holds: bool) -> Node:
    return TRUE if holds else FALSE


def constant(node: Node) -> float | None:
    """Its value, if it is a number that no input moves."""
    if isinstance(node, Number | Held):
        return node.value if isinstance(node, Number) else node.number
    if isinstance(node, Blank):
        return 0.0
    known = [constant(part) for part in children(node)]
    if not isinstance(node, Call) or None in known:
        return None
    names = tuple(Symbol(str(index)) for index in range(len(known)))
    arguments = {name.name: np.array([x]) for name, x in zip(names, known, strict=True)}
    return float(evaluate(Call(node.op, names), arguments)[0])


def _category(test: Node) -> tuple[str, str] | None:
    match test:
        case Call("eq", (Symbol(name), Text(word))):
            return name, word
    return None


def choice(test: Node, if_true: Node, if_false: Node) -> Node:
    """IF, less whatever comparing words has already decided."""
    if test in (TRUE, FALSE):
        return if_true if test == TRUE else if_false
    if is_truth(test) and {if_true, if_false} == {TRUE, FALSE}:
        return test if if_true == TRUE else call("not", test)
    if test == fails(if_false) and not has_words(if_true):
        return if_false if if_true == UNDEFINED else call("iferror", if_false, if_true)
    if asked := _category(test):
        other = _category(if_false)
        excludes = if_true == FALSE and other and other[0] == asked[0] and other != asked
        if excludes or (if_true == if_false and not isinstance(if_true, Number)):
            return if_false
    return call("if", test, if_true, if_false)


def first_true(cases: Sequence[tuple[Node, Node]], otherwise: Node) -> Node:
    """The value beside the first test that holds."""
    cases = [case for case in cases if case[0] != FALSE]
    if decided := [index for index, (test, _) in enumerate(cases) if test == TRUE]:
        cases, otherwise = cases[: decided[0]], cases[decided[0]][1]
    if len(cases) > _LONGEST_CHAIN:
        first, rest = cases[: len(cases) // 2], cases[len(cases) // 2 :]
        among_first = call("or", *(test for test, _ in first))
        return choice(
            among_first, first_true(first[:-1], first[-1][1]), first_true(rest, otherwise)
        )
    for test, value in reversed(cases):
        otherwise = choice(test, value, otherwise)
    return otherwise


def branchwise(function: Callable[..., Node], *args: Node) -> Node:
    """`function` of each combination of values that `args` can choose. An error passes through."""
    count = itertools.count()

    def within(values: Sequence[Node], decided: Mapping[Node, bool]) -> Node:
        for index, value in enumerate(map(_opened, values)):
            if value == UNDEFINED or isinstance(value, Unreadable):
                return value
            if isinstance(value, Call) and value.op == "if":
                test, *sides = value.args
                ways = [decided[test]] if test in decided else [True, False]
                before, after = values[:index], values[index + 1 :]
                found = [
                    within([*before, sides[not w], *after], {**decided, test: w}) for w in ways
                ]
                return choice(test, *found) if found[1:] else found[0]
        if next(count) > _MOST_BRANCHES:
            raise EquationError(f"The formula has more than {_MOST_BRANCHES:,} branches.")
        return function(*map(_opened, values))

    return within(args, {})


def compare(op: str, left: Node, right: Node) -> Node:
    """As Excel compares: words ignore case, and are greater than any number."""
    if parts_of(left, Cells) or parts_of(right, Cells):
        return call(op, left, right)  # SUMPRODUCT compares them cell by cell
    if has_words(left) or has_words(right):
        return branchwise(lambda first, second: _compare_one(op, first, second), left, right)
    if is_truth(left) != is_truth(right) and Blank not in (type(left), type(right)):
        raise EquationError(
            "The formula compares TRUE or FALSE with a number, as 0<x<1 does. Excel does "
            "not read that as a range: write AND(0<x, x<1)."
        )
    return call(op, left, right)


def compare_as_typed(op: str, left: Node, right: Node) -> Node:
    """By a sign in a formula, fixed numbers that agree to 15 digits are equal: 0.1*3 and 0.3."""
    first, second = constant(left), constant(right)
    if first and second and abs(first - second) > 0 and f"{first:.15g}" == f"{second:.15g}":
        return truth(op in ("eq", "le", "ge"))
    return compare(op, left, right)


def _compare_one(op: str, *sides: Node) -> Node:
    if not any(isinstance(side, Text) for side in sides):
        return call(op, *sides)
    first, second = (
        (1, side.value.lower()) if isinstance(side, Text) else (int(isinstance(side, Blank)), "")
        for side in sides
    )
    starts = [words.partition(DIGITS)[0] for _, words in (first, second)]
    shared = min(map(len, starts))
    if (
        DIGITS in first[1] + second[1]
        and first[1]
        and second[1]
        and starts[0][:shared] == starts[1][:shared]
    ):
        raise EquationError("Text that is made from a number is compared, which is not supported.")
    return truth(OPERATORS[op].compute((first > second) - (first < second), 0))


def numeric(node: Node, blanks: list[str], *, may_be_words: bool = True) -> Node:
    """`node` as a model holds it, where words are undefined. Empty cells that it reads as 0 are
    added to `blanks`.
    """
    match node:
        case Held(name):
            return Symbol(name)
        case Blank(cell):
            blanks += [cell] if cell else []
            return Number(0)
        case Text() | Criterion() if may_be_words:
            return UNDEFINED
        case Text(words):
            raise EquationError(f"The text '{words[:40]}' is used where a number is needed.")
        case Criterion():
            raise EquationError("Text is used where a number is needed.")
        case Cells():
            raise EquationError("A range of cells is used where one number is needed.")
        case Unreadable(reason):
            raise UnreadableCell(reason)
        case Call() if _category(node):
            return node
        case Call("if", (test, Text(), own)) if test == fails(own):
            return numeric(own, blanks)
    chooses = isinstance(node, Call) and node.op == "if"
    parts = enumerate(children(node))
    return with_children(
        node, [numeric(part, blanks, may_be_words=chooses and n > 0) for n, part in parts]
    )


class UnreadableCell(EquationError):
    """Its message already names the cell."""
