"""A borehole's depth plots, and the cells to the right of its working that they draw."""

from collections.abc import Sequence

from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.pages.boreholes.layers import LayerTable

SIZE = (345, 380)
# Excel plots text as 0, and #N/A would show as an error, so a gap is a point left of the axis.
_OFF_SCALE = -1
_BLUE, _ORANGE, _WATER = styles.PALETTE[0], styles.PALETTE[1], styles.PALETTE[5]


class _Plots:
    def __init__(self, table: LayerTable) -> None:
        self.table = table
        self.column = table.calculation.next_column + 1
        self.rows = range(table.first_row, table.first_row + table.count)
        self.base = f"MAX({table.area('bottom').local})"
        self.depth = self.add("depth", self.numbers("depth", "0"))
        self.whole_depth = self.add("surface and base", ["0", self.base])
        self.edge = self.add("the axis", ["0", "0"])
        self.water = water = table.site["water_table"]
        self.water_depth = self.add("water table", [f"MIN({water},{self.base})"] * 2)

    def add(self, heading: str, formulas: Sequence[str]) -> Area:
        sheet, first, column = self.table.sheet, self.table.first_row, self.column
        self.column += 1
        sheet.write(
            first - 1, column, f"Plot: {heading}", styles.WORKING_HEADING | {"font_size": 8}
        )
        for row, text in enumerate(formulas, first):
            sheet.write(row, column, Formula(text), styles.decimals(2, styles.WORKING))
        return sheet.column(column, first, len(formulas))

    def numbers(self, name: str, otherwise: str = str(_OFF_SCALE)) -> list[str]:
        cells = (self.table.cell(name, row) for row in self.rows)
        return [f"IF(ISNUMBER({cell}),{cell},{otherwise})" for cell in cells]

    def assessed(self, name: str, limit: str = "") -> list[str]:
        """`limit` keeps a value that would squash the others off the plot."""
        formulas = []
        for row in self.rows:
            cell, test = self.table.cell(name, row), f"{self.table.cell('counted', row)}=1"
            test = f"AND({test},{cell}<={limit})" if limit else test
            formulas.append(f"IF({test},{cell},{_OFF_SCALE})")
        return formulas

    def points(self, name: str, formulas: Sequence[str], second: bool = False) -> Series:
        x = self.add(name, formulas)
        if second:
            return Series(name, x, self.depth, "rings", _ORANGE)
        return Series(name, x, self.depth, "points", _BLUE)

    def chart(self, title: str, x: Axis, *series: Series) -> Chart:
        widest = x.high or f"MAX({','.join(one.x.local for one in series)},0)"
        within = f"{self.water}<={self.base}"
        ends = [f"IF({within},{end},{_OFF_SCALE})" for end in (0, widest)]
        water = Series(
            "Water table", self.add("its ends", ends), self.water_depth, "dashed", _WATER
        )
        same_depths = Series("", self.edge, self.whole_depth, "dashed", styles.RULE)
        depth = Axis("Depth (m)", low=0, reverse=True)
        return Chart(title=title, series=[*series, water, same_depths], x=x, y=depth, size=SIZE)

    def settlement(self) -> Series:
        """The settlement at each depth: that of all the layers beneath it."""
        table, name = self.table, "shown settlement"
        last = table.cell(name, self.rows[-1])
        beneath = [f"SUM({table.cell(name, row)}:{last})" for row in self.rows]
        x = self.add("settlement at depth", [beneath[0], *beneath, "0"])
        y = self.add("that depth", ["0", *self.numbers("wet_top", self.base), self.base])
        return Series("Settlement", x, y, "line", _BLUE)


def depth_plots(table: LayerTable) -> list[Chart]:
    plots = _Plots(table)
    ratios = f"MAX(0.8,2*MAX({table.area('CSR').local}))"
    return [
        plots.chart(
            "Blow count",
            Axis("Blows; refusals are not drawn", low=0),
            plots.points("N", plots.numbers("N")),
            plots.points("(N1)60cs", plots.assessed("N1_60cs"), second=True),
        ),
        plots.chart(
            "Demand and resistance",
            Axis("Cyclic ratio; dense sand is off the scale", low=0),
            plots.points("CRR × MSF × Kσ", plots.assessed("CRR_site", ratios)),
            plots.points("CSR", plots.assessed("CSR"), second=True),
        ),
        plots.chart(
            "Factor of safety",
            Axis("FS, up to 2", low=0, high=2),
            plots.points("FS", plots.assessed("FS")),
            Series("FS = 1", plots.add("FS = 1", ["1", "1"]), plots.whole_depth, "dashed", _ORANGE),
        ),
        plots.chart("Cumulative settlement", Axis("Settlement (mm)", low=0), plots.settlement()),
    ]
