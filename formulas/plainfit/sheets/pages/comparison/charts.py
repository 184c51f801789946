"""The charts of a comparison's errors. A model keeps its colour from chart to chart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Literal

import numpy as np

from plainfit.assessment.comparison.candidates import SettingPoint
from plainfit.assessment.comparison.standings import CROSS_VALIDATION, TEST, TRAIN, Part, Standings
from plainfit.expression import Floats
from plainfit.measures import Target, ratios
from plainfit.measures.scores import lognormal
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import ChartData, axis_for, spanning
from plainfit.sheets.engine.styles import GREY, PALETTE
from plainfit.sheets.pages.explain import CHART_SIZE, WIDE
from plainfit.sheets.pages.outcome import calibration_chart

_SMALL = (400, 320)
_MOST_POINTS, _EXTREMES = 1000, 10
_RATIO = "Predicted / measured"
_PART_COLOURS = {TRAIN: PALETTE[0], TEST: PALETTE[1], CROSS_VALIDATION: PALETTE[2]}


def model_colours(standings: Standings) -> dict[str, str]:
    return dict(zip(standings.names, cycle(PALETTE)))


def scored_quantity(standings: Standings) -> str:
    dataset = standings.study.dataset
    return dataset.target.describe(dataset.output.heading)


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Evenly spaced points, and those furthest out: along each axis, and from the diagonal."""
    kept = set(range(0, len(x), max(1, -(-len(x) // _MOST_POINTS))))
    for values in (x, y, y - x):
        order = np.argsort(values).tolist()
        kept.update(order[:_EXTREMES], order[-_EXTREMES:])
    return x[sorted(kept)], y[sorted(kept)]


def _line(data: ChartData, name: str, x: Floats, y: Floats, colour: str = "") -> Series:
    """In a colour, or else a dashed guide."""
    areas = data.add(f"{name or 'Guide'}: x", x), data.add(f"{name or 'Guide'}: y", y)
    return Series(name, *areas, "line" if colour else "dashed", colour or GREY)


def error_bars(data: ChartData, standings: Standings) -> Chart:
    names, target = data.add("Model", standings.names), standings.target
    series = [
        Series(
            part.title,
            names,
            data.add(
                f"{part.title} {target.error_word}",
                (standings.scores(n, key)[target.error] for n in standings.names),
            ),
            colour=_PART_COLOURS[key],
        )
        for key, part in standings.parts.items()
    ]
    errors = [s[target.error] for part in standings.parts.values() for s in part.scores.values()]
    title, quantity = (
        f"{target.error_title} of each model",
        f"{target.error_title} of {scored_quantity(standings)}",
    )
    # On a log scale, one model that runs away does not flatten the rest.
    axis = axis_for(quantity, np.array(errors))
    axis = axis if axis.log else Axis(quantity, low=0)
    return Chart(title=title, series=series, y=axis, kind="column", size=WIDE)


def _shown_parts(standings: Standings, name: str) -> list[Part]:
    parts = (standings.parts.get(key) for key in dict.fromkeys([TRAIN, standings.ranked_on.key]))
    return [part for part in parts if part and name in part.predicted]


def _points(data: ChartData, label: str, part: Part, x: Floats, y: Floats) -> Series:
    named = zip("xy", _thinned(x, y), strict=True)
    areas = (data.add(f"{label}, {part.title}: {n}", values) for n, values in named)
    look: Literal["points", "rings"] = "points" if part.key == TRAIN else "rings"
    return Series(part.title, next(areas), next(areas), look, _PART_COLOURS[part.key])


def _scored_axis(standings: Standings, title: str, values: Floats) -> Axis:
    """Values that are logarithms already stay on an even scale."""
    return (spanning if standings.ranked_on.log else axis_for)(title, values)


def agreement(data: ChartData, standings: Standings, name: str) -> Chart:
    parts, title = _shown_parts(standings, name), f"{name}: predicted against measured"
    drawn = np.concatenate([v for part in parts for v in (part.measured, part.predicted[name])])
    quantity, axis = scored_quantity(standings), _scored_axis(standings, "", drawn)
    ends = np.array([drawn.min(), drawn.max()] if axis.low is None else [axis.low, axis.high])
    series = [_points(data, name, part, part.measured, part.predicted[name]) for part in parts]
    series.append(_line(data, "Equal", ends, ends, GREY))
    for label, ratio in (("±20 %", 1.2), ("", 0.8)):
        band = ends + np.log10(ratio) if standings.ranked_on.log else ends * ratio
        series.append(_line(data, label, ends, band))
    x, y = (replace(axis, title=f"{word} {quantity}") for word in ("Measured", "Predicted"))
    return Chart(title=title, series=series, x=x, y=y, size=_SMALL)


def calibration(data: ChartData, standings: Standings, name: str) -> Chart:
    parts = {p.title: (p.measured, p.predicted[name]) for p in _shown_parts(standings, name)}
    return calibration_chart(data, f"{name}: calibration", parts)


def relative_error(data: ChartData, standings: Standings, name: str) -> Chart:
    parts, series = _shown_parts(standings, name), []
    for part in parts:
        rows = (part.measured != 0) | part.log
        across, predicted = part.measured[rows], part.predicted[name][rows]
        ratio = ratios(across, predicted, log=True) if part.log else predicted / across
        series.append(_points(data, f"{name} error", part, across, 100 * (ratio - 1)))
    measured = np.concatenate([part.measured for part in parts])
    x = _scored_axis(standings, f"Measured {scored_quantity(standings)}", measured)
    y = Axis("(Predicted − measured) / measured, %")
    return Chart(title=f"{name}: relative error", series=series, x=x, y=y, size=_SMALL)


def _ratios(standings: Standings) -> dict[str, Floats]:
    part = standings.ranked_on
    return {name: ratios(part.measured, v, log=part.log) for name, v in part.predicted.items()}


def _ratio_axis(ratio: Floats) -> Axis:
    """Holds ±20 % and every ratio."""
    return axis_for(_RATIO, np.append(ratio, [0.7, 1.3]), log=True)


def _evenly(axis: Axis, low: float, count: int) -> Floats:
    return (np.geomspace if axis.log else np.linspace)(low, axis.high or 2, count)


def _density_axis(axis: Axis) -> Axis:
    return Axis("Density, per factor of ten" if axis.log else "Density", low=0)


def _density(
    data: ChartData, name: str, ratio: Floats, axis: Axis, colour: str
) -> Iterator[Series]:
    fitted = lognormal(ratio)
    if fitted and fitted[0].stdev > 1e-6:
        distribution, share = fitted
        even = _evenly(axis, max(axis.low or 0, 0 if axis.log else 0.01), 60)
        peak = np.exp(distribution.mean + distribution.stdev * np.linspace(-3, 3, 25))
        x = np.union1d(even, peak[(peak > even[0]) & (peak < even[-1])])
        density = share * np.array([distribution.pdf(value) for value in np.log(x)])
        yield _line(data, name, x, density * (np.log(10) if axis.log else 1 / x), colour)


def _band(data: ChartData, series: Sequence[Series]) -> list[Series]:
    """Upright guides at 0.8 and 1.2, as tall as the series."""
    heights = [value for each in series for value in each.y.values() if isinstance(value, float)]
    y = np.array([0, max(heights, default=1.0)])
    return [_line(data, label, np.full(2, x), y) for label, x in (("±20 %", 0.8), ("", 1.2))]


def histogram(data: ChartData, standings: Standings, name: str) -> Chart:
    ratio = _ratios(standings)[name]
    axis = _ratio_axis(ratio)
    bins = int(np.clip(2 * len(ratio) ** 0.5, 8, 30))
    counts, edges = np.histogram(ratio, _evenly(axis, axis.low or 0, bins + 1))
    heights = counts / (len(ratio) * np.diff(np.log10(edges) if axis.log else edges))
    # Outlines on a scatter chart, because a column chart cannot share its axis with a curve.
    outline = np.column_stack([0 * heights, heights, heights, 0 * heights]).ravel()
    x = np.column_stack([edges[:-1], edges[:-1], edges[1:], edges[1:]]).ravel()
    series = [
        _line(data, standings.ranked_on.title, x, outline, _PART_COLOURS[standings.ranked_on.key])
    ]
    series += _density(data, "Lognormal", ratio, axis, "#000000")
    series += _band(data, series)
    title = f"{name}: histogram of the ratio"
    return Chart(title=title, series=series, x=axis, y=_density_axis(axis), size=_SMALL)


def ratio_charts(data: ChartData, standings: Standings) -> list[Chart]:
    """Cumulative probability and lognormal density on the ranked rows, with every model on each."""
    by_name, colours = _ratios(standings), model_colours(standings)
    axis = _ratio_axis(np.concatenate(list(by_name.values())))
    cumulative, densities = list[Series](), list[Series]()
    for name, ratio in by_name.items():
        probability = 100 * np.arange(1, len(ratio) + 1) / (len(ratio) + 1)  # Eq. 11
        x, y = _thinned(np.sort(ratio), probability)
        cumulative.append(_line(data, name, x, y, colours[name]))
        densities += _density(data, name, ratio, axis, colours[name])
    charts = [
        ("Cumulative probability", cumulative, Axis("Cumulative probability, %", 0, 100)),
        ("Lognormal density", [*densities, *_band(data, densities)], _density_axis(axis)),
    ]
    return [
        Chart(title=f"{title} of the ratio", series=series, x=axis, y=y_axis, size=(570, 480))
        for title, series, y_axis in charts
    ]


def setting_chart(
    data: ChartData, name: str, points: Sequence[SettingPoint], target: Target
) -> Chart:
    setting, values = points[0].setting, [point.value for point in points]
    numeric = all(isinstance(value, int | float) for value in values)
    x = data.add(f"{name}: {setting}", values if numeric else map(str, values))
    errors = {"Fitted": [p.fitted for p in points], "Held out": [p.held_out for p in points]}
    series = [
        Series(
            label, x, data.add(label, (s[target.error] for s in scores)), "line and points", colour
        )
        for (label, scores), colour in zip(errors.items(), PALETTE[0:3:2], strict=True)
    ]
    return Chart(
        title=f"{name}: error against {setting}",
        series=series,
        x=Axis(setting, log=numeric and 0 < 50 * min(values) < max(values)),
        y=Axis(target.error_title, low=0),
        kind="scatter" if numeric else "column",
        size=CHART_SIZE,
    )
