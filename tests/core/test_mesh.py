import numpy as np
import pytest
import trimesh
from skimage import measure

from tests.core.reference import components, dense, field_tree_of
from tests.shapes import blobs
from vic3d.core.cut import Cut
from vic3d.core.mesh import march
from vic3d.core.surfaces import meshes_of


def is_closed_and_outward(mesh):
    read = trimesh.Trimesh(mesh.vertices, mesh.faces)
    return read.is_watertight and read.is_winding_consistent and read.volume > 0


def mesh_of_box(values):
    """March a 17 × 17 × 17 box, positive inside, as eight bricks."""
    positions = np.indices((2, 2, 2), dtype=np.int32).reshape(3, -1).T.copy()
    blocks = np.array([values[x : x + 9, y : y + 9, z : z + 9].ravel() for x, y, z in 8 * positions], np.float32)
    return march(
        positions, blocks, np.where(blocks >= 0, 0, -1).astype(np.int32), np.zeros(1), np.zeros(3), np.ones(3)
    )[0]


def test_a_sphere_of_six_cells():
    mesh = mesh_of_box(6 - np.linalg.norm(np.indices((17,) * 3).T - [8.2, 7.9, 8.1], axis=-1))
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * 6**3, rel=0.03)
    assert mesh.area == pytest.approx(4 * np.pi * 6**2, rel=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_random_values_meet_every_case_and_still_close(seed):
    values = np.random.default_rng(seed).integers(-2, 2, (15,) * 3).astype(float)
    assert is_closed_and_outward(mesh_of_box(np.pad(values, 1, constant_values=-1)))


@pytest.mark.parametrize("seed", range(3))
def test_the_mesh_has_as_many_pieces_as_the_tree_would_find(seed):
    inside = np.pad(np.random.default_rng(seed).random((15,) * 3) < 0.08, 1)
    mesh = mesh_of_box(np.where(inside, 1.0, -1))
    assert is_closed_and_outward(mesh)
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).body_count == components(inside, 1)[1]


def test_against_scikit_image_on_the_whole_grid():
    field_tree = field_tree_of(blobs(noise=0), 0.8)
    vertices, faces, _, _ = measure.marching_cubes(
        dense(field_tree.field)[0], 2.0, spacing=field_tree.grid.cell, gradient_direction="ascent"
    )
    expected, meshes = trimesh.Trimesh(vertices, faces), meshes_of(field_tree, Cut.at(field_tree.tree, 2.0))
    assert sum(mesh.volume for mesh in meshes) == pytest.approx(expected.volume, rel=0.005)
    assert sum(mesh.area for mesh in meshes) == pytest.approx(expected.area, rel=0.005)


@pytest.mark.parametrize(("dimensions", "volume", "area"), [(1, 6, 2), (2, 9 * np.pi, 6 * np.pi)])
def test_fewer_dimensions_measure_length_or_area(dimensions, volume, area):
    points = np.random.default_rng(0).normal(0, 3, (400_000, dimensions))
    variance = 9 + 0.5**2
    at_three = len(points) * np.exp(-9 / (2 * variance)) / (2 * np.pi * variance) ** (dimensions / 2)
    field_tree = field_tree_of(points, 0.5)
    (mesh,) = meshes_of(field_tree, Cut.at(field_tree.tree, at_three))
    assert is_closed_and_outward(mesh)
    assert (mesh.volume, mesh.area) == pytest.approx((volume, area), rel=0.02)


def test_a_long_diagonal_costs_only_its_surface():
    points = np.linspace(0, 3000, 20_000)[:, None] * np.ones(3)
    field_tree = field_tree_of(points, 1.0, floor=0.1)
    (mesh,) = meshes_of(field_tree, Cut.at(field_tree.tree, 0.3))
    assert np.ptp(mesh.vertices, axis=0).min() > 3000
    assert len(field_tree.field.bricks) < 15_000  # Its box would take 180 million.
