"""pohang-settlement.xlsx: the five boreholes, as published and by each Pohang entry."""

from collections.abc import Sequence
from pathlib import Path

from plainfit.catalogue import names
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import place_charts, write_table
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.side_by_side import REFUSED_WORD, SMALL_STATUS, Workings, catalogue_book
from plainfit.tables import read_table

DATA = Path(__file__).resolve().parents[1] / "pohang.csv"
PREFIX, TEST_BOREHOLE = "SETTLEMENT_POHANG", "BH-A-5"
LABELS = {"_REPTREE": "REP tree", "_FOREST": "Forest", "": "Fitted equation"}
GUIDE = {
    "Profiles": "each borehole's total settlement and its profile with depth.",
    "Layers": "the 100 layers, as published and by each model.",
}
WARNING = (
    "Valid for the Pohang site and earthquake alone. The published settlements appear to be the "
    "output of a numerical model, not measurements, and Ishihara and Yoshimine's method gives "
    "about 20 times more. For any other site use spt-liquefaction.xlsx."
)
PUBLISHED = 5  # the column of the published settlement; the models' follow it


def labels(lives: Sequence[LiveModel]) -> list[str]:
    return ["Published", *(LABELS[live.model.name.removeprefix(PREFIX)] for live in lives)]


def write_layers(sheet: Sheet, lives: Sequence[LiveModel]) -> dict[str, range]:
    """Returns each borehole's rows."""
    table, inputs = read_table(DATA), lives[0].model.inputs
    status = PUBLISHED + 1 + len(lives)
    sheet.set_widths([10, *[11] * (status - 1), 70, 3])
    sheet.title("Pohang: settlement of each 1 m layer")
    top = sheet.paragraph(1, WARNING, status + 1, styles.WARNING) + 2
    headings = [*(item.heading for item in inputs), *(f"{name} (mm)" for name in labels(lives))]
    sheet.write(top - 1, 0, "Borehole", styles.HEADING)
    sheet.write_row(top - 1, headings, styles.NUMBER_HEADING, 1)
    sheet.write(top - 1, status, "Status of the REP tree", styles.HEADING | {"indent": 1})
    workings = Workings(sheet, lives, status + 2)
    workings.write_headings(top - 1)
    boreholes = table.column("borehole").texts
    columns = [
        table.column(name).numbers for name in (*(i.symbol for i in inputs), "settlement_mm")
    ]
    for row, (name, *numbers, published) in enumerate(zip(boreholes, *columns, strict=True), top):
        sheet.write(row, 0, name)
        cells = [sheet.write(row, column, value) for column, value in enumerate(numbers, 1)]
        results = workings.write(row, [cells] * len(lives))
        sheet.write(row, PUBLISHED, published, styles.decimals(2))
        values = [result.value(refused=REFUSED_WORD) for result in results]
        sheet.write_row(row, values, styles.decimals(2, styles.RESULT), PUBLISHED + 1)
        sheet.write(row, status, results[0].status, SMALL_STATUS)
    sheet.colour_verdicts(sheet.column(status, top, len(table)))
    sheet.freeze, sheet.repeated_row = (top, 1), top - 1
    sheet.print_to = (top + len(table) - 1, status)
    sheet.heights |= dict.fromkeys(range(top, top + len(table)), 15)
    starts = {name: top + boreholes.index(name) for name in boreholes}
    return {name: range(start, start + boreholes.count(name)) for name, start in starts.items()}


def write_profiles(sheet: Sheet, layers: Sheet, rows: dict[str, range], shown: list[str]) -> None:
    sheet.set_widths([16] * 10)
    sheet.title("Pohang: liquefaction settlement at five boreholes")
    row = sheet.section(sheet.paragraph(1, WARNING, 10, styles.WARNING), "Total settlement (mm)")
    totals, charts = [], []
    for name, own in rows.items():
        depth = layers.column(1, own[0], len(own))
        areas = [layers.column(PUBLISHED + n, own[0], len(own)) for n in range(len(shown))]
        sums = (Formula(f"IF(COUNT({a})={len(own)},SUM({a}),{REFUSED_WORD})") for a in areas)
        totals.append([name, "testing" if name == TEST_BOREHOLE else "training", *sums])
        series = [
            Series(label, area, depth, "points" if label == shown[0] else "line")
            for label, area in zip(shown, areas, strict=True)
        ]
        x, y = Axis("Settlement of the layer (mm)", 0, 4), Axis("Depth (m)", 0, 20, reverse=True)
        charts.append(Chart(title=name, series=series, x=x, y=y, size=(232, 440)))
    numbers = [(label, styles.decimals(1, styles.RESULT)) for label in shown]
    columns = [("Borehole", styles.LABEL), ("Used for", styles.TEXT), *numbers]
    row = write_table(sheet, row, columns, totals)
    sheet.print_to = (place_charts(sheet, row + 1, charts, across=len(charts)) - 1, 9)


def build(folder: Path) -> None:
    entries = [PREFIX + suffix for suffix in LABELS if PREFIX + suffix in names()]
    book, lives, (profiles, layers) = catalogue_book("Settlement at Pohang", entries, GUIDE)
    write_profiles(profiles, layers, write_layers(layers, lives), labels(lives))
    save(book, folder / "pohang-settlement.xlsx")
