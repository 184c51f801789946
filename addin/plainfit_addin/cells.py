"""A range's values, as COM delivers them, turned into a model's arguments or a table.

A cell's number always arrives as a float, or as a Decimal if it is formatted as currency. An
int is an error cell: xlwings knows seven of them, and passes on #SPILL! and #CALC! as numbers.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Floats
from plainfit.model import Input, Model
from plainfit.model.binder import encode, find_heading, find_headings, unusable

Rows = Sequence[Sequence[Any]]
_ERROR = "#VALUE!"
_LARGEST_ERROR_CODE = -2146826000


def as_rows(value: Any) -> Rows:
    """One cell arrives bare, and an array constant such as {1,2} as a flat tuple."""
    if not isinstance(value, list | tuple):
        return [[value]]
    return value if isinstance(value[0], list | tuple) else [value]


def plain(cell: Any) -> Any:
    if isinstance(cell, int) and cell < _LARGEST_ERROR_CODE:
        return _ERROR
    return float(cell) if isinstance(cell, Decimal) else cell


def table_rows(rows: Rows) -> list[list[Any]]:
    return [list(map(plain, row)) for row in rows]


def argument_matrix(model: Model, value: Any) -> Floats:
    """One case for each row below any headings. No row is ever dropped."""
    rows, inputs = as_rows(value), model.inputs
    positions: Sequence[int | None]
    if _are_headings(rows[0], inputs):
        headings = [cell if isinstance(cell, str) else "" for cell in rows[0]]
        found = find_headings(inputs, headings)
        positions = [None if name is None else headings.index(name) for name in found]
        rows = rows[1:]
        if not rows:
            raise TableError("There is no row of values below the headings.")
    else:
        required = sum(not item.optional for item in inputs)
        if len(rows[0]) == 1 < required <= len(rows) <= len(inputs):
            rows = [[row[0] for row in rows]]  # one case, down a column
        if not required <= len(rows[0]) <= len(inputs):
            wanted = ", ".join(item.heading for item in inputs)
            raise TableError(f"Select a column for each of {wanted}, or include the headings.")
        positions = range(len(rows[0]))
    matrix = np.full((len(rows), len(inputs)), np.nan, order="F")
    for index, position in enumerate(positions):
        if position is not None:
            matrix[:, index] = _encoded(inputs[index], [row[position] for row in rows])
    return matrix


def _are_headings(row: Sequence[Any], inputs: Sequence[Input]) -> bool:
    """Headings that match nothing must still count, or their columns would be taken in order."""
    texts = [cell for cell in row if isinstance(cell, str) and cell]
    if not texts:
        return False
    for item in inputs:
        if item.categories:
            known = ~unusable(item, encode(item, texts))
            texts = [text for text, is_value in zip(texts, known, strict=True) if not is_value]
    if any(find_heading(item, texts) for item in inputs):
        return True
    return len(set(texts)) > 1 and not any(isinstance(cell, float) for cell in row)


def _encoded(item: Input, cells: list[Any]) -> Floats:
    if item.categories:
        return encode(item, ["" if cell is None else plain(cell) for cell in cells])
    numbers = [cell if type(cell) is float else math.nan for cell in cells]
    column = np.array(numbers)
    others = np.flatnonzero(np.isnan(column)).tolist()
    column[others] = encode(item, [plain(cells[at]) for at in others])
    return column
