"""Solids for any method's clusters: each is cut from the field of its own rows, on the grid of the step's field."""

from collections.abc import Iterator

import numpy as np

from vic3d.core.counts import Counts
from vic3d.core.cut import Cut
from vic3d.core.cut_solids import CutSolids
from vic3d.core.field import FieldTooLargeError
from vic3d.core.field_tree import FieldTree, floor_under
from vic3d.core.solids import ClusterSolid
from vic3d.errors import UserError
from vic3d.pipeline import Result

_LEAST_MEMBERSHIP = 1e-3
"""Lesser shares are dropped, or every fuzzy cluster would cost a field over all rows."""


class OwnFields:
    """The fields of one result's clusters. Rows are binned once, so a new threshold costs only a cut and a mesh."""

    def __init__(
        self, result: Result, rows: np.ndarray, labels: np.ndarray, memberships: np.ndarray | None = None
    ) -> None:
        """`labels` and `memberships` are those of `rows`: the step's own, or a sample that is to stand for them."""
        self._whole = whole = result.model.field_tree
        weights = np.ones(len(rows)) if result.rows.weights is None else result.rows.weights[rows]
        # A threshold must mean the same as in the step's field, which may be of more rows than these.
        weights = weights * (whole.field.counts.total / (weights.sum() or 1))
        points, count = result.points[rows], int(labels.max(initial=-1)) + 1
        parts = _crisp(labels, count) if memberships is None else _shared(memberships, count)
        self._counts = [
            Counts.of(whole.grid.locate(points[own]), weights[own] * shares, whole.field.counts.quantum)
            if weights[own].any()
            else None
            for own, shares in parts
        ]
        self._fields: list[FieldTree | None] = [None] * count

    def solids(self, threshold: float) -> list[ClusterSolid | None]:
        """Each cluster's solid, which may be in several pieces; None for one whose field stays under the threshold."""
        try:
            return [self._solid(number, threshold) for number in range(len(self._counts))]
        except FieldTooLargeError:
            raise UserError("At so low a threshold the methods' solids would exhaust memory. Raise it.") from None

    def _solid(self, number: int, threshold: float) -> ClusterSolid | None:
        counts, field_tree, whole = self._counts[number], self._fields[number], self._whole
        if counts is None:
            return None
        if field_tree is None or field_tree.field.floor > threshold:
            floor = floor_under(threshold, whole.field.floor)
            field_tree = FieldTree.of(whole.grid, whole.field.kernel, counts, whole.row_weight, floor)
            self._fields[number] = field_tree
        cut = Cut.at(field_tree.tree, threshold)
        return ClusterSolid(CutSolids(field_tree, cut), range(len(cut))) if len(cut) else None


def _crisp(labels: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, float]]:
    order = np.argsort(labels.astype(np.int16) if count < 2**15 else labels, kind="stable")
    for own in np.split(order, np.searchsorted(labels[order], np.arange(count + 1)))[1:-1]:
        yield own, 1.0


def _shared(memberships: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for number in range(count):
        shares = memberships[:, number]
        own = np.flatnonzero(shares >= _LEAST_MEMBERSHIP)
        yield own, shares[own]
