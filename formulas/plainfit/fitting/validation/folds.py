"""Which rows are held out together. The target's values never decide it."""

from dataclasses import dataclass

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Integers
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.rows import blocks_of, folds_of
from plainfit.fitting.settings import check_setting
from plainfit.options import option

FOLDS = 5
_MOST_GROUPS_SINGLY = 20
_FEWEST_TRAINING_ROWS = 5


@dataclass(frozen=True, eq=False)
class Folds:
    """`numbers` gives each row's fold, from 0."""

    numbers: Integers
    description: str

    @property
    def held_out(self) -> list[Integers]:
        return [np.flatnonzero(self.numbers == fold) for fold in range(self.numbers.max() + 1)]


def make_folds(
    dataset: Dataset, seed: int, count: int | None = None, fewest: int = _FEWEST_TRAINING_ROWS
) -> Folds:
    """Five folds by default, but a few groups are held out one at a time."""
    if count is not None:
        check_setting("folds", count, 2, 200, whole=True)
    block = blocks_of(dataset.X, dataset.y, dataset.groups)
    sizes, label = np.bincount(block), dataset.group_label
    grouped = dataset.groups is not None
    if grouped and len(sizes) < 2:
        raise TableError(f"Every row has the same {label}, so none can be held out by {label}.")
    few_groups = grouped and len(sizes) <= _MOST_GROUPS_SINGLY
    count = min(len(sizes), count or (len(sizes) if few_groups else FOLDS))
    numbers = folds_of(block, count, seed)
    if (left := len(block) - np.bincount(numbers).max()) < fewest:
        held = f"the largest {label}" if grouped else "a fold, with the replicates of its rows,"
        raise TableError(
            f"Holding out {held} leaves {left} rows to fit, and {fewest} are needed."
            + f" {option('group', 'none')} ignores the groups." * grouped
        )
    if not grouped:
        together = ", with replicates together" * (len(sizes) < len(block))
        return Folds(numbers, f"{count}-fold cross-validation{together}")
    if count == len(sizes):
        return Folds(numbers, f"leaving out each {label} in turn ({count} groups)")
    return Folds(numbers, f"{count}-fold cross-validation by {label} ({len(sizes)} groups)")
