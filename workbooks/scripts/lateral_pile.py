"""lateral-pile.xlsx: four methods side by side, all in m, kPa and kN."""

from collections.abc import Sequence
from pathlib import Path

from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, address, fixed
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import place_charts
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.paging import print_first_rows
from plainfit.sheets.engine.rows import Results
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.side_by_side import (
    REFUSED_WORD,
    SMALL_STATUS,
    Workings,
    catalogue_book,
    number_or,
)

ROWS, PRINTED_ROWS, POINTS = 30, 12, 21
METHODS = ("Broms", "Hansen", "GP", "MARS")
GUIDE = {
    "Side by side": "the methods that apply to each pile that you type, all in m, kPa and kN.",
    "Curves": "capacity against embedment, for a full-size pile and a model pile.",
}
WARNING = (
    "These are ultimate loads on one free-headed pile in uniform clay, with no factor of safety, "
    "and none checks deflection. GP and MARS (Muduli et al. 2015) hold for laboratory model piles "
    "alone, so they stay blank for any other."
)
INPUTS = (
    "Diameter D (m)",
    "Embedded length L (m)",
    "Load height e (m)",
    "Su (kPa)",
    "Yield moment (kNm)",
)
# The entries' worked examples. Their yield moments are assumed.
PILES = (
    ("Bored pile", 0.6, 6, 0.5, 50, 1000),
    ("Reese's example", 0.305, 2.44, 0.61, 47.9, 200),
    ("No yield moment", 0.6, 7, 0.5, 60, None),
    ("Light cage", 0.6, 7, 0.5, 60, 250),
    ("Model pile", 0.013, 0.26, 0, 24, 0.05),
    ("Model pile", 0.018, 0.3, 0.05, 7.2, 0.05),
)
# Each curve's pile: D, the shortest and longest L, e, Su and the yield moment.
CURVES = {
    "Full-size pile": (0.6, 2, 12, 0.5, 50, 1000),
    "Model pile": (0.013, 0.13, 0.3, 0, 24, 0.05),
}
LOAD = styles.RESULT | {"num_format": '[<0]"refused";[<10]0.000;0.0'}
OFF_SCALE = "-1000000"  # Excel would plot text as 0, and #N/A would open as an error


class FourMethods:
    """The fitted pair takes mm and gives N, so its lengths get columns of their own."""

    def __init__(self, sheet: Sheet, lives: Sequence[LiveModel], first_column: int) -> None:
        self.sheet, self.first_column = sheet, first_column
        self.workings = Workings(sheet, lives, first_column + 4)
        self.widest = lives[2].model.inputs[0].range[1]

    def write_headings(self, row: int) -> None:
        lengths = ("D (mm)", "L (mm)", "e (mm)")
        self.sheet.write_row(row, lengths, styles.WORKING_HEADING, self.first_column)
        self.workings.write_headings(row)

    def write(
        self, row: int, cells: Sequence[str], refused: str, unused: str = ""
    ) -> tuple[list[Formula], list[Formula], Results]:
        """The four loads in kN, the four statuses, and Broms's own results."""
        millimetres = [
            self.sheet.write(row, column, number_or(cell, f"ROUND(1000*{cell},6)"), styles.WORKING)
            for column, cell in enumerate(cells[:3], self.first_column)
        ]
        model_pile = [*millimetres, cells[3]]
        results = self.workings.write(row, [cells, cells, model_pile, model_pile], unused)
        loads, statuses = [r.value(refused=refused) for r in results], [r.status for r in results]
        full_size = f"AND(ISNUMBER({millimetres[0]}),{millimetres[0]}>{self.widest})"
        idle = '""' if refused == REFUSED_WORD else refused
        for index in (2, 3):
            newtons = results[index].value(refused='""').text
            loads[index] = number_or(newtons, f"{newtons}/1000", loads[index].text)
            loads[index] = Formula(f"IF({full_size},{idle},{loads[index].text})")
            statuses[index] = Formula(f'IF({full_size},"",{statuses[index].text})')
        return loads, statuses, results[0]


def write_side_by_side(sheet: Sheet, lives: Sequence[LiveModel]) -> None:
    sheet.set_widths([15, 9, 10.5, 7.5, 6, 8.5, 8, 8, 8, 8, 8.5, 33, 33, 8, 8, 30, 3])
    sheet.title("Lateral capacity of a pile in clay")
    sheet.paragraph(1, WARNING, 16, styles.WARNING)
    about = (
        "Type in the yellow cells. A capacity needs the pile's yield moment. Without one, the "
        "sheet gives only what the soil could carry, by Broms, and the moment that this needs. "
        f"The first {PRINTED_ROWS} rows print, until you set a larger print area."
    )
    top = sheet.paragraph(2, about, 16, styles.NOTE) + 1
    words = styles.HEADING | {"indent": 1}
    sheet.write(top - 1, 0, "Pile", styles.HEADING)
    results = ["Broms (kN)", "Hansen (kN)", "Governs", "Soil alone (kN)", "Moment needed (kNm)"]
    sheet.write_row(top - 1, [*INPUTS, *results], styles.NUMBER_HEADING, 1)
    sheet.write_row(top - 1, METHODS[:2], words, 11)
    sheet.write_row(top - 1, ["GP (kN)", "MARS (kN)"], styles.NUMBER_HEADING, 13)
    sheet.write(top - 1, 15, "GP and MARS, for model piles", words)
    methods = FourMethods(sheet, lives, 17)
    methods.write_headings(top - 1)
    for row, (name, *numbers) in enumerate([*PILES, *[[None] * 6] * (ROWS - len(PILES))], top):
        sheet.entry(row, 0, name, styles.TEXT_ENTRY)
        cells = [sheet.entry(row, column, value) for column, value in enumerate(numbers, 1)]
        unused = f"COUNTA({cells[0]}:{cells[-1]})=0"
        loads, statuses, broms = methods.write(row, cells, REFUSED_WORD, unused)
        yields = f'IF({broms.cells["H_long"]}<{broms.cells["H_short"]},"pile","soil")'
        sheet.write_row(row, loads[:2], LOAD, 6)
        sheet.write(row, 8, number_or(address(row, 6), yields), styles.NUMBER)
        soil = [broms.value(step, refused='""') for step in ("H_short", "M_soil")]
        sheet.write_row(row, soil, styles.NUMBER | {"num_format": LOAD["num_format"]}, 9)
        sheet.write_row(row, statuses[:2], SMALL_STATUS, 11)
        sheet.write_row(row, loads[2:], LOAD, 13)
        worse = f'IF({statuses[2].text}="OK",{statuses[3].text},{statuses[2].text})'
        sheet.write(row, 15, Formula(worse), SMALL_STATUS)
    sheet.heights |= dict.fromkeys(range(top, top + ROWS), 46)  # room for any status
    sheet.colour_verdicts(sheet.area(top, 11, top + ROWS - 1, 15))
    sheet.freeze, sheet.repeated_row = (top, 1), top - 1
    print_first_rows(sheet.area(top, 0, top + ROWS - 1, 5), PRINTED_ROWS, 15)


def write_curves(sheet: Sheet, lives: Sequence[LiveModel]) -> None:
    sheet.set_widths([15] * 10)
    about = (
        "A method is drawn only where it is not refused. Broms levels off where the pile yields "
        "before the soil fails, and Hansen stops there."
    )
    row = sheet.title("Lateral capacity against embedment", about, 10)
    headings = ["Pile", INPUTS[0], "L from (m)", "L to (m)", *INPUTS[2:]]
    sheet.write_row(row, headings, styles.NUMBER_HEADING)
    sheet.write(row, 0, headings[0], styles.HEADING)
    methods, charts, top = FourMethods(sheet, lives, 11), [], 30
    for line, (name, pile) in enumerate(CURVES.items(), row + 1):
        sheet.write(line, 0, name, styles.LABEL)
        for column, value in enumerate(pile, 1):
            sheet.entry(line, column, value)
        diameter, shortest, longest, *rest = (fixed(line, n) for n in range(1, len(pile) + 1))
        headings = [f"{name}: L (m)", *(f"{method} (kN)" for method in METHODS)]
        sheet.write_row(top, headings, styles.NUMBER_HEADING)
        methods.write_headings(top)
        for step in range(POINTS):
            between = f"IFERROR({shortest}+({longest}-{shortest})*{step}/{POINTS - 1},0)"
            length = sheet.write(top + 1 + step, 0, Formula(between))
            loads, *_ = methods.write(top + 1 + step, [diameter, length, *rest], OFF_SCALE)
            sheet.write_row(top + 1 + step, loads, LOAD, 1)
        x, *ys = (sheet.column(column, top + 1, POINTS) for column in range(5))
        looks = ("points", "rings") * 2
        series = [Series(m, x, y, look) for m, y, look in zip(METHODS, ys, looks, strict=True)]
        axes = {"x": Axis(INPUTS[1]), "y": Axis("Lateral capacity (kN)", low=0)}
        charts.append(Chart(title=name, series=series, size=(545, 380), **axes))
        top += POINTS + 3
    sheet.print_to = (place_charts(sheet, row + 4, charts), 9)


def build(folder: Path) -> None:
    entries = [f"PILE_LATERAL_{method.upper()}" for method in METHODS]
    book, lives, (table, curves) = catalogue_book("Lateral capacity of a pile", entries, GUIDE)
    write_side_by_side(table, lives)
    write_curves(curves, lives)
    save(book, folder / "lateral-pile.xlsx")
