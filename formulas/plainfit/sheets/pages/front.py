"""The Trade-off sheet: the best equation at each size, against its error."""

import numpy as np

from plainfit.model import Model
from plainfit.printing import summary
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Book, Sheet
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import place_charts, write_table

_SIZE, _RMSE = 1, 2
_WIDTHS = (6, 7, 14, 9, 66)
_ABOUT = (
    "Size counts the numbers, inputs and operators in an equation. The errors are on the training "
    "rows, with their weights if any, so they always favour the longest: only the chosen model has "
    "held-out scores. These are values as first calculated, and do not follow edits."
)


def write_front(book: Book, model: Model) -> Sheet:
    """A chart of `model.provenance.front`, and its table."""
    sheet, front = book.sheet("Trade-off"), model.provenance.front
    sheet.set_widths(_WIDTHS)
    top = sheet.title(
        f"{model.name}: size against error",
        f"{_ABOUT} {summary.front_advice(model)}".rstrip(),
        len(_WIDTHS),
    )
    headings = top + _chart(sheet, model, top).rows + 1
    place_charts(sheet, top, [_chart(sheet, model, headings + 1)], across=1)
    columns = [
        ("Row", styles.NUMBER),
        ("Size", styles.NUMBER),
        ("Training RMSE", styles.suited_to(float(np.median([point.rmse for point in front])))),
        ("", styles.STATUS | {"bold": True}),
        (f"Equation for {summary.scored_quantity(model)}", styles.CODE),
    ]
    rows = [
        (number, point.size, point.rmse, "Chosen" if point.chosen else "", point.equation)
        for number, point in enumerate(front, 1)
    ]
    write_table(sheet, headings, columns, rows)
    for row, point in enumerate(front, headings + 1):
        for column in range(len(columns) if point.chosen else 0):
            sheet.cells[row, column].style = columns[column][1] | {"bg_color": styles.PALE}
    sheet.repeated_row = headings
    return sheet


def _chart(sheet: Sheet, model: Model, first_row: int) -> Chart:
    front = model.provenance.front

    def points(row: int, count: int) -> tuple[Area, Area]:
        return sheet.column(_SIZE, row, count), sheet.column(_RMSE, row, count)

    # No markers on the line: LibreOffice would draw one over the chosen point.
    series = [Series("Best of its size", *points(first_row, len(front)), "line")]
    series += [
        Series("Chosen", *points(row, 1))
        for row, point in enumerate(front, first_row)
        if point.chosen
    ]
    errors = [point.rmse for point in front]
    wide = max(errors) > 30 * min(errors) > 0
    return Chart(
        title=f"Training error in {summary.scored_quantity(model)}",
        series=series,
        x=Axis("Size", low=0),
        y=Axis("Training RMSE", low=None if wide else 0, log=wide),
        size=(740, 300),
    )
