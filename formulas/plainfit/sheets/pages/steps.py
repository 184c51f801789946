"""The Audit sheet: one case, one row per step, adding up to the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plainfit.assessment.explanation.cases import Case, shown_cases
from plainfit.expression import Node, Number, Symbol, add, to_text
from plainfit.model import Step
from plainfit.model.terms import WeightedSum, weighted_sum
from plainfit.printing.excel.splitting import split
from plainfit.printing.excel.status import INPUT_CHECK, input_check_steps, status_steps
from plainfit.printing.wording import function_name
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, address, fixed
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.rows import Results, entry_style, guarded, step_title

SYMBOL, MEANING, FORMULA, VALUE, UNIT, COEFFICIENT, CONTRIBUTION = range(7)
_HEADINGS = ("Symbol", "Meaning", "Formula", "Value", "Unit", "Coefficient", "Contribution")
_ABOUT = (
    "One case, step by step. Change the blue inputs, and follow any number with Formulas > Trace "
    "Precedents."
)
_ABOUT_COEFFICIENTS = " The other sheets read their coefficients from this one."
_UNIT = styles.STATUS
_STATUS_HEIGHT = 54  # merged cells do not grow when a long refusal appears


@dataclass(frozen=True)
class StepCells:
    """`live` reads its coefficients from the sheet. The rest are references into it."""

    live: LiveModel
    arguments: list[str]
    raw: str


def write_steps_sheet(sheet: Sheet, live: LiveModel, case: Case | None = None) -> StepCells:
    return _StepsWriter(sheet, live).write(case or shown_cases(live.model)[0])


class _StepsWriter:
    def __init__(self, sheet: Sheet, live: LiveModel) -> None:
        self.sheet, self.live, self.model = sheet, live, live.model
        self.total = weighted_sum(live.model)
        self.cells: dict[str, str] = {}
        self.rows: dict[str, int] = {}
        self.printer = live.printer({})
        self.printer.references = self.cells
        self.row = 0

    def write(self, case: Case) -> StepCells:
        sheet, model = self.sheet, self.model
        sheet.landscape = True
        longest = max(len(part) for part in (*(s.name for s in model.steps), model.output.symbol))
        longest = max(longest, *(len(item.symbol) for item in model.inputs))
        sheet.set_widths([max(12, longest + 3), 38, 58, 13, 9, 19, 14])
        about = _ABOUT + (_ABOUT_COEFFICIENTS if self.total else "")
        self.row = sheet.title(f"Audit of {model.name}", about, len(_HEADINGS))
        for column, heading in enumerate(_HEADINGS):
            look = styles.HEADING | {"indent": 1} if column == UNIT else styles.HEADING
            numeric = column in (VALUE, COEFFICIENT, CONTRIBUTION)
            sheet.write(self.row, column, heading, styles.NUMBER_HEADING if numeric else look)
        sheet.freeze, sheet.repeated_row = (self.row + 1, 0), self.row
        self.row += 1
        self.write_inputs(case)
        self.row = sheet.section(self.row, "Equation")
        live = self.write_equation()
        result_row = sheet.section(self.row, "Result")
        self.row = sheet.section(
            result_row + 2 + len(model.other_outputs), "Other outputs and checks"
        )
        in_equation = {step.name for step in model.equation}
        rest = [step for step in model.steps if step.name not in in_equation]
        self.write_steps(split([*rest, *status_steps(model)]))
        self.write_results(result_row)
        arguments = [sheet.reference(self.rows[item.symbol], VALUE) for item in model.inputs]
        return StepCells(live, arguments, sheet.reference(self.rows[model.output.symbol], VALUE))

    def line(self, name: str, symbol: str, meaning: str, formula: str, unit: str = "") -> int:
        """The words of the next row, which will hold the value of `name`."""
        row, self.row = self.row, self.row + 1
        self.sheet.write_row(row, [symbol, meaning, formula, None, None, None, None], styles.TEXT)
        self.sheet.write(row, SYMBOL, symbol, styles.LABEL)
        self.sheet.write(row, FORMULA, formula, styles.CODE)
        self.sheet.write(row, UNIT, unit, _UNIT)
        self.cells[name], self.rows[name] = fixed(row, VALUE), row
        return row

    def write_inputs(self, case: Case) -> None:
        self.row = self.sheet.section(self.row, "Inputs")
        for item, value in zip(self.model.inputs, case, strict=True):
            domain = item.domain + ("; optional" if item.optional else "")
            row = self.line(item.symbol, item.symbol, item.title, "", item.unit)
            self.sheet.write(row, FORMULA, domain, styles.TEXT)
            self.sheet.entry(row, VALUE, value, entry_style(item))
            if item.categories:
                self.sheet.choices.append((self.sheet.column(VALUE, row, 1), item.categories))
        self.write_steps(split(input_check_steps(self.model, in_lambda=False)))

    def write_steps(self, steps: Sequence[Step]) -> None:
        for step in steps:
            text = self.printer(step.expression)
            if not step.name.startswith(INPUT_CHECK):
                text = guarded(text, self.cells[INPUT_CHECK])
            if step.name.startswith("@"):
                self.write_words(self.line(step.name, "", step.meaning, ""), Formula(text))
                continue
            written = to_text(step.expression).replace("@part_", "_part_")
            symbol = step_title(replace(step, unit=""))
            row = self.line(step.name, symbol, step.meaning, written, step.unit)
            self.sheet.write(row, VALUE, Formula(text))

    def write_words(self, row: int, formula: Formula) -> None:
        """Text gets the width of the columns from the value on."""
        for column in range(VALUE + 1, CONTRIBUTION + 1):
            del self.sheet.cells[row, column]
        self.sheet.write(row, VALUE, formula, styles.STATUS, span=CONTRIBUTION - VALUE + 1)

    def write_equation(self) -> LiveModel:
        live = self.live
        for step in self.model.equation:
            if self.total and step.name == self.total.step:
                live = self.write_sum(step, self.total)
            else:
                self.write_steps(split([step]))
        return live

    def write_sum(self, step: Step, total: WeightedSum) -> LiveModel:
        sheet, gate = self.sheet, self.cells[INPUT_CHECK]
        free = {earlier.name for earlier in self.model.equation}
        weights: dict[str, str] = {}
        terms: list[Node] = []
        rows = []
        for number, (coefficient, factor) in enumerate(total.terms, 1):
            if isinstance(factor, Symbol) and factor.name in free:
                free.remove(factor.name)
                row = self.rows[factor.name]
            else:
                row = self.write_term(f"term_{number}@{step.name}", factor)
            weight = Symbol(f"@coefficient_{number}")
            weights[weight.name] = sheet.reference(row, COEFFICIENT)
            terms.append(weight if factor == Number(1) else weight * factor)
            product = f"{sheet.write(row, COEFFICIENT, coefficient)}*{address(row, VALUE)}"
            sheet.write(row, CONTRIBUTION, Formula(guarded(product, gate)))
            rows.append(row)
        row = self.line(step.name, step.name, step.meaning, "sum of the contributions", step.unit)
        summed = f"SUM({address(min(rows), CONTRIBUTION)}:{address(max(rows), CONTRIBUTION)})"
        subtotal = styles.NUMBER | {"bold": True, "top": 1}
        contributions = sheet.write(row, CONTRIBUTION, Formula(guarded(summed, gate)), subtotal)
        sheet.write(row, VALUE, Formula(contributions), subtotal)
        steps = (replace(s, expression=add(*terms)) if s is step else s for s in self.model.steps)
        return LiveModel(self.model, tuple(steps), weights)

    def write_term(self, name: str, factor: Node) -> int:
        """A term that is not a step of its own."""
        meaning = "Constant" if factor == Number(1) else "Term of the sum"
        self.write_steps(split([Step(name, factor, meaning)]))
        self.sheet.write(self.rows[name], SYMBOL, "", styles.LABEL)
        return self.rows[name]

    def write_results(self, first_row: int) -> None:
        model, results = self.model, Results(dict(self.cells), self.model)
        self.row = first_row
        for output in (model.output, *model.other_outputs):
            name = function_name(model, output.name)
            written = f"={name}(...)"
            row = self.line(f"@{name}", output.symbol, output.title, written, output.unit)
            look = styles.NUMBER if output.name else styles.RESULT
            self.sheet.write(row, VALUE, results.value(output.symbol), look)
        row = self.line("@shown", "Status", "", "")
        self.write_words(row, results.status)
        self.sheet.heights[row] = _STATUS_HEIGHT
        self.sheet.colour_verdicts(self.sheet.column(VALUE, row, 1))
