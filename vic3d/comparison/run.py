"""Running a method by name. Call it through a `Child` to be able to cancel it."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from vic3d.comparison.catalogue import Method, find_method
from vic3d.comparison.counts import count_curves
from vic3d.comparison.fitting import checked_points, fit_method
from vic3d.comparison.proposal import Proposal
from vic3d.errors import UserError
from vic3d.methods.result import MethodResult
from vic3d.recipe.methods import CountedSettings


def run_method(
    name: str, points: np.ndarray, parameters: Mapping[str, Any] | None = None, proposal: Proposal | None = None
) -> MethodResult:
    """Cluster (n, d) points. Parameters left out are proposed, and the result's `used` says what they became."""
    method, proposal = find_method(name), proposal or Proposal()
    settings = method.settings(**(parameters or {}))
    points = checked_points(points)
    if not (isinstance(settings, CountedSettings) and settings.needs_count):
        return fit_method(method, points, settings, proposal)
    count, reason = _open_count(method, points, settings, proposal)
    result = fit_method(method, points, settings.replace(clusters=count), proposal)
    note = f"The number of clusters, {count}, comes from {reason}."
    return replace(result, used=(("clusters", count), *result.used)).noting(note)


def timed_method(
    name: str, points: np.ndarray, parameters: Mapping[str, Any], proposal: Proposal
) -> tuple[MethodResult, float]:
    """`run_method`, and the seconds that it took once the method's library was loaded."""
    _ = find_method(name).function
    start = time.perf_counter()
    return run_method(name, points, parameters, proposal), time.perf_counter() - start


def _open_count(method: Method, points: np.ndarray, settings: CountedSettings, proposal: Proposal) -> tuple[int, str]:
    """The number of clusters when it was not given, and where it comes from."""
    if centres := getattr(settings, "centres", None):
        return len(centres), "the starting centres"
    if isinstance(memberships := getattr(settings, "memberships", None), tuple):
        return len(memberships[0]), "the starting memberships"
    # Where the field shows no separate clusters, a method may still find some, as in columns that the view hides.
    criterion = settings.choose_by or ("peaks" if (proposal.clusters or 0) > 1 else method.criteria[0])
    curve = count_curves(method.name, points, dict(settings), proposal, criteria=(criterion,)).get(criterion)
    if curve is None:
        raise UserError(
            f"The number of clusters for {method.name} cannot be chosen by {criterion} here. Give clusters."
        )
    return curve.choice, curve.title
