"""AutoEquation as a scikit-learn regressor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import Number
from plainfit.fitting.compiling import one_thread
from plainfit.fitting.data.repeats import check_spans, distinct_rows
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import (
    RESULT,
    Equation,
    column_symbol,
    columns_of,
    on_columns,
    result_of,
)
from plainfit.fitting.equations.auto.distillation import (
    FINAL_ROWS,
    Distillation,
    Limits,
    Ranking,
    useful_columns,
)
from plainfit.fitting.equations.auto.drafting import Draft
from plainfit.fitting.equations.auto.notes import notes_on
from plainfit.fitting.equations.auto.terms import Rules, Terms, reference_for
from plainfit.fitting.front import Candidate, Front, written_out
from plainfit.fitting.regressor import Regressor
from plainfit.model import Model, Step
from plainfit.printing.excel.formula import cell_formula

MOST_TERMS, LONGEST = 30, 2000
_FRONT_TERMS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 25)
_METHOD = "Automatic equation"


@dataclass(eq=False, repr=False)
class AutoEquation(Regressor):
    """One short equation with rounded constants, as long as the data justify and no longer.

    It has at most `max_terms` added terms, with the constant, and `max_length` characters as one
    cell formula. `monotone` gives each column 1 (never falling), -1 (never rising) or 0.
    """

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {"max_terms": (2, 3, 5, 8, 15, 30)}
    size_setting = "max_terms"

    max_terms: int = MOST_TERMS
    max_length: int = LONGEST
    monotone: Sequence[int] | None = None
    random_state: int | np.random.RandomState | None = 0

    def _checked_trends(self, columns: int) -> list[int]:
        self._check("max_terms", 1, MOST_TERMS, whole=True)
        self._check("max_length", 30, LONGEST, whole=True)
        trends = np.zeros(columns) if self.monotone is None else np.array(self.monotone, object)
        if trends.shape != (columns,) or any(trend not in (-1, 0, 1) for trend in trends):
            raise OptionError(f"monotone needs 1, -1 or 0 for each of the {columns} columns.")
        return [int(trend) for trend in trends]

    def _fit(self, rows: Rows) -> None:
        trends, rng = self._checked_trends(rows.X.shape[1]), np.random.default_rng(self._seed())
        check_spans(rows := distinct_rows(rows))
        self._never_negative = bool(rows.y.min() >= 0) and not self._signed
        kept = useful_columns(rows) if np.ptp(rows.y) else []
        if not kept:
            mean = Number(rows.y[0] + np.average(rows.y - rows.y[0], weights=rows.weights))
            self._found = Equation(method=_METHOD, steps=(Step(RESULT, mean, "The mean"),))
            return
        with one_thread(), np.errstate(over="ignore", under="ignore"):
            distillation = Distillation(
                rows, kept, trends, Limits(self.max_terms, self.max_length), rng
            )
            ranking = distillation.ranking()
            if self._never_negative and rows.y.min() == 0:
                ranking = replace(ranking, frame=replace(ranking.frame, clamped=True))
            chosen, terms = self._first_that_fits(ranking, rows)
            sample, found = rows.sample(FINAL_ROWS, rng), list[Candidate]()
            for own in (chosen, *_alternatives(ranking, len(terms))):
                steps = on_columns(own, distillation.columns)
                found.append(
                    Candidate(steps, sample.rmse(result_of(steps, sample.X)), len(found), not found)
                )
        notes = notes_on(rows, distillation.opposed, constant=len(terms) == 1 < self.max_terms)
        self._found = Equation(
            method=_METHOD, steps=found[0].steps, choices=Front(found), notes=notes
        )

    def _first_that_fits(self, ranking: Ranking, rows: Rows) -> tuple[tuple[Step, ...], Terms]:
        features = ranking.frame.features.values()
        references = {column_symbol(f.column).name: reference_for(f) for f in features}
        rules, longest = Rules(ranking.frame.features), np.inf
        for terms, error in zip(ranking.ranked, ranking.errors, strict=True):
            if len(terms) > 1 and rules.length(terms) > longest:
                continue
            draft = Draft(terms, ranking.frame)
            tolerance = rows.tolerance(np.sqrt(error))
            if constants := draft.unknowns.rounded(
                columns_of(ranking.points), tolerance, draft.merged
            ):
                steps = constants.filled()
                excess = len("=" + cell_formula(written_out(steps), references)) - self.max_length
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


def _alternatives(ranking: Ranking, chosen_terms: int) -> Iterator[tuple[Step, ...]]:
    for count in _FRONT_TERMS:
        own = [i for i, terms in enumerate(ranking.ranked) if len(terms) == count != chosen_terms]
        if own:
            draft = Draft(ranking.ranked[own[0]], ranking.frame)
            if np.isfinite(draft.constants).all():
                yield draft.unknowns.filled()
