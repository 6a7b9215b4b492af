"""Starting Qt, or saying why it cannot start. Left to itself it aborts, and blames one library whichever is missing."""

import ctypes
import os
import sys
from pathlib import Path

from vic3d.errors import UserError

_INSTEAD = "`vic3d cluster FILE --out DIR --image` does the same job without a window."
_NO_OPENGL = (
    f"The window needs OpenGL 3.2. On Debian or Ubuntu, install libgl1, libglx-mesa0 and libgl1-mesa-dri. {_INSTEAD}"
)


def start_qt() -> None:
    try:
        from PySide6.QtGui import QOpenGLContext, QSurfaceFormat
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise missing_library(error) from None
    if QApplication.instance() is None:
        if sys.platform == "linux" and _uses_x():
            _check_x()
        QApplication(["vic3d"])
    wanted, context = QSurfaceFormat(), QOpenGLContext()
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setVersion(3, 2)
    context.setFormat(wanted)
    if not context.create() or (context.format().majorVersion(), context.format().minorVersion()) < (3, 2):
        raise UserError(_NO_OPENGL)


def _uses_x() -> bool:
    return os.environ.get("QT_QPA_PLATFORM", "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb") in ("xcb", "")


def _check_x() -> None:
    from PySide6.QtCore import QLibraryInfo

    if not (display := os.environ.get("DISPLAY")):
        raise UserError(f"There is no display to open the window on. {_INSTEAD}")
    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise missing_library(error) from None
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise UserError(f"Cannot connect to the display {display}. {_INSTEAD}")
    # The connection stays open, since a server such as Xvfb resets itself when its last client leaves.


def missing_library(error: Exception) -> UserError:
    """The loader's message starts with the library's file, from which Debian's name for the package follows."""
    library = str(error).partition(":")[0]
    stem, found, version = library.partition(".so.")
    hint = (
        f" On Debian or Ubuntu: sudo apt install {stem.lower()}{'-' * stem[-1:].isdigit()}{version}." if found else ""
    )
    return UserError(f"The window cannot start: {error}.{hint} {_INSTEAD}")
