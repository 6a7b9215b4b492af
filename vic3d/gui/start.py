"""Starting the window."""

from importlib.resources import files
from typing import Any


def launch(location: str | None = None) -> int:
    """Open a table, a recipe or else a sample, and return the exit code when the window has closed."""
    from PySide6.QtWidgets import QApplication

    from vic3d.gui.crossing import Crossing
    from vic3d.gui.files import recipe_at
    from vic3d.workspace.workspace import Workspace

    application = QApplication.instance() or QApplication(["vic3d"])
    workspace = Workspace(Crossing().deliver)
    workspace.open(recipe_at(location or str(files("vic3d.data") / "shapes.csv")))
    from vic3d.gui.window import Window

    main = Window(workspace)
    main.show()
    return application.exec()


def view(subject: Any = None) -> Any:
    raise NotImplementedError
