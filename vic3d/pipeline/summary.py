"""The table of clusters: a row for each, with its size, evidence, place, shape and medians."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vic3d.analysis.moments import Moments
from vic3d.analysis.sizes import sizes_of
from vic3d.core.evidence import Evidence
from vic3d.pipeline.lasting import Lasting
from vic3d.pipeline.model import Leaf, Model, Result

_MOST_MEDIANS = 200
_FIRST = ("cluster", "name", "colour", "rows", "threshold", "peak", "prominence", "volume", "area")

Summary = dict[str, list[Any]]
"""Columns by name, with a value for each of a model's leaves; None where there is none."""


def describe(model: Model) -> Summary:
    """What the model alone can tell. Positions and measures are in the axes of each cluster's own step."""
    steps = {leaf.step: model.at(leaf.step) for leaf in model.leaves}
    evidence = {path: Evidence(step.field_tree) for path, step in steps.items() if step}
    rows = [_row(number, leaf, model, evidence[leaf.step]) for number, leaf in enumerate(model.leaves)]
    return columns_of(rows) or columns_of([], *_FIRST)


def columns_of(rows: list[dict[str, Any]], *first: str) -> Summary:
    """Rows as columns, led by some that are there even without rows."""
    names = dict.fromkeys([*first, *(name for row in rows for name in row)])
    return {name: [row.get(name) for row in rows] for name in names}


def summarise(result: Result, resamples: int = 0) -> Summary:
    """All that `describe` gives, and what needs rows: lasting, medians and, given `resamples`, stability."""
    model, leaves = result.model, result.model.leaves
    summary = describe(model)
    if model.step.cut.assign == "all" and np.count_nonzero(result.used) >= model.rows:
        summary["rows"] = sizes_of(result.labels, len(leaves)).tolist()
    lasting = {path: Lasting(step) for path in {leaf.step for leaf in leaves} if (step := result.at(path))}
    for side, name in enumerate(("bandwidth_from", "bandwidth_to")):
        summary[name] = _plain([lasting[leaf.step].bandwidths[leaf.number, side] for leaf in leaves])
    if resamples:
        stability = {path: step.stability(resamples) for path, step in lasting.items()}
        summary["stability"] = _plain([stability[leaf.step][leaf.number] for leaf in leaves])
    return summary | medians(result, result.labels, len(leaves))


def _row(number: int, leaf: Leaf, model: Model, evidence: Evidence) -> dict[str, Any]:
    step, cluster = model.at(leaf.step), leaf.cluster
    assert step
    cut, members = step.clusters.cut, list(cluster.members)
    tree, branches, moments = cut.tree, cut.branches[members], Moments.of(leaf.solid.mesh)
    return {
        "cluster": number,
        "name": cluster.name,
        "colour": cluster.colour,
        "rows": cluster.rows,
        **({"weight": cluster.weight} if step.step.field.weight else {}),
        "threshold": float(cut.thresholds[members].min()),
        "peak": float(tree.peak[branches].max()),
        "prominence": float(evidence.prominence[evidence.widest[branches]].min()),
        "threshold_from": float(tree.bottom[evidence.widest[branches]].max()),
        "threshold_to": float(evidence.highest[branches].min()),
        **{f"centre_{axis}": float(at) for axis, at in zip(step.projection.axes, moments.centre, strict=True)},
        "volume": leaf.solid.volume,
        "area": leaf.solid.area,
        **{f"axis_{index + 1}": float(length) for index, length in enumerate(moments.lengths)},
    }


def medians(result: Result, labels: np.ndarray, count: int) -> Summary:
    """Of the numeric columns, those that were clustered first, for each of `count` labels."""
    table = result.table
    order = np.argsort(labels.astype(np.int16) if count < 2**15 else labels, kind="stable")
    starts = np.searchsorted(labels[order], np.arange(count + 1))
    used = {one.column for one in result.model.inputs}
    numeric = sorted(
        (name for name in table.columns if table.kind(name) == "number"), key=lambda name: name not in used
    )
    found = {}
    for name in numeric[:_MOST_MEDIANS]:
        parts = np.split(table.numbers(name)[order], starts)[1:-1]
        found[f"median_{name}"] = [_median(part[np.isfinite(part)]) for part in parts]
    return found


def _median(values: np.ndarray) -> float | None:
    if not len(values):
        return None
    middle = (len(values) - 1) // 2, len(values) // 2
    values.sort()
    return float(values[middle[0]] / 2 + values[middle[1]] / 2)


def _plain(values: Sequence[float]) -> list[float | None]:
    return [None if np.isnan(value) else round(float(value), 3) for value in values]
