"""Least-squares weights for each equation, and removal of the genes that do not pay their way."""

import math
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.genetic.least_squares import COLLINEAR, add_products, sweep
from plainfit.fitting.equations.genetic.pool import (
    CONSTANTS,
    INSTABILITY,
    NONE,
    SIGN,
    SIZE,
    Pool,
    count_of,
)

COST, ERROR, TOTAL_SIZE, POTENTIAL = range(4)  # an equation's scores
EXACT = 1e-13  # a smaller share of the variance is lost in the rounding of the products


class Prices(NamedTuple):
    """An equation costs the log of its squared error, plus these for what it is made of."""

    rows: float
    node: float
    constant: float
    instability: float
    ridge: float  # on each gene's share of the variance, against large terms that cancel

    @classmethod
    def of(cls, rows: float, error: float) -> "Prices":
        """A constant costs what Akaike's criterion asks, and a node half that.

        However many rows there are, a node must still take 0.3 % off the squared error.
        """
        node = max(1 / rows, 0.003)
        return cls(rows, node, 2 / rows, node, 0.2 * max(float(error), 0.0) / rows)

    @classmethod
    def for_the_pick(cls, rows: float) -> "Prices":
        """The best of many equations looks better than it is, so the pick pays more."""
        usual = cls.of(rows, 0.0)
        return usual._replace(node=0.5 / rows, instability=3 * usual.instability)


@compiled
def cost_of(
    error: float, size: float, constants: float, instability: float, prices: Prices
) -> float:
    # As in the corrected Akaike criterion, a constant costs more as the rows run out.
    spare = max(prices.rows - constants - 2, 1e-3)
    fitted = prices.constant * constants * prices.rows / spare
    return (
        math.log(max(error, EXACT)) + prices.node * size + fitted + prices.instability * instability
    )


@compiled
def score_equations(
    equations: Integers,
    largest: Integers,
    max_genes: int,
    keep_head: bool,
    pool: Pool,
    prices: Prices,
    scores: Floats,
) -> None:
    """Trim each equation to its limits and for as long as that lowers its cost, and score it.

    Its potential is the cost that it would have if tuning won back the error of the trimming.
    """
    products = np.empty((max_genes + 2, max_genes + 2))
    for index in range(len(equations)):
        equation = equations[index]
        count = count_of(equation)
        _regress(equation, count, pool, prices.ridge, products)
        fullest = products[count, count]
        size, constants, instability = _trim(
            equation, count, largest[index], max_genes, keep_head, pool.traits, prices, products
        )
        error, kept = products[count, count], 0
        for at in range(count):
            slot, equation[at] = equation[at], NONE
            equation[kept] = slot
            kept += slot != NONE
        excess = 1e3 * max(0.0, size - largest[index])
        scores[index, COST] = cost_of(error, size, constants, instability, prices) + excess
        scores[index, POTENTIAL] = cost_of(fullest, size, constants, instability, prices) + excess
        scores[index, ERROR], scores[index, TOTAL_SIZE] = error, size


@compiled
def _regress(equation: Integers, count: int, pool: Pool, ridge: float, products: Floats) -> None:
    """Sweep in every gene that does not repeat the earlier ones. The target comes last."""
    products.fill(0.0)
    add_products(pool.values, equation, count + 1, pool.values.shape[1], products)
    for at in range(count):
        products[at, at] += ridge
    for at in range(count):
        if products[at, at] > COLLINEAR + 2.5 * ridge:
            sweep(products, count + 1, at)
        else:
            equation[at] = NONE


@compiled
def _is_against(equation: Integers, at: int, count: int, traits: Floats, products: Floats) -> bool:
    """Whether a gene's weight breaks a trend."""
    return bool(traits[equation[at], SIGN] * products[at, count] < 0)


@compiled
def _trim(
    equation: Integers,
    count: int,
    largest: int,
    max_genes: int,
    keep_head: bool,
    traits: Floats,
    prices: Prices,
    products: Floats,
) -> tuple[float, float, float]:
    while True:
        size, constants, instability, genes = 1.0, 1.0, 0.0, 0
        for slot in equation[:count]:
            size, constants = size + traits[slot, SIZE], constants + traits[slot, CONSTANTS]
            instability, genes = instability + traits[slot, INSTABILITY], genes + (slot != NONE)
        error, weakest = products[count, count], -1
        fits = size <= largest and genes <= max_genes
        least = cost_of(error, size, constants, instability, prices) if fits else math.inf
        against = 0
        for at in range(count):
            against += _is_against(equation, at, count, traits, products)
        least = math.inf if against else least
        for at in range(int(keep_head and not against), count if genes > 1 or against else 0):
            slot = equation[at]
            if slot == NONE or (against and not _is_against(equation, at, count, traits, products)):
                continue
            cost = cost_of(
                error + products[at, count] * products[at, count] / products[at, at],
                size - traits[slot, SIZE],
                constants - traits[slot, CONSTANTS],
                instability - traits[slot, INSTABILITY],
                prices,
            )
            if cost < least:
                least, weakest = cost, at
        if weakest < 0:
            return size, constants, instability
        sweep(products, count + 1, weakest)
        equation[weakest] = NONE
