import numpy as np
import pytest

from vic3d.methods.powers import raised


@pytest.mark.parametrize("exponent", [1 / 9, 1 / 0.7, 3.0, 10_000.0])
def test_powers_agree_with_the_c_library(exponent):
    random = np.random.default_rng(0)
    bases = np.concatenate([[0, 1, 0.5, 0.5**0.5], random.random(200), 10 ** random.uniform(-300, 0, 200)])
    assert [raised(base, exponent) for base in bases] == pytest.approx(bases**exponent, rel=1e-11, abs=1e-150)
    assert raised(7.5, -exponent) == pytest.approx(7.5**-exponent, rel=1e-11, abs=1e-150)
