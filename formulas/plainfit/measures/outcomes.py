"""How well probabilities agree with outcomes of 1 (yes) and 0 (no). An undefined measure is NaN."""

import math

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.measures.scores import DECIMALS

OUTCOME_MEASURES = {
    "rows": "Rows scored",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "auc": "AUC",
    "accuracy": "Share classed correctly",
    "skill": "Share of log loss removed",
    "true_yes": "Yes, called yes",
    "missed_yes": "Yes, but called no (missed)",
    "false_yes": "No, but called yes",
    "true_no": "No, called no",
}
# Each count's outcome, and whether it was called yes.
CONFUSION = {"true_yes": (1, 1), "missed_yes": (1, 0), "false_yes": (0, 1), "true_no": (0, 0)}
THRESHOLD = 0.5  # from which a row is called yes
# The log loss keeps a probability this far from 0 and 1, or one sure mistake would be infinite.
SUREST = 0.001


def log_losses(measured: Floats, probability: Floats) -> Floats:
    """Each row's."""
    kept = np.clip(probability, SUREST, 1 - SUREST)
    return np.asarray(-measured * np.log(kept) - (1 - measured) * np.log(1 - kept))


def outcome_scores(measured: Floats, probability: Floats) -> dict[str, float]:
    """Every one of OUTCOME_MEASURES, over the rows where both are numbers."""
    both = np.isfinite(measured) & np.isfinite(probability)
    y, p = measured[both], probability[both]
    scores = dict.fromkeys(OUTCOME_MEASURES, math.nan) | {"rows": len(y)}
    rounded = p.round(DECIMALS)
    called = rounded >= THRESHOLD
    scores |= {key: np.sum((y == was) & (called == said)) for key, (was, said) in CONFUSION.items()}
    if len(y):
        scores["log_loss"] = log_losses(y, p).mean()
        scores |= {"brier": float(np.mean((p - y) ** 2)), "accuracy": float(np.mean(called == y))}
    if len(y) and np.ptp(y):
        noes, yeses = np.sort(rounded[y == 0]), rounded[y == 1]
        below = noes.searchsorted(yeses, "left") + noes.searchsorted(yeses, "right")
        scores["auc"] = below.mean() / (2 * len(noes))
        scores["skill"] = 1 - scores["log_loss"] / log_losses(y, np.full(len(y), y.mean())).mean()
    return {key: float(value) for key, value in scores.items()}


def calibration_bands(probability: Floats) -> tuple[Floats, Integers]:
    """The ends of even bands, few enough that most hold some rows, and each row's band."""
    edges = np.linspace(0, 1, 6 if len(probability) < 500 else 11).round(1)
    return edges, np.digitize(probability.round(DECIMALS), edges[1:-1])


def calibration(measured: Floats, probability: Floats) -> tuple[Floats, Floats]:
    """For each band that holds rows: their mean probability, and the share that were yes."""
    bands = calibration_bands(probability)[1]
    held = [bands == band for band in np.unique(bands)]
    said, seen = (np.array([v[rows].mean() for rows in held]) for v in (probability, measured))
    return said, seen
