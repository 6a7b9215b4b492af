"""Curves for choosing the number of clusters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from vic3d.analysis.sample import sample_points
from vic3d.analysis.validity import explained_variance, fuzzy_validity, silhouette
from vic3d.comparison.catalogue import Method, find_method
from vic3d.comparison.fitting import checked_points, fit_method
from vic3d.comparison.proposal import Proposal
from vic3d.errors import UserError
from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult
from vic3d.methods.starts import count_distinct
from vic3d.recipe.methods import Criterion

_ROWS = 3000
_MOST_CLUSTERS = 12
_SETTLING_THE_COUNT = {
    "clusters", "choose_by", "centres", "memberships", "cut_distance", "diameter", "playback", "start",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class CountCurve:
    """A curve to draw, with the point on it that chooses the number of clusters."""

    title: str
    x: np.ndarray
    y: np.ndarray
    marked: int | None
    """The index of the chosen point; None only for the peaks, when no point has the field's count."""
    choice: int
    x_label: str = "clusters"
    y_label: str = ""
    parts: dict[str, np.ndarray] = field(default_factory=dict)
    """The curves that this one combines."""
    notes: tuple[str, ...] = ()


class _Trial(NamedTuple):
    settings: Any
    result: MethodResult


def count_curves(
    name: str,
    points: np.ndarray,
    parameters: Mapping[str, Any] | None = None,
    proposal: Proposal | None = None,
    criteria: Sequence[Criterion] | None = None,
    most: int | None = None,
) -> dict[Criterion, CountCurve]:
    """Run a method with 1 to `most` clusters, and judge the runs by each criterion: by default all that it has.

    A criterion with nothing to judge, such as the peaks without a field, is left out.
    """
    method, proposal = find_method(name), proposal or Proposal()
    if not method.criteria:
        raise UserError(f"{name} finds the number of clusters by itself.")
    criteria = criteria or method.criteria
    for criterion in criteria:
        method.settings(choose_by=criterion)
    curves: dict[Criterion, CountCurve] = {}
    if "peaks" in criteria and proposal.clusters:
        curves["peaks"] = _peaks(proposal.clusters, proposal.peak_counts)
    if not (judges := {criterion: _JUDGES[criterion] for criterion in criteria if criterion != "peaks"}):
        return curves

    values, points = leaving_count_open(parameters or {}), checked_points(points)
    sample = sample_points(points, min(_ROWS, method.limit or _ROWS), method.settings(**values).seed)
    most = count_distinct(sample, most or min(max(_MOST_CLUSTERS, (proposal.clusters or 0) + 5), 50))
    trials = _trials(method, sample, values, proposal, min(most, max(len(sample) // 3, 1)))
    notes = (
        (f"Judged on a sample of {len(sample):,} of the {len(points):,} rows.",) if len(sample) < len(points) else ()
    )
    counts, prepared = np.arange(1, len(trials) + 1), Distance.of(trials[0].settings).prepare(sample)
    for criterion, (title, y_label, judge) in judges.items():
        y, merit, parts = judge(prepared, trials)
        if not np.isnan(merit).all():
            best = int(np.nanargmax(merit))
            curves[criterion] = CountCurve(title, counts, y, best, best + 1, y_label=y_label, parts=parts, notes=notes)
    return curves


def leaving_count_open(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Without the parameters that settle the number of clusters, or suit only one number."""
    return {name: value for name, value in parameters.items() if name not in _SETTLING_THE_COUNT}


def _trials(method: Method, points: np.ndarray, values: dict[str, Any], proposal: Proposal, most: int) -> list[_Trial]:
    trials: list[_Trial] = []
    for count in range(1, most + 1):
        settings = method.settings(**values, clusters=count)
        if trials and (linkage := trials[0].result.linkage):
            trials.append(_Trial(settings, MethodResult(linkage.cut(count))))
        else:
            trials.append(_Trial(settings, fit_method(method, points, settings, proposal)))
    return trials


def _peaks(clusters: int, ladder: Sequence[tuple[float, int]]) -> CountCurve:
    """The count against the bandwidth, marked in the middle of the bandwidths that give the field's own."""
    bandwidths, counts = np.array(sorted(ladder)).reshape(-1, 2).T
    agreeing = np.flatnonzero(counts == clusters)
    marked = int(agreeing[len(agreeing) // 2]) if len(agreeing) else None
    return CountCurve("the field's peaks", bandwidths, counts, marked, clusters, "bandwidth", "clusters")


_Judgement = tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]
"""The curve; the merit, whose highest point is the choice; and the curve's parts."""


def _clustered(trials: list[_Trial]) -> np.ndarray:
    """The share of rows that are not noise. Scores are scaled by it, or calling all but one cluster noise would win."""
    return np.array([np.mean(trial.result.labels >= 0) for trial in trials])


def _elbow(points: np.ndarray, trials: list[_Trial]) -> _Judgement:
    """The elbow is where the unexplained share, on a log scale, lies farthest below the line between its ends."""
    explained = _clustered(trials) * [explained_variance(points, trial.result.labels) for trial in trials]
    logs = np.log(np.maximum(1 - explained, 1e-12))
    return explained, np.linspace(logs[0], logs[-1], len(logs)) - logs, {}


def _silhouette(points: np.ndarray, trials: list[_Trial]) -> _Judgement:
    lengths = Distance.of(trials[0].settings).between(points, points)
    scores = _clustered(trials) * [silhouette(lengths, trial.result.labels) for trial in trials]
    return scores, scores, {}


def _bic(points: np.ndarray, trials: list[_Trial]) -> _Judgement:
    from vic3d.methods.em import free_parameters

    sizes = np.array([free_parameters(trial.settings, points.shape[1]) for trial in trials])
    fits = np.array([np.asarray(trial.result.log_likelihoods).sum() for trial in trials])
    scores = sizes * np.log(len(points)) - 2 * fits
    return scores, -scores, {}


def _gath_geva(points: np.ndarray, trials: list[_Trial]) -> _Judgement:
    """The middle one of the three measures, each as a share of its best.

    A mean would follow the average density, which keeps rising as one very dense cluster is cut into pieces.
    """
    logs = np.array(
        [
            fuzzy_validity(points, np.asarray(result.centres), np.asarray(result.memberships), settings.fuzzifier)
            for settings, result in trials
        ]
    )
    merits = logs * [-1, 1, 1]
    shares = np.exp(merits - np.maximum(merits.max(axis=0), -1e300))
    scores = np.median(shares, axis=1) * _clustered(trials)
    names = ("fuzzy hypervolume", "partition density", "average fuzzy density")
    return scores, scores, dict(zip(names, np.exp(logs.T.clip(max=700)), strict=True))


_JUDGES: dict[Criterion, tuple[str, str, Callable[[np.ndarray, list[_Trial]], _Judgement]]] = {
    "elbow": ("the elbow of explained variance", "explained variance", _elbow),
    "silhouette": ("the silhouette", "silhouette (higher is better)", _silhouette),
    "bic": ("the Bayesian information criterion", "BIC (lower is better)", _bic),
    "fuzzy": ("Gath and Geva's measures", "combined measure (higher is better)", _gath_geva),
}
