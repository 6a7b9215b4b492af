import shlex

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from tests.cli.running import blobs_file, contents, vic3d
from tests.gui.driving import (
    answer_path,
    button_named,
    choose,
    click,
    command,
    dialog_of,
    load,
    pixels_like,
    press,
    settle,
    type_into,
)
from vic3d.gui.data.exporting import ExportDialog
from vic3d.gui.data.pictures import PictureDialog
from vic3d.gui.preferences import preferences
from vic3d.pipeline import opening
from vic3d.workspace import edits


@pytest.fixture(autouse=True)
def table(window, tmp_path):
    preferences().remove("export")
    load(window, path := blobs_file(tmp_path / "labels.csv"))
    return path


def export_dialog(window):
    press(window, "Ctrl+E")
    return dialog_of(window, ExportDialog)


def tick(box):
    click(box, (0.02, 0.5))


def test_the_export_waits_for_the_exact_result_and_writes_what_is_ticked(window, tmp_path):
    workspace = window.workspace
    workspace.commit(edits.with_threshold(workspace.step, enclose=0.5), "threshold")
    command(window, "Export…")
    dialog = dialog_of(window, ExportDialog)
    assert not dialog.labels["las"].isEnabled()
    for box in (dialog.labels["parquet"], dialog.meshes["stl"], dialog.extras["field"]):
        tick(box)
    click(dialog.start)
    settle(window)
    folder = tmp_path / "labels-clusters"
    wanted = "clusters.csv field.vti labels.csv labels.parquet model.npz recipe.json report.html solids.glb solids.stl"
    assert sorted(path.name for path in folder.iterdir()) == wanted.split()
    labels = pd.read_parquet(folder / "labels.parquet")["cluster"]
    assert np.array_equal(labels, workspace.outcome.result.labels)
    assert (labels >= 0).mean() == pytest.approx(0.5, abs=0.01)
    assert "Wrote 9 files" in window.banner.text
    assert not workspace.unsaved


def test_an_input_is_never_overwritten_and_other_files_only_on_request(window, table, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "clusters.csv").write_text("mine")
    before, dialog = contents(tmp_path), export_dialog(window)
    tick(dialog.extras["report"])
    type_into(dialog.folder, str(tmp_path))
    assert "is an input" in dialog.problem.text()
    type_into(dialog.folder, str(tmp_path / "out"))
    question = dialog_of(window, QMessageBox)
    assert "clusters.csv" in question.informativeText()
    click(button_named(question, "Cancel"))
    settle(window)
    assert contents(tmp_path) == before
    click(dialog.start)
    click(button_named(dialog_of(window, QMessageBox), "Replace"))
    settle(window)
    assert len(pd.read_csv(tmp_path / "out" / "clusters.csv")) == 2


def test_a_table_too_large_to_hold_is_exported_whole(window, table, tmp_path, monkeypatch):
    wanted = window.workspace.outcome.result.labels
    for limit in ("MOST_HELD", "CHUNK"):
        monkeypatch.setattr(opening, limit, opening.Size(200, 10**9))
    load(window, table)
    assert len(window.workspace.table) < len(wanted)
    click(export_dialog(window).start)
    settle(window)
    assert np.array_equal(pd.read_csv(tmp_path / "labels-clusters" / "labels.csv")["cluster"], wanted)


def test_a_stopped_export_leaves_nothing(window, tmp_path):
    before, dialog = contents(tmp_path), export_dialog(window)
    tick(dialog.extras["stability"])
    click(dialog.start)
    click(dialog.cancel)
    settle(window)
    assert contents(tmp_path) == before
    assert dialog.start.isEnabled()


def test_a_picture_and_a_turntable_of_the_view(window, tmp_path):
    command(window, "Save a picture…")
    dialog = dialog_of(window, PictureDialog)
    dialog.sizes.setCurrentIndex(0)
    choose(dialog.theme, "Dark")
    click(dialog.start)
    answer_path(window, tmp_path / "figure")
    settle(window)
    with Image.open(tmp_path / "figure.png") as file:
        picture = np.array(file)
    assert picture.shape[1] == 1600
    assert picture[-1, -1].max() < 40
    assert all(pixels_like(picture, cluster.colour) > 1000 for cluster in window.workspace.frame.clusters.items)

    command(window, "Save a turntable…")
    dialog = dialog_of(window, PictureDialog)
    dialog.sizes.setCurrentIndex(0)
    click(dialog.start)
    answer_path(window, tmp_path / "turn.gif")
    settle(window)
    with Image.open(tmp_path / "turn.gif") as file:
        assert (file.width, file.n_frames) == (480, 48)


def test_copied_code_gives_the_windows_labels(window, tmp_path):
    workspace = window.workspace
    type_into(window.panel("Columns").filters.typed, "x > -1")
    settle(window)
    workspace.commit(edits.discarded(workspace.step, workspace.frame.result, [1]), "noise")
    settle(window)
    wanted = workspace.outcome.result.labels
    assert set(wanted) == {-2, -1, 0}
    command(window, "Copy as Python")
    exec(QGuiApplication.clipboard().text(), names := {})
    assert np.array_equal(names["labels"], wanted)

    command(window, "Copy as command")
    click(button_named(dialog_of(window, QMessageBox), "Save"))
    answer_path(window, tmp_path / "Ann's recipe.json")
    _, *words, _ = shlex.split(QGuiApplication.clipboard().text())
    assert vic3d(*words, tmp_path / "out").code == 0
    assert np.array_equal(pd.read_csv(tmp_path / "out" / "labels.csv")["cluster"].fillna(-2), wanted)
