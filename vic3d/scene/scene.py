"""A scene: layers in a renderer, and the camera that looks at them."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from vtkmodules.vtkCommonCore import vtkCommand
from vtkmodules.vtkRenderingCore import vtkActor, vtkProp, vtkRenderer

from vic3d.pipeline.stages import Memo
from vic3d.scene.box import Box
from vic3d.scene.field import SliceLayer, VolumeLayer
from vic3d.scene.layer import Bulky, Layer, Subject
from vic3d.scene.lens import Lens
from vic3d.scene.lettering import Patch, Text, axis_labels, clear_of, legend_marks, slid_up
from vic3d.scene.points import Points, PointsLayer
from vic3d.scene.solids import SolidsLayer
from vic3d.scene.themes import THEMES, fractions
from vic3d.scene.walls import WallsLayer, near_corner
from vic3d.workspace.frame import Frame, Look

LAYERS: dict[str, type[Layer]] = {
    "walls": WallsLayer,
    "slice": SliceLayer,
    "points": PointsLayer,
    "solids": SolidsLayer,
    "volume": VolumeLayer,
}
_VIEW_ANGLE = 20
_OBLIQUE = (0.47, -0.79, 0.39)
_CUBE = np.array(list(product((-1, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Drawing:
    """All that a scene shows, as plain arrays: made on the worker thread, and fit to send to another process."""

    look: Look
    box: Box
    layers: dict[str, Any]
    hurried: bool = False
    """Whether it is one of a moving series, and so not worth smoothing."""
    caption: str = ""

    @classmethod
    def of(
        cls, frame: Frame, look: Look, detail: float | None = None, memo: Memo | None = None, box: Box | None = None
    ) -> "Drawing":
        memo, result = memo or Memo(), frame.result
        box = box or memo.get("box", (result.rows, result.model.projection), lambda: Box.around(frame))
        subject = Subject(frame, look, box, detail, memo)
        return cls(
            look, subject.box, {name: layer.prepare(subject) for name, layer in LAYERS.items()}, detail is not None
        )

    @property
    def points(self) -> Points:
        return self.layers["points"]

    @property
    def load(self) -> float:
        """How much there is to draw: 1 with both points and triangles at their usual allowances."""
        return sum(layer.load_of(self.layers[name]) for name, layer in LAYERS.items()) / 2


@dataclass(frozen=True)
class Viewpoint:
    position: tuple[float, ...]
    focus: tuple[float, ...]
    up: tuple[float, ...]
    half_height: float
    """Of the view of a flat scene, which has no perspective."""

    def drawn_back(self, times: float) -> "Viewpoint":
        position = np.add(self.focus, times * np.subtract(self.position, self.focus))
        return Viewpoint(tuple(position), self.focus, self.up, times * self.half_height)


class Scene:
    """Only the thread that renders may use it. Sizes and positions on the screen are in the layout's pixels."""

    def __init__(self, renderer: vtkRenderer) -> None:
        self.renderer, self.camera = renderer, renderer.GetActiveCamera()
        self.drawing: Drawing | None = None
        self.labelled = True
        """False where the view is too small to give up room for the axes' labels."""
        self.point_scale = 1.0
        """Below 1 where it is so small that points of the usual size would hide the solids."""
        self.layers = {name: layer(renderer) for name, layer in LAYERS.items()}
        self._loaded: dict[str, Any] = {}
        self.camera.SetViewAngle(_VIEW_ANGLE)
        # Glass is faint enough to blend in any order, and VTK's order-independent pass doubles a frame's time.
        renderer.UseOITOff()
        renderer.GetCullers().RemoveAllItems()
        self._observer = renderer.AddObserver(vtkCommand.StartEvent, self._before_render)

    def close(self) -> None:
        self.renderer.RemoveObserver(self._observer)

    def show(self, drawing: Drawing, pixel: float = 1.0) -> None:
        self._show(drawing, pixel, bulky=True)

    def clear(self) -> None:
        self.drawing, self._loaded = None, {}
        for prop in self._props:
            prop.VisibilityOff()

    def passes(self, drawing: Drawing, pixel: float, detail: float, render: Callable[[bool], None]) -> Iterator[None]:
        """Render a drawing in parts of about that detail, a part for each step. `render` is told of the last.

        Each pass draws over the one before, the opaque things first. Afterwards the scene holds only the last parts,
        so call `show` before rendering it again.
        """
        self._show(drawing, pixel, bulky=False)
        bulky = {name: layer for name, layer in self.layers.items() if isinstance(layer, Bulky)}
        actors = [layer.actor for layer in bulky.values()]
        others = [prop for prop in self._props if prop not in actors]
        clear = [prop for prop in others if prop.IsA("vtkVolume") or prop.HasTranslucentPolygonalGeometry()]
        with self._only([prop for prop in others if prop not in clear], erase=True):
            render(False)
        for name, layer in bulky.items():
            self._loaded.pop(name, None)
            parts = math.ceil(layer.load_of(drawing.layers[name]) / (2 * detail))
            for part in range(parts):
                yield
                layer.load_part(drawing.layers[name], part, parts)
                layer.style(drawing.look, pixel * self.point_scale)
                with self._only([layer.actor]):
                    render(False)
        yield
        # VTK does not smooth a picture that it has nothing to add to.
        self.renderer.AddActor(blank := vtkActor())
        with self._only([*clear, blank]):
            render(True)
        self.renderer.RemoveActor(blank)

    @property
    def viewpoint(self) -> Viewpoint:
        camera = self.camera
        return Viewpoint(camera.GetPosition(), camera.GetFocalPoint(), camera.GetViewUp(), camera.GetParallelScale())

    @viewpoint.setter
    def viewpoint(self, viewpoint: Viewpoint) -> None:
        self.camera.SetPosition(viewpoint.position)
        self.camera.SetFocalPoint(viewpoint.focus)
        self.camera.SetViewUp(viewpoint.up)
        self.camera.SetParallelScale(viewpoint.half_height)

    def fit(self, size: tuple[int, int], towards: tuple[float, ...] | None = None, around: Any = None) -> None:
        """Look from a direction at the whole box, or at some points of the scene, leaving room for the labels."""
        if self.drawing is None:
            return
        box = self.drawing.box
        low, high = (-np.array(box.half), np.array(box.half)) if around is None else (around.min(0), around.max(0))
        flat, centre = box.dimensions < 3, (low + high) / 2
        back = np.array((0, 0, 1) if flat else towards or _OBLIQUE, float)
        back /= np.linalg.norm(back)
        up = np.array((0, 1, 0) if abs(back[2]) > 0.999 else (0, 0, 1), float)
        right = np.cross(up, back) / np.linalg.norm(np.cross(up, back))
        corners = _CUBE * np.maximum((high - low) / 2, 1e-4) @ np.column_stack([right, np.cross(back, right), back])
        margins = (10, 10) if not self.labelled else (260, 130) if flat else (150, 70)
        room = np.maximum(np.array(size) - margins, 50) / size[1]
        needed = (np.abs(corners[:, :2]) / room).max(axis=1)
        distance = (needed / np.tan(np.radians(_VIEW_ANGLE / 2)) + corners[:, 2]).max()
        self.viewpoint = Viewpoint(tuple(centre + distance * back), tuple(centre), tuple(up), needed.max())

    def project(self, points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Points of the scene as (n, 2) positions on the screen; far off it for those behind the camera."""
        return self.lens(size).project(points)

    def lens(self, size: tuple[int, int]) -> Lens:
        matrix = self.camera.GetCompositeProjectionTransformMatrix(size[0] / size[1], -1, 1).GetData()
        return Lens(np.array(matrix).reshape(4, 4), size)

    def lettering(self, size: tuple[int, int]) -> list[Text | Patch]:
        if self.drawing is None:
            return []
        drawing, marks = self.drawing, list[Text | Patch]()
        theme = THEMES[drawing.look.theme]
        if drawing.caption:
            marks.append(Text(size[0] / 2, 20, drawing.caption, theme.text, 16))
        if drawing.look.legend:
            marks += legend_marks(drawing.points.legend, theme)
        if drawing.look.axes and self.labelled:
            labels = axis_labels(drawing.box, near_corner(self.renderer), lambda at: self.project(at, size), theme)
            inside = [slid_up(one, size[1]) for one in labels if 0 < one.x < size[0] and 0 < one.y < size[1]]
            marks += clear_of(marks, inside)
        return marks

    @property
    def _props(self) -> list[vtkProp]:
        props: Any = self.renderer.GetViewProps()
        return list(props)

    def _show(self, drawing: Drawing, pixel: float, bulky: bool) -> None:
        self.drawing, pixel = drawing, pixel * self.point_scale
        self.renderer.SetBackground(fractions(THEMES[drawing.look.theme].background))
        self.camera.SetParallelProjection(drawing.box.dimensions < 3)
        for name, layer in self.layers.items():
            new = name not in self._loaded or self._loaded[name] is not drawing.layers[name]
            if new and (bulky or not isinstance(layer, Bulky)):
                layer.load(drawing.layers[name])
                self._loaded[name] = drawing.layers[name]
            layer.style(drawing.look, pixel)

    @contextmanager
    def _only(self, wanted: list[vtkProp], erase: bool = False) -> Iterator[None]:
        shown = [prop for prop in self._props if prop not in wanted and prop.GetVisibility()]
        for prop in shown:
            prop.VisibilityOff()
        self.renderer.SetErase(erase)
        try:
            yield
        finally:
            self.renderer.EraseOn()
            for prop in shown:
                prop.VisibilityOn()

    def _before_render(self, *_: object) -> None:
        for layer in self.layers.values() if self.drawing else ():
            layer.follow_camera()
        # The box is at most 2 wide; beyond a few boxes there are only outliers.
        reach = float(np.linalg.norm(self.camera.GetPosition())) + 6
        self.camera.SetClippingRange(0.02 * self.camera.GetDistance(), reach)
