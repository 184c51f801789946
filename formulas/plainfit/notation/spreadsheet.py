"""A formula as Excel reads it: -2^2 is 4, 2^3^2 is 64, and LOG is to base 10."""

import inspect
import re
from collections.abc import Callable
from typing import Protocol

from plainfit.errors import EquationError
from plainfit.expression.nodes import UNDEFINED, Node, Symbol, Text, negate, size
from plainfit.expression.parse import Token, check_count, check_depth, tokens_of
from plainfit.notation.excel import lookups
from plainfit.notation.excel.functions import FUNCTIONS
from plainfit.notation.excel.tokens import FILE_PREFIX, TOKEN
from plainfit.notation.excel.values import SIGNS, Blank, Cells, compare_as_typed, is_truth, numeric
from plainfit.notation.typed import COMMON_FUNCTIONS, MAX_TYPED_LENGTH, TypedParser

# plainfit's own functions map an inner LAMBDA, which takes one case, over their arguments.
_SPILLING = re.compile(r"[^(]*\([^(]*LET\(_xlpm\.shapes\w*,_xlfn\.HSTACK\(.*?(?=_xlfn\.LAMBDA\()")
_SUBTOTALS = {1: "AVERAGE", 2: "COUNT", 3: "COUNTA", 4: "MAX", 5: "MIN", 6: "PRODUCT", 9: "SUM"}


class Source(Protocol):
    """The workbook around a formula."""

    def function(self, name: str) -> str | None:
        """The formula of a defined name."""

    def subtotalled(self, reference: str) -> Node:
        """The cells that SUBTOTAL counts."""

    def offset(self, reference: str, down: int, across: int, shape: list[int | None]) -> Node:
        """What OFFSET finds. `shape` is its height and width, where they are given."""


def parse_excel(formula: str, resolve: Callable[[str], Node] = Symbol) -> Node:
    """`resolve` says what each reference or name stands for."""
    return numeric(excel_value(formula, resolve), [], may_be_words=False)


def excel_value(formula: str, resolve: Callable[[str], Node], source: Source | None = None) -> Node:
    """What the formula gives, which may be words or a range: see `excel.values`."""
    return _ExcelParser(resolve, source).read(_tokens(formula))


def _tokens(formula: str) -> list[Token]:
    tokens = tokens_of(formula, TOKEN, MAX_TYPED_LENGTH)
    return tokens[1:] if tokens and tokens[0].text == "=" else tokens


class _ExcelParser(TypedParser):
    functions = COMMON_FUNCTIONS | {*FUNCTIONS, "let", "offset", "subtotal"}

    def __init__(self, resolve: Callable[[str], Node], source: Source | None) -> None:
        super().__init__()
        self.resolve, self.source = resolve, source
        self.bound: dict[str, Node] = {}  # by LET and LAMBDA

    def comparison(self) -> Node:
        node = self.joined()
        while sign := self.take(*SIGNS):
            right = self.joined()
            match (node, right):
                case (Symbol(name), Text(words)) | (Text(words), Symbol(name)) if words:
                    raise EquationError(
                        f"{name} is compared with the text '{words[:40]}'. In place of a range, "
                        f"list the words that it can be, like {words[:40]},other."
                    )
            node = compare_as_typed(SIGNS[sign], node, right)
            check_depth(node)
        return node

    def joined(self) -> Node:
        parts = [self.sum()]
        while self.take("&"):
            parts.append(self.sum())
        return self.called("CONCATENATE", parts) if parts[1:] else parts[0]

    def signed(self) -> Node:
        self.descend()
        node = self.percentage(self.signs(), self.atom())
        while self.take("^"):
            node = node ** self.percentage(self.signs(), self.atom())
            check_depth(node)
        self.depth -= 1
        return node

    def signs(self) -> int:
        minuses = 0
        while sign := self.take("-", "+"):
            minuses += sign == "-"
        return minuses

    def percentage(self, minuses: int, node: Node) -> Node:
        if minuses % 2:
            node = negate(node)
        elif minuses and is_truth(node):  # --(x>0) makes a number of it
            node = 1 * node
        while self.take("%"):
            node = node / 100
            check_depth(node)
        return node

    def atom(self) -> Node:
        kind, text, _ = self.tokens[-1]
        if kind == "text":
            return Text(self.words())
        if self.take("#N/A"):
            return UNDEFINED
        if self.take("{"):
            return self.array()
        if text == "[" or text.startswith("'[") or text == "#REF!":
            raise EquationError("It refers to another workbook, or to a cell that was deleted.")
        if kind not in ("name", "table"):
            return super().atom()
        name = FILE_PREFIX.sub("", self.tokens.pop().text)
        if self.take("("):
            return self.function(name)
        if name.lower() in ("true", "false"):
            return self.called(name, [])
        node = self.bound.get(name.lower()) or self.resolve(name)
        self.spend(len(node.items) if isinstance(node, Cells) else size(node) - 1)
        return node

    def array(self) -> Node:
        rows = [[self.signed()]]
        while sign := self.take(",", ";"):
            rows += [[]] if sign == ";" else []
            rows[-1].append(self.signed())
        self.expect("}")
        if len(set(map(len, rows))) > 1:
            raise EquationError("The rows between { and } differ in length.")
        return Cells(tuple(item for row in rows for item in row), len(rows[0]))

    def argument(self) -> Node:
        return Blank() if self.tokens[-1].text in (",", ")") else self.comparison()

    def function(self, name: str) -> Node:
        op = name.lower()
        if op not in self.functions and self.source and (formula := self.source.function(name)):
            return self.named(name, formula, self.arguments())
        self.supported(name, op)
        if special := {"let": self.let, "offset": self.offset, "subtotal": self.subtotal}.get(op):
            return special()
        args = self.arguments()
        if op == "index" and args and self.take(":"):
            if self.name().lower() != "index" or not self.take("("):
                raise self.unexpected("INDEX after INDEX(...):")
            return lookups.between(args, self.arguments() or [Blank()])
        return self.called(name, args)

    def called(self, name: str, args: list[Node]) -> Node:
        if (function := FUNCTIONS.get(name.lower())) is None:
            return self.apply(name, name.lower(), args)
        try:
            inspect.signature(function).bind(*args)
        except TypeError as error:
            raise EquationError(f"{name} cannot take {len(args)} arguments.") from error
        node = function(*args)
        self.spend(max(0, size(node) - sum(map(size, args))))
        check_depth(node)
        return node

    def parameter(self) -> str | None:
        """The next name that LET or LAMBDA declares, if one comes before their calculation."""
        is_optional = self.take("[")
        if not is_optional and (self.tokens[-1].kind != "name" or self.tokens[-2].text != ","):
            return None
        name = FILE_PREFIX.sub("", self.name()).lower()
        for sign in "]," if is_optional else ",":
            self.expect(sign)
        return name

    def let(self) -> Node:
        outer = dict(self.bound)
        while name := self.parameter():
            self.bound[name] = value = self.comparison()
            check_depth(value)
            self.expect(",")
        node = self.comparison()
        self.expect(")")
        self.bound = outer
        return node

    def named(self, name: str, formula: str, args: list[Node]) -> Node:
        """A named LAMBDA, written out."""
        outer = self.tokens, self.bound
        if (spilling := _SPILLING.match(formula)) and Cells not in map(type, args):
            one_case = formula[spilling.end() :]
        else:
            one_case = formula
        self.tokens = [Token("end", "", 0), *reversed(_tokens(one_case))]
        self.spend(len(self.tokens))
        if FILE_PREFIX.sub("", self.tokens.pop().text).lower() != "lambda" or not self.take("("):
            raise EquationError(f"{name} is called, but it is not a LAMBDA.")
        parameters = list(iter(self.parameter, None))
        check_count(name, args, len(parameters) - formula.count("_xlop."), len(parameters))
        self.bound = dict.fromkeys(parameters, Blank()) | dict(zip(parameters, args, strict=False))
        node = self.comparison()
        self.expect(")")
        self.tokens, self.bound = outer
        return node

    def subtotal(self) -> Node:
        function, ranges = _SUBTOTALS.get(lookups.setting(self.comparison()) % 100), []
        while self.source and self.take(",") and self.tokens[-1].kind in ("name", "table"):
            ranges.append(self.source.subtotalled(self.tokens.pop().text))
        if not function or not ranges or not self.take(")"):
            raise EquationError("SUBTOTAL is read only for kinds 1 to 6 and 9, of plain ranges.")
        return self.called(function, ranges)

    def offset(self) -> Node:
        source, start = self.source, self.tokens[-1]
        if not source or start.kind not in ("name", "table") or self.tokens[-2].text != ",":
            raise EquationError("OFFSET is read only from a cell or a range of a workbook.")
        del self.tokens[-2:]
        args = self.arguments()
        check_count("OFFSET", [Blank(), *args], 3, 5)
        shape = [
            None if n == Blank() else lookups.setting(n) for n in (*args, Blank(), Blank())[2:4]
        ]

        def in_row(down: int) -> Node:
            return lookups.by_offset(args[1], lambda n: source.offset(start.text, down, n, shape))

        return lookups.by_offset(args[0], in_row)
