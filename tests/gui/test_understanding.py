import io

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton, QToolTip

from tests.gui.driving import button_named, choose, click, drag, load, pixels_like, screenshot, settle, type_into
from tests.shapes import two_blobs
from vic3d.palette import rgb
from vic3d.pipeline.where import rows_where

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
ROWS = pd.DataFrame(two_blobs(), columns=list("xyz")).assign(
    side=["<b>near</b>"] * 300 + ["=far"] * 300, id=[f"{row:04}" for row in range(600)], batch=[1, 2] * 300
)


@pytest.fixture(autouse=True)
def _start(window):
    load(window, ROWS)


def opened(window, title):
    panel = window.panel(title)
    settle(window)
    return panel


def picked(window):
    settle(window)
    return window.workspace.look.picked.tolist()


def line(grid, at):
    return grid.visualRect(grid.model().index(at, 1)).center()


def test_a_profile_names_what_sets_a_cluster_apart_and_its_rule_is_as_good_as_it_says(window):
    panel, result = opened(window, "Profile"), window.workspace.frame.result
    assert not panel.rule.isVisible()
    far = result.labels[-1] if result.labels[-1] >= 0 else result.labels[-2]
    window.workspace.set_look(chosen=(far,))
    settle(window)
    said = {bar.accessibleName() for bar in panel.bars if bar.isVisible()}
    assert said == {"x: higher", "y: higher", "z: higher", "side: =far"}
    meets, inside = rows_where(panel.rule.text(), result.table), result.labels == far
    rule = panel.description.rule
    assert (rule.precision, rule.recall) == pytest.approx((inside[meets].mean(), meets[inside].mean()))
    click(button_named(panel, "Pick"))
    assert picked(window) == np.flatnonzero(meets).tolist()
    click(panel.bars[0])
    assert window.workspace.look.colour_by == panel.bars[0].column


def test_picked_rows_get_a_profile_too(window):
    panel = opened(window, "Profile")
    window.workspace.set_look(picked=np.flatnonzero(ROWS.x > 8))
    settle(window)
    assert panel.description.traits[0].column == "x"
    assert panel.rule.text().startswith("x >= ")


def test_a_box_in_the_scatter_picks_its_rows_everywhere(window):
    panel = opened(window, "Scatter")
    choose(panel.axes[1], "z")
    settle(window)
    plane = panel.plane
    corners = [plane.point_of(*at).toPoint() for at in ((7, 6.5), (9.5, 10))]
    drag(plane, *corners)
    (left, low), (right, high) = (plane.values_at(corner.toPointF()) for corner in corners)
    wanted = np.flatnonzero(ROWS.x.between(left, right) & ROWS.z.between(low, high)).tolist()
    assert picked(window) == wanted
    assert len(wanted) > 100
    outermost = int(ROWS.x.idxmin())
    click(plane, plane.point_of(ROWS.x[outermost], ROWS.z[outermost]), SHIFT)
    assert picked(window) == sorted([*wanted, outermost])
    rows = opened(window, "Rows")
    assert np.flatnonzero(rows.grid.cells.marked).tolist() == picked(window)
    assert rows.grid.viewport().rect().contains(line(rows.grid, outermost))


def test_hovering_in_the_scatter_names_the_row(window):
    plane, row = opened(window, "Scatter").plane, int(ROWS.x.idxmax())
    at = plane.point_of(ROWS.x[row], ROWS.y[row]).toPoint()
    QApplication.sendEvent(plane, QHelpEvent(QEvent.Type.ToolTip, at, plane.mapToGlobal(at)))
    assert f"Row {row + 1} " in QToolTip.text()
    QToolTip.hideText()


def test_colours_stay_on_their_rows_after_filtering(window):
    panel = opened(window, "Scatter")
    window.workspace.set_look(colour_by="z")
    type_into(opened(window, "Columns").filters.typed, "batch == 2")
    settle(window)
    scatter = panel.plane.scatter
    assert sorted(scatter.rows) == list(range(1, 600, 2))
    assert np.array_equal(scatter.values[0], ROWS.x[scatter.rows])
    assert np.corrcoef(scatter.paint[:, 1], ROWS.z[scatter.rows])[0, 1] > 0.98

    window.workspace.set_look(colour_by=None)
    settle(window)
    result, picture = window.workspace.frame.result, screenshot(panel.plane)
    colour = result.model.clusters[result.labels[1::2][:150].max()].colour
    middle = round(panel.plane.point_of(4, 4).x())
    assert pixels_like(picture[:, :middle], colour) > 500
    assert pixels_like(picture[:, middle:], colour) == 0
    assert tuple(panel.plane.scatter.paint[panel.plane.scatter.rows == 1][0, :3]) == rgb(colour)


def test_rows_are_picked_sorted_and_copied_in_the_table(window):
    grid = opened(window, "Rows").grid
    header = grid.horizontalHeader()
    click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 10))
    settle(window)
    rising = ROWS.x.argsort().tolist()
    assert grid.cells.rows.tolist() == rising
    click(grid.viewport(), line(grid, 1))
    assert picked(window) == [rising[1]]
    click(grid.viewport(), line(grid, 4), SHIFT)
    click(grid.viewport(), line(grid, 2), CONTROL)
    assert picked(window) == sorted(rising[at] for at in (1, 3, 4))
    drag(grid.viewport(), line(grid, 0), line(grid, 2))
    assert picked(window) == sorted(rising[:3])
    QTest.keyClick(grid, Qt.Key.Key_Down, SHIFT)
    assert picked(window) == sorted(rising[:4])

    QTest.keyClick(grid, Qt.Key.Key_A, CONTROL)
    QTest.keyClick(grid, Qt.Key.Key_C, CONTROL)
    settle(window)
    copied = pd.read_csv(io.StringIO(QGuiApplication.clipboard().text()), sep="\t", dtype={"id": str})
    assert copied.id.tolist() == ROWS.id.tolist()
    assert set(copied.side) == {"<b>near</b>", "'=far"}
    assert (copied.cluster == "noise").sum() == (window.workspace.frame.result.labels == -1).sum()


def test_the_table_lists_the_chosen_cluster_and_sorts_text(window):
    panel = opened(window, "Rows")
    window.workspace.set_look(chosen=(1,))
    choose(panel.shown, "Chosen clusters")
    panel.grid.horizontalHeader().setSortIndicator(5, Qt.SortOrder.DescendingOrder)
    settle(window)
    assert panel.grid.cells.rows.tolist() == np.flatnonzero(window.workspace.frame.result.labels == 1)[::-1].tolist()
    choose(panel.shown, "Rows in use")


def test_a_row_shows_all_its_cells_as_text(window):
    panel = opened(window, "Row")
    window.workspace.set_look(picked=np.array([7, 400]))
    model = panel.cells.model()
    assert [model.index(at, 1).data() for at in (3, 4)] == ["<b>near</b>", "0007"]
    assert float(model.index(0, 1).data()) == pytest.approx(ROWS.x[7])
    click(next(one for one in panel.findChildren(QToolButton) if "next" in one.toolTip()))
    assert panel.title.text().startswith("Row 401 ")
    window.panel("Profile")
