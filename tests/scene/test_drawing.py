"""A drawing's arrays, which need no OpenGL."""

import numpy as np
import pytest

from tests.shapes import blobs, result_of, two_blobs
from vic3d.pipeline.stages import Memo
from vic3d.scene.box import Box, ticks
from vic3d.scene.pace import Pace
from vic3d.scene.scene import Drawing
from vic3d.workspace.frame import Frame, Look


@pytest.fixture(scope="module")
def frame():
    return Frame.of(result_of(blobs(rows=20_000), field={"bandwidth": 0.25}, cut={"enclose": 0.9}))


def test_a_rough_drawing_keeps_to_its_allowance_and_keeps_every_solid(frame):
    full, rough = Drawing.of(frame, Look()), Drawing.of(frame, Look(), 0.25)
    assert len(full.points.rows) == 20_000
    assert rough.load < 0.35 < full.load / 2
    colours = [np.unique(one.layers["solids"].paint[one.layers["solids"].faces[:, 0]], axis=0) for one in (full, rough)]
    assert np.array_equal(*colours)


def test_only_what_a_change_touches_is_made_again(frame):
    memo = Memo()
    first, _, second = (
        Drawing.of(frame, *given, memo) for given in ((Look(), None), (Look(), 1), (Look(noise=False), None))
    )
    assert second.layers["solids"] is first.layers["solids"]
    assert len(second.points.rows) == np.count_nonzero(frame.result.labels >= 0)


def test_the_box_leaves_out_a_far_outlier_and_keeps_far_coordinates_apart():
    points = np.vstack([two_blobs(), [1e6, 0, 0]]) + np.array([615850.37, 5846925.37, 758])
    box = Box.around(Frame.of(result_of(points)))
    scene = box.to_scene(points[:-1])
    assert np.abs(scene).max() <= 1
    assert np.ptp(scene, axis=0).min() > 1
    assert len(np.unique(scene[:, 1])) == 600


def test_ticks_are_round_and_show_the_digits_that_differ():
    assert list(ticks(-0.013, 0.021, 4).values()) == ["−0.01", "0.00", "0.01", "0.02"]
    assert list(ticks(5846921.5, 5846926.5, 3).values()) == ["5,846,922", "5,846,924", "5,846,926"]


@pytest.mark.parametrize(("seconds_a_load", "fitting"), [(0.00075, 20), (0.0075, 2), (0.0375, 0.4)])
def test_the_pace_finds_what_a_machine_draws_in_time_and_shrugs_off_one_slow_picture(seconds_a_load, fitting):
    pace = Pace()
    for _ in range(30):
        pace.note(pace.detail, 0.005 + seconds_a_load * pace.detail)
    assert fitting / 1.45 < pace.detail < fitting * 1.45
    pace.note(pace.detail, 5)
    assert pace.detail > fitting / 3
