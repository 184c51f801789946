"""Conditions that refuse a result or caution about it, and their wording."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from string import Formatter
from typing import Literal, NamedTuple

import numpy as np

from plainfit.errors import ModelError
from plainfit.expression import Floats, Mask, Node, Symbol, call, format_number, symbols_in
from plainfit.expression.evaluate import holds
from plainfit.model.parts import Input, Output, Quantity, Range, describe_range

OK, REFUSED, CAUTION, NOTED = "OK", "Refused:", "Caution:", "OK:"
OPENINGS = {"refuse": REFUSED, "caution": CAUTION, "note": NOTED}  # by action, gravest first
_EVERY_DIGIT = Context(prec=330, rounding=ROUND_HALF_UP)


class Quote(NamedTuple):
    """A live value inside a message."""

    symbol: str
    decimals: int

    def show(self, value: float) -> str:
        """As Excel shows ROUND(value, decimals), which rounds halves away from zero."""
        if not np.isfinite(value):
            return "?"
        place = Decimal(1).scaleb(-self.decimals)
        return format_number(float(_EVERY_DIGIT.quantize(Decimal(format_number(value)), place)))


@dataclass(frozen=True, kw_only=True)
class Check:
    """Fires `when` its condition is true or undefined.

    In `message`, {M:1} quotes the symbol M to one decimal, and {{ is a plain brace.
    A "domain" check says which inputs the equation is meant for, and a "result" check
    whether its answer is plausible. A "note" only adds words to a sound answer.
    """

    when: Node
    message: str
    action: Literal["refuse", "caution", "note"] = "refuse"
    about: Literal["domain", "result"] = "domain"

    @property
    def pieces(self) -> list[str | Quote]:
        pieces: list[str | Quote] = []
        try:
            for words, symbol, decimals, _ in Formatter().parse(self.message):
                pieces += [words] if words else []
                if symbol is not None:
                    pieces.append(Quote(symbol, min(9, max(0, int(decimals or 0)))))
        except ValueError as error:
            raise ModelError(f"Cannot read the message '{self.message}': {error}.") from error
        return pieces

    @property
    def symbols(self) -> list[str]:
        quoted = [piece.symbol for piece in self.pieces if isinstance(piece, Quote)]
        return symbols_in(self.when) + quoted

    @property
    def outline(self) -> str:
        """The message, with each quoted value named in angle brackets."""
        return "".join(p if isinstance(p, str) else f"<{p.symbol}>" for p in self.pieces)

    def wording(self, values: Mapping[str, Floats], rows: Sequence[int]) -> list[str]:
        """The message for each of these rows."""
        pieces = self.pieces
        if all(isinstance(piece, str) for piece in pieces):
            return ["".join(map(str, pieces))] * len(rows)
        return [
            "".join(p if isinstance(p, str) else p.show(values[p.symbol][row]) for p in pieces)
            for row in rows
        ]


def literal(text: str) -> str:
    """`text` as part of a message, with nothing in it taken for a quoted value."""
    return text.replace("{", "{{").replace("}", "}}")


def unusable_message(item: Input) -> str:
    """Why an argument that is blank, text or an unknown category is refused."""
    if item.categories:
        return f"{item.title} must be one of: {item.domain}."
    number = f"one number ({item.domain})" if item.range != (None, None) else "one number"
    return f"{item.title} must be {'left out or ' if item.optional else ''}{number}."


def undefined_message(output: Output) -> str:
    return f"the equation for {output.title} is undefined for these inputs."


def outside(item: Quantity, bounds: Range) -> Node | None:
    value = Symbol(item.symbol)
    ends = zip(("lt", "gt"), bounds, strict=True)
    tests = [call(op, value, end) for op, end in ends if end is not None]
    if not tests:
        return None
    either = tests[0] if len(tests) == 1 else call("or", *tests)
    optional = isinstance(item, Input) and item.optional
    return call("if", call("given", value), either, 0) if optional else either


def _range_checks(item: Input) -> Iterator[Check]:
    if refused := outside(item, item.accepted):
        data = f" (the data cover {item.domain})" if item.limits else ""
        words = f"{item.title} must be {describe_range(item.accepted, item.unit)}{data}."
        yield Check(when=refused, message=literal(f"{words} {item.advice}".rstrip()))
    if item.accepted != item.range and (beyond := outside(item, item.range)):
        words = f"{item.title} is outside the data, which cover {item.domain}."
        yield Check(when=beyond, message=literal(words), action="caution")


def ordered_checks(
    inputs: Sequence[Input], output: Output, stated: Sequence[Check]
) -> tuple[Check, ...]:
    """Every check as it is reported: refusals of the domain, then of the result, then the rest."""
    checks = [check for item in inputs if not item.unused for check in _range_checks(item)]
    # A number is never below itself, so this fires only where the result is undefined.
    result = Symbol(output.symbol)
    undefined = literal(undefined_message(output))
    checks.append(Check(when=call("lt", result, result), message=undefined, about="result"))
    if implausible := outside(output, output.range):
        limits = describe_range(output.range, output.unit)
        words = f"the result is not plausible: {output.title} should be {limits}. {output.advice}"
        checks.append(Check(when=implausible, message=literal(words.rstrip()), about="result"))
    checks += stated
    return tuple(
        sorted(checks, key=lambda c: (list(OPENINGS).index(c.action), c.about == "result"))
    )


def refused(checks: Sequence[Check], values: Mapping[str, Floats]) -> Mask:
    """The rows of `values` that any of the checks refuses."""
    fired = [holds(check.when, values) for check in checks if check.action == "refuse"]
    return np.asarray(np.logical_or.reduce(fired))
