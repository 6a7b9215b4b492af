import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit

from tests.cli.running import blobs_file
from tests.gui.driving import (
    DATA,
    answer_path,
    button_named,
    choose,
    click,
    command,
    dialog_of,
    drop,
    load,
    press,
    settle,
    type_into,
    wait_until,
)
from tests.readers.test_database import PASSWORD, postgres  # noqa: F401
from tests.shapes import two_blobs
from vic3d.gui.crossing import Crossing
from vic3d.gui.data.reading import ReadingDialog
from vic3d.gui.files import open_location, recipe_at
from vic3d.gui.preferences import preferences
from vic3d.gui.window import Window
from vic3d.workspace.workspace import Workspace

BLOBS = pd.DataFrame(two_blobs(), columns=list("xyz"))


@pytest.fixture(autouse=True)
def _start(window, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    load(window, "iris.csv")


def asks(window):
    settle(window)
    return any(dialog.isVisible() for dialog in window.findChildren(QDialog))


def preview(window):
    dialog = dialog_of(window, ReadingDialog)
    settle(window)
    return dialog


def entries(window, title):
    menu = window.menus.actions[title].menu()
    menu.aboutToShow.emit()
    return {action.text(): action for action in menu.actions() if action.text()}


def test_a_clean_file_opens_with_no_question_and_is_offered_again(window, tmp_path):
    press(window, "Ctrl+O")
    answer_path(window, blobs_file(tmp_path / "R&D.csv"))
    assert not asks(window)
    assert len(window.workspace.frame.clusters) == 2
    load(window, "iris.csv")
    title, action = next(iter(entries(window, "Recent").items()))
    assert title.startswith("R&&D.csv")
    action.trigger()
    settle(window)
    assert window.name == "R&D.csv"


def test_every_sample_is_in_the_menu(window):
    samples = entries(window, "Samples")
    assert len(samples) == len(list(DATA.glob("*.csv")))
    samples["Penguins"].trigger()
    assert not asks(window)
    assert len(window.workspace.table) == 344


def test_a_dropped_folder_is_one_table_and_is_never_moved(window, tmp_path):
    first, second = blobs_file(tmp_path / "a.csv"), blobs_file(tmp_path / "b.csv")
    drop(window, first, second)
    assert "one file at a time" in window.banner.text
    assert drop(window, tmp_path) == Qt.DropAction.CopyAction
    assert len(window.workspace.table) == 1200


def test_pasted_cells_are_clustered_and_other_text_is_refused(window):
    QGuiApplication.clipboard().setText("just a word")
    press(window, "Ctrl+V")
    assert "no table" in window.banner.text
    assert window.name == "iris.csv"
    QGuiApplication.clipboard().setText(BLOBS.to_csv(sep="\t", decimal=",", index=False))
    press(window, "Ctrl+V")
    assert not asks(window)
    assert window.workspace.table.numbers("y") == pytest.approx(BLOBS["y"])
    assert Path(window.workspace.recipe.source.location).is_file()


def test_an_ambiguous_file_is_asked_about_at_once(window, tmp_path):
    path = tmp_path / "marks.txt"
    path.write_text("a\tb\n" + "".join(f"{row % 9 + 1},{100 + row}\t{row % 7 + 1},{500 + row}\n" for row in range(60)))
    open_location(window, str(path))
    dialog = preview(window)
    assert "decimal mark" in dialog.warning.text()
    assert "--" not in dialog.warning.text()
    assert dialog.lines.toPlainText().startswith("a\tb\n1,100")
    assert not dialog.open_button.isEnabled()
    assert window.name == "iris.csv"
    choose(dialog.choices["decimal"], "Comma: 1.234,5")
    settle(window)
    assert dialog.grid.model().index(1, 0).data() == "2.101"
    click(dialog.open_button)
    assert not asks(window)
    assert window.workspace.table.numbers("a")[1] == 2.101
    assert window.workspace.recipe.source.decimal == ","


def test_a_file_that_failed_before_the_window_was_up_is_asked_about(qapp, tmp_path):
    np.savez(tmp_path / "two.npz", first=two_blobs(), second=two_blobs(rows=20))
    workspace = Workspace(Crossing().deliver)
    workspace.open(recipe_at(str(tmp_path / "two.npz")))
    wait_until(lambda: workspace.idle)
    late = Window(workspace)
    late.show()
    dialog = preview(late)
    choose(dialog.choices["table"], "second")
    settle(late)
    click(dialog.open_button)
    settle(late)
    assert len(workspace.table) == 40
    late.close_without_asking()
    late.deleteLater()


def test_a_workbook_offers_its_sheets(window, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        BLOBS.to_excel(book, sheet_name="all", index=False)
        BLOBS[:50].to_excel(book, sheet_name="<b>few<b>", index=False)
    open_location(window, str(tmp_path / "book.xlsx"))
    dialog = preview(window)
    assert not dialog.choices["separator"].isVisible()
    choose(dialog.choices["sheet"], "<b>few<b>")
    settle(window)
    click(dialog.open_button)
    assert not asks(window)
    assert len(window.workspace.table) == 50


def test_a_reading_can_be_corrected_later_and_a_large_file_is_previewed_by_its_start(window, tmp_path):
    pd.concat([BLOBS.round(2)] * 200).to_csv(tmp_path / "large.csv", index=False, header=["400", "500", "600"])
    load(window, tmp_path / "large.csv")
    assert window.workspace.table.columns == ["400", "500", "600"]
    press(window, "Ctrl+I")
    dialog = preview(window)
    choose(dialog.choices["header"], "None")
    settle(window)
    assert dialog.size_line.text().startswith("The first of about")
    click(dialog.open_button)
    settle(window)
    assert (window.workspace.table.columns, len(window.workspace.table)) == (["0", "1", "2"], 120_001)


def test_a_damaged_file_is_a_message_and_the_table_stays(window, tmp_path):
    (tmp_path / "cut.parquet").write_bytes(b"PAR1\0\0\0")
    open_location(window, str(tmp_path / "cut.parquet"))
    assert not asks(window)
    assert "cut.parquet" in window.banner.text
    assert len(window.workspace.table) == 150


def test_a_query_of_an_sqlite_file(window, tmp_path):
    with closing(sqlite3.connect(tmp_path / "lab.db")) as connection:
        BLOBS.to_sql("cells", connection, index=False)
        BLOBS[:9].to_sql("few", connection, index=False)
    open_location(window, str(tmp_path / "lab.db"))
    dialog = preview(window)
    choose(dialog.choices["table"], "few")
    settle(window)
    QTest.keyClicks(dialog.query, "SELECT x, y FROM cells WHERE z > 4")
    assert not dialog.open_button.isEnabled()
    click(button_named(dialog, "Run query"))
    settle(window)
    click(dialog.open_button)
    settle(window)
    assert (window.workspace.table.columns, len(window.workspace.table)) == (["x", "y"], 300)


def test_a_servers_password_is_never_shown_or_kept(window, postgres, tmp_path):  # noqa: F811
    def secret_in(text):
        return any(secret in text for secret in (PASSWORD, *postgres.secrets()))

    def shown(dialog):
        fields = (edit.displayText() for edit in dialog.findChildren(QLineEdit))
        return " ".join([*fields, *(one.text() for one in window.findChildren(QLabel)), window.windowTitle()])

    command(window, "Open a database…")
    dialog = preview(window)
    type_into(dialog.address, postgres.location)
    settle(window)
    assert not secret_in(shown(dialog))
    QTest.keyClicks(dialog.query, "SELECT n AS x, n * n % 17 AS y FROM generate_series(1, 40) AS n")
    click(button_named(dialog, "Run query"))
    settle(window)
    click(dialog.open_button)
    settle(window)
    assert len(window.workspace.table) == 40
    press(window, "Ctrl+S")
    answer_path(window, tmp_path / "query.json")
    preferences().sync()
    assert "generate_series" in preferences().value("recent")
    assert not secret_in((tmp_path / "query.json").read_text() + Path(preferences().fileName()).read_text())

    load(window, "iris.csv")
    open_location(window, str(tmp_path / "query.json"))
    dialog = preview(window)
    type_into(dialog.password, "not it")
    settle(window)
    assert "password" in dialog.warning.text()
    type_into(dialog.password, PASSWORD)
    settle(window)
    assert not secret_in(shown(dialog))
    click(dialog.open_button)
    settle(window)
    assert len(window.workspace.table) == 40
