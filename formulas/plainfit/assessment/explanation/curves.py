"""How a model responds to one input while the others stay at typical values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plainfit.errors import ModelError
from plainfit.expression import Floats
from plainfit.model import Input, Model

POINTS = 41
SENSITIVITY_POINTS = 501


@dataclass(frozen=True, eq=False)
class Curve:
    """`x` holds positions for a text input. `raw` skips the checks; `value` is NaN if refused."""

    input: Input
    x: Floats
    raw: Floats
    value: Floats


def typical_row(model: Model) -> Floats:
    """Each input's stated typical value, else the first worked example's, else mid-range.

    A fitted model's are the means of its data, unless in a gap. Optional inputs are left out.
    """
    answered = [example.inputs for example in model.examples if not example.refused]
    example = model.matrix([answered[0]])[0] if answered else [np.nan] * len(model.inputs)
    return np.array([_typical(*pair) for pair in zip(model.inputs, example, strict=True)])


def _typical(item: Input, example: float) -> float:
    if item.typical is not None:
        return item.typical
    if item.optional or not np.isnan(example):
        return example
    if item.categories:
        return 0.0
    ends = [end for end in item.range if end is not None]
    if not ends:
        raise ModelError(f"{item.title} has no range, so it has no typical value.")
    return float(np.mean(ends))


def is_skewed(low: float, middle: float, high: float) -> bool:
    """Whether positive values that centre on `middle` would crowd one end of an even scale."""
    return 0 < 20 * low < high and middle - low < (high - low) / 5


def has_log_scale(item: Input) -> bool:
    low, high = item.range
    return is_skewed(low, item.typical, high) if low and high and item.typical else False


def sweep_values(item: Input, points: int = POINTS) -> Floats:
    """Every category, or even steps over its scale; nothing if the range has an open end."""
    if item.categories:
        return np.arange(len(item.categories), dtype=np.float64)
    low, high = item.range
    if low is None or high is None:
        return np.empty(0)
    spaced = np.geomspace if has_log_scale(item) else np.linspace
    return spaced(low, high, points if high > low else 1)


def swept(held: Floats, index: int, values: Floats) -> Floats:
    """The row `held` once for each of `values`, which take the place of its input `index`."""
    rows = np.tile(held, (len(values), 1))
    rows[:, index] = values
    return rows


def response_curves(model: Model, points: int = POINTS, held: Floats | None = None) -> list[Curve]:
    """A curve for each input that has a range or categories, about `held` or the typical row."""
    held = typical_row(model) if held is None else held
    curves = []
    for index, item in enumerate(model.inputs):
        if len(x := sweep_values(item, points)):
            rows = swept(held, index, x)
            curves.append(Curve(item, x, model.raw(rows), model.predict(rows)))
    return curves


def sensitivity(model: Model, held: Floats | None = None) -> dict[str, float]:
    """The pile paper's Eq. 12 by symbol, in per cent."""
    curves = response_curves(model, SENSITIVITY_POINTS, held)
    shares = shares_of_swing([curve.raw for curve in curves])
    return {curve.input.symbol: share for curve, share in zip(curves, shares, strict=True)}


def shares_of_swing(responses: Sequence[Floats]) -> list[float]:
    """Eq. 12: each response's highest less its lowest value, as a percentage of their sum."""
    defined = (response[np.isfinite(response)] for response in responses)
    swings = [float(np.ptp(values)) if len(values) else 0.0 for values in defined]
    return [100 * swing / (sum(swings) or 1) for swing in swings]
