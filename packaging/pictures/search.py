"""The pictures of the guide to comparing search runs."""

from camera import Camera
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from misslens.gui.state.adding_detectors import add_file
from misslens.reports.writers.pdf.report import render_pages
from misslens.resources import resource
from tests.reports.scenes import build_report_data

_LOST_COLUMN = 4
_PIXELS_PER_INCH = 90


def capture(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Help-centre search")
    camera.save("search-queries")

    analyst.click_cell(analyst.page("Queries").differences.queries, 0, _LOST_COLUMN)
    analyst.settle()
    analyst.press(Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    analyst.type("aerror code")
    analyst.press(Qt.Key.Key_Return)
    analyst.click_cell(analyst.page("Review").table, 0, 0)
    camera.save("search-review")

    report = build_report_data(analyst.workspace.analysis, with_cases=True)
    page_one, *_ = render_pages(report, _PIXELS_PER_INCH)
    page = QLabel()
    page.setPixmap(QPixmap.fromImage(QImage.fromData(page_one)))
    page.resize(page.pixmap().size())
    camera.save("search-report", page)

    add_file(analyst.workspace, resource("samples") / "hybrid.run")
    analyst.page("Compare")
    camera.save("search-compare")
