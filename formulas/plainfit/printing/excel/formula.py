"""One expression as an Excel formula, in functions that Excel 2010 and LibreOffice have.

An operator in capitals is the Excel function of that name; only the status uses those.
"""

import re
from collections.abc import Mapping
from functools import reduce

from plainfit.expression import (
    OPERATORS,
    Call,
    Column,
    Node,
    RowSum,
    Symbol,
    Text,
    add,
    call,
    children,
    multiply,
    parts_of,
    with_children,
)
from plainfit.expression.operators import COMPARISONS
from plainfit.expression.text import Binding, Printed, TextPrinter, quoted

ColumnNames = Mapping[tuple[str, str], str]  # (table, column) -> its range or defined name
JOIN = "&"
FIRES = "FIRES"  # a condition that also counts as true where it is an error
_TRUTHS = {op for op, row in OPERATORS.items() if row.gives_truth} | {FIRES, "ISERROR", "ISOMITTED"}
_SIGNS = COMPARISONS | {"eq": "=", "ne": "<>"}
# A literal holds 255 UTF-16 units, and a character beyond the basic plane takes two.
_LITERAL_PIECE = re.compile(r"[\x00-\uffff]{1,250}|.", re.DOTALL)


def printable(text: str) -> str:
    """`text` without the control characters that XML cannot hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def text_literal(text: str) -> str:
    """Any text as an Excel string, for use inside a formula."""
    return JOIN.join(map(quoted, _LITERAL_PIECE.findall(printable(text)) or [""]))


def _is_truth(node: Node) -> bool:
    return isinstance(node, Call) and node.op in _TRUTHS


class ExcelPrinter(TextPrinter):
    """`references` gives the cell or name of each symbol. Files need `prefix`, people do not."""

    plus, minus = "+", "-"

    def __init__(
        self, references: Mapping[str, str], columns: ColumnNames | None = None, prefix: str = ""
    ) -> None:
        self.references, self.columns, self.prefix = references, columns or {}, prefix

    def symbol(self, name: str) -> str:
        return self.references[name]

    def number(self, value: float) -> str:
        return super().number(value).upper()

    def text(self, value: str) -> str:
        return text_literal(value)

    def operation(self, op: str, args: tuple[Node, ...]) -> Printed:
        if op in _TRUTHS:  # TRUE is not 1 to MAX or to a comparison
            return self.truth_as_number(self.condition(Call(op, args)))
        if op == "neg" and isinstance(args[0], Call) and args[0].op in ("mul", "div"):
            return self.print(-args[0])  # IronCalc loads a/(-(b/c)) from a file as a/-b/c
        return super().operation(op, args)

    def truth_as_number(self, condition: str) -> Printed:
        return Printed(f"IF({condition},1,0)")

    def product(self, sign: str, factors: tuple[Node, ...]) -> Printed:
        if sign == self.over or len(factors) < 2 or not any(map(_is_truth, factors)):
            return super().product(sign, factors)
        pieces = (
            f"({self.condition(factor)})"
            if _is_truth(factor)
            else self.operand(factor, Binding.POWER)
            for factor in factors
        )
        return Printed(sign.join(pieces), Binding.PRODUCT)

    def power(self, base: Node, exponent: Node) -> Printed:
        # Excel reads -2^2 as 4 and 2^3^2 as 64.
        return Printed(f"POWER({self(base)},{self(exponent)})")

    def comparison_sign(self, op: str) -> str:
        return _SIGNS[op]

    def condition(self, node: Node) -> str:
        """`node` as TRUE or FALSE."""
        match node:
            case Call("eq" | "ne" as op, (Symbol() as item, Text(category))):
                return f"TRIM({self(item)}){_SIGNS[op]}{self.text(' '.join(category.split()))}"
            case Call(op, (left, right)) if op in COMPARISONS:
                return self.comparison(op, left, right).text
            case Call("and" | "or" | "not" as op, args):
                return f"{op.upper()}({','.join(map(self.condition, args))})"
            case Call("given", (item,)):
                return f"ISNUMBER({self(item)})"
            case Call("ISERROR", (item,)):
                return f"ISERROR({self(item)})"
            case Call("ISOMITTED", (item,)):
                return f"{self.prefix}ISOMITTED({self(item)})"
            case Call(op, (test,)) if op == FIRES:
                return f"IFERROR({self.condition(test)},TRUE)"
        return f"{self.operand(node, Binding.SUM)}<>0"

    def function(self, op: str, args: tuple[Node, ...]) -> Printed:
        if op == JOIN:
            return Printed(JOIN.join(map(self, args)), Binding.SUM)
        if op == "if":
            return Printed(f"IF({self.condition(args[0])},{self(args[1])},{self(args[2])})")
        return Printed(f"{op.upper()}({','.join(map(self, args))})")

    def row_sum(self, node: RowSum) -> str:
        body = _elementwise(node.body)
        if not parts_of(body, Column):
            body = body + 0 * Column(node.table.columns[0])
        return f"SUMPRODUCT({_RowPrinter(self, node.table.name)(body)})"


class _RowPrinter(ExcelPrinter):
    def __init__(self, outer: ExcelPrinter, table: str) -> None:
        super().__init__(outer.references, outer.columns, outer.prefix)
        self.table = table

    def column(self, name: str) -> str:
        return self.columns[self.table, name]

    def truth_as_number(self, condition: str) -> Printed:
        return Printed(f"1*({condition})", Binding.PRODUCT)


def _elementwise(node: Node) -> Node:
    """Arithmetic in place of what would collapse a range (MAX, AND) or need array entry (IF)."""
    if not isinstance(node, Call) or not parts_of(node, Column):
        return node
    args = [_elementwise(child) for child in children(node)]
    truths = [arg if _is_truth(arg) else call("ne", arg, 0) for arg in args]
    match node.op:
        case "max":
            return reduce(lambda a, b: call("gt", a, b) * a + call("le", a, b) * b, args)
        case "min":
            return reduce(lambda a, b: call("lt", a, b) * a + call("ge", a, b) * b, args)
        case "and":
            return multiply(*truths)
        case "or":
            return call("gt", add(*truths), 0)
        case "not":
            return call("eq", args[0], 0)
        case "if":
            return truths[0] * args[1] + (1 - truths[0]) * args[2]
    return with_children(node, args)


def cell_formula(node: Node, references: Mapping[str, str]) -> str:
    """`node` over these cells, without the leading =."""
    return ExcelPrinter(references)(node)
