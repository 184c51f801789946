"""A long table of numbers and filled-down formulas, held by column: a Cell takes far more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from plainfit.expression import Floats
from plainfit.sheets.engine.canonical import FilledDown
from plainfit.sheets.engine.styles import Style


class BlockColumn(NamedTuple):
    """`formula` is the first row's, and `values` are then its results.

    An array holds finite numbers that Python has worked out. A list is for saving to fill.
    """

    values: Floats | list[Any]
    style: Style
    formula: str = ""

    @property
    def contents(self) -> Iterable[Any]:
        return self.values if isinstance(self.values, list) else map(float, self.values)


@dataclass(frozen=True, eq=False)
class Block:
    """Columns of one length, by their place on the sheet."""

    first_row: int
    columns: dict[int, BlockColumn]

    @property
    def rows(self) -> range:
        count = len(next(iter(self.columns.values())).values)
        return range(self.first_row, self.first_row + count)

    def formulas(self, at: int) -> Iterable[str]:
        return FilledDown(self.columns[at].formula, self.first_row).down(self.rows)

    def numbers(self) -> Iterator[tuple[tuple[int, int], float]]:
        """Each place that holds no formula, and its number, row by row."""
        wanted = sorted(at for at, column in self.columns.items() if not column.formula)
        lines = zip(self.rows, *(self.columns[at].contents for at in wanted), strict=True)
        for row, *values in lines:
            for at, value in zip(wanted, values, strict=True):
                yield (row, at), value
