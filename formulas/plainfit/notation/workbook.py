"""A Model from a cell of the user's own workbook, followed back through its precedents."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from plainfit.errors import EquationError, OptionError, listed
from plainfit.expression import Node, Number, Symbol, Text, format_number, substitute, symbols_in
from plainfit.expression.nodes import UNDEFINED
from plainfit.model import Input, Model, Output, Provenance, Step
from plainfit.model.consistency import MAX_STEPS
from plainfit.notation.equations import DEFAULT_NAME, readable_symbols
from plainfit.notation.excel.values import (
    Blank,
    Cells,
    Unreadable,
    UnreadableCell,
    held,
    numeric,
    one_of,
    truth,
)
from plainfit.notation.grid import ADDRESS, Block, Formula, Grid, Place
from plainfit.notation.lines import in_order
from plainfit.notation.spreadsheet import excel_value
from plainfit.options import option
from plainfit.units.headings import loose_key, split_heading
from plainfit.version import __version__

_MOST_OTHER_CELLS = 300
_MOST_NAMES = 8  # a name for a name for a name ...
# The symbol that ends "Footing width, B" or "Friction angle φ'", or that starts "B = width".
_SYMBOL_IN_LABEL = re.compile(r".*, ?(\S{1,12})|(\S{1,12}) ?= .*|.* ([A-Zα-ω]\S?\S?|\S*_\S*)")


@dataclass(frozen=True)
class CellModel:
    """`places` gives the cell of each input and step, and `names` all that the sheet calls it."""

    model: Model
    notes: list[str]
    places: dict[str, Place]
    names: dict[str, list[str]]
    sheets: set[str]  # that were read
    steps: tuple[Step, ...]  # the model's, among any others of its sheet that were asked for


class _Needs(Exception):
    """A formula waits for these cells. A long chain of them would overflow Python's stack."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places


def _key(name: str) -> str:
    return loose_key(name).replace("'", "")  # a sheet's name may be quoted or not


def cell_model(
    grid: Grid, cell: str, inputs: Mapping[str, Sequence[str]], *, whole_sheet: bool = False
) -> CellModel:
    """The cells that `inputs` name vary, each among its words if it has any; the rest are fixed.

    An input is named by its address, its defined name or its label. With `whole_sheet`, the
    cells around it are read too, since a formula may have been meant to use one of them.
    """
    precedents = _Precedents(grid, target := _target(grid, cell), inputs)
    precedents.follow([target])
    sheets = {place.sheet for place in precedents.contents}
    others = [p for p in grid.cells if whole_sheet and p.sheet == target.sheet]
    others = sorted(others, key=lambda place: abs(place.row - target.row))[:_MOST_OTHER_CELLS]
    precedents.follow([place for place in others if precedents.known(place) is None])
    return precedents.model(sheets, others)


def _target(grid: Grid, cell: str) -> Place:
    titles = list(grid.sheets.values())
    if "!" not in cell and ADDRESS.fullmatch(cell.replace("$", "")) and titles[1:]:
        raise OptionError(
            f"Say which sheet {cell} is on, as in Sheet!{cell}. There are: {', '.join(titles)}."
        )
    block = grid.block(cell, Place(titles[0], 1, 1))
    if block is None or block != Block(block.first):
        raise OptionError(f"{cell} is not one cell. Name it like Sheet1!C10.")
    if not isinstance(grid.cells.get(block.first), Formula):
        raise OptionError(f"{block.first} holds no formula.")
    return block.first


def _names(grid: Grid, place: Place) -> list[str]:
    """Its labels, with and without their units, after any symbol that one of them includes."""
    labels = grid.labels(place)
    bare = [split_heading(label)[0] for label in labels]
    within = (_SYMBOL_IN_LABEL.fullmatch(label) for label in bare[:1])
    symbols = [found[found.lastindex or 0] for found in within if found]
    return list(dict.fromkeys([*(s for s in symbols if s != place.address), *bare, *labels]))


class _Precedents:
    def __init__(self, grid: Grid, target: Place, wanted: Mapping[str, Sequence[str]]) -> None:
        self.grid, self.target, self.wanted = grid, target, wanted
        self.inputs: dict[str, Place] = {}  # by the user's name for it
        self.contents: dict[Place, Node] = {}  # as other formulas find them
        self.steps: dict[Place, Node] = {}  # each after those that it reads
        self.blanks: dict[Place, list[str]] = {}
        self.open: dict[Place, None] = {}  # formulas that wait, the latest last
        self.home = target
        self.cased = {n for n in wanted if len(n) <= 2 and grid.mentions(n)}  # D may not be d

    def follow(self, pending: list[Place]) -> None:
        while pending:
            if pending[-1] in self.contents:
                pending.pop()
                continue
            self.home = pending[-1]
            self.open[self.home] = None
            try:
                self.contents[self.home] = self._read(self.home)
                del self.open[self.home]
            except _Needs as needs:
                pending += reversed(needs.places)
            if len(self.steps) + len(self.open) > MAX_STEPS:
                raise EquationError(f"The cell has more than {MAX_STEPS:,} precedents.")

    def _input(self, place: Place) -> Node | None:
        local = [place.address] if place.sheet == self.target.sheet else []
        known = [str(place), *local, *(n for n in _names(self.grid, place) if n != place.address)]
        keys = set(map(_key, known))
        names = [n for n in self.wanted if n in known or (_key(n) in keys and n not in self.cased)]
        if not names or place == self.target:
            return None
        if names[1:]:
            raise OptionError(f"{' and '.join(names)} are the same cell.")
        if (other := self.inputs.setdefault(names[0], place)) != place:
            if self.target in self.contents:  # it only repeats the label, further down the sheet
                return None
            raise OptionError(f"{names[0]} could be {other} or {place}. Give its address.")
        words = self.wanted[names[0]]
        return one_of(str(place), words) if words else Symbol(str(place))

    def _read(self, place: Place) -> Node:
        content = self.grid.cells[place]
        try:
            if not isinstance(content, Formula):
                value: Node = Number(content, format_number(abs(content)), str(place))
            elif content.spills:
                raise EquationError("Array formulas and data tables are not supported.")
            else:
                value = excel_value(content.text, self._resolve, self)
                value = (
                    value.items[0] if isinstance(value, Cells) and not value.items[1:] else value
                )
            self.steps[place] = numeric(value, self.blanks.setdefault(place, []))
        except UnreadableCell as error:
            return Unreadable(str(error))
        except EquationError as error:
            return Unreadable(f"In {place}: {error}")
        return held(str(place), value)

    def known(self, place: Place) -> Node | None:
        """None for a cell that has yet to be read."""
        if place in self.open:
            circle = list(self.open)[list(self.open).index(place) :]
            return Unreadable(
                f"The calculation goes round in a circle: {listed(circle, 12, ' → ')}."
            )
        if found := self.contents.get(place) or self._input(place):
            return found
        match self.grid.cells.get(place):
            case None:
                return Blank(str(place))
            case str(words):
                return Text(words)
            case bool(holds):
                return truth(holds)
            case Formula() | int() | float():
                return None
            case other:
                return Unreadable(f"{place} holds {other}, which is not a number.")

    def _cells(self, block: Block) -> Node:
        if block.height * block.width > MAX_STEPS:
            raise EquationError(f"The range from {block.first} has more than {MAX_STEPS:,} cells.")
        found = {place: self.known(place) for place in block.places}
        if unread := [place for place, node in found.items() if node is None]:
            raise _Needs(unread)
        items = tuple(filter(None, found.values()))
        return Cells(items, block.width) if items[1:] else items[0]

    def _resolve(self, reference: str, depth: int = 0) -> Node:
        if block := self.grid.block(reference, self.home):
            node = self._cells(block)
            return Cells((node,)) if ":" in reference and not isinstance(node, Cells) else node
        meaning = self.function(reference)
        if meaning is None or depth > _MOST_NAMES:
            raise EquationError(f"{reference} is not a cell, a block of cells or a name for one.")
        return excel_value(meaning, lambda inner: self._resolve(inner, depth + 1), self)

    def function(self, name: str) -> str | None:
        return self.grid.defined(name, self.home.sheet)

    def offset(self, reference: str, down: int, across: int, shape: list[int | None]) -> Node:
        if (block := self.grid.block(reference, self.home)) is None:
            raise EquationError(f"OFFSET cannot start from {reference}.")
        first = block.first.moved(down, across)
        height, width = (own if n is None else n for n, own in zip(shape, block[1:], strict=True))
        exists = min(first.row, first.column, height, width) > 0
        return self._cells(Block(first, height, width)) if exists else UNDEFINED

    def _needed(self, wanted: Sequence[Place]) -> list[Place]:
        """Their steps and those that they read, in the order of the sheet as far as they can be."""
        needed = set(map(str, wanted))
        for place, node in reversed(self.steps.items()):
            needed.update(symbols_in(node) if str(place) in needed else ())
        places = {str(place): place for place in sorted(self.steps) if str(place) in needed}
        return [places[n] for n in in_order({n: self.steps[p] for n, p in places.items()})]

    def _around(self, others: Sequence[Place]) -> list[Place]:
        """The target last, after what it needs and those `others` that do not follow from it."""
        later = {str(self.target)}
        for place, node in self.steps.items():
            later.update([str(place)] if later.intersection(symbols_in(node)) else ())
        return [
            *(p for p in self._needed([self.target, *others]) if str(p) not in later),
            self.target,
        ]

    def _check_inputs(self, used: list[Place]) -> None:
        missing = [name for name in self.wanted if name not in self.inputs]
        if missing or not self.inputs:
            cells = self.grid.cells
            typed = [place for place in used if not isinstance(cells[place], Formula)]
            shown = [f"{p} ({self.grid.labels(p)[0]} = {cells[p]})" for p in typed]
            problem = (
                f"{self.target} does not depend on {', '.join(missing)}."
                if missing
                else f"Say which cells vary, like {option('ranges', {'B2': (0, 10)})}."
            )
            origin = listed(shown, 20) or "no other cell"
            raise OptionError(f"{problem} Its numbers come from: {origin}.")

    def model(self, sheets: set[str], others: Sequence[Place]) -> CellModel:
        """Its inputs are in the order that they were named."""
        if isinstance(result := self.contents[self.target], Unreadable):
            raise EquationError(result.reason)
        used, around = self._needed([self.target]), self._around(others)
        self._check_inputs(used)
        varied = {self.inputs[name]: tuple(words) for name, words in self.wanted.items()}
        names = {place: _names(self.grid, place) for place in (*varied, *used, *around)}
        symbols = dict(zip(names, readable_symbols([n[0] for n in names.values()]), strict=True))
        renamed = {str(place): Symbol(symbol) for place, symbol in symbols.items()}
        steps = {
            p: Step(symbols[p], substitute(self.steps[p], renamed), self._meaning(p, symbols[p]))
            for p in around
        }
        where = ", ".join(f"{names[place][0]} is {place}" for place in varied)
        model = Model(
            name=DEFAULT_NAME,
            description=f"{self.target} of {self.grid.name}.",
            inputs=tuple(
                Input(symbol=symbols[place], label=self.grid.labels(place)[0], categories=words)
                for place, words in varied.items()
            ),
            steps=tuple(steps[place] for place in used),
            output=Output(symbol=symbols[self.target], label=self.grid.labels(self.target)[0]),
            provenance=Provenance(version=__version__, notes=(f"{where}.",)),
        )
        notes = [*model.provenance.notes, *self._warnings(model, list(varied), used)]
        places = {symbol: place for place, symbol in symbols.items()}
        called = {symbols[place]: own for place, own in names.items()}
        return CellModel(model, notes, places, called, sheets, tuple(steps.values()))

    def _meaning(self, place: Place, symbol: str) -> str:
        words = self.grid.labels(place)[-1]
        return f"[{place}]" if loose_key(words) == loose_key(symbol) else f"{words} [{place}]"

    def _warnings(self, model: Model, varied: list[Place], used: list[Place]) -> Iterator[str]:
        if blanks := list(dict.fromkeys(cell for place in used for cell in self.blanks[place])):
            yield f"Blank cells are read as 0, as Excel reads them: {listed(blanks, 8)}."
        saved = self.grid.stored.get(self.target)
        case = np.array([[self.grid.stored.get(place) for place in varied]], dtype=object)
        values = {name: float(column[0]) for name, column in model.values(case).items()}
        ours, is_usable = (
            values[model.output.symbol],
            not math.isnan(values[model.inputs[0].symbol]),
        )
        if (
            is_usable
            and isinstance(saved, int | float)
            and not np.isclose(ours, saved, 1e-9, 1e-12)
        ):
            yield (
                f"The file shows {format_number(saved, 10)} in {self.target}, but its formulas "
                f"give {format_number(ours, 10)}. Recalculate it and save it again."
            )
