"""How a model responds to one input while the others stay at typical values."""

from collections.abc import Callable, Mapping

import numpy as np

from plainfit.errors import ModelError
from plainfit.expression import Floats
from plainfit.model import Input, Model

POINTS = 41
_SENSITIVITY_POINTS = 501

Predictor = Callable[[Floats], Floats]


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


def responses(
    predict: Predictor, held: Floats, columns: Mapping[int, Input], points: int = POINTS
) -> dict[str, Floats]:
    """By symbol, the results at each input's `sweep_values`. `columns` gives its place in a row."""
    return {
        item.symbol: predict(swept(held, index, values))
        for index, item in columns.items()
        if len(values := sweep_values(item, points))
    }


def shares_of_swing(
    predict: Predictor, held: Floats, columns: Mapping[int, Input]
) -> dict[str, float]:
    """Eq. 12: each response's highest less its lowest value, as a percentage of their sum."""
    curves = responses(predict, held, columns, _SENSITIVITY_POINTS)
    defined = {symbol: curve[np.isfinite(curve)] for symbol, curve in curves.items()}
    swings = {symbol: float(np.ptp(own)) if len(own) else 0.0 for symbol, own in defined.items()}
    return {symbol: 100 * swing / (sum(swings.values()) or 1) for symbol, swing in swings.items()}


def sensitivity(model: Model) -> dict[str, float]:
    """The pile paper's Eq. 12 about the typical row, by symbol."""
    return shares_of_swing(model.raw, typical_row(model), dict(enumerate(model.inputs)))
