"""Tables, and charts with the numbers behind them, laid out on a sheet."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from plainfit.assessment.explanation.curves import is_skewed
from plainfit.expression import Floats, format_number
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import DEFAULT_WIDTH, Area, Book, Formula, Sheet, Value, address
from plainfit.sheets.engine.charts import PIXELS_IN_A_ROW, Axis, Chart
from plainfit.sheets.engine.styles import Style

_PAGE_SHAPE = 1.32  # the printed height of an upright A4 page over its width, with room to spare


def write_table(
    sheet: Sheet,
    row: int,
    columns: Sequence[tuple[str, Style]],
    rows: Iterable[Sequence[Value | Formula]],
) -> int:
    """A heading row, then the rows in each column's style. Returns the next free row."""
    for column, (heading, style) in enumerate(columns):
        sheet.write(row, column, heading, heading_for(style))
    for contents in rows:
        row += 1
        for column, (content, (_, style)) in enumerate(zip(contents, columns, strict=True)):
            sheet.write(row, column, content, style)
    return row + 1


def heading_for(style: Style) -> Style:
    """A heading's style, aligned like the cells under it."""
    return styles.HEADING | {key: style[key] for key in ("align", "indent") if key in style}


def column_width(heading: str, cells: Iterable[Value]) -> float:
    """A width that shows the names in a column whole, unless they are very long."""
    longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
    return max(heading_width(heading), min(40, 3 + longest))


def heading_width(heading: str) -> float:
    """A column width at which no ordinary word of the heading is broken."""
    return min(30, max([DEFAULT_WIDTH, *(2 + len(word) for word in heading.split())]))


def show_five_digits(area: Area) -> None:
    """Whatever size its numbers come to have. One number format can tell only three sizes apart."""
    size = f"ABS({address(area.first_row, area.first_column)})"
    formats = {f"{size}=0": "0", f"OR({size}<0.0001,{size}>=1E+9)": "0.000E+00"}
    formats |= {f"{size}<1E{power:+}": "0." + "0" * (5 - power) for power in range(-3, 5)}
    for test, shown in (formats | {f"{size}<1E+9": "0"}).items():
        rule = {"type": "formula", "criteria": f"={test}", "stop_if_true": True}
        area.sheet.conditional_formats.append((area, rule | {"format": {"num_format": shown}}))


class ChartData:
    """The numbers that charts draw, side by side on a hidden sheet: it is far too wide to print."""

    def __init__(self, book: Book) -> None:
        self.sheet = book.sheet("Chart data", landscape=True, appendix=True)
        self.sheet.title("Chart data", "Values as first calculated. They do not follow edits.", 8)
        self.sheet.freeze = (4, 0)
        self.sheet.hidden = True
        self.columns = 0

    def add(self, heading: str, values: Iterable[Value]) -> Area:
        column, cells = self.columns, list(values)
        self.columns += 1
        self.sheet.widths[column] = 16
        self.sheet.write(3, column, heading, styles.NUMBER_HEADING)
        for row, value in enumerate(cells, 4):
            self.sheet.write(row, column, value, styles.NUMBER)
        return self.sheet.column(column, 4, max(1, len(cells)))


def spanning(title: str, values: Floats) -> Axis:
    """An axis between round numbers just beyond the values. Excel's own would often start at 0."""
    finite = values[np.isfinite(values)]
    if not len(finite) or np.ptp(finite) <= 1e-9 * np.abs(finite).max():
        return Axis(title)
    rough = float(np.ptp(finite)) / 10
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
    low, high = math.floor(finite.min() / step + 1e-9), math.ceil(finite.max() / step - 1e-9)
    return Axis(title, float(format_number(low * step, 12)), float(format_number(high * step, 12)))


def axis_for(title: str, values: Floats, *, log: bool = False) -> Axis:
    """An axis that holds every value: logarithmic where they are skewed and all above zero.

    `log` asks for that wherever they span a factor of ten, as for a target fitted in logarithms.
    """
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 0)
    if 0 < 10 * low < high and (log or is_skewed(low, float(np.median(finite)), high)):
        ends = math.floor(math.log10(low)), math.ceil(math.log10(high))
        return Axis(title, 10.0 ** ends[0], 10.0 ** ends[1], log=True)
    return spanning(title, values)


def place_charts(sheet: Sheet, row: int, charts: Sequence[Chart], across: int = 2) -> int:
    """Charts in rows of `across`, none split between pages. Returns the next free row."""
    for start in range(0, len(charts), across):
        band, column = charts[start : start + across], 0
        height = max(chart.rows for chart in band) + 1
        width = max(chart.size[0] for chart in band) * across
        used = (row + height - max([0, *sheet.page_breaks])) * PIXELS_IN_A_ROW
        if used > _PAGE_SHAPE * width and sheet.most_pages != 1:
            sheet.page_breaks.append(row)
            row += 1  # or the top edge of the chart prints on the page before
        for chart in band:
            sheet.chart(row, column, chart)
            column = sheet.column_after(column, chart.size[0])
        # Fixed, because a program that fits rows to the font would squash the charts.
        sheet.heights.update(dict.fromkeys(range(row, row + height), 15))
        row += height
    return row
