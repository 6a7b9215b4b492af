"""How many rows each cluster has."""

import numpy as np


def sizes_of(labels: np.ndarray, clusters: int) -> np.ndarray:
    """Noise and rows that are left out count for none."""
    return np.bincount(labels[labels >= 0], minlength=clusters)
