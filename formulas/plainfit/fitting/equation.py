"""What a fitter finds, before it knows the user's names: steps over the columns x0, x1 ..."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from plainfit.expression import (
    Column,
    ConstantTable,
    Floats,
    Node,
    RowSum,
    Symbol,
    Text,
    children,
    format_number,
    substitute,
    walk,
    with_children,
)
from plainfit.expression.names import distinct, symbol_for, symbols_for
from plainfit.fitting.front import Front
from plainfit.measures.target import PROBABILITY, logistic
from plainfit.model import FrontPoint, Input, Model, Output, Provenance, Step, calculated, steps_for
from plainfit.version import __version__

RESULT, LOG_ODDS = "y", "log_odds"
GAP_SHARE = 0.25  # of an input's span: a wider stretch without data may be a gap


def column_symbol(index: int) -> Symbol:
    return Symbol(f"x{index}")


def columns_of(X: Floats) -> dict[str, Floats]:
    return {column_symbol(index).name: column for index, column in enumerate(X.T)}


def result_of(steps: Sequence[Step], X: Floats) -> Floats:
    return calculated(steps_for(steps, [RESULT]), columns_of(X))[RESULT]


@dataclass(frozen=True, kw_only=True)
class Equation:
    """The step named RESULT is the prediction. With `choices`, `steps` are the chosen one's."""

    method: str
    steps: tuple[Step, ...]
    other_outputs: tuple[Output, ...] = ()
    importances: Mapping[str, Sequence[float]] = field(default_factory=dict)  # one a column
    choices: Front | None = None
    notes: tuple[str, ...] = ()  # shown to the user, such as that rows were subsampled
    holds_rows: bool = False
    symbols: tuple[str, ...] = ()  # the user's, one a column

    @property
    def front(self) -> tuple[FrontPoint, ...]:
        columns = {column_symbol(index).name: Symbol(s) for index, s in enumerate(self.symbols)}
        return self.choices.points(columns) if self.choices else ()

    def predict(self, X: Floats) -> Floats:
        return result_of(self.steps, X)


def with_logistic(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """The probability, from steps that end in its log-odds."""
    (name,) = distinct([LOG_ODDS], (step.name for step in steps))
    odds = replace(steps[-1], name=name, meaning="The log-odds of yes")
    return *steps[:-1], odds, Step(RESULT, logistic(Symbol(name)), "The probability of yes")


def probability_output(output: Output) -> Output:
    return replace(output, unit="probability", range=(0.0, 1.0))


def as_probability(model: Model, outcomes: Sequence[str]) -> Model:
    """`model`, whose result is the probability of the second of two `outcomes`."""
    return replace(
        model,
        description=f"The probability that {model.output.title} is {outcomes[1]}.",
        output=probability_output(model.output),
        provenance=replace(model.provenance, target=PROBABILITY.key, outcomes=tuple(outcomes)),
    )


def accepted_range(low: float, high: float) -> tuple[float, float]:
    """Where a fitted model still answers: a tenth of the span beyond its data on each side.

    The margin never goes more than halfway to zero, so a depth or a stress keeps its sign.
    """
    margin = (high - low) / 10
    below = max(low - margin, low / 2) if low >= 0 else low - margin
    above = min(high + margin, high / 2) if high <= 0 else high + margin
    return below, above


def measured_input(item: Input, column: Floats) -> Input:
    """`item` with the range and the typical value of its data."""
    if item.categories:
        return replace(item, typical=float(np.bincount(column.astype(int)).argmax()))
    low, high = _covering(float(column.min()), -1), _covering(float(column.max()), +1)
    below, above = accepted_range(float(column.min()), float(column.max()))
    limits = (min(low, _shortened(below, low)), max(high, _shortened(above, high)))
    middle = float(column.mean())
    under, over = column[column <= middle], column[column >= middle]
    if len(under) and len(over) and over.min() - under.max() > GAP_SHARE * (high - low):
        middle = float(under.max() if len(under) >= len(over) else over.min())  # as for a 0/1 flag
    typical = min(high, max(low, _shortened(middle, low)))
    return replace(item, range=(low, high), limits=limits, typical=typical)


def _covering(end: float, outwards: int) -> float:
    """The nearest number of 15 digits that does not leave `end` itself outside the range."""
    shown = float(format_number(end))
    covers = (shown - end) * outwards >= 0
    return shown if covers else float(format_number(end + outwards * abs(end) * 1e-14))


def _shortened(value: float, towards: float) -> float:
    """`value` in few digits, moved only towards `towards`, and by at most 1 % of the way."""
    for digits in range(1, 16):
        short = float(format_number(value, digits))
        if abs(short - value) <= abs(towards - value) * 1e-12:
            return short
        if 0 <= (short - value) / (towards - value or 1) <= 0.01:
            return short
    return float(format_number(value))


def assemble(
    equation: Equation,
    *,
    name: str,
    inputs: Sequence[Input],
    output: Output,
    columns: Sequence[tuple[str, Node]] | None = None,
) -> Model:
    """The equation as a Model in the user's symbols.

    `columns` gives, for each column that the fitter saw, its input's symbol and its expression.
    By default they are the inputs themselves.
    """
    columns = columns or [(item.symbol, Symbol(item.symbol)) for item in inputs]
    own = [step.name for step in equation.steps if step.name != RESULT]
    taken = [output.symbol, *(item.symbol for item in inputs)]
    names = dict(zip(own, distinct(own, taken), strict=True)) | {RESULT: output.symbol}
    sources = {column_symbol(index).name: node for index, (_, node) in enumerate(columns)}
    meaning: dict[str, Node] = sources | {old: Symbol(new) for old, new in names.items()}
    words = {name: _column_word(*column) for name, column in zip(sources, columns, strict=True)}
    rename_tables = _TableRenamer(words)
    steps = [
        Step(
            names[step.name],
            rename_tables(substitute(step.expression, meaning), {}),
            _in_words(step.meaning, words),
            step.unit or (output.unit if step.name == RESULT else ""),
        )
        for step in equation.steps
    ]
    importances = {method: {i.symbol: 0.0 for i in inputs} for method in equation.importances}
    for method, scores in equation.importances.items():
        for (symbol, _), score in zip(columns, scores, strict=True):
            several = sum(owner == symbol for owner, _ in columns) > 1
            importances[method][symbol] += abs(float(score)) if several else float(score)
    return Model(
        name=name,
        inputs=tuple(inputs),
        steps=tuple(steps),
        output=output,
        other_outputs=tuple(
            replace(o, symbol=names[o.symbol], unit=o.unit or output.unit)
            for o in equation.other_outputs
        ),
        provenance=Provenance(
            method=equation.method,
            version=__version__,
            notes=tuple(_in_words(note, words) for note in equation.notes),
            holds_rows=equation.holds_rows,
            importances=importances,
            front=equation.choices.points(sources) if equation.choices else (),
        ),
    )


def on_columns(steps: Sequence[Step], kept: Sequence[int]) -> tuple[Step, ...]:
    """Over the table's own columns, where a search saw only those that were kept."""
    symbols = {column_symbol(index).name: column_symbol(own) for index, own in enumerate(kept)}
    words = {name: symbol.name for name, symbol in symbols.items()}
    return tuple(
        Step(s.name, substitute(s.expression, symbols), _in_words(s.meaning, words)) for s in steps
    )


def _column_word(symbol: str, column: Node) -> str:
    categories = [symbol_for(part.value) for part in walk(column) if isinstance(part, Text)]
    return "_".join([symbol, *categories])


def _in_words(text: str, words: Mapping[str, str]) -> str:
    """`text` with the user's symbol wherever it says x0, x1 ..."""
    return re.sub(r"(?<![A-Za-z0-9])x[0-9]+", lambda found: words.get(found[0], found[0]), text)


class _TableRenamer:
    """Gives each table of constants headings that the user knows: depth_low for x0_low."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self.words = words
        self.tables: dict[str, ConstantTable] = {}

    def __call__(self, node: Node, headings: Mapping[str, str]) -> Node:
        if isinstance(node, Column):
            return Column(headings[node.name])
        if not isinstance(node, RowSum):
            return with_children(node, [self(child, headings) for child in children(node)])
        old = node.table
        if old.name not in self.tables:
            columns = distinct(_in_words(column, self.words) for column in old.columns)
            self.tables[old.name] = replace(old, columns=tuple(columns))
        new = self.tables[old.name]
        return RowSum(new, self(node.body, dict(zip(old.columns, new.columns, strict=True))))


def measured_inputs(X: Floats, labels: Sequence[str] | None = None) -> list[Input]:
    """Inputs for the columns of a bare array: x_1, x_2 ... unless they have labels."""
    named = [f"x_{n}" for n in range(1, X.shape[1] + 1)] if labels is None else list(labels)
    return [
        measured_input(Input(symbol=symbol, label=label), column)
        for symbol, label, column in zip(symbols_for(named), named, X.T, strict=True)
    ]


def bare_model(equation: Equation, inputs: Sequence[Input]) -> Model:
    """The Model of a regressor that was fitted to arrays."""
    (symbol,) = distinct([RESULT], (item.symbol for item in inputs))
    return assemble(equation, name="FITTED", inputs=inputs, output=Output(symbol=symbol))
