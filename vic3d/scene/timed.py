"""One window of time as a drawing, in the box of all times, so that nothing moves but the clusters."""

from dataclasses import replace

from vic3d.pipeline.stages import Memo
from vic3d.pipeline.windows import Tracks
from vic3d.scene.box import Box
from vic3d.scene.scene import Drawing
from vic3d.workspace.frame import Frame, Look


def drawings_at(
    tracks: Tracks, number: int, look: Look, box: Box, chosen: list[int], detail: float
) -> tuple[Drawing, Drawing | None]:
    """In full, and with less `detail` if that is less. `chosen` are tracks; the look's own are of all times.

    The points have their rows' numbers in the whole table.
    """
    window, whole = tracks.frames[number], tracks.windows.result
    lit = tuple(cluster for cluster, track in enumerate(window.tracks) if track in chosen)
    # A legend of clusters would change its order from window to window.
    look = replace(look, chosen=lit, picked=Look().picked, legend=look.legend and look.colour_by is not None)
    if window.model is None:
        look = replace(look, points=False, solids=False, volume=False, legend=False, slice_axis=None, colour_by=None)
        return Drawing.of(Frame(whole, window.rows), look, box=box), None
    frame, memo = Frame.of(window.model.apply(whole.table.take(window.rows))), Memo()

    def drawn(detail: float | None) -> Drawing:
        drawing = Drawing.of(frame, look, detail, memo, box)
        points = replace(drawing.points, rows=window.rows[drawing.points.rows])
        return replace(drawing, layers=drawing.layers | {"points": points})

    return (drawing := drawn(None)), drawn(detail) if drawing.load > detail else None
