"""The mouse among the rows of the main view: hovering, clicking, and the lasso."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from vic3d.gui import theme
from vic3d.gui.view3d import Tool, View3D
from vic3d.readers.names import counted
from vic3d.scene.lens import Lens
from vic3d.scene.lettering import shortened
from vic3d.scene.points import Points
from vic3d.workspace.frame import Frame, Look

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_HOVER_MS, _HOVER_REACH, _CLICK_REACH = 80, 7, 14
_MOST_CELLS, _MOST_LETTERS = 7, 26
_LINE, _PAD = 17, 8


class Pointer(Tool):
    def __init__(self, main: "Window") -> None:
        self._main, self._view, self._workspace = main, main.view, main.workspace
        self._worker = main.workspace.new_worker("pointer")
        self._at: QPointF | None = None
        self._outline: list[QPointF] = []
        self._then: Callable[[np.ndarray], None] | None = None
        self._naming: Callable[[int], str] | None = None
        self.armed = False
        """Whether the next drag is a lasso."""
        self.card: list[tuple[str, str]] = []
        """Of the row under the mouse: its number and cluster, and then some of its cells by their columns."""
        self._resting = QTimer(main, singleShot=True, interval=_HOVER_MS)
        self._resting.timeout.connect(self._look_up)
        main.view.tools.append(self)
        main.view.clicked.connect(self._click)
        main.presenter.drawn.connect(lambda: self.hover(None))

    def move_to(self, view: View3D, naming: Callable[[int], str] | None = None) -> None:
        """Work in a view that stands in for the main one, in which `naming` gives a row's cluster."""
        if view is not self._view:
            self.hover(None)
            self._view.tools.remove(self)
            self._view.unsetCursor()
            self._view, self._naming = view, naming
            view.tools.append(self)
            self.arm(self.armed)

    def arm(self, armed: bool, then: Callable[[np.ndarray], None] | None = None) -> None:
        """`then` is given the outline, as (n, 2) pixels, in place of picking the rows in it."""
        self.armed, self._outline, self._then = armed, [], then
        self._view.setCursor(Qt.CursorShape.CrossCursor) if armed else self._view.unsetCursor()
        self._view.overlay.update()

    def press(self, event: QMouseEvent) -> bool:
        self._outline = [event.position()] if self.armed and event.button() == Qt.MouseButton.LeftButton else []
        return bool(self._outline)

    def drag(self, event: QMouseEvent) -> None:
        if self._outline and (event.position() - self._outline[-1]).manhattanLength() > 5:
            self._outline.append(event.position())
            self._view.overlay.update()

    def release(self, event: QMouseEvent) -> None:
        outline = np.array([(corner.x(), corner.y()) for corner in self._outline])
        adding = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        then = self._then
        self.arm(False)
        if then and len(outline) >= 3:
            then(outline)
        elif len(outline) >= 3:
            earlier = self._workspace.look.picked if adding else Look().picked
            self._ask("lasso", partial(_lassoed, outline, earlier), self._lassoed)

    def hover(self, at: QPointF | None) -> None:
        self._at = None if self.armed else at
        self._resting.stop() if self._at is None else self._resting.start()
        if self.card:
            self.card = []
            self._view.overlay.update()

    def paint(self, painter: QPainter) -> None:
        colours = theme.current()
        if self._outline:
            fill = QColor(colours.accent)
            fill.setAlpha(35)
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(fill)
            painter.drawPolygon(QPolygonF(self._outline))
        elif self.card and self._at is not None:
            self._paint_card(painter, self._at)

    def _paint_card(self, painter: QPainter, at: QPointF) -> None:
        colours, metrics = theme.current(), painter.fontMetrics()
        width = max(metrics.horizontalAdvance(name + value) for name, value in self.card) + 16 + 2 * _PAD
        box = QRectF(at.x() + 14, at.y() + 14, width, _LINE * len(self.card) + _PAD)
        if box.right() > self._view.width():
            box.moveRight(max(at.x() - 14, width))
        box.moveBottom(min(box.bottom(), self._view.height() - 2))
        painter.setPen(QColor(colours.line))
        painter.setBrush(QColor(colours.control))
        painter.drawRoundedRect(box, 5, 5)
        for index, (name, value) in enumerate(self.card):
            line = QRectF(box.left() + _PAD, box.top() + _PAD / 2 + index * _LINE, width - 2 * _PAD, _LINE)
            painter.setPen(QColor(colours.muted if index else colours.accent))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
            painter.setPen(QColor(colours.text if index else colours.accent))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, value)

    def _ask(self, kind: str, work: Callable[[Frame, Points, Lens], object], done: Callable[..., None]) -> None:
        """Look through the rows on a worker, since they may be millions."""
        frame, drawing = self._main.presenter.frame, self._view.drawing
        if frame and frame.settled and drawing:
            self._worker.submit(
                kind,
                partial(work, frame, drawing.points, self._view.scene.lens(self._view.extent)),
                lambda found: done(found) if frame is self._workspace.frame else None,
                self._workspace.complain,
            )

    def _look_up(self) -> None:
        if (at := self._at) is not None:
            self._ask(
                "hover",
                partial(_card, (at.x(), at.y()), self._workspace.look, self._naming),
                partial(self._show_card, at),
            )

    def _show_card(self, at: QPointF, card: list[tuple[str, str]]) -> None:
        if at is self._at:
            self.card = card
            self._view.overlay.update()

    def _click(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            adding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            work = partial(_row_at, (event.position().x(), event.position().y()), _CLICK_REACH)
            self._ask("click", work, partial(self._clicked, adding))

    def _clicked(self, adding: bool, row: int | None) -> None:
        assert self._workspace.frame
        cluster = -1 if row is None else int(self._workspace.frame.result.step_labels[row])
        chosen = set(self._workspace.look.chosen if adding else ()) ^ ({cluster} - {-1})
        self._workspace.set_look(chosen=tuple(sorted(chosen)), picked=np.array([] if row is None else [row], np.int64))

    def _lassoed(self, rows: np.ndarray) -> None:
        self._workspace.set_look(picked=rows)
        listed = len(rows) and "Rows" in self._main.tabs["bottom"].buttons
        action = ("Show them", partial(self._main.panel, "Rows")) if listed else None
        self._main.say(f"{counted(len(rows), 'row')} picked.", action=action)


def _row_at(at: tuple[float, float], reach: float, frame: Frame, points: Points, lens: Lens) -> int | None:
    index = lens.nearest(points.positions, at, reach)
    return None if index is None else int(points.rows[index])


def _lassoed(outline: np.ndarray, earlier: np.ndarray, frame: Frame, points: Points, lens: Lens) -> np.ndarray:
    return np.union1d(earlier, points.rows[lens.within(points.positions, outline)])


def _card(
    at: tuple[float, float], look: Look, naming: Callable[[int], str] | None, frame: Frame, points: Points, lens: Lens
) -> list[tuple[str, str]]:
    """Text columns come early, since they are what names a row."""
    if (row := _row_at(at, _HOVER_REACH, frame, points, lens)) is None:
        return []
    table, label = frame.result.table, frame.result.step_labels[row]
    used = [one.column for one in frame.result.model.inputs]
    texts = [name for name in table.columns if table.kind(name) == "text"]
    names = [
        name for name in dict.fromkeys([look.colour_by, *texts[:2], *used, *table.columns]) if name in table.columns
    ]
    cells = [(name, table.cells[name][row].as_py()) for name in names[:_MOST_CELLS] if name]
    lines = [
        (name, "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)) for name, cell in cells
    ]
    title = "a sampled row" if table.sampled_from else f"row {row + 1:,}"
    lines.insert(0, (title, naming(row) if naming else frame.clusters[label].name if label >= 0 else "noise"))
    return [(shortened(name, _MOST_LETTERS), shortened(value, _MOST_LETTERS)) for name, value in lines]
