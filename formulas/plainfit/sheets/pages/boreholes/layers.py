"""A profile's table: a row for each layer, with the log, the results and then the working.

Every formula is printed from the method's own steps and rules.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from plainfit.expression import Call, Node, Symbol, children, with_children
from plainfit.geotechnics.logs.soils import GRAVEL, PAVING, SAND, SOILS, UNKNOWN
from plainfit.geotechnics.methods.entries import Entries
from plainfit.geotechnics.methods.method import ABOVE, BELOW, GIVEN_REASON, PLACED, Method, Rule
from plainfit.printing.excel import ExcelPrinter
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Cell, Formula, Sheet, address
from plainfit.sheets.engine.rows import step_title
from plainfit.sheets.pages.boreholes.layouts import ASSESS, LAYOUTS, SMALL, STATUS, Column, Layout

SCREENING, STATE = "screening", "state"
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


@lru_cache(maxsize=1)
def _filled(template: str, row: int) -> Formula:
    return Formula(template.format(row, row + 1, row + 2))


class _FilledCell(Cell):
    """Its formula is spelled out when asked for, since a site of soundings has millions."""

    __slots__ = ("row", "template")

    def __init__(self, template: str, row: int, style: styles.Style) -> None:
        self.template, self.row = template, row
        self.value, self.style, self.span, self.entry = None, style, 1, False

    @property
    def formula(self) -> Formula:  # type: ignore[override]
        return _filled(self.template, self.row)


def first_true(cases: Iterable[tuple[str, object]], otherwise: object) -> str:
    """The result of the first test that holds. IFS would need Excel 2019."""
    openings = [f"IF({test},{result}," for test, result in cases]
    return f"{''.join(openings)}{otherwise}{')' * len(openings)}"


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

    def numbered(self, rules: Iterable[Rule]) -> list[int]:
        return [number for number, rule in enumerate(self.method.rules, 1) if rule in rules]

    @cached_property
    def first_counted(self) -> int:
        return self.numbered([rule for rule in self.method.rules if rule.counts])[0]

    @cached_property
    def lacking(self) -> list[int]:
        return self.numbered([rule for rule in self.method.rules if rule.lacking])

    def printer(self, cells: Mapping[str, str]) -> ExcelPrinter:
        """`cells` are those of one row, by column."""
        soil = {"soil": cells["soil class"]} if "soil class" in cells else {}
        return ExcelPrinter({**self.values, **cells, **soil})

    def write(self) -> None:
        self._write_headings(self.first_row - 1)
        for index in range(self.count):
            self._write_log(index)
        first, later = self._templates(first=True), self._templates(first=False)
        rows = list(range(self.first_row, self.first_row + self.count))
        for name, template in later.items():
            style = self.shown[name].style if name in self.shown else _WORKING
            style = styles.WORKING if name in _DECODED else style
            for row in rows:
                own = first[name] if row == self.first_row else template
                self.sheet.cells[row, self.columns[name]] = _FilledCell(own, row, style)
        self._colour()

    def _templates(self, first: bool) -> dict[str, str]:
        """Each column's formula, in which {0}, {1} and {2} are the rows above, here and below."""
        letters = {name: address(0, at).removesuffix("1") for name, at in self.columns.items()}
        cells = {name: f"{letter}{{1}}" for name, letter in letters.items()}
        cells |= {ABOVE + name: "0" if first else f"{own}{{0}}" for name, own in letters.items()}
        cells |= {BELOW + name: f"{letter}{{2}}" for name, letter in letters.items()}
        printer, method, reason = self.printer(cells), self.method, f"TRIM({cells['reason']})"

        def tests(rules: Sequence[Rule], start: int) -> Iterable[tuple[str, int]]:
            for number, rule in enumerate(rules, start):
                test = printer.condition(_in_row(rule.when, first))
                yield f"IFERROR({test},TRUE)" if rule.refuses else test, number

        gates = (
            "{}",
            'IF({gate}=1,IFERROR({},""),"")',
            'IF({gate}=0,{},"")',
            f'IF({{gate}}>={self.first_counted},{{}},"")',
        )
        formulas = {
            step.name: gate.format(printer(_in_row(step.expression, first)), gate=cells[name])
            for steps, gate, name in zip(
                method.stages, gates, (PLACED, PLACED, SCREENING, STATE), strict=True
            )
            for step in steps
        }
        screened, state = cells[SCREENING], cells[STATE]
        remarks = tests(method.remarks, len(method.screening) + 1)
        given = self.numbered([rule for rule in method.rules if rule.status == GIVEN_REASON])
        has_reason = ",".join(f"{state}={number}" for number in given)
        words = f'INDEX({self.statuses},{state})&IF(OR({has_reason})," "&{reason},"")'
        formulas |= {
            "override": f'IF(OR({reason}="",{reason}="0"),0,IF({reason}="{ASSESS}",1,-1))',
            SCREENING: first_true(tests(method.screening, 1), 0),
            STATE: first_true([(f"{screened}>0", screened), *remarks], len(method.rules)),
            STATUS: f'IF({state}=1,"",{words})',
        }
        return formulas | ({"soil class": _soil_class(cells["soil"])} if "soil" in cells else {})

    def _write_headings(self, row: int) -> None:
        sheet = self.sheet
        sheet.heights[row] = 52
        titles = {step.name: f"{step_title(step)}\n{step.meaning}" for step in self.method.steps}
        for name, column in self.columns.items():
            if name in self.shown:
                heading, sheet.widths[column], style = self.shown[name]
                look = styles.HEADING | {k: style[k] for k in ("align", "indent") if k in style}
                sheet.write(row, column, heading, look | {"font_size": 9})
            elif name:
                sheet.write(row, column, (titles | _DECODED)[name], _WORKING_HEADING)
                sheet.widths[column] = 12

    def _write_log(self, index: int) -> None:
        entries, is_spare = self.entries, index >= len(self.entries.rows)
        for name, column in self.shown.items():
            if name in self.layout.results or name == STATUS:
                continue
            value: float | str | None = None
            if name in entries.numbers and not is_spare:
                number = float(entries.numbers[name][index])
                value = number if math.isfinite(number) else _ABSENT
            elif not is_spare:
                value = entries.word(name, index)
            self.sheet.entry(self.first_row + index, self.columns[name], value, column.style)
        if "description" in self.shown:  # two lines at least, for a status that grows
            lines = max(
                2, math.ceil(len("" if is_spare else entries.word("description", index)) / 33)
            )
            self.sheet.heights[self.first_row + index] = 10.5 * lines + 3

    def _colour(self) -> None:
        sheet, state = self.sheet, "$" + self.cell(STATE, self.first_row)
        fs, lacking = self.cell("FS", self.first_row), (f"{state}={n}" for n in self.lacking)
        rules = {
            "FS": (f"IF(ISNUMBER({fs}),{fs}<1,FALSE)", styles.BAD),
            STATUS: (f"OR({','.join(lacking)})", _NOT_KNOWN),
        }
        for name in (name for name in self.layout.log if name.endswith("_log")):
            own = self.cell(name, self.first_row)
            rules[name] = (f"AND({state}>1,NOT(ISNUMBER({own})))", _FOLLOWS_SITE)
        for name, (test, look) in rules.items():
            rule = {"type": "formula", "criteria": f"={test}", "format": look}
            sheet.conditional_formats.append((self.area(name), rule))
