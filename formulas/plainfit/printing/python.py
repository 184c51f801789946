"""Models as a Python module that needs nothing but the standard library."""

import builtins
import keyword
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from plainfit.expression import Node, RowSum, Text, terms_of
from plainfit.expression.names import distinct
from plainfit.expression.text import Binding, Printed, TextPrinter
from plainfit.model import Check, Model, Quote, Step
from plainfit.model.checks import OPENINGS, unusable_message
from plainfit.printing import python_runtime, wording
from plainfit.version import __version__

_LONGEST_CHAIN = 200  # Python's compiler runs out of stack on a few thousand operators in a row
_WIDTH = 96
_GLOBALS = {*dir(builtins), *dir(python_runtime), *keyword.kwlist}
_OPENING = f'''"""Equations written by plainfit {__version__}.

Each function takes one case. NAME returns NaN where a check refuses, NAME_STATUS says why,
and NAME_RAW is the bare equation.
"""'''


class PythonPrinter(TextPrinter):
    """Whatever can be undefined is a call to `python_runtime`, which gives NaN and never raises."""

    times = " * "

    def __init__(self, model: Model) -> None:
        symbols = model.symbols
        keywords = [name for name in symbols if keyword.iskeyword(name)]
        spare = distinct((f"{name}_" for name in keywords), symbols)
        self.renamed = dict(zip(keywords, spare, strict=True))
        self.model = model

    def operation(self, op: str, args: tuple[Node, ...]) -> Printed:
        if op in ("add", "mul", "neg") and len(args) <= _LONGEST_CHAIN:
            return super().operation(op, args)
        if op in ("eq", "ne") and any(isinstance(side, Text) for side in args):
            return self.comparison(op, *args)
        return self.function(f"_{op}", args)

    def row_sum(self, node: RowSum) -> str:
        columns = "".join(f"{self.column(name)}, " for name in node.table.columns).rstrip()
        table = f"_TABLES[{self.model.name!r}, {node.table.name!r}]"
        return f"_sum({self(node.body)} for {columns} in {table})"

    def symbol(self, name: str) -> str:
        return self.renamed.get(name, name)

    def text(self, value: str) -> str:
        return repr(value)

    def column(self, name: str) -> str:
        return f"_row_{name}"


def python_source(models: Sequence[Model]) -> str:
    """A module with NAME, NAME_STATUS, NAME_RAW and the other outputs of each model."""
    wording.check_function_names(models)
    runtime = files("plainfit.printing").joinpath("python_runtime.py").read_text("utf-8")
    _, imports, helpers = runtime.split("\n\n", 2)
    taken = [model.name for model in models]
    blocks = [f"{_OPENING}\n\n{imports}"]
    for model in models:
        printer = PythonPrinter(model)
        blocks += ("\n".join(_public(printer, part, taken)) for part in wording.purposes(model))
        blocks.append("\n    ".join(_calculation(printer)))
    blocks.append(helpers.rstrip())
    if any(model.tables for model in models):
        blocks.append("\n".join(_tables(models)))
    return "\n\n\n".join(blocks) + "\n"


def _public(printer: PythonPrinter, part: str, taken: list[str]) -> Iterator[str]:
    model = printer.model
    name = wording.function_name(model, part)
    if name in _GLOBALS:
        [name] = distinct([f"{name}_"], taken)
    symbols = [printer.symbol(item.symbol) for item in model.inputs]
    pairs = list(zip(symbols, model.inputs, strict=True))
    yield f"def {name}({', '.join(s + '=None' * item.optional for s, item in pairs)}):"
    paragraphs = [wording.purposes(model)[part]]
    if part == wording.VALUE:
        paragraphs += ["", *map(wording.symbol_help, model.inputs), ""]
        paragraphs += wording.origin(model)
    yield _docstring(paragraphs)
    result = f"_steps_{model.name}({', '.join(symbols)})"
    if part == wording.STATUS:
        yield f"    return {result}['status']"
    else:
        yield f"    return _value({result}{f', {part!r}' if part else ''})"


def _docstring(paragraphs: Iterable[str]) -> str:
    wrapped = (textwrap.fill(wording.one_line(paragraph), _WIDTH - 6) for paragraph in paragraphs)
    text = "\n".join(wrapped).strip().replace("\\", "\\\\").replace('"', '\\"')
    closing = '\n"""' if "\n" in text else '"""'
    return textwrap.indent(f'"""{text}{closing}', "    ")


def _calculation(printer: PythonPrinter) -> Iterator[str]:
    model = printer.model
    yield f"def _steps_{model.name}({', '.join(printer.symbol(i.symbol) for i in model.inputs)}):"
    for item in model.inputs:
        name = printer.symbol(item.symbol)
        reading = f"_number({name}{', optional=True' * item.may_be_blank})"
        if item.categories:
            reading = f"_category({name}, {list(item.categories)!r})"
        yield f"if ({name} := {reading}) is None:"
        yield f"    return _unusable({unusable_message(item)!r})"
    for step in model.steps:
        yield from _assignment(printer, step)
    yield "_checks = ["
    for check in model.all_checks:
        opening = OPENINGS[check.action]
        yield f"    ({printer(check.when)}, {opening!r}, {_message(printer, check)}),"
    yield "]"
    others = ", ".join(
        f"{o.name!r}: {printer(model.within_domain(o))}" for o in model.other_outputs
    )
    kept = [output.name for output in model.other_outputs if output.refused_by == "domain"]
    yield f"return _result({printer.symbol(model.output.symbol)}, {{{others}}}, _checks, {kept!r})"


def _assignment(printer: PythonPrinter, step: Step) -> Iterator[str]:
    note = f"  # {wording.step_note(step)}" if wording.step_note(step) else ""
    name, terms = printer.symbol(step.name), terms_of(step.expression)
    whole = f"{name} = {printer(step.expression)}"
    if len(whole) <= _WIDTH or not 1 < len(terms) <= _LONGEST_CHAIN:
        yield whole + note
        return
    yield f"{name} = ({note}"
    yield f"    {printer.operand(terms[0], Binding.SUM)}"
    yield from (f"   {printer.added(term)}" for term in terms[1:])
    yield ")"


def _message(printer: PythonPrinter, check: Check) -> str:
    categories = {item.symbol: item.categories for item in printer.model.inputs}

    def show(quote: Quote) -> str:
        value = printer.symbol(quote.symbol)
        if names := categories.get(quote.symbol):
            value = f"{names!r}.index({value})"
        return f"_show({value}, {quote.decimals})"

    return " + ".join(repr(p) if isinstance(p, str) else show(p) for p in check.pieces) or "''"


def _tables(models: Sequence[Model]) -> Iterator[str]:
    yield "_TABLES = {"
    for model in models:
        for table in model.tables.values():
            yield f"    ({model.name!r}, {table.name!r}): [  # {', '.join(table.columns)}"
            yield from (f"        {tuple(row)!r}," for row in table.values.tolist())
            yield "    ],"
    yield "}"
