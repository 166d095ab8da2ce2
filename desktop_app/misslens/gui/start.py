"""Starting the window. Qt aborts when it lacks a display or a library, so both are checked first."""

import ctypes
import os
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

from misslens.evaluation.refusal import Refusal
from misslens.evaluation.settings import Settings
from misslens.resources import resource

if TYPE_CHECKING:
    import pandas as pd

_NO_WINDOW = "misslens evaluate and misslens report work without one."


def _library_refusal(error: Exception) -> Refusal:
    missing = str(error).partition(": cannot open")[0].rpartition("/")[2]
    return Refusal(
        f"The window needs a system library that is missing ({missing}).",
        "On Debian or Ubuntu, packaging/start.py installs it.",
    )


def _check_display() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM", "xcb")
    if (
        sys.platform != "linux"
        or platform != "xcb"
        or (os.environ.get("WAYLAND_DISPLAY") and "QT_QPA_PLATFORM" not in os.environ)
    ):
        return
    if not os.environ.get("DISPLAY"):
        raise Refusal("There is no display for the window: DISPLAY is not set.", _NO_WINDOW)
    spec = find_spec("PySide6")
    plugin = Path(spec.origin).parent / "Qt/plugins/platforms/libqxcb.so" if spec and spec.origin else None
    try:
        if plugin and plugin.exists():
            ctypes.CDLL(str(plugin))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _library_refusal(error) from None
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise Refusal(f"The display {os.environ['DISPLAY']} cannot be reached.", _NO_WINDOW)
    # The connection stays open: a bare X server resets when its last client leaves.


def run_window(source: "Path | pd.DataFrame | None", options: Mapping[str, Any], save_project: Path | None) -> int:
    Settings().changed(**options)
    if save_project is not None:
        from misslens.analysis.analysis import analysed

        with analysed(source, options) as analysis:
            analysis.saved_as(save_project, lock_threshold=False)
        source, options = save_project, {}
    _check_display()
    try:
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication, QMessageBox
    except ImportError as error:
        raise _library_refusal(error) from None
    from misslens.gui.dialogs.messages import tell
    from misslens.gui.window import Window
    from misslens.project.faults import log_fault

    application = QApplication.instance() or QApplication(["misslens"])
    configure_application()
    window = Window()

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
            return
        words = log_fault(error)
        # An error in painting comes back with every frame.
        if not window.findChildren(QMessageBox):
            tell(window, "Unexpected error", words, QMessageBox.Icon.Warning)

    def begin() -> None:
        if source is not None:
            window.opener.open(source, options)
        _ = window.desk
        if source is None and options:
            window.opener.type_matrix(options)

    hook, sys.excepthook, interval = sys.excepthook, report, sys.getswitchinterval()
    # The GUI thread asks for the interpreter many times in one frame, and waits this long each time for a worker.
    sys.setswitchinterval(0.0002)
    try:
        window.show()
        QTimer.singleShot(30, window, begin)
        application.exec()
    finally:
        sys.excepthook = hook
        sys.setswitchinterval(interval)
    return 0


def configure_application() -> None:
    from PySide6.QtGui import QIcon, QPixmapCache
    from PySide6.QtWidgets import QApplication

    QApplication.setApplicationName("MissLens")
    QApplication.setDesktopFileName("misslens")
    QApplication.setStyle("Fusion")
    QApplication.setWindowIcon(QIcon(str(resource("icon.svg"))))
    # Curves are kept as pixels, and at double scale they outgrow the default cache.
    QPixmapCache.setCacheLimit(200_000)
