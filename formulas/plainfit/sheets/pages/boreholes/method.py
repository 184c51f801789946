"""The Method sheet: conventions, limits, every step's formula, and the sign-off."""

from collections.abc import Sequence

from plainfit.expression import to_text
from plainfit.geotechnics.methods.layer import layer_model
from plainfit.model import Model
from plainfit.printing.wording import step_note
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Sheet
from plainfit.sheets.pages.start import COLUMNS, write_sign_off

_CONVENTIONS = {
    "Layers": (
        "A test stands for the ground between the midpoints to its neighbours. The first layer "
        "starts at the surface. The last ends half the previous spacing below its test; a lone "
        "test's ends at 1.5 times its depth. Boundaries between logged strata are not used, "
        "and ground beneath the last layer is not in the totals."
    ),
    "Depth": ("The depth in the log; in an AGS4 file, the top of the test."),
    "Stresses": (
        "Each unit weight applies over its layer, and stresses are taken at the test. Water "
        "weighs 9.81 kN/m³ and an atmosphere is 101.325 kPa. The same water table serves for the "
        "day of the test and the day of the earthquake."
    ),
    "Water table": (
        "A layer is assessed when any of it is below the water table, and only that part settles. "
        "A dry layer that you choose to assess counts whole."
    ),
    "Left out": (
        "Clay, peat, rock, SPT refusals, layers excluded in the log, dry layers and tests below "
        "34 m add nothing. Silt, gravel and soil that cannot be told from its description are "
        "assessed. A test below 34 m that you choose to assess takes rd at 34 m."
    ),
    "Unknown": (
        "A layer whose inputs are refused is not taken for zero: its borehole's totals are marked "
        "as lower bounds until it is corrected or given a reason. They are also marked where a "
        "test lies below 34 m, or a logged stratum of sand, silt or gravel has no test."
    ),
    "Fines, unit weight": (
        "From an AGS4 file: the nearest grading or density specimen within 1 m and in the same "
        "stratum. Otherwise the Site sheet's value, in an orange cell."
    ),
    "LPI and LSN": (
        "LPI covers the top 20 m, and LSN every assessed layer. Each takes the middle of the "
        "assessed part as its depth."
    ),
}


def write_method(sheet: Sheet, chain: Sequence[Model]) -> None:
    sheet.set_widths([18, 32, 12, 16, 24])

    def section(row: int, title: str, lines: Sequence[tuple[str, str]]) -> int:
        row = sheet.section(row, title)
        for label, words in lines:
            sheet.write(row, 0, label, styles.LABEL)
            sheet.write(row, 1, words, span=COLUMNS - 1)
            row += 1
        return row

    row = section(sheet.title("Method") - 1, "Conventions", list(_CONVENTIONS.items()))
    sources = {(m.provenance.citation, m.provenance.evidence): None for m in chain}
    row = section(row, "Sources", [(f"Evidence: {level}", words) for words, level in sources])
    limits = [(m.output.symbol, " ".join(m.provenance.weaknesses)) for m in chain]
    row = section(row, "Known weaknesses", limits)
    row = sheet.section(row, "Functions to type, in Excel 365, 2024 or the web")
    for model in chain:
        row = sheet.paragraph(row, f"={model.signature}", COLUMNS, styles.CODE)
    row = write_sign_off(sheet, row)
    sheet.page_breaks.append(row)
    row = sheet.section(row, "Each row's steps")
    for row, step in enumerate(layer_model().steps, row):  # noqa: B020
        sheet.write(row, 0, step.name, styles.LABEL)
        sheet.write(row, 1, step_note(step))
        sheet.write(row, 2, to_text(step.expression), styles.CODE, span=COLUMNS - 2)
