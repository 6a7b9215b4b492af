import numba
import numpy as np
import pytest

from vic3d.core.lines import first_lane, higher, lanes_where, line_of, load, store, where
from vic3d.core.threads import at_once, in_parts


@numba.njit
def mixture(one, other, out):
    a, b = load(one, 3), load(other, 0)
    store(out, 1, where(a > b, a * b - 2, higher(a + b, b)))
    store(out, 9, line_of(a, np.float64) * 0.5)
    lanes = lanes_where((a >= b) & (b != 0))
    return lanes, first_lane(lanes)


@pytest.mark.parametrize("kind", [np.float32, np.int32])
def test_lines_against_numpy(kind):
    one, other = np.random.default_rng(0).uniform(-9, 9, (2, 11)).astype(kind)
    a, b, out = one[3:], other[:8], np.zeros(18)
    lanes, first = mixture(one, other, out)
    assert out.tolist() == [0, *np.where(a > b, a * b - 2, np.maximum(a + b, b)), *(a / 2), 0]
    holds = np.flatnonzero((a >= b) & (b != 0))
    assert (lanes, first) == ((1 << holds).sum(), holds[0])


def test_parts_cover_the_range_in_order_even_from_within_a_part():
    def inner(start, stop):
        return [
            row for part in in_parts(range, stop - start, 7) for row in range(start + part.start, start + part.stop)
        ]

    assert [row for part in in_parts(inner, 1000, 10) for row in part] == list(range(1000))


@pytest.mark.parametrize("failing", range(4))
def test_an_error_in_any_job_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        at_once([lambda job=job: 1 / (job - failing) for job in range(4)])
