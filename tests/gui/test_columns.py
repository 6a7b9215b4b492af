import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from tests.gui.driving import DATA, button_named, choose, click, dialog_of, drag, load, press, settle, type_into
from tests.shapes import two_blobs
from vic3d.gui.data.condition import ConditionDialog

PENGUINS = pd.read_csv(DATA / "penguins.csv")
MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


@pytest.fixture
def panel(window):
    load(window, "penguins.csv")
    return window.panel("Columns")


def listed(panel):
    model = panel.list.model()
    return {model.index(at, 0).data(): model.index(at, 1).data() for at in range(model.rowCount())}


def place(panel, name, x):
    return QPoint(x, panel.list.visualRect(panel.list.model().index(list(listed(panel)).index(name), 0)).center().y())


def tick(panel, name):
    click(panel.list.viewport(), place(panel, name, 12))
    settle(panel.main)


def select(panel, name, modifier=Qt.KeyboardModifier.NoModifier):
    click(panel.list.viewport(), place(panel, name, 90), modifier)


def inputs(window):
    settle(window)
    return [one.title for one in window.workspace.frame.result.model.inputs]


def used(window):
    settle(window)
    return window.workspace.frame.result.used


def new_condition(panel, column):
    click(button_named(panel, "Add…"))
    dialog = dialog_of(panel.main, ConditionDialog)
    choose(dialog.column, column)
    settle(panel.main)
    return dialog


def test_columns_are_ticked_in_and_out_and_undone(window, panel):
    assert inputs(window) == MEASURES
    assert (listed(panel)["species"], listed(panel)["year"]) == ("text", "a time")
    tick(panel, "body_mass_g")
    assert inputs(window) == MEASURES[:3]
    tick(panel, "sex")
    assert inputs(window) == [*MEASURES[:3], "sex=male"]
    assert listed(panel)["sex"] == "as indicators"
    press(window, "Ctrl+Z")
    assert inputs(window) == MEASURES[:3]
    click(panel.usual)
    assert inputs(window) == MEASURES


def test_the_last_column_cannot_be_left_out(window, panel):
    select(panel, MEASURES[0])
    select(panel, MEASURES[2], Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(panel.list, Qt.Key.Key_Space)
    assert inputs(window) == MEASURES[3:]
    tick(panel, MEASURES[3])
    assert "At least one" in window.banner.text
    assert inputs(window) == MEASURES[3:]


def test_a_table_of_only_text_can_be_put_to_use(window, panel):
    load(window, pd.DataFrame({"colour": ["red", "blue"] * 30, "size": ["S", "S", "L"] * 20}))
    assert window.workspace.frame is None
    tick(panel, "colour")
    assert inputs(window) == ["colour=red"]


def test_transforms(window, panel):
    select(panel, "body_mass_g")
    choose(panel.transform, "log10(x)")
    assert inputs(window)[3] == "log10(body_mass_g)"
    choose(panel.transform, "asinh(x / c)")
    settle(window)
    type_into(panel.cofactor, "150")
    assert inputs(window)[3] == "asinh(body_mass_g / 150)"
    assert listed(panel)["body_mass_g"] == "asinh(x / 150)"
    select(panel, "species")
    assert not panel.transform.isEnabled()


def test_the_weight_counts_and_a_negative_one_is_refused(window, panel):
    load(window, pd.DataFrame(two_blobs(), columns=list("xyz")).assign(times=[3] * 300 + [1] * 300))
    choose(panel.weight, "times")
    settle(window)
    assert window.workspace.frame.total == pytest.approx(1200)
    assert listed(panel)["times"] == "the weight"
    choose(panel.weight, "x")
    settle(window)
    assert "negative" in window.banner.text
    assert panel.weight.value == "times"


def test_filters_by_category_and_by_range(window, panel):
    whole = PENGUINS[MEASURES].notna().all(axis=1)
    dialog = new_condition(panel, "island")
    click(
        dialog.categories.viewport(),
        QPoint(10, dialog.categories.visualItemRect(dialog.categories.item(1)).center().y()),
    )
    settle(window)
    assert dialog.count.text().startswith(f"{(PENGUINS.island != 'Dream').sum()} of 344")
    click(dialog.keep)
    assert np.array_equal(used(window), whole & (PENGUINS.island != "Dream"))

    dialog = new_condition(panel, "body_mass_g")
    drag(dialog.histogram, (0.3, 0.5), (1.0, 0.5))
    settle(window)
    least = float(dialog.low.text())
    assert (3600 < least < 3900, dialog.high.text()) == (True, "")
    click(dialog.keep)
    assert np.array_equal(used(window), (PENGUINS.island != "Dream") & (PENGUINS.body_mass_g >= least))

    _, _, edit, _ = (one for one in panel.filters.findChildren(QToolButton) if one.isVisible() and not one.text())
    click(edit)
    dialog = dialog_of(window, ConditionDialog)
    settle(window)
    QTest.keyClicks(dialog.high, "heavy")
    settle(window)
    assert "not a number" in dialog.count.text()
    assert not dialog.keep.isEnabled()
    dialog.high.clear()
    QTest.keyClicks(dialog.high, "5000,5")
    settle(window)
    click(dialog.keep)
    settle(window)
    click(next(one for one in panel.filters.findChildren(QToolButton) if one.isVisible() and "Remove" in one.toolTip()))
    assert np.array_equal(used(window), PENGUINS.body_mass_g.between(least, 5000.5))


def test_a_range_of_dates(window, panel):
    days = pd.date_range("2024-01-01", periods=600)
    load(window, pd.DataFrame(two_blobs(), columns=list("xyz")).assign(seen=days))
    dialog = new_condition(panel, "seen")
    drag(dialog.histogram, (0.0, 0.5), (0.5, 0.5))
    settle(window)
    last = dialog.high.text()
    click(dialog.keep)
    assert np.array_equal(used(window), days <= last)
    assert 290 < used(window).sum() < 310


def test_a_mistyped_filter_stays_to_be_corrected(window, panel):
    type_into(panel.filters.typed, "speceis == Gentoo")
    assert used(window).sum() == 342
    assert "Did you mean 'species'" in window.banner.text
    assert panel.filters.typed.text() == "speceis == Gentoo"
    type_into(panel.filters.typed, "species == Gentoo")
    assert used(window).sum() == 123
    window.workspace.undo()
    assert used(window).sum() == 342
    assert panel.filters.typed.text() == ""
