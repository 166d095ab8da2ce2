"""The pictures of the guide for machine learning, taken along its steps."""

from camera import Camera
from PySide6.QtCore import Qt

REQUIREMENTS = ("current.changed.newly_missed <= 5", "slices.text has gift.yes.recall >= 80%", "precision >= 85%")


def capture(camera: Camera) -> None:
    camera.analyst.open_sample("Scam messages")
    _explain_the_misses(camera)
    _compare_the_versions(camera)
    _set_the_gate(camera)
    _report(camera)


def _explain_the_misses(camera: Camera) -> None:
    analyst = camera.analyst
    page = analyst.page("Review")
    analyst.settle()
    for place in range(2):
        analyst.click(page.patterns.findings[place].make_cause)
        analyst.settle()
    unexplained = page.causes.unexplained
    analyst.click(unexplained.viewport(), unexplained.row_area(0).center())
    analyst.pick(page.order, "Lowest score first")
    analyst.click_cell(page.table, 0, 2)
    analyst.type("ww")
    camera.save("ml-review")


def _compare_the_versions(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.page("Compare")
    analyst.settle()
    analyst.click("Compare with both")
    camera.save("ml-compare")


def _set_the_gate(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.click("Pin as current")
    _put_in_force(camera, "score_v2")
    analyst.menu("Requirements")
    for requirement in REQUIREMENTS:
        analyst.fill(analyst.dialog.field, requirement, Qt.Key.Key_Return)
    camera.save("ml-gate", analyst.dialog)
    analyst.click("Close")


def _put_in_force(camera: Camera, version: str) -> None:
    analyst = camera.analyst
    analyst.pick(analyst.analysis_view.header.score, version)
    analyst.set_threshold("0.5")


def _report(camera: Camera) -> None:
    analyst = camera.analyst
    _put_in_force(camera, "score_v3")
    analyst.change(conclusion="Ship v3. It catches the gift-card and new-number scams. Words in disguise are next.")
    analyst.click("Export report")
    analyst.until(lambda: analyst.dialog.preview.is_at_rest)
    camera.save("ml-report", analyst.dialog.preview)
    analyst.click("Cancel")
