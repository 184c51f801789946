"""The audit's workbook: the findings, the response curves, and one case step by step."""

import math

import numpy as np

from plainfit.assessment.audit import Audit
from plainfit.assessment.audit.findings import TITLES, Case, short
from plainfit.assessment.explanation.cases import as_case
from plainfit.assessment.explanation.curves import responses, typical_row
from plainfit.expression import Floats
from plainfit.model import Model
from plainfit.model.parts import describe_range
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Sheet
from plainfit.sheets.engine.layout import ChartData, place_charts, write_table
from plainfit.sheets.engine.live import add_model
from plainfit.sheets.pages.explain import MOST_CURVES, SPAN, curve_chart, leading
from plainfit.sheets.pages.steps import write_steps_sheet

_WIDTHS = (24, 22, 14, 14, 14, 44)
_SPAN = len(_WIDTHS)
_MOST_CONSTANTS = 20
_PER_CENT = styles.NUMBER | {"num_format": "0.0%"}
_FOUND = styles.LABEL | styles.BAD
_SENSITIVITY = (
    "Each input's share of the result's movement. Whole range: when it is drawn afresh, with the "
    "others anywhere. One at a time: the swing of its response curve."
)
_ROUNDING = (
    "How far half a unit in the last printed digit moves the result, at the 99th percentile of the "
    "points with plausible results. Exponents, thresholds and numbers like 2 or 1.5 count as exact."
)


def findings_book(audit: Audit, model: Model) -> Book:
    """`model` is the one to embed: the audit's own may have had an open range closed."""
    book = Book(f"Audit of {model.name}")
    sheet = book.sheet("Findings")
    sheet.set_widths(_WIDTHS)
    about = (
        f"{model.description} The raw equation was tried at {audit.points:,} points in its ranges, "
        "without its plausibility checks. Type any example into the Audit sheet to follow it."
    )
    row = sheet.title(f"Findings for {model.name}", about.strip(), _SPAN)
    for write in (_write_findings, _write_summary, _write_inputs, _write_constants, _write_scores):
        row = write(sheet, row, audit)
    _write_curves(book, audit)
    # A refused case would open the sheet on #N/A.
    examples = (list(finding.example.inputs.values()) for finding in audit.findings)
    case = next(
        (case for case in filter(None, examples) if np.isfinite(model.predict([case])[0])), None
    )
    write_steps_sheet(book.sheet("Audit"), add_model(book, model), case)
    return book


def _write_findings(sheet: Sheet, row: int, audit: Audit) -> int:
    if not audit.findings:
        return sheet.paragraph(row, "No findings.", _SPAN, styles.LABEL | styles.GOOD)
    sheet.write(row, 0, "Finding", styles.HEADING)
    sheet.write(row, 1, "What happens", styles.HEADING, span=_SPAN - 2)
    sheet.write(row, _SPAN - 1, "Example", styles.HEADING | {"indent": 1})
    for line, finding in enumerate(audit.findings, row + 1):
        sheet.write(line, 0, TITLES[finding.kind], _FOUND)
        sheet.write(line, 1, finding.message, span=_SPAN - 2)
        sheet.write(line, _SPAN - 1, audit.describe(finding.example), styles.STATUS)
    return row + 1 + len(audit.findings)


def _write_summary(sheet: Sheet, row: int, audit: Audit) -> int:
    output, row = audit.model.output, sheet.section(row, "The result")
    plausible = (output.title, f"Plausible: {describe_range(output.range, output.unit)}")
    for label, words in [plausible, *audit.summary(), *(("Note", note) for note in audit.notes)]:
        sheet.write(row, 0, label, styles.LABEL)
        sheet.write(row, 1, words, span=_SPAN - 1)
        row += 1
    return row


def _write_inputs(sheet: Sheet, row: int, audit: Audit) -> int:
    if not audit.sensitivity:
        return row
    row = sheet.paragraph(sheet.section(row, "Inputs"), _SENSITIVITY, _SPAN, styles.NOTE)
    columns = [
        *((heading, styles.TEXT) for heading in ("Input", "Range", "Should be")),
        *((heading, _PER_CENT) for heading in ("Whole range", "One at a time")),
    ]
    shares = ((item, audit.sensitivity[item.symbol]) for item in audit.model.inputs)
    rows = (
        [item.title, item.domain, item.trend, own.whole_range / 100, own.one_at_a_time / 100]
        for item, own in shares
    )
    return write_table(sheet, row, columns, rows)


def _write_constants(sheet: Sheet, row: int, audit: Audit) -> int:
    if not audit.constants:
        return row
    row = sheet.paragraph(sheet.section(row, "Printed constants"), _ROUNDING, _SPAN, styles.NOTE)
    columns = [
        *((heading, styles.TEXT) for heading in ("Constant", "In")),
        *((heading, styles.NUMBER) for heading in ("Could be out by", "Moves it by")),
        ("As a share", _PER_CENT),
    ]
    rows = (
        (c.written, c.step, c.half_unit, float(short(c.shift, 3)), c.share)
        for c in audit.constants[:_MOST_CONSTANTS]
    )
    row = write_table(sheet, row, columns, rows)
    if (rest := len(audit.constants) - _MOST_CONSTANTS) > 0:
        return sheet.paragraph(row, f"{rest} more matter less than these.", _SPAN, styles.NOTE)
    return row


def _write_scores(sheet: Sheet, row: int, audit: Audit) -> int:
    if not audit.scores:
        return row
    rows = ((label, audit.scores[key]) for key, label in audit.model.target.measures.items())
    columns = [("Measure", styles.TEXT), ("Raw equation", styles.NUMBER)]
    return write_table(sheet, sheet.section(row, "Scores on the table"), columns, rows)


def _limits_near(curve: Floats, model: Model) -> dict[str, Floats]:
    """The plausible limits that the curve passes. Others would only flatten the chart."""
    low, high = model.output.range
    passed = {
        "Lowest plausible": low if low is not None and (curve < low).any() else None,
        "Highest plausible": high if high is not None and (curve > high).any() else None,
    }
    return {name: np.full(len(curve), end) for name, end in passed.items() if end is not None}


def _write_curves(book: Book, audit: Audit) -> None:
    model, sheet, data = audit.model, book.sheet("Curves"), ChartData(book)
    typical = typical_row(model)
    held = dict(zip((i.symbol for i in model.inputs), as_case(model, typical), strict=True))
    about = (
        "Each curve varies one input of the raw equation and holds the others at: "
        f"{audit.describe(Case(inputs=held, value=math.nan))}."
    )
    row = sheet.title(f"Response curves of {model.name}", about, SPAN + 1)
    shares = {symbol: own.whole_range for symbol, own in audit.sensitivity.items()}
    curves = responses(model.raw, typical, dict(enumerate(model.inputs)))
    charts = [
        curve_chart(data, item, model.output, {model.name: own}, bounds=_limits_near(own, model))
        for item in leading(model.inputs, [shares], MOST_CURVES)
        if len(own := curves[item.symbol]) > 1
    ]
    place_charts(sheet, row, charts)
