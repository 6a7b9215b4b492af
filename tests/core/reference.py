"""Slow, obvious versions of what the engine does."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from vic3d.core.counts import Counts, quantum_for
from vic3d.core.field_tree import FieldTree
from vic3d.core.grid import Grid
from vic3d.core.kernels import KERNELS


def exact_density(at, points, bandwidth, kernel="gaussian", weights=None):
    bandwidth = np.resize(bandwidth, points.shape[1])
    influence = KERNELS[kernel].influence(cdist(at / bandwidth, points / bandwidth), points.shape[1])
    return influence @ (np.ones(len(points)) if weights is None else weights) / bandwidth.prod()


def field_tree_of(points, bandwidth, kernel="gaussian", weights=None, floor=None):
    grid = Grid(np.median(points, axis=0), np.resize(bandwidth, points.shape[1]).astype(float))
    total = len(points) if weights is None else weights.sum()
    return FieldTree.of(grid, kernel, Counts.of(grid.locate(points), weights, quantum_for(total)), 1.0, floor)


def dense(field):
    """The density on one box of nodes round all the counts, by a plain convolution, and its first node's position."""
    nodes = field.counts.node_positions()
    margin = 8 * (np.arange(3) >= 3 - field.grid.dimensions)
    first = nodes.min(axis=0) - margin
    counts = np.zeros(nodes.max(axis=0) + margin + 1 - first)
    np.add.at(counts, tuple((nodes - first).T), field.counts.amounts)
    return ndimage.convolve(counts, field.stencil.weights.astype(float), mode="constant") * field.scale, first


def components(density, threshold):
    """Each node's connected part of {density >= threshold}, from 1, and their number."""
    return ndimage.label(density >= threshold, np.ones((3, 3, 3)))
