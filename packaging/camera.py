"""What the modules in `pictures/` take their pictures with."""

import io
import shutil
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtWidgets import QWidget

from misslens.gui.state.exporter import draft_report
from misslens.reports.writers.pdf.report import render_pages
from misslens.resources import resource
from tests.gui.analyst import Analyst

_PIXELS_PER_INCH = 90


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
        self._write(name, ImageQt.fromqpixmap(subject.grab()))

    def save_page(self, name: str, number: int, *, with_cases: bool = False) -> None:
        """Captures a page of the report as it stands. The first is number 0."""
        self.analyst.settle()
        report = draft_report(self.analyst.workspace).version({}, with_cases=with_cases)
        self._write(name, Image.open(io.BytesIO(render_pages(report, _PIXELS_PER_INCH)[number])))

    def _write(self, name: str, picture: Image.Image) -> None:
        # A palette makes the file about a third of the size.
        small = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
        small.save(self._images_folder / f"{name}.png", optimize=True)
