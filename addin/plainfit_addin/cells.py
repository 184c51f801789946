"""A range's values, as COM delivers them, turned into a model's arguments or a table.

A cell's number always arrives as a float, or as a Decimal if it is formatted as currency. An
int is an error cell: xlwings knows seven of them, and passes on #SPILL! and #CALC! as numbers.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from plainfit.errors import TableError
from plainfit.expression import Floats
from plainfit.model import Input, Model
from plainfit.model.binder import Binder, encode, find_heading, unusable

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
    rows, binder = as_rows(value), Binder(model.inputs)
    positions: Sequence[int | None]
    if _are_headings(rows[0], model.inputs):
        positions = binder.positions([cell if isinstance(cell, str) else "" for cell in rows[0]])
        if not (rows := rows[1:]):
            raise TableError("There is no row of values below the headings.")
    else:
        if len(rows[0]) == 1 and not binder.takes(1) and binder.takes(len(rows)):
            rows = [[row[0] for row in rows]]  # one case, down a column
        binder.check_count(len(rows[0]))
        positions = range(len(rows[0]))
    columns = (None if at is None else [plain(row[at]) for row in rows] for at in positions)
    return binder.stacked(list(columns))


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
