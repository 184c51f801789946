"""Cells as text: a numpy array, or for a long file a column that polars holds."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from plainfit.expression import Floats, Integers, Mask

if TYPE_CHECKING:
    import polars as pl

TEXT = np.dtypes.StringDType()
Texts = np.ndarray[Any, Any]  # of TEXT, which takes 16 bytes for a short cell
SWAP_MARKS = str.maketrans(".,", ",.")
UNREAD = -np.inf  # a cell that may be a number, though not a plain one such as -1.5e3


@dataclass(frozen=True, eq=False)
class LongTexts:
    """Is indexed as a flat array of TEXT, but makes a Python string only of a cell that is read."""

    fetch: Callable[[Integers], pl.Series]  # points and commas are swapped, if `decimal` is a comma
    rows: Integers
    numbers: Floats  # NaN for a blank, infinity for what is never a number, or UNREAD
    decimal: str
    per_cent: bool  # whether `numbers` also holds those that end in %
    dtype = TEXT

    @property
    def series(self) -> pl.Series:
        return self.fetch(self.rows).str.strip_chars().fill_null("")

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, int | np.integer):
            text = (self.fetch(self.rows[at, None]).item() or "").strip()
            return text.translate(SWAP_MARKS) if self.decimal == "," else text
        if not isinstance(at, slice):
            at = np.asarray(at)
            if at.dtype == bool and at.all():
                return self
            at = np.flatnonzero(at) if at.dtype == bool else at.astype(np.intp)
        return replace(self, rows=self.rows[at], numbers=self.numbers[at])

    def tolist(self) -> list[str]:
        series = self.series
        if self.decimal == ",":
            series = series.str.replace_many([".", ","], [",", "."])
        return series.to_list()


@dataclass(frozen=True, eq=False)
class LongGrid:
    """Behaves as a two-dimensional array of TEXT, for rows or for part of one column."""

    columns: list[LongTexts]

    def __getitem__(self, at: Any) -> Any:
        rows, wanted = at if isinstance(at, tuple) else (at, slice(None))
        if isinstance(wanted, int):
            return self.columns[wanted][rows]
        columns = [self.columns[n] for n in np.arange(len(self.columns))[wanted]]
        if isinstance(rows, int | np.integer):
            return np.array([column[rows] for column in columns], dtype=TEXT)
        return np.array([column[rows].tolist() for column in columns], dtype=TEXT).T

    def filled(self) -> Mask:
        return np.array([~np.isnan(column.numbers) for column in self.columns]).T


Cells = Texts | LongTexts


def matches(texts: Cells, pattern: str, *, numbers: bool | None = None) -> Mask:
    """Where `pattern` is found. `numbers` is the answer for every plain number, if there is one.

    The pattern must mean the same to Python and to Rust, treat points and commas alike, and not be
    found in a blank.
    """
    if not isinstance(texts, LongTexts):
        return np.fromiter(map(re.compile(pattern).search, texts.tolist()), bool, len(texts))
    if numbers is None:
        # Trimming takes as long as searching, and matters only at a cell's ends.
        series = texts.series if {"^", "$"} & set(pattern) else texts.fetch(texts.rows)
        return series.str.contains(pattern).fill_null(False).to_numpy()
    found, others = np.isfinite(texts.numbers) & numbers, np.isinf(texts.numbers)
    if others.any():
        found[others] = matches(texts[others], pattern)
    return found


def ends_in_per_cent(texts: Cells) -> Mask:
    """Which cells end in %, of those that may be numbers."""
    if not isinstance(texts, LongTexts):
        return matches(texts, "%$")
    found: Mask = texts.numbers == UNREAD
    if found.any():
        found[found] = matches(texts[found], "%$")
    if texts.per_cent:
        found |= texts.fetch(texts.rows).str.ends_with("%").fill_null(False).to_numpy()
    return found
