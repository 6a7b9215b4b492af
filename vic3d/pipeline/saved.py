"""Models to and from files.

The counts are stored, and the field and the tree are summed again from them. A solid is stored as the place of its peak
and its threshold, which keep their meaning however the tree's branches come to be numbered.
"""

from pathlib import Path

import numpy as np
from pydantic import PositiveFloat

from vic3d.core.bricks import SIDE, Bricks
from vic3d.core.counts import PITCH, Counts
from vic3d.core.cut import Cut
from vic3d.core.cut_solids import CutSolids
from vic3d.core.field import FieldTooLargeError
from vic3d.core.field_tree import FieldTree
from vic3d.core.grid import Grid
from vic3d.core.projection import Projection
from vic3d.errors import UserError
from vic3d.pipeline.clusters import Cluster, Clusters
from vic3d.pipeline.inputs import Input
from vic3d.pipeline.model import Model
from vic3d.recipe import ReadAs, Step
from vic3d.recipe.base import Settings
from vic3d.storage.archives import load_archive, save_archive

_COUNTS = {"positions": np.int32, "starts": np.int64, "codes": np.uint16, "amounts": np.int64}


class _Header(Settings):
    step: Step
    read_as: ReadAs | None
    inputs: tuple[Input, ...]
    reasons: dict[str, str]
    rows: int
    notes: tuple[str, ...]
    centre: tuple[float, ...]
    matrix: tuple[tuple[float, ...], ...]
    axes: tuple[str, ...]
    proportions: tuple[PositiveFloat, ...]
    origin: tuple[float, ...]
    bandwidth: tuple[PositiveFloat, ...]
    quantum: PositiveFloat
    row_weight: PositiveFloat
    floor: PositiveFloat
    threshold: PositiveFloat | None
    peaks: tuple[tuple[float, ...], ...]
    thresholds: tuple[PositiveFloat, ...]
    clusters: tuple[Cluster, ...]
    children: tuple["_Header | None", ...]


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    header = _pack(model, "root", arrays)
    save_archive(header.model_dump(mode="json"), arrays, path)


def load_model(path: Path) -> Model:
    header, arrays = load_archive(path)
    try:
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            return _unpack(_Header.of(**header), "root", arrays)
    except (ValueError, KeyError, ArithmeticError, FieldTooLargeError) as error:
        raise UserError(f"{path} is damaged: {error}") from None


def _pack(model: Model, key: str, arrays: dict[str, np.ndarray]) -> _Header:
    field_tree, projection, cut = model.field_tree, model.projection, model.clusters.cut
    counts = field_tree.field.counts
    parts = counts.bricks.positions, counts.starts, counts.codes, counts.amounts
    arrays |= {f"{key}.{name}": part for name, part in zip(_COUNTS, parts, strict=True)}
    return _Header(
        step=model.step,
        read_as=model.read_as,
        inputs=model.inputs,
        reasons=dict(model.reasons),
        rows=model.rows,
        notes=model.notes,
        centre=projection.centre.tolist(),
        matrix=projection.matrix.tolist(),
        axes=projection.axes,
        proportions=projection.proportions.tolist(),
        origin=field_tree.grid.origin.tolist(),
        bandwidth=field_tree.grid.bandwidth.tolist(),
        quantum=counts.quantum,
        row_weight=field_tree.row_weight,
        floor=field_tree.field.floor,
        threshold=model.clusters.threshold,
        peaks=field_tree.peak_points(cut.branches).tolist(),
        thresholds=cut.thresholds.tolist(),
        clusters=model.clusters.items,
        children=[child and _pack(child, f"{key}.{index}", arrays) for index, child in enumerate(model.children)],
    )


def _unpack(header: _Header, key: str, arrays: dict[str, np.ndarray]) -> Model:
    dimensions, columns = len(header.axes), len(header.inputs)
    _require(1 <= dimensions <= 3 and len(header.children) == len(header.step.children), "its steps")
    origin, bandwidth, proportions = np.reshape([header.origin, header.bandwidth, header.proportions], (3, dimensions))
    matrix = np.reshape(header.matrix, (columns, dimensions))
    projection = Projection(np.reshape(header.centre, columns), matrix, header.axes, proportions)
    counts = _counts(*(arrays[f"{key}.{name}"] for name in _COUNTS), dimensions=dimensions, quantum=header.quantum)
    field_tree = FieldTree.of(
        Grid(origin, bandwidth), header.step.field.kernel, counts, header.row_weight, header.floor
    )

    basins = field_tree.read_points(np.reshape(header.peaks, (len(header.thresholds), dimensions))).basin
    members = sorted(member for cluster in header.clusters for member in cluster.members)
    _require((basins >= 0).all() and members == list(range(len(basins))), "its solids")
    branches = [field_tree.tree.branch_over(*solid) for solid in zip(basins, header.thresholds, strict=True)]
    cut = Cut(field_tree.tree, np.array(branches, int), np.array(header.thresholds, float))
    clusters = Clusters(CutSolids(field_tree, cut), header.clusters, header.threshold)
    children = tuple(
        _unpack(child, f"{key}.{index}", arrays) if child else None for index, child in enumerate(header.children)
    )
    about = header.rows, header.notes, children, header.read_as
    return Model(header.step, header.inputs, header.reasons, projection, clusters, *about)


def _counts(*parts: np.ndarray, dimensions: int, quantum: float) -> Counts:
    """The compiled loops trust these arrays, so all that they index by is checked."""
    positions, starts, codes, amounts = parts
    _require([part.dtype for part in parts] == list(_COUNTS.values()), "its arrays' types")
    _require(starts.ndim == codes.ndim == 1 and positions.shape == (len(starts) - 1, 3), "its arrays' shapes")
    _require(starts[0] == 0 and (np.diff(starts) >= 0).all() and starts[-1] == len(codes), "its bricks")
    nodes, flat = np.array(np.unravel_index(np.flatnonzero(np.bincount(codes)), (PITCH,) * 3)), 3 - dimensions
    _require((nodes <= SIDE).all() and not nodes[:flat].any() and not positions[:, :flat].any(), "its nodes")
    _require(amounts.shape == codes.shape and (amounts >= 0).all(), "its counts")
    _require(0 < amounts.sum(dtype=float) < 2.0**63, "its counts")
    _require((np.abs(positions, dtype=np.int64) < 2**31 - 3).all(), "its bricks")
    _require(len(np.unique(positions, axis=0)) == len(positions), "its bricks")
    return Counts(Bricks(np.ascontiguousarray(positions), dimensions), starts, codes, amounts, quantum)


def _require(condition: bool | np.bool_, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} do not fit together.")
