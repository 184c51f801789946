"""The arrays that a regressor is fitted to, and which of their rows must be held out together."""

from typing import Any, NamedTuple

import numpy as np

from plainfit.expression import Floats, Integers

_FEWEST_SPECIMENS = 10
_REPLICATED = 0.85  # distinct sets of inputs for each row


class Rows(NamedTuple):
    """Finite numbers. The weights are above zero, with a mean of 1."""

    X: Floats
    y: Floats
    weights: Floats
    groups: Integers | None = None

    def take(self, rows: Any) -> "Rows":
        weights, groups = self.weights[rows], None if self.groups is None else self.groups[rows]
        return Rows(self.X[rows], self.y[rows], weights / weights.mean(), groups)

    def with_columns(self, columns: list[int]) -> "Rows":
        return self._replace(X=np.ascontiguousarray(self.X[:, columns]))

    def sample(self, most: int, rng: np.random.Generator | int | None) -> "Rows":
        """At most so many, in their order. The extremes stay, so every range is the table's."""
        if len(self.y) <= most:
            return self
        priority = np.random.default_rng(rng).random(len(self.y))
        table = np.column_stack([self.X, self.y])
        priority[table.argmin(axis=0)] = priority[table.argmax(axis=0)] = -1
        return self.take(np.sort(priority.argpartition(most)[:most]))

    def rmse(self, predicted: Floats) -> float:
        errors = predicted - self.y
        largest = float(np.abs(errors).max()) or 1.0  # squares of 1e200 would overflow
        return largest * float(np.sqrt(self.weights @ (errors / largest) ** 2 / len(errors)))

    def tolerance(self, rmse: float) -> float:
        """How far rounding may move any prediction of an equation with this error."""
        return max(0.01 * rmse, 1e-8 * float(np.ptp(self.y)) or 1e-14 * abs(self.y[0]) or 1.0)

    def splits(self, count: int, seed: int | None) -> list[tuple[Integers, Integers]]:
        """For tuning inside a fit: the rows to fit and the rows to hold out, for each fold."""
        grouped = self.groups is not None and np.ptp(self.groups)
        blocks = blocks_of(self.X, self.y, self.groups) if grouped else np.arange(len(self.y))
        folds = folds_of(blocks, count, seed)
        return [(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in np.unique(folds)]


def blocks_of(X: Floats, y: Floats, groups: Any = None) -> Integers:
    """A number for each row, shared by rows that must stay together: a group, or replicates.

    Where the inputs take only a few values, new rows will repeat them, so only exact copies stay
    together; but not those of a yes/no target, whose rows can hardly differ. Blocks are numbered in
    order of their first row.
    """
    blocks = _numbered(X if groups is None else groups)
    few = groups is None and blocks.max() + 1 < _FEWEST_SPECIMENS
    if few and np.isin(y, (0, 1)).all():
        return np.arange(len(y))
    return _numbered(np.column_stack([X, y])) if few else blocks


def along(X: Floats, column: int, levels: Floats) -> Floats:
    """Each row in turn, at each of the `levels` of one input."""
    points = X.repeat(len(levels), axis=0)
    points[:, column] = np.tile(levels, len(X))
    return points


def rows_by_group(groups: Integers) -> list[Integers]:
    order = groups.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def averaged_replicates(rows: Rows) -> Rows:
    """With each specimen once, if many repeat: a search would take its readings for new evidence.

    Least squares is unchanged, since a mean has the weight of all its rows.
    """
    merged = merged_replicates(rows)
    return merged if _FEWEST_SPECIMENS <= len(merged.y) <= _REPLICATED * len(rows.y) else rows


def merged_replicates(rows: Rows) -> Rows:
    """One row for each set of inputs in each group, with the mean of its targets."""
    blocks = _numbered(rows.X if rows.groups is None else np.column_stack([rows.X, rows.groups]))
    weights = np.bincount(blocks, rows.weights)
    means = np.bincount(blocks, rows.weights * rows.y) / weights
    first = rows.take(np.unique(blocks, return_index=True)[1])
    return first._replace(y=means, weights=weights / weights.mean())


def _numbered(keys: Any) -> Integers:
    _, first, block = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[block.ravel()]


def folds_of(blocks: Integers, count: int, seed: int | None) -> Integers:
    """Each row's fold. The largest blocks go first, each to the emptiest, to even out the rows."""
    sizes = np.bincount(blocks)
    if count >= len(sizes):
        return blocks
    # The jitter makes repeats differ even when every group has a size of its own.
    order = np.argsort(-sizes * np.random.default_rng(seed).uniform(0.5, 1, len(sizes)))
    folds, filled = np.empty_like(sizes), [0] * count
    for block, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        folds[block] = fold = filled.index(min(filled))
        filled[fold] += size
    return folds[blocks]
