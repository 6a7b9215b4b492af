import numpy as np
import pytest

from tests.shapes import table_of
from vic3d.pipeline import Runner
from vic3d.recipe import Recipe, Step
from vic3d.workspace.frame import Frame
from vic3d.workspace.mixing import Mixture, Pool, Tour


def mixture_of(columns, shown, **step):
    random = np.random.default_rng(0)
    values = (random.normal(size=(600, columns)) + np.repeat([[0], [8]], 300, axis=0)) * 10.0 ** np.arange(columns)
    runner = Runner(table_of(values, "abcde"))
    frame = Frame.of(runner.run(Recipe(root=Step.of(projection={"columns": list(shown)}, **step))))
    return Mixture.of(frame, Pool.of(frame)), frame, runner


def test_an_unmoved_mixture_gives_the_same_clusters_in_its_own_units():
    mixture, frame, runner = mixture_of(5, "bde", field={"bandwidth": [8, 800, 8000]}, cut={"threshold": 3e-8})
    assert 0.2 < frame.enclosed < 0.95
    assert np.mean(runner.run(Recipe(root=mixture.applied())).labels == frame.result.labels) > 0.99


@pytest.mark.parametrize(("columns", "shown"), [(5, "abc"), (4, "abc"), (3, "abc"), (3, "ab"), (2, "ab")])
def test_a_pulled_column_follows_the_mouse_and_the_axes_stay_orthonormal(columns, shown):
    mixture, random = mixture_of(columns, shown)[0], np.random.default_rng(1)
    for _ in range(30):
        screen, to = np.linalg.qr(random.normal(size=(len(shown), 2)))[0], random.uniform(-1, 1, 2)
        mixture = mixture.pulled(column := random.integers(columns), screen, to)
        length = np.linalg.norm(to)
        assert mixture.basis[column] @ screen == pytest.approx(to / (length if columns == 2 else max(length, 1)))
        assert mixture.basis.T @ mixture.basis == pytest.approx(np.eye(len(shown)), abs=1e-6)


def test_a_tour_moves_steadily_and_comes_to_every_column():
    tour = Tour(mixture_of(5, "abc")[0], seed=0)
    bases = np.array([tour.advance(0.05).basis for _ in range(200)])
    assert np.linalg.norm(np.diff(bases, axis=0), axis=(1, 2)) == pytest.approx(0.05, rel=0.01)
    assert np.linalg.norm(bases, axis=2).max(axis=0).min() > 0.7
