"""Pictures of a result, made without a display."""

from pathlib import Path
from typing import TYPE_CHECKING

from vic3d.comparison.child import Child, FitError
from vic3d.errors import UserError
from vic3d.pipeline import Result
from vic3d.storage.files import whole_file
from vic3d.workspace.frame import Frame, Look

if TYPE_CHECKING:
    from vic3d.scene.scene import Drawing, Viewpoint

_SIDES = range(64, 8193)


def save_picture(
    result: Result,
    path: Path,
    size: tuple[int, int] = (1600, 1200),
    look: Look | None = None,
    viewpoint: "Viewpoint | None" = None,
    child: Child | None = None,
) -> None:
    """A PNG of a step's points and solids, with axes and a legend. Whoever gives the `child` can cancel it."""
    _save(result, path, size, look, viewpoint, 0, child or Child())


def save_turntable(
    result: Result,
    path: Path,
    size: tuple[int, int] = (720, 540),
    look: Look | None = None,
    viewpoint: "Viewpoint | None" = None,
    frames: int = 48,
    child: Child | None = None,
) -> None:
    """A GIF of one full turn about the upright axis."""
    if result.model.projection.dimensions < 3:
        raise UserError("A turntable needs three axes. Save a picture instead.")
    _save(result, path, size, look, viewpoint, frames, child or Child())


def _save(
    result: Result,
    path: Path,
    size: tuple[int, int],
    look: Look | None,
    viewpoint: "Viewpoint | None",
    turns: int,
    child: Child,
) -> None:
    from vic3d.scene.scene import Drawing

    if any(side not in _SIDES for side in size):
        raise UserError(f"A picture's sides must be {_SIDES[0]} to {_SIDES[-1]} pixels, not {size[0]} × {size[1]}.")
    drawing = Drawing.of(Frame.of(result), look or Look(), detail=8 if turns else None)
    with whole_file(Path(path)) as draft, child:
        draft.write_bytes(rendered(child, drawing, size, viewpoint, turns))


def rendered(
    child: Child, drawing: "Drawing", size: tuple[int, int], viewpoint: "Viewpoint | None" = None, turns: int = 0
) -> bytes:
    """Where there is no OpenGL, VTK brings down the process that asks for it, so a child does."""
    from vic3d.export.rendering import render

    try:
        return child.call(render, drawing, size, viewpoint, turns)
    except FitError as error:
        raise UserError(
            "Cannot draw the picture: OpenGL did not start. On Debian or Ubuntu, install libegl1, libegl-mesa0 "
            "and libgl1-mesa-dri."
        ) from error
