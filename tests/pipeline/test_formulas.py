import re

import numpy as np
import pandas as pd
import pytest

from tests.shapes import two_blobs
from vic3d import SolidClustering, UserError, load
from vic3d.core.kernels import KERNELS


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_contributing_rows_give_the_whole_density_on_the_surface(kernel):
    rows, weights = two_blobs(), np.arange(600) % 3
    model = SolidClustering(kernel, bandwidth=(0.7, 0.6, 0.8), threshold=3).fit(rows, sample_weight=weights)
    formula, surface = model.formula(0), model.solids_[0].vertices
    distances = np.linalg.norm((surface[:, None] - rows) / model.bandwidth_, axis=2)
    whole = KERNELS[kernel].influence(distances, 3) @ weights / model.bandwidth_.prod()
    assert formula.density(surface) == pytest.approx(whole, rel=1e-3)
    assert abs(np.median(formula(surface))) < 0.15
    assert len(formula.rows) <= 200
    assert formula.weights[formula.inside].sum() == weights[model.labels_ == 0].sum()
    assert f"({kernel})" in str(formula)


def test_the_printed_numbers_are_the_formula():
    table = pd.DataFrame(two_blobs(dimensions=4) * [1, 2, 3, 4], columns=list("abcd"))
    model = SolidClustering(bandwidth=0.25, threshold=40).fit(table)
    formula = model.formula(1)
    text = str(formula)
    for axis, along in zip(formula.axes, model.project(table).T, strict=True):
        assert table.eval(re.search(f"\n  {axis} = (.*)", text)[1]).to_numpy() == pytest.approx(along, abs=1e-6)
    factor, squares = float(re.search(r"\) = (\S+) \* sum", text)[1]), ((formula.points - formula.peaks) / 0.25) ** 2
    assert "D >= 40 " in text
    assert factor * np.exp(-squares.sum(axis=1) / 2).sum() == pytest.approx(formula.density(formula.peaks)[0], rel=1e-4)


def test_a_loaded_model_needs_the_rows_that_it_was_fitted_on(tmp_path):
    model = SolidClustering(bandwidth=0.7, threshold=2).fit(two_blobs())
    model.save(tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    assert str(loaded.formula(0, two_blobs())) == str(model.formula(0))
    for rows, message in (None, "holds no rows"), (two_blobs()[:-9], "fitted on"), (two_blobs() + 1, "fitted on"):
        with pytest.raises(UserError, match=message):
            loaded.formula(0, rows)
