"""The rows as the fit sees them: each once, in an order that does not depend on the table's."""

import numpy as np
from numpy.typing import NDArray

from plainfit.errors import TableError
from plainfit.fitting.compiling import compiled
from plainfit.fitting.data.rows import Rows

# Within these, products of a few inputs and their coefficients stay inside a double's range.
_SMALLEST_SPAN, _LARGEST_SPAN = 1e-50, 1e50


def check_spans(rows: Rows) -> None:
    with np.errstate(over="ignore"):
        spans = np.append(np.ptp(rows.X, axis=0), np.ptp(rows.y))
    if (spans > _LARGEST_SPAN).any() or (spans[spans > 0] < _SMALLEST_SPAN).any():
        raise TableError(
            f"A column's values span less than {_SMALLEST_SPAN:g} or more than "
            f"{_LARGEST_SPAN:g}. Change its unit."
        )


def distinct_rows(rows: Rows) -> Rows:
    """Each column of the result's X is contiguous.

    An exact repeat adds to its row's weight but not to the count of rows, so a table pasted
    twice earns no more terms, and a weight of 2 means the same as a repeat.
    """
    inputs, labels = rows.X.shape[1], [] if rows.groups is None else [rows.groups]
    table = np.empty((inputs + 1 + len(labels), len(rows.y)))
    table[:inputs], table[inputs:] = rows.X.T, [*labels, rows.y]
    keys = _row_keys(table.view(np.uint64))
    order = keys.argsort()
    keys = keys[order]
    first = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    shares = np.add.reduceat(rows.weights[order], first)
    table = table.take(order[first], axis=1)
    groups = table[inputs].astype(np.int64) if labels else None
    return Rows(table[:inputs].T, table[-1], shares / shares.mean(), groups)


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
