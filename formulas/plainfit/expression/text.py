"""Expressions as text. The other languages' printers override what they spell differently."""

from enum import IntEnum
from typing import NamedTuple

from plainfit.expression.nodes import (
    SIGNIFICANT_DIGITS,
    Call,
    Column,
    Node,
    Number,
    RowSum,
    Symbol,
    Text,
    negate,
)
from plainfit.expression.operators import COMPARISONS


class Binding(IntEnum):
    """How tightly a piece of text holds together."""

    COMPARISON = 1
    SUM = 2
    SIGNED = 3  # a product or a number with a minus in front
    PRODUCT = 4
    POWER = 5
    ATOM = 6


class Printed(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


def format_number(value: float, digits: int = SIGNIFICANT_DIGITS) -> str:
    """`value` to so many significant digits, with no exponent unless it is huge or tiny."""
    return f"{float(f'{value:.{digits}g}') + 0.0:.{SIGNIFICANT_DIGITS}g}"


def quoted(text: str) -> str:
    """A string literal as spreadsheets and VBA write one."""
    return '"' + text.replace('"', '""') + '"'


def is_negative(node: Node) -> bool:
    """Whether `node` is written with a minus in front."""
    match node:
        case Number(value):
            return value < 0
        case Call("mul" | "div", (first, *_)):
            return is_negative(first)
    return isinstance(node, Call) and node.op == "neg"


class TextPrinter:
    """The notation that `parse` reads. Brackets keep the tree's order of evaluation."""

    plus, minus, times, over = " + ", " - ", "*", "/"

    def __call__(self, node: Node) -> str:
        return self.print(node).text

    def print(self, node: Node) -> Printed:
        match node:
            case Number(value):
                return Printed(self.number(value), Binding.SIGNED if value < 0 else Binding.ATOM)
            case Symbol(name):
                return Printed(self.symbol(name))
            case Text(value):
                return Printed(self.text(value))
            case Column(name):
                return Printed(self.column(name))
            case RowSum():
                return Printed(self.row_sum(node))
            case Call(op, args):
                return self.operation(op, args)
        raise TypeError(f"not an expression: {node!r}")

    def operand(self, node: Node, loosest: Binding) -> str:
        """`node`, in brackets if it binds less tightly than `loosest`."""
        text, binding = self.print(node)
        return text if binding >= loosest else self.bracket(text)

    def operation(self, op: str, args: tuple[Node, ...]) -> Printed:
        match op:
            case "add":
                return self.sum(args)
            case "mul" | "div":
                return self.product(self.times if op == "mul" else self.over, args)
            case "neg":
                return Printed("-" + self.operand(args[0], Binding.POWER), Binding.SIGNED)
            case "pow":
                return self.power(*args)
            case _ if op in COMPARISONS:
                return self.comparison(op, *args)
        return self.function(op, args)

    def sum(self, terms: tuple[Node, ...]) -> Printed:
        text = self.operand(terms[0], Binding.SUM) + "".join(map(self.added, terms[1:]))
        return Printed(text, Binding.SUM)

    def added(self, term: Node) -> str:
        """A later term of a sum, after its sign."""
        sign, shown = (self.minus, negate(term)) if is_negative(term) else (self.plus, term)
        return sign + self.operand(shown, Binding.PRODUCT)

    def product(self, sign: str, factors: tuple[Node, ...]) -> Printed:
        first = self.operand(factors[0], Binding.SIGNED)
        rest = (self.operand(factor, Binding.POWER) for factor in factors[1:])
        binding = Binding.SIGNED if first.startswith("-") else Binding.PRODUCT
        return Printed(sign.join([first, *rest]), binding)

    def power(self, base: Node, exponent: Node) -> Printed:
        parts = (self.operand(part, Binding.ATOM) for part in (base, exponent))
        return Printed("^".join(parts), Binding.POWER)

    def comparison(self, op: str, left: Node, right: Node) -> Printed:
        sides = (self.operand(side, Binding.SUM) for side in (left, right))
        return Printed(self.comparison_sign(op).join(sides), Binding.COMPARISON)

    def comparison_sign(self, op: str) -> str:
        return f" {COMPARISONS[op]} "

    def function(self, op: str, args: tuple[Node, ...]) -> Printed:
        return Printed(f"{op}({', '.join(map(self, args))})")

    def row_sum(self, node: RowSum) -> str:
        return f"sum_rows({node.table.name}, {self(node.body)})"

    def bracket(self, text: str) -> str:
        return f"({text})"

    def number(self, value: float) -> str:
        return format_number(value)

    def symbol(self, name: str) -> str:
        return name

    def text(self, value: str) -> str:
        return quoted(value)

    def column(self, name: str) -> str:
        return f"[{name}]"


def to_text(node: Node) -> str:
    """`node` in the notation that `parse` reads."""
    return TextPrinter()(node)
