"""A test part whose means and standard deviations match those of the training part."""

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.expression import Floats, Integers, Mask
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.rows import blocks_of

TEST_SHARE = 0.2
_ROUNDS, _SWAPS_TRIED = 60, 200
# Missing the share by one row in a hundred costs as much as means 0.1 deviations apart.
_SHARE_WEIGHT = 100.0


def matched_split(dataset: Dataset, share: float, seed: int) -> Mask:
    """Which rows to test on. Groups stay whole, and so do replicates.

    It starts from a random choice, and swaps while that brings the two parts closer.
    """
    if not 0 <= share <= 0.5:
        raise OptionError("The test share must be from 0 to 0.5, such as 0.2 for an 80/20 split.")
    block = blocks_of(dataset.X, dataset.y, dataset.groups)
    if not share:
        return np.zeros(len(block), dtype=bool)
    if not block.max():
        same = "values" if dataset.groups is None else dataset.group_label
        raise TableError(f"Every row has the same {same}, so none can be set aside for testing.")
    moments, rng = _moments(dataset, block), np.random.default_rng(seed)
    order = rng.permutation(len(moments))
    count = int(np.abs(moments[order, 0].cumsum()[:-1] - share * len(block)).argmin()) + 1
    chosen, rest, total = order[:count], order[count:], moments.sum(axis=0)
    for _ in range(_ROUNDS):
        leaving, joining = (rng.integers(len(p), size=_SWAPS_TRIED) for p in (chosen, rest))
        now = moments[chosen].sum(axis=0)
        trials = np.vstack([now, now - moments[chosen[leaving]] + moments[rest[joining]]])
        if best := int(_mismatch(trials, total, share).argmin()):
            out, into = leaving[best - 1], joining[best - 1]
            chosen[out], rest[into] = rest[into], chosen[out]
    return np.isin(block, chosen)


def _moments(dataset: Dataset, block: Integers) -> Floats:
    """For each block: its rows, then the sums of the standardised columns and of their squares."""
    values = np.column_stack([dataset.design, dataset.y])
    spread = values.std(axis=0)
    standard = (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
    columns = [np.ones(len(block)), *standard.T, *(standard**2).T]
    return np.column_stack([np.bincount(block, column) for column in columns])


def _mismatch(tests: Floats, total: Floats, share: float) -> Floats:
    def statistics(sums: Floats) -> Floats:
        mean, square = np.hsplit(sums[:, 1:] / sums[:, :1], 2)
        return np.hstack([mean, np.sqrt(np.maximum(0, square - mean**2))])

    gaps: Floats = ((statistics(tests) - statistics(total - tests)) ** 2).mean(axis=1)
    return gaps + _SHARE_WEIGHT * (tests[:, 0] / float(total[0]) - share) ** 2
