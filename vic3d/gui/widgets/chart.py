"""A base for the small charts that are painted by hand: they are controls, and are on the screen from the start."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from vic3d.gui import theme
from vic3d.gui.lettering import paint_marks
from vic3d.scene.lettering import Text
from vic3d.scene.themes import Theme


@dataclass(frozen=True)
class LogScale:
    """From values between `low` and `high` to pixels between `start` and `end`."""

    low: float
    high: float
    start: float
    end: float

    def pixel(self, value: float) -> float:
        share = math.log(min(max(value, self.low), self.high) / self.low) / math.log(self.high / self.low)
        return self.start + share * (self.end - self.start)

    def value(self, pixel: float) -> float:
        """To three digits, as it would be typed."""
        share = min(max((pixel - self.start) / (self.end - self.start), 0), 1)
        return float(f"{self.low * (self.high / self.low) ** share:.3g}")

    def ticks(self, room: float) -> dict[float, str]:
        """The pixels and labels of round values, at least `room` apart."""
        powers = np.arange(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        decade = abs(self.end - self.start) / math.log10(self.high / self.low)
        times = [1, 2, 5] if 0.3 * decade > room else [1, 3] if 0.47 * decade > room else [1]
        values = np.outer(10.0 ** powers[:: math.ceil(room / decade)], times).ravel().tolist()
        return {self.pixel(value): f"{value:g}" for value in values if self.low <= value <= self.high}


class Chart(QWidget):
    def __init__(self, framed: bool = False) -> None:
        super().__init__()
        self._framed = framed
        self.waiting = ""
        """What to say while there is nothing to draw."""
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def ready(self) -> bool:
        raise NotImplementedError

    def paint(self, painter: QPainter, colours: Theme) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.blend(colours.panel, colours.line, 0.6) if self._framed else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.background))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            if self.ready:
                self.paint(painter, colours)
            else:
                write(painter, self.width() / 2, self.height() / 2, self.waiting, colours.muted, 12)


def write(
    painter: QPainter,
    x: float,
    y: float,
    text: str,
    colour: str,
    size: int = 10,
    centred: bool = True,
    angle: float = 0,
) -> None:
    paint_marks(painter, [Text(x, y, text, colour, size, centred, angle)])
