"""A table of cyclic samples as one Record for each test."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.expression import Floats, Integers
from plainfit.geotechnics.cyclic.energy import Record, whole_cycles
from plainfit.model.binder import category_key
from plainfit.options import option
from plainfit.tables import CellProblem, Table, TableColumn
from plainfit.units.factors import FRACTIONS, PASCALS
from plainfit.units.headings import join_heading, recognised
from plainfit.units.spellings import unit_key

NONE = "none"  # in place of a column's name: do not look for one
_MOST_UNREAD = 0.05  # of the stresses or the strains
_SAYS_FRACTION = re.compile(r".*([(\[]\s*[-–−]\s*[)\]]|[ _](frac(tion)?|decimal))", re.IGNORECASE)
_USUAL_LABELS = {
    "test": r"(test|specimen|experiment)(id|no|name|number)?|sample(id|name)",
    "ru": r"ru|(excess)?pore(water)?pressureratio(ru)?|e?pwpr(atio)?",
    "cycle": r"cycles?(no|number|count)?|(n|noof|numberof)cycles",
}


@dataclass(frozen=True, eq=False)
class Property:
    """Something known about each test, at these positions of a column."""

    column: TableColumn
    positions: list[int]

    @property
    def heading(self) -> str:
        column = self.column
        return join_heading(column.label, column.unit) if column.unit_in_cells else column.heading

    @property
    def values(self) -> list[float | str]:
        numbers = self.column.numbers if self.column.is_numeric else None
        return [
            float(numbers[at])
            if numbers is not None and np.isfinite(numbers[at])
            else self.column.text(at)
            for at in self.positions
        ]


@dataclass(frozen=True, kw_only=True, eq=False)
class CyclicTests:
    table: Table
    records: tuple[Record, ...]
    rows: tuple[Integers, ...]  # each record's positions in the table
    stress: TableColumn
    strain: TableColumn
    stress_unit: str
    strain_unit: str
    test: TableColumn | None
    ru: TableColumn | None
    cycle: TableColumn | None
    left_out: tuple[CellProblem, ...]
    notices: tuple[str, ...]


def read_tests(
    table: Table,
    *,
    stress: str,
    strain: str,
    test: str | None = None,
    ru: str | None = None,
    cycle: str | None = None,
    stress_unit: str | None = None,
    strain_unit: str | None = None,
) -> CyclicTests:
    """Columns that are not named are looked for under their usual headings."""
    notices = list(table.notices)
    stresses, strains = table.column(stress), table.column(strain)
    if stresses is strains:
        raise OptionError(f"{stresses.heading} cannot be both the stress and the strain.")
    names = _optional(table, "test", test, notices)
    ratios = _optional(table, "ru", ru, notices)
    counts = _optional(table, "cycle", cycle, notices)
    numeric = [column for column in (stresses, strains, ratios, counts) if column]
    for column in numeric:
        if not column.is_numeric:
            raise TableError(f"{column.heading} is not a column of numbers. {column.problems()[0]}")
    for column in (stresses, strains):
        _check_readable(column)
    if not stresses.unit and not stress_unit:
        notices.append(
            f"{stresses.heading} states no unit, so it is taken as kPa ({option('stress_unit')})."
        )
    stress_unit = _unit(stresses, stresses.unit, stress_unit, "stress", PASCALS) or "kPa"
    strain_unit = _strain_unit(strains, strain_unit)
    if test is None and names is None:
        _check_one_test(table)

    usable = np.logical_and.reduce([np.isfinite(column.numbers) for column in numeric])
    groups = _rows_by_test(table, names)
    kept = [rows[usable[rows]] for rows in groups.values()]
    ru_values = None if ratios is None else _ratios(ratios)
    records = [
        Record(
            name=name,
            stress=stresses.numbers[rows],
            strain=strains.numbers[rows],
            pascals=PASCALS[unit_key(stress_unit)],
            fraction=FRACTIONS[unit_key(strain_unit)],
            ru=None if ru_values is None else ru_values[rows],
            cycle=None if counts is None else counts.numbers[rows],
            row_numbers=table.row_numbers[rows],
            rows_left_out=len(groups[name]) - len(rows),
        )
        for name, rows in zip(groups, kept, strict=True)
    ]
    for record in records:
        _check_record(record, strains, counts)
    return CyclicTests(
        table=table,
        records=tuple(records),
        rows=tuple(kept),
        stress=stresses,
        strain=strains,
        stress_unit=stress_unit,
        strain_unit=strain_unit,
        test=names,
        ru=ratios,
        cycle=counts,
        left_out=tuple(sorted(problem for column in numeric for problem in column.problems())),
        notices=tuple(notices),
    )


def _check_readable(column: TableColumn) -> None:
    """Many such cells are no accident: losing every (12), say, would cut each loop in half."""
    unread = np.flatnonzero(np.isinf(column.numbers))
    if len(unread) > max(2, _MOST_UNREAD * len(column.numbers)):
        raise TableError(
            f"{column.problems([int(unread[0])])[0]} The column has {len(unread)} unusable cells, "
            "too many to leave out of a sum. Correct them, or delete their rows."
        )


def _optional(table: Table, role: str, name: str | None, notices: list[str]) -> TableColumn | None:
    if name is not None:
        return None if name.lower() == NONE else table.column(name)
    found = [column for column in table.columns if recognised(_USUAL_LABELS[role], column.heading)]
    if len(found) > 1:
        listed = " and ".join(column.heading for column in found)
        raise TableError(f"{listed} could each be the {role} column. Choose with {option(role)}.")
    notices += [f"Using the column {column.heading} as {option(role)}." for column in found]
    return found[0] if found else None


def _unit(
    column: TableColumn, own: str, given: str | None, role: str, known: dict[str, float]
) -> str:
    """The unit that the heading or the option states. They must not disagree."""
    for unit in filter(None, (own, given)):
        if unit_key(unit) not in known:
            usual = "kPa, MPa, Pa, psi or psf" if role == "stress" else "percent or fraction"
            raise TableError(f"{column.heading}: '{unit}' is not a unit of {role}. Use {usual}.")
    if own and given and known[unit_key(own)] != known[unit_key(given)]:
        raise OptionError(
            f"{column.heading} is in {own}, but {option(role + '_unit')} says {given}."
        )
    return own or given or ""


def _strain_unit(column: TableColumn, given: str | None) -> str:
    own = column.unit or "fraction" * bool(_SAYS_FRACTION.fullmatch(column.heading))
    if unit := _unit(column, own, given, "strain", FRACTIONS):
        return "%" if unit_key(unit) == "%" else unit
    raise TableError(
        f"{column.heading} does not say whether it is in per cent or a fraction, and the energy "
        f"differs a hundredfold. Give {option('strain_unit', 'percent')} or "
        f"{option('strain_unit', 'fraction')}."
    )


def _ratios(column: TableColumn) -> Floats:
    in_per_cent = unit_key(column.unit) == "%"
    ratios = column.numbers / 100 if in_per_cent else column.numbers
    if unit_key(column.unit) in PASCALS or (ratios[np.isfinite(ratios)] > 2).any():
        raise TableError(
            f"{column.heading} is not a pore-pressure ratio, which runs from 0 to about 1. Divide "
            "the excess pore pressure by the initial effective stress, or put (%) in the heading."
        )
    return ratios


def _check_one_test(table: Table) -> None:
    """Summing across the joins between tests would give one plausible, wrong number."""
    for column in table.columns:
        if column.is_numeric:
            is_clock = re.match(r"(elapsed.)?time|t$", column.label, re.IGNORECASE)
            times = column.numbers[np.isfinite(column.numbers)] if is_clock else np.zeros(0)
            several = bool((np.diff(times) < 0).any())
        else:
            names = [name for name, _ in groupby(filter(None, column.texts))]
            several = 1 < len(names) == len(set(names)) <= len(table) // 8
        if several:
            raise TableError(
                f"{column.heading} suggests that {table.source} holds several tests. Name the "
                f"column that tells them apart with {option('test')}, or give "
                f"{option('test', 'none')} for one test."
            )


def _rows_by_test(table: Table, names: TableColumn | None) -> dict[str, Integers]:
    if names is None:
        return {"": np.arange(len(table))}
    if "" in names.texts:
        raise TableError(
            f"{names.problem(names.texts.index(''), 'is blank')} If a blank means the same test "
            f"as above, give {option('fill_down', [names.heading])}."
        )
    first: dict[str, str] = {}  # each name as it is first spelled
    spelled = {
        text: first.setdefault(category_key(text), text) for text in dict.fromkeys(names.texts)
    }
    rows: dict[str, list[int]] = {name: [] for name in first.values()}
    for at, text in enumerate(names.texts):
        rows[spelled[text]].append(at)
    return {name: np.array(own) for name, own in rows.items()}


def _check_record(record: Record, strains: TableColumn, counts: TableColumn | None) -> None:
    if len(record.stress) < 3:
        what = f"The test {record.name}" if record.name else "The record"
        raise TableError(f"{what} has {len(record.stress)} usable samples, and needs at least 3.")
    largest = int(np.argmax(np.abs(record.strain)))
    if abs(strain := record.strain[largest] * record.fraction) > 1:
        raise TableError(
            f"Row {record.row_numbers[largest]}, {strains.heading}: a strain of "
            f"{100 * strain:g} % is not credible. Check the unit."
        )
    if np.abs(record.stress).max() * record.pascals > 1e10:
        raise TableError("A stress above 10 GPa is not credible. Check the unit.")
    # A logger may restart its count within the first cycle, when the loading begins.
    back = np.diff([] if record.cycle is None else whole_cycles(record.cycle)) < 0
    if counts and back.any():
        raise TableError(
            f"Row {record.row_numbers[np.argmax(back) + 1]}, {counts.heading}: the count goes "
            f"back. Put the rows in time order, name each row's test with {option('test')}, or "
            f"give {option('cycle', 'none')}."
        )


def constants(tests: CyclicTests) -> list[Property]:
    """The record's other columns that hold one value for each test, such as its density."""
    used = (tests.stress, tests.strain, tests.test, tests.ru, tests.cycle)
    return [
        Property(column, [int(rows[0]) for rows in tests.rows])
        for column in tests.table.columns
        if column not in used
        and all(len(set(column.cells[rows].tolist())) == 1 for rows in tests.rows)
        and any(column.text(rows[0]) for rows in tests.rows)
    ]


def joined(tests: CyclicTests, properties: Table) -> list[Property]:
    """The columns of a table that has one row for each test."""
    if tests.test is None:
        raise OptionError(
            f"{option('properties')} needs the column that names each test: give {option('test')}."
        )
    key = properties.column(tests.test.heading)
    keys = list(map(category_key, key.texts))
    for record in tests.records:
        if (count := keys.count(category_key(record.name))) != 1:
            raise TableError(f"{properties.source} has {count} rows for {record.name}, not one.")
    rows = [keys.index(category_key(record.name)) for record in tests.records]
    return [Property(column, rows) for column in properties.columns if column is not key]
