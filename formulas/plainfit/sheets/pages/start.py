"""The Start sheet: what each model is, how to call it, where it holds, and who checked it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from plainfit.assessment.explanation.cases import shown_cases
from plainfit.errors import ExportError
from plainfit.expression import format_number, to_text
from plainfit.expression.text import quoted
from plainfit.model import Model
from plainfit.printing import summary
from plainfit.printing.excel.lambdas import function_purposes
from plainfit.printing.excel.pasting import default_cells, name_manager_formula, one_cell_formula
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, Value
from plainfit.sheets.engine.paging import write_job
from plainfit.sheets.engine.styles import Style
from plainfit.version import __version__

COLUMNS = 5
_WIDTHS = (28, 28, 11, 18, 32)
# With the prefix, it is still text after its cell has been opened to copy it.
_TO_PASTE, _PASTED_HEIGHT = styles.CODE | {"quote_prefix": True}, 38
_LONGEST_FORMULA = 1_500  # what one row of the sheet can show
_COLUMNS_SPILL = "Give it columns in place of single values, and it fills one result for each row."
_WHERE_FUNCTIONS_WORK = (
    "Typing these functions needs Excel 365, 2024 or Excel for the web. The sheets themselves use "
    "only ordinary formulas, with no macros or links, and are written for Excel 2010 or later and "
    "LibreOffice. To add the functions to a copy of your own workbook, run: plainfit export "
    "THIS.xlsx --into YOURS.xlsx -o NEW.xlsx. Without Python, paste one of the texts below."
)


def write_start(sheet: Sheet, models: Sequence[Model], verdict: str, guide: Sequence[str]) -> None:
    """`verdict` refers to the self-check's; `guide` has a line about each of the other sheets."""
    sheet.set_widths(_WIDTHS)
    single = models[0] if len(models) == 1 else None
    row = sheet.title(sheet.book.title, single.description if single else "", COLUMNS)
    row = write_sign_off(sheet, write_verdict(sheet, write_job(sheet, row), verdict))
    if single:
        row = write_description(sheet, row, single)
        # The rest is for the screen.
        sheet.print_to, sheet.most_pages = (row - 1, COLUMNS - 1), 1
    else:
        row = sheet.section(row, "Functions")
        for model in models:
            row = sheet.paragraph(row, f"={model.signature}", COLUMNS, styles.CODE | {"bottom": 0})
            row = sheet.paragraph(
                row, model.description or model.output.heading, COLUMNS, styles.TEXT
            )
    row = sheet.section(row, "Using this workbook")
    for line in (*guide, _WHERE_FUNCTIONS_WORK):
        row = sheet.paragraph(row, line, COLUMNS)
    for model in () if single else models:
        sheet.page_breaks.append(row)
        sheet.write(row, 0, model.name, styles.TITLE)
        sheet.heights[row] = 36
        row = write_description(sheet, sheet.paragraph(row + 1, model.description, COLUMNS), model)
    sheet.print_to = sheet.print_to or (row - 1, COLUMNS - 1)
    for model in models:
        row = _write_to_paste(sheet, row, model)


def _write_to_paste(sheet: Sheet, row: int, model: Model) -> int:
    """The model as text for another workbook, in each form that can hold it."""
    forms: dict[Callable[[Model], str], str] = {
        one_cell_formula: "One cell, in any Excel: copy this text from the formula bar. It reads "
        f"the inputs, in order, from {', '.join(default_cells(model))}.",
        name_manager_formula: "As a function: in Formulas > Name Manager > New, type the name "
        f"{model.name} and paste this into Refers to.",
    }
    texts = {}
    for form, advice in forms.items():
        with suppress(ExportError):
            texts[advice] = form(model)
    row = sheet.section(row, f"{model.name} as text to paste") if texts else row
    for advice, text in texts.items():
        row = sheet.paragraph(sheet.paragraph(row, advice, COLUMNS), text, COLUMNS, _TO_PASTE)
        sheet.heights[row - 1] = _PASTED_HEIGHT
    return row


def write_verdict(sheet: Sheet, row: int, verdict: str) -> int:
    sheet.colour_verdicts(sheet.column(1, row, 1))
    row = _line(sheet, row, "Self-check", Formula(verdict), styles.LABEL)
    return _line(sheet, row, "Written by", f"plainfit {__version__}")


def write_sign_off(sheet: Sheet, row: int) -> int:
    """A block for the originator and the checker, five columns wide."""
    row = sheet.section(row, "Sign-off")
    sheet.write_row(row, ["Role", "Name", "Date"], styles.HEADING)
    sheet.write(row, 3, "Signature", styles.HEADING, span=2)
    for offset, role in enumerate(("Originator", "Checker"), 1):
        sheet.heights[row + offset] = 26
        sheet.write(row + offset, 0, role, styles.LABEL)
        sheet.entry(row + offset, 1, None, styles.TEXT_ENTRY)
        sheet.entry(row + offset, 2, None, styles.TEXT_ENTRY | {"num_format": "yyyy-mm-dd"})
        sheet.write(row + offset, 3, None, styles.TEXT_ENTRY, span=2, entry=True)
    return row + 3


def write_description(sheet: Sheet, row: int, model: Model) -> int:
    if model.provenance.weaknesses:
        row = sheet.section(row, "Known weaknesses")
    for weakness in model.provenance.weaknesses:
        row = sheet.paragraph(row, weakness, COLUMNS, styles.WARNING)
    for part in (_write_calls, _write_ranges, _write_equation, _write_scores, _write_source):
        row = part(sheet, row, model)
    return row


def _line(
    sheet: Sheet, row: int, label: str, words: Value | Formula, style: Style = styles.TEXT
) -> int:
    sheet.write(row, 0, label, styles.LABEL)
    sheet.write(row, 1, words, style, span=COLUMNS - 1)
    return row + 1


def _write_calls(sheet: Sheet, row: int, model: Model) -> int:
    row = sheet.section(row, "Type in any cell")
    case = shown_cases(model)[0]
    given = (
        "" if v is None else quoted(v) if isinstance(v, str) else format_number(v) for v in case
    )
    typed = ", ".join(given).rstrip(", ")
    (result,) = model.predict([case])
    gives = f"{format_number(result, 4)} {model.output.unit}" if result == result else "#N/A"
    look = styles.CODE | {"bold": True, "bg_color": styles.PALE, "bottom": 0}
    row = sheet.paragraph(row, f"={model.signature}", COLUMNS, look)
    row = sheet.paragraph(
        row,
        f"For example, ={model.name}({typed}) gives {gives}".rstrip() + ".",
        COLUMNS,
        styles.TEXT,
    )
    row = sheet.paragraph(row, _COLUMNS_SPILL, COLUMNS, styles.TEXT)
    for name, purpose in function_purposes(model).items():
        sheet.write(row, 0, name, styles.CODE, span=2)
        sheet.write(row, 2, purpose, styles.TEXT, span=COLUMNS - 2)
        row += 1
    return row


def _write_ranges(sheet: Sheet, row: int, model: Model) -> int:
    row = sheet.section(row, "Inputs, in order, and the result")
    lines = [
        ("Symbol", "Meaning", "Unit", "Range"),
        *summary.input_rows(model),
        summary.output_row(model),
    ]
    for index, (*words, limits) in enumerate(lines):
        look = styles.HEADING if index == 0 else styles.TEXT
        look = look | {"bg_color": styles.PALE} if index == len(lines) - 1 else look
        sheet.write_row(row + index, words, look)
        sheet.write(row + index, 3, limits, look, span=2)
    return row + len(lines)


def _write_equation(sheet: Sheet, row: int, model: Model) -> int:
    row = sheet.section(row, "Equation")
    for step in model.equation:
        text = to_text(step.expression)
        shown = text if len(text) <= _LONGEST_FORMULA else "too long for this page: see its audit"
        row = _line(sheet, row, step.name, f"= {shown}", styles.CODE)
    return row


def _write_scores(sheet: Sheet, row: int, model: Model) -> int:
    if not (scores := summary.score_rows(model)):
        return row
    row = sheet.section(row, f"Accuracy, on {summary.scored_quantity(model)}")
    sheet.write(row, 0, "Measure", styles.HEADING)
    sheet.write(row, 1, "Held out (expect this)", styles.NUMBER_HEADING)
    sheet.write(row, 2, "Training (optimistic)", styles.NUMBER_HEADING, span=2)
    for row, (name, held_out, training) in enumerate(scores, row + 1):  # noqa: B020
        sheet.write(row, 0, name)
        for column, value, look in ((1, held_out, styles.RESULT), (2, training, styles.NUMBER)):
            shown = look if value is None or value % 1 == 0 else styles.suited_to(value, look)
            sheet.write(row, column, value, shown, span=column)
    return row + 1


def _write_source(sheet: Sheet, row: int, model: Model) -> int:
    lines = [*summary.source_rows(model), *(("Note", note) for note in model.provenance.notes)]
    row = sheet.section(row, "Source") if lines else row
    for label, words in lines:
        row = _line(sheet, row, label, words)
    return row
