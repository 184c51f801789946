"""Multi-gene genetic programming as a kind of model."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from plainfit.fitting.compiling import one_thread
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation
from plainfit.fitting.equations.evolution import Evolution, evolve
from plainfit.fitting.equations.genetic.finishing import candidates, constant_only
from plainfit.fitting.equations.genetic.population import Population
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.settings import Settings
from plainfit.fitting.front import Candidate, Front, checked_trends
from plainfit.fitting.regressor import Regressor
from plainfit.progress import report

SEARCH_ROWS = 2_000


class MultiGeneFitter(Settings, Regressor):
    """See `plainfit.MultiGeneGP`."""

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {
        "max_genes": (1, 2, 4, 8),
        "max_depth": (2, 3, 4, 6),
    }
    size_setting: ClassVar[str] = "max_size"

    def _fit(self, rows: Rows) -> None:
        self.check()
        rng = np.random.default_rng(self._seed())
        sample = SearchRows.of(rows, checked_trends(self.monotone, rows.X.shape[1]), rng)
        with one_thread():
            found, run = self._search(sample, rng)
        self.interrupted_, self.generations_ = run.interrupted, run.generations
        self._front, self._notes = Front(found, self.pick_size, sample.trends), run.notes
        if len(sample.y) > SEARCH_ROWS:
            self._notes += (
                f"The search used {SEARCH_ROWS:,} rows drawn at random. "
                "Constants, weights and errors come from every row.",
            )
        if self.pick_size is None and self._front.chosen.size == 1:
            self._notes += ("No equation is clearly better than a constant.",)

    def _search(
        self, sample: SearchRows, rng: np.random.Generator
    ) -> tuple[list[Candidate], Evolution]:
        searched = sample.head(SEARCH_ROWS)
        if not (np.ptp(searched.y) and np.ptp(searched.X, axis=0).any()):
            return [constant_only(sample)], Evolution(0)
        population = Population(searched, self, rng)
        run = evolve(population.advance, self.generations, self.time_budget)
        report("Refining the best equations")
        try:
            return candidates(population, sample), run
        except KeyboardInterrupt:
            if run.interrupted:  # a second Ctrl-C means stop now
                raise
            return candidates(population, sample), replace(run, interrupted=True)

    def _equation(self) -> Equation:
        method, steps = "Multi-gene genetic programming", self._front.chosen.steps
        return Equation(method=method, steps=steps, choices=self._front, notes=self._notes)
