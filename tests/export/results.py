"""Results to export."""

import numpy as np

from tests.shapes import table_of, two_blobs
from vic3d.pipeline import Runner
from vic3d.readers import read
from vic3d.recipe import Recipe, Source, Step

PLAIN = {"field": {"bandwidth": 0.7}, "cut": {"enclose": 0.9}}


def run_file(path, **step):
    """A file's result and recipe."""
    recipe = Recipe(source=Source(location=str(path)), root=Step.of(**PLAIN | step))
    return Runner(read(recipe.source)).run(recipe), recipe


def run_points(points, **step):
    recipe = Recipe(root=Step.of(**PLAIN | step))
    return Runner(table_of(points)).run(recipe), recipe


def run_drilled(name="T cells"):
    """Two blobs, of which the first is named, and falls into two along a fourth column."""
    points = two_blobs()
    extra = np.arange(600) % 2 * 10 + np.random.default_rng(1).normal(size=600)
    place = dict.fromkeys("xyz", 0.0)
    child = PLAIN | {"selection": {"within": [place]}, "projection": {"columns": ["x", "extra"]}}
    return run_points(
        dict(zip("xyz", points.T, strict=True)) | {"extra": extra},
        projection={"columns": list("xyz")},
        edits=[{"kind": "style", "place": place, "name": name}],
        children=[child],
    )
