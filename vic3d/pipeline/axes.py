"""Choosing the projection that some settings ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vic3d.core.projection import Projection, independent_axes, principal_components, spreads
from vic3d.core.survey import Sample
from vic3d.errors import UserError
from vic3d.pipeline.column_names import coordinates, geographic, share_a_unit
from vic3d.pipeline.inputs import Input
from vic3d.recipe import ProjectionSettings

_KM_PER_DEGREE = 111.2


@dataclass(frozen=True, eq=False)
class Axes:
    projection: Projection
    shapes: tuple[np.ndarray, ...]
    """The proportions that an automatic bandwidth may take, the likeliest first."""
    kept: tuple[bool, ...]
    """For each axis asked for, whether it varies and so is one of the projection's."""
    notes: tuple[str, ...]


def choose_axes(sample: Sample, inputs: Sequence[Input], settings: ProjectionSettings) -> Axes:
    titles, method = [one.title for one in inputs], settings.method
    if method == "auto":
        method = "columns" if len(inputs) <= 3 else "pca"
    if not np.ptp(sample.values, axis=0).any():
        raise UserError(f"There is nothing to cluster: all rows are the same in {', '.join(titles[:12])} (1 sample).")
    # A column and the logarithm of another cannot be in one unit.
    mixed = len({one.transform and one.transform.kind for one in inputs}) > 1
    scale = "standard" if mixed and settings.scale == "auto" else settings.scale
    if isinstance(method, tuple):
        return _plain(sample, _checked(method, titles), titles, scale)
    if method == "columns":
        if len(inputs) > 3:
            raise UserError(f"The axes can be at most three columns, not {len(inputs)}. Name three, or use pca.")
        return _plain(sample, np.eye(len(inputs)), titles, scale)
    spread = spreads(sample, "none" if share_a_unit(titles) and scale == "auto" else scale)
    if method == "search":
        from vic3d.core.search import search

        return _plain(sample, search(sample, spread, count=1)[0].matrix, titles, "auto")
    vectors, shares = principal_components(sample, spread)
    names, ones = tuple(f"PC{axis + 1}" for axis in range(len(shares))), np.ones(len(shares))
    notes = [f"The axes are principal components of {len(inputs)} columns, with {shares.sum():.0%} of their variance."]
    if len(shares) < min(3, len(inputs)):
        notes.append(f"The rows vary in only {len(shares)} of their dimensions.")
    projection = Projection(sample.mean, vectors / spread[:, None], names, ones)
    return Axes(projection, (ones,), tuple(axis < len(shares) for axis in range(3)), tuple(notes))


def axis_title(weights: np.ndarray, titles: Sequence[str]) -> str:
    """A mixture of columns by its largest parts, such as "0.8 a - 0.6 b"."""
    parts = [column for column in np.argsort(-np.abs(weights), kind="stable") if weights[column]]
    if len(parts) == 1:
        return titles[parts[0]]
    terms = [
        f"{'-' if weights[column] < 0 else '+'} {abs(weights[column]):.2f} {titles[column]}" for column in parts[:2]
    ]
    return " ".join(terms).removeprefix("+ ") + (" ..." if len(parts) > 2 else "")


def _checked(rows: tuple[tuple[float, ...], ...], titles: Sequence[str]) -> np.ndarray:
    if len(rows) != len(titles) or len(set(map(len, rows))) != 1:
        raise UserError(f"The projection matrix needs a row for each of {len(titles)} columns, all of one length.")
    return np.array(rows)


def _plain(sample: Sample, matrix: np.ndarray, titles: list[str], scale: str) -> Axes:
    """Axes in the columns' own units, or mixtures of those, less any along which the rows do not vary."""
    count, centre = matrix.shape[1], np.zeros(len(titles))
    asked = Projection(centre, matrix, ("",) * count, np.ones(count))
    if asked.columns is not None:
        names = [titles[column] for column in asked.columns]
    else:
        parts = matrix * spreads(sample, "standard")[:, None]
        names = [axis_title(part / (np.linalg.norm(part) or 1), titles) for part in parts.T]
    points = sample if asked.columns == list(range(len(titles))) else sample.with_values(asked.apply(sample.values))
    kept = independent_axes(points)
    if not kept:
        raise UserError("There is nothing to cluster: this projection puts all rows at one point.")
    notes = [
        f"{name} is constant or follows from the other axes, so the clusters are in {len(kept)}-D."
        for axis, name in enumerate(names)
        if axis not in kept
    ]
    if len(kept) < count:
        points, names = points.with_values(points.values[:, kept]), [names[axis] for axis in kept]
    shapes = _shapes(points, names, scale)
    projection = Projection(centre, matrix[:, kept], tuple(names), shapes[0])
    return Axes(projection, shapes, tuple(axis in kept for axis in range(count)), tuple(notes))


def _shapes(points: Sample, names: list[str], scale: str) -> tuple[np.ndarray, ...]:
    """Coordinates share a unit. Other columns may or may not, so where it matters both readings are tried."""
    if scale != "auto":
        return (spreads(points, scale),)
    if len(place := geographic(names)) == len(names):
        latitude = np.radians(points.quantile(0.5)[names.index(place[1])])
        per_km = 1 / (_KM_PER_DEGREE * max(np.cos(latitude), 0.05)), 1 / _KM_PER_DEGREE, 1
        return (np.array([per_km[place.index(name)] for name in names]),)
    same, own = spreads(points, "none"), spreads(points, "standard")
    ratio = own.max() / own.min()
    if len(coordinates(names)) == len(names) or ratio < 2:
        return (same,)
    return (same, own) if ratio < 10 else (own, same)
