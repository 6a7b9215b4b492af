"""Tables and settings that must leave the window usable."""

import numpy as np
import pandas as pd
import pytest

from tests.gui.driving import choose, command, drag, load, screenshot, settle, type_into
from tests.shapes import two_blobs
from vic3d.gui.parts import PANELS
from vic3d.pipeline import opening
from vic3d.readers.limits import Size
from vic3d.recipe import Recipe, Step


def frame_of(points):
    return pd.DataFrame(points, columns=list("xyz")[: points.shape[1]])


@pytest.mark.parametrize(
    "table",
    [
        *(frame_of(two_blobs()[:rows]) for rows in range(4)),
        pd.DataFrame({"name": ["a", "b"], "kind": ["c", "d"]}),
        frame_of(two_blobs(dimensions=1)),
        frame_of(two_blobs(dimensions=2)),
        frame_of(np.vstack([two_blobs(), [1e30, 0, 0], [np.nan, 0, 0]])),
    ],
    ids=["0 rows", "1 row", "2 rows", "3 rows", "text", "1-D", "2-D", "outlier"],
)
def test_there_is_a_result_or_a_message_and_every_control_works(window, table):
    load(window, table)
    if len(table) > 3:
        assert len(window.workspace.frame.clusters) == 2
    assert bool(window.banner.text) == (window.workspace.frame is None) == (window.view.drawing is None)
    for row in PANELS:
        if row.target.startswith("panels."):
            window.panel(row.title)
            settle(window)
            screenshot(window.tabs[row.place])
    if window.workspace.frame:
        drag(window.panel("Clustering").threshold.histogram, (0.1, 0.5), (0.6, 0.5), steps=2)
        settle(window)
        assert window.workspace.frame.clusters.threshold


def test_a_threshold_above_every_peak_and_back(window):
    panel = load(window, frame_of(two_blobs())).panel("Clustering")
    before = screenshot(window.view)
    window.panel("Display").switches["noise"].click()
    type_into(window.panel("Clustering").threshold.density, "1e9")
    settle(window)
    assert window.status.summary.text().startswith("0 clusters")
    assert np.ptp(screenshot(window.view), axis=2).max() < 90
    window.workspace.set_look(noise=True)
    type_into(panel.threshold.density, "")
    settle(window)
    assert np.array_equal(screenshot(window.view), before)


def test_a_setting_that_cannot_be_met_leaves_the_last_good_picture(window):
    panel = load(window, frame_of(two_blobs())).panel("Clustering")
    labels, shown = window.workspace.frame.result.labels, panel.bandwidth.sliders[0].edit.text()
    type_into(panel.bandwidth.sliders[0].edit, "1e-200")
    settle(window)
    assert "bandwidth" in window.banner.text
    assert np.array_equal(window.presenter.frame.result.labels, labels)
    assert panel.bandwidth.sliders[0].edit.text() == shown
    assert not window.workspace.unsaved
    type_into(panel.bandwidth.sliders[0].edit, "1")
    assert not window.banner.text


@pytest.mark.parametrize("mend", ["axes", "menu"])
def test_a_recipe_that_does_not_fit_its_table_can_be_mended(window, mend):
    load(window, frame_of(two_blobs()), Recipe(root=Step.of(projection={"columns": ["gone"]})))
    assert "no column 'gone'" in window.banner.text
    choose(window.panel("Clustering").axes.choices[0], "y") if mend == "axes" else command(window, "Start again")
    settle(window)
    assert len(window.workspace.frame.clusters) == 2


def test_a_streamed_table_has_the_field_of_all_rows_and_the_points_of_some(window, tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MOST_HELD", Size(rows=1000, bytes=1 << 30))
    monkeypatch.setattr(opening, "CHUNK", Size(rows=2000, bytes=1 << 30))
    frame_of(two_blobs(rows=4000)).to_parquet(tmp_path / "long.parquet")
    panel, drafts = load(window, tmp_path / "long.parquet").panel("Clustering"), []

    def note():
        settle(window)
        drafts.append(window.workspace.frame.enclosed)

    drag(panel.threshold.histogram, (0.5, 0.5), (0.75, 0.5), steps=1, each=note)
    settle(window)
    assert len(window.view.drawing.points.rows) < 4000
    assert "of 8,000 rows" in window.status.summary.text()
    assert "sample" in window.status.notes.text()
    assert drafts[0] == pytest.approx(window.workspace.frame.enclosed, abs=0.1)
    assert 0.2 < drafts[0] < 0.9
