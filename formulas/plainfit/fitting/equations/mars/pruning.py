"""The backward pass: drop the least useful term until none is left, and keep the best subset."""

import math
from dataclasses import dataclass

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.compiling import compiled

EXACT = 1e-13  # the share of the target's sum of squares that is only rounding


def gcv(rss: float, terms: int, rows: int, penalty: float) -> float:
    """The capacity-energy paper's Eq. 22; infinite once the parameters use up the rows."""
    free = 1 - (terms + penalty * (terms - 1) / 2) / rows
    return rss / rows / free**2 if free > 0 else math.inf


@dataclass(frozen=True)
class Subsets:
    """Row k is the subset of k + 1 terms. A term that is left out has the coefficient 0."""

    coefficients: Floats
    rss: Floats
    gcv: Floats
    best: int


def prune(triangle: Floats, loadings: Floats, rss: float, rows: int, penalty: float) -> Subsets:
    coefficients, sums = np.zeros_like(triangle), np.empty(len(triangle))
    _eliminate(np.ascontiguousarray(np.linalg.inv(triangle)), loadings, rss, coefficients, sums)
    sums = np.maximum(sums, 0)
    scores = np.array([gcv(s, size, rows, penalty) for size, s in enumerate(sums.tolist(), 1)])
    # A law that fits exactly with rows to spare is no accident, however few the rows.
    exact = np.flatnonzero(sums[: rows // 2 + 1] <= 10 * EXACT)
    return Subsets(coefficients, sums, scores, int(exact[0] if exact.size else scores.argmin()))


@compiled
def _eliminate(
    inverse: Floats, loadings: Floats, rss: float, coefficients: Floats, sums: Floats
) -> None:
    """Sweep a square root of the inverse Gram matrix, which keeps twice the digits."""
    terms = len(inverse)
    for size in range(terms - 1, -1, -1):
        sums[size] = rss
        weakest, least, weakest_norm = 0, np.inf, 1.0
        for term in range(terms):
            coefficient = norm = 0.0
            for index in range(terms):
                coefficient += inverse[term, index] * loadings[index]
                norm += inverse[term, index] ** 2
            coefficients[size, term] = coefficient
            if term and norm > 0 and coefficient**2 / norm < least:
                weakest, least, weakest_norm = term, coefficient**2 / norm, norm
        rss += least
        for term in range(terms):
            if term != weakest:
                overlap = 0.0
                for index in range(terms):
                    overlap += inverse[term, index] * inverse[weakest, index]
                for index in range(terms):
                    inverse[term, index] -= overlap / weakest_norm * inverse[weakest, index]
        for index in range(terms):
            inverse[weakest, index] = 0.0
