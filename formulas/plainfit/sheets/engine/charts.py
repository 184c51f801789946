"""Native charts, described as data so that a figure can be drawn from the same description."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Protocol

from plainfit.printing.excel.formula import printable
from plainfit.sheets.engine.styles import GREY, PALETTE, RULE

PIXELS_IN_A_ROW = 20


class Cells(Protocol):
    """A block of a sheet: its name and corners, and what it holds."""

    @property
    def place(self) -> list[str | int]: ...
    @property
    def local(self) -> str: ...
    def values(self) -> Sequence[Any]: ...


@dataclass(frozen=True)
class Series:
    """On a bar or column chart, `x` holds the categories. No name keeps it out of the legend."""

    name: str
    x: Cells
    y: Cells
    look: Literal["points", "rings", "line", "dashed", "line and points"] = "points"
    colour: str = ""  # by default, the next of the palette
    width: float = 1.5  # of a solid line, in points


@dataclass(frozen=True)
class Axis:
    title: str = ""
    low: float | None = None
    high: float | None = None
    log: bool = False
    reverse: bool = False  # depth runs downwards, and the other axis then sits on top
    number_format: str = "General"


@dataclass(frozen=True, kw_only=True)
class Chart:
    """`x` is the axis of a series' x, also on a bar chart, where it is drawn upright."""

    title: str
    series: Sequence[Series]
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    kind: Literal["scatter", "bar", "column"] = "scatter"
    size: tuple[int, int] = (480, 320)  # pixels
    frame: tuple[float, float, float, float] | None = None  # the plot's x, y, width, height: 0 to 1

    @property
    def rows(self) -> int:
        """How many rows of ordinary height it covers."""
        return -(-self.size[1] // PIXELS_IN_A_ROW)

    def colour(self, index: int) -> str:
        return self.series[index].colour or PALETTE[index % len(PALETTE)]


def _text(words: str) -> str:
    # XlsxWriter takes a name such as Sheet!A1 for a reference, unless a zero-width space breaks it.
    return printable(words).replace("!", "!\u200b").replace("=", "\u200b=", words.startswith("="))


def _font(size: int, bold: bool = False) -> dict[str, Any]:
    return {"name": "Calibri", "size": size, "bold": bold, "color": "#262626" if bold else GREY}


def _axis_options(axis: Axis, gridlines: bool) -> dict[str, Any]:
    return {
        "name": _text(axis.title),
        "name_font": _font(9),
        "num_font": _font(9),
        "num_format": axis.number_format,
        "min": axis.low,
        "max": axis.high,
        "log_base": 10 if axis.log else None,
        "reverse": axis.reverse,
        "label_position": "low",
        "line": {"color": RULE},
        "major_gridlines": {"visible": gridlines, "line": {"color": "#E7E7E7", "width": 0.5}},
    }


def _series_options(chart: Chart, index: int) -> dict[str, Any]:
    series, colour = chart.series[index], chart.colour(index)
    options: dict[str, Any] = {
        "name": _text(series.name) or " ",
        "categories": series.x.place,
        "values": series.y.place,
    }
    if chart.kind != "scatter":
        return options | {"fill": {"color": colour}, "gap": 60}
    dashed = series.look == "dashed"
    line = {
        "color": colour,
        "width": 1 if dashed else series.width,
        "dash_type": "dash" if dashed else "solid",
    }
    fill = {"none": True} if series.look == "rings" else {"color": colour}
    shape = "diamond" if series.look == "rings" else "circle"
    marker = {"type": shape, "size": 5, "fill": fill, "border": {"color": colour}}
    return options | {
        "line": {"none": True} if series.look in ("points", "rings") else line,
        "marker": {"type": "none"} if series.look in ("line", "dashed") else marker,
    }


def _write_point(native: Any, usual: Callable[[int, Any], None], index: int, value: Any) -> None:
    if isinstance(value, float):
        native.fh.write(f'<c:pt idx="{index}"><c:v>{value:.16g}</c:v></c:pt>')
    else:
        usual(index, value)


def native_chart(workbook: Any, chart: Chart) -> Any:
    """`chart` as an XlsxWriter chart."""
    subtype = {"subtype": "straight_with_markers"} if chart.kind == "scatter" else {}
    native = workbook.add_chart({"type": chart.kind} | subtype)
    # XlsxWriter takes ten calls to write each point, of which a cyclic test has 400,000.
    native._write_pt = partial(_write_point, native, native._write_pt)
    for index in range(len(chart.series)):
        native.add_series(_series_options(chart, index))
    x, y = _axis_options(chart.x, chart.kind == "scatter"), _axis_options(chart.y, True)
    if chart.kind == "bar":  # XlsxWriter names a bar chart's axes by where they are drawn
        x, y = y, x
    native.set_x_axis(x)
    native.set_y_axis(y)
    native.set_title({"name": _text(chart.title), "name_font": _font(11, bold=True)})
    unnamed = [index for index, series in enumerate(chart.series) if not series.name]
    legend = {"position": "bottom", "font": _font(9), "delete_series": unnamed}
    native.set_legend(legend if len(chart.series) - len(unnamed) > 1 else {"none": True})
    native.set_size({"width": chart.size[0], "height": chart.size[1]})
    native.set_chartarea({"border": {"color": RULE}})
    if chart.frame:
        frame = dict(zip(("x", "y", "width", "height"), chart.frame, strict=True))
        native.set_plotarea({"layout": frame})
    native.show_na_as_empty_cell()
    return native
