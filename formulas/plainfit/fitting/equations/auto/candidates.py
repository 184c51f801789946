"""The rows of the front: plain equations first, and long ones where those fall short."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from plainfit.expression import Symbol, hinge
from plainfit.expression.bounds import bounds_over
from plainfit.fitting.equation import RESULT, columns_of, on_columns
from plainfit.fitting.equations.auto.distillation import long_equations
from plainfit.fitting.equations.auto.features import two_levels
from plainfit.fitting.equations.auto.targets import SURROGATE_ROWS, Targets
from plainfit.fitting.equations.auto.terms import reference_for
from plainfit.fitting.equations.auto.trends import apparent_trend
from plainfit.fitting.equations.held_out import resting_terms
from plainfit.fitting.equations.plain.factors import steps_of
from plainfit.fitting.equations.plain.objective import objective_of
from plainfit.fitting.equations.plain.search import Goal, Search
from plainfit.fitting.equations.plain.shapes import Inputs
from plainfit.fitting.equations.plain.solving import Solved, solve, term_values
from plainfit.fitting.finishing import ranges_of, rounded
from plainfit.fitting.front import Candidate, written_out
from plainfit.model import Step
from plainfit.printing.excel.formula import cell_formula
from plainfit.progress import report

_EXPANSIONS, _SEARCH_POINTS = 40, 700
_COPY_STRICTNESS = 0.5  # the surrogate has removed the noise
_LONG_LEAD = 1.02
# A longer search is made while the best equation's error is this far above the surrogate's.
_WORTH_LENGTH, _WORTH_TURNS = 1.04, 1.08
_SUM = "total"


@dataclass(frozen=True)
class Gathering:
    targets: Targets
    max_terms: int
    max_length: int

    def candidates(self) -> list[Candidate]:
        """Over the table's own columns. Each but the references beats every shorter one."""
        targets = self.targets
        inputs = Inputs(targets.rows.X)
        plain = [*self._references(inputs), *self._plain(inputs)]
        found = plain.copy()
        if self._falls_short(found, _WORTH_LENGTH):
            trends = [
                t or apparent_trend(targets.surrogate, c) for c, t in enumerate(targets.trends)
            ]
            found += self._long(trends, plain)
            if trends != targets.trends and self._falls_short(found, _WORTH_TURNS):
                found += self._long(targets.trends, plain)
        front, least = [], math.inf
        for one in sorted(found, key=lambda one: (one.size, one.cost, not one.is_reference)):
            if one.cost < 0.998 * least or one.is_reference:
                front.append(replace(one, steps=on_columns(one.steps, targets.columns)))
                least = min(least, one.cost)
        return front

    def _falls_short(self, found: Sequence[Candidate], ratio: float) -> bool:
        reachable = math.sqrt(self.targets.surrogate.error) * ratio
        return not self.targets.is_copy or min(one.cost for one in found) > max(
            reachable, math.sqrt(self.targets.noise) * ratio
        )

    def _references(self, inputs: Inputs) -> Iterator[Candidate]:
        """The straight line and the power law of the rows themselves, by least squares."""
        rows = self.targets.rows
        goal = Goal(trends=self.targets.trends, max_terms=self.max_terms)
        search = Search(inputs, rows, goal)
        for terms in (inputs.line(), inputs.power_law()):
            if (fit := search.best_pruned(terms)) and (one := self._written(fit)):
                yield replace(one, is_reference=True)

    def _plain(self, inputs: Inputs) -> list[Candidate]:
        report("Searching for plain equations")
        targets = self.targets
        goal = Goal(
            trends=targets.trends,
            max_terms=self.max_terms,
            noise=targets.noise,
            strictness=_COPY_STRICTNESS if targets.is_copy else 1.0,
        )
        points = targets.points.sample(_SEARCH_POINTS if targets.is_copy else SURROGATE_ROWS, 0)
        search = Search(inputs, points, goal)
        search.run(_EXPANSIONS, (one.terms for one in targets.surrogate.members if one.terms))
        final, seen = objective_of(targets.final_points), objective_of(targets.surrogate.rows)
        found = list[tuple[Candidate, bool]]()
        for one in search.front():
            fit = solve(one.terms, final, 6)
            if not (fit and search.allows(fit)):
                continue
            basis, triangle = np.linalg.qr((term_values(fit.terms, seen) * seen.roots).T)
            if not triangle.diagonal().all() or any(
                fit.terms[at] for at in resting_terms(basis.T, triangle, seen.target * seen.roots)
            ):
                continue
            if written := self._written(fit):
                found.append((written, search.turns(fit)))
        steady = [one for one, turns in found if not turns]
        return steady + [one for one, turns in found if turns and _earns_turns(one, steady)]

    def _long(self, trends: Sequence[int], plain: Sequence[Candidate]) -> list[Candidate]:
        """Only those that do what no plain equation does."""
        equations = long_equations(self.targets, trends, self.max_terms, self.max_length)
        found = filter(None, (self._judged(*equation) for equation in equations))
        bar = min(one.cost for one in plain) / _LONG_LEAD
        return [replace(one, is_plain=False) for one in found if one.cost < bar]

    def _written(self, fit: Solved) -> Candidate | None:
        return self._judged(steps_of(fit.terms, fit.weights.tolist()), len(fit.triangle))

    def _judged(self, steps: tuple[Step, ...], constants: int) -> Candidate | None:
        """None if it is too long, or cannot be worked out."""
        if (
            self.targets.clamped
            and not bounds_over(written_out(steps), ranges_of(self.targets.rows)).low >= 0
        ):
            meaning = "Never below zero, as the data hold zeros and nothing less"
            name = _SUM if all(step.name != _SUM for step in steps) else "product"
            steps = (
                *steps[:-1],
                replace(steps[-1], name=name),
                Step(RESULT, hinge(Symbol(name)), meaning),
            )
        if self._length(steps) > self.max_length:
            steps = rounded(steps, self.targets.rows, self.targets.trends)
            if self._length(steps) > self.max_length:
                return None
        one = self.targets.judged(steps, constants)
        return one if np.isfinite(one.cost) else None

    def _length(self, steps: Sequence[Step]) -> int:
        columns = columns_of(self.targets.surrogate.rows.X)
        cells = {name: reference_for(two_levels(x) == (0, 1)) for name, x in columns.items()}
        return len("=" + cell_formula(written_out(steps), cells))


def _earns_turns(one: Candidate, steady: Iterable[Candidate]) -> bool:
    """Whether it clearly beats the equations without a turn, up to half as long again."""
    return all(one.clearly_beats(other) for other in steady if other.size <= 1.5 * one.size)
