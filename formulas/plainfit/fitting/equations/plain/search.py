"""A best-first search along the front of size against loss, from a line and a power law."""

import math
from bisect import bisect, insort
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

import numpy as np

from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.plain.factors import (
    KNEES,
    Base,
    Factor,
    Terms,
    directions,
    form_of,
    steps_of,
)
from plainfit.fitting.equations.plain.moves import Moves, shorter
from plainfit.fitting.equations.plain.objective import objective_of
from plainfit.fitting.equations.plain.shapes import Inputs, Plateau
from plainfit.fitting.equations.plain.solving import Solved, solve
from plainfit.fitting.equations.plain.tidying import decimal_weights, with_simple_powers
from plainfit.model import Step

_LARGEST = 64
_EXACT = 1e-18  # of the loss of a constant
# Prices, in the logarithm of the loss times the rows. Those of freedom follow the strictness.
_CONSTANT, _KNEE, _NODE = 2.0, 3.0, 0.5
_TURN, _REPEAT, _MIXED, _UNFAMILIAR = 16.0, 2.0, 1.0, 0.7
_NOT_A_POWER, _IN_AN_EXPONENT, _FAINT = 1.5, 4.0, 10.0
_IDLE, _THIN = 0.08, 0.2  # of a copy's loss: an input is expected to act over most of its range
_MOST_EVIDENCE = 300  # rows: past these, a part must still save the same share of the loss
_FAR_BEHIND = 3.0  # the lead of a shorter equation that rules one out
_BEHIND = 0.05  # how much it counts against an equation that a longer one scores better
# The most that the terms may vary, over the variance of their sum
_CANCELLING, _CANCELLING_IN_A_LINE = 4.0, 25.0
_NEARLY_A_LOGARITHM, _FAINT_POWER = 0.2, 0.1  # powers: alone in a term, and in a product


@dataclass(frozen=True, kw_only=True)
class Goal:
    """`noise` is the mean square that even a perfect fit to the points would show on new rows."""

    trends: Sequence[int]
    max_terms: int
    noise: float = 0.0
    strictness: float = 1.0  # 1 is Akaike's price for a constant
    odd_power: float = 0.5  # the further price of a power that is not simple
    steep_power: float = 3.0  # that of the square of its excess over 1.5
    longer: int = 5  # how many of an equation's longer neighbours are fitted
    shorter: int = 2


@dataclass(order=True)
class Found:
    size: int
    score: float
    free: Solved = field(compare=False)  # with every power fitted
    fit: Solved = field(compare=False)  # with simple powers where the rows allow
    turns: bool = field(compare=False)
    is_expanded: bool = False


class Search:
    """Fits `points`, which stand for the rows that `inputs` describes."""

    def __init__(self, inputs: Inputs, points: Rows, goal: Goal) -> None:
        self.inputs, self.goal, self.objective = inputs, goal, objective_of(points)
        self._evidence = min(inputs.rows, _MOST_EVIDENCE)
        self._power_price = goal.strictness * _CONSTANT + goal.odd_power
        self._found, self._seen = list[Found](), set[object]()
        self._last: tuple[Solved | None, dict[int, int]] = None, {}
        mean = np.average(points.y, weights=points.weights)
        self._exact = _EXACT * np.average((points.y - mean) ** 2, weights=points.weights) + 1e-300
        self._try(((),))

    def start(self, starts: Iterable[Terms] = ()) -> None:
        for terms in self.inputs.classic_forms():
            for fit in self.pruned(terms):
                self._consider(fit)
        for terms in starts:
            self._try(terms)

    def run(self, expansions: int, largest: int = _LARGEST) -> None:
        """Go on from the equations found so far, within the `largest` size."""
        for _ in range(expansions):
            if not (one := self._most_promising(largest)):
                return
            one.is_expanded = True
            self._expand(one.free, largest - one.free.size)

    @cached_property
    def _moves(self) -> Moves:
        return Moves(self.objective, self.inputs)

    def front(self, finish: Callable[[Solved], Solved | None]) -> Iterator[Solved]:
        """By size, each with a better score than the last but for the price of its size.

        One that `finish` refuses hides no other, and one that turns hides none that does not.
        """
        least = [math.inf, math.inf]  # of those that do not turn, and of all
        for one in self._found:
            score = one.score - self.goal.strictness * _NODE * one.size
            turns = one.turns
            if score < least[turns] and (fit := finish(one.fit)):
                least = [least[0] if turns else score, min(least[1], score)]
                yield fit

    def best(self) -> Solved:
        return min(self._found, key=lambda one: one.score).fit

    def pruned(self, terms: Terms) -> Iterator[Solved]:
        """The equations met as inputs are dropped: any against a trend, and then the weakest."""
        while any(terms):
            if not (fit := solve(terms, self.objective, 25)):
                terms = terms[:-1] if len(terms) > 1 else (terms[0][:-1],)
                continue
            self._seen.add(form_of(terms))
            if self.allows(fit) and not self._cancels(fit, _CANCELLING_IN_A_LINE):
                yield fit
            against = {c for c, way in self._ways(fit).items() if way * self.goal.trends[c] < 0}
            options = [
                (against <= {factor.column for term in rest for factor in term}, cost, rest)
                for cost, _, rest in shorter(fit)
                if (() in rest) == (() in terms)
            ]
            terms = min(options)[2] if options else ()

    def best_pruned(self, terms: Terms, wanted: Callable[[Solved], bool] = bool) -> Solved | None:
        simplest = (self._simplest(fit, self._score(fit)) for fit in self.pruned(terms))
        scored = sorted(simplest, key=lambda pair: pair[0])
        return next((fit for _, fit in scored if wanted(fit)), None)

    def steps(self, fit: Solved) -> tuple[Step, ...]:
        if not self.inputs.is_logarithm:
            return steps_of(fit.terms, fit.weights.tolist(), "ln")
        weights = decimal_weights(fit, self._power_price * self.unit(fit))
        keeps_signs = (weights * fit.weights > 0)[[bool(term) for term in fit.terms]].all()
        return steps_of(
            fit.terms, (weights if keeps_signs else decimal_weights(fit, 0)).tolist(), "log10"
        )

    def _simplest(self, free: Solved, score: float) -> tuple[float, Solved]:
        """With simple powers if that scores better, and the score."""
        unit = self.unit(free)
        prices = unit * self._power_price, unit * self.goal.strictness * _NODE
        # The first-order guess can fail for a large change, and then the small ones are tried.
        for share in (1.0, 0.05) if score < math.inf else (1.0,):
            terms = with_simple_powers(free, share * prices[0], share * prices[1])
            if terms == free.terms:
                break
            if (simple := solve(terms, self.objective, 6)) and (
                own := self._score(simple)
            ) <= score:
                return own, simple
        return score, free

    def allows(self, fit: Solved) -> bool:
        return self._score(fit) < math.inf

    def turns(self, fit: Solved) -> list[int]:
        """The columns in which it is not proved to keep one direction."""
        return [column for column, way in self._ways(fit).items() if not way]

    def _ways(self, fit: Solved) -> dict[int, int]:
        if fit is not self._last[0]:
            self._last = fit, directions(fit.terms, fit.weights.tolist(), self.inputs.accepted)
        return self._last[1]

    def unit(self, fit: Solved) -> float:
        """The loss that a price of 1 stands for."""
        return float(fit.loss + self.goal.noise + self._exact) / self._evidence

    def _most_promising(self, largest: int) -> Found | None:
        """The nearest to the best score among the sums, or the products, that are no longer."""
        chosen, regret, least = None, math.inf, [math.inf, math.inf]
        best = min(self._found, key=lambda one: one.score)
        # Nothing longer is needed once even a perfect fit would not pay for one more constant.
        settled = best.fit.loss < self._exact + self.goal.noise / self._evidence
        for one in self._found[: bisect(self._found, largest, key=attrgetter("size"))]:
            lane = len(one.fit.terms) == 1
            least[lane] = min(least[lane], one.score)
            own = one.score - least[lane] + _BEHIND * min(one.score - best.score, self._evidence)
            if own < regret and not (one.is_expanded or (settled and one.size > best.size)):
                chosen, regret = one, own
        return chosen if regret < 10 + 0.1 * self._evidence else None

    def _expand(self, fit: Solved, room: int) -> None:
        unit = self.unit(fit)
        longer = (move for move in self._moves.longer(fit) if move[1] <= room)
        for ranked, count in (
            (sorted(longer, key=lambda move: -move[0] / (max(move[1], 0) + 8)), self.goal.longer),
            (
                sorted(shorter(fit), key=lambda move: move[0] / unit - _NODE * move[1]),
                self.goal.shorter,
            ),
        ):
            for _, _, terms in ranked:
                count -= count and self._try(terms)

    def _try(self, terms: Terms) -> bool:
        """Whether it was new."""
        form = form_of(terms)
        if form in self._seen or len(terms) > self.goal.max_terms:
            return False
        self._seen.add(form)
        if fit := solve(terms, self.objective):
            self._consider(fit)
            # A slope beyond a thin plateau's knee saves little loss, so no move would propose it.
            if thin := [one.column for one in self._plateaus(fit) if one.is_thin]:
                self._try((*fit.terms, *((Factor(column, Base.INPUT),) for column in thin)))
        return True

    def _consider(self, free: Solved) -> None:
        score = self._score(free)
        # The way to an exact law may lead through poor equations, so only a copy passes them over.
        if self.goal.noise and score < math.inf and self._is_far_behind(free, score):
            return
        score, fit = self._simplest(free, score)
        if score < math.inf and not self._cancels(fit, _CANCELLING):
            insort(self._found, Found(fit.size, score, free, fit, bool(self.turns(fit))))

    def _is_far_behind(self, free: Solved, score: float) -> bool:
        """Whether a shorter one is far ahead, whatever simple powers may save."""
        powers, is_sum = sum(is_power for *_, is_power in free.places), len(free.terms) > 1
        bar = score - powers * (self._power_price + 2 * self.goal.strictness * _NODE) - _FAR_BEHIND
        return any(
            one.score < bar and not one.turns and (is_sum or len(one.fit.terms) == 1)
            for one in self._found[
                : bisect(self._found, free.size - powers, key=attrgetter("size"))
            ]
        )

    def _score(self, fit: Solved) -> float:
        """Infinite for an equation that is not allowed."""
        ways, terms, rows = self._ways(fit), fit.terms, self.inputs.rows
        constants, factors = len(fit.triangle), [factor for term in terms for factor in term]
        if any(self.goal.trends[column] not in (0, way) for column, way in ways.items()):
            return math.inf
        if len(terms) > self.goal.max_terms or (ways and 2 * constants > rows):
            return math.inf
        freedom = (
            _CONSTANT * constants * rows / max(rows - constants - 1, 1)
            + _KNEE * sum(factor.base in KNEES for factor in factors)
            + _NODE * fit.size
        )
        misfit = self._evidence * math.log(self.unit(fit))
        idle = sum(_IDLE * one.idleness + _THIN * one.is_thin for one in self._plateaus(fit))
        return misfit + self.goal.strictness * freedom + self.oddness(fit) + self._evidence * idle

    def _plateaus(self, fit: Solved) -> Iterable[Plateau]:
        return self.inputs.plateaus(fit.terms) if self.goal.noise else ()

    def oddness(self, fit: Solved) -> float:
        """The price of what an engineer would not expect to read."""
        terms, ways = fit.terms, self._ways(fit)
        factors = [factor for term in terms for factor in term]
        price = _TURN * list(ways.values()).count(0) + _REPEAT * (len(factors) - len(ways))
        price += self.goal.odd_power * sum(factor.fits_power for factor in factors)
        price += self.goal.steep_power * sum(
            max(abs(factor.power) - 1.5, 0) ** 2 for factor in factors
        )
        if len(terms) > 1 or self.inputs.is_logarithm:
            price += _UNFAMILIAR * sum(
                f.fits_k and (f.base != Base.EXP or len(term) == 1) for term in terms for f in term
            )
            price += _MIXED * sum(len(term) > 1 for term in terms)
            price += _FAINT * sum(abs(factor.power) < _FAINT_POWER for factor in factors)
        if self.inputs.is_logarithm:  # so all of it stands in an exponent
            price += _NOT_A_POWER * sum(factor.base != Base.LOG for factor in factors)
            price += _IN_AN_EXPONENT * sum(len(term) - 1 for term in terms if term)
        return price

    def _cancels(self, fit: Solved, most: float) -> bool:
        """Whether its terms largely undo one another, or a power near 0 imitates a logarithm."""
        if len(fit.terms) == 1 or fit.loss < self._exact:
            return False
        for term in filter(None, fit.terms):
            powers = [abs(factor.power) for factor in term]
            if max(powers) < _NEARLY_A_LOGARITHM or min(powers) < _FAINT_POWER / 2:
                return True
        parts = fit.values - (fit.values @ fit.roots**2)[:, None]
        parts *= np.outer(fit.weights, fit.roots)
        total = parts.sum(axis=0)
        return bool(np.vdot(parts, parts) > most * total @ total)
