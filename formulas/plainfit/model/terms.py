"""The sum or product at the heart of an equation."""

from dataclasses import dataclass

from plainfit.expression import Call, Node, Number, multiply, symbols_in, terms_of
from plainfit.model.model import Model
from plainfit.model.parts import Step


@dataclass(frozen=True)
class WeightedSum:
    step: str
    terms: tuple[tuple[float, Node], ...]  # coefficient and what it multiplies


def main_step(model: Model) -> Step:
    """The result itself, or the one step that it only transforms, as 10^sum does."""
    steps = {step.name: step for step in model.equation}
    step = steps[model.output.symbol]
    while len(terms_of(step.expression)) == 1:
        reads = symbols_in(step.expression)
        if len(reads) != 1 or reads[0] not in steps:
            break
        step = steps[reads[0]]
    return step


def weighted_sum(model: Model) -> WeightedSum | None:
    """The main step, if it is a sum."""
    step = main_step(model)
    terms = tuple(map(coefficient_and_rest, terms_of(step.expression)))
    return WeightedSum(step.name, terms) if len(terms) > 1 else None


def factors_of(node: Node, divides: bool = False) -> list[tuple[Node, bool]]:
    """Each factor of a product or ratio, and whether it divides. Anything else is one factor."""
    match node:
        case Call("mul", factors):
            return [found for factor in factors for found in factors_of(factor, divides)]
        case Call("div", (numerator, denominator)) if not divides:
            return [*factors_of(numerator), *factors_of(denominator, True)]
    return [(node, divides)]


def coefficient_and_rest(term: Node) -> tuple[float, Node]:
    match term:
        case Number(value):
            return value, Number(1)
        case Call("neg", (inner,)):
            coefficient, rest = coefficient_and_rest(inner)
            return -coefficient, rest
        case Call("mul", (first, *others)):
            coefficient, rest = coefficient_and_rest(first)
            return coefficient, multiply(*([] if rest == Number(1) else [rest]), *others)
        case Call("div", (numerator, denominator)):
            coefficient, rest = coefficient_and_rest(numerator)
            return coefficient, rest / denominator
    return 1.0, term
