"""Remakes docs/images from the synthetic samples: `python packaging/screenshots.py`, with the test extra installed.

Qt, MissLens and the tests are imported only after `main` has set up the module path and the user's folders.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

    from tests.gui.analyst import Analyst

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs" / "images"


def save_screenshot(analyst: "Analyst", name: str, widget: "QWidget | None" = None) -> None:
    """Captures the widget, or else the whole window, once nothing is still being worked out."""
    analyst.settle()
    subject = widget or analyst.window
    subject.grab().save(str(IMAGES / f"{name}.png"))


def capture_import_dialog(analyst: "Analyst", scratch_folder: Path) -> None:
    from misslens.resources import resource

    data = shutil.copy(resource("samples") / "card-payments.csv", scratch_folder)
    analyst.open(Path(data))
    analyst.pick(analyst.dialog.values.pickers["fraud"], "positive")
    analyst.pick(analyst.dialog.values.pickers["pending"], "unknown")
    save_screenshot(analyst, "import", analyst.dialog)
    analyst.click("Cancel")


def capture_card_payments(analyst: "Analyst") -> None:
    analyst.open_sample("Card payments")
    save_screenshot(analyst, "threshold")
    analyst.page("Breakdown")
    save_screenshot(analyst, "breakdown")
    analyst.page("Compare")
    save_screenshot(analyst, "compare")
    analyst.menu("Close")


def capture_fix_and_next_run(analyst: "Analyst") -> None:
    analyst.open_sample("Card payments")
    analyst.page("Review")
    analyst.settle()
    analyst.click("Make it a cause")
    analyst.change(also_flag="channel=atm and score>=30", never_flag="amount<15")
    analyst.page("Fix")
    save_screenshot(analyst, "fix")
    analyst.menu("Add next run")
    analyst.click("Add")
    save_screenshot(analyst, "runs")
    analyst.menu("Close")


def capture_review(analyst: "Analyst") -> None:
    from PySide6.QtCore import Qt

    analyst.open_sample("Scam messages")
    analyst.page("Review")
    analyst.settle()
    analyst.click("Make it a cause")
    analyst.settle()
    # On the Review page, A adds a cause, C confirms the label and moves on, and 2 gives the second cause.
    analyst.type("adisguised spelling")
    analyst.press(Qt.Key.Key_Return)
    analyst.type("c2")
    save_screenshot(analyst, "review")
    analyst.menu("Close")


def capture_incidents_in_the_dark_theme(analyst: "Analyst") -> None:
    analyst.menu("Dark")
    analyst.open_sample("Server incidents")
    save_screenshot(analyst, "incidents")


def capture_all(scratch_folder: Path) -> None:
    from PySide6.QtWidgets import QApplication

    from tests.gui.analyst import Analyst

    application = QApplication([])
    analyst = Analyst()
    analyst.workspace.preferences.set("reviewer", "analyst")
    # The status bar names the project's folder, which differs from run to run.
    analyst.window.status.hide()
    analyst.window.setContentsMargins(0, 0, 0, 12)

    capture_import_dialog(analyst, scratch_folder)
    capture_card_payments(analyst)
    capture_fix_and_next_run(analyst)
    capture_review(analyst)
    capture_incidents_in_the_dark_theme(analyst)

    analyst.close()
    application.quit()


def main() -> None:
    sys.path.insert(0, str(ROOT))
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch_folder:
        os.environ["XDG_DATA_HOME"] = scratch_folder
        os.environ["XDG_CONFIG_HOME"] = scratch_folder
        capture_all(Path(scratch_folder))


if __name__ == "__main__":
    main()
