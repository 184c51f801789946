"""How an equation would fare on rows that it has not seen, from one fit to them all."""

import numpy as np
from scipy.linalg import solve_triangular

from plainfit.expression import Floats, Integers
from plainfit.fitting.data.rows import rows_by_group

_RIDGE = 1e-3  # keeps the error finite where a group alone decides a constant
_FEWEST_ROWS = 8  # with fewer, every term rests on one or two
_MOSTLY, _WHOLLY, _SHIFT = 0.5, 0.9, 0.5


def left_out(basis: Floats, residuals: Floats, groups: Integers | None) -> Floats:
    """Each weighted residual, were the constants fitted without its group, or else its row.

    `basis` has orthonormal rows that span the weighted derivatives by the constants.
    """
    errors: Floats = residuals / np.maximum(1 - (basis**2).sum(axis=0), _RIDGE)
    if groups is None:
        return errors
    identity = (1 + _RIDGE) * np.eye(len(basis))
    for own in rows_by_group(groups):
        if 1 < len(own) < len(groups):
            part = basis[:, own]
            shift = np.linalg.solve(identity - part @ part.T, part @ residuals[own])
            errors[own] = residuals[own] + shift @ part
    return errors


def scatter_of(errors: Floats, groups: Integers | None) -> Floats:
    """For a Candidate, from its weighted held-out errors."""
    squares = (errors / (abs(errors).max() or 1)) ** 2
    shares: Floats = squares / (squares.sum() or 1) - 1 / len(errors)
    return shares if groups is None else np.bincount(groups, shares).astype(float)


def resting_terms(basis: Floats, triangle: Floats, target: Floats) -> list[int]:
    """The terms that rest on one or two rows, where basis.T @ triangle are the weighted terms.

    Two rows carry most of what sets such a term's weight, and without them it is unknown or
    quite another.
    """
    if len(target) < _FEWEST_ROWS:
        return []
    inverse = solve_triangular(triangle, basis, check_finite=False)
    weights, residuals = inverse @ target, target - (basis @ target) @ basis
    resting = []
    for term, own in enumerate(inverse):
        pulls = (own / abs(own).max()) ** 2
        few = pulls.argpartition(-2)[-2:]
        share, leverage = pulls[few].sum() / pulls.sum(), (basis[:, few] ** 2).sum(axis=0).max()
        if share > max(_MOSTLY, 6 / len(target)) or leverage > _WHOLLY:
            spare = (1 + 1e-12) * np.eye(2) - basis[:, few].T @ basis[:, few]
            shift = own[few] @ np.linalg.solve(spare, residuals[few])
            is_exact = residuals @ residuals < 1e-12 * (target @ target)
            if share > (1 - 1e-9 if is_exact else _WHOLLY) or abs(shift) > _SHIFT * abs(
                weights[term]
            ):
                resting.append(term)
    return resting
