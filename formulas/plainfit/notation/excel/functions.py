"""Excel's functions that are not simply operators. Each is one entry of `FUNCTIONS`."""

from collections.abc import Callable, Sequence
from functools import partial

from plainfit.errors import EquationError
from plainfit.expression import Node, Number, Text, add, call, format_number
from plainfit.expression.nodes import LARGEST_NUMBER, UNDEFINED
from plainfit.notation.excel import errors, lookups, totals
from plainfit.notation.excel.values import (
    DIGITS,
    FALSE,
    ONE,
    SIGNS,
    TRUE,
    ZERO,
    Blank,
    Cells,
    Criterion,
    branchwise,
    choice,
    compare,
    constant,
    first_true,
    has_words,
    truth,
)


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
    return DIGITS if (value := constant(node)) is None else format_number(value)


def _on_words(function: Callable[..., str], *args: Node) -> Node:
    return branchwise(lambda *values: Text(function(*map(_spelled, values))), *args)


def _concatenate(*parts: Node) -> Node:
    match parts:
        case Text(sign), limit if sign in SIGNS and not has_words(limit):
            return Criterion(SIGNS[sign], limit)
    return _on_words(lambda *texts: "".join(texts), *parts)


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
    return first_true([(refused, UNDEFINED), (zero, ZERO)], step * count)


def _size(cells: Node) -> tuple[int, int]:
    return (cells.height, cells.width) if isinstance(cells, Cells) else (1, 1)


FUNCTIONS: dict[str, Callable[..., Node]] = {
    "true": lambda: TRUE,
    "false": lambda: FALSE,
    "na": lambda: UNDEFINED,
    "if": lambda test, value, otherwise=ZERO: choice(test, value, otherwise),
    "ifs": _ifs,
    "switch": _switch,
    "choose": lookups.choose,
    "and": partial(totals.logical, "and"),
    "or": partial(totals.logical, "or"),
    "not": lambda test: truth(test == FALSE) if test in (TRUE, FALSE) else call("not", test),
    "iferror": errors.if_error,
    "iserror": errors.is_error,
    "ifna": lambda tried, other: choice(errors.is_not_available(tried), other, tried),
    "isna": errors.is_not_available,
    "isnumber": errors.is_number,
    "isblank": lambda x: truth(isinstance(x, Blank)),
    "isomitted": lambda x: truth(x == Blank()),
    "log": lambda x, base=None: call("ln", x) / call("ln", base) if base else call("log10", x),
    "trunc": lambda x, digits=ZERO: call("rounddown", x, digits),
    "mod": lambda x, divisor: x - divisor * call("int", x / divisor),
    "quotient": lambda x, divisor: call("rounddown", x / divisor, 0),
    "even": lambda x: 2 * call("roundup", x / 2, 0),
    "odd": lambda x: (
        (1 - 2 * call("lt", x, 0)) * (2 * call("roundup", (call("abs", x) + 1) / 2, 0) - 1)
    ),
    **{op: partial(_multiple, op) for op in ("floor", "ceiling", "mround")},
    "floor.math": lambda x, step=ONE: _multiple("floor", x, call("abs", step)),
    "ceiling.math": lambda x, step=ONE: _multiple("ceiling", x, call("abs", step)),
    "sum": totals.gathering(partial(totals.joined, "add", 0)),
    "product": totals.gathering(partial(totals.joined, "mul", 1)),
    "max": totals.gathering(partial(totals.joined, "max", -LARGEST_NUMBER)),
    "min": totals.gathering(partial(totals.joined, "min", LARGEST_NUMBER)),
    "sumsq": totals.gathering(
        lambda numbers: add(*(n**2 for n in totals.passing_over(0, numbers)))
    ),
    "average": totals.gathering(totals.average),
    "median": totals.gathering(totals.median),
    "count": totals.gathering(totals.count),
    "sumproduct": totals.sum_of_products,
    "sumif": lambda cells, test, values=None: totals.sum_where(values or cells, cells, test),
    "sumifs": totals.sum_where,
    "countif": lambda cells, test: totals.sum_where(None, cells, test),
    "countifs": partial(totals.sum_where, None),
    "counta": lambda *args: Number(
        sum(type(n) is not Blank for a in args for n in getattr(a, "items", [a]))
    ),
    "rows": lambda cells: branchwise(lambda one: Number(_size(one)[0]), cells),
    "columns": lambda cells: branchwise(lambda one: Number(_size(one)[1]), cells),
    "vlookup": partial(lookups.table_lookup, down=True),
    "hlookup": partial(lookups.table_lookup, down=False),
    "lookup": lookups.lookup,
    "xlookup": lookups.xlookup,
    "match": lookups.match,
    "xmatch": lookups.xmatch,
    "index": lookups.index,
    "forecast": lookups.forecast,
    "forecast.linear": lookups.forecast,
    "trend": lambda ys, xs, x: lookups.forecast(x, ys, xs),
    "intercept": partial(lookups.forecast, ZERO),
    "slope": lambda ys, xs: lookups.forecast(ONE, ys, xs) - lookups.forecast(ZERO, ys, xs),
    "text": lambda _value, _format: Text(DIGITS),
    "upper": lambda words: _on_words(str.upper, words),
    "lower": lambda words: _on_words(str.lower, words),
    "trim": lambda words: _on_words(lambda text: " ".join(text.split()), words),
    "concatenate": _concatenate,
    "left": lambda words, count=ONE: _on_words(lambda text: text[: lookups.setting(count)], words),
}
