"""The export step shows the report that it will write, keeps what was typed, and recovers from a refusal."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtTest import QTest

import misslens
from misslens.analysis import analysis
from misslens.gui.dialogs import export_preview
from misslens.gui.state import exporter
from misslens.gui.widgets import files
from misslens.reports.writers.pdf import report as pdf_report
from misslens.settings.report_sections import SectionName
from tests.gui.analyst import CTRL, LEFT
from tests.gui.test_interruptions import held_worker
from tests.project.held_files import held_open

Key = Qt.Key
pytestmark = pytest.mark.usefixtures("blank_charts")


@pytest.fixture
def prompt_pages(monkeypatch):
    monkeypatch.setattr(export_preview, "PAUSE_MS", 1)


def shown_pages(analyst):
    preview = analyst.dialog.preview
    analyst.until(lambda: preview.is_at_rest)
    return preview.view.pages


def write(analyst, name, text):
    analyst.dialog.form.controls[name].setFocus()
    analyst.type(text)


def test_the_pages_are_those_of_the_same_choices_in_the_api(analyst, loans, tmp_path, prompt_pages, blank_charts):
    analyst.click("Export report")
    dialog = analyst.dialog
    assert dialog.width() <= analyst.window.width()
    assert dialog.height() <= analyst.window.height()
    analyst.click("Whole pages")
    first_pages = shown_pages(analyst)
    charts = list(blank_charts)
    ticks = dialog.form.sections.ticks
    assert not ticks[SectionName.INCIDENTS].isVisible()

    analyst.click(dialog.form.with_cases)
    assert shown_pages(analyst) != first_pages
    analyst.click(dialog.form.with_cases)
    analyst.click(ticks[SectionName.THRESHOLDS])
    analyst.pick(dialog.form.controls["paper"], "US Letter")
    write(analyst, "conclusion", "#a")
    pages = shown_pages(analyst)
    assert pages != first_pages
    assert charts
    assert blank_charts == charts
    resolution = dialog.preview.view.sharp_resolution
    assert QImage.fromData(pages[0]).width() == pytest.approx(8.5 * resolution, abs=1)

    analyst.press(Key.Key_Escape)
    settings = analyst.workspace.settings
    assert (settings.conclusion, settings.paper, settings.without_section) == ("#a", "letter", ("thresholds",))
    fresh = misslens.evaluate(tmp_path / "loans.csv", **settings.stated())
    assert pdf_report.render_pages(fresh._report, resolution) == pages


def test_the_pages_turn_to_a_ticked_section_and_a_changed_source_is_refused(analyst, loans, tmp_path, prompt_pages):
    analyst.change(without_section=["thresholds"], with_section=["paper"], conclusion="A line.\n" * 20)
    analyst.click("Export report")
    shown_pages(analyst)
    view = analyst.dialog.preview.view
    analyst.click(analyst.dialog.form.sections.ticks[SectionName.THRESHOLDS])
    shown_pages(analyst)
    view.viewport().repaint()
    assert view.numbers_in_sight == [1]

    with (tmp_path / "loans.csv").open("a") as source:
        source.write("\n")
    analyst.click("Export")
    assert "changed" in analyst.banner
    assert not (tmp_path / "loans-report.pdf").exists()


def test_export_and_enter_write_only_a_pdf_and_offer_it(analyst, loans, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    analyst.click("Export report")
    analyst.press(Key.Key_Return)
    assert [path.name for path in tmp_path.glob("*report*")] == ["loans-report.pdf"]
    analyst.click("Open the PDF")
    analyst.click("Show the folder")
    assert opened == [(tmp_path / "loans-report.pdf").as_posix(), tmp_path.as_posix()]
    analyst.set_threshold("0.7")
    with pytest.raises(AssertionError, match="no button"):
        analyst.click("Open the PDF")


def test_a_refused_export_is_tried_again_in_one_click(analyst, loans, tmp_path):
    summary = tmp_path / "tables" / "summary.csv"
    analyst.export("", summary.parent)
    analyst.click("Export report")
    assert analyst.dialog.folder.text() == str(summary.parent)
    analyst.type("Second try")
    analyst.press(Key.Key_Return)
    assert analyst.dialog.form.controls["conclusion"].toPlainText() == "Second try\n"
    with held_open(summary):
        analyst.press(Key.Key_Return, CTRL)
        assert "replace" in analyst.dialog.problem.words.text()
        analyst.press(Key.Key_Return, CTRL)
        assert "summary.csv is open in another program" in analyst.banner
    assert "Second" not in summary.read_text()
    analyst.click("Try again")
    assert "Second" in summary.read_text()
    assert not analyst.banner


def test_only_the_choice_of_tables_carries_over_to_other_data(analyst, loans, tmp_path):
    analyst.export("", tmp_path / "tables", with_cases=True)
    assert (tmp_path / "tables" / "cases.csv").exists()
    analyst.menu("Type a matrix")
    analyst.change(counts=(5, 1, 2, 90))
    analyst.click("Export report")
    assert analyst.dialog.as_csv.isChecked()
    assert not analyst.dialog.form.with_cases.isChecked()
    write(analyst, "positive_means", "a fall")
    write(analyst, "label_source", "nurses")
    analyst.click("Cancel")
    assert (analyst.workspace.settings.positive_means, analyst.workspace.settings.label_source) == ("a fall", "nurses")

    analyst.click("Export report")
    analyst.open(tmp_path / "loans.csv")
    assert analyst.dialog is None
    assert analyst.workspace.settings.positive_means is None


def test_pages_that_cannot_be_set_say_why(analyst, loans, tmp_path, prompt_pages):
    (tmp_path / "loans.csv").write_text("other data")
    analyst.click("Export report")
    assert not shown_pages(analyst)
    assert "loans.csv" in analyst.dialog.preview.view.message


def test_the_step_can_be_closed_while_its_pages_are_set(analyst, loans, monkeypatch, prompt_pages):
    with held_worker(monkeypatch, analysis.Analysis, "completed"):
        QTest.mouseClick(analyst.analysis_view.header.export, LEFT)
        analyst.until(lambda: not analyst.workspace.jobs.idle)
        QTest.keyClicks(analyst.dialog.form.controls["title"], "Kept")
        analyst.dialog.reject()
        analyst.until(lambda: analyst.dialog is None)
    analyst.settle()
    assert analyst.workspace.settings.title == "Kept"
    assert not analyst.banner


def test_an_export_waits_for_a_change_that_is_under_way(analyst, loans, monkeypatch):
    reports = []
    monkeypatch.setattr(exporter, "export_report", lambda report, *_places: reports.append(report))
    with held_worker(monkeypatch):
        analyst.workspace.change({"cost_fn": 7})
        QTest.mouseClick(analyst.analysis_view.header.export, LEFT)
        QTest.keyClicks(analyst.dialog.form.controls["title"], "Late")
        QTest.mouseClick(analyst.dialog.ok, LEFT)
    analyst.wait()
    (report,) = reports
    assert report.evaluation.settings.title == "Late"
    assert report.evaluation.outcome.cost == analyst.workspace.evaluation.outcome.cost
    assert report.evaluation.settings.cost_fn == 7


def test_browsing_starts_where_a_typed_tilde_leads(analyst, loans, monkeypatch):
    proposals = []
    monkeypatch.setattr(files, "ask_file_to_save", lambda _parent, _title, path: proposals.append(path))
    analyst.click("Export report")
    analyst.dialog.pdf.setText("~/loans.pdf")
    analyst.click("Browse")
    assert proposals == [Path.home() / "loans.pdf"]
