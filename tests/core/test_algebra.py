from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.test_primitives import with_formulas
from tests.shapes import result_of, table_of, two_blobs
from vic3d.core.algebra import shapes_in, with_shape
from vic3d.core.primitives import box, cone, ellipsoid, half_space, sphere
from vic3d.pipeline.queries import Gates

POINTS = np.random.default_rng(0).normal(1, 3, (1500, 3))
quickly = settings(max_examples=40, deadline=None, derandomize=True, database=None)


@cache
def gates():
    return Gates(result_of(two_blobs(), field={"bandwidth": 0.7}, cut={"threshold": 1.0}).model)


@cache
def atoms():
    """Solids, each with the points that it is known to hold."""
    labels = gates().model.apply(table_of(POINTS)).labels
    clusters = [(solid, labels == number) for number, solid in enumerate(gates().clusters)]
    grown = sphere((1, 0, 0), 1).grow(1.5), np.linalg.norm(POINTS - (1, 0, 0), axis=1) <= 2.5
    return [*clusters, grown, *((shape, formula(POINTS)) for shape, formula in with_formulas(3))]


def combined(inner):
    both = st.tuples(inner, inner)
    return st.one_of(
        inner.map(lambda a: (~a[0], ~a[1])),
        both.map(lambda p: (p[0][0] | p[1][0], p[0][1] | p[1][1])),
        both.map(lambda p: (p[0][0] & p[1][0], p[0][1] & p[1][1])),
        both.map(lambda p: (p[0][0] - p[1][0], p[0][1] & ~p[1][1])),
    )


known = st.recursive(st.deferred(lambda: st.sampled_from(atoms())), combined, max_leaves=5)
solids = known.map(lambda pair: pair[0])


@quickly
@given(known)
def test_any_combination_holds_what_its_logic_says_and_reads_back_from_its_text(pair):
    solid, expected = pair
    assert (solid.contains(POINTS) == expected).all()
    assert ((solid(POINTS) >= 0) == expected).all()
    assert (gates().solid(repr(solid)).contains(POINTS) == expected).all()


@quickly
@given(solids, solids, solids)
def test_the_laws_of_sets_hold(a, b, c):
    laws = [
        (a | b, b | a),
        (a & b, b & a),
        ((a | b) | c, a | (b | c)),
        ((a & b) & c, a & (b & c)),
        (a & (b | c), (a & b) | (a & c)),
        (a | (b & c), (a | b) & (a | c)),
        (~(a | b), ~a & ~b),
        (~(a & b), ~a | ~b),
        (a | (a & b), a),
        (a & a, a),
        (~~a, a),
        (a - (b | c), (a - b) - c),
    ]
    for one, other in laws:
        assert np.array_equal(one(POINTS), other(POINTS))
    assert (a | ~a).contains(POINTS).all()
    assert not (a - a).contains(POINTS).any()


def test_a_point_that_is_missing_is_in_no_solid():
    for solid, _ in atoms():
        assert not solid.contains([[np.nan, 0, 0]])[0]
        assert not (~solid).contains([[np.nan, 0, 0]])[0]


def test_a_grown_box_has_steiners_volume():
    assert box((0, 0, 0), (1, 2, 3)).grow(0.5).volume == pytest.approx(6 + 11 + 1.5 * np.pi + np.pi / 6, rel=0.005)


@pytest.mark.parametrize("distance", [0.8, -0.3])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_growing_by_way_of_the_mesh_agrees_with_the_exact_distance(distance, dimensions):
    shape, points = cone((0, 0, 0)[:dimensions], (2, 3, 2)[:dimensions], 3), POINTS[:, :dimensions]
    exact, meshed = shape.grow(distance), (shape | shape).grow(distance)
    clear, near = abs(exact(points)) > 0.1, abs(exact(points)) < abs(distance)
    assert (meshed.contains(points) == exact.contains(points))[clear].all()
    assert meshed(points)[near] == pytest.approx(exact(points)[near], abs=0.1)
    assert meshed.meshed(0.1).volume == pytest.approx(exact.volume, rel=0.03)


def test_a_grown_cluster_holds_what_is_within_the_distance():
    cluster = min(gates().clusters, key=lambda solid: solid.vertices.mean())
    nearest = np.linalg.norm(POINTS[:, None] - cluster.vertices, axis=2).min(axis=1)
    inside = cluster.grow(2).contains(POINTS)
    assert inside[(nearest < 2) | cluster.contains(POINTS)].all()
    assert not inside[(nearest > 2.05) & ~cluster.contains(POINTS)].any()
    assert cluster.distance_unit == "the axes' units"


def test_where_units_differ_growing_is_in_bandwidths():
    table = dict(zip(("mass", "age"), (two_blobs(dimensions=2) * [1000, 1]).T, strict=True))
    grown = Gates(result_of(table, field={"bandwidth": (500, 0.5)}).model).solid("grow(box((0, 0), (10, 1)), 2)")
    assert grown.distance_unit == "bandwidths"
    assert list(grown.contains([(1000, 0.5), (1020, 0.5), (5, 1.95), (5, 2.05)])) == [True, False, True, False]


def test_the_parts_of_a_cluster_add_up_whatever_the_scale_of_its_density():
    cluster = Gates(result_of(two_blobs() * 1000, field={"bandwidth": 700}).model).clusters[0]
    side = half_space(cluster.vertices.mean(axis=0), (1, 2, 0))
    parts = (cluster & side).meshed(0.2).volume, (cluster - side).meshed(0.2).volume
    assert sum(parts) == pytest.approx(cluster.volume, rel=0.02)
    assert parts[0] == pytest.approx(parts[1], rel=0.2)


def test_an_unbounded_solid_is_meshed_within_the_datas_box():
    low, high = gates().spaces[()].box
    assert low == pytest.approx(two_blobs().min(axis=0), abs=0.5)
    assert high == pytest.approx(two_blobs().max(axis=0), abs=0.5)
    volume = gates().solid("~sphere((4, 4, 4), 4)").meshed(0.3).volume
    assert volume == pytest.approx((high - low).prod() - 256 / 3 * np.pi, rel=0.01)


def test_an_empty_solid_has_an_empty_mesh():
    assert (sphere((0, 0, 0), 1) & sphere((1.9, 1.9, 0), 1)).volume == 0
    assert len((sphere((0, 0, 0), 1) & sphere((5, 0, 0), 1)).grow(1).faces) == 0


def test_a_moved_shape_prints_back_and_leaves_the_rest_alone():
    solid = gates().solid("grow(cluster(0), 1) - (sphere((0, 0, 0), 1.5) | box((0, 0, 0), (1, 1, inf)))")
    moved = with_shape(solid, 0, shapes_in(solid)[0].replace(centre=np.array([0.1, 2, -3])))
    assert repr(moved) == "grow(cluster(0), 1) - (sphere((0.1, 2, -3), 1.5) | box((0, 0, 0), (1, 1, inf)))"
    assert moved.parts[0] is solid.parts[0]
    assert repr(ellipsoid((0, 0), (1, 2), turn=30)) == "ellipsoid((0, 0), (1, 2), turn=30)"
