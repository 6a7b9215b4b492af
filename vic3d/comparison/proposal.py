"""What the field suggests for the parameters that the user has left open."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vic3d.errors import UserError
from vic3d.recipe.methods import CentredSettings, CountedSettings, DBSCANSettings, DenclueSettings, MethodSettings
from vic3d.recipe.steps import KernelName


@dataclass(frozen=True, eq=False)
class Proposal:
    """The field's suggestions, in the space and units of the points that the methods get.

    Leave out what does not carry over to that space, such as a length in a projection when the methods get all
    columns: each method then judges by the rows.
    """

    clusters: int | None = None
    centres: np.ndarray | None = None
    """(k, d) the peaks, the most important first."""
    radius: float | None = None
    min_points: int | None = None
    """With `radius`, the density at which DBSCAN cuts. Keep it in the tens: the search for neighbours grows with it."""
    bandwidth: float | None = None
    kernel: KernelName | None = None
    peak_counts: tuple[tuple[float, int], ...] = ()
    """The number of clusters at each bandwidth that the field tried, for the curve of the peaks."""

    def key_for(self, settings: MethodSettings) -> Any:
        """Equal for proposals that make no difference to a fit with these settings."""
        if not isinstance(settings, CountedSettings):
            return self.values_for(settings)
        from_peaks = isinstance(settings, CentredSettings) and (settings.needs_count or _from_peaks(settings))
        centres = self.centres.tolist() if from_peaks and self.centres is not None else None
        return self.clusters if settings.needs_count else None, centres

    def values_for(self, settings: MethodSettings) -> dict[str, Any]:
        """Values for the open parameters of settings whose number of clusters, if they have one, is settled."""
        if isinstance(settings, CentredSettings):
            return self._start(settings)
        # The field's radius and count say something only together, and only of Euclidean balls.
        if isinstance(settings, DBSCANSettings) and settings.distance == "euclidean":
            wanted = self.radius and settings.radius is None and settings.min_points is None
            return {"radius": self.radius, "min_points": self.min_points} if wanted else {}
        if isinstance(settings, DenclueSettings):
            offered = {"bandwidth": self.bandwidth, "kernel": self.kernel}
            return {name: value for name, value in offered.items() if value and getattr(settings, name) is None}
        return {}

    def _start(self, settings: CentredSettings) -> dict[str, Any]:
        if not _from_peaks(settings):
            return {}
        if self.centres is not None and len(self.centres):
            return {"centres": self.centres[: settings.k].tolist()}
        if settings.start == "peaks":
            raise UserError("The field has no peaks to start from. Use start='spread', or place the centres.")
        return {}


def _from_peaks(settings: CentredSettings) -> bool:
    return not (settings.centres or getattr(settings, "memberships", None) or settings.start in ("spread", "random"))
