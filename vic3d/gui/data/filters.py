"""A step's filter, as a list of conditions and as typed text."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from vic3d.gui.dialogs import present
from vic3d.gui.widgets.basic import Line, column, empty, heading, holding, label, row, tip, tool_button
from vic3d.workspace.columns import with_where
from vic3d.workspace.filters import clauses_of, condition_of, joined

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_MOST_LISTED = 6


class FilterList(QWidget):
    def __init__(self, main: "Window") -> None:
        super().__init__()
        self._main, self._clauses = main, list[str]()
        self._lines, self.count = column(spacing=0), label(role="muted", wrap=True)
        self.typed = QLineEdit(placeholderText="or type one: age > 18 and sex == F")
        self.typed.setToolTip(tip("Comparisons, between, in (…) and is missing, joined by and, or and not"))
        self.typed.returnPressed.connect(lambda: self._commit(self.typed.text()))
        add = tool_button("", "Keep only the rows in a range, or of some categories", self._edit, "Add…")
        self.setLayout(column(heading("Filter", add), self._lines, self.typed, self.count))

    def refresh(self) -> None:
        workspace = self._main.workspace
        where, outcome = workspace.step.selection.where or "", workspace.outcome
        clauses = clauses_of(where)
        if clauses != self._clauses:
            self._clauses = clauses
            self._list_clauses()
        # A filter that was refused stays, to be corrected.
        met = outcome and (outcome.frame.result.model.step.selection.where or "") == self.typed.text().strip()
        if met or not self.typed.isModified():
            self.typed.setText(where)
            self.typed.setCursorPosition(0)
        if outcome and workspace.table is not None:
            used, rows = outcome.frame.result.model.rows, workspace.table.all_rows
            self.count.setText("All rows are used." if used == rows else f"{used:,} of {rows:,} rows are used.")
        else:
            self.count.clear()

    def _list_clauses(self) -> None:
        empty(self._lines)
        for index, clause in enumerate(self._clauses[:_MOST_LISTED]):
            text = Line()
            text.setText(clause)
            text.setToolTip(tip(clause))
            edit = tool_button("rename", "Change this condition", partial(self._edit, index))
            remove = tool_button("close", "Remove this condition", partial(self._replace, index, None))
            line = row(text, edit, remove, spacing=0)
            line.setStretchFactor(text, 1)
            self._lines.addWidget(holding(line))
        if (more := len(self._clauses) - _MOST_LISTED) > 0:
            self._lines.addWidget(label(f"and {more} more", "muted"))

    def _edit(self, index: int | None = None) -> None:
        from vic3d.gui.data.condition import ConditionDialog

        table = self._main.workspace.table
        assert table is not None
        condition = None if index is None else condition_of(self._clauses[index], table)
        if index is not None and condition is None:
            self.typed.setFocus(Qt.FocusReason.OtherFocusReason)
            self.typed.setSelection(max(self.typed.text().find(self._clauses[index]), 0), len(self._clauses[index]))
            return
        at = len(self._clauses) if index is None else index
        present(ConditionDialog(self._main, table, condition, partial(self._replace, at)))

    def _replace(self, index: int, clause: str | None) -> None:
        self.typed.setModified(False)
        self._commit(joined([*self._clauses[:index], *filter(None, [clause]), *self._clauses[index + 1 :]]))

    def _commit(self, where: str | None) -> None:
        workspace = self._main.workspace
        self._main.banner.hide()
        workspace.commit(with_where(workspace.step, where), "filter")
