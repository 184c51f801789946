"""exp, ln and tanh as polynomials, which vectorise where the library's do not.

They serve the search alone. What is returned is refitted and scored with numpy's functions.
"""

import math

import numpy as np
from numpy.typing import NDArray

from plainfit.fitting.compiling import compiled

Singles = NDArray[np.float32]  # enough for a search
_LN_2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(10, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(15, 0, -2))
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
_BITS_OF_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@compiled
def quick_exp(x: float) -> float:
    """2^k * exp(r), where |r| <= ln(2)/2."""
    x = min(700.0, max(-700.0, x))
    doublings = np.floor(x / _LN_2 + 0.5)
    rest, series = x - doublings * _LN_2, 0.0
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    bits = np.int64((np.int32(doublings) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return float(series * bits.view(np.float64))


@compiled
def single_exp(x: np.float32) -> np.float32:
    """The same in single precision, for |x| < 87. Twice as many fit in a vector."""
    doublings = np.floor(x / np.float32(_LN_2) + np.float32(0.5))
    rest, series = x - doublings * np.float32(_LN_2), np.float32(0)
    for coefficient in _EXP_SERIES[-8:]:
        series = series * rest + np.float32(coefficient)
    return series * np.int32((np.int32(doublings) + 127) << 23).view(np.float32)


@compiled
def quick_log(x: float) -> float:
    """k ln(2) + 2 atanh((m - 1)/(m + 1)), where x = 2^k * m. Zero gives -709, not infinity."""
    bits = np.float64(x).view(np.int64)
    doublings = (bits - _BITS_OF_ROOT_HALF) >> _MANTISSA_BITS
    mantissa = np.int64(bits - (doublings << _MANTISSA_BITS)).view(np.float64)
    ratio, series = (mantissa - 1) / (mantissa + 1), 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return float(np.int32(doublings) * _LN_2 + series * ratio)


@compiled
def quick_tanh(x: float) -> float:
    return 1 - 2 / (quick_exp(2 * x) + 1)
