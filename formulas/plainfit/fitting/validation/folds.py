"""Which rows are held out together. The target's values never decide it."""

from dataclasses import dataclass

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.expression import Integers
from plainfit.fitting.data.dataset import Dataset

FOLDS = 5
_MOST_GROUPS_SINGLY = 8
_FEWEST_TRAINING_ROWS = 5


@dataclass(frozen=True, eq=False)
class Folds:
    """`numbers` gives each row's fold, from 0."""

    numbers: Integers
    description: str

    @property
    def held_out(self) -> list[Integers]:
        return [np.flatnonzero(self.numbers == fold) for fold in range(self.numbers.max() + 1)]


def blocks(dataset: Dataset) -> Integers:
    """A number for each row, shared by rows that must stay together: a group, or exact copies.

    Blocks are numbered in order of their first row.
    """
    keys = np.column_stack([dataset.X, dataset.y]) if dataset.groups is None else dataset.groups
    _, first, block = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[block.ravel()]


def make_folds(dataset: Dataset, seed: int, count: int | None = None) -> Folds:
    """Five folds by default, but a few groups are held out one at a time."""
    if count is not None and count < 2:
        raise OptionError("Cross-validation needs at least 2 folds.")
    block = blocks(dataset)
    sizes, label = np.bincount(block), dataset.group_label
    grouped = dataset.groups is not None
    if grouped and len(sizes) < 2:
        raise TableError(f"Every row has the same {label}, so none can be held out by {label}.")
    few_groups = grouped and len(sizes) <= _MOST_GROUPS_SINGLY
    count = min(len(sizes), count or (len(sizes) if few_groups else FOLDS))
    numbers = _packed(sizes, count, seed)[block]
    if (left := len(block) - np.bincount(numbers).max()) < _FEWEST_TRAINING_ROWS:
        held = f"the largest {label}" if grouped else "a fold, with the copies of its rows,"
        raise TableError(
            f"Holding out {held} leaves {left} rows to fit, and {_FEWEST_TRAINING_ROWS} are needed."
        )
    if not grouped:
        return Folds(numbers, f"{count}-fold cross-validation")
    if count == len(sizes):
        return Folds(numbers, f"leaving out each {label} in turn ({count} groups)")
    return Folds(numbers, f"{count}-fold cross-validation by {label} ({len(sizes)} groups)")


def _packed(sizes: Integers, count: int, seed: int) -> Integers:
    """Each block's fold. The largest go first, each to the emptiest fold, to even out the rows."""
    if count == len(sizes):
        return np.arange(count)
    rng = np.random.default_rng(seed)
    # The jitter makes repeats differ even when every group has a size of its own.
    order = np.argsort(-sizes * rng.uniform(0.5, 1, len(sizes)))
    folds, filled = np.empty_like(sizes), [0] * count
    for block, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        folds[block] = fold = filled.index(min(filled))
        filled[fold] += size
    return folds
