"""A long delimited file read by polars, wherever that gives the cells that `csv` would.

Columns of plain numbers are parsed straight from the bytes. Their text is kept only for the first
and last rows, and for rows in which a cell fails; the rest is split if anybody asks for it.
"""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from plainfit.expression import Floats, Integers
from plainfit.limits import MAX_CELLS, MAX_COLUMNS
from plainfit.tables.numbers import NEVER_A_NUMBER
from plainfit.tables.records import Codes, blocks, find_records
from plainfit.tables.texts import SWAP_MARKS, UNREAD, LongGrid, LongTexts

_STRIPPED_BY_NUMPY_ALONE = b"\x00\x1c\x1d\x1e\x1f"
_SPACE, _NEWLINE, _RETURN = b" \n\r"
_ROWS_SAMPLED, _ROWS_AT_EACH_END = 200, 750
_CLEAN = 0.98  # the least share of plain numbers in a column that is parsed as numbers
_MOST_KEPT = 0.05  # of the rows: past that, it is quicker to split them all


@dataclass(frozen=True, eq=False)
class _Lines:
    """Records that polars can read, after a line of headings if `starts` does not begin at 0."""

    content: bytes
    starts: Integers  # and the end of the last
    delimiter: str
    width: int

    def read(self, numeric: Mapping[int, type[pl.DataType]]) -> list[pl.Series]:
        """Each column, as text unless it is `numeric`. A cell that fails is null."""
        return pl.read_csv(
            self.content,
            separator=self.delimiter,
            has_header=bool(self.starts[0]),
            schema={str(n): numeric.get(n, pl.String) for n in range(self.width)},
            ignore_errors=bool(numeric),
            raise_if_empty=False,  # to see whether the bytes are empty, polars would copy them
        ).get_columns()

    @cached_property
    def texts(self) -> list[pl.Series]:
        return self.read({})

    def part(self, rows: Integers) -> "_Lines":
        ends = zip(self.starts[rows].tolist(), self.starts[rows + 1].tolist(), strict=True)
        lines = [_headings(self.delimiter, self.width), *(self.content[a:b] for a, b in ends)]
        return _Lines(b"".join(lines), np.cumsum(list(map(len, lines))), self.delimiter, self.width)


def _headings(delimiter: str, width: int) -> bytes:
    return delimiter.join(f'"{n}"' for n in range(width)).encode() + b"\n"


def split_long(content: bytes, start: int, delimiter: str) -> tuple[LongGrid, Integers] | None:
    """The trimmed cells from `start` on, and each record's length; None unless it is RFC 4180.

    Whatever is not UTF-8, or is past a limit, is also left to the careful reader, to refuse.
    """
    unusual = _STRIPPED_BY_NUMPY_ALONE + b'\t"' * (delimiter == " ")
    if any(code in content for code in unusual):
        return None
    if delimiter == " ":
        content, start = _single_spaced(np.frombuffer(content, np.uint8, offset=start)), 0
    codes = np.frombuffer(content, np.uint8, offset=start)
    if not len(codes) or not (records := find_records(codes, ord(delimiter))):
        return None
    starts, lengths = np.append(0, records[0] + 1), records[1]
    width = int(lengths.max())
    too_long = np.diff(starts).max() > csv.field_size_limit()
    if too_long or width > MAX_COLUMNS or width * len(lengths) > MAX_CELLS:
        return None
    decimal = _likely_decimal(content, delimiter)
    delimiter = delimiter.translate(SWAP_MARKS) if decimal == "," else delimiter
    # polars takes the width from the first line, and may drop a last line that has no end.
    is_ready = content[:1].isalnum() and content.endswith(b"\n") and lengths[0] == width
    if start or decimal == "," or not is_ready:
        headings = _headings(delimiter, width)
        content, starts = _rewritten(headings, codes, decimal), starts + len(headings)
    try:
        return LongGrid(_columns(_Lines(content, starts, delimiter, width), decimal)), lengths
    except pl.exceptions.ComputeError:  # a byte that is not UTF-8
        return None


def _single_spaced(codes: Codes) -> bytes:
    """With one space between the fields, and none at either end of a line."""
    following = np.append(codes[1:], np.uint8(_NEWLINE))
    pieces = []
    for own, after in zip(blocks(codes), blocks(following), strict=True):
        ends_field = (after == _SPACE) | (after == _NEWLINE) | (after == _RETURN)
        pieces.append(own.compress((own != _SPACE) | ~ends_field).data)
    return b"".join(pieces).removeprefix(b" ").replace(b"\n ", b"\n")


def _likely_decimal(content: bytes, delimiter: str) -> str:
    """Only a guess at which cells polars is to take for numbers. The evidence decides later."""
    sample = content[len(content) // 2 : len(content) // 2 + 10_000]
    # Where commas also part the fields, a decimal comma is within quotes.
    with_comma = rb'"-?\d+,\d+%?"' if delimiter == "," else rb"\d,\d+(?![\d.,])"
    with_point = rb"(?<![\d.])\d+\.\d+(?![\d.,])"  # and not a date
    commas, points = (len(re.findall(mark, sample)) for mark in (with_comma, with_point))
    return "," if commas > points else "."


def _rewritten(headings: bytes, codes: Codes, decimal: str) -> bytes:
    """Under `headings`, with a last line feed, and with points and commas swapped if need be."""
    content = io.BytesIO()
    content.write(headings)
    for block in blocks(codes):
        # The two marks differ in one bit.
        swapped = block ^ (block | 2 == ord(".")) * np.uint8(2) if decimal == "," else block
        content.write(swapped.data)
    content.write(b"\n" * (int(codes[-1]) != _NEWLINE))
    return content.getvalue()


def _sample(lines: _Lines) -> list[pl.Series]:
    # A step that is regular could always miss a blank in every tenth row.
    places = np.arange(1, _ROWS_SAMPLED + 1) * 0.618034 % 1 * (len(lines.starts) - 1)
    return [texts.str.strip_chars_start(" ") for texts in lines.part(places.astype(np.intp)).texts]


class _Texts:
    """A file's cells as text. Of the columns not in `whole`, only the rows `needed` are split."""

    def __init__(self, lines: _Lines, whole: dict[int, pl.Series], needed: list[Integers]) -> None:
        self.lines, self.whole = lines, whole
        self.is_kept = np.zeros(len(lines.starts) - 1, dtype=bool)
        self.is_kept[:_ROWS_AT_EACH_END] = self.is_kept[-_ROWS_AT_EACH_END:] = True
        for rows in needed:
            self.is_kept[rows] = True
        self.kept = np.flatnonzero(self.is_kept)
        is_few = len(self.kept) <= _MOST_KEPT * len(self.is_kept)
        self.part = lines.part(self.kept) if is_few else None

    def fetch(self, column: int, rows: Integers) -> pl.Series:
        if column in self.whole:
            return _taken(self.whole[column], rows)
        if self.part and self.is_kept[rows].all():
            return _taken(self.part.texts[column], np.searchsorted(self.kept, rows))
        return _taken(self.lines.texts[column], rows)


def _columns(lines: _Lines, decimal: str) -> list[LongTexts]:
    rows, sample = np.arange(len(lines.starts) - 1), _sample(lines)
    numeric = {
        n: kind
        for kind in (pl.Float64, pl.UInt32)  # the second is quicker, where it will do
        for n, texts in enumerate(sample)
        if texts.cast(kind, strict=False).count() >= _CLEAN * len(texts)
    }
    columns = lines.read(numeric)
    whole = {n: column for n, column in enumerate(columns) if n not in numeric}
    per_cent = {n for n in whole if sample[n].str.ends_with("%").any()}
    parsed = [_cast(c.str.strip_suffix("%") if n in per_cent else c) for n, c in enumerate(columns)]
    failed = [np.flatnonzero(~np.isfinite(numbers)) for numbers in parsed]
    texts = _Texts(lines, whole, [failed[n] for n in numeric])
    for n, numbers in enumerate(parsed):
        numbers[failed[n]] = _second_look(texts.fetch(n, failed[n]))
    return [
        LongTexts(partial(texts.fetch, n), rows, numbers, decimal, n in per_cent)
        for n, numbers in enumerate(parsed)
    ]


def _taken(texts: pl.Series, rows: Integers) -> pl.Series:
    is_run = len(rows) and (np.diff(rows) == 1).all()
    return texts.slice(int(rows[0]), len(rows)) if is_run else texts.gather(rows)


def _cast(column: pl.Series) -> Floats:
    """Piece by piece, as polars would copy the whole column twice."""
    pieces = (piece.cast(pl.Float64, strict=False).to_numpy() for piece in column.get_chunks())
    return np.concatenate([[], *pieces])


def _second_look(texts: pl.Series) -> Floats:
    """`LongTexts.numbers` for cells that are not plain numbers as they stand."""
    numbers = np.where(texts.is_null().to_numpy(), np.nan, np.inf)
    # Most begin with a letter, which a comparison finds far sooner than a pattern.
    left = (~texts.is_between(pl.lit("A"), pl.lit("~"))).arg_true().to_numpy()
    left = left[~_taken(texts, left).str.contains(NEVER_A_NUMBER).to_numpy()]
    texts = _taken(texts, left).str.strip_chars()
    trimmed = _cast(texts)
    is_blank = (texts == "").to_numpy()
    numbers[left] = np.select([np.isfinite(trimmed), is_blank], [trimmed, np.nan], UNREAD)
    return numbers
