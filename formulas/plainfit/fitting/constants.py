"""Constants in the fewest digits that leave every prediction within a tolerance."""

import numpy as np

from plainfit.expression import Floats, evaluate, format_number, symbols_in
from plainfit.expression.nodes import SIGNIFICANT_DIGITS
from plainfit.fitting.equation import RESULT
from plainfit.fitting.equations.auto.drafting import Draft, constant_symbol
from plainfit.fitting.equations.auto.features import columns_of

# Limits how far the other constants move to make up for one, so that they stay in a linear range.
_STIFFNESS = 1e-3
_FEW = 10


def to_digits(value: float, digits: int) -> float:
    """No digits at all is 0. The sign never changes otherwise."""
    return float(format_number(value, digits)) if digits else 0.0


class _Trial:
    """A draft's predictions as its constants change, recomputing only the steps that they reach."""

    def __init__(self, draft: Draft, X: Floats) -> None:
        self._steps = [(step, set(symbols_in(step.expression))) for step in draft.steps]
        self._values = columns_of(X)
        self.keep(self.changed(dict(enumerate(draft.constants))))

    def changed(self, constants: dict[int, float]) -> dict[str, Floats]:
        new = {constant_symbol(index).name: np.array(c) for index, c in constants.items()}
        for step, reads in self._steps:
            if not reads.isdisjoint(new):
                new[step.name] = evaluate(step.expression, self._values | new)
        return new

    def keep(self, new: dict[str, Floats]) -> None:
        self._values |= new

    @property
    def predictions(self) -> Floats:
        return self._values[RESULT]


def rounded(draft: Draft, X: Floats, tolerance: float) -> Floats | None:
    """The draft's constants, rounded. None if it is undefined at any of the points X."""
    exact, trial = np.array(draft.constants), _Trial(draft, X)
    wanted, nudges = trial.predictions, 1e-7 * exact
    moved = [trial.changed({i: c})[RESULT] for i, c in enumerate(exact + nudges)]
    # The change in each prediction, in tolerances, for a constant's relative change
    effects = (np.array(moved) - wanted) * (1e7 / tolerance)
    if not np.isfinite(effects).all():
        return None
    constants = exact.copy()
    # A few constants may first move freely, which turns a*(b - 2) + 2*a into a*b.
    free = [(0.3, 1e-13)] if len(exact) <= _FEW else []
    for allowance, stiffness in (*free, *((0.3 / 3**n, _STIFFNESS) for n in range(12))):
        attempt = _compensated(exact, effects, allowance / np.sqrt(len(exact)), stiffness)
        new = trial.changed(dict(enumerate(attempt)))
        if np.abs(new[RESULT] - wanted).max() <= tolerance:
            trial.keep(new)
            constants = attempt
            break
    return _shortened(draft, trial, constants, wanted, tolerance)


def _shortened(
    draft: Draft, trial: _Trial, constants: Floats, wanted: Floats, tolerance: float
) -> Floats:
    """Drop one digit at a time, until no constant can spare another."""
    while True:
        before, constants = constants, draft.merged(constants)
        trial.keep(trial.changed({i: c for i, c in enumerate(constants) if c != before[i]}))
        for index in np.flatnonzero(constants).tolist():
            value = constants[index]
            digits = next(n for n in range(1, 18) if n == 17 or to_digits(value, n) == value)
            shorter = to_digits(value, digits - 1)
            new = trial.changed({index: shorter})
            if np.abs(new[RESULT] - wanted).max() <= tolerance:
                trial.keep(new)
                constants[index] = shorter
        if (before == constants).all():
            return constants


def _compensated(exact: Floats, effects: Floats, allowance: float, stiffness: float) -> Floats:
    """Round one constant after another, moving those still to come to make up for it (Babai)."""
    gram = effects @ effects.T / effects.shape[1]
    order = gram.diagonal().argsort()  # the most telling last, as they can make up for most
    gram = gram[np.ix_(order, order)]
    gram += np.diag(stiffness * gram.diagonal() + (allowance / 2) ** 2)
    sizes = np.sqrt(gram.diagonal())
    upper = np.linalg.cholesky((gram / np.outer(sizes, sizes))[::-1, ::-1])[::-1, ::-1]
    root = np.linalg.inv(upper).T / sizes[:, None]  # the Cholesky factor of the inverse
    start = exact[order]
    values = start.copy()
    for index in np.flatnonzero(start):
        slack = allowance * root[index, index] * abs(start[index])
        value = values[index] if values[index] * start[index] > 0 else 0.0
        options = (to_digits(value, digits) for digits in range(SIGNIFICANT_DIGITS))
        short = next((option for option in options if abs(option - value) <= slack), value)
        change = (short - values[index]) / start[index]
        values += start * root[:, index] * (change / root[index, index])
        values[index] = short
    return np.asarray(values[order.argsort()])
