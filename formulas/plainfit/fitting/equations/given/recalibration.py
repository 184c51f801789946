"""A Form from an existing model: by one factor, or by those of its constants that are named."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from plainfit.errors import OptionError, listed, suggestion
from plainfit.expression import (
    Call,
    Node,
    Number,
    Symbol,
    call,
    children,
    format_number,
    walk,
    with_children,
)
from plainfit.expression.names import IDENTIFIER, distinct
from plainfit.fitting.constants.fit import Unknown
from plainfit.fitting.equations.given.form import Form
from plainfit.model import Check, Model, Step, steps_for
from plainfit.model.binder import Binder, check_unit, find_heading
from plainfit.options import option
from plainfit.tables import Table

_FALSE, _TRUE = Number(0), Number(1)


def model_form(
    model: Model,
    table: Table,
    *,
    target: str | None = None,
    refit: Sequence[str] = (),
    log_target: bool = False,
) -> Form:
    """Each of `refit` is a constant's name, or names one of the equation's numbers: Nc=9."""
    heading = find_heading(model.output, table.headings) if target is None else target
    if heading is None:
        raise OptionError(f"Name the measured {model.output.title} with {option('target')}.")
    measured = table.column(heading)
    check_unit(model.output, measured.heading, measured.unit)
    found = dict(zip(model.inputs, Binder(model.inputs).columns(table), strict=True))
    supplied = {item.symbol: found[item] is not None for item in model.inputs if item.optional}
    inputs = [replace(item, optional=False) for item in model.inputs if found[item]]
    steps = [replace(s, expression=_settled(s.expression, supplied)) for s in model.steps]
    taken = [*(item.symbol for item in model.inputs), *(step.name for step in steps)]
    output = model.output.symbol
    if refit:
        steps, unknowns = _freed(model, steps, refit, taken)
    else:
        factor, output = distinct(["factor", f"{output}_calibrated"], taken)
        scaled = Symbol(factor) * Symbol(model.output.symbol)
        steps.append(Step(output, scaled, "Calibrated on the tests", model.output.unit))
        unknowns = [Unknown(factor, 1.0)]
    left: Node = Symbol(fitted := output)
    if log_target or model.target.proportional:
        (fitted,) = distinct([f"log_{output}"], taken)
        steps.append(Step(fitted, left := call("log10", left)))
    checks = _lasting_checks(model, supplied)
    wanted = [output, fitted, *(name for check in checks for name in check.symbols)]
    return Form(
        text=model.name,
        inputs=tuple(inputs),
        columns=tuple(column.heading for column in found.values() if column),
        target=measured.heading,
        output=output,
        left=left,
        fitted=fitted,
        steps=tuple(steps_for(steps, wanted)),
        unknowns=tuple(unknowns),
        titles={constant.symbol: constant.name for constant in model.provenance.constants},
        checks=checks,
        original=model,
    )


def _lasting_checks(model: Model, supplied: Mapping[str, bool]) -> tuple[Check, ...]:
    """A published equation's limits still hold. A fitted one's were only those of its own rows."""
    checks = [] if model.provenance.rows else [c for c in model.all_checks if c.action != "note"]
    checks = [replace(check, when=_settled(check.when, supplied)) for check in checks]
    absent = {name for name, is_there in supplied.items() if not is_there}
    return tuple(c for c in checks if c.when != _FALSE and absent.isdisjoint(c.symbols))


def _settled(node: Node, supplied: Mapping[str, bool]) -> Node:
    """`node`, now that each optional input is either always there or never."""
    node = with_children(node, [_settled(child, supplied) for child in children(node)])
    match node:
        case Call("given", (Symbol(name),)):
            return _TRUE if supplied.get(name, True) else _FALSE
        case Call("not", (Number(value),)):
            return _FALSE if value else _TRUE
        case Call("and", parts) if _FALSE in parts:
            return _FALSE
        case Call("if", (Number(value), one, other)):
            return one if value else other
    return node


def _freed(
    model: Model, steps: list[Step], refit: Sequence[str], taken: list[str]
) -> tuple[list[Step], list[Unknown]]:
    """The steps that read the named constants as unknowns, each starting from its present value."""
    symbols = {constant.name: constant.symbol for constant in model.provenance.constants}
    named = {s.name: s.expression.value for s in model.equation if isinstance(s.expression, Number)}
    parts = (
        part for step in model.equation if step.name not in named for part in walk(step.expression)
    )
    numbers = dict.fromkeys(format_number(abs(p.value)) for p in parts if isinstance(p, Number))
    advice = f"Its named constants are: {', '.join(named) or 'none'}."
    if numbers:
        example = option("refit", [f"a={next(iter(numbers))}"])
        advice += f" Any of its numbers can be named, like {example}: {listed([*numbers], 30)}."
    unknowns = []
    for name, sign, number in (map(str.strip, entry.partition("=")) for entry in refit):
        if not sign:
            if (symbol := symbols.get(name, name)) not in named:
                hint = suggestion(name, named)
                raise OptionError(f"{model.name} has no constant {name}.{hint} {advice}")
            steps = [step for step in steps if step.name != symbol]
            unknowns.append(Unknown(symbol, named.pop(symbol)))
            continue
        if not IDENTIFIER.fullmatch(name) or name in taken:
            raise OptionError(f"{name} cannot name a new constant of {model.name}. Choose another.")
        if (value := _among(number, numbers)) is None:
            raise OptionError(f"{model.name} does not hold the number {number}. {advice}")
        own = {step.name for step in model.equation}
        steps = [
            replace(s, expression=_renamed(s.expression, value, name)) if s.name in own else s
            for s in steps
        ]
        del numbers[format_number(abs(value))]
        taken = [*taken, name]
        unknowns.append(Unknown(name, value))
    return steps, unknowns


def _among(text: str, numbers: Mapping[str, None]) -> float | None:
    try:
        return float(text) if format_number(abs(float(text))) in numbers else None
    except ValueError:
        return None


def _renamed(node: Node, value: float, name: str) -> Node:
    if isinstance(node, Number) and abs(node.value) == abs(value):
        return Symbol(name) if node.value == value else -Symbol(name)
    return with_children(node, [_renamed(child, value, name) for child in children(node)])
