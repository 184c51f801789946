"""The Check sheet: live formulas against the values that Python stored."""

from collections.abc import Sequence

import numpy as np

from plainfit.assessment.explanation.cases import as_case, checking_cases
from plainfit.model import Model
from plainfit.printing.excel import column_names
from plainfit.printing.wording import RAW, VALUE, function_name
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import FAIL, PASS, Formula, Sheet, Value, address
from plainfit.sheets.engine.rows import RowCalculation
from plainfit.sheets.pages.steps import StepCells

TOLERANCE = 1e-9
_SUM_TOLERANCE = 1e-11
NAME, VERDICT, STORED, LIVE, ALLOWED, INPUTS = range(6)
_ABOUT = (
    "Each row calculates a case with the live formulas and compares it with the value stored when "
    "the workbook was written, so a changed coefficient shows as FAIL. To find a change in any "
    "single cell or named function, run: plainfit verify"
)
_PASSED = f"{PASS}: the formulas reproduce the stored values."
_FAILED = f"{FAIL}: a formula or a constant has been changed. See the Check sheet."
_NOT_RUN, _NEEDS_LAMBDA = "Not run", "Needs Excel 365"
_NO_LAMBDA = "ISERROR(SUMPRODUCT(_xlfn.MAP(1,_xlfn.LAMBDA(_xlpm.one_,1))))"
_VERDICT = styles.STATUS | {"bold": True}


def write_check(sheet: Sheet, audits: Sequence[StepCells]) -> str:
    """Check every audited model, and return a reference to the overall verdict."""
    last_column = INPUTS + max(len(audit.arguments) for audit in audits) - 1
    sheet.landscape = True
    sheet.set_widths([30, 9, 16, 16, 12, *[13] * (last_column - INPUTS + 1)])
    verdict_row = sheet.title("Self-check", _ABOUT, last_column + 1)
    sheet.most_pages = int(len(audits) == 1)
    row, count = verdict_row + 1, 0
    for audit in audits:
        first = _write_headings(sheet, row, audit.live.model)
        row = _write_cases(
            sheet, first, audit, RowCalculation(audit.live, last_column + 2, checked=False, show=())
        )
        row = _write_sums(sheet, row, audit.live.model)
        count += row - first
    verdicts = sheet.area(verdict_row + 1, VERDICT, row - 1, VERDICT)
    sound = "+".join(f'COUNTIF({verdicts.local},"{word}")' for word in (PASS, _NOT_RUN))
    overall = f'IF({sound}={count},"{_PASSED}","{_FAILED}")'
    sheet.paragraph(
        verdict_row, Formula(overall), last_column + 1, styles.PARAGRAPH | {"bold": True}
    )
    sheet.colour_verdicts(verdicts)
    sheet.colour_verdicts(sheet.column(0, verdict_row, 1))
    sheet.print_to = (row - 1, last_column)
    sheet.book.must_pass.append((sheet, verdict_row, 0))
    return sheet.reference(verdict_row, 0)


def _write_headings(sheet: Sheet, row: int, model: Model) -> int:
    row = sheet.section(row, model.name)
    numbers = ["Stored", "Live", "Allowed difference", *(item.heading for item in model.inputs)]
    sheet.write(row, NAME, "Case, before any refusal", styles.HEADING)
    sheet.write(row, VERDICT, "Verdict", styles.HEADING | {"indent": 1})
    sheet.write_row(row, numbers, styles.NUMBER_HEADING, STORED)
    return row + 1


def _compare(
    sheet: Sheet,
    row: int,
    name: str,
    stored: Value | Formula,
    live: Formula,
    allowed: float | Formula,
    skipped_if: str = "",
) -> None:
    sheet.write(row, NAME, name)
    difference = f"{sheet.write(row, LIVE, live)}-{sheet.write(row, STORED, stored)}"
    limit = sheet.write(row, ALLOWED, allowed, styles.NUMBER | {"num_format": "0.0E+00"})
    verdict = f'IFERROR(IF(ABS({difference})/{limit}<=1,"{PASS}","{FAIL}"),"{FAIL}")'
    verdict = f'IF({skipped_if},"{_NOT_RUN}",{verdict})' if skipped_if else verdict
    sheet.write(row, VERDICT, Formula(verdict), _VERDICT)


def _write_cases(sheet: Sheet, row: int, audit: StepCells, calculation: RowCalculation) -> int:
    model = audit.live.model
    cases = checking_cases(model)
    stored = model.raw(cases)
    spread = float(np.median(np.abs(stored))) if len(cases) else 0.0
    floor = spread or float(np.abs(stored).max(initial=0)) or 1.0
    calculation.write_headings(sheet, row - 1)
    for number, (case, value) in enumerate(zip(cases, stored, strict=True), 1):
        inputs = enumerate(as_case(model, case), INPUTS)
        arguments = [sheet.write(row, column, cell, styles.NUMBER) for column, cell in inputs]
        live = calculation.write(sheet, row, arguments).raw()
        _compare(sheet, row, f"Test {number}", value, live, TOLERANCE * max(abs(value), floor))
        row += 1
    if len(cases):
        answered = np.isfinite(model.predict(cases))
        number = int(answered.argmax())
        name = function_name(model, VALUE if answered.any() else RAW)
        row = _write_call(sheet, row, name, row - len(cases) + number, len(model.inputs))
    # The Audit sheet has formulas of its own, so it is compared on whatever case it holds.
    results = calculation.write(sheet, row, audit.arguments)
    by_rows, by_steps = (
        Formula(f"IF(ISNUMBER({cell}),{cell},0)")
        for cell in (results.cells[model.output.symbol], audit.raw)
    )
    allowed = Formula(f"{TOLERANCE:G}*MAX(ABS({address(row, STORED)}),{floor:.3G})")
    _compare(sheet, row, "The Audit sheet's own case", by_rows, by_steps, allowed)
    return row + 1


def _write_call(sheet: Sheet, row: int, function: str, test: int, inputs: int) -> int:
    """The named function on the case in the row `test`, wherever there is LAMBDA.

    MAP makes the call: LibreOffice shows NAME(...) as an error, even inside IFERROR.
    """
    places = ((test, INPUTS + n) for n in range(inputs))
    # IronCalc's MAP hands on a blank cell as 0.
    arguments = ",".join('""' if sheet.cells[x].value is None else address(*x) for x in places)
    called = f'IFERROR(SUMPRODUCT(_xlfn.MAP({arguments},{function})),"No answer")'
    live = Formula(f'IF({_NO_LAMBDA},"{_NEEDS_LAMBDA}",{called})')
    stored, allowed = (Formula(address(test, column)) for column in (STORED, ALLOWED))
    title = f"{sheet.cells[test, NAME].value}, by the named function"
    _compare(sheet, row, title, stored, live, allowed, f'{address(row, LIVE)}="{_NEEDS_LAMBDA}"')
    return row + 1


def _write_sums(sheet: Sheet, row: int, model: Model) -> int:
    """A few cases reach few leaves, so each column of constants has a checksum as well."""
    for (table, column), name in column_names(model).items():
        values = model.tables[table].column(column)
        # The logarithm keeps huge bounds from hiding the rest, and the angle keeps the sign.
        terms = np.log(1 + np.abs(values)) + np.arctan(values)
        live = Formula(f"SUMPRODUCT(LN(1+ABS({name}))+ATAN({name}))")
        allowed = _SUM_TOLERANCE * (1 + float(np.abs(terms).sum()))
        _compare(sheet, row, f"Checksum of {column}", float(terms.sum()), live, allowed)
        row += 1
    return row
