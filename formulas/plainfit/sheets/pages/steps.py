"""The Audit sheet: one case, one row per step, term and factor, leading to the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from plainfit.assessment.explanation.cases import Case, shown_cases
from plainfit.expression import Number, Symbol, symbols_in
from plainfit.model import Step, steps_for
from plainfit.printing.excel.splitting import split
from plainfit.printing.excel.status import INPUT_CHECK, input_check_steps, status_steps
from plainfit.printing.wording import function_name
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Formula, Sheet, fixed
from plainfit.sheets.engine.layout import show_five_digits
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.rows import Results, entry_style, guarded
from plainfit.sheets.pages.outline import Line, Outline
from plainfit.sheets.pages.substitution import gathered, number_text, substituted

SYMBOL, MEANING, FORMULA, VALUE, UNIT, COEFFICIENT, CONTRIBUTION, CONSTANT = range(8)
_HEADINGS = (
    *("Symbol", "Meaning", "Formula, then with the numbers", "Value", "Unit"),
    *("Coefficient", "Contribution", "Exponent, knot or constant"),
)
# Beside the page, each of these columns has a copy as text, for the formulas with numbers.
_AS_TEXT = {VALUE: 9, CONTRIBUTION: 10, CONSTANT: 11}
_ABOUT = (
    "One case, step by step: change the blue inputs. The other sheets read their coefficients and "
    "constants from this one. Numbers are shown rounded, and calculated in full."
)
_STATUS_HEIGHT = 54  # merged cells do not grow when a long refusal appears
_TYPED_DIGITS, _DIGITS = 12, 5
_NESTED = styles.WORKING | {"italic": True}  # a contribution to a sum inside the equation


@dataclass(frozen=True)
class StepCells:
    """`live` reads its constants from the sheet. The rest are references into it."""

    live: LiveModel
    arguments: list[str]
    raw: str


def write_steps_sheet(sheet: Sheet, live: LiveModel, case: Case | None = None) -> StepCells:
    return _StepsWriter(sheet, live).write(case or shown_cases(live.model)[0])


class _StepsWriter:
    def __init__(self, sheet: Sheet, live: LiveModel) -> None:
        self.sheet, self.model, self.outline = sheet, live.model, Outline(live.model)
        self.cells: dict[str, str] = {}  # of every input, step, contribution and constant
        self.texts: dict[str, str] = {}
        self.printer = live.printer({})
        self.printer.references = self.cells
        self.row = 0

    def write(self, case: Case) -> StepCells:
        sheet, model = self.sheet, self.model
        self.write_headings()
        self.write_inputs(case)
        first = self.row = sheet.section(self.row, "Equation")
        for line in self.outline.lines:
            self.write_line(line)
        result_row = sheet.section(self.row, "Result")
        self.row = result_row + 2 + len(model.other_outputs)
        others = steps_for(model.steps, (output.symbol for output in model.other_outputs))
        self.write_workings("Working of the other outputs", others)
        sheet.print_to = (self.row - 1, CONSTANT)
        sheet.most_pages = 1
        checks = [*model.steps, *status_steps(model)]
        self.write_workings("Working of the checks (not printed)", checks)
        for column in (VALUE, CONTRIBUTION):
            show_five_digits(sheet.column(column, first, self.row - first))
        self.write_results(result_row)
        at = {name: sheet.prefix + cell for name, cell in self.cells.items()}
        constants = {name: name for name in self.outline.constants} | self.outline.named_constants
        live = LiveModel(model, self.outline.steps, {k: at[v] for k, v in constants.items()})
        return StepCells(live, [at[item.symbol] for item in model.inputs], at[model.output.symbol])

    def write_headings(self) -> None:
        sheet, model = self.sheet, self.model
        names = model.symbols
        sheet.set_widths([min(20, max(8, *map(len, names)) + 1), 27, 46, 10, 7, 10.5, 11, 10.5, 3])
        row = sheet.title(f"Audit of {model.name}", _ABOUT, len(_HEADINGS))
        for column, heading in enumerate(_HEADINGS):
            look = styles.HEADING | {"indent": 1} if column == UNIT else styles.HEADING
            numeric = column >= VALUE and column != UNIT
            sheet.write(row, column, heading, styles.NUMBER_HEADING if numeric else look)
        for column, beside in _AS_TEXT.items():
            heading = "Constant" if column == CONSTANT else _HEADINGS[column]
            sheet.write(row, beside, f"{heading} as text", styles.WORKING_HEADING)
        sheet.freeze, sheet.repeated_row, self.row = (row + 1, 0), row, row + 1

    def words(self, symbol: str, meaning: str, formula: str | Formula, unit: str = "") -> int:
        """Start the next row."""
        row, self.row = self.row, self.row + 1
        self.sheet.write_row(row, [None, meaning, *[None] * (CONSTANT - MEANING)], styles.TEXT)
        self.sheet.write(row, SYMBOL, symbol, styles.LABEL)
        self.sheet.write(row, FORMULA, formula, styles.CODE)
        self.sheet.write(row, UNIT, unit, styles.STATUS)
        return row

    def name(self, name: str, row: int, column: int, digits: int = _DIGITS) -> None:
        """Let later formulas read this cell, as a number and as text."""
        cell = self.cells[name] = fixed(row, column)
        text = number_text(cell, digits, bracketed=column != CONTRIBUTION)
        self.texts[name] = self.sheet.write(row, _AS_TEXT[column], text, styles.WORKING)

    def write_inputs(self, case: Case) -> None:
        sheet = self.sheet
        self.row = sheet.section(self.row, "Inputs")
        for item, value in zip(self.model.inputs, case, strict=True):
            row = self.words(item.symbol, item.title, "", item.unit)
            sheet.write(row, FORMULA, item.domain + "; optional" * item.optional, styles.TEXT)
            cell = sheet.entry(row, VALUE, value, entry_style(item))
            self.name(item.symbol, row, VALUE, _TYPED_DIGITS)
            if item.categories:
                sheet.choices.append((sheet.column(VALUE, row, 1), item.categories))
                sheet.write(
                    row, _AS_TEXT[VALUE], Formula(f'""""&TRIM({cell})&""""'), styles.WORKING
                )
        self.write_steps(input_check_steps(self.model, in_lambda=False))

    def formula(self, step: Step) -> Formula:
        text = self.printer(step.expression)
        is_gate = step.name.startswith(INPUT_CHECK)
        return Formula(text if is_gate else guarded(text, self.cells[INPUT_CHECK]))

    def write_steps(self, steps: Sequence[Step], digits: int = _DIGITS) -> None:
        for step in split(steps):
            if step.name.startswith("@"):
                row = self.words("", step.meaning, "")
                self.write_text(row, self.formula(step))
                self.cells[step.name] = fixed(row, VALUE)
                continue
            written = substituted(step.expression, self.outline.constants, self.texts)
            row = self.words(
                step.name.replace("@part_", ", part "), step.meaning, written, step.unit
            )
            self.sheet.write(row, VALUE, self.formula(step), styles.NUMBER | styles.ANY_SIZE)
            self.name(step.name, row, VALUE, digits)

    def write_text(self, row: int, formula: Formula) -> None:
        """Text gets the width of the columns from the value on."""
        for column in range(VALUE + 1, CONSTANT + 1):
            del self.sheet.cells[row, column]
        self.sheet.write(row, VALUE, formula, styles.STATUS, span=CONSTANT - VALUE + 1)

    def write_line(self, line: Line) -> None:
        sheet, step, constants = self.sheet, line.step, self.outline.constants
        row = self.row + len(split([step])) - 1
        if line.constant:
            self.name(line.constant, row, CONSTANT, _TYPED_DIGITS)
        self.write_steps(
            [step], _TYPED_DIGITS if step.expression == Symbol(line.constant) else _DIGITS
        )
        if line.constant:
            sheet.write(row, CONSTANT, constants[line.constant])
        if line.total:
            shares = [self.texts[name] for name in symbols_in(step.expression)]
            sheet.write(row, FORMULA, gathered(line.total, shares), styles.CODE)
        if line.coefficient:
            self.cells[line.coefficient] = fixed(row, COEFFICIENT)
            sheet.write(row, COEFFICIENT, constants[line.coefficient])
        if line.contribution:
            look = (styles.NUMBER if line.is_main else _NESTED) | styles.ANY_SIZE
            sheet.write(row, CONTRIBUTION, self.formula(Step("", line.contribution)), look)
            self.name(line.share, row, CONTRIBUTION)
        if not line.is_own:
            sheet.cells[row, SYMBOL].style = styles.TEXT | {"indent": 1}
        if step.expression == Number(1) and not line.is_own:
            sheet.write_row(row, [None, step.meaning, None], styles.TEXT)
        if line.total and line.is_main and not line.contribution:
            total = styles.NUMBER | styles.ANY_SIZE | {"bold": True, "top": 1}
            sheet.cells[row, VALUE].style = total
            sheet.write(row, CONTRIBUTION, Formula(self.cells[step.name]), total)

    def write_workings(self, title: str, steps: Sequence[Step]) -> None:
        """Those of the steps that have no row yet, apart from the equation."""
        if rest := [step for step in steps if step.name not in self.cells]:
            self.row = self.sheet.section(self.row, title)
            self.write_steps(rest)

    def write_results(self, first_row: int) -> None:
        model, results = self.model, Results(self.cells, self.model)
        self.row = first_row
        for output in model.outputs:
            written = f"={function_name(model, output.name)}(...)"
            row = self.words(output.symbol, output.title, written, output.unit)
            look = (styles.NUMBER if output.name else styles.RESULT) | styles.ANY_SIZE
            self.sheet.write(row, VALUE, results.value(output.symbol), look)
        row = self.words("Status", "", "")
        self.write_text(row, results.status)
        self.sheet.heights[row] = _STATUS_HEIGHT
        self.sheet.colour_verdicts(self.sheet.column(VALUE, row, 1))
