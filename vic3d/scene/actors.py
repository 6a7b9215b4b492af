"""VTK actors with vic3d's shaders, filled from arrays."""

import re
from importlib.resources import files

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401 (it registers the classes that do the drawing)
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import VTK_TYPE_INT64, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkDataObject, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkRenderer

NOISY, DIMMED, PLAIN, MARKED = 0, 85, 170, 255
"""The roles that the shaders read from the fourth channel of a colour."""

_SECTION = re.compile(r"^//@ (vertex|fragment) (\S+)\n", re.MULTILINE)


def add_actor(renderer: vtkRenderer, shader: str | None = None) -> vtkActor:
    """An empty actor. A line `//@ stage hook` in a shader's file starts the code that replaces one of VTK's hooks."""
    mapper, actor = vtkPolyDataMapper(), vtkActor()
    mapper.SetInputData(vtkPolyData())
    mapper.ScalarVisibilityOff()
    mapper.SetUseProgramPointSize(shader == "points")  # type: ignore[attr-defined]
    mapper.SetVBOShiftScaleMethod(0)
    actor.SetMapper(mapper)
    actor.GetProperty().LightingOff()
    if shader:
        mapper.MapDataArrayToVertexAttribute("paint", "paint", vtkDataObject.FIELD_ASSOCIATION_POINTS, -1)
        _, *parts = _SECTION.split(files("vic3d.shaders").joinpath(f"{shader}.glsl").read_text(encoding="utf-8"))
        for stage, hook, code in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            replace = getattr(actor.GetShaderProperty(), f"Add{stage.title()}ShaderReplacement")
            replace(f"//VTK::{hook}", True, code, False)
    renderer.AddActor(actor)
    return actor


def set_uniforms(actor: vtkActor, stage: str, **values: float | list[float]) -> None:
    uniforms = getattr(actor.GetShaderProperty(), f"Get{stage.title()}CustomUniforms")()
    for name, value in values.items():
        (uniforms.SetUniform3f if isinstance(value, list) else uniforms.SetUniformf)(name, value)


def fill(actor: vtkActor, vertices: np.ndarray, cells: np.ndarray, **per_vertex: np.ndarray) -> None:
    """Replace an actor's geometry. `cells` has 1, 2 or 3 columns, for points, lines or triangles."""
    data, points, joined = vtkPolyData(), vtkPoints(), vtkCellArray()
    points.SetData(numpy_to_vtk(vertices, deep=True))
    data.SetPoints(points)
    joined.SetData(cells.shape[1], numpy_to_vtk(cells.ravel(), deep=True, array_type=VTK_TYPE_INT64))
    (data.SetVerts, data.SetLines, data.SetPolys)[cells.shape[1] - 1](joined)
    for name, values in per_vertex.items():
        array, held = numpy_to_vtk(values, deep=True), data.GetPointData()
        array.SetName(name)
        {"normals": held.SetNormals, "texture": held.SetTCoords}.get(name, held.AddArray)(array)
    actor.GetMapper().SetInputDataObject(data)
    actor.SetVisibility(len(cells) > 0)
