"""Where the records of a long delimited file end, and how many fields each has.

Each kind of mark is held as one bit for each byte, 64 to a word, as in Langdale and Lemire (2019),
"Parsing gigabytes of JSON per second". That takes a tenth of the time of parsing the file.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from plainfit.expression import Integers
from plainfit.limits import MAX_ROWS

Codes = NDArray[np.uint8]
_Bits = NDArray[np.uint64]
_QUOTE, _NEWLINE, _RETURN = b'"\n\r'
_BLOCK = 2**18  # bytes, which stay in the processor's cache


def blocks(codes: Codes) -> Iterator[Codes]:
    return (codes[start : start + _BLOCK] for start in range(0, len(codes), _BLOCK))


def find_records(codes: Codes, delimiter: int) -> tuple[Integers, Integers] | None:
    """The position of each record's line feed, and its number of fields.

    None for too many lines, or for text that is not RFC 4180, such as that of a 4" tube, about
    which parsers disagree.
    """
    delimiters, quotes, newlines, returns = _bits(codes, (delimiter, _QUOTE, _NEWLINE, _RETURN))
    if np.bitwise_count(newlines).sum() > MAX_ROWS or (_next(returns) & ~newlines).any():
        return None
    lines = [np.flatnonzero(part == _NEWLINE) + n * _BLOCK for n, part in enumerate(blocks(codes))]
    ends = np.concatenate([*lines, np.flatnonzero(codes[-1:] != _NEWLINE) + len(codes)])
    if quotes.any():
        inside, edges = _from_odd_to_even(quotes), delimiters | quotes | newlines | returns
        edges[len(codes) // 64] |= np.uint64(1 << len(codes) % 64)
        stray = quotes & inside & ~_next(edges, first=1) | _next(quotes & ~inside) & ~edges
        if stray.any() or inside[-1] >> 63:
            return None
        delimiters &= ~inside
        if (newlines & inside).any():
            ends = ends[_count_before(quotes, ends) % 2 == 0]
    return ends, np.diff(_count_before(delimiters, ends), prepend=0) + 1


def _bits(codes: Codes, marks: tuple[int, ...]) -> _Bits:
    """A row for each of `marks`, with room for one bit after the last byte."""
    bits = np.zeros((len(marks), len(codes) // 64 * 8 + 8), dtype=np.uint8)
    for n, part in enumerate(blocks(codes)):
        for row, mark in zip(bits[:, n * _BLOCK // 8 :], marks, strict=True):
            row[: (len(part) + 7) // 8] = np.packbits(part == mark, bitorder="little")
    return bits.view("<u8")


def _next(bits: _Bits, first: int = 0) -> _Bits:
    """The bytes that follow those marked. `first` marks the first byte too."""
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> 63
    moved[0] |= first
    return moved


def _from_odd_to_even(bits: _Bits) -> _Bits:
    """The bytes from each odd mark up to, but without, the next."""
    inside = bits.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        inside ^= inside << shift
    inside[1:] ^= -np.bitwise_xor.accumulate(inside[:-1] >> 63)
    return inside


def _count_before(bits: _Bits, positions: Integers) -> Integers:
    words, places = positions >> 6, (positions & 63).view(np.uint64)
    counts: Integers = np.cumsum(np.bitwise_count(bits), dtype=np.intp)[words]
    counts -= np.bitwise_count(bits[words] >> places)
    return counts
