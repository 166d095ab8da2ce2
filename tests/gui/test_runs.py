"""Adding, switching, renaming and removing a project's runs in the window."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QLabel

from misslens.evaluation.labels.cause_rules import Criterion
from misslens.gui.pages.ids import PageId
from misslens.gui.state.causes import make_cause, set_conditions
from misslens.project.store import Project
from tests.change.scenes import month as synthetic_month
from tests.change.scenes import saved
from tests.gui.analyst import CTRL, LEFT, NO_KEYS

ROLES = {"id": ["id"], "score": "score", "label": "label", "threshold": 0.5}


def write_month(path, seed):
    frame = (
        synthetic_month(seed, 300, prevalence=0.3)
        .drop(columns=["time", "weight"])
        .rename(columns={"device": "channel"})
    )
    saved(frame, path)
    return frame


def cells_of(frame, threshold=0.5):
    flagged = frame.score >= threshold
    positive = frame.label == 1
    return tuple(int(rows.sum()) for rows in (flagged & positive, flagged & ~positive, ~flagged & positive))


def shown_cells(analyst):
    return tuple(analyst.workspace.evaluation.outcome.counts.cells[:3])


def run_names(folder):
    return [run.name for run in Project(folder / "month-9.misslens").runs]


def add_proposed_run(analyst):
    analyst.menu("Add next run")
    analyst.click("Add")


def switch_to(analyst, name):
    analyst.choose(analyst.analysis_view.header.runs.runs_menu, name)


@pytest.fixture
def months(tmp_path):
    return {number: write_month(tmp_path / f"month-{number}.csv", number) for number in (9, 10)}


@pytest.fixture
def first_run(analyst, tmp_path, months):
    analyst.open(tmp_path / "month-9.csv", **ROLES)


def test_a_run_is_added_and_the_place_is_kept_between_runs(analyst, tmp_path, months, first_run):
    picker = analyst.analysis_view.header.runs
    assert picker.isHidden()
    analyst.set_threshold("0.6")
    add_proposed_run(analyst)
    assert (picker.text(), analyst.analysis_view.current_page) == ("month-10", PageId.COMPARE)
    assert shown_cells(analyst) == cells_of(months[10], 0.6)

    analyst.set_threshold("0.4")
    analyst.open_cases("fp")
    switch_to(analyst, "month-9")
    assert analyst.analysis_view.current_page == PageId.REVIEW
    assert len(analyst.analysis_view.page(PageId.REVIEW).queue.cases) == cells_of(months[9], 0.4)[1]
    analyst.menu("Undo")
    analyst.menu("Reload the data")
    assert (picker.text(), shown_cells(analyst)) == ("month-9", cells_of(months[9], 0.4))


def test_a_changed_column_is_asked_about_in_place_and_a_wrong_answer_taken_back(analyst, tmp_path, months, first_run):
    months[10].rename(columns={"score": "risk"}).to_csv(tmp_path / "month-10.csv", index=False)
    add_proposed_run(analyst)
    assert "score" in analyst.dialog.question.words.text()
    assert run_names(tmp_path) == ["month-9"]
    for button in ("No, it is gone", "Add", "Read “risk”"):
        analyst.click(button)
    assert analyst.dialog is None
    assert shown_cells(analyst) == cells_of(months[10])


def test_guessed_labels_go_only_with_the_guessed_data(analyst, tmp_path, months, picks):
    months[11] = write_month(tmp_path / "month-11.csv", 11)
    for month, frame in months.items():
        frame.drop(columns="label").to_csv(tmp_path / f"month-{month}.csv", index=False)
        frame[["id", "label"]].to_csv(tmp_path / f"labels-{month}.csv", index=False)
    analyst.open(tmp_path / "month-9.csv", labels=tmp_path / "labels-9.csv", **ROLES)
    analyst.menu("Add next run")
    dialog = analyst.dialog
    (labels,) = dialog.files.joined["labels"]
    assert labels.path == tmp_path / "labels-10.csv"

    picks += [tmp_path / "month-11.csv", tmp_path / "labels-11.csv"]
    analyst.click(dialog.files.data_field.browse)
    analyst.click("Add")
    assert "labels-9.csv" in dialog.question.words.text()
    analyst.click(labels.browse)
    analyst.fill(dialog.name, "November", Qt.Key.Key_Return)
    assert run_names(tmp_path) == ["month-9", "November"]
    assert shown_cells(analyst) == cells_of(months[11])


@pytest.mark.parametrize(("role", "is_fixed"), [("score", True), ("predicted", False)])
def test_the_dialog_says_that_the_threshold_is_fixed_only_if_it_is(analyst, tmp_path, months, role, is_fixed):
    for month, frame in months.items():
        frame.assign(predicted=(frame.score >= 0.5).astype(int)).to_csv(tmp_path / f"month-{month}.csv", index=False)
    analyst.open(tmp_path / "month-9.csv", label="label", **{role: role})
    analyst.menu("Add next run")
    words = " ".join(label.text() for label in analyst.dialog.findChildren(QLabel))
    analyst.click("Add")
    assert run_names(tmp_path) == ["month-9", "month-10"]
    assert ("The threshold is first fixed" in words) == is_fixed
    assert (analyst.workspace.settings.threshold is not None) == is_fixed


def test_the_import_step_settles_what_the_dialog_cannot(analyst, tmp_path, months, first_run):
    analyst.menu("Add next run")
    analyst.click("Data settings")
    analyst.dialog.edit({"where": ["channel=web"]})
    analyst.wait()
    analyst.click("Add")
    assert analyst.dialog is None
    assert shown_cells(analyst) == cells_of(months[10].query("channel == 'web'"))


def test_a_dropped_file_is_added_as_a_run_renamed_and_removed(analyst, tmp_path, months, first_run):
    analyst.change(threshold=None)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "month-10.csv")])
    analyst.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, NO_KEYS))
    analyst.wait()
    analyst.click("Add it as the next run")
    analyst.click("Add")
    assert run_names(tmp_path) == ["month-9", "month-10"]

    picker = analyst.analysis_view.header.runs
    analyst.choose(picker.runs_menu, "Rename")
    analyst.dialog.setTextValue("R&D <b>")
    analyst.click("OK")
    assert (picker.text(), run_names(tmp_path)) == ("R&&D <b>", ["month-9", "R&D <b>"])

    assert analyst.workspace.evaluation.change.earlier.name_now == "R&D <b>"

    picker.runs_menu.aboutToShow.emit()
    for answer in ("Cancel", "Remove"):
        assert len(run_names(tmp_path)) == 2
        analyst.choose(picker.removal_menu, "R&&D")
        analyst.click(answer)
    assert run_names(tmp_path) == ["month-9"]
    assert picker.isHidden()
    assert shown_cells(analyst) == cells_of(months[9])
    assert analyst.workspace.settings.threshold is None


def test_the_run_whose_data_has_moved_is_the_one_located(analyst, tmp_path, months, first_run, picks):
    add_proposed_run(analyst)
    picks.append((tmp_path / "month-9.csv").rename(tmp_path / "moved.csv"))
    analyst.menu("Reload the data")
    analyst.page(PageId.COMPARE)
    analyst.click("Open that run")
    analyst.click("Locate the data")
    assert [run.data_path.name for run in Project(tmp_path / "month-9.misslens").runs] == ["moved.csv", "month-10.csv"]
    assert shown_cells(analyst) == cells_of(months[9])


def earlier_run_source(analyst):
    source = analyst.page(PageId.COMPARE).shown_source
    assert source.title == "Earlier run"
    return source


def open_count(analyst, table, row_title, column):
    """Clicks a count, and returns its text and the number of cases that are then listed."""
    rows = analyst.rows(table)
    place = [row[0] for row in rows].index(row_title)
    analyst.click_cell(table, place, column)
    return rows[place][column], len(analyst.analysis_view.page(PageId.REVIEW).queue.cases)


def test_the_counts_of_both_runs_lead_to_their_cases(analyst, months, first_run):
    analyst.change(also_flag=["amount>450"])
    make_cause(analyst.workspace, "small")
    set_conditions(analyst.workspace, "small", [Criterion(condition="amount<99", cell="fn")], lambda _: None)
    analyst.wait()
    add_proposed_run(analyst)
    before, now = (months[month].query("label == 1 and score < 0.5 and amount <= 450") for month in (9, 10))
    source = earlier_run_source(analyst)
    where = source.evidence.where
    assert "held-out test" in source.summary.detail.text()
    assert open_count(analyst, where.causes, "small", 3) == (str(sum(now.amount < 99)), sum(now.amount < 99))

    earlier_run_source(analyst)
    analyst.pick(where.picker, "By channel")
    on_web = [sum(missed.channel == "web") for missed in (before, now)]
    assert open_count(analyst, where.slices, "web", 2) == (f"{on_web[0]} → {on_web[1]}", on_web[1])

    earlier_run_source(analyst)
    by_rule = months[10].query("label == 1 and score < 0.5 and amount > 450")
    assert open_count(analyst, source.evidence.parts.table, "Also flag amount>450", 1)[1] == len(by_rule)

    earlier_run_source(analyst)
    assert open_count(analyst, source.overview, "Missed", 1) == (str(len(before)), len(before))
    assert analyst.workspace.loaded.name == "month-9.csv"
    analyst.menu("Copy the command")
    assert "month-9.misslens --run=month-9" in QGuiApplication.clipboard().text()

    analyst.page(PageId.FIX)
    analyst.click("Check it on")
    assert (analyst.workspace.loaded.name, analyst.analysis_view.current_page) == ("month-10.csv", PageId.FIX)


def test_a_rescored_run_lists_the_newly_missed_and_says_where_a_review_was_made(analyst, tmp_path, months, first_run):
    rescored = months[9].assign(score=1 - months[9].score)
    rescored.to_csv(tmp_path / "month-10.csv", index=False)
    analyst.open_cases("tp")
    analyst.press(Qt.Key.Key_A, CTRL)
    analyst.press(Qt.Key.Key_C)
    add_proposed_run(analyst)
    lost = sum((rescored.label == 1) & (months[9].score >= 0.5) & (rescored.score < 0.5))
    assert open_count(analyst, earlier_run_source(analyst).overview, "Newly missed", 2) == (str(lost), lost)
    assert ", in month-9: confirmed" in analyst.analysis_view.page(PageId.REVIEW).detail.text.toPlainText()


def test_an_earlier_file_is_compared_with_and_removed(analyst, tmp_path, months, first_run):
    analyst.page(PageId.COMPARE)
    analyst.click("Against an earlier file")
    analyst.fill(analyst.dialog.form.controls["against"], str(tmp_path / "month-10.csv"))
    analyst.click("Apply")
    source = earlier_run_source(analyst)
    caught = next(row for row in analyst.rows(source.overview) if row[0] == "Caught")
    assert caught[1:3] == [str(cells_of(months[month])[0]) for month in (10, 9)]
    analyst.click("Scores")
    assert source.evidence.shift.chart.isVisible()
    analyst.click(source.remove)
    assert analyst.workspace.evaluation.change is None


def test_the_sample_offers_its_next_run_until_it_is_added(analyst):
    analyst.open_sample("Card payments")
    analyst.click("Add the sample's next run")
    analyst.click("Add")
    assert analyst.workspace.loaded.name == "card-payments-2.csv"
    assert "held-out test" in earlier_run_source(analyst).summary.detail.text()
    assert analyst.analysis_view.header.next_run.isHidden()
