"""An equation as the rows of the Audit sheet: a row for each term and factor, a cell a constant."""

from dataclasses import dataclass, replace
from itertools import count

from plainfit.expression import (
    Call,
    Node,
    Number,
    RowSum,
    Symbol,
    add,
    children,
    multiply,
    parts_of,
    substitute,
    terms_of,
)
from plainfit.model import Model, Step, times_read
from plainfit.model.terms import coefficient_and_rest, factors_of, main_step

_ONE = Number(1)
_FACTOR = {False: "Factor", True: "Divisor"}


@dataclass(frozen=True)
class Line:
    """One row. Its expressions read earlier rows, and the cells named in `Outline.constants`."""

    step: Step
    is_own: bool  # a step of the model, and not a piece of one
    constant: str = ""  # the exponent or knot on this row
    coefficient: str = ""
    contribution: Node | None = None  # to the sum or product below
    is_main: bool = False  # it is, or contributes to, the main sum or product
    total: str = ""  # "add" or "mul", where its value gathers contributions

    @property
    def share(self) -> str:
        """The name of its contribution."""
        return f"{self.step.name}@share"


class Outline:
    """`lines` in the order of calculation, and the value of each constant that has a cell."""

    def __init__(self, model: Model) -> None:
        self.model, self.main = model, main_step(model)
        self.lines: list[Line] = []
        self.constants: dict[str, float] = {}
        self._named = {s.name for s in model.equation if isinstance(s.expression, Number)}
        self._taken = set(model.symbols)
        self._pieces: set[str] = set()
        self._waiting = self._terms_with_names()
        for step in model.equation:
            if step is self.main and step.name not in self._named:
                self.lines.append(self._line(step, is_main=True))
            elif step.name not in self._waiting:
                self.lines.append(self._own_line(step))

    @property
    def steps(self) -> tuple[Step, ...]:
        """The model's steps, reading their constants from the cells."""
        pieces: dict[str, Node] = {}
        own = {}
        for line in self.lines:
            expression = substitute(line.step.expression, pieces)
            if line.is_own:
                own[line.step.name] = replace(line.step, expression=expression)
            else:
                pieces[line.step.name] = expression
            if line.contribution:
                pieces[line.share] = substitute(line.contribution, pieces)
        named = self.named_constants
        return tuple(own.get(s.name, s) for s in self.model.steps if s.name not in named)

    @property
    def named_constants(self) -> dict[str, str]:
        """The cell of each step that is one number, which other sheets need not repeat."""
        outputs = {output.symbol for output in self.model.outputs}
        named = (line for line in self.lines if line.step.name in self._named - outputs)
        return {line.step.name: line.constant for line in named}

    def _terms_with_names(self) -> dict[str, Step]:
        """Steps, such as BF1, that are just a term or factor of the result, and share its row."""
        uses = times_read(self.model.equation)
        parts = {part for _, part, _ in _parts(self.main.expression)}
        once = (s for s in self.model.equation if uses[s.name] == 1 and Symbol(s.name) in parts)
        return {step.name: step for step in once} if len(_parts(self.main.expression)) > 1 else {}

    def _own_line(self, step: Step) -> Line:
        if isinstance(step.expression, Number):
            return self._number(step, step.expression.value)
        # A paper's steps stay as it prints them, and a black box has too many constants to list.
        is_hinge = isinstance(step.expression, Call) and step.expression.op == "max"
        stays_whole = self.model.provenance.citation or self.model.tables
        if stays_whole and not (is_hinge and self._count(step.expression) == 1):
            return Line(step, True)
        return self._line(step)

    def _line(self, step: Step, *, is_main: bool = False) -> Line:
        """The row of `step`, after adding the rows of its pieces."""
        node, is_own = step.expression, step.name in self._taken
        if len(_parts(node)) > 1 and (is_main or self._count(node) > 1):
            if is_main or len(terms_of(node)) > 1:
                return self._gathered(step, is_main)
            node = self._factored(node, step.name)
        elif is_main and isinstance(node, Call) and _literals(node):
            node = self._unwrapped(node, step.name)
        cells: list[str] = []
        expression = self._lifted(node, step.name, cells)
        return Line(replace(step, expression=expression), is_own, constant="".join(cells))

    def _gathered(self, step: Step, is_main: bool) -> Line:
        """A sum, or the main product, of contributions."""
        is_sum, shares = len(terms_of(step.expression)) > 1, []
        for coefficient, part, divides in _parts(step.expression):
            if isinstance(part, Symbol) and is_main and part.name in self._waiting:
                line = self._own_line(self._waiting[part.name])
            elif part == _ONE:
                line = self._piece(part, "Constant" if is_sum else "Coefficient", step.name)
            else:
                line = self._piece(part, "Term" if is_sum else _FACTOR[divides], step.name)
            share: Node = Symbol(line.step.name)
            if coefficient != 1 or part == _ONE or (is_sum and is_main and not self._named):
                line = replace(line, coefficient=self._cell(coefficient).name)
                share = multiply(Symbol(line.coefficient), *[share] * (part != _ONE))
            line = replace(line, contribution=1 / share if divides else share, is_main=is_main)
            self.lines.append(line)
            shares.append(Symbol(line.share))
        total = replace(step, expression=add(*shares) if is_sum else multiply(*shares))
        return Line(
            total, step.name in self._taken, is_main=is_main, total="add" if is_sum else "mul"
        )

    def _unwrapped(self, node: Call, owner: str) -> Node:
        """In exp(sum) or max(0, product), what is inside is the main sum or product."""
        inner = [argument for argument in node.args if not isinstance(argument, Number)]
        if len(inner) > 1 or not inner or len(_parts(inner[0])) < 2:
            return node
        self.lines.append(line := self._piece(inner[0], "Part", owner, is_main=True))
        args = (Symbol(line.step.name) if each is inner[0] else each for each in node.args)
        return Call(node.op, tuple(args))

    def _factored(self, node: Node, owner: str) -> Node:
        """A product inside the equation, with a row for each factor that holds a constant."""
        if isinstance(node, Call) and node.op in ("mul", "div", "neg"):
            return Call(node.op, tuple(self._factored(factor, owner) for factor in node.args))
        if not _literals(node):
            return node
        self.lines.append(line := self._piece(node, "Factor", owner))
        return Symbol(line.step.name)

    def _lifted(self, node: Node, owner: str, cells: list[str]) -> Node:
        """`node` with one constant in a cell, and what holds any others on rows of its own."""
        if not isinstance(node, Call) or not _literals(node):
            return node
        args = list(node.args)
        for index in sorted(range(len(args)), key=lambda i: not isinstance(args[i], Number)):
            argument, constants = args[index], _literals_at(node, index)
            if constants > 1 or (constants and cells):
                self.lines.append(line := self._piece(argument, "Part", owner))
                args[index] = Symbol(line.step.name)
            elif constants and isinstance(argument, Number):
                subtracted = node.op == "add" and index > 0 and argument.value < 0  # a knot
                cell = self._cell(-argument.value if subtracted else argument.value)
                cells.append(cell.name)
                args[index] = -cell if subtracted else cell
            else:
                args[index] = self._lifted(argument, owner, cells)
        return Call(node.op, tuple(args))

    def _piece(self, node: Node, kind: str, owner: str, *, is_main: bool = False) -> Line:
        """The row of a piece of `owner`, named after its kind: t1 for the first term."""
        names = (f"{kind[0].lower()}{number}" for number in count(1))
        name = next(n for n in names if n not in self._taken and n not in self._pieces)
        self._pieces.add(name)
        step = Step(name, node, f"{kind} of {owner}")
        if isinstance(node, Number) and (kind == "Part" or node != _ONE):
            return self._number(step, node.value)
        return self._line(step, is_main=is_main)

    def _number(self, step: Step, value: float) -> Line:
        cell = self._cell(value)
        return Line(replace(step, expression=cell), step.name in self._taken, constant=cell.name)

    def _cell(self, value: float) -> Symbol:
        name = f"@constant_{len(self.constants) + 1}"
        self.constants[name] = value
        return Symbol(name)

    def _count(self, node: Node) -> int:
        """Its constants, named or not."""
        return _literals(node) + sum(part.name in self._named for part in parts_of(node, Symbol))


def _parts(node: Node) -> list[tuple[float, Node, bool]]:
    """The terms of a sum or the factors of a product: coefficient, rest, and if it divides."""
    if len(terms := terms_of(node)) > 1:
        return [(*coefficient_and_rest(term), False) for term in terms]
    coefficient, rest = coefficient_and_rest(node)
    factors = [(1.0, factor, divides) for factor, divides in factors_of(rest) if factor != _ONE]
    return [(coefficient, _ONE, False)] * (coefficient != 1) + factors


def _literals(node: Node) -> int:
    """The numbers that could have a cell. A branch may be undefined, so it stays in its formula."""
    if isinstance(node, RowSum) or (isinstance(node, Call) and node.op in ("if", "iferror")):
        return 0
    return sum(_literals_at(node, index) for index in range(len(children(node))))


def _literals_at(parent: Node, index: int) -> int:
    match parent, index, children(parent)[index]:
        # The form's own numbers: max(0, x), 1/x, 1 + x and 10^x.
        case (
            (_, _, Number(0.0))
            | (Call("div" | "add"), 0, Number(1.0))
            | (Call("pow"), 0, Number(10.0))
        ):
            return 0
        case _, _, child:
            return 1 if isinstance(child, Number) else _literals(child)
