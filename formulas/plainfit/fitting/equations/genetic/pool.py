"""The genes that are alive, each with its values on the rows, and the equations made of them."""

import math
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.genetic.evaluation import BLOCK, run
from plainfit.fitting.equations.genetic.genes import (
    EXP,
    LOG,
    LONGEST,
    NODE,
    POWER,
    SPACE,
    Genes,
    constants_in,
    depth_of,
    length_of,
    size_of,
)
from plainfit.fitting.equations.genetic.intervals import FALLS, RISES, ways_of, width_over
from plainfit.fitting.equations.genetic.rng import RngState, below
from plainfit.fitting.equations.genetic.rows import ScaledRows
from plainfit.fitting.equations.genetic.variation import (
    BORROW,
    DELETE,
    Alphabet,
    draw_constants,
    vary,
)

# An equation is a row of slots in the pool, padded with NONE. That slot holds the target.
NONE = 0
# A gene's traits. SIGN is the one that the trends ask of its weight, or 0.
SIZE, CONSTANTS, INSTABILITY, SIGN = range(4)
_FURTHEST_REACH = math.log(1e4)
_FLATTEST = 1e-8  # a gene's variance over its mean square: below this it is only rounding error


class Pool(NamedTuple):
    """A gene's `values` are weighted, centred and of unit length.

    Its instability grows with three signs that it will not hold for new rows: it can vary much
    further over the box than it does on the rows, it rests on a few rows, or it has cliffs.
    """

    genes: Genes
    values: Floats
    traits: Floats

    @classmethod
    def empty(cls, slots: int, rows: ScaledRows) -> "Pool":
        genes = np.zeros((slots, LONGEST + 1), NODE)
        genes["op"][NONE, 1] = -1  # a one-node gene for an empty parent to vary
        pool = cls(genes, np.empty((slots, len(rows.target))), np.zeros((slots, 4)))
        pool.values[NONE] = rows.target
        return pool


@compiled
def admit(pool: Pool, slot: int, rows: ScaledRows, values: Floats) -> bool:
    """Find the values and traits of the gene in `slot`. False if it is unsafe, flat or turns."""
    gene, out, weights = pool.genes[slot], pool.values[slot], rows.root_weights
    width = width_over(gene, rows.box, values)
    if not math.isfinite(width):
        return False
    ways = ways_of(gene, rows.trends, values) if rows.trends.any() else 0
    if ways == RISES | FALLS:
        return False
    pool.traits[slot, SIGN] = int(ways == RISES) - int(ways == FALLS)
    length, mean, variance, steepness = length_of(gene), 0.0, 0.0, 0.0
    for start in range(0, len(out), BLOCK):
        count = min(BLOCK, len(out) - start)
        run(gene, length, rows.columns, start, count, values)
        if not start:
            steepness = _steepness(gene, length, values, count)
        part, root = out[start:], values[length - 1]
        for row in range(count):
            part[row] = root[row]
    for row in range(len(out)):
        mean += out[row] * weights[row] * weights[row]
    for row in range(len(out)):
        out[row] = (out[row] - mean) * weights[row]
        variance += out[row] * out[row]
    deviation, kurtosis = math.sqrt(variance), 0.0
    for row in range(len(out)):
        out[row] /= deviation
        kurtosis += len(out) * (out[row] * out[row]) * (out[row] * out[row])
    # An input spread evenly over its range is about four deviations wide.
    reach = math.log(max(1.0, width / (4 * deviation)))
    pool.traits[slot, SIZE], pool.traits[slot, CONSTANTS] = size_of(gene), constants_in(gene)
    pool.traits[slot, INSTABILITY] = reach + math.log(max(1.0, kurtosis / 3)) + steepness
    return bool(variance > _FLATTEST * mean * mean and reach < _FURTHEST_REACH)


@compiled
def _steepness(gene: Genes, length: int, values: Floats, rows: int) -> float:
    """Near 0 for functions that bend gently over the rows, and about 1 for each that is sharp."""
    total = 0.0
    for at in range(length):
        op, bend = gene[at]["op"], gene[at]["constant"] * gene[at]["constant"]
        if op <= POWER:
            inner = gene[at - 1]["op"] <= POWER  # a power of a power can hide a steep one
            total += math.log(max(1.0, bend / 4)) + inner
        elif op <= EXP and op != LOG:
            operand, mean, square = values[at - 1], 0.0, 0.0
            for row in range(rows):
                mean += operand[row] / rows
                square += operand[row] * operand[row] / rows
            total += math.log(1 + bend * abs(square - mean * mean))
            for inside in range(gene[at]["first"], at):  # exp(exp(x)) is sharper than its parts
                total += 1.5 * (POWER < gene[inside]["op"] <= EXP)
    return total


@compiled
def count_of(equation: Integers) -> int:
    count = 0
    while equation[count] != NONE:
        count += 1
    return count


@compiled
def breed(
    children: Integers,
    donors: Integers,
    ways: Integers,
    free: Integers,
    pool: Pool,
    rows: ScaledRows,
    alphabet: Alphabet,
    max_depth: int,
    rng_state: RngState,
) -> None:
    """Put a new gene at the head of each child, which starts as a copy of its parent.

    The gene that it was made from stays for now: scoring removes whichever does least.
    """
    values, draft, used = np.empty((SPACE, BLOCK)), np.empty(SPACE, NODE), 0
    for index in range(len(children)):
        child, way = children[index], ways[index]
        count = count_of(child)
        at, slot = below(count, rng_state), donors[index, below(count_of(donors[index]), rng_state)]
        if way == DELETE and count > 1:
            child[at], child[count - 1] = child[count - 1], NONE
        if way >= DELETE:
            continue
        gene, donor = pool.genes[child[at]], pool.genes[slot]
        for _ in range(0 if way == BORROW else 3):
            vary(way, gene, donor, alphabet, rng_state, draft)
            length, slot = length_of(draft), NONE
            if length <= LONGEST and depth_of(draft) <= max_depth:
                draw_constants(draft, rows.columns, values, rng_state)
                for node in range(length + 1):
                    pool.genes[free[used], node] = draft[node]
                if admit(pool, free[used], rows, values):
                    slot, used = free[used], used + 1
                    break
        if slot != NONE:
            child[count] = child[0]
            child[0] = slot


@compiled
def readmit(
    equations: Integers, genes: Genes, free: Integers, pool: Pool, rows: ScaledRows
) -> None:
    """Give the equations their tuned `genes`, in new slots: other equations share the old ones."""
    values, used = np.empty((SPACE, BLOCK)), 0
    for index in range(len(equations)):
        for at in range(count_of(equations[index])):
            if pool.traits[equations[index, at], CONSTANTS] > 1:
                for node in range(length_of(genes[index, at]) + 1):
                    pool.genes[free[used], node] = genes[index, at, node]
                if admit(pool, free[used], rows, values):
                    equations[index, at], used = free[used], used + 1
