"""The cases of a compared detector on the Review page, and making one from a file the main detector."""

from misslens.core.result_warning import ResultWarning
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.remedies import remedy_of
from misslens.gui.state.current_policy import go_back_to_current, make_detector_main, pin_policy
from misslens.gui.widgets.table.display import TableDisplay
from misslens.review.selection import Selection
from tests.detectors.scenes import figures, flags, scored_cases
from tests.gui.reviewer import cells


def test_a_detectors_misses_are_reviewed_and_the_review_outlasts_making_it_main(analyst, tmp_path):
    cases = scored_cases()
    # Without an id, a review is filed under the row's cells, which the other file's column must not join.
    cases[["kind", "amount", "label", "first"]].to_csv(tmp_path / "main.csv", index=False)
    cases[["coarse"]].to_csv(tmp_path / "other.csv", index=False)
    compared = {"compare_file": tmp_path / "other.csv", "pair_by_row": True, "compare_threshold": 9}
    analyst.open(tmp_path / "main.csv", label="label", score="first", threshold=0.5, **compared)
    workspace = analyst.workspace
    name = "coarse in other.csv"

    assert "“coarse in other.csv” ranks worse than chance" in analyst.warnings
    remedy_of(ResultWarning("compared-worse-than-chance", ""), workspace).action()
    analyst.wait()
    assert workspace.evaluation.ranking.named(name).point.split.detector.lower_is_positive
    assert not workspace.settings.compare_threshold
    analyst.change(compare_threshold=-1)
    missed = cases[(cases.label == 1) & ~flags(cases, "coarse", -1)]
    workspace.cases_wanted.emit(Selection("fn", detector=name), None)
    analyst.wait()
    page = analyst.analysis_view.page(PageId.REVIEW)
    assert sorted(map(float, cells(page, name))) == sorted(missed.coarse)
    analyst.type("c")
    analyst.wait()
    reviewed = list(workspace.evaluation.reviewed.reviews)
    assert [case.row in missed.index for case in reviewed] == [True]

    pin_policy(workspace)
    make_detector_main(workspace, name)
    analyst.wait()
    assert workspace.settings.score == name
    assert workspace.evaluation.outcome.counts.cells == figures(cases, flags(cases, "coarse", -1))[:4]
    assert list(workspace.evaluation.reviewed.reviews) == reviewed
    assert [row.name for row in workspace.evaluation.ranking.in_order] == [name, "first"]

    analyst.click(f"detector: {name}")
    assert page.selection.detector is None
    assert len(page.queue.cases) == len(missed)

    go_back_to_current(workspace)
    analyst.wait()
    assert [row.name for row in workspace.evaluation.ranking.in_order] == ["first", name]
    assert workspace.evaluation.outcome.counts.cells == figures(cases, flags(cases, "first", 0.5))[:4]
    assert workspace.evaluation.ranking.named(name).point.split.detector.lower_is_positive


def test_several_files_are_compared_in_one_go(analyst, tmp_path, picks):
    cases = scored_cases().rename_axis("case")
    for version, column in enumerate(["first", "coarse", "first"], start=1):
        cases[["label"]].assign(score=cases[column]).to_csv(tmp_path / f"v{version}.csv")
    analyst.open(tmp_path / "v1.csv", id="case", label="label", score="score")
    page = analyst.page(PageId.COMPARE)
    picks += [tmp_path / "v2.csv", tmp_path / "v3.csv"]
    analyst.click("Compare with a file")
    names = [row.name for row in analyst.workspace.evaluation.ranking.in_order]
    assert names == ["score", "score in v2.csv", "score in v3.csv"]

    (table,) = [table for table in page.findChildren(TableDisplay) if "Caught alone" in table.table_spec.heading]
    caught_alone = table.table_spec.heading.index("Caught alone")
    for width, is_hidden in ((1024, True), (1366, False)):
        analyst.window.resize(width, 700)
        analyst.wait()
        assert table.horizontalScrollBar().maximum() == 0
        assert table.isColumnHidden(caught_alone) == is_hidden
