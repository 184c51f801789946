"""Friedman's forward pass: add the hinge pair or linear term that helps most, again and again."""

from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.mars import candidates
from plainfit.fitting.equations.mars.knots import KnotGrid
from plainfit.fitting.equations.mars.lanes import LANES, aligned
from plainfit.fitting.equations.mars.pruning import EXACT, gcv
from plainfit.progress import report

_REPORTED_CELLS = 500_000


class Hinge(NamedTuple):
    """max(0, x - knot) for side 1, max(0, knot - x) for -1, and x - knot for 0."""

    column: int
    knot: float
    side: int


Term = tuple[Hinge, ...]


class ForwardPass:
    """Grows `terms` from the constant, for a target whose weighted sum of squares is 1.

    With each factor divided by its input's span, the weighted terms are Q @ `triangle` for an
    orthonormal Q, and `loadings` is the target in that basis.
    """

    def __init__(
        self,
        columns: Floats,
        target: Floats,
        weights: Floats,
        grid: KnotGrid,
        *,
        max_terms: int,
        max_degree: int,
        end_rows: int,
    ) -> None:
        self.columns, self.grid = columns, grid
        self.max_terms, self.max_degree, self.end_rows = max_terms, max_degree, end_rows
        inputs, rows = columns.shape
        most_parents = max_terms if max_degree > 1 else 1
        self.terms: list[Term] = []
        self.rss = 1.0
        self._triangle = np.zeros((max_terms + 1, max_terms + 1))
        self._loadings = np.zeros(max_terms + 1)
        self._basis = np.empty((max_terms + 1, rows))  # the target, then Q
        self._parent_terms: list[Term] = []
        self._parents = np.empty((most_parents, rows))
        self._sums = np.zeros((most_parents, inputs, 4, grid.places.shape[1]))
        self._products = aligned(candidates.BLOCK)
        self._histograms = aligned(2 * grid.places.size)
        self._seen = (0, 0)  # the parents and basis columns that the sums allow for
        roots = np.sqrt(weights)
        self._basis[0] = roots * target
        self._add((), roots)

    @property
    def triangle(self) -> Floats:
        end = len(self.terms) + 1
        return self._triangle[1:end, 1:end].copy()

    @property
    def loadings(self) -> Floats:
        return self._loadings[1 : len(self.terms) + 1]

    def run(self, *, penalty: float, min_gain: float) -> None:
        rows = self.columns.shape[1]
        gains, where = np.zeros(2), np.zeros((2, 3), np.int64)
        while (size := len(self.terms)) < self.max_terms and self.rss > EXACT:
            if self.columns.size >= _REPORTED_CELLS:
                report("Adding terms", size, self.max_terms)
            self._update_sums()
            sums = self._sums[: len(self._parent_terms)]
            candidates.best_candidates(sums, self.grid.counts, gains, where)
            single, pair = gains.tolist()
            one, two = (max(self.rss - gain, EXACT) for gain in (single, pair))
            better = gcv(two, size + 2, rows, penalty) < gcv(one, size + 1, rows, penalty)
            needed = single <= min_gain or two <= EXACT < one
            paired = size + 2 <= self.max_terms and (better or needed)
            if (pair if paired else single) <= max(min_gain, EXACT):
                break
            parent, column, index = where[int(paired)].tolist()
            self._add_candidate(parent, column, index, paired)

    def _add_candidate(self, parent: int, column: int, index: int, paired: bool) -> None:
        knot, size = float(self.grid.knots[column, index]), len(self.terms)
        distance = self._parents[parent] * (self.columns[column] - knot)
        distance /= self.grid.spans[column]
        term = self._parent_terms[parent]
        if index == 0:
            self._add((*term, Hinge(column, knot, 0)), distance)
        else:
            # Alone, either side spans the same space. The shorter leaves the rest of the fit be.
            sides = (1, -1) if paired else (1 if 2 * index >= self.grid.counts[column] else -1,)
            for side in sides:
                self._add((*term, Hinge(column, knot, side)), np.maximum(side * distance, 0))
        if len(self.terms) == size:  # rounding made it look new
            self._sums[parent, column, candidates.LEAST_NORM, index] = np.inf

    def _add(self, term: Term, values: Floats) -> None:
        position = len(self.terms) + 1
        if not _orthonormalise(values, self._basis, position, self._triangle, self._loadings):
            return
        self.terms.append(term)
        self.rss -= float(self._loadings[position]) ** 2
        if len(term) < self.max_degree:
            self._parents[len(self._parent_terms)] = values
            self._parent_terms.append(term)

    def _update_sums(self) -> None:
        grid, (old_parents, old_vectors) = self.grid, self._seen
        parents, vectors = self._seen = len(self._parent_terms), len(self.terms) + 1
        for parent in range(old_parents, parents):
            term, sums = self._parent_terms[parent], self._sums[parent]
            # A product is freer to chase a corner of the data, so it needs more rows.
            end_rows = self.end_rows * (2 if term else 1)
            candidates.open_parent(
                self._parents[parent], grid.bins, grid.offsets, grid.places, grid.counts,
                end_rows, sums,
            )  # fmt: skip
            for factor in term:
                sums[factor.column, candidates.LEAST_NORM] = np.inf
        pending = np.ones((parents, vectors), np.bool_)
        pending[:old_parents, :old_vectors] = False
        pairs = np.ascontiguousarray(np.argwhere(pending))
        for start in range(0, len(pairs), LANES):
            some = pairs[start : start + LANES]
            candidates.fill_histograms(
                self._parents, self._basis, some, grid.bins, grid.offsets,
                self._products, self._histograms,
            )  # fmt: skip
            candidates.project_out(
                some, self._histograms, grid.places, grid.counts, self._loadings, self._sums
            )


@compiled
def _orthonormalise(
    values: Floats, basis: Floats, position: int, triangle: Floats, loadings: Floats
) -> bool:
    """Make `values` column `position` of the basis, unless the others already span it."""
    new, rows, whole = basis[position], len(values), 0.0
    for row in range(rows):
        new[row] = values[row]
        whole += values[row] ** 2
    left = loading = 0.0
    for sweep in range(2):
        for other in range(1, position):
            vector, product = basis[other], 0.0
            for row in range(rows):
                product += vector[row] * new[row]
            for row in range(rows):
                new[row] -= product * vector[row]
            triangle[other, position] = sweep * triangle[other, position] + product
        left = loading = 0.0
        for row in range(rows):
            left += new[row] ** 2
            loading += new[row] * basis[0, row]
        if left > 1e-3 * whole:  # little cancelled, so one sweep was accurate
            break
    if not left > candidates.INDEPENDENT * whole:
        return False
    norm = np.sqrt(left)
    for row in range(rows):
        new[row] /= norm
    triangle[position, position], loadings[position] = norm, loading / norm
    return True
