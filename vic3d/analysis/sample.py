"""Seeded samples of rows, for work whose cost grows faster than they do."""

import numpy as np


def sample_rows(count: int, limit: int, seed: int = 0) -> np.ndarray:
    """The numbers, in order, of at most `limit` of `count` rows."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, limit, replace=False))


def sample_points(points: np.ndarray, limit: int, seed: int = 0) -> np.ndarray:
    """At most `limit` of the points."""
    return points if len(points) <= limit else points[sample_rows(len(points), limit, seed)]
