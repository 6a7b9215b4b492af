"""Powers in plain arithmetic, which a compiled loop can do several at a time. C's `pow` takes them singly."""

import math

import numba
import numpy as np

_ROOT_OF_HALF = int(np.float64(0.5**0.5).view(np.int64))
_LOG_TERMS = tuple(2 / math.log(2) / odd for odd in range(15, 0, -2))
_EXP_TERMS = tuple(math.log(2) ** order / math.factorial(order) for order in range(11, -1, -1))
_LEAST_LOG = -500.0
"""Smaller results are zero, so that their products cannot become subnormal, which is slow."""


@numba.njit(inline="always", error_model="numpy")
def raised(base: float, exponent: float) -> float:
    """base ** exponent to twelve digits, for a base that is not negative and a result of at most 1."""
    bits = np.float64(base).view(np.int64)
    octave = (bits - _ROOT_OF_HALF) >> 52
    rest = np.int64(bits - (octave << 52)).view(np.float64)
    # The series of atanh gives the logarithm of the rest, which is within a factor of √2 of 1.
    ratio, series = (rest - 1) / (rest + 1), 0.0
    for term in _LOG_TERMS:
        series = series * (ratio * ratio) + term
    log = max(exponent * (np.int32(octave) + ratio * series), _LEAST_LOG)
    whole, power = np.rint(log), 0.0
    for term in _EXP_TERMS:
        power = power * (log - whole) + term
    power *= np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)
    return power if (log > _LEAST_LOG) & (base > 0) else 0.0
