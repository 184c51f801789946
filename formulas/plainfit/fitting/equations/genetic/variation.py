"""Crossover and mutation: each makes one new gene, or only names a gene for a child to borrow."""

import math
from typing import NamedTuple

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.genetic.evaluation import run
from plainfit.fitting.equations.genetic.genes import (
    END,
    EXP,
    LOG,
    OVER,
    PLUS,
    POWER,
    ROUND_POWER,
    SHIFT,
    SLOPE,
    TANH,
    Genes,
    is_binary,
    left_of,
    length_of,
    link,
    variable,
)
from plainfit.fitting.equations.genetic.rng import RngState, below, uniform

# Ways to make a child. The first four take from a second parent.
BORROW, SWAP, GRAFT, EXTRACT, REPLACE, EXTEND, WRAP, PRUNE, POINT, FRESH, DELETE, COPY = range(12)
CROSSOVERS = {BORROW: 2.0, SWAP: 3.0, GRAFT: 3.0, EXTRACT: 1.0}
MUTATIONS = {REPLACE: 2.0, EXTEND: 5.0, WRAP: 3.0, PRUNE: 2.0, POINT: 2.0, FRESH: 2.0, DELETE: 0.2}


class Alphabet(NamedTuple):
    """What genes are made of. A repeat makes a choice likelier."""

    columns: Integers
    binary: Integers
    unary: Integers
    exponents: Floats
    shifts: bool
    tunes_powers: bool


@compiled
def _put(out: Genes, end: int, op: int, constant: float) -> int:
    out[end]["op"], out[end]["constant"] = op, constant
    return end + 1


@compiled
def _copy(out: Genes, end: int, gene: Genes, start: int, stop: int) -> int:
    for at in range(start, stop):
        out[end + at - start] = gene[at]
    return end + stop - start


@compiled
def _wrap(out: Genes, end: int, alphabet: Alphabet, rng_state: RngState) -> int:
    """Apply a random function to the subtree before `end`. Its constant is drawn later."""
    if not len(alphabet.unary):
        return end
    op = alphabet.unary[below(len(alphabet.unary), rng_state)]
    shifted = 0.0 if op >= EXP else 0.8 if LOG > op > POWER else 0.35
    if alphabet.shifts and uniform(rng_state) < shifted:
        end = _put(out, end, variable(SHIFT), math.nan)
    if op == ROUND_POWER:
        return _put(out, end, op, alphabet.exponents[below(len(alphabet.exponents), rng_state)])
    return _put(out, end, op, math.nan)


@compiled
def _factor(out: Genes, end: int, alphabet: Alphabet, rng_state: RngState) -> int:
    """A random input, bare or inside a function."""
    end = _put(out, end, alphabet.columns[below(len(alphabet.columns), rng_state)], 0.0)
    return _wrap(out, end, alphabet, rng_state) if uniform(rng_state) < 0.55 else end


@compiled
def _join(out: Genes, end: int, alphabet: Alphabet, rng_state: RngState) -> int:
    op = alphabet.binary[below(len(alphabet.binary), rng_state)]
    return _put(out, end, op, math.nan if op == PLUS else 0.0)


@compiled
def _altered(out: Genes, end: int, alphabet: Alphabet, rng_state: RngState) -> int:
    """Point mutation of the node before `end`: an input for an input, a function for a function."""
    op, constant = out[end - 1]["op"], out[end - 1]["constant"]
    if op >= 0:
        return _put(out, end - 1, alphabet.columns[below(len(alphabet.columns), rng_state)], 0.0)
    if is_binary(op):
        return _join(out, end - 1, alphabet, rng_state)
    if op == POWER and uniform(rng_state) < 0.6:
        return _put(out, end - 1, variable(ROUND_POWER), math.floor(2 * constant + 0.5) / 2)
    if op == ROUND_POWER and alphabet.tunes_powers and uniform(rng_state) < 0.5:
        return _put(out, end - 1, variable(POWER), constant + 0.2 * (uniform(rng_state) - 0.5))
    return _wrap(out, end - 1, alphabet, rng_state)


@compiled
def vary(
    way: int, gene: Genes, donor: Genes, alphabet: Alphabet, rng_state: RngState, out: Genes
) -> None:
    """Write a variant of `gene` into `out`, with NaN for each constant that is yet to be drawn."""
    length, given = length_of(gene), below(length_of(donor), rng_state)
    whole = way in (EXTRACT, FRESH) or uniform(rng_state) < 0.2
    at = length - 1 if whole else below(length, rng_state)
    first = gene[at]["first"]
    kept = at + 1 if way in (GRAFT, EXTEND, WRAP, POINT) else first
    end = _copy(out, variable(0), gene, variable(0), kept)
    if way in (SWAP, GRAFT, EXTRACT):
        end = _copy(out, end, donor, donor[given]["first"], given + 1)
    elif way == WRAP:
        end = _wrap(out, end, alphabet, rng_state)
    elif way == POINT:
        end = _altered(out, end, alphabet, rng_state)
    elif way == PRUNE and first < at:
        operand = left_of(gene, at) if uniform(rng_state) < 0.5 else at - 1
        end = _copy(out, end, gene, gene[operand]["first"], operand + 1)
    else:
        end = _factor(out, end, alphabet, rng_state)
    while way == FRESH and end < 8 and uniform(rng_state) < 0.45:
        end = _join(out, _factor(out, end, alphabet, rng_state), alphabet, rng_state)
    if way in (GRAFT, EXTEND):
        end = _join(out, end, alphabet, rng_state)
    end = _copy(out, end, gene, at + 1, length)
    _tidy(out, end)
    link(out)


@compiled
def _tidy(gene: Genes, length: int) -> None:
    """End the gene, without nodes that do nothing or only repeat the intercept."""
    end = 0
    for at in range(length):
        op = gene[at]["op"]
        doubled = op in (SHIFT, SLOPE) and gene[end - 1]["op"] in (SHIFT, SLOPE, LOG)
        if not doubled and not (op == ROUND_POWER and gene[at]["constant"] == 1):
            gene[end] = gene[at]
            end += 1
    end -= gene[end - 1]["op"] in (SHIFT, SLOPE)
    gene[end]["op"] = END


@compiled
def _spread(values: Floats, rows: int) -> tuple[float, float]:
    low = high = values[0]
    for row in range(rows):
        low, high = min(low, values[row]), max(high, values[row])
    return low, high - low


@compiled
def draw_constants(gene: Genes, columns: Floats, values: Floats, rng_state: RngState) -> None:
    """Give each new constant a value that suits the size of its operand, on the first few rows."""
    rows = min(32, columns.shape[1])
    for at in range(length_of(gene)):
        if not math.isnan(gene[at]["constant"]):
            continue
        run(gene, at, columns, variable(0), rows, values)
        op, above = gene[at]["op"], gene[at + 1]["op"]
        low, span = _spread(values[at - 1], rows)
        sign = 1.0 if uniform(rng_state) < 0.5 else -1.0
        scale = math.exp(3.5 * uniform(rng_state) - 3)  # 0.05 to 1.6
        if op == SHIFT and (above in (LOG, POWER, OVER) or (sign > 0 and above != TANH)):
            constant = scale * span - min(low, 0.0)
        elif op == SHIFT:
            constant = -values[at - 1, below(rows, rng_state)]
        elif op == SLOPE:
            constant = sign * scale / (2 * max(-low, low + span))
        elif op == PLUS:
            constant = sign * scale * _spread(values[left_of(gene, at)], rows)[1] / span
        elif op in (LOG, POWER):
            constant = 4 * uniform(rng_state) - 1.5
        elif op == EXP:
            constant = 3 * sign * scale / span
        else:
            constant = (1 + 5 * scale) / span
        gene[at]["constant"] = constant
