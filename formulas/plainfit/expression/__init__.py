"""The expression tree: nodes, operators, text in and out, and evaluation."""

from plainfit.expression.evaluate import evaluate
from plainfit.expression.nodes import (
    Call,
    Column,
    ConstantTable,
    Floats,
    Integers,
    Mask,
    Node,
    Number,
    RowSum,
    Symbol,
    Text,
    add,
    call,
    children,
    hinge,
    multiply,
    negate,
    parts_of,
    rewritten,
    size,
    substitute,
    symbols_in,
    terms_of,
    walk,
    with_children,
)
from plainfit.expression.operators import OPERATORS
from plainfit.expression.parse import parse
from plainfit.expression.text import format_number, to_text
