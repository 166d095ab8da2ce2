"""Several detectors on the Compare page."""

import math

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from misslens.gui.pages.ids import PageId
from misslens.gui.state.adding_detectors import add_column
from misslens.gui.state.causes import make_cause_from
from misslens.gui.widgets.table.view import TableView
from misslens.review.selection import Selection
from tests.evaluation import search_oracle as oracle
from tests.gui import data
from tests.gui.analyst import pump
from tests.gui.reviewer import cells

Key = Qt.Key


@pytest.fixture
def loans(analyst, tmp_path):
    """With two more score columns, of which `score_v3` is the best of the three."""
    loans = data.write_loans(tmp_path / "loans.csv", rows=300).rename(columns={"rival": "score_v2"})
    loans["score_v3"] = ((loans.score + loans.score_v2) / 2).round(3)
    loans.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv", **data.ROLES, threshold=0.5)
    return loans


def ranked(analyst, page):
    """Each detector's cells by their headings, best first."""
    table = page.shown_source.summary.table
    rows = [dict(zip(table.table_spec.heading, row, strict=True)) for row in analyst.rows(table)]
    return {row["Detector"]: row for row in rows}


def click_in_ranking(analyst, page, name, heading):
    table = page.shown_source.summary.table
    analyst.click_cell(table, list(ranked(analyst, page)).index(name), table.table_spec.heading.index(heading))


def opened_ids(analyst):
    """Those of the queue that a click has opened. It then turns back to the Compare page."""
    ids = set(cells(analyst.analysis_view.page(PageId.REVIEW), "id"))
    analyst.page(PageId.COMPARE)
    return ids


def test_every_count_of_every_detector_leads_to_its_cases(analyst, loans):
    page = analyst.page(PageId.COMPARE)
    analyst.click("Compare with both")
    analyst.change(compare_threshold=0.5, slice="region")
    analyst.settle()
    bad = loans[loans.outcome == "bad"]
    missed = {name: set(bad[bad[name] < 0.5].id) for name in ("score", "score_v2", "score_v3")}
    assert {name: int(row["Missed"]) for name, row in ranked(analyst, page).items()} == {
        name: len(ids) for name, ids in missed.items()
    }

    click_in_ranking(analyst, page, "score_v2", "Missed")
    assert opened_ids(analyst) == missed["score_v2"]
    click_in_ranking(analyst, page, "score_v2", "Caught alone")
    assert opened_ids(analyst) == (missed["score"] & missed["score_v3"]) - missed["score_v2"]
    only_main = missed["score_v2"] - missed["score"]
    analyst.click(f"Caught by “score”, not “score_v2”: {len(only_main)}")
    detail = analyst.analysis_view.page(PageId.REVIEW).detail
    assert detail.headline.text() == "Missed by “score_v2”"
    assert "Caught by “score”, whose score is 0." in detail.standing.text()
    assert opened_ids(analyst) == only_main

    table = page.shown_source.pair.table
    south = [row[0] for row in analyst.rows(table)].index("south")
    for column, name in ((1, "score"), (2, "score_v2")):
        analyst.click_cell(table, south, column)
        assert opened_ids(analyst) == missed[name] & set(loans[loans.region == "south"].id)

    make_cause_from(analyst.workspace, "amount>500", "fn")
    analyst.settle()
    large = [row[0] for row in analyst.rows(table)].index("amount>500")
    large_misses = missed["score_v2"] & set(loans[loans.amount > 500].id)
    assert analyst.rows(table)[large][2] == str(len(large_misses))
    analyst.click_cell(table, large, 2)
    assert opened_ids(analyst) == large_misses


def test_detectors_are_added_matched_set_made_main_and_removed(analyst, loans):
    page = analyst.page(PageId.COMPARE)
    analyst.click("Compare with “score_v2”")
    source = page.shown_source
    source.adding.link.click()
    menu = QApplication.activePopupWidget()
    menu.hide()
    analyst.choose(menu, "score_v3")
    analyst.pick(source.terms, "At equal recall")
    assert all(int(row["Caught"]) >= data.count_cells(loans, 0.5).tp for row in ranked(analyst, page).values())

    click_in_ranking(analyst, page, "score_v2", "Detector")
    analyst.fill(source.line.threshold, "0.45", Key.Key_Return)
    analyst.pick(source.line.direction, "low scores")
    rows = ranked(analyst, page)
    assert rows["score_v2"]["Threshold"] == "≤ 0.45"
    assert int(rows["score_v2"]["Caught"]) == len(loans.query("outcome == 'bad' and score_v2 <= 0.45"))
    assert rows["score_v3"]["Threshold"].startswith("≥")

    analyst.click("Remove “score_v2”")
    caught = ranked(analyst, page)["score_v3"]["Caught"]
    click_in_ranking(analyst, page, "score_v3", "Detector")
    analyst.press(Key.Key_Right)
    analyst.press(Key.Key_Return)
    assert analyst.workspace.settings.compare_direction == ()
    assert analyst.workspace.settings.score == "score_v3"
    assert analyst.matrix[0] == caught
    assert set(ranked(analyst, page)) == {"score", "score_v3"}
    analyst.click("Remove")
    assert analyst.workspace.evaluation.ranking is None


def test_no_figure_of_an_earlier_threshold_stays_in_sight(analyst, loans):
    analyst.change(compare="score_v2", compare_threshold=0.5)
    pair = analyst.page(PageId.COMPARE).shown_source.pair
    analyst.settle()
    analyst.pick(pair.picker, "By region")
    names = [row[0] for row in analyst.rows(pair.table)]
    analyst.workspace.change({"threshold": 0.6})
    assert analyst.rows(pair.table) == [[name, *["…"] * 4] for name in names]

    analyst.settle()
    misses = data.misses(loans, 0.6).region.value_counts()
    assert {row[0]: int(row[1]) for row in analyst.rows(pair.table)} == misses.to_dict()
    assert analyst.workspace.settings.slice == ()


def test_a_detectors_queue_follows_its_threshold_when_the_main_one_stays(analyst, loans):
    analyst.change(compare="score_v2", min_recall=0.9)
    analyst.workspace.cases_wanted.emit(Selection("fn", detector="score_v2"), None)
    analyst.settle()
    review = analyst.analysis_view.page(PageId.REVIEW)
    by_rule = len(review.queue.cases)
    analyst.change(threshold=analyst.workspace.evaluation.threshold)
    analyst.settle()
    assert (
        len(review.queue.cases) == analyst.workspace.evaluation.ranking.named("score_v2").outcome.counts.fn != by_rule
    )


def test_the_difference_opens_on_the_column_where_the_two_differ(analyst, tmp_path, monkeypatch):
    loans = data.write_loans(tmp_path / "loans.csv", rows=300)
    loans["desk"] = loans.index.map(lambda row: "abc"[row % 3])
    loans["score_v2"] = loans.score.mask(loans.desk == "b", 0)
    many = pd.concat([loans] * 6, ignore_index=True)
    many.assign(id=many.index).to_csv(tmp_path / "desks.csv", index=False)
    analyst.open(tmp_path / "desks.csv", **data.ROLES, threshold=0.5, compare="score_v2", compare_threshold=0.5)
    blanked = []
    show_table = TableView.show_table

    def show_and_record(view, table):
        if table is None:
            blanked.append(view)
        show_table(view, table)

    monkeypatch.setattr(TableView, "show_table", show_and_record)
    source = analyst.page(PageId.COMPARE).shown_source
    analyst.settle()
    assert source.pair.table not in blanked
    assert source.pair.picker.currentText() == "By desk"
    assert analyst.rows(source.pair.table)[0][0] == "b"

    analyst.change(cost_fn=5, cost_fp=1)
    analyst.pick(source.terms, "Each at its least cost")
    assert analyst.workspace.settings.choose == "cost"
    assert analyst.workspace.evaluation.comparison.match.is_by_rule


def test_the_verdict_and_its_interval_follow_a_drag_and_nothing_jumps(analyst, tmp_path):
    loans = data.write_loans(tmp_path / "loans.csv", rows=300)
    loans["score_v2"] = loans.score + (loans.outcome == "bad")
    many = pd.concat([loans] * 3, ignore_index=True)
    many.assign(id=many.index).to_csv(tmp_path / "two.csv", index=False)
    analyst.open(tmp_path / "two.csv", **data.ROLES, threshold=0.5, compare="score_v2")
    source = analyst.page(PageId.COMPARE).shown_source
    analyst.settle()
    table = source.summary.table
    column = [each.name for each in table.table_spec.columns].index("95% interval")
    assert "“score_v2” is better than “score”" in source.summary.verdict.text()
    assert "Fay-Feuer" in table.table_spec.row(0)[column].tip
    top = source.pair.mapTo(analyst.window, source.pair.rect().topLeft())

    analyst.workspace.change({"threshold": 0.45})
    pump()
    assert source.summary.verdict.text() == "“score_v2” against “score” …"
    assert table.table_spec.row(0)[column] == "…"
    assert source.pair.mapTo(analyst.window, source.pair.rect().topLeft()) == top
    analyst.settle()
    assert table.table_spec.row(0)[column].startswith("+")


def test_search_runs_are_ranked_by_ndcg_and_not_by_what_they_catch(analyst, tmp_path):
    oracle.write_judgements(tmp_path / "qrels", {"q1": {"a": 3, "b": 1, "c": 1, "x": 0}})
    runs = {"old.run": {"b": 2, "x": 1}, "many.run": {"b": 2, "c": 1}, "top.run": {"a": 2, "x": 1}}
    for name, documents in runs.items():
        oracle.write_run(tmp_path / name, {"q1": documents})
    others = [str(tmp_path / "many.run"), str(tmp_path / "top.run")]
    analyst.open(tmp_path / "old.run", qrels=str(tmp_path / "qrels"), top=2, compare_file=others)
    if analyst.dialog:
        analyst.click("Open")
    page = analyst.page(PageId.COMPARE)
    assert page.shown_source.summary.verdict.text().startswith(
        "Too few queries to tell: “top.run” is ahead of “old.run”"
    )
    discount = 1 / math.log2(3)
    gains = {"top.run": 3, "many.run": 1 + discount, "old.run": 1}
    table = page.shown_source.summary.table
    ndcg = table.table_spec.heading.index("nDCG@2")
    assert [(row[1], row[ndcg]) for row in analyst.rows(table)] == [
        (name, f"{gain / (3 + discount):.3f}") for name, gain in gains.items()
    ]
    analyst.click_cell(table, 1, 1)
    assert page.shown_source.measures.table_spec.heading[1:3] == ["old.run", "many.run"]
    assert analyst.workspace.evaluation.ranking.best.name == "score in top.run"


def test_a_detector_added_while_another_is_read_joins_it(analyst, loans):
    add_column(analyst.workspace, "score_v2")
    assert analyst.workspace.changes.pending
    add_column(analyst.workspace, "score_v3")
    analyst.settle()
    assert set(ranked(analyst, analyst.page(PageId.COMPARE))) == {"score", "score_v2", "score_v3"}


def test_a_column_that_is_not_named_like_a_score_is_picked_and_not_typed(analyst, tmp_path):
    path = tmp_path / "markers.csv"
    path.write_text("ill,S100B,NDKA (µg/L)\n1,0.5,12\n1,0.1,30\n0,0.2,8\n0,0.05,14\n", encoding="utf-8")
    analyst.open(path, label="ill", score="S100B")
    page = analyst.page(PageId.COMPARE)
    analyst.click("Compare with a column")
    menu = QApplication.activePopupWidget()
    menu.hide()
    analyst.choose(menu, "NDKA")
    assert set(ranked(analyst, page)) == {"S100B", "NDKA (µg/L)"}
