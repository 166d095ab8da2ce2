"""The pictures of the README and the reference pages."""

from camera import Camera
from PySide6.QtCore import Qt

_PAYMENTS = {
    "label": "label",
    "score": "score",
    "compare": "challenger",
    "positive": "fraud",
    "unknown": "pending",
    "id": "id",
    "threshold": 65,
    "cost_fp": 15,
    "cost_fn_column": "amount",
    "cost_unit": "EUR",
}
_CONCLUSION = "The model is nearly blind at cash machines. Flag those payments from a score of 20."


def capture(camera: Camera) -> None:
    _import_step(camera)
    _card_payments(camera)
    _fix_and_next_run(camera)
    _export_step(camera)
    _review(camera)
    _incidents_in_the_dark_theme(camera)


def _import_step(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open(camera.copy_sample("card-payments.csv"))
    analyst.pick(analyst.dialog.values.pickers["fraud"], "positive")
    analyst.pick(analyst.dialog.values.pickers["pending"], "unknown")
    camera.save("import", analyst.dialog)
    analyst.click("Cancel")


def _card_payments(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Card payments")
    camera.save("threshold")
    analyst.page("Breakdown")
    camera.save("breakdown")
    analyst.page("Compare")
    camera.save("compare")
    analyst.menu("Close")


def _fix_and_next_run(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Card payments")
    analyst.page("Review")
    analyst.settle()
    analyst.click("Make it a cause")
    analyst.change(also_flag="channel=atm and score>=30", never_flag="amount<15")
    analyst.page("Fix")
    camera.save("fix")
    analyst.menu("Add next run")
    analyst.click("Add")
    camera.save("runs")
    analyst.menu("Close")


def _export_step(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open(camera.copy_sample("card-payments.csv"), **_PAYMENTS)
    analyst.page("Review")
    analyst.settle()
    analyst.click("Make it a cause")
    analyst.change(also_flag="channel=atm and score>=20")
    analyst.click("Export report")
    dialog = analyst.dialog
    dialog.form.controls["title"].setText("Card fraud: a rule for cash machines")
    dialog.form.controls["conclusion"].setPlainText(_CONCLUSION)
    dialog.pdf.setText("card-payments-report.pdf")
    dialog.folder.setText("card-payments-report")
    analyst.until(lambda: dialog.preview.is_at_rest)
    camera.save("export", dialog)
    analyst.click("Cancel")
    analyst.settle()
    camera.save_page("report", 0)
    analyst.menu("Close")


def _review(camera: Camera) -> None:
    analyst = camera.analyst
    analyst.open_sample("Scam messages")
    analyst.page("Review")
    analyst.settle()
    analyst.click("Make it a cause")
    analyst.settle()
    # On the Review page, A adds a cause, C confirms the label and moves on, and 2 gives the second cause.
    analyst.type("adisguised spelling")
    analyst.press(Qt.Key.Key_Return)
    analyst.type("c2")
    camera.save("review")
    analyst.menu("Close")


def _incidents_in_the_dark_theme(camera: Camera) -> None:
    camera.analyst.menu("Dark")
    camera.analyst.open_sample("Server incidents")
    camera.save("incidents")
