"""The Constants sheet of a given equation: each constant under its own name, with its error."""

from plainfit.fitting.constants.errors import CONFIDENCE
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Formula
from plainfit.sheets.engine.layout import write_table
from plainfit.sheets.engine.live import LiveModel

_WIDTHS = (14, 19, 13, 13, 13, 13, 13, 13)
_ABOUT = (
    "Each value is read from the Audit sheet. The errors are as fitted, and do not follow edits."
)


def constants_sheet(book: Book, live: LiveModel) -> list[str]:
    """The sheet, if the model has fitted constants, and its line for the Start sheet."""
    model, provenance = live.model, live.model.provenance
    if not (constants := provenance.constants):
        return []
    sheet = book.sheet("Constants", landscape=len(constants) > 6)
    sheet.set_widths([*_WIDTHS, *[9] * (len(constants) + 1 - len(_WIDTHS))])
    row = sheet.title(f"Constants of {model.name}", _ABOUT, len(_WIDTHS))
    row = sheet.paragraph(row, provenance.given, len(_WIDTHS), styles.CODE) + 1
    ends = [(f"{end} {CONFIDENCE} %", styles.NUMBER) for end in ("Lower", "Upper")]
    columns = [("Constant", styles.LABEL), ("Value", styles.RESULT)]
    columns += [("Standard error", styles.NUMBER), *ends]
    rows = [
        (c.name, Formula(live.cells[c.symbol]), c.standard_error, *c.interval) for c in constants
    ]
    end = write_table(sheet, row, columns, rows)
    sheet.write(row, len(columns), "Remark", styles.HEADING | {"indent": 1}, span=3)
    for line, constant in enumerate(constants, row + 1):
        sheet.write(line, len(columns), constant.remark, styles.STATUS, span=3)
        for column in range(2, len(columns)):  # to the digits that the error leaves
            sheet.cells[line, column].style = styles.suited_to(constant.standard_error or 0)
    row = sheet.paragraph(end + 1, provenance.uncertainty, len(_WIDTHS), styles.NOTE)
    for weakness in provenance.weaknesses:
        row = sheet.paragraph(row, weakness, len(_WIDTHS), styles.WARNING)
    if len(constants) > 1:
        row = sheet.section(row + 1, "Correlations")
        columns = [("", styles.LABEL), *((c.name, styles.decimals(3)) for c in constants)]
        write_table(sheet, row, columns, [(c.name, *c.correlations) for c in constants])
    return ["Constants: each fitted constant, with its standard error and correlations."]
