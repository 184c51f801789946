"""One model as VBA: its public functions, the steps behind them, its constants and its help."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from plainfit.errors import ExportError
from plainfit.expression import ConstantTable
from plainfit.model import Check, Input, Model, Step
from plainfit.model.binder import category_key
from plainfit.model.checks import undefined_message, unusable_message
from plainfit.printing import wording
from plainfit.printing.excel.spilling import UNLIKE
from plainfit.printing.vba import language
from plainfit.printing.vba.expressions import VbaPrinter
from plainfit.printing.vba.language import (
    Scope,
    argument_list,
    batches,
    comment,
    procedure,
    string_parts,
)

MAX_ARGUMENTS = 60  # VBA's own limit
MAX_CONSTANTS = 20_000
# A compiled procedure may take 64 KB, and a character of source compiles to about three bytes.
MAX_PROCEDURE = 16_000
_TAKE_ANOTHER_ROUTE = "Export it as a workbook, or use PF_PREDICT in the Python add-in."


@dataclass(frozen=True)
class ModelCode:
    declarations: list[str]  # VBA wants these above every procedure of the module
    procedures: list[str]
    constants: list[str]  # procedures that only spell out numbers, and may go in any module
    describe: str  # the name of the procedure that gives the Function Wizard its help


def _too_large(model: Model, reason: str) -> ExportError:
    return ExportError(f"{model.name} is too large for VBA: {reason}. {_TAKE_ANOTHER_ROUTE}")


def model_code(model: Model, module: Scope) -> ModelCode:
    if len(model.inputs) > MAX_ARGUMENTS:
        raise _too_large(model, f"it has {len(model.inputs)} inputs, over {MAX_ARGUMENTS}")
    if (count := model.numbers_in_tables) > MAX_CONSTANTS:
        raise _too_large(model, f"it has {count:,} constants, over the limit of {MAX_CONSTANTS:,}")
    tables = {name: module.claim(f"{model.name}_{name}") for name in model.tables}
    loaders = {name: module.claim(f"Load_{variable}") for name, variable in tables.items()}
    entry, describe = (module.claim(f"{verb}_{model.name}") for verb in ("Calculate", "Describe"))
    opening = [f"If IsEmpty({tables[name]}) Then {loaders[name]}" for name in tables]
    shared, calculation = _calculation(model, entry, opening, tables, module)
    procedures = [_heading(model), *_public(model, entry), *calculation, _help(model, describe)]
    data: list[str] = []
    for name, table in model.tables.items():
        *parts, loader = _loading(table, tables[name], loaders[name], module)
        procedures.append(loader)
        data += parts
    if any(len(line) > language.MAX_LINE for text in procedures for line in text.splitlines()):
        raise _too_large(model, f"it needs a line of over {language.MAX_LINE:,} characters")
    declarations = [f"Private {name} As Variant" for name in (*tables.values(), *shared)]
    return ModelCode(declarations, procedures, data, describe)


def _heading(model: Model) -> str:
    inputs = map(wording.symbol_help, model.inputs)
    paragraphs = [wording.purposes(model)[wording.VALUE], *inputs, *wording.origin(model)]
    lines = (line for paragraph in paragraphs for line in comment(paragraph))
    return "\n".join([f"' ==== {model.name} ====", *lines])


def _public(model: Model, entry: str) -> Iterator[str]:
    purposes = wording.purposes(model)
    functions = {part: wording.function_name(model, part) for part in purposes}
    scope = Scope([*language.reserved_names(), *functions.values(), entry])
    names = [scope.claim(item.symbol) for item in model.inputs]
    parameters = [
        f"{'Optional ' * item.optional}ByVal {name} As Variant"
        for name, item in zip(names, model.inputs, strict=True)
    ]
    optional = names[sum(not item.optional for item in model.inputs) :]
    defaults = [f'If IsMissing({name}) Then {name} = ""' for name in optional]
    answers = {
        wording.VALUE: "CaseValue()",
        wording.STATUS: "CaseStatus()",
        wording.RAW: "CaseRaw()",
    }
    answers |= {
        output.name: f"CaseOther({place}, {output.refused_by == 'domain'})"
        for place, output in enumerate(model.other_outputs)
    }
    unlike = language.string(UNLIKE)
    for part, function in functions.items():
        yield procedure(
            f"Public Function {function}({argument_list(parameters)}) As Variant",
            [
                *defaults,
                f"StartCases Array({argument_list(names)})",
                "Do While caseNumber < caseRows * caseColumns",
                language.indented([f"{entry} CaseArguments()", f"KeepAnswer {answers[part]}"]),
                "Loop",
                f"{function} = EveryAnswer({unlike if part == wording.STATUS else 'CVErr(2042)'})",
            ],
            purposes[part],
        )


def _calculation(
    model: Model, entry: str, opening: list[str], tables: dict[str, str], module: Scope
) -> tuple[list[str], list[str]]:
    """The variables that must be the module's, and the procedures: one, unless it is too long."""
    cells = Scope(module.taken).claim("arguments")

    def written(scope: Scope, prefix: str) -> tuple[list[str], list[str], str, list[str]]:
        """The first statements, the rest, the words for an overflow, and the variables."""
        names = {name: scope.claim(prefix + name) for name in model.symbols}
        printer, first = VbaPrinter(names, tables, scope, prefix), list(opening)
        undefined = printer.words(string_parts(undefined_message(model.output)), first)
        rest = list(_statements(model, printer, cells))
        return first, rest, undefined, [*names.values(), *printer.temporaries]

    first, body, undefined, variables = written(Scope([*module.taken, cells]), "")
    shared, parts = list[str](), list[str]()
    if sum(map(len, (*first, *body))) > MAX_PROCEDURE:
        first, statements, undefined, shared = written(module, f"{model.name}_")
        body, variables = [], []
        for batch in batches(statements, MAX_PROCEDURE):
            if len(batch[0]) > MAX_PROCEDURE:
                raise _too_large(model, "one of its sums over rows is too long for a procedure")
            name = module.claim(f"{entry}_part")
            parts.append(procedure(f"Private Sub {name}(ByVal {cells} As Variant)", batch))
            body.append(f"{name} {cells}")
    lines = [
        *(f"Dim {', '.join(batch)}" for batch in batches(variables, 70)),
        "StartCase",
        "On Error GoTo Overflowed",
        *first,
        *body,
        "Exit Sub",
        "Overflowed:",
        f"Refuse {undefined}",
    ]
    return shared, [procedure(f"Private Sub {entry}(ByVal {cells} As Variant)", lines), *parts]


def _statements(model: Model, printer: VbaPrinter, cells: str) -> Iterator[str]:
    for place, item in enumerate(model.inputs):
        yield from _reading(printer, item, f"{cells}({place})")
    # These come before the steps, which an absurd input could make overflow.
    inputs = {item.symbol for item in model.inputs}
    early = list(takewhile(lambda check: inputs.issuperset(check.symbols), model.all_checks))
    for check in early:
        yield from _check(printer, check)
    for step in model.steps:
        yield from _step(printer, step)
    yield f"caseResult = {printer.symbol(model.output.symbol)}"
    statements: list[str] = []
    values = (printer.shortened(model.within_domain(o), statements) for o in model.other_outputs)
    if others := list(map(printer, values)):
        yield from statements
        yield f"caseOthers = Array({argument_list(others)})"
    for check in model.all_checks[len(early) :]:
        yield from _check(printer, check)


def _reading(printer: VbaPrinter, item: Input, cell: str) -> list[str]:
    statements: list[str] = []
    name = printer.symbol(item.symbol)
    reason = printer.words(string_parts(unusable_message(item)), statements)
    if not item.categories:
        return [*statements, f"{name} = NumberFrom({cell}, {item.may_be_blank}, {reason})"]
    statements += comment(", ".join(f"{n} is {text}" for n, text in enumerate(item.categories)))
    choices = printer.words(string_parts("\n".join(map(category_key, item.categories))), statements)
    return [*statements, f"{name} = CategoryFrom({cell}, {choices}, {reason})"]


def _step(printer: VbaPrinter, step: Step) -> list[str]:
    statements = printer.assignment(printer.symbol(step.name), step.expression)
    note = comment(wording.step_note(step))
    if len(statements) == len(note) == 1:
        return [f"{statements[0]}  {note[0]}"]
    return [*note, *statements]


def _check(printer: VbaPrinter, check: Check) -> list[str]:
    statements: list[str] = []
    condition = printer.condition(printer.shortened(check.when, statements))
    parts = []
    for piece in check.pieces:
        if isinstance(piece, str):
            parts += string_parts(piece)
        else:
            parts.append(f"Shown({printer.symbol(piece.symbol)}, {piece.decimals})")
    message = printer.words(parts, statements)
    return [*statements, f"If Fires({condition}) Then {check.action.capitalize()} {message}"]


def _loading(table: ConstantTable, variable: str, loader: str, module: Scope) -> Iterator[str]:
    """The procedures with the numbers, then the one that calls them.

    Constants are kept as text, since VBA cuts a number in its source to 15 digits.
    """
    numbers = (f"{value!r} " for value in table.values.ravel().tolist())
    lines = (f'numbers = numbers & "{"".join(batch)}"' for batch in batches(numbers, 800))
    calls = []
    for batch in batches(lines, MAX_PROCEDURE):
        name = module.claim(f"{loader}_part")
        calls.append(f"{name} numbers")
        yield procedure(f"Private Sub {name}(ByRef numbers As String)", batch)
    columns = ", ".join(f"{place} {name}" for place, name in enumerate(table.columns))
    yield procedure(
        f"Private Sub {loader}()",
        [
            *comment(f"{table.meaning} Columns: {columns}"),
            "Dim numbers As String",
            *calls,
            f"{variable} = TableFrom(numbers, {len(table.columns)})",
        ],
    )


def _help(model: Model, name: str) -> str:
    lines = [f"Dim argumentHelp(0 To {len(model.inputs) - 1}) As String"]
    for place, item in enumerate(model.inputs):
        lines.append(f"argumentHelp({place}) = {language.help_string(wording.input_help(item))}")
    for part, purpose in wording.purposes(model).items():
        function = wording.function_name(model, part)
        lines.append(f'Describe "{function}", {language.help_string(purpose)}, argumentHelp')
    return procedure(f"Private Sub {name}()", lines)
