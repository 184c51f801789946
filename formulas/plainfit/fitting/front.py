"""Equations of each size, and the one rule that picks among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from plainfit.expression import (
    Call,
    Node,
    Number,
    add,
    multiply,
    negate,
    size,
    substitute,
    terms_of,
    to_text,
)
from plainfit.model import FrontPoint, Step

_LEAST_GAIN = 1e-7  # of the largest error: less is only rounding


def written_out(steps: Sequence[Step]) -> Node:
    """The last step on one line, where a weight times 1/x is the weight over x."""
    known: dict[str, Node] = {}
    for step in steps:
        terms = terms_of(substitute(step.expression, known))
        known[step.name] = add(*map(_absorbed, terms))
    return known[steps[-1].name]


def weighted(weight: float, node: Node) -> Node:
    """`weight` times `node`, written as briefly as it can be: 3/x and not 3*(1/x)."""
    if abs(weight) == 1:
        return node if weight > 0 else negate(node)
    match node:
        case Call("div", (Number(1.0), divisor)):
            return weight / divisor
        case Call("div", (dividend, divisor)):
            return weighted(weight, dividend) / divisor
        case Call("mul", factors):
            return multiply(weight, *factors)
    return weight * node


def _absorbed(term: Node) -> Node:
    match term:
        case Call("mul", (Number(weight), factor)):
            return weighted(weight, factor)
    return term


@dataclass(frozen=True, eq=False)
class Candidate:
    """`cost` is the search's estimate of its error on new rows, with the price of its length."""

    steps: tuple[Step, ...]
    rmse: float  # on the training rows
    cost: float
    is_rounded: bool = False

    @cached_property
    def size(self) -> int:
        return size(written_out(self.steps))


@dataclass(frozen=True, eq=False)
class Front:
    found: Sequence[Candidate]
    pick_size: int | None = None

    @cached_property
    def rows(self) -> list[Candidate]:
        """By size, each with less error than the last. The cheapest is always among them."""
        best, rows = min(self.found, key=lambda one: one.cost), list[Candidate]()
        least_gain = _LEAST_GAIN * max(one.rmse for one in self.found)
        for one in sorted(self.found, key=lambda one: (one.size, one.rmse)):
            # x^2.03 fits a little better than x^2 and is no longer, but must not hide it.
            hides = one.size == best.size or (one.size < best.size and one.rmse <= best.rmse)
            gains = not rows or one.rmse < rows[-1].rmse - least_gain
            rows += [one] * (one is best or (gains and not hides))
        return rows

    @property
    def chosen(self) -> Candidate:
        """The cheapest, or the longest within `pick_size`."""
        if self.pick_size is None:
            return min(self.rows, key=lambda one: one.cost)
        return [self.rows[0], *(one for one in self.rows if one.size <= self.pick_size)][-1]

    def points(self, columns: Mapping[str, Node]) -> tuple[FrontPoint, ...]:
        """For the model's record, with each column in the user's terms."""
        return tuple(
            FrontPoint(
                size=one.size,
                rmse=one.rmse,
                equation=to_text(substitute(written_out(one.steps), columns)),
                chosen=one is self.chosen,
            )
            for one in self.rows
        )
