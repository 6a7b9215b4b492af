"""The tracks as bands across the windows, as thick as they have rows, that flow together and apart."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from vic3d import palette
from vic3d.gui import theme
from vic3d.pipeline.windows import Tracks

MOST_LANES = 12
_EDGE = 7
"""Half a slider's handle, so that the windows line up with the slider above."""
_TITLES = 16


class TrackChart(QWidget):
    pointed = Signal(int)
    """The user has clicked or dragged to a window."""

    def __init__(self) -> None:
        super().__init__()
        self._tracks: Tracks | None = None
        self._weights: dict[int, dict[int, float]] = {}
        self._ends, self._window = ("", ""), 0
        self.setFixedHeight(110)

    def set_tracks(self, tracks: Tracks | None, ends: tuple[str, str] = ("", "")) -> None:
        """The largest tracks get a lane each, beside the one that they first merge with or split from."""
        weights: dict[int, dict[int, float]] = defaultdict(dict)
        for window, sightings in enumerate(tracks.sightings if tracks else ()):
            for track, sighting in zip(tracks.frames[window].tracks if tracks else (), sightings, strict=True):
                weights[track][window] = sighting.weight
        largest = sorted(weights, key=lambda track: -sum(weights[track].values()))[:MOST_LANES]
        kin = {
            event.track: event.other for event in reversed(tracks.events if tracks else []) if event.other is not None
        }
        lanes: list[int] = []
        for track in sorted(largest):
            lanes.insert(lanes.index(kin[track]) + 1 if kin.get(track) in lanes else len(lanes), track)
        self._tracks, self._weights, self._ends = tracks, {track: weights[track] for track in lanes}, ends
        self.update()

    def set_window(self, window: int) -> None:
        self._window = window
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._tracks:
            share = (event.position().x() - _EDGE) / (self.width() - 2 * _EDGE)
            self.pointed.emit(round(min(max(share, 0), 1) * (len(self._tracks.frames) - 1)))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = theme.current(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -_TITLES - 0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.grid))
            painter.setBrush(QColor(colours.background))
            painter.drawRoundedRect(area, 5, 5)
            painter.setPen(QColor(colours.muted))
            for text, side in zip(self._ends, (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), strict=True):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, text)
            if self._tracks and self._weights:
                self._paint_tracks(painter, self._tracks, area.adjusted(0, 4, 0, -4))
                painter.setPen(QPen(QColor(colours.text), 1.5))
                painter.drawLine(QPointF(x := self._x(self._window), area.top()), QPointF(x, area.bottom()))

    def _x(self, window: float) -> float:
        assert self._tracks
        return _EDGE + (self.width() - 2 * _EDGE) * window / max(len(self._tracks.frames) - 1, 1)

    def _paint_tracks(self, painter: QPainter, tracks: Tracks, area: QRectF) -> None:
        pitch = area.height() / len(self._weights)
        middles = {track: area.top() + pitch * (lane + 0.5) for lane, track in enumerate(self._weights)}
        heaviest = max(max(weights.values()) for weights in self._weights.values())
        for event in tracks.events:
            if event.other is not None and event.track in middles and event.other in middles:
                ends = [middles[event.track], middles[event.other]][:: 1 if event.kind == "merge" else -1]
                left, right = self._x(event.window - 1), self._x(event.window)
                path = QPainterPath(QPointF(left, ends[0]))
                path.cubicTo((left + right) / 2, ends[0], (left + right) / 2, ends[1], right, ends[1])
                painter.strokePath(path, QPen(QColor(palette.colour(event.track)), min(3, pitch / 3)))
        for track, weights in self._weights.items():
            colour, windows = QColor(palette.colour(track)), np.array(list(weights))
            painter.setPen(QPen(colour, 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
            painter.setBrush(colour)
            for run in np.split(windows, np.flatnonzero(np.diff(windows) > 1) + 1):
                edge = [(self._x(at), (min(pitch, 30) - 5) / 2 * weights[at] / heaviest) for at in run.tolist()]
                outline = [*((x, -half) for x, half in edge), *reversed(edge)]
                painter.drawPolygon(QPolygonF([QPointF(x, middles[track] + y) for x, y in outline]))
