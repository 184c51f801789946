"""Charts as PNG or SVG files for a paper, drawn from the native charts' own descriptions."""

import io
import re
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from anyascii import anyascii

from plainfit.expression import Floats
from plainfit.expression.names import distinct
from plainfit.files import write_whole
from plainfit.progress import report
from plainfit.sheets.engine.charts import Axis, Cells, Chart

FORMATS = ("png", "svg")
_PIXELS_AN_INCH, _PRINT_RESOLUTION = 96, 300
_LONGEST_NAME = 100
_STYLE: Any = {
    "font.size": 8,
    "text.parse_math": False,  # a heading may hold dollar signs
    "svg.fonttype": "none",  # text stays editable
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
_LOOKS: dict[str, dict[str, Any]] = {
    "points": {"linestyle": "", "marker": "o", "clip_on": False},  # whole, on an axis too
    "rings": {"linestyle": "", "marker": "D", "markerfacecolor": "none", "clip_on": False},
    "line": {"linewidth": 1.3},
    "dashed": {"linestyle": "--", "linewidth": 0.8},
    "line and points": {"linewidth": 1.3, "marker": "o"},
}


def write_figures(charts: Sequence[Chart], folder: Path, suffix: str) -> list[Path]:
    """One file for each chart, named after its title. The charts' cells must hold values."""
    words = (re.sub(r"\W+", "_", anyascii(c.title)).lower()[:_LONGEST_NAME] for c in charts)
    paths = [folder / f"{name}.{suffix}" for name in distinct(words)]
    for done, (chart, path) in enumerate(zip(charts, paths, strict=True)):
        report("Drawing figures", done, len(charts))
        write_whole(path, draw(chart, suffix))
    return paths


def draw(chart: Chart, suffix: str) -> bytes:
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("once", "Glyph .* missing")
        figure_of([chart]).savefig(file, format=suffix, dpi=_PRINT_RESOLUTION)
    return file.getvalue()


def figure_of(charts: Sequence[Chart], across: int = 1) -> Any:
    """A matplotlib Figure of the charts, in rows of `across`, each the size of the first."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    across = min(across, len(charts))
    down = -(-len(charts) // across)
    width, height = (pixels / _PIXELS_AN_INCH for pixels in charts[0].size)
    with rc_context(_STYLE):
        figure = Figure((across * width, down * height), layout="constrained")
        panels = figure.subfigures(down, across, squeeze=False).ravel()
        for panel, chart in zip(panels, charts, strict=False):
            _draw_on(panel, chart, width)
    return figure


def _draw_on(panel: Any, chart: Chart, inches: float) -> None:
    axes = panel.subplots()
    marks = (_scatter if chart.kind == "scatter" else _bars)(axes, chart)
    across, up = (chart.y, chart.x) if chart.kind == "bar" else (chart.x, chart.y)
    _set_axis(axes, "x", across)
    _set_axis(axes, "y", up)
    axes.set_title(chart.title, fontweight="bold")
    axes.grid(axis="y" if chart.kind == "column" else "both", color="#E7E7E7", linewidth=0.5)
    named = {s.name: mark for s, mark in zip(chart.series, marks, strict=True) if s.name}
    if len(named) > 1:
        columns = max(1, int(13 * inches) // (max(map(len, named)) + 6))
        place = "outside lower center"
        panel.legend(named.values(), named, loc=place, ncols=columns, frameon=False)


def _numbers(area: Cells) -> Floats:
    return np.array([value if isinstance(value, float) else np.nan for value in area.values()])


def _scatter(axes: Any, chart: Chart) -> list[Any]:
    return [
        axes.plot(
            _numbers(series.x),
            _numbers(series.y),
            color=chart.colour(index),
            markersize=3.5,
            **_LOOKS[series.look],
        )[0]
        for index, series in enumerate(chart.series)
    ]


def _bars(axes: Any, chart: Chart) -> list[Any]:
    labels = [textwrap.fill(str(value), 20) for value in chart.series[0].x.values()]
    places, width = np.arange(len(labels)), 0.8 / len(chart.series)
    if chart.kind == "bar":
        axes.set_yticks(places, labels)
    else:
        crowded = len(labels) * max(map(len, labels)) > chart.size[0] / 6.5
        axes.set_xticks(places, labels, **({"rotation": 40, "ha": "right"} if crowded else {}))
    bars = axes.barh if chart.kind == "bar" else axes.bar
    return [
        bars(places - 0.4 + width * (n + 0.5), _numbers(series.y), width, color=chart.colour(n))
        for n, series in enumerate(chart.series)
    ]


def _set_axis(axes: Any, letter: str, axis: Axis) -> None:
    drawn = getattr(axes, f"{letter}axis")
    if axis.log:
        axes.set(**{f"{letter}scale": "log"})
        # The usual labels of a log axis are mathematical text, which is turned off.
        drawn.set_major_formatter("{x:g}")
        drawn.set_minor_formatter("")
    axes.set(**{f"{letter}label": axis.title, f"{letter}lim": (axis.low, axis.high)})
    drawn.set_inverted(axis.reverse)
