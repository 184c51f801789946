"""The rows and columns of a table that a fit uses, and an account of those that it does not."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import OptionError, TableError
from plainfit.expression import Floats, Integers, Mask
from plainfit.fitting.data.columns import check_inputs, default_inputs, named_columns
from plainfit.fitting.data.symbols import short_symbols
from plainfit.measures import LOG, PLAIN, Target
from plainfit.model import Input, Output
from plainfit.model.binder import argument_unit, argument_values, category_key
from plainfit.options import option
from plainfit.tables import CellProblem, Table, TableColumn
from plainfit.tables.numbers import is_error, looks_like_number, why_not_a_number
from plainfit.tables.table import describe_left_out

MAX_CATEGORIES = 50
MAX_NAME_LENGTH = 200
MIN_ROWS = 3
_COSTLY_SHARE = 0.25  # of the rows: an input that loses more may not be worth having
_NO_CATEGORY = re.compile(r"n/?a|n\.a\.|nan|null|[-–—?]*|-9999", re.IGNORECASE)
_Trend = Literal["increasing", "decreasing"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    """Finite numbers only. A category is its position, and y is in the target's own unit."""

    inputs: tuple[Input, ...]  # without ranges, which belong to the rows that a fit sees
    output: Output
    target: Target = PLAIN
    X: Floats
    y: Floats
    weights: Floats | None = None
    groups: NDArray[np.str_] | None = None
    group_label: str = ""
    row_numbers: Integers  # in the file
    table_rows: Integers  # positions in the Table
    left_out: tuple[CellProblem, ...] = ()
    notices: tuple[str, ...] = ()  # the table's, then the choice of columns and rows
    source: str = ""

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Any) -> Self:
        """These rows, given as positions or as a mask."""
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            row_numbers=self.row_numbers[rows],
            table_rows=self.table_rows[rows],
        )


def select_dataset(
    table: Table,
    *,
    target: str,
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    weights: str | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    reserved: Sequence[str] = (),
    log_target: bool = False,
) -> Dataset:
    """Choose the columns, and leave out each row in which one of them cannot be used.

    `reserved` names columns that have some other use, and so are not inputs by default.
    """
    measured = _numeric(table.column(target), "the target")
    grouping = None if group is None else table.column(group)
    weighting = None if weights is None else _numeric(table.column(weights), "the weights")
    notices = list(table.notices)
    if inputs is None:
        taken = [measured, grouping, weighting, *map(table.column, _names(reserved))]
        columns = default_inputs(table, taken, notices)
    else:
        columns = named_columns(table, _names(inputs))
    check_inputs(columns, measured)
    trends = _trends(table, columns, _names(increasing), _names(decreasing))

    problems = [p for c in columns for p in (c.problems() if c.is_numeric else _unnamed(c))]
    kind = LOG if log_target else PLAIN
    problems += _unfit(measured, np.isnan(kind.scaled(measured.numbers)), kind.unlinkable)
    problems += (
        _unfit(weighting, weighting.numbers <= 0, "is not a weight above zero") if weighting else []
    )
    problems += _unnamed(grouping) if grouping else []
    left_out = tuple(sorted(dict.fromkeys(problems), key=lambda problem: problem.row))
    rows = np.flatnonzero(~np.isin(table.row_numbers, [problem.row for problem in left_out]))
    _check_enough(table, len(rows), left_out, grouping)

    *symbols, result = short_symbols(table, [*columns, measured])
    encoded = [_encoded(column, rows) for column in columns]
    described = [
        Input(
            symbol=symbol,
            label=c.label,
            unit=argument_unit(c),
            categories=names,
            trend=trends.get(c),
        )
        for symbol, c, (_, names) in zip(symbols, columns, encoded, strict=True)
    ]
    notices += [*_per_cent_notices([*columns, measured]), *_numbers_as_text(described)]
    return Dataset(
        inputs=tuple(described),
        output=Output(symbol=result, label=measured.label, unit=argument_unit(measured)),
        target=kind,
        X=np.column_stack([values for values, _ in encoded]),
        y=argument_values(measured)[rows],
        weights=weighting.numbers[rows] if weighting else None,
        groups=spelled_alike(grouping, rows) if grouping else None,
        group_label=grouping.label if grouping else "",
        row_numbers=table.row_numbers[rows],
        table_rows=rows,
        left_out=left_out,
        notices=(*notices, *_account(table, left_out, columns)),
        source=table.source,
    )


def _names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _numeric(column: TableColumn, role: str) -> TableColumn:
    if not column.is_numeric:
        raise TableError(
            f"{column.heading} cannot be {role}: it is not a column of numbers. "
            f"{column.problems()[0]}"
        )
    return column


def _trends(
    table: Table, columns: Sequence[TableColumn], rising: Sequence[str], falling: Sequence[str]
) -> dict[TableColumn, _Trend]:
    trends: dict[TableColumn, _Trend] = {}
    stated: dict[_Trend, Sequence[str]] = {"increasing": rising, "decreasing": falling}
    for trend, names in stated.items():
        for column in named_columns(table, names):
            if column not in columns or not column.is_numeric:
                raise OptionError(
                    f"{option(trend)} names {column.heading}, which is not a numeric input."
                )
            if trends.setdefault(column, trend) != trend:
                raise OptionError(f"{column.heading} cannot be both increasing and decreasing.")
    return trends


def _unfit(column: TableColumn, wrong: Mask, reason: str) -> list[CellProblem]:
    """The cells that are not numbers, and the numbers that are `wrong`."""
    positions = np.flatnonzero(wrong & np.isfinite(column.numbers)).tolist()
    return column.problems() + [column.problem(position, reason) for position in positions]


def _unnamed(column: TableColumn) -> list[CellProblem]:
    """The cells of a text column that name no category. None and NP may well name one."""
    bad = {text for text in set(column.texts) if _NO_CATEGORY.fullmatch(text) or is_error(text)}
    return [
        column.problem(position, why_not_a_number(text if text != "-9999" else "n/a"))
        for position, text in enumerate(column.texts if bad else ())
        if text in bad
    ]


def _check_enough(
    table: Table, usable: int, left_out: Sequence[CellProblem], grouping: TableColumn | None
) -> None:
    if grouping and 2 * grouping.texts.count("") > len(table):
        raise TableError(
            f"{grouping.heading} is blank in most rows. If a blank means the same as above, "
            f"give {option('fill_down', [grouping.heading])}."
        )
    if usable < MIN_ROWS:
        lines = describe_left_out(left_out, len(table))
        opening = f"A fit needs at least {MIN_ROWS} usable rows, and {table.source} has {usable}."
        raise TableError("\n".join([opening, *lines]))


def _account(
    table: Table, left_out: Sequence[CellProblem], inputs: Sequence[TableColumn]
) -> list[str]:
    counts = Counter(problem.column for problem in left_out)
    return describe_left_out(left_out, len(table)) + [
        f"{column.heading} is unusable in {counts[column.heading]} of the {len(table)} rows. "
        f"To keep those rows, name the other inputs in {option('inputs')}."
        for column in inputs
        if counts[column.heading] > _COSTLY_SHARE * len(table) and len(inputs) > 1
    ]


def _numbers_as_text(inputs: Sequence[Input]) -> list[str]:
    return [
        f"{item.title} has more words than numbers, so each value is a category: {item.domain}."
        for item in inputs
        if any(map(looks_like_number, item.categories))
    ]


def _per_cent_notices(columns: Sequence[TableColumn]) -> list[str]:
    return [
        f"{column.heading} has per cent cells. In the equation, 35% is "
        + ("0.35, as in Excel." if column.is_per_cent_by_cells else "35, as the heading says.")
        for column in columns
        if column.has_per_cent_cells
    ]


def spelled_alike(column: TableColumn, rows: Integers) -> NDArray[np.str_]:
    """The cells, with those that differ only in case, spaces or as 1 and 1.0 spelled alike."""
    texts = [column.texts[row] for row in rows.tolist()]
    numbers = column.numbers[rows] if column.is_numeric else np.full(len(rows), np.nan)
    first: dict[str | float, str] = {}
    usual = {
        text: first.setdefault(
            number if math.isfinite(number) else category_key(text), " ".join(text.split())
        )
        for text, number in dict(zip(texts, numbers.tolist(), strict=True)).items()
    }
    if (longest := max(map(len, usual), default=0)) > MAX_NAME_LENGTH:
        raise TableError(
            f"{column.heading} has a cell of {longest} characters. The name of a category or a "
            f"group has at most {MAX_NAME_LENGTH}."
        )
    return np.array([usual[text] for text in texts])


def _encoded(column: TableColumn, rows: Integers) -> tuple[Floats, tuple[str, ...]]:
    if column.is_numeric:
        return argument_values(column)[rows], ()
    names, positions = np.unique(spelled_alike(column, rows), return_inverse=True)
    if why_not_a_number(str(names[0])) == "is a date":
        raise TableError(f"{column.heading} holds dates. Give a column of elapsed days instead.")
    if len(names) > MAX_CATEGORIES or len(names) == len(rows):
        raise TableError(
            f"{column.heading} is text with {len(names)} different values in {len(rows)} rows. "
            f"A text input needs repeated values, and at most {MAX_CATEGORIES} of them."
        )
    return positions.astype(np.float64), tuple(names.tolist())
