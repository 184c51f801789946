"""A model's functions as defined names: NAME, NAME_STATUS, NAME_RAW and one per other output."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plainfit.errors import ExportError
from plainfit.expression import Node, Symbol, call, symbols_in
from plainfit.expression.names import distinct, symbols_for
from plainfit.model import Model, Step
from plainfit.printing.excel.formula import ColumnNames, ExcelPrinter, printable
from plainfit.printing.excel.limits import (
    MAX_COMMENT,
    MAX_PARAMETERS,
    check_formula,
    check_function_name,
    utf16_length,
)
from plainfit.printing.excel.splitting import split
from plainfit.printing.excel.status import (
    INPUT_CHECK,
    NOT_AVAILABLE,
    STATUS,
    input_check_steps,
    is_refusal,
    is_withheld,
    passed,
    status_steps,
)
from plainfit.printing.wording import VALUE, function_name, purposes

_LET_CHARACTERS = 5_500  # leaves room for the parameters and the call that carries on
_LET_PAIRS = 120  # of Excel's 126
_RESULT = "@result"


@dataclass(frozen=True)
class DefinedName:
    name: str
    formula: str  # without the leading =
    comment: str = ""  # Excel's help text


def column_names(model: Model) -> ColumnNames:
    """The defined name of each column of the model's tables of constants."""
    keys = [(table.name, column) for table in model.tables.values() for column in table.columns]
    names = distinct(f"{model.name}_{table}_{column}" for table, column in keys)
    return dict(zip(keys, names, strict=True))


def function_purposes(model: Model) -> dict[str, str]:
    """What each of the model's functions returns, by its name."""
    brief = purposes(model) | {VALUE: f"{model.output.heading}, or #N/A where a check refuses."}
    return {function_name(model, part): words for part, words in brief.items()}


def named_functions(
    model: Model, *, stored: bool = True, neighbours: Iterable[str] = ()
) -> list[DefinedName]:
    """The LAMBDAs, as a file stores them or, with `stored=False`, as a person types them.

    `neighbours` are the workbook's other names. IronCalc lets a name hide a parameter of the
    same spelling, so no parameter is given one.
    """
    taken = [*neighbours, *function_purposes(model), *column_names(model).values()]
    check_function_name(model.name)
    gate, arguments = Symbol(INPUT_CHECK), [Symbol(item.symbol) for item in model.inputs]
    status = call(f"{model.name}_STATUS", *arguments)
    refused = is_refusal(status)
    results: dict[str, Node] = {
        model.name: call("if", refused, NOT_AVAILABLE, call(f"{model.name}_RAW", *arguments)),
        f"{model.name}_STATUS": call("if", passed(gate), Symbol(STATUS), gate),
        f"{model.name}_RAW": call("if", passed(gate), Symbol(model.output.symbol), NOT_AVAILABLE),
    }
    for output in model.other_outputs:
        value = call("if", is_withheld(model, output, status), NOT_AVAILABLE, Symbol(output.symbol))
        if output.refused_by == "domain":
            value = call("if", passed(gate), value, NOT_AVAILABLE)
        results[function_name(model, output.name)] = value
    steps = [*input_check_steps(model, in_lambda=True), *model.steps, *status_steps(model)]
    names = []
    for name, purpose in function_purposes(model).items():
        ordered = _just_in_time(split([*steps, Step(_RESULT, results[name])]))
        formulas = _Lambda(model, name, ordered, stored, taken).formulas()
        for index, (part, formula) in enumerate(formulas.items()):
            check_formula(formula, part)
            comment = f"Part of {name}; not for use on its own." if index else _help(model, purpose)
            names.append(DefinedName(part, formula, comment))
    return names


def _help(model: Model, purpose: str) -> str:
    """As much about the arguments as Excel's 255 characters hold."""
    for arguments in (
        [f"{item.symbol}: {item.domain}" for item in model.inputs],
        [f"{item.symbol} {item.unit}".rstrip() for item in model.inputs],
    ):
        words = printable(f"{purpose} {'; '.join(arguments)}.")
        if utf16_length(words) <= MAX_COMMENT:
            return words
    while utf16_length(words) >= MAX_COMMENT:
        words = words[: min(len(words), MAX_COMMENT) - 1]
    return words + "…"


def _just_in_time(steps: Sequence[Step]) -> list[Step]:
    """The last step and what it needs, each just before its first use, so few are live at once."""
    position = {step.name: index for index, step in enumerate(steps)}
    ordered: dict[str, Step] = {}
    pending = [steps[-1]]
    while pending:
        reads = symbols_in(pending[-1].expression)
        waiting = [position[name] for name in reads if name in position and name not in ordered]
        if waiting:
            # Earlier parts of a split step go first: they free their own terms.
            waiting.sort(key=lambda index: ("@part" in steps[index].name, -index))
            pending += [steps[index] for index in waiting]
        else:
            step = pending.pop()
            ordered.setdefault(step.name, step)
    return list(ordered.values())


class _Lambda:
    """One function. Where its steps overflow a name, it ends by calling a name that carries on."""

    def __init__(
        self, model: Model, name: str, steps: list[Step], stored: bool, taken: list[str]
    ) -> None:
        self.model, self.name, self.steps = model, name, steps
        self.prefix = "_xlfn." if stored else ""
        symbols = [*(item.symbol for item in model.inputs), *(step.name for step in steps)]
        self.names = dict(zip(symbols, symbols_for(symbols, taken), strict=True))
        self.references = {s: f"_xlpm.{n}" if stored else n for s, n in self.names.items()}
        self.printer = ExcelPrinter(self.references, column_names(model), self.prefix)

    def formulas(self) -> dict[str, str]:
        parameters = [self.declared(item.symbol, item.optional) for item in self.model.inputs]
        name, formulas, pairs = self.name, dict[str, str](), list[str]()
        for index, step in enumerate(self.steps):
            text = self.printer(step.expression)
            length = sum(map(len, (*parameters, *pairs, text)))
            if pairs and (length > _LET_CHARACTERS or len(pairs) == _LET_PAIRS):
                following, live = f"{self.name}_PART_{len(formulas) + 2}", self.live_at(index)
                formulas[name] = self.formula(parameters, pairs, f"{following}({','.join(live)})")
                name, parameters, pairs = following, live, []
            if step.name == _RESULT:
                formulas[name] = self.formula(parameters, pairs, text)
            pairs.append(f"{self.references[step.name]},{text}")
        return formulas

    def declared(self, symbol: str, optional: bool) -> str:
        if not optional:
            return self.references[symbol]
        return f"_xlop.{self.names[symbol]}" if self.prefix else f"[{self.names[symbol]}]"

    def live_at(self, index: int) -> list[str]:
        later = self.steps[index:]
        needed = {name for step in later for name in symbols_in(step.expression)}
        needed -= {step.name for step in later}
        if len(needed) > MAX_PARAMETERS:
            raise ExportError(f"{self.model.name} is too large for a LAMBDA. Fit a smaller model.")
        return [reference for symbol, reference in self.references.items() if symbol in needed]

    def formula(self, parameters: list[str], pairs: list[str], result: str) -> str:
        body = f"{self.prefix}LET({','.join(pairs)},{result})" if pairs else result
        return f"{self.prefix}LAMBDA({','.join([*parameters, body])})"
