"""How well predictions agree with measurements. A measure that is undefined is NaN."""

import math
from collections.abc import Mapping
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from plainfit.errors import TableError
from plainfit.expression import Floats

Scores = Mapping[str, float]

MEASURES = {
    "rows": "Rows scored",
    "r": "Correlation, r",
    "r2": "R² (Nash-Sutcliffe E)",
    "rmse": "RMSE",
    "mae": "Mean absolute error",
    "max_error": "Maximum error",
    "ratio_rows": "Rows with a ratio",
    "ratio_mean": "Mean of the ratio",
    "ratio_sd": "Standard deviation of the ratio",
    "p50": "P50 of the ratio",
    "p90": "P90 of the ratio",
    "within_20": "Within ±20 %, counted",
    "within_20_lognormal": "Within ±20 %, lognormal",
}
# A hair wider than 0.8 to 1.2, so that 0.08/0.1 counts whichever way its last bit falls.
WITHIN_20 = (0.799999999, 1.200000001)
# Values that differ by less than this share of their size differ only by rounding.
NO_SPREAD = 1e-12
DECIMALS = 9  # values that agree this far are tied, whichever program calculated them
# Below this held-out R², a model removes under 5 % of the error of guessing the mean.
USEFUL_R2 = 0.1


def ratios(measured: Floats, predicted: Floats, *, log: bool = False) -> Floats:
    """Predicted over measured, for the predicted rows that were measured above zero.

    With `log` both are log10, and are raised again: a ratio of logs would change with the unit.
    """
    if log:
        with np.errstate(over="ignore"):
            return np.power(10.0, (predicted - measured)[np.isfinite(predicted)])
    usable = (measured > 0) & np.isfinite(predicted)
    return predicted[usable] / measured[usable]


def score(measured: ArrayLike, predicted: ArrayLike, *, log: bool = False) -> dict[str, float]:
    """Every one of MEASURES, over the rows where both are numbers. `log` says they are log10."""
    y, p = np.asarray(measured, dtype=np.float64), np.asarray(predicted, dtype=np.float64)
    if y.ndim != 1 or y.shape != p.shape:
        raise TableError("Scoring needs one prediction for each measured value.")
    both = np.isfinite(y) & np.isfinite(p)
    y, p = y[both], p[both]
    ratio = ratios(y, p, log=log)
    scores = dict.fromkeys(MEASURES, math.nan) | {"rows": len(y), "ratio_rows": len(ratio)}
    with np.errstate(over="ignore", invalid="ignore"):
        scores |= _errors(y, p) if len(y) else {}
        scores |= _ratio_measures(ratio) if len(ratio) else {}
    return {key: float(v) if math.isfinite(v) else math.nan for key, v in scores.items()}


def model_factor(measured: Floats, predicted: Floats) -> dict[str, float]:
    """The mean and coefficient of variation of measured over predicted, for a positive target."""
    usable = (measured > 0) & (predicted > 0)
    if usable.sum() < 2 or measured.min() < 0:
        return {}
    with np.errstate(over="ignore", invalid="ignore"):
        factors = measured[usable] / predicted[usable]
        return {"mean": float(factors.mean()), "cov": float(factors.std(ddof=1) / factors.mean())}


def stored(scores: Scores) -> dict[str, float | None]:
    """Scores as a model's file holds them: JSON has no NaN."""
    return {key: value if math.isfinite(value) else None for key, value in scores.items()}


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > NO_SPREAD * np.abs(values).max())


def _errors(y: Floats, p: Floats) -> dict[str, float]:
    error = np.abs(p - y)
    scores = {"rmse": np.sqrt(np.mean(error**2)), "mae": error.mean(), "max_error": error.max()}
    if _varies(y):
        scores["r2"] = 1 - np.mean(error**2) / y.var()
        if _varies(p):
            scores["r"] = np.corrcoef(y, p)[0, 1]
    return scores


def _ratio_measures(ratio: Floats) -> dict[str, float]:
    low, high = WITHIN_20
    return {
        "ratio_mean": float(ratio.mean()),
        "ratio_sd": float(ratio.std(ddof=1)) if len(ratio) > 1 else math.nan,
        "p50": _percentile(ratio, 50),
        "p90": _percentile(ratio, 90),
        "within_20": float(np.mean((ratio >= low) & (ratio <= high))),
        "within_20_lognormal": _lognormal_share(ratio),
    }


def _percentile(ratio: Floats, percent: int) -> float:
    """Interpolated at P = i/(n + 1), the pile paper's Eq. 11, and never extrapolated."""
    if len(ratio) < 2 or percent * (len(ratio) + 1) > 100 * len(ratio):
        return math.nan
    return float(np.percentile(ratio, percent, method="weibull"))


def lognormal(ratio: Floats) -> tuple[NormalDist, float] | None:
    """The distribution of ln(ratio), and the share of the ratios that are positive and so in it."""
    logs = np.log(ratio[(ratio > 0) & np.isfinite(ratio)])
    if len(logs) < 2:
        return None
    spread = max(NO_SPREAD, float(logs.std(ddof=1)))
    return NormalDist(float(logs.mean()), spread), len(logs) / len(ratio)


def _lognormal_share(ratio: Floats) -> float:
    if not (fitted := lognormal(ratio)):
        return math.nan
    distribution, share = fitted
    low, high = (distribution.cdf(math.log(end)) for end in WITHIN_20)
    return share * (high - low)
