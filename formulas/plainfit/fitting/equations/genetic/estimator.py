"""MultiGeneGP, the regressor."""

from dataclasses import fields, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state
from threadpoolctl import ThreadpoolController

from plainfit.expression import Call, Floats, Node, Symbol, to_text, walk
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.fitting.equations.evolution import Evolution, evolve
from plainfit.fitting.equations.genetic.finishing import GeneSum, constant_only, pareto_front
from plainfit.fitting.equations.genetic.population import Population
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.settings import DEFAULT_FUNCTIONS, Settings
from plainfit.fitting.regressor import Regressor
from plainfit.model import FrontPoint, Step
from plainfit.progress import report

SEARCH_ROWS = 2_000
_thread_pools = cache(ThreadpoolController)


class MultiGeneGP(Regressor):
    """Multi-gene genetic programming: an intercept plus a weighted sum of small evolved trees.

    No operator is protected: the equation is proved to be defined wherever the fitted model's
    checks accept the inputs. `model_.provenance.front` lists the best equation at each size, and
    `pick_size` takes the row of that size (or the next smaller) in place of the default pick.

    The search stops after `generations`, after `time_budget` seconds, or on Ctrl-C, which sets
    `interrupted_`. `generations_` is how many it ran.
    """

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {
        "max_genes": (1, 2, 4, 8),
        "max_depth": (2, 3, 4, 6),
    }
    size_setting: ClassVar[str] = "max_size"

    def __init__(
        self,
        *,
        population_size: int = 500,
        generations: int = 150,
        tournament_size: int = 4,
        crossover_rate: float = 0.3,
        mutation_rate: float = 0.65,
        reproduction_rate: float = 0.05,
        max_genes: int = 8,
        max_depth: int = 7,
        max_size: int = 80,
        functions: Any = DEFAULT_FUNCTIONS,
        pick_size: int | None = None,
        time_budget: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.population_size = population_size
        self.generations = generations
        self.tournament_size = tournament_size
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.reproduction_rate = reproduction_rate
        self.max_genes = max_genes
        self.max_depth = max_depth
        self.max_size = max_size
        self.functions = functions
        self.pick_size = pick_size
        self.time_budget = time_budget
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        settings = Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        sample = SearchRows.of(X, y, weights, rng)
        # Threads would change the order of LAPACK's sums, and so perhaps a last digit.
        with _thread_pools().limit(limits=1):
            self._front, run = self._search(sample, settings, rng)
        self.interrupted_, self.generations_ = run.interrupted, run.generations
        self._notes, self._box = run.notes, sample.box
        if len(sample.y) > SEARCH_ROWS:
            self._notes += (
                f"The search used {SEARCH_ROWS:,} rows drawn at random. "
                "Constants, weights and errors come from every row.",
            )
        self._pick = min(self._front, key=lambda candidate: candidate.cost)
        if self.pick_size is not None:
            self._pick = [c for c in self._front if c.size <= self.pick_size][-1]
        elif not self._pick.genes:
            self._notes += ("No equation is clearly better than a constant.",)

    def _search(
        self, sample: SearchRows, settings: Settings, rng: np.random.Generator
    ) -> tuple[list[GeneSum], Evolution]:
        searched = sample.head(SEARCH_ROWS)
        if not (np.ptp(searched.y) and np.ptp(searched.X, axis=0).any()):
            return [constant_only(sample)], Evolution(0)
        population = Population(searched, settings, rng)
        run = evolve(population.advance, settings.generations, self.time_budget)
        report("Refining the best equations")
        try:
            return pareto_front(population, sample), run
        except KeyboardInterrupt:
            if run.interrupted:  # a second Ctrl-C means stop now
                raise
            return pareto_front(population, sample), replace(run, interrupted=True)

    def _simplified(self, gene: Node) -> Node:
        # sympy is slow to import, and has little to work on unless an input or exp comes twice.
        inputs = [part for part in walk(gene) if isinstance(part, Symbol)]
        exponentials = sum(isinstance(part, Call) and part.op == "exp" for part in walk(gene))
        if len(set(inputs)) == len(inputs) and exponentials < 2:
            return gene
        from plainfit.expression.simplify import simplify

        ranges = {column_symbol(i).name: (low, high) for i, (low, high) in enumerate(self._box)}
        return simplify(gene, ranges)

    def _equation(self) -> Equation:
        genes = map(self._simplified, self._pick.genes)
        steps = [Step(f"G_{n}", gene, f"Gene {n}") for n, gene in enumerate(genes, 1)]
        total = self._pick.sum_of([Symbol(step.name) for step in steps])
        front = tuple(
            FrontPoint(
                size=row.size,
                rmse=row.rmse,
                equation=to_text(row.sum_of(row.genes)),
                chosen=row is self._pick,
            )
            for row in self._front
        )
        return Equation(
            method="Multi-gene genetic programming",
            steps=(*steps, Step(RESULT, total, "Weighted sum of the genes")),
            front=front,
            notes=self._notes,
        )
