"""The threshold, the bandwidth and the axes, worked with the mouse and the keys."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from tests.gui.driving import choose, click, drag, load, pixels_like, press, screenshot, settle, type_into, wait_until
from vic3d.recipe import Recipe, Step


@pytest.fixture
def panel(window):
    return load(window).panel("Clustering")


def sizes(window):
    return [cluster.rows for cluster in window.workspace.frame.clusters.items]


def painted(window):
    """The pixels of the view that have a colour rather than a grey, with the legend's corner left out."""
    return int((np.ptp(screenshot(window.view)[:, 110:], axis=2) > 25).sum())


def test_the_first_sight_is_five_solids_in_their_colours(window, panel):
    picture = screenshot(window.view)[:, 110:]
    assert len(sizes(window)) == 5
    assert all(pixels_like(picture, cluster.colour, 60) > 300 for cluster in window.workspace.frame.clusters.items)
    assert window.status.summary.text().startswith("5 clusters")
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700
    assert not window.workspace.unsaved


def test_a_drag_of_the_threshold_shows_each_step_and_is_undone_at_once(window, panel):
    before, seen = sizes(window), []

    def note():
        settle(window)
        seen.append((window.workspace.frame.settled, sum(sizes(window)), painted(window)))

    drag(panel.threshold.histogram, (0.4, 0.5), (0.76, 0.5), steps=3, each=note)
    settle(window)
    settled, inside, pixels = zip(*seen, strict=True)
    assert not any(settled)
    assert inside[0] > inside[1] > inside[2] == sum(sizes(window))
    assert pixels[0] > pixels[1] > pixels[2]
    threshold = window.workspace.step.cut.threshold
    assert float(panel.threshold.density.text()) == threshold
    press(window, "Ctrl+Z")
    settle(window)
    assert sizes(window) == before
    assert not window.workspace.history.undoable
    press(window, "Ctrl+Y")
    assert window.workspace.step.cut.threshold == threshold


def test_typed_thresholds_and_back_to_automatic(window, panel):
    before = sizes(window)
    type_into(panel.threshold.enclose, "50")
    settle(window)
    assert sum(sizes(window)) == pytest.approx(4900, rel=0.05)
    for wrong in ("many", "-3", "nan", "101"):
        type_into(panel.threshold.enclose, wrong)
        assert window.workspace.step.cut.enclose == 0.5
    type_into(panel.threshold.density, "2,5")
    assert window.workspace.step.cut.threshold == 2.5
    press(window, "Ctrl+Z")
    assert window.workspace.step.cut.enclose == 0.5
    click(panel.threshold.automatic)
    settle(window)
    assert sizes(window) == before


def test_bandwidths_move_together_until_they_are_unlinked(window, panel):
    section, start = panel.bandwidth, window.workspace.frame.result.model.field_tree.grid.bandwidth
    drag(section.sliders[0].slider, (0.6, 0.5), (0.95, 0.5))
    settle(window)
    wide = np.array(window.workspace.step.field.bandwidth)
    assert wide / start == pytest.approx(wide[0] / start[0], rel=0.01)
    assert wide[0] > 5 * start[0]
    assert len(sizes(window)) < 5
    click(section.linked)
    type_into(section.sliders[2].edit, "0.3")
    settle(window)
    click(section.linked)
    assert window.workspace.frame.result.model.field_tree.grid.bandwidth == pytest.approx([*wide[:2], 0.3])
    click(section.automatic)
    settle(window)
    assert len(sizes(window)) == 5


def test_the_folded_settings_reach_the_result(window, panel):
    click(panel.more)
    choose(panel.kernel, "Metaball")
    type_into(panel.smallest, "1000")
    click(panel.assign, (0.02, 0.5))
    settle(window)
    click(panel.more)
    result = window.workspace.frame.result
    assert result.model.step.field.kernel == "metaball"
    assert len(sizes(window)) == 3
    assert result.labels.min() == 0


def test_the_tree_moves_one_threshold_or_all(window, panel):
    chart, before = window.panel("Tree").chart, sizes(window)
    settle(window)
    handle = chart.handles()[3]
    drag(chart, handle, QPointF(handle.x(), chart.scale.pixel(40)))
    settle(window)
    assert sizes(window)[:3] == before[:3]
    assert before[4] in sizes(window)
    assert 0 < sum(before) - sum(sizes(window)) < before[3]
    drag(chart, (0.97, 0.8), QPointF(chart.width() - 20, chart.scale.pixel(10)))
    settle(window)
    assert window.workspace.frame.clusters.cut.thresholds == pytest.approx(10, rel=0.05)
    assert not window.workspace.step.edits
    height = window.view.height()
    click(window.tabs["bottom"].buttons["Tree"])
    settle(window)
    assert window.view.height() > height + 150


def test_a_click_on_the_map_gives_the_count_that_it_shows(window, panel):
    chart = window.panel("Map").chart
    settle(window)
    counts = chart.counts
    for wanted in (2, 5):
        cells = np.argwhere(counts.clusters == wanted)
        click(chart, chart.cell(*cells[len(cells) // 2].tolist()).center())
        settle(window)
        assert len(sizes(window)) == wanted
        assert chart.counts is counts


def test_axes_are_picked_swapped_dropped_and_made_components(window):
    axes = load(window, "penguins.csv").panel("Clustering").axes

    def shown():
        settle(window)
        return window.view.drawing.box.axes

    assert shown() == ("PC1", "PC2", "PC3")
    choose(axes.choices[0], "body_mass_g")
    first, second, third = shown()
    assert first == "body_mass_g"
    assert {second, third} < set(window.workspace.table.columns)
    choose(axes.choices[2], "body_mass_g")
    assert shown() == (third, second, first)
    choose(axes.choices[2], "none")
    assert shown() == (third, second)
    click(axes.components)
    assert shown() == ("PC1", "PC2", "PC3")
    assert len(window.workspace.frame.result.model.inputs) == 4


def test_a_suggestion_finds_clusters_that_the_first_view_hides(window, hidden_clusters):
    load(window, hidden_clusters, Recipe(root=Step.of(projection={"columns": list("abc")})))
    assert len(sizes(window)) == 1
    suggestions = window.panel("Suggestions")
    settle(window)
    click(suggestions.thumbnails[0])
    settle(window)
    assert len(sizes(window)) == 2
    assert suggestions.thumbnails[0].isChecked()


def test_dragging_a_column_into_the_view_parts_its_clusters(window, hidden_clusters):
    load(window, hidden_clusters, Recipe(root=Step.of(projection={"columns": list("abc")})))
    axes, mixer = window.panel("Clustering").axes, window.mixer
    click(axes.mix)
    settle(window)
    choose(axes.mixed_in, "e")
    drag(window.view, mixer.centre, mixer.centre + QPointF(71, 0), each=lambda: settle(window))
    settle(window)
    assert len(sizes(window)) == 2
    assert mixer.tips()[mixer.names.index("e")].x() - mixer.centre.x() == pytest.approx(71, abs=2)
    click(axes.mix)
    press(window, "Ctrl+Z")
    settle(window)
    assert window.view.drawing.box.axes == tuple("abc")


def test_the_tour_stays_where_it_is_paused(window):
    axes, drawn = load(window, "iris.csv").panel("Clustering").axes, []
    window.workspace.listen("frame", lambda: drawn.append(window.workspace.frame))
    click(axes.tour)
    wait_until(lambda: len(drawn) >= 4)
    assert not window.workspace.unsaved
    basis, spread = window.mixer.mixture.basis, window.mixer.mixture.pool.spread
    QTest.keyClick(axes.tour, Qt.Key.Key_Space)
    settle(window)
    assert not np.allclose(drawn[0].result.points, drawn[3].result.points)
    assert window.workspace.frame.settled
    assert window.workspace.frame.result.model.projection.matrix * spread[:, None] == pytest.approx(basis)
    assert axes.tour.text() == "Tour"


@pytest.fixture
def hidden_clusters():
    """Five columns of noise, but for two groups along the last."""
    values = np.random.default_rng(0).normal(size=(800, 5))
    values[:400, 4] += 9
    return pd.DataFrame(values, columns=list("abcde"))
