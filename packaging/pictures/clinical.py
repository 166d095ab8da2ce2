"""The pictures of the clinical guide."""

from camera import Camera
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from misslens.reports.writers.pdf.report import render_pages
from tests.reports.scenes import build_report_data

_PIXELS_PER_INCH = 90
_CONCLUSION = "At 22 ng/L, Marker A is specific. It should not rule out infarction within three hours of onset."


def capture(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Blood markers")
    analyst.change(choose="youden", compare=["Marker B (µg/L)", "Marker C (mg/L)"])
    analyst.page("Review")
    camera.save("clinical-review")
    analyst.click("Make it a slice")

    threshold_page = analyst.page("Threshold")
    analyst.click("For a paper")
    analyst.pick(threshold_page.curve_picker, "ROC for a paper")
    camera.save("clinical-table")

    analyst.change(with_section=["paper"], conclusion=_CONCLUSION)
    page_one, *_ = render_pages(build_report_data(analyst.workspace.analysis), _PIXELS_PER_INCH)
    page = QLabel()
    page.setPixmap(QPixmap.fromImage(QImage.fromData(page_one)))
    page.resize(page.pixmap().size())
    camera.save("clinical-report", page)
