"""A model's charts for one figure: its fit to a table, its responses and its front."""

from dataclasses import replace

import numpy as np

from plainfit.assessment.explanation.curves import sensitivity, sweep_values
from plainfit.expression import Floats
from plainfit.model import Model
from plainfit.printing.summary import scored_quantity
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import ChartData, axis_for
from plainfit.sheets.engine.styles import GREY
from plainfit.sheets.pages.boundary import boundary_chart
from plainfit.sheets.pages.explain import MOST_CURVES, leading, own_curve
from plainfit.sheets.pages.front import write_front
from plainfit.sheets.pages.outcome import calibration_chart

_SIZE = (340, 290)


def overview(model: Model, rows: tuple[Floats, Floats] | None) -> list[Chart]:
    """`rows` holds the measured and the predicted values of a table."""
    data = ChartData(Book(model.name))
    charts = _fit(data, model, *rows) if rows else []
    charts += [boundary_chart(data, model, None)] if model.provenance.boundary else []
    charts += [_front(model)] if model.provenance.front else []
    ranged = [item for item in model.inputs if len(sweep_values(item)) > 1]
    for item in leading(ranged, [sensitivity(model)], MOST_CURVES) if ranged else ():
        charts.append(own_curve(data, model, item))
    return [replace(chart, size=_SIZE) for chart in charts]


def _fit(data: ChartData, model: Model, measured: Floats, predicted: Floats) -> list[Chart]:
    target, heading = model.target, model.output.heading
    if target.is_outcome:
        return [calibration_chart(data, "Calibration", {"These rows": (measured, predicted)})]
    both = np.concatenate([measured, predicted])
    axis = axis_for(f"Predicted {heading}", both, log=target.proportional)
    ends, fitted = data.add("", [both.min(), both.max()]), data.add("", predicted)
    agreement = Chart(
        title="Predicted against measured",
        series=[Series("", data.add("", measured), fitted), Series("", ends, ends, "dashed", GREY)],
        x=replace(axis, title=f"Measured {heading}"),
        y=axis,
    )
    scale = target.scaled if target.proportional else np.asarray
    errors = data.add("", scale(measured) - scale(predicted))
    residuals = Chart(
        title="Residuals",
        series=[Series("", fitted, errors), Series("", ends, data.add("", [0, 0]), "dashed", GREY)],
        x=axis,
        y=Axis("log10(measured / predicted)" if target.proportional else "Measured − predicted"),
    )
    return [agreement, residuals]


def _front(model: Model) -> Chart:
    [(_, _, chart)] = write_front(Book(model.name), model).charts
    errors = replace(chart.y, title=f"{chart.y.title} of {scored_quantity(model)}")
    return replace(chart, title="Size against error", y=errors)
