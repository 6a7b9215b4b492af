"""The panel in which methods are chosen and set."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QMenu, QToolButton, QTreeWidget, QTreeWidgetItem

from vic3d.comparison.catalogue import METHODS, title_of
from vic3d.comparison.comparer import running
from vic3d.gui.compare.desk import Desk, Part
from vic3d.gui.compare.form import Form, ParameterForm
from vic3d.gui.compare.wording import SPACES
from vic3d.gui.widgets.basic import Choice, Line, column, heading, holding, label, row, tip, tool_button
from vic3d.gui.widgets.numbers import NumberEdit
from vic3d.readers.names import counted
from vic3d.recipe.comparison import SOLIDS, ComparisonSettings, Entry
from vic3d.workspace import entries

_FAMILIES = (
    ("kmeans", "kmedoids", "em", "birch", "qt"),
    ("fuzzy", "fuzzy-noise"),
    (SOLIDS, "dbscan", "hdbscan", "denclue"),
    ("single", "complete", "average", "ward", "divisive"),
)
"""How the menu is divided. Any other method comes last."""
_LINE, _MOST_LINES = 22, 8
_ABOUT_EXPORT = "Make this the result whose labels, cluster table and solids File > Export writes"
_ABOUT_SOLIDS = "This is vic3d's own result, as the Clustering tab sets it up."


class MethodsPanel(Part):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.list.currentItemChanged.connect(self._selected)
        self.list.itemChanged.connect(self._ticked)
        self.add = tool_button("add", "Compare one more method", text="Add")
        self.add.setMenu(self._menu())
        self.add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.stop = tool_button("stop", "End the method that is running", desk.comparing.stop, "Stop")
        self.retry = tool_button("redo", "Run what was stopped or has failed", desk.comparing.retry, "Run again")

        self.title, self.failure, self.notes = Line("heading"), label("", "warning", True), label("", "muted", True)
        self.remove = tool_button("delete", "Take this method out of the comparison", self._remove)
        self.export = QCheckBox("Export this result")
        self.export.setToolTip(tip(_ABOUT_EXPORT))
        self.export.clicked.connect(self._export)
        self.form: ParameterForm | None = None
        self._form_of: tuple[str, str] | None = None
        self._place, titled = column(), row(self.title, self.remove)
        titled.setStretch(0, 1)
        self._content = holding(
            column(
                heading("Methods", self.stop, self.retry, self.add), self.list, 4,
                heading("For all"), self._common(), 6,
                titled, self.export, self.failure, self._place, self.notes, None,
            )
        )  # fmt: skip
        self.set_scrolling(column(self._content))

    def refresh(self) -> None:
        settings = self.desk.settings
        self._content.setVisible(bool(settings))
        if not settings or self.desk.showing.known != tuple(entry.name for entry in settings.entries):
            return
        comparing = self.desk.comparing
        self.stop.setVisible(bool(comparing.stage))
        self.retry.setVisible(not comparing.stage and any(map(self.desk.failure, self.desk.showing.known)))
        self._fill_list(settings)
        self._fill_common(settings)
        self._fill_entry(settings, settings.entry(self.desk.showing.current))

    def _menu(self) -> QMenu:
        menu, grouped = QMenu(self), {method for family in _FAMILIES for method in family}
        for family in (*_FAMILIES, [method for method in METHODS if method not in grouped]):
            for method in family:
                add = partial(self.desk.edit, f"adding {method}", entries.with_method, method)
                menu.addAction(title_of(method, method), add)
            menu.addSeparator()
        return menu

    def _common(self) -> Form:
        form, self.on, self.truth = Form(), Choice(SPACES), Choice()
        self.clusters, self.threshold = NumberEdit(1), NumberEdit(1e-300)
        self.on.activated.connect(lambda: self._set(on=self.on.value))
        self.truth.activated.connect(lambda: self._set(truth=self.truth.value))
        self.clusters.setPlaceholderText("Automatic")
        self.clusters.entered.connect(lambda count: self._set(clusters=round(count)))
        self.clusters.cleared.connect(lambda: self._set(clusters=None))
        self.threshold.entered.connect(lambda threshold: self._set(threshold=threshold))
        self.threshold.cleared.connect(lambda: self._set(threshold="auto"))
        form.add("Run on", self.on, "What the methods get, and the scores are measured in")
        form.add("Clusters", self.clusters, "For each method that takes a number of clusters and has none of its own")
        form.add("Truth", self.truth, "A column of known classes to score against. It is never clustered")
        form.add(
            "Solids' threshold",
            self.threshold,
            "The density at which their solids are drawn. Left empty, it follows the threshold",
        )
        return form

    def _fill_list(self, settings: ComparisonSettings) -> None:
        showing = self.desk.showing
        with QSignalBlocker(self.list):
            while self.list.topLevelItemCount() > len(settings.entries):
                self.list.takeTopLevelItem(0)
            for index, entry in enumerate(settings.entries):
                item = self.list.topLevelItem(index) or QTreeWidgetItem(self.list)
                item.setText(0, title_of(entry.name, entry.method))
                item.setToolTip(0, tip(f"{item.text(0)}. Tick up to four to see them side by side."))
                item.setCheckState(0, Qt.CheckState.Checked if entry.name in showing.names else Qt.CheckState.Unchecked)
                item.setText(1, self._state(entry.name) + " ")
                item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setSizeHint(0, QSize(0, _LINE))
                if entry.name == showing.current:
                    self.list.setCurrentItem(item)
        self.list.setFixedHeight(_LINE * min(len(settings.entries), _MOST_LINES) + 4)

    def _state(self, name: str) -> str:
        if self.desk.comparing.stage == running(name):
            return "running…"
        if outcome := self.desk.outcome(name):
            return counted(outcome.fit.n_clusters, "cluster")
        return "no result" if self.desk.failure(name) else "waiting"

    def _fill_common(self, settings: ComparisonSettings) -> None:
        table = self.workspace.table
        self.truth.offer({name: "None" if name is None else name for name in (None, *(table.columns if table else ()))})
        self.on.value, self.truth.value = settings.on, settings.truth
        self.clusters.set_value(settings.clusters)
        self.threshold.set_value(None if settings.threshold == "auto" else settings.threshold)
        self.threshold.setPlaceholderText("As in Clustering")

    def _fill_entry(self, settings: ComparisonSettings, entry: Entry) -> None:
        if self._form_of != (entry.name, entry.method):
            if self.form:
                self.form.hide()
                self.form.deleteLater()
            self._form_of = entry.name, entry.method
            self.form = ParameterForm(self.desk, entry) if entry.method in METHODS else None
            if self.form:
                self._place.addWidget(self.form)
        if self.form:
            self.form.fill(entry, settings.clusters)
        outcome, comparison = self.desk.outcome(entry.name), self.desk.comparing.comparison
        notes = [*outcome.fit.notes, *comparison.notes] if outcome and comparison else []
        self.title.setText(title_of(entry.name, entry.method))
        self.remove.setEnabled(len(settings.entries) > 1)
        for widget, text in (
            (self.failure, self.desk.failure(entry.name)),
            (self.notes, _ABOUT_SOLIDS if entry.method == SOLIDS else " ".join(notes)),
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.export.setEnabled(not settings.exported == entry.name == SOLIDS)
        self.export.setChecked(settings.exported == entry.name)

    def _selected(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.desk.show(current=self.desk.showing.known[self.list.indexOfTopLevelItem(item)])

    def _ticked(self, item: QTreeWidgetItem) -> None:
        showing = self.desk.showing
        name, ticked = showing.known[self.list.indexOfTopLevelItem(item)], item.checkState(0) == Qt.CheckState.Checked
        self.desk.show(showing.with_pane(name) if ticked else showing.without_pane(name))
        self.refresh()

    def _set(self, **changes: Any) -> None:
        self.desk.edit("changing the comparison", entries.with_settings, **changes)

    def _remove(self) -> None:
        self.desk.edit(f"removing {self.desk.showing.current}", entries.without_entry, self.desk.showing.current)

    def _export(self) -> None:
        name = self.desk.showing.current if self.export.isChecked() else SOLIDS
        self.desk.edit(f"choosing to export {name}", entries.with_settings, exported=name)
