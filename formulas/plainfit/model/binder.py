"""Whatever a caller passes as X, as one float matrix in argument order.

In the matrix a category is its position, NaN is a blank and infinity is anything else that is
not a number. Only an optional input may be blank.
"""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import TableError
from plainfit.expression import Floats, Mask
from plainfit.model.parts import Input
from plainfit.units.headings import matching, split_heading
from plainfit.units.spellings import units_conflict


def as_matrix(inputs: Sequence[Input], X: Any) -> Floats:
    """Rows by position; a data frame or a dict of columns by name. One flat row is one case."""
    columns = _by_name(inputs, X) if _has_headings(X) else _by_position(inputs, X)
    rows = {len(column) for column in columns if column is not None}
    if len(rows) > 1:
        raise TableError("The columns differ in length.")
    matrix = np.full((rows.pop() if rows else 0, len(inputs)), np.nan, order="F")
    for index, (item, column) in enumerate(zip(inputs, columns, strict=True)):
        if column is not None:
            matrix[:, index] = encode(item, column)
    return matrix


def encode(item: Input, column: Any) -> Floats:
    """One input's cells as floats. Numbers in a float array are already positions."""
    if isinstance(column, np.ndarray) and column.dtype.kind in ("f" if item.categories else "fiu"):
        return np.asarray(column, dtype=np.float64)
    if not item.categories:
        return np.array([_number(cell) for cell in column], dtype=np.float64)
    codes = {category_key(name): code for code, name in enumerate(item.categories)}
    return np.array([codes.get(category_key(cell), np.inf) for cell in column], dtype=np.float64)


def category_key(cell: object) -> str:
    """Categories match as Excel's TRIM(x)="name" does: whatever the case or outer spaces."""
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""  # a blank is not the category "None"
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    return " ".join(text.split()).lower()


def unusable(item: Input, column: Floats) -> Mask:
    if item.categories:
        return ~np.isin(column, np.arange(len(item.categories)))
    return np.isinf(column) if item.optional else ~np.isfinite(column)


def _number(cell: object) -> float:
    if cell is None or (isinstance(cell, str) and not cell):
        return math.nan
    return float(cell) if isinstance(cell, Real) and not isinstance(cell, bool) else math.inf


def _has_headings(X: Any) -> bool:
    return isinstance(X, Mapping) or (
        hasattr(X, "keys") and any(isinstance(key, str) for key in X.keys())  # noqa: SIM118
    )


def find_heading(item: Input, headings: Sequence[str]) -> str | None:
    """The heading that names `item`, by its label or its symbol, with or without the unit."""
    names = (item.heading, item.symbol, item.title)
    found = [headings[at] for at in matching(names, headings, item.unit)]
    if len(found) > 1:
        raise TableError(f"{' and '.join(found)} could each be {item.title}. Rename one.")
    return found[0] if found else None


def find_headings(inputs: Sequence[Input], headings: Sequence[str]) -> list[str | None]:
    """Each input's own heading, in the input's unit. None stands for an absent optional one."""
    found = [find_heading(item, headings) for item in inputs]
    for item, heading in zip(inputs, found, strict=True):
        if heading is None and not item.optional:
            raise TableError(
                f"There is no column for {item.heading}. The columns are: {', '.join(headings)}."
            )
        if heading is None:
            continue
        if found.count(heading) > 1:
            raise TableError(f"The column {heading} would serve two inputs. Give each its own.")
        check_unit(item, heading, split_heading(heading)[1])
    return found


def check_unit(item: Input, heading: str, unit: str) -> None:
    # A model fitted to a data frame keeps the whole heading as its label.
    expected = item.unit or split_heading(item.title)[1]
    if units_conflict(unit, expected):
        wanted = f"in {expected}" if expected else "as a plain number"
        raise TableError(
            f"The column {heading} is in {unit}, but the model takes {item.title} {wanted}. "
            "Convert the column and change its heading."
        )


def _by_name(inputs: Sequence[Input], X: Any) -> list[Any]:
    found = find_headings(inputs, [key for key in X.keys() if isinstance(key, str)])  # noqa: SIM118
    return [
        None if heading is None else np.atleast_1d(_array(X[heading], bool(item.categories)))
        for item, heading in zip(inputs, found, strict=True)
    ]


def _array(cells: Any, has_text: bool) -> NDArray[Any]:
    if not has_text and hasattr(cells, "__array__"):
        return np.asarray(cells)
    return np.asarray(cells, dtype=object)


def _by_position(inputs: Sequence[Input], X: Any) -> list[Any]:
    array = np.atleast_2d(_array(X, has_text=False))
    if len(inputs) == 1 and np.ndim(X) == 1:
        array = array.T
    required = sum(not item.optional for item in inputs)
    if array.ndim != 2 or not required <= array.shape[1] <= len(inputs):
        wanted = ", ".join(item.heading for item in inputs)
        raise TableError(f"Expected values for {wanted}, but got {array.shape[-1]} in a row.")
    return [*array.T, *[None] * (len(inputs) - array.shape[1])]
