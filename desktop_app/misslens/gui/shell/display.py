"""Creates the Qt application. Qt aborts when it lacks a display or a library, so both are checked first."""

import ctypes
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from misslens.core.errors import InputError

if TYPE_CHECKING:
    from PySide6.QtCore import QCoreApplication

_NO_WINDOW_ADVICE = "misslens evaluate and misslens report work without a window."
_INPUT_ERROR_STATUS = 2
_MISSING_LIBRARY = re.compile(r"(?P<file>(?P<name>lib[\w.+-]+)\.so\.(?P<version>\d+)): cannot open")
_IRREGULAR_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0"}


def qt_application() -> "QCoreApplication":
    """Returns the running application or a new one. Raises an InputError if no window could open."""
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise _explain_library_error(error) from None
    running_application = QApplication.instance()
    if running_application:
        return running_application
    if sys.platform == "linux":
        _check_display()
    return _create_application()


def _create_application() -> "QCoreApplication":
    """Holds back Qt's messages while it starts, so that a fatal one can be told in a single line."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    from misslens.gui.shell.file_opening import Application

    messages: list[str] = []

    def collect_message(severity: QtMsgType, _context: object, message: str) -> None:
        messages.append(message)
        if severity == QtMsgType.QtFatalMsg:
            _exit_before_abort(cause=messages[0])

    previous_handler = qInstallMessageHandler(collect_message)
    try:
        return Application(["misslens"])
    finally:
        qInstallMessageHandler(previous_handler)
        for message in messages:
            print(message, file=sys.stderr)


def _exit_before_abort(cause: str) -> NoReturn:
    """Reports what the checks did not foresee. Qt aborts as soon as its handler returns, so nothing can be raised."""
    print(f"misslens: The window cannot open: {_as_clause(cause)}. {_NO_WINDOW_ADVICE}", file=sys.stderr, flush=True)
    os._exit(_INPUT_ERROR_STATUS)


def _check_display() -> None:
    """Passes if any of the platforms that Qt would try in turn can work."""
    default_platforms = "wayland;xcb" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    platforms = os.environ.get("QT_QPA_PLATFORM") or default_platforms
    errors = []
    for platform in platforms.split(";"):
        try:
            _check_platform(platform)
        except InputError as error:
            errors.append(error)
        except OSError as error:
            errors.append(_explain_library_error(error))
        else:
            return
    # X11 is tried last, and its error is the useful one only if there is an X11 display.
    if os.environ.get("DISPLAY"):
        raise errors[-1]
    raise errors[0]


def _check_platform(platform: str) -> None:
    """Checks the two platforms that need a display, and leaves any other to Qt."""
    if platform == "xcb":
        _check_x11()
    elif platform == "wayland":
        _check_wayland()


def _check_x11() -> None:
    display = os.environ.get("DISPLAY")
    if not display:
        raise InputError("There is no display for the window: DISPLAY is not set.", _NO_WINDOW_ADVICE)
    _load_platform_plugin("xcb")
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: a bare X server resets when its last client leaves.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise InputError(f"The display {display} cannot be reached.", _NO_WINDOW_ADVICE)


def _check_wayland() -> None:
    _load_platform_plugin("wayland")
    # Connecting would use up a connection that was handed down.
    if "WAYLAND_SOCKET" in os.environ:
        return
    display = os.environ.get("WAYLAND_DISPLAY") or "wayland-0"
    socket_path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), display)
    if not os.path.exists(socket_path):  # noqa: PTH110 - never raises
        raise InputError(f"The Wayland display {display} cannot be reached.", _NO_WINDOW_ADVICE)


def _load_platform_plugin(platform: str) -> None:
    """Qt blames libxcb-cursor0 for every failure, whereas the system's loader names the real cause."""
    pyside = find_spec("PySide6")
    if not pyside or not pyside.origin:
        return
    plugin_folder = Path(pyside.origin).parent / "Qt/plugins/platforms"
    for plugin in plugin_folder.glob(f"libq{platform}.so"):
        ctypes.CDLL(str(plugin))


def _explain_library_error(error: Exception) -> InputError:
    library = _MISSING_LIBRARY.match(str(error))
    if library is None:
        return InputError(f"Qt cannot be loaded: {_as_clause(str(error))}.", _NO_WINDOW_ADVICE)
    package = _debian_package(library["name"], library["version"])
    return InputError(
        f"The window needs the system library {library['file']}, which is missing.",
        f"On Debian or Ubuntu, run: sudo apt-get install {package}",
    )


def _debian_package(library_name: str, version: str) -> str:
    """Debian names a package after its library, with a few exceptions."""
    if library_name in _IRREGULAR_PACKAGES:
        return _IRREGULAR_PACKAGES[library_name]
    separator = "-" if library_name[-1].isdigit() else ""
    return f"{library_name.lower()}{separator}{version}"


def _as_clause(message: str) -> str:
    """Returns the message on one line and without its full stop."""
    return " ".join(message.split()).rstrip(".")
