"""Requirements in the window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from misslens.gui.pages.ids import PageId
from misslens.gui.state.threshold import move_threshold
from tests.gui import data
from tests.gui.analyst import as_the_window

ENTER = Qt.Key.Key_Return


@as_the_window()
def take_first_name(analyst, field, typed):
    QTest.keyClicks(field, typed)
    popup = field.names.popup()
    analyst.until(lambda: popup.isVisible() and analyst.workspace.jobs.idle)
    QTest.keyClick(popup, Qt.Key.Key_Down)
    QTest.keyClick(popup, ENTER)


def test_a_requirement_is_typed_with_completion_and_leads_to_its_cases(analyst, loans):
    chip = analyst.analysis_view.header.gate
    assert not chip.isVisible()
    analyst.menu("Requirements")
    dialog = analyst.dialog
    analyst.fill(dialog.field, "recal>=0.5", ENTER)
    assert "Did you mean “recall”?" in dialog.notice.text()
    assert analyst.workspace.settings.require == ()

    dialog.field.clear()
    for typed in ("sl", "reg", "so", "rec"):
        take_first_name(analyst, dialog.field, typed)
    analyst.type(">=90%")
    analyst.press(ENTER)
    analyst.settle()
    south = loans[loans.region == "south"]
    counts = data.count_cells(south, 0.5)
    line = dialog.lines["slices.region.south.recall>=90%"]
    assert line.value.text() == f"{counts.tp / (counts.tp + counts.fn):.1%}"
    assert chip.text() == "⚠ 1 requirement unmet"

    analyst.click(line.cases)
    assert analyst.analysis_view.current_page == PageId.REVIEW
    assert len(analyst.analysis_view.page(PageId.REVIEW).queue.cases) == counts.fn
    assert chip.isVisible()


def test_the_verdict_follows_the_threshold_and_can_be_edited_removed_and_undone(analyst, loans):
    chip = analyst.analysis_view.header.gate
    analyst.change(require=["recall>=90%"], current=0.5)
    assert chip.text() == "⚠ 1 requirement unmet"
    with as_the_window():
        move_threshold(analyst.workspace, 0.1, "drag")
    assert chip.text() == "✓ 1 requirement met"

    analyst.click(chip)
    dialog = analyst.dialog
    analyst.click(dialog.lines["recall>=90%"].edit)
    analyst.fill(dialog.field, "current.changed.newly_missed=0", ENTER)
    analyst.settle()
    assert chip.text() == "✓ 1 requirement met"
    with as_the_window():
        move_threshold(analyst.workspace, 0.6, "drag")
    assert chip.text() == "Checking 1 requirement…"
    analyst.settle()
    newly_missed = len(data.misses(loans, 0.6)) - len(data.misses(loans, 0.5))
    (line,) = dialog.lines.values()
    assert line.value.text() == str(newly_missed)

    analyst.click(line.remove)
    assert not chip.isVisible()
    analyst.menu("Undo")
    analyst.settle()
    analyst.click(f"{newly_missed} cases newly missed")
    assert len(analyst.analysis_view.page(PageId.REVIEW).queue.cases) == newly_missed


def test_a_typed_matrix_has_requirements(analyst):
    analyst.menu("Type a matrix")
    analyst.change(counts=(9, 3, 1, 87), require=["recall>=90%", "roc_auc>0.5", "slices.a.b.fn=0"])
    analyst.settle()
    assert analyst.analysis_view.header.gate.text() == "⚠ 2 of 3 requirements unmet"
