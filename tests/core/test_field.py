from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.core.reference import dense, exact_density, field_tree_of
from tests.shapes import blobs
from vic3d.core.counts import Counts, quantum_for
from vic3d.core.grid import Grid
from vic3d.core.kernels import KERNELS


@pytest.mark.parametrize("kernel", KERNELS)
def test_density_at_the_rows_against_the_exact_sum(kernel):
    points = blobs(rows=20_000, count=20)
    found = field_tree_of(points, 0.4, kernel).field.density(points[:300])
    error = np.abs(found / exact_density(points[:300], points, 0.4, kernel) - 1)
    assert np.median(error) < (0.05 if kernel == "square" else 0.02)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_weights_and_a_bandwidth_for_each_axis(dimensions):
    points, bandwidth = blobs(dimensions=dimensions), [0.3, 0.6, 1.2][:dimensions]
    weights = np.random.default_rng(0).uniform(0, 1e-9, len(points))
    found = field_tree_of(points, bandwidth, weights=weights).field.density(points)
    assert np.median(np.abs(found / exact_density(points, points, bandwidth, weights=weights) - 1)) < 0.02


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("kernel", ["gaussian", "parabolic"])
def test_pruned_bricks_hold_the_plain_convolution_and_all_that_reaches_the_floor(kernel, dimensions):
    field = field_tree_of(blobs(rows=300, dimensions=dimensions), 1.0, kernel, floor=0.3).field
    expected, first = dense(field)
    nodes = field.bricks.node_positions(np.arange(field.heights[:-1].size)) - first
    within = ((nodes >= 0) & (nodes < expected.shape)).all(axis=1)
    held = np.zeros(expected.shape)
    held[tuple(nodes[within].T)] = field.heights[:-1].ravel()[within].astype(float) * field.scale
    assert np.allclose(held[held > 0], expected[held > 0], rtol=1e-4)
    assert expected[held == 0].max(initial=0) < field.floor


@pytest.mark.parametrize("seed", range(3))
def test_pruning_changes_no_density(seed):
    points = blobs(seed, noise=0.3)
    pruned, whole = (field_tree_of(points, 0.3, floor=floor).field for floor in (20, 1e-9))
    assert len(pruned.bricks) < len(whole.bricks) / 3
    near = points + np.random.default_rng(seed).normal(0, 0.5, points.shape)
    assert np.array_equal(pruned.density(near), whole.density(near))


def test_chunks_add_up_exactly():
    points, weights = blobs(), np.random.default_rng(0).random(2000)
    grid, quantum = Grid(np.zeros(3), np.full(3, 0.5)), quantum_for(weights.sum())
    parts = [
        Counts.of(grid.locate(points[rows]), weights[rows], quantum) for rows in np.split(np.arange(2000), [1, 700])
    ]

    def entries(counts):
        return sorted(zip(map(tuple, counts.node_positions()), counts.amounts, strict=True))

    assert entries(Counts.sum(parts[::-1])) == entries(Counts.of(grid.locate(points), weights, quantum))


def test_points_that_are_missing_or_out_of_reach():
    field = field_tree_of(blobs(), 0.5).field
    density = field.density(np.array([[np.nan] * 3, [1e300, 0, 0], [0, -1e12, 0], [500, 0, 0]]))
    assert np.array_equal(density, [np.nan, 0, 0, 0], equal_nan=True)
    assert field.density(np.empty((0, 3))).shape == (0,)


def test_several_threads_at_once():
    points = blobs(rows=100_000)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: field_tree_of(points, 0.5).field.heights, range(3))
    assert all(np.array_equal(first, other) for other in others)
