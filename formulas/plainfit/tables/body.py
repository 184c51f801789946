"""Which of the rows under the headings are data. Every other is named in a notice."""

import re

import numpy as np

from plainfit.errors import TableError, listed
from plainfit.expression import Integers, Mask
from plainfit.expression.names import heading_key
from plainfit.options import option
from plainfit.tables.grid import Grid
from plainfit.tables.numbers import looks_like_number, stands_for_number
from plainfit.tables.texts import matches

_SUBTOTAL = r"(grand |sub-? ?)?totals?|mean|average|avg"
_SUMMARY = re.compile(
    rf"({_SUBTOTAL}|sum|median|min(imum)?|max(imum)?|count|s\.?d|cov|std|summe|gesamt|mittelwert"
    r"|moyenne|st(an)?d?(ard)?\.? ?dev(iation)?)[:. ]*",
    re.IGNORECASE,
)
_AMONG_DATA = re.compile(rf"(\S+ )?({_SUBTOTAL})( \S+)?:?", re.IGNORECASE)
_PROSE = re.compile(r"^([*†(`#]|(notes?|source|end)\b)|:(\s|$)|(\S+\s+){4}", re.IGNORECASE)
_COMMENT = re.compile(r"(#|//)(\s.*)?|[-=_ ]{3,}", re.DOTALL)
_LONGEST_FOOTER = 200


def _is_word(text: str) -> bool:
    return bool(text) and not looks_like_number(text) and not stands_for_number(text)


def listed_rows(rows: list[int]) -> str:
    return f"row{'s' * (len(rows) > 1)} {listed([row + 1 for row in rows], 8)}"


def data_rows(
    grid: Grid, body: Integers, header: list[int], numeric: list[int], notices: list[str]
) -> Integers:
    """`body` without repeated headings, comments, totals, footnotes and any later table."""
    if not numeric or not len(body):
        return body
    known = [list(map(heading_key, grid.texts[row].tolist())) for row in header]
    dropped: dict[str, list[int]] = {"repeated headings": [], "notes": [], "totals": []}
    for row in _without_numbers(grid, body, numeric):
        cells = grid.texts[row].tolist()
        if list(map(heading_key, cells)) in known:
            dropped["repeated headings"].append(row)
        elif _COMMENT.fullmatch(cells[0]):
            dropped["notes"].append(row)
        elif _starts_a_table(grid, row, body, numeric):
            start = f"Another table starts in row {row + 1} and is left out."
            notices.append(f"{start} {option('header_row', row + 1)} reads it.")
            body = body[body < row]
            break
    dropped["totals"] += _subtotals(grid, body, int(np.argmax(grid.filled[header[0]])))
    body = body[~np.isin(body, [row for rows in dropped.values() for row in rows])]
    end = len(body)
    while end > max(1, len(body) - _LONGEST_FOOTER) and (
        kind := _footer(grid, body[:end], numeric)
    ):
        end -= 1
        dropped[kind].append(int(body[end]))
    notices += [
        f"Left out as {kind}: {listed_rows(sorted(r))}." for kind, r in dropped.items() if r
    ]
    return body[:end]


def _has_numbers(grid: Grid, rows: Integers, numeric: list[int]) -> Mask:
    cells = zip(*(grid.texts[rows, column].tolist() for column in numeric), strict=True)
    return np.array([any(map(looks_like_number, row)) for row in cells], dtype=bool)


def _without_numbers(grid: Grid, rows: Integers, numeric: list[int]) -> list[int]:
    for column in numeric:
        rows = rows[~matches(grid.texts[rows, column], "^[-+.,]{0,2}[0-9]", numbers=True)]
        if not len(rows):
            return []
    return list(map(int, rows[~_has_numbers(grid, rows, numeric)]))


def _subtotals(grid: Grid, body: Integers, first_column: int) -> list[int]:
    """Rows that sum up others. A kind of test called Total fills more rows, or adjacent ones."""
    labels = grid.texts[:, first_column]
    worded = body[matches(labels, "(?i)total|mean|av(g|erage)", numbers=False)[body]]
    named = zip(worded.tolist(), labels[worded].tolist(), strict=True)
    rows = [row for row, text in named if _AMONG_DATA.fullmatch(text)]
    if 3 * len(rows) > len(body) or 1 in np.diff(rows) or body[0] in rows:
        rows = []
    return sorted({*rows, *body[np.isin(body, list(grid.totals))].tolist()})


def _starts_a_table(grid: Grid, row: int, body: Integers, numeric: list[int]) -> bool:
    """Different words over the columns of numbers, with numbers under them again."""
    words = [text for text in grid.texts[row, numeric].tolist() if text]
    if len(set(words)) < max(2, len(words)) or not all(map(_is_word, words)):
        return False
    below = body[np.searchsorted(body, row) + 1 :][:2]
    set_apart = (grid.texts[row - 1] != "").sum() <= 1
    return bool(set_apart) and any(map(looks_like_number, grid.texts[below].ravel().tolist()))


def _footer(grid: Grid, body: Integers, numeric: list[int]) -> str | None:
    """What the last row of `body` is, if it is not data."""
    row = int(body[-1])
    position = int(np.argmax(grid.texts[row] != ""))
    cells = [text for text in grid.texts[row].tolist() if text]
    if not _is_word(cells[0]):
        return None
    last = body[-_LONGEST_FOOTER:]
    has_numbers = _has_numbers(grid, last, numeric)
    data = last[:-1][has_numbers[:-1]].tolist()
    shapes = {re.sub(r"\d+", "0", text) for text in grid.texts[data, position].tolist()}
    if re.sub(r"\d+", "0", cells[0]) in shapes:
        return None
    if _SUMMARY.fullmatch(cells[0]):
        return "totals"
    sparse = len(cells) == 1 or 2 * len(cells) <= (grid.texts[body[0]] != "").sum()
    if has_numbers[-1]:
        return "notes" if sparse and cells[0].endswith(":") else None
    last_data = data[-1] if data else row
    set_apart = row - last_data > (body > last_data).sum()
    is_note = _PROSE.search(cells[0]) or (sparse and set_apart)
    return "notes" if is_note and not any(map(stands_for_number, cells)) else None


def check_lengths(grid: Grid, header: int, body: Integers, notices: list[str]) -> None:
    """A line with too many fields has shifted its values into the wrong columns."""
    if grid.lengths is None or grid.lengths[header:].min() == grid.lengths.max():
        return
    filled = grid.filled
    lengths, expected = grid.lengths[body], int(grid.lengths[header])
    wrong = np.asarray(filled[:, expected:].any(axis=1))[body]
    if grid.delimiter == " ":
        wrong |= lengths != expected
    elif 2 * (lengths == expected).sum() > len(body):
        # One line longer than the rest has shifted too, though it may end in a blank remark.
        last = filled[:, min(expected, filled.shape[1]) - 1][body]
        wrong |= (lengths > expected) & last & (last.mean() < 0.5)
    if wrong.any():
        row = int(body[np.argmax(wrong)])
        raise TableError(
            f"Row {row + 1} of {grid.source} has {grid.lengths[row]} fields, but the headings in "
            f"row {header + 1} have {expected}. Put quotes round a value that holds the "
            f"delimiter, or give {option('delimiter')} or {option('header_row')}."
        )
    if short := body[lengths <= np.flatnonzero(filled[header])[-1]].tolist():
        notices.append(f"Fewer fields than headings, so the last are blank: {listed_rows(short)}.")
