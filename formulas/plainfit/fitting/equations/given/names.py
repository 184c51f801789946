"""Which names in a typed equation are columns, and which only look as if they were meant to be."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher

from plainfit.errors import EquationError
from plainfit.expression.names import symbol_for
from plainfit.notation.paper import plain_name
from plainfit.options import option
from plainfit.tables import Table, TableColumn
from plainfit.units.headings import loose_key

# Names that are constants by custom, even beside a column that differs only in case.
_CUSTOMARY = re.compile(r"[abc]_?\d{0,2}|[kmnABC]_?\d?")
_LOOK_ALIKES = str.maketrans("01", "ol")


def spellings(column: TableColumn) -> list[str]:
    names = (column.heading, column.label)
    return [*map(plain_name, names), *map(symbol_for, names)]


def columns_named(names: Sequence[str], table: Table) -> dict[str, TableColumn]:
    """Case and underscores are forgiven, unless the column is also named exactly: B^b."""
    found: dict[str, TableColumn] = {}
    for name in names:
        exact = [column for column in table.columns if name in spellings(column)]
        if len(exact) == 1:
            found[name] = exact[0]
        elif exact or any(name == column.repeats for column in table.columns):
            found[name] = table.column(name)  # which refuses a name that fits several
    taken = list(found.values())
    for name in names:
        is_word = len(name) > 1 and not _CUSTOMARY.fullmatch(name) and name not in found
        if is_word and (column := table.find(name)) and column not in taken:
            found[name] = column
    return found


def check_constants(
    constants: Sequence[str], used: Mapping[str, TableColumn], table: Table, steps: Collection[str]
) -> list[str]:
    """Refuse a likely slip of the keyboard, which would be fitted as a constant. Gives notices."""
    notices = []
    unused = [column for column in table.columns if column not in used.values()]
    for name in constants:
        if _CUSTOMARY.fullmatch(name):
            notices += [
                f"{name} is taken as a constant, and not as the column {column.heading}."
                for column in unused
                if name.swapcase() in spellings(column)
            ]
            continue
        meant = [f"the column {c.heading}" for c in unused if _suggests(name, spellings(c))]
        meant += [other for other in (*used, *steps) if _is_slip(name, other)]
        meant += [f"{name[0]}*{name[1:]}"] * (name[1:] in (*used, *steps) and name[0] in "abckm")
        if meant:
            raise EquationError(
                f"{name} is not a column. Did you mean {meant[0]}? If it is a constant to be "
                f"fitted, say so with {option('start', {name: 1})}."
            )
    return notices


def _suggests(name: str, names: Sequence[str]) -> bool:
    """Whether it is near a column that the equation does not use: M for Mw, or qt for qc."""
    key = loose_key(name)
    if len(key) == 1:
        return any(key == own.lower() or (len(own) < 4 and own[:1] == name) for own in names)
    for other in (own for own in map(loose_key, names) if len(own) > 1):
        is_sibling = len(key) == len(other) == 2 and (key[0] == other[0] or key == other[::-1])
        if key.startswith(other) or other.startswith(key) or is_sibling or _is_slip(key, other):
            return True
    return False


def _is_slip(name: str, other: str) -> bool:
    """dpeth for depth, or eo for e0; but x0 beside x and su_ref beside su are constants."""
    key, meant = (loose_key(text).translate(_LOOK_ALIKES) for text in (name, other))
    if key == meant:
        return len(key) > 1
    is_suffixed = key.startswith(meant) and not (len(meant) > 3 and key == meant + meant[-1])
    if is_suffixed or min(len(key), len(meant)) < 3 or _numbered_alike(name, other):
        return False
    return sorted(key) == sorted(meant) or SequenceMatcher(None, key, meant).ratio() >= 0.8


def _numbered_alike(name: str, other: str) -> bool:
    """term1 beside term2."""
    return name[:-1] == other[:-1] and name[-1].isdigit() and other[-1].isdigit()
