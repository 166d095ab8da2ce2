import openpyxl
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QComboBox

from tests.gui.reviewer import cells


@pytest.mark.parametrize(
    ("format_name", "name", "start"), [("XLSX", "loans-sheet.xlsx", b"PK"), ("CSV", "loans-sheet.csv", b"\xef\xbb\xbf")]
)
def test_the_sheet_is_a_workbook_unless_csv_is_chosen(analyst, page, tmp_path, format_name, name, start):
    proposed_names = []

    def answer_dialog():
        dialog = QApplication.activeModalWidget()
        try:
            proposed_names.extend(dialog.selectedFiles())
            formats = dialog.findChild(QComboBox, "fileTypeCombo")
            analyst.pick(formats, f"{format_name} (*.{format_name.lower()})")
        finally:
            dialog.accept()

    QTimer.singleShot(200, answer_dialog)
    analyst.click("Export for review…")
    assert proposed_names[0].endswith("loans-sheet.xlsx")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_filled_in_workbook_is_imported_and_never_overwritten(analyst, page, picks, tmp_path):
    sheet = tmp_path / "sheet.xlsx"
    picks += [sheet] * 3
    analyst.click("Export for review…")
    book = openpyxl.load_workbook(sheet)
    book.active["B2"] = "label-wrong"
    book.save(sheet)
    filled_in = sheet.read_bytes()

    analyst.click("Export for review…")
    assert "may hold someone's work" in analyst.banner
    assert sheet.read_bytes() == filled_in
    analyst.menu("Import a review sheet")
    assert cells(page, "Verdict")[:2] == ["label-wrong", ""]
