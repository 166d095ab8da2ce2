import gc
import sys
import threading
import weakref

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QLabel, QMessageBox

from misslens.cli.main import main
from misslens.core.progress import report_progress
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.dialogs.importing.preview_content import notes_text
from misslens.gui.pages.ids import PageId
from misslens.gui.shell import opener
from tests.gui import data
from tests.gui.analyst import CTRL, LEFT, NO_KEYS
from tests.gui.reviewer import cells

GREEK_TEXT = (
    "score,label,πόλη\n"
    "0.9,1,Η Αθήνα είναι η πρωτεύουσα της Ελλάδας\n"
    "0.2,0,Η Θεσσαλονίκη είναι η δεύτερη μεγαλύτερη πόλη\n"
    "0.6,0,Το Ηράκλειο βρίσκεται στην Κρήτη\n"
)


def drop_file(analyst, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path))])
    analyst.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, LEFT, NO_KEYS))
    analyst.wait()


def review_first_miss(analyst):
    analyst.click(analyst.analysis_view.summary_panel.matrix.tiles["fn"])
    analyst.type("c")


def encoding_shown(dialog):
    return "".join(label.text() for label in dialog.encoding_line.findChildren(QLabel) if label.isVisible())


def test_the_usual_file_needs_one_click(analyst, tmp_path):
    frame = data.write_loans(tmp_path / "loans.csv")
    drop_file(analyst, tmp_path / "loans.csv")
    assert analyst.rows(analyst.dialog.rows)[0][0] == "L00000"
    meanings = {text: picker.currentText() for text, picker in analyst.dialog.values.pickers.items()}
    assert meanings == {"good": "negative", "bad": "positive"}
    assert encoding_shown(analyst.dialog) == "Read as UTF-8"

    analyst.click("Open")
    assert analyst.matrix == data.format_counts(data.count_cells(frame, 0.5))
    assert analyst.workspace.settings.id == ("id",)


def test_a_greek_file_shows_its_encoding_which_can_be_overridden(analyst, tmp_path):
    (tmp_path / "greek.csv").write_bytes(GREEK_TEXT.encode("cp1253"))
    analyst.open(tmp_path / "greek.csv")
    dialog = analyst.dialog
    assert encoding_shown(dialog) in ("Read as Greek (cp1253)", "Read as iso8859-7")
    assert analyst.rows(dialog.rows)[2][2] == "Το Ηράκλειο βρίσκεται στην Κρήτη"

    analyst.click("Change encoding")
    picker = dialog.forms[DialogId.LAYOUT].controls["encoding"]
    assert picker.isVisible()
    assert dialog.focusWidget() is picker
    analyst.pick(picker, "Cyrillic (cp1251)")
    assert encoding_shown(dialog) == "Read as Cyrillic (cp1251)"
    assert dialog.preview.table.names[2] == "рьлз"

    analyst.pick(picker, "Greek (cp1253)")
    assert encoding_shown(dialog) == "Read as Greek (cp1253)"
    analyst.click("Open")
    assert analyst.workspace.loaded.table.names[2] == "πόλη"
    assert analyst.workspace.settings.encoding == "cp1253"


def test_label_values_are_assigned_and_remembered_for_the_same_columns(analyst, tmp_path):
    for name in ("may.csv", "june.csv"):
        (tmp_path / name).write_text("score,label\n0.9,Fraud\n0.2,chargeback\n0.7,pending\n0.1,ok\n0.6,ok\n")
    analyst.open(tmp_path / "may.csv")
    dialog = analyst.dialog
    assert not dialog.ok.isEnabled()
    analyst.pick(dialog.values.pickers["Fraud"], "positive")
    analyst.pick(dialog.values.pickers["chargeback"], "positive")
    analyst.pick(dialog.values.pickers["pending"], "unknown")
    assert "4 evaluated, 1 unlabelled" in dialog.account.text()
    analyst.click("Open")

    analyst.open(tmp_path / "june.csv")
    analyst.click("Open")
    assert analyst.workspace.loaded.name == "june.csv"
    assert analyst.matrix == ("1", "1", "1", "1")


def test_taking_the_other_value_as_positive_swaps_the_classes(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("score,label\n0.9,cat\n0.8,dog\n0.7,dog\n0.1,dog\n")
    analyst.open(tmp_path / "d.csv")
    analyst.pick(analyst.dialog.values.pickers["dog"], "positive")
    analyst.click("Open")
    assert analyst.matrix == ("2", "1", "1", "0")


def test_an_ambiguity_is_a_question_with_answers(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("old_score,new_score,label,day\n0.9,0.1,1,03/04/2025\n0.2,0.3,0,04/05/2025\n")
    analyst.open(tmp_path / "d.csv")
    dialog = analyst.dialog
    assert "Which column" in dialog.question.words.text()
    analyst.click("old_score")

    analyst.tab(dialog.tabs, DialogId.ROWS_AND_TIME)
    analyst.pick(dialog.forms[DialogId.ROWS_AND_TIME].controls["time"], "day")
    assert "03/04/2025" in dialog.question.words.text()
    analyst.click("Day")
    analyst.click("Open")
    assert analyst.matrix == ("1", "0", "0", "1")
    assert analyst.workspace.settings.day_first is True


def test_a_list_of_positives_is_joined_and_accounted_for_before_opening(analyst, picks, tmp_path):
    (tmp_path / "scores.csv").write_text("id,score\na1,0.9\na2,0.8\na3,0.1\na4,0.2\n")
    (tmp_path / "chargebacks.csv").write_text("id\na1\na3\na9\n")
    analyst.open(tmp_path / "scores.csv")
    analyst.tab(analyst.dialog.tabs, DialogId.LABELS)
    picks.append(tmp_path / "chargebacks.csv")
    analyst.click("Browse")
    analyst.click("Yes")
    assert "1 label has no scored row" in analyst.dialog.account.text()

    analyst.click("Open")
    assert analyst.matrix == ("1", "1", "1", "1")
    review_page = analyst.page(PageId.REVIEW)
    analyst.pick(review_page.kind, "Positives without a score")
    assert cells(review_page, "id") == ["a9"]


def test_clearing_the_query_drops_thresholds_that_were_ranks(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("topic,doc,score,label\na,x,0.9,1\na,y,0.2,0\nb,x,0.8,0\nb,y,0.3,1\n")
    analyst.open(tmp_path / "d.csv", query="topic", top=1, threshold=2, current=1)
    analyst.click("Data…")
    dialog = analyst.dialog
    analyst.tab(dialog.tabs, DialogId.RETRIEVAL)
    analyst.pick(dialog.forms[DialogId.RETRIEVAL].controls["query"], "none")
    analyst.click("Apply")

    settings = analyst.workspace.settings
    assert settings.top is None
    assert settings.threshold is None
    assert settings.current is None


def test_a_workbook_offers_its_sheets(analyst, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"score": [0.9, 0.1], "label": [1, 0]}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"score": [0.9, 0.8, 0.1], "label": [1, 1, 0]}).to_excel(book, sheet_name="June", index=False)
    analyst.open(tmp_path / "book.xlsx")
    analyst.click("Sheet “June”")
    assert "This is book.xlsx, sheet “June”." in notes_text(analyst.dialog.preview)
    assert encoding_shown(analyst.dialog) == ""
    analyst.click("Open")
    assert analyst.matrix == ("2", "0", "0", "1")


def test_a_table_is_pasted(analyst):
    QGuiApplication.clipboard().setText("score\tlabel\n0,9\tyes\n0,2\tno\n")
    analyst.press(Qt.Key.Key_V, CTRL)
    analyst.click("Open")
    assert analyst.matrix == ("1", "0", "0", "1")


def test_a_dataframe_finds_its_project_again_under_the_released_name(analyst):
    frame = pd.DataFrame({"p": [0.7, 0.6, 0.2], "y": [True, False, True], "note": ["a", 1, None]})
    analyst.open(frame, score="p", label="y", threshold=0.65)
    assert analyst.matrix == ("1", "0", "1", "1")
    assert analyst.workspace.analysis.project.path.name == "dataframe-77e6983706db.misslens"

    analyst.menu("Close")
    analyst.open(frame)
    assert analyst.analysis_view.header.field.text() == "0.65"


def test_a_typed_matrix_refuses_an_unknown_metric(analyst):
    analyst.window.opener.type_matrix({"metric": "recal"})
    assert "no metric “recal”" in analyst.banner


@pytest.mark.grid
@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (b"", "empty"), (bytes(range(256)) * 9, "other.csv")],
    ids=["missing", "empty", "binary"],
)
def test_a_bad_file_is_named_and_the_open_analysis_stays(analyst, loans, tmp_path, content, cause):
    matrix_before = analyst.matrix
    if content is not None:
        (tmp_path / "other.csv").write_bytes(content)
    analyst.open(tmp_path / "other.csv")
    message = analyst.banner or analyst.dialog.question.words.text()
    assert cause in message
    assert analyst.workspace.loaded.name == "loans.csv"
    assert analyst.matrix == matrix_before


def test_a_word_for_a_score_is_shown_in_the_import_step(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("score,label\n0.9,1\nhigh,0\n")
    analyst.open(tmp_path / "d.csv")
    assert "“high”" in analyst.dialog.question.words.text()
    assert not analyst.dialog.ok.isEnabled()


def test_an_unwritable_export_is_named(analyst, loans, tmp_path):
    analyst.export(tmp_path / "no such folder" / "report.pdf", "")
    assert "cannot be written" in analyst.banner


@pytest.mark.usefixtures("blank_charts")
def test_an_export_asks_before_it_replaces(analyst, loans, tmp_path):
    (tmp_path / "report.pdf").write_text("mine")
    analyst.export(tmp_path / "report.pdf", "")
    assert (tmp_path / "report.pdf").read_text() == "mine"
    analyst.click(analyst.dialog.ok)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_cancelling_a_slow_open_keeps_the_analysis(analyst, loans, tmp_path, monkeypatch):
    release = threading.Event()

    def open_slowly(*_, **__):
        release.wait()
        report_progress()

    monkeypatch.setattr(opener, "open_for_window", open_slowly)
    cancel_button = analyst.window.status.cancel
    analyst.window.opener.open(tmp_path / "huge.csv")
    analyst.until(cancel_button.isVisible)
    cancel_button.click()
    assert not cancel_button.isVisible()

    release.set()
    analyst.wait()
    assert analyst.workspace.loaded.name == "loans.csv"
    assert analyst.banner == ""


def test_moved_data_is_located_again(analyst, loans, picks, tmp_path):
    review_first_miss(analyst)
    analyst.menu("Close")
    moved_path = (tmp_path / "loans.csv").rename(tmp_path / "moved.csv")
    analyst.open(tmp_path / "loans.misslens")
    assert analyst.banner.endswith("The reviews are safe.")

    picks.append(moved_path)
    analyst.click("Locate the data")
    assert analyst.workspace.loaded.name == "moved.csv"
    assert len(analyst.workspace.analysis.review_index.reviews) == 1


def test_a_project_is_saved_under_another_name_with_its_reviews(analyst, loans, picks, tmp_path):
    review_first_miss(analyst)
    picks.append(tmp_path / "proposal.misslens")
    analyst.menu("Save project as")
    analysis = analyst.workspace.analysis
    assert analysis.project.path.name == "proposal.misslens"
    assert len(analysis.review_index.reviews) == 1
    assert analyst.workspace.preferences.recent[0].name == "proposal.misslens"


@pytest.mark.usefixtures("fresh_duckdb")
def test_files_opened_in_turn_leave_no_threads_or_data_behind(analyst, tmp_path):
    threads_before = threading.active_count()
    dataset_references = []
    for number in range(3):
        data.write_loans(tmp_path / f"{number}.csv", 200, number)
        analyst.open(tmp_path / f"{number}.csv", positive="bad", slice="region", period="month")
        analyst.click("For a paper")
        for page_id in (PageId.REVIEW, PageId.BREAKDOWN, PageId.COMPARE):
            analyst.page(page_id)
        dataset_references.append(weakref.ref(analyst.workspace.loaded.dataset))
    analyst.menu("Close")
    analyst.settle()
    gc.collect()

    assert threading.active_count() == threads_before
    assert [reference() for reference in dataset_references] == [None] * 3


def test_data_exported_again_is_read_again_with_its_reviews(analyst, loans, tmp_path):
    review_first_miss(analyst)
    reviewed_row = analyst.rows(analyst.analysis_view.page(PageId.REVIEW).table)[0]
    loans.iloc[::-1].to_csv(tmp_path / "loans.csv", index=False)
    analyst.press(Qt.Key.Key_F5)

    assert analyst.workspace.loaded.table.sample[0][0] == loans.id.iloc[-1]
    queue_rows = analyst.rows(analyst.page(PageId.REVIEW).table)
    assert [row for row in queue_rows if row[0]] == [reviewed_row]


def test_the_roles_of_a_scores_file_are_remembered_without_its_labels_file(analyst, tmp_path):
    for name in ("may.csv", "june.csv"):
        frame = data.write_loans(tmp_path / name)
        frame.drop(columns="outcome").to_csv(tmp_path / name, index=False)
    frame[["id", "outcome"]].to_csv(tmp_path / "labels.csv", index=False)
    roles = data.ROLES | {"score": "rival"}
    analyst.open(tmp_path / "may.csv", **roles, labels=tmp_path / "labels.csv")
    analyst.click("Data…")
    analyst.click("Apply")

    analyst.open(tmp_path / "june.csv")
    assert analyst.dialog.preview.settings.stated() == {"score": "rival", "id": ("id",)}


@pytest.mark.parametrize(
    ("positive", "negative", "last_row", "is_plain"),
    [
        ("1,0.9", "0,0.2", "1,0.3", True),
        ("True,0.9", "False,0.2", "True,0.3", True),
        ("1,0.2", "0,0.9", "1,0.3", False),
        ("1,0.9", "0,0.2", ",0.3", False),
        ("fraud,0.9", "ok,0.2", "ok,0.3", False),
    ],
)
def test_only_a_plain_file_opens_without_the_import_step(analyst, tmp_path, positive, negative, last_row, is_plain):
    (tmp_path / "d.csv").write_text("\n".join(["label,score", *[positive, negative] * 20, last_row]))
    analyst.open(tmp_path / "d.csv")
    assert (analyst.dialog is None) == analyst.workspace.is_open == is_plain
    if is_plain:
        assert analyst.workspace.evaluation.outcome.counts.cells == (20, 0, 1, 20)


def test_without_a_console_a_refused_option_is_shown_in_a_message(analyst, monkeypatch):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda message: shown.append(message.text()))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None)
        assert main(["--threshold", "high"]) == 2
    (text,) = shown
    assert "high" in text
