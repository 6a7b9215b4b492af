"""A kernel as weights on the nodes around a node."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from vic3d.core.grid import CELLS_PER_BANDWIDTH
from vic3d.core.kernels import KERNELS

REACH = 5
"""In cells. The compact kernels end before it, and the Gaussian has fallen below a ten-thousandth after it."""
TAPS = 2 * REACH + 1

# Linear binning and linear reading each blur by a variance of 1/6 cell², so the stencil supplies only the rest.
_VARIANCE = CELLS_PER_BANDWIDTH**2 - 1 / 3


@dataclass(frozen=True, eq=False)
class Stencil:
    weights: np.ndarray
    """(TAPS, TAPS, TAPS) float32, summing to 1. Only the middle layer is used of an axis that the grid lacks."""
    passes: np.ndarray
    """(3, TAPS): for a separable kernel the weights along each axis, else empty."""

    @property
    def peak(self) -> float:
        return float(self.weights.max())

    @property
    def roughness(self) -> float:
        """The sum of the squared weights, to which sampling noise in the field's variance is proportional."""
        return float(np.square(self.weights, dtype=np.float64).sum())


@cache
def stencil_for(kernel: str, dimensions: int) -> Stencil:
    offsets = np.arange(-REACH, REACH + 1)
    flat = [(offsets == 0).astype(float)] * (3 - dimensions)
    if KERNELS[kernel].separable:
        line = KERNELS[kernel].influence(np.abs(offsets) / np.sqrt(_VARIANCE), 1)
        passes = np.array(flat + [line / line.sum()] * dimensions)
        return Stencil(np.einsum("i,j,k", *passes).astype(np.float32), passes.astype(np.float32))
    weights = _cell_averages(kernel, dimensions)
    for axis in flat:
        weights = np.multiply.outer(axis, weights)
    return Stencil(weights.astype(np.float32), np.empty((0, TAPS), np.float32))


def _cell_averages(kernel: str, dimensions: int, samples: int = 5) -> np.ndarray:
    """The kernel averaged over each cell, which tames its edge and adds 1/12 cell² of variance."""
    fine = (np.arange(TAPS * samples) + 0.5) / samples - TAPS / 2
    distance = np.sqrt(sum(axis**2 for axis in np.meshgrid(*[fine] * dimensions, indexing="ij", sparse=True)))
    values = KERNELS[kernel].influence(distance / np.sqrt(_VARIANCE - 1 / 12), dimensions)
    cells = values.reshape((TAPS, samples) * dimensions).sum(axis=tuple(range(1, 2 * dimensions, 2)))
    return cells / cells.sum()
