"""How well some rows settle the constants: standard errors, intervals and correlations."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from plainfit.expression import Floats, Integers, Mask
from plainfit.fitting.constants.descent import column_sizes
from plainfit.fitting.constants.fit import Solution
from plainfit.fitting.data.rows import rows_by_group

CONFIDENCE = 95
# Slopes that cancel to this share are taken to cancel exactly: an error would have no right digit.
_SINGULAR = 1e-11


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """`covariance` is NaN for a constant that is `held` at a bound, `idle` or `tangled`."""

    covariance: Floats
    freedom: int  # degrees of freedom
    held: Mask
    idle: Mask  # a small change in it changes no result
    tangled: Mask  # a change in it can be made up for by changing others
    leverages: Floats  # of the rows
    unsettled: Floats  # each column is a change in the constants that these rows cannot see

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    @property
    def margins(self) -> Floats:
        """Half the width of each confidence interval."""
        return self.standard_errors * float(stdtrit(self.freedom, 0.5 + CONFIDENCE / 200))

    @property
    def correlations(self) -> Floats:
        errors = self.standard_errors
        with np.errstate(invalid="ignore"):
            return np.clip(self.covariance / errors / errors[:, None], -1, 1)


@np.errstate(all="ignore")
def uncertainty(
    found: Solution, weights: Floats, groups: Integers | None = None, variance: float | None = None
) -> Uncertainty:
    """The textbook's s² (JᵀJ)⁻¹, or the jackknife over `groups` where that is larger.

    `weights` are the rows' own. Any others in `found` are a robust fit's. `variance` is s²,
    where that is known.
    """
    problem, values = found.problem, found.values
    held = (values <= problem.low) | (values >= problem.high)
    predicted, slopes = problem.program.run(values[None], range(len(values)))
    slopes = problem.loss.linearised(predicted, slopes)[0][0]
    residuals = found.residuals * np.sqrt(problem.loss.weights)
    idle = ~held & ~slopes.any(axis=1)
    slopes[held] = 0
    sizes = column_sizes(slopes)
    left, singular, right = np.linalg.svd(slopes / sizes[:, None], full_matrices=False)
    seen = singular > _SINGULAR
    blind = np.linalg.qr(left[:, seen], mode="complete")[0][:, seen.sum() :] * ~held[:, None]
    tangled = ~idle & (np.linalg.norm(blind, axis=1) > 1e-6)
    root, basis = left[:, seen] / singular[seen] / sizes[:, None], right[seen].T
    freedom = max(1, len(residuals) - int(seen.sum()) - int(idle.sum()))
    trust = problem.loss.weights / weights
    covariance = root @ root.T * (variance or _variance(residuals, trust, freedom))
    if groups is not None and (count := len(np.unique(groups))) > 1:
        moves = _moves(basis, residuals, groups) @ root.T
        grouped = moves.T @ moves * (count - 1) / count
        shortfall = np.maximum(0, covariance.diagonal() - grouped.diagonal())
        covariance, freedom = grouped + np.diag(shortfall), min(freedom, count - 1)
    leverages, unsettled = (basis**2).sum(axis=1), blind / sizes[:, None]
    unknown = held | idle | tangled
    covariance[unknown] = covariance[:, unknown] = np.nan
    return Uncertainty(covariance, freedom, held, idle, tangled, leverages, unsettled)


def _variance(residuals: Floats, trust: Floats, freedom: int) -> float:
    """s², as Huber (1981, section 7.6) gives it for Tukey's weights, which are 1 unless robust."""
    steepness = np.mean(5 * trust - 4 * np.sqrt(trust))
    return float(residuals**2 @ trust / freedom * trust.mean() / steepness**2)


def _moves(basis: Floats, residuals: Floats, groups: Integers) -> Floats:
    """To first order, how the fit moves along `basis` as each group is left out (CR3)."""
    moves = []
    for rows in rows_by_group(groups):
        own = basis[rows]
        rest, directions = np.linalg.eigh(np.eye(basis.shape[1]) - own.T @ own)
        # What one group alone settles has no other estimate to be set against.
        along = np.where(rest > 1e-9, residuals[rows] @ own @ directions / rest, 0)
        moves.append(directions @ along)
    return np.array(moves)
