"""Grow an equation move by move, trade its weakest parts for better ones, and then trim it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import NamedTuple

from plainfit.fitting.equations.auto.features import ONE
from plainfit.fitting.equations.auto.moves import Proposer
from plainfit.fitting.equations.auto.ranking import best_batches, without_weakest
from plainfit.fitting.equations.auto.refining import Linearised, Objective, refine
from plainfit.fitting.equations.auto.terms import (
    Rules,
    Term,
    Terms,
    constants_in,
    is_linear,
    line,
    weight,
)
from plainfit.progress import report

_PATIENCE = 3  # steps with little or no gain in the score
_MOST_TRIES = 3
_ROOM_FOR_A_TERM = 50
_STEPS, _STEPS_AFTER_A_CUT = 8, 4  # of refining
_A_GAIN = 0.99  # after a move that leaves more of the error, another is tried
_DAMPING = 0.03  # distrust of gains that need the other constants to move far
_MARS_TERMS = 9
_EXACT = 1e-18


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Minimise log(noise + error) + price * constants, within the limits."""

    max_terms: int
    max_length: int
    noise: float  # the mean square that even a perfect copy of the sample would show on new rows
    price: float
    least_gain: float  # in that, for each slope, for a step to be worth its time
    persists: bool  # any gain will do while the error is above the noise
    effort: float  # the most slopes that all the steps may fit between them
    shrinkage: float  # the ridge, as a share of the error


class Scored(NamedTuple):
    score: float
    error: float
    terms: Terms


class Search:
    def __init__(self, sample: Objective, rules: Rules, goal: Goal) -> None:
        self.sample, self.rules, self.goal = sample, rules, goal
        self._proposer = Proposer(sample, rules)
        self._found, self.effort = list[Scored](), 0

    def run(self, start: Terms = ()) -> list[Scored]:
        """Every equation met, best first. The constant is always among them."""
        mean = float(self.sample.roots**2 @ self.sample.target)
        level: Terms = ((weight(math.log(mean) if self.sample.exponential else mean),),)
        constant = self._noted(self._settled(level, 0.0, 0))
        if start:
            self._noted(self._settled(start, self.sample.error(start), _STEPS))
        elif 3 * len(self.sample.features) <= len(self.sample.target):
            # A line or a power law first, so that the other terms read as corrections to it
            self._trim((*level, *self._lines(range(1, len(self.sample.features)))), 0.0)
        best = min(self._found, key=_score)
        self._grow(self._settled(best.terms, best.error, 0))
        best = min(self._found, key=_score)
        self._trim(best.terms, best.error)
        if constant.error > _EXACT and not (self.rules.monotone or self.sample.exponential):
            self._trim((*level, *self._mars_terms(constant)), 0.0)
        return sorted(self._found, key=_score)

    def _lines(self, features: Iterable[int]) -> list[Term]:
        return [(weight(1e-3 * (self.rules.trends[f] or 1)), line(f)) for f in features]

    def _mars_terms(self, constant: Linearised) -> list[Term]:
        """Adding one term at a time rounds off a sharp corner, which MARS's pairs find exactly."""
        terms = [move.term for move in self._proposer.hinges(constant, _MARS_TERMS)]
        used = {feature for term in terms for factor in term for feature in factor.slopes} - {ONE}
        return self._lines(sorted(used)) + [term for term in terms if not is_linear(term)]

    def _trim(self, terms: Terms, error: float) -> None:
        fit = self._noted(self._settled(terms, error, 30))
        scores = [self._best_score]
        while not _has_stalled(scores, 0.0) and (shorter := self._shorter(fit)):
            fit = shorter
            scores.append(self._best_score)

    def _grow(self, fit: Linearised) -> None:
        goal, scores = self.goal, [self._best_score]
        while self.effort < goal.effort:
            persists = goal.persists and fit.error > goal.noise
            if _has_stalled(scores, 0.0 if persists else goal.least_gain * len(fit.jacobian)):
                return
            report("Building the equation", len(fit.terms), goal.max_terms)
            # Even a perfect copy would not pay for one more constant.
            if fit.error <= goal.price * goal.noise + _EXACT:
                return
            while self._is_full(fit) and (shorter := self._shorter(fit)):
                fit = shorter
            if not (longer := self._longer(fit)):
                return
            fit = longer
            scores.append(self._best_score)
            self.effort += len(fit.jacobian)

    @property
    def _best_score(self) -> float:
        return min(map(_score, self._found))

    def _room(self, fit: Linearised) -> int:
        return self.goal.max_length - fit.length

    def _is_full(self, fit: Linearised) -> bool:
        return self._room(fit) < _ROOM_FOR_A_TERM or len(fit.terms) >= self.goal.max_terms

    def _settled(self, terms: Terms, error: float, steps: int) -> Linearised:
        ridge = self.goal.shrinkage * (error + 0.02 * self.goal.noise) + _EXACT / 100
        return refine(terms, self.sample, self.rules, ridge, steps)

    def _log_error(self, error: float) -> float:
        return math.log(self.goal.noise + error + _EXACT)

    def _noted(self, fit: Linearised) -> Linearised:
        score = self._log_error(fit.error) + self.goal.price * constants_in(fit.terms)
        if len(fit.terms) <= self.goal.max_terms and self._room(fit) >= 0:
            self._found.append(Scored(score, fit.error, fit.terms))
        return fit

    def _shorter(self, fit: Linearised) -> Linearised | None:
        price = self.goal.price * (self.goal.noise + fit.error)
        if not (options := without_weakest(fit, self.rules, price)):
            return None
        return self._noted(
            self._settled(min(options, key=self.sample.error), fit.error, _STEPS_AFTER_A_CUT)
        )

    def _longer(self, fit: Linearised) -> Linearised | None:
        moves = self._proposer.moves(fit, len(fit.terms) < self.goal.max_terms)
        if not moves:
            return None
        best = None
        for batch in islice(best_batches(fit, moves, self._room(fit), _DAMPING), _MOST_TRIES):
            terms = reduce(lambda terms, move: move.applied(terms), batch, fit.terms)
            new = self._settled(terms, fit.error, _STEPS)
            if new.error < (best or fit).error:
                best = new
            if new.error < _A_GAIN * fit.error:
                break
        return best and self._noted(best)


def _has_stalled(scores: Sequence[float], least_gain: float) -> bool:
    return len(scores) > _PATIENCE and scores[~_PATIENCE] - scores[-1] <= _PATIENCE * least_gain


def _score(candidate: Scored) -> float:
    return candidate.score
