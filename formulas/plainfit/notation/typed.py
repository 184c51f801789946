"""What the notations that people type share: functions that the operators can spell."""

from collections.abc import Sequence
from typing import NamedTuple

from plainfit.errors import EquationError, suggestion
from plainfit.expression.nodes import Call, Node, Symbol, call, size, substitute, walk
from plainfit.expression.operators import FUNCTIONS, OPERATORS
from plainfit.expression.parse import Parser, check_count, check_depth, parse

MAX_TYPED_LENGTH = 32_000
MAX_TYPED_DEPTH = 65  # Excel's 64 levels of functions, and what is inside the last
MAX_WRITTEN_OUT = 50_000


class Definition(NamedTuple):
    parameters: Sequence[str]
    body: Node


_ARCSINE = "2*atan(x/(1 + sqrt(1 - x^2)))"  # the half-angle form, which holds at x = ±1 too
_DERIVED = {
    name: Definition(parameters, parse(body))
    for name, parameters, body in [
        ("power", "xy", "x^y"),
        ("radians", "x", "x*pi()/180"),
        ("degrees", "x", "x*180/pi()"),
        ("sign", "x", "if(x > 0, 1, if(x < 0, -1, 0))"),
        ("sinh", "x", "(exp(x) - exp(-x))/2"),
        ("cosh", "x", "(exp(x) + exp(-x))/2"),
        ("cot", "x", "1/tan(x)"),
        ("sec", "x", "1/cos(x)"),
        ("asin", "x", _ARCSINE),
        ("acos", "x", f"pi()/2 - {_ARCSINE}"),
    ]
}
COMMON_FUNCTIONS = (FUNCTIONS - {"given"}) | set(_DERIVED)


class TypedParser(Parser):
    deepest = MAX_TYPED_DEPTH
    functions = COMMON_FUNCTIONS

    def __init__(self) -> None:
        super().__init__()
        self.written_out = 0

    def spend(self, nodes: int) -> None:
        """Count copies, because sinh(sinh(...)) doubles in size at each level."""
        self.written_out += nodes
        if self.written_out > MAX_WRITTEN_OUT:
            raise EquationError(
                f"Written out in full, the equation has more than {MAX_WRITTEN_OUT:,} parts."
            )

    def supported(self, name: str, op: str, advice: str = "") -> None:
        if op not in self.functions:
            hint = suggestion(op, self.functions) or advice
            raise EquationError(f"{name[:60]} is not a supported function.{hint}")

    def expand(self, name: str, definition: Definition, args: Sequence[Node]) -> Node:
        parameters, body = definition
        check_count(name, args, len(parameters), len(parameters))
        sizes = dict(zip(parameters, map(size, args), strict=True))
        parts = (sizes.get(p.name, 1) if isinstance(p, Symbol) else 1 for p in walk(body))
        self.spend(max(0, sum(parts) - sum(sizes.values())))
        node = substitute(body, dict(zip(parameters, args, strict=True)))
        check_depth(node)
        return node

    def apply(self, name: str, op: str, args: Sequence[Node]) -> Node:
        if op == "log":
            check_count(name, args, 2, 2)
            return call("ln", args[0]) / call("ln", args[1])
        if op in _DERIVED:
            return self.expand(name, _DERIVED[op], args)
        check_count(name, args, OPERATORS[op].fewest, OPERATORS[op].most)
        return Call(op, tuple(args))
