"""The rows of a frame in two columns, painted as a picture, so that a million cost no more to show than a few."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.threads import compiled
from vic3d.palette import rgb
from vic3d.pipeline.inputs import NO_DATA
from vic3d.scene.box import fenced
from vic3d.scene.colouring import Colouring, input_for
from vic3d.scene.points import point_size
from vic3d.scene.themes import THEMES
from vic3d.workspace.frame import Frame, Look

Span = tuple[float, float]

_MOST_RINGED = 200
"""Rings round more picked rows than this would be a blot, so the other rows fade instead."""


@dataclass(frozen=True, eq=False)
class Scatter:
    titles: tuple[str, ...]
    rows: np.ndarray
    """The table's rows that are shown, shuffled."""
    values: np.ndarray
    """(2, rows), after the columns' transforms."""
    paint: np.ndarray
    """(rows, 4): each row's colour and opacity."""

    @classmethod
    def of(cls, frame: Frame, look: Look, columns: tuple[str, str]) -> "Scatter":
        """With the rows and colours that the 3-D view has."""
        result, inputs = frame.result, [input_for(frame, column) for column in columns]
        shown = np.array([not cluster.hidden for cluster in frame.clusters.items] + [look.noise])
        values = np.array([one.apply(one.read(result.table)) for one in inputs])
        usable = (np.abs(values) < NO_DATA).all(axis=0)
        rows = frame.order[(usable & shown[result.step_labels.clip(-1)])[frame.order]]
        colouring, paint = Colouring.of(frame, look.colour_by, rows), np.empty((len(rows), 4), np.uint8)
        paint[:, :3] = colouring.colours[colouring.codes]
        paint[:, 3] = np.where(colouring.codes < 0, 110, 220)
        if look.chosen:
            paint[~np.isin(result.step_labels[rows], look.chosen)] = (
                *colouring.colours[-1],
                60 if len(rows) < 20_000 else 16,
            )
        return cls(tuple(one.title for one in inputs), rows, values[:, rows], paint)

    @property
    def spans(self) -> list[Span]:
        """Of all rows but far outliers."""
        few = self.values[:, :20_000] if len(self.rows) else np.zeros((2, 1))
        low, high = fenced(few.T)
        margin = np.where(high > low, 0.04 * (high - low), 0.5)
        return list(zip((low - margin).tolist(), (high + margin).tolist(), strict=True))

    def rows_within(self, across: Span, up: Span) -> np.ndarray:
        x, y = self.values
        return np.sort(self.rows[(min(across) <= x) & (x <= max(across)) & (min(up) <= y) & (y <= max(up))])

    def row_near(self, place: tuple[float, float], reach: tuple[float, float]) -> int | None:
        """The nearest row within an ellipse."""
        near = np.flatnonzero(np.abs(self.values[0] - place[0]) <= reach[0])
        distances = np.hypot(*((self.values[:, near].T - place) / reach).T)
        return int(self.rows[near[distances.argmin()]]) if len(near) and distances.min() <= 1 else None

    def picture(self, look: Look, spans: list[Span], size: tuple[int, int], pixel: float = 1.0) -> np.ndarray:
        """(height, width, 3) bytes, the lowest line first. `pixel` is how many of them make one of the layout's."""
        theme = THEMES[look.theme]
        canvas = np.full((size[1], size[0], 3), rgb(theme.background), np.float32)
        low, high = np.array(spans).T[:, :, None]
        at = (self.values - low) * (np.array(size)[:, None] / (high - low))
        radius = 0.42 * point_size(len(self.rows)) * look.point_size * pixel
        faint = self.paint[:, 3] < 128
        _dab(canvas, at, self.paint, faint, max(0.8 * radius, 0.6))
        _dab(canvas, at, self.paint, ~faint, max(radius, 0.6))
        picked = np.isin(self.rows, look.picked, kind="table")
        if len(look.picked) > _MOST_RINGED:
            canvas += 0.75 * (np.array(rgb(theme.background), np.float32) - canvas)
            _dab(canvas, at, self.paint, picked & faint, max(radius, 0.6))
            _dab(canvas, at, self.paint, picked & ~faint, max(radius, 0.6))
        elif len(look.picked):
            radius, ring = max(radius, 2.2 * pixel), np.full_like(self.paint, (*rgb(theme.text), 255))
            _dab(canvas, at, ring, picked, radius + 1.2 * pixel)
            _dab(canvas, at, self.paint | np.array([0, 0, 0, 255], np.uint8), picked, radius)
        return canvas.round().astype(np.uint8)


@compiled
def _dab(canvas: np.ndarray, at: np.ndarray, paint: np.ndarray, wanted: np.ndarray, radius: float) -> None:
    """Discs with a soft edge, each over those before."""
    height, width = canvas.shape[:2]
    for row in range(len(wanted)):
        x, y = at[0, row], at[1, row]
        if not (wanted[row] and -radius < x < width + radius and -radius < y < height + radius):
            continue
        for line in range(max(int(y - radius), 0), min(int(y + radius) + 1, height)):
            for cell in range(max(int(x - radius), 0), min(int(x + radius) + 1, width)):
                cover = min(radius + 0.5 - np.sqrt((cell + 0.5 - x) ** 2 + (line + 0.5 - y) ** 2), 1.0)
                if cover > 0:
                    for channel in range(3):
                        change = paint[row, channel] - canvas[line, cell, channel]
                        canvas[line, cell, channel] += change * cover * paint[row, 3] / 255
