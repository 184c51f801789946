"""Equations of each size, the trends that they all keep, and the one rule that picks one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    Symbol,
    add,
    multiply,
    negate,
    size,
    substitute,
    symbols_in,
    terms_of,
    to_text,
)
from plainfit.expression.bounds import bounds_over
from plainfit.model import FrontPoint, Step

_LEAST_GAIN = 1e-7  # of the largest error: less is only rounding
_SAME = 1e-6  # of a cost
# A lead in held-out error is clear past this many standard errors, kept within these shares of it.
_CLEAR, _LEAST_LEAD, _SURE_LEAD = 0.25, 0.004, 0.025
_ORNAMENT = 0.08  # the further lead that an equation needs if it is not plain
_READING = 0.0004  # the share of the error that each further number, input or operator must save
_ONE_LINE = 20  # a size that is read at a glance, and so pays nothing for reading
_UNREADABLE = 60  # further nodes, past which more make it no harder to read
_EITHER = frozenset((1, -1))
_NEVER_FALLING = ("add", "max", "min", "exp", "ln", "sqrt", "tanh")

Signs = frozenset[int]  # those that a quantity may take, other than 0
Ranges = Mapping[str, tuple[float, float]]
PickSize = int | Literal["best"] | None


def check_pick_size(value: object) -> None:
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not (value is None or value == "best" or (whole and value >= 1)):  # type: ignore[operator]
        raise OptionError(f'pick_size must be a whole number from 1, or "best", not {value!r}.')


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
    """`cost` is the search's estimate of its RMSE on new rows, or at a new site.

    `scatter` tells how sure that is: for each block of rows held out, its share of the squared
    error less its share of the rows.
    """

    steps: tuple[Step, ...]
    rmse: float  # on the training rows
    cost: float
    scatter: Floats | float = 0.0
    is_reference: bool = False  # listed however it fares, as a straight line is
    is_plain: bool = True  # or else it may hold bells, smooth steps or powers in an exponent

    @cached_property
    def size(self) -> int:
        return size(written_out(self.steps))

    def doubt(self, other: "Candidate") -> float:
        """The standard error of its lead over `other`, as a share of the other's error."""
        ratio = self.cost / other.cost
        return float(np.linalg.norm(other.scatter - ratio**2 * self.scatter)) / 2

    def clearly_beats(self, other: "Candidate") -> bool:
        """By more than the standard error of their difference, and by enough for its length."""
        if self.cost >= other.cost:
            return False
        lead = min(max(_CLEAR * self.doubt(other), _LEAST_LEAD), _SURE_LEAD)
        lead += _ORNAMENT * (other.is_plain and not self.is_plain)
        longer = min(max(self.size - max(other.size, _ONE_LINE), 0), _UNREADABLE)
        return self.cost < other.cost * math.exp(-lead - _READING * longer)


@dataclass(frozen=True, eq=False)
class Front:
    found: Sequence[Candidate]
    pick_size: PickSize = None
    trends: Sequence[int] = ()  # that every row keeps: 1, -1 or 0 a column

    @cached_property
    def best(self) -> Candidate:
        """The most accurate on new rows."""
        return min(self.found, key=lambda one: (one.cost, one.size))

    @cached_property
    def default(self) -> Candidate:
        """The shortest that no other clearly beats, and a plain one if there is one."""
        return next(
            one
            for one in sorted(self.found, key=lambda one: (not one.is_plain, one.size, one.cost))
            if not any(other.clearly_beats(one) for other in self.found)
        )

    @cached_property
    def rows(self) -> list[Candidate]:
        """By size: the default, the best, the references, and each that fits better yet."""
        kept = [self.default, self.best, *(one for one in self.found if one.is_reference)]
        least_gain, least = _LEAST_GAIN * max(one.rmse for one in self.found), math.inf
        rows = list[Candidate]()
        for one in sorted(self.found, key=lambda one: (one.size, one.rmse)):
            # x^2.03 fits a little better than x^2 and is no longer, but must not hide it.
            hides = any(one.size == other.size and one.cost >= other.cost for other in kept)
            if one in kept or (one.rmse < least - least_gain and not hides):
                rows.append(one)
                least = min(least, one.rmse)
        return rows

    @property
    def chosen(self) -> Candidate:
        return self.pick(self.pick_size)

    def pick(self, size: PickSize) -> Candidate:
        """The longest within `size`. A reference that a shorter row beats needs its exact size."""
        if size is None or isinstance(size, str):
            return self.best if size else self.default
        within = [one for one in self.rows if one.size <= size] or self.rows[:1]
        least = min(one.cost for one in within)
        wanted = (o for o in within if not o.is_reference or o.cost == least or o.size == size)
        return max(wanted, key=lambda one: (one.size, -one.cost))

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


def undominated(found: Iterable[Candidate], gain: float) -> list[Candidate]:
    """By size: the references, and each whose cost is lower than any before by the share `gain`."""
    kept, least = list[Candidate](), math.inf
    for one in sorted(found, key=lambda one: (one.size, one.cost)):
        if one.cost < (1 - gain) * least or one.is_reference:
            if kept and kept[-1].size == one.size and one.cost < (1 + _SAME) * least:
                kept.pop()  # the search found the reference too
            kept.append(one)
            least = min(least, one.cost)
    return kept


def checked_trends(monotone: Sequence[int] | None, columns: int) -> list[int]:
    trends = np.zeros(columns) if monotone is None else np.array(monotone, object)
    if trends.shape != (columns,) or any(trend not in (-1, 0, 1) for trend in trends):
        raise OptionError(f"monotone needs 1, -1 or 0 for each of the {columns} columns.")
    return [int(trend) for trend in trends]


def keeps_trends(node: Node, trends: Sequence[int], ranges: Ranges) -> bool:
    """Whether that is proved throughout the `ranges`, which are in the order of the `trends`."""
    stated = {name: trend for name, trend in zip(ranges, trends, strict=False) if trend}
    return -1 not in _slopes(node, stated, ranges)


def _slopes(node: Node, stated: Mapping[str, int], ranges: Ranges) -> Signs:
    """How `node` may move when any input moves in the direction that should raise the result."""

    def times(part: Node, *factors: Node | float) -> Signs:
        signs = _slopes(part, stated, ranges)
        for factor in factors if signs else ():
            own = _signs(factor if isinstance(factor, Node) else Number(factor), ranges)
            signs = frozenset(a * b for a in signs for b in own)
        return signs

    if stated.keys().isdisjoint(symbols_in(node)):
        return frozenset()
    match node:
        case Symbol(name):
            return frozenset((stated[name],))
        case Call(op, args) if op in _NEVER_FALLING:
            return frozenset().union(*map(times, args))
        case Call("neg", (inner,)):
            return times(inner, -1)
        case Call("mul", args):
            return frozenset().union(
                *(times(a, *args[:n], *args[n + 1 :]) for n, a in enumerate(args))
            )
        case Call("div", (above, below)):
            return times(above, below) | times(below, above, -1)
        case Call("pow", (base, Number(exponent))):
            return times(base, exponent, *[base] * (exponent % 2 == 0))
    return _EITHER


def _signs(node: Node, ranges: Ranges) -> Signs:
    low, high, _ = bounds_over(node, ranges)
    return frozenset([1] * bool(high > 0) + [-1] * bool(low < 0))
