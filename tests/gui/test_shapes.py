import numpy as np
import pandas as pd
import pytest

from tests.gui.driving import answer_path, button_named, cells, click, dialog_of, load, settle
from tests.shapes import result_of, ring
from vic3d.pipeline.saved import save_model
from vic3d.recipe import Recipe, Step

SETTINGS = {"field": {"bandwidth": 0.5}, "cut": {"threshold": 1}}
BALL = np.random.default_rng(0).normal((12, 0, 0), 0.7, (400, 3))
POINTS = np.vstack([ring(0, 1500, 5), ring(1, 900, 3.5)[:, ::-1] - (0, 14, 0), BALL])


@pytest.fixture
def page(window):
    load(window, pd.DataFrame(POINTS, columns=list("xyz")), Recipe(root=Step.of(**SETTINGS)))
    click(window.page_buttons["Shapes"])
    settle(window)
    page = window.page("Shapes")
    click(page.measures.viewport(), page.measures.visualRect(page.measures.index_of(0)).center())
    settle(window)
    return page


def test_a_ring_has_a_hole_and_is_most_like_the_other_ring(window, page):
    assert window.workspace.look.chosen == (0,)
    assert cells(page.measures)["Holes"] == ["1", "1", "0"]
    assert not page.measures.horizontalScrollBar().isVisible()
    alike = cells(page.alike)
    assert alike["Cluster"] == ["cluster 1", "cluster 2"]
    click(page.size, (0.02, 0.5))
    settle(window)
    assert float(cells(page.alike)["Alike"][0]) < float(alike["Alike"][0]) - 0.05
    assert page.formula.toPlainText().startswith("cluster 0 is the connected part of D >= 1 ")


def test_saved_models_are_searched_and_all_is_exported(window, page, tmp_path):
    save_model(result_of(POINTS + np.array([0, 0, 0.5]), **SETTINGS).model, tmp_path / "shifted.npz")
    (tmp_path / "broken.npz").write_text("no model")
    for name in ("broken.npz", "shifted.npz"):
        click(button_named(page.right, "Add saved models…"))
        answer_path(window, tmp_path / name)
        settle(window)
    assert "is damaged" in window.banner.text
    best = {title: column[0] for title, column in cells(page.alike).items()}
    assert (best["Cluster"], best["Gap"]) == ("shifted: cluster 0", "0")
    assert 40 < float(best["Overlap"]) < 80

    (out := tmp_path / "out").mkdir()
    (out / "shapes.csv").write_text("earlier")
    click(button_named(page.strip, "Export…"))
    answer_path(window, out)
    settle(window)
    assert (out / "shapes.csv").read_text() == "earlier"
    click(button_named(dialog_of(window), "Replace"))
    settle(window)
    assert pd.read_csv(out / "shapes.csv").holes.tolist() == [1, 1, 0] * 2
    assert pd.read_csv(out / "formulas/cluster-2.csv").inside.sum() == window.workspace.frame.clusters[2].rows
