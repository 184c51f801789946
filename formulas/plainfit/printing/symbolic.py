"""A model's equation as a sympy expression."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import sympy

from plainfit.errors import ExportError
from plainfit.expression import OPERATORS, Call, Column, Node, Number, RowSum, Symbol, Text
from plainfit.model import Model

MOST_CONSTANTS = 300_000


def _rounding(whole: Any) -> Any:
    return lambda x, places: sympy.sign(x) * whole(sympy.Abs(x) * 10**places) / 10**places


_OPERATORS: dict[str, Any] = {
    **{op: getattr(sympy, op) for op in ("exp", "sqrt", "sin", "cos", "tan", "atan", "tanh")},
    **{op: getattr(sympy, op.title()) for op in ("add", "mul", "pow", "abs")},
    **{op: getattr(sympy, op.title()) for op in ("lt", "le", "gt", "ge", "eq", "ne")},
    **{op: getattr(sympy, op.title()) for op in ("and", "or", "not")},
    # Evaluated, they spend most of the time trying to order their arguments.
    "max": lambda *args: sympy.Max(*args, evaluate=False),
    "min": lambda *args: sympy.Min(*args, evaluate=False),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "ln": sympy.log,
    "log10": lambda x: sympy.log(x) / sympy.log(10),
    "int": sympy.floor,
    "round": _rounding(lambda size: sympy.floor(size + sympy.S.Half)),
    "roundup": _rounding(sympy.ceiling),
    "rounddown": _rounding(sympy.floor),
    "pi": lambda: sympy.pi,
    "if": lambda test, value, otherwise: sympy.Piecewise((value, test), (otherwise, True)),
    "given": lambda _: sympy.true,
}


def sympy_expression(model: Model) -> Any:
    """The result in terms of the inputs alone."""
    if (count := model.numbers_in_tables) > MOST_CONSTANTS:
        raise ExportError(
            f"{model.name} has {count:,} constants, and an expression takes {MOST_CONSTANTS:,}."
        )
    converter = _Converter({item.symbol: sympy.Symbol(item.symbol) for item in model.inputs})
    for step in model.equation:
        converter.known[step.name] = converter.number(step.expression, {})
    return converter.known[model.output.symbol]


def _constant(value: float) -> Any:
    return sympy.Integer(int(value)) if value % 1 == 0 and abs(value) < 1e15 else sympy.Float(value)


class _Converter:
    def __init__(self, known: dict[str, Any]) -> None:
        self.known = known
        # A forest's leaves repeat a few limits thousands of times.
        self.apply = cache(lambda op, *args: _OPERATORS[op](*args))

    def number(self, node: Node, row: Mapping[str, float]) -> Any:
        match node:
            case Number(value) | Text(_, value):
                return _constant(value)
            case Symbol(name):
                return self.known[name]
            case Column(name):
                return _constant(row[name])
            case RowSum(table, body):
                return sympy.Add(*(self.number(body, each) for each in table.records()))
            case Call("if", (test, *values)):
                return self.apply(
                    "if", self.truth(test, row), *(self.number(v, row) for v in values)
                )
            case Call("iferror"):
                raise ExportError("sympy has nothing like iferror. State the condition with if.")
            case Call(op) if OPERATORS[op].gives_truth:
                return self.apply("if", self.truth(node, row), 1, 0)
            case Call(op, args):
                return self.apply(op, *(self.number(argument, row) for argument in args))
        raise TypeError(f"not an expression: {node!r}")

    def truth(self, node: Node, row: Mapping[str, float]) -> Any:
        if not isinstance(node, Call) or not OPERATORS[node.op].gives_truth:
            return self.apply("ne", self.number(node, row), 0)
        convert = self.truth if node.op in ("and", "or", "not") else self.number
        return self.apply(node.op, *(convert(argument, row) for argument in node.args))
