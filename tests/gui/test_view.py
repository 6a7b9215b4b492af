"""The 3-D view: its camera, its pointer, and what the Display tab puts in it."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from tests.gui.driving import choose, click, command, drag, load, pixels_like, press, screenshot, settle, wait_until
from tests.shapes import blobs, two_blobs
from vic3d.recipe import Recipe, Step
from vic3d.scene.scene import Drawing
from vic3d.scene.themes import THEMES


@pytest.fixture
def view(window):
    frame = pd.DataFrame(two_blobs(), columns=list("xyz")).assign(name=[f"<i>{row}" for row in range(600)])
    return load(window, frame).view


def on_screen(view):
    """Where each row of the table is."""
    points = view.drawing.points
    return view.scene.project(points.positions, view.extent)[np.argsort(points.rows)]


def changed(one, other):
    return int((np.abs(one.astype(int) - other).max(axis=2) > 12).sum())


def test_the_camera_turns_slides_and_comes_home(window, view):
    start = on_screen(view)
    drag(view, (0.5, 0.9), (0.7, 0.9))
    turned = on_screen(view)
    assert np.ptp((turned - start)[:, 0]) > 50
    drag(view, QPoint(100, 100), QPoint(140, 130), button=Qt.MouseButton.RightButton)
    assert np.median(on_screen(view) - turned, axis=0) == pytest.approx([40, 30], abs=4)
    press(window, "Home")
    assert on_screen(view) == pytest.approx(start, abs=0.5)
    assert not window.workspace.unsaved


def test_resting_on_a_point_shows_its_row_and_a_click_picks_it(window, view):
    places = on_screen(view)
    row = int(places[:, 0].argmin())
    QTest.mouseMove(view, QPointF(*places[row]).toPoint())
    wait_until(lambda: window.pointer.card, 20)
    assert window.pointer.card[0][0] == f"row {row + 1}"
    assert ("name", f"<i>{row}") in window.pointer.card
    click(view, QPointF(*places[row]))
    settle(window)
    assert window.workspace.look.picked.tolist() == [row]
    click(view, QPointF(*np.median(places[300:], axis=0)))
    settle(window)
    assert window.clusters.table.selected == [window.workspace.frame.result.labels[300:].max()]
    click(view, (0.98, 0.98))
    settle(window)
    assert (window.workspace.look.chosen, len(window.workspace.look.picked)) == ((), 0)


def test_the_lasso_picks_the_rows_inside_it(window, view):
    places, plain = on_screen(view), screenshot(view)
    for rows, modifier in ((places[:300], "NoModifier"), (places[300:], "ShiftModifier")):
        (left, top), (right, bottom) = rows.min(axis=0) - 3, rows.max(axis=0) + 3
        press(window, "L")
        corners = QPointF(left, top), QPointF(right, top), QPointF(right, bottom), QPointF(left, bottom)
        drag(view, *corners, modifier=Qt.KeyboardModifier[modifier])
        settle(window)
        assert window.workspace.look.picked.tolist() == list(range(300 if modifier == "NoModifier" else 600))
    assert np.array_equal(on_screen(view), places)
    assert changed(screenshot(view), plain) > 3000


def test_every_switch_changes_the_picture_and_changes_it_back(window, view):
    display, plain = window.panel("Display"), screenshot(view)
    for name in ("points", "solids", "shells", "volume", "axes", "legend"):
        pictures = []
        for _ in range(2):
            click(display.switches[name], (0.04, 0.5))
            settle(window)
            pictures.append(changed(screenshot(view), plain))
        assert pictures[0] > 150, name
        assert pictures[1] == 0, name


def test_the_slice_is_brightest_through_a_cluster(window, view):
    display, glow = window.panel("Display"), []
    for name in ("points", "solids"):
        click(display.switches[name], (0.04, 0.5))
    choose(display.slice_axis, "across z")
    for at in (0.5, 0.24):
        drag(display.position.slider, (0.7, 0.5), (at, 0.5))
        settle(window)
        glow.append(pixels_like(screenshot(view), "#f8c932", 70))
    assert abs(display.position.value) < 1
    assert glow[1] > glow[0] + 50


def test_colours_by_a_column_stay_on_their_rows_under_a_filter(window, view):
    choose(window.panel("Display").colour_by, "x")
    workspace = window.workspace
    workspace.commit(workspace.step.replace(selection={"where": "y > 0"}), "a filter")
    settle(window)
    points = view.drawing.points
    assert 400 < len(points.rows) < 500
    green = points.paint[np.argsort(workspace.table.numbers("x")[points.rows]), 1].astype(int)
    assert (np.diff(green) >= 0).all()
    assert np.ptp(green) > 150


def test_the_dark_theme_reaches_the_view_and_the_panels(window, view):
    command(window, "Switch light and dark")
    settle(window)
    picture = screenshot(window)
    assert pixels_like(picture, THEMES["dark"].background, 2) > 0.3 * picture[:, :, 0].size
    assert pixels_like(picture, THEMES["light"].panel, 2) < 200


def test_many_rows_move_roughly_and_rest_in_full(window):
    recipe = Recipe(root=Step.of(field={"bandwidth": 0.4}))
    view = load(window, pd.DataFrame(blobs(rows=200_000), columns=list("xyz")), recipe).view
    drawing, in_parts = view.drawing, screenshot(view)
    view.draw(drawing)
    settle(window)
    assert len(drawing.points.rows) == 200_000
    assert changed(screenshot(view), in_parts) < 20

    view.draw(drawing, Drawing.of(window.workspace.frame, drawing.look, 0.25))
    drag(view, (0.5, 0.9), (0.6, 0.9))
    assert view.scene.drawing.load <= view.detail * 1.5
    settle(window)
    assert view.scene.drawing is drawing
