"""A Model from a cell of the user's own workbook, followed back through its precedents."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter, range_boundaries

from plainfit.archive import open_workbook
from plainfit.errors import EquationError, OptionError, suggestion
from plainfit.expression import Node, Number, Symbol, Text, call, format_number, substitute
from plainfit.model import Input, Model, Output, Provenance, Step
from plainfit.model.consistency import MAX_STEPS
from plainfit.notation.equations import DEFAULT_NAME, readable_symbols
from plainfit.notation.lines import in_order
from plainfit.notation.spreadsheet import Cells, parse_excel
from plainfit.options import option
from plainfit.tables.cells import filled_cells
from plainfit.units.headings import loose_key
from plainfit.version import __version__

_ADDRESS = re.compile(r"[A-Z]{1,3}[1-9][0-9]{0,6}(:[A-Z]{1,3}[1-9][0-9]{0,6})?", re.IGNORECASE)
_MOST_NAMES = 8  # a name for a name for a name ...


class Place(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def address(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    def __str__(self) -> str:
        return f"{self.sheet}!{self.address}"


def _key(name: str) -> str:
    return loose_key(name).replace("'", "")  # a sheet's name may be quoted or not


def cell_model(path: str, cell: str, inputs: Iterable[str]) -> tuple[Model, list[str]]:
    """The model of a cell, and notes on how it was read."""
    with open_workbook(path, formulas=True) as formulas:
        precedents = _Precedents(formulas, cell, inputs)
        model = precedents.model(Path(path).name)
    with open_workbook(path) as values:
        warning = precedents.disagreement(model, values)
    return model, [*model.provenance.notes, *filter(None, [warning])]


class _Precedents:
    """`formulas` is an openpyxl workbook. Cells that `inputs` name vary; the rest are constants.

    An input is named by its address, its defined name or the label beside it.
    """

    def __init__(self, formulas: Any, cell: str, inputs: Iterable[str]) -> None:
        self.book = formulas
        self.sheets = {sheet.title.lower(): sheet for sheet in formulas.worksheets}
        self.cells: dict[str, dict[tuple[int, int], Any]] = {}
        self.wanted = list(inputs)
        self.inputs: dict[str, Place] = {}  # by the user's name for it
        self.expressions: dict[Place, Node] = {}
        self.pending: dict[Place, None] = {}
        self.names = self._names_of_cells()
        self.target = self._target(cell)
        self.pending[self.target] = None
        while self.pending:
            self._read(next(iter(self.pending)))

    def _names_of_cells(self) -> dict[str, str]:
        scopes = (self.book, *self.sheets.values())
        defined = (pair for scope in scopes for pair in scope.defined_names.items())
        return {_key(entry.attr_text or ""): name for name, entry in defined}

    def _target(self, cell: str) -> Place:
        if "!" not in cell and _ADDRESS.fullmatch(cell.replace("$", "")) and len(self.sheets) > 1:
            titles = ", ".join(sheet.title for sheet in self.sheets.values())
            raise OptionError(
                f"Say which sheet {cell} is on, as in Sheet!{cell}. There are: {titles}."
            )
        defined = self._defined(cell, "")
        rows = self._places(defined or cell, next(iter(self.sheets)))
        if rows is None or len(rows) * len(rows[0]) != 1:
            raise OptionError(f"{cell} is not one cell. Name it like Sheet1!C10.")
        if self._cell(rows[0][0]).data_type != "f":
            raise OptionError(f"{rows[0][0]} holds no formula.")
        return rows[0][0]

    def _cell(self, place: Place) -> Any:
        if place.sheet not in self.cells:
            self.cells[place.sheet] = filled_cells(self.sheets[place.sheet.lower()])
        return self.cells[place.sheet].get((place.row, place.column), EMPTY_CELL)

    def _defined(self, name: str, sheet: str) -> str | None:
        local = [self.sheets[sheet.lower()]] if sheet else []
        entries = (pair for scope in (*local, self.book) for pair in scope.defined_names.items())
        return next((e.attr_text for known, e in entries if known.lower() == name.lower()), None)

    def _places(self, reference: str, home: str) -> list[list[Place]] | None:
        sheet, _, address = reference.rpartition("!")
        if not _ADDRESS.fullmatch(address := address.replace("$", "")):
            return None
        title = (sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet) or home
        if title.lower() not in self.sheets:
            known = (sheet.title for sheet in self.sheets.values())
            raise OptionError(f"There is no sheet {title}.{suggestion(title, known)}")
        left, top, right, bottom = range_boundaries(address.upper())
        if not 0 < (right - left + 1) * (bottom - top + 1) <= MAX_STEPS or bottom > 1 << 20:
            raise EquationError(f"{reference} is not a range of at most {MAX_STEPS:,} cells.")
        title = self.sheets[title.lower()].title
        columns = range(left, right + 1)
        return [[Place(title, row, column) for column in columns] for row in range(top, bottom + 1)]

    def label(self, place: Place) -> str:
        """Its defined name, else the text on its left or above it, else its address."""
        if name := self.names.get(_key(str(place))):
            return name
        for row, column in ((place.row, place.column - 1), (place.row - 1, place.column)):
            beside = self._cell(Place(place.sheet, row, column))
            if beside.data_type == "s" and (text := beside.value.strip(" =:")):
                return str(" ".join(text.split())[:60])
        return place.address

    def _is_input(self, place: Place) -> bool:
        local = [place.address] if place.sheet == self.target.sheet else []
        keys = {_key(name) for name in (str(place), self.label(place), *local)}
        names = [name for name in self.wanted if _key(name) in keys and place != self.target]
        if len(names) > 1:
            raise OptionError(f"{' and '.join(names)} are the same cell.")
        for name in names:
            if (other := self.inputs.setdefault(name, place)) != place:
                raise OptionError(f"{name} could be {other} or {place}. Give its address.")
        return bool(names)

    def _content(self, place: Place) -> Node | None:
        if self._is_input(place):
            return Symbol(str(place))
        cell = self._cell(place)
        if cell.value is None:
            return None
        if cell.data_type == "s":
            return Text(cell.value)
        if cell.data_type == "b":
            return call("not", float(not cell.value))
        if cell.data_type not in ("n", "f"):
            raise EquationError(f"{place} holds {cell.value}, which is not a number.")
        if place not in self.expressions:
            self.pending[place] = None
        if len(self.pending) + len(self.expressions) > MAX_STEPS:
            raise EquationError(f"The cell has more than {MAX_STEPS:,} precedents.")
        return Symbol(str(place))

    def _resolve(self, reference: str, home: str, depth: int = 0) -> Node:
        if rows := self._places(reference, home):
            if ":" in reference:
                return Cells(tuple(self._content(p) for row in rows for p in row), len(rows[0]))
            if (content := self._content(rows[0][0])) is None:
                raise EquationError(f"{rows[0][0]} is blank. Fill it in, or give it a range.")
            return content
        meaning = self._defined(reference, home)
        if meaning is None or depth > _MOST_NAMES:
            raise EquationError(f"{reference} is not a cell, a block of cells or a name for one.")
        if self._places(meaning, home):
            return self._resolve(meaning, home)
        return parse_excel(meaning, lambda inner: self._resolve(inner, home, depth + 1))

    def _read(self, place: Place) -> None:
        value = self._cell(place).value
        if isinstance(value, int | float):
            node: Node = Number(value, format_number(abs(value)))
        else:
            formula = str(getattr(value, "text", value))
            try:
                if ":" in getattr(value, "ref", ""):
                    raise EquationError("Array formulas and data tables are not supported.")
                node = parse_excel(formula, lambda name: self._resolve(name, place.sheet))
            except EquationError as error:
                raise EquationError(f"In {place}: {error}") from error
        self.expressions[place] = node
        del self.pending[place]

    def _check_inputs(self) -> None:
        missing = [name for name in self.wanted if name not in self.inputs]
        if missing or not self.inputs:
            numbers = [p for p, node in self.expressions.items() if self._cell(p).data_type == "n"]
            listed = ", ".join(
                f"{p} ({self.label(p)} = {self._cell(p).value})" for p in numbers[:20]
            )
            problem = (
                f"{self.target} does not depend on {', '.join(missing)}."
                if missing
                else f"Say which cells vary, like {option('ranges', {'B2': (0, 10)})}."
            )
            raise OptionError(f"{problem} Its numbers come from: {listed or 'no other cell'}.")

    def model(self, source: str) -> Model:
        """Its inputs are in the order that they were named."""
        self._check_inputs()
        ordered = in_order({str(place): node for place, node in reversed(self.expressions.items())})
        varied = [self.inputs[name] for name in self.wanted]
        places = {str(place): place for place in (*varied, *self.expressions)}
        labels = {name: self.label(place) for name, place in places.items()}
        symbols = dict(zip(places, readable_symbols(list(labels.values())), strict=True))
        renamed = {name: Symbol(symbol) for name, symbol in symbols.items()}
        where = ", ".join(f"{labels[str(place)]} is {place}" for place in varied)
        return Model(
            name=DEFAULT_NAME,
            description=f"{self.target} of {source}.",
            inputs=tuple(Input(symbol=symbols[str(p)], label=labels[str(p)]) for p in varied),
            steps=tuple(
                Step(symbols[name], substitute(node, renamed), name)
                for name, node in ordered.items()
            ),
            output=Output(symbol=symbols[str(self.target)], label=labels[str(self.target)]),
            provenance=Provenance(version=__version__, notes=(f"{where}.",)),
        )

    def disagreement(self, model: Model, values: Any) -> str:
        """A warning if the result saved in the file, as `values` has it, is not the model's."""
        places = [*(self.inputs[name] for name in self.wanted), self.target]
        stored = {sheet: filled_cells(values[sheet]) for sheet in {p.sheet for p in places}}
        *given, saved = (stored[p.sheet].get(p[1:], EMPTY_CELL).value for p in places)
        if not all(isinstance(value, int | float) for value in (*given, saved)):
            return ""
        ours = float(model.raw([[float(value) for value in given]])[0])
        if math.isclose(ours, saved, rel_tol=1e-9, abs_tol=1e-12):
            return ""
        return (
            f"The file shows {format_number(saved, 10)} in {self.target}, but its formulas give "
            f"{format_number(ours, 10)}. Recalculate it and save it again."
        )
