"""macOS asks a running program to open a file, where other systems start it with the file's name."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QWidget


class FileOpening(QObject):
    """Passes on the files that the Finder or the Dock sends. One that comes early waits for `begin`."""

    def __init__(self, window: QWidget, open_file: Callable[[Path], None]) -> None:
        super().__init__(window)
        self._open_file = open_file
        self._has_begun = False
        self._waiting: Path | None = None
        # At launch macOS sends the program's own arguments too, its script among them. Qt drops only those that it has.
        self._arguments = set(sys.orig_argv[1:])

    def begin(self) -> None:
        self._has_begun = True
        if self._waiting is not None:
            self._open_file(self._waiting)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return False
        if event.file() in self._arguments:
            self._arguments.remove(event.file())
        elif not self._has_begun:
            self._waiting = Path(event.file())
        elif QApplication.activeModalWidget() is None:
            self._open_file(Path(event.file()))
        else:
            # A dialog works on the data that is open.
            QApplication.beep()
        return True
