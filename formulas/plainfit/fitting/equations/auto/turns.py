"""Where an equation changes direction within the range of its rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from plainfit.expression import format_number, symbols_in
from plainfit.fitting.data.rows import Rows, along
from plainfit.fitting.equation import column_symbol, result_of
from plainfit.fitting.front import written_out
from plainfit.model import Step

_CURVES, _LEVELS = 40, 101
_VISIBLE = 0.02  # of the target's standard deviation


def turn_notes(steps: Sequence[Step], rows: Rows, columns: Iterable[int]) -> Iterator[str]:
    """From the curve along each of the `columns` through each of some rows."""
    used, least = symbols_in(written_out(steps)), _VISIBLE * rows.y.std()
    starts = rows.X[:: len(rows.y) // _CURVES + 1]
    for column in columns:
        if (name := column_symbol(column).name) not in used:
            continue
        x, even = rows.X[:, column], np.linspace(0, 1, _LEVELS)
        levels = np.unique([*np.quantile(x, even[::4]), *(x.min() + even * np.ptp(x))])
        levels = levels if len(np.unique(x)) > 2 else np.unique(x)
        curves = result_of(steps, along(starts, column, levels)).reshape(len(starts), -1)
        places = []
        for word, own in (("peaks", curves), ("is lowest", -curves)):
            before = own - np.minimum.accumulate(own, axis=1)
            after = own - np.minimum.accumulate(own[:, ::-1], axis=1)[:, ::-1]
            heights = np.minimum(before, after)
            if (turning := heights.max(axis=1) > least).any():
                place = np.quantile(levels[heights[turning].argmax(axis=1)], 0.5, method="nearest")
                share = "" if turning.mean() > 0.5 else " for some rows"
                places.append(f"{word} near {name} = {format_number(float(place), 3)}{share}")
        rises = curves[:, -1] - curves[:, 0]
        if places:
            yield f"The equation turns: it {' and '.join(places)}."
        elif rises.max() > least and rises.min() < -least:
            yield f"The equation rises with {name} for some rows, and falls with it for others."
