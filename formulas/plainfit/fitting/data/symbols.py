"""Short symbols for a table's columns, as an equation in a paper would have them."""

import re
from collections.abc import Sequence

from plainfit.expression.names import distinct, symbol_for
from plainfit.tables import Table, TableColumn

_LONGEST = 12
# No single letter is invented: columns also bind by symbol, and n would take an SPT's N.
_USUAL = {
    "unit_weight": "gamma",
    "dry_unit_weight": "gamma_d",
    "dry_density": "rho_d",
    "liquid_limit": "LL",
    "plastic_limit": "PL",
    "plasticity_index": "PI",
    "liquidity_index": "LI",
    "fines_content": "FC",
    "relative_density": "Dr",
    "specific_gravity": "Gs",
    "compression_index": "Cc",
    "friction_angle": "phi",
    "initial_void_ratio": "e0",
    "undrained_shear_strength": "su",
    "overconsolidation_ratio": "OCR",
}
_WITH_ITS_SYMBOL = re.compile(r"[^,(]{6,}(?:,\s*([^\W\d]\S{0,5})|\s\(([^\W\d]\S{0,5})\))")


def short_symbols(table: Table, columns: Sequence[TableColumn]) -> list[str]:
    """Each column's shortest symbol that no other column of the table could be taken for."""
    choices = {column: _spellings(column) for column in table.columns}
    symbols = []
    for column in columns:
        taken = {s.lower() for other, own in choices.items() if other is not column for s in own}
        free = (symbol for symbol in choices[column] if symbol.lower() not in taken)
        symbols.append(next(free, choices[column][-1]))
    return distinct(symbols)


def _spellings(column: TableColumn) -> list[str]:
    """From the shortest to the whole heading."""
    label = symbol_for(column.label)
    words = label.split("_")
    if stated := _WITH_ITS_SYMBOL.fullmatch(column.label):
        short = stated[1] or stated[2]
    elif len(label) > _LONGEST and len(words) > 1:
        # A word of one or two letters, or with a digit, is already a subscript.
        kept = (f"_{w}_" if len(w) < 3 or not w.isalpha() else w[0].upper() for w in words)
        short = "".join(kept)
    else:
        short = label
    return [symbol_for(_USUAL.get(label.lower(), short)), label, symbol_for(column.heading)]
