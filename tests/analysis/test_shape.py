from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.shapes import ring, two_blobs
from vic3d import SolidClustering
from vic3d.analysis.between import gap, overlap
from vic3d.analysis.shape import Shape, shape_of
from vic3d.analysis.similarity import similarity
from vic3d.core.primitives import box, cylinder, ellipsoid, sphere

ORIGIN = (0, 0, 0)
KINDS = ["ring", "ball", "rod"] * 3


def on_sphere(random, rows):
    directions = random.normal(size=(rows, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


@cache
def zoo(seed):
    """A model of rings, balls and rods of all sizes and directions, and the kind of each cluster."""
    random, parts = np.random.default_rng(seed), []
    for place, kind in enumerate(KINDS):
        size = (1, 1.5, 2.2)[place // 3]
        rows = int(500 * size**3)
        points = {
            "ring": ring(seed + place, rows, 3, 0.35),
            "ball": 1.8 * on_sphere(random, rows) * random.random((rows, 1)) ** (1 / 3),
            "rod": random.normal(0, 0.35, (rows, 3)) + random.uniform(-6, 6, (rows, 1)) * [1, 0, 0],
        }[kind]
        parts.append(Rotation.random(rng=random).apply(size * points) + np.array([50 * place, 0, 0]))
    model = SolidClustering(bandwidth=0.55, threshold=3).fit(np.vstack(parts))
    return model, [KINDS[round(solid.vertices[:, 0].mean() / 50)] for solid in model.solids_]


@pytest.mark.parametrize("seed", range(3))
def test_each_solids_most_similar_is_of_its_own_kind(seed):
    model, kinds = zoo(seed)
    assert sorted(kinds) == sorted(KINDS)
    for number, kind in enumerate(kinds):
        assert [kinds[other] for other in model.like(number).cluster[:2]] == [kind, kind]
    shapes = model.shapes()
    assert list(shapes.holes) == [int(kind == "ring") for kind in kinds]
    assert list(shapes.sphericity > 0.9) == [kind == "ball" for kind in kinds]


def test_shapes_are_found_across_models_and_size_counts_on_request():
    (model, kinds), (other, other_kinds) = zoo(0), zoo(1)
    found = model.like(kinds.index("ring"), {"other": other}, size=True).iloc[0]
    assert (found.model, found.cluster) == ("other", other_kinds.index("ring"))
    assert kinds[model.like(cylinder(ORIGIN, (0, 0, 9), 0.6)).cluster[0]] == "rod"


def test_similarity_ignores_position_and_rotation_and_optionally_size():
    one, turned = ellipsoid(ORIGIN, (1, 2, 4)), ellipsoid((9, 9, 9), (3, 6, 12), turn=(10, 70, 30))
    assert similarity(one, turned) > 0.98
    assert similarity(one, turned, size=True) == pytest.approx(1 / 3, abs=0.01)
    assert similarity(one, sphere((0, 0), 1)) == 0


def test_a_shell_has_one_cavity():
    random = np.random.default_rng(0)
    model = SolidClustering(bandwidth=0.6, threshold=2).fit(4 * on_sphere(random, 3000))
    assert model.shapes()[["pieces", "holes", "cavities"]].values.tolist() == [[1, 0, 1]]


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (sphere(ORIGIN, 3) - sphere(ORIGIN, 2) | sphere(ORIGIN, 1), (2, 0, 1)),
        (box(ORIGIN, (6, 3, 1)) - cylinder((1.5, 1.5, -1), (1.5, 1.5, 2), 1) - sphere((4.5, 1.5, 0.5), 1), (1, 2, 0)),
        (sphere((0, 0), 3) - sphere((0, 0), 1) | sphere((9, 0), 1), (2, 1, 0)),
        (sphere(0, 1) | sphere(5, 1), (2, 0, 0)),
        (sphere(ORIGIN, 1) & sphere((5, 0, 0), 1), (0, 0, 0)),
    ],
)
def test_pieces_holes_and_cavities(solid, expected):
    shape = Shape.of(solid.meshed(0.2))
    assert (shape.pieces, shape.holes, shape.cavities) == expected


def test_measures_agree_with_formulas():
    shape = shape_of(ellipsoid((1, 2, 3), (2, 5, 1), turn=(0, 0, 90))).row(("x", "y", "z"))
    names = "centre_x", "centre_z", "axis_1", "axis_2", "axis_3", "axis_1_x", "axis_3_z"
    assert [shape[name] for name in names] == pytest.approx([1, 3, 5, 2, 1, 1, 1], rel=0.01)
    assert shape_of(box(ORIGIN, (1, 1, 1))).sphericity == pytest.approx((np.pi / 6) ** (1 / 3), rel=0.02)
    assert shape_of(sphere((0, 0), 2)).sphericity == pytest.approx(1, rel=0.005)


def test_the_volumes_change_is_that_of_a_higher_cut():
    model = SolidClustering(bandwidth=0.7, threshold=2).fit(two_blobs() * [1, 1, 1.5])
    assert model.shapes().eval("volume * (1 + volume_change)").sum() == pytest.approx(
        model.recut(2.2).shapes().volume.sum()
    )


def test_gap_and_overlap_agree_with_formulas():
    ball = sphere(ORIGIN, 1)
    assert gap(ball, sphere((2, 3, 6), 2)).distance == pytest.approx(4, rel=0.005)
    assert gap(sphere((0, 0), 1), box((3, -9), (4, 9))).distance == pytest.approx(2, rel=0.005)
    assert gap(ball, sphere(ORIGIN, 0.2)).distance == 0
    lens, common = 5 * np.pi / 12, overlap(ball, sphere((1, 0, 0), 1))
    assert (common.volume, common.share) == pytest.approx((lens, lens / (8 * np.pi / 3 - lens)), rel=0.01)
    assert overlap(ball, sphere((3, 0, 0), 1)).share == 0


def test_pairs_give_gaps_in_bandwidths_where_units_differ():
    plain = SolidClustering(bandwidth=0.5, threshold=2).fit(two_blobs())
    mixed = SolidClustering(bandwidth=(500, 0.5, 0.5), threshold=0.002).fit(two_blobs() * [1000, 1, 1])
    one, other = plain.pairs().iloc[0], mixed.pairs().iloc[0]
    nearest = np.linalg.norm(plain.solids_[0].vertices[:, None] - plain.solids_[1].vertices, axis=2).min()
    assert (one.gap, one.gap_unit, one.overlap) == (pytest.approx(nearest, rel=0.01), "the axes' units", 0)
    assert (other.gap, other.gap_unit) == (pytest.approx(2 * one.gap, rel=0.01), "bandwidths")
