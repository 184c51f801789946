"""Levenberg-Marquardt on an equation's constants, with its weights projected out (Kaufman)."""

import math

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.genetic.evaluation import BLOCK, differentiate, run
from plainfit.fitting.equations.genetic.genes import (
    LONGEST,
    NODE,
    Genes,
    is_tuned,
    length_of,
    variable,
)
from plainfit.fitting.equations.genetic.intervals import width_over
from plainfit.fitting.equations.genetic.least_squares import COLLINEAR, add_products, sweep
from plainfit.fitting.equations.genetic.rows import ScaledRows

_SETTLED = 1e-4  # a step that gains less than this share of the error is the last


@compiled
def tune(
    genes: Genes, counts: Integers, rows: ScaledRows, ridge: float, steps: int, intercept: bool
) -> None:
    """Improve the constants of the first `counts[i]` genes in each `genes[i]`, in place.

    No step is taken that could make a gene undefined over the box.
    """
    nodes, trial = np.empty((2, LONGEST, BLOCK)), np.empty(genes.shape[1:], NODE)
    most = genes.shape[1] * LONGEST + 3
    table, order, owners = np.empty((most, BLOCK)), np.arange(most), np.empty(most, np.int64)
    for index in range(len(genes)):
        equation, count = genes[index], counts[index]
        total = _assign_columns(equation, count, owners)
        if total == count + 2:
            continue
        products, solved = np.empty((total, total)), np.empty((total, total))
        damping, error, moved = 1e-3, math.inf, equation
        for step in range(steps + 1):
            # The last trial needs only its error, and so no derivatives.
            wanted = total if step < steps else count + 2
            _fill_products(moved, count, wanted, rows, nodes, table, order, solved)
            reached = _project(solved, count, wanted, owners, ridge, intercept)
            gain = 1 - reached / error
            if gain > 0:
                _copy_genes(moved, count, equation)
                products, solved, error, damping = solved, products, reached, damping / 5
            else:
                damping *= 20
            if step == steps or abs(gain) < _SETTLED or not math.isfinite(error):
                break
            _copy_genes(equation, count, trial)
            _solve(products, count + 2, damping, solved)
            _move(trial, equation, count, products, solved, rows.box, nodes[0])
            moved = trial


@compiled
def _copy_genes(source: Genes, count: int, out: Genes) -> None:
    for gene in range(count):
        for at in range(length_of(source[gene]) + 1):
            out[gene, at] = source[gene, at]


@compiled
def _assign_columns(equation: Genes, count: int, owners: Integers) -> int:
    """The columns are the intercept, the genes, the target, and a derivative for each constant."""
    owners[count + 1], total = -1, count + 2
    for gene in range(count):
        owners[gene + 1] = gene
        for at in range(length_of(equation[gene])):
            owners[total] = gene
            total += is_tuned(equation[gene, at]["op"])
    return total


@compiled
def _fill_products(
    equation: Genes,
    count: int,
    total: int,
    rows: ScaledRows,
    nodes: Floats,
    table: Floats,
    order: Integers,
    products: Floats,
) -> None:
    products.fill(0.0)
    values, slopes = nodes[0], nodes[1]
    for start in range(0, len(rows.target), BLOCK):
        block, place = min(BLOCK, len(rows.target) - start), count + 2
        weights, target = rows.root_weights[start:], rows.target[start:]
        for row in range(block):
            table[0, row], table[count + 1, row] = weights[row], target[row]
        for gene in range(count):
            length = length_of(equation[gene])
            run(equation[gene], length, rows.columns, start, block, values)
            out, root, root_slope = table[gene + 1], values[length - 1], slopes[length - 1]
            for row in range(block):
                out[row], root_slope[row] = root[row] * weights[row], weights[row]
            if place < total:
                place = differentiate(equation[gene], length, block, values, slopes, table, place)
        add_products(table, order, total, block, products)


@compiled
def _project(
    products: Floats, count: int, total: int, owners: Integers, ridge: float, intercept: bool
) -> float:
    """Sweep in the intercept and the genes, and return the error that is left."""
    if intercept:
        sweep(products, total, variable(0))
    for i in range(1, total):
        for j in range(1, total):
            if owners[i] == owners[j] >= 0:
                products[i, j] *= 1 + ridge
        # From here on the intercept's row is spare: it keeps each column's own square.
        products[i, 0], products[0, i] = 0.0, products[i, i]
    products[0, 0] = 0.0
    for gene in range(1, count + 1):
        own = products[0, gene]
        if not products[gene, gene] > COLLINEAR * own:
            return math.inf
        products[0, gene] = 0.0
        sweep(products, total, gene)
    return float(max(products[count + 1, count + 1], 1e-300))


@compiled
def _solve(products: Floats, first: int, damping: float, solved: Floats) -> None:
    """Damped normal equations of the columns from `first` on, by Gaussian elimination.

    Row 0 of `solved` receives each constant's step, times the weight of its gene.
    """
    total, steps = len(products), solved[0]
    for i in range(first, total):
        for j in range(first, total):
            solved[i, j] = products[i, j]
        solved[i, i] += damping * products[i, i] + COLLINEAR * abs(products[0, i]) + 1e-14
        steps[i] = products[i, first - 1]
    for pivot in range(first, total):
        for i in range(pivot + 1, total):
            share = solved[pivot, i] / solved[pivot, pivot]
            steps[i] -= share * steps[pivot]
            own, other = solved[pivot, i:], solved[i, i:]
            for j in range(total - i):
                other[j] -= share * own[j]
    for i in range(total - 1, first - 1, -1):
        for j in range(i + 1, total):
            steps[i] -= solved[i, j] * steps[j]
        steps[i] /= solved[i, i]


@compiled
def _move(
    trial: Genes,
    equation: Genes,
    count: int,
    products: Floats,
    solved: Floats,
    box: Floats,
    bounds: Floats,
) -> None:
    """Take the step. A gene that it would make unsafe takes less of it, or none."""
    first = count + 2
    for gene in range(count):
        place = first
        for share in (1.0, 0.3, 0.1, 0.0):
            place = first
            for at in range(length_of(trial[gene]) - 1, 0, -1):
                if is_tuned(trial[gene, at]["op"]):
                    change = solved[0, place] / products[gene + 1, count + 1] if share else 0.0
                    trial[gene, at]["constant"] = equation[gene, at]["constant"] + share * change
                    place += 1
            if math.isfinite(width_over(trial[gene], box, bounds)):
                break
        first = place
