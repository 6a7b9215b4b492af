import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import rgb_to_hsv
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.gui.driving import (
    answer_path,
    button_named,
    cells,
    choose,
    click,
    command,
    drag,
    load,
    saved_picture,
    screenshot,
    settle,
    type_into,
    wait_until,
)
from tests.pipeline.test_windows import moving
from vic3d import palette


@pytest.fixture
def page(window):
    click(window.page_buttons["Time"])
    return window.page("Time")


def colours_in(shown):
    """By hue, which shading and distance leave as it is."""
    hue, saturation, _ = rgb_to_hsv((shown if isinstance(shown, np.ndarray) else screenshot(shown)) / 255).T
    wanted = [rgb_to_hsv(np.array(palette.rgb(palette.colour(track))) / 255)[0] for track in range(4)]
    return [track for track, own in enumerate(wanted) if ((abs(hue - own) < 0.02) & (saturation > 0.25)).sum() > 100]


def test_herds_keep_their_colours_on_fixed_axes(window, page, tmp_path):
    load(window, "herds.csv")
    click(button_named(page.centre, "Follow date"))
    settle(window)
    events = ["3 appears", "1 merges into 0", "1 splits from 0", "2 is last seen"]
    assert cells(page.events)["Track"][3:] == events
    assert colours_in(page.chart) == [0, 1, 2, 3]
    assert (page.when.text(), colours_in(page.view)) == ("2024-03-04 until 2024-03-11", [0, 1, 2])
    fixed = page.view.drawing.box, page.view.scene.viewpoint
    click(page.chart, (0.52, 0.5))
    settle(window)
    assert colours_in(page.view) == [0, 2, 3]
    drag(page.slider, (0.5, 0.5), (1, 0.5), steps=2)
    settle(window)
    assert colours_in(page.view) == [0, 1, 3]
    assert (page.view.drawing.box, page.view.scene.viewpoint) == fixed

    assert colours_in(saved_picture(window, tmp_path / "last.png")) == [0, 1, 3]
    points = page.view.drawing.points
    assert window.status.summary.text().startswith("This window: 3 clusters")
    assert f"of {len(points.rows):,} rows" in window.status.summary.text()
    herd = page.tracks.labels[points.rows] == 3
    middle = np.median(page.view.scene.project(points.positions[herd], page.view.extent), axis=0)
    QTest.mouseMove(page.view, QPointF(*middle).toPoint())
    wait_until(lambda: window.pointer.card, 20)
    row, track = window.pointer.card[0]
    assert (page.tracks.labels[int(row[4:].replace(",", "")) - 1], track) == (3, "track 3")

    click(button_named(page.side, "Export tracks…"))
    answer_path(window, tmp_path)
    settle(window)
    tracked = pd.read_csv(tmp_path / "tracked.csv").query("track >= 0 and (window < 7 or window > 13)")
    assert tracked.groupby("shape").track.nunique().tolist() == [1] * 4
    assert pd.read_csv(tmp_path / "events.csv").event.tolist().count("merge") == 1


def test_play_shows_every_window_even_an_empty_one(window, page):
    load(window, moving([0, 1, None, 3], [9, 9, None, 9]).drop(columns="blob").rename(columns={"frame": "when"}))
    choose(page.settings.column, "when")
    type_into(page.settings.edits["width"], "1")
    settle(window)
    assert window.workspace.frame.result.model.projection.axes == ("x", "y", "z")
    page.slider.setValue(0)
    settle(window)
    drawn = []

    def played():
        if ((count := len(page.view.drawing.points.rows)) and count not in drawn[-1:]) or (not count and drawn[-1]):
            drawn.append(count)
        return page.slider.value() == 3 and window.idle

    click(page.play)
    wait_until(played)
    assert drawn == [600, 0, 600]

    type_into(page.settings.edits["width"], "a week")
    assert "a time in it is a number" in window.banner.text
    type_into(page.settings.edits["width"], "0.00001")
    settle(window)
    assert "the most is" in page.message.text()
    command(window, "Undo")
    settle(window)
    assert len(page.tracks.frames) == 4
