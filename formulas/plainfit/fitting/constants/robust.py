"""A fit that a few gross errors hardly move: Tukey's biweight, from a trimmed start."""

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.constants.fit import LeastSquares, Solution
from plainfit.fitting.data.rows import Rows

_MAD_OF_NORMAL = 0.6745
_BIWEIGHT = 4.685  # 95 % as efficient as least squares on normal errors
_HALVINGS = 3


@np.errstate(all="ignore")
def robust_fit(
    equation: LeastSquares, rows: Rows, near: Floats | None = None, seed: int = 0
) -> Solution | None:
    """`near` are the minima of a robust fit to some like rows, which spare the search."""
    program, unknowns = equation.problem(rows).program, len(equation.unknowns)

    def errors(values: Floats) -> Floats:
        sizes = np.abs(program.run(values[None])[0][0] - rows.y) * np.sqrt(rows.weights)
        return np.where(np.isfinite(sizes), sizes, np.inf)

    def scale(values: Floats) -> float:
        # The least errors say nothing of the scatter: the constants can make them zero.
        middle = np.median(np.sort(errors(values))[unknowns - 1 :])
        return float(max(middle / _MAD_OF_NORMAL, 1e-12 * np.abs(rows.y).max()))

    def trimmed(fit: Solution | None) -> Solution | None:
        """Fitted again to the three quarters of the rows that it suits best."""
        for _ in range(3):
            if fit:
                kept = errors(fit.values).argsort()[: (3 * len(rows.y) + unknowns + 3) // 4]
                fit = equation.refit(rows.take(np.sort(kept)), fit.values[None], seed)
        return fit

    if near is None:  # a plain fit alone is no start, since a curve can bend to meet one error
        fits = [trimmed(equation.fit(part, seed)) for part in _parts(rows, unknowns, seed)]
        near = np.array([fit.values for fit in fits if fit])
    if not (starts := [start for start in near if np.isfinite(errors(start)).all()]):
        return None
    values = min(starts, key=scale)
    for _ in range(50):
        before, spread = errors(values), scale(values)
        trust = np.maximum(0, 1 - (before / spread / _BIWEIGHT) ** 2) ** 2
        found = equation.refit(rows._replace(weights=rows.weights * trust), values[None], seed)
        if not found or np.abs(errors(values := found.values) - before).max() < 1e-3 * spread:
            break
    return found


def _parts(rows: Rows, unknowns: int, seed: int) -> list[Rows]:
    """All the rows, and some pairs of halves, of which one lacks any given row."""
    rng, count = np.random.default_rng(seed), len(rows.y)
    size = min(count, max(count // 2, unknowns + 2))
    orders = [rng.permutation(count) for _ in range(_HALVINGS)]
    return [rows, *(rows.take(np.sort(half)) for o in orders for half in (o[:size], o[-size:]))]
