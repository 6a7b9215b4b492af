"""One window of time as a drawing, in the box of all times, so that nothing moves but the clusters."""

from dataclasses import replace

from vic3d.pipeline.windows import Tracks
from vic3d.scene.box import Box
from vic3d.scene.scene import Drawing
from vic3d.workspace.frame import Frame, Look


def drawing_at(tracks: Tracks, number: int, look: Look, box: Box, chosen: list[int], moving: bool) -> Drawing:
    """`chosen` are tracks. The look's own clusters and rows are those of all times, and so are left out."""
    window, whole = tracks.frames[number], tracks.windows.result
    look = replace(
        look, chosen=tuple(n for n, track in enumerate(window.tracks) if track in chosen), picked=Look().picked
    )
    if window.model is None:
        look = replace(look, points=False, solids=False, volume=False, legend=False, slice_axis=None, colour_by=None)
        return Drawing.of(Frame(whole, window.rows), look, box=box)
    frame = Frame.of(window.model.apply(whole.table.take(window.rows)))
    return Drawing.of(frame, look, 1 if moving else None, box=box)
