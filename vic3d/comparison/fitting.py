"""Fitting one method of the catalogue whose number of clusters is settled."""

import warnings
from dataclasses import replace

import numpy as np

from vic3d.comparison.catalogue import Method
from vic3d.comparison.proposal import Proposal
from vic3d.errors import UserError
from vic3d.methods.result import MethodResult
from vic3d.methods.sampling import fit_within
from vic3d.methods.starts import count_distinct
from vic3d.recipe.methods import CountedSettings, MethodSettings

_LARGEST_VALUE = 1e100
"""Squares of distances, and their sums, must stay finite."""


def checked_points(points: np.ndarray) -> np.ndarray:
    """The points as every method may assume them: a finite (n, d) float64 array of at least two rows."""
    points = np.require(points, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY"])
    if points.ndim != 2 or len(points) < 2 or not points.shape[1]:
        raise UserError("Comparing methods needs at least two rows and one column of numbers.")
    if not -_LARGEST_VALUE < points.min() <= points.max() < _LARGEST_VALUE:
        raise UserError(f"Some values are missing, infinite or beyond {_LARGEST_VALUE:g}. Filter out those rows.")
    return points


def fit_method(method: Method, points: np.ndarray, settings: MethodSettings, proposal: Proposal) -> MethodResult:
    """Fit with the field's proposals and within the method's limit. A library's warnings become notes."""
    limit = method.limit_in(points.shape[1])
    if limit and len(points) > limit:
        # A bandwidth that suits all the rows is too narrow for a sample of them.
        proposal = replace(proposal, bandwidth=None)
    proposed = proposal.values_for(settings)
    settings = settings.replace(**proposed) if proposed else settings

    def fit(points: np.ndarray, settings: MethodSettings) -> MethodResult:
        count = settings.clusters if isinstance(settings, CountedSettings) else None
        if count and (distinct := count_distinct(points, count)) < count:
            raise UserError(f"{method.name} cannot make {count} clusters of {distinct} different rows. Ask for fewer.")
        return method.function(points, settings)

    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        result = fit_within(limit, fit, points, settings)
    numbers = tuple((name, value) for name, value in proposed.items() if isinstance(value, int | float))
    result = replace(result, labels=result.labels.astype(np.int32, copy=False), used=numbers + result.used)
    result = result.noting(*dict.fromkeys(str(warning.message) for warning in caught))
    return result.by_size() if method.by_size else result
