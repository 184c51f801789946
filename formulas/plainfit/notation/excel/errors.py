"""The functions that ask whether a value is an error, or a number."""

import math
import re
from collections.abc import Iterator

from plainfit.errors import EquationError
from plainfit.expression import Call, Node, Symbol, Text, call, walk
from plainfit.expression.nodes import UNDEFINED
from plainfit.expression.operators import COMPARISONS, OPERATORS
from plainfit.notation.excel.values import (
    FALSE,
    TRUE,
    ZERO,
    Blank,
    Held,
    branchwise,
    choice,
    constant,
    fails,
    has_words,
    is_truth,
    truth,
)


def words_as(other: Node, node: Node) -> Node:
    if not has_words(node):
        return node
    return branchwise(lambda leaf: other if isinstance(leaf, Text) else leaf, node)


def _always_fails(node: Node) -> bool:
    """As arithmetic on the "" of a spare row does."""
    if not isinstance(node, Call) or node.op in ("if", "iferror", *COMPARISONS):
        return False
    words = (part.value for part in node.args if isinstance(part, Text))
    return any(not re.search(r"\d", text) for text in words) or any(map(_always_fails, node.args))


def is_error(node: Node) -> Node:
    if _always_fails(node):
        return TRUE
    if isinstance(node, Symbol):  # an input
        return FALSE
    node = words_as(ZERO, node)
    if (value := constant(node)) is not None:
        return truth(math.isnan(value))
    return fails(node)


def if_error(tried: Node, other: Node) -> Node:
    if has_words(tried) or has_words(other) or _always_fails(tried):
        return choice(is_error(tried), other, tried)
    return call("iferror", tried, other)


def is_number(node: Node) -> Node:
    if isinstance(node, Text | Blank) or is_truth(node):
        return FALSE
    test = fails(words_as(UNDEFINED, node)) if has_words(node) else is_error(node)
    return choice(test, FALSE, TRUE)


def _everything_behind(node: Node) -> Iterator[Node]:
    seen, pending = set[str](), [node]
    while pending:
        for part in walk(pending.pop()):
            if isinstance(part, Held) and part.name not in seen:
                seen.add(part.name)
                pending.append(part.value)
            yield part


def is_not_available(node: Node) -> Node:
    """A model has one kind of error, so #N/A is told from the rest by where it arises."""
    parts = list(_everything_behind(node))
    others = (p for p in parts if isinstance(p, Call) and p != UNDEFINED)
    if not any(OPERATORS[part.op].can_fail for part in others):
        return is_error(node)

    def found(part: Node) -> Node:
        if isinstance(part, Call) and part.op == "if":
            test, *sides = part.args
            if UNDEFINED not in _everything_behind(test):
                return choice(test, *map(found, sides))
        if part != UNDEFINED and UNDEFINED in _everything_behind(part):
            raise EquationError(
                "IFNA and ISNA cannot tell #N/A from the other errors possible here."
            )
        return truth(part == UNDEFINED)

    return call("iferror", found(node), 0)
