"""A profile's soil column and depth plots, and the cells beyond its working that they draw."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from plainfit.expression import parse
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula, address
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.pages.boreholes.layers import (
    STATE,
    LayerTable,
    first_true,
    is_one_of,
    row_printer,
)
from plainfit.sheets.pages.boreholes.layouts import SMALL, Plot

NOT_KNOWN = "hatched: not known"
# Excel plots text as 0, and #N/A would show as an error, so a gap is a point left of the axis.
_OFF_SCALE = -1
_BLUE, _ORANGE, _WATER = styles.PALETTE[0], styles.PALETTE[1], styles.PALETTE[5]
COLOURS = {
    **{"sand": "#F0D264", "gravel": "#D9A05B", "silt": "#A9C48C", "clay": "#8FA9C4"},
    **{"peat": "#A07850", "rock": "#A79BB5", "other": "#D9D9D9"},
    NOT_KNOWN: "#404040",
}
_SLICES, _BLANK = 120, '""'
_DEPTH, _INDEX = "\0", "\1"  # stand for each slice's own, so that its formulas are printed once
_SETTLEMENT = "Cumulative settlement"
_NUMBER = styles.decimals(2, styles.WORKING)


class _Plots:
    def __init__(self, table: LayerTable, height: int) -> None:
        self.table, self.height = table, height
        self.column = len(table.columns) + 1
        self.whole_depth = self.add("surface and base", ["0", f"MAX({table.area('bottom').local})"])
        self.base = self.whole_depth.local.split(":")[1]
        self.edge = self.add("the axis", ["0", "0"])
        self.depth = self.fill("depth", partial(self.number, "depth", otherwise=self.base))

    def next_column(self, heading: str, count: int) -> Area:
        sheet, first, column = self.table.sheet, self.table.first_row, self.column
        self.column += 1
        sheet.write(first - 1, column, f"Plot: {heading}", styles.WORKING_HEADING | SMALL)
        return sheet.column(column, first, count)

    def add(self, heading: str, formulas: Sequence[str]) -> Area:
        area = self.next_column(heading, len(formulas))
        for row, text in enumerate(formulas, area.first_row):
            area.sheet.write(row, area.first_column, Formula(text), _NUMBER)
        return area

    def fill(self, heading: str, formula_at: Callable[[int], str], more: int = 0) -> Area:
        area = self.next_column(heading, self.table.count + more)
        self.table.fill(area.first_column, formula_at, _NUMBER, more)
        return area

    def number(self, name: str, row: int, otherwise: object, most: float | None = None) -> str:
        cell = self.table.cell(name, row)
        return f"IF(ISNUMBER({cell}),{f'MIN({cell},{most:g})' if most else cell},{otherwise})"

    def chart(self, title: str, x: Axis, series: Sequence[Series], width: int) -> Chart:
        """Every plot has the same frame and the same span of depth, so that they line up."""
        widest = x.high or f"MAX({','.join(one.x.local for one in series)},0)"
        lines = [Series("", self.edge, self.whole_depth, "dashed", styles.RULE)]
        for name, symbol, colour in (
            ("Design water", "water_table", _WATER),
            ("Water when tested", "test_water_table", styles.GREY),
        ):
            level = self.table.values[symbol]
            ends = [f"IF(N({level})<={self.base},{end},{_OFF_SCALE})" for end in (0, widest)]
            depth = self.add(name, [f"MIN(N({level}),{self.base})"] * 2)
            named = name if title == _SETTLEMENT else ""
            lines.append(Series(named, self.add("its ends", ends), depth, "dashed", colour))
        return Chart(
            title=title,
            series=[*series, *lines],
            x=x,
            y=Axis("Depth (m)", low=0, reverse=True),
            size=(width, self.height),
            frame=(50 / width, 64 / self.height, 1 - 68 / width, 1 - 150 / self.height),
        )

    def plot(self, plot: Plot, width: int) -> Chart:
        def point(name: str, row: int) -> str:
            return self.number(name, row, _OFF_SCALE, plot.high) + f"/{plot.per:g}" * (
                plot.per != 1
            )

        series: list[Series] = []
        for (label, name), colour in zip(plot.series.items(), (_BLUE, _ORANGE), strict=False):
            x = self.fill(label, partial(point, name))
            own = Series(label, x, self.depth, "rings" if series else "points", colour)
            series.append(replace(own, look="line", width=1) if plot.joined else own)
        if plot.limit:
            x = self.add("its limit", [f"{plot.limit:g}"] * 2)
            series.append(Series("", x, self.whole_depth, "dashed", _ORANGE))
        return self.chart(plot.title, Axis(plot.axis, low=0, high=plot.high), series, width)

    def settlement(self, width: int) -> Chart:
        """The settlement at each depth: that of all the layers beneath it."""
        table, total = self.table, f"SUM({self.table.area('settlement').local})"
        first, column = table.first_row, self.column

        def beneath(row: int) -> str:
            share = table.cell("settlement", row - 2)
            return total if row < first + 2 else f"MAX(0,{address(row - 1, column)}-N({share}))"

        def depth(row: int) -> str:
            top = self.number("wet_top", row - 1, self.number("top", row - 1, self.base))
            return {first: "0", first + table.count + 1: self.base}.get(row, top)

        x, y = self.fill("settlement at depth", beneath, 2), self.fill("that depth", depth, 2)
        line = Series("", x, y, "line", _BLUE)
        return self.chart(_SETTLEMENT, Axis("Settlement (mm)", low=0), [line], width)

    def soil_column(self, width: int) -> Chart:
        """Each soil is a broad line that crosses the plot at every slice of depth that it fills."""
        table, first = self.table, self.table.first_row
        slices = range(first + 1, first + _SLICES + 1)
        y = self.add("slice", [f"{self.base}*{n}/{_SLICES}" for n in range(_SLICES + 1)])
        middles = [f"({address(r, y.first_column)}-{self.base}/{2 * _SLICES})" for r in slices]
        tops = table.area("top").local
        found = self.add("its row", ["0", *(f'COUNTIF({tops},"<="&{z})' for z in middles)])
        places = [(z, address(r, found.first_column)) for z, r in zip(middles, slices, strict=True)]
        soil, unknown = (
            [text.replace(_DEPTH, z).replace(_INDEX, index) for z, index in places]
            for text in self.slice(_DEPTH, _INDEX)
        )
        soil_column = self.add("its soil", ['""', *soil]).first_column
        tests = {
            name: [f'{address(row, soil_column)}="{name}"' for row in slices]
            for name in table.layout.soils
        }
        series = []
        for name, own in (tests | {NOT_KNOWN: unknown}).items():
            sides = (
                f"{address(row - 1, self.column)}*IF({test},-1,1)"
                for row, test in zip(slices, own, strict=True)
            )
            x, broad = self.add(name, ["-99", *sides]), 1 if name == NOT_KNOWN else 4
            series.append(Series("", x, y, "line", COLOURS[name], width=broad))
        series.insert(0, series[-1])  # programs differ in which series they draw on top
        return self.chart("Soil", Axis(low=0, high=1, number_format=";;;"), series, width)

    def slice(self, depth: str, index: str) -> tuple[str, str]:
        """Formulas for the soil at `depth`, in the row `index`, and whether it is not known."""
        table = self.table
        cells = {name: f"INDEX({table.area(name).local},{index})" for name in table.columns}
        soils = []
        for name, text in table.layout.soils.items():
            node = parse(text, categories=table.method.categories)
            soils.append((row_printer(table.values, cells).condition(node), f'"{name}"'))
        lacking = is_one_of(cells[STATE], table.method.lacking)
        in_gap = f"IF({index}=0,TRUE,{depth}>N({cells['bottom']})+0.001)"
        return (
            f'IF({in_gap},"",{first_true(soils, _BLANK)})',
            f"IF({in_gap},{depth}>N({table.values['water_table']}),{lacking})",
        )


def depth_plots(table: LayerTable, widths: Sequence[int], height: int) -> list[Chart]:
    """The soil column, the method's three plots and the settlement, of these sizes in pixels."""
    plots = _Plots(table, height)
    own = map(plots.plot, table.layout.plots, widths[1:])
    return [plots.soil_column(widths[0]), *own, plots.settlement(widths[-1])]
