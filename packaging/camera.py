"""What the modules in `pictures/` take their pictures with."""

import shutil
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtWidgets import QWidget

from misslens.resources import resource
from tests.gui.analyst import Analyst


class Camera:
    """A window to drive through `analyst`, and the means to save what it shows."""

    def __init__(self, images_folder: Path, scratch_folder: Path) -> None:
        self._images_folder = images_folder
        self.scratch_folder = scratch_folder
        self.analyst = Analyst()
        self.analyst.workspace.preferences.set("reviewer", "analyst")
        # The status bar names the project's folder, which differs from run to run.
        self.analyst.window.status.hide()
        self.analyst.window.setContentsMargins(0, 0, 0, 12)

    def copy_sample(self, file_name: str) -> Path:
        """A sample as a user's own file, which opens through the import step."""
        return Path(shutil.copy(resource("samples") / file_name, self.scratch_folder))

    def save(self, name: str, widget: QWidget | None = None) -> None:
        """Captures the widget, or else the whole window, once nothing is still being worked out."""
        self.analyst.settle()
        subject = widget or self.analyst.window
        picture = ImageQt.fromqpixmap(subject.grab()).convert("RGB")
        # A palette makes the file about a third of the size.
        small = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
        small.save(self._images_folder / f"{name}.png", optimize=True)
