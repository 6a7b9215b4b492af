"""Files for ParaView: surfaces, and the field as an image."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyvista
from vtkmodules.vtkCommonCore import vtkStringArray
from vtkmodules.vtkIOXML import vtkXMLDataSetWriter

from vic3d.core.mesh import Mesh
from vic3d.pipeline import Result

MOST_NODES = 2**24
_MARGIN = 3
"""In bandwidths."""
_NODES_AT_ONCE = 2**20


def save_surface(mesh: Mesh, per_face: Mapping[str, np.ndarray], names: Sequence[str], path: Path) -> None:
    surface = pyvista.PolyData()
    if len(mesh.faces):
        surface = pyvista.PolyData.from_regular_faces(mesh.vertices, mesh.faces)
        surface.cell_data.update(dict(per_face))
    _save(surface, "names", names, path)


def write_field(result: Result, path: Path) -> list[str]:
    """The root step's density and clusters at the grid's nodes, in a box around the solids and most rows."""
    model = result.model
    grid, clusters = model.field_tree.grid, model.clusters
    first, last = _box(result)
    stride = 1
    while np.prod(np.ceil((last - first) / stride) + 1) > MOST_NODES:
        stride += 1 + stride // 8
    shape = (np.ceil((last - first) / stride) + 1).astype(int)
    origin, spacing = grid.origin + first * grid.cell, stride * grid.cell

    density, cluster = np.empty(shape.prod()), np.empty(shape.prod(), np.int32)
    for start in range(0, len(density), _NODES_AT_ONCE):
        nodes = np.arange(start, min(start + _NODES_AT_ONCE, len(density)))
        reading = model.field_tree.read_points(origin + spacing * np.transpose(np.unravel_index(nodes, shape, "F")))
        density[nodes] = reading.density
        cluster[nodes] = clusters.holding(reading)

    flat = 3 - grid.dimensions
    image = pyvista.ImageData(
        dimensions=[*shape, *[1] * flat], origin=[*origin, *[0] * flat], spacing=[*spacing, *[1] * flat]
    )
    image.point_data.update({"density": density, "cluster": cluster})
    image.set_active_scalars("density")
    _save(image, "axes", model.projection.axes, path)
    if stride == 1:
        return []
    return [f"{path.name} has one node in {stride} along each axis, to bound its size; small solids may slip through."]


def _box(result: Result) -> tuple[np.ndarray, np.ndarray]:
    """The first and last node. Stray rows do not widen it."""
    grid = result.model.field_tree.grid
    places = [mesh.vertices[:, : grid.dimensions] for mesh in result.model.clusters.solids.meshes]
    places.append(grid.origin[None])
    if result.used.any():
        places.append(np.quantile(result.points[result.used], [0.02, 0.98], axis=0, method="nearest"))
    nodes = (np.concatenate(places) - grid.origin) / grid.cell
    margin = _MARGIN * grid.bandwidth / grid.cell
    return np.floor(nodes.min(axis=0) - margin), np.ceil(nodes.max(axis=0) + margin)


def _save(data: pyvista.DataSet, title: str, texts: Sequence[str], path: Path) -> None:
    """pyvista refuses text that is not ASCII, and does not notice a full disk."""
    array = vtkStringArray()
    array.SetName(title)
    for text in texts:
        array.InsertNextValue(text)
    data.GetFieldData().AddArray(array)
    writer = vtkXMLDataSetWriter()
    writer.SetInputData(data)
    writer.SetFileName(str(path))
    if not writer.Write() or writer.GetErrorCode():
        raise OSError("VTK could not write it")
