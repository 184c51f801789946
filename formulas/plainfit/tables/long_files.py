"""A long delimited file split by polars, wherever that gives the cells that `csv` would."""

import csv
import re
from typing import Any

import numpy as np
import polars as pl

from plainfit.expression import Integers
from plainfit.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from plainfit.tables.texts import LongGrid, LongTexts

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'
_STRIPPED_BY_NUMPY_ALONE = b"\x00\x1c\x1d\x1e\x1f"


def split_long(content: bytes, delimiter: str) -> tuple[LongGrid, Integers] | None:
    """The trimmed cells and each record's length, or None for text that is not RFC 4180.

    Whatever is not UTF-8, or is past a limit, is also left to the careful reader, to refuse.
    """
    lengths = _record_lengths(content, ord(delimiter))
    if lengths is None or (width := int(lengths.max())) > MAX_COLUMNS:
        return None
    if width * len(lengths) > MAX_CELLS:
        return None
    # Only a guess at which cells polars is to take for numbers. Each column's own mark decides.
    middle = len(content) // 2
    sample = b"" if delimiter in ".," else content[middle : middle + 10_000]
    decimal = "," if sample.count(b",") > sample.count(b".") else "."
    if decimal == ",":
        content = content.translate(bytes.maketrans(b".,", b",."))
    # polars takes the width from the first line, and may drop a last line that has no end.
    ending = b"\n" * (not content.endswith(b"\n"))
    padded = bool(ending or lengths[0] < width or not content[:1].isalnum())
    if padded:
        headings = delimiter.join(f'"{n}"' for n in range(width)).encode()
        content = b"".join([headings, b"\n", content, ending])
    options: dict[str, Any] = {"separator": delimiter, "has_header": padded, "infer_schema": False}
    try:
        # To see whether the bytes are empty, polars would copy them.
        frame = pl.read_csv(content, raise_if_empty=False, **options)
    except pl.exceptions.ComputeError:  # a byte that is not UTF-8
        return None
    if any((series.str.len_bytes() > csv.field_size_limit()).any() for series in frame):
        return None
    return LongGrid([_column(series, decimal) for series in frame]), lengths


def _column(series: pl.Series, decimal: str) -> LongTexts:
    numbers = series.cast(pl.Float64, strict=False)
    failed = series.filter(numbers.is_null())
    if (failed.str.strip_chars().str.len_bytes() < failed.str.len_bytes().clip(1)).any():
        series = series.str.strip_chars().replace("", None)
        numbers = series.cast(pl.Float64, strict=False)
    return LongTexts(series, numbers.to_numpy(), decimal)


def _record_lengths(content: bytes, delimiter: int) -> Integers | None:
    kept = bytes([delimiter, _QUOTE, _NEWLINE, _RETURN]) + _STRIPPED_BY_NUMPY_ALONE
    marks = content.translate(None, bytes(set(range(256)) - set(kept)))
    if any(code in marks for code in _STRIPPED_BY_NUMPY_ALONE):
        return None
    codes = np.frombuffer(marks + b"\n" * (not content.endswith(b"\n")), dtype=np.uint8)
    if np.count_nonzero(codes == _NEWLINE) > MAX_ROWS or len(codes) > 4 * MAX_CELLS:
        return None
    if _RETURN in marks:
        if re.search(rb"\r(?!\n)", content):
            return None
        codes = codes[codes != _RETURN]
    if _QUOTE in marks:
        if not _quotes_enclose_fields(content, delimiter):
            return None
        quotes = codes == _QUOTE
        codes = codes[~(np.logical_xor.accumulate(quotes) | quotes)]
    return np.diff(np.flatnonzero(codes == _NEWLINE), prepend=-1)


def _quotes_enclose_fields(content: bytes, delimiter: int) -> bool:
    """Parsers disagree about any other quotation mark, such as that of a 4" tube."""
    codes = np.frombuffer(content, dtype=np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    is_edge = np.isin(np.arange(256), [delimiter, _QUOTE, _NEWLINE, _RETURN])
    opening, closing = quotes[::2], quotes[1::2]
    # At either end of the file, the mark is compared with itself.
    before, after = codes.take(opening - 1, mode="clip"), codes.take(closing + 1, mode="clip")
    return len(before) == len(after) and bool(is_edge[before].all() and is_edge[after].all())
