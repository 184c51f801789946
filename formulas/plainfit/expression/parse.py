"""Text into an expression. Nothing is ever executed.

This is the model file's notation. A paper's and Excel's override what they read differently.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from plainfit.errors import EquationError, suggestion
from plainfit.expression.nodes import (
    Call,
    Column,
    ConstantTable,
    Node,
    Number,
    RowSum,
    Symbol,
    Text,
    add,
    children,
    multiply,
    negate,
)
from plainfit.expression.operators import COMPARISONS, FUNCTIONS, OPERATORS

MAX_LENGTH = 200_000
MAX_DEPTH = 80

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>{NUMBER})
    |(?P<name>[A-Za-z][A-Za-z0-9_]*)
    |(?P<text>"(?:[^"]|"")*")
    |(?P<sign><=|>=|==|!=|\S))""",
    re.VERBOSE,
)
COMPARISON_OF = {sign: op for op, sign in COMPARISONS.items()}


class Token(NamedTuple):
    kind: str
    text: str
    position: int  # of its last character, counting from 1


def parse(
    text: str,
    *,
    tables: Mapping[str, ConstantTable] | None = None,
    categories: Mapping[str, Sequence[str]] | None = None,
) -> Node:
    """Read an expression. `categories` gives the allowed values of each text input."""
    return Parser(tables, categories).read(tokens_of(text, _TOKEN, MAX_LENGTH))


def tokens_of(text: str, pattern: re.Pattern[str], longest: int) -> list[Token]:
    """Each match of `pattern`, whose named groups are the kinds of token."""
    if len(text) > longest:
        raise EquationError(f"The equation is longer than {longest:,} characters.")
    return [
        Token(str(found.lastgroup), found.group().lstrip(), found.end())
        for found in pattern.finditer(text.rstrip())
    ]


def check_depth(node: Node) -> None:
    """Refuse a tree too deep to walk, such as a chain of a thousand divisions."""
    level = [node]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in children(parent)]
        if not level:
            return
    raise EquationError(f"The equation is nested more than {MAX_DEPTH} levels deep.")


def check_count(function: str, args: Sequence[Node], fewest: int, most: int) -> None:
    if not fewest <= len(args) <= most:
        raise EquationError(f"{function} cannot take {len(args)} arguments.")


class Parser:
    """Recursive descent, with one method for each level of precedence."""

    deepest = MAX_DEPTH

    def __init__(
        self,
        tables: Mapping[str, ConstantTable] | None = None,
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.tokens: list[Token] = []  # the next one is last
        self.tables, self.categories = tables or {}, categories or {}
        self.table: ConstantTable | None = None
        self.depth = 0

    def read(self, tokens: Sequence[Token]) -> Node:
        self.tokens = [Token("end", "", 0), *reversed(tokens)]
        node = self.comparison()
        self.expect("")
        check_depth(node)
        return node

    def descend(self) -> None:
        self.depth += 1
        if self.depth > self.deepest:
            raise EquationError(f"The equation is nested more than {self.deepest} levels deep.")

    def take(self, *signs: str) -> str | None:
        return self.tokens.pop().text if self.tokens[-1].text in signs else None

    def expect(self, sign: str) -> None:
        if self.take(sign) is None:
            raise self.unexpected(f"'{sign}'" if sign else "an operator")

    def unexpected(self, wanted: str) -> EquationError:
        kind, text, position = self.tokens[-1]
        found = "the end" if kind == "end" else f"'{text[:30]}' at character {position}"
        return EquationError(f"Expected {wanted} in the equation, but found {found}.")

    def name(self) -> str:
        if self.tokens[-1].kind != "name":
            raise self.unexpected("a name")
        return self.tokens.pop().text

    def words(self) -> str:
        return self.tokens.pop().text[1:-1].replace('""', '"')

    def comparison(self) -> Node:
        left = self.sum()
        if not (sign := self.take(*COMPARISON_OF)):
            return left
        if self.tokens[-1].kind == "text" and sign in ("==", "!="):
            return Call(COMPARISON_OF[sign], (left, self.category(left)))
        return Call(COMPARISON_OF[sign], (left, self.sum()))

    def category(self, compared: Node) -> Text:
        value = self.words()
        known = self.categories.get(compared.name, ()) if isinstance(compared, Symbol) else ()
        if value not in known:
            raise EquationError(f"'{value}' is not a category of the input it is compared with.")
        return Text(value, known.index(value))

    def sum(self) -> Node:
        terms = [self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else negate(self.product()))
        return add(*terms)

    def product(self) -> Node:
        factors = [self.signed()]
        while sign := self.take("*", "/"):
            if sign == "*":
                factors.append(self.signed())
            else:
                factors = [multiply(*factors) / self.signed()]
                check_depth(factors[0])
        return multiply(*factors)

    def signed(self) -> Node:
        self.descend()
        if sign := self.take("-", "+"):
            node = negate(self.signed()) if sign == "-" else self.signed()
        else:
            node = self.raised(self.atom())
        self.depth -= 1
        return node

    def raised(self, base: Node) -> Node:
        return base ** self.signed() if self.take("^") else base

    def atom(self) -> Node:
        if self.tokens[-1].kind == "number":
            written = self.tokens.pop().text
            return Number(float(written), written)
        if self.take("("):
            node = self.comparison()
            self.expect(")")
            return node
        if self.take("["):
            return self.column()
        if self.tokens[-1].kind != "name":
            raise self.unexpected("a number, a name or '('")
        name = self.name()
        if not self.take("("):
            return Symbol(name)
        return self.row_sum() if name == "sum_rows" else self.function(name)

    def function(self, name: str) -> Node:
        op = name.lower()
        if op not in FUNCTIONS:
            raise EquationError(f"{name} is not a supported function.{suggestion(op, FUNCTIONS)}")
        args = self.arguments()
        check_count(name, args, OPERATORS[op].fewest, OPERATORS[op].most)
        return Call(op, tuple(args))

    def arguments(self, closing: str = ")") -> list[Node]:
        args: list[Node] = []
        while not self.take(closing):
            if args and not self.take(","):
                raise self.unexpected(f"',' or '{closing}'")
            args.append(self.argument())
        return args

    def argument(self) -> Node:
        return self.comparison()

    def row_sum(self) -> Node:
        name = self.name()
        if self.table or name not in self.tables:
            raise EquationError(f"sum_rows cannot use the table {name} here.")
        self.expect(",")
        self.table = table = self.tables[name]
        body = self.comparison()
        self.table = None
        self.expect(")")
        return RowSum(table, body)

    def column(self) -> Node:
        name = self.name()
        self.expect("]")
        if self.table is None or name not in self.table.columns:
            raise EquationError(f"[{name}] is not a column of a table in sum_rows.")
        return Column(name)
