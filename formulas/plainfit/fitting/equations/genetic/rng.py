"""Random numbers inside kernels, by SplitMix64 (Steele, Lea and Flood, 2014).

A numpy Generator is not passed in: numba runs Python code to unpack one, and crashes if Ctrl-C
arrives while it does.
"""

import numpy as np
from numpy.typing import NDArray

from plainfit.fitting.compiling import compiled

RngState = NDArray[np.uint64]  # one number: the state
_STEP, _FIRST, _SECOND = map(
    np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)


@compiled
def uniform(rng_state: RngState) -> float:
    """From 0 up to 1."""
    rng_state[0] += _STEP
    bits = rng_state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@compiled
def below(limit: int, rng_state: RngState) -> int:
    return int(uniform(rng_state) * limit)
