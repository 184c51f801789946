"""Each single edit that might undo a slip in an equation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from plainfit.expression import Call, Node, Number, Symbol, call, parts_of, rewritten, walk
from plainfit.model import Step, steps_for

UNKNOWN = Symbol("@unknown")
_FOR_ONE_ANOTHER = (
    {"ln", "log10"}, {"sin", "cos", "tan"}, {"max", "min"}, {"lt", "le", "gt", "ge"},
    {"and", "or"}, {"mul", "div"},
)  # fmt: skip


@dataclass(frozen=True)
class Edit:
    """`new` in place of `old`, within the step at `index`. Its unknown is now `start`."""

    kind: str
    index: int
    old: Node
    new: Node
    start: float | None = None


def cell_of(node: Node) -> str:
    return node.cell if isinstance(node, Number) else ""


def edited(node: Node, edit: Edit) -> Node:
    def change(part: Node) -> Node | None:
        is_twin = edit.kind == "every" and part == edit.old and cell_of(part) == cell_of(edit.old)
        return edit.new if part is edit.old or is_twin else None

    return rewritten(node, change)


def edits(steps: Sequence[Step], inputs: Sequence[str]) -> Iterator[Edit]:
    """The cheap and likely ones first."""
    needed = {step.name for step in steps_for(steps, [steps[-1].name])}
    used = [(index, step) for index, step in enumerate(steps) if step.name in needed]
    parts = [(index, part) for index, step in used for part in walk(step.expression)]
    numbers = [(index, part) for index, part in parts if isinstance(part, Number)]
    for index, number, _ in dict.fromkeys((index, n, n.cell) for index, n in numbers):
        yield Edit("every", index, number, UNKNOWN, number.value)
    for index, step in used:
        inner = parts_of(step.expression, Call)
        terms = [a for p in inner if p.op in ("add", "sin", "cos", "tan", "if") for a in p.args]
        for term in (step.expression, *terms):
            if not isinstance(term, Number):
                yield Edit("factor", index, term, UNKNOWN * term, 1.0)
        if not isinstance(step.expression, Number):
            yield Edit("offset", index, step.expression, step.expression + UNKNOWN, 0.0)
    for index, part in parts:
        if isinstance(part, Call):
            others = (op for group in _FOR_ONE_ANOTHER if part.op in group for op in sorted(group))
            fitting = (
                op for op in others if op != part.op and (op != "div" or len(part.args) == 2)
            )
            yield from (Edit("swap", index, part, call(op, *part.args)) for op in fitting)
    for index, number in numbers:
        if not number.cell and sum(own == number for at, own in numbers if at == index) > 1:
            yield Edit("one", index, number, UNKNOWN, number.value)
    for index, part in parts:
        if isinstance(part, Symbol):
            names = [*inputs, *(step.name for step in steps[:index])]
            yield from (Edit("swap", index, part, Symbol(n)) for n in names if n != part.name)


def afresh(node: Node) -> Node:
    """A copy in which no two parts are one object, so that each can be edited alone."""
    return rewritten(node, lambda x: replace(x) if isinstance(x, Symbol | Number) else None)
