"""Two search runs in the window."""

import pytest
from PySide6.QtCore import Qt

from misslens.gui.pages.ids import PageId
from misslens.review.selection import Selection
from tests.evaluation import search_oracle as oracle
from tests.gui.reviewer import cells

JUDGEMENTS = {"q1": {"a": 1, "b": 0}, "q2": {"c": 2, "d": 1, "e": 0}, "q3": {"f": 1}}
OLD = {"q1": {"b": 2, "a": 1}, "q2": {"c": 3, "e": 2, "d": 1}}
NEW = {"q1": {"a": 2, "b": 1}, "q2": {"x": 3, "d": 2, "e": 1}, "q3": {"y": 2, "f": 1}}


@pytest.fixture
def files(tmp_path):
    oracle.write_run(tmp_path / "old.run", OLD)
    oracle.write_run(tmp_path / "new.run", NEW)
    oracle.write_judgements(tmp_path / "qrels", JUDGEMENTS)
    return tmp_path


def open_runs(analyst, files, top=2, **options):
    analyst.open(files / "old.run", qrels=str(files / "qrels"), top=top, **options)
    if analyst.dialog:
        analyst.click("Open")
    return analyst.page("Queries")


def listed_documents(analyst):
    return cells(analyst.analysis_view.page(PageId.REVIEW), "document")


def test_the_query_that_got_worst_leads_to_what_it_lost_and_gained(analyst, files, picks):
    page = open_runs(analyst, files)
    picks.append(files / "new.run")
    analyst.click("Compare with another run")
    view = page.differences
    assert view.verdict.text().startswith(
        "Too few queries to tell: “new.run” is ahead of “old.run” by 0.160 in nDCG@2 (0.624 against 0.464"
    )
    assert "“old.run” has no results for 1 query" in view.detail.text()
    assert analyst.rows(view.queries) == [
        ["q2", "0.760", "0.240", "−0.520", "1", "1"],
        ["q1", "0.631", "1.000", "+0.369", "0", "0"],
        ["q3", "not run", "0.631", "+0.631", "0", "1"],
    ]
    analyst.click_cell(view.queries, 2, 5)
    assert listed_documents(analyst) == ["f"]

    analyst.page("Queries")
    analyst.click_cell(view.queries, 1, 0)
    analyst.press(Qt.Key.Key_Up)
    assert analyst.rows(view.documents) == [["c", "2", "1", "not retrieved", "lost"], ["d", "1", "3", "2", "gained"]]
    analyst.click_cell(view.documents, 1, 4)
    assert listed_documents(analyst) == ["d"]
    pane = analyst.analysis_view.page("Review").detail.content.ranking
    analyst.settle()
    assert analyst.rows(pane.table) == [["1", "unjudged", "3", "x"], ["▸ 2", "yes", "2", "d"], ["3", "no", "1", "e"]]
    analyst.pick(pane.run_picker, "old.run")
    assert pane.other_ranks.text() == "Rank 2 in new.run."

    analyst.page("Queries")
    analyst.set_threshold("1")
    analyst.pick(view.measure_picker, "Precision@1")
    assert [row[::3] for row in analyst.rows(view.queries)] == [["q2", "−1.000"], ["q3", "0"], ["q1", "+1.000"]]
    analyst.pick(page.run_picker, "old.run alone")
    assert page.table.isVisible()
    assert not view.isVisible()
    assert not analyst.page("Threshold").least_cost.isVisible()


def test_an_earlier_run_is_compared_by_query_too(analyst, files):
    view = open_runs(analyst, files, against=str(files / "new.run")).differences
    assert view.verdict.text().startswith("Too few queries to tell: “old.run” is behind “new.run” by 0.160")
    assert analyst.rows(view.documents) == [["f", "1", "2", "not retrieved", "lost"]]
    analyst.click_cell(view.queries, 0, 4)
    assert "no results for query “q3”" in analyst.banner

    analyst.click_cell(view.queries, 2, 4)
    assert listed_documents(analyst) == ["d"]


def test_texts_stand_beside_the_ids_and_each_link_opens_its_own_query(analyst, files):
    (files / "queries.tsv").write_text("q1\tred shoes\nq2\t<b>blue</b> hat\n")
    (files / "documents.tsv").write_text("c\tA hat in blue\nd\tHats of all kinds\n")
    texts = [str(files / "queries.tsv"), str(files / "documents.tsv")]
    analyst.open(files / "new.run", qrels=str(files / "qrels"), top=2, against=str(files / "old.run"), texts=texts)
    if analyst.dialog:
        analyst.click("Open")
    view = analyst.page("Queries").differences
    analyst.settle()
    assert [row[0] for row in analyst.rows(view.queries)] == ["q2 · <b>blue</b> hat", "q1 · red shoes", "q3"]
    assert [row[0] for row in analyst.rows(view.documents)] == ["c · A hat in blue", "d · Hats of all kinds"]

    view.queries.sort_by(0)
    assert [row[0] for row in analyst.rows(view.documents)] == ["a"]
    analyst.click_cell(view.documents, 0, 4)
    assert listed_documents(analyst) == ["a"]
    analyst.page("Queries")
    analyst.click_cell(view.queries, 2, 5)
    assert listed_documents(analyst) == ["f"]


def test_a_run_is_made_main_and_back(analyst, files):
    page = open_runs(analyst, files, compare_file=[str(files / "new.run")], current=1)
    before = page.differences.verdict.text()
    analyst.click("Make new.run main")
    assert page.differences.verdict.text().startswith("Too few queries to tell: “old.run” is behind “new.run” by 0.160")
    assert analyst.matrix == ("3", "3", "1", "1")
    analyst.click("Make old.run main")
    assert page.differences.verdict.text() == before


def test_what_a_run_lacks_is_said_in_the_words_of_a_search(analyst, tmp_path):
    oracle.write_judgements(tmp_path / "qrels", {"q1": {"a": 1, "b": 1}, "q2": {"c": 1}})
    oracle.write_run(tmp_path / "old.run", {"q1": {"a": 2, "x": 1}})
    oracle.write_run(tmp_path / "new.run", {"q1": {"a": 2, "x": 1}, "q2": {"c": 2, "y": 1}})
    open_runs(analyst, tmp_path, top=1, compare_file=str(tmp_path / "new.run"))
    assert "1 relevant document is not in “old.run”" in analyst.warnings
    detail = analyst.page(PageId.REVIEW).detail
    for queue, detector, headline in (
        ("tp", "score in new.run", "Caught by “new.run”"),
        ("fn", "score", "Query not run"),
    ):
        analyst.workspace.cases_wanted.emit(Selection(queue, where=("query=q2",), detector=detector), None)
        analyst.settle()
        assert detail.headline.text() == headline


def test_an_incident_can_be_reviewed_in_data_that_has_queries(analyst, tmp_path):
    path = tmp_path / "both.csv"
    path.write_text("q,event,score,label\na,e1,0.2,1\na,,0.1,0\nb,e2,0.9,1\nb,,0.3,0\n")
    options = {"label": "label", "score": "score", "query": "q", "incident": "event", "unit": "incidents"}
    analyst.open(path, **options, threshold=0.5)
    detail = analyst.page(PageId.REVIEW).detail
    analyst.settle()
    assert detail.headline.text().startswith("Missed")
