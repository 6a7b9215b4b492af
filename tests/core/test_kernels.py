import numpy as np
import pytest

from vic3d.core.kernels import KERNELS
from vic3d.core.stencil import REACH, stencil_for


@pytest.mark.parametrize(
    ("name", "radius", "integral"),
    [
        ("metaball", 3.223, 16 * np.pi / 81),
        ("soft", 3.100, 736 * np.pi / 2835),
        ("parabolic", 2.646, 8 * np.pi / 15),
        ("square", 2.236, 4 * np.pi / 3),
    ],
)
def test_constants_in_three_dimensions(name, radius, integral):
    kernel = KERNELS[name]
    assert kernel.radius(3) == pytest.approx(radius, abs=6e-4)
    assert kernel.integral(3) == pytest.approx(integral * kernel.radius(3) ** 3, rel=1e-6)


def test_the_gaussian_is_the_normal_density():
    assert KERNELS["gaussian"].influence(np.array(1.5), 3) == pytest.approx(np.exp(-1.125) / (2 * np.pi) ** 1.5)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("name", KERNELS)
def test_every_stencil_has_the_bandwidth_as_its_deviation(name, dimensions):
    along = stencil_for(name, dimensions).weights.sum(axis=(0, 1))
    assert along.sum() == pytest.approx(1, rel=1e-5)
    assert along @ np.arange(-REACH, REACH + 1) ** 2 + 1 / 3 == pytest.approx(1.5**2, rel=0.08)
