"""A comparison as small tables. Each is columns by name, with None where there is no value."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from vic3d.analysis.agreement import Agreement
from vic3d.analysis.moments import Moments
from vic3d.analysis.sizes import sizes_of
from vic3d.comparison.compared import Comparison
from vic3d.comparison.outcome import Outcome
from vic3d.pipeline.summary import Summary, columns_of, medians

Row = dict[str, Any]

_VALIDITY = ("silhouette", "davies_bouldin", "calinski_harabasz", "dbcv")


def scores(comparison: Comparison) -> Summary:
    """A row for each entry; that of one that failed holds only the reason."""
    rows = []
    for entry in comparison.settings.entries:
        outcome = comparison.outcomes.get(entry.name)
        rows.append({"method": entry.name} | (_scores(comparison, outcome) if outcome else {}))
    errors = [comparison.failures.get(row["method"]) for row in rows]
    return _columns(rows) | ({"error": errors} if comparison.failures else {})


def pairs(comparison: Comparison) -> Summary:
    """How far each two methods agree."""
    return _columns(
        {"first": first, "second": second}
        | _likeness(comparison.agreement(first, second))
        | {"disputed_rows": int(np.count_nonzero(comparison.disputed([first, second])))}
        for first, second in combinations(comparison.outcomes, 2)
    )


def contingency(comparison: Comparison) -> Summary:
    """The rows that each true class has in each cluster of each method, wherever it has any."""
    return _columns(
        {
            "method": name,
            "class": class_name(agreement.classes[row]),
            "cluster": int(agreement.clusters[column]),
            "rows": int(agreement.table[row, column]),
        }
        for name, agreement in comparison.against_truth.items()
        for row, column in np.argwhere(agreement.table)
    )


def f1(comparison: Comparison) -> Summary:
    """For each method and true class, the F1 of the cluster that fits the class best."""
    return _columns(
        {"method": name, "class": class_name(value), "rows": int(rows), "f1": score}
        for name, agreement in comparison.against_truth.items()
        for (value, score), rows in zip(agreement.f1.items(), agreement.table.sum(axis=1), strict=True)
    )


def counts(comparison: Comparison) -> Summary:
    """The points of the curves that choose the number of clusters."""
    return _columns(_curve_points(comparison))


def clusters(comparison: Comparison, name: str) -> Summary:
    """A row for each of one method's clusters. Its centre and measures are its solid's, if it has one."""
    outcome, result = comparison[name], comparison.result
    colours, rows = comparison.colours[name], []
    sizes = sizes_of(outcome.labels, len(colours))
    for number, solid in enumerate(comparison.solids(name)):
        row = {"cluster": number, "name": f"cluster {number}", "colour": colours[number], "rows": int(sizes[number])}
        row["threshold"] = comparison.threshold
        if solid:
            moments = Moments.of(solid.mesh)
            row |= {f"centre_{axis}": at for axis, at in zip(result.model.projection.axes, moments.centre, strict=True)}
            row |= {"volume": solid.volume, "area": solid.area}
            row |= {f"axis_{index + 1}": length for index, length in enumerate(moments.lengths)}
        rows.append(row)
    return (_columns(rows) or {"cluster": [], "rows": []}) | medians(result, outcome.labels, len(colours))


def class_name(value: str | float) -> str | int | float:
    return value if isinstance(value, str) else int(value) if float(value).is_integer() else float(value)


def _scores(comparison: Comparison, outcome: Outcome) -> Row:
    row: Row = {"clusters": outcome.fit.n_clusters, "noise": int(outcome.fit.sizes[0])}
    if truth := comparison.against_truth.get(outcome.name):
        row |= _likeness(truth) | {"mean_f1": np.mean(list(truth.f1.values()))}
    return row | {
        **{name: getattr(outcome.validity, name, None) for name in _VALIDITY},
        "seconds": outcome.seconds and round(outcome.seconds, 3),
        "proposed": ", ".join(f"{name}={value:.6g}" for name, value in outcome.fit.used) or None,
        "notes": " ".join(outcome.fit.notes + (outcome.validity.notes if outcome.validity else ())) or None,
    }


def _likeness(agreement: Agreement) -> Row:
    names = "adjusted_rand", "normalised_mutual_information", "variation_of_information"
    return {name: getattr(agreement, name) for name in names}


def _curve_points(comparison: Comparison) -> Iterator[Row]:
    for name, curves in comparison.curves.items():
        for criterion, curve in curves.items():
            for index, (x, y) in enumerate(zip(curve.x, curve.y, strict=True)):
                point = (
                    {"clusters": int(y), "bandwidth": x} if criterion == "peaks" else {"clusters": int(x), "score": y}
                )
                yield {
                    "method": name,
                    "criterion": criterion,
                    "chosen": index == curve.marked,
                    **point,
                    **{part.replace(" ", "_"): values[index] for part, values in curve.parts.items()},
                }


def _columns(rows: Iterable[Row]) -> Summary:
    return columns_of([{name: _plain(value) for name, value in row.items()} for row in rows])


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and math.isnan(value) else value
