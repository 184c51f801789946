"""Which addition gains most, and which removal loses least, for each character.

Both allow for the rest of the equation adapting, to first order.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import lapack, solve_triangular

from plainfit.expression import Floats
from plainfit.fitting.equations.auto.features import ONE
from plainfit.fitting.equations.auto.moves import Move
from plainfit.fitting.equations.auto.refining import Linearised, SlopeVector
from plainfit.fitting.equations.auto.terms import (
    OVERHEAD,
    Factor,
    Rules,
    Shape,
    Term,
    Terms,
    shaped,
    weight,
)

_LARGEST_BATCH, _SLOPES_A_MOVE = 5, 10
_REMOVAL_DAMPING = 2e-4


def _damped(fit: Linearised, damping: float) -> Floats:
    return fit.curvature + damping * np.diag(fit.curvature.diagonal())


def best_batches(
    fit: Linearised, moves: Sequence[Move], room: int, damping: float
) -> Iterator[list[Move]]:
    """Sets of moves to try, best first. No two sets start with nearly the same move."""
    columns = np.array([move.column for move in moves], np.float32)
    root = lapack.dpotrf(_damped(fit, damping), lower=1)[0]
    shared = solve_triangular(root, fit.jacobian @ columns.T, lower=True, check_finite=False)
    gram = (columns @ columns.T).astype(np.float64)
    gram += np.diag(damping * gram.diagonal() + fit.ridge) - shared.T @ shared
    places, lengths = np.array([(move.place, move.length) for move in moves]).T
    # A new term is favoured because its inner constants, still unmoved, will gain more.
    prices = (lengths + OVERHEAD) * np.where(places < len(fit.terms), 1.5, 1)
    agreement = columns @ fit.residual
    worth = (lengths <= room) * agreement**2 / gram.diagonal() / prices
    most = min(_LARGEST_BATCH, 1 + len(fit.jacobian) // _SLOPES_A_MOVE)
    while worth[first := int(worth.argmax())] > 0:
        batch, left, unexplained = [first], gram, agreement
        while len(batch) < most:
            share = left[batch[-1]] / left[batch[-1], batch[-1]]
            unexplained = unexplained - share * unexplained[batch[-1]]
            left = left - np.outer(share, left[batch[-1]])
            fits = ~np.isin(places, places[batch]) & (lengths <= room - lengths[batch].sum())
            fits &= (worth > 0) & (unexplained * agreement > 0)
            gains = fits * unexplained**2 / np.maximum(left.diagonal(), fit.ridge) / prices
            if gains.max() < 0.4 * worth[first]:
                break
            batch.append(int(gains.argmax()))
        yield [moves[index] for index in batch]
        worth[gram[first] ** 2 > 0.7 * gram[first, first] * gram.diagonal()] = 0
        worth[batch] = 0


def _removals(terms: Terms, rules: Rules) -> Iterator[tuple[slice, int, int, int, int]]:
    """The slopes held, of which the first is zeroed; its term, factor and feature; the saving."""
    index = 1
    for place, term in enumerate(terms[1:], 1):
        count = sum(len(factor.slopes) for factor in term)
        yield slice(index, index + count), place, 0, ONE, rules.term_length(term)
        for position, (shape, slopes) in enumerate(term):
            spare = len(slopes) > 2 or (shape == Shape.GROWTH and len(slopes) + len(term) > 3)
            for feature in slopes:
                if spare and feature != ONE:
                    yield slice(index, index + 1), place, position, feature, rules.lengths[feature]
                elif feature in rules.two_valued and len(term) > 2:
                    # The offset is held too, or the factor would seem to shrink at no cost.
                    saving = rules.factor_length(term[position])
                    yield slice(index, index + 2), place, position, feature, saving
                index += 1


def _without(term: Term, position: int, feature: int) -> Term:
    """A factor that loses its last input joins the weight."""
    shape, slopes = term[position]
    slopes = {f: slope for f, slope in slopes.items() if f != feature}
    if slopes.keys() - {ONE}:
        return (*term[:position], Factor(shape, slopes), *term[position + 1 :])
    value = float(shaped(shape, np.array(slopes.get(ONE, 0.0))))
    return (weight(term[0].slopes[ONE] * value), *term[1:position], *term[position + 1 :])


def without_weakest(fit: Linearised, rules: Rules) -> list[Terms]:
    """The equation less one term or slope, with the rest moved to make up for it, and unmoved."""
    vector, inverse = SlopeVector(fit.terms), np.linalg.inv(_damped(fit, _REMOVAL_DAMPING))
    options, first = [], np.eye(len(inverse))[0]
    for held, *where, saving in _removals(fit.terms, rules):
        # Hassibi and Stork's optimal brain surgeon
        slope, own = vector.slopes[held.start], inverse[held, held]
        stiffness = lapack.dgesv(own, first[: len(own)])[2]
        options.append(
            (slope**2 * stiffness[0] / (saving + OVERHEAD), where, held, slope * stiffness)
        )
    if not options:
        return []
    _, (place, position, feature), held, push = min(options, key=lambda option: option[0])
    shorter = []
    for terms in (vector.with_slopes(vector.slopes - inverse[:, held] @ push), fit.terms):
        kept = [_without(terms[place], position, feature)] if position else []
        shorter.append((*terms[:place], *kept, *terms[place + 1 :]))
    return [terms for terms in shorter if all(map(rules.allows, terms))]
