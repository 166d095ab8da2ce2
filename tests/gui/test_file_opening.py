"""The files that macOS asks the program to open."""

import sys
from pathlib import Path

from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from misslens.gui.shell.file_opening import FileOpening


def test_a_file_waits_for_the_window_and_the_programs_own_arguments_are_passed_over(qapp, monkeypatch):
    def send(name):
        QApplication.sendEvent(qapp, QFileOpenEvent(name))

    monkeypatch.setattr(sys, "orig_argv", ["python", "/bin/misslens"])
    window = QWidget()
    opened = []
    file_opening = FileOpening(window, opened.append)
    qapp.installEventFilter(file_opening)
    try:
        send("/early.misslens")
        send("/bin/misslens")
        assert opened == []
        file_opening.begin()
        send("/later.csv")
        dialog = QDialog(window, modal=True)
        dialog.show()
        send("/during-a-dialog.csv")
        dialog.close()
    finally:
        qapp.removeEventFilter(file_opening)
    assert opened == [Path("/early.misslens"), Path("/later.csv")]
