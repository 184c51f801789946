"""Whatever a caller passes as X, as one float matrix in argument order.

Columns are matched by name, refused in another unit, and read as Excel holds a per cent cell.
In the matrix a category is its position, NaN is a blank and infinity is anything else that is
not a number. Only an optional or unused input may be blank.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import TableError
from plainfit.expression import Floats, Mask
from plainfit.model.parts import Input, Quantity
from plainfit.units.headings import matching, split_heading
from plainfit.units.spellings import FRACTION, unit_key, units_conflict


class Cells(Protocol):
    """A column of a table."""

    @property
    def heading(self) -> str: ...
    @property
    def unit(self) -> str: ...
    @property
    def texts(self) -> Sequence[str]: ...
    @property
    def numbers(self) -> Floats: ...
    @property
    def is_per_cent_by_cells(self) -> bool: ...


@dataclass(frozen=True)
class Binder:
    """Finds each of `inputs` among a caller's columns."""

    inputs: Sequence[Input]

    def matrix(self, X: Any) -> Floats:
        """Rows by position, where one flat row is one case; a table, frame or dict by name."""
        if hasattr(X, "headings"):
            return self.stacked(self._from_table(X))
        if (keys := _column_names(X)) or isinstance(X, Mapping):
            found = zip(self.inputs, self.positions(keys), strict=True)
            return self.stacked(
                [None if at is None else _array(X[keys[at]], bool(i.categories)) for i, at in found]
            )
        array = np.atleast_2d(_array(X, has_text=False))
        array = array.T if len(self.inputs) == np.ndim(X) == 1 else array
        self.check_count(array.shape[-1] if array.ndim == 2 else 0)
        return self.stacked(list(array.T))

    def stacked(self, columns: Sequence[Any]) -> Floats:
        """The columns in argument order. An optional input's may be None, or missing at the end."""
        rows = {len(column) for column in columns if column is not None}
        if len(rows) > 1:
            raise TableError("The columns differ in length.")
        matrix = np.full((rows.pop() if rows else 0, len(self.inputs)), np.nan, order="F")
        for index, (item, column) in enumerate(zip(self.inputs, columns, strict=False)):
            if column is not None:
                matrix[:, index] = encode(item, column)
        return matrix

    def takes(self, count: int) -> bool:
        return sum(not item.optional for item in self.inputs) <= count <= len(self.inputs)

    def check_count(self, count: int) -> None:
        if not self.takes(count):
            wanted = ", ".join(item.heading for item in self.inputs)
            raise TableError(f"Expected values for {wanted}, but got {count} in a row.")

    def positions(self, headings: Sequence[str]) -> list[int | None]:
        """Each input's own heading, in the input's unit. None stands for an absent optional one."""
        found = [find_heading(item, headings) for item in self.inputs]
        for item, heading in zip(self.inputs, found, strict=True):
            if heading is None and not item.may_be_blank:
                listed = ", ".join(headings)
                raise TableError(
                    f"There is no column for {item.heading}. The columns are: {listed}."
                )
            if heading and found.count(heading) > 1:
                raise TableError(f"The column {heading} would serve two inputs. Give each its own.")
            if heading:
                check_unit(item, heading, split_heading(heading)[1])
        return [None if heading is None else headings.index(heading) for heading in found]

    def columns(self, table: Any) -> list[Any]:
        """Each input's column of a Table, or None."""
        shared = sorted({column.repeats for column in table.columns if column.repeats})
        for item in self.inputs:
            if not find_heading(item, table.headings) and (name := find_heading(item, shared)):
                table.column(name)  # raises the error that explains a repeated heading
        return [None if at is None else table.columns[at] for at in self.positions(table.headings)]

    def _from_table(self, table: Any) -> list[Any]:
        return [
            column and (column.texts if item.categories else argument_values(column, item))
            for item, column in zip(self.inputs, self.columns(table), strict=True)
        ]


def argument_unit(column: Cells) -> str:
    """The unit of a quantity fitted to `column`, so that a formula can point at those cells."""
    return FRACTION if column.is_per_cent_by_cells else column.unit


def argument_values(column: Cells, item: Quantity | None = None) -> Floats:
    """The numbers of `column` in the unit of `item`, or else in its `argument_unit`."""
    if column.is_per_cent_by_cells and (item is None or unit_key(item.unit) == FRACTION):
        return column.numbers / 100
    if item:
        check_unit(item, column.heading, column.unit)
    return column.numbers


def encode(item: Input, column: Any) -> Floats:
    """One input's cells as floats. Numbers in a float array are already positions."""
    if isinstance(column, np.ndarray) and column.dtype.kind in ("f" if item.categories else "fiu"):
        return np.asarray(column, dtype=np.float64)
    if not item.categories:
        return np.array([c if type(c) is float else _number(c) for c in column], dtype=np.float64)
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
    return np.isinf(column) if item.may_be_blank else ~np.isfinite(column)


def _number(cell: object) -> float:
    if cell is None or (isinstance(cell, str) and not cell):
        return math.nan
    return float(cell) if isinstance(cell, Real) and not isinstance(cell, bool) else math.inf


def find_heading(item: Quantity, headings: Sequence[str]) -> str | None:
    """The heading that names `item`, by its label or its symbol, with or without the unit."""
    names = (item.heading, item.symbol, item.title)
    found = [headings[at] for at in matching(names, headings, item.unit)]
    if len(found) > 1:
        raise TableError(f"{' and '.join(found)} could each be {item.title}. Rename one.")
    return found[0] if found else None


def check_unit(item: Quantity, heading: str, unit: str) -> None:
    # A model fitted to a data frame keeps the whole heading as its label.
    expected = item.unit or split_heading(item.title)[1]
    if units_conflict(unit, expected):
        wanted = f"in {expected}" if expected else "as a plain number"
        raise TableError(
            f"The column {heading} is in {unit}, but the model takes {item.title} {wanted}. "
            "Convert the column and change its heading."
        )


def _column_names(X: Any) -> list[str]:
    """Of a dict or a pandas object, a structured array, an Arrow table or a polars frame."""
    if hasattr(X, "keys"):
        names = X.keys()
    elif isinstance(X, np.ndarray):
        names = X.dtype.names or ()
    else:
        names = getattr(X, "column_names", None) or getattr(X, "columns", ())
    return [name for name in names if isinstance(name, str)]


def _array(cells: Any, has_text: bool) -> NDArray[Any]:
    return np.atleast_1d(
        np.asarray(cells, None if hasattr(cells, "__array__") and not has_text else object)
    )
