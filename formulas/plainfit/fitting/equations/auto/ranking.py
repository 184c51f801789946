"""Which addition gains most, and which removal loses least, for each character.

Both allow for the rest of the equation adapting, to first order.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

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
_A_CONSTANT = 20  # characters, with what it multiplies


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
            fits = (places != places[batch, None]).all(axis=0) & (
                lengths <= room - lengths[batch].sum()
            )
            fits &= (worth > 0) & (unexplained * agreement > 0)
            gains = fits * unexplained**2 / np.maximum(left.diagonal(), fit.ridge) / prices
            if gains.max() < 0.4 * worth[first]:
                break
            batch.append(int(gains.argmax()))
        yield [moves[index] for index in batch]
        worth[gram[first] ** 2 > 0.7 * gram[first, first] * gram.diagonal()] = 0
        worth[batch] = 0


class _Removal(NamedTuple):
    held: range  # among the slopes; the first is zeroed
    place: int
    position: int  # of the factor, or 0 for the whole term
    feature: int
    saving: int  # characters


def _removals(terms: Terms, rules: Rules) -> Iterator[_Removal]:
    index = 1
    for place, term in enumerate(terms[1:], 1):
        count = sum(len(factor.slopes) for factor in term)
        yield _Removal(range(index, index + count), place, 0, ONE, rules.term_length(term))
        for position, (shape, slopes) in enumerate(term):
            spare = len(slopes) > 2 or (shape == Shape.GROWTH and len(slopes) + len(term) > 3)
            for feature in slopes:
                if spare and feature != ONE:
                    yield _Removal(
                        range(index, index + 1), place, position, feature, rules.lengths[feature]
                    )
                elif feature in rules.two_valued and len(term) > 2:
                    # The offset is held too, or the factor would seem to shrink at no cost.
                    saving = rules.factor_length(term[position])
                    yield _Removal(range(index, index + 2), place, position, feature, saving)
                index += 1


def _without(term: Term, position: int, feature: int) -> Term:
    """A factor that loses its last input joins the weight."""
    shape, slopes = term[position]
    slopes = {f: slope for f, slope in slopes.items() if f != feature}
    if slopes.keys() - {ONE}:
        return (*term[:position], Factor(shape, slopes), *term[position + 1 :])
    value = float(shaped(shape, np.array(slopes.get(ONE, 0.0))))
    return (weight(term[0].slopes[ONE] * value), *term[1:position], *term[position + 1 :])


def without_weakest(fit: Linearised, rules: Rules, price: float) -> list[Terms]:
    """The equation less its weakest term or slope, and a few more that are not worth their `price`.

    It is given with the rest moved to make up for them, and unmoved.
    """
    vector, inverse = SlopeVector(fit.terms), np.linalg.inv(_damped(fit, _REMOVAL_DAMPING))

    def surgery(removals: Sequence[_Removal]) -> tuple[float, Floats]:
        """Hassibi and Stork's optimal brain surgeon: the error added, and the change in slopes."""
        held = [index for one in removals for index in one.held]
        changes = np.array([vector.slopes[i] * (i == o.held[0]) for o in removals for i in o.held])
        columns = inverse[:, held]
        push = lapack.dgesv(columns[held], changes)[2]
        return float(changes @ push), -columns @ push

    def weakness(one: _Removal) -> float:
        own = inverse[one.held[0] : one.held.stop, one.held[0] : one.held.stop]
        stiffness = lapack.dgesv(own, first[: len(own)])[2][0] if len(own) > 1 else 1 / own[0, 0]
        return float(vector.slopes[one.held[0]] ** 2 * stiffness / (one.saving + OVERHEAD))

    first = np.eye(1, len(inverse))[0]
    if not (ranked := sorted(_removals(fit.terms, rules), key=weakness)):
        return []
    chosen, (cost, shift) = ranked[:1], surgery(ranked[:1])
    for one in ranked[1 : 1 + len(inverse) // _SLOPES_A_MOVE]:
        if all(one.place != other.place for other in chosen):
            more, further = surgery([*chosen, one])
            if more - cost < price * one.saving / _A_CONSTANT:
                chosen, cost, shift = [*chosen, one], more, further
    shorter = []
    for terms in (vector.with_slopes(vector.slopes + shift), fit.terms):
        for _, place, position, feature, _ in sorted(chosen, key=lambda one: -one.place):
            kept = [_without(terms[place], position, feature)] if position else []
            terms = (*terms[:place], *kept, *terms[place + 1 :])
        shorter.append(terms)
    return [terms for terms in shorter if all(map(rules.allows, terms))]
