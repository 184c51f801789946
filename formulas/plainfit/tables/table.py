"""A table's columns, with every cell kept as it was written."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plainfit.errors import TableError, suggestion
from plainfit.expression import Floats, Integers, Mask
from plainfit.options import option
from plainfit.tables import numbers as parsing
from plainfit.tables.grid import cell_text
from plainfit.tables.texts import Cells, ends_in_per_cent
from plainfit.units.headings import matching, split_heading
from plainfit.units.spellings import unit_key, units_conflict

_PROBLEMS_SHOWN = 10


class CellProblem(NamedTuple):
    """`row` is the row in the file, and `column` the heading."""

    row: int
    column: str
    text: str
    reason: str

    def __str__(self) -> str:
        return f"Row {self.row}, {self.column}: {self.complaint}."

    @property
    def complaint(self) -> str:
        if not self.text or self.text == parsing.NO_STORED_VALUE:
            return f"the cell {self.reason}"
        text = " ".join(self.text.split())
        return f"'{text[:40]}{'...' * (len(text) > 40)}' {self.reason}"


def describe_left_out(problems: Sequence[CellProblem], total: int) -> list[str]:
    if not problems:
        return []
    lines = [f"Left out {len({problem.row for problem in problems})} of {total} rows:"]
    lines += [f"  {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
    if rest := Counter(problem.column for problem in problems[_PROBLEMS_SHOWN:]):
        lines.append(f"  And {', '.join(f'{n} more in {name}' for name, n in rest.items())}.")
    return lines


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TableColumn:
    """Cells are parsed on first use, so a column that nobody uses can spoil nothing."""

    heading: str
    cells: Cells  # or floats, where the source held nothing else
    row_numbers: Integers
    stored: Mask | None = None  # which text cells were held as numbers
    decimal: str | None = "."
    decimal_elsewhere: Callable[[str], str | None] = field(default=lambda _: ".")
    voids: tuple[float, ...] | None = None
    hides_per_cent: bool = False  # a stored 0.35 may have been shown as 35%
    has_heading: bool = True
    repeats: str = ""  # the heading that it shares with another column

    def __repr__(self) -> str:
        return f"<TableColumn {self.heading}>"

    @property
    def label(self) -> str:
        return split_heading(self.heading)[0]

    @property
    def unit(self) -> str:
        return self.unit_in_cells or split_heading(self.heading)[1]

    @property
    def unit_in_cells(self) -> str:
        """The unit that the cells state, as 1.5 m and 35% do, where the heading does not."""
        if self.is_per_cent_by_cells:
            return "%"
        return "" if split_heading(self.heading)[1] else self._typed_unit

    @cached_property
    def _typed_unit(self) -> str:
        if self._floats is not None:
            return ""
        return parsing.typed_unit(self.cells, split_heading(self.heading)[1])

    @cached_property
    def _bare_cells(self) -> Cells:
        unit = self._typed_unit
        return parsing.without_unit(self.cells, unit) if unit else self.cells

    @cached_property
    def texts(self) -> list[str]:
        cells: list[str] = self.cells.tolist()
        return list(map(cell_text, cells)) if self._floats is not None else cells

    def taken(self, positions: Integers) -> "TableColumn":
        stored = None if self.stored is None else self.stored[positions]
        rows = self.row_numbers[positions]
        return replace(self, cells=self.cells[positions], stored=stored, row_numbers=rows)

    def text(self, position: int) -> str:
        return cell_text(self.cells[position])

    @cached_property
    def numbers(self) -> Floats:
        """NaN for a blank, and infinity for anything else that is not a number. 35% is 35."""
        if self.decimal_mark is None:
            example = self.evidence[1]
            row = self.row_numbers[self._bare_cells.tolist().index(example)]
            raise TableError(
                f"Row {row}, {self.heading}: '{example}' could be "
                f"{parsing.parse_number(example, '.'):g} or {parsing.parse_number(example, ','):g}."
                f" Say which is the decimal mark with {option('decimal', 'point')} or "
                f"{option('decimal', 'comma')}."
            )
        self._check_scale_is_known()
        unusable = parsing.find_voids(self._parsed, self.voids) | self._odd_scale
        numbers = np.where(unusable, np.inf, self._parsed) if unusable.any() else self._parsed
        numbers.flags.writeable = False
        return numbers

    def _check_scale_is_known(self) -> None:
        if not (self.hides_per_cent and self._heading_says_per_cent and self.stored is not None):
            return
        # Peat's water content reaches 1,000 %, which a per cent format stores as 10.
        sizes = np.abs(self._parsed[self.stored])
        if (doubtful := sizes[(sizes > 0) & (sizes <= 10)]).size * 2 > np.count_nonzero(sizes):
            raise TableError(
                f"{self.heading}: {doubtful[0]:g} could be {doubtful[0]:g} % or "
                f"{100 * doubtful[0]:g} %, since the workbook has per cent formats, which are "
                "read only from .xlsx. Save it as .xlsx."
            )

    @cached_property
    def is_numeric(self) -> bool:
        """Whether numbers are at least as common as words. n/a, >50 and errors are neither."""
        numbers, others = int(np.isfinite(self._parsed).sum()), np.isinf(self._parsed)
        if not numbers or numbers >= others.sum():
            return numbers > 0
        counts = Counter(map(cell_text, self.cells[others].tolist()))
        words = (count for text, count in counts.items() if not parsing.stands_for_number(text))
        return numbers >= sum(words)

    @property
    def has_per_cent_cells(self) -> bool:
        return 2 * int(self._per_cent.sum()) > int(np.isfinite(self._parsed).sum())

    @property
    def is_per_cent_by_cells(self) -> bool:
        """The cells show 35%, and so hold 0.35 in Excel, and the heading does not say %."""
        return not self._heading_says_per_cent and self.has_per_cent_cells

    def problems(self, positions: Iterable[int] | None = None) -> list[CellProblem]:
        """Every cell that is not a number, or those at `positions` that are not."""
        numbers = self.numbers
        wanted = np.flatnonzero(~np.isfinite(numbers)).tolist() if positions is None else positions
        return [
            self.problem(at, self._reason(at)) for at in wanted if not math.isfinite(numbers[at])
        ]

    def problem(self, position: int, reason: str) -> CellProblem:
        row = int(self.row_numbers[position])
        return CellProblem(row, self.heading, self.text(position), reason)

    def _reason(self, position: int) -> str:
        if self._odd_scale[position]:
            has = "has no" if self.has_per_cent_cells else "has a"
            return f"{has} per cent sign, unlike the rest of its column"
        if math.isfinite(self._parsed[position]):
            return f"marks a missing value ({option('voids', ())} makes it a number)"
        if any(math.isfinite(parsing.parse_number(self.text(position), mark)) for mark in ".,"):
            return "has another decimal mark than the rest of its column"
        return parsing.why_not_a_number(self.text(position))

    @property
    def _floats(self) -> Floats | None:
        return np.asarray(self.cells, dtype=np.float64) if self.cells.dtype.kind == "f" else None

    @cached_property
    def evidence(self) -> tuple[Counter[str], str]:
        """What the cells that were typed as text say about the decimal mark."""
        if self._floats is not None:
            return Counter(), ""
        typed = self._bare_cells if self.stored is None else self._bare_cells[~self.stored]
        return parsing.decimal_evidence(typed)

    @cached_property
    def decimal_mark(self) -> str | None:
        """None where neither this column nor the others settle it."""
        if self.decimal:
            return self.decimal
        votes, either_way = self.evidence
        if votes:
            return votes.most_common(1)[0][0]
        return self.decimal_elsewhere(either_way)

    @cached_property
    def _parsed(self) -> Floats:
        if (floats := self._floats) is not None:
            return np.where(np.isinf(floats), np.inf, floats)
        numbers = parsing.parse_numbers(self._bare_cells, self.decimal_mark or ".")
        if self.decimal_mark == "," and self.stored is not None:
            numbers[self.stored] = parsing.parse_numbers(self.cells[self.stored], ".")
        return numbers

    @cached_property
    def _per_cent(self) -> Mask:
        if self._floats is not None:
            return np.zeros(len(self.cells), dtype=bool)
        return np.asarray(ends_in_per_cent(self.cells) & np.isfinite(self._parsed))

    @property
    def _heading_says_per_cent(self) -> bool:
        return unit_key(split_heading(self.heading)[1]) == "%"

    @cached_property
    def _odd_scale(self) -> Mask:
        """0.35 among percentages, or 35% among plain numbers, might be on either scale."""
        if not self._per_cent.any():
            return self._per_cent
        odd = np.isfinite(self._parsed) & (self._per_cent != self.has_per_cent_cells)
        if self._heading_says_per_cent:
            odd &= ~self._per_cent & (np.abs(self._parsed) <= 1)
        return np.asarray(odd & (self._parsed != 0))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Table:
    source: str
    columns: tuple[TableColumn, ...]
    row_numbers: Integers  # in the file, counted as Excel counts them
    notices: tuple[str, ...] = ()
    preamble: tuple[str, ...] = ()  # the rows above the headings, with tabs between their cells

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __repr__(self) -> str:
        return f"<Table {self.source}: {len(self)} rows of {', '.join(self.headings)}>"

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def find(self, name: str) -> TableColumn | None:
        """The column of this name, whatever its case or spaces, with or without its unit."""
        found = [self.columns[at] for at in matching([name], self.headings)]
        if not found:
            shared = [column for column in self.columns if column.repeats]
            found = [shared[at] for at in matching([name], [c.repeats for c in shared])]
        if len(found) > 1:
            choices = " or ".join(f"'{column.heading}'" for column in found)
            cause = "is a repeated heading" if found[0].repeats else "fits more than one column"
            raise TableError(f"'{name}' {cause} in {self.source}. Name {choices}, or rename one.")
        unit = split_heading(name)[1]
        if found and unit and units_conflict(found[0].unit, unit):
            raise TableError(f"The column {found[0].heading} is not in {unit}.")
        return found[0] if found else None

    def column(self, name: str) -> TableColumn:
        if column := self.find(name):
            return column
        listed = ", ".join(self.headings[:40]) + " ..." * (len(self.columns) > 40)
        raise TableError(
            f"{self.source} has no column '{name}'.{suggestion(name, self.headings)} "
            f"Its columns are: {listed}."
        )
