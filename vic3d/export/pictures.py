"""Pictures of a result, made without a display."""

import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vic3d.comparison.child import Child, FitError
from vic3d.errors import UserError
from vic3d.pipeline import Result
from vic3d.storage.files import whole_file
from vic3d.workspace.frame import Frame, Look

if TYPE_CHECKING:
    from vic3d.scene.scene import Drawing, Viewpoint


def save_picture(result: Result, path: Path) -> None:
    """A PNG of a step's points and solids, with axes and a legend."""
    from vic3d.scene.scene import Drawing

    save_drawings(Child(), [Drawing.of(Frame.of(result), Look())], path, (1600, 1200))


def save_drawings(
    child: Child,
    drawings: "Sequence[Drawing]",
    path: Path,
    size: tuple[int, int],
    viewpoint: "Viewpoint | None" = None,
    across: int = 1,
    turns: int = 0,
) -> None:
    """A PNG of drawings, each of that size; or a GIF of the first in so many `turns`. The `child` can be cancelled."""
    if turns and drawings[0].box.dimensions < 3:
        raise UserError("A turntable needs three axes. Save a picture instead.")
    with whole_file(Path(path)) as draft, child:
        if turns or len(drawings) == 1:
            draft.write_bytes(rendered(child, drawings[0], size, viewpoint, turns))
        else:
            draft.write_bytes(tiled((rendered(child, drawing, size, viewpoint) for drawing in drawings), across))


def tiled(pictures: Iterable[bytes], across: int) -> bytes:
    """PNGs of one size as one, row by row."""
    from PIL import Image

    tiles = [Image.open(io.BytesIO(picture)) for picture in pictures]
    (width, height), file = tiles[0].size, io.BytesIO()
    whole = Image.new("RGB", (across * width, math.ceil(len(tiles) / across) * height), tiles[0].getpixel((0, 0)))
    for index, tile in enumerate(tiles):
        whole.paste(tile, (index % across * width, index // across * height))
    whole.save(file, "PNG")
    return file.getvalue()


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
