"""Comparing formulas, and tables by their checksums, whichever program last saved them."""

import hashlib
import io
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import merge
from itertools import groupby, product, takewhile
from typing import NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol

from plainfit.expression import format_number
from plainfit.expression.parse import NUMBER
from plainfit.notation.excel.tokens import FILE_PREFIX, TOKEN, is_operand

_REFERENCE = re.compile(r"(?:(.+)!)?(\$?[A-Z]{1,3})(\$?[0-9]+)(?::(\$?[A-Z]{1,3})(\$?[0-9]+))?")
_SAME_CELL_TWICE = re.compile(r"(?<![\w$])(\$?[A-Z]+\$?[0-9]+):\1(?![0-9])")
# LibreOffice saves a small number in a formula to 20 decimals, which can be under 15 digits.
_HALF_LAST_PLACE, _SMALLEST_IN_DECIMALS = 0.51e-20, 1e-15
_CONTEXT = 4  # tokens on each side of a difference
_LONGEST_EXCERPT = 120
# Programs save 15, 16 or 17 digits, which differ by up to 45 in the last bits of a number.
_DROPPED_BITS, _JITTER = 16, 128
_BLANKS = re.compile(r"(?:_x[0-9A-F]{4}_|[\s\x00-\x1f\ufffe\uffff])+")
_LONGEST_TEXT = 30_000

Place = tuple[int, int]


def _references(text: str) -> Iterator[re.Match[str]]:
    operands = filter(is_operand, TOKEN.finditer(text))
    return filter(None, (_REFERENCE.fullmatch(text, *token.span()) for token in operands))


class FilledDown:
    """A formula as it reads when copied to other rows of its column."""

    def __init__(self, text: str, row: int) -> None:
        self.offsets: dict[int, int] = {}  # from the row, to a place in the pattern
        pieces, start = [], 0
        text = text.replace("{", "{{").replace("}", "}}")
        for found, end in product(_references(text), (3, 5)):
            if found[end] and not found[end].startswith("$"):
                place = self.offsets.setdefault(int(found[end]) - row, len(self.offsets))
                pieces += [text[start : found.start(end)], f"{{{place}}}"]
                start = found.end(end)
        self.pattern = "".join([*pieces, text[start:]])

    def at(self, row: int) -> str:
        return self.pattern.format(*[str(row + offset) for offset in self.offsets])

    def down(self, rows: range) -> Iterable[str]:
        """`at` for each of many rows, in half the time."""
        numbers = (map(str, range(rows.start + n, rows.stop + n)) for n in self.offsets)
        return map(self.pattern.format, *numbers, rows)


def areas_read(text: str, rows: int) -> Iterator[tuple[str, int, int, int, int]]:
    """Sheet ("" for its own), top, left, bottom and right, from 0, if filled down so many rows."""
    for found in _references(text):
        sheet, left, top, right, bottom = found.groups("")
        first_row, first_column = xl_cell_to_rowcol(left + top)
        last_row, last_column = xl_cell_to_rowcol(right + bottom or left + top)
        last_row += 0 if (bottom or top).startswith("$") else rows - 1
        yield sheet.strip("'").replace("''", "'"), first_row, first_column, last_row, last_column


def _meaning(token: str) -> str | float:
    if token.startswith('"'):
        return token
    if re.fullmatch(NUMBER, token):
        return float(format_number(float(token)))
    return token.replace("'", "").upper()


def _tokens(formula: str) -> list[str]:
    """LibreOffice writes TRUE as TRUE(), and A1:A1 as A1."""
    tokens = [found[0] for found in TOKEN.finditer(_SAME_CELL_TWICE.sub(r"\1", formula))]
    kept: list[str] = []
    for token in tokens:
        kept.append(token if token.startswith('"') else FILE_PREFIX.sub("", token))
        if kept[-2:] == ["(", ")"] and kept[-3:][0].upper() in ("TRUE", "FALSE"):
            del kept[-2:]
    return kept


def difference(expected: str, found: str) -> tuple[str, str] | None:
    """The part of each formula where they differ; None if only their spelling does."""
    if expected == found:
        return None
    sides = [_tokens(expected), _tokens(found)]
    meanings = [list(map(_meaning, tokens)) for tokens in sides]
    before = _shared(*meanings)
    if before == len(meanings[0]) == len(meanings[1]):
        return None
    after = _shared(*(tokens[before:][::-1] for tokens in meanings))
    first, second = (_excerpt(tokens, before, after) for tokens in sides)
    return first, second


def _agree(first: str | float, second: str | float) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    is_rounded = abs(first - second) <= _HALF_LAST_PLACE and second >= _SMALLEST_IN_DECIMALS
    return first == second or is_rounded


def _shared(first: list[str | float], second: list[str | float]) -> int:
    return sum(takewhile(bool, map(_agree, first, second)))


def _excerpt(tokens: list[str], before: int, after: int) -> str:
    whole = "=" + "".join(tokens)
    if len(whole) <= _LONGEST_EXCERPT / 2:
        return whole
    start, end = max(0, before - _CONTEXT), len(tokens) - max(0, after - _CONTEXT)
    part = "".join(tokens[start:end])
    is_cut = end < len(tokens) or len(part) > _LONGEST_EXCERPT
    return f"{'…' if start else '='}{part[:_LONGEST_EXCERPT]}{'…' * is_cut}"


def shown(formula: str) -> str:
    """The start of a formula, for a message."""
    return _excerpt(_tokens(formula), 0, 0)


class Seal(NamedTuple):
    """Checksums. A column's proves a change; a row's, too short to give it away, says where."""

    rows: list[int]
    columns: list[str]


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def plain_text(text: str) -> str:
    """Without the spacing and control characters that programs save differently."""
    return _BLANKS.sub(" ", text[:_LONGEST_TEXT]).strip()


def _bits(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number + 0.0), "little")


def is_on_edge(value: object) -> bool:
    """Whether saving could tip this number into rounding the other way."""
    half = 1 << (_DROPPED_BITS - 1)
    return isinstance(value, float) and abs(_bits(value) % (2 * half) - half) <= _JITTER


def _key(value: object, on_edge: bool) -> str:
    if isinstance(value, float):
        return str((_bits(value) + (0 if on_edge else 1 << (_DROPPED_BITS - 1))) >> _DROPPED_BITS)
    return f"'{plain_text(value)}" if isinstance(value, str) else str(value or "'")


def line_of(value: object, on_edge: bool = False) -> str:
    """What a cell adds to the text of its row and of its column."""
    return _key(value, on_edge) + "\n"


def row_checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) & 0xFFFF


def seal_of(
    values: Mapping[Place, object],
    on_edge: Collection[Place],
    more: Iterable[tuple[Place, object]] = (),
) -> Seal:
    """The checksums of the rows and of the columns, each in ascending order, as `more` must be."""
    rows, columns = list[int](), defaultdict[int, io.StringIO](io.StringIO)
    for _, cells in groupby(merge(sorted(values.items()), more), key=lambda cell: cell[0][0]):
        lines = {place[1]: line_of(value, place in on_edge) for place, value in cells}
        rows.append(row_checksum("".join(lines.values())))
        for column, line in lines.items():
            columns[column].write(line)
    return Seal(rows, [checksum(columns[column].getvalue()) for column in sorted(columns)])
