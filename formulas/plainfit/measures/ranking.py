"""Which model is best: the pile paper's rank index and OBJ, and whether the data can tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plainfit.expression import Floats, Integers
from plainfit.measures.scores import DECIMALS, Scores

# R1 to R4. The ideal of each measure is 1, except that of the standard deviation, which is 0.
CRITERIA = {
    "R1": ("r", "r2"),
    "R2": ("ratio_mean", "ratio_sd"),
    "R3": ("p50", "p90"),
    "R4": ("within_20", "within_20_lognormal"),
}
RANK_INDEX = (
    "The rank index is R1 (r and R²) + R2 (mean and standard deviation of predicted/measured) + "
    "R3 (P50 and P90) + R4 (share within ±20 %). Lower is better."
)
OUTCOME_RULE = "Probabilities are ranked by their log loss. Lower is better."
RULE = (
    "Each measure is ranked by its distance from the ideal (0 for the standard deviation, "
    "otherwise 1), with an undefined one last. Each of R1 to R4 ranks the sum of its two "
    "measures' ranks. Ties share the better rank, and RMSE settles a tie in the rank index."
)
OBJ_RULE = (
    "OBJ = (n_train − n_test)/n × (RMSE + mean error)_train / r²_train + 2 n_test/n × "
    "(RMSE + mean error)_test / r²_test. The pile paper does not print OBJ, and this form is not "
    "checked against its source."
)
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Ranks:
    parts: tuple[int, ...]  # R1 to R4

    @property
    def index(self) -> int:
        return sum(self.parts)


def ideal(measure: str) -> int:
    return 0 if measure == "ratio_sd" else 1


def _ranks(values: Sequence[float]) -> list[int]:
    return [1 + sum(other < value for other in values) for value in values]


def _distance(scores: Scores, measure: str) -> float:
    distance = abs(scores[measure] - ideal(measure))
    return math.inf if math.isnan(distance) else round(distance, DECIMALS)


def rank_indices(models: Sequence[Scores]) -> list[Ranks]:
    """Each model's ranks among the others, by RULE."""
    parts = []
    for pair in CRITERIA.values():
        first, second = (_ranks([_distance(scores, key) for scores in models]) for key in pair)
        parts.append(_ranks([a + b for a, b in zip(first, second, strict=True)]))
    return [Ranks(own) for own in zip(*parts, strict=True)]


def log_loss_ranks(models: Sequence[Scores]) -> list[Ranks]:
    """For a yes/no target, by OUTCOME_RULE."""
    return [Ranks((rank,)) for rank in _ranks([round(s["log_loss"], DECIMALS) for s in models])]


def objective(train: Scores, test: Scores) -> float:
    """OBJ; lower is better. It means nothing once the test part outnumbers the training part."""
    if not (train["r"] and test["r"] and train["rows"] >= test["rows"]):
        return math.nan
    first, second = ((part["rmse"] + part["mae"]) / part["r"] ** 2 for part in (train, test))
    weighted = (train["rows"] - test["rows"]) * first + 2 * test["rows"] * second
    return weighted / (train["rows"] + test["rows"])


def chance_of_gap(errors: Floats, others: Floats, blocks: Integers) -> float:
    """The p-value of a paired t-test on two models' squared errors, summed within each block.

    A block is one independent piece of evidence: a group, or a row with all its repeats.
    """
    from scipy.special import stdtr

    gaps = np.bincount(np.unique(blocks, return_inverse=True)[1], errors**2 - others**2)
    if len(gaps) < 2 or np.allclose(errors, others, rtol=1e-9, atol=0):
        return 1.0
    if not (spread := gaps.std(ddof=1)):
        return 0.0 if gaps.any() else 1.0
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / spread * math.sqrt(len(gaps))))
