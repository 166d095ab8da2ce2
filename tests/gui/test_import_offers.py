"""What the import step offers without insisting, and the remedies for what was left open."""

import numpy as np
import pandas as pd

from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.remedies import REMEDIES
from tests.gui.test_import_step import FORWARD, LABELS, control, write
from tests.reading import late_labels


def offered(analyst):
    return {offer.text: [text for text, _ in offer.choices] for offer in analyst.dialog.offers.offers}


def test_the_kind_of_weights_is_asked_for_each_column_with_the_likely_answer_first(analyst, tmp_path):
    weights = {"w": [1] * 10 + [50] * 30, "size": range(1, 41), "share": [2.5] * 10 + [50] * 30}
    analyst.open(write(tmp_path / "d.csv", score=FORWARD, label=LABELS, **weights))
    assert not analyst.dialog.offers.isVisible()
    analyst.pick(control(analyst, "weight"), "share")
    assert analyst.dialog.preview.settings.weight == "share"
    assert not analyst.dialog.offers.isVisible()
    analyst.pick(control(analyst, "weight"), "size")
    assert offered(analyst)["What does a weight in “size” stand for?"][0].startswith("Identical")
    analyst.click("Identical cases")
    assert analyst.dialog.preview.settings.weight_kind == "frequency"
    assert not analyst.dialog.offers.isVisible()

    analyst.pick(control(analyst, "weight"), "w")
    assert offered(analyst)["What does a weight in “w” stand for?"][0].startswith("Others")
    analyst.click("Open")
    assert "exactly 50" in analyst.warnings
    REMEDIES["weights-look-sampled"](analyst.workspace).action()
    analyst.wait()
    assert analyst.workspace.settings.weight_kind == "sampling"
    assert "exactly 50" not in analyst.warnings


def test_the_time_and_customers_whose_rows_share_their_labels_are_offered(analyst, tmp_path):
    generator = np.random.default_rng(0)
    customer = generator.integers(200, size=1000)
    label = (customer % 5 == 0).astype(int)
    names = [f"C{number:04}" for number in customer]
    score = generator.normal(size=1000) + label
    paid = pd.date_range("2025-01-01", periods=1000, freq="h")
    analyst.open(write(tmp_path / "d.csv", customer=names, paid=paid, score=score, label=label))
    analyst.click("Use it as the time")
    analyst.click("Treat them as related")
    assert offered(analyst) == {}
    analyst.click("Open")
    assert analyst.workspace.settings.time == "paid"
    assert analyst.workspace.settings.cluster == "customer"
    assert "too narrow" not in analyst.warnings

    analyst.change(cluster=None)
    assert "Rows with the same “customer”" in analyst.warnings
    REMEDIES["rows-not-independent"](analyst.workspace).action()
    analyst.wait()
    assert analyst.workspace.settings.cluster == "customer"
    assert "too narrow" not in analyst.warnings


def test_late_labels_are_shown_and_left_out_with_one_click(analyst, tmp_path):
    frame = late_labels.payments(rows=2000)
    path, options = late_labels.write_files(frame, tmp_path)
    analyst.open(path, **options)
    card = analyst.page(PageId.LABELS).maturity
    assert "“chargeback_date” seems to say" in card.words.text()
    analyst.workspace.dialog_wanted.emit(DialogId.COLUMNS)
    analyst.wait()
    analyst.click("Check for late labels")
    analyst.click("Apply")
    assert "have yet to arrive" in analyst.warnings
    wait = analyst.rows(card.table)[0][-1]
    assert card.next_step.text() == f"Leave out the last {wait}"

    analyst.click(card.next_step)
    is_young = frame.time > frame.time.max() - pd.Timedelta(wait)
    assert analyst.workspace.evaluation.split.row_counts.filtered == is_young.sum()
    assert "have had time" in card.words.text()
    assert not card.next_step.isVisible()
    assert "have yet to arrive" not in analyst.warnings
