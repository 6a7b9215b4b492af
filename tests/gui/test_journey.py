"""Editing clusters, drilling down, and leaving with a recipe that gives the same labels everywhere."""

import shutil

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QMessageBox

import vic3d
from tests.cli.running import vic3d as command_line
from tests.gui.driving import (
    DATA,
    PLAIN,
    answer_path,
    button_named,
    click,
    command,
    dialog_of,
    drag,
    load,
    pixels_like,
    press,
    screenshot,
    settle,
    type_into,
    wait_until,
)
from vic3d.gui.files import open_location

CONTROL = Qt.KeyboardModifier.ControlModifier


def clusters(window):
    settle(window)
    return window.workspace.frame.clusters.items


def pick(window, *numbers):
    """Click some clusters' lines in the table."""
    settle(window)
    table = window.clusters.table
    for at, number in enumerate(numbers):
        click(table.viewport(), table.visualRect(table.index_of(number, 1)).center(), CONTROL if at else PLAIN)
    assert window.workspace.look.chosen == tuple(sorted(numbers))


def test_a_session_is_repeated_by_the_command_line_and_by_python(window, tmp_path):
    panel = load(window).panel("Clustering")
    drag(panel.bandwidth.sliders[1].slider, (0.6, 0.5), (0.57, 0.5))
    settle(window)
    drag(panel.threshold.histogram, (0.3, 0.5), (0.5, 0.5))
    before = clusters(window)
    pick(window, 1, 2)
    click(window.clusters.buttons["Merge"])
    assert clusters(window)[0].rows == before[1].rows + before[2].rows
    pick(window, 0)
    press(window, "F2")
    type_into(window.clusters.table.findChild(QLineEdit), "<b>rings</b>")
    wait_until(lambda: clusters(window)[0].name == "<b>rings</b>")
    pick(window, 3)
    press(window, "N")
    assert len(clusters(window)) == 3
    pick(window, 0)
    press(window, "Ctrl+D")
    assert len(clusters(window)) == 2
    assert window.workspace.frame.result.model.rows == before[1].rows + before[2].rows
    assert window.trail.names == ["<b>rings</b>"]
    wait_until(window.trail.buttons[0].isVisible)
    click(window.trail.buttons[0])
    assert len(clusters(window)) == 3
    assert window.isWindowModified()
    press(window, "Ctrl+S")
    answer_path(window, tmp_path / "mine.json")
    assert not window.isWindowModified()

    result = window.workspace.outcome.result
    assert command_line("cluster", tmp_path / "mine.json", "--out", tmp_path / "out").code == 0
    assert pd.read_csv(tmp_path / "out" / "labels.csv")["cluster"].tolist() == result.labels.tolist()
    again = vic3d.run(tmp_path / "mine.json")
    assert again.labels_.tolist() == result.labels.tolist()
    assert again.summary_["colour"].tolist() == [leaf.cluster.colour for leaf in result.model.leaves]
    assert sum(name.startswith("<b>rings</b> / ") for name in again.summary_["name"]) == 2


def test_a_drill_down_is_entered_again_removed_and_restored(window):
    pick(load(window), 0)
    click(window.clusters.buttons["Drill down"])
    settle(window)
    press(window, "Alt+Up")
    pick(window, 0)
    click(window.clusters.buttons["Drill down"])
    settle(window)
    assert (window.workspace.path, len(window.workspace.recipe.root.children)) == ((0,), 1)
    command(window, "Remove this drill-down")
    assert len(clusters(window)) == 5
    assert not window.workspace.unsaved
    press(window, "Ctrl+Z")
    settle(window)
    assert window.workspace.path == (0,)


def test_recolouring_and_hiding_change_the_picture_and_no_label(window):
    labels = load(window).workspace.frame.result.labels
    pick(window, 0)
    click(window.clusters.buttons["Recolour…"])
    dialog = dialog_of(window, QColorDialog)
    dialog.setCurrentColor(QColor("#ff00ff"))
    dialog.accept()
    press(window, "Esc")
    settle(window)
    assert pixels_like(screenshot(window.view), "#ff00ff", 80) > 1000
    pick(window, 0)
    press(window, "H")
    settle(window)
    assert pixels_like(screenshot(window.view), "#ff00ff", 80) == 0
    assert np.array_equal(window.workspace.frame.result.labels, labels)


def test_a_split_parts_a_cluster_at_its_saddle_or_says_that_it_has_none(window):
    type_into(load(window).panel("Clustering").threshold.density, "0.2")
    joined = clusters(window)
    assert joined[0].rows > 4900
    pick(window, 0)
    press(window, "S")
    assert len(clusters(window)) == len(joined) + 1
    pick(window, next(number for number, one in enumerate(clusters(window)) if 690 < one.rows < 750))
    recipe = window.workspace.recipe
    press(window, "S")
    assert window.workspace.recipe == recipe
    assert "no saddle" in window.banner.text


def test_the_table_sorts_and_still_chooses_the_right_cluster(window):
    table = load(window).clusters.table
    header = table.horizontalHeader()
    for _ in range(3):
        click(header.viewport(), (0.65, 0.5))
        if header.sortIndicatorSection() == 2 and header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder:
            click(table.viewport(), table.visualRect(table.model().index(0, 1)).center())
    volumes = [window.workspace.frame.clusters.solid(number).volume for number in range(5)]
    assert window.workspace.look.chosen == (np.argmin(volumes),)


def test_work_is_not_lost_without_a_question(window, tmp_path):
    type_into(load(window, "iris.csv").panel("Clustering").threshold.enclose, "60")
    settle(window)
    assert not window.close()
    click(button_named(dialog_of(window, QMessageBox), "Cancel"))
    assert window.isVisible()
    open_location(window, str(DATA / "wine.csv"))
    click(button_named(dialog_of(window, QMessageBox), "Save"))
    answer_path(window, tmp_path / "iris.json")
    settle(window)
    assert window.name == "wine.csv"
    assert vic3d.run(tmp_path / "iris.json").enclose == 0.6


@pytest.fixture
def saved(window, tmp_path):
    """A recipe, and its table in another folder."""
    (tmp_path / "tables").mkdir()
    table = shutil.copy(DATA / "iris.csv", tmp_path / "tables")
    type_into(load(window, table).panel("Clustering").threshold.enclose, "60")
    command(window, "Save recipe")
    answer_path(window, tmp_path / "iris.json")
    load(window, "wine.csv")
    return tmp_path / "iris.json", tmp_path / "tables" / "iris.csv"


def test_a_table_that_has_moved_is_asked_for(window, saved):
    recipe, table = saved
    moved = table.rename(table.with_name("flowers.csv"))
    open_location(window, str(recipe))
    settle(window)
    assert "no longer at" in window.banner.text
    assert window.name == "wine.csv"
    click(button_named(window.banner, "Find it…"))
    answer_path(window, moved)
    settle(window)
    assert (window.name, window.workspace.step.cut.enclose, window.banner.text) == ("flowers.csv", 0.6, "")


def test_a_table_that_has_changed_is_noticed(window, saved):
    recipe, table = saved
    table.write_text(table.read_text().replace("5.1", "5.2"))
    open_location(window, str(recipe))
    assert clusters(window)
    assert "has changed" in window.banner.text
