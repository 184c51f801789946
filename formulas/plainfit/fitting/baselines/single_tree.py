"""Classic single-tree genetic programming, by gplearn, with its protected operators in view."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gplearn.functions import _function_map as BUILT_IN
from gplearn.genetic import SymbolicRegressor

from plainfit.errors import ModelError, OptionError
from plainfit.expression import Call, Floats, Node, Number, Symbol, call, format_number, size
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.fitting.equations.evolution import evolve, function_names
from plainfit.fitting.regressor import Regressor
from plainfit.model import Step, steps_for

_METHOD = "Single-tree genetic programming (gplearn)"
_NEAR_ZERO = 0.001  # gplearn's own threshold
_LONGEST_STEP = 30


def _unless_near_zero(tested: Node, value: Node, instead: float) -> Node:
    return call("if", call("gt", call("abs", tested), _NEAR_ZERO), value, instead)


_FUNCTIONS: dict[str, Callable[..., Node]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: _unless_near_zero(b, a / b, 1),
    "sqrt": lambda a: call("sqrt", call("abs", a)),
    "log": lambda a: _unless_near_zero(a, call("ln", call("abs", a)), 0),
    "inv": lambda a: _unless_near_zero(a, 1 / a, 0),
    "neg": lambda a: -a,
    "abs": lambda a: call("abs", a),
    "max": lambda a, b: call("max", a, b),
    "min": lambda a, b: call("min", a, b),
    "sin": lambda a: call("sin", a),
    "cos": lambda a: call("cos", a),
    "tan": lambda a: call("tan", a),
}
# These test their last argument, which is given a step so that it is written only once.
_TESTED = {"div": "A divisor", "inv": "A divisor", "log": "The argument of a logarithm"}


def gplearn_equation(estimator: Any) -> Equation:
    """A fitted gplearn SymbolicRegressor as steps that equal its `predict`."""
    if not isinstance(estimator, SymbolicRegressor) or not hasattr(estimator, "_program"):
        raise ModelError("Of gplearn's estimators, only a fitted SymbolicRegressor is an equation.")
    columns = [column_symbol(index) for index in range(estimator.n_features_in_)]
    steps, tree = _steps_of(estimator._program.program, columns)
    return Equation(method=_METHOD, steps=(*steps, Step(RESULT, tree, "The evolved tree")))


def _steps_of(program: Sequence[Any], columns: Sequence[Node]) -> tuple[list[Step], Node]:
    """A prefix program as the steps for its branches, and its root."""
    steps: list[Step] = []
    stack: list[Node] = []

    def named(node: Node, meaning: str) -> Node:
        if not isinstance(node, Call):
            return node
        if not any(step.expression == node for step in steps):
            steps.append(Step(f"T_{len(steps) + 1}", node, meaning))
        return next(Symbol(step.name) for step in steps if step.expression == node)

    for item in reversed(program):
        if isinstance(item, int | float):
            stack.append(columns[item] if isinstance(item, int) else Number(item))
            continue
        if item.name not in _FUNCTIONS or item.function is not BUILT_IN[item.name].function:
            raise ModelError(f"The custom function {item.name} cannot be written as a formula.")
        operands = [stack.pop() for _ in range(item.arity)]
        if item.name in _TESTED:
            operands[-1] = named(operands[-1], f"{_TESTED[item.name]}, tested for being near zero")
        short = (
            named(a, "A branch of the tree") if size(a) > _LONGEST_STEP else a for a in operands
        )
        stack.append(_FUNCTIONS[item.name](*short))
    return steps, stack[0]


@dataclass(eq=False, repr=False, kw_only=True)
class SingleTreeGP(Regressor):
    """gplearn's SymbolicRegressor, on inputs and a target that visible steps scale.

    Its constants lie between -1 and 1, so it cannot work in engineering units as they come.
    """

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {"parsimony": (0.0003, 0.001, 0.01)}
    size_setting: ClassVar[str] = "parsimony"

    population_size: int = 500
    generations: int = 15
    tournament_size: int = 20
    crossover_rate: float = 0.7
    mutation_rate: float = 0.25
    parsimony: float = 0.001
    functions: Any = "add,sub,mul,div,sqrt,log"
    time_budget: float | None = None
    random_state: Any = None

    def _fit(self, rows: Rows) -> None:
        X, y, weights, _ = rows
        estimator = self._unfitted()
        self._lows, self._spans = np.transpose([_low_and_span(column) for column in X.T])
        scaled, centre = (X - self._lows) / self._spans, float(np.average(y, weights=weights))
        target = (y - centre) / (np.ptp(y) or 1.0)

        def advance() -> None:
            # gplearn's correlation is undefined for a constant tree, which it scores as 0.
            with np.errstate(all="ignore"):
                estimator.fit(scaled, target, weights)
            self._program = estimator._program
            estimator.generations += 1

        run = evolve(advance, self.generations, self.time_budget)
        self.interrupted_, self.generations_ = run.interrupted, run.generations
        self._notes = run.notes
        tree = self._program.execute(scaled)
        mean = np.average(tree, weights=weights)
        variance = np.average((tree - mean) ** 2, weights=weights)
        varies = variance > 1e-20 * mean**2
        slope = (
            np.average((tree - mean) * (y - centre), weights=weights) / variance if varies else 0
        )
        self._line = (centre - slope * mean, slope)

    def _unfitted(self) -> SymbolicRegressor:
        self._check("population_size", 2, 20_000, whole=True)
        self._check("generations", 1, 10_000, whole=True)
        self._check("tournament_size", 1, 1_000, whole=True)
        for name in ("crossover_rate", "mutation_rate", "parsimony"):
            self._check(name, 0, 1)
        if self.crossover_rate + self.mutation_rate > 1 + 1e-9:
            raise OptionError("crossover_rate and mutation_rate must add up to at most 1.")
        # gplearn refuses a total that rounding has taken past 1.
        mutation = self.mutation_rate * (1 - 1e-8)
        return SymbolicRegressor(
            population_size=int(self.population_size),
            generations=1,
            warm_start=True,
            low_memory=True,
            tournament_size=self.tournament_size,
            function_set=function_names(self.functions, _FUNCTIONS),
            # A least-squares line follows, so the tree need only find the shape (Keijzer, 2003).
            metric="pearson",
            stopping_criteria=2.0,
            parsimony_coefficient=self.parsimony,
            p_crossover=self.crossover_rate,
            p_subtree_mutation=mutation / 2,
            p_hoist_mutation=mutation / 4,
            p_point_mutation=mutation / 4,
            random_state=self._seed(),
        )

    def _scaling(self) -> Iterator[Step]:
        for index, (low, span) in enumerate(zip(self._lows, self._spans, strict=True)):
            column = column_symbol(index)
            shifted = column - low if low > 0 else column + -low if low else column
            scaled = shifted if span == 1 else shifted / span
            yield Step(f"Z_{index + 1}", scaled, f"{column.name}, scaled to run from about 0 to 1")

    def _equation(self) -> Equation:
        scaling = list(self._scaling())
        branches, root = _steps_of(self._program.program, [Symbol(s.name) for s in scaling])
        intercept, slope = self._line
        steps = (
            *scaling,
            *branches,
            Step("Tree", root, "The evolved tree"),
            Step(RESULT, intercept + slope * Symbol("Tree"), "Least-squares line on the tree"),
        )
        return Equation(method=_METHOD, steps=tuple(steps_for(steps, [RESULT])), notes=self._notes)


def _low_and_span(column: Floats) -> tuple[float, float]:
    """Short numbers, exactly as the steps will hold them, that scale a column to about 0 to 1."""
    least, most = float(column.min()), float(column.max())
    if least == most:
        return Number(least).value, 1.0
    unit = 10.0 ** (math.floor(math.log10(most - least)) - 2)
    # Clear of the least value: sqrt(x - low) would magnify the 16th digit, which a cell drops.
    low = Number((round(least / unit) - 1) * unit if least else 0.0).value
    return low, float(format_number(most - low, 3)) or 1.0
