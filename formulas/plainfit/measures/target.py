"""The kinds of target: the scale on which each is fitted and scored, and the way back from it."""

import math
from dataclasses import dataclass

import numpy as np

from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    add,
    evaluate,
    format_number,
    multiply,
    parse,
    size,
    substitute,
    terms_of,
)
from plainfit.measures.scores import score

# Over a narrow range the scale hardly matters, and an exact law is best left as it is.
_LEAST_RANGE, _LEAST_ERROR = 3.0, 0.008
_MOST_DECADES = 30
_FEWEST_TO_JUDGE, _LEAST_EVIDENCE, _MOST_LEFT = 16, 2.5, 0.4


@dataclass(frozen=True, kw_only=True)
class Target:
    """`link` and `inverse` are expressions in y, so numpy, steps and sheets all share them."""

    key: str  # in the model file
    link: Node
    inverse: Node
    function: str = ""  # the link's name
    unlinkable: str = ""  # what is wrong with a measured value that has no link
    proportional: bool = False  # a difference on the scale is log10 of a ratio

    @property
    def added_size(self) -> int:
        """What the way back from the scale adds to an equation's size."""
        return size(self.inverse) - 1

    def linked(self, value: Node) -> Node:
        return substitute(self.link, {"y": value})

    def unlinked(self, value: Node) -> Node:
        return substitute(self.inverse, {"y": value})

    def as_product(self, value: Node, digits: int = 15) -> Node | None:
        """`unlinked` as a power law, where `value` is a sum with logarithms among its terms."""
        constant, powers, rest = 0.0, list[Node](), list[Node]()
        for term in terms_of(value) if self.proportional else ():
            match _weight_and_rest(term):
                case weight, Number(number):
                    constant += weight * number
                case weight, Call("ln" | "log10" as function, (base,)):
                    exponent = weight * (math.log(10) if function == "ln" else 1)
                    exponent = float(format_number(exponent, digits))
                    powers.append(base if exponent == 1 else base**exponent)
                case _:
                    rest.append(term)
        if not powers or abs(constant) > _MOST_DECADES:
            return None
        factor = float(format_number(10**constant, digits))
        return multiply(factor, *powers, *([self.unlinked(add(*rest))] if rest else []))

    def scaled(self, values: Floats) -> Floats:
        """From the target's own unit to the scale; NaN where there is no such value."""
        return evaluate(self.link, {"y": values})

    def restored(self, values: Floats) -> Floats:
        return evaluate(self.inverse, {"y": np.where(np.isfinite(values), values, np.nan)})

    def describe(self, quantity: str) -> str:
        return f"{self.function} of {quantity}" if self.function else quantity

    def suits(self, measured: Floats, predicted: Floats) -> bool:
        """Whether the errors of these predictions are clearly more even on this scale."""
        scaled = self.scaled(predicted)
        errors = np.abs(self.scaled(measured) - scaled)
        if (usable := np.isfinite(errors)).sum() < max(_FEWEST_TO_JUDGE, 0.9 * len(errors)):
            return False
        low, high = np.percentile(measured, [5, 95])
        if high < _LEAST_RANGE * low or np.median(errors[usable]) < _LEAST_ERROR:
            return False
        plain = _unevenness(np.abs(measured - predicted)[usable], scaled[usable])
        left = _unevenness(errors[usable], scaled[usable])
        return plain - left > _LEAST_EVIDENCE and left < _MOST_LEFT * plain

    def loss(self, measured: Floats, predicted: Floats) -> Floats:
        """Each row's, from values in the target's own unit."""
        return (self.scaled(predicted) - self.scaled(measured)) ** 2

    def scores(self, measured: Floats, predicted: Floats) -> dict[str, float]:
        """The measures, from values in the target's own unit. Every row counts alike."""
        return score(self.scaled(measured), self.scaled(predicted), log=self.proportional)


def _weight_and_rest(term: Node) -> tuple[float, Node]:
    match term:
        case Call("neg", (inner,)):
            weight, rest = _weight_and_rest(inner)
            return -weight, rest
        case Call("mul", (Number(weight), rest)):
            return weight, rest
    return 1.0, term


def _unevenness(errors: Floats, predicted: Floats) -> float:
    """The log-likelihood that Laplace errors gain from a size of their own in each quarter."""
    quarters = np.array_split(errors[predicted.argsort()], 4)
    return float(sum(len(q) * np.log(errors.mean() / (q.mean() or 1e-300)) for q in quarters))


PLAIN = Target(key="plain", link=parse("y"), inverse=parse("y"))
LOG = Target(
    key="log",
    link=parse("log10(y)"),
    inverse=parse("10^y"),
    function="log10",
    unlinkable="has no logarithm",
    proportional=True,
)
TARGETS = {target.key: target for target in (PLAIN, LOG)}
