"""CSV that a spreadsheet can open without running any of it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TextIO

import numpy as np

from plainfit.expression import Floats
from plainfit.files import PathLike, write_whole
from plainfit.tables.table import TableColumn

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?%?|-+")
# Where the list separator is a semicolon, Excel starts a new cell after one.
_FORMULA_AFTER_BREAK = re.compile(r"(?<=[;\t\r\n])(?=[\s\"]*[=+\-@][^\s\d]|[\s\"]*=)")


def as_text(text: str) -> str:
    """`text`, with an apostrophe before anything that a spreadsheet would take for a formula."""
    text = _FORMULA_AFTER_BREAK.sub("'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def number_texts(numbers: Floats) -> list[str]:
    """Every digit, and a blank where there is no number."""
    texts = list(map(repr, numbers.tolist()))
    for position in np.flatnonzero(~np.isfinite(numbers)).tolist():
        texts[position] = ""
    return texts


def safe_texts(texts: Sequence[str]) -> list[str]:
    # A minus sign before plain digits is by far the commonest case, and needs no second look.
    if not re.search(r"[=+@＝＋－＠\t\r]|-(?![\d.]+(?:\n|$))", "\n".join(texts)):
        return list(texts)
    known = {text: as_text(text) for text in set(texts)}
    return [known[text] for text in texts]


def column_texts(column: TableColumn) -> list[str]:
    """The cells as they were, except that numbers take a decimal point and no separators."""
    texts = column.texts
    plain = column.is_numeric and column.unit_in_cells in ("", "%")
    mark = column.decimal_mark if plain else None
    if mark and re.search(r"[^-+.\deE]" if mark == "." else r"[^-+\deE]", "".join(texts)):
        written = zip(texts, number_texts(column.numbers), strict=True)
        texts = [
            number.removesuffix(".0") + "%" * text.endswith("%")
            if number and not text.isdigit()
            else text
            for text, number in written
        ]
    return safe_texts(texts)


def write_csv(stream: TextIO, headings: Sequence[str], columns: Iterable[Sequence[str]]) -> None:
    """`columns` come from `number_texts`, `safe_texts` or `column_texts`."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(as_text, headings))
    writer.writerows(zip(*columns, strict=True))


def save_csv(path: PathLike, write: Callable[[TextIO], None]) -> None:
    text = io.StringIO()
    write(text)
    # Without the byte-order mark, Excel reads a CSV file in the local code page.
    write_whole(path, text.getvalue().encode("utf-8-sig"))
