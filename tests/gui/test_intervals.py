"""The mark of a rough interval, and the promise of a precision floor, in the window."""

from PySide6.QtCore import Qt

from misslens.gui.pages.ids import PageId
from tests.gui.test_remedies import follow_remedy
from tests.uncertainty.test_rates import customers


def test_a_precision_floor_leads_to_a_threshold_that_can_promise_it(analyst, tmp_path):
    rows = customers(0, 400)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    analyst.open(tmp_path / "rows.csv", label="label", score="score")
    analyst.choose(analyst.analysis_view.header.choose.menu(), "Precision floor")
    analyst.fill(analyst.dialog.form.controls["min_precision"], "60%", Qt.Key.Key_Return)
    assert "To promise precision of 60.0%" in analyst.analysis_view.page(PageId.THRESHOLD).curve_caption.text()
    follow_remedy(analyst, "precision-not-promised")
    assert rows.label[rows.score >= analyst.workspace.evaluation.threshold].mean() > 0.62

    analyst.set_threshold(str(rows.score.nlargest(5).min()))
    assert analyst.metric("Precision")[-1].startswith("≈")
