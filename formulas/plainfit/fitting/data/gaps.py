"""Which of the columns with gaps are worth the rows that they cost."""

import numpy as np

from plainfit.expression import Floats, Mask
from plainfit.fitting.compiling import one_thread
from plainfit.fitting.data.dataset import FEWEST_ROWS
from plainfit.fitting.data.smoother import Smoother, robust_sd, straightened

_FEW_GAPS, _SLIGHT_LOSS, _SLIGHT_IN_ALL = 2, 0.02, 0.15  # rows, then shares of the rows
_ROWS_PER_INPUT = 3
_LEAST_EVIDENCE = 3.0  # twice the gain in held-out log-likelihood


def worth_their_gaps(X: Floats, y: Floats) -> list[int]:
    """The nearly complete columns of X, then each other one that helps to predict its rows."""
    known = np.isfinite(X)
    whole = (~known).sum(axis=0) <= max(_FEW_GAPS, _SLIGHT_LOSS * len(y))
    if known[:, whole].all(axis=1).sum() < (1 - _SLIGHT_IN_ALL) * len(y):
        whole = known.all(axis=0)
    if len(y) < FEWEST_ROWS or whole.all():
        return list(range(X.shape[1]))
    kept, y = np.flatnonzero(whole).tolist(), straightened(y)
    with one_thread():
        while True:
            rows = np.asarray(known[:, kept].all(axis=1))
            before = _errors(X[:, kept], y, rows)
            fewest = max(FEWEST_ROWS, _ROWS_PER_INPUT * (len(kept) + 1))
            evidence = {
                column: _evidence(before[own], _errors(X[:, [*kept, column]], y, own)[own])
                for column in range(X.shape[1])
                if column not in kept and (own := rows & known[:, column]).sum() >= fewest
            }
            free = [column for column in evidence if known[rows, column].all()]
            best = max(evidence, key=evidence.__getitem__, default=None)
            if best is None or (kept and evidence[best] < _LEAST_EVIDENCE):
                return sorted([*kept, *free]) or list(range(X.shape[1]))
            kept.append(best)


def _errors(X: Floats, y: Floats, rows: Mask) -> Floats:
    errors = np.full(len(y), np.nan)
    smoother = Smoother.of(X[rows], y[rows])
    errors[rows] = y[rows] - smoother.robust(y[rows], np.zeros(rows.sum()), rounds=2)
    return errors


def _evidence(before: Floats, after: Floats) -> float:
    most = 3 * robust_sd(before)
    losses = [np.mean(np.clip(errors / most, -1, 1) ** 2) + 1e-12 for errors in (before, after)]
    return float(len(before) * np.log(losses[0] / losses[1]))
