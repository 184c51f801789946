"""Several lines from a paper, such as an equation and its basis functions, in any order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from plainfit.errors import EquationError
from plainfit.expression.names import distinct
from plainfit.expression.nodes import Node, symbols_in
from plainfit.expression.parse import Token
from plainfit.notation.paper import BRACKETS, LogBase, PaperParser, paper_tokens, plain_name
from plainfit.notation.typed import Definition

_OPERATORS = frozenset("+-*/^=")
Statement = tuple[list[Token], list[Token]]  # the two sides of =


def parse_lines(
    text: str, inputs: Collection[str] = (), *, log: LogBase | None = None
) -> dict[str, Node]:
    """Each line's expression by its left side, in an order that can be calculated.

    A line that has no left side is called result. One like h(x) = max(0, x) defines a function.
    """
    statements = list(_statements(paper_tokens(text, inputs)))
    if not statements:
        raise EquationError("The equation is empty.")
    names = set(map(plain_name, inputs))
    sides = (pair for _, right in statements for pair in pairwise(right))
    called = {first.text for first, second in sides if second.text in BRACKETS}
    built_in = {name for name in called if name.lower() in PaperParser.functions}
    parser = PaperParser(names, log)
    functions, quantities = [], {}
    for left, right in statements:
        if (parameters := _parameters(left)) and left[0].text in called - names - built_in:
            functions.append((left[0].text, parameters, right))
            continue
        name = _left_side(left) if left else distinct(["result"], map(plain_name, inputs))[0]
        if name in names:
            raise EquationError(
                f"{name} is defined twice, or has both a range and a line of its own."
                if left
                else "Only one line may be without a name. Start the others like BF1 = ..."
            )
        names.add(name)
        quantities[name] = right
    for name, parameters, right in functions:
        parser.names = {*names, *parameters}
        parser.definitions[name] = Definition(parameters, parser.read(right))
    parser.names = names
    return in_order({name: parser.read(right) for name, right in quantities.items()})


def left_sides(text: str) -> set[str]:
    """The names of what the lines give."""
    return {_left_side(left) for left, _ in _statements(paper_tokens(text, ())) if left}


def in_order(expressions: Mapping[str, Node]) -> dict[str, Node]:
    """The same expressions, each after those that it reads."""
    reads = {
        name: [used for used in symbols_in(node) if used in expressions]
        for name, node in expressions.items()
    }
    try:
        order = list(TopologicalSorter(reads).static_order())
    except CycleError as error:
        circle = " → ".join(error.args[1][:12])
        raise EquationError(f"The calculation goes round in a circle: {circle}.") from error
    place = {name: index for index, name in enumerate(expressions)}
    level: dict[str, int] = {}
    for name in order:  # as written, except that a line waits for the last one that it needs
        level[name] = max([place[name], *(level[used] for used in reads[name])])
    return {name: expressions[name] for name in sorted(order, key=level.__getitem__)}


def _statements(tokens: Sequence[Token]) -> Iterator[Statement]:
    left: list[Token] = []
    right: list[Token] = []
    depth = 0
    for token, following in pairwise([*tokens, Token("end", "", 0)]):
        depth += (token.text in BRACKETS) - (token.text in BRACKETS.values())
        if token.kind == "line":
            runs_on = following.text in _OPERATORS or (right and right[-1].text in _OPERATORS)
            if depth or runs_on or following.kind == "line" or not right:
                continue
        ends = token.kind == "line" or token.text == ";"
        if token.text == "," and not depth:  # but never between the halves of a decimal comma
            ends = following.kind in ("name", "line", "end")
        if ends and not depth:
            if left or right:
                yield left, right
            left, right = [], []
        elif token.text == "=" and not depth and right and not left:
            left, right = right, []
        elif token.text == "=" and not depth:
            raise EquationError(f"There is an = too many at character {token.position}.")
        elif left or right or token.text.lower() != "where":
            right.append(token)
    if left or right:
        yield left, right


def _parameters(left: Sequence[Token]) -> list[str]:
    """The x and y of f(x, y), or nothing where the left side has another form."""
    shape = "".join("n" if token.kind == "name" else token.text for token in left)
    names = [token.text for token in left[2::2]]
    return names if shape == f"n({','.join('n' * len(names))})" else []


def _left_side(left: Sequence[Token]) -> str:
    """The name of what a line gives. That may be log(W) or Q/A: nothing is solved for."""
    if _parameters(left) and left[0].text.lower() not in PaperParser.functions:
        return left[0].text
    if not any(token.kind == "name" for token in left):
        raise EquationError(f"Expected a name before the = at character {left[-1].position + 1}.")
    return left[0].text + "".join(
        f" {token.text}" if before.kind == token.kind == "name" else token.text
        for before, token in pairwise(left)
    )
