"""The review keys: where they work, which of them move on, and what the page says of them."""

import threading

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from misslens.gui.pages.ids import PageId
from misslens.gui.pages.review.queues import queue
from misslens.gui.state.causes import delete_cause
from tests.gui import data
from tests.gui.analyst import SHIFT, pump
from tests.gui.reviewer import cells, enter, marks, search, texts_of

Key = Qt.Key


def test_keys_work_after_a_click_on_the_tab_and_wherever_the_focus_is(analyst, loans):
    focus_windows = []
    QApplication.instance().focusWindowChanged.connect(focus_windows.append)
    page = analyst.page(PageId.REVIEW)
    QApplication.instance().focusWindowChanged.disconnect(focus_windows.append)
    assert not focus_windows, "a part that is shown before it has a parent is a window, and takes the keys"
    analyst.type("c")
    places = (page.kind, page.queue_card.columns_button, page.detail.text, analyst.analysis_view.header.slider)
    for widget in places:
        widget.setFocus()
        analyst.type("u")
    assert cells(page, "Verdict")[:6] == ["confirmed", *["unsure"] * 4, ""]
    assert page.kind.currentText() == "Missed"

    search(analyst, page, "cux 1")
    analyst.page(PageId.THRESHOLD)
    analyst.type("c")
    assert len(analyst.workspace.analysis.review_index.reviews) == 5


def test_typing_never_moves_on_and_the_page_says_what_was_saved(analyst, page):
    first, second = cells(page, "id")[:2]
    enter(analyst, "agift cards")
    assert page.saved_line.words.text().startswith(f"Saved “gift cards” on {first}")
    enter(analyst, "eby phone")
    assert page.table.place == 0
    (review,) = page.queue.review_index.standing(page.queue.cases[0])
    assert (review.key.text, review.causes, review.note) == (first, ("gift cards",), "by phone")
    assert page.saved_line.file.text() == "loans.misslens"

    analyst.press(Key.Key_Return)
    analyst.type("aabroad")
    analyst.click(page.verdicts.next_button)
    analyst.press(Key.Key_Backspace)
    analyst.type("1")
    assert cells(page, "Cause")[:3] == ["gift cards", "abroad; gift cards", ""]
    assert page.table.place == 2
    assert second in page.saved_line.words.text()

    analyst.click(page.saved_line.undo)
    assert (page.table.place, texts_of(page.verdicts.chips)) == (1, ["abroad  ×"])
    analyst.click("Redo")
    analyst.click(page.verdicts.chips.widgets[0])
    assert cells(page, "Cause")[1] == "gift cards"
    analyst.press(Key.Key_Delete)
    analyst.type("anever mind")
    analyst.press(Key.Key_Escape)
    assert marks(page)[:2] == ["✓", ""]
    assert page.table.place == 1


def test_keys_pressed_while_the_cases_are_listed_land_on_no_other_case(analyst, page, monkeypatch):
    released = threading.Event()
    list_cases = queue.list_cases
    monkeypatch.setattr(queue, "list_cases", lambda *arguments: released.wait() and list_cases(*arguments))
    try:
        page.table.sort_by(page.table.table_spec.heading.index("Score"))
        for letter in "c1aca":
            QTest.keyClick(QApplication.focusWidget(), letter)
            pump()
    finally:
        released.set()
    analyst.wait()
    assert not any(marks(page))
    enter(analyst, "sh")
    assert cells(page, "Cause")[0] == "cash"
    assert not any(cells(page, "Verdict"))


def test_tagging_the_unexplained_skips_none(analyst, loans, page):
    enter(analyst, "athin file")
    analyst.click(page.causes.unexplained.viewport(), page.causes.unexplained.row_area(0).center())
    listed = cells(page, "id")
    assert len(listed) == len(data.misses(loans, 0.5)) - 1
    for key in "11w":
        analyst.type(key)
    analyst.settle()
    analyst.click_cell(page.table, 5, 1)
    analyst.click_cell(page.table, 3, 1, SHIFT)
    analyst.type("1")
    assert cells(page, "id") == listed
    assert marks(page)[:7] == ["✓", "✓", "✗", "✓", "✓", "✓", ""]
    assert page.table.place == 6

    assert texts_of(page.queue_card.narrowing) == ["unexplained  ×"]
    analyst.click("unexplained")
    assert len(cells(page, "id")) == len(listed) + 1

    analyst.click(page.causes.list.viewport(), page.causes.list.row_area(0).center())
    assert cells(page, "Cause") == ["thin file"] * 6
    delete_cause(analyst.workspace, "thin file")
    analyst.wait()
    assert len(cells(page, "id")) == len(listed) + 1


def test_a_wrong_label_among_several_classes_is_given_its_class(analyst, tmp_path):
    generator = np.random.default_rng(0)
    animals = ["cat", "dog", "fox"]
    frame = pd.DataFrame({"id": [f"a{number}" for number in range(90)], "animal": animals * 30})
    frame["guess"] = generator.choice(animals, len(frame))
    frame.to_csv(tmp_path / "animals.csv", index=False)
    analyst.open(tmp_path / "animals.csv", label="animal", predicted="guess", positive="cat", id="id")
    page = analyst.open_cases("fn")
    guesses = cells(page, "guess")
    assert page.detail.headline.text() == f"Missed · cat, predicted as {guesses[0]}"

    enter(analyst, "w")
    enter(analyst, "wwolf")
    assert "no class “wolf”" in page.saved_line.words.text()
    enter(analyst, "F")
    analyst.type("w")
    analyst.press(Key.Key_Escape)
    analyst.type("c")
    right_labels = [page.queue.review_index.right_label(case) for case in page.queue.cases]
    assert right_labels[:3] == [guesses[0], "fox", ""]
    assert cells(page, "Verdict")[:4] == ["label-wrong", "label-wrong", "confirmed", ""]


def test_a_keyboard_without_a_forward_delete_key_can_clear_a_review(analyst, page):
    analyst.type("c")
    analyst.press(Key.Key_Backspace)
    assert marks(page)[0] == "✓"
    analyst.press(Key.Key_Backspace, Qt.KeyboardModifier.ControlModifier)
    assert marks(page)[0] == ""
