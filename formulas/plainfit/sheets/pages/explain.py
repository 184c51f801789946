"""Why a model answers as it does: importance, the ANOVA decomposition and response curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from plainfit.assessment.explanation import anova
from plainfit.assessment.explanation.curves import (
    has_log_scale,
    sensitivity,
    sweep_values,
    swept,
    typical_row,
)
from plainfit.assessment.explanation.importance import (
    MEANINGS,
    PERMUTATION,
    SENSITIVITY,
    permutation_importance,
    scaled,
)
from plainfit.expression import Floats, format_number
from plainfit.fitting.data.dataset import Dataset
from plainfit.model import LOWER, UPPER, Input, Model, Output, symbols_read
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Sheet
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import (
    ChartData,
    axis_for,
    heading_width,
    place_charts,
    spanning,
    write_table,
)

Importances = Mapping[str, Mapping[str, float]]  # by method or model, then by symbol
CHART_SIZE, WIDE = (480, 320), (970, 420)  # the second leaves room for a long legend
_SMALL, _MOST_IN_THREES = (325, 240), 15
SPAN = 11
_MOST_BARS = 15
_FEW_SERIES = 4
MOST_CURVES = 24


def write_explanation(book: Book, model: Model, dataset: Dataset) -> None:
    """The sheet Explanation. It holds no row of the data."""
    sheet, data = book.sheet("Explanation"), ChartData(book)
    sheet.set_widths([26, *(heading_width(item.title) for item in model.inputs)])
    symbols = [item.symbol for item in model.inputs]
    rises = permutation_importance(model.raw, dataset.X, dataset.y, model.target)
    importances = {
        PERMUTATION: dict(zip(symbols, rises, strict=True)),
        SENSITIVITY: sensitivity(model),
        **model.provenance.importances,
    }
    row = sheet.title(f"What drives {model.name}", f"{MEANINGS} Fitted rows are shuffled.", SPAN)
    row = write_importances(sheet, row, "Method", model.inputs, importances) + 1
    if effects := anova.decompose(model, dataset.X, dataset.y):
        row = sheet.section(row, "ANOVA decomposition")
        row = sheet.paragraph(row, anova.MEANING, SPAN, styles.NOTE)
        row = write_effects(sheet, row, effects) + 1
    row = sheet.section(row, "Importance and response curves")
    dashed = [o.title for o in model.other_outputs if o.name in (LOWER, UPPER)]
    key = f" Dashed lines: {' and '.join(dashed).lower()}." if dashed else ""
    row = sheet.paragraph(row, held_values(model.inputs) + key, SPAN, styles.NOTE)
    charts = [importance_chart(data, "Importance", model.inputs, importances)]
    used = symbols_read(model.equation)
    acting = [item for item in model.inputs if item.symbol in used]
    for item in leading(acting, [importances[PERMUTATION]], MOST_CURVES):
        charts.append(own_curve(data, model, item))
    sheet.most_pages = 1
    across = 3 if len(charts) <= _MOST_IN_THREES else 4
    place_charts(sheet, row, [replace(chart, size=_SMALL) for chart in charts], across)


def own_curve(data: ChartData, model: Model, item: Input) -> Chart:
    rows = swept(typical_row(model), model.inputs.index(item), sweep_values(item))
    result = model.assess(rows)
    bounds = {
        o.title: result.others[o.name] for o in model.other_outputs if o.name in (LOWER, UPPER)
    }
    responses, log = {model.name: result.raw}, model.target.proportional
    chart = curve_chart(data, item, model.output, responses, bounds=bounds, log=log)
    # The sheet says once what the lines are, where a legend on each small chart would crowd it.
    return replace(chart, series=[replace(series, name="") for series in chart.series])


def held_at(item: Input, value: float, digits: int) -> str:
    words = item.typed(value) if item.categories else format_number(value, digits)
    return f"{item.title} {words} {item.unit}".rstrip()


def held_values(inputs: Sequence[Input]) -> str:
    held = (held_at(item, item.typical or 0.0, 4) for item in inputs)
    return (
        "A curve varies one input and holds the others at their means or commonest values: "
        f"{', '.join(held)}. Where inputs go together, parts of a curve lie far "
        "from any data. A fitted model's curve shows raw values, even where it would refuse."
    )


def leading(inputs: Sequence[Input], by: Sequence[Mapping[str, float]], most: int) -> list[Input]:
    """The inputs in their own order; only the most important where there are too many."""
    scales = list(map(scaled, by))
    weight = {i.symbol: sum(abs(scale.get(i.symbol, 0)) for scale in scales) for i in inputs}
    kept = sorted(weight, key=lambda symbol: -weight[symbol])[:most]
    return [item for item in inputs if item.symbol in kept]


def write_importances(
    sheet: Sheet, row: int, heading: str, inputs: Sequence[Input], importances: Importances
) -> int:
    columns = [(heading, styles.TEXT), *((item.title, styles.decimals(0)) for item in inputs)]
    scales = {label: scaled(importance) for label, importance in importances.items()}
    rows = ([label, *(own.get(i.symbol) for i in inputs)] for label, own in scales.items())
    end = write_table(sheet, row, columns, rows)
    shade_by_size(sheet, (row + 1, 1, end - 1, len(inputs)), 100)
    return end


def shade_by_size(sheet: Sheet, corners: tuple[int, int, int, int], largest: float) -> None:
    """White at zero, blue above it and orange below."""
    rule: dict[str, object] = {"type": "3_color_scale"}
    for end, sign, colour in (("min", -1, "#F4B183"), ("mid", 0, "#FFFFFF"), ("max", 1, "#9DC3E6")):
        rule |= {f"{end}_type": "num", f"{end}_value": sign * largest, f"{end}_color": colour}
    sheet.conditional_formats.append((sheet.area(*corners), rule))


def write_effects(sheet: Sheet, row: int, effects: Sequence[anova.Effect]) -> int:
    number = styles.suited_to(effects[0].deviation)
    columns = [
        ("Function of", styles.TEXT),
        ("Terms", styles.NUMBER),
        ("Standard deviation", number),
        ("RMSE without it", number),
    ]
    rows = ((", ".join(e.inputs), e.terms, e.deviation, e.rmse_without) for e in effects)
    return write_table(sheet, row, columns, rows)


def importance_chart(
    data: ChartData,
    title: str,
    inputs: Sequence[Input],
    importances: Importances,
    colours: Mapping[str, str] | None = None,
) -> Chart:
    shown = leading(inputs, list(importances.values()), _MOST_BARS)
    names = data.add(f"{title}: input", (item.title for item in shown))
    scales = {label: scaled(importance) for label, importance in importances.items()}
    series = [
        Series(
            label,
            names,
            data.add(label, (own.get(i.symbol) for i in shown)),
            colour=(colours or {}).get(label, ""),
        )
        for label, own in scales.items()
    ]
    signed = any(value < 0 for own in scales.values() for value in own.values())
    axis = Axis("Relative importance", -100 if signed else 0, 100)
    return Chart(
        title=title, series=series, y=axis, kind="column", size=WIDE if colours else CHART_SIZE
    )


def curve_chart(
    data: ChartData,
    item: Input,
    target: Output,
    responses: Mapping[str, Floats],
    *,
    bounds: Mapping[str, Floats] | None = None,
    colours: Mapping[str, str] | None = None,
    log: bool = False,
) -> Chart:
    """Each response at `sweep_values` of the input: lines, or columns for a text input."""
    x = data.add(item.heading, item.categories or sweep_values(item))
    series = [
        Series(name, x, data.add(name, values), "line", (colours or {}).get(name, ""))
        for name, values in responses.items()
    ]
    for name, values in () if item.categories else (bounds or {}).items():
        series.append(Series(name, x, data.add(name, values), "dashed", styles.GREY))
    drawn = np.concatenate([*responses.values(), *(bounds or {}).values()])
    # The responses decide: a lower bound near zero is no reason for a log scale.
    wide = axis_for("", np.concatenate([*responses.values()]), log=log).log
    wide &= target.range != (0, 1)  # a probability
    logged = partial(axis_for, log=True)
    across, up = (logged if is_log else spanning for is_log in (has_log_scale(item), wide))
    return Chart(
        title=f"Response to {item.title}",
        series=series,
        x=Axis(item.heading) if item.categories else across(item.heading, sweep_values(item)),
        y=Axis(target.heading) if item.categories else up(target.heading, drawn),
        kind="column" if item.categories else "scatter",
        size=WIDE if len(responses) > _FEW_SERIES else CHART_SIZE,
    )
