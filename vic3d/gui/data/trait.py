"""One column of a profile: its values in some rows, over those in all others."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from vic3d.analysis.profile import Contrast, Share
from vic3d.export.wording import figure, percent
from vic3d.gui.theme import blend, current
from vic3d.gui.widgets.basic import tip
from vic3d.pipeline.inputs import Input

_FIGURES = 62
"""The width of the medians at the right."""


class TraitBar(QAbstractButton):
    """For numbers, a line from the 10th to the 90th percentile, a box over the middle half, and a gap at the median."""

    def __init__(self) -> None:
        super().__init__()
        self.column, self._remark, self._colour = "", "", ""
        self._places, self._figures = np.zeros((2, 5)), ("", "")
        self.setFixedHeight(44)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_trait(self, trait: Contrast | Share, colour: str, scale: Input) -> None:
        self.column, self._colour = trait.column, colour
        if isinstance(trait, Contrast):
            raw = np.array([trait.inside, trait.outside])
            ends = scale.apply(raw.copy())
            ends = ends if np.isfinite(ends).all() else raw
            self._places, self._remark = (ends - ends.min()) / (np.ptp(ends) or 1), trait.direction
            self._figures = figure(trait.inside[2]), figure(trait.outside[2])
            inside, outside = (
                f"median {figure(side[2])}, middle half {figure(side[1])} to {figure(side[3])}" for side in raw
            )
        else:
            self._places = np.array([[0, 0, np.nan, share, share] for share in (trait.inside, trait.outside)])
            self._remark, self._figures = trait.category, (percent(trait.inside), percent(trait.outside))
            inside, outside = (f"{share} are {trait.category}" for share in self._figures)
        self.setAccessibleName(f"{trait.column}: {self._remark}")
        self.setToolTip(tip(f"{trait.column}\nHere: {inside}\nOthers: {outside}\nClick to colour the points by it."))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics, width = current(), self.fontMetrics(), self.width()
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        remark = metrics.elidedText(" ".join(self._remark.split()), Qt.TextElideMode.ElideRight, width // 2)
        name = metrics.elidedText(
            self.column, Qt.TextElideMode.ElideMiddle, width - metrics.horizontalAdvance(remark) - 10
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.accent if self.hasFocus() or self.underMouse() else theme.text))
            painter.drawText(QRect(0, 0, width, 18), Qt.AlignmentFlag.AlignVCenter, name)
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRect(0, 0, width, 18), right, remark)
            small = painter.font()
            small.setPixelSize(10)
            painter.setFont(small)
            colours = QColor(self._colour), blend(theme.line, theme.muted, 0.3)
            for y, places, colour, text in zip((25, 37), self._places, colours, self._figures, strict=True):
                lowest, low, middle, high, highest = (1 + places * (width - _FIGURES - 4)).tolist()
                painter.fillRect(QRectF(lowest, y - 1, highest - lowest, 2), colour)
                painter.fillRect(QRectF(low - 1, y - 4, high - low + 2, 8), colour)
                if high - low > 6 and low < middle < high:
                    painter.fillRect(QRectF(middle - 0.75, y - 4, 1.5, 8), QColor(theme.panel))
                painter.drawText(QRect(0, y - 6, width, 12), right, text)
