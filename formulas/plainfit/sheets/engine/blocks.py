"""A long table of numbers and filled-down formulas, held as arrays: a Cell takes 50 times more."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from plainfit.expression import Floats
from plainfit.sheets.engine.styles import Style


class BlockColumn(NamedTuple):
    """`formula` is the first row's. `values` are then its results, which Python has worked out."""

    values: Floats
    style: Style
    formula: str = ""


@dataclass(frozen=True, eq=False)
class Block:
    """Columns of finite numbers, all of one length, by their place on the sheet."""

    first_row: int
    columns: dict[int, BlockColumn]

    @property
    def rows(self) -> range:
        count = len(next(iter(self.columns.values())).values)
        return range(self.first_row, self.first_row + count)

    def numbers(self, *, results: bool) -> Iterator[tuple[tuple[int, int], float]]:
        """Each place and its number, row by row, with or without the formulas' `results`."""
        wanted = sorted(at for at, column in self.columns.items() if results or not column.formula)
        lines = zip(self.rows, *(self.columns[at].values for at in wanted), strict=True)
        for row, *values in lines:
            for at, value in zip(wanted, values, strict=True):
                yield (row, at), float(value)
