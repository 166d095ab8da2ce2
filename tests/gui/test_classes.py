"""Several classes in the window, and the corrections that come back out of it."""

import pandas as pd
from PySide6.QtCore import Qt

from misslens.gui.pages.ids import PageId
from misslens.gui.state.threshold import change_at_same_threshold
from tests.analysis.test_classes import ANIMALS, classified

STUDY_COLUMN = 1
MISSED_COLUMN = 4


def listed_rows(page):
    return sorted(case.row for case in page.queue.cases)


def test_from_a_bare_file_to_a_cell_and_to_a_class(analyst, tmp_path):
    frame = classified().rename(columns={"truth": "animal"})
    frame.to_csv(tmp_path / "animals.csv", index=False)
    analyst.open(tmp_path / "animals.csv")
    dialog = analyst.dialog
    assert "predicted class “predicted”" in dialog.notes.text()
    other = next(name for name in ("cat", "dog") if (name,) != dialog.preview.loaded.settings.positive)
    analyst.pick(dialog.values.pickers[other], "positive")
    analyst.click(dialog.ok)
    workspace = analyst.workspace
    assert (workspace.settings.positive, workspace.settings.score) == ((other,), f"prob_{other}")

    view = analyst.page(PageId.BREAKDOWN).by_class
    analyst.click(view.grid.viewport(), view.grid.cell_centre(3, 0))
    review = analyst.analysis_view.page(PageId.REVIEW)
    assert listed_rows(review) == list(frame.index[(frame.animal == "eel") & (frame.predicted == ANIMALS[0])]) != []

    confused = listed_rows(review)
    analyst.type("aslippery")
    analyst.press(Qt.Key.Key_Return)
    counted = [(row.name, row.errors) for row in review.causes.rows]
    assert counted == [("slippery", "1"), ("unexplained", str(len(confused) - 1))]
    explained = review.queue.cases[0].row
    analyst.click(review.causes.list.viewport(), review.causes.list.row_area(0).center())
    assert listed_rows(review) == [explained]

    analyst.page(PageId.BREAKDOWN)
    analyst.click_cell(view.by_class, 3, STUDY_COLUMN)
    assert (workspace.settings.positive, workspace.settings.score) == (("eel",), "prob_eel")
    is_eel = frame.animal == "eel"
    missed = frame.index[is_eel & (frame.predicted != "eel")]
    below_threshold = (is_eel & (frame.prob_eel < 0.5)).sum()
    assert f"have {len(missed)} misses" in view.basis.text()
    assert f"the threshold gives {below_threshold} and" in view.basis.text()
    assert len(analyst.page(PageId.REVIEW).queue.cases) == below_threshold
    analyst.page(PageId.BREAKDOWN)
    analyst.click_cell(view.by_class, 3, MISSED_COLUMN)
    assert listed_rows(review) == list(missed)


def test_a_lock_holds_the_class_and_outlasts_a_filter(analyst, tmp_path):
    classified().to_csv(tmp_path / "animals.csv", index=False)
    analyst.open(tmp_path / "animals.csv", score="prob_cat", choose="f1", held_out_share=0.3)
    workspace = analyst.workspace
    workspace.set_locked(True)
    locked = workspace.settings
    for change in ({"positive": "dog"}, {"predicted": None}):
        refusals = []
        workspace.change(change, refusals.append)
        analyst.wait()
        assert "locked" in str(refusals[0])
    assert workspace.settings == locked
    change_at_same_threshold(workspace, {"where": "prob_dog<0.9"})
    analyst.wait()
    assert workspace.settings.where and workspace.locked


def test_the_switch_follows_reviews_and_keeps_the_reviewers_place(analyst, loans, page, picks, tmp_path):
    workspace = analyst.workspace
    before = workspace.evaluation.outcome.counts
    queue = list(page.queue.cases)
    corrections = analyst.page(PageId.LABELS).corrections
    assert not corrections.switch.isVisible()
    analyst.page(PageId.REVIEW)
    analyst.press(Qt.Key.Key_W)
    analyst.page(PageId.LABELS)
    analyst.click(corrections.switch)
    assert workspace.evaluation.outcome.counts.fn == before.fn - 1

    analyst.page(PageId.REVIEW)
    analyst.settle()
    assert list(page.queue.cases) == queue[1:]
    analyst.press(Qt.Key.Key_W)
    analyst.press(Qt.Key.Key_E)
    analyst.type("half a")
    analyst.settle()
    analyst.type(" note")
    analyst.press(Qt.Key.Key_Return)
    assert workspace.evaluation.outcome.counts.fn == before.fn - 2
    assert workspace.evaluation.outcome.counts.tn == before.tn + 2
    assert page.queue.cases[page.table.place] == queue[2]
    assert [review.note for review in workspace.analysis.review_index.standing(queue[2])] == ["half a note"]

    # A second "label wrong" on the corrected case says the same thing again.
    analyst.press(Qt.Key.Key_Up)
    analyst.press(Qt.Key.Key_W)
    analyst.settle()
    assert workspace.evaluation.after_review.counts.fn == before.fn - 2

    picks.append(tmp_path / "corrected.csv")
    analyst.menu("Export corrected labels")
    written = pd.read_csv(tmp_path / "corrected.csv", dtype=str)
    changed = written.dropna(subset="label_after_review").query(f"`{workspace.settings.label}` != label_after_review")
    assert sorted(changed.index) == sorted(case.row for case in queue[:2])

    analyst.page(PageId.LABELS)
    analyst.click(corrections.switch)
    assert workspace.evaluation.outcome.counts == before
