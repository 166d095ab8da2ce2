"""Starts the window in a process of its own, because the failure that is guarded against is an abort."""

import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from misslens.gui.shell.display import _explain_library_error

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="displays and libraries are checked on Linux")

TIMEOUT_SECONDS = 120


@pytest.fixture
def environment(tmp_path):
    """Environment variables with no display, and with a temporary home folder."""
    desktop_prefixes = ("QT_", "XDG_", "WAYLAND_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(desktop_prefixes)}
    return inherited | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path), "DISPLAY": "", "LANG": "C.UTF-8"}


@pytest.fixture
def offscreen_environment(environment):
    return environment | {"QT_QPA_PLATFORM": "offscreen"}


def startup_error(environment, **overrides):
    """Starts the program, expects it to fail with a single line, and returns that line."""
    command = [sys.executable, "-m", "misslens"]
    process = subprocess.run(
        command, env=environment | overrides, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )
    assert process.returncode == 2, process.stderr
    assert len(process.stderr.splitlines()) == 1, process.stderr
    return process.stderr


@pytest.mark.parametrize("platform", ["", "xcb"])
def test_no_display(environment, platform):
    message = startup_error(environment, QT_QPA_PLATFORM=platform)
    assert "DISPLAY is not set" in message
    assert "misslens report" in message


def test_unreachable_display(environment, tmp_path):
    display = str(tmp_path / "gone")
    message = startup_error(environment, DISPLAY=display)
    assert f"{display} cannot be reached" in message


def test_unreachable_wayland_display(environment):
    message = startup_error(environment, WAYLAND_DISPLAY="gone")
    # A machine without Wayland's libraries is told of those first.
    assert "Wayland display gone cannot be reached" in message or "install libwayland" in message


def test_x11_is_tried_after_wayland(environment, tmp_path):
    x11_display = str(tmp_path / "x11")
    message = startup_error(environment, WAYLAND_DISPLAY="gone", DISPLAY=x11_display)
    assert f"{x11_display} cannot be reached" in message


def test_a_failure_that_only_qt_sees(environment):
    message = startup_error(environment, QT_QPA_PLATFORM="no-such-platform")
    assert '"no-such-platform"' in message


@pytest.mark.parametrize("shadowed", ["libxcb-icccm.so.4", "libEGL.so.1"], ids=["for the display", "for any use of Qt"])
def test_missing_library(environment, tmp_path, shadowed):
    """A system library is shadowed by one that needs a library which no machine has."""
    shiboken_folder = Path(find_spec("shiboken6").origin).parent
    real_library = next(shiboken_folder.glob("libshiboken6*.so*"))
    broken_library = real_library.read_bytes().replace(b"libstdc++.so.6", b"libabsent.so.6")
    (tmp_path / shadowed).write_bytes(broken_library)

    message = startup_error(environment, DISPLAY=str(tmp_path / "gone"), LD_LIBRARY_PATH=str(tmp_path))

    assert "libabsent.so.6, which is missing" in message
    assert message.endswith("apt-get install libabsent6\n")


def test_damaged_library(environment, tmp_path):
    (tmp_path / "libEGL.so.1").touch()
    message = startup_error(environment, LD_LIBRARY_PATH=str(tmp_path))
    assert "libEGL.so.1: file too short" in message


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libX11-xcb.so.1", "libx11-xcb1"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_the_package_that_holds_a_library(library, package):
    loader_error = OSError(f"{library}: cannot open shared object file: No such file or directory")
    error = _explain_library_error(loader_error)
    assert error.remedy.endswith(f" {package}")


SCRIPT_THAT_PRINTS_WHEN_OPEN = """
from misslens.cli.main import main
from misslens.gui.shell.opener import Opener

original_type_matrix = Opener.type_matrix

def type_matrix_and_print(opener, options):
    original_type_matrix(opener, options)
    print("open", flush=True)

Opener.type_matrix = type_matrix_and_print
raise SystemExit(main(["--counts", "8,92,2,9898"]))
"""


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_window_in_good_order(offscreen_environment, tmp_path, signal_number):
    command = [sys.executable, "-c", SCRIPT_THAT_PRINTS_WHEN_OPEN]
    with subprocess.Popen(command, env=offscreen_environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "open\n"
            process.send_signal(signal_number)
            assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            process.kill()
    preferences_file = tmp_path / ".config/MissLens/preferences.ini"
    assert "geometry" in preferences_file.read_text()


SCRIPT_THAT_SHOWS_A_FRAME_TWICE = """
import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

import misslens
from misslens.gui.shell.window import Window

original_show = Window._show_what_is_open

def print_state_and_close(window):
    counts = window.workspace.evaluation.outcome.counts
    error_box = window.findChild(QMessageBox)
    print(counts.cells, error_box.text(), window.isVisible())
    error_box.accept()
    window.close()

def arrange_then_fail(window):
    original_show(window)
    QTimer.singleShot(0, lambda: 1 / 0)
    QTimer.singleShot(0, lambda: print_state_and_close(window))

Window._show_what_is_open = arrange_then_fail
frame = pd.DataFrame({"p": [0.7, 0.6, 0.2], "y": [1, 0, 1]})
for threshold in (0.65, 0.1):
    result = misslens.show(frame, score="p", label="y", threshold=threshold)
print(result.threshold, list(result.cases.index))
"""


def test_show_opens_a_frame_twice_and_an_unexpected_error_is_told_and_logged(offscreen_environment, tmp_path):
    command = [sys.executable, "-c", SCRIPT_THAT_SHOWS_A_FRAME_TWICE]
    output = subprocess.check_output(command, env=offscreen_environment, text=True, timeout=TIMEOUT_SECONDS)
    first_window, second_window, returned = output.splitlines()
    assert first_window.startswith("(1, 0, 1, 1)")
    assert second_window.startswith("(2, 1, 0, 0)")
    assert returned == "0.1 [1]"
    assert "ZeroDivisionError" in first_window
    assert first_window.endswith("errors.log. True")
    error_log = next(tmp_path.rglob("errors.log"))
    assert "Traceback" in error_log.read_text()
