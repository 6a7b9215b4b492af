import numpy as np
import pytest

from vic3d.core.lasso import Lasso
from vic3d.core.primitives import box
from vic3d.scene.box import Box
from vic3d.scene.handles import handles_of
from vic3d.scene.placing import Placer

FORMS = "box", "sphere", "ellipsoid", "cylinder", "cone", "half_space"
BOXES = {
    "even": Box(("x", "y", "z"), (-10, -10, -5), (10, 10, 5), (1, 1, 0.5)),
    "far and mixed": Box(("x", "y", "z"), (5_846_900, 0, 0.001), (5_846_950, 60, 0.002), (0.8, 1, 1)),
    "flat": Box(("x", "y"), (0, 0), (100, 40), (1, 0.4, 0.01)),
}


def shapes(placer):
    made = {form: placer.new(form) for form in FORMS}
    solid = placer.box.dimensions == 3
    corners = placer.tidy(
        placer.middle + placer.sides / 4 * np.array([[0, 1, 0], [1, 0, 0], [-1, -1, 0]])[:, : 2 + solid]
    )
    made["lasso"] = Lasso(corners, direction=(0, 0, 1) if solid else None)
    if np.ptp(placer.scale) < 1e-9:
        made["turned"] = made["box"].replace(turn=(20, 30, 40) if solid else 30)
    return made


@pytest.mark.parametrize("name", BOXES)
def test_every_handle_ends_up_where_it_is_dragged(name):
    placer, random = Placer(BOXES[name]), np.random.default_rng(0)
    for form, shape in shapes(placer).items():
        for index, handle in enumerate(handles_of(shape, placer)):
            if handle.kind == "turn" or (
                handle.kind == "size" and form in ("sphere", "cylinder", "cone") and name == "far and mixed"
            ):
                continue
            step = random.normal(size=len(handle.at)) / placer.scale if handle.along is None else handle.along
            to = handle.at + 0.05 * step / np.linalg.norm(step * placer.scale)
            now = handles_of(handle.moved(to), placer)[index].at
            assert np.linalg.norm((now - to) * placer.scale) < 0.006, (form, handle.hint)


@pytest.mark.parametrize("name", ["even", "flat"])
@pytest.mark.parametrize("form", ["box", "ellipsoid", "half_space"])
def test_a_turning_handle_points_towards_the_drag(name, form):
    placer = Placer(BOXES[name])
    centre, *_, handle = handles_of(placer.new(form), placer)
    towards = np.array([-0.6, 0.8, 0])[: placer.box.dimensions]
    arm = handles_of(handle.moved(centre.at + 3 * towards), placer)[-1].at - centre.at
    assert arm / np.linalg.norm(arm) == pytest.approx(towards, abs=0.02)


def test_a_side_moves_alone_stops_short_of_the_opposite_one_and_is_held_at_the_wall_if_endless():
    placer = Placer(BOXES["flat"])
    sides = [one for one in handles_of(box((10, -np.inf), (30, 20)), placer) if one.kind == "size"]
    assert repr(sides[1].moved(np.array([41.2345, 0]))) == "box((10, -inf), (41.2, 20))"
    assert repr(sides[1].moved(np.array([-50, 0]))) == "box((10, -inf), (10.2, 20))"
    assert sides[2].at.tolist() == [20, 0]
