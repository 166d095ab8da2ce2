"""The import step's direction, proposals and labels file, and that its controls keep still."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QComboBox

from misslens.gui.dialogs.ids import DialogId
from misslens.gui.state.preferences import _columns_key
from tests.gui.analyst import pump

HIGH = "high scores are suspicious"
LOW = "low scores are suspicious"
LABELS = [1] * 10 + [0] * 30
FORWARD = [0.9] * 8 + [0.2] * 29 + [0.8] * 3
BACKWARD = [round(1 - score, 1) for score in FORWARD]
IDS = [f"c{number}" for number in range(40)]


def write(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def control(analyst, name):
    return analyst.dialog.forms[DialogId.COLUMNS].controls[name]


def direction(analyst):
    return control(analyst, "lower_is_positive").currentText()


def marks(analyst):
    labels = analyst.dialog.forms[DialogId.COLUMNS].marks | {"classes": analyst.dialog.values.mark}
    return {name: label.text() for name, label in labels.items() if label.text()}


def question(analyst):
    box = analyst.dialog.question
    return box.words.text() if box.isVisible() else ""


def listed(picker):
    return [picker.itemText(position) for position in range(1, picker.count())]


def menu_entries(button):
    button.menu().aboutToShow.emit()
    return [action.text() for action in button.menu().actions()]


def places(dialog):
    """Where each visible control outside the question is."""
    widgets = [dialog.tabs, dialog.values, *dialog.findChildren(QAbstractButton), *dialog.findChildren(QComboBox)]
    lasting = [widget for widget in widgets if widget.isVisible() and not dialog.question.isAncestorOf(widget)]
    return {widget: QRect(widget.mapTo(dialog, QPoint()), widget.size()) for widget in lasting} | {
        dialog: dialog.size()
    }


@pytest.mark.parametrize(("answer", "matrix"), [("High", ("2", "8", "27", "3")), ("Low", ("8", "2", "3", "27"))])
def test_scores_worse_than_chance_are_asked_about_and_never_reversed(analyst, tmp_path, answer, matrix):
    analyst.open(write(tmp_path / "d.csv", score=BACKWARD, label=LABELS))
    assert direction(analyst) == HIGH
    # Of 300 pairs, 6 have the positive higher and 54 are tied.
    assert "higher than a negative in 11% of pairs" in question(analyst)
    assert not analyst.dialog.ok.isEnabled()
    analyst.click(answer)
    analyst.click("Open")
    analyst.set_threshold("0.5")
    tiles = analyst.analysis_view.summary_panel.matrix.tiles
    assert tuple(tiles[cell].count for cell in ("tp", "fn", "fp", "tn")) == matrix

    analyst.click("Data…")
    assert question(analyst) == ""


def test_open_pressed_during_reading_waits_for_the_direction(analyst, tmp_path):
    analyst.open(write(tmp_path / "d.csv", score=FORWARD, other=BACKWARD, label=LABELS))
    analyst.dialog.edit({"score": "other"})
    analyst.click("Open")
    assert "Which scores of “other”" in question(analyst)
    assert analyst.workspace.loaded is None


@pytest.mark.parametrize(("name", "is_asked"), [("p_value", True), ("knnDistance", True), ("frank_score", False)])
def test_a_name_can_raise_the_question(analyst, tmp_path, name, is_asked):
    analyst.open(write(tmp_path / "d.csv", **{name: [0.1, 0.6, 0.3, 0.8] * 10}, label=LABELS))
    assert ("Its name suggests" in question(analyst)) == is_asked
    assert direction(analyst) == HIGH


def test_sampling_weights_do_not_hide_a_reversed_score(analyst, tmp_path):
    analyst.open(write(tmp_path / "d.csv", score=BACKWARD, label=LABELS, weight=[2.0] * 40, other=FORWARD))
    analyst.pick(control(analyst, "weight_kind"), "sampling weights")
    assert "Which scores" in question(analyst)


def test_an_answer_holds_for_its_score_and_labels_only(analyst, tmp_path):
    path = write(tmp_path / "d.csv", score=BACKWARD, other=FORWARD, label=LABELS, ok=[1 - label for label in LABELS])
    analyst.open(path)
    analyst.click("Low")
    analyst.pick(control(analyst, "score"), "score")
    assert (direction(analyst), question(analyst)) == (LOW, "")
    analyst.pick(control(analyst, "score"), "other")
    assert (direction(analyst), question(analyst)) == (HIGH, "")
    analyst.pick(control(analyst, "score"), "score")
    assert (direction(analyst), question(analyst)) == (LOW, "")
    analyst.pick(control(analyst, "label"), "ok")
    assert "scores lower than a negative" in question(analyst)
    analyst.pick(control(analyst, "label"), "label")
    assert (direction(analyst), question(analyst)) == (LOW, "")


def test_a_guessed_score_that_changes_loses_its_direction(analyst, tmp_path):
    analyst.open(write(tmp_path / "d.csv", score=BACKWARD, prob=FORWARD, label=LABELS))
    analyst.click("Low")
    analyst.pick(control(analyst, "weight"), "score")
    assert control(analyst, "score").currentText() == "prob"
    assert direction(analyst) == HIGH


def test_proposals_stay_marked_and_go_with_their_basis(analyst, tmp_path):
    outcomes = ["bad" if label else "good" for label in LABELS]
    audits = ["held" if label else "passed" for label in LABELS]
    analyst.open(write(tmp_path / "d.csv", id=IDS, score=FORWARD, label=outcomes, audit=audits, count=range(1, 41)))
    analyst.pick(control(analyst, "score"), "score")
    assert marks(analyst) == dict.fromkeys(("label", "id", "weight", "classes"), "proposed")
    assert "positive class “bad”" in analyst.dialog.notes.text()

    analyst.pick(control(analyst, "label"), "audit")
    assert analyst.dialog.preview.settings.positive == ("held",)
    analyst.pick(control(analyst, "score"), "count")
    assert analyst.dialog.preview.settings.weight is None
    analyst.choose(control(analyst, "id").menu(), "id")
    assert analyst.dialog.preview.settings.id == ()
    assert marks(analyst) == {"classes": "proposed"}


def test_a_given_direction_is_remembered_in_sight_and_for_its_score_only(analyst, tmp_path):
    for name in ("may.csv", "june.csv"):
        write(tmp_path / name, score=BACKWARD, other=FORWARD, label=LABELS)
    analyst.open(tmp_path / "may.csv")
    analyst.click("Low")
    analyst.click("Open")

    analyst.open(tmp_path / "june.csv")
    assert (direction(analyst), question(analyst)) == (LOW, "")
    assert marks(analyst)["lower_is_positive"] == "remembered"
    assert "low scores were suspicious" in analyst.dialog.notes.text()
    analyst.pick(control(analyst, "score"), "other")
    assert direction(analyst) == HIGH
    assert marks(analyst) == {"label": "remembered"}


def test_a_direction_that_an_earlier_version_guessed_does_not_come_back(analyst, tmp_path):
    guessed = {"label": "label", "score": "score", "lower_is_positive": True}
    analyst.workspace.preferences.set(f"mappings/{_columns_key(['score', 'label'])}", guessed)
    analyst.open(write(tmp_path / "d.csv", score=FORWARD, label=LABELS))
    assert analyst.workspace.is_open
    assert not analyst.workspace.settings.lower_is_positive


def test_labels_in_another_file_are_joined_by_clicks(analyst, picks, tmp_path):
    analyst.open(write(tmp_path / "d.csv", case=IDS, score=FORWARD))
    asked = question(analyst)
    analyst.click("The labels are in another file…")
    assert question(analyst) == asked

    picks.append(write(tmp_path / "truth.csv", ref=IDS[::-1], outcome=LABELS[::-1]))
    analyst.click("The labels are in another file…")
    assert "Which column joins" in question(analyst)
    assert listed(control(analyst, "label")) == ["ref", "outcome"]
    assert menu_entries(control(analyst, "id")) == ["case", "score"]
    assert menu_entries(control(analyst, "labels_id")) == ["ref", "outcome"]
    analyst.click("case")
    analyst.click("ref")
    assert menu_entries(control(analyst, "id")) == ["case", "score"]
    analyst.click("Open")
    assert analyst.metric("Recall")[1].startswith("80")


def test_the_question_for_a_label_leads_to_an_incident_log(analyst, picks, tmp_path):
    times = pd.date_range("2024-01-01", periods=len(FORWARD), freq="h")
    analyst.open(write(tmp_path / "d.csv", time=times, score=FORWARD))
    picks.append(write(tmp_path / "log.csv", start=[times[0], times[20]], end=[times[9], times[22]]))
    analyst.click("They are in an incident log…")
    analyst.click("Open")
    counts = analyst.workspace.evaluation.outcome.counts
    assert (counts.tp, counts.fn) == (1, 1)


def test_a_proposed_id_that_the_labels_file_lacks_is_withdrawn(analyst, picks, tmp_path):
    analyst.open(write(tmp_path / "d.csv", id=range(100, 140), case=IDS, score=FORWARD))
    picks.append(write(tmp_path / "truth.csv", case=IDS, outcome=LABELS))
    analyst.click("The labels are in another file…")
    assert "id" not in marks(analyst)
    analyst.click("case")
    analyst.click("Open")
    assert analyst.workspace.settings.id == ("case",)


def test_no_control_moves_as_questions_notes_and_progress_come_and_go(analyst, picks, tmp_path):
    analyst.open(write(tmp_path / "d.csv", case=IDS, a_score=FORWARD, b_score=BACKWARD))
    dialog = analyst.dialog
    first_places = places(dialog)

    def assert_still():
        now = places(dialog)
        assert {widget: now[widget] for widget in first_places} == first_places

    picks.append(write(tmp_path / "truth.csv", case=IDS, outcome=LABELS))
    for answer in ("The labels are in another file…", "case", "b_score", "Low"):
        analyst.click(answer)
        assert_still()
    assert question(analyst) == ""

    dialog.edit({"score": "a_score"})
    dialog.layout().activate()
    assert dialog.account.text() == "Reading every row…"
    assert_still()
    analyst.wait()
    dialog.notes.setText("A long note. " * 30)
    dialog.question.ask("A long question. " * 20, [("A long answer. " * 4, {})] * 6)
    pump()
    assert_still()
    for answer in dialog.question.findChildren(QAbstractButton):
        assert answer.visibleRegion().boundingRect() == answer.rect()
