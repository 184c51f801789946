"""An equation whose constants are to be fitted, and the columns that it reads."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from plainfit.errors import EquationError, OptionError, TableError, suggestion
from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    Symbol,
    Text,
    add,
    call,
    children,
    evaluate,
    multiply,
    symbols_in,
    walk,
    with_children,
)
from plainfit.fitting.constants.fit import Unknown
from plainfit.measures import LOG, PLAIN
from plainfit.model import Check, Input, Model, Output, Provenance, Step, steps_for
from plainfit.model.binder import argument_unit, category_key
from plainfit.notation.paper import plain_name
from plainfit.options import option
from plainfit.tables import Table

MAX_CONSTANTS = 60
Bound = tuple[float | None, float | None]


@dataclass(frozen=True, kw_only=True)
class Form:
    """Least squares brings the step `fitted` near `left`, which reads the measured `output`."""

    text: str
    inputs: tuple[Input, ...]
    columns: tuple[str, ...]  # each input's heading
    target: str  # the heading of what was measured
    output: str
    left: Node
    fitted: str
    steps: tuple[Step, ...]  # they read the inputs and the unknowns, and one gives `output`
    unknowns: tuple[Unknown, ...]
    titles: Mapping[str, str] = field(default_factory=dict)  # typed names that are not symbols
    checks: tuple[Check, ...] = ()
    original: Model | None = None  # what is being recalibrated
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.unknowns) > MAX_CONSTANTS:
            raise EquationError(f"At most {MAX_CONSTANTS} constants can be fitted.")

    @property
    def names(self) -> list[str]:
        return [self.titles.get(unknown.name, unknown.name) for unknown in self.unknowns]

    @property
    def is_logarithmic(self) -> bool:
        """Whether the fit weighs errors in proportion, as log10(D) and ln(su/p) do."""
        match self.left:
            case Call("ln" | "log10", (inner,)) | Call("div", (Call("ln", (inner,)), _)):
                sums = (part for part in walk(inner) if isinstance(part, Call) and part.op == "add")
                return not any(self.output in symbols_in(part) for part in sums)
        return False

    def measured(self, X: Floats, y: Floats) -> Floats:
        """The left side in each row; NaN where it has no value."""
        steps = [step for step in self.steps if step.name != self.output]
        known = self.values(steps_for(steps, symbols_in(self.left)), X)
        return evaluate(self.left, known | {self.output: y})

    def values(self, steps: Sequence[Step], X: Floats) -> dict[str, Floats]:
        known = {item.symbol: column for item, column in zip(self.inputs, X.T, strict=True)}
        for step in steps:
            known[step.name] = evaluate(step.expression, known)
        return known

    def over(self, inputs: Sequence[Input]) -> "Form":
        """For these inputs, which have its own symbols but may list their categories otherwise."""
        known = {item.symbol: item.categories for item in inputs}
        return replace(
            self,
            inputs=tuple(inputs),
            left=coded(self.left, known),
            steps=tuple(replace(s, expression=coded(s.expression, known)) for s in self.steps),
            checks=tuple(replace(c, when=coded(c.when, known)) for c in self.checks),
        )

    def printed(self, table: Table) -> Model:
        """The equation as it stands, with each constant at its start."""
        inputs = [
            replace(item, label=column.label, unit=argument_unit(column))
            for item, column in zip(self.inputs, map(table.column, self.columns), strict=True)
        ]
        constants = [Step(unknown.name, Number(unknown.start)) for unknown in self.unknowns]
        measured = table.column(self.target)
        return Model(
            name="PRINTED",
            inputs=tuple(inputs),
            steps=tuple(steps_for([*constants, *self.steps], [self.output])),
            output=Output(symbol=self.output, label=measured.label, unit=argument_unit(measured)),
            provenance=Provenance(target=(LOG if self.is_logarithmic else PLAIN).key),
        )

    def guided(
        self, start: Mapping[str, float], bound: Mapping[str, Bound], others: Container[str] = ()
    ) -> "Form":
        """With these starting values and bounds, by the constants' typed names, less `others`."""
        start = {name: value for name, value in start.items() if name not in others}
        bound = {name: ends for name, ends in bound.items() if name not in others}
        unknowns = dict(zip(self.names, self.unknowns, strict=True))
        for name, ends in bound.items():
            if not (isinstance(ends, tuple | list) and len(ends) == 2):
                raise OptionError(f"Give both ends, like {option('bound', {name: (0, 10)})}.")
            low = -np.inf if ends[0] is None else _number(ends[0], "bound", name)
            high = np.inf if ends[1] is None else _number(ends[1], "bound", name)
            if low > high or low == np.inf or high == -np.inf:
                raise OptionError(f"The bound of {name} runs backwards.")
            key = self._constant(name, "bound")
            unknowns[key] = replace(unknowns[key], low=low, high=high)
        for name, value in start.items():
            key, number = self._constant(name, "start"), _number(value, "start", name)
            if not (unknowns[key].low <= number <= unknowns[key].high and np.isfinite(number)):
                raise OptionError(f"The start of {name}, {number:g}, is outside its bound.")
            unknowns[key] = replace(unknowns[key], start=number)
        return replace(self, unknowns=tuple(unknowns.values()))

    def _constant(self, name: str, keyword: str) -> str:
        if plain_name(name) not in self.names:
            raise OptionError(
                f"{option(keyword)} names {name}, which is not a constant."
                f"{suggestion(name, self.names)} The constants are: {', '.join(self.names)}."
            )
        return plain_name(name)


def coded(node: Node, categories: Mapping[str, Sequence[str]]) -> Node:
    """`node` with each category at its position among these, which go by the inputs' symbols."""
    match node:
        case Call(op, (Symbol(name) as text, Text(value))):
            keys = list(map(category_key, categories[name]))
            if category_key(value) not in keys:
                raise TableError(f'No usable row has {name} "{value}".')
            code = keys.index(category_key(value))
            return Call(op, (text, Text(categories[name][code], code)))
    return with_children(node, [coded(child, categories) for child in children(node)])


def _number(value: object, keyword: str, name: str) -> float:
    if not isinstance(value, int | float | np.number) or np.isnan(value):
        raise OptionError(f"{option(keyword)} needs a number for {name}, not {value!r}.")
    return float(value)


def solved(left: Node, name: str, right: Node) -> Node:
    """What `name` is, where `left`, which holds it once, equals `right`."""
    if left == Symbol(name):
        return right
    parts = left.args if isinstance(left, Call) else ()
    holding = [part for part in parts if name in symbols_in(part)]
    if len(holding) != 1 or not isinstance(left, Call):
        raise EquationError(f"The left side may hold {name} only once.")
    others, first = [part for part in parts if part != holding[0]], holding[0] == parts[0]
    match left.op:
        case "add":
            inner = right - add(*others)
        case "mul":
            inner = right / multiply(*others)
        case "div":
            inner = right * others[0] if first else others[0] / right
        case "neg":
            inner = -right
        case "log10":
            inner = Number(10) ** right
        case "ln" | "exp":
            inner = call("exp" if left.op == "ln" else "ln", right)
        case "sqrt":
            inner = right**2
        case "pow" if first:
            inner = right ** (1 / others[0])
        case "pow":
            inner = call("ln", right) / call("ln", others[0])
        case _:
            raise EquationError(
                f"The left side cannot be solved for {name}. It may use arithmetic, powers, roots "
                "and logarithms."
            )
    return solved(holding[0], name, inner)
