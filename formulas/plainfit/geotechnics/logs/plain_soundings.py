"""Cone soundings from a plain table, and what the rows above its headings say of them."""

import re
from collections.abc import Iterator

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Floats, Integers
from plainfit.geotechnics.logs.cells import NO_DEPTH, Cells
from plainfit.geotechnics.logs.columns import Columns, unit_of
from plainfit.geotechnics.logs.log import Sounding
from plainfit.geotechnics.logs.soundings import Channel, in_method_units, sounding
from plainfit.units.factors import METRES

_AREA_RATIO = r"(?:net |cone )*(?:area|a)[ _-]?(?:ratio|factor)(?:,? \(?a\)?)?|^a"
_PREDRILLED = r"pre[ _-]?(?:drill|bor|excavat)\w*(?: depth)?"
_DEEPEST = 100  # m


def may_be_feet(columns: Columns) -> bool:
    """Imperial pressures, depths beyond a cone's reach, or steps of 1, 2 or 5 cm in feet."""
    depths = columns["depth"][0].numbers
    depths = depths[np.isfinite(depths)]
    step = np.median(np.diff(depths)) * METRES["ft"] if len(depths) > 1 else 0
    units = " ".join(unit_of(role, columns) for role in ("qc", "qt", "fs")).lower()
    converted = any(abs(step - metric) < 0.015 * metric for metric in (0.01, 0.02, 0.05))
    return bool(re.search("sf|si|ft", units) or converted or depths.max(initial=0) > 0.7 * _DEEPEST)


def _depths(cells: Cells, metres: float) -> Floats:
    depths = cells.columns["depth"][0].numbers * metres
    for index in np.flatnonzero(~(np.isfinite(depths) & (depths >= 0))).tolist():
        raise cells.error("depth", index, NO_DEPTH)
    return depths.round(9)


def _check_one_sounding(cells: Cells, name: str, indices: Integers, depths: Floats) -> None:
    steps = np.diff(depths[indices])
    for at in np.flatnonzero(steps < -0.5) if (steps > 0).any() else ():
        raise TableError(
            f"The depths of {name} start again at row {cells.table.row_numbers[indices[at + 1]]} "
            f"of {cells.table.source}. If it is one sounding, sort it by depth. Otherwise name "
            "each row's sounding in a column 'Location'."
        )


def read_soundings(cells: Cells, metres: float, notices: list[str]) -> Iterator[Sounding]:
    """`metres` is the unit of the depths. Adds to `notices` what the user should know."""
    channels = {
        role: Channel(found[0].heading, found[0].numbers, unit_of(role, cells.columns))
        for role in ("qc", "qt", "fs", "u2")
        if (found := cells.columns[role])
    }
    ratios = [column.numbers for column in cells.columns["area_ratio"]]
    stated = cells.stated(_AREA_RATIO)
    can_correct = "u2" in channels and (ratios or stated)
    if "qt" in channels and not ("qc" in channels and can_correct):
        notices.append(f"{channels['qt'].heading} is already corrected for pore pressure.")
        channels = {"qc": channels["qt"], "fs": channels["fs"]}
    columns, settled = in_method_units(
        cells.table.source, channels["qc"], channels["fs"], channels.get("u2"), metric=metres == 1
    )
    columns["depth"] = _depths(cells, metres)
    notices += settled
    predrilled = cells.stated(_PREDRILLED, metres)
    for name, indices in cells.by_name().items():
        _check_one_sounding(cells, name, indices, columns["depth"])
        yield sounding(
            name,
            cells.table.row_numbers[indices],
            {symbol: column[indices] for symbol, column in columns.items()},
            area_ratio=_first_or_own(ratios[0][indices]) if ratios else stated,
            water=cells.water(indices, metres).depth,
            predrilled=predrilled,
        )


def _first_or_own(values: Floats) -> Floats:
    """A value that is written once holds for the whole sounding."""
    return np.where(np.isfinite(values), values, values[np.argmax(np.isfinite(values))])
