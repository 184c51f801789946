"""A weighted sum of a kernel over support points, which are training rows in the user's units."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from plainfit.expression import (
    Call,
    Column,
    ConstantTable,
    Floats,
    Node,
    Number,
    RowSum,
    add,
    multiply,
)
from plainfit.fitting.baselines.scaled import ScaledRegressor
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.model import Step


def _point(index: int) -> Column:
    return Column(f"{column_symbol(index).name}_point")


def squared_distance(scaler: Scaler, lengths: Floats | float) -> Node:
    """From the inputs to the row's point, counted in `lengths` of the scaled inputs."""
    widths = enumerate(scaler.scales * lengths)
    return add(*(((column_symbol(i) - _point(i)) / width) ** 2 for i, width in widths))


def dot_product(scaler: Scaler) -> Node:
    """Of the scaled inputs and the row's scaled point."""
    return add(
        *(
            multiply(column_symbol(index) - centre, _point(index) - centre, scale**-2.0)
            for index, (centre, scale) in enumerate(zip(scaler.centres, scaler.scales, strict=True))
        )
    )


def kernel_equation(
    kernel: Node, points: Floats, weights: Floats, scaler: Scaler, *, constant: float, method: str
) -> Equation:
    """`points`, `weights` and `constant` are the library's, in scaled units."""
    start = scaler.result(constant).item()
    if not len(points):
        return Equation(method=method, steps=(Step(RESULT, add(start), "A constant"),))
    match kernel:
        case Call("mul", (Number(factor), *others)):
            kernel, weights = multiply(*others), weights * factor
    table = ConstantTable(
        "points",
        (*(_point(index).name for index in range(points.shape[1])), "weight"),
        np.column_stack([_restored(points, scaler), weights * scaler.y_scale]),
        "One row a support point: the inputs of a row that was fitted, and its weight.",
    )
    total = add(start, RowSum(table, Column("weight") * kernel))
    meaning = f"A constant plus the weighted likeness of the inputs to {len(points):,} points"
    return Equation(method=method, steps=(Step(RESULT, total, meaning),), holds_rows=True)


def _restored(points: Floats, scaler: Scaler) -> Floats:
    """Unscaled, less the rounding that would show a row's 0 as 4e-16."""
    restored = scaler.centres + points * scaler.scales
    return np.where(np.abs(restored) <= 1e-15 * np.abs(scaler.centres), 0.0, restored)


class KernelRegressor(ScaledRegressor):
    """Time grows with the cube of the rows, so beyond `max_rows` a random sample is fitted."""

    size_setting = "max_rows"
    max_rows: int
    random_state: int | None

    @abstractmethod
    def _kernel_equation(self) -> Equation:
        """The equation of `estimator_`."""

    def _fit(self, rows: Rows) -> None:
        self._check("max_rows", 10, 8000, whole=True)
        self._rows_given = len(rows.y)
        super()._fit(rows.sample(self.max_rows, self.random_state))

    def _equation(self) -> Equation:
        equation = self._kernel_equation()
        if self._rows_given <= self.max_rows:
            return equation
        note = (
            f"The model was fitted to a random sample of {self.max_rows:,} of the "
            f"{self._rows_given:,} rows, to bound its time and memory. The setting is max_rows."
        )
        return replace(equation, notes=(note, *equation.notes))
