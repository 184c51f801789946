"""The rows of the front: plain equations first, and long ones where those fall short."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plainfit.expression import Symbol, hinge
from plainfit.expression.bounds import bounds_over
from plainfit.fitting.constants import Constants
from plainfit.fitting.equation import RESULT, columns_of, on_columns, result_of
from plainfit.fitting.equations.auto.distillation import Distillation
from plainfit.fitting.equations.auto.features import two_levels
from plainfit.fitting.equations.auto.short_end import plain_equations
from plainfit.fitting.equations.auto.targets import Targets
from plainfit.fitting.equations.auto.terms import reference_for
from plainfit.fitting.equations.auto.trends import apparent_trend
from plainfit.fitting.equations.auto.turns import turn_notes
from plainfit.fitting.finishing import ranges_of, rounded
from plainfit.fitting.front import Candidate, undominated, written_out
from plainfit.model import Step
from plainfit.printing.excel.formula import cell_formula

_LEAST_GAIN = 0.002  # of a row over the shorter ones
_LONG_LEAD = 1.02  # the best plain equation's error over that of a long one that is listed
# A longer search is made while the best equation's error is this far above the surrogate's.
_WORTH_LENGTH, _WORTH_TURNS = 1.06, 1.15
_ROWS_AN_INPUT = 4  # with fewer, the surrogate finds shapes in inputs that are only noise
_DIGITS = 5
_LONG_ODDNESS = 6.0  # about that of the oddest plain equation
_BEYOND_DOUBT = 2.5  # standard errors: a few odd rows must not turn an equation
_SUM = "total"


@dataclass(frozen=True)
class Gathering:
    targets: Targets
    max_terms: int
    max_length: int
    is_logarithm: bool  # the target is log10 of what was measured
    patience: int  # of the search for long equations

    def candidates(self) -> list[Candidate]:
        """Over the table's own columns. Each but the references beats every shorter one."""
        targets = self.targets
        plain = self._plain()
        found = plain.copy()
        rows, inputs = targets.rows.X.shape
        if rows >= _ROWS_AN_INPUT * inputs and self._falls_short(found, _WORTH_LENGTH):
            trends = self._apparent_trends
            found += self._long(trends, plain)
            if trends != targets.trends and self._falls_short(found, _WORTH_TURNS):
                found += self._long(targets.trends, plain)
        front = undominated(found, _LEAST_GAIN)
        return [replace(one, steps=on_columns(one.steps, targets.columns)) for one in front]

    @cached_property
    def _apparent_trends(self) -> list[int]:
        """Those that are stated, and those that the surrogate keeps all but a little."""
        surrogate, stated = self.targets.surrogate, self.targets.trends
        return [trend or apparent_trend(surrogate, column) for column, trend in enumerate(stated)]

    def _falls_short(self, found: Sequence[Candidate], ratio: float) -> bool:
        """The surrogate of a large table is no measure of what can be reached."""
        return min(one.cost for one in found) > ratio * math.sqrt(self.targets.noise)

    def _plain(self) -> list[Candidate]:
        steady, turning = list[Candidate](), list[tuple[Candidate, Sequence[int]]]()
        for own in plain_equations(self.targets, self.max_terms, is_logarithm=self.is_logarithm):
            if one := self._judged(own.steps, own.constants, own.oddness):
                one = replace(one, is_reference=own.is_reference, is_plain=own.reads_well)
                if own.turns:
                    turning.append((one, own.turns))
                else:
                    steady.append(one)
        return steady + [
            one
            for one, columns in turning
            if _earns_turns(one, steady) and not self._turns_alone(one, columns)
        ]

    def _turns_alone(self, one: Candidate, columns: Iterable[int]) -> bool:
        """Whether it is seen to turn in any of the `columns` where the surrogate does not.

        One such as x^2 + exp(-x) is not proved to keep its direction, and yet may.
        """
        steady = [column for column in columns if self._apparent_trends[column]]
        return any(turn_notes(one.steps, self.targets.surrogate.rows, steady))

    @cached_property
    def _distillation(self) -> Distillation:
        return Distillation(self.targets, self.max_terms, self.max_length, self.patience)

    def _long(self, trends: Sequence[int], plain: Sequence[Candidate]) -> list[Candidate]:
        """Only those that do what no plain equation does."""
        bar = min(one.cost for one in plain) / _LONG_LEAD
        equations = self._distillation.equations(trends, bar)
        found = filter(None, (self._judged(*equation, _LONG_ODDNESS) for equation in equations))
        return [replace(one, is_plain=False) for one in found if one.cost < bar]

    def _judged(self, steps: tuple[Step, ...], constants: int, oddness: float) -> Candidate | None:
        """None if it is too long, or cannot be worked out."""
        steps = self._clamped(steps) if self.targets.clamped else steps
        fitting = next(
            (s for s in self._shortened(steps) if self._length(s) <= self.max_length), ()
        )
        one = self.targets.judged(fitting, constants, oddness) if fitting else None
        return one if one and np.isfinite(one.cost) else None

    def _shortened(self, steps: tuple[Step, ...]) -> Iterator[tuple[Step, ...]]:
        """In ever fewer digits. Rounding each constant alone is quick, and is mostly enough."""
        yield steps
        rows, quick = self.targets.surrogate.rows, Constants.of(steps).in_digits(_DIGITS).filled()
        exact = result_of(steps, rows.X)
        if np.abs(result_of(quick, rows.X) - exact).max() <= 3 * rows.tolerance(rows.rmse(exact)):
            yield quick
        yield rounded(steps, self.targets.rows, self.targets.trends)

    def _clamped(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        if bounds_over(written_out(steps), ranges_of(self.targets.rows)).low >= 0:
            return steps
        meaning = "Never below zero, as the data hold zeros and nothing less"
        clamp = Step(RESULT, hinge(Symbol(_SUM)), meaning)
        return (*steps[:-1], replace(steps[-1], name=_SUM), clamp)

    def _length(self, steps: Sequence[Step]) -> int:
        return len("=" + cell_formula(written_out(steps), self._cells))

    @cached_property
    def _cells(self) -> dict[str, str]:
        columns = columns_of(self.targets.surrogate.rows.X)
        return {name: reference_for(two_levels(x) == (0, 1)) for name, x in columns.items()}


def _earns_turns(one: Candidate, steady: Iterable[Candidate]) -> bool:
    """Whether it beats beyond doubt the equations without a turn, up to half as long again."""
    return all(
        one.clearly_beats(other) and 1 - one.cost / other.cost > _BEYOND_DOUBT * one.doubt(other)
        for other in steady
        if other.size <= 1.5 * one.size
    )
