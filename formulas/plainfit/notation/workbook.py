"""A Model from a cell of the user's own workbook, with its precedents as steps."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from plainfit.errors import EquationError, OptionError, listed
from plainfit.expression import Symbol, format_number, substitute, symbols_in
from plainfit.model import Input, Model, Output, Provenance, Step
from plainfit.notation.equations import DEFAULT_NAME, readable_symbols
from plainfit.notation.excel.values import Unreadable
from plainfit.notation.grid import ADDRESS, Block, Formula, Grid, Place
from plainfit.notation.lines import in_order
from plainfit.notation.precedents import Precedents, names_of
from plainfit.options import option
from plainfit.units.headings import loose_key
from plainfit.version import __version__

_MOST_OTHER_CELLS = 300


@dataclass(frozen=True)
class CellModel:
    """`places` gives the cell of each input and step, and `names` all that the sheet calls it."""

    model: Model
    notes: list[str]
    places: dict[str, Place]
    names: dict[str, list[str]]
    sheets: set[str]  # that were read
    steps: tuple[Step, ...]  # the model's, among any others of its sheet that were asked for
    lookups: set[str]  # the steps that search a table


def cell_model(
    grid: Grid, cell: str, inputs: Mapping[str, Sequence[str]], *, whole_sheet: bool = False
) -> CellModel:
    """The cells that `inputs` name vary, each among its words if it has any; the rest are fixed.

    An input is named by its address, its defined name or its label. With `whole_sheet`, the
    cells around it are read too, since a formula may have been meant to use one of them.
    """
    precedents = _Calculation(grid, target := _target(grid, cell), inputs)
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


class _Calculation(Precedents):
    """The precedents, as the steps of a model."""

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
        names = {place: names_of(self.grid, place) for place in (*varied, *used, *around)}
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
        lookups = {symbols[place] for place in self.lookups if place in symbols}
        return CellModel(model, notes, places, called, sheets, tuple(steps.values()), lookups)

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
