"""A workbook's formulas as tokens: what each reads and calls, and which are copies of another."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from openpyxl.utils import column_index_from_string

from plainfit.errors import PlainfitError
from plainfit.notation.excel.tokens import CORNER, FILE_PREFIX, TOKEN, is_operand
from plainfit.notation.grid import ADDRESS, DOWN, Block, Formula, Grid, Place

TYPED = "typed"  # the pattern of a plain number
TOTALS = frozenset({"SUM", "SUMPRODUCT", "SUBTOTAL", "AVERAGE", "MAX", "MIN", "COUNT", "SUMIF"})
LOOKUPS = frozenset({"VLOOKUP", "HLOOKUP", "XLOOKUP", "LOOKUP", "MATCH", "INDEX"})
_LONGEST_SHOWN = 90


class Slip(NamedTuple):
    kind: str
    place: Place
    words: str  # what follows the cell's address


class Use(NamedTuple):
    """A call of a function, with the text of each argument."""

    function: str
    args: list[str]


class Reference(NamedTuple):
    text: str
    block: Block
    function: str  # the innermost around it


def step(place: Place, axis: int, count: int) -> Place:
    return place.moved(count, 0) if axis == DOWN else place.moved(0, count)


def shown(formula: str) -> str:
    text = FILE_PREFIX.sub("", formula)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def _is_number_as_text(content: object) -> bool:
    return isinstance(content, str) and bool(
        re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", content.strip())
    )


def _relative(token: str, place: Place) -> str:
    """A reference as R1C1 notation has it, which is the same in every copy of a formula."""

    def corner(found: re.Match[str]) -> str:
        column = column_index_from_string(found[2]) - (0 if found[1] else place.column)
        return f"<{found[3]}{int(found[4]) - (0 if found[3] else place.row)},{found[1]}{column}>"

    sheet, mark, address = token.upper().rpartition("!")
    is_cell = ADDRESS.fullmatch(address.replace("$", ""))
    return sheet + mark + (CORNER.sub(corner, address) if is_cell else address)


class Formulas:
    """`patterns` has every number and formula. Copies of a formula have the same pattern."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.patterns: dict[Place, str] = {}
        self.uses: dict[Place, list[Use]] = {}
        self.references: dict[Place, list[Reference]] = {}
        for place, content in grid.cells.items():
            if isinstance(content, Formula) and content.text:
                self._read(place, content.text)
            elif type(content) in (int, float) or _is_number_as_text(content):
                self.patterns[place] = TYPED

    def block(self, text: str, place: Place) -> Block | None:
        with suppress(PlainfitError):
            return self.grid.block(text, place)
        return None

    def _read(self, place: Place, formula: str) -> None:
        self.uses[place], self.references[place] = [], []
        pattern: list[str] = []
        inside: list[tuple[Use, int]] = []  # with where its current argument starts
        name = ""
        for token in TOKEN.finditer(formula):
            text = token[0]
            if is_operand(token):
                if block := self.block(text, place):
                    around = next((use.function for use, _ in inside[::-1] if use.function), "")
                    self.references[place].append(Reference(text, block, around))
                pattern.append(_relative(text, place))
            else:
                pattern.append(text.upper())
            if text in ("(", "{"):
                inside.append((Use(name, []), token.end()))
            elif text in (",", ")", "}") and inside:
                use, start = inside.pop()
                use.args.append(formula[start : token.start()].strip())
                inside += [(use, token.end())] if text == "," else []
                self.uses[place] += [use] if text == ")" else []
            name = FILE_PREFIX.sub("", text).upper() if token.lastgroup == "name" else ""
        self.patterns[place] = "".join(pattern).replace("=+", "=")

    def totalled(self, place: Place) -> Iterator[Reference]:
        """The ranges that it adds up, or otherwise reduces to one number."""
        own = self.references.get(place, ())
        return (r for r in own if r.function in TOTALS and r.block != Block(r.block.first))

    def is_total(self, place: Place, axis: int) -> bool:
        """Whether it totals cells above it (DOWN) or to its left (ACROSS)."""
        own = self.references.get(place, ())
        earlier = [r.block for r in own if r.block.last.along(axis) < place.along(axis)]
        added = {r.block for r in own if "$" not in r.text and r.block in earlier}
        in_line = [b for b in added if b.first.along(1 - axis) == place.along(1 - axis)]
        spans = (r.block for r in self.totalled(place) if r.block in earlier)
        return len(in_line) > 1 or any(b.first.along(axis) < b.last.along(axis) for b in spans)
