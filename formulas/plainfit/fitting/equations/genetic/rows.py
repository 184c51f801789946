"""The table as the search sees it: distinct rows in a random order, scaled to about 1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from plainfit.expression import Floats, Integers
from plainfit.fitting.data.repeats import distinct_rows
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import accepted_range


class ScaledRows(NamedTuple):
    """Inputs are scaled and never shifted, so that a product stays a product in the user's units.

    The weights add up to 1. The target is weighted, centred and of unit length, so a squared
    error is the share of the variance that is left unexplained.
    """

    columns: Floats
    root_weights: Floats
    target: Floats
    box: Floats  # for each column, the ends of what the model's checks will accept
    trends: Integers


@dataclass(frozen=True, eq=False)
class SearchRows:
    """Rows in the user's units. They do not depend on the table's order."""

    X: Floats
    y: Floats
    weights: Floats
    box: Floats
    scales: Floats
    trends: list[int]
    groups: Integers | None = None

    @classmethod
    def of(cls, rows: Rows, trends: list[int], rng: Generator) -> "SearchRows":
        rows = distinct_rows(rows)
        X, y, weights, groups = rows.take(rng.permutation(len(rows.y)))
        box = np.array([accepted_range(float(x.min()), float(x.max())) for x in X.T])
        scales = np.abs(X).mean(axis=0)
        return cls(
            np.asfortranarray(X),
            y,
            weights / len(y),
            box,
            np.where(scales > 0, scales, 1.0),
            trends,
            groups,
        )

    def head(self, count: int) -> "SearchRows":
        weights = self.weights[:count] / self.weights[:count].sum()
        return SearchRows(
            self.X[:count], self.y[:count], weights, self.box, self.scales, self.trends
        )

    @property
    def evidence(self) -> float:
        """Kish's effective number of rows."""
        return float(1 / np.sum(self.weights**2))

    def mean(self, values: Floats) -> float:
        return float(np.sum(values * self.weights))

    def root_mean_square(self, values: Floats) -> float:
        largest = float(np.abs(values).max()) or 1.0  # squares of 1e200 would overflow
        return largest * float(np.sqrt(self.mean((values / largest) ** 2)))

    @property
    def deviation(self) -> float:
        return self.root_mean_square(self.y - self.mean(self.y))

    def scaled(self) -> ScaledRows:
        root_weights = np.sqrt(self.weights)
        return ScaledRows(
            np.ascontiguousarray((self.X / self.scales).T),
            root_weights,
            (self.y - self.mean(self.y)) / self.deviation * root_weights,
            self.box / self.scales[:, None],
            np.array(self.trends, np.int64),
        )
