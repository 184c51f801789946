"""The libraries compare in single precision; a spreadsheet compares 15 digits, loosely.

A limit here sends every input the way that the library does, in Python and in a spreadsheet
alike, but for a sliver within 4e-14 (relative) of the point where single precision rounds.
"""

import numpy as np

from plainfit.expression import Floats, format_number
from plainfit.fitting.baselines.scaler import Scaler, moments, power_of_two_near

# LibreOffice takes numbers within 4e-15 of each other, relatively, for equal, and IronCalc those
# that round to the same 15 digits or differ by less than 2.2e-16.
_RELATIVE_CLEARANCE, _CLEARANCE_OF_ZERO = 3e-14, 1e-15
_SMALLEST_DISTINCT_LIMIT = 2e-8
_ZERO = 1e-40  # below any normal single-precision number


def scaler_for_trees(X: Floats, y: Floats) -> Scaler:
    """So that the libraries' fixed tolerances lose nothing. Ordinary inputs are unchanged.

    scikit-learn never splits values within 1e-7 of each other, such as permeabilities in m/s,
    and single precision blurs a column that is far from zero, such as northings.
    """
    lowest, spans = X.min(axis=0), np.ptp(X, axis=0)
    centres = np.where(np.abs(lowest) > 1e3 * spans, lowest, 0.0)
    steps = np.diff(np.sort(X, axis=0), axis=0)
    finest = np.min(steps, axis=0, where=steps > 0, initial=1.0)
    scales = np.maximum(np.minimum(1.0, finest * 1e6), spans * 1e-30)
    mean, deviation = (float(moment) for moment in moments(y))
    return Scaler(
        centres,
        power_of_two_near(scales),
        mean if abs(mean) > 1e3 * deviation else 0.0,
        power_of_two_near(deviation or 1.0).item(),
    )


def limits_for(
    thresholds: Floats, centre: float, scale: float, *, single: bool = True
) -> tuple[Floats, float]:
    """Limits, and a factor, such that x * factor <= limit where the library's test holds.

    That test is float32((x - centre) / scale) <= threshold; unless `single`, with no rounding.
    """
    distinct, positions = np.unique(thresholds, return_inverse=True)
    nearest = distinct.astype(np.float32)
    below = np.where(nearest > distinct, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    turning = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
    # Half of scikit-learn's thresholds are such turning points, so the tie must go the right way.
    side = np.where(turning.astype(np.float32) <= distinct, 1.0, -1.0)
    at_zero = np.abs(turning) < _ZERO
    side[at_zero] = np.sign(turning[at_zero])
    limits = centre + scale * (np.where(at_zero, 0.0, turning) if single else distinct)
    smallest = np.min(np.abs(limits), where=limits != 0, initial=1.0)
    factor = 10.0 ** -np.floor(np.log10(smallest)) if smallest < _SMALLEST_DISTINCT_LIMIT else 1.0
    sizes = np.abs(limits)
    if not single:  # a threshold may be a row's own value, which centring has rounded
        side, sizes = np.ones(len(limits)), np.maximum(sizes, abs(centre))
    clearance = np.where(sizes == 0, _CLEARANCE_OF_ZERO, sizes * factor * _RELATIVE_CLEARANCE)
    shown = [float(format_number(limit)) for limit in (limits * factor + side * clearance).tolist()]
    return np.array(shown)[positions], float(factor)
