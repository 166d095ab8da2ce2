"""The pictures of the guide for fraud analysts, made by following its steps."""

from camera import Camera
from PySide6.QtCore import Qt


def capture(camera: Camera) -> None:
    camera.analyst.open_sample("Card payments")
    _pin_the_bands(camera)
    _explain_the_misses(camera)
    _backtest_rules(camera)
    _check_the_next_run(camera)
    _report(camera)


def _pin_the_bands(camera: Camera) -> None:
    analyst = camera.analyst
    lines = analyst.page("Fix").policy.settings
    analyst.click("+ Act without review")
    analyst.fill(lines["auto_threshold"].entry, "90", Qt.Key.Key_Return)
    analyst.fill(lines["cost_review"].entry, "5", Qt.Key.Key_Return)
    analyst.click("Pin as current")


def _explain_the_misses(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.page("Review")
    analyst.settle()
    analyst.click("Make it a cause")
    camera.save("fraud-review")


def _backtest_rules(camera: Camera) -> None:
    camera.analyst.click("Try as a rule")
    camera.save("fraud-fix")


def _check_the_next_run(camera: Camera) -> None:
    camera.analyst.click("Add the sample's next run")
    camera.analyst.click("Add")
    camera.save("fraud-next-run")


def _report(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.click("Export report")
    analyst.click(analyst.dialog.form.controls["conclusion"])
    analyst.type("Review all cash withdrawals. Fraud by wallet is new, and needs a fix of its own.")
    preview = analyst.dialog.preview
    analyst.until(lambda: preview.is_at_rest)
    camera.save("fraud-report", preview.view)
    analyst.click("Cancel")
