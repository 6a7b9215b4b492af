"""What one method made of a step's rows, told for every row of the table and in the axes of any view."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vic3d.analysis.validity import Validity
from vic3d.comparison.catalogue import title_of
from vic3d.comparison.space import Space
from vic3d.core.projection import Projection
from vic3d.errors import UserError
from vic3d.methods.result import MethodResult
from vic3d.methods.scale import typical
from vic3d.recipe.comparison import Entry


@dataclass(frozen=True, eq=False)
class Outcome:
    """Whatever a method does not know, such as DBSCAN's centres, is None."""

    entry: Entry
    space: Space
    fit: MethodResult
    """Of the space's points: `space.rows` says which row each is."""
    seconds: float | None = None
    validity: Validity | None = None

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def title(self) -> str:
        return title_of(self.name, self.entry.method)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's cluster, or NOISE, or LEFT_OUT."""
        return self.space.for_all_rows(self.fit.labels)

    @cached_property
    def memberships(self) -> np.ndarray | None:
        """(rows, clusters). What a row's shares lack of 1 belongs to the noise; a row that is left out has NaN."""
        return None if self.fit.memberships is None else self.space.for_all_rows(self.fit.memberships, np.nan)

    @cached_property
    def confidence(self) -> np.ndarray | None:
        """Each row's membership of the cluster, or of the noise, that it was given to."""
        if self.memberships is None:
            return None
        return np.where(self.labels >= 0, self.memberships.max(axis=1), 1 - self.memberships.sum(axis=1))

    @cached_property
    def log_likelihoods(self) -> np.ndarray | None:
        return None if self.fit.log_likelihoods is None else self.space.for_all_rows(self.fit.log_likelihoods, np.nan)

    @property
    def iterations(self) -> int:
        """How many states can be played back: none unless the parameter `playback` was set."""
        return len(self.fit.playback) if self.fit.playback else 0

    def labels_at(self, iteration: int, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The labels of some rows, such as those that are drawn, at an iteration."""
        if self.fit.playback is None:
            raise UserError(f"{self.name} kept no iterations. Set its parameter playback.")
        labels, values = self.labels[rows].copy(), self.space.values[rows]
        kept = ~np.isnan(values[:, 0])
        points = np.ascontiguousarray(self.space.projection.apply(values[kept]))
        labels[kept] = self.fit.playback.labels(points, iteration)
        return labels

    def centres(self, view: Projection, iteration: int | None = None) -> np.ndarray | None:
        """(clusters, dimensions) in the axes' units, at the end or at an iteration."""
        centres = self._at("centres", iteration)
        if centres is None:
            return None
        if self.entry.parameters.get("distance") == "cosine":
            # A direction is drawn as far out as the rows lie.
            centres = centres * typical(np.linalg.norm(self.space.projection.apply(self.space.sample.values), axis=1))
        return self.space.to_axes(centres, view)

    def ellipsoids(self, view: Projection, iteration: int | None = None) -> np.ndarray | None:
        """(clusters, dimensions, dimensions): for a unit vector u, u @ matrix is one standard deviation long."""
        covariances = self._at("covariances", iteration)
        if covariances is None:
            return None
        slope = self.space.slope(view) / view.proportions
        variances, directions = np.linalg.eigh(slope.T @ covariances @ slope)
        return np.sqrt(variances.clip(min=0))[:, :, None] * directions.mT * view.proportions

    def _at(self, name: str, iteration: int | None) -> np.ndarray | None:
        if iteration is None:
            return getattr(self.fit, name)
        states = getattr(self.fit.playback, name, None)
        return None if states is None else states[iteration]

    def cut(self, clusters: int | None = None, distance: float | None = None) -> "Outcome":
        """The dendrogram cut elsewhere, with no new fit and so no scores. The new `entry` reproduces it."""
        if self.fit.linkage is None:
            raise UserError(f"{self.name} has no dendrogram to cut.")
        entry = self.entry.replace(parameters=self.entry.parameters | {"clusters": clusters, "cut_distance": distance})
        # The last note of a fit whose number of clusters was proposed says where that came from.
        notes = self.fit.notes[:-1] if self.fit.used else self.fit.notes
        fit = replace(self.fit, labels=self.fit.linkage.cut(clusters, distance), used=(), notes=notes)
        return Outcome(entry, self.space, fit, self.seconds)

    def rows_under(self, node: int) -> np.ndarray:
        """The rows of the table under a node of the dendrogram."""
        if self.fit.linkage is None:
            raise UserError(f"{self.name} has no dendrogram.")
        return self.space.rows[self.fit.linkage.members(node)]
