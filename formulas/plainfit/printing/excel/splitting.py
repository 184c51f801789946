"""Regrouping steps so that each fits in one formula."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from plainfit.expression import (
    Call,
    Column,
    Node,
    Number,
    RowSum,
    Symbol,
    Text,
    children,
    parts_of,
    substitute,
    walk,
    with_children,
)
from plainfit.model import Step, times_read
from plainfit.printing.excel.formula import JOIN

# Estimates, well inside Excel's 8,192 characters, 64 levels and 255 arguments.
_CHARACTERS, _LEVELS, _ARGUMENTS = 5_000, 24, 200
_CHAINS = {"add", "mul", "max", "min", "and", "or", JOIN}


def _characters(node: Node) -> int:
    return sum(map(_own_characters, walk(node)))


def _own_characters(node: Node) -> int:
    match node:
        case Symbol(name) | Column(name):
            return max(len(name) + 8, 20)  # with _xlpm., or as a cell on another sheet
        case Text(value):
            return len(value) + value.count('"') + 4
        case Number(value):
            return len(repr(value)) + 2
    return 10


def _levels(node: Node) -> int:
    return 1 + max(map(_levels, children(node)), default=0)


def split(steps: Sequence[Step], characters: int = _CHARACTERS) -> list[Step]:
    """The same calculation, with parts of over-long steps moved into steps of their own."""
    return [
        part for step in steps for part in _Splitter(step, min(characters, _CHARACTERS)).steps()
    ]


class _Splitter:
    def __init__(self, step: Step, characters: int) -> None:
        self.step, self.characters = step, characters
        self.parts: list[Step] = []

    def steps(self) -> list[Step]:
        rest = self.shorten(self.step.expression)
        return [*self.parts, replace(self.step, expression=rest)]

    def fits(self, node: Node) -> bool:
        narrow = all(len(children(part)) <= _ARGUMENTS for part in walk(node))
        return narrow and _characters(node) <= self.characters and _levels(node) <= _LEVELS

    def move_out(self, node: Node) -> Node:
        name = f"{self.step.name}@part_{len(self.parts) + 1}"
        self.parts.append(Step(name, node, f"Part {len(self.parts) + 1} of the next step"))
        return Symbol(name)

    def shorten(self, node: Node) -> Node:
        if not isinstance(node, Call) or self.fits(node):
            return node  # a row sum cannot be split; the limits check speaks for it
        args = [self.shorten(argument) for argument in node.args]
        if node.op in _CHAINS:
            return self.shorten_chain(node.op, args)
        for index in sorted(range(len(args)), key=lambda i: -_characters(args[i])):
            if children(args[index]) and not self.fits(with_children(node, args)):
                args[index] = self.move_out(args[index])
        return with_children(node, args)

    def shorten_chain(self, op: str, args: list[Node]) -> Node:
        """Running totals, which keep the order of the sum."""
        kept: list[Node] = []
        length = 0
        for argument in args:
            if not self.fits(Call(op, (argument, argument))):
                argument = self.move_out(argument)
            length += _characters(argument)
            if kept and (length > self.characters or len(kept) == _ARGUMENTS):
                kept, length = [self.move_out(Call(op, tuple(kept)))], _characters(argument)
            kept.append(argument)
        return Call(op, tuple(kept))


def inlined(steps: Sequence[Step], keep: Collection[str]) -> list[Step]:
    """Fewer, longer steps: one that is used once is written where it is used, unless kept."""
    uses = times_read(steps)
    folded: dict[str, Node] = {}
    result = []
    for step in steps:
        expression = substitute(step.expression, folded)
        is_heavy = parts_of(expression, RowSum) or _levels(expression) > _LEVELS
        if uses[step.name] == 1 and step.name not in keep and not is_heavy:
            folded[step.name] = expression
        else:
            result.append(replace(step, expression=expression))
    return result
