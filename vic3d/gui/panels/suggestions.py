"""Ranked projections as thumbnails to click."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from vic3d import palette
from vic3d.gui import theme
from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import Line, column, row, tip
from vic3d.readers.names import counted
from vic3d.scene.box import Box
from vic3d.scene.points import point_size
from vic3d.workspace.suggestions import Suggestion, suggest

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_POINTS, _LINE, _PAD = 1500, 15, 7
_OBLIQUE = np.array([[0.86, 0.51, 0], [-0.2, 0.34, 0.92]])
"""Right and up, much as the main view first looks."""


class Thumbnail(QAbstractButton):
    def __init__(self, suggestion: Suggestion) -> None:
        super().__init__(checkable=True)
        self.suggestion, frame = suggestion, suggestion.frame
        rows, box, count = frame.order[:_POINTS], Box.around(frame), len(frame.clusters)
        places = box.rows_in_scene(frame, rows) @ (_OBLIQUE if box.dimensions == 3 else np.eye(3)[:2]).T
        low, high = np.quantile(places, [0.002, 0.998], axis=0)
        self._places = np.clip((places - (low + high) / 2) / ((high - low).max() or 1), -0.5, 0.5) * [1, -1]
        self._labels = frame.result.step_labels[rows]
        self._lines = [counted(count, "cluster"), *box.axes]
        self.setText(", ".join(box.axes))
        self.setToolTip(tip("\n".join(box.axes)))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMaximumWidth(220)

    def sizeHint(self) -> QSize:
        return QSize(60, 130)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, text_top = theme.current(), self.height() - 4 * _LINE - _PAD
        lit = self.isChecked() or self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent if lit else colours.line), 2 if self.isChecked() else 1))
            painter.setBrush(QColor(colours.background))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            places = self._places * (min(self.width(), text_top) - 2 * _PAD) + [self.width() / 2, text_top / 2 + 2]
            for label in np.unique(self._labels).tolist():
                size = 0.4 * point_size(len(places)) * (0.6 if label < 0 else 1)
                painter.setPen(QPen(QColor(palette.colour(label)), size, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(QPolygonF([QPointF(*at) for at in places[self._labels == label].tolist()]))
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            for index, line in enumerate(self._lines):
                painter.setPen(QColor(colours.muted if index else colours.text))
                text = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width() - 2 * _PAD)
                painter.drawText(QPointF(_PAD, text_top + (index + 1) * _LINE - 2), text)


class SuggestionsPanel(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker = self.workspace.new_worker("suggestions")
        self._searched: tuple = ()
        self.thumbnails: list[Thumbnail] = []
        self._row, self.hint = row(), Line("muted")
        layout = column(self._row, self.hint, spacing=4, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        frame = self.workspace.frame
        if frame is None:
            self._searched = ()
            self._show((), [])
        elif frame.settled:
            step, axes = frame.result.model.step, frame.result.model.projection.axes
            searched = frame.result.table, self.workspace.path, step.selection, step.projection.exclude
            if searched != self._searched:
                self._searched = searched
                self._show(searched, [])
                self.hint.setText("Searching for the axes in which clusters show best…")
                self.main.status.working("Searching for axes")
                work = partial(suggest, frame, self._worker.check)
                self._worker.submit("search", work, partial(self._show, searched), self.workspace.complain)
            for thumbnail in self.thumbnails:
                thumbnail.setChecked(thumbnail.suggestion.frame.result.model.projection.axes == axes)

    def _show(self, searched: tuple, suggestions: list[Suggestion]) -> None:
        if searched != self._searched:
            return
        for thumbnail in self.thumbnails:
            thumbnail.hide()
            thumbnail.deleteLater()
        self.thumbnails = [Thumbnail(suggestion) for suggestion in suggestions]
        for thumbnail in self.thumbnails:
            thumbnail.clicked.connect(partial(self._take, thumbnail))
            self._row.addWidget(thumbnail, 1)
        self.hint.setText(
            "The clearest first, each tried on a sample of the rows. Click one to use it." * bool(suggestions)
        )

    def _take(self, thumbnail: Thumbnail, _: bool = False) -> None:
        for other in self.thumbnails:
            other.setChecked(other is thumbnail)
        self.workspace.commit(thumbnail.suggestion.applied(self.workspace.step), "the axes")
