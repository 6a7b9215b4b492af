"""Moving the camera. The third axis stays upright, as on a turntable."""

import numpy as np
from vtkmodules.vtkRenderingCore import vtkCamera

_STEEPEST = np.radians(89.5)
_DISTANCES = 0.02, 60


def screen_axes(camera: vtkCamera) -> np.ndarray:
    """Rows for right, up and towards the viewer, in the scene."""
    return np.array(camera.GetViewTransformMatrix().GetData()).reshape(4, 4)[:3, :3]


def orbit(camera: vtkCamera, right: float, down: float) -> None:
    """Turn the scene by so many degrees, the way that the mouse goes."""
    across, _, back = screen_axes(camera)
    azimuth = np.arctan2(across[1], across[0]) - np.pi / 2 - np.radians(right)
    height = np.clip(np.arcsin(np.clip(back[2], -1, 1)) + np.radians(down), -_STEEPEST, _STEEPEST)
    back = np.array([np.cos(azimuth) * np.cos(height), np.sin(azimuth) * np.cos(height), np.sin(height)])
    camera.SetViewUp(0, 0, 1)
    camera.SetPosition(*(camera.GetFocalPoint() + camera.GetDistance() * back))


def slide(camera: vtkCamera, right: float, down: float) -> None:
    """Move the scene by shares of the view's height."""
    half = camera.GetDistance() * np.tan(np.radians(camera.GetViewAngle() / 2))
    half = camera.GetParallelScale() if camera.GetParallelProjection() else half
    shift = 2 * half * np.array([-right, down, 0]) @ screen_axes(camera)
    focus = camera.GetFocalPoint() + shift
    camera.SetPosition(*(camera.GetPosition() + shift))
    camera.SetFocalPoint(*focus)


def zoom(camera: vtkCamera, times: float) -> None:
    if camera.GetParallelProjection():
        camera.SetParallelScale(float(np.clip(camera.GetParallelScale() / times, 1e-3, 20)))
    else:
        camera.Dolly(camera.GetDistance() / float(np.clip(camera.GetDistance() / times, *_DISTANCES)))
