"""The card of causes, and causes that keep a condition, worked with real clicks and keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from misslens.gui.state.causes import make_cause_from
from tests.gui import data
from tests.gui.analyst import CTRL, as_the_window


def shown(card):
    return [(row.key, row.name, row.errors, row.mark) for row in card.rows]


@as_the_window()
def make_from(analyst, condition, cell="fn"):
    make_cause_from(analyst.workspace, condition, cell)
    analyst.wait()


def choose_on(analyst, card, name, action):
    """From the context menu of the cause's row."""
    point = card.list.row_area([row.name for row in card.rows].index(name)).center()
    QApplication.sendEvent(card.list.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    menu = QApplication.activePopupWidget()
    menu.hide()
    analyst.choose(menu, action)


def test_a_condition_becomes_a_cause_that_follows_the_threshold_and_opens_its_cases(analyst, loans, page):
    card = page.causes
    messages = []
    picked = []
    analyst.workspace.announced.connect(messages.append)
    assert (card.rows, card.remark.text()) == ([], "Press A to give this case a cause.")

    make_from(analyst, "amount>900")
    make_from(analyst, "region=south")
    for threshold in (0.3, 0.5):
        analyst.change(threshold=threshold)
        misses = data.misses(loans, threshold)
        is_large = misses.amount > 900
        is_south = misses.region == "south"
        assert shown(card) == [
            ("2", "south", str(is_south.sum()), "rule"),
            ("1", "amount>900", str(is_large.sum()), "rule"),
            ("", "unexplained", str((~is_south & ~is_large).sum()), ""),
        ]
    assert f"“south”. It tags {is_south.sum()} misses by rule" in messages[1]
    assert card.remark.text() == f"{(is_south & is_large).sum()} misses count under several causes."
    assert not analyst.workspace.analysis.review_index.reviews

    make_from(analyst, "region = south and region=south")
    assert messages[-1] == "The cause “south” has this condition already."
    make_from(analyst, "regoin=south")
    assert "regoin" in analyst.banner
    assert len(card.rows) == 3

    analyst.click(card.list.viewport(), card.list.row_area(1).center())
    analyst.until(lambda: page.queue and page.queue.selection.cause == "amount>900")
    assert {case.row for case in page.queue.cases} == set(misses.index[is_large])
    card.unexplained.setFocus()
    analyst.press(Qt.Key.Key_Return)
    analyst.until(lambda: page.queue and page.queue.selection.cause == "")
    assert len(page.queue.cases) == (~is_south & ~is_large).sum()
    card.cause_picked.connect(picked.append)
    analyst.click(card.list.viewport(), card.list.key_area(0).center())
    assert picked == ["south"]


def test_causes_are_edited_merged_deleted_and_restored_from_their_menu(analyst, loans, page):
    card = page.causes
    misses = data.misses(loans, 0.5)
    make_from(analyst, "SOUTH")
    make_from(analyst, "region=north")

    choose_on(analyst, card, "north", "Edit the condition")
    dialog = analyst.dialog
    analyst.fill(dialog.fields["fn"], "amont>900", Qt.Key.Key_Return)
    assert "amont" in dialog.problem.text()
    analyst.fill(dialog.fields["fn"], "region=north and amount>900", Qt.Key.Key_Escape)
    assert analyst.dialog is None
    choose_on(analyst, card, "north", "Edit the condition")
    analyst.fill(analyst.dialog.fields["fp"], "amount>900", Qt.Key.Key_Return)
    assert analyst.dialog is None
    card.show_side("fp")
    false_alarms = loans.query("outcome == 'good' and score >= 0.5 and amount > 900")
    assert shown(card)[:2] == [("2", "north", str(len(false_alarms)), "rule"), ("1", "mentions SOUTH", "0", "")]
    card.show_side("fn")

    before = shown(card)
    choose_on(analyst, card, "mentions SOUTH", "Rename or merge")
    analyst.dialog.setTextValue("North")
    analyst.click("OK")
    merged = shown(card)
    assert merged[0] == ("1", "north", str(misses.region.isin(["north", "south"]).sum()), "rule")
    choose_on(analyst, card, "north", "Delete")
    assert card.rows == []
    analyst.press(Qt.Key.Key_Z, CTRL)
    assert shown(card) == merged
    choose_on(analyst, card, "north", "Undo the merge")
    assert shown(card) == before

    analyst.change(cost_fn_column="amount")
    assert card.card.heading.text() == "Causes, by cost"
    assert card.rows[0].cost.startswith(f"{misses.amount[misses.region == 'south'].sum():,}")
