"""Where the table lies in a grid: its headings, its units and its rows."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Integers
from plainfit.options import option
from plainfit.tables.body import check_lengths, data_rows, listed_rows
from plainfit.tables.grid import Grid
from plainfit.tables.numbers import looks_like_number, stands_for_number
from plainfit.tables.texts import matches
from plainfit.units.headings import join_heading, split_heading
from plainfit.units.spellings import NO_UNIT, is_unit

ROWS_SEARCHED = 200
COMMENT_START = "^(#|//)"
_LONGEST_PREAMBLE, _ROWS_OF_HEADINGS = 10_000, 3
_YEAR = re.compile(r"(19|20)\d\d(\.0)?")


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    headings: dict[int, str]  # by position in the grid; empty where a column has none
    rows: Integers
    numeric: list[int]  # the columns that start with numbers
    notices: list[str]
    preamble: tuple[str, ...]


def find_layout(grid: Grid, header_row: int | None = None) -> Layout:
    filled = grid.filled
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise TableError(f"{grid.source} is empty.")
    if header_row is not None:
        if header_row - 1 not in rows:
            raise TableError(
                f"Row {header_row} of {grid.source} is empty: check {option('header_row')}."
            )
        rows = rows[rows >= header_row - 1]
    else:
        rows = rows[_long_preamble(grid, rows) :]
    head = _Head(grid, rows[:ROWS_SEARCHED])
    at = 0 if header_row else head.header()
    header, body = int(rows[at]), rows[at + 1 :]
    names, upper = _tidied(grid.texts[header].tolist()), []
    if at and rows[at - 1] == header - 1 and head.words[at - 1].sum() > 1:
        # In two rows of headings, a column with no subheading has its name in the upper one.
        upper = _tidied(head.cells[at - 1])
        names = [name or above for name, above in zip(names, upper, strict=True)]
    repeated = [header]
    if len(body) and (units := _units(grid.texts[body[0]].tolist(), names)):
        names = list(map(_with_unit, names, units))
        repeated.append(int(body[0]))
        body = body[1:]
    names = _with_groups(names, upper) if upper else names
    notices = []
    if skipped := rows[:at][head.numbers[:at].sum(axis=1) > 1].tolist():
        notices.append(f"Left out above the headings in row {header + 1}: {listed_rows(skipped)}.")
    numeric = head.numeric_columns(len(rows) - len(body))
    body = data_rows(grid, body, repeated, numeric, notices)
    if not len(body):
        raise TableError(
            f"{grid.source} has no rows of data under its headings in row {header + 1}."
        )
    check_lengths(grid, header, body, notices)
    used = [at for at, cells in enumerate(filled.T) if cells[header] or cells[body].any()]
    above = grid.texts[max(0, header - ROWS_SEARCHED) : header].tolist()
    return Layout(
        headings={c: names[c] for c in used},
        rows=body,
        numeric=numeric,
        notices=notices,
        preamble=tuple("\t".join(filter(None, cells)) for cells in above),
    )


def _tidied(cells: list[str]) -> list[str]:
    return [" ".join(cell.split()) for cell in cells]


def _long_preamble(grid: Grid, rows: Integers) -> int:
    """How many of `rows` to pass over, where comments or settings would hide the headings."""
    if len(rows) <= ROWS_SEARCHED:
        return 0
    rows = rows[:_LONGEST_PREAMBLE]
    plain = np.flatnonzero(~matches(grid.texts[rows, 0], COMMENT_START, numbers=False)).tolist()
    widths = grid.filled[rows].sum(axis=1)
    usual = np.median(widths[plain[-5:]]) if plain else 0
    for at in plain:
        if widths[at] >= usual or sum(map(looks_like_number, grid.texts[rows[at]].tolist())) > 1:
            return at - _ROWS_OF_HEADINGS if at > ROWS_SEARCHED // 2 else 0
    return 0


def _with_groups(names: list[str], upper: list[str]) -> list[str]:
    """A repeated heading takes the name of its group, which runs on until the next begins."""
    counts, group, grouped = Counter(names), "", []
    for name, above in zip(names, upper, strict=True):
        group = above or group
        (label, unit), (group_label, group_unit) = split_heading(name), split_heading(group)
        is_shared = name and counts[name] > 1 and group not in ("", name)
        joined = join_heading(f"{group_label} {label}", unit or group_unit)
        grouped.append(joined if is_shared else name)
    return grouped


class _Head:
    """The first rows that are not empty, with each cell classed as a number, a word or neither."""

    def __init__(self, grid: Grid, rows: Integers) -> None:
        self.source = grid.source
        self.cells: list[list[str]] = grid.texts[rows].tolist()
        self.numbers = np.array([list(map(looks_like_number, row)) for row in self.cells])
        self.filled = grid.filled[rows]
        self.words = self.filled & ~self.numbers
        for row, column in np.argwhere(self.words).tolist():
            self.words[row, column] = not stands_for_number(self.cells[row][column])

    def numeric_columns(self, start: int) -> list[int]:
        numbers, words = self.numbers[start:].sum(axis=0), self.words[start:].sum(axis=0)
        return [int(at) for at in np.flatnonzero((numbers > 0) & (numbers >= words))]

    def _first_full_row(self) -> int:
        """The first row that is as full of numbers as most are. Title blocks are narrower."""
        counts, widths = self.numbers.sum(axis=1), self.filled.sum(axis=1)
        wide = (counts > 0) & (2 * widths > np.max(widths[counts > 0]))
        full = wide & (counts >= np.median(counts[wide])) & (widths >= np.median(widths[wide]))
        return int(np.argmax(full if full.any() else wide))

    def header(self) -> int:
        """The row above the data that has words over the most columns of numbers."""
        if not self.numbers.any():
            return int(np.argmax(self.words.sum(axis=1)))
        start = self._first_full_row()
        numeric = self.numeric_columns(start)
        used = self.filled[start:].any(axis=0)
        named = self.words[:, numeric].sum(axis=1)
        # Headings may be numbers, as sieve sizes are, so a row's other cells count as well.
        is_wide = 2 * self.filled[:, used].sum(axis=1) > used.sum()
        words = self.words[:, used].sum(axis=1)
        scores = [(is_wide[at], named[at], words[at], at) for at in range(start) if named[at]]
        if not scores:
            raise TableError(
                f"{self.source} has no row of headings above its numbers. Add one, or, if the "
                f"headings are numbers, name their row with {option('header_row')}."
            )
        at = max(scores)[-1]
        above_is_full = at > 0 and named[at - 1] >= named[at] - 1 and self.filled[at - 1].sum() > 1
        return at - 1 if above_is_full and _units(self.cells[at], self.cells[at - 1]) else at


def _units(cells: list[str], headings: list[str]) -> list[str] | None:
    """The units in a row of units; None for any other row."""
    # A heading that is merged down over the row of units appears in both.
    own = _tidied(cells)
    own = ["" if cell == heading else cell for cell, heading in zip(own, headings, strict=True)]
    bare = [re.sub(r"^[(\[]\s*(.*?)\s*[)\]]$", r"\1", cell) for cell in own]
    units = ["" if unit.casefold() in NO_UNIT else unit for unit in bare]
    # Among units, a year names the source of a column's method. It is no reading.
    if sum(map(is_unit, units)) > 1:
        units = ["" if _YEAR.fullmatch(unit) else unit for unit in units]
    known = sum(
        is_unit(unit) or text != cell for unit, text, cell in zip(units, bare, own, strict=True)
    )
    has_numbers = any(looks_like_number(unit) and unit != "1" for unit in units)
    if has_numbers or not known or 2 * known < sum(map(bool, units)):
        return None
    return None if "1" in own and known < 2 else ["" if unit == "1" else unit for unit in units]


def _with_unit(heading: str, unit: str) -> str:
    label, own = split_heading(heading)
    if not unit or not heading:
        return heading
    return join_heading(label if own else heading, unit)
