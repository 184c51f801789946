"""The Method sheet: conventions, limits, the sign-off, and every step and rule."""

from collections.abc import Iterable, Sequence

from plainfit.expression import to_text
from plainfit.geotechnics.methods.method import Method
from plainfit.model import Model
from plainfit.printing.wording import step_note
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Sheet
from plainfit.sheets.pages.boreholes.layouts import LAYOUTS
from plainfit.sheets.pages.start import COLUMNS, write_sign_off

_CONVENTIONS = {
    "Water tables": (
        "The level on the day of the test normalises the test, through CN and Ic. The design level "
        "gives CSR and Kσ, and says what is saturated: only that part of a layer settles, though a "
        "dry layer that you choose to assess counts whole. Water weighs 9.81 kN/m³ and an "
        "atmosphere is 101.325 kPa."
    ),
    "Incomplete": (
        "A row whose inputs are refused is not taken for zero. It makes the totals lower bounds, "
        "as does saturated ground that may liquefy and has no test, or lies below 34 m. A deeper "
        "test that you choose to assess takes rd at 34 m. Ground beneath the log is never counted."
    ),
    "LPI and LSN": (
        "LPI covers the top 20 m, and LSN every assessed layer. Each takes the middle of the "
        "assessed part as its depth."
    ),
}
_NEIGHBOURS = "above_x and below_x are x in the next row up and down. given(x) is 1 for a number."


def _section(sheet: Sheet, row: int, title: str, lines: Iterable[tuple[str, str]]) -> int:
    row = sheet.section(row, title)
    for label, words in lines:
        sheet.write(row, 0, label, styles.LABEL)
        sheet.write(row, 1, words, span=COLUMNS - 1)
        row += 1
    return row


def write_method(
    sheet: Sheet, methods: Sequence[Method], chain: Sequence[Model], credit: str
) -> dict[Method, Area]:
    """Returns where each method's statuses are, for the rows to look up."""
    sheet.set_widths([23, 30, 12, 16, 24])
    own = [
        (f"{method.name}: {topic.lower()}", words)
        for method in methods
        for topic, words in LAYOUTS[method.name].conventions.items()
    ]
    row = _section(sheet, sheet.title("Method") - 1, "Conventions", [*own, *_CONVENTIONS.items()])
    sources = {(m.provenance.citation, m.provenance.evidence): None for m in chain}
    cited = [(f"Evidence: {level}", words) for words, level in sources]
    row = _section(sheet, row, "Sources", cited + [("Data as supplied", credit)] * bool(credit))
    limits = ((m.name, " ".join(m.provenance.weaknesses)) for m in chain)
    row = _section(sheet, row, "Known weaknesses", limits)
    row = sheet.section(row, "Functions to type, in Excel 365, 2024 or the web")
    for model in chain:
        row = sheet.paragraph(row, f"={model.signature}", COLUMNS, styles.CODE)
    row, statuses = write_sign_off(sheet, row), {}
    for method in methods:
        sheet.page_breaks.append(row)
        row = sheet.section(row, f"{method.name}: each row's steps")
        row = sheet.paragraph(row, _NEIGHBOURS, COLUMNS, styles.NOTE)
        steps = ((step.name, step_note(step), to_text(step.expression)) for step in method.steps)
        row = sheet.section(_lines(sheet, row, steps), f"{method.name}: the first rule that holds")
        statuses[method] = sheet.column(1, row, len(method.rules))
        rules = (
            (f"Rule {number}", rule.status.strip() or "An unused row", to_text(rule.when))
            for number, rule in enumerate(method.rules, 1)
        )
        row = _lines(sheet, row, rules)
    return statuses


def _lines(sheet: Sheet, row: int, lines: Iterable[tuple[str, str, str]]) -> int:
    for name, words, expression in lines:
        sheet.write(row, 0, name, styles.LABEL)
        sheet.write(row, 1, words)
        sheet.write(row, 2, expression, styles.CODE, span=COLUMNS - 2)
        row += 1
    return row
