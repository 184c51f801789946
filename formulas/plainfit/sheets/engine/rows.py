"""A model as live formulas along the rows of any sheet, with one working column per step."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plainfit.expression import RowSum, parts_of
from plainfit.model import OK, Input, Model, Step, steps_for
from plainfit.printing.excel import cell_formula, inlined
from plainfit.printing.excel.splitting import split
from plainfit.printing.excel.status import (
    INPUT_CHECK,
    STATUS,
    input_check_steps,
    is_withheld,
    status_steps,
)
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, address
from plainfit.sheets.engine.live import LiveModel

_AS_TYPED = styles.ENTRY | {"num_format": "@"}
_TEXT_WORKING = styles.WORKING | {"align": "left", "indent": 1}


@dataclass(frozen=True)
class Results:
    """Formulas for one case's results, over its working cells. An unused row gives ""."""

    cells: Mapping[str, str]  # the address of each input and step
    model: Model

    @property
    def status(self) -> Formula:
        gate = self.cells[INPUT_CHECK]
        return Formula(f'IF({gate}="{OK}",{self.cells[STATUS]},{gate})')

    def value(self, step: str = "", refused: str = "NA()") -> Formula:
        """The main output or the named step; `refused`, a formula, where a check refuses."""
        gate, value = self.cells[INPUT_CHECK], self.cells[step or self.model.output.symbol]
        output = next((o for o in self.model.other_outputs if o.symbol == step), self.model.output)
        # A further output, such as a boundary, may have no value where the result has one.
        value = f"IFERROR({value},{refused})" if output.name else value
        refusal = cell_formula(is_withheld(self.model, output), self.cells)
        return Formula(f'IF({gate}="","",IF(OR({gate}<>"{OK}",{refusal}),{refused},{value}))')

    def raw(self, step: str = "", refused: str = "NA()") -> Formula:
        """Without range or plausibility checks; `refused` only where an input is not a number."""
        gate, value = self.cells[INPUT_CHECK], self.cells[step or self.model.output.symbol]
        return Formula(f'IF({gate}="","",IF({gate}="{OK}",{value},{refused}))')


def guarded(formula: str, gate: str) -> str:
    """A step shows nothing until every input is usable, since Excel takes a blank for 0."""
    return f'IF({gate}="{OK}",{formula},"")'


def entry_style(item: Input) -> styles.Style:
    """Unless the cell is formatted as text, Excel makes a date of 1-2 and a formula of =A."""
    stays_text = all(name[0].isalpha() and not re.search(r"\d", name) for name in item.categories)
    return styles.ENTRY if stays_text else _AS_TYPED


def step_title(step: Step) -> str:
    """A step's heading. Those that only the spreadsheet needs go by their meaning."""
    if step.name.startswith("@"):
        return step.meaning
    name = step.name.replace("@part_", ", part ")
    return f"{name} ({step.unit})" if step.unit else name


class RowCalculation:
    """The working columns start at `first_column`; the caller places the results.

    `show` names the steps that get a column of their own, and the rest are written where they
    are used; by default all do. With `checked=False` there is no status, only `Results.raw`.
    """

    def __init__(
        self,
        live: LiveModel,
        first_column: int,
        *,
        checked: bool = True,
        show: Collection[str] | None = None,
    ) -> None:
        model = self.model = live.model
        self.constants = live.cells
        gate = split(input_check_steps(model, in_lambda=False))
        wanted = [model.output.symbol, *(show or ())]
        if checked:
            wanted += [STATUS, *(output.symbol for output in model.other_outputs)]
        steps = steps_for([*live.steps, *status_steps(model)], wanted)
        self.steps = gate + split(steps if show is None else inlined(steps, wanted))
        self.columns = {step.name: first_column + n for n, step in enumerate(self.steps)}
        self.next_column = first_column + len(self.steps)
        # Each formula is printed once, with a gap for every cell. No text can hold these marks.
        symbols = [*(item.symbol for item in model.inputs), *self.columns]
        gaps = {symbol: f"\x01{n}\x02" for n, symbol in enumerate(symbols)}
        texts = list(map(live.printer(gaps), (step.expression for step in self.steps)))
        texts[len(gate) :] = [guarded(text, gaps[INPUT_CHECK]) for text in texts[len(gate) :]]
        braces = str.maketrans({"{": "{{", "}": "}}", "\x01": "{", "\x02": "}"})
        self.templates = [text.translate(braces) for text in texts]

    def write_headings(self, sheet: Sheet, row: int) -> None:
        for step in self.steps:
            title = step_title(step)
            sheet.write(row, self.columns[step.name], title, styles.WORKING_HEADING)
            sheet.widths.setdefault(self.columns[step.name], min(18, max(12, len(title) + 2)))

    def known(self, X: Any) -> list[dict[str, float]]:
        """For `write`: each row's sums over constants, which are slow to recalculate."""
        own = {step.name for step in self.model.steps}
        slow = [s.name for s in self.steps if s.name in own and parts_of(s.expression, RowSum)]
        values = self.model.values(X, slow)
        return [
            {name: float(v[row]) for name, v in values.items() if math.isfinite(v[row])}
            for row in range(len(self.model.matrix(X)))
        ]

    def write(
        self,
        sheet: Sheet,
        row: int,
        arguments: Sequence[str],
        *,
        unused: str = "",
        known: Mapping[str, float] | None = None,
    ) -> Results:
        """`arguments` are cell references, one an input; the row stays blank while `unused`."""
        omitted = ['""'] * (len(self.model.inputs) - len(arguments))
        cells = {name: address(row, column) for name, column in self.columns.items()}
        references = [*arguments, *omitted, *cells.values()]
        for (name, column), template in zip(self.columns.items(), self.templates, strict=True):
            text = template.format(*references)
            if unused and name.startswith(INPUT_CHECK):
                text = f'IF({unused},"",{text})'
            style = _TEXT_WORKING if name.startswith("@") else styles.WORKING
            sheet.write(row, column, Formula(text, (known or {}).get(name)), style)
        inputs = (item.symbol for item in self.model.inputs)
        given = dict(zip(inputs, references, strict=False))
        return Results({**self.constants, **given, **cells}, self.model)
