"""The densities of a mixture's components."""

import numpy as np


def log_densities(points: np.ndarray, weights: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """(k, n): the log of each component's weight times its density, at each point."""
    logs = np.empty((len(means), len(points)))
    columns = np.ascontiguousarray(points.T)
    for log, weight, mean, root in zip(logs, weights, means, np.linalg.cholesky(covariances), strict=True):
        whitened = np.linalg.inv(root) @ (columns - mean[:, None])
        log[:] = np.log(weight) - np.log(np.sqrt(2 * np.pi) * np.diag(root)).sum()
        log -= np.einsum("ij,ij->j", whitened, whitened) / 2
    return logs
