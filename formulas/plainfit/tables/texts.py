"""Cells as text: a numpy array, or for a long file a column that polars holds."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from plainfit.expression import Floats, Mask

if TYPE_CHECKING:
    import polars as pl

TEXT = np.dtypes.StringDType()
Texts = np.ndarray[Any, Any]  # of TEXT, which takes 16 bytes for a short cell
_SWAP_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True, eq=False)
class LongTexts(np.lib.mixins.NDArrayOperatorsMixin):
    """Behaves as a flat array of TEXT, but makes a Python string only of a cell that is read."""

    series: pl.Series  # null for a blank; with points and commas swapped, if `decimal` is a comma
    numbers: Floats  # finite for the plain numbers alone, such as -1.5e3
    decimal: str
    dtype = TEXT

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, int | np.integer):
            text = self.series[int(at)] or ""
            return text.translate(_SWAP_MARKS) if self.decimal == "," else text
        if not isinstance(at, slice):
            at = np.asarray(at)
            if at.dtype == bool and at.all():
                return self
            at = np.flatnonzero(at) if at.dtype == bool else at.astype(np.intp)
        return LongTexts(self.series[at], self.numbers[at], self.decimal)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Texts:
        return np.array(self.tolist(), dtype=dtype or TEXT)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*map(np.asarray, inputs), **options)

    def tolist(self) -> list[str]:
        series = self.series.fill_null("")
        if self.decimal == ",":
            series = series.str.replace_many([".", ","], [",", "."])
        return series.to_list()

    def filled(self) -> Mask:
        return self.series.is_not_null().to_numpy()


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
        return np.array([column.filled() for column in self.columns]).T


Cells = Texts | LongTexts


def matches(texts: Cells, pattern: str, *, numbers: bool | None = None) -> Mask:
    """Where `pattern` is found. `numbers` is the answer for every plain number, if there is one.

    The pattern must mean the same to Python and to Rust, and treat points and commas alike.
    """
    if not isinstance(texts, LongTexts):
        return np.fromiter(map(re.compile(pattern).search, texts.tolist()), bool, len(texts))
    if numbers is None:
        return texts.series.str.contains(pattern).fill_null(False).to_numpy()
    found, others = np.full(len(texts), numbers), ~np.isfinite(texts.numbers)
    found[others] = matches(texts[others], pattern)
    return found
