import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from sklearn.metrics import adjusted_rand_score

import vic3d
from tests.gui.driving import (
    button_named,
    choose,
    click,
    command,
    dialog_of,
    drag,
    load,
    pixels_like,
    press,
    saved_picture,
    screenshot,
    settle,
    type_into,
    wait_until,
)
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.plan import planned
from vic3d.gui.compare.form import ParameterForm
from vic3d.recipe import Recipe
from vic3d.scene.actors import MARKED, NOISY
from vic3d.workspace import edits, engine
from vic3d.workspace.mixing import Mixture, Pool, Tour

CENTRES = np.array([[0, 0, 0], [10, 0, 3], [0, 10, 9]])
TRUTH = np.repeat([0, 1, 2], [200, 150, 100])
KINDS = np.array(["<b>ash</b>", "birch", "cedar"])
ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(450, 3)) + CENTRES[TRUTH], columns=list("xyz"))
ROWS["kind"] = KINDS[TRUTH]
ROWS.loc[3, "y"] = np.nan
KEPT = np.arange(450) != 3


def comparing(window, methods, parameters=None, rows=ROWS, **settings):
    load(window, rows, planned(Recipe(), methods, parameters, **settings))
    page = window.page("Compare")
    page.tabs.open(None)
    settle(window)
    return page


def opened(page, title):
    click(page.tabs.buttons[title])
    settle(page.main)
    return page.tabs.content(title)


def press_entry(page, index, tick=False):
    entries = page.methods.list
    line = entries.visualItemRect(entries.topLevelItem(index))
    click(entries.viewport(), QPoint(line.left() + (9 if tick else 80), line.center().y()))
    settle(page.main)


def drawn(page, name):
    return page.grid.shown[name].view.drawing


def ringed(page, name):
    points = drawn(page, name).points
    return np.sort(points.rows[points.paint[:, 3] == MARKED])


def colours(page, name):
    points = drawn(page, name).points
    return points.paint[np.argsort(points.rows), :3]


def on_screen(view, places):
    return [QPointF(*at) for at in view.scene.project(view.drawing.box.to_scene(places), view.extent).tolist()]


def test_the_page_starts_by_itself_with_four_panes_and_one_camera(window):
    load(window, ROWS)
    click(window.page_buttons["Compare"])
    settle(window)
    page = window.page("Compare")
    assert list(page.grid.shown) == ["solids", "kmeans", "dbscan", "em"]
    assert page.methods.form.fields["clusters"].placeholderText() == "3 (proposed)"
    views = [pane.view for pane in page.grid.shown.values()]
    before = views[0].scene.viewpoint
    drag(views[2], (0.5, 0.5), (0.6, 0.55))
    settle(window)
    assert {view.scene.viewpoint for view in views} == {views[2].scene.viewpoint} != {before}
    press(window, "Z")
    assert {view.scene.camera.GetDirectionOfProjection() for view in views} == {(0, 0, -1)}
    press(window, "Home")
    settle(window)
    picture = screenshot(window)
    for view in views:
        corner = view.mapTo(window, QPoint())
        part = picture[corner.y() :, corner.x() :][: view.height(), : view.width()]
        assert min(pixels_like(part, cluster.colour) for cluster in window.workspace.frame.clusters.items) > 50

    press(window, "Ctrl+Z")
    settle(window)
    assert window.workspace.recipe.comparison is None
    click(button_named(page.offer, "Compare"))
    settle(window)
    assert page.grid.isVisible()
    window.page("Explore")
    assert window.mixer in window.view.tools


def test_every_method_has_a_form_with_all_its_parameters(window):
    page = comparing(window, "solids")
    offered = {action.text() for action in page.methods.add.menu().actions()}
    for entry in planned(Recipe(), list(METHODS)).comparison.entries:
        form, method = ParameterForm(page.desk, entry), METHODS[entry.method]
        form.fill(entry, None)
        assert method.title in offered
        assert form.fields.keys() - {"p"} == {"on", *method.parameters.model_fields} - {"p", "playback"}
        assert form.fields["distance"].count() == len(method.distances)


def test_parameters_are_in_the_recipe_and_in_undo_and_disputes_light_up(window):
    page = comparing(window, "solids,kmeans")
    assert not len(ringed(page, "kmeans"))
    type_into(page.methods.form.fields["clusters"], "2")
    choose(page.methods.form.fields["distance"], "Manhattan")
    settle(window)
    recipe = window.workspace.recipe
    assert {"clusters": 2, "distance": "manhattan"}.items() <= recipe.comparison.entry("kmeans").parameters.items()
    inside = window.workspace.frame.result.labels >= 0
    differing = np.flatnonzero((colours(page, "solids") != colours(page, "kmeans")).any(axis=1) & inside[KEPT])
    assert np.array_equal(ringed(page, "kmeans"), np.flatnonzero(KEPT)[differing])
    assert len(set(TRUTH[ringed(page, "solids")])) == 1
    assert f"{len(differing)} rows" in page.grid.summary.text()
    click(page.grid.switches["disputes"], (0.05, 0.5))
    settle(window)
    assert not len(ringed(page, "kmeans"))
    click(page.grid.select)
    assert len(window.workspace.look.picked) == len(differing)

    type_into(page.methods.form.fields["iterations"], "0")
    assert "iterations cannot be 0" in window.banner.text
    assert window.workspace.recipe == recipe
    assert page.methods.form.fields["iterations"].text() == "300"
    for _ in range(2):
        command(window, "Undo")
    settle(window)
    assert page.grid.shown["kmeans"].found.text() == "3 clusters"
    assert page.methods.form.fields["clusters"].text() == ""


def test_a_picture_is_of_the_panes(window, tmp_path):
    page = comparing(window, "solids,kmeans", {"kmeans": {"clusters": 1}})
    picture = saved_picture(window, tmp_path / "panes.png")
    halves = np.array_split(picture, 2, axis=int(page.grid.panes[1].x() > 0))
    colours = [cluster.colour for cluster in window.workspace.frame.clusters.items]
    assert [sum(pixels_like(half, colour, 25) > 50 for colour in colours) for half in halves] == [3, 1]


def test_methods_are_added_shown_and_removed(window):
    page = comparing(window, "solids,kmeans,dbscan,em")
    next(action for action in page.methods.add.menu().actions() if action.text() == "k-means").trigger()
    settle(window)
    assert list(page.grid.shown) == ["solids", "dbscan", "em", "kmeans 2"]
    assert page.methods.title.text() == "k-means 2"
    choose(page.methods.form.fields["on"], "The view's axes")
    assert window.workspace.recipe.comparison.entry("kmeans 2").on == "projection"
    press_entry(page, 3, tick=True)
    press_entry(page, 1, tick=True)
    assert list(page.grid.shown) == ["solids", "kmeans", "dbscan", "kmeans 2"]
    press_entry(page, 2)
    assert "(proposed)" in page.methods.form.fields["radius"].placeholderText()
    click(page.methods.remove)
    settle(window)
    assert list(page.grid.shown) == ["solids", "kmeans", "kmeans 2"]


def test_a_dragged_threshold_moves_all_solids_and_runs_no_method(window):
    page = comparing(window, "solids,kmeans,ward", {"start": "spread"}, clusters=3)
    fits, sizes = [page.desk.outcome(name).fit.labels for name in ("kmeans", "ward")], []

    def measure():
        settle(window)
        sizes.append([np.ptp(drawn(page, name).layers["solids"].vertices[:, 2]) for name in page.grid.shown])

    drag(window.panel("Clustering").threshold.histogram, (0.3, 0.5), (0.7, 0.5), steps=2, each=measure)
    measure()
    assert (np.array(sizes[1]) < sizes[0]).all()
    assert sizes[2] == pytest.approx(sizes[1], rel=0.05)
    assert page.desk.outcome("kmeans").fit.labels is fits[0]
    assert np.array_equal(page.desk.outcome("ward").fit.labels, fits[1])


def test_panes_follow_a_projection_that_is_drafted_on_a_sample(window, monkeypatch):
    monkeypatch.setattr(engine, "DRAFT_ROWS", 300)
    page, workspace = comparing(window, "kmeans,em"), window.workspace
    tour = Tour(Mixture.of(workspace.frame, Pool.of(workspace.frame)), seed=0)
    workspace.preview(tour.advance(0.8).applied())
    settle(window)
    assert len(workspace.frame.result.table) == 300
    for pane in page.grid.shown.values():
        points = pane.view.drawing.points
        assert adjusted_rand_score(TRUTH[points.rows], points.paint[:, 0]) == 1
        middles = [points.positions[TRUTH[points.rows] == kind].mean(axis=0) for kind in range(3)]
        assert np.allclose([centre.trail[-1] for centre in pane.marks.centres], middles, atol=0.05)


def test_scores_and_the_contingency_table_whose_cells_pick_rows(window):
    page = comparing(window, "solids,kmeans", {"kmeans": {"clusters": 5}})
    choose(page.methods.truth, "kind")
    scores, labels = opened(page, "Scores").columns, page.desk.outcome("kmeans").labels
    assert scores["ARI"][1] == pytest.approx(adjusted_rand_score(TRUTH[KEPT], labels[KEPT]), abs=1e-3)
    assert scores["Silhouette"][0] > scores["Silhouette"][1] > 0
    table = opened(page, "Agreement").table
    assert [table.verticalHeaderItem(row).text() for row in range(3)] == KINDS.tolist()
    cell = next(table.item(1, column) for column in range(5) if table.item(1, column).text())
    click(table.viewport(), table.visualItemRect(cell).center())
    settle(window)
    cluster = int(table.horizontalHeaderItem(cell.column()).text().split()[-1])
    wanted = np.flatnonzero((TRUTH == 1) & (labels == cluster))
    assert cell.text() == str(len(wanted))
    assert np.array_equal(ringed(page, "solids"), wanted)

    view = page.grid.shown["kmeans"].view
    press(window, "L")
    middle = on_screen(view, CENTRES[2:])[0]
    drag(view, *(middle + QPointF(x, y) for x, y in ((-12, -12), (12, -12), (12, 12), (-12, 12))))
    settle(window)
    assert set(TRUTH[window.workspace.look.picked]) == {2}
    assert not table.selectedItems()
    click(view, middle)
    settle(window)
    QTest.mouseMove(view, middle.toPoint() + QPoint(1, 1))
    wait_until(lambda: window.pointer.card)
    title, cluster = window.pointer.card[0]
    assert cluster == f"cluster {labels[int(title.split()[-1]) - 1]}"
    assert page.grid.summary.text().startswith(f"Row {window.workspace.look.picked[0] + 1}: solids 2, kmeans")


def test_count_curves_mark_their_choice_and_set_the_number(window):
    page = comparing(window, "kmeans", clusters=6)
    views = {view.title.text(): view for view in opened(page, "Count").views if view.isVisible()}
    assert {title: view.use.text() for title, view in views.items()} == dict.fromkeys(
        ("Field's peaks", "Silhouette", "Elbow"), "Use 3"
    )
    click(views["Elbow"].plot.viewport(), views["Elbow"].plot.place_of(8, 0.5))
    settle(window)
    assert page.desk.outcome("kmeans").fit.n_clusters == 8
    click(views["Silhouette"].use)
    settle(window)
    assert page.desk.outcome("kmeans").fit.n_clusters == 3


def test_ellipsoids_likelihood_and_confidence(window):
    page = comparing(window, "em,fuzzy-noise", {"noise_distance": 2.5})
    box = drawn(page, "em").box
    for centre, wanted in zip(page.grid.shown["em"].marks.centres, CENTRES, strict=True):
        scale = box.to_scene(wanted[None] + 1.0) - box.to_scene(wanted[None])
        radii = np.linalg.norm((np.vstack(centre.rings) - box.to_scene(wanted[None])) / scale, axis=1)
        assert radii == pytest.approx(2, abs=0.6)
    click(button_named(page.grid, "Likelihood"))
    click(button_named(page.grid, "Confidence"))
    settle(window)
    away = np.linalg.norm(ROWS[list("xyz")] - CENTRES[TRUTH], axis=1)[KEPT]
    noise = page.desk.outcome("fuzzy-noise").labels == -1
    for name, shaded in (("em", slice(None)), ("fuzzy-noise", ~noise[KEPT])):
        assert np.corrcoef(away[shaded], colours(page, name)[shaded, 1])[0, 1] < -0.8
    points = drawn(page, "fuzzy-noise").points
    assert noise.any()
    assert np.array_equal(points.paint[:, 3] == NOISY, noise[points.rows])


@pytest.mark.parametrize("name", ["kmeans", "em", "fuzzy"])
def test_iterations_play_from_placed_centres(window, name):
    page = comparing(window, name)
    tab, pane = opened(page, "Iterations"), page.grid.shown[name]
    click(tab.place)
    placed = on_screen(pane.view, np.array([[-1, 0, 0], [2, 0, 1], [0, 7, 7.0]]))
    for at in placed:
        click(pane.view, at)
    click(tab.run)
    wait_until(lambda: tab.play.text() == "Pause")
    click(tab.play)
    tab.slider.setFocus()
    QTest.keyClick(tab.slider, Qt.Key.Key_Home)
    settle(window)
    starts = pane.view.scene.project(np.array([one.trail[0] for one in pane.marks.centres]), pane.view.extent)
    assert np.allclose(sorted(starts.tolist()), sorted(at.toTuple() for at in placed), atol=2)
    first = colours(page, name)
    click(tab.forward)
    settle(window)
    assert pane.found.text().startswith("Iteration 1 of")
    assert np.array_equal(ringed(page, name), np.flatnonzero(KEPT)[(colours(page, name) != first).any(axis=1)])
    assert all(len(centre.trail) == 2 for centre in pane.marks.centres)
    QTest.keyClick(tab.slider, Qt.Key.Key_End)
    click(tab.play)
    wait_until(lambda: tab.play.text() == "Play")
    settle(window)
    assert pane.found.text() == "3 clusters"
    assert adjusted_rand_score(TRUTH[KEPT], colours(page, name)[:, 0]) == 1


def test_each_random_start_is_another(window):
    page = comparing(window, "kmeans")
    tab, starts = opened(page, "Iterations"), []
    for _ in range(2):
        click(tab.random)
        wait_until(lambda: tab.play.text() == "Pause")
        starts.append(page.desk.outcome("kmeans").fit.playback.centres[0])
    assert not np.isin(*starts).any()
    click(page.tabs.buttons["Iterations"])
    assert (tab.play.text(), page.desk.showing.step) == ("Play", None)


def test_the_dendrogram_is_cut_by_dragging_and_shows_its_members(window):
    page = comparing(window, "solids")
    tab = opened(page, "Dendrogram")
    click(button_named(tab, "Add Ward's linkage"))
    settle(window)
    chart, linkage, seen = tab.chart, page.desk.outcome("ward").fit.linkage, []

    def place(x, distance):
        return QPointF(*chart.place_of(x, distance))

    def look():
        settle(window)
        seen.append(len(np.unique(colours(page, "ward"), axis=0)))

    before = window.workspace.recipe
    drag(chart, place(5, chart.distance), place(5, chart.tree.distance_for(2)), steps=1, each=look)
    look()
    assert seen == [2, 2]
    assert page.desk.outcome("ward").fit.linkage is linkage
    assert linkage.merges[-2, 2] < window.workspace.recipe.comparison.entry("ward").parameters["cut_distance"]
    command(window, "Undo")
    look()
    assert (window.workspace.recipe, seen[-1], chart.tree.clusters_at(chart.distance)) == (before, 3, 3)

    branch = int(np.flatnonzero(chart.tree.sizes == 150)[0])
    click(chart, place(chart.tree.x[branch], 0.85 * chart.tree.top[branch]))
    settle(window)
    assert np.array_equal(ringed(page, "ward"), np.flatnonzero(TRUTH == 1))
    assert f"150 rows, all merged by {chart.tree.bottom[branch]:.3g}" in tab.about.text()


def test_the_heat_map_shows_planted_blocks(window):
    levels = np.array([[4, 0, 4, 0, 4, 0], [0, 4, 0, 4, 0, 4], [0, 0, 0, 0, 0, 0]])[TRUTH]
    rows = pd.DataFrame(levels + np.random.default_rng(1).normal(0, 0.4, levels.shape), columns=list("abcdef"))
    page = comparing(window, "cocluster", {"clusters": 3, "column_clusters": 2}, rows)
    heat = opened(page, "Heat map").map
    assert "".join(heat.blocks.names) in ("acebdf", "bdface")
    picture, area = screenshot(heat).astype(int), heat.area.toRect()
    redness = (picture[..., 0] - picture[..., 2])[area.top() :, area.left() :]
    halves = [half[:, : area.width() // 3].mean() for half in np.array_split(redness, 2)]
    assert (halves[0] > halves[1] + 50) if heat.blocks.names[0] == "a" else (halves[1] > halves[0] + 50)
    click(heat, (0.97, 0.5))
    assert np.array_equal(window.workspace.look.picked, np.flatnonzero(TRUTH == 2))


def test_the_chosen_result_is_exported_and_its_recipe_gives_it_again(window, tmp_path):
    page = comparing(window, "solids,kmeans", {"kmeans": {"clusters": 4}})
    click(page.methods.export, (0.03, 0.5))
    window.page("Explore")
    window.workspace.commit(edits.with_field(window.workspace.step, kernel="soft"), "changing the kernel")
    command(window, "Export…")
    dialog = dialog_of(window)
    assert dialog.windowTitle() == "Export k-means"
    dialog.extras["report"].setChecked(False)
    dialog.folder.setText(str(tmp_path))
    click(dialog.start)
    wait_until(lambda: "Wrote" in window.banner.text)
    labels = pd.read_csv(tmp_path / "labels.csv")["cluster"].fillna(-2)
    assert labels.max() == 3
    assert {"comparison.csv", "scores.csv", "solids.glb"} < {path.name for path in tmp_path.iterdir()}
    assert np.array_equal(labels, vic3d.compare(ROWS, recipe=tmp_path / "recipe.json").labels["kmeans"])


def test_a_comparison_is_moved_to_a_drill_down(window):
    page, workspace = comparing(window, "solids,kmeans", clusters=2), window.workspace
    workspace.commit(edits.drilled(workspace.step, workspace.frame.result, [1, 2]), "drilling down", (0,))
    settle(window)
    click(button_named(page.offer, "Compare these rows"))
    settle(window)
    assert set(TRUTH[drawn(page, "kmeans").points.rows]) == {1, 2}
    assert (page.desk.outcome("kmeans").labels[TRUTH == 0] == -2).all()


def test_an_endless_fit_is_stopped_and_a_killed_one_is_a_message(window):
    page = comparing(window, "solids,em,kmeans", {"em": {"tolerance": 0, "iterations": 1}})
    comparing_, fields = page.desk.comparing, page.methods.form.fields
    type_into(fields["iterations"], "100000")
    wait_until(lambda: comparing_.stage == "Running em")
    click(page.methods.stop)
    settle(window)
    assert page.grid.shown["em"].offer.label.text() == "It was stopped."
    assert page.desk.outcome("kmeans").fit.n_clusters == 3

    click(page.methods.retry)
    wait_until(lambda: comparing_.stage == "Running em" and comparing_._child._busy)
    comparing_._child._process._popen.kill()
    settle(window)
    assert "lack of memory" in page.methods.failure.text()

    click(button_named(page.grid.shown["em"], "Run again"))
    wait_until(lambda: comparing_.stage == "Running em")
    type_into(fields["iterations"], "5")
    settle(window)
    assert page.grid.shown["em"].found.text() == "3 clusters"
