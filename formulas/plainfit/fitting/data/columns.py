"""Which columns of a table are a fit's inputs, and which is its group."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.model.binder import category_key
from plainfit.model.consistency import MAX_INPUTS
from plainfit.options import option
from plainfit.tables import Table, TableColumn
from plainfit.tables.numbers import is_error

_NUMBER_WORD = r"(id|no|nr|num|number|#|index|ref|code)"
_IDENTIFIER = re.compile(
    rf"{_NUMBER_WORD}|unnamed: \d+|n°|s/?n|serial|obs|bh|borehole"
    rf"|(row|s|sl|sr|serial|test|sample|specimen|case|record|item|run|site|bh|borehole|hole|pile)"
    rf" ?{_NUMBER_WORD}|row|test|sample|specimen|case|record|item|run|.* id"
)
_COUNTED_QUANTITY = re.compile(
    r"depth|elev|level|height|length|dist|time|day|month|year|\bage\b|cycle|stor(e?y|ies)|floors"
    r"|passes|number of|^[xyzthdl]\d?$"
)
_NO_CATEGORY = re.compile(r"n/?a|n\.a\.|nan|null|[-–—?]*|-9999", re.IGNORECASE)
_GROUP = re.compile(
    r"(bore ?hole|boring|bh|hole|loca|sounding|site|location|project|study|reference|source"
    rf"|earthquake|event|group) ?({_NUMBER_WORD}|name)?"
)
_LARGEST_GROUP = 0.9  # of the rows
_FEWEST_OUTSIDE_GROUP, _ENOUGH_GROUPS = 8, 4
# Between inches, feet, psi, psf, tsf, pcf, pounds, weights, degrees, days and SI, but for tens.
_UNIT_FACTORS = np.log10([1, 2.54, 3.048, 6.895, 4.788, 9.576, 1.571, 4.448, 9.807, 1.745, 8.64])


def named_columns(table: Table, names: Sequence[str]) -> list[TableColumn]:
    """A list that was cut at its commas is joined again where a heading has one: "Depth, m"."""
    columns, start = [], 0
    pieces = [piece for name in names for piece in name.split(",") if piece.strip()]
    while start < len(pieces):
        ends = range(min(start + 4, len(pieces)), start + 1, -1)
        joined = ((end, table.find(",".join(pieces[start:end]))) for end in ends)
        whole = next(((end, c) for end, c in joined if c and "," in c.heading), None)
        start, column = whole or (start + 1, table.column(pieces[start].strip()))
        columns.append(column)
    return columns


def names_nothing(text: str) -> bool:
    """Whether a cell names no category. None and NP may well name one."""
    return bool(_NO_CATEGORY.fullmatch(text) or is_error(text))


def _words(column: TableColumn) -> str:
    return " ".join(re.sub(r"[_.]", " ", column.label).lower().split())


def default_group(table: Table, taken: Sequence[TableColumn | None]) -> TableColumn | None:
    """Of the columns headed as families of rows, the coarsest that has enough families."""
    counts = {}
    for column in table.columns:
        if column in taken or column.unit or not _GROUP.fullmatch(_words(column)):
            continue
        sizes = Counter(map(category_key, column.texts))
        largest, blank = max(sizes.values()), sizes.pop("", 0)
        measured = column.is_numeric and any(re.fullmatch(r"-?\d*[.,]0*[1-9]\d*", s) for s in sizes)
        room = min(_LARGEST_GROUP * len(table), len(table) - _FEWEST_OUTSIDE_GROUP)
        if not measured and 1 < largest <= room and 2 * blank <= len(table):
            counts[column] = len(sizes)
    return min(counts, key=lambda c: (counts[c] < _ENOUGH_GROUPS, counts[c]), default=None)


def _restates(column: TableColumn, target: TableColumn) -> bool:
    """Whether it is the target in another unit or on another scale. An exact law is not."""
    both = np.isfinite(column.numbers) & np.isfinite(target.numbers)
    x, y = column.numbers[both], target.numbers[both]
    if len(x) < 5 or not (np.ptp(x) and np.ptp(y)):
        return False
    x_words, y_words = (set(re.findall(r"[^\W_]+", c.label.lower())) for c in (column, target))
    alike = bool(x_words <= y_words or y_words <= x_words)
    with np.errstate(all="ignore"):
        pairs = [(x, y), (np.log10(x), y), (x, np.log10(y))]
        for index, (a, b) in enumerate(pairs):
            if not abs(np.corrcoef(a, b)[0, 1]) > (0.999 if alike else 0.99999):
                continue
            slope = np.log10(np.abs(b).sum() / np.abs(a).sum())
            factors = np.log10([1, np.log(10)]) if index else _UNIT_FACTORS
            misses = (np.concatenate([slope - factors, slope + factors]) + 0.5) % 1 - 0.5
            if alike or np.abs(misses).min() < 3e-4:
                return True
    return False


def _is_identifier(column: TableColumn) -> bool:
    """Row numbers and the like. A depth may run 1, 2, 3 too, so the heading has a say."""
    label = _words(column)
    if column.unit or _COUNTED_QUANTITY.search(label):
        return False
    if _IDENTIFIER.fullmatch(label) and column.decimal_mark is None:
        return True
    known = np.flatnonzero(np.isfinite(column.numbers))
    numbers = column.numbers[known]
    if (numbers != np.round(numbers)).any():
        return False
    counts = len(known) >= 5 and numbers[0] in (0, 1) and (np.diff(numbers) == np.diff(known)).all()
    return bool(counts or _IDENTIFIER.fullmatch(label))


def default_inputs(
    table: Table, target: TableColumn, taken: Sequence[TableColumn | None], notices: list[str]
) -> list[TableColumn]:
    chosen, passed_over = [], []
    for column in (column for column in table.columns if column not in (target, *taken)):
        if not column.is_numeric:
            _check_not_unreadable(column)
            passed_over += [f"{column.heading} (text)"] * any(column.texts)
        elif not column.has_heading:
            passed_over.append(f"{column.heading} (no heading)")
        elif _is_identifier(column):
            passed_over.append(f"{column.heading} (looks like a row number or an identifier)")
        elif re.search(r"(\b|_)date(\b|_)", column.heading.lower()) and not column.unit:
            passed_over.append(f"{column.heading} (dates)")
        elif column.repeats:
            raise TableError(
                f"The heading {column.repeats} is repeated in {table.source}. Rename one, or "
                f"choose with {option('inputs')}, where the columns are: "
                f"{', '.join(table.headings)}."
            )
        else:
            chosen.append(column)
    copies = [column for column in chosen if _restates(column, target)]
    for column in copies if len(copies) < len(chosen) else ():
        chosen.remove(column)
        passed_over.append(f"{column.heading} (restates {target.heading})")
    if passed_over:
        notices.append(f"Not inputs unless named in {option('inputs')}: {', '.join(passed_over)}.")
    return chosen


def _check_not_unreadable(column: TableColumn) -> None:
    """A column of nothing but errors or uncalculated formulas was meant to hold numbers."""
    texts = set(column.texts) - {""}
    if texts and all(map(is_error, texts)):
        raise TableError(
            f"{column.heading} has no usable cell. {next(p for p in column.problems() if p.text)} "
            f"To do without the column, name the others in {option('inputs')}."
        )


def check_inputs(columns: Sequence[TableColumn], target: TableColumn) -> None:
    if not columns:
        raise TableError(
            f"No column of numbers is left to predict {target.heading}. Use {option('inputs')}."
        )
    if len(columns) > MAX_INPUTS:
        raise TableError(
            f"A model takes at most {MAX_INPUTS} inputs. Choose some with {option('inputs')}."
        )
    if target in columns:
        raise OptionError(f"{target.heading} is the target, so it cannot be an input too.")
    if twice := [column for column in columns if columns.count(column) > 1]:
        raise OptionError(f"{option('inputs')} names {twice[0].heading} twice.")
