"""A real window, on the virtual screen that pytest-xvfb starts."""

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QDialog
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

from tests.gui.driving import new_window, settle, wait_until
from vic3d.errors import UserError
from vic3d.gui.parts import PAGES, PANELS
from vic3d.workspace.frame import Look


@pytest.fixture(scope="session", autouse=True)
def _own_preferences(tmp_path_factory):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))


@pytest.fixture(autouse=True)
def _no_vtk_errors():
    """VTK only logs its errors, a shader that does not compile among them."""
    usual, log = vtkOutputWindow.GetInstance(), vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(log)
    yield
    vtkOutputWindow.SetInstance(usual)
    assert not log.GetOutput()


@pytest.fixture(scope="module")
def _module_window(qapp):
    window, problems = new_window(), []
    window.workspace.listen("problem", problems.append)
    yield window, problems
    window.close_without_asking()
    window.deleteLater()
    wait_until(lambda: True)


@pytest.fixture
def window(_module_window, qtbot):
    """One for a whole module, so `load` a table first. A fault in a slot or on a worker fails the test."""
    window, problems = _module_window
    problems.clear()
    yield window
    for dialog in window.findChildren(QDialog):
        dialog.reject()
    window.page(PAGES[0].title)
    window.panel(PANELS[0].title)
    window.tabs["bottom"].open(None)
    window.workspace.set_look(**vars(Look()))
    settle(window)
    for problem in problems:
        if not isinstance(problem, UserError):
            raise problem
