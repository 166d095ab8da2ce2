"""macOS asks a running program to open a file, where other systems start it with the file's name."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QWidget


class Application(QApplication):
    """Announces the files that the Finder or the Dock sends. An event filter would meet every widget's events too."""

    file_sent = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_sent.emit(event.file())
        return super().event(event)


class FileOpening(QObject):
    """Opens those files in a window. One that comes early waits for `begin`."""

    def __init__(self, window: QWidget, open_file: Callable[[Path], None]) -> None:
        super().__init__(window)
        self._open_file = open_file
        self._has_begun = False
        self._waiting: Path | None = None
        # At launch macOS sends the program's own arguments too, its script among them. Qt drops only those that it has.
        self._arguments = set(sys.orig_argv[1:])
        application = QApplication.instance()
        if isinstance(application, Application):
            application.file_sent.connect(self._receive)

    def begin(self) -> None:
        self._has_begun = True
        if self._waiting is not None:
            self._open_file(self._waiting)

    def _receive(self, name: str) -> None:
        if name in self._arguments:
            self._arguments.remove(name)
        elif not self._has_begun:
            self._waiting = Path(name)
        elif QApplication.activeModalWidget() is None:
            self._open_file(Path(name))
        else:
            # A dialog works on the data that is open.
            QApplication.beep()
