"""An equation with its inputs, steps, outputs, checks and provenance."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from plainfit.errors import ModelError
from plainfit.expression import (
    ConstantTable,
    Floats,
    Integers,
    Mask,
    Node,
    Number,
    RowSum,
    Symbol,
    call,
    evaluate,
    format_number,
)
from plainfit.expression.latex import LatexPrinter, escaped, markdown
from plainfit.expression.nodes import UNDEFINED
from plainfit.measures import TARGETS, Target
from plainfit.model.binder import Binder, unusable
from plainfit.model.checks import (
    OK,
    OPENINGS,
    REFUSED,
    Check,
    ordered_checks,
    refused,
    unusable_message,
)
from plainfit.model.consistency import check_consistent
from plainfit.model.parts import (
    Example,
    Input,
    Output,
    Provenance,
    Step,
    calculated,
    parts_in,
    steps_for,
)

_SHOWN_SCORES = ("r2", "rmse", "mae", "log_loss", "auc", "accuracy")
_ROWS_AT_ONCE = 1 << 14


@dataclass(frozen=True, eq=False)
class Prediction:
    """Everything that a model says about some rows. Refused rows are NaN, except in `raw`."""

    value: Floats
    raw: Floats
    others: Mapping[str, Floats]  # by output name: "lower", "upper" ...
    status: list[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Model:
    """Immutable data. The steps are the whole calculation: nothing is scaled or clamped unseen."""

    name: str
    description: str = ""
    inputs: tuple[Input, ...]
    steps: tuple[Step, ...]
    output: Output
    other_outputs: tuple[Output, ...] = ()
    checks: tuple[Check, ...] = ()  # beyond those that the ranges imply
    examples: tuple[Example, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        check_consistent(
            self.name, self.inputs, self.steps, self.outputs, self.checks, self.examples
        )
        if self.provenance.target not in TARGETS:
            raise ModelError(f"A model's target must be one of: {', '.join(TARGETS)}.")

    def __repr__(self) -> str:
        return f"<Model {self.signature}>"

    def _repr_markdown_(self) -> str:
        """How a notebook shows it: the equation typeset, a key of its symbols, and its scores."""
        quantities = (q for q in (self.output, *self.inputs) if q.heading != q.symbol)
        key = "; ".join(f"`{q.symbol}`: {markdown(q.heading)}" for q in quantities)
        parts = [
            f"`{self.signature}`",
            f"$$\n{self.latex}\n$$",
            key,
            *map(markdown, self._scores()),
        ]
        return "\n\n".join(filter(None, parts))

    def _repr_latex_(self) -> str:
        """For a notebook that is exported to LaTeX."""
        return "\n\n".join([f"$$\n{self.latex}\n$$", *map(escaped, self._scores())])

    def _scores(self) -> Iterator[str]:
        source, scale = self.provenance, self.target.describe(self.output.heading)
        names = self.target.measures
        for part, scores in {
            "Held out": source.held_out_scores,
            "Training": source.training_scores,
        }.items():
            known = ((names[key], scores.get(key)) for key in _SHOWN_SCORES if key in names)
            shown = [f"{name} {format_number(v, 3)}" for name, v in known if v is not None]
            if shown:
                yield f"{part}, on {scale}: {'; '.join(shown)}."

    @property
    def latex(self) -> str:
        """The equation as mathematics, without the workings of its interval and its checks."""
        return LatexPrinter(self.symbols).equations((s.name, s.expression) for s in self.equation)

    @property
    def symbols(self) -> list[str]:
        """Of the inputs, and then of the steps."""
        return [*(item.symbol for item in self.inputs), *(step.name for step in self.steps)]

    @property
    def outputs(self) -> tuple[Output, ...]:
        return self.output, *self.other_outputs

    @property
    def signature(self) -> str:
        arguments = (f"[{i.symbol}]" if i.optional else i.symbol for i in self.inputs)
        return f"{self.name}({', '.join(arguments)})"

    @property
    def target(self) -> Target:
        return TARGETS[self.provenance.target]

    @cached_property
    def all_checks(self) -> tuple[Check, ...]:
        """The checks that the ranges imply and the stated ones, in the order of reporting."""
        return ordered_checks(self.inputs, self.output, self.checks)

    @cached_property
    def outside_domain(self) -> Node:
        """The condition on which the inputs are refused, whatever the result."""
        refusals = (c for c in self.all_checks if (c.action, c.about) == ("refuse", "domain"))
        return call("or", *[check.when for check in refusals] or [Number(0)])

    def within_domain(self, output: Output) -> Node:
        """`output`, undefined outside the domain if only the domain refuses it."""
        value = Symbol(output.symbol)
        if output.refused_by == "all":
            return value
        return call("if", self.outside_domain, UNDEFINED, value)

    @cached_property
    def equation(self) -> list[Step]:
        """The steps of the main output alone."""
        return steps_for(self.steps, [self.output.symbol])

    @cached_property
    def tables(self) -> dict[str, ConstantTable]:
        return {part.table.name: part.table for part in parts_in(self.steps, RowSum)}

    @property
    def numbers_in_tables(self) -> int:
        return sum(table.values.size for table in self.tables.values())

    def with_provenance(self, **changes: Any) -> "Model":
        return replace(self, provenance=replace(self.provenance, **changes))

    def matrix(self, X: Any) -> Floats:
        """X as floats in argument order: see `plainfit.model.binder`."""
        return Binder(self.inputs).matrix(X)

    def values(self, X: Any, names: Iterable[str] | None = None) -> dict[str, Floats]:
        """The named inputs and steps, or all of them, unchecked. NaN where undefined."""
        matrix, names = self.matrix(X), self.symbols if names is None else names
        result = {name: np.full(len(matrix), np.nan) for name in names}
        for rows, known in self._blocks(matrix, result):
            for name, column in result.items():
                column[rows] = known[name]
        return result

    def _blocks(
        self, matrix: Floats, names: Iterable[str]
    ) -> Iterator[tuple[slice | Integers, dict[str, Floats]]]:
        """Usable rows, few enough to stay in the cache, with their inputs and the named steps."""
        steps = steps_for(self.steps, names)
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            rows: slice | Integers = slice(start, start + _ROWS_AT_ONCE)
            if (bad := self._unusable(matrix[rows]).any(axis=0)).any():
                rows = start + np.flatnonzero(~bad)
            known = {i.symbol: x for i, x in zip(self.inputs, matrix[rows].T, strict=True)}
            yield rows, calculated(steps, known)

    def raw(self, X: Any) -> Floats:
        """The bare equation, without range or plausibility checks."""
        return self.values(X, [self.output.symbol])[self.output.symbol]

    def predict(self, X: Any) -> Floats:
        """The result for each row of X; NaN where a check refuses."""
        refusals = [check for check in self.all_checks if check.action == "refuse"]
        matrix, names = self.matrix(X), {name for check in refusals for name in check.symbols}
        result = np.full(len(matrix), np.nan)
        for rows, known in self._blocks(matrix, names):
            result[rows] = np.where(refused(refusals, known), np.nan, known[self.output.symbol])
        return result

    def assess(self, X: Any) -> Prediction:
        """The result, the other outputs and the status in words, for each row of X."""
        matrix = self.matrix(X)
        names = {name for check in self.all_checks for name in check.symbols}
        values = self.values(matrix, names | {output.symbol for output in self.other_outputs})
        status = np.full(len(matrix), OK, dtype=object)
        answered = np.ones(len(matrix), dtype=bool)
        for item, bad in zip(self.inputs, self._unusable(matrix), strict=True):
            status[bad & answered] = f"{REFUSED} {unusable_message(item)}"
            answered &= ~bad
        for check in self.all_checks:
            rows = np.flatnonzero(answered & (evaluate(check.when, values) != 0)).tolist()
            status[rows] = [
                f"{OPENINGS[check.action] if before == OK else before} {words}"
                for before, words in zip(status[rows], check.wording(values, rows), strict=True)
            ]
            answered[rows] = check.action != "refuse"
        raw = values[self.output.symbol]
        others = {
            o.name: np.where(
                answered | (o.refused_by == "domain"),
                evaluate(self.within_domain(o), values),
                np.nan,
            )
            for o in self.other_outputs
        }
        return Prediction(np.where(answered, raw, np.nan), raw, others, status.tolist())

    def _unusable(self, matrix: Floats) -> Mask:
        return np.array([unusable(*pair) for pair in zip(self.inputs, matrix.T, strict=True)])
