"""The dialog that shows how a file is read, and lets the user correct it."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QFormLayout, QPlainTextEdit

from vic3d.errors import UserError
from vic3d.gui.data.grid import Grid
from vic3d.gui.widgets.basic import Choice, Line, button, column, holding, label, row, tip
from vic3d.readers.names import counted
from vic3d.recipe import Recipe, Source
from vic3d.workspace.preview import LABELS, Preview, doubts, in_window_words, preview_of

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_AUTOMATIC: dict[Any, str] = {None: "Automatic"}
_CHOICES: dict[str, dict[Any, str]] = {
    "sheet": _AUTOMATIC,
    "table": _AUTOMATIC,
    "separator": _AUTOMATIC
    | {",": "Comma", ";": "Semicolon", "tab": "Tab", "space": "Spaces", "aligned": "Two or more spaces"}
    | {"|": "Bar", ":": "Colon"},
    "decimal": _AUTOMATIC | {".": "Point: 1,234.5", ",": "Comma: 1.234,5"},
    "header": _AUTOMATIC | {True: "In a row at the top", False: "None"},
    "day_first": _AUTOMATIC | {True: "Day first: 31/01", False: "Month first: 01/31"},
    "encoding": _AUTOMATIC
    | {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western European", "cp1250": "Central European"}
    | {"cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic"}
    | {"shift_jis": "Japanese", "gb18030": "Chinese, simplified", "big5": "Chinese, traditional", "cp949": "Korean"},
    "compensate": {False: "No", True: "By the file's matrix"},
}
_MOST_NOTES = 8


class ReadingDialog(QDialog):
    """`recipe` has the source. Its steps are kept unless the table is open and the new reading has other columns."""

    def __init__(self, main: "Window", recipe: Recipe, problem: str = "") -> None:
        super().__init__(main)
        self._main, self._recipe, self._worker = main, recipe, main.workspace.new_worker("previews")
        self.source: Source | None = recipe.source
        self._preview: Preview | None = None
        self._problem, self._names = problem, defaultdict[str, list[str]](list)
        self.finished.connect(lambda: self._worker.close())
        self.title, self.size_line, self.grid = Line("title"), label(role="muted"), Grid(parsed=True)
        self.warning, self.notes = label(role="warning", wrap=True), label(role="muted", wrap=True)
        self.open_button = button("Open", self._open)
        self.open_button.setProperty("role", "primary")
        self.open_button.setDefault(True)
        self._lay_out()
        self.setWindowTitle("How the table is read")
        self.resize(900, 520)
        if self.source:
            self.title.setText(Path(self.source.without_secrets().location).name)
        self.read()

    def read(self) -> None:
        """Start on the source as it now is."""
        self._preview = None
        self.open_button.setEnabled(False)
        if self.source is None:
            self._offer(Preview(Source(location="")))
            return
        self.size_line.setText("Reading…")
        self._worker.submit("preview", partial(preview_of, self.source), self._show, self._failed)

    def warn(self, text: str) -> None:
        self.warning.setText(in_window_words(text)[:900])
        self.warning.setVisible(bool(text))

    def _lay_out(self) -> None:
        self.form, self.choices = QFormLayout(), {name: Choice(options) for name, options in _CHOICES.items()}
        self.form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setVerticalSpacing(4)
        for name, choice in self.choices.items():
            self.form.addRow(label(LABELS[name], "muted"), choice)
            self.form.setRowVisible(choice, False)
            choice.activated.connect(lambda _, name=name: self._chosen(name))
        self.query = QPlainTextEdit(placeholderText="SELECT … FROM … WHERE …", tabChangesFocus=True)
        self.query.setToolTip(tip("One SELECT statement, which is run read-only"))
        self.query.setPlainText((self.source and self.source.sql) or "")
        self.query.setMinimumHeight(70)
        self.query.textChanged.connect(self._typed_query)
        self._querying = holding(column(self.query, row(None, button("Run query", self._run_query))))
        self.form.addRow(label(f"or a {LABELS['sql'].lower()}", "muted"), self._querying)
        self.form.setRowVisible(self._querying, False)
        self._side = holding(column(self.form, None))
        self._side.setFixedWidth(230)
        self.lines = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.lines.hide()
        self.warning.hide()
        shown = column(self.warning, self.grid, self.lines, self.notes)
        for widget in (self.grid, self.lines):
            shown.setStretchFactor(widget, 1)
        middle = row(self._side, shown, spacing=14)
        buttons = row(self.size_line, None, button("Cancel", self.reject), self.open_button)
        self.body = column(self.title, middle, buttons, spacing=10, margin=14)
        self.body.setStretchFactor(middle, 1)
        self.setLayout(self.body)

    def _chosen(self, name: str) -> None:
        if name == "table":
            self.query.clear()
        self._change(**{name: self.choices[name].value}, **({"sql": None} if name == "table" else {}))

    def _typed_query(self) -> None:
        """What opens must be what is shown."""
        shown = self._preview
        readable = shown is not None and shown.table is not None
        self.open_button.setEnabled(readable and self.sql == (shown and shown.source.sql))

    @property
    def sql(self) -> str | None:
        return self.query.toPlainText().strip() or None

    def _run_query(self) -> None:
        self._change(sql=self.sql, table=None)

    def _change(self, **options: Any) -> None:
        if self.source:
            self.source, self._problem = self.source.replace(**options), ""
            self.read()

    def _offer(self, preview: Preview) -> None:
        # A reader offers only the arrays other than the one that it has read.
        self._names[preview.source.location] += preview.names
        self._side.setVisible(bool(preview.options))
        self.form.setRowVisible(self._querying, "sql" in preview.options)
        for name, choice in self.choices.items():
            value, options = getattr(preview.source, name), _CHOICES[name]
            if name in ("sheet", "table"):
                options = options | {one: one for one in self._names[preview.source.location]}
            choice.offer(options | ({} if value in options else {value: str(value)}))
            choice.value = value
            self.form.setRowVisible(choice, name in preview.options)

    def _show(self, preview: Preview) -> None:
        if preview.source != self.source:
            return
        self._preview, table = preview, preview.table
        self._offer(preview)
        self.grid.fill(table)
        self.lines.setPlainText(preview.start)
        self.lines.setVisible(bool(preview.start))
        self.grid.setVisible(not preview.start)
        self._typed_query()
        guesses = [] if table is None else doubts(table, preview.source)
        notes = [] if table is None else [note for note in table.notes if note not in guesses]
        problem = (preview.problem or self._problem).removeprefix(f"{preview.source.without_secrets().location}: ")
        self.warn(problem or "\n".join(guesses[:3]))
        self.notes.setText(in_window_words(" ".join(notes[:_MOST_NOTES])))
        self.notes.setToolTip(tip(in_window_words("\n".join(notes))))
        if table is None:
            self.size_line.clear()
            return
        rows = f"The first of about {preview.estimate:,} rows" if preview.estimate else counted(len(table), "row")
        self.size_line.setText(f"{rows}, {counted(len(table.columns), 'column')}")

    def _failed(self, error: Exception) -> None:
        self.size_line.clear()
        self.warn(str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}")

    def _open(self) -> None:
        main, preview, recipe = self._main, self._preview, self._recipe
        assert preview
        assert preview.table is not None
        self.accept()
        shown = main.workspace.table
        if shown is not None and recipe is main.workspace.recipe:
            if preview.source == recipe.source:
                return
            recipe = recipe.replace(fingerprint=None) if preview.table.columns == shown.columns else Recipe()
        main.open(recipe.replace(source=preview.source), None if preview.estimate else preview.table)
