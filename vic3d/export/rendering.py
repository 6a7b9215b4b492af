"""A drawing as the bytes of a PNG or a GIF. This runs in a child process."""

import io
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer, vtkRenderWindow

from vic3d.scene.lettering import Patch, Text
from vic3d.scene.scene import Drawing, Scene, Viewpoint

_LAYOUT_HEIGHT = 720
"""A taller picture is the same layout with more pixels, so its text and points keep their proportions."""


def render(drawing: Drawing, size: tuple[int, int], viewpoint: Viewpoint | None, turns: int) -> bytes:
    """A PNG, or, given a number of turns, a GIF with that many frames."""
    pixel, finer = max(size[1] / _LAYOUT_HEIGHT, 1), 2 if max(size) <= 2400 else 1
    layout = round(size[0] / pixel), round(size[1] / pixel)
    window, renderer = vtkRenderWindow(), vtkRenderer()
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(size[0] * finer, size[1] * finer)
    window.AddRenderer(renderer)
    scene = Scene(renderer)
    scene.show(drawing, pixel * finer)
    scene.fit(layout)
    if viewpoint:
        scene.viewpoint = viewpoint
    elif turns:
        scene.camera.Dolly(0.92)
    pictures = []
    for _ in range(turns or 1):
        picture = _pixels(window)
        for mark in scene.lettering(layout):
            if isinstance(mark, Text):
                _write(picture, mark, pixel * finer)
            else:
                _patch(picture, mark, pixel * finer)
        pictures.append(picture.reduce(finer))
        scene.camera.Azimuth(360 / (turns or 1))
    file = io.BytesIO()
    if turns:
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=4800 // turns, loop=0)
    else:
        pictures[0].save(file, "PNG", dpi=(96 * pixel, 96 * pixel))
    return file.getvalue()


def _pixels(window: vtkRenderWindow) -> Image.Image:
    (width, height), pixels = window.GetSize(), vtkUnsignedCharArray()
    window.Render()
    window.GetPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
    return Image.fromarray(np.flipud(vtk_to_numpy(pixels).reshape(height, width, 3)))


def _patch(picture: Image.Image, patch: Patch, pixel: float) -> None:
    corners = pixel * np.array([patch.x, patch.y, patch.x + patch.width, patch.y + patch.height])
    ImageDraw.Draw(picture).rounded_rectangle(corners.round().tolist(), patch.radius * pixel, patch.colour)


def _write(picture: Image.Image, text: Text, pixel: float) -> None:
    font = _font(round(text.size * pixel))
    width = font.getlength(text.text)
    stencil = Image.new("L", (int(width) + 4, round(2 * font.size)))
    ImageDraw.Draw(stencil).text((stencil.width / 2, stencil.height / 2), text.text, 255, font, anchor="mm")
    stencil = stencil.rotate(-text.angle, Image.Resampling.BICUBIC, expand=True)
    x, y = text.x * pixel + (0 if text.centred else width / 2), text.y * pixel
    picture.paste(text.colour, (round(x - stencil.width / 2), round(y - stencil.height / 2)), stencil)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Matplotlib's, which is there on every system and has Greek and Cyrillic letters."""
    from matplotlib import get_data_path

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), size)
