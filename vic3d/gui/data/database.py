"""The dialog that reads a table or a query from a database. A password lives only in memory, and is never shown."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from vic3d.errors import UserError
from vic3d.gui.data.reading import ReadingDialog
from vic3d.gui.widgets.basic import button, label, row, tip
from vic3d.recipe import Recipe, Source
from vic3d.workspace.preview import with_password

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_EXAMPLE = "postgresql://user@host/database"


class DatabaseDialog(ReadingDialog):
    def __init__(self, main: "Window", recipe: Recipe) -> None:
        super().__init__(main, recipe)
        self.setWindowTitle("Open a database")
        self.title.setText("Database")
        self.address = QLineEdit(placeholderText=_EXAMPLE)
        self.address.setToolTip(
            tip("Any SQLAlchemy URL whose driver is installed. An SQLite file opens like any other.")
        )
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Not saved")
        self.password.setFixedWidth(150)
        self._in_full = Source(location="")
        """The address with any secrets that were typed into it."""
        fields = label("Address", "muted"), self.address, 6, label("Password", "muted"), self.password
        self.body.insertLayout(1, row(*fields, button("Connect", self._connect)))
        self.address.editingFinished.connect(self._hide_secrets)
        if recipe.source:
            self.address.setText(recipe.source.location)
            self._hide_secrets()
        else:
            self.notes.setText("The database is only read, never changed. No recipe or setting keeps the password.")
        (self.password if recipe.source else self.address).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered and self.focusWidget() in (self.address, self.password):
            self._connect()
        else:
            super().keyPressEvent(event)

    def _hide_secrets(self) -> None:
        try:
            typed = Source.of(location=self.address.text().strip())
        except UserError as error:
            self.warn(str(error))
            return
        if typed.secrets():
            self._in_full = typed
            self.address.setText(typed.without_secrets().location)
            self.password.setPlaceholderText("As in the address")

    def _connect(self) -> None:
        self._hide_secrets()
        location, password = self.address.text().strip(), self.password.text()
        try:
            if not Source.of(location=location).is_url:
                raise UserError(f"An address looks like {_EXAMPLE}.")
            earlier = self.source if self.source and self.source.without_secrets().location == location else None
            if password:
                location = with_password(location, password)
            elif location == self._in_full.without_secrets().location:
                location = self._in_full.location
        except UserError as error:
            self.warn(str(error))
            return
        self.source = (earlier or Source(location=location, sql=self.sql)).replace(location=location)
        self.read()
