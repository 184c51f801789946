"""The search's settings, checked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import Floats, Integers
from plainfit.fitting.equations.evolution import function_names
from plainfit.fitting.equations.genetic import genes
from plainfit.fitting.equations.genetic.variation import COPY, CROSSOVERS, MUTATIONS, Alphabet
from plainfit.fitting.front import PickSize, check_pick_size
from plainfit.fitting.settings import check_setting

_SUMS = (genes.PLUS, genes.SHIFT, genes.SHIFT, genes.SLOPE, genes.SLOPE, genes.SLOPE)
# For each function: the operators that it allows, and the round exponents. A repeat is a weight.
_FUNCTIONS: dict[str, tuple[tuple[int, ...], tuple[float, ...]]] = {
    "add": (_SUMS, ()),
    "sub": (_SUMS, ()),
    "mul": ((genes.TIMES,) * 3, (2, 2)),
    "div": ((genes.OVER,), (-1, -1)),
    "sin": ((genes.SIN,) * 2, ()),
    "cos": ((genes.COS,) * 2, ()),
    "tanh": ((genes.TANH,) * 2, ()),
    "exp": ((genes.EXP,) * 2, ()),
    "log": ((genes.LOG,), ()),
    "sqrt": ((), (0.5, 0.5)),
    "pow": ((genes.POWER,) * 2, (2, 3, -2, 1.5)),
}
DEFAULT_FUNCTIONS = ",".join(name for name in _FUNCTIONS if name not in ("sin", "cos"))
_WHOLE_NUMBERS = {
    "population_size": (2, 10_000),
    "generations": (1, 1_000_000),
    "tournament_size": (1, 1_000),
    "max_genes": (1, 20),
    "max_depth": (1, genes.LONGEST),
    "max_size": (5, 500),
}
_RATES = ("crossover_rate", "mutation_rate", "reproduction_rate")


@dataclass(eq=False, repr=False, kw_only=True)
class Settings:
    population_size: int = 500
    generations: int = 150
    tournament_size: int = 4
    crossover_rate: float = 0.3
    mutation_rate: float = 0.65
    reproduction_rate: float = 0.05
    max_genes: int = 8
    max_depth: int = 7
    max_size: int = 80
    functions: Any = DEFAULT_FUNCTIONS
    pick_size: PickSize = None
    monotone: Sequence[int] | None = None
    time_budget: float | None = None
    random_state: Any = None

    def check(self) -> None:
        for name, (low, high) in _WHOLE_NUMBERS.items():
            check_setting(name, getattr(self, name), low, high, whole=True)
        for name in _RATES:
            check_setting(name, getattr(self, name), 0, 1, whole=False)
        if not math.isclose(sum(getattr(self, name) for name in _RATES), 1, abs_tol=1e-6):
            rates = ", ".join(f"{name} is {getattr(self, name):g}" for name in _RATES)
            raise OptionError(f"The three rates must add up to 1, but {rates}.")
        check_pick_size(self.pick_size)
        if not {"add", "sub", "mul", "div"} & set(function_names(self.functions, _FUNCTIONS)):
            raise OptionError("functions must include at least one of add, sub, mul and div.")

    @property
    def way_shares(self) -> Floats:
        """The running total of the chance of each way to make a child."""
        chances = np.zeros(COPY)
        for rate, ways in ((self.crossover_rate, CROSSOVERS), (self.mutation_rate, MUTATIONS)):
            chances[list(ways)] = rate * np.array(list(ways.values())) / sum(ways.values())
        return np.cumsum(chances)

    def alphabet(self, columns: Integers) -> Alphabet:
        allowed = dict.fromkeys(_FUNCTIONS[n] for n in function_names(self.functions, _FUNCTIONS))
        ops = [op for ops, _ in allowed for op in ops]
        exponents = [exponent for _, exponents in allowed for exponent in exponents]
        ops += [genes.ROUND_POWER] * (2 if exponents else 0)
        return Alphabet(
            columns=columns.astype(np.int64),
            binary=np.array([op for op in ops if op >= genes.PLUS], dtype=np.int64),
            unary=np.array([op for op in ops if op < genes.PLUS], dtype=np.int64),
            exponents=np.array(exponents, dtype=np.float64),
            shifts=genes.SHIFT in ops,
            tunes_powers=genes.POWER in ops,
        )
