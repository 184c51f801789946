"""A gene's values over a block of rows, and their derivatives by its constants."""

import math

from plainfit.expression import Floats
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.elementary import quick_exp, quick_log, quick_tanh
from plainfit.fitting.equations.genetic.genes import (
    COS,
    EXP,
    LOG,
    OVER,
    PLUS,
    POWER,
    ROUND_POWER,
    SHIFT,
    SIN,
    SLOPE,
    TANH,
    TIMES,
    Genes,
    is_tuned,
    left_of,
)

BLOCK = 256  # rows at a time, so that a gene's nodes stay in the fastest cache


@compiled
def run(gene: Genes, length: int, columns: Floats, start: int, rows: int, values: Floats) -> None:
    """Put into `values` a row for each of the gene's first `length` nodes."""
    for at in range(length):
        op, constant, out = gene[at]["op"], gene[at]["constant"], values[at]
        if op >= 0:
            column = columns[op, start:]
            for row in range(rows):
                out[row] = column[row]
        elif op >= SLOPE:
            _arithmetic(op, constant, values[left_of(gene, at)], values[at - 1], rows, out)
        elif op <= POWER:
            _power(constant, values[at - 1], rows, out)
        else:
            _function(op, constant, values[at - 1], rows, out)


@compiled
def _arithmetic(op: int, constant: float, a: Floats, b: Floats, rows: int, out: Floats) -> None:
    if op == TIMES:
        for row in range(rows):
            out[row] = a[row] * b[row]
    elif op == OVER:
        for row in range(rows):
            out[row] = a[row] / b[row]
    elif op == PLUS:
        for row in range(rows):
            out[row] = a[row] + constant * b[row]
    else:
        offset, slope = (constant, 1.0) if op == SHIFT else (1.0, constant)
        for row in range(rows):
            out[row] = offset + slope * a[row]


@compiled
def _power(exponent: float, base: Floats, rows: int, out: Floats) -> None:
    if 2 * exponent != math.floor(2 * exponent):
        for row in range(rows):
            out[row] = quick_exp(exponent * quick_log(abs(base[row])))
        return
    halved = exponent != math.floor(exponent)
    for row in range(rows):
        out[row] = math.sqrt(base[row]) if halved else 1.0
    for _ in range(int(abs(exponent))):
        for row in range(rows):
            out[row] *= base[row]
    if exponent < 0:
        for row in range(rows):
            out[row] = 1 / out[row]


@compiled
def _function(op: int, constant: float, a: Floats, rows: int, out: Floats) -> None:
    if op == EXP:
        for row in range(rows):
            out[row] = quick_exp(constant * a[row])
    elif op == LOG:
        for row in range(rows):
            out[row] = quick_log(a[row]) + constant
    elif op == TANH:
        for row in range(rows):
            out[row] = quick_tanh(constant * a[row])
    else:
        phase = math.pi / 2 if op == COS else 0.0
        for row in range(rows):
            out[row] = math.sin(constant * a[row] + phase)


@compiled
def differentiate(
    gene: Genes, length: int, rows: int, values: Floats, slopes: Floats, table: Floats, place: int
) -> int:
    """Reverse-mode derivatives by each tuned constant, last first, into `table` from `place` on.

    `slopes` holds the derivative by each node, and the caller sets the root's. Returns the next
    free place.
    """
    for at in range(length - 1, 0, -1):
        op, constant = gene[at]["op"], gene[at]["constant"]
        if op >= 0:
            continue
        left, slope, out = left_of(gene, at), slopes[at], table[place]
        a, b, by_a, by_b = values[left], values[at - 1], slopes[left], slopes[at - 1]
        if op == TIMES:
            for row in range(rows):
                by_a[row], by_b[row] = slope[row] * b[row], slope[row] * a[row]
        elif op == OVER:
            for row in range(rows):
                share = slope[row] / b[row]
                by_a[row], by_b[row] = share, -share * a[row] / b[row]
        elif op == PLUS:
            for row in range(rows):
                by_a[row], by_b[row] = slope[row], slope[row] * constant
                out[row] = slope[row] * b[row]
        else:
            _unary_slopes(op, constant, a, values[at], slope, rows, by_a, out)
        place += is_tuned(op)
    return place


@compiled
def _unary_slopes(
    op: int, c: float, a: Floats, value: Floats, slope: Floats, rows: int, by_a: Floats, out: Floats
) -> None:
    if op in (SHIFT, LOG):
        for row in range(rows):
            by_a[row], out[row] = slope[row] / (a[row] if op == LOG else 1.0), slope[row]
    elif op in (POWER, ROUND_POWER):
        for row in range(rows):
            by_a[row] = slope[row] * c * value[row] / a[row] if a[row] else 0.0
        for row in range(rows if op == POWER else 0):
            out[row] = slope[row] * value[row] * quick_log(abs(a[row]))
    elif op in (SIN, COS):
        phase = math.pi / 2 if op == COS else 0.0
        for row in range(rows):
            outer = slope[row] * math.cos(c * a[row] + phase)
            by_a[row], out[row] = outer * c, outer * a[row]
    else:
        for row in range(rows):
            own = value[row] if op == EXP else 1 - value[row] * value[row] if op == TANH else 1.0
            by_a[row], out[row] = slope[row] * own * c, slope[row] * own * a[row]
