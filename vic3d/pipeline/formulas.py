"""A cluster written out: the sum of kernels, the threshold, and the rows that take part."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vic3d.core.distance import Surface
from vic3d.core.kernels import KERNELS
from vic3d.core.solids import as_points
from vic3d.errors import UserError
from vic3d.pipeline.model import Result

_GAUSSIAN_REACH = 4.5
"""In bandwidths. Further out, a row adds less than a twenty-thousandth of what it adds at its own place."""
_PAIRS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """`print` it for the formula, or call it on points for its value. The model's grid approximates it."""

    name: str
    axes: tuple[str, ...]
    definitions: tuple[str, ...]
    """How each axis that is not a plain column is worked out from the columns."""
    kernel: str
    bandwidth: np.ndarray
    thresholds: np.ndarray
    """One for each of the cluster's solids: several if it was merged."""
    peaks: np.ndarray
    rows: np.ndarray
    """The numbers, from 0, of the table's rows whose kernels reach the solid."""
    points: np.ndarray
    weights: np.ndarray
    inside: np.ndarray
    """Whether each of these rows is in the solid itself."""

    def density(self, points: ArrayLike) -> np.ndarray:
        """The exact sum over the contributing rows, which is the whole field in and on the solid."""
        from scipy.spatial.distance import cdist

        places, dimensions = as_points(points, len(self.axes), self.axes) / self.bandwidth, len(self.axes)
        batches = np.array_split(places, len(places) * len(self.rows) // _PAIRS_AT_ONCE + 1)
        own, kernel = self.points / self.bandwidth, KERNELS[self.kernel]
        sums = [kernel.influence(cdist(batch, own), dimensions) @ self.weights for batch in batches]
        return np.concatenate(sums) / self.bandwidth.prod()

    def __call__(self, points: ArrayLike) -> np.ndarray:
        """The density less the threshold; in a merged cluster, less the lowest."""
        return self.density(points) - self.thresholds.min()

    def __repr__(self) -> str:
        kernel, dimensions = KERNELS[self.kernel], len(self.axes)
        factor = 1 / (kernel.integral(dimensions) * self.bandwidth.prod())
        shape = kernel.written
        if not kernel.separable:
            shape += f", with u = r / {kernel.radius(dimensions):.6g}, and 0 beyond u = 1"
        axes = list(map(_symbol, self.axes))
        terms = (f"(({axis} - {axis}_i) / {h:.9g})^2" for axis, h in zip(axes, self.bandwidth, strict=True))
        parts = (
            f"the connected part of D >= {threshold:.9g} around ({', '.join(f'{at:.9g}' for at in peak)})"
            for threshold, peak in zip(self.thresholds, self.peaks, strict=True)
        )
        lines = [
            f"{self.name} is {', and '.join(parts)}, where",
            f"D({', '.join(axes)}) = {factor:.6g} * sum of w_i K(r_i) over {len(self.rows):,} rows, "
            f"{self.inside.sum():,} of them inside",
            f"K(r) = {shape} ({self.kernel})",
            f"r_i^2 = {' + '.join(terms)}",
            "w_i = 1" if (self.weights == 1).all() else "w_i = the row's weight",
            *self.definitions,
        ]
        return "\n  ".join(lines)


def formula_of(result: Result, number: int) -> Formula:
    """The formula of one of a model's leaves. The result must be of the rows that the model was fitted on."""
    leaf = result.model.leaves[number]
    step = result.at(leaf.step)
    assert step
    model, members, grid = step.model, list(leaf.solid.members), step.model.field_tree.grid
    weights = np.ones(len(step.table)) if step.rows.weights is None else step.rows.weights
    _check_rows(step, weights, leaf.number)

    kernel = model.step.field.kernel
    # The mesh lies within a cell of the surface.
    reach = min(KERNELS[kernel].radius(grid.dimensions) + 0.5, _GAUSSIAN_REACH)
    (low, high), margin = leaf.solid.bounds, reach * grid.bandwidth
    near = np.flatnonzero(((step.points >= low - margin) & (step.points <= high + margin)).all(axis=1) & (weights > 0))
    inside = step.solid_labels[near] == leaf.number
    reaching = inside.copy()
    reaching[~inside] = Surface(leaf.solid.mesh, grid.bandwidth).distances(step.points[near[~inside]], reach) < reach
    rows, cut = near[reaching], model.clusters.cut
    return Formula(
        leaf.cluster.name,
        model.projection.axes,
        _definitions(step),
        kernel,
        grid.bandwidth,
        cut.thresholds[members],
        model.field_tree.peak_points(cut.branches[members]),
        rows,
        step.points[rows],
        weights[rows],
        inside[reaching],
    )


def _check_rows(step: Result, weights: np.ndarray, number: int) -> None:
    """Other rows would give a formula that is not the cluster's."""
    model = step.model
    if step.table.sampled_from:
        raise UserError("A formula needs all rows, and only a sample is held. vic3d shapes --data reads them all.")
    totals = weights[step.used].sum(), weights[step.solid_labels == number].sum()
    if not np.allclose(totals, (model.field_tree.field.counts.total, model.clusters[number].weight), rtol=1e-4, atol=0):
        raise UserError(f"A formula needs the very {model.rows:,} rows that the model was fitted on, and these differ.")


def _symbol(name: str) -> str:
    """An array's columns are named by numbers, which would read as constants."""
    return f"x{name}" if name.isdecimal() else name


def _definitions(step: Result) -> tuple[str, ...]:
    projection, titles = step.model.projection, [_symbol(one.title) for one in step.model.inputs]
    if projection.columns is not None:
        return ()
    terms = [f"({title} - {at:.9g})" if at else title for title, at in zip(titles, projection.centre, strict=True)]
    sums = (
        " + ".join(f"{factor:.9g} * {term}" for factor, term in zip(factors, terms, strict=True) if factor)
        for factors in projection.matrix.T
    )
    return tuple(
        f"{axis} = {text}".replace("+ -", "- ").replace("- -", "+ ")
        for axis, text in zip(projection.axes, sums, strict=True)
    )
