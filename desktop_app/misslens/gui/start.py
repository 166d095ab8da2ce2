"""Runs the window until it is closed. Qt is imported late, so that its absence can be explained."""

import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, NamedTuple

from misslens.analysis.connecting import named_data
from misslens.analysis.plan import settings_among, with_options
from misslens.core.addresses import Login, is_address, parse_login
from misslens.core.errors import InputError
from misslens.core.row_work import row_work
from misslens.gui.shell.display import qt_application
from misslens.reading.locations import login_of
from misslens.reading.sources import DataSource, SourceLike, as_source
from misslens.reading.warehouse.databases import check_has_drivers
from misslens.resources import resource
from misslens.settings.settings import Settings
from misslens.temporary_files import handling_termination

if TYPE_CHECKING:
    from misslens.analysis.analysis import Analysis
    from misslens.gui.shell.window import Window

_FIRST_PAINT_MILLISECONDS = 30
_SIGNAL_CHECK_MILLISECONDS = 250
_PIXMAP_CACHE_KILOBYTES = 200_000


class _NamedTable(NamedTuple):
    """A database's table as the command line names it, before any connection."""

    login: Login
    name: str | None


def run_window(
    data: SourceLike | None, options: Mapping[str, Any], save_project: Path | None, table: str | None = None
) -> int:
    # Bad data or options are refused before there is a window.
    _check_options(options)
    if is_address(data) and save_project is None:
        check_has_drivers()
        # The window can ask for a password or a table.
        _run_until_closed(_NamedTable(parse_login(str(data)), table), options, keeps_data_open=False)
        return 0
    data = named_data(data, table)
    source = None if data is None else as_source(data)
    if save_project is not None:
        run_name = _save_project(source, options, save_project)
        options = {"run": run_name, "connect": options.get("connect") or login_of(source)}
        source = as_source(save_project)

    _run_until_closed(source, options, keeps_data_open=False)
    return 0


@contextmanager
def shown_until_closed(source: DataSource | None, options: Mapping[str, Any]) -> Iterator["Analysis | None"]:
    """Gives what was open when the window closed, if anything, with its data still to be read."""
    _check_options(options)
    analysis = _run_until_closed(source, options, keeps_data_open=True)
    try:
        yield analysis
    finally:
        if analysis is not None and analysis.loaded is not None:
            analysis.loaded.inputs.close()


def show_refusal(error: InputError) -> None:
    """Says why no window opens, where there is no console to say it in."""
    qt_application()
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QMessageBox

    message = QMessageBox(QMessageBox.Icon.Warning, "MissLens", str(error))
    message.setTextFormat(Qt.TextFormat.PlainText)
    message.exec()


def _check_options(options: Mapping[str, Any]) -> None:
    with_options(Settings(), settings_among(options))


def _run_until_closed(
    source: DataSource | _NamedTable | None, options: Mapping[str, Any], *, keeps_data_open: bool
) -> "Analysis | None":
    application = qt_application()
    from PySide6.QtCore import QTimer

    from misslens.gui.shell.file_opening import FileOpening
    from misslens.gui.shell.window import Window
    from misslens.gui.state.pacing import paced

    configure_application()
    window = Window()
    window.workspace.keeps_data_open = keeps_data_open
    file_opening = FileOpening(window, window.opener.open)

    def begin() -> None:
        _begin(window, source, options)
        file_opening.begin()

    try:
        with _showing_unexpected_errors(window), _closing_on_interrupt(window):
            window.show()
            QTimer.singleShot(_FIRST_PAINT_MILLISECONDS, window, begin)
            with paced(window.workspace), row_work(allowed=False):
                application.exec()
    finally:
        window.deleteLater()
    return window.workspace.analysis if window.workspace.is_open else None


def configure_application() -> None:
    from PySide6.QtGui import QIcon, QPixmapCache
    from PySide6.QtWidgets import QApplication

    from misslens.gui.widgets.fonts import install_font
    from misslens.gui.widgets.style import Style

    if isinstance(QApplication.style(), Style):
        return
    QApplication.setApplicationName("MissLens")
    QApplication.setDesktopFileName("misslens")
    QApplication.setStyle(Style())
    install_font()
    QApplication.setWindowIcon(QIcon(str(resource("icon.svg"))))
    # Curves are kept as pixels, and at double scale they outgrow the default cache.
    QPixmapCache.setCacheLimit(_PIXMAP_CACHE_KILOBYTES)


def _save_project(source: DataSource | None, options: Mapping[str, Any], path: Path) -> str:
    """Returns the name of the run that the data is there."""
    from misslens.analysis.analysis import open_analysis
    from misslens.analysis.cache.reopening import keep

    with open_analysis(source, options) as analysis:
        saved = analysis.saved_as(path, lock_threshold=False)
        keep(saved.loaded, saved.review_index)
    assert saved.project is not None
    return saved.project.run.name


def _begin(window: "Window", source: DataSource | _NamedTable | None, options: Mapping[str, Any]) -> None:
    if isinstance(source, _NamedTable):
        window.opener.open_database(source.login, source.name, options)
    elif source is not None:
        window.opener.open(source, options)
    # The view is built on first use. Here that overlaps with reading the file, or with choosing one.
    _ = window.analysis_view
    if source is None and options:
        window.opener.type_matrix(options)


@contextmanager
def _showing_unexpected_errors(window: "Window") -> Iterator[None]:
    from PySide6.QtWidgets import QMessageBox

    from misslens.gui.dialogs.messages import show_message
    from misslens.project.error_log import log_unexpected_error

    def show_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        message = log_unexpected_error(error)
        # An error in painting comes back with every frame.
        if not window.findChildren(QMessageBox):
            show_message(window, "Unexpected error", message, QMessageBox.Icon.Warning)

    previous_hook = sys.excepthook
    sys.excepthook = show_error
    try:
        yield
    finally:
        sys.excepthook = previous_hook


@contextmanager
def _closing_on_interrupt(window: "Window") -> Iterator[None]:
    """Makes Ctrl+C, or a request to terminate, close the window in good order."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    def close_windows(*_: object) -> None:
        QTimer.singleShot(0, window, QApplication.closeAllWindows)

    previous_handler = signal.signal(signal.SIGINT, close_windows)
    # Python sees a signal only while it runs, so a timer wakes it.
    waker = QTimer(window, interval=_SIGNAL_CHECK_MILLISECONDS)
    waker.timeout.connect(lambda: None)
    waker.start()
    try:
        with handling_termination(close_windows):
            yield
    finally:
        waker.stop()
        signal.signal(signal.SIGINT, previous_handler)
