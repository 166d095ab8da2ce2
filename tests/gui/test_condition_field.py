"""Typing a condition, in the import step's row filter."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from misslens.gui.dialogs.ids import DialogId
from misslens.gui.widgets.condition_field_marks import MistakeBubble
from tests.gui import data


def test_a_filter_is_completed_counted_and_corrected(analyst, loans):
    analyst.change(where=["region=north", "region=south"])
    analyst.workspace.dialog_wanted.emit(DialogId.ROWS_AND_TIME)
    analyst.wait()
    dialog = analyst.dialog
    field = dialog.row_filter
    assert field.text() == "region=north or region=south"

    field.setFocus()
    field.selectAll()
    analyst.type("reg")
    assert field.offered == ["region"]
    analyst.press(Qt.Key.Key_Tab)
    analyst.type("=")
    assert [text.strip('"') for text in field.offered] == list(loans.region.value_counts().index)
    analyst.type("<b")
    QTest.keyClick(field.completion_list, Qt.Key.Key_Down)
    QTest.keyClick(field.completion_list, Qt.Key.Key_Return)
    assert field.text() == 'region="<b>east</b>"'
    assert dialog.isVisible()

    analyst.type(" and amont>500")
    analyst.until(lambda: field.mistake)
    bubble = dialog.findChild(MistakeBubble)
    assert bubble.isVisible()
    assert bubble.text() == "There is no column “amont”. Did you mean “amount”?"

    for _ in "nt>500":
        analyst.press(Qt.Key.Key_Backspace)
    analyst.press(Qt.Key.Key_Escape)
    assert dialog.isVisible()
    assert not field.offered
    analyst.type("unt>500")
    analyst.until(lambda: field.count_text)
    kept = loans[(loans.region == "<b>east</b>") & (loans.amount > 500)]
    assert field.count_text == f"{len(kept)} rows"
    assert not bubble.isVisible()
    assert field.toolTip().startswith("<qt>region=&quot;&lt;b&gt;east&lt;/b&gt;&quot; and amount&gt;500<br>")

    analyst.click(dialog.ok)
    assert analyst.workspace.settings.where == ('region="<b>east</b>" and amount>500',)
    assert analyst.matrix == data.format_counts(data.count_cells(kept, 0.5))
