"""The Columns tab: which columns and rows are clustered, and how."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLabel, QLineEdit, QTableView

from vic3d.errors import UserError
from vic3d.gui.data.filters import FilterList
from vic3d.gui.data.opening import show_reading
from vic3d.gui.panel import MARGIN, Panel
from vic3d.gui.theme import current
from vic3d.gui.widgets.basic import Choice, Line, column, heading, label, row, tip, tool_button
from vic3d.gui.widgets.numbers import NumberEdit
from vic3d.gui.widgets.table import Index, Role
from vic3d.pipeline import Model
from vic3d.readers.names import counted
from vic3d.recipe import Step, Transform
from vic3d.workspace import columns
from vic3d.workspace.columns import Use

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_ROOT = QModelIndex()
_TRANSFORMS = {"none": "None", "log": "log10(x)", "asinh": "asinh(x / c)"}
_SHORTER = {"not a coordinate or marker": "secondary", "not chosen": ""}


class _Uses(QAbstractTableModel):
    ticked = Signal(str, bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.uses: list[Use] = []

    def fill(self, uses: list[Use]) -> None:
        """The selection and the scrolling stay if the columns do."""
        if [use.column for use in uses] != [use.column for use in self.uses]:
            self.beginResetModel()
            self.uses = uses
            self.endResetModel()
        elif uses != self.uses:
            self.uses = uses
            self.dataChanged.emit(self.index(0, 0), self.index(len(uses) - 1, 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.uses)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsUserCheckable)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        use, named = self.uses[index.row()], index.column() == 0
        if role == Role.DisplayRole:
            remark = _SHORTER.get(use.remark, use.remark)
            return use.column if named else remark or _transform_text(use.transform)
        if role == Role.CheckStateRole and named:
            return Qt.CheckState.Checked if use.used else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole:
            how = ", ".join(filter(None, [use.remark, _transform_text(use.transform)]))
            return tip(f"{use.column}\n{'Used' if use.used else 'Not used'}{': ' * bool(how)}{how}")
        if role == Role.ForegroundRole and not named:
            return QColor(current().accent if use.used else current().muted)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return right if role == Role.TextAlignmentRole and not named else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.ticked.emit(self.uses[index.row()].column, Qt.CheckState(value) == Qt.CheckState.Checked)
        return False


class ColumnsPanel(Panel):
    follows = ("table", "frame", "recipe")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.summary, self.search = Line("muted"), QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.list = QTableView(showGrid=False, wordWrap=False)
        self._uses, self.filters = _Uses(self.list), FilterList(main)
        self.transform = Choice(_TRANSFORMS, "For the selected columns. A row with no logarithm is left out.")
        self.cofactor = NumberEdit(1e-300, hint="The cofactor c: about 150 for flow cytometry, 5 for mass cytometry")
        self.weight = Choice(hint="A column that says how many rows each row counts as")
        self.usual = tool_button("", "Let vic3d choose the columns and their transforms", self._reset, "Automatic")
        self._set_up_list()
        reading = tool_button("", "See how the table was read, and correct it", lambda: show_reading(main), "Preview…")
        layout = column(
            heading("Table", reading),
            self.summary,
            6,
            heading("Columns", self.usual),
            self.search,
            self.list,
            row(_field("Transform"), self.transform, self.cofactor),
            row(_field("Weight"), self.weight),
            6,
            self.filters,
            margin=MARGIN,
        )
        layout.setStretchFactor(self.list, 1)
        self.setLayout(layout)
        self.search.textChanged.connect(lambda: self.refresh())
        self.transform.activated.connect(lambda: self._transformed(self.transform.value))
        self.cofactor.entered.connect(lambda value: self._transformed("asinh", value))
        self.weight.activated.connect(self._weighed)

    @property
    def selected(self) -> list[Use]:
        spans = self.list.selectionModel().selection()
        rows = (range(spans.at(at).top(), spans.at(at).bottom() + 1) for at in range(spans.count()))
        return [self._uses.uses[at] for at in sorted(set().union(*rows))]

    def refresh(self) -> None:
        workspace, table = self.workspace, self.workspace.table
        self.setEnabled(table is not None)
        if table is None or (workspace.frame and not workspace.frame.settled):
            return
        step, wanted = workspace.step, self.search.text().strip().casefold()
        uses = columns.uses(step, self._model, table)
        self._uses.fill([use for use in uses if wanted in use.column.casefold()])
        widths = (self.fontMetrics().horizontalAdvance(text) for text in self._remarks())
        self.list.setColumnWidth(1, min(max(widths, default=0) + 16, 135))
        used = sum(use.used for use in uses)
        self.summary.setText(f"{counted(table.all_rows, 'row')}; {used:,} of {counted(len(uses), 'column')} used")
        self.search.setVisible(len(uses) > 12 or bool(wanted))
        self.usual.setEnabled(columns.with_usual_columns(step).projection != step.projection)
        self.weight.offer({None: "None"} | {name: name for name in table.columns if table.kind(name) == "number"})
        self.weight.value = step.field.weight
        self._show_transform()
        self.filters.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The space bar ticks all the selected columns at once."""
        pressed = (
            isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Space
        )
        if pressed and (selected := self.selected):
            self._use([use.column for use in selected], not all(use.used for use in selected))
        return pressed

    @property
    def _model(self) -> Model | None:
        return self.workspace.outcome.frame.result.model if self.workspace.outcome else None

    def _remarks(self) -> set[str]:
        return {self._uses.data(self._uses.index(at, 1)) for at in range(min(self._uses.rowCount(), 200))}

    def _set_up_list(self) -> None:
        view = self.list
        view.setModel(self._uses)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setMinimumHeight(100)
        view.horizontalHeader().hide()
        view.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(24)
        view.selectionModel().selectionChanged.connect(self._show_transform)
        view.installEventFilter(self)
        self._uses.ticked.connect(lambda name, used: self._use([name], used))

    def _numeric(self) -> list[Use]:
        table = self.workspace.table
        return [use for use in self.selected if table is not None and table.kind(use.column) == "number"]

    def _show_transform(self) -> None:
        transforms = {use.transform or Transform(kind="none") for use in self._numeric()}
        common = next(iter(transforms)) if len(transforms) == 1 else None
        self.transform.setEnabled(bool(transforms))
        self.transform.setPlaceholderText("Several" if transforms else "Select a column of numbers")
        self.transform.value = common and common.kind
        self.cofactor.setVisible(common is not None and common.kind == "asinh")
        self.cofactor.set_value(common.cofactor if common else None)

    def _commit(self, change: Callable[[Step], Step], what: str) -> None:
        try:
            self.workspace.commit(change(self.workspace.step), what)
        except UserError as error:
            self.workspace.complain(error)

    def _use(self, names: list[str], used: bool) -> None:
        table = self.workspace.table
        assert table is not None
        what = f"{'using' if used else 'leaving out'} {_named(names)}"
        self._commit(lambda step: columns.with_used(step, self._model, table, names, used), what)

    def _transformed(self, kind: str, cofactor: float | None = None) -> None:
        names, table = [use.column for use in self._numeric()], self.workspace.table
        if names and table is not None:
            cofactor = cofactor or (columns.usual_cofactor(table, names[0]) if kind == "asinh" else 1.0)
            transform = Transform.of(kind=kind, cofactor=cofactor)
            what = f"transform of {_named(names)}"
            self._commit(lambda step: columns.with_transform(step, self._model, names, transform), what)

    def _weighed(self) -> None:
        self._commit(lambda step: columns.with_weight(step, self.weight.value), "weight")

    def _reset(self) -> None:
        self._commit(columns.with_usual_columns, "automatic columns")


def _field(title: str) -> QLabel:
    made = label(title, "muted")
    made.setFixedWidth(64)
    return made


def _named(names: list[str]) -> str:
    return names[0][:30] if len(names) == 1 else counted(len(names), "column")


def _transform_text(transform: Transform | None) -> str:
    if transform is None:
        return ""
    return "log10" if transform.kind == "log" else f"asinh(x / {transform.cofactor:g})"
