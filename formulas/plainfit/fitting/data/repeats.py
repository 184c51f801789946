"""The rows as the fit sees them: each once, in an order that does not depend on the table's."""

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import TableError
from plainfit.expression import Floats
from plainfit.fitting.compiling import compiled

# Within these, products of a few inputs and their coefficients stay inside a double's range.
_SMALLEST_SPAN, _LARGEST_SPAN = 1e-50, 1e50


def distinct_rows(X: Floats, y: Floats, weights: Floats | None) -> tuple[Floats, Floats, Floats]:
    """The inputs, one column a row; the target; and weights whose mean is 1.

    An exact repeat adds to its row's weight but not to the count of rows, so a table pasted
    twice earns no more terms, and a weight of 2 means the same as a repeat.
    """
    table = np.empty((X.shape[1] + 1, len(y)))
    table[:-1], table[-1] = X.T, y
    with np.errstate(over="ignore"):
        spans = table.max(axis=1) - table.min(axis=1)
    if (spans > _LARGEST_SPAN).any() or (spans[spans > 0] < _SMALLEST_SPAN).any():
        raise TableError(
            f"A column's values span less than {_SMALLEST_SPAN:g} or more than "
            f"{_LARGEST_SPAN:g}. Change its unit."
        )
    keys = _row_keys(table.view(np.uint64))
    order = keys.argsort()
    keys = keys[order]
    first = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    shares = np.ones(len(y)) if weights is None else weights[order] / weights.max()
    shares = np.add.reduceat(shares, first)
    table = table.take(order[first], axis=1)
    return table[:-1], table[-1], shares * (len(shares) / shares.sum())


@compiled
def _row_keys(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    keys = np.zeros(bits.shape[1], np.uint64)
    for column in range(bits.shape[0]):
        for row in range(bits.shape[1]):
            key = keys[row] ^ bits[column, row]
            for _ in range(2):
                key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
            keys[row] = key
    return keys
