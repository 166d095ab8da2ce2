"""The files that macOS asks the program to open."""

import subprocess
import sys

# In a process of its own, since the other tests share a plain application.
SCRIPT = """
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QDialog, QWidget
from misslens.gui.shell.file_opening import Application, FileOpening

def send(name):
    application.sendEvent(application, QFileOpenEvent(name))

application = Application(["misslens", "-platform", "offscreen"])
window = QWidget()
file_opening = FileOpening(window, print)
send("early.misslens")
send("argument.csv")
print("begun")
file_opening.begin()
send("later.csv")
dialog = QDialog(window, modal=True)
dialog.show()
send("during-a-dialog.csv")
"""


def test_a_file_waits_for_the_window_and_the_programs_own_arguments_are_passed_over():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, "argument.csv"], text=True)
    assert output.split() == ["begun", "early.misslens", "later.csv"]
