import numpy as np
import pandas as pd

import vic3d
from tests.gui.driving import answer_path, button_named, cells, choose, click, command, drop, load, settle
from tests.shapes import two_blobs
from vic3d.recipe import Recipe, Step


def test_a_saved_model_counts_and_labels_a_folder_of_files(window, tmp_path):
    table = pd.DataFrame(two_blobs()[50:], columns=list("xyz")).round(3)
    load(window, table, Recipe(root=Step.of(selection={"where": "x < 9"})))
    labels = window.workspace.frame.result.labels
    command(window, "Save model…")
    answer_path(window, tmp_path / "gate")
    settle(window)
    assert np.array_equal(vic3d.load(tmp_path / "gate.npz").predict(table), labels)

    (days := tmp_path / "days").mkdir()
    table[["z", "x", "y"]].to_csv(days / "all.csv", index=False)
    table[:100].to_csv(days / "few.csv", index=False)
    table[["x", "y"]].to_csv(days / "flat.csv", index=False)
    load(window, "iris.csv")
    command(window, "Apply model to files…")
    page = window.page("Gates")
    for title, path in (("Add folder…", days), ("Open saved…", tmp_path / "gate.npz")):
        click(button_named(page.side, title))
        answer_path(window, path)
        settle(window)
    shown = cells(page.shares.table)
    assert shown["File"] == ["all.csv", "few.csv", "flat.csv"]
    assert shown["left out"] == [str((table.x >= 9).sum()), "0", ""]
    assert shown["cluster 0"][0] == f"{100 * (labels == 0).sum() / (labels > -2).sum():.3g}"
    assert page.shares.problems.text().startswith("flat.csv: There is no column 'z'")
    choose(page.shares.unit, "Counts of rows")
    assert cells(page.shares.table)["cluster 0"] == [str((labels == 0).sum()), str((labels[:100] == 0).sum()), ""]

    (out := tmp_path / "out").mkdir()
    click(button_named(page.side, "Export…"))
    answer_path(window, out)
    settle(window)
    assert pd.read_csv(out / "all/labels.csv").cluster.fillna(-2).tolist() == labels.tolist()
    assert pd.read_csv(out / "counts.csv").groupby("folder").rows.sum().to_dict() == {"all": 550, "few": 100}
    assert "flat.csv" in window.banner.text

    click(page.filtered, (0.02, 0.5))
    settle(window)
    assert "left out" not in cells(page.shares.table)

    for name in ("monday.csv", "tuesday.csv"):
        table[:50].to_csv(days / name, index=False)
    drop(window, days / "monday.csv", days / "tuesday.csv")
    assert cells(page.shares.table)["File"][3:] == ["monday.csv", "tuesday.csv"]
    assert window.name == "iris.csv"
