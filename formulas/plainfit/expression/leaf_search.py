"""Two ways to find the leaf of every tree that holds each point, with numpy alone.

Both give, block by block, some points and their leaves, by point and tree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plainfit.expression.box_trees import Trees, rebuild_trees
from plainfit.expression.nodes import Floats, Integers

_PAIRS_AT_ONCE = 1 << 15
_FEWEST_MASKED_TREES, _MOST_MASKED_LEAVES, _MOST_MASKS = 16, 64, 1 << 22
_LEVELS_BETWEEN_CHECKS = 2


@dataclass(frozen=True, eq=False)
class Descent:
    """Walks down the trees, a level at a time. Suits deep ones."""

    trees: Trees
    leaves: int

    def blocks(self, columns: Sequence[Floats]) -> Iterator[tuple[slice, Integers]]:
        for start in range(0, len(columns[0]), _PAIRS_AT_ONCE):
            rows = slice(start, start + _PAIRS_AT_ONCE)
            points = np.array([column[rows] for column in columns])
            together, roots = _PAIRS_AT_ONCE // points.shape[1], self.trees.roots
            starts = self.trees.axis * points.shape[1]  # of each node's axis, in the flat points
            for first in range(0, len(roots), together):
                yield rows, self._descend(points, starts, roots[first : first + together]).T

    def _descend(self, points: Floats, starts: Integers, roots: Integers) -> Integers:
        trees, count = self.trees, points.shape[1]
        flat = points.ravel()
        origins = np.tile(np.arange(count), len(roots))
        nodes = np.repeat(roots, count)
        found, places = np.empty_like(nodes), np.arange(len(nodes))
        while len(nodes):
            for _ in range(_LEVELS_BETWEEN_CHECKS):
                positions = starts.take(nodes, mode="clip")
                positions += origins
                above = flat.take(positions, mode="clip") > trees.limit.take(nodes, mode="clip")
                nodes += nodes
                nodes += above
                nodes = trees.children.take(nodes, mode="clip")
            unfinished = nodes >= self.leaves
            if np.count_nonzero(unfinished) < 0.6 * len(nodes):
                found[places] = nodes
                going = np.flatnonzero(unfinished)
                nodes, origins, places = nodes.take(going), origins.take(going), places.take(going)
        return found.reshape(len(roots), count)


@dataclass(frozen=True, eq=False)
class Masks:
    """Suits many small trees, in the manner of QuickScorer (Lucchese and others, 2015).

    For each axis, each gap between its limits and each tree, a word has a bit for every leaf that
    spans the gap. One bit is common to all of a point's words.
    """

    limits: list[Floats]
    words: list[NDArray[Any]]
    first_leaves: Integers

    @classmethod
    def build(cls, low: Floats, high: Floats, first_leaves: Integers) -> "Masks | None":
        """None where the trees are too large or too few to gain by it."""
        sizes = np.diff(first_leaves, append=low.shape[1])
        if len(sizes) < _FEWEST_MASKED_TREES or sizes.max() > _MOST_MASKED_LEAVES:
            return None
        limits = [np.union1d(*ends) for ends in zip(low, high, strict=True)]
        if sum(map(len, limits)) * len(sizes) > _MOST_MASKS:
            return None
        word = np.min_scalar_type(2 ** int(sizes.max()) - 1)
        trees = np.repeat(np.arange(len(sizes)), sizes)
        bits = word.type(1) << (np.arange(len(trees)) - first_leaves[trees]).astype(word)
        words = []
        for ordered, *ends in zip(limits, low, high, strict=True):
            changes = np.zeros((len(ordered) + 1, len(sizes)), dtype=word)
            for end in ends:
                np.bitwise_xor.at(changes, (ordered.searchsorted(end) + 1, trees), bits)
            words.append(np.bitwise_xor.accumulate(changes, axis=0, dtype=word))
        return cls(limits, words, first_leaves)

    def blocks(self, columns: Sequence[Floats]) -> Iterator[tuple[slice, Integers]]:
        gaps = [limits.searchsorted(x) for limits, x in zip(self.limits, columns, strict=True)]
        together = max(1, _PAIRS_AT_ONCE // len(self.first_leaves))
        for start in range(0, len(columns[0]), together):
            rows = slice(start, start + together)
            common = self.words[0].take(gaps[0][rows], axis=0, mode="clip")
            for words, gap in zip(self.words[1:], gaps[1:], strict=True):
                common &= words.take(gap[rows], axis=0, mode="clip")
            common -= 1
            yield rows, np.bitwise_count(common) + self.first_leaves


def leaf_search(low: Floats, high: Floats) -> Descent | Masks | None:
    """The quicker search for these boxes, or None if they are not the leaves of trees."""
    trees = rebuild_trees(low, high)
    if trees is None:
        return None
    return Masks.build(low, high, trees.first_leaves) or Descent(trees, low.shape[1])
