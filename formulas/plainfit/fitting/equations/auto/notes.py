"""What the user is told about a fit. An input is called x0, x1 ... until the Model names it."""

from collections.abc import Sequence

import numpy as np

from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import column_symbol
from plainfit.fitting.equations.auto.targets import FINAL_ROWS, MOST_INPUTS

_FAR = 5.0  # times the span of all the other values


def notes_on(rows: Rows, opposed: Sequence[int], *, constant: bool) -> tuple[str, ...]:
    """`opposed` lists the columns whose trend the data contradict."""
    notes = [
        f"The data run against the trend asked for in {column_symbol(column).name}. "
        "The equation keeps the trend, and so fits them less well."
        for column in opposed
    ]
    notes += _lone_extremes(rows)
    if constant and not notes:
        notes.append("No input clearly helps to predict the target, so the result is a constant.")
    if np.count_nonzero(np.ptp(rows.X, axis=0)) > MOST_INPUTS:
        notes.append(f"Only the {MOST_INPUTS} most promising input columns were searched.")
    if len(rows.y) > FINAL_ROWS:
        notes.append(f"The constants were fitted to a random sample of the {len(rows.y):,} rows.")
    return tuple(notes)


def _lone_extremes(rows: Rows) -> list[str]:
    return [
        f"The target's {end} value lies far from all the others, and can spoil the fit. "
        "Check it for a typing mistake."
        for end, y in (("largest", np.sort(rows.y)), ("smallest", np.sort(-rows.y)))
        if len(y) > 2 and y[-1] - y[-2] > _FAR * (y[-2] - y[0]) > 0
    ]
