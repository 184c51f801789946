"""CSV and other delimited text, as a grid."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse, islice

from plainfit.errors import TableError
from plainfit.expression import Integers
from plainfit.limits import MAX_LINE_BYTES, check_bytes, check_size
from plainfit.options import option
from plainfit.tables.decoding import text_of
from plainfit.tables.grid import Grid, stack_rows
from plainfit.tables.layout import COMMENT_START, ROWS_SEARCHED
from plainfit.tables.numbers import looks_like_number
from plainfit.tables.options import DELIMITERS, ReadOptions
from plainfit.tables.texts import LongGrid, Texts

LONG_FILE_BYTES = 1_000_000  # a shorter file is read in less time than polars takes to load
_COMMENT = re.compile(COMMENT_START)
_CHARACTERS_SEARCHED = 500_000


def read_delimited(source: str, content: bytes, options: ReadOptions) -> Grid:
    _check_line_lengths(source, content)
    text = text_of(source, content, options.encoding)
    try:
        start = text.read(_CHARACTERS_SEARCHED)
        _check_is_a_table(source, start)
        delimiter = options.separator or _delimiter(start.removeprefix("\ufeff"))
        texts, lengths = _cells(source, content, text, delimiter)
    except UnicodeError as error:
        raise TableError(
            f"{source} is not {text.encoding} text. Name its encoding with {option('encoding')}, "
            "such as cp1250."
        ) from error
    notices: tuple[str, ...] = ()
    if not options.encoding and text.encoding == "Windows-1252" and not content.isascii():
        notices = (f"Read as Windows-1252 text. If letters look wrong, give {option('encoding')}.",)
    return Grid(
        source=source,
        texts=texts,
        delimiter=delimiter,
        lengths=lengths,
        notices=notices,
    )


def _cells(
    source: str, content: bytes, text: io.TextIOWrapper, delimiter: str
) -> tuple[Texts | LongGrid, Integers]:
    if len(content) > LONG_FILE_BYTES and delimiter.isascii():
        from plainfit.tables.long_files import split_long

        # Recoding a file that is already UTF-8 would add a tenth to the time.
        is_utf8 = codecs.lookup(text.encoding).name.startswith("utf-8") or (
            text.encoding == "ascii" and content.isascii()
        )
        utf8 = content if is_utf8 else content.decode(text.encoding).encode()
        start = len(_skipped(utf8[:20].decode(errors="ignore")).encode())
        if cells := split_long(utf8, start, delimiter):
            return cells
    check_size(source, rows=max(content.count(b"\n"), content.count(b"\r")))
    check_size(source, cells=content.count(delimiter.encode()) * (delimiter != " "))
    text.seek(0)
    skipped = _skipped(text.read(10))
    text.seek(0)
    text.read(len(skipped))
    return stack_rows(source, _records(source, text, delimiter))


def _skipped(start: str) -> str:
    """Any byte-order mark, and a first line such as sep=; without its end."""
    found = re.match(r'\ufeff?(("sep=.?"|sep=.?)(?=[\r\n]))?', start)
    return found[0] if found else ""


def _check_line_lengths(source: str, content: bytes) -> None:
    """A line is split into fields all at once, so an endless one would take all the memory."""
    for start in range(0, len(content) - MAX_LINE_BYTES, MAX_LINE_BYTES):
        if all(content.find(end, start, start + MAX_LINE_BYTES) < 0 for end in (b"\n", b"\r")):
            check_bytes(f"One line of {source}", len(content) - start, MAX_LINE_BYTES)


def _check_is_a_table(source: str, start: str) -> None:
    start = start.lstrip("\ufeff \r\n")
    if re.match(r'"GROUP",|"\*\*', start):
        raise TableError(f"{source} is an AGS file, which only `plainfit borehole` reads.")
    if re.match(r'<(\?xml|!doctype|html|table)|[\[{]\s*["{\[]|%PDF', start, re.IGNORECASE):
        raise TableError(f"{source} is not a table of rows and columns. Save it as CSV or .xlsx.")


def _delimiter(start: str) -> str:
    """The one that cuts the most lines into the same number of fields, the headings among them."""
    if stated := re.match(r'"?sep=(.)"?\s*[\r\n]', start):
        return stated[1]
    # Quoted text says nothing about the delimiter, and may hold line breaks.
    unquoted = re.sub(r'"(?<![^\s,;|]")[^"]*(?:""[^"]*)*"', "q", start)
    lines = list(filter(str.strip, unquoted.splitlines()))
    if len(lines) > ROWS_SEARCHED:
        # Comments, or a logger's settings, may fill all the first lines.
        first = islice(filterfalse(_COMMENT.match, lines), ROWS_SEARCHED // 2)
        lines = [*first, *filterfalse(_COMMENT.match, lines[-ROWS_SEARCHED:])]

    def score(delimiter: str) -> float:
        rows = [line.split(delimiter.strip(" ") or None) for line in lines]
        counts = Counter(len(row) for row in rows if len(row) > 1)
        if not counts:
            return 0
        width, count = counts.most_common(1)[0]
        if delimiter == " ":
            numeric = sum(sum(map(looks_like_number, row)) > 1 for row in rows)
            return 0.5 if 2 * numeric >= len(rows) else 0
        # With decimal commas, a comma cuts the lines of numbers evenly but not the headings.
        has_headings = any(len(r) == width and not re.search(r"\d$", r[0]) for r in rows)
        return max(count, sum(counts.values()) * (delimiter != ",")) + has_headings / 2

    best = max((mark for mark in DELIMITERS.values() if mark != " "), key=score)
    return best if score(best) else " " if score(" ") else ","


def _records(source: str, text: io.TextIOWrapper, delimiter: str) -> Iterator[list[str]]:
    lines = (line.strip(" \t\r\n") + "\n" for line in text) if delimiter == " " else text
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    finished = 0
    try:
        for record in reader:
            yield record
            finished = reader.line_num
    except csv.Error as error:
        cause = "a quotation mark that is not closed, or is followed by more text"
        if "field limit" in str(error):
            cause = f"a cell of more than {csv.field_size_limit():,} characters, or an open quote"
        raise TableError(f"Line {finished + 1} of {source} has {cause}.") from error
