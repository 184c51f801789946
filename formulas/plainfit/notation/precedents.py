"""The cells that a formula reads, and those that they read, each as an expression."""

import re
from collections.abc import Mapping, Sequence

from plainfit.errors import EquationError, OptionError, listed
from plainfit.expression import Node, Number, Symbol, Text, format_number
from plainfit.expression.nodes import UNDEFINED
from plainfit.model.consistency import MAX_STEPS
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
from plainfit.notation.grid import Block, Formula, Grid, Place
from plainfit.notation.spreadsheet import excel_value
from plainfit.units.headings import loose_key, split_heading

_LOOKS_UP = re.compile(r"(LOOKUP|MATCH)\(", re.IGNORECASE)
_MOST_NAMES = 8  # a name for a name for a name ...
# The symbol that ends "Footing width, B" or "Friction angle φ'", or that starts "B = width".
_SYMBOL_IN_LABEL = re.compile(r".*, ?(\S{1,12})|(\S{1,12}) ?= .*|.* ([A-Zα-ω]\S?\S?|\S*_\S*)")


class _Needs(Exception):
    """A formula waits for these cells. A long chain of them would overflow Python's stack."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places


def _key(name: str) -> str:
    return loose_key(name).replace("'", "")  # a sheet's name may be quoted or not


def names_of(grid: Grid, place: Place) -> list[str]:
    """Its labels, with and without their units, after any symbol that one of them includes."""
    labels = grid.labels(place)
    bare = [split_heading(label)[0] for label in labels]
    within = (_SYMBOL_IN_LABEL.fullmatch(label) for label in bare[:1])
    symbols = [found[found.lastindex or 0] for found in within if found]
    return list(dict.fromkeys([*(s for s in symbols if s != place.address), *bare, *labels]))


class Precedents:
    def __init__(self, grid: Grid, target: Place, wanted: Mapping[str, Sequence[str]]) -> None:
        self.grid, self.target, self.wanted = grid, target, wanted
        self.inputs: dict[str, Place] = {}  # by the user's name for it
        self.contents: dict[Place, Node] = {}  # as other formulas find them
        self.steps: dict[Place, Node] = {}  # each after those that it reads
        self.blanks: dict[Place, list[str]] = {}
        self.open: dict[Place, None] = {}  # formulas that wait, the latest last
        self.home = target
        self.lookups: set[Place] = set()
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
        known = [str(place), *local, *(n for n in names_of(self.grid, place) if n != place.address)]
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
                raise EquationError(
                    f"Array formulas and data tables, like {content.spills}, are not supported."
                )
            else:
                self._note_lookup(content.text)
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
        self._note_lookup(formula := self.grid.defined(name, self.home))
        return formula

    def _note_lookup(self, formula: str | None) -> None:
        if formula and _LOOKS_UP.search(formula):
            self.lookups.add(self.home)

    def subtotalled(self, reference: str) -> Node:
        if (block := self.grid.block(reference, self.home)) is None:
            raise EquationError(f"SUBTOTAL cannot read {reference}.")
        hidden = self.grid.hidden_rows[block.first.sheet]
        if any(block.first.row <= row <= block.last.row for row in hidden):
            raise EquationError(f"SUBTOTAL is not read while rows of {reference} are hidden.")
        items = cells.items if isinstance(cells := self._cells(block), Cells) else (cells,)
        texts = (getattr(self.grid.cells.get(place), "text", "").upper() for place in block.places)
        counted = (Blank() if "SUBTOTAL(" in t else n for t, n in zip(texts, items, strict=True))
        return Cells(tuple(counted), block.width)

    def offset(self, reference: str, down: int, across: int, shape: list[int | None]) -> Node:
        if (block := self.grid.block(reference, self.home)) is None:
            raise EquationError(f"OFFSET cannot start from {reference}.")
        first = block.first.moved(down, across)
        height, width = (own if n is None else n for n, own in zip(shape, block[1:], strict=True))
        exists = min(first.row, first.column, height, width) > 0
        return self._cells(Block(first, height, width)) if exists else UNDEFINED
