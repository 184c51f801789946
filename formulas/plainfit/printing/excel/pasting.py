"""A whole model as text to paste: one ordinary cell formula, or one LAMBDA for the Name Manager."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from xlsxwriter.utility import xl_rowcol_to_cell

from plainfit.errors import ExportError, OptionError
from plainfit.expression import (
    Column,
    Node,
    Number,
    RowSum,
    Symbol,
    add,
    call,
    children,
    substitute,
    walk,
    with_children,
)
from plainfit.expression.names import IDENTIFIER, looks_like_reference
from plainfit.expression.parse import NUMBER
from plainfit.model import Input, Model, Step, steps_for
from plainfit.model.binder import category_key
from plainfit.options import option
from plainfit.printing.excel.formula import cell_formula, text_literal
from plainfit.printing.excel.lambdas import value_function
from plainfit.printing.excel.limits import MAX_CHARACTERS, check_formula
from plainfit.printing.excel.status import checked, is_single, is_unusable

_SHEET = r"(?:(?:\w+|'(?:[^'\[\]\x00-\x1f]|'')+')!)?"
_CELL = re.compile(_SHEET + r"\$?(?:[A-Z]{1,2}|[A-W][A-Z]{2})\$?[1-9][0-9]{0,6}", re.IGNORECASE)
_TABLE_CELL = re.compile(r"\w*\[@(?:[\w ]+|\[[^\[\]\x00-\x1f]+\])\]")
_NUMBER = re.compile(f"[-+]?{NUMBER}")
_RESULT = "@result"


def default_cells(model: Model) -> list[str]:
    """A2, B2 and so on: the first row under a table's headings."""
    return [xl_rowcol_to_cell(1, column) for column in range(len(model.inputs))]


def one_cell_formula(
    model: Model, cells: Sequence[str | float] | None = None, *, raw: bool = False
) -> str:
    """The model over `cells`, with its =. Raises ExportError if one formula cannot hold it."""
    references = _references(model, default_cells(model) if cells is None else cells)
    unusable = [is_unusable(item, in_lambda=False) for item in model.inputs]
    # A name may stand for a range, which MAX and OR would collapse into one number.
    named = (symbol for symbol, text in references.items() if _is_name(text))
    unusable += [call("not", is_single(Symbol(symbol))) for symbol in named]
    result = Symbol(model.output.symbol) if raw else checked(model, model.output, unusable)
    try:
        steps = steps_for([*_without_tables(model).steps, Step(_RESULT, result)], [_RESULT])
        text = "=" + cell_formula(_as_one_expression(steps), references)
        check_formula(text, model.name)
    except (ExportError, RecursionError) as error:
        bare = "" if raw else f"Leave out its checks with {option('raw', True)}, if that fits. "
        raise ExportError(
            f"{model.name} is too long for one Excel formula. {bare}"
            f"To add it to a workbook as a function, use export with {option('into')}."
        ) from error
    return text


def name_manager_formula(model: Model) -> str:
    """The function NAME as one LAMBDA, with its =. Raises ExportError if it needs more names."""
    *others, first = value_function(_without_tables(model))
    if others:
        raise ExportError(f"{model.name} is too long for one name.")
    return f"={first.formula}"


def _references(model: Model, cells: Sequence[str | float]) -> dict[str, str]:
    required = sum(not item.optional for item in model.inputs)
    if isinstance(cells, str) or not required <= len(cells) <= len(model.inputs):
        raise OptionError(f"Give one cell for each input of {model.signature}, in that order.")
    given = [*cells, *[""] * (len(model.inputs) - len(cells))]
    return {
        item.symbol: _reference(item, str(cell).strip())
        for item, cell in zip(model.inputs, given, strict=True)
    }


def _reference(item: Input, text: str) -> str:
    """A cell, a name or a fixed value as it stands in a formula. Nothing else gets in."""
    if _CELL.fullmatch(text) or _TABLE_CELL.fullmatch(text):
        return text
    for category in item.categories:
        if category_key(category) == category_key(text.strip('"')):
            return text_literal(category)
    if not text and item.optional:
        return '""'
    if not item.categories and _NUMBER.fullmatch(text):
        number = cell_formula(Number(float(text)), {})
        return f"({number})" if number.startswith("-") else number
    if not item.categories and _is_name(text):
        return text
    fixed = f"one of: {item.domain}" if item.categories else "a cell's name or a number"
    raise OptionError(f"For {item.symbol}, give one cell, such as B2, or {fixed}; not {text!r}.")


def _is_name(text: str) -> bool:
    return bool(IDENTIFIER.fullmatch(text)) and not looks_like_reference(text)


def _without_tables(model: Model) -> Model:
    """Each sum over a table's rows written out, since pasted text has no sheet of constants."""
    if model.numbers_in_tables > MAX_CHARACTERS // 2:
        raise ExportError(f"{model.name} has too many constants for one formula.")
    steps = (replace(step, expression=_written_out(step.expression, {})) for step in model.steps)
    return replace(model, steps=tuple(steps))


def _written_out(node: Node, row: Mapping[str, float]) -> Node:
    match node:
        case Column(name):
            return Number(row[name])
        case RowSum(table, body):
            return add(*(_written_out(body, numbers) for numbers in table.records()))
    return with_children(node, [_written_out(child, row) for child in children(node)])


def _as_one_expression(steps: Sequence[Step]) -> Node:
    """The last step with the others written in. Sizes come first, as each step may double it."""
    sizes: dict[str, int] = {}
    known: dict[str, Node] = {}
    for step in steps:
        names = (part.name if isinstance(part, Symbol) else "" for part in walk(step.expression))
        sizes[step.name] = sum(sizes.get(name, 1) for name in names)
        if sizes[step.name] > MAX_CHARACTERS:
            raise ExportError(f"{step.name} is too long for one formula.")
        known[step.name] = substitute(step.expression, known)
    return known[steps[-1].name]
