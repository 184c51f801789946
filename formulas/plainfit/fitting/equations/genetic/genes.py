"""A gene is a flat program: operands come before their operator, and END follows the root.

An operator carries its own constant, c, and there are no constant leaves. So no constant
repeats the work of another, which keeps equations short and Levenberg-Marquardt well posed.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plainfit.fitting.compiling import compiled

Genes = NDArray[Any]  # of NODE
# `op` is a column's index or one of the codes below; `first` is where the node's subtree starts.
NODE = np.dtype([("op", np.int64), ("first", np.int64), ("constant", np.float64)])
LONGEST = 24
SPACE = 3 * LONGEST + 16  # a gene's room while it is spliced together

END = -1
TIMES = -2  # a*b
OVER = -3  # a/b
PLUS = -4  # a + c*b
SHIFT = -5  # a + c
SLOPE = -6  # 1 + c*a: a shift that can pass through "no effect"
EXP = -7  # exp(c*a)
LOG = -8  # ln(a) + c
TANH = -9  # tanh(c*a)
SIN = -10  # sin(c*a)
COS = -11  # cos(c*a)
POWER = -12  # a^c
ROUND_POWER = -13  # a^c for a whole or half c, which is never tuned

# numba compiles a kernel afresh for each literal that it is given, unless it is wrapped in this.
variable: Any = np.int64


@compiled
def is_binary(op: int) -> bool:
    return PLUS <= op <= TIMES


@compiled
def is_tuned(op: int) -> bool:
    return POWER <= op <= PLUS


@compiled
def length_of(gene: Genes) -> int:
    length = 0
    while gene[length]["op"] != END:
        length += 1
    return length


@compiled
def link(gene: Genes) -> None:
    """Find where each subtree starts."""
    for at in range(length_of(gene)):
        first = at
        if gene[at]["op"] < 0:
            first = gene[at - 1]["first"]
        if is_binary(gene[at]["op"]):
            first = gene[first - 1]["first"]
        gene[at]["first"] = first


@compiled
def left_of(gene: Genes, at: int) -> int:
    """A node's first operand. Its last is always at `at - 1`."""
    left: int = gene[at - 1]["first"] - 1 if is_binary(gene[at]["op"]) else at - 1
    return left


@compiled
def depth_of(gene: Genes) -> int:
    length, deepest = length_of(gene), 0
    for at in range(length):
        depth = 0
        for above in range(at, length):
            depth += gene[above]["first"] <= at
        deepest = max(deepest, depth)
    return deepest


@compiled
def size_of(gene: Genes) -> int:
    """Operands and operators that the gene adds to the printed equation, with its weight."""
    length, size = length_of(gene), 3
    for at in range(length):
        op, constant = gene[at]["op"], gene[at]["constant"]
        if op >= OVER or (op == ROUND_POWER and constant == 0.5):
            size += 1
        elif op in (SHIFT, SLOPE, POWER, ROUND_POWER):
            size += 2
        else:
            size += 1 if op == LOG and at == length - 1 else 3
    return size


@compiled
def constants_in(gene: Genes) -> int:
    """Numbers that are fitted for this gene, its weight among them."""
    length, count = length_of(gene), 1
    for at in range(length):
        count += is_tuned(gene[at]["op"])
    return count - int(gene[length - 1]["op"] == LOG)  # that one is part of the intercept
