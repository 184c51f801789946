"""Slips in what a function is given: an unsorted table, or a number for an error."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from plainfit.assessment.audit.slips.formulas import LOOKUPS, TYPED, Formulas, Slip, Use
from plainfit.notation.grid import Block, Formula, Place

_NUMBERS = re.compile(r"[-+(.]*[0-9](?:[-+*/^()%.0-9 ]|(?<=[0-9])E)*")  # such as 0, -1E6 or 1/3
_MOST_CELLS = 100_000


def _searched(formulas: Formulas, place: Place, use: Use) -> tuple[Block | None, int]:
    """The keys of a lookup, and 1 or -1 if it needs them rising or falling."""
    args = [arg.upper() for arg in use.args]
    block = formulas.block(use.args[1], place) if args[1:] else None
    if block is None:
        return None, 0
    column, row = block._replace(width=1), block._replace(height=1)
    match use.function:
        case "VLOOKUP" | "HLOOKUP":
            is_nearest = args[3:] in ([], ["TRUE"], ["TRUE()"], ["1"])
            return column if use.function == "VLOOKUP" else row, int(is_nearest)
        case "LOOKUP":
            return column if block.height >= block.width else row, 1
        case "MATCH":
            return block, {"1": 1, "-1": -1}.get("".join(args[2:]) if args[2:] else "1", 0)
        case "XLOOKUP":
            return block, {"2": 1, "-2": -1}.get("".join(args[5:]), 0)
    return None, 0


def _disorder(formulas: Formulas, keys: Block, way: int) -> str:
    grid = formulas.grid
    places = [place for place in keys.places if place in grid.cells]
    values: dict[Place, Any] = {
        p: grid.stored.get(p) if isinstance(grid.cells[p], Formula) else grid.cells[p]
        for p in places
    }
    numbers = {place: value for place, value in values.items() if type(value) in (int, float)}
    words = {
        place: value.lower() for place, value in values.items() if isinstance(value, str) and value
    }
    for (first, a), (second, b) in pairwise((numbers if numbers else words).items()):
        if (a > b) if way > 0 else (a < b):
            return f"{second} ({values[second]}) follows {first.address} ({values[first]})"
    return ""


def unsorted_lookups(formulas: Formulas) -> Iterator[Slip]:
    known: dict[tuple[Block, int], str] = {}
    for place, uses in formulas.uses.items():
        for use in uses:
            keys, way = _searched(formulas, place, use) if use.function in LOOKUPS else (None, 0)
            if not keys or not way or keys.height * keys.width > _MOST_CELLS:
                continue
            if (keys, way) not in known:
                known[keys, way] = _disorder(formulas, keys, way)
            if disorder := known[keys, way]:
                words = (
                    f"asks {use.function} for the nearest match, which needs "
                    f"{'rising' if way > 0 else 'falling'} keys, but {disorder}. Sort the table, "
                    "or ask for an exact match."
                )
                yield Slip("unsorted_lookup", place, words)


def _in_place_of_error(use: Use) -> str:
    function, args = use
    if function == "XLOOKUP":
        return "".join(args[3:4])
    tests_error = function == "IF" and re.match(r"IS(ERROR|ERR|NA)\(", args[0].upper())
    return args[1] or "0" if args[1:] and (tests_error or function in ("IFERROR", "IFNA")) else ""


def masked_errors(formulas: Formulas) -> Iterator[Slip]:
    for place, uses in formulas.uses.items():
        for instead in filter(None, map(_in_place_of_error, uses)):
            block = formulas.block(instead, place)
            is_typed = block is not None and formulas.patterns.get(block.first) == TYPED
            if is_typed or _NUMBERS.fullmatch(instead):
                words = (
                    f"gives {instead} whenever its calculation fails, so a failure passes for "
                    "a result. Let the error show, or test for the one case that is meant."
                )
                yield Slip("masked_error", place, words)
