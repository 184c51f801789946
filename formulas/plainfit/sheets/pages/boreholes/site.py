"""The Site sheet: the earthquake and the site's values, and every borehole's totals."""

from collections.abc import Sequence

from plainfit.geotechnics.methods.layer import PROPERTIES, layer_input
from plainfit.geotechnics.methods.site import Site
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, address
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import write_table
from plainfit.sheets.pages.boreholes.layers import FILLED, UNKNOWN
from plainfit.sheets.pages.boreholes.profile import INCOMPLETE, TOTALS, Cells, mark_lower_bounds

_COLUMNS = 10
_INCOMPLETE, _LABELS = _COLUMNS + 1, _COLUMNS + 2  # working columns, not printed
_ABOUT = (
    "SPT triggering by Boulanger and Idriss 2014, and settlement by Ishihara and Yoshimine. Change "
    "a yellow or orange cell and the whole site recalculates. The Method sheet has the conventions."
)
_REMARKS = {
    "water_table": "A borehole's own can be typed on its sheet.",
    "hole_diameter": "No correction under 150 mm.",
    "CS": "1 for a standard sampler.",
    "ER": "It must be that of the hammer used. Too high a value is unsafe.",
}
_ASSUMED = {
    "FC": "Assumed: clean sand, which is the worst case.",
    "unit_weight": "Assumed: whichever of 17 and 21 first settled the site more.",
    "ER": "Assumed. A donut hammer may give only 45.",
}


def write_conditions(sheet: Sheet, site: Site) -> tuple[Cells, int]:
    """Returns the cell of each value, by the layer model's symbol, and the next free row."""
    sheet.set_widths([25, 11, 8, 8, 8, 7, 7, 9, 7, 9])
    row = sheet.title("Liquefaction and settlement", f"{site.log.source}. {_ABOUT}", _COLUMNS) - 1
    cells = {}
    for symbol, stated in site.conditions.stated.items():
        if symbol in ("M", PROPERTIES[0]):
            lacking = "Where the log has no usable value"
            row = sheet.section(row, "Earthquake and site" if symbol == "M" else lacking)
        item, cells[symbol] = layer_input(symbol), sheet.reference(row, 1)
        sheet.write(row, 0, item.heading.replace("Peak ground acceleration", "PGA"))
        look = FILLED if symbol in PROPERTIES else styles.ENTRY
        cell = sheet.entry(row, 1, site.values[symbol], look)
        remark = _ASSUMED[symbol] if stated is None else _REMARKS.get(symbol, "")
        low, high = item.range
        usable = f"AND(ISNUMBER({cell}),{cell}>={low:g},{cell}<={high:g})"
        words = Formula(f'IF({usable},"{remark}","Refused: it must be {item.domain}.")')
        look = styles.STATUS | {"font_color": styles.GREY}
        sheet.write(row, 2, words, look, span=_COLUMNS - 2)
        sheet.colour_verdicts(sheet.column(2, row, 1))
        row += 1
    return cells, row


def write_summary(sheet: Sheet, row: int, site: Site, figures: Sequence[Cells]) -> None:
    first = sheet.section(row, "Boreholes") + 1
    columns = {
        **{n: (h, styles.decimals(places, styles.RESULT)) for n, (h, places) in TOTALS.items()},
        "FS": ("Lowest FS", styles.decimals(2)),
        "water_table": ("Water (m)", styles.decimals(2)),
        "base": ("Log to (m)", styles.decimals(1)),
        "assessed": ("Assessed", styles.NUMBER),
        "left out": ("Left out", styles.NUMBER),
        UNKNOWN: ("Unknown", styles.NUMBER),
    }
    rows: list[list[str | Formula]] = [
        [profile.name, *(Formula(cells[name]) for name in columns)]
        for profile, cells in zip(site.boreholes, figures, strict=True)
    ]
    row = write_table(sheet, first - 1, [("Borehole", styles.LABEL), *columns.values()], rows)
    _mark_incomplete(sheet, first, figures)
    about = (
        "The last three columns count tests. One that is left out, for a reason on its sheet, adds "
        "nothing. A total reads ≥ where it lacks ground that could liquefy: its sheet says which."
    )
    row = _write_notices(sheet, sheet.paragraph(row, about, _COLUMNS, styles.NOTE), site)
    if len(rows) > 1:
        row = _write_chart(sheet, row, first, len(rows))
    sheet.print_to = (row, _COLUMNS - 1)


def _mark_incomplete(sheet: Sheet, first: int, figures: Sequence[Cells]) -> None:
    """In the totals, and in the chart's labels: Excel draws "unknown" as a bar of zero."""
    sheet.write_row(first - 1, ["Incomplete", "Chart label"], styles.WORKING_HEADING, _INCOMPLETE)
    sheet.set_widths([11, 22], _INCOMPLETE)
    for row, cells in enumerate(figures, first):
        flag = sheet.write(row, _INCOMPLETE, Formula(cells[INCOMPLETE]), styles.WORKING)
        mark = f'IF(ISNUMBER({address(row, 1)})," (at least)"," ({UNKNOWN})")'
        label = Formula(f'{address(row, 0)}&IF({flag}>0,{mark},"")')
        sheet.write(row, _LABELS, label, styles.WORKING)
    for column, (_, places) in enumerate(TOTALS.values(), 1):
        area = sheet.column(column, first, len(figures))
        mark_lower_bounds(area, "$" + address(first, _INCOMPLETE), places)


def _write_notices(sheet: Sheet, row: int, site: Site) -> int:
    row = sheet.section(row, "About the log, as first calculated")
    count = f"{site.log.tests} SPT results were read"
    unplaced = f", of which {len(site.log.unplaced)} cannot be placed" * bool(site.log.unplaced)
    row = sheet.paragraph(row, f"{count}{unplaced}.", _COLUMNS)
    for notice in site.notices:
        row = sheet.paragraph(row, notice, _COLUMNS)
    return row


def _write_chart(sheet: Sheet, row: int, first: int, count: int) -> int:
    bars = Series("Settlement", sheet.column(_LABELS, first, count), sheet.column(1, first, count))
    title, y = "Settlement by borehole", Axis("Settlement (mm)", low=0)
    chart = Chart(title=title, series=[bars], y=y, kind="column", size=(720, 300))
    sheet.chart(row + 1, 0, chart)
    sheet.heights.update(dict.fromkeys(range(row, row + chart.rows + 2), 15))
    if row + chart.rows > 50:  # it would be split between two pages
        sheet.page_breaks.append(row)
    return row + chart.rows + 1
