"""MARS as a kind of model, and its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from plainfit.fitting.compiling import one_thread
from plainfit.fitting.data.repeats import check_spans, distinct_rows
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation
from plainfit.fitting.equations.mars.forward import ForwardPass
from plainfit.fitting.equations.mars.knots import make_grid, rows_between_knots, rows_beyond_knots
from plainfit.fitting.equations.mars.subsets import Pruned, centre_and_spread
from plainfit.fitting.front import Front, PickSize, check_pick_size, checked_trends
from plainfit.fitting.regressor import Regressor

_MOST_TERMS, _HIGHEST_DEGREE = 500, 5


@dataclass(eq=False, repr=False)
class MarsFitter(Regressor):
    """See `plainfit.MARS`."""

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {
        "max_terms": (3, 5, 7, 11, 15, 21, 31, 41),
        "max_degree": (1, 2, 3),
        "penalty": (1.0, 2.0, 3.0, 4.0, 6.0),
    }
    size_setting = "max_terms"

    max_terms: int = 21
    max_degree: int = 2
    penalty: float = 3.0
    min_gain: float = 0.0001
    monotone: Sequence[int] | None = None
    pick_size: PickSize = None

    def _fit(self, rows: Rows) -> None:
        self._check("max_terms", 1, _MOST_TERMS, whole=True)
        self._check("max_degree", 1, _HIGHEST_DEGREE, whole=True)
        self._check("penalty", 0, 1000)
        self._check("min_gain", 0, 1)
        check_pick_size(self.pick_size)
        trends = checked_trends(self.monotone, rows.X.shape[1])
        X, y, weights, _ = rows = distinct_rows(rows)
        check_spans(rows)
        columns, (count, inputs) = X.T, X.shape
        centre, spread = centre_and_spread(rows)
        grid = make_grid(columns, rows_between_knots(count, inputs))
        forward = ForwardPass(
            columns,
            (y - centre) / (spread or 1),
            weights,
            grid,
            max_terms=min(self.max_terms, (count + 1) // 2),
            max_degree=self.max_degree,
            end_rows=rows_beyond_knots(count, inputs),
        )
        forward.run(penalty=self.penalty, min_gain=self.min_gain)
        self._grown = forward.terms, rows, trends, self.penalty

    def _prune(self) -> tuple[Pruned, Front, int]:
        """With the chosen subset's row."""
        with one_thread():
            pruned = Pruned(*self._grown)
            found = pruned.candidates()
        front = Front(list(found.values()), self.pick_size, pruned.trends)
        return pruned, front, next(index for index, one in found.items() if one is front.chosen)

    def _equation(self) -> Equation:
        front, importances = self._once("pruned", self._prune)[1], self.importances()
        return Equation(
            method="MARS", steps=front.chosen.steps, choices=front, importances=importances
        )

    @property
    def gcv_(self) -> float:
        """Of the chosen equation."""
        pruned, _, chosen = self._once("pruned", self._prune)
        return float(pruned.subsets.gcv[chosen]) * pruned.spread**2

    def importances(self) -> dict[str, list[float]]:
        """Over the subsets up to the chosen one: how many use each input, and what those gained."""
        pruned, _, chosen = self._once("pruned", self._prune)
        subsets = pruned.subsets
        uses = np.zeros((len(pruned.terms), self.n_features_in_))
        for index, term in enumerate(pruned.terms):
            uses[index, [factor.column for factor in term]] = 1
        present = (subsets.coefficients[1 : chosen + 1] != 0) @ uses > 0
        importances = {"nsubsets": present.sum(axis=0).astype(float).tolist()}
        for name, scores in (("GCV", subsets.gcv), ("RSS", subsets.rss)):
            finite = np.where(np.isfinite(scores), scores, 0)[: chosen + 1]
            gained = np.sqrt(np.maximum(-np.diff(finite) @ present, 0))
            importances[name] = (100 * (gained / (gained.max() or 1))).tolist()
        return importances
