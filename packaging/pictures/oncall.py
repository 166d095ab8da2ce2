"""The pictures of the guide for on-call and security analysts."""

from camera import Camera
from PySide6.QtCore import Qt

from misslens.gui.pages.fix.pages_card import PagesCard

_HOLD_AND_COOLDOWN = ["2 minutes", "2 hours"]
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

    camera.save_page("oncall-report", _PAGE_OF_MISSES, with_cases=True)
