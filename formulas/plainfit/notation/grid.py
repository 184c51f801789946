"""Somebody's own workbook: its cells, and what a reference, a name or a label means in it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.worksheet.table import Table
from openpyxl.xml.functions import fromstring

from plainfit.archive import defined_names, open_workbook
from plainfit.errors import EquationError, OptionError, suggestion
from plainfit.files import PathLike
from plainfit.notation.excel.tokens import CORNER
from plainfit.saved_cells import SavedCell, saved_cells
from plainfit.units.spellings import NO_UNIT, is_unit

DOWN, ACROSS = 0, 1  # the two axes; 1 - axis is the other
_CELL = r"[A-Z]{1,3}[1-9][0-9]{0,6}"
ADDRESS = re.compile(rf"{_CELL}(:{_CELL})?|[A-Z]{{1,3}}:[A-Z]{{1,3}}", re.IGNORECASE)
_TABLE_PART = re.compile(r"\[@?((?:[^\[\]']|'.)*)\]")
_CORNER_IN_NAME = re.compile(rf'"[^"]*"|(?<=[!:]){CORNER.pattern}\b')
_ROWS, _COLUMNS = 1_048_576, 16_384
_LABEL_REACH = 4  # columns to the left of a cell


class Place(NamedTuple):
    """Rows and columns count from 1."""

    sheet: str
    row: int
    column: int

    @property
    def address(self) -> str:
        return f"{get_column_letter(self.column)}{self.row}"

    def __str__(self) -> str:
        return f"{self.sheet}!{self.address}"

    def along(self, axis: int) -> int:
        return self.row if axis == DOWN else self.column

    def moved(self, down: int, across: int) -> "Place":
        return Place(self.sheet, self.row + down, self.column + across)


class Block(NamedTuple):
    first: Place
    height: int = 1
    width: int = 1

    @property
    def places(self) -> list[Place]:
        return [self.first.moved(r, c) for r in range(self.height) for c in range(self.width)]

    @property
    def last(self) -> Place:
        return self.first.moved(self.height - 1, self.width - 1)

    def length(self, axis: int) -> int:
        return self.height if axis == DOWN else self.width

    def holds(self, place: Place) -> bool:
        first, last = self.first, self.last
        inside = first.row <= place.row <= last.row and first.column <= place.column <= last.column
        return inside and place.sheet == first.sheet


class Formula(NamedTuple):
    text: str  # empty in the cells that it spills into
    spills: str = ""  # the cells of an array formula over several, or of a data table


def _content(cell: SavedCell) -> Any:
    if cell.formula:
        return Formula(cell.formula, cell.fills if len(set(cell.fills.split(":"))) > 1 else "")
    return Formula(f"={cell.value}") if cell.is_error else cell.value


def _seen_from(formula: str, home: Place) -> str:
    """A name's formula is stored as A1 sees it: a reference without $ moves with its reader."""

    def moved(found: re.Match[str]) -> str:
        if not found[2]:
            return found[0]
        column = column_index_from_string(found[2]) - 1 + (0 if found[1] else home.column - 1)
        row = int(found[4]) - 1 + (0 if found[3] else home.row - 1)
        return Place("", row % _ROWS + 1, column % _COLUMNS + 1).address

    return _CORNER_IN_NAME.sub(moved, formula)


def _tables_of(book: Any, sheet: Any) -> Iterator[Any]:
    """openpyxl reads a sheet's tables only where it may write too, which is far slower."""
    archive, links = book._archive, get_rels_path(sheet._worksheet_path)
    if links in archive.namelist():
        for link in get_dependents(archive, links).find(Table._rel_type):
            yield Table.from_tree(fromstring(archive.read(link.Target)))


class Grid:
    """`cells` holds a Formula, a number, text, a truth or a date for each cell that is filled.

    `stored` is what each showed when the file was saved.
    """

    def __init__(self, path: PathLike) -> None:
        self.path, self.name = path, Path(path).name
        self.cells, self.stored = dict[Place, Any](), dict[Place, Any]()
        self.hidden_rows: dict[str, set[int]] = {}
        with open_workbook(path) as book:
            self.sheets = {sheet.title.lower(): sheet.title for sheet in book.worksheets}
            for title in self.sheets.values():
                cells, self.hidden_rows[title] = saved_cells(book, title)
                for cell in cells:
                    place = Place(title, cell.row, cell.column)
                    self.cells[place], self.stored[place] = _content(cell), cell.value
            self.names = {(on, n.lower()): (n, text) for on, n, text in defined_names(book)}
            self.tables = {
                table.displayName.lower(): (sheet.title, table)
                for sheet in book.worksheets
                for table in _tables_of(book, sheet)
            }
        self._mark_spills()

    def _mark_spills(self) -> None:
        """Past its first cell, a file holds such a formula's results as if they were typed."""
        formulas = {at: own for at, own in self.cells.items() if isinstance(own, Formula)}
        for first, formula in formulas.items():
            if formula.spills and (block := self._addressed(formula.spills, first.sheet)):
                is_small = block.height * block.width < len(self.cells)
                within = block.places if is_small else list(filter(block.holds, self.cells))
                self.cells |= {at: Formula("", formula.spills) for at in within if at != first}

    @cached_property
    def _last_rows(self) -> dict[str, int]:
        return {place.sheet: place.row for place in sorted(self.cells)}

    @cached_property
    def _cell_names(self) -> dict[Block | None, str]:
        own = ((n, f) for n, f in self.names.values() if self._sheet_of(f).lower() in self.sheets)
        return {self._addressed(text, ""): name for name, text in own if text.count("$") > 1}

    def defined(self, name: str, home: Place) -> str | None:
        """What a name stands for in the formula at `home`."""
        found = self.names.get((home.sheet, name.lower())) or self.names.get(("", name.lower()))
        return found and _seen_from(found[1], home)

    def block(self, reference: str, home: Place) -> Block | None:
        """The cells that an address, a table's column or a name means in the formula at `home`."""
        meaning = self.defined(reference, home) or reference
        name, bracket, _ = meaning.partition("[")
        if bracket and not name:  # within a table, its own name may be left out
            areas = ((own, self._in_table(own, "[#All]", home)) for own in self.tables)
            name = next((own for own, area in areas if area.holds(home)), "")
        if name.lower() in self.tables and (not bracket or meaning.endswith("]")):
            return self._in_table(name, meaning, home)
        return self._addressed(meaning, home.sheet)

    @staticmethod
    def _sheet_of(reference: str) -> str:
        sheet = reference.rpartition("!")[0]
        return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet

    def _addressed(self, reference: str, home: str) -> Block | None:
        address = reference.rpartition("!")[2].replace("$", "")
        title = self._sheet_of(reference) or home
        is_known = title.lower() in self.sheets
        if not ADDRESS.fullmatch(address) or (not is_known and re.search(r"[!(*/+]", title)):
            return None
        if not is_known:
            raise OptionError(
                f"There is no sheet {title}.{suggestion(title, self.sheets.values())}"
            )
        title = self.sheets[title.lower()]
        left, top, right, bottom = range_boundaries(address.upper())
        top, bottom = sorted((top or 1, bottom or self._last_rows.get(title, 1)))
        return Block(Place(title, top, min(left, right)), bottom - top + 1, abs(right - left) + 1)

    def _in_table(self, name: str, reference: str, home: Place) -> Block:
        sheet, table = self.tables[name.lower()]
        left, top, right, bottom = range_boundaries(table.ref)
        start, end = top + (table.headerRowCount != 0), bottom - (table.totalsRowCount or 0)
        rows = {
            "#all": (top, bottom),
            "#data": (start, end),
            "#headers": (top, top),
            "#totals": (bottom, bottom),
            "#this row": (home.row, home.row),
        }
        parts = [part.lower() for part in _TABLE_PART.findall(reference) if part]
        parts += ["#this row"] if "[@" in reference else []
        ends = [row for part in parts if part in rows for row in rows[part]] or [start, end]
        headings = [heading.lower().replace("_x000a_", "\n") for heading in table.column_names]
        named = [re.sub("'(.)", r"\1", part) for part in parts if part not in rows]
        if absent := [heading for heading in named if heading not in headings]:
            raise EquationError(f"The table {name} has no column {absent[0]}.")
        columns = [left + headings.index(heading) for heading in named] or [left, right]
        first = Place(sheet, min(ends), min(columns))
        return Block(first, max(ends) - first.row + 1, max(columns) - first.column + 1)

    def mentions(self, name: str) -> bool:
        """Whether some text has this word, in this case."""
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        return any(isinstance(text, str) and word.search(text) for text in self.cells.values())

    def _words(self, place: Place) -> str:
        content = self.cells.get(place)
        return " ".join(content.strip(" =:").split())[:60] if isinstance(content, str) else ""

    @cached_property
    def _tops(self) -> dict[Place, Place]:
        """For each cell without words, the nearest above it that has some or is empty."""
        tops: dict[Place, Place] = {}
        for place in sorted(at for at in self.cells if not self._words(at)):
            tops[place] = tops.get(above := place.moved(-1, 0), above)
        return tops

    def _heading(self, place: Place) -> str:
        """The words at the top of its column of cells, with the unit if that has its own row."""
        above = self._tops.get(place.moved(-1, 0), place.moved(-1, 0))
        words, higher = self._words(above), self._words(above.moved(-1, 0))
        return f"{higher} ({words.strip('()[]')})" if higher and _is_unit(words) else words

    def labels(self, place: Place) -> list[str]:
        """What the sheet calls a cell: its defined name, its symbol, then its description."""
        beside = [place.moved(0, -count) for count in range(1, _LABEL_REACH + 1)]
        own = takewhile(lambda at: isinstance(self.cells.get(at, ""), str), beside)
        words = [text for text in map(self._words, own) if text]
        words = [text for text in words[:1] if not (words[1:] and _is_unit(text))] + words[1:]
        right = self.cells.get(place.moved(0, 1), "")
        if (not words or not isinstance(right, str)) and (heading := self._heading(place)):
            # A column of like cells shares its heading, so each takes its address too.
            own_kind, next_kind = (
                isinstance(self.cells.get(place.moved(n, 0)), Formula) for n in (0, 1)
            )
            is_last = place.moved(1, 0) not in self.cells or own_kind != next_kind
            is_alone = not words and self._words(place.moved(-1, 0)) and is_last
            words = [heading if is_alone else f"{heading} {place.address}", *words]
        name = self._cell_names.get(Block(place))
        return [*filter(None, [name]), *words] or [place.address]


def _is_unit(words: str) -> bool:
    """A single letter is more likely a symbol, except for metres."""
    bare = words.strip("()[]")
    return bare in NO_UNIT or (is_unit(bare) and (len(words) > 1 or bare in "m%°"))
