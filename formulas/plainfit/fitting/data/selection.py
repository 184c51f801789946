"""The rows and columns of a table that a fit uses, and an account of those that it does not."""

import math
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import OptionError, TableError
from plainfit.expression import Floats, Integers, Mask
from plainfit.fitting.data.columns import (
    check_inputs,
    default_group,
    default_inputs,
    named_columns,
    names_nothing,
)
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.gaps import worth_their_gaps
from plainfit.fitting.data.outcomes import Outcomes, Positive, read_outcomes
from plainfit.fitting.data.symbols import short_symbols
from plainfit.measures import LOG, PLAIN, PROBABILITY, Target
from plainfit.model import Input, Output
from plainfit.model.binder import argument_unit, argument_values, category_key
from plainfit.options import option
from plainfit.tables import CellProblem, Table, TableColumn
from plainfit.tables.numbers import looks_like_number, parse_number, why_not_a_number
from plainfit.tables.table import describe_left_out

MAX_CATEGORIES = 50
MAX_NAME_LENGTH = 200
MIN_ROWS = 3
NO_GROUP = "none"
_MOST_BOUNDS = 0.7  # of the rows
_BOUND = re.compile(r"([<>≤≥])=?\s*(.+)|(\d+)\s*\+")
_COSTLY_SHARE = 0.25  # of the rows: an input that loses more may not be worth having
Trend = Literal["increasing", "decreasing"]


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
    needed: Sequence[str] = (),
    fewest: int = MIN_ROWS,
    log_target: bool | None = None,
    positive: Positive = None,
) -> Dataset:
    """Choose the columns, and leave out each row in which one of them cannot be used.

    `reserved` names columns that have some other use, and so are not inputs by default, and
    `needed` those that are inputs in any case. Without a `group`,
    a column headed as one serves, and with NO_GROUP none does.
    """
    measured = table.column(target)
    outcomes = read_outcomes(measured, positive, is_quantity=log_target is not None)
    measured = measured if outcomes else _numeric(measured, "the target")
    weighting = None if weights is None else _numeric(table.column(weights), "the weights")
    named = None if inputs is None else named_columns(table, _names(inputs))
    notices, sure = list(table.notices), list(map(table.column, dict.fromkeys(needed)))
    grouping = _grouping(table, group, [measured, weighting, *(named or ()), *sure], notices)
    taken = [
        *(c for c in sure if not c.is_numeric),
        grouping,
        weighting,
        *map(table.column, _names(reserved)),
    ]
    columns = default_inputs(table, measured, taken, notices) if named is None else named
    columns += [column for column in sure if column not in columns]
    check_inputs(columns, measured)
    trends = _trends(table, columns, _names(increasing), _names(decreasing))

    kind, y, censoring, problems = _target(measured, outcomes, log_target)
    if weighting:
        problems += weighting.problems()
        problems += _unfit(weighting, weighting.numbers <= 0, "is not a weight above zero")
    problems += _unnamed(grouping) if grouping and group else []
    if named is None:
        columns = _without_gaps(
            columns, [*trends, *sure], y, _rows_without(table, problems), notices
        )
    problems[:0] = [p for c in columns for p in (c.problems() if c.is_numeric else _unnamed(c))]
    left_out = tuple(sorted(dict.fromkeys(problems), key=lambda problem: problem.row))
    rows = _rows_without(table, left_out)
    _check_enough(table, len(rows), fewest, left_out, grouping)

    *symbols, result = short_symbols(table, [*columns, measured])
    encoded = [_encoded(column, rows) for column in columns]
    described = [
        Input(symbol=s, label=c.label, unit=argument_unit(c), categories=names, trend=trends.get(c))
        for s, c, (_, names) in zip(symbols, columns, encoded, strict=True)
    ]
    notices += [*_per_cent_notices([*columns, measured]), *_numbers_as_text(described)]
    notices += _bounds_notices(measured, censoring[rows])
    notices += [outcomes.notice(measured, y[rows])] if outcomes else []
    return Dataset(
        inputs=tuple(described),
        output=Output(
            symbol=result,
            label=measured.label,
            unit=PROBABILITY.key if outcomes else argument_unit(measured),
        ),
        target=kind,
        outcomes=outcomes.names if outcomes else (),
        X=np.column_stack([values for values, _ in encoded]),
        y=y[rows],
        censoring=censoring[rows] if censoring[rows].any() else None,
        weights=weighting.numbers[rows] if weighting else None,
        groups=spelled_alike(grouping, rows) if grouping else None,
        group_label=grouping.label if grouping else "",
        row_numbers=table.row_numbers[rows],
        table_rows=rows,
        left_out=left_out,
        notices=(*notices, *_account(table, left_out, columns)),
        source=table.source,
    )


def without_rows(dataset: Dataset, column: TableColumn, reasons: Mapping[int, str]) -> Dataset:
    """Less the rows at these positions, each listed with its reason and its cell of `column`."""
    problems = [column.problem(dataset.table_rows[at], reasons[at]) for at in sorted(reasons)]
    account = describe_left_out(problems, len(dataset))
    if len(problems) == len(dataset):
        raise TableError(f"No row is left to fit. The first of them: {problems[0]}")
    return replace(
        dataset.take(np.delete(np.arange(len(dataset)), list(reasons))),
        left_out=tuple(sorted([*dataset.left_out, *problems])),
        notices=(*dataset.notices, *account),
    )


def _grouping(
    table: Table, group: str | None, taken: Sequence[TableColumn | None], notices: list[str]
) -> TableColumn | None:
    if group is not None:
        return None if group.lower() == NO_GROUP else table.column(group)
    if found := default_group(table, taken):
        notices.append(
            f"Rows of the same {found.heading} are held out together. "
            f"{option('group')} names another column, or {NO_GROUP}."
        )
    return found


def _rows_without(table: Table, problems: Sequence[CellProblem]) -> Integers:
    return np.flatnonzero(~np.isin(table.row_numbers, [problem.row for problem in problems]))


def _without_gaps(
    columns: Sequence[TableColumn],
    wanted: Container[TableColumn],
    y: Floats,
    rows: Integers,
    notices: list[str],
) -> list[TableColumn]:
    """The columns that are `wanted`, complete, or worth the rows that their gaps cost."""
    worth = worth_their_gaps(np.column_stack([c.numbers[rows] for c in columns]), y[rows])
    kept = [column for at, column in enumerate(columns) if at in worth or column in wanted]
    if dropped := [column.heading for column in columns if column not in kept]:
        notices.append(
            f"Not inputs unless named in {option('inputs')}, since they add too little for the "
            f"rows that their gaps would cost: {', '.join(dropped)}."
        )
    return kept


def _target(
    column: TableColumn, outcomes: Outcomes | None, log_target: bool | None
) -> tuple[Target, Floats, Floats, list[CellProblem]]:
    """Its kind, its values, which of them are bounds, and the cells that cannot be used."""
    if outcomes and log_target:
        raise OptionError(f"{column.heading} is yes or no, so leave out {option('log_target')}.")
    if outcomes:
        return (
            PROBABILITY,
            outcomes.values,
            np.zeros(len(outcomes.values)),
            outcomes.problems(column),
        )
    kind = LOG if log_target else PLAIN
    y, censoring = _values_and_bounds(column)
    problems = column.problems(np.flatnonzero(~np.isfinite(y)).tolist())
    problems += _unfit(column, np.isfinite(y) & np.isnan(kind.scaled(y)), kind.unlinkable)
    return kind, y, censoring, problems


def _values_and_bounds(target: TableColumn) -> tuple[Floats, Floats]:
    """The target, with >45 as 45, and which side of that number the truth lies on."""
    y, censoring = argument_values(target).copy(), np.zeros(len(target.numbers))
    for row in np.flatnonzero(np.isinf(y)).tolist():
        if found := _BOUND.fullmatch(target.text(row)):
            number = (found[2] or found[3]).removesuffix(target.unit).strip()
            y[row] = parse_number(number, target.decimal_mark or ".")
            y[row] /= 100 if target.is_per_cent_by_cells else 1
            censoring[row] = -1 if found[1] in ("<", "≤") else 1
    return y, censoring


def _bounds_notices(target: TableColumn, censoring: Floats) -> list[str]:
    count = np.count_nonzero(censoring)
    if count > _MOST_BOUNDS * len(censoring):
        raise TableError(
            f"{target.heading} is only a bound in {count} of {len(censoring)} rows, which leaves "
            "too few measurements to fit."
        )
    words = f"Rows where {target.heading} is a bound, fitted as such but not scored: {count}."
    return [words] if count else []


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
) -> dict[TableColumn, Trend]:
    trends: dict[TableColumn, Trend] = {}
    stated: dict[Trend, Sequence[str]] = {"increasing": rising, "decreasing": falling}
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
    return [column.problem(position, reason) for position in np.flatnonzero(wrong).tolist()]


def _unnamed(column: TableColumn) -> list[CellProblem]:
    bad = {text for text in set(column.texts) if names_nothing(text)}
    return [
        column.problem(position, why_not_a_number(text if text != "-9999" else "n/a"))
        for position, text in enumerate(column.texts if bad else ())
        if text in bad
    ]


def _check_enough(
    table: Table,
    usable: int,
    fewest: int,
    left_out: Sequence[CellProblem],
    grouping: TableColumn | None,
) -> None:
    if grouping and 2 * grouping.texts.count("") > len(table):
        raise TableError(
            f"{grouping.heading} is blank in most rows. If a blank means the same as above, "
            f"give {option('fill_down', [grouping.heading])}."
        )
    if usable < fewest:
        lines = describe_left_out(left_out, len(table))
        opening = f"A fit needs at least {fewest} usable rows, and {table.source} has {usable}."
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
