"""How large a set of points is, so that no default depends on their unit or on a stray row."""

import numpy as np

from vic3d.analysis.sample import sample_points


def typical(lengths: np.ndarray) -> float:
    """The median of the lengths that are not zero, or 1 if all are."""
    positive = lengths[lengths > 0]
    return float(np.median(positive)) if len(positive) else 1.0


def middle(points: np.ndarray) -> np.ndarray:
    """About the median of each column."""
    return np.median(sample_points(points, 1000), axis=0)


def spread(points: np.ndarray) -> float:
    """A typical distance from the middle."""
    return typical(np.linalg.norm(sample_points(points, 1000) - middle(points), axis=1))


def resolves(points: np.ndarray, length: float) -> bool:
    """Whether a length stays visible beside the points' whole extent, when both are squared."""
    return bool(np.abs(points - points[0]).max() < 1e6 * length)
