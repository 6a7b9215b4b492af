import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from skimage.measure import points_in_poly

from vic3d.core.lasso import lasso
from vic3d.core.primitives import box, cone, cylinder, ellipsoid, half_space, sphere
from vic3d.errors import UserError

STAR = [(3, 0), (1, 1), (0, 3), (-1, 1), (-3, 0), (-1, -1), (0, -3), (1, -1)]


def with_formulas(seed):
    """One random shape of each form, and the textbook test of whether points are in it."""
    random = np.random.default_rng(seed)
    a, b, sizes, turn = *random.uniform(-2, 2, (2, 3)), random.uniform(1, 3, 3), random.uniform(-90, 90, 3)
    radius, eye = sizes[0], np.array([*a[:2], 9.0])

    def local(p):
        return Rotation.from_euler("xyz", turn, degrees=True).inv().apply(p - a)

    def along(p):
        return (p - a) @ (b - a) / ((b - a) @ (b - a))

    def across(p):
        return np.linalg.norm(np.cross(p - a, b - a), axis=1) / np.linalg.norm(b - a)

    def seen_from_eye(p):
        return (p[:, 2] < 9) & points_in_poly((eye + (p - eye) * 9 / (9 - p[:, 2:]))[:, :2], STAR)

    slant = np.array([*b[:2] / 3, 1])
    return [
        (sphere(a, radius), lambda p: ((p - a) ** 2).sum(axis=1) <= radius**2),
        (box(a, a + sizes), lambda p: ((a <= p) & (p <= a + sizes)).all(axis=1)),
        (box(a - sizes, a + sizes, turn=turn), lambda p: (abs(local(p)) <= sizes).all(axis=1)),
        (ellipsoid(a, sizes, turn=turn), lambda p: ((local(p) / sizes) ** 2).sum(axis=1) <= 1),
        (cylinder(a, b, radius), lambda p: (along(p) >= 0) & (along(p) <= 1) & (across(p) <= radius)),
        (cone(a, b, radius), lambda p: (along(p) <= 1) & (across(p) <= radius * along(p))),
        (half_space(a, b), lambda p: p @ b >= a @ b),
        (lasso(STAR, direction=slant), lambda p: points_in_poly((p - p[:, 2:] * slant)[:, :2], STAR)),
        (lasso(STAR, eye=eye), seen_from_eye),
    ]


@pytest.mark.parametrize("seed", range(10))
def test_shapes_agree_with_their_formulas(seed):
    points = np.random.default_rng(seed).normal(0, 3, (5000, 3))
    for shape, formula in with_formulas(seed):
        expected = formula(points)
        assert 0 < expected.sum() < len(points), shape
        assert (shape.contains(points) == expected).all(), shape
        assert ((shape(points) >= 0) == expected).all(), shape


@pytest.mark.parametrize("seed", range(5))
def test_no_box_that_a_surface_crosses_is_overlooked(seed):
    random = np.random.default_rng(seed)
    centres, half = random.normal(0, 4, (3000, 3)), random.uniform(0.02, 1, 3)
    for shape, _ in with_formulas(seed):
        may_be_inside, may_be_outside = shape.sides(centres, half)
        for corner in random.choice([-1, 1], (6, 3)):
            assert np.where(shape.contains(centres + corner * half), may_be_inside, may_be_outside).all(), shape


FAR = np.array([615850.37, 5846925.37, 758])


@pytest.mark.parametrize(
    ("solid", "volume"),
    [
        (sphere(FAR, 2), 32 / 3 * np.pi),
        (box((0, 0, 0), (1e4, 2, 1e-3)), 20),
        (box((0, 0, 0), (1, 2, 3), turn=(20, 30, 40)), 6),
        (ellipsoid((1, 1, 1), (1, 2, 9), turn=(50, 10, 5)), 24 * np.pi),
        (cylinder((0, 0, 0), (1, 2, 2), 1), 3 * np.pi),
        (cylinder((0, 0, 0), (10, 20, 20), 0.1), 0.3 * np.pi),
        (cone((0, 0, 0), (2, 1, 2), 2), 4 * np.pi),
        (half_space((0, 0, 0), (1, 2, 3)) & sphere((0, 0, 0), 1), 2 / 3 * np.pi),
        (lasso(STAR, direction=(0, 0, 1)) & box((-9, -9, 0), (9, 9, 2)), 24),
        (lasso(STAR, eye=(0, 0, 5)) & box((-9, -9, 0), (9, 9, 9)), 20),
        (sphere((0, 0, 0), 1) | sphere((500, 400, 300), 1), 8 / 3 * np.pi),
        (sphere((0, 0), 2), 4 * np.pi),
        (lasso(STAR), 12),
        (cone((0, 0), (3, 4), 1), 5),
        (box(1, 4) | sphere(9, 1), 5),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_meshes_are_closed_and_have_the_formulas_volume(solid, volume):
    assert solid.volume == pytest.approx(volume, rel=0.02)
    starts, ends = solid.faces.astype(np.int64).ravel(), np.roll(solid.faces, 1, axis=1).astype(np.int64).ravel()
    assert np.array_equal(np.sort(starts << 32 | ends), np.unique(ends << 32 | starts))


def test_a_coarser_mesh_has_fewer_faces_and_the_same_shape():
    ball = sphere((0, 0, 0), 1)
    assert len(ball.meshed(0.1).faces) < len(ball.faces) / 3
    assert ball.meshed(0.1).volume == pytest.approx(ball.volume, rel=0.02)


def test_the_surface_belongs_to_a_shape_and_not_to_its_complement():
    lattice = np.indices((5, 5)).reshape(2, -1).T
    for square in box((1, 1), (3, 3)), lasso([(1, 1), (3, 1), (3, 3), (1, 3)]):
        assert square.contains(lattice).sum() == (square(lattice) >= 0).sum() == 9
        assert (~square).contains(lattice).sum() == ((~square)(lattice) >= 0).sum() == 16


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sphere((0, 0, 0), -1), "radius must be above 0"),
        (lambda: sphere((0, 0, 0, 0), 1), "centre must be a point"),
        (lambda: sphere((0, np.nan), 1), "centre must be a point"),
        (lambda: box((0, 0), (1, 0)), "above its low"),
        (lambda: box((0, 0), (1, 1, 1)), "2 numbers"),
        (lambda: cylinder((1, 1, 1), (1, 1, 1), 1), "apart"),
        (lambda: half_space((0, 0), (0, 0)), "a direction"),
        (lambda: lasso([(0, 0), (1, 1)]), "three points"),
        (lambda: lasso(STAR, eye=(1, 1, 0)), "off its outline"),
        (lambda: sphere((0, 0), 1) | sphere((0, 0, 0), 1), "dimensions"),
        (lambda: half_space((0, 0), (1, 1)).volume, "has no end"),
        (lambda: sphere((0, 0), 1).grow("far"), "by a number"),
    ],
)
def test_a_shape_that_cannot_be_is_refused(make, message):
    with pytest.raises(UserError, match=message):
        make()
