"""A borehole's table: a row for each test, with the log, the results and then the working."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from plainfit.expression import format_number
from plainfit.geotechnics.logs.log import SptTest
from plainfit.geotechnics.logs.soils import BESIDE
from plainfit.geotechnics.methods.layer import (
    ABOVE_WATER,
    ASSESSED,
    LEFT_OUT,
    PROPERTIES,
    deepest,
    layer_input,
    layer_model,
    logged,
    logged_reason,
    too_deep,
)
from plainfit.model import CAUTION, OK, REFUSED
from plainfit.printing.excel.status import INPUT_CHECK
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula, Sheet, address
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.rows import Results, RowCalculation, step_title
from plainfit.sheets.engine.styles import decimals

ASSESS, UNKNOWN = "assess", "unknown"
FILLED = styles.ENTRY | {"font_color": "#7F3F00", "bg_color": "#FAD7A8", "italic": True}
_WORDS = styles.TEXT_ENTRY | {"text_wrap": True, "indent": 1}
_SMALL = {"font_size": 8}
_CHOICES = (ASSESS, "clay", "peat", "rock", "SPT refusal", "excluded", "excluded in the log")
_SHORT_NAMES = {"FC": "fines", "unit_weight": "unit weight", "ER": "energy"}

# Heading, width and style. "shown x" is the step x where the layer counts towards the totals.
_MAIN = {
    "depth": ("Depth (m)", 6.5, decimals(2, styles.ENTRY)),
    "soil": ("Soil", 30, _WORDS | _SMALL),
    "N": ("N", 5, styles.ENTRY),
    "FC": ("Fines (%)", 6, styles.ENTRY),
    "unit_weight": ("Unit weight (kN/m³)", 8, styles.ENTRY),
    "ER": ("Hammer energy (%)", 8.5, styles.ENTRY),
    "use": (f'Reason to leave out, or "{ASSESS}"', 14, _WORDS),
    "sigma_v": ("σv (kPa)", 8, decimals(1)),
    "sigma_v_eff": ("σ'v (kPa)", 8, decimals(1)),
    "N1_60cs": ("(N1)60cs", 9, decimals(1)),
    "CSR": ("CSR", 6.5, decimals(3)),
    "CRR_site": ("CRR × MSF × Kσ", 7, decimals(3)),
    "shown FS": ("FS", 6.5, decimals(2, styles.RESULT)),
    "shown strain": ("Strain (%)", 6.5, decimals(2)),
    "shown settlement": ("Settlement (mm)", 11, decimals(1, styles.RESULT)),
    "status": ("Status", 26, styles.STATUS),
    "notes": ("In the log", 27, styles.STATUS | _SMALL | {"font_color": styles.GREY}),
}
_WORKING = {
    "top": "Top of the layer (m)",
    "bottom": "Base of the layer (m)",
    "sigma_top": "Total stress at its top (kPa)",
    "wet_top": "Top of the assessed part (m)",
    "counted": "Counts towards the totals",
    "shown LPI": "LPI, where it counts",
    "shown LSN": "LSN, where it counts",
}
LAST_MAIN_COLUMN = len(_MAIN) - 1
_COLUMNS = {name: column for column, name in enumerate([*_MAIN, "gap", *_WORKING])}


def layer_calculation() -> RowCalculation:
    """The layer model's steps: those that a reader looks for among the main columns."""
    model = layer_model()
    calculation = RowCalculation(LiveModel(model, model.steps), len(_COLUMNS))
    rest = [name for name in calculation.columns if name not in _COLUMNS]
    places = _COLUMNS | {name: column for column, name in enumerate(rest, len(_COLUMNS))}
    calculation.columns = {name: places[name] for name in calculation.columns}
    calculation.next_column = len(places)
    return calculation


def size_columns(sheet: Sheet) -> None:
    sheet.set_widths([*(width for _, width, _ in _MAIN.values()), 3])


def number_in(cell: str) -> str:
    """A plain reference would turn a blank into 0."""
    return f'IF(ISNUMBER({cell}),{cell},"")'


def first_true(cases: Mapping[str, str], otherwise: str) -> str:
    """The result of the first test that holds. IFS would need Excel 2019."""
    opening = "".join(f"IF({test},{result}," for test, result in cases.items())
    return opening + otherwise + ")" * len(cases)


@dataclass(frozen=True)
class LayerTable:
    """`site` gives the cell of each condition, and of what stands in for a missing property."""

    sheet: Sheet
    calculation: RowCalculation
    site: Mapping[str, str]
    first_row: int
    count: int

    def column_of(self, name: str) -> int:
        return _COLUMNS[name] if name in _COLUMNS else self.calculation.columns[name]

    def area(self, name: str) -> Area:
        return self.sheet.column(self.column_of(name), self.first_row, self.count)

    def cell(self, name: str, row: int) -> str:
        return address(row, self.column_of(name))

    def write(self, samples: list[SptTest]) -> None:
        self._write_headings(self.first_row - 1)
        lacking = [s for s in PROPERTIES if all(logged(one, s) is None for one in samples)]
        for index in range(self.count):
            row = self.first_row + index
            self._write_log(row, samples[index] if index < len(samples) else None, lacking)
            self._write_bounds(row)
            self._write_results(row, self._write_steps(row))
        sheet = self.sheet
        sheet.choices.append((self.area("use"), _CHOICES))
        sheet.colour_verdicts(self.area("status"))
        below_one = {"type": "cell", "criteria": "<", "value": 1, "format": styles.BAD}
        sheet.conditional_formats.append((self.area("shown FS"), below_one))
        # A clay's CRR below its CSR would otherwise read as a failure that the totals missed.
        idle = f"=${self.cell('counted', self.first_row)}=0"
        faint = {"type": "formula", "criteria": idle, "format": {"font_color": styles.RULE}}
        sheet.conditional_formats += [(self.area(n), faint) for n in ("N1_60cs", "CSR", "CRR_site")]

    def _write_headings(self, row: int) -> None:
        sheet = self.sheet
        sheet.heights[row] = 56
        for name, (heading, _, style) in _MAIN.items():
            look = styles.HEADING | {"indent": 1} if "indent" in style else styles.NUMBER_HEADING
            sheet.write(row, _COLUMNS[name], heading, look)
        steps = (step for step in self.calculation.steps if step.name not in _MAIN)
        titles = {
            step.name: step_title(step) + ("" if "@" in step.name else f"\n{step.meaning}")
            for step in steps
        }
        for name, title in (_WORKING | titles).items():
            sheet.write(row, self.column_of(name), title, styles.WORKING_HEADING | _SMALL)
            sheet.widths[self.column_of(name)] = 12

    def _write_log(self, row: int, sample: SptTest | None, lacking: list[str]) -> None:
        """A spare row has no `sample`, and is filled in with what the whole log is `lacking`."""
        entries: dict[str, float | str | None] = dict.fromkeys(("depth", "soil", "N", "use"))
        if sample:
            entries = {
                "depth": sample.depth,
                "soil": BESIDE.join(map(_first_sentence, sample.soil.split(BESIDE))),
                "N": sample.blows.value,
                "use": logged_reason(sample),
            }
        for name, value in entries.items():
            self.sheet.entry(row, _COLUMNS[name], value, _MAIN[name][2])
        for symbol in PROPERTIES:
            own = logged(sample, symbol) if sample else None
            if own is None and (sample or symbol in lacking):
                self.sheet.entry(
                    row, _COLUMNS[symbol], Formula(number_in(self.site[symbol])), FILLED
                )
            else:
                long = own is not None and round(own, 2) != own
                look = decimals(1, styles.ENTRY) if long else styles.ENTRY
                self.sheet.entry(row, _COLUMNS[symbol], own, look)
        self.sheet.entry(
            row, _COLUMNS["notes"], _notes(sample) if sample else "", _MAIN["notes"][2]
        )

    def _forced(self, row: int) -> str:
        return f'TRIM({self.cell("use", row)})="{ASSESS}"'

    def _has_depth(self, row: int) -> str:
        """Only the first test can be at the surface. Some programs save an empty cell as 0."""
        depth = self.cell("depth", row)
        return f"ISNUMBER({depth})" if row == self.first_row else f"N({depth})>0"

    def _write_bounds(self, row: int) -> None:
        """As `geotechnics.liquefaction` finds them. A break in the log spoils the rows beneath."""
        depth, top, bottom = (self.cell(name, row) for name in ("depth", "top", "bottom"))
        first, water = row == self.first_row, self.site["water_table"]
        below, more = self.cell("depth", row + 1), self._has_depth(row + 1)
        half_spacing = f"{depth}/2" if first else f"{depth}-{top}"
        base = f"ROUND(IF({more},({depth}+{below})/2,{depth}+{half_spacing}),6)"
        upper, lower, stress, weight = (
            self.cell(name, row - 1) for name in ("top", "bottom", "sigma_top", "unit_weight")
        )
        low, high = layer_input("unit_weight").range
        usable = f"AND(COUNT({lower},{stress},{weight})=3,{weight}>={low:g},{weight}<={high:g})"
        dry = f"AND({self._forced(row)},{bottom}<={water})"
        wet_top = f"IF({dry},{top},MIN({bottom},MAX({top},{water})))"
        formulas = {
            "top": f'IF({self._has_depth(row)},{0 if first else lower},"")',
            "bottom": f'IF(COUNT({depth},{top})=2,{base},"")',
            "sigma_top": "0" if first else f'IF({usable},{stress}+{weight}*({lower}-{upper}),"")',
            "wet_top": f'IF(COUNT({bottom},{water})=2,{wet_top},"")',
        }
        for name, text in formulas.items():
            self.sheet.write(row, _COLUMNS[name], Formula(text), decimals(2, styles.WORKING))

    def _write_steps(self, row: int) -> Results:
        symbols = [item.symbol for item in layer_model().inputs]
        arguments = [self.cell(s, row) if s in _COLUMNS else self.site[s] for s in symbols]
        depth = self.cell("depth", row)
        unused = f"IF(ISNUMBER({depth}),{depth}<=0,TRUE)"  # no stress, so nothing to divide by
        results = self.calculation.write(self.sheet, row, arguments, unused=unused)
        working = decimals(3, styles.WORKING)
        for name, column in self.calculation.columns.items():
            if not name.startswith("@"):
                self.sheet.cells[row, column].style = _MAIN[name][2] if name in _MAIN else working
        return results

    def _status(self, row: int, results: Results) -> str:
        depth, bottom, use = (self.cell(name, row) for name in ("depth", "bottom", "use"))
        water, own = self.site["water_table"], results.status.text
        no_depth = f"{REFUSED} Depth must be {layer_input('depth').domain}."
        own = f'IF({results.cells[INPUT_CHECK]}="","{no_depth}",{own})'
        passes = f'{own}="{OK}"'
        cases = {
            f"AND(NOT({self._has_depth(row)}),{depth}=0,{self.cell('N', row)}=0)": '""',
            self._forced(row): f'IF({passes},"{CAUTION} Assessed by override.",{own})',
            f'AND(TRIM({use})<>"",TRIM({use})<>"0")': f'"{LEFT_OUT} "&{use}',
            f"AND(COUNT({bottom},{water})=2,{bottom}<={water})": f'"{LEFT_OUT} {ABOVE_WATER}"',
            f"AND(ISNUMBER({depth}),{depth}>{deepest():g})": f'"{LEFT_OUT} {too_deep()}"',
        }
        cases[passes] = f'"{ASSESSED}"'
        return first_true(cases, own)

    def _write_results(self, row: int, results: Results) -> None:
        sheet = self.sheet
        status = sheet.write(
            row, _COLUMNS["status"], Formula(self._status(row, results)), styles.STATUS
        )
        counts = f'OR({status}="{ASSESSED}",LEFT({status},{len(CAUTION)})="{CAUTION}")'
        counted = sheet.write(
            row, _COLUMNS["counted"], Formula(f"IF({counts},1,0)"), styles.WORKING
        )
        unknown = f'IF(LEFT({status},{len(REFUSED)})="{REFUSED}","{UNKNOWN}","")'
        for name in (name for name in _COLUMNS if name.startswith("shown ")):
            step = name.removeprefix("shown ")
            otherwise = unknown if step == "settlement" else '""'
            look = _MAIN[name][2] if name in _MAIN else decimals(3, styles.WORKING)
            formula = Formula(f"IF({counted}=1,{results.cells[step]},{otherwise})")
            sheet.write(row, _COLUMNS[name], formula, look)


def _first_sentence(description: str) -> str:
    return textwrap.shorten(description.split(". ")[0], 120, placeholder=" …")


def _notes(sample: SptTest) -> str:
    """What the log itself says, wherever the cells to the left say something else."""
    notes, absent = [f"Row {sample.row}"], []
    blows = sample.blows
    if blows.value is None or format_number(blows.value) != blows.text.removesuffix(".0"):
        written = blows.text if blows.text.upper().startswith("N") else f"N: {blows.text}"
        notes.append(written[:80] if blows.text else "No N")
    for symbol, name in _SHORT_NAMES.items():
        reading = sample.readings[symbol]
        if not reading.text:
            absent.append(name)
        elif logged(sample, symbol) is None:
            notes.append(f"Unusable {name}: {reading.text[:30]}")
        elif reading.origin:
            notes.append(f"{name.capitalize()} from {reading.origin}")
    notes += [f"No {', '.join(absent)}"] if absent else []
    return ". ".join(notes) + "."
