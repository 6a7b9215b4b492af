"""The promises of docs/how-it-works.md that concern the engine, on seeded random scenes."""

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from tests.shapes import blobs, result_of, table_of
from vic3d.core.kernels import KERNELS
from vic3d.core.survey import Sample, Totals
from vic3d.pipeline import Runner
from vic3d.pipeline.chunks import Streamed
from vic3d.recipe import Recipe, Step


def scene(seed, rows=1500):
    """Some rows, and settings that vary with the seed."""
    points = blobs(seed, rows, count=2 + seed % 5, dimensions=3 - seed % 3 % 2 * (1 + seed % 2))
    cut = [{}, {"enclose": 0.6}, {"enclose": 0.95}][seed % 3]
    return points, {"field": {"kernel": list(KERNELS)[seed % 6]}, "cut": cut}


@pytest.mark.parametrize("seed", range(9))
def test_what_is_seen_is_what_is_exported(seed):
    points, step = scene(seed)
    result = result_of(points, **step)
    assert np.array_equal(result.model.apply(result.table).labels, result.labels)
    grid, random = result.model.field_tree.grid, np.random.default_rng(seed)
    assert result.model.leaves
    for leaf in result.model.leaves:
        assert np.array_equal(leaf.solid(points) >= 0, result.labels == leaf.number)
        mesh = trimesh.Trimesh(leaf.solid.vertices, leaf.solid.faces)
        assert mesh.is_watertight
        assert mesh.is_winding_consistent
        assert mesh.volume > 0
        # Wherever the function changes sign between two near points, the mesh is no more than a cell away.
        probes = points[result.labels == leaf.number][random.integers(leaf.cluster.rows, size=3000)]
        probes += random.normal(size=probes.shape) * grid.bandwidth
        beside = probes + random.uniform(-0.1, 0.1, probes.shape) * grid.cell
        crossed = probes[leaf.solid.contains(probes) != leaf.solid.contains(beside)]
        vertices = KDTree(leaf.solid.vertices[:, : grid.dimensions] / grid.cell)
        assert (vertices.query(crossed / grid.cell, p=np.inf)[0] <= 1.1).all()


@pytest.mark.parametrize("far", [1e3, 1e6, 1e30])
def test_the_grid_follows_the_bandwidth_and_never_the_extent(far):
    points = blobs()
    near, wide = (result_of(rows, field={"bandwidth": 0.5}) for rows in (points, np.vstack([points, [far, 0, -far]])))
    assert np.array_equal(wide.model.field_tree.grid.cell, near.model.field_tree.grid.cell)
    assert len(wide.model.field_tree.field.bricks) < 1.1 * len(near.model.field_tree.field.bricks)
    assert np.median(np.abs(wide.density[:-1] / near.density - 1)) < 0.01


@pytest.mark.parametrize(("seed", "rows"), [*((seed, 1500) for seed in range(6)), (6, 60_000)])
def test_order_origin_and_unit_change_nothing(seed, rows):
    points, step = scene(seed, rows)
    random = np.random.default_rng(seed)
    order, shift, unit = random.permutation(rows), random.normal(0, 1000, points.shape[1]), 10 ** random.uniform(-6, 6)
    labels = result_of(points, **step).labels
    assert np.array_equal(result_of(points[order], **step).labels, labels[order])
    assert np.array_equal(result_of(points + shift, **step).labels, labels)
    assert np.array_equal(result_of(points * unit, **step).labels, labels)
    assert (np.diff(np.bincount(labels[labels >= 0])) <= 0).all()


def test_equal_clusters_are_numbered_by_position():
    blob = np.random.default_rng(0).normal(size=(200, 3))
    labels = result_of(np.vstack([blob + 30, blob, blob - 30]), cut={"assign": "all"}, field={"bandwidth": 1.5}).labels
    assert labels.tolist() == [2] * 200 + [1] * 200 + [0] * 200


@pytest.mark.parametrize(("seed", "rows"), [(0, 1500), (1, 1500), (2, 40_000)])
def test_chunks_give_the_model_of_the_whole_table(seed, rows):
    points, step = scene(seed, rows)
    table, recipe = table_of(points), Recipe(root=Step(**step))
    chunks = Streamed(lambda: (table.take(part) for part in np.array_split(np.arange(rows), 7)))
    streamed = Runner(table.take(np.arange(500)), chunks).run(recipe).model
    assert np.array_equal(streamed.apply(table).labels, Runner(table).run(recipe).labels)


def test_the_sample_ignores_order_where_an_outlier_only_just_stretches_a_column():
    values = np.random.default_rng(0).normal(size=(30_000, 2))
    values[0, 0] = 25_600
    shuffled = [np.random.default_rng(seed).permutation(values) for seed in range(8)]
    assert len({Sample.of(rows, None, Totals.of(rows, None)).values.tobytes() for rows in shuffled}) == 1
