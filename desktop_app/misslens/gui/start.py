"""Starting the window. Qt aborts when it lacks a display or a library, so both are checked first."""

import ctypes
import os
import re
import signal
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
    from PySide6.QtCore import QCoreApplication

_NO_WINDOW = "misslens evaluate and misslens report work without a window."
_IRREGULAR_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0"}


def _library_refusal(error: Exception) -> Refusal:
    missing = re.match(r"((lib[\w.+-]+)\.so\.(\d+)): cannot open", str(error))
    if missing is None:
        return Refusal(f"Qt cannot be loaded: {' '.join(str(error).split()).rstrip('.')}.", _NO_WINDOW)
    library, name, version = missing.groups()
    # Debian names a package after its library.
    package = _IRREGULAR_PACKAGES.get(name, f"{name.lower()}{'-' if name[-1].isdigit() else ''}{version}")
    return Refusal(
        f"The window needs the system library {library}, which is missing.",
        f"On Debian or Ubuntu, run: sudo apt-get install {package}",
    )


def _load_plugin(platform: str) -> None:
    """Qt blames libxcb-cursor0 for every failure; the system's loader names the real cause."""
    spec = find_spec("PySide6")
    if spec and spec.origin:
        for plugin in (Path(spec.origin).parent / "Qt/plugins/platforms").glob(f"libq{platform}.so"):
            ctypes.CDLL(str(plugin))


def _check_x11() -> None:
    if not (display := os.environ.get("DISPLAY")):
        raise Refusal("There is no display for the window: DISPLAY is not set.", _NO_WINDOW)
    _load_plugin("xcb")
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: a bare X server resets when its last client leaves.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise Refusal(f"The display {display} cannot be reached.", _NO_WINDOW)


def _check_wayland() -> None:
    _load_plugin("wayland")
    # Connecting would use up a connection that was handed down.
    if "WAYLAND_SOCKET" not in os.environ:
        display = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
        if not os.path.exists(Path(os.environ.get("XDG_RUNTIME_DIR", ""), display)):  # noqa: PTH110 - never raises
            raise Refusal(f"The Wayland display {display} cannot be reached.", _NO_WINDOW)


def _check_display() -> None:
    """Passes if any of the platforms that Qt would try in turn can work."""
    usual = "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    checks, refusals = {"xcb": _check_x11, "wayland": _check_wayland}, []
    for platform in (os.environ.get("QT_QPA_PLATFORM") or usual).split(";"):
        try:
            return checks.get(platform, lambda: None)()
        except Refusal as refusal:
            refusals.append(refusal)
        except OSError as error:
            refusals.append(_library_refusal(error))
    raise refusals[-1 if os.environ.get("DISPLAY") else 0]


def _application() -> "QCoreApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise _library_refusal(error) from None
    if running := QApplication.instance():
        return running
    if sys.platform == "linux":
        _check_display()
    said: list[str] = []

    def hear(kind: QtMsgType, _: object, words: str) -> None:
        said.append(words)
        if kind == QtMsgType.QtFatalMsg:
            # For what the checks did not foresee. Qt aborts as soon as this returns, so nothing can be raised.
            cause = " ".join(said[0].split()).rstrip(".")
            print(f"misslens: The window cannot open: {cause}. {_NO_WINDOW}", file=sys.stderr, flush=True)
            os._exit(2)

    earlier = qInstallMessageHandler(hear)
    try:
        return QApplication(["misslens"])
    finally:
        qInstallMessageHandler(earlier)
        for words in said:
            print(words, file=sys.stderr)


def run_window(source: "Path | pd.DataFrame | None", options: Mapping[str, Any], save_project: Path | None) -> int:
    Settings().changed(**options)
    if save_project is not None:
        from misslens.analysis.analysis import analysed

        with analysed(source, options) as analysis:
            analysis.saved_as(save_project, lock_threshold=False)
        source, options = save_project, {}
    application = _application()
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QMessageBox

    from misslens.gui.dialogs.messages import tell
    from misslens.gui.window import Window
    from misslens.project.faults import log_fault

    configure_application()
    window = Window()

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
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
    # Ctrl+C closes the window in good order. Python sees a signal only while it runs, so a timer wakes it.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, QApplication.closeAllWindows))
    pulse = QTimer(window, interval=250)
    pulse.timeout.connect(lambda: None)
    try:
        window.show()
        QTimer.singleShot(30, window, begin)
        pulse.start()
        application.exec()
    finally:
        pulse.stop()
        signal.signal(signal.SIGINT, on_interrupt)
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
