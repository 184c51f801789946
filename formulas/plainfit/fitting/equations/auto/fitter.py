"""The default kind of model, and its settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from plainfit.expression import Number
from plainfit.fitting.compiling import one_thread
from plainfit.fitting.data.repeats import check_spans, distinct_rows
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation
from plainfit.fitting.equations.auto.candidates import Gathering
from plainfit.fitting.equations.auto.notes import notes_on
from plainfit.fitting.equations.auto.targets import Targets, useful_columns
from plainfit.fitting.equations.auto.turns import turn_notes
from plainfit.fitting.finishing import finished
from plainfit.fitting.front import Front, PickSize, check_pick_size, checked_trends
from plainfit.fitting.regressor import Regressor
from plainfit.model import Model, Step

MOST_TERMS, LONGEST = 30, 2000
_PATIENCE_FOR_THE_BEST = 3
_METHOD = "Automatic equation"


@dataclass(eq=False, repr=False)
class AutoFitter(Regressor):
    """See `plainfit.AutoEquation`."""

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {"max_terms": (2, 3, 5, 8, 15, 30)}
    size_setting = "max_terms"

    max_terms: int = MOST_TERMS
    max_length: int = LONGEST
    monotone: Sequence[int] | None = None
    random_state: int | np.random.RandomState | None = 0
    pick_size: PickSize = None

    def _fit(self, rows: Rows) -> None:
        self._check("max_terms", 1, MOST_TERMS, whole=True)
        self._check("max_length", 30, LONGEST, whole=True)
        check_pick_size(self.pick_size)
        trends = checked_trends(self.monotone, rows.X.shape[1])
        rng = np.random.default_rng(self._seed())
        check_spans(rows := distinct_rows(rows))
        self._never_negative = bool(rows.y.min() >= 0) and not self._signed
        kept = useful_columns(rows) if np.ptp(rows.y) else []
        if not kept:
            mean = Number(rows.y[0] + np.average(rows.y - rows.y[0], weights=rows.weights))
            self._found = Equation(method=_METHOD, steps=(Step(RESULT, mean, "The mean"),))
            return
        with one_thread(), np.errstate(all="ignore"):
            clamped = self._never_negative and rows.y.min() == 0
            targets = Targets(rows, kept, trends, rng, clamped=bool(clamped))
            patience = _PATIENCE_FOR_THE_BEST if self.pick_size == "best" else 1
            limits = self.max_terms, self.max_length
            found = Gathering(targets, *limits, self._signed, patience).candidates()
        front = Front(found, self.pick_size, trends)
        steps, is_free = front.chosen.steps, self.max_terms > 1 and self.pick_size in (None, "best")
        notes = notes_on(rows, targets.opposed, constant=is_free and front.chosen.size == 1)
        self._found = Equation(method=_METHOD, steps=steps, choices=front, notes=notes)

    def _equation(self) -> Equation:
        return self._found

    def _finished(self, found: Equation) -> Equation:
        """The search writes each factor as it should be read, which sympy would only disguise."""
        turns = turn_notes(found.steps, distinct_rows(self._rows), range(self.n_features_in_))
        return finished(replace(found, notes=(*found.notes, *turns)), self._rows, simplifies=False)

    @property
    def model_(self) -> Model:
        """Refuses a negative result where the target was never negative."""
        model = super().model_
        if self._never_negative and model.output.range[0] is None:
            model = replace(model, output=replace(model.output, range=(0.0, None)))
            self._built["model"] = model
        return model
