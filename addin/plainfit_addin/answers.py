"""What the worksheet functions spill, as rows of numbers and text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from plainfit.assessment.explanation.curves import sensitivity
from plainfit.assessment.explanation.importance import SENSITIVITY, scaled
from plainfit.errors import ModelError
from plainfit.expression import to_text
from plainfit.model import Model
from plainfit.options import on_command_line
from plainfit.printing import summary

Cell = float | str | None
# One longer text in an array that a VBA function returns makes the whole array #VALUE!.
LONGEST_TEXT = 255


def spill(rows: Iterable[Sequence[Cell]]) -> list[list[float | str]]:
    """A rectangle, whose gaps are empty text: Excel would show an empty value as 0."""
    table = [["" if cell is None else _fitted(cell) for cell in row] for row in rows]
    width = max(map(len, table))
    return [[*row, *[""] * (width - len(row))] for row in table]


def _fitted(cell: float | str) -> float | str:
    if isinstance(cell, str):
        return cell if len(cell) <= LONGEST_TEXT else cell[: LONGEST_TEXT - 1] + "…"
    return float(cell)


def equation(model: Model) -> Iterator[Sequence[Cell]]:
    yield ["Symbol", "Definition", "Meaning", "Unit"]
    for symbol, title, unit, accepted in summary.input_rows(model):
        yield [symbol, f"input: {accepted}", title, unit]
    for step in model.equation:
        first, *rest = textwrap.wrap(f"= {to_text(step.expression)}", LONGEST_TEXT)
        if step.name == model.output.symbol:
            yield [step.name, first, f"The result: {model.output.title}", model.output.unit]
        else:
            yield [step.name, first, step.meaning, step.unit]
        yield from (["", line] for line in rest)
    for table in model.tables.values():
        yield [table.name, f"{len(table.values):,} rows of constants", table.meaning]


def scores(model: Model) -> Iterator[Sequence[Cell]]:
    rows = summary.score_rows(model)
    if not rows:
        raise ModelError(f"{model.name} was not fitted by plainfit, so it has no scores.")
    yield [f"Scores of {summary.scored_quantity(model)}", "Held out", "Training"]
    yield from rows
    yield [f"Held out by: {model.provenance.validation}"]
    if constants := model.provenance.constants:
        yield ["Constant", "Value", "Standard error"]
        yield from ([c.name, c.value, c.standard_error] for c in constants)
    yield from ([note] for note in model.provenance.notes)


def importance(model: Model) -> Iterator[Sequence[Cell]]:
    methods = {SENSITIVITY: sensitivity(model), **model.provenance.importances}
    yield ["Input (the largest is 100)", *methods]
    columns = list(map(scaled, methods.values()))
    for item in model.inputs:
        yield [item.heading, *(column.get(item.symbol) for column in columns)]


def in_excel(name: str, value: object) -> str:
    """An option as the add-in asks for it. Only the command line has the others."""
    asked = {"inputs": "the list of inputs", "group": "the group", "model": f"the kind {value}"}
    return asked.get(name) or f"the plainfit command's {on_command_line(name, value)}"
