"""Rules typed into the window, on a table whose engine counts most of its negatives."""

from misslens.gui.pages.ids import PageId
from tests.gui.test_fix import add_rule
from tests.warehouse.tables import in_duckdb, payments


def test_a_new_rule_is_counted_by_the_engine(analyst):
    rows = payments(7).dropna()
    analyst.open(in_duckdb(rows), label="label", score="score", threshold=0.5, cost_fn=9, cost_fp=1, keep_negatives=40)
    analyst.page(PageId.FIX)
    add_rule(analyst, "country=de and amount>30")
    is_flagged = (rows.score >= 0.5) | ((rows.country == "DE") & (rows.amount > 30))
    assert analyst.matrix[1] == f"{(is_flagged & (rows.label == 0)).sum():,}"
    add_rule(analyst, "country=DEE")
    analyst.wait()
    assert "Did you mean “DE”?" in analyst.window.focusWidget().problem
