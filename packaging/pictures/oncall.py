"""The pictures of the guide for on-call and security analysts."""

from camera import Camera
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from misslens.gui.pages.fix.pages_card import PagesCard
from misslens.reports.writers.pdf.report import render_pages
from tests.reports.scenes import build_report_data

_HOLD_AND_COOLDOWN = ["2 minutes", "2 hours"]
_PIXELS_PER_INCH = 90
_PAGE_OF_MISSES = 2


def capture(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Server incidents")
    incidents = analyst.page("Incidents")
    analyst.click_cell(incidents.table, 0, 0)
    camera.save("oncall-incidents")

    analyst.click("Review this incident")
    analyst.settle()
    # On the Review page, A adds a cause.
    analyst.type("aslow rise")
    analyst.press(Qt.Key.Key_Return)
    camera.save("oncall-review")

    analyst.page("Compare")
    analyst.click("By date")
    analyst.fill(analyst.dialog.form.controls["held_out_from"], "2025-03-06", Qt.Key.Key_Return)
    trials = analyst.page("Fix").findChild(PagesCard).table
    analyst.settle()
    pairs = [row[:2] for row in analyst.rows(trials)]
    analyst.click_cell(trials, pairs.index(_HOLD_AND_COOLDOWN), 0)
    analyst.settle()
    analyst.click("Lock and reveal")
    camera.save("oncall-fix")

    report = build_report_data(analyst.workspace.analysis, with_cases=True)
    page = QLabel()
    page.setPixmap(QPixmap.fromImage(QImage.fromData(render_pages(report, _PIXELS_PER_INCH)[_PAGE_OF_MISSES])))
    page.resize(page.pixmap().size())
    camera.save("oncall-report", page)
