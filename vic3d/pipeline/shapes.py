"""Tables of the shapes of one model's clusters, or of several models'."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from vic3d.analysis.between import Overlap, gap, overlap
from vic3d.analysis.shape import Shape
from vic3d.analysis.similarity import Signature
from vic3d.core.cut import Cut
from vic3d.core.solids import ClusterSolid, Solid
from vic3d.core.surfaces import meshes_of
from vic3d.pipeline.model import Model, steps_of
from vic3d.pipeline.queries import Gates
from vic3d.pipeline.summary import Summary, columns_of

_RAISED = 1.1
_NEIGHBOURS = 10
_NAMES = "model", "cluster", "name"


@dataclass(frozen=True, eq=False)
class _Entry:
    model: str
    cluster: int
    name: str
    solid: ClusterSolid

    def names(self, prefix: str = "") -> dict[str, Any]:
        return {prefix + name: getattr(self, name) for name in _NAMES}


@dataclass(frozen=True, eq=False)
class Shapes:
    """The clusters of some models, by the models' names. With a single model, the tables do not name it."""

    models: Mapping[str, Model]

    def measures(self) -> Summary:
        """A row for each cluster. `volume_change` is the share gained, so negative, at a threshold 10% higher."""
        raised = {
            step.clusters.solids: _raised_volumes(step) for model in self.models.values() for _, step in steps_of(model)
        }
        rows = []
        for entry in self._entries:
            solid, members = entry.solid, list(entry.solid.members)
            assert solid.space
            moved = {
                "threshold": float(solid.solids.cut.thresholds[members].min()),
                "volume_change": float(raised[solid.solids][members].sum() / solid.volume - 1),
            }
            rows.append(entry.names() | moved | Shape.of(solid.mesh).row(solid.space.axes))
        return self._table(rows, *_NAMES, "threshold", "volume", "volume_change")

    def like(self, solid: Solid, size: bool = False, gaps: bool = False) -> Summary:
        """The clusters other than the solid itself, the most alike first; if asked, with gap and overlap."""
        signature = Signature.of(solid)
        rows = [
            entry.names()
            | {"similarity": signature.likeness(other, size)}
            | (_between(solid, entry.solid) if gaps else {})
            for entry, other in zip(self._entries, self._signatures, strict=True)
            if not _same(solid, entry.solid)
        ]
        return self._table(sorted(rows, key=lambda row: -row["similarity"]), *_NAMES, "similarity")

    def pairs(self, size: bool = False) -> Summary:
        """Each cluster with the ten most like it and the ten nearest. Gap and overlap need the same axes."""
        rows = []
        for first, second in self._worthy_pairs():
            one, other = self._entries[first], self._entries[second]
            row = one.names() | other.names("other_")
            row["similarity"] = self._signatures[first].likeness(self._signatures[second], size)
            rows.append(row | _between(one.solid, other.solid))
        others = (f"other_{name}" for name in _NAMES)
        return self._table(rows, *_NAMES, *others, "similarity", "gap", "gap_unit", "overlap", "overlap_share")

    def _worthy_pairs(self) -> list[tuple[int, int]]:
        pairs, dimensions = set(), np.array([entry.solid.dimensions for entry in self._entries])
        for group in (np.flatnonzero(dimensions == count) for count in np.unique(dimensions)):
            forms = np.array([self._signatures[index].form for index in group])
            lows, highs = np.array([self._entries[index].solid.bounds for index in group]).transpose(1, 0, 2)
            for row, index in enumerate(group):
                between = (
                    np.maximum(np.maximum(lows - highs[row], lows[row] - highs), 0) / self._entries[index].solid.unit
                )
                between[self._axes[group] != self._axes[index]] = np.inf
                for apart in forms - forms[row], between:
                    nearest = group[np.argsort(np.linalg.norm(apart, axis=1), kind="stable")[: _NEIGHBOURS + 1]]
                    pairs |= {(int(min(index, other)), int(max(index, other))) for other in nearest if other != index}
        return sorted(pairs)

    @cached_property
    def _entries(self) -> list[_Entry]:
        return [
            _Entry(name, number, model.leaves[number].cluster.name, solid)
            for name, model in self.models.items()
            for number, solid in enumerate(Gates(model).clusters)
        ]

    @cached_property
    def _signatures(self) -> list[Signature]:
        return [Signature.of(entry.solid) for entry in self._entries]

    @cached_property
    def _axes(self) -> np.ndarray:
        """For each cluster, a number that it shares with those in the same axes."""
        numbers: dict[Any, int] = {}
        spaces = (entry.solid.space for entry in self._entries)
        return np.array([numbers.setdefault(space and space.meaning, len(numbers)) for space in spaces])

    def _table(self, rows: list[dict[str, Any]], *first: str) -> Summary:
        table = columns_of(rows, *first)
        return table if len(self.models) > 1 else {n: table[n] for n in table if n not in ("model", "other_model")}


def _between(one: Solid, other: ClusterSolid) -> dict[str, Any]:
    """Nothing, unless the two lie in the same axes."""
    if not (one.space and other.space and one.space.meaning == other.space.meaning):
        return {}
    apart = gap(one, other)
    # The solids of one cut never meet.
    parted = apart.distance or (isinstance(one, ClusterSolid) and one.solids is other.solids)
    common = Overlap(0.0, 0.0) if parted else overlap(one, other)
    return {"gap": apart.distance, "gap_unit": apart.unit, "overlap": common.volume, "overlap_share": common.share}


def _same(solid: Solid, cluster: ClusterSolid) -> bool:
    return isinstance(solid, ClusterSolid) and (solid.solids, solid.members) == (cluster.solids, cluster.members)


def _raised_volumes(step: Model) -> np.ndarray:
    """What is left of each solid of a step's cut at a higher threshold, in however many pieces."""
    cut = step.clusters.cut
    meshes = meshes_of(step.field_tree, Cut(cut.tree, cut.branches, cut.thresholds * _RAISED)) if len(cut) else []
    return np.array([mesh.volume for mesh in meshes])
