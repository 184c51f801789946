"""From the grown terms to an equation of each size that keeps the trends and rests on many rows."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress, product

import numpy as np
from scipy.optimize import nnls

from plainfit.expression import Floats, Node, Number, Symbol, add, hinge, multiply
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, column_symbol
from plainfit.fitting.equations.held_out import left_out, resting_terms, scatter_of
from plainfit.fitting.equations.mars.forward import Hinge, Term
from plainfit.fitting.equations.mars.pruning import EXACT, gcv, prune
from plainfit.fitting.front import Candidate
from plainfit.model import Step

_UNDONE, _FEW = 6.0, 10  # a term's variance over the target's, and its effective count of rows
_EVERY_SIZE, _GROWTH = 8, 1.25  # past so many terms, each row has this many times those of the last


class Pruned:
    """`terms` are those that `subsets` chooses from. The first is the constant."""

    def __init__(
        self, grown: Sequence[Term], rows: Rows, trends: Sequence[int], penalty: float
    ) -> None:
        self.rows, self.trends, self.penalty = rows, trends, penalty
        self.centre, self.spread = centre_and_spread(rows)
        self._spans, self._roots = np.ptp(rows.X, axis=0), np.sqrt(rows.weights)
        self._target = self._roots * (rows.y - self.centre) / (self.spread or 1)
        self.terms = self._with_trends(grown) if any(trends) else list(grown)
        while True:
            basis, self._triangle = np.linalg.qr(self._design(self.terms).T)
            self._basis, loadings = basis.T, self._target @ basis
            rss = float(np.sum((self._target - basis @ loadings) ** 2))
            self.subsets = prune(self._triangle, loadings, rss, len(rows.y), penalty)
            best = self.subsets.best
            # Among many terms, one that bends to a far row can hide behind others that undo it.
            early = (self._unsound(index) for index in (best, *range(1, min(best, _EVERY_SIZE))))
            if not (faults := self._against(best) or next((own for own in early if own), [])):
                break
            del self.terms[faults[-1]]

    def candidates(self) -> dict[int, Candidate]:
        """By their rows in `subsets`."""
        found, last, count = {}, 0, len(self.rows.y)
        for index, rss in enumerate(self.subsets.rss.tolist()):
            # The errors of rows left out allow for the weights, but not for the choice of knots.
            knots = gcv(1, index + 1, count, self.penalty) / gcv(1, index + 1, count, 0)
            is_best = index == self.subsets.best
            wanted = (index < _EVERY_SIZE or index >= _GROWTH * last) and knots < math.inf
            if (wanted or is_best) and not (self._against(index) or self._unsound(index)):
                basis = self._factorised(index)[1]
                errors = left_out(
                    basis, self._target - basis @ self._target @ basis, self.rows.groups
                )
                square = errors @ errors * knots if index and rss > 10 * EXACT else errors @ errors
                rmse, cost = self.spread * np.sqrt(np.array([rss, square + 100 * EXACT]) / count)
                scatter = scatter_of(errors, self.rows.groups)
                found[last := index] = Candidate(self._steps(index), rmse, cost, scatter)
        return found

    def _design(self, terms: Sequence[Term]) -> Floats:
        design = np.tile(self._roots, (len(terms), 1))
        for values, term in zip(design, terms, strict=True):
            for column, knot, side in term:
                distance = (self.rows.X[:, column] - knot) / self._spans[column]
                values *= np.maximum(side * distance, 0) if side else distance
        return design

    def _factorised(self, index: int) -> tuple[list[int], Floats, Floats]:
        """A subset's terms, and the QR factors of their weighted values."""
        kept = [0, *(np.flatnonzero(self.subsets.coefficients[index, 1:]) + 1).tolist()]
        turn, triangle = np.linalg.qr(self._triangle[:, kept])
        return kept, turn.T @ self._basis, triangle

    def _unsound(self, index: int) -> list[int]:
        """Those on one or two rows, and products on few that hold only where others undo them."""
        kept, basis, triangle = self._factorised(index)
        shares = self.subsets.coefficients[index] ** 2 * (self._triangle[1:] ** 2).sum(axis=0)
        noisy = self.subsets.rss[index] > 10 * EXACT
        undone = [at for at in kept if noisy and len(self.terms[at]) > 1 and shares[at] > _UNDONE]
        squares = self._design([self.terms[at] for at in undone]) ** 2
        undone = list(compress(undone, squares.sum(1) ** 2 < _FEW * (squares**2).sum(1)))
        return undone or [kept[at] for at in resting_terms(basis, triangle, self._target) if at]

    def _against(self, index: int) -> list[int]:
        """The terms of a subset whose weights break a trend."""
        signs = np.sign(self.subsets.coefficients[index])
        return [at for at, term in enumerate(self.terms) if -signs[at] in self._needed_signs(term)]

    def _needed_signs(self, term: Term) -> set[int]:
        return {self.trends[column] * (side or 1) for column, _, side in term} - {0}

    def _with_trends(self, grown: Sequence[Term]) -> list[Term]:
        """Of the terms, their factors and their mirror images, those that least squares can use.

        A product of hinges is never negative, so its weight's sign alone settles its trends.
        """
        lines = [(Hinge(c, float(x.min()), 0),) for c, x in enumerate(self.rows.X.T) if np.ptp(x)]
        parts = [*grown[1:], *((factor,) for term in grown for factor in term if factor.side)]
        options = dict.fromkeys([*lines, *(own for term in parts for own in self._mirrored(term))])
        signed = [
            (term, sign)
            for term in options
            for sign in (1, -1)
            if -sign not in self._needed_signs(term)
        ]
        if not signed:
            return [()]
        design = self._design([term for term, _ in signed]) * np.array([[s] for _, s in signed])
        design -= np.outer(design @ self._roots, self._roots) / len(self._roots)
        triangle = np.asarray(np.linalg.qr(np.vstack([design, self._target]).T, mode="r"))
        weights = nnls(triangle[:, :-1], triangle[:, -1], maxiter=100 * len(signed))[0]
        effects = weights * np.linalg.norm(design, axis=1)
        used = (-effects).argsort()[: min(np.sum(effects > 1e-7), len(grown) - 1)]
        return [(), *(signed[index][0] for index in np.sort(used))]

    def _mirrored(self, term: Term) -> Iterator[Term]:
        if not self._needed_signs(term) or not (len(term) > 1 or term[0].side):
            yield term
            return
        highs = self.rows.X.max(axis=0).tolist()
        sides = [
            (Hinge(c, knot, 1), Hinge(c, knot if side else highs[c], -1)) for c, knot, side in term
        ]
        yield from product(*sides)

    def _steps(self, index: int) -> tuple[Step, ...]:
        scaled, spans = self.subsets.coefficients[index] * self.spread, self._spans
        constant, steps, terms = self.centre + scaled[0], list[Step](), []
        for term, weight in zip(self.terms[1:], scaled[1:], strict=True):
            if not weight:
                continue
            coefficient = weight / math.prod(spans[factor.column] for factor in term)
            column, knot, side = term[0]
            # The constant absorbs a plain input's origin, unless that would cost it digits.
            if len(term) == 1 and side == 0 and abs(knot) < 1e4 * spans[column]:
                constant -= coefficient * knot
                term = (Hinge(column, 0.0, 0),)
            name = f"BF{len(steps) + 1}"
            steps.append(Step(name, multiply(*map(_factor_node, term)), _meaning(term)))
            terms.append(multiply(coefficient, Symbol(name)))
        return (*steps, Step(RESULT, add(constant, *terms), "Weighted sum of the basis functions"))


def centre_and_spread(rows: Rows) -> tuple[float, float]:
    """The target's mean, and the root of its sum of squares about that."""
    _, y, weights, _ = rows
    centre = float(y[0] + weights @ (y - y[0]) / len(y))
    return centre, math.sqrt(weights @ (y - centre) ** 2)


def _factor_node(factor: Hinge) -> Node:
    value, knot = column_symbol(factor.column), Number(factor.knot)
    if factor.side < 0:
        return hinge(knot - value if knot.value else -value)
    distance = value - knot if knot.value else value
    return hinge(distance) if factor.side else distance


def _meaning(term: Term) -> str:
    if len(term) > 1:
        return f"Interaction of {len(term)} inputs"
    side = term[0].side
    if not side:
        return "Linear term"
    return f"Hinge: acts only {'above' if side > 0 else 'below'} its knot"
