"""The energy workbook: a summary, a table to fit, and each test's sum in live formulas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plainfit.errors import ExportError
from plainfit.geotechnics.cyclic.energy import (
    DECIMALS,
    LARGE_STEP,
    NOT_LIQUEFIED,
    UNRESOLVED,
    Reduction,
)
from plainfit.geotechnics.cyclic.records import CyclicTests, Property
from plainfit.model import CAUTION, OK
from plainfit.progress import report
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.blocks import Block, BlockColumn
from plainfit.sheets.engine.book import Area, Book, Formula, Sheet, address, fixed
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import place_charts, write_table

MAX_SAMPLES, MAX_TESTS = 200_000, 500
FIT_SHEET = "Tests"
ENERGY = "Energy (J/m³)"
_WIDTHS = (20, 13, 14, 14, 15, 15, 15, 16)
# The samples lie to the right of the printed page.
_ROW, _CYCLE, _STRESS, _STRAIN, _RU, _STEP, _TOTAL, _HIGH, _LOW, _REACHED = range(9, 19)
_FIRST = 1
_CHART_SIZE = (440, 320)
_METHOD = (
    "W = Σ ½ (τᵢ + τᵢ₋₁)(γᵢ − γᵢ₋₁), Eq. 1 of Chen, Li, Goh, Wu & Zhang (2020), Geosciences "
    "10(9):330. The sum includes the first sample that reaches a trigger. Double amplitude is the "
    "range of strain within one cycle. Change a yellow cell and every test recalculates."
)
_ENERGY_STYLE, _SHARE_STYLE = styles.decimals(1), styles.NUMBER | {"num_format": "0%"}


class _Settings(NamedTuple):
    """References to the cells of the summary that every test uses."""

    ru: str
    double_amplitude: str
    pascals: str
    fraction: str


class _Results(NamedTuple):
    """Formulas for one test's results, in the order of the summary's columns."""

    capacity: Formula
    least: Formula
    most: Formula
    cycles: Formula
    share: Formula
    status: Formula


def _results(total: str, cycles: str, share: str, lower: str, status: str) -> _Results:
    """From references to the test's own cells. One that gives only bounds has no capacity."""
    short, unresolved = (f'LEFT({status},{len(s)})="{s}"' for s in (NOT_LIQUEFIED, UNRESOLVED))
    bounded = f"OR({short},{unresolved})"
    energies = (
        f'IF({bounded},"",{total})',
        f'IF({bounded},{lower},"")',
        f'IF({unresolved},{total},"")',
    )
    return _Results(*map(Formula, (*energies, cycles, share, status)))


def energy_book(
    tests: CyclicTests, reductions: Sequence[Reduction], properties: Sequence[Property]
) -> Book:
    if sum(map(len, tests.rows)) > MAX_SAMPLES or len(reductions) > MAX_TESTS:
        raise ExportError(
            f"A workbook holds at most {MAX_SAMPLES:,} samples and {MAX_TESTS} tests. "
            "Write a .csv of the results instead."
        )
    book = Book(f"Dissipated energy: {tests.table.source}")
    summary = book.sheet("Summary")
    fit = book.sheet(FIT_SHEET, landscape=True) if len(reductions) > 1 else None
    settings, row = _write_settings(summary, tests, reductions[0])
    names, results = [one.record.name or "Record" for one in reductions], list[_Results]()
    for name, reduction in zip(names, reductions, strict=True):
        report("Laying out the tests", len(results), len(reductions))
        results.append(_write_test(book.sheet(name), tests, reduction, settings))
    row = _write_summary(summary, row, names, results)
    if tests.left_out:
        row = summary.section(row, "Rows left out")
        for offset, problem in enumerate(tests.left_out):
            summary.paragraph(row + offset, str(problem), 7)
    if fit and tests.test:
        _write_fit_table(fit, tests.test.heading, names, properties, results)
    return book


def _write_settings(sheet: Sheet, tests: CyclicTests, first: Reduction) -> tuple[_Settings, int]:
    sheet.set_widths((34, 11, 10, 10, 8, 10, 46))
    row = sheet.title("Dissipated energy", f"From {tests.table.source}. {_METHOD}", 7)
    trigger = first.trigger
    no_ru = "" if tests.ru else " The record has no ru column."
    lines = [
        ("Trigger: pore-pressure ratio ru", trigger.ru, f"Leave it empty for none.{no_ru}"),
        ("Trigger: double-amplitude strain (%)", trigger.double_amplitude_pct, "5 means 5 %."),
        ("Pascals in one unit of stress", first.record.pascals, tests.stress.heading),
        ("Fraction in one unit of strain", first.record.fraction, tests.strain.heading),
    ]
    for offset, (label, value, note) in enumerate(lines):
        sheet.write(row + offset, 0, label, styles.LABEL)
        sheet.entry(row + offset, 1, value)
        sheet.write(row + offset, 2, note, styles.NOTE | {"indent": 1, "align": "left"}, span=5)
    cells = (sheet.reference(row + offset, 1) for offset in range(len(lines)))
    return _Settings(*cells), row + len(lines) + 1


def _write_summary(
    sheet: Sheet, row: int, names: Sequence[str], results: Sequence[_Results]
) -> int:
    columns = [
        ("Test", styles.TEXT),
        (ENERGY, styles.decimals(1, styles.RESULT)),
        ("At least (J/m³)", _ENERGY_STYLE),
        ("At most (J/m³)", _ENERGY_STYLE),
        ("Last cycle", styles.NUMBER),
        ("Largest step's share", _SHARE_STYLE),
        ("Status", styles.STATUS),
    ]
    rows = [(name, *one) for name, one in zip(names, results, strict=True)]
    _colour(sheet.column(6, row + 1, len(names)))
    sheet.repeated_row = row
    return write_table(sheet, row, columns, rows) + 1


def _colour(statuses: Area) -> None:
    statuses.sheet.colour_verdicts(statuses)
    for opening, look in ((NOT_LIQUEFIED, styles.BAD), (UNRESOLVED, styles.DOUBTFUL)):
        rule = {"type": "text", "criteria": "begins with", "value": opening, "format": look}
        statuses.sheet.conditional_formats.append((statuses, rule))


def _write_fit_table(
    sheet: Sheet,
    heading: str,
    names: Sequence[str],
    properties: Sequence[Property],
    results: Sequence[_Results],
) -> None:
    """No result but the energy is a number here, or `fit` would take it for an input."""
    columns = [(heading, styles.TEXT)]
    columns += [
        (p.heading, styles.NUMBER if p.column.is_numeric else styles.STATUS) for p in properties
    ]
    columns += [(ENERGY, _ENERGY_STYLE), ("Status", styles.STATUS)]
    values = [item.values for item in properties]
    rows = (
        (name, *(column[index] for column in values), found.capacity, found.status)
        for index, (name, found) in enumerate(zip(names, results, strict=True))
    )
    write_table(sheet, 0, columns, rows)
    sheet.set_widths([*[14] * (len(columns) - 1), 60])
    sheet.freeze, sheet.repeated_row = (1, 1), 0


def _write_test(
    sheet: Sheet, tests: CyclicTests, found: Reduction, settings: _Settings
) -> _Results:
    sheet.set_widths([*_WIDTHS, 3, *[12] * 10])
    sheet.title(found.record.name or "Record", "The samples and their sums start in column J.", 8)
    sheet.heights[0], sheet.freeze = 40, (1, 0)
    _write_samples(sheet, tests, found, settings)

    def samples(column: int) -> Area:
        return sheet.column(column, _FIRST, len(found.record.stress))

    end, energy, share = fixed(2, 1), fixed(4, 1), fixed(6, 1)
    reached = samples(_REACHED).local
    steps = f"ABS({samples(_STEP).local})*({samples(_ROW).local}<={fixed(3, 1)})"
    largest, lower, column = fixed(7, 1), fixed(8, 1), samples(_STEP).local
    at = f"IFERROR(MATCH({largest},{column},0),MATCH(-{largest},{column},0))"
    before = f"MEDIAN(0,INDEX({samples(_TOTAL).local},{at}-1),{energy})"
    resolved = f"IF(AND({energy}>0,{share}>{LARGE_STEP}),{before},{energy})"
    lines = [
        ("Samples counted", f"IFERROR(MATCH(1,{reached},0),ROWS({reached}))", styles.NUMBER),
        ("Last row counted", f"INDEX({samples(_ROW).local},{end})", styles.NUMBER),
        ("Sum (J/m³)", f"INDEX({samples(_TOTAL).local},{end})", _ENERGY_STYLE),
        ("Last cycle", f"INDEX({samples(_CYCLE).local},{end})", styles.NUMBER),
        ("Largest step's share", f"IF({energy}=0,0,{largest}/ABS({energy}))", _SHARE_STYLE),
        ("Largest step (J/m³)", f"SUMPRODUCT(MAX({steps}))", _ENERGY_STYLE),
        ("Resolved sum (J/m³)", resolved, _ENERGY_STYLE),
    ]
    for row, (label, formula, style) in enumerate(lines, 2):
        sheet.write(row, 0, label, styles.LABEL)
        sheet.write(row, 1, Formula(formula), style)
    sheet.write(9, 0, "Status", styles.LABEL)
    status = _status(settings, reached, energy, lower, share, found.record.rows_left_out)
    sheet.write(9, 1, status, styles.TEXT, span=7)
    _colour(sheet.column(1, 9, 1))
    table_row = 11 + _CHART_SIZE[1] // 20 + 2
    last = _write_cycles(sheet, table_row, found, settings, end, samples(_TOTAL))
    cycles = [sheet.column(c, table_row + 1, len(found.counted_cycles) or 1) for c in (0, 3)]
    place_charts(sheet, 11, _charts(tests, samples(_STRAIN), samples(_STRESS), *cycles))
    sheet.print_to = (last, len(_WIDTHS) - 1)
    return _results(*(sheet.reference(row, 1) for row in (4, 5, 6, 8, 9)))


def _status(
    settings: _Settings, reached: str, energy: str, lower: str, share: str, left_out: int
) -> Formula:
    triggers = f"{settings.ru},{settings.double_amplitude}"
    gaps = f"Unusable rows are left out: {left_out}."
    otherwise = f"{CAUTION} {gaps}" if left_out else OK
    return Formula(
        f'IF(COUNTA({triggers})>COUNT({triggers}),"{NOT_LIQUEFIED} a trigger is not a number.",'
        f"IF(AND(COUNT({triggers})>0,MAX({reached})=0),"
        f'"{NOT_LIQUEFIED} the trigger is not reached.",'
        f'IF({energy}<=0,"{CAUTION} The energy is not positive: check the signs and the trigger.",'
        f'IF({share}>{LARGE_STEP},"{UNRESOLVED} between "&ROUND({lower},0)&" and "&'
        f'ROUND({energy},0)&" J/m³. One sampling step carries "&ROUND(100*{share},0)'
        f'&" % of the sum.","{otherwise}"))))'
        f'&IF(COUNTA({triggers})=0," (no trigger: the whole record)","")'
    )


def _write_samples(sheet: Sheet, tests: CyclicTests, found: Reduction, settings: _Settings) -> None:
    record = found.record
    headings = ["Row in the file", "Cycle", f"Stress ({tests.stress_unit})"]
    headings += [f"Strain ({tests.strain_unit})", "ru", "Step energy (J/m³)", ENERGY]
    headings += ["Highest strain in the cycle", "Lowest strain in the cycle", "Trigger reached"]
    sheet.write_row(0, headings, styles.NUMBER_HEADING, _ROW)
    count = len(record.stress)
    cycles = np.maximum(1, np.searchsorted(found.cycle_starts, np.arange(count)))
    given = (record.row_numbers, cycles, record.stress, record.strain, record.ru)
    columns = {
        at: BlockColumn(values[1:].astype(float), styles.NUMBER)
        for at, values in enumerate(given, _ROW)
        if values is not None
    }
    sheet.write_row(_FIRST, [None if v is None else v[0] for v in given], styles.NUMBER, _ROW)
    has_ru, working = record.ru is not None, styles.decimals(4, styles.WORKING)
    strain = Formula(address(_FIRST, _STRAIN))
    sheet.write_row(_FIRST, [0, 0, strain, strain], working, _STEP)
    sheet.write(_FIRST, _REACHED, Formula(_reached(_FIRST, settings, has_ru)), styles.WORKING)
    sums = (found.steps, found.cumulative[1:], *(strains[1:] for strains in found.extremes))
    for at, (values, formula) in enumerate(zip(sums, _sums(settings), strict=True), _STEP):
        columns[at] = BlockColumn(values, working, formula)
    reached = _reached(_FIRST + 1, settings, has_ru)
    columns[_REACHED] = BlockColumn(found.reached[1:].astype(float), styles.WORKING, reached)
    sheet.block = Block(_FIRST + 1, columns)


def _reached(row: int, settings: _Settings, has_ru: bool) -> str:
    ru, high, low = (address(row, column) for column in (_RU, _HIGH, _LOW))
    spread = f"ROUND(({high}-{low})*{settings.fraction}*100,{DECIMALS})"
    tests = [f"AND(ISNUMBER({settings.double_amplitude}),{spread}>={settings.double_amplitude})"]
    tests += [f"AND(ISNUMBER({settings.ru}),{ru}>={settings.ru})"] * has_ru
    return f"IF(OR({','.join(tests)}),1,0)"


def _sums(settings: _Settings) -> list[str]:
    """The second sample's step, total, and highest and lowest strain, to be filled down."""
    columns = (_CYCLE, _STRESS, _STRAIN, _STEP, _TOTAL, _HIGH, _LOW)
    cycle, stress, strain, step, *_ = (address(_FIRST + 1, c) for c in columns)
    cycle_0, stress_0, strain_0, _, total_0, high_0, low_0 = (address(_FIRST, c) for c in columns)
    return [
        f"({stress}+{stress_0})/2*({strain}-{strain_0})*{settings.pascals}*{settings.fraction}",
        f"{total_0}+{step}",
        f"MAX({strain},IF({cycle}={cycle_0},{high_0},{strain_0}))",
        f"MIN({strain},IF({cycle}={cycle_0},{low_0},{strain_0}))",
    ]


def _write_cycles(
    sheet: Sheet, row: int, found: Reduction, settings: _Settings, end: str, totals: Area
) -> int:
    energy = styles.suited_to(max(abs(cycle.energy) for cycle in found.cycles) / 10)
    columns = [
        ("Cycle", styles.NUMBER),
        ("Last sample", styles.NUMBER),
        ("In the cycle (J/m³)", energy),
        ("So far (J/m³)", energy),
        ("Double amplitude (%)", styles.decimals(3)),
    ]
    rows: list[list[float | Formula]] = []
    for at, cycle in enumerate(found.cycles, row + 1):
        before = f"-{address(at - 1, 3)}" * (cycle.number > 1)
        high, low = (address(_FIRST + cycle.last, column) for column in (_HIGH, _LOW))
        formulas = (
            f"{address(at, 3)}{before}",
            f"INDEX({totals.local},MIN({end},{address(at, 1)}))",
            f"({high}-{low})*{settings.fraction}*100",
        )
        rows.append([cycle.number, cycle.last + 1, *map(Formula, formulas)])
    return write_table(sheet, row, columns, rows) - 1


def _charts(
    tests: CyclicTests, strain: Area, stress: Area, cycle: Area, total: Area
) -> list[Chart]:
    return [
        Chart(
            title="Hysteresis, whole record",
            series=[Series("Record", strain, stress, "line")],
            x=Axis(f"Strain ({tests.strain_unit})"),
            y=Axis(f"Stress ({tests.stress_unit})"),
            size=_CHART_SIZE,
        ),
        Chart(
            title="Energy dissipated so far",
            series=[Series("Energy", cycle, total, "line and points")],
            x=Axis("Cycle", low=0),
            y=Axis(ENERGY),
            size=_CHART_SIZE,
        ),
    ]
