"""The shapes of one row's influence.

Every kernel is scaled to integrate to 1 and to have a standard deviation of one bandwidth on each axis, in any number
of dimensions, so changing kernel keeps the meaning of bandwidth and threshold.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np


@dataclass(frozen=True)
class Kernel:
    """A radial profile over u = r / R, taken as zero beyond u = 1."""

    profile: Callable[[np.ndarray], np.ndarray]
    written: str
    """The profile as a cluster's formula prints it."""
    separable: bool = False
    """Whether it is a product of one such profile per axis."""

    def radius(self, dimensions: int) -> float:
        """R, in bandwidths."""
        return math.sqrt(dimensions * _moment(self, dimensions - 1) / _moment(self, dimensions + 1))

    def integral(self, dimensions: int) -> float:
        """Of the profile over all space, with distances in bandwidths."""
        sphere = 2 * math.pi ** (dimensions / 2) / math.gamma(dimensions / 2)
        return sphere * _moment(self, dimensions - 1) * self.radius(dimensions) ** dimensions

    def influence(self, distance: np.ndarray, dimensions: int) -> np.ndarray:
        """The density that one row adds at a distance, both measured in bandwidths."""
        u = np.asarray(distance) / self.radius(dimensions)
        return np.where(u <= 1, self.profile(np.minimum(u, 1)), 0) / self.integral(dimensions)


@cache
def _moment(kernel: Kernel, power: int) -> float:
    """The integral of u ** power * profile(u), by the midpoint rule."""
    u = (np.arange(6000) + 0.5) / 6000
    return float(np.mean(u**power * kernel.profile(u)))


# The Gaussian ends at R = 20 bandwidths, where nothing is left of it even in a few hundred dimensions.
_GAUSSIAN = Kernel(lambda u: np.exp(-200 * u**2), "exp(-r^2 / 2)", separable=True)

KERNELS = {
    "gaussian": _GAUSSIAN,
    "blobby": _GAUSSIAN,
    "metaball": Kernel(
        lambda u: np.where(u < 1 / 3, 1 - 3 * u**2, 1.5 * (1 - u) ** 2), "1 - 3u^2 up to u = 1/3, then 1.5 (1 - u)^2"
    ),
    "soft": Kernel(
        lambda u: 1 - 22 / 9 * u**2 + 17 / 9 * u**4 - 4 / 9 * u**6, "1 - (22/9) u^2 + (17/9) u^4 - (4/9) u^6"
    ),
    "parabolic": Kernel(lambda u: 1 - u**2, "1 - u^2"),
    "square": Kernel(np.ones_like, "1"),
}
