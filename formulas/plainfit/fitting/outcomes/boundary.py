"""Where a probability takes a chosen value: its equation, solved for one input by sympy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plainfit.errors import EquationError, OptionError, suggestion
from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    Symbol,
    add,
    call,
    evaluate,
    multiply,
    negate,
    substitute,
    symbols_in,
    with_children,
)
from plainfit.expression.names import distinct
from plainfit.fitting.equations.given.form import solved
from plainfit.measures.target import log_odds_in
from plainfit.model import Input, Model, Output, Provenance, Step, steps_for, symbols_read
from plainfit.model.binder import find_heading

BOUNDARY = "boundary"
_ARITHMETIC = ("add", "mul", "div", "neg")
_PART = Symbol("@part")


def numeric_input(inputs: Sequence[Input], name: str) -> Input:
    """By its symbol or its column's heading."""
    numeric = [item for item in inputs if not item.categories]
    for item in numeric:
        if name.strip() == item.symbol or find_heading(item, [name.strip()]):
            return item
    titles = [item.title for item in numeric]
    raise OptionError(
        f"{name} is not a numeric input.{suggestion(name, titles)} They are: {', '.join(titles)}."
    )


def with_boundary(model: Model, item: Input, probability: float) -> Model | None:
    """With the further output BOUNDARY; None if the equation cannot be solved for `item`."""
    taken = [*(own.symbol for own in model.inputs), *(step.name for step in model.steps)]
    (level,) = distinct(["boundary_probability"], taken)
    if not (steps := _solution(model, item, Symbol(level))):
        return None
    label = f"{item.title} at a probability of {100 * probability:g} %"
    chosen = Step(level, Number(probability), "The probability on the boundary")
    low, high = item.range
    value, (name,) = Symbol(steps[-1].name), distinct([f"{item.symbol}_{BOUNDARY}"], taken)
    inside = call("and", call("ge", value, low or 0), call("le", value, high or 0))
    result = Step(name, call("if", inside, value, call("div", 0, 0)), label, item.unit)
    output = Output(symbol=name, name=BOUNDARY, label=label, unit=item.unit)
    return replace(
        model,
        steps=(*model.steps, chosen, *steps, result),
        other_outputs=(*model.other_outputs, output),
    )


def boundary_model(model: Model, item: Input, name: str) -> Model:
    """`item` as a function of the other inputs that matter, and then of the probability."""
    taken = [*(own.symbol for own in model.inputs), *(step.name for step in model.steps)]
    level = Input(symbol=distinct(["probability"], taken)[0], range=(0.001, 0.999), typical=0.5)
    if not (own := _solution(model, item, Symbol(level.symbol))):
        raise EquationError(
            f"{model.name} is not a probability equation that can be solved for {item.title}."
        )
    steps = steps_for([*model.equation, *own], [own[-1].name])
    read = symbols_read(steps)
    advice = "The boundary lies beyond the data there."
    source = model.provenance
    return Model(
        name=name,
        description=f"The {item.title} at which {model.name} gives the probability.",
        inputs=(*(other for other in model.inputs if other.symbol in read), level),
        steps=tuple(steps),
        output=Output(
            symbol=own[-1].name,
            label=item.label,
            unit=item.unit,
            range=item.range,
            advice=advice,
        ),
        provenance=Provenance(
            method=f"{model.name}, solved for {item.title}",
            version=source.version,
            weaknesses=source.weaknesses,
        ),
    )


def _solution(model: Model, item: Input, probability: Node) -> list[Step]:
    """Steps that end in the value of `item`, or none. They read only steps that are free of it."""
    odds = log_odds_in(model.equation[-1].expression)
    if odds is None or model.tables:
        return []
    reading: dict[str, Node] = {}
    for step in model.equation:
        if item.symbol in symbols_in(whole := substitute(step.expression, reading)):
            reading[step.name] = whole
    taken = [*(own.symbol for own in model.inputs), *(step.name for step in model.steps)]
    level, name = distinct(["boundary_log_odds", f"{item.symbol}_solved"], taken)
    conditions: list[Node] = []
    root = _isolated(substitute(odds, reading), item.symbol, Symbol(level), conditions)
    if root is None:
        return []
    root = call("if", call("and", *conditions), root, call("div", 0, 0)) if conditions else root
    if not _is_only_root(model, item, odds, level, root):
        return []
    return [
        Step(level, call("ln", probability / (1 - probability)), "The log-odds on the boundary"),
        Step(name, root, f"The equation, solved for {item.title}", item.unit),
    ]


def _is_only_root(model: Model, item: Input, odds: Node, level: str, root: Node) -> bool:
    """Whether, across the ranges, each point's own log-odds lead back to that point."""
    rng = np.random.default_rng(0)
    columns: list[Floats] = [
        rng.integers(len(own.categories), size=400).astype(float)
        if own.categories
        else rng.uniform(own.range[0] or 0, own.range[1] or 0, 400)
        for own in model.inputs
    ]
    known = model.values(np.column_stack(columns))
    x = known[item.symbol]
    misses = np.abs(evaluate(root, known | {level: evaluate(odds, known)}) - x) / (np.ptp(x) or 1)
    # Past a hinge there is no root, unless rounding finds the knot itself.
    back = known | {item.symbol: x + 1e-6 * np.ptp(x)}
    for step in model.equation:
        back[step.name] = evaluate(step.expression, back)
    sloping = np.isfinite(misses) & (evaluate(odds, back) != evaluate(odds, known))
    return bool(sloping.any() and misses[sloping].max() < 1e-6)


def _isolated(left: Node, name: str, right: Node, conditions: list[Node]) -> Node | None:
    """What `name` is where the sides are equal, given the `conditions` that this adds to."""
    if not isinstance(left, Call):
        return right if left == Symbol(name) else None
    if left.op in _ARITHMETIC:
        parts = set(_parts_holding(left, name))
        root = _rearranged(left, name, right) if len(parts) == 1 else None
        return None if root is None else _isolated(parts.pop(), name, root, conditions)
    holding = [part for part in left.args if name in symbols_in(part)]
    if len(holding) != 1:
        return None
    if left.op in ("min", "max"):
        sign = "lt" if left.op == "min" else "gt"
        conditions += [call(sign, right, part) for part in left.args if part != holding[0]]
        return _isolated(holding[0], name, right, conditions)
    if left.op not in ("ln", "log10", "exp", "sqrt", "pow"):
        return None
    conditions += [call("gt", right, 0)] * (left.op in ("sqrt", "pow"))
    shell = with_children(left, [_PART if part == holding[0] else part for part in left.args])
    return _isolated(holding[0], name, solved(shell, _PART.name, right), conditions)


def _parts_holding(node: Node, name: str) -> Iterator[Node]:
    if isinstance(node, Call) and node.op in _ARITHMETIC:
        yield from (part for child in node.args for part in _parts_holding(child, name))
    elif name in symbols_in(node):
        yield node


def _rearranged(left: Node, name: str, right: Node) -> Node | None:
    """The one part of `left` that holds `name`. sympy sees a dummy for it and for all else."""
    import sympy  # slow to import

    unknown, meanings = sympy.Symbol("u"), dict[Any, Node]()

    def converted(node: Node) -> Any:
        if name not in symbols_in(node):
            meanings[dummy := sympy.Symbol(f"k{len(meanings):03}")] = node
            return dummy
        if not (isinstance(node, Call) and node.op in _ARITHMETIC):
            return unknown
        holding = [converted(part) for part in node.args if name in symbols_in(part)]
        free = [part for part in node.args if name not in symbols_in(part)]
        match node.op:
            case "add":
                return sympy.Add(*holding, *([converted(add(*free))] if free else []))
            case "mul":
                return sympy.Mul(*holding, *([converted(multiply(*free))] if free else []))
            case "neg":
                return -holding[0]
        return converted(node.args[0]) / converted(node.args[1])

    def restored(form: Any) -> Node:
        above, below = form.as_numer_denom()
        if below != 1:
            return restored(above) / restored(below)
        if form.is_Add:
            return add(
                *map(restored, sorted(form.args, key=lambda t: t.could_extract_minus_sign()))
            )
        if form.could_extract_minus_sign():
            return negate(restored(-form))
        if form.is_Mul:
            return multiply(*map(restored, form.args))
        if form.is_Pow:
            return restored(form.base) ** int(form.exp)
        return meanings[form] if form.is_Symbol else Number(float(form))

    found, root = sympy.solve_linear(converted(left), converted(right), symbols=[unknown])
    return restored(root) if found == unknown else None
