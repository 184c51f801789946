"""Excel's functions that are not simply operators. Each is one entry of `FUNCTIONS`."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial

from plainfit.errors import EquationError
from plainfit.expression import (
    Call,
    Node,
    Number,
    Symbol,
    Text,
    add,
    call,
    children,
    format_number,
    multiply,
    walk,
    with_children,
)
from plainfit.expression.nodes import LARGEST_NUMBER, UNDEFINED
from plainfit.expression.operators import COMPARISONS
from plainfit.notation.excel import lookups
from plainfit.notation.excel.values import (
    FALSE,
    TRUE,
    Blank,
    Cells,
    Held,
    branchwise,
    choice,
    compare,
    constant,
    fails,
    first_true,
    has_words,
    is_truth,
    leaves,
    truth,
)

_ZERO, _ONE = Number(0), Number(1)


def _words_as(other: Node, node: Node) -> Node:
    if not has_words(node):
        return node
    return branchwise(lambda leaf: other if isinstance(leaf, Text) else leaf, node)


def _always_fails(node: Node) -> bool:
    """As arithmetic on the "" of a spare row does."""
    if not isinstance(node, Call) or node.op in ("if", "iferror", *COMPARISONS):
        return False
    words = (part.value for part in node.args if isinstance(part, Text))
    return any(not re.search(r"\d", text) for text in words) or any(map(_always_fails, node.args))


def _is_error(node: Node) -> Node:
    if _always_fails(node):
        return TRUE
    if isinstance(node, Symbol):  # an input
        return FALSE
    node = _words_as(_ZERO, node)
    if (value := constant(node)) is not None:
        return truth(math.isnan(value))
    return fails(node)


def _if_error(tried: Node, other: Node) -> Node:
    if has_words(tried) or has_words(other) or _always_fails(tried):
        return choice(_is_error(tried), other, tried)
    return call("iferror", tried, other)


def _is_number(node: Node) -> Node:
    if isinstance(node, Text | Blank) or is_truth(node):
        return FALSE
    test = fails(_words_as(UNDEFINED, node)) if has_words(node) else _is_error(node)
    return choice(test, FALSE, TRUE)


def _spread(args: Sequence[Node], *, truths: bool = False) -> list[Node]:
    """The arguments with their ranges spread out, less the cells that Excel passes over."""
    numbers: list[Node] = []
    for node in args:
        if isinstance(node, Cells):
            filled = (item for item in node.items if not isinstance(item, Text | Blank))
            numbers += [item for item in filled if truths or not is_truth(item)]
        elif any(isinstance(part, Cells) for part in walk(node)):
            raise EquationError("Arithmetic on whole ranges is supported only in SUMPRODUCT.")
        elif not (isinstance(node, Blank) and node.cell):
            numbers.append(node)
    return numbers


def _gathering(gather: Callable[[list[Node]], Node]) -> Callable[..., Node]:
    """A function of the numbers among its arguments, whichever ranges those turn out to be."""

    def function(*args: Node) -> Node:
        for at, node in enumerate(args):
            if isinstance(node, Call) and any(isinstance(leaf, Cells) for leaf in leaves(node)):
                return branchwise(partial(with_range, args, at), node)
        return gather(_spread(args))

    def with_range(args: Sequence[Node], at: int, cells: Node) -> Node:
        return function(*args[:at], cells, *args[at + 1 :])

    return function


def _passing_over(neutral: float, numbers: list[Node]) -> list[Node]:
    """A cell that gives words counts as `neutral`."""
    return [_words_as(Number(neutral), n) if isinstance(n, Held) else n for n in numbers]


def _count(numbers: list[Node]) -> Node:
    tests = list(map(_is_number, numbers))
    unsure = [test for test in tests if test not in (TRUE, FALSE)]
    return add(tests.count(TRUE), *unsure)


def _joined(op: str, neutral: float, numbers: list[Node]) -> Node:
    if not numbers:
        return _ZERO
    parts = _passing_over(neutral, numbers)
    if op == "add":
        return add(*parts)
    joined = multiply(*parts) if op == "mul" else call(op, *parts)
    if not all(map(has_words, numbers)):
        return joined
    return choice(
        call("eq", joined, neutral) if op != "mul" else call("not", _count(numbers)), _ZERO, joined
    )


def _average(numbers: list[Node]) -> Node:
    count = _count(numbers) if any(map(has_words, numbers)) else len(numbers)
    return _joined("add", 0, numbers) / count


def _logical(op: str, *args: Node) -> Node:
    if not (tests := _spread(args, truths=True)):
        return UNDEFINED
    if {*tests} <= {TRUE, FALSE}:
        return truth(FALSE not in tests if op == "and" else TRUE in tests)
    return call(op, *tests)


def _sum_of_products(*args: Node) -> Node:
    ranges = [part for node in args for part in walk(node) if isinstance(part, Cells)]
    shapes = {(len(cells.items), cells.width) for cells in ranges} or {(1, 1)}
    parts = [part for node in args for part in walk(node) if isinstance(part, Call)]
    # Inside SUMPRODUCT, Excel's own answer for these depends on its version.
    collapses = any(p.op == "if" and any(isinstance(q, Cells) for q in walk(p)) for p in parts)
    if len(shapes) > 1 or collapses:
        raise EquationError("SUMPRODUCT needs ranges of one shape, with no IF around them.")
    ((count, _),) = shapes
    rows = ([_element(node, index) for node in args] for index in range(count))
    return add(
        *(multiply(*(_ZERO if is_truth(n) else _words_as(_ZERO, n) for n in r)) for r in rows)
    )


def _element(node: Node, index: int) -> Node:
    if isinstance(node, Cells):
        return Blank() if isinstance(node.items[index], Blank) else node.items[index]
    parts = [_element(child, index) for child in children(node)]
    if isinstance(node, Call) and node.op in COMPARISONS and parts != list(node.args):
        return compare(node.op, *parts)
    return with_children(node, parts)


def _pairs(args: Sequence[Node]) -> list[tuple[Node, Node]]:
    return list(zip(args[::2], args[1::2], strict=False))


def _ifs(*args: Node) -> Node:
    if len(args) % 2:
        raise EquationError("IFS needs a value after each test.")
    return first_true(_pairs(args), UNDEFINED)


def _switch(key: Node, *args: Node) -> Node:
    cases = [(compare("eq", key, label), value) for label, value in _pairs(args)]
    return first_true(cases, args[-1] if len(args) % 2 else UNDEFINED)


def _spelled(node: Node) -> str:
    if isinstance(node, Text | Blank):
        return node.value if isinstance(node, Text) else ""
    if (value := constant(node)) is None:
        raise EquationError("A number that varies is made into text, which is not supported.")
    return format_number(value)


def _on_words(function: Callable[..., str], *args: Node) -> Node:
    return branchwise(lambda *values: Text(function(*map(_spelled, values))), *args)


def _multiple(op: str, value: Node, step: Node) -> Node:
    """FLOOR, CEILING and MROUND. Only MROUND refuses a negative number with a positive step."""
    count = {
        "floor": call("int", value / step),
        "ceiling": -call("int", -value / step),
        "mround": call("round", value / step, 0),
    }[op]
    if op != "mround" and (constant(step) or 0) > 0:
        return step * count
    signs = call("lt", value * step, 0)
    refused = signs if op == "mround" else call("and", signs, call("lt", step, 0))
    zero = call("eq", value if op == "floor" else step, 0)
    return first_true([(refused, UNDEFINED), (zero, _ZERO)], step * count)


def _size(cells: Node) -> tuple[int, int]:
    return (cells.height, cells.width) if isinstance(cells, Cells) else (1, 1)


FUNCTIONS: dict[str, Callable[..., Node]] = {
    "true": lambda: TRUE,
    "false": lambda: FALSE,
    "na": lambda: UNDEFINED,
    "if": lambda test, value, otherwise=_ZERO: choice(test, value, otherwise),
    "ifs": _ifs,
    "switch": _switch,
    "choose": lookups.choose,
    "and": partial(_logical, "and"),
    "or": partial(_logical, "or"),
    "not": lambda test: truth(test == FALSE) if test in (TRUE, FALSE) else call("not", test),
    "iferror": _if_error,
    "iserror": _is_error,
    "isnumber": _is_number,
    "isblank": lambda x: truth(isinstance(x, Blank)),
    "isomitted": lambda x: truth(x == Blank()),
    "log": lambda x, base=None: call("ln", x) / call("ln", base) if base else call("log10", x),
    "trunc": lambda x, digits=_ZERO: call("rounddown", x, digits),
    "mod": lambda x, divisor: x - divisor * call("int", x / divisor),
    "quotient": lambda x, divisor: call("rounddown", x / divisor, 0),
    "even": lambda x: 2 * call("roundup", x / 2, 0),
    **{op: partial(_multiple, op) for op in ("floor", "ceiling", "mround")},
    "floor.math": lambda x, step=_ONE: _multiple("floor", x, call("abs", step)),
    "ceiling.math": lambda x, step=_ONE: _multiple("ceiling", x, call("abs", step)),
    "sum": _gathering(partial(_joined, "add", 0)),
    "product": _gathering(partial(_joined, "mul", 1)),
    "max": _gathering(partial(_joined, "max", -LARGEST_NUMBER)),
    "min": _gathering(partial(_joined, "min", LARGEST_NUMBER)),
    "sumsq": _gathering(lambda numbers: add(*(n**2 for n in _passing_over(0, numbers)))),
    "average": _gathering(_average),
    "count": _gathering(_count),
    "sumproduct": _sum_of_products,
    "rows": lambda cells: branchwise(lambda one: Number(_size(one)[0]), cells),
    "columns": lambda cells: branchwise(lambda one: Number(_size(one)[1]), cells),
    "vlookup": partial(lookups.table_lookup, down=True),
    "hlookup": partial(lookups.table_lookup, down=False),
    "lookup": lookups.lookup,
    "xlookup": lookups.xlookup,
    "match": lookups.match,
    "index": lookups.index,
    "forecast": lookups.forecast,
    "forecast.linear": lookups.forecast,
    "trend": lambda ys, xs, x: lookups.forecast(x, ys, xs),
    "upper": lambda words: _on_words(str.upper, words),
    "lower": lambda words: _on_words(str.lower, words),
    "trim": lambda words: _on_words(lambda text: " ".join(text.split()), words),
    "concatenate": partial(_on_words, lambda *texts: "".join(texts)),
}
