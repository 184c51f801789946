"""The running sums from which every candidate hinge's gain is read.

For each parent, input and knot, `sums` holds what is left of the hinge after projection off the
basis so far: its squared norm and its products with the linear term and with the residual. A new
basis column takes its share out of these, so a step costs the same however many came before it.
"""

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.mars.knots import Bins
from plainfit.fitting.equations.mars.lanes import LANES, add_lanes

NORM, WITH_LINEAR, WITH_RESIDUAL, LEAST_NORM = range(4)
BLOCK = 256  # rows whose products stay in the fastest cache
# A column with less than this share of its squared norm left is a mix of the others.
INDEPENDENT = 1e-8


@compiled
def open_parent(
    parent: Floats,
    bins: Bins,
    offsets: Floats,
    places: Floats,
    counts: Integers,
    end_rows: int,
    sums: Floats,
) -> None:
    """Start a parent's sums, and rule out knots with under `end_rows` of its rows on a side."""
    support, held = np.empty(len(parent), np.uint64), 0
    for row in range(len(parent)):
        support[held] = row
        held += parent[row] != 0
    for column in range(len(bins)):
        moments = np.zeros((counts[column], 5))
        for position in range(held if counts[column] else 0):
            row = support[position]
            index, offset, square = bins[column, row], offsets[column, row], parent[row] ** 2
            moments[index, 0] += square
            moments[index, 1] += square * offset
            moments[index, 2] += square * offset * offset
            moments[index, 3] += 1
            moments[index, 4] += offset > 0
        mass = first = second = beyond = 0.0
        for knot in range(counts[column] - 1, -1, -1):
            gap = places[column, knot + 1] - places[column, knot] if mass else 0.0
            second += gap * (2 * first + gap * mass) + moments[knot, 2]
            first += gap * mass + moments[knot, 1]
            mass += moments[knot, 0]
            above = beyond + moments[knot, 4]
            beyond += moments[knot, 3]
            supported = above >= end_rows and held - beyond >= end_rows
            sums[column, NORM, knot] = second
            sums[column, WITH_LINEAR, knot] = second + places[column, knot] * first
            sums[column, WITH_RESIDUAL, knot] = 0.0
            usable = second > 0 and (supported or knot == 0)
            sums[column, LEAST_NORM, knot] = INDEPENDENT * second if usable else np.inf


@compiled
def fill_histograms(
    parents: Floats,
    basis: Floats,
    pairs: Integers,
    bins: Bins,
    offsets: Floats,
    products: Floats,
    histograms: Floats,
) -> None:
    """Sum parent times basis column, and that times the offset, by input and bin: a pair a lane."""
    inputs, rows = bins.shape
    groups = len(histograms) // LANES // inputs
    for index in range(len(histograms)):
        histograms[index] = 0.0
    for start in range(0, rows, BLOCK):
        stop = min(start + BLOCK, rows)
        for lane in range(len(pairs)):
            parent, vector = parents[pairs[lane, 0], start:stop], basis[pairs[lane, 1], start:stop]
            for row in range(stop - start):
                products[row * LANES + lane] = parent[row] * vector[row]
        for column in range(inputs):
            held, past = bins[column, start:stop], offsets[column, start:stop]
            for row in range(stop - start):
                group = column * groups + 2 * held[row]
                add_lanes(histograms, group, products, row, 1.0)
                add_lanes(histograms, group + 1, products, row, past[row])


@compiled
def project_out(
    pairs: Integers,
    histograms: Floats,
    places: Floats,
    counts: Integers,
    loadings: Floats,
    sums: Floats,
) -> None:
    """Take each pair's basis column out of its parent's sums. Column 0 is the target itself."""
    inputs, knots = places.shape
    products = histograms.reshape(inputs, knots, 2, LANES)
    for column in range(inputs):
        for knot in range(counts[column] - 2, -1, -1):
            group = 2 * (column * knots + knot)
            gap = places[column, knot + 1] - places[column, knot]
            add_lanes(histograms, group + 1, histograms, group + 3, 1.0)
            add_lanes(histograms, group + 1, histograms, group + 2, gap)
            add_lanes(histograms, group, histograms, group + 2, 1.0)
        for lane in range(len(pairs)):
            parent, vector = pairs[lane, 0], pairs[lane, 1]
            share, loading = (1.0, loadings[vector]) if vector else (0.0, -1.0)
            linear = products[column, 0, 1, lane]
            for knot in range(counts[column]):
                product = products[column, knot, 1, lane]
                sums[parent, column, NORM, knot] -= share * product * product
                sums[parent, column, WITH_LINEAR, knot] -= share * product * linear
                sums[parent, column, WITH_RESIDUAL, knot] -= loading * product


@compiled
def best_candidates(sums: Floats, counts: Integers, gains: Floats, where: Integers) -> None:
    """The greatest fall in the residual sum of squares by one new term, and by a pair."""
    gains[0] = gains[1] = 0.0
    for parent in range(len(sums)):
        for column in range(sums.shape[1]):
            own = sums[parent, column]
            fresh = own[NORM, 0] > own[LEAST_NORM, 0]
            inverse = 1 / own[NORM, 0] if fresh else 0.0
            slope = own[WITH_RESIDUAL, 0] * inverse
            for knot in range(counts[column]):
                gain, added = slope * own[WITH_RESIDUAL, 0], 0
                if knot:
                    norm = own[NORM, knot] - own[WITH_LINEAR, knot] ** 2 * inverse
                    if not norm > own[LEAST_NORM, knot]:
                        continue
                    gain += (own[WITH_RESIDUAL, knot] - own[WITH_LINEAR, knot] * slope) ** 2 / norm
                    added = 1 if fresh else 0
                # The margin gives a tie to the earlier input, whatever the rounding.
                if gain > gains[added] * (1 + 1e-7):
                    gains[added] = gain
                    where[added, 0], where[added, 1], where[added, 2] = parent, column, knot
