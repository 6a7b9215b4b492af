"""The page on which queries are built, over the main view."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFontDatabase, QKeyEvent

from vic3d.errors import UserError
from vic3d.export.solids import measures_of
from vic3d.export.wording import percent
from vic3d.gui.panel import MARGIN, Page
from vic3d.gui.solids.builder import Builder
from vic3d.gui.solids.forms import TextEdit
from vic3d.gui.solids.query_list import QueryList
from vic3d.gui.solids.tools import HandlesTool
from vic3d.gui.widgets.basic import column, holding, label, row
from vic3d.pipeline.expressions import QueryError
from vic3d.pipeline.queries import notes_on
from vic3d.scene.answers import Answer, Answerer
from vic3d.scene.box import Box
from vic3d.scene.placing import Placer
from vic3d.scene.solids import Glass, SolidsLayer
from vic3d.workspace.frame import Look
from vic3d.workspace.querying import Querying
from vic3d.workspace.terms import solid_of

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_SYNTAX = (
    "cluster(number, name or point), box(low, high), sphere(centre, radius), ellipsoid(centre, radii), "
    "cylinder(start, end, radius), cone(tip, base, radius), half_space(point, normal), grow(solid, distance).\n"
    "Join them by | (or), & (and), - (without) and ~ (not)."
)


class QueriesPage(Page):
    side_title = "Query"

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.querying, self._worker = Querying(self.workspace, self._changed), self.workspace.new_worker("queries")
        self.answer: Answer | None = None
        self._answerer: Answerer | None = None
        self._entered, self._asked = False, object()
        self._layer, self.handles = SolidsLayer(main.view.scene.renderer), HandlesTool(main.view, self.querying)
        self.side = self.builder = Builder(main, self.querying, self._start_lasso)
        self.right = self.list = QueryList(main, self.querying, self.builder.attempt)
        self.expression = TextEdit("Or type a query, such as cluster(0) - sphere((0, 0, 0), 1.5)", _SYNTAX)
        self.expression.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.expression.entered.connect(self._typed)
        self.expression.textEdited.connect(lambda: self._point_at(self.querying.problem, select=False))
        self.count, self.mistake = label(role="title"), label(role="warning", wrap=True)
        self.count.setMinimumWidth(1)
        self.strip = holding(column(row(self.count), self.expression, self.mistake, margin=MARGIN))
        self.workspace.listen("recipe", self._catch_up)
        self.workspace.listen("frame", self._catch_up)
        main.presenter.drawn.connect(self._draw)

    @property
    def glass(self) -> Glass | None:
        return self.answer.glass if self.answer else None

    def enter(self) -> None:
        self._entered = True
        self.main.view.tools.insert(0, self.handles)
        self.main.view.installEventFilter(self)
        self._catch_up()

    def leave(self) -> None:
        self.handles.cancel()
        self.handles.hover(None)
        self._entered, self._asked = False, object()
        self.main.pointer.arm(False)
        self.main.view.removeEventFilter(self)
        self.main.view.tools.remove(self.handles)
        self._show(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Escape ends a drag, before the window's own shortcut can have it."""
        if not (self.querying.dragging and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.handles.cancel()
        return True

    def _catch_up(self) -> None:
        frame = self.workspace.frame
        # With no frame, another table has been opened, and the last one is let go of even on another page.
        if frame is None or (self._entered and frame.settled):
            self.querying.refresh()

    def _changed(self) -> None:
        querying, solid = self.querying, solid_of(self.querying.terms)
        self.builder.refresh()
        self.list.refresh()
        self.expression.setEnabled(querying.selector is not None)
        self.expression.set_value(
            repr(solid) if querying.dragging else querying.query.expression if querying.query else ""
        )
        if not self.expression.isModified():
            self._point_at(querying.problem, select=False)
        self.main.view.overlay.update()
        self._ask()

    def _ask(self) -> None:
        querying, outcome, query = self.querying, self.workspace.outcome, self.querying.query
        if not (outcome and querying.selector):
            self._answerer, self._asked = None, object()
            self._show(None)
            return
        if self._answerer is None or self._answerer.selector is not querying.selector:
            scale = (
                outcome.frame.result.model.rows / len(outcome.frame.order) if outcome.result.table.sampled_from else 1
            )
            self._answerer = Answerer(querying.selector, Box.around(outcome.frame), scale)
        solid, others = solid_of(querying.terms), [one for one in querying.queries if one is not query]
        asked = self._answerer, repr(solid), query, querying.part, others, querying.dragging
        if asked != self._asked:
            self._asked, interval = asked, query.interval if query else None
            work = partial(self._answerer.answer, solid, interval, querying.shape, others, querying.dragging)
            self._worker.submit("answer", work, partial(self._answered, asked), self._failed)

    def _answered(self, asked: object, answer: Answer) -> None:
        """A drag shows every answer as it comes, though a newer one is on its way."""
        if not self._entered or not (asked is self._asked or self.querying.dragging):
            return
        self._show(answer)
        solid = solid_of(self.querying.terms)
        if solid and solid.space and not self.querying.dragging:
            self.list.notes.setText(
                " ".join(note for note in notes_on(solid, True) if not note.startswith("Positions"))
            )
            self.workspace.study(
                "query's measures", partial(measures_of, solid), partial(self._measured, asked, solid.space.axes)
            )

    def _measured(self, asked: object, axes: tuple[str, ...], measures: dict) -> None:
        if asked is self._asked:
            self.list.measures.fill(measures, axes)
            self.list.measures.setEnabled(True)

    def _failed(self, error: Exception) -> None:
        self._show(None)
        self._point_at(error, select=False) if isinstance(error, UserError) else self.workspace.complain(error)

    def _show(self, answer: Answer | None) -> None:
        before, self.answer, query = self.answer, answer, self.querying.query
        count, solid = answer.count if answer else None, solid_of(self.querying.terms)
        self.list.counts = (answer.counts if answer else {}) | ({query.name: count} if query else {})
        self.list.refresh()
        self.list.measures.setEnabled(False)
        if count is None or not (solid and solid.space):
            self.list.measures.fill({}, ())
            self.list.notes.clear()
        self.count.setText("No rows selected")
        if answer and count is not None and self.querying.selector:
            total = self.querying.selector.result.model.rows
            self.count.setText(f"{'About ' * answer.rough}{count:,} of {total:,} rows ({percent(count, total)})")
        if answer and answer.rows is not None:
            self.workspace.set_look(picked=answer.rows)
        elif before and before.count is not None and len(self.workspace.look.picked):
            self.workspace.set_look(picked=Look().picked)
        self._draw()

    def _draw(self) -> None:
        """Only in the box that it was made for, which a drag of the axes leaves."""
        view, answer = self.main.view, self.answer
        if self._entered or answer is None:
            fits = answer and view.scene.drawing and view.scene.drawing.box == answer.box
            self._layer.load(answer.glass if answer and fits else None)
            self._layer.style(Look(theme=self.workspace.look.theme, opacity=0.08), 1)
            view.redraw(moving=self.querying.dragging)

    def _typed(self, text: str) -> None:
        try:
            if text.strip():
                self.querying.write(text)
            self.querying.refresh()
        except UserError as error:
            self.expression.setModified(True)
            self._point_at(error, select=True)

    def _point_at(self, error: Exception | None, select: bool) -> None:
        self.mistake.setVisible(error is not None)
        self.mistake.setText(
            error.reason[:1].upper() + error.reason[1:] if isinstance(error, QueryError) else str(error or "")
        )
        if select and isinstance(error, QueryError):
            text = self.expression.text()
            indent = len(text) - len(text.lstrip())
            # Qt counts in UTF-16.
            start, stop = (
                len(text[: indent + at].encode("utf-16-le", "replace")) // 2 for at in (error.start, error.stop)
            )
            self.expression.setSelection(start, stop - start)

    def _start_lasso(self) -> None:
        self.main.pointer.arm(True, self._outlined)
        self.main.say("Draw round the rows in the view. Escape cancels.")

    def _outlined(self, pixels: np.ndarray) -> None:
        view = self.main.view
        self.main.banner.hide()
        if drawing := view.scene.drawing:
            lens, eye = view.scene.lens(view.extent), np.array(view.scene.camera.GetPosition())
            self.builder.attempt(lambda: self.querying.add(Placer(drawing.box).lasso(pixels, lens, eye)))
