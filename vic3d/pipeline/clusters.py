"""From a tree to numbered clusters: the cut that the settings ask for, counted and edited."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from vic3d import palette
from vic3d.core.cut import Cut
from vic3d.core.cut_solids import CutSolids
from vic3d.core.evidence import FEWEST_ROWS, Evidence
from vic3d.core.field_tree import FieldTree, Reading
from vic3d.core.solids import ClusterSolid
from vic3d.pipeline.chunks import Chunks
from vic3d.recipe import CutSettings, Discard, Edit, Level, Merge, Place, Split, Style
from vic3d.recipe.base import Settings

Weighed = tuple[Reading, np.ndarray | None]
"""A chunk's reading of the field, and its weights."""


class Cluster(Settings):
    name: str
    colour: str
    hidden: bool = False
    members: tuple[int, ...]
    """Its solids in the cut: one, unless some were merged."""
    rows: int
    """Inside its solids, as is `weight`."""
    weight: float


@dataclass(frozen=True, eq=False)
class Clusters:
    """One step's clusters, numbered by falling weight."""

    solids: CutSolids
    items: tuple[Cluster, ...]
    threshold: float | None
    """The one for all clusters, if the settings gave it or a share to enclose."""

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, number: int) -> Cluster:
        return self.items[number]

    @property
    def cut(self) -> Cut:
        return self.solids.cut

    @cached_property
    def of_solid(self) -> np.ndarray:
        """Each solid's cluster, and a last -1 for solid -1."""
        numbers = np.full(len(self.cut) + 1, -1)
        for number, cluster in enumerate(self.items):
            numbers[list(cluster.members)] = number
        return numbers

    def solid(self, number: int) -> ClusterSolid:
        return ClusterSolid(self.solids, self.items[number].members)

    def holding(self, reading: Reading) -> np.ndarray:
        """The cluster whose solid holds each point, or -1."""
        return self.cut.solids_of(reading.density, reading.basin, self.of_solid[:-1])

    def of_basins(self, basins: np.ndarray) -> np.ndarray:
        """The cluster that each basin is part of, or -1."""
        return self.of_solid[self.cut.owner[basins]]


def find_clusters(
    field_tree: FieldTree,
    readings: Chunks[Weighed],
    settings: CutSettings,
    threshold: float | None,
    edits: Sequence[Edit],
    basins_at: Callable[[Sequence[Place]], np.ndarray],
) -> Clusters:
    """Cut at a threshold, or automatically if there is none; count; and apply the edits in their order."""
    given = None if settings.min_cluster_size == "auto" else settings.min_cluster_size
    plain = Evidence(field_tree).cut(given) if threshold is None else Cut.at(field_tree.tree, threshold)
    cut, pieces = _reshaped(plain, edits, basins_at, field_tree)
    rows, weights = sizes = _sizes(cut, readings)
    # Editing one cluster must not move the size at which the others are noise.
    unedited = sizes if cut is plain else _sizes(plain, readings)
    kept = weights >= (given or smallest_size(unedited[1], field_tree, automatic=threshold is None))
    kept |= np.isin(cut.branches, pieces) & (weights > 0)
    group, styles = _grouped(np.where(kept, np.arange(len(cut)), -1), cut, edits, basins_at)

    solids = np.flatnonzero(group >= 0)
    leaders, group = np.unique(group[solids], return_inverse=True)
    cut, rows, weights = cut.take(solids), np.bincount(group, rows[solids]), np.bincount(group, weights[solids])
    peaks = field_tree.peak_points(cut.branches[np.searchsorted(solids, leaders)])
    members: list[list[int]] = [[] for _ in leaders]
    for solid, index in enumerate(group.tolist()):
        members[index].append(solid)
    items = []
    for number, index in enumerate(np.lexsort([*peaks.T[::-1], -weights.astype(np.float32)]).tolist()):
        style = {"name": f"cluster {number}", "colour": palette.colour(number), **styles.get(leaders[index], {})}
        size = {"rows": int(rows[index]), "weight": float(weights[index])}
        items.append(Cluster(members=members[index], **size, **style))
    return Clusters(CutSolids(field_tree, cut), tuple(items), threshold)


def smallest_size(weights: np.ndarray, field_tree: FieldTree, automatic: bool) -> float:
    """The automatic minimum size. One threshold for all leaves specks around solids, so there it grows with them."""
    rows = np.sort(weights) / field_tree.row_weight
    fewest = min(FEWEST_ROWS, field_tree.field.counts.total / field_tree.row_weight) * (1 - 1e-6)
    if automatic or not rows.any():
        return fewest * field_tree.row_weight
    typical = rows[np.searchsorted(np.cumsum(rows), rows.sum() / 2)]
    return max(fewest, 0.5 * np.sqrt(typical)) * field_tree.row_weight


def _reshaped(
    cut: Cut, edits: Sequence[Edit], basins_at: Callable[[Sequence[Place]], np.ndarray], field_tree: FieldTree
) -> tuple[Cut, list[int]]:
    """The cut after the edits that move thresholds, and the branches that splits made, which are never too small."""
    pieces: list[int] = []
    for edit in edits:
        if not isinstance(edit, Level | Split) or (basin := basins_at([edit.place])[0]) < 0:
            continue
        if isinstance(edit, Level):
            cut = cut.with_level(basin, edit.threshold)
        elif (solid := cut.owner[basin]) >= 0:
            whole, cut = cut, parted(cut, solid, field_tree)
            pieces += np.setdiff1d(cut.branches, whole.branches).tolist()
    return cut, pieces


def parted(cut: Cut, solid: int, field_tree: FieldTree) -> Cut:
    """With a solid split at its most telling saddle; the same cut if it has none."""
    return cut.with_split(solid, Evidence(field_tree).worth_splitting)


def _grouped(
    group: np.ndarray, cut: Cut, edits: Sequence[Edit], basins_at: Callable[[Sequence[Place]], np.ndarray]
) -> tuple[np.ndarray, dict[int, dict]]:
    """For each solid, the one that leads its cluster, or -1; and the style that each leader was given."""
    styles: dict[int, dict] = {}
    for edit in edits:
        places = edit.places if isinstance(edit, Merge) else [edit.place]
        found = [int(group[solid]) for solid in cut.owner[basins_at(places)] if solid >= 0 and group[solid] >= 0]
        if found and isinstance(edit, Merge | Discard):
            group[np.isin(group, found)] = found[0] if isinstance(edit, Merge) else -1
        elif found and isinstance(edit, Style):
            styles.setdefault(found[0], {}).update(edit.model_dump(exclude={"kind", "place"}, exclude_none=True))
    return group, styles


def _sizes(cut: Cut, readings: Chunks[Weighed]) -> np.ndarray:
    """The rows and the weight inside each solid."""
    return np.sum(list(readings.map(partial(_sizes_in, cut))), axis=0)


def _sizes_in(cut: Cut, chunk: Weighed) -> np.ndarray:
    reading, weights = chunk
    return cut.sizes(reading.density, reading.basin, weights)
