"""The inputs that an equation is meant for: its ranges, less what its domain checks refuse.

A point is a row of a model's matrix: a category is its position, and NaN an input left out.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from plainfit.assessment.audit.findings import Case
from plainfit.assessment.explanation.cases import as_case
from plainfit.errors import OptionError
from plainfit.expression import Floats, Mask, Node, RowSum, evaluate, parts_of, size, symbols_in
from plainfit.model import Input, Model, Step, calculated, steps_for, symbols_read
from plainfit.model.parts import describe_range
from plainfit.options import option

Values = dict[str, Floats]

_MOST_POINTS, _FEWEST_POINTS = 1 << 14, 1 << 8
_OPERATIONS = 1e8  # for each stage of the audit, so that a forest takes seconds too
_ROW_SUM_GAIN, _BOUNDS_COST = 10, 4  # against evaluating operator by operator
_OPEN_END = 10  # times the largest worked example


def with_closed_ranges(model: Model) -> tuple[Model, list[str]]:
    """The model with an end to every range, and a note on each end that was chosen here."""
    examples = [model.matrix([example.inputs])[0] for example in model.examples]
    inputs, notes = [], []
    for index, item in enumerate(model.inputs):
        low, high = item.range
        if not item.categories and (low is None or high is None):
            known = [*(row[index] for row in examples), item.typical, low, high]
            reach = _OPEN_END * max((abs(x) for x in known if x and np.isfinite(x)), default=0.0)
            if not reach:
                raise OptionError(
                    f"{item.title} has no range to audit. Give one: "
                    f"{option('ranges', {item.symbol: (0, 10)})}."
                )
            ends = (-float(reach) if low is None else low, float(reach) if high is None else high)
            item = replace(item, range=ends, limits=item.accepted)
            shown = describe_range(ends, item.unit)
            notes.append(f"{item.title} has an open range; it was audited from {shown}.")
        inputs.append(item)
    return (replace(model, inputs=tuple(inputs)) if notes else model), notes


def moved(points: Floats, index: int, values: Floats) -> Floats:
    """`points` with other values of one input."""
    copy = points.copy()
    copy[:, index] = values
    return copy


def _ends(item: Input) -> tuple[float | None, float | None]:
    return (0.0, len(item.categories) - 1.0) if item.categories else item.range


def _table_cost(node: Node) -> int:
    return sum(len(part.table.values) * size(part.body) for part in parts_of(node, RowSum))


class Domain:
    """`model` has closed ranges. `points` are spread evenly; `edges` favour ends and zeros."""

    def __init__(self, model: Model, seed: int) -> None:
        self.model, self.result_name = model, model.output.symbol
        self.symbols = [item.symbol for item in model.inputs]
        self.low, self.high = np.array([_ends(item) for item in model.inputs], dtype=float).T
        self.span = self.high - self.low
        self.is_text = np.array([bool(item.categories) for item in model.inputs])
        self.is_optional = np.array([item.optional for item in model.inputs])
        self.refusals = [
            c.when for c in model.checks if c.about == "domain" and c.action == "refuse"
        ]
        checked = [name for condition in self.refusals for name in symbols_in(condition)]
        self.steps = steps_for(model.steps, [self.result_name, *checked])
        plain, tables = (sum(f(s.expression) for s in self.steps) for f in (size, _table_cost))
        self.cost = plain + tables / _ROW_SUM_GAIN
        self.cost_of_bounds = _BOUNDS_COST * (plain + tables)
        self.rng = np.random.default_rng(seed)
        count = self.affordable(_MOST_POINTS, at_least=_FEWEST_POINTS)
        self.points, self.results = self._sample(count)
        self.edges = self._edges(count // 4)

    def affordable(self, count: int, *, times: int = 1, at_least: int = 0) -> int:
        """How many of `count` points can be calculated so many times over."""
        return max(at_least, min(count, int(_OPERATIONS / self.cost / times)))

    def affordable_boxes(self, count: int, *, times: int) -> int:
        return min(count, int(_OPERATIONS / self.cost_of_bounds / times))

    def draw(self, count: int) -> Floats:
        points = self.low + self.rng.random((count, len(self.low))) * (self.span + self.is_text)
        points[:, self.is_text] = np.floor(points[:, self.is_text])
        points[(self.rng.random(points.shape) < 0.5) & self.is_optional] = np.nan
        return np.asarray(points)

    def _sample(self, count: int) -> tuple[Floats, Floats]:
        points, results = np.empty((0, len(self.low))), np.empty(0)
        for _ in range(16):
            drawn = self.draw(count)
            values = self.values(drawn)
            inside = self.inside(values)
            points = np.concatenate([points, drawn[inside]])
            results = np.concatenate([results, values[self.result_name][inside]])
            if len(points) >= count:
                break
        if not len(points):
            raise OptionError(f"{self.model.name} refuses every input tried in these ranges.")
        return points[:count], results[:count]

    def _edges(self, count: int) -> Floats:
        points = self.draw(count)
        special = np.array([self.low, self.high, np.clip(0.0, self.low, self.high)])
        chosen = np.take_along_axis(special, self.rng.integers(3, size=points.shape), axis=0)
        moved = self.rng.random(points.shape) < 1.5 * self.rng.random((count, 1))
        return np.where(moved & ~np.isnan(points), chosen, points)

    def values(self, points: Floats, steps: Iterable[Step] | None = None) -> Values:
        inputs = dict(zip(self.symbols, np.ascontiguousarray(points.T), strict=True))
        return calculated(self.steps if steps is None else steps, inputs)

    def inside(self, values: Values) -> Mask:
        inside = np.ones(len(values[self.result_name]), dtype=bool)
        for condition in self.refusals:
            inside &= evaluate(condition, values) == 0
        return inside

    def result(self, points: Floats) -> Floats:
        """The raw result; NaN where it is undefined, and outside the domain."""
        values = self.values(points)
        return np.where(self.inside(values), values[self.result_name], np.nan)

    def is_undefined(self, points: Floats) -> Mask:
        values = self.values(points)
        return self.inside(values) & np.isnan(values[self.result_name])

    def is_plausible(self, results: Floats) -> Mask:
        low, high = self.model.output.range
        above = results >= (-np.inf if low is None else low)
        return above & (results <= (np.inf if high is None else high))

    @cached_property
    def usual(self) -> Mask:
        """The points with plausible results, if there are enough; else all that have a result."""
        plausible = self.is_plausible(self.results)
        return plausible if plausible.mean() > 0.01 else ~np.isnan(self.results)

    @cached_property
    def magnitude(self) -> float:
        """The median size of the usual results that are not zero."""
        sizes = np.abs(self.results[self.usual & (self.results != 0)])
        return float(np.median(sizes)) if len(sizes) else 0.0

    @cached_property
    def spread(self) -> float:
        usual = self.results[self.usual]
        return float(np.ptp(np.percentile(usual, [5, 95]))) if len(usual) else 0.0

    def noise(self, results: Floats) -> Floats:
        """A change smaller than this may be only the arithmetic's own rounding."""
        return 1e-12 * np.abs(results) + 1e-9 * self.spread

    def inputs_of(self, nodes: Sequence[Node]) -> Mask:
        """Which inputs these expressions depend on."""
        names = {name for node in nodes for name in symbols_in(node)}
        names |= symbols_read(steps_for(self.steps, names))
        return np.array([symbol in names for symbol in self.symbols])

    def tidied(self, point: Floats, still_holds: Callable[[Floats], Mask]) -> Floats:
        """`point` in as few digits as will show the same thing."""
        for index in np.flatnonzero(~self.is_text & ~np.isnan(point) & (self.span > 0)):
            coarsest, exact = -int(np.floor(np.log10(self.span[index]))), float(point[index])
            rounded = dict.fromkeys(round(exact, coarsest + extra) + 0.0 for extra in range(17))
            trials = np.tile(point, (len(rounded), 1))
            trials[:, index] = np.clip(list(rounded), self.low[index], self.high[index])
            if (holds := still_holds(trials)).any():
                point = trials[holds.argmax()]
        return point

    def point(self, case: Case) -> Floats:
        point: Floats = self.model.matrix([list(case.inputs.values())])[0]
        return point

    def case(self, point: Floats) -> Case:
        inputs = dict(zip(self.symbols, as_case(self.model, point), strict=True))
        return Case(inputs=inputs, value=float(self.values(point[None])[self.result_name][0]))
