"""Values of an expression, with numpy."""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Any

import numpy as np

from plainfit.expression.nodes import Call, Column, Floats, Mask, Node, Number, RowSum, Symbol, Text
from plainfit.expression.operators import OPERATORS
from plainfit.expression.row_sums import ORDINARY, is_ordinary, quick_sum

_CELLS_AT_ONCE = 1 << 16
_FEWEST_QUICK_ROWS = 4  # fewer do not repay rebuilding a forest's trees


def evaluate(node: Node, values: Mapping[str, Floats]) -> Floats:
    """`node` for each row of `values`, which are equally long; NaN where it is undefined."""
    rows = len(next(iter(values.values()))) if values else 1
    with np.errstate(over="raise", divide="raise", invalid="ignore", under="ignore"):
        result = np.asarray(_value(node, values, rows), dtype=np.float64)
    return result if result.shape == (rows,) else np.full(rows, result)


def holds(condition: Node, values: Mapping[str, Floats]) -> Mask:
    """Where `condition` is true or undefined. Quick for a range check, which every input has."""
    match condition:
        case Call("or", parts):
            return reduce(np.logical_or, (holds(part, values) for part in parts))
        case Call("lt", (Symbol(name), Number(limit))):
            return ~(values[name] >= limit)
        case Call("gt", (Symbol(name), Number(limit))):
            return ~(values[name] <= limit)
    return evaluate(condition, values).astype(bool)


def _value(node: Node, values: Mapping[str, Any], rows: int) -> Any:
    match node:
        case Call(op, args):
            return _apply(op, [_value(argument, values, rows) for argument in args])
        case Symbol(name):
            return values[name]
        case Number(value) | Text(_, value):
            return value
        case Column(name):
            return values[f"[{name}]"]
        case RowSum():
            return _row_sum(node, values, rows)
    raise TypeError(f"not an expression: {node!r}")


def _apply(op: str, args: list[Any]) -> Any:
    try:
        return OPERATORS[op].compute(*args)
    except FloatingPointError:
        # A spreadsheet has no infinity: 1/(1/0) is an error there, not 0.
        with np.errstate(all="ignore"):
            result = OPERATORS[op].compute(*args)
        return np.where(np.isinf(result), np.nan, result)


def _row_sum(node: RowSum, values: Mapping[str, Any], rows: int) -> Floats:
    quick = quick_sum(node, partial(_value, rows=rows)) if rows >= _FEWEST_QUICK_ROWS else None
    if quick is None:
        return sum_term_by_term(node, values, rows)
    arguments = [evaluate(argument, values) for argument in quick.arguments]
    if all(map(is_ordinary, arguments)):
        return quick.total(arguments)
    ordinary = np.all(np.abs(arguments) < ORDINARY, axis=0)
    total = quick.total([np.where(ordinary, argument, 0.0) for argument in arguments])
    others = {name: column[~ordinary] for name, column in values.items()}
    total[~ordinary] = sum_term_by_term(node, others, rows - int(ordinary.sum()))
    return total


def sum_term_by_term(node: RowSum, values: Mapping[str, Any], rows: int) -> Floats:
    """The sum as a spreadsheet works it: the reference for every quicker way."""
    table = node.table
    columns = {f"[{name}]": table.column(name) for name in table.columns}
    block = max(1, _CELLS_AT_ONCE // len(table.values))
    total = np.empty(rows)
    for start in range(0, rows, block):
        part = {name: column[start : start + block, None] for name, column in values.items()}
        shape = (min(block, rows - start), len(table.values))
        terms = np.broadcast_to(_value(node.body, part | columns, rows), shape)
        total[start : start + block] = terms.sum(axis=1)
    return total
