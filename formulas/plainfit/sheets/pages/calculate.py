"""The Calculate sheet: a table to type or paste inputs into."""

from collections.abc import Sequence

import numpy as np

from plainfit.assessment.explanation.cases import shown_cases
from plainfit.model.parts import Quantity
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import PASS, Formula, Sheet, address
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.paging import print_first_rows
from plainfit.sheets.engine.rows import RowCalculation, entry_style

_PRINTED_ROWS = 25  # one page, where every row would be many blank ones
_WIDEST_FIXED = 1e6  # larger results, such as a modulus in Pa, would show as ####
VERDICT_ROW = 2


def heading_widths(quantities: Sequence[Quantity]) -> list[float]:
    """Wide enough for each heading's longest word, and for the rest on a few lines."""
    words = (max(map(len, item.heading.split() or [""])) for item in quantities)
    lines = (len(item.heading) // 3 for item in quantities)
    return [min(26, max(11, word + 2, line + 2)) for word, line in zip(words, lines, strict=True)]


def write_calculate(sheet: Sheet, live: LiveModel, rows: int) -> None:
    model, inputs, outputs = live.model, live.model.inputs, live.model.outputs
    status_column = len(inputs) + len(outputs)
    sheet.landscape = True
    sheet.set_widths([*heading_widths([*inputs, *outputs]), 78])
    about = (
        "Type or paste inputs under the headings, one case a row; the first rows are examples. "
        "The grey columns to the right hold the working. For more rows, copy a whole row down."
    )
    if rows > _PRINTED_ROWS:
        about += f" The first {_PRINTED_ROWS} rows print, until you set a larger print area."
    top = sheet.title(f"Calculate {model.name}", about, status_column + 1) + 1
    sheet.write_row(top - 1, [item.heading for item in (*inputs, *outputs)], styles.NUMBER_HEADING)
    sheet.write(top - 1, status_column, "Status", styles.HEADING | {"indent": 1})
    calculation = RowCalculation(live, status_column + 2)
    calculation.write_headings(sheet, top - 1)
    cases = shown_cases(model)
    digits = styles.ANY_SIZE if np.all(np.abs(model.raw(cases[:1])) < _WIDEST_FIXED) else {}
    looks = [(styles.NUMBER if o.name else styles.RESULT) | digits for o in outputs]
    entries = list(map(entry_style, inputs))
    for row in range(top, top + rows):
        case = cases[row - top] if row - top < len(cases) else [None] * len(inputs)
        arguments = [sheet.entry(row, n, value, entries[n]) for n, value in enumerate(case)]
        unused = f"COUNTA({address(row, 0)}:{address(row, len(inputs) - 1)})=0"
        results = calculation.write(sheet, row, arguments, unused=unused)
        for column, (output, look) in enumerate(zip(outputs, looks, strict=True), len(inputs)):
            sheet.write(row, column, results.value(output.symbol), look)
        sheet.write(row, status_column, results.status, styles.STATUS)
    for column, item in enumerate(inputs):
        if item.categories:
            sheet.choices.append((sheet.column(column, top, rows), item.categories))
    sheet.colour_verdicts(sheet.column(status_column, top, rows))
    sheet.freeze, sheet.repeated_row = (top, 0), top - 1
    sheet.spare_rows = range(top + len(cases), top + rows - 1)
    print_first_rows(
        sheet.area(top, 0, top + rows - 1, len(inputs) - 1), _PRINTED_ROWS, status_column
    )


def show_failure(sheet: Sheet, verdict: str) -> None:
    """Whoever types inputs here must see it if the self-check fails."""
    look = styles.PLAIN | {"bold": True, "font_color": styles.BAD["font_color"]}
    sheet.write(
        VERDICT_ROW, 0, Formula(f'IF(LEFT({verdict},{len(PASS)})="{PASS}","",{verdict})'), look
    )
