"""AutoEquation as a scikit-learn regressor."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from plainfit.errors import OptionError, TableError
from plainfit.expression import Floats, Node, Number, evaluate, size, substitute, to_text
from plainfit.fitting.constants import rounded, to_digits
from plainfit.fitting.data.repeats import distinct_rows
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.fitting.equations.auto.distillation import (
    FINAL_ROWS,
    Distillation,
    Limits,
    Ranking,
    some_of,
    useful_columns,
)
from plainfit.fitting.equations.auto.drafting import Draft
from plainfit.fitting.equations.auto.features import columns_of
from plainfit.fitting.equations.auto.notes import notes_on
from plainfit.fitting.equations.auto.process import Points
from plainfit.fitting.equations.auto.terms import Rules, Terms, reference_for
from plainfit.fitting.regressor import Regressor
from plainfit.fitting.settings import check_setting
from plainfit.model import FrontPoint, Model, Step
from plainfit.printing.excel.formula import cell_formula

MOST_TERMS, LONGEST = 30, 2000
_ROUNDING_SHARE = 0.01  # of the RMSE expected on new rows
_FRONT_TERMS, _FRONT_DIGITS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 25), 5
_METHOD = "Automatic equation"


class AutoEquation(Regressor):
    """One short equation with rounded constants, as long as the data justify and no longer.

    It has at most `max_terms` added terms, with the constant, and `max_length` characters as one
    cell formula. `monotone` gives each column 1 (never falling), -1 (never rising) or 0.
    """

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {"max_terms": (2, 3, 5, 8, 15, 30)}
    size_setting = "max_terms"

    def __init__(
        self,
        max_terms: int = MOST_TERMS,
        max_length: int = LONGEST,
        monotone: Sequence[int] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.max_terms = max_terms
        self.max_length = max_length
        self.monotone = monotone
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, signed: bool = False
    ) -> Self:
        """With `groups`, a label for each row, the equation is made for a group not yet seen.

        A `signed` target, such as a logarithm, may be negative even though no row is.
        """
        self._groups, self._signed = None, signed
        if groups is not None:
            codes = np.unique(groups, return_inverse=True)[1]
            if codes.shape != (len(y),):
                raise TableError(f"Expected {len(y)} group labels, one a row.")
            weighed = np.shape(sample_weight) == codes.shape
            self._groups = codes[np.asarray(sample_weight) != 0] if weighed else codes
        try:
            return super().fit(X, y, sample_weight)
        finally:
            del self._groups

    def _distinct(self, X: Floats, y: Floats, weights: Floats | None) -> Points:
        if self._groups is None or not np.ptp(self._groups):
            columns, y, weights = distinct_rows(X, y, weights)
            return Points(columns.T, y, weights)
        columns, y, weights = distinct_rows(np.column_stack([X, self._groups]), y, weights)
        return Points(columns[:-1].T, y, weights, columns[-1].astype(np.int64))

    def _checked_trends(self, columns: int) -> list[int]:
        check_setting("max_terms", self.max_terms, 1, MOST_TERMS, whole=True)
        check_setting("max_length", self.max_length, 30, LONGEST, whole=True)
        trends = np.zeros(columns) if self.monotone is None else np.array(self.monotone, object)
        if trends.shape != (columns,) or any(trend not in (-1, 0, 1) for trend in trends):
            raise OptionError(f"monotone needs 1, -1 or 0 for each of the {columns} columns.")
        return [int(trend) for trend in trends]

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, np.random.RandomState):
            return np.random.default_rng(self.random_state.randint(2**31 - 1))
        if self.random_state is not None:
            check_setting("random_state", self.random_state, 0, 2**32 - 1, whole=True)
        return np.random.default_rng(self.random_state)

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        trends, rng = self._checked_trends(X.shape[1]), self._generator()
        rows = self._distinct(X, y, weights)
        self._never_negative = bool(y.min() >= 0) and not self._signed
        kept = useful_columns(rows) if np.ptp(y) else []
        if not kept:
            mean = Number(rows.y[0] + np.average(rows.y - rows.y[0], weights=rows.weights))
            self._found = Equation(method=_METHOD, steps=(Step(RESULT, mean, "The mean"),))
            return
        # Threads only slow matrices this small, and would change the last bits of the sums.
        with threadpool_limits(1), np.errstate(over="ignore", under="ignore"):
            distillation = Distillation(
                rows, kept, trends, Limits(self.max_terms, self.max_length), rng
            )
            ranking = distillation.ranking()
            if self._never_negative and y.min() == 0:
                ranking = replace(ranking, frame=replace(ranking.frame, clamped=True))
            steps, terms = self._first_that_fits(ranking, float(rows.y.std()))
            sample = some_of(distillation.rows, FINAL_ROWS, rng)
            front = _front(ranking, steps, len(terms), sample, distillation.columns)
        notes = notes_on(rows, distillation.opposed, constant=len(terms) == 1 < self.max_terms)
        self._found = Equation(
            method=_METHOD, steps=_renumbered(steps, distillation.columns), front=front, notes=notes
        )

    def _first_that_fits(self, ranking: Ranking, spread: float) -> tuple[tuple[Step, ...], Terms]:
        features = ranking.frame.features.values()
        references = {column_symbol(f.column).name: reference_for(f) for f in features}
        rules, longest = Rules(ranking.frame.features), np.inf
        for terms, error in zip(ranking.ranked, ranking.errors, strict=True):
            if len(terms) > 1 and rules.length(terms) > longest:
                continue
            draft = Draft(terms, ranking.frame)
            tolerance = max(_ROUNDING_SHARE * np.sqrt(error), 1e-7 * spread)
            if (constants := rounded(draft, ranking.points, tolerance)) is not None:
                steps = draft.filled(constants)
                excess = len("=" + cell_formula(_whole(steps), references)) - self.max_length
                if excess <= 0:
                    return steps, terms
                longest = rules.length(terms) - excess
        raise OptionError(f"No equation fits in {self.max_length} characters. Raise max_length.")

    def _equation(self) -> Equation:
        return self._found

    @property
    def model_(self) -> Model:
        """Refuses a negative result where the target was never negative."""
        model = super().model_
        if self._never_negative and model.output.range[0] is None:
            model = replace(model, output=replace(model.output, range=(0.0, None)))
            self._built["model"] = model
        return model


def _whole(steps: Sequence[Step]) -> Node:
    known: dict[str, Node] = {}
    for step in steps:
        known[step.name] = substitute(step.expression, known)
    return known[RESULT]


def _renumbered(steps: Sequence[Step], kept: Sequence[int]) -> tuple[Step, ...]:
    """Over the table's own columns, where the search saw only those that were kept."""
    names: dict[str, Node] = {column_symbol(i).name: column_symbol(c) for i, c in enumerate(kept)}
    return tuple(
        Step(
            step.name,
            substitute(step.expression, names),
            re.sub(r"\bx(\d+)\b", lambda found: f"x{kept[int(found[1])]}", step.meaning),
        )
        for step in steps
    )


def _alternatives(ranking: Ranking, chosen_terms: int) -> Iterator[tuple[Step, ...]]:
    for count in _FRONT_TERMS:
        own = [i for i, terms in enumerate(ranking.ranked) if len(terms) == count != chosen_terms]
        if own:
            draft = Draft(ranking.ranked[own[0]], ranking.frame)
            if np.isfinite(draft.constants).all():
                yield draft.filled([to_digits(c, _FRONT_DIGITS) for c in draft.constants])


def _front(
    ranking: Ranking, chosen: tuple[Step, ...], chosen_terms: int, rows: Points, kept: list[int]
) -> tuple[FrontPoint, ...]:
    """The chosen equation, and others from the search that no shorter one beats on the rows."""
    points, values = [], columns_of(rows.X)
    for steps in (chosen, *_alternatives(ranking, chosen_terms)):
        squares = (evaluate(_whole(steps), values) - rows.y) ** 2
        whole, rmse = (
            _whole(_renumbered(steps, kept)),
            np.average(squares, weights=rows.weights) ** 0.5,
        )
        points.append(
            FrontPoint(
                size=size(whole), rmse=float(rmse), equation=to_text(whole), chosen=steps is chosen
            )
        )
    front: list[FrontPoint] = []
    for point in sorted(points, key=lambda point: point.size):
        if point.chosen or point.rmse < min((p.rmse for p in front), default=np.inf):
            front.append(point)
    return tuple(front)
