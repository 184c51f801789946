"""A formula as Excel reads it: -2^2 is 4, 2^3^2 is 64, and LOG is to base 10."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from plainfit.errors import EquationError
from plainfit.expression.nodes import (
    Call,
    Node,
    Number,
    Symbol,
    Text,
    add,
    call,
    children,
    multiply,
    negate,
    size,
    walk,
    with_children,
)
from plainfit.expression.parse import COMPARISON_OF, NUMBER, check_count, check_depth, tokens_of
from plainfit.notation.typed import COMMON_FUNCTIONS, MAX_TYPED_LENGTH, TypedParser

TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})
    |(?P<name>(?:'(?:[^']|''){{1,62}}'!|[\w.]{{1,31}}!)?[\w$\\][\w$.]*(?::[\w$]+)?)
    |(?P<text>"(?:[^"]|"")*")
    |(?P<sign><=|>=|<>|\#[A-Z/0]+[!?]?|\S)""",
    re.VERBOSE,
)
FILE_PREFIX = re.compile(r"_xl(?:fn|pm|op|ws)\.", re.IGNORECASE)
_COMPARISONS = COMPARISON_OF | {"=": "eq", "<>": "ne"}
_TAKE_RANGES = frozenset({"sum", "product", "average", "sumsq", "max", "min", "and", "or"})
_NO_NUMBER = Number(0) / 0


@dataclass(frozen=True)
class Cells(Node):
    """A range, row by row. A blank cell is None."""

    items: tuple[Node | None, ...]
    width: int = 1


def parse_excel(formula: str, resolve: Callable[[str], Node] = Symbol) -> Node:
    """`resolve` says what each reference or name stands for: a node, Cells or Text."""
    tokens = tokens_of(formula, TOKEN, MAX_TYPED_LENGTH)
    node = _ExcelParser(resolve).read(tokens[1:] if tokens and tokens[0].text == "=" else tokens)
    for part in walk(node):
        if isinstance(part, Cells):
            raise EquationError("A range of cells is used where one number is needed.")
        if isinstance(part, Text):
            raise EquationError(f"The text '{part.value[:40]}' is used where a number is needed.")
    return node


class _ExcelParser(TypedParser):
    functions = (
        COMMON_FUNCTIONS | _TAKE_RANGES | {"log", "ifs", "let", "na", "sumproduct", "true", "false"}
    )

    def __init__(self, resolve: Callable[[str], Node]) -> None:
        super().__init__()
        self.resolve = resolve
        self.bound: dict[str, Node] = {}  # by LET

    def comparison(self) -> Node:
        node = self.sum()
        while sign := self.take(*_COMPARISONS):
            op, right = _COMPARISONS[sign], self.sum()
            if isinstance(node, Text) and isinstance(right, Text) and op in ("eq", "ne"):
                node = Number(float((node.value.lower() == right.value.lower()) == (op == "eq")))
            elif Text("") in (node, right) and op in ("eq", "ne"):  # as in IF(B2="","",2*B2)
                node = call("not", float(op == "eq"))
            elif _is_truth(node) != _is_truth(right):
                raise EquationError(
                    "The formula compares TRUE or FALSE with a number, as 0<x<1 does. Excel does "
                    "not read that as a range: write AND(0<x, x<1)."
                )
            else:
                node = call(op, node, right)
                check_depth(node)
        return node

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
        elif minuses and _is_truth(node):  # --(x>0) makes a number of it
            node = call("if", node, 1, 0)
        while self.take("%"):
            node = node / 100
            check_depth(node)
        return node

    def atom(self) -> Node:
        kind, text, _ = self.tokens[-1]
        if kind == "text":
            return Text(self.tokens.pop().text[1:-1].replace('""', '"'))
        if text == "[" or (kind == "name" and self.tokens[-2].text == "["):
            raise EquationError("References to tables and to other workbooks are not supported.")
        if kind != "name":
            return super().atom()
        name = FILE_PREFIX.sub("", self.name())
        if self.take("("):
            self.supported(name, name.lower())
            return self.let() if name.lower() == "let" else self.called(name, self.arguments())
        if name.lower() in ("true", "false"):
            return self.called(name, [])
        node = self.bound.get(name.lower()) or self.resolve(name)
        self.spend(len(node.items) if isinstance(node, Cells) else size(node) - 1)
        return node

    def let(self) -> Node:
        outer = dict(self.bound)
        while self.tokens[-1].kind == "name" and self.tokens[-2].text == ",":
            name = FILE_PREFIX.sub("", self.name()).lower()
            self.expect(",")
            self.bound[name] = value = self.comparison()
            check_depth(value)
            self.expect(",")
        node = self.comparison()
        self.expect(")")
        self.bound = outer
        return node

    def called(self, name: str, args: list[Node]) -> Node:
        op = name.lower()
        match op, args:
            case "true" | "false", []:
                return call("not", float(op == "false"))
            case "na", []:
                return _NO_NUMBER
            case "true" | "false" | "na", _:
                check_count(name, args, 0, 0)
            case "log", [value]:
                return call("log10", value)
            case "if", [test, value]:
                return _choice(test, value, Number(0))
            case "if", [test, value, otherwise]:
                return _choice(test, value, otherwise)
            case "ifs", _:
                check_count(name, args, max(2, len(args) + len(args) % 2), 2 * self.deepest)
                node = _NO_NUMBER
                for test, value in zip(args[-2::-2], args[::-2], strict=True):
                    node = _choice(test, value, node)
                return node
            case "sumproduct", _:
                return self.sum_of_products(args)
            case _ if op in _TAKE_RANGES:
                return self.gathered(name, _numbers_in(args, truths=op in ("and", "or")))
        return self.apply(name, op, args)

    def gathered(self, name: str, numbers: list[Node]) -> Node:
        if not numbers:
            raise EquationError(f"{name} is given no numbers.")
        match name.lower():
            case "sum":
                return add(*numbers)
            case "product":
                return multiply(*numbers)
            case "average":
                return add(*numbers) / len(numbers)
            case "sumsq":
                return add(*(number**2 for number in numbers))
        return Call(name.lower(), tuple(numbers))

    def sum_of_products(self, args: list[Node]) -> Node:
        check_count("SUMPRODUCT", args, 1, 255)
        ranges = [part for node in args for part in walk(node) if isinstance(part, Cells)]
        shapes = {(len(cells.items), cells.width) for cells in ranges} or {(1, 1)}
        parts = [part for node in args for part in walk(node) if isinstance(part, Call)]
        # Inside SUMPRODUCT, Excel's own answer for these depends on its version.
        collapses = any(p.op == "if" and any(isinstance(q, Cells) for q in walk(p)) for p in parts)
        if len(shapes) > 1 or collapses:
            raise EquationError("SUMPRODUCT needs ranges of one shape, with no IF around them.")
        ((count, _),) = shapes
        self.spend((count - 1) * sum(map(size, args)))
        return add(*(multiply(*(_element(a, index) for a in args)) for index in range(count)))


def _is_truth(node: Node) -> bool:
    return isinstance(node, Call) and node.op in (*_COMPARISONS.values(), "and", "or", "not")


def _choice(test: Node, *branches: Node) -> Node:
    """A branch that gives words, such as "too deep", gives no number."""
    return call("if", test, *(_NO_NUMBER if isinstance(b, Text) else b for b in branches))


def _numbers_in(args: Sequence[Node], *, truths: bool) -> list[Node]:
    """The arguments with their ranges spread out, less the cells that Excel passes over."""
    numbers: list[Node] = []
    for node in args:
        if isinstance(node, Cells):
            filled = (item for item in node.items if item and not isinstance(item, Text))
            numbers += [item for item in filled if truths or not _is_truth(item)]
        elif any(isinstance(part, Cells) for part in walk(node)):
            raise EquationError("Arithmetic on whole ranges is supported only in SUMPRODUCT.")
        else:
            numbers.append(node)
    return numbers


def _element(node: Node, index: int) -> Node:
    if isinstance(node, Cells):
        return node.items[index] or Number(0)
    return with_children(node, [_element(child, index) for child in children(node)])
