"""A sum over a table of leaves, as a LAMBDA that walks down each tree to its one leaf."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from plainfit.expression import ConstantTable, Floats, RowSum
from plainfit.expression.box_trees import Trees, box_tests, rebuild_trees
from plainfit.model import Model, parts_in
from plainfit.printing.excel.formula import ColumnNames, ExcelPrinter

LOCALS = ("tree", "node", "level", "leaf")
_COLUMNS = ("input", "limit", "at_or_below", "above")
_FEWEST_LEAVES = 500  # a sum over fewer is quick enough, and needs no second table


@dataclass(frozen=True)
class _Forest:
    splits: ConstantTable
    trees: int
    depth: int


def split_tables(model: Model) -> dict[str, ConstantTable]:
    """The splits of the model's trees, which its LAMBDAs read beside the leaves."""
    sums = parts_in(model.steps, RowSum)
    forests = (_forest(node.table, box_tests(node.body)[1]) for node in sums)
    return {forest.splits.name: forest.splits for forest in forests if forest}


@lru_cache(4)
def _forest(leaves: ConstantTable, ends: tuple[str, ...]) -> _Forest | None:
    if not ends or len(leaves.values) < _FEWEST_LEAVES:
        return None
    trees = rebuild_trees(leaves.stacked(ends[::2]), leaves.stacked(ends[1::2]))
    if trees is None:
        return None
    rows, depth = _split_rows(trees, len(leaves.values))
    inputs = ", ".join(f"{n} is {a.removesuffix('_above')}" for n, a in enumerate(ends[::2], 1))
    meaning = (
        f"The trees of the table {leaves.name}, for the named functions to walk down. Tree n "
        f"starts at row n. A row compares an input ({inputs}) with its limit, and leads to another "
        f"row or, with a minus sign, to that row of {leaves.name}."
    )
    splits = ConstantTable(f"{leaves.name}_splits", _COLUMNS, rows, meaning)
    return _Forest(splits, len(trees.roots), depth)


def _split_rows(trees: Trees, leaves: int) -> tuple[Floats, int]:
    """A level at a time. A tree that is one leaf has a row that leads to it either way."""
    children, levels = trees.children.reshape(-1, 2), [trees.roots]
    while len(below := (found := children[levels[-1]].ravel())[found >= leaves]):
        levels.append(below)
    nodes = np.concatenate(levels)
    place = np.zeros(len(trees.axis))
    place[nodes] = np.arange(len(nodes)) + 1
    place[:leaves] = -1 - np.arange(leaves)
    limits = np.where(nodes < leaves, 0.0, trees.limit[nodes])
    return np.column_stack([trees.axis[nodes] + 1, limits, place[children[nodes]]]), len(levels)


class DescendingPrinter(ExcelPrinter):
    """`local` spells each of LOCALS, and `splits` holds the tables that the workbook has."""

    def __init__(
        self,
        references: Mapping[str, str],
        columns: ColumnNames,
        local: Mapping[str, str],
        splits: Mapping[str, ConstantTable],
    ) -> None:
        super().__init__(references, columns, "_xlfn.")
        self.local, self.splits, self.table = local, splits, ""

    def column(self, name: str) -> str:
        return f"INDEX({self.columns[self.table, name]},{self.local['leaf']})"

    def row_sum(self, node: RowSum) -> str:
        compared, ends, quantity = box_tests(node.body)
        forest = _forest(node.table, ends)
        if forest is None or forest.splits != self.splits.get(forest.splits.name):
            return super().row_sum(node)
        tree, row, level, leaf = (self.local[name] for name in LOCALS)
        axis, limit, below, above = (
            f"INDEX({self.columns[forest.splits.name, name]},{row})" for name in _COLUMNS
        )
        step = f"IF(CHOOSE({axis},{','.join(map(self, compared))})<={limit},{below},{above})"
        down = f"_xlfn.LAMBDA({row},{level},IF({row}<0,{row},{step}))"
        found = f"-_xlfn.REDUCE({tree},_xlfn.SEQUENCE({forest.depth}),{down})"
        self.table = node.table.name
        term = f"_xlfn.LAMBDA({tree},_xlfn.LET({leaf},{found},{self(quantity)}))"
        return f"SUM(_xlfn.MAP(_xlfn.SEQUENCE({forest.trees}),{term}))"
