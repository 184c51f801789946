"""A profile's table: a row for each layer, with the log, the results and then the working.

Every formula is printed from the method's own steps and rules.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, repeat

from plainfit.expression import Call, Node, Symbol, children, with_children
from plainfit.geotechnics.logs.soils import GRAVEL, PAVING, SAND, SOILS, UNKNOWN
from plainfit.geotechnics.methods.entries import Entries
from plainfit.geotechnics.methods.method import ABOVE, BELOW, GIVEN_REASON, PLACED, Method, Rule
from plainfit.printing.excel import ExcelPrinter
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.blocks import Block, BlockColumn
from plainfit.sheets.engine.book import Area, Formula, Sheet, address
from plainfit.sheets.engine.canonical import FilledDown
from plainfit.sheets.engine.layout import heading_for
from plainfit.sheets.engine.rows import step_title
from plainfit.sheets.pages.boreholes.layouts import ASSESS, LAYOUTS, SMALL, STATUS, Column, Layout

SCREENING, STATE = "screening", "state"
_MOST_SINGLE_ROWS = 100  # more are held as a Block
_pattern = lru_cache(maxsize=512)(FilledDown)
_ABSENT = "–"
_FOLLOWS_SITE = {"font_color": "#7F3F00", "bg_color": "#FCE8CC"}
_NOT_KNOWN = {"font_color": "#FFFFFF", "bg_color": "#404040"}
_QUOTED = styles.STATUS | SMALL | {"font_color": styles.GREY}
FROM_THE_LOG = {
    "description": Column("Description", 27, _QUOTED),
    "notes": Column("In the log", 60, _QUOTED | {"text_wrap": False}),
}
_WRAPPED_STATUS = Column("Status", 26, styles.STATUS | SMALL)
_LONG_STATUS = Column("Status", 48, styles.NAME | SMALL | {"shrink": True})
_WORKING = styles.decimals(3, styles.WORKING)
_WORKING_HEADING = styles.WORKING_HEADING | SMALL
_DECODED = {
    "override": f'The reason, as read: 1 for "{ASSESS}", -1 for any other',
    "soil class": "The soil, as read",
    SCREENING: "First screening rule that holds (see Method), or 0",
    STATE: "Rule that gives the status (see Method)",
}


def first_true(cases: Iterable[tuple[str, object]], otherwise: object) -> str:
    """The result of the first test that holds. IFS would need Excel 2019."""
    openings = [f"IF({test},{result}," for test, result in cases]
    return f"{''.join(openings)}{otherwise}{')' * len(openings)}"


def is_one_of(cell: str, numbers: Iterable[int]) -> str:
    return f"OR({','.join(f'{cell}={number}' for number in numbers)})"


def liquefies(fs: str) -> str:
    return f"IF(ISNUMBER({fs}),{fs}<1,FALSE)"


def _in_row(node: Node, first: bool) -> Node:
    """`node` without the branches that are for other rows."""
    match node:
        case Call("if", (Symbol("first"), if_first, otherwise)):
            return _in_row(if_first if first else otherwise, first)
    return with_children(node, [_in_row(child, first) for child in children(node)])


def _soil_class(cell: str) -> str:
    words = {kind: [word for word in SOILS if SOILS[word] == kind] for kind in SOILS.values()}
    typed = f"LOWER(TRIM({cell}))"
    cases = (
        (f'ISNUMBER(FIND(" "&{typed}&" "," {" ".join(own)} "))', f'"{kind}"')
        for kind, own in words.items()
    )
    # Or "silty sand" would be unknown, and so ruled out by the plasticity of its fines alone.
    named = (
        (f'ISNUMBER(FIND(" {kind} "," "&{typed}&" "))', f'"{kind}"') for kind in (SAND, GRAVEL)
    )
    return first_true([(f'{typed}="{PAVING}"', typed), *cases, *named], f'"{UNKNOWN}"')


def row_printer(values: Mapping[str, str], cells: Mapping[str, str]) -> ExcelPrinter:
    """`cells` are those of one row, by column, and `values` those that every row shares."""
    soil = {"soil": cells["soil class"]} if "soil class" in cells else {}
    return ExcelPrinter({**values, **cells, **soil})


@lru_cache(maxsize=8)  # a site's sheets are nearly all alike
def _row_formulas(
    method: Method,
    columns: tuple[str, ...],
    values: tuple[tuple[str, str], ...],
    statuses: str,
    row: int,
    *,
    first: bool,
) -> dict[str, str]:
    cells = {
        prefix + name: "0" if first and prefix == ABOVE else address(row + offset, at)
        for prefix, offset in (("", 0), (ABOVE, -1), (BELOW, 1))
        for at, name in enumerate(columns)
    }
    printer, reason = row_printer(dict(values), cells), f"TRIM({cells['reason']})"
    screened, state = cells[SCREENING], cells[STATE]

    def tests(rules: Sequence[Rule], start: int) -> Iterable[tuple[str, int]]:
        for number, rule in enumerate(rules, start):
            test = printer.condition(_in_row(rule.when, first))
            yield f"IFERROR({test},TRUE)" if rule.refuses else test, number

    gates = (
        "{}",
        f'IF({cells[PLACED]}=1,IFERROR({{}},""),"")',
        f'IF({screened}=0,{{}},"")',
        f'IF({state}>={method.numbers(lambda rule: rule.counts)[0]},{{}},"")',
    )
    formulas = {
        step.name: gate.format(printer(_in_row(step.expression, first)))
        for steps, gate in zip(method.stages, gates, strict=True)
        for step in steps
    }
    remarks = tests(method.remarks, len(method.screening) + 1)
    given = is_one_of(state, method.numbers(lambda rule: rule.status == GIVEN_REASON))
    formulas |= {
        "override": f'IF(OR({reason}="",{reason}="0"),0,IF({reason}="{ASSESS}",1,-1))',
        SCREENING: first_true(tests(method.screening, 1), 0),
        STATE: first_true([(f"{screened}>0", screened), *remarks], len(method.rules)),
        STATUS: f'IF({state}=1,"",INDEX({statuses},{state})&IF({given}," "&{reason},""))',
    }
    return formulas | ({"soil class": _soil_class(cells["soil"])} if "soil" in cells else {})


@dataclass(frozen=True)
class LayerTable:
    """`values` gives the cell of each input that is no column, and `statuses` the rules' words."""

    sheet: Sheet
    entries: Entries
    values: Mapping[str, str]
    statuses: Area
    first_row: int
    count: int

    @property
    def method(self) -> Method:
        return self.entries.method

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.method.name]

    @cached_property
    def shown(self) -> dict[str, Column]:
        quoted = {name: own for name, own in FROM_THE_LOG.items() if name in self.entries.words}
        status = _WRAPPED_STATUS if quoted else _LONG_STATUS
        return {**self.layout.log, **self.layout.results, STATUS: status, **quoted}

    @property
    def last_printed(self) -> int:
        return len(self.shown) - 1 - ("notes" in self.shown)

    @cached_property
    def columns(self) -> dict[str, int]:
        always, placed, screened, counted = ([s.name for s in own] for own in self.method.stages)
        decoded = ["override", *["soil class"] * ("soil" in self.shown)]
        working = [*decoded, *always, *placed, SCREENING, *screened, STATE, *counted]
        return {name: at for at, name in enumerate(dict.fromkeys([*self.shown, "", *working]))}

    def area(self, name: str) -> Area:
        return self.sheet.column(self.columns[name], self.first_row, self.count)

    def cell(self, name: str, row: int) -> str:
        return address(row, self.columns[name])

    def fill(
        self, column: int, formula_at: Callable[[int], str], style: styles.Style, more: int = 0
    ) -> None:
        """A formula in each row and in `more` below. From the third row it is filled down."""
        sheet, end = self.sheet, self.first_row + self.count
        filled = range(self.first_row + 2, end)
        for row in (*range(self.first_row, min(filled.start, end)), *range(end, end + more)):
            sheet.write(row, column, Formula(formula_at(row)), style)
        formula = formula_at(filled.start)
        if len(filled) > _MOST_SINGLE_ROWS:
            sheet.block = sheet.block or Block(filled.start, {})
            sheet.block.columns[column] = BlockColumn([None] * len(filled), style, formula)
            return
        for row, text in zip(filled, _pattern(formula, filled.start).down(filled), strict=True):
            sheet.write(row, column, Formula(text), style)

    def write(self) -> None:
        self._write_headings(self.first_row - 1)
        self._write_log()
        fixed = (self.method, tuple(self.columns), tuple(self.values.items()), str(self.statuses))

        def formula(name: str, row: int) -> str:
            return _row_formulas(*fixed, row, first=row == self.first_row)[name]

        for name in _row_formulas(*fixed, self.first_row, first=True):
            style = self.shown[name].style if name in self.shown else _WORKING
            style = styles.WORKING if name in _DECODED else style
            self.fill(self.columns[name], partial(formula, name), style)
        self._colour()

    def _write_headings(self, row: int) -> None:
        sheet = self.sheet
        sheet.heights[row] = 52
        titles = {step.name: f"{step_title(step)}\n{step.meaning}" for step in self.method.steps}
        for name, column in self.columns.items():
            if name in self.shown:
                heading, sheet.widths[column], style = self.shown[name]
                sheet.write(row, column, heading, heading_for(style) | {"font_size": 9})
            elif name:
                sheet.write(row, column, (titles | _DECODED)[name], _WORKING_HEADING)
                sheet.widths[column] = 12

    def _write_log(self) -> None:
        entries, rows = self.entries, range(self.first_row, self.first_row + self.count)
        contents: dict[str, Sequence[float | str]] = {**entries.words}
        for name, numbers in entries.numbers.items():
            contents[name] = [n if math.isfinite(n) else _ABSENT for n in numbers.tolist()]
        typed = [name for name in self.shown if name not in (*self.layout.results, STATUS)]
        for name in typed:
            for row, value in zip(rows, chain(contents.get(name, ()), repeat(None)), strict=False):
                self.sheet.entry(row, self.columns[name], value, self.shown[name].style)
        if "description" in self.shown:  # two lines at least, for a status that grows
            descriptions = chain(entries.words["description"], repeat(""))
            for row, words in zip(rows, descriptions, strict=False):
                self.sheet.heights[row] = 10.5 * max(2, math.ceil(len(words) / 33)) + 3

    def _colour(self) -> None:
        sheet, state = self.sheet, "$" + self.cell(STATE, self.first_row)
        fs = self.cell("FS", self.first_row)
        rules = {
            "FS": (liquefies(fs), styles.BAD),
            STATUS: (is_one_of(state, self.method.lacking), _NOT_KNOWN),
        }
        for name in (name for name in self.layout.log if name.endswith("_log")):
            own = self.cell(name, self.first_row)
            rules[name] = (f"AND({state}>1,NOT(ISNUMBER({own})))", _FOLLOWS_SITE)
        for name, (test, look) in rules.items():
            rule = {"type": "formula", "criteria": f"={test}", "format": look}
            sheet.conditional_formats.append((self.area(name), rule))
