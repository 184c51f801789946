"""The Trade-off sheet: the best equation at each size, against its error."""

import numpy as np

from plainfit.model import Model
from plainfit.printing import summary
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Book, Sheet
from plainfit.sheets.engine.charts import Chart, Series
from plainfit.sheets.engine.layout import axis_for, place_charts, write_table

_SIZE, _HELD_OUT, _TRAINING = 1, 2, 3
_WIDTHS = (6, 7, 14, 14, 9, 56)
_ABOUT = (
    "Size counts the numbers, inputs and operators in an equation. A held-out error comes from "
    "each fold's equation of the nearest size or, for the chosen row, from each fold's own choice. "
    "Training errors always favour the longest. These are values, and do not follow edits."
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
    look = styles.suited_to(float(np.median([point.rmse for point in front])))
    columns = [
        ("Row", styles.NUMBER),
        ("Size", styles.NUMBER),
        (f"Held-out {model.target.error_word}", look),
        (f"Training {model.target.error_word}", look),
        ("", styles.STATUS | {"bold": True}),
        (f"Equation for {model.output.heading}", styles.CODE),
    ]
    key = model.target.error
    rows = [
        (n, p.size, p.held_out_scores.get(key), p.rmse, "Chosen" * p.chosen, p.equation)
        for n, p in enumerate(front, 1)
    ]
    write_table(sheet, headings, columns, rows)
    for row, point in enumerate(front, headings + 1):
        for column in range(len(columns) if point.chosen else 0):
            sheet.cells[row, column].style = columns[column][1] | {"bg_color": styles.PALE}
    sheet.most_pages = 1
    return sheet


def _chart(sheet: Sheet, model: Model, first_row: int) -> Chart:
    front, key = model.provenance.front, model.target.error
    held_out = [error for point in front if (error := point.held_out_scores.get(key))]

    def points(column: int, row: int, count: int) -> tuple[Area, Area]:
        return sheet.column(_SIZE, row, count), sheet.column(column, row, count)

    # No markers on the lines: LibreOffice would draw one over the chosen point.
    lines = {"Held out": _HELD_OUT} if held_out else {}
    lines["Training"] = _TRAINING
    series = [Series(name, *points(n, first_row, len(front)), "line") for name, n in lines.items()]
    series += [
        Series("Chosen", *points(min(lines.values()), row, 1))
        for row, point in enumerate(front, first_row)
        if point.chosen
    ]
    errors = [*held_out, *(point.rmse for point in front)]
    return Chart(
        title=f"Error in {summary.scored_quantity(model)}",
        series=series,
        x=axis_for("Size", np.array([point.size for point in front], dtype=np.float64)),
        y=axis_for(model.target.error_title, np.array(errors)),
        size=(740, 300),
    )
