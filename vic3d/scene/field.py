"""The field itself: a slice through it, and the whole of it as a glowing fog."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPiecewiseFunction
from vtkmodules.vtkRenderingCore import vtkColorTransferFunction, vtkRenderer, vtkTexture, vtkVolume

from vic3d.core.field_tree import FieldTree
from vic3d.scene.actors import add_actor, fill
from vic3d.scene.colouring import ramp
from vic3d.scene.layer import Layer, Subject

_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


@dataclass(frozen=True, eq=False)
class Sampled:
    values: np.ndarray
    """A row for each node of a lattice, the first axis running fastest."""
    shape: tuple[int, ...]
    corners: np.ndarray

    def image(self) -> vtkImageData:
        image = vtkImageData()
        image.SetDimensions(*self.shape)
        image.GetPointData().SetScalars(numpy_to_vtk(self.values, deep=True))
        return image


class SliceLayer(Layer):
    """The density on a plane across one axis. A field of fewer than three dimensions is shown whole."""

    def __init__(self, renderer: vtkRenderer) -> None:
        super().__init__(renderer)
        self._actor, self._texture = add_actor(renderer), vtkTexture()
        self._texture.InterpolateOn()
        self._texture.EdgeClampOn()
        self._texture.SetColorModeToDirectScalars()
        self._actor.SetTexture(self._texture)

    @staticmethod
    def prepare(subject: Subject) -> Sampled | None:
        look, side = subject.look, 512 if subject.detail is None else 160
        if look.slice_axis is None:
            return None
        across = look.slice_axis if subject.box.dimensions == 3 else 2
        made_from = subject.frame.clusters.solids, across, look.slice_at
        return subject.reuse("slice", made_from, lambda: _slice(subject, across, side))

    def load(self, prepared: Sampled | None) -> None:
        self._actor.SetVisibility(prepared is not None)
        if prepared:
            self._texture.SetInputData(prepared.image())
            fill(self._actor, prepared.corners, np.array([[0, 1, 2], [0, 2, 3]]), texture=_CORNERS)


class VolumeLayer(Layer):
    def __init__(self, renderer: vtkRenderer) -> None:
        super().__init__(renderer)
        self._volume: vtkVolume | None = None

    @staticmethod
    def prepare(subject: Subject) -> Sampled | None:
        if not subject.look.volume or subject.box.dimensions < 3:
            return None
        field_tree, side = subject.frame.result.model.field_tree, 96 if subject.detail is None else 32

        def sample() -> Sampled:
            density = field_tree.read_points(subject.box.lattice(*[np.linspace(0, 1, side)] * 3)).density
            return Sampled(_shares(density, field_tree), (side,) * 3, np.outer([-1, 1], subject.box.half))

        return subject.reuse("volume", field_tree, sample)

    @staticmethod
    def load_of(prepared: Sampled | None) -> float:
        return (prepared.shape[0] / 32) ** 3 if prepared else 0

    def load(self, prepared: Sampled | None) -> None:
        if self._volume:
            self._volume.SetVisibility(prepared is not None)
        if prepared:
            self._volume = self._volume or self._add_volume()
            image, (low, high) = prepared.image(), prepared.corners
            image.SetOrigin(*low)
            image.SetSpacing(*(high - low) / (prepared.shape[0] - 1))
            mapper: Any = self._volume.GetMapper()
            mapper.SetInputData(image)
            mapper.SetSampleDistance(2 / prepared.shape[0])
            mapper.SetImageSampleDistance(1 if prepared.shape[0] > 32 else 2)

    def _add_volume(self) -> vtkVolume:
        from vtkmodules.vtkRenderingVolumeOpenGL2 import vtkOpenGLGPUVolumeRayCastMapper

        volume, mapper = vtkVolume(), vtkOpenGLGPUVolumeRayCastMapper()
        colours, opacity, shares = vtkColorTransferFunction(), vtkPiecewiseFunction(), np.linspace(0, 1, 16)
        for share, colour in zip(shares, ramp(0.2 + 0.8 * shares, "inferno") / 255, strict=True):
            colours.AddRGBPoint(share, *colour[:3])
            opacity.AddPoint(share, 0.9 * share**2)
        mapper.AutoAdjustSampleDistancesOff()
        volume.SetMapper(mapper)
        volume.GetProperty().SetColor(colours)
        volume.GetProperty().SetScalarOpacity(opacity)
        volume.GetProperty().SetScalarOpacityUnitDistance(0.06)
        volume.GetProperty().SetInterpolationTypeToLinear()
        self.renderer.AddVolume(volume)
        return volume


def _shares(density: np.ndarray, field_tree: FieldTree) -> np.ndarray:
    """From 0 to 1 by the square root, on which sampling noise is the same size everywhere."""
    return np.sqrt(density / field_tree.tree.level.max(initial=field_tree.field.floor)).astype(np.float32)


def _slice(subject: Subject, across: int, side: int) -> Sampled:
    box, clusters, flat = subject.box, subject.frame.clusters, subject.box.dimensions < 3
    shares = [np.array([subject.look.slice_at]) if axis == across else np.linspace(0, 1, side) for axis in range(3)]
    reading = clusters.solids.field_tree.read_points(box.lattice(*shares))
    pixels = ramp(_shares(reading.density, clusters.solids.field_tree), "inferno")[:, :3].reshape(-1, side, 3)
    solids = clusters.cut.solids_of(reading.density, reading.basin).reshape(-1, side)
    pixels[(solids != np.roll(solids, 1, 0)) | (solids != np.roll(solids, 1, 1))] = 235
    depth = -0.9 if flat else 2 * subject.look.slice_at - 1
    corners = np.insert(2 * _CORNERS - 1, across, depth, axis=1) * np.array(box.half, np.float32)
    return Sampled(pixels.reshape(-1, 3), (side, len(pixels), 1), corners)
