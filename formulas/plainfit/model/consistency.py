"""What must hold for a model's parts to make sense together."""

from collections.abc import Iterable, Mapping, Sequence

from plainfit.errors import ModelError, suggestion
from plainfit.expression import Call, Node, RowSum, Symbol, Text, children, symbols_in, walk
from plainfit.expression.names import IDENTIFIER
from plainfit.model.binder import Binder, category_key, encode, unusable
from plainfit.model.checks import Check
from plainfit.model.parts import Example, Input, Output, Quantity, Step, symbols_read

MAX_INPUTS = 250  # a LAMBDA takes 253 parameters
MAX_STEPS = 5_000


def check_consistent(
    name: str,
    inputs: Sequence[Input],
    steps: Sequence[Step],
    outputs: Sequence[Output],
    checks: Sequence[Check],
    examples: Sequence[Example],
) -> None:
    _require(1 <= len(inputs) <= MAX_INPUTS, f"A model takes 1 to {MAX_INPUTS} inputs.")
    _require(len(steps) <= MAX_STEPS, f"A model has at most {MAX_STEPS:,} steps.")
    _check_names([name])
    _check_names([*(item.symbol for item in inputs), *(step.name for step in steps)])
    _check_names(["raw", "status", *(output.name.lower() for output in outputs[1:])])
    for item in inputs:
        _check_input(item)
    optional = [item.optional for item in inputs]
    _require(optional == sorted(optional), "Optional inputs must come last.")
    known = {item.symbol for item in inputs}
    for step in steps:
        _check_defined(symbols_in(step.expression), known, f"Step {step.name}")
        known.add(step.name)
    for check in checks:
        _check_defined(check.symbols, known, "A check")
    for output in outputs:
        _check_defined([output.symbol], {step.name for step in steps}, "An output")
        _check_range(output)
    for example in examples:
        _check_defined(example.values, known, "An example")
        _check_example(example, inputs)
    read = symbols_read(steps)
    read |= {name for check in checks for name in check.symbols}
    for item in inputs:
        _require(not (item.unused and item.symbol in read), f"{item.symbol} is marked as unused.")
    _check_expressions([*(s.expression for s in steps), *(c.when for c in checks)], inputs)
    if any(optional):
        results = [*(Symbol(output.symbol) for output in outputs), *(c.when for c in checks)]
        _check_optional(inputs, steps, results)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise ModelError(message)


def _check_names(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        _require(
            IDENTIFIER.fullmatch(name) is not None,
            f"{name[:90]!r} is not a valid name: use a letter, then letters, digits or _.",
        )
        _require(name not in seen, f"The name {name} is used twice.")
        seen.add(name)


def _check_defined(names: Iterable[str], known: set[str], user: str) -> None:
    for name in names:
        if name not in known:
            hint = suggestion(name, known)
            raise ModelError(f"{user} uses {name}, which is not defined before it.{hint}")


def _check_range(item: Quantity) -> None:
    for low, high in (item.range, item.accepted if isinstance(item, Input) else item.range):
        ordered = low is None or high is None or low <= high
        _require(ordered, f"The range of {item.symbol} runs backwards.")


def _check_input(item: Input) -> None:
    _check_range(item)
    keys = set(map(category_key, item.categories)) - {""}
    _require(len(keys) == len(item.categories), f"{item.symbol} has a blank or repeated category.")
    plain = not item.may_be_blank and item.range == item.accepted == (None, None)
    _require(plain or not keys, f"{item.symbol} is text: it has no range and cannot be optional.")
    is_position = not keys or item.typical in (None, *range(len(keys)))
    _require(is_position, f"The typical {item.symbol} must be a category's position, from 0.")


def _check_example(example: Example, inputs: Sequence[Input]) -> None:
    fits = Binder(inputs).takes(len(example.inputs))
    _require(fits, "An example has the wrong number of inputs.")
    for item, value in zip(inputs, () if example.refused else example.inputs, strict=False):
        is_usable = not unusable(item, encode(item, [value]))[0]
        _require(is_usable, f"An example cannot give {item.symbol} the value {value!r}.")


def _check_optional(inputs: Sequence[Input], steps: Sequence[Step], results: list[Node]) -> None:
    """An input that is left out is undefined in Python, but a spreadsheet would take it for 0."""
    needs = {item.symbol: {item.symbol} for item in inputs if item.optional}
    for step in steps:
        needs[step.name] = _needed(step.expression, needs)
    for name in sorted(name for node in results for name in _needed(node, needs)):
        raise ModelError(f"{name} is optional, so use it only inside if(given({name}), ..., ...).")


def _needed(node: Node, needs: Mapping[str, set[str]]) -> set[str]:
    """The optional inputs that `node` may read when they have been left out."""
    match node:
        case Symbol(name):
            return needs.get(name, set())
        case Call("given"):
            return set()
        case Call("if", (Call("not", (test,)), otherwise, value)) | Call(
            "if", (test, value, otherwise)
        ):
            tests = test.args if isinstance(test, Call) and test.op == "and" else (test,)
            asked = (part for part in tests if isinstance(part, Call) and part.op == "given")
            given = {name for part in asked for name in symbols_in(part)}
            return _needed(test, needs) | _needed(otherwise, needs) | _needed(value, needs) - given
    return {name for child in children(node) for name in _needed(child, needs)}


def _check_expressions(expressions: Sequence[Node], inputs: Sequence[Input]) -> None:
    """Refuse what Python and a spreadsheet would calculate differently."""
    text_inputs = {item.symbol for item in inputs if item.categories}
    symbols = {item.symbol for item in inputs}
    parts = [part for expression in expressions for part in walk(expression)]
    uses = sum(isinstance(part, Symbol) and part.name in text_inputs for part in parts)
    comparisons = sum(isinstance(part, Text) for part in parts)
    _require(uses == comparisons, "A text input can only be compared with one of its categories.")
    for part in parts:
        if isinstance(part, Call) and part.op == "given":
            asked = part.args[0]
            _require(isinstance(asked, Symbol) and asked.name in symbols, "given takes an input.")
    tables = {part.table for part in parts if isinstance(part, RowSum)}
    _check_names(table.name.lower() for table in tables)
    for table in tables:
        _check_names(table.columns)
