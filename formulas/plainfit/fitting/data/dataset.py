"""The rows that a fit uses, with what is known about each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from plainfit.expression import Floats, Integers, Mask
from plainfit.measures import PLAIN, Target
from plainfit.model import Input, Output
from plainfit.tables import CellProblem

FEWEST_ROWS = 10  # for a search


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """Finite numbers only. A category is its position, and y is in the target's own unit."""

    inputs: tuple[Input, ...]  # without ranges, which belong to the rows that a fit sees
    output: Output
    target: Target = PLAIN
    outcomes: tuple[str, ...] = ()  # how the table spells no and yes, where y is 0 or 1
    X: Floats
    y: Floats
    weights: Floats | None = None
    groups: NDArray[np.str_] | None = None
    group_label: str = ""
    row_numbers: Integers  # in the file
    table_rows: Integers  # positions in the Table
    left_out: tuple[CellProblem, ...] = ()
    notices: tuple[str, ...] = ()  # the table's, then the choice of columns and rows
    source: str = ""
    censoring: Floats | None = None  # 1 where y is only a lower bound, -1 an upper one, else 0
    suspects: tuple[CellProblem, ...] = ()
    keeps_suspects: bool = False

    def __len__(self) -> int:
        return len(self.y)

    @property
    def design(self) -> Floats:
        return design(self.inputs, self.X)

    @property
    def sides(self) -> Floats:
        return np.zeros(len(self)) if self.censoring is None else self.censoring

    @property
    def measured(self) -> Mask:
        """The rows whose target is a value, and not a bound."""
        return np.asarray(self.sides == 0)

    @property
    def suspect(self) -> Mask:
        return np.isin(self.row_numbers, [problem.row for problem in self.suspects])

    @property
    def trusted(self) -> Mask:
        """The rows that are fitted."""
        return ~self.suspect | self.keeps_suspects

    @property
    def scored(self) -> Mask:
        return self.trusted & self.measured

    def scores(self, predicted: Floats, rows: Mask | None = None) -> dict[str, float]:
        """Of a prediction for every row, on `rows` or else on those that are scored."""
        rows = self.scored if rows is None else rows
        return self.target.scores(self.y[rows], predicted[rows])

    def take(self, rows: Any) -> Self:
        """These rows, given as positions or as a mask."""
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            censoring=None if self.censoring is None else self.censoring[rows],
            row_numbers=self.row_numbers[rows],
            table_rows=self.table_rows[rows],
        )


def design_columns(inputs: tuple[Input, ...]) -> Iterator[tuple[int, int | None]]:
    """For each column that a regressor sees: its input, and its category if it is a 0/1 column."""
    for index, item in enumerate(inputs):
        if not item.categories:
            yield index, None
        first = 1 if len(item.categories) == 2 else 0  # one column tells two categories apart
        yield from ((index, code) for code in range(first, len(item.categories)))


def design(inputs: tuple[Input, ...], X: Floats) -> Floats:
    """X as a regressor sees it, with 0/1 columns in place of each text input."""
    if not any(item.categories for item in inputs):
        return X
    columns = [X[:, i] if code is None else X[:, i] == code for i, code in design_columns(inputs)]
    return np.column_stack(columns).astype(np.float64)
