"""A kernel as weights on the nodes around a node."""

from dataclasses import dataclass
from functools import cache, cached_property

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
    dimensions: int
    weights: np.ndarray
    """(TAPS, TAPS, TAPS) float32, summing to 1. Only the middle layer is used of an axis that the grid lacks."""
    passes: np.ndarray
    """(3, REACH + 1): for a separable kernel, the weights along each axis by distance; for another, ones."""
    separable: bool

    @cached_property
    def quarter(self) -> tuple[np.ndarray, np.ndarray]:
        """Unless separable: offsets (dx, dy), nearest first, and by dz the weight of their four mirror images' sum."""
        weights = self.weights[REACH:, REACH:, REACH:].copy()
        weights[0] /= 2
        weights[:, 0] /= 2
        offsets = np.argwhere(weights[:, :, 0] * (not self.separable))
        offsets = offsets[np.argsort(-np.count_nonzero(weights[*offsets.T], axis=1), kind="stable")]
        return offsets, np.ascontiguousarray(weights[*offsets.T].T)

    @cached_property
    def roughness(self) -> float:
        """The sum of the squared weights, to which the variance of a height is proportional."""
        return float(np.square(self.weights, dtype=np.float64).sum())

    @cached_property
    def own_height(self) -> float:
        """The height that a row gives itself, on average over its places in a cell."""
        return float(self._seen_by_itself(0, 0, 0))

    @cached_property
    def own_bend(self) -> float:
        """Minus the Laplacian, in bandwidths, that a row gives itself."""
        return 2 * self.dimensions * (self.own_height - self._seen_by_itself(0, 0, 1)) * CELLS_PER_BANDWIDTH**2

    def _seen_by_itself(self, *offset: int) -> float:
        blur = [[0, 1, 0]] * (3 - self.dimensions) + [[1 / 6, 2 / 3, 1 / 6]] * self.dimensions
        near = self.weights[tuple(slice(REACH + step - 1, REACH + step + 2) for step in offset)]
        return float(np.einsum("ijk,i,j,k", near, *blur))


@cache
def stencil_for(kernel: str, dimensions: int) -> Stencil:
    offsets = np.arange(-REACH, REACH + 1)
    flat = [(offsets == 0).astype(float)] * (3 - dimensions)
    if KERNELS[kernel].separable:
        line = KERNELS[kernel].influence(np.abs(offsets) / np.sqrt(_VARIANCE), 1)
        passes = np.array(flat + [line / line.sum()] * dimensions, np.float32)
        return Stencil(dimensions, np.einsum("i,j,k", *passes), passes[:, REACH:].copy(), separable=True)
    weights = _cell_averages(kernel, dimensions)
    for axis in flat:
        weights = np.multiply.outer(axis, weights)
    return Stencil(dimensions, weights.astype(np.float32), np.ones((3, REACH + 1), np.float32), separable=False)


def _cell_averages(kernel: str, dimensions: int, samples: int = 5) -> np.ndarray:
    """The kernel averaged over each cell, which tames its edge and adds 1/12 cell² of variance."""
    fine = (np.arange(TAPS * samples) + 0.5) / samples - TAPS / 2
    distance = np.sqrt(sum(axis**2 for axis in np.meshgrid(*[fine] * dimensions, indexing="ij", sparse=True)))
    values = KERNELS[kernel].influence(distance / np.sqrt(_VARIANCE - 1 / 12), dimensions)
    cells = values.reshape((TAPS, samples) * dimensions).sum(axis=tuple(range(1, 2 * dimensions, 2)))
    return cells / cells.sum()
