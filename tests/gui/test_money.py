"""Costs as a formula, the money blocked, and handing the policy over, in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from misslens.evaluation.backtest import blocked_money
from misslens.gui.pages.ids import PageId
from tests.gui import data
from tests.gui.reviewer import reviewed_ids
from tests.gui.test_remedies import follow_remedy


def blocked_text(loans, threshold):
    return f"{loans.amount[(loans.score >= threshold) & (loans.outcome == 'good')].sum():,}"


def test_a_formula_is_typed_in_the_card_or_filled_in_the_dialog(analyst, loans):
    panel = analyst.analysis_view.summary_panel
    analyst.fill(panel.costs["cost_fn"], "50% * amount + 2")
    analyst.menu("Costs")
    controls = analyst.dialog.form.controls
    assert not controls["cost_fp_rate"].isVisible()
    assert controls["cost_fn_rate"].text() == "0.5"
    analyst.fill(controls["cost_fn_rate"], "200%")
    analyst.click("Apply")
    assert panel.costs["cost_fn"].text() == "2 × amount + 2"
    cost = (2 * data.misses(loans, 0.5).amount + 2).sum() + data.count_cells(loans, 0.5).fp
    assert panel.total.text() == f"Cost {cost:,}"


def test_the_money_blocked_is_never_that_of_another_threshold(analyst, loans, monkeypatch):
    monkeypatch.setattr(blocked_money, "MOST_RANKED", 400)
    analyst.change(cost_fn_column="amount")
    figure = analyst.analysis_view.summary_panel.blocked
    assert figure.text() == blocked_text(loans, 0.5)
    analyst.workspace.change({"threshold": 0.2})
    assert figure.text() == "…"
    analyst.until(lambda: figure.text() == blocked_text(loans, 0.2))
    analyst.click(figure)
    assert analyst.analysis_view.page(PageId.REVIEW).isVisible()


def test_the_money_follows_a_corrected_label_and_then_another_rate(analyst, loans, page):
    analyst.change(cost_fn_column="amount", cost_fn_extra=5)
    analyst.press(Qt.Key.Key_W)
    (corrected_id,) = reviewed_ids(page)
    bad = loans[(loans.outcome == "bad") & (loans.id != corrected_id)]

    def check(outcome, rate):
        loss = rate * bad.amount + 5
        assert outcome.cost.misses == pytest.approx(loss[bad.score < 0.5].sum())
        assert outcome.metrics["value_recall"].value == pytest.approx(loss[bad.score >= 0.5].sum() / loss.sum())

    check(analyst.workspace.evaluation.after_review, rate=1)
    analyst.change(corrected_labels=True)
    analyst.change(cost_fn_rate=0.1)
    check(analyst.workspace.evaluation.outcome, rate=0.1)


def test_the_remedy_for_a_weight_that_is_a_cost(analyst, loans):
    analyst.change(cost_fn_column="amount", weight="amount")
    follow_remedy(analyst, "weight-is-cost")
    assert (analyst.workspace.settings.weight, analyst.workspace.settings.cost_fn_column) == (None, "amount")


def test_copying_the_policy(analyst, loans):
    messages = []
    analyst.workspace.announced.connect(messages.append)
    analyst.change(also_flag="region=south and amount>900", time="day", cooldown="1d")
    analyst.menu("Copy the policy in words")
    assert "2. Also flag when region=south and amount>900." in QGuiApplication.clipboard().text()
    analyst.page(PageId.FIX)
    analyst.click("Copy as SQL")
    assert """WHEN TRIM("region") = 'south' AND "amount" > 900 THEN 1""" in QGuiApplication.clipboard().text()
    assert messages[-1] == "Copied the policy as SQL, without the cool-down of 1d, which one row cannot decide."


def test_the_cost_has_its_interval_once_costs_are_stated(analyst, loans):
    panel = analyst.analysis_view.summary_panel
    page = analyst.page(PageId.THRESHOLD)

    def shaded():
        return {series.name for series in page.cost.plot.chart.series} & {"as cheap", "95% band"}

    assert (panel.cost_interval.text(), page.least_cost.toolTip(), shaded()) == ("", "", set())
    analyst.fill(panel.costs["cost_fn"], "8")
    cells = data.count_cells(loans, 0.5)
    low, high = map(int, panel.cost_interval.text().replace(",", "").split("–"))
    assert low < 8 * cells.fn + cells.fp < high
    assert "Fay-Feuer" in panel.cost_interval.toolTip()
    assert "could be as cheap" in page.least_cost.toolTip()
    assert shaded() == {"as cheap", "95% band"}

    analyst.fill(panel.costs["cost_fn"], "8000000000")
    assert panel.cost_interval.text().endswith("B")
    analyst.change(cost_unit="minutes of an analyst")
    assert panel.cost_interval.text() == ""
    assert panel.total.width() >= min(panel.total.sizeHint().width(), 250)
