"""The keyboard, the screen's edges and the status bar, as someone meets them in passing."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog, QLineEdit

from tests.gui.driving import (
    cells,
    click,
    command,
    dialog_of,
    drag,
    load,
    press,
    saved_picture,
    screenshot,
    settle,
    type_into,
)
from tests.shapes import two_blobs
from vic3d.gui.crossing import Crossing
from vic3d.gui.data.exporting import ExportDialog
from vic3d.gui.preferences import preferences
from vic3d.gui.status import summary_of
from vic3d.gui.window import Window
from vic3d.recipe import Recipe, Step
from vic3d.workspace import engine
from vic3d.workspace.workspace import Workspace

BLOBS = pd.DataFrame(two_blobs(), columns=list("xyz"))


def test_shortcuts_work_from_a_text_box(window):
    press(load(window, BLOBS), "Home")
    type_into(window.panel("Clustering").bandwidth.sliders[0].edit, "0.7")
    settle(window)
    window.workspace.set_look(chosen=(0,))
    press(window, "Ctrl+D")
    settle(window)
    assert window.workspace.path == (0,)
    assert isinstance(window.focusWidget(), QLineEdit)
    press(window, "Ctrl+E")
    dialog_of(window, ExportDialog).reject()

    type_into(window.page("Queries").expression, "sphere((0, 0, 0), 1)")
    settle(window)
    assert window.workspace.recipe.queries
    press(window, "Ctrl+Z")
    assert not window.workspace.recipe.queries
    click(window.page_buttons["Explore"])
    assert window.focusWidget() is window.view


def test_a_picture_has_the_query_in_it(window, tmp_path):
    type_into(load(window, BLOBS).page("Queries").expression, "sphere((4, 4, 4), 2)")
    settle(window)
    picture = saved_picture(window, tmp_path / "query.png").astype(int)
    red, green, blue = picture.T
    assert np.count_nonzero((blue > red + 15) & (red > green + 10)) > 5000


def test_the_window_fits_a_small_screen_with_its_title_bar(qapp, monkeypatch):
    monkeypatch.setattr("vic3d.gui.window._SIZE", room := qapp.primaryScreen().availableSize())
    small = Window(Workspace(Crossing().deliver))
    assert small.isMaximized()
    assert small.height() < room.height()
    small.close_without_asking()
    small.deleteLater()


def test_an_open_tab_gives_way_to_the_table_of_shapes(window):
    load(window, BLOBS).panel("Tree")
    window.page("Shapes")
    settle(window)
    assert window.view.height() > 350


def test_a_recipe_is_offered_a_place_beside_its_table(window, tmp_path):
    BLOBS.to_csv(tmp_path / "blobs.csv", index=False)
    preferences().setValue("folder", str(tmp_path.parent))
    command(load(window, tmp_path / "blobs.csv"), "Save recipe")
    assert dialog_of(window, QFileDialog).selectedFiles() == [str(tmp_path / "blobs.recipe.json")]


def test_the_status_bar_does_not_overstate(window, monkeypatch):
    assert summary_of(1, 0.996, 8485) == "1 cluster  ·  over 99% of 8,485 rows inside"
    assert summary_of(2, 0.001, 8485) == "2 clusters  ·  under 1% of 8,485 rows inside"
    monkeypatch.setattr(engine, "DRAFT_ROWS", 300)
    said = []

    def note():
        settle(window)
        said.append(window.status.summary.text())

    slider = load(window, BLOBS).panel("Clustering").bandwidth.sliders[0].slider
    drag(slider, (0.6, 0.5), (0.65, 0.5), steps=1, each=note)
    note()
    assert ["sample" in text for text in said] == [True, False]


def test_a_row_beyond_the_grid_counts_as_outside(window):
    load(window, pd.concat([BLOBS, BLOBS[:1] * 1e30]))
    assert window.workspace.frame.enclosed == np.mean(window.workspace.frame.result.labels >= 0) < 1


def test_the_table_counts_the_noise_that_a_cluster_is_given(window):
    load(window, BLOBS, Recipe(root=Step.of(cut={"enclose": 0.5, "assign": "all"})))
    assert cells(window.clusters.table)["Rows"] == ["300", "300"]


def test_a_small_bandwidth_fits_its_box(window):
    edit = load(window, BLOBS / 1000).panel("Clustering").bandwidth.sliders[0].edit
    assert edit.text().startswith("0.000")
    assert edit.cursorPositionAt(QPoint(0, edit.height() // 2)) == 0
    assert edit.fontMetrics().horizontalAdvance(edit.text()) + 16 <= edit.width()


def test_a_table_with_nothing_to_cluster_shows_no_old_bandwidth(window):
    panel = load(window, BLOBS).panel("Clustering")
    load(window, pd.DataFrame({"name": ["a", "b"], "kind": ["c", "d"]}))
    assert not any(slider.isVisible() for slider in panel.bandwidth.sliders)
    assert "Columns" in window.view.overlay.text


def test_the_solids_of_a_few_rows_are_wholly_in_view(window):
    for rows in (2, 10):
        view = load(window, BLOBS[:rows]).view
        places = view.scene.project(view.drawing.layers["solids"].vertices, view.extent)
        assert ((places > 0) & (places < view.extent)).all()


def test_long_titles_stay_in_a_low_view(window):
    view = load(window, BLOBS.add_prefix("asinh(Alexa Fluor 405 / 150) ")).view
    window.panel("Tree")
    settle(window)
    titles = [mark for mark in view.scene.lettering(view.extent) if getattr(mark, "angle", 0)]
    assert len(titles) == 3
    for title in titles:
        half = view.fontMetrics().horizontalAdvance(title.text) / 2
        assert title.y + half * abs(np.sin(np.radians(title.angle))) < view.height()


def test_edges_are_smoothed_at_rest(window):
    view = load(window, BLOBS).view
    window.workspace.set_look(points=False, solids=False)
    settle(window)
    view.moved()
    moving = screenshot(view)
    settle(window)
    steps = [np.square(np.diff(picture[:, :, 0].astype(float), axis=0)).sum() for picture in (moving, screenshot(view))]
    assert steps[1] < steps[0]
