"""Least squares on a small matrix of products, by the sweep operator (Goodnight, 1979)."""

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled

# A column with less than this share of its own left, after the others, is taken to repeat them.
COLLINEAR = 1e-9


@compiled
def add_products(table: Floats, picks: Integers, count: int, rows: int, products: Floats) -> None:
    """Add the dot product of each pair among `count` picked rows of `table`."""
    for i in range(count):
        own = table[picks[i]]
        # Four at a time, because loading is the limit. Those past the diagonal are spare.
        for j in range(0, i + 1, 4):
            a, b = table[picks[j]], table[picks[min(j + 1, i)]]
            c, d = table[picks[min(j + 2, i)]], table[picks[min(j + 3, i)]]
            with_a = with_b = with_c = with_d = 0.0
            for row in range(rows):
                with_a += own[row] * a[row]
                with_b += own[row] * b[row]
                with_c += own[row] * c[row]
                with_d += own[row] * d[row]
            sums = (with_a, with_b, with_c, with_d)
            for other in range(j, min(j + 4, i + 1)):
                products[i, other] += sums[other - j]
                products[other, i] = products[i, other]


@compiled
def sweep(products: Floats, count: int, pivot: int) -> None:
    """Take a column into the regression, or take it out again."""
    inverse, own = 1 / products[pivot, pivot], products[pivot]
    for j in range(count):
        own[j] *= inverse
    for i in range(count):
        if i != pivot:
            other = products[i]
            share = other[pivot]
            for j in range(count):
                other[j] -= share * own[j]
            other[pivot] = -share * inverse
    own[pivot] = inverse
