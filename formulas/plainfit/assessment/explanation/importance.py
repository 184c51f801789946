"""Which inputs matter: shuffling them, and every method's figures on one scale."""

from collections.abc import Mapping

import numpy as np

from plainfit.assessment.explanation.curves import Predictor
from plainfit.expression import Floats
from plainfit.measures import Target

PERMUTATION, SENSITIVITY = "Permutation", "Sensitivity"
MEANINGS = (
    "Each method is scaled so that its largest is 100; a minus sign means that the result falls "
    "as the input rises. Permutation is the rise in RMSE when an input is shuffled. Sensitivity is "
    "the swing of the result over an input's range, with the others at typical values."
)
_SHUFFLED_ROWS = 2000  # for each input: small tables are shuffled several times over


def permutation_importance(
    predict: Predictor, X: Floats, y: Floats, target: Target, *, seed: int = 0
) -> list[float]:
    """For each column, the rise in RMSE when it is shuffled; 0 where the error does not rise."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(y))[:_SHUFFLED_ROWS]
    repeats = min(20, _SHUFFLED_ROWS // len(rows))
    donors = np.concatenate([rng.permutation(rows) for _ in range(repeats)])
    measured = np.tile(y[rows], repeats)
    before = target.loss(measured, np.tile(predict(X[rows]), repeats))
    rises = []
    for index in range(X.shape[1]):
        shuffled = np.tile(X[rows], (repeats, 1))
        shuffled[:, index] = X[donors, index]
        after = target.loss(measured, predict(shuffled))
        defined = np.isfinite(before) & np.isfinite(after)
        old, new = (
            np.sqrt(loss[defined].sum() / max(1, defined.sum())) for loss in (before, after)
        )
        rises.append(float(new - old) if new > old * (1 + 1e-9) else 0.0)
    return rises


def scaled(importance: Mapping[str, float]) -> dict[str, float]:
    """With the largest magnitude at 100, and signs kept."""
    largest = max(map(abs, importance.values()), default=0.0) or 1.0
    return {symbol: 100 * (value / largest) for symbol, value in importance.items()}
