"""Rows with a known answer, and short ways to cluster them."""

import numpy as np
import pandas as pd

from vic3d.pipeline import Runner
from vic3d.readers import from_frame
from vic3d.recipe import Recipe, Step


def two_blobs(seed=0, rows=300, dimensions=3):
    random = np.random.default_rng(seed)
    return np.vstack([random.normal(0, 1, (rows, dimensions)), random.normal(8, 1, (rows, dimensions))])


def blobs(seed=0, rows=2000, count=5, dimensions=3, noise=0.05):
    """Gaussians that may touch, over uniform noise."""
    random = np.random.default_rng(seed)
    centres, spreads = random.uniform(-10, 10, (count, dimensions)), random.uniform(0.4, 1, count)
    which = random.integers(count, size=rows)
    points = centres[which] + spreads[which, None] * random.normal(size=(rows, dimensions))
    stray = random.random(rows) < noise
    points[stray] = random.uniform(-12, 12, (stray.sum(), dimensions))
    return points


def ring(seed=0, rows=1000, radius=5.0, width=0.3):
    random = np.random.default_rng(seed)
    angle = random.uniform(0, 2 * np.pi, rows)
    return radius * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) + random.normal(0, width, (rows, 3))


def table_of(data, columns="xyz"):
    """The table of an array, a dictionary of columns or a data frame."""
    names = list(columns)[: data.shape[1]] if isinstance(data, np.ndarray) else None
    return from_frame(pd.DataFrame(data, columns=names))


def result_of(data, **step):
    """Run one step, given as in a recipe: `result_of(points, field={"bandwidth": 0.5})`."""
    return Runner(table_of(data)).run(Recipe(root=Step.of(**step)))
