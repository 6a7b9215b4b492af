import numpy as np
import pandas as pd
import pytest
import trimesh
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.gui.driving import (
    answer_path,
    button_named,
    choose,
    click,
    command,
    drag,
    load,
    pixels_like,
    press,
    screenshot,
    settle,
    type_into,
    wait_until,
)
from tests.shapes import two_blobs
from vic3d.pipeline import Runner
from vic3d.pipeline.queries import rows_of_query
from vic3d.scene.answers import COLOUR
from vic3d.workspace.edits import with_axes

POINTS = two_blobs().round(3)
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(600) % 10, unit="D")
TABLE = pd.DataFrame(POINTS, columns=list("xyz")).assign(day=DAYS)


@pytest.fixture
def page(window):
    load(window, TABLE)
    click(window.page_buttons["Queries"])
    return window.page("Queries")


def picked(window):
    settle(window)
    return np.isin(np.arange(len(window.workspace.table)), window.workspace.look.picked)


def within(centre, radius):
    return np.linalg.norm(POINTS - centre, axis=1) <= radius


def handle(page, hint):
    return next(at for one, at in page.handles.shown() if one.hint == hint)


def test_buttons_combine_a_cluster_and_a_sphere(window, page):
    builder, labels = page.builder, window.workspace.frame.result.labels
    click(builder.adders["cluster"])
    menu = builder.cluster_menu
    click(menu, menu.actionGeometry(menu.actions()[labels[0]]).center())
    cluster = labels == labels[0]
    assert np.array_equal(picked(window), cluster)
    click(builder.adders["sphere"])
    for edit, text in zip([*builder.values.edits[0], builder.values.edits[1][0]], ["1", "0", "0", "1,5"], strict=True):
        type_into(edit, text)
    ball = within((1, 0, 0), 1.5)
    for title, expected in (
        ("Intersection", cluster & ball),
        ("Difference", cluster & ~ball),
        ("Complement", ~cluster | ball),
    ):
        click(button_named(builder, title))
        assert np.array_equal(picked(window), expected)
        assert page.count.text().startswith(f"{expected.sum()} of 600 rows")
    texts = [builder.parts.item(row).text() for row in range(3)]
    assert texts == [f"cluster {labels[0]}", "without sphere", "and then all outside that"]
    command(window, "Undo")
    assert np.array_equal(picked(window), cluster & ~ball)
    recipe = window.workspace.recipe
    assert np.array_equal(rows_of_query(recipe.queries[0], Runner(window.workspace.table).run(recipe)), cluster & ~ball)


def test_a_drag_counts_as_it_goes_and_is_one_step_of_undo(window, page):
    type_into(page.expression, "sphere((4, 4, 4), 2)")
    assert not picked(window).any()
    before, counts = window.workspace.recipe, []

    def count():
        settle(window)
        counts.append(page.answer.count)
        assert window.workspace.recipe is before

    blob = window.view.scene.project(window.view.drawing.box.to_scene(np.zeros((1, 3))), window.view.extent)[0]
    drag(window.view, handle(page, "Drag to move"), QPointF(*blob), steps=3, each=count)
    assert (handle(page, "Drag to move") - QPointF(*blob)).manhattanLength() < 3
    centre = page.querying.shape.centre
    assert counts[0] < counts[-1] == within(centre, 2).sum()
    assert np.array_equal(picked(window), within(centre, 2))

    arrow = handle(page, "Drag to move along z")
    drag(window.view, arrow, arrow + QPointF(25, -40), steps=1)
    assert page.querying.shape.centre[:2] == centre[:2]
    assert page.querying.shape.centre[2] > centre[2] + 0.5
    for _ in range(2):
        command(window, "Undo")
    assert window.workspace.recipe == before


def test_escape_gives_up_a_drag(window, page):
    type_into(page.expression, "box((0, 0, 0), (4, 4, 4))")
    settle(window)
    before, at = window.workspace.recipe, handle(page, "Drag to move this side")
    drag(window.view, at, at - QPointF(40, 0), steps=1, each=lambda: QTest.keyClick(window.view, Qt.Key.Key_Escape))
    assert window.workspace.recipe is before
    assert page.expression.text() == "box((0, 0, 0), (4, 4, 4))"


@pytest.mark.parametrize("columns", ["xyz", "xy"])
def test_a_lasso_takes_the_rows_that_are_seen_in_it(window, page, columns):
    load(window, TABLE[list(columns)])
    click(page.builder.adders["lasso"])
    view = window.view
    seen = view.scene.project(view.drawing.box.to_scene(POINTS[:, : len(columns)]), view.extent)
    (left, top), (right, bottom) = np.percentile(seen[:300], [20, 90], axis=0).round()
    drag(view, *(QPointF(*at) for at in ((left, top), (right, top), (right, bottom), (left, bottom))))
    depth = np.minimum(seen - (left, top), (right, bottom) - seen).min(axis=1)
    clear = abs(depth) > 1.5
    assert np.array_equal(picked(window)[clear], depth[clear] > 0)
    assert len(page.querying.shape.outline) == 4


def test_every_solid_is_drawn_until_the_page_is_left(window, page):
    def tinted():
        settle(window)
        red, green, blue = screenshot(window.view).astype(int).transpose(2, 0, 1)
        return int(((blue > red + 4) & (red > green + 2)).sum())

    plain = tinted()
    for form in ("box", "sphere", "ellipsoid", "cylinder", "cone", "half_space"):
        click(page.builder.adders[form])
        assert tinted() > plain + 2500
        assert page.querying.shape.form == form
        assert pixels_like(screenshot(window.view), COLOUR, 5) > 100
        click(page.list.delete)
    click(page.builder.adders["box"])
    click(window.page_buttons["Explore"])
    assert tinted() < plain + 200
    assert not picked(window).any()


def test_a_mistake_is_pointed_at_and_loses_nothing(window, page):
    type_into(page.expression, "sphere((0, 0, 0), 2)")
    before = window.workspace.recipe
    type_into(page.expression, "  sphere((0, 0, 0), 2) | bx((0, 0, 0), (1, 1, 1))")
    settle(window)
    assert page.expression.selectedText() == "bx"
    assert "Did you mean box(" in page.mistake.text()
    assert window.workspace.recipe is before
    QTest.keyClicks(page.expression, "box\r")
    assert np.array_equal(picked(window), within(0, 2) | ((POINTS >= 0) & (POINTS <= 1)).all(axis=1))
    assert not page.mistake.isVisible()
    type_into(page.builder.values.edits[1][0], "-3")
    assert "radius must be above 0" in window.banner.text
    assert page.builder.values.edits[1][0].text() == "2"


def test_a_query_grows_takes_an_interval_and_is_measured_and_exported(window, page, tmp_path):
    type_into(page.expression, "sphere((0, 0, 0), 1)")
    click(button_named(page.builder, "Grow"))
    type_into(page.builder.values.edits[0][0], "1")
    choose(page.builder.interval.column, "day")
    type_into(page.builder.interval.stop, "2024-01-04")
    expected = within(0, 2) & (DAYS < "2024-01-04")
    assert np.array_equal(picked(window), expected)
    assert float(page.list.measures.shown["Volume"]) == pytest.approx(32 * np.pi / 3, rel=0.02)
    for title, name in (("Rows…", "rows.csv"), ("Mesh…", "solid.stl"), ("Mesh…", "solid.dxf")):
        click(button_named(page.list, title))
        answer_path(window, tmp_path / name)
        settle(window)
    assert "must be a file that ends in" in window.banner.text
    assert sorted(path.name for path in tmp_path.iterdir()) == ["rows.csv", "solid.stl"]
    assert np.array_equal(pd.read_csv(tmp_path / "rows.csv")[list("xyz")], POINTS[expected])
    assert trimesh.load(tmp_path / "solid.stl").volume == pytest.approx(32 * np.pi / 3, rel=0.02)


def test_several_queries_are_named_counted_and_wait_out_other_axes(window, page):
    table = page.list.table
    type_into(page.expression, "sphere((0, 0, 0), 2)")
    click(page.list.new)
    type_into(page.expression, "sphere((8, 8, 8), 1)")
    settle(window)
    assert page.list.counts == {"query 1": within(0, 2).sum(), "query 2": within(8, 1).sum()}
    at = table.visualRect(table.index_of(0)).center()
    click(table.viewport(), at)
    assert np.array_equal(picked(window), within(0, 2))
    QTest.mouseDClick(table.viewport(), Qt.MouseButton.LeftButton, pos=at)
    type_into(table.findChild(QLineEdit), "<b>core</b>")
    wait_until(lambda: [query.name for query in window.workspace.recipe.queries] == ["<b>core</b>", "query 2"], 10)

    window.workspace.commit(with_axes(window.workspace.step, columns=("z", "x")), "axes")
    assert not picked(window).any()
    assert "was made along x, y, z" in page.mistake.text()
    window.view.setFocus()
    press(window, "Ctrl+Z")
    assert np.array_equal(picked(window), within(0, 2))
