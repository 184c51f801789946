"""Where hinges may bend, and the interval between knots that holds each row."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled

Bins = NDArray[np.uint8]
MAX_KNOTS = 128
_SIGNIFICANCE = 0.05  # Friedman's alpha in Eqs. 43 and 45


@dataclass(frozen=True)
class KnotGrid:
    """One row an input. Knot 0 is not above any value, so its hinge is the linear term."""

    knots: Floats  # in the user's units
    counts: Integers
    spans: Floats
    bins: Bins  # the last knot that is not above the value
    offsets: Floats  # from that knot to the value, in spans
    places: Floats  # from knot 0 to each knot, in spans


def rows_between_knots(rows: int, inputs: int) -> int:
    """Friedman's Eq. 43: too many for a run of like-signed noise to fill."""
    return max(1, int(-math.log2(-math.log(1 - _SIGNIFICANCE) / (rows * inputs)) / 2.5))


def rows_beyond_knots(rows: int, inputs: int) -> int:
    """Friedman's Eq. 45, eased where it would leave a small table no knot."""
    return max(2, min(int(3 - math.log2(_SIGNIFICANCE / inputs)), rows // 5))


def make_grid(columns: Floats, spacing: int, most: int = MAX_KNOTS) -> KnotGrid:
    """Knots at data values, about `spacing` rows apart."""
    inputs, rows = columns.shape
    ordered = np.sort(columns, axis=1)
    spacing = max(spacing, -(-rows // (most - 1)))
    knots = np.full((inputs, MAX_KNOTS), np.inf)
    counts = np.empty(inputs, np.int64)
    _choose_knots(ordered, spacing, knots, counts)
    spans = ordered[:, -1] - ordered[:, 0]
    spans[spans == 0] = 1
    bins, offsets = np.empty(columns.shape, np.uint8), ordered
    _locate(columns, knots, spans, bins, offsets)
    knots = knots[:, : counts.max()]
    return KnotGrid(knots, counts, spans, bins, offsets, (knots - knots[:, :1]) / spans[:, None])


@compiled
def _choose_knots(ordered: Floats, spacing: int, knots: Floats, counts: Integers) -> None:
    for column in range(len(ordered)):
        values, chosen, count = ordered[column], knots[column], 1
        chosen[0] = values[0]
        for row in range(spacing, len(values), spacing):
            if chosen[count - 1] < values[row] < values[-1]:
                chosen[count] = values[row]
                count += 1
        counts[column] = count


@compiled
def _locate(columns: Floats, knots: Floats, spans: Floats, bins: Bins, offsets: Floats) -> None:
    for column in range(len(columns)):
        for row in range(columns.shape[1]):
            value, index = columns[column, row], np.uint64(0)
            for halving in range(7):  # of MAX_KNOTS
                step = np.uint64(64 >> halving)
                index += step * np.uint64(knots[column, index + step] <= value)
            bins[column, row] = index
            offsets[column, row] = (value - knots[column, index]) / spans[column]
