"""Expressions as VBA statements, none of them too long or too deep for the compiler."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

from plainfit.expression import (
    Call,
    Column,
    Node,
    Number,
    RowSum,
    Text,
    children,
    format_number,
    rewritten,
)
from plainfit.expression.operators import COMPARISONS
from plainfit.expression.text import Binding, Printed, TextPrinter
from plainfit.printing.vba.language import Scope, batches, indented

_MOST_CHARACTERS = 160
_MOST_LEVELS = 6  # 32-bit VBA finds more than eight nested operations "too complex"
_MOST_OPERANDS = 8
_CHAINS = ("add", "mul", "max", "min", "and", "or")
# The procedures of runtime.bas, where they are not simply the operator's name.
_FUNCTIONS = {
    "if": "Pick",
    "and": "Both",
    "or": "Either",
    "not": "Untrue",
    "div": "Divide",
    "pow": "Power",
    "exp": "Exponential",
    "abs": "Absolute",
    "sin": "Sine",
    "cos": "Cosine",
    "tan": "Tangent",
    "atan": "Arctangent",
    "pi": "HalfTurn",
    "round": "RoundNearest",
    "roundup": "RoundAway",
    "rounddown": "RoundToward",
    "int": "WholeBelow",
    "iferror": "UnlessError",
}


@dataclass(frozen=True)
class _Variable(Node):
    """A VBA variable that holds part of an expression."""

    name: str


class VbaPrinter(TextPrinter):
    """Prints with `variables` for the model's symbols and `tables` for its tables of constants."""

    times = " * "

    def __init__(
        self, variables: Mapping[str, str], tables: Mapping[str, str], scope: Scope, prefix: str
    ) -> None:
        self.variables, self.tables, self.scope, self.prefix = variables, tables, scope, prefix
        self.temporaries: list[str] = []

    def print(self, node: Node) -> Printed:
        match node:
            case _Variable(name):
                return Printed(name)
            case Text(_, position):
                return self.print(Number(position))
        return super().print(node)

    def operation(self, op: str, args: tuple[Node, ...]) -> Printed:
        match op:
            case "add" | "mul" | "neg":
                return super().operation(op, args)
            case _ if op in COMPARISONS:
                return Printed(f"Truth({self.condition(Call(op, args))})")
            case "max" | "min" | "and" | "or":
                texts = [self(arg) if op in ("max", "min") else self.condition(arg) for arg in args]
                name = _FUNCTIONS.get(op, op.capitalize())
                texts *= 2 if len(texts) == 1 else 1
                return Printed(reduce(lambda left, right: f"{name}({left}, {right})", texts))
        texts = [self(arg) for arg in args]
        if op in ("if", "not"):
            texts[0] = self.condition(args[0])
        return Printed(f"{_FUNCTIONS.get(op, op.capitalize())}({', '.join(texts)})")

    def condition(self, node: Node) -> str:
        """`node` where only its truth matters, so that VBA's True need not be made 1."""
        if isinstance(node, Call) and node.op in COMPARISONS:
            return self.comparison(node.op, *node.args).text
        return self(node)

    def comparison_sign(self, op: str) -> str:
        return {"eq": " = ", "ne": " <> "}.get(op) or super().comparison_sign(op)

    def number(self, value: float) -> str:
        # Without the #, 200 * 200 is an Integer, and overflows.
        text = format_number(value).upper()
        return f"{text}#" if text.lstrip("-").isdigit() else text

    def symbol(self, name: str) -> str:
        return self.variables[name]

    def temporary(self, wanted: str) -> str:
        self.temporaries.append(self.scope.claim(self.prefix + wanted))
        return self.temporaries[-1]

    def assignment(self, target: str, node: Node) -> list[str]:
        """The statements that set `target`. A loop counts as one."""
        statements: list[str] = []
        if isinstance(node, RowSum):
            return [f"{target} = 0#", self._loop(target, node)]
        if isinstance(node, Call) and not self._is_small(node):
            if node.op in _CHAINS and len(node.args) > 1:
                statements += self.assignment(target, node.args[0])
                for argument in node.args[1:]:
                    pair = (_Variable(target), self.shortened(argument, statements))
                    statements.append(f"{target} = {self(Call(node.op, pair))}")
                return statements
            node = Call(node.op, tuple(self.shortened(arg, statements) for arg in node.args))
        return [*statements, f"{target} = {self(node)}"]

    def shortened(self, node: Node, statements: list[str]) -> Node:
        """`node` if it is small, or else a variable that further `statements` set to it."""
        if self._is_small(node):
            return node
        name = self.temporary("part")
        statements += self.assignment(name, node)
        return _Variable(name)

    def words(self, parts: list[str], statements: list[str]) -> str:
        """String expressions joined into one, with further `statements` if they are many."""
        lines = [" & ".join(batch) for batch in batches(parts, 300)] or ['""']
        if len(lines) == 1:
            return lines[0]
        name = self.temporary("words")
        statements += [f"{name} = {lines[0]}", *(f"{name} = {name} & {x}" for x in lines[1:])]
        return name

    def _is_small(self, node: Node) -> bool:
        return _is_shallow(node, _MOST_LEVELS) and (
            not children(node) or len(self(node)) <= _MOST_CHARACTERS
        )

    def _loop(self, target: str, node: RowSum) -> str:
        table, row = self.tables[node.table.name], self.temporary("j")

        def in_row(part: Node) -> Node | None:
            if not isinstance(part, Column):
                return None
            return _Variable(f"{table}({row}, {node.table.columns.index(part.name)})")

        body: list[str] = []
        term = self.operand(self.shortened(rewritten(node.body, in_row), body), Binding.PRODUCT)
        inside = indented([*body, f"{target} = {target} + {term}"])
        return f"For {row} = 0 To {len(node.table.values) - 1}\n{inside}\nNext {row}"


def _is_shallow(node: Node, levels: int) -> bool:
    parts = children(node)
    if isinstance(node, RowSum) or len(parts) > _MOST_OPERANDS or (parts and not levels):
        return False
    return all(_is_shallow(part, levels - 1) for part in parts)
