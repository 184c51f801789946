"""A sheet's cells as text, before anything is known about the table among them."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from plainfit.expression import Integers, Mask
from plainfit.limits import check_size
from plainfit.tables.texts import TEXT, LongGrid, Texts

_ROWS_AT_ONCE = 512


@dataclass(frozen=True, kw_only=True, eq=False)
class Grid:
    """Position 0, 0 is the cell A1."""

    source: str
    texts: Texts | LongGrid
    stored: Mask | None = None  # held as numbers, and so written with a decimal point
    delimiter: str = ""
    lengths: Integers | None = None  # the fields in each line of a text file
    totals: frozenset[int] = frozenset()  # rows whose formulas sum up their own column
    hides_per_cent: bool = False  # some cell holds 0.35 and shows 35%, but which is unknown
    notices: tuple[str, ...] = ()

    @cached_property
    def filled(self) -> Mask:
        return self.texts.filled() if isinstance(self.texts, LongGrid) else self.texts != ""


def column_letter(position: int) -> str:
    before, last = divmod(position, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def is_stored_number(value: object) -> bool:
    if type(value) is float or type(value) is int:
        return True
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def cell_text(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool() | np.bool_():
            return str(value).upper()
        case float() | np.floating():
            return "" if math.isnan(value) else str(value).removesuffix(".0")
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00").replace("NaT", "")
    return str(value).replace("<NA>", "")


def stack_rows(source: str, rows: Iterable[list[str]]) -> tuple[Texts, Integers]:
    """Ragged rows as one array of trimmed text, and the length that each row had."""
    blocks: list[Texts] = []
    lengths: list[int] = []
    width, remaining = 0, iter(rows)
    while block := list(islice(remaining, _ROWS_AT_ONCE)):
        sizes = list(map(len, block))
        lengths += sizes
        # A spreadsheet pads each line out to its furthest formatted cell.
        used = max(sizes)
        if not any(row[-1] for row in block if len(row) == used and row):
            used = max(map(_used_length, block))
        width = max(width, used)
        check_size(source, rows=len(lengths), columns=width)
        if min(sizes) != used or max(sizes) != used:
            block = [row[:used] + [""] * (used - len(row)) for row in block]
        blocks.append(np.strings.strip(np.array(block, dtype=TEXT)))
    texts = np.zeros((len(lengths), width), dtype=TEXT)
    for index in reversed(range(len(blocks))):
        part = blocks.pop()
        texts[index * _ROWS_AT_ONCE :][: len(part), : part.shape[1]] = part
    return texts, np.array(lengths, dtype=np.intp)


def _used_length(row: Sequence[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def grid_of_values(source: str, rows: Iterable[Sequence[Any]]) -> Grid:
    """Rows of Python values, as a workbook or xlwings gives them."""
    flags = bytearray()

    def as_text(row: Sequence[Any]) -> list[str]:
        flags.extend(map(is_stored_number, row))
        check_size(source, cells=len(flags))
        return list(map(cell_text, row))

    texts, lengths = stack_rows(source, map(as_text, rows))
    stored = np.zeros(texts.shape, dtype=bool)
    starts, flat = np.cumsum(lengths) - lengths, np.frombuffer(flags, dtype=bool)
    for column in range(texts.shape[1]):
        reached = lengths > column
        stored[reached, column] = flat[starts[reached] + column]
    return Grid(source=source, texts=texts, stored=stored)
