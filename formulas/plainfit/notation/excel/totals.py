"""The functions that make one number of whole ranges."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from plainfit.errors import EquationError
from plainfit.expression import (
    Call,
    Node,
    Number,
    Text,
    add,
    call,
    children,
    multiply,
    parts_of,
    with_children,
)
from plainfit.expression.nodes import UNDEFINED
from plainfit.expression.operators import COMPARISONS
from plainfit.expression.parse import NUMBER
from plainfit.notation.excel.errors import is_number, words_as
from plainfit.notation.excel.values import (
    FALSE,
    ONE,
    SIGNS,
    TRUE,
    ZERO,
    Blank,
    Cells,
    Criterion,
    Held,
    branchwise,
    choice,
    compare,
    has_words,
    is_truth,
    leaves,
    truth,
)


def _spread(args: Sequence[Node], *, truths: bool = False) -> list[Node]:
    """The arguments with their ranges spread out, less the cells that Excel passes over."""
    numbers: list[Node] = []
    for node in args:
        if isinstance(node, Cells):
            filled = (item for item in node.items if not isinstance(item, Text | Blank))
            numbers += [item for item in filled if truths or not is_truth(item)]
        elif parts_of(node, Cells):
            raise EquationError("Arithmetic on whole ranges is supported only in SUMPRODUCT.")
        elif not (isinstance(node, Blank) and node.cell):
            numbers.append(node)
    return numbers


def gathering(gather: Callable[[list[Node]], Node]) -> Callable[..., Node]:
    """A function of the numbers among its arguments, whichever ranges those turn out to be."""

    def function(*args: Node) -> Node:
        for at, node in enumerate(args):
            if isinstance(node, Call) and any(isinstance(leaf, Cells) for leaf in leaves(node)):
                return branchwise(partial(with_range, args, at), node)
        return gather(_spread(args))

    def with_range(args: Sequence[Node], at: int, cells: Node) -> Node:
        return function(*args[:at], cells, *args[at + 1 :])

    return function


def passing_over(neutral: float, numbers: list[Node]) -> list[Node]:
    """A cell that gives words counts as `neutral`."""
    return [words_as(Number(neutral), n) if isinstance(n, Held) else n for n in numbers]


def count(numbers: list[Node]) -> Node:
    tests = list(map(is_number, numbers))
    unsure = [test for test in tests if test not in (TRUE, FALSE)]
    return add(tests.count(TRUE), *unsure)


def joined(op: str, neutral: float, numbers: list[Node]) -> Node:
    if not numbers:
        return ZERO
    parts = passing_over(neutral, numbers)
    if op == "add":
        return add(*parts)
    whole = multiply(*parts) if op == "mul" else call(op, *parts)
    if not all(map(has_words, numbers)):
        return whole
    return choice(
        call("eq", whole, neutral) if op != "mul" else call("not", count(numbers)), ZERO, whole
    )


def average(numbers: list[Node]) -> Node:
    divisor = count(numbers) if any(map(has_words, numbers)) else len(numbers)
    return joined("add", 0, numbers) / divisor


def median(numbers: list[Node]) -> Node:
    if len(numbers) != 3 or any(map(has_words, numbers)):
        raise EquationError("MEDIAN is read only of three numbers, as when it limits one of them.")
    a, b, c = numbers
    return call("max", call("min", a, b), call("min", call("max", a, b), c))


def logical(op: str, *args: Node) -> Node:
    if not (tests := _spread(args, truths=True)):
        return UNDEFINED
    if {*tests} <= {TRUE, FALSE}:
        return truth(FALSE not in tests if op == "and" else TRUE in tests)
    return call(op, *tests)


def sum_of_products(*args: Node) -> Node:
    ranges = [cells for node in args for cells in parts_of(node, Cells)]
    shapes = {(len(cells.items), cells.width) for cells in ranges} or {(1, 1)}
    # Inside SUMPRODUCT, Excel's own answer for these depends on its version.
    collapses = any(p.op == "if" and parts_of(p, Cells) for a in args for p in parts_of(a, Call))
    if len(shapes) > 1 or collapses:
        raise EquationError("SUMPRODUCT needs ranges of one shape, with no IF around them.")
    ((length, _),) = shapes
    rows = ([_element(node, index) for node in args] for index in range(length))
    return add(*(multiply(*(ZERO if is_truth(n) else words_as(ZERO, n) for n in r)) for r in rows))


def _element(node: Node, index: int) -> Node:
    if isinstance(node, Cells):
        return Blank() if isinstance(node.items[index], Blank) else node.items[index]
    parts = [_element(child, index) for child in children(node)]
    if isinstance(node, Call) and node.op in COMPARISONS and parts != list(node.args):
        return compare(node.op, *parts)
    return with_children(node, parts)


def _meets(item: Node, criterion: Node) -> Node:
    """A criterion is a value, or a comparison in words such as ">5"."""
    if isinstance(criterion, Criterion):
        op, limit = criterion.op, criterion.limit
    elif isinstance(criterion, Text):
        sign = max(filter(criterion.value.startswith, SIGNS), key=len, default="")
        op, words = SIGNS[sign or "="], criterion.value.removeprefix(sign)
        if {*words} & {*"*?~"}:
            raise EquationError("A criterion with the wildcards * or ? is not supported.")
        limit = Number(float(words)) if re.fullmatch(f"-?{NUMBER}", words) else Text(words)
    elif has_words(criterion):
        return branchwise(partial(_meets, item), criterion)
    else:
        op, limit = "eq", criterion

    def test(value: Node) -> Node:
        is_alike = isinstance(value, Text) == isinstance(limit, Text) and type(value) is not Blank
        return compare(op, value, limit) if is_alike or limit == Text("") else truth(op == "ne")

    return branchwise(test, item) if has_words(item) else test(item)


def sum_where(values: Node | None, *conditions: Node) -> Node:
    """SUMIFS, or without `values` COUNTIFS. `conditions` are ranges, each with its criterion."""
    given = [*conditions[::2], *([values] if values else [])]
    ranges = [cells.items for cells in given if isinstance(cells, Cells)]
    if len(conditions) % 2 or len(ranges) < len(given) or len(set(map(len, ranges))) != 1:
        raise EquationError("SUMIF and its kind need ranges of one size, each with a criterion.")
    terms = []
    for row in zip(*ranges, strict=True):
        tests = list(map(_meets, row, conditions[1::2]))
        if FALSE not in tests:
            value = words_as(ZERO, row[-1]) if values else ONE
            unsure = [test for test in tests if test != TRUE]
            terms.append(
                choice(logical("and", *unsure) if unsure[1:] else [*unsure, TRUE][0], value, ZERO)
            )
    return add(*terms)
