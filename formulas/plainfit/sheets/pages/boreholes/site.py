"""The Site sheet: the earthquake and the site's values, and every profile's totals."""

from collections.abc import Sequence

from plainfit.geotechnics.methods.conditions import STAND_INS, site_input
from plainfit.geotechnics.methods.site import Site
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, address
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import write_table
from plainfit.sheets.engine.paging import write_job
from plainfit.sheets.pages.boreholes.profile import (
    INCOMPLETE,
    SAME_LEVEL,
    TOTALS,
    UNKNOWN,
    Cells,
    in_range,
    mark_results,
)

_COLUMNS = 11
_INCOMPLETE, _LABELS = _COLUMNS + 1, _COLUMNS + 2  # working columns, not printed
_ABOUT = (
    "Triggering by Boulanger and Idriss 2014, and settlement by Ishihara and Yoshimine. Change a "
    "yellow cell and the whole site recalculates. The Method sheet has the conventions."
)
_REMARKS = {
    "water_table": "In the earthquake. A borehole's own can be typed on its sheet.",
    "hole_diameter": "No correction under 150 mm.",
    "CS": "1 for a standard sampler.",
    "CFC": "CFC is 0 unless the site is calibrated.",
    "test_water_table": "If it was deeper than the design level, say so, or FS is too high.",
    "FC_site": "Clean sand, 0, is the worst case.",
    "unit_weight_site": "Neither light nor heavy is always the safer: try 17 and 21.",
    "ER_site": "That of the hammer used. Too high is unsafe: a donut may give only 45.",
    "area_ratio_site": "It is on the cone's calibration sheet.",
}
_KEY = (
    "Colour means danger: red is FS under 1, or a settlement, LPI or LSN from {}; amber is from "
    "{}. A total reads ≥ where it lacks ground that could liquefy, and its sheet says which. The "
    "last three columns count tests or readings."
).format(*(", ".join(str(total[2][level]) for total in TOTALS.values()) for level in (1, 0)))


def write_conditions(sheet: Sheet, site: Site, source: str) -> tuple[Cells, int]:
    """Returns the cell of each value, by the methods' symbol, and the next free row."""
    sheet.set_widths([26, 11, 7, 7, 8, 10, 7, 7, 9, 7, 9])
    about = f"{source}. {_ABOUT}" if source else _ABOUT
    row = write_job(sheet, sheet.title("Liquefaction and settlement", about, _COLUMNS) - 1)
    cells = {}
    for symbol, stated in site.conditions.stated.items():
        if not any(symbol in method.inputs for method in site.methods):
            continue
        if symbol in ("M", STAND_INS[0]):
            lacking = "Where the log has no usable value"
            row = sheet.section(row, "Earthquake and site" if symbol == "M" else lacking)
        item, cells[symbol] = site_input(symbol), sheet.reference(row, 1)
        sheet.write(row, 0, item.heading.replace("Peak ground acceleration", "PGA"))
        value = site.values.get(symbol, SAME_LEVEL)
        cell = sheet.entry(row, 1, value)
        usable, remark = in_range(cell, item), f'"{_REMARKS.get(symbol, "")}"'
        if symbol == "test_water_table":
            usable = f'OR({usable},TRIM({cell})="",TRIM({cell})="{SAME_LEVEL}")'
        elif stated is None:
            remark = f'IF({cell}={value},"Assumed. ","")&{remark}'
        words = Formula(f'IF({usable},{remark},"Refused: it must be {item.domain}.")')
        sheet.write(row, 2, words, styles.STATUS | {"font_color": styles.GREY}, span=_COLUMNS - 2)
        sheet.colour_verdicts(sheet.column(2, row, 1))
        row += 1
    return cells, row


def write_summary(sheet: Sheet, row: int, site: Site, figures: Sequence[Cells]) -> None:
    nouns = [method.noun for method in site.methods]
    first = sheet.section(row, " and ".join(f"{noun}s" for noun in nouns).capitalize()) + 1
    columns = {
        **{n: (h, styles.decimals(places, styles.RESULT)) for n, (h, places, _) in TOTALS.items()},
        "FS": ("Lowest FS", styles.decimals(2, styles.RESULT)),
        "cover": ("Totals are", styles.NUMBER),
        "water_table": ("Water (m)", styles.decimals(2)),
        "base": ("Log to (m)", styles.decimals(1)),
        "assessed": ("Assessed", styles.NUMBER),
        "left out": ("Left out", styles.NUMBER),
        UNKNOWN: ("Unknown", styles.NUMBER),
    }
    rows: list[list[str | Formula]] = []
    for profile, cells in zip(site.boreholes, figures, strict=True):
        cells = {**cells, "cover": f'IF({cells[INCOMPLETE]}>0,"incomplete","complete")'}
        name = Formula(f'{cells["name"]}&""') if "name" in cells else profile.name
        rows.append([name, *(Formula(cells[column]) for column in columns)])
    row = write_table(sheet, first - 1, [(nouns[0], styles.LABEL), *columns.values()], rows)
    _mark(sheet, first, figures)
    row = sheet.paragraph(row, _KEY, _COLUMNS, styles.NOTE)
    if site.notices:
        row = sheet.section(row, "About the log, as first calculated")
    for notice in site.notices:
        row = sheet.paragraph(row, notice, _COLUMNS)
    if len(rows) > 1:
        row = _write_chart(sheet, row, first, len(rows))
    sheet.print_to = (row, _COLUMNS - 1)


def _mark(sheet: Sheet, first: int, figures: Sequence[Cells]) -> None:
    """In the totals, and in the chart's labels: Excel draws "unknown" as a bar of zero."""
    sheet.write_row(first - 1, ["Incomplete", "Chart label"], styles.WORKING_HEADING, _INCOMPLETE)
    sheet.set_widths([11, 22], _INCOMPLETE)
    for row, cells in enumerate(figures, first):
        flag = sheet.write(row, _INCOMPLETE, Formula(cells[INCOMPLETE]), styles.WORKING)
        mark = f'IF(ISNUMBER({address(row, 1)})," (at least)"," ({UNKNOWN})")'
        label = Formula(f'{address(row, 0)}&IF({flag}>0,{mark},"")')
        sheet.write(row, _LABELS, label, styles.WORKING)
    areas = {n: sheet.column(at, first, len(figures)) for at, n in enumerate((*TOTALS, "FS"), 1)}
    mark_results(areas, "$" + address(first, _INCOMPLETE))


def _write_chart(sheet: Sheet, row: int, first: int, count: int) -> int:
    bars = Series("Settlement", sheet.column(_LABELS, first, count), sheet.column(1, first, count))
    title, y = "Settlement across the site", Axis("Settlement (mm)", low=0)
    chart = Chart(title=title, series=[bars], y=y, kind="column", size=(780, 300))
    sheet.chart(row + 1, 0, chart)
    sheet.heights.update(dict.fromkeys(range(row, row + chart.rows + 2), 15))
    if row + chart.rows > 50:  # it would be split between two pages
        sheet.page_breaks.append(row)
    return row + chart.rows + 1
