"""The window under a policy: every page draws, and a miss says which part let it through."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel

from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.table.view import TableView
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.reports.policy import policy_scenes
from tests.reports.policy.policy_scenes import COSTS, EVERY_PART, POLICIES, ROLES, RULES, non_numbers, replay

FRAME = policy_scenes.payments()


@pytest.fixture
def open_under(analyst, tmp_path):
    def open_payments(options):
        analyst.open(policy_scenes.write_payments(tmp_path, leaving_out=["wild"]), **ROLES | options)
        assert analyst.workspace.is_open, analyst.banner

    return open_payments


def visible_text(analyst):
    window = analyst.window
    widgets = [*window.findChildren(QLabel), *window.findChildren(QAbstractButton)]
    texts = [widget.text() for widget in widgets if widget.isVisible()]
    texts += [str(analyst.rows(table)) for table in window.findChildren(TableView) if table.isVisible()]
    return " ".join(texts)


def matrix(analyst):
    return tuple(map(int, analyst.matrix))


def column_of(analyst, page, name):
    place = page.table.table_spec.heading.index(name)
    return [row[place] for row in analyst.rows(page.table)]


@pytest.mark.grid
@pytest.mark.parametrize("name", [name for name in POLICIES if name != "infinite scores"])
def test_no_page_or_plot_shows_an_effective_score(analyst, open_under, name):
    open_under(POLICIES[name])
    counts = analyst.workspace.evaluation.outcome.counts
    for page_id in analyst.analysis_view.tabs.shown:
        analyst.page(page_id)
        assert not non_numbers(visible_text(analyst)), page_id
        assert matrix(analyst) == counts.cells
    page = analyst.page(PageId.THRESHOLD)
    for place in range(page.curve_picker.count()):
        analyst.pick(page.curve_picker, page.curve_picker.itemText(place))
    analyst.click("Nearby thresholds")
    assert not non_numbers(visible_text(analyst))
    for cell in ("fn", "fp"):
        analyst.open_cases(cell)
        assert not non_numbers(visible_text(analyst))


def test_the_misses_of_each_part_are_a_click_away(analyst, open_under):
    open_under(EVERY_PART | COSTS | {"threshold": 0.35})
    expected = replay(FRAME, ROLES | EVERY_PART | {"threshold": 0.35})
    missed_by = [
        text for (is_flagged, text), label in zip(expected, FRAME["label"], strict=True) if label == 1 > is_flagged
    ]
    sentences = {
        "threshold": "atch",
        "never flag: amount<40": "Let through by the never-flag rule amount<40. No threshold catches it.",
        "never flag: channel=shop": "Let through by the never-flag rule channel=shop.",
        "hold": "Let through by the hold: the alert had not lasted 1 hour.",
        "review capacity": "not reached within the day's 3 reviews. No threshold catches it.",
    }
    page = analyst.open_cases("fn")
    parts = page.let_through.list
    assert {row.name: int(row.errors) for row in parts.rows} == {name: missed_by.count(name) for name in sentences}
    for place, name in enumerate(sentences):
        analyst.click(parts.viewport(), parts.row_area(place).center())
        assert column_of(analyst, page, "Decided by") == [name] * missed_by.count(name)
        assert sentences[name] in page.detail.standing.text()

    analyst.change(review_capacity=None)
    analyst.settle()
    assert page.selection.decided_by is None
    assert len(page.queue.cases) == matrix(analyst)[2]


def test_the_price_of_catching_a_miss_is_what_moving_the_threshold_does(analyst, open_under):
    open_under(RULES | {"hold": "1h", "entity": "host"})
    page = analyst.open_cases("fn")
    while "Catching it" not in page.detail.standing.text() or "hold" not in page.detail.standing.text():
        assert page.table.place < len(page.queue.cases) - 1
        analyst.press(Qt.Key.Key_Down)
    promise = page.detail.standing.text()
    case = page.queue.cases[page.table.place]
    false_alarms = matrix(analyst)[1]
    analyst.set_threshold(str(min(FRAME["score"][case.row - 1 : case.row + 1])))
    analyst.settle()
    assert page.queue.cases.place_of(case) is None
    assert f"take {matrix(analyst)[1] - false_alarms or 'no'} more false alarm" in promise


def test_a_bare_threshold_shows_nothing_of_policies_and_a_rule_relists_the_queue(analyst, open_under):
    open_under({})
    page = analyst.open_cases("fn")
    assert not page.let_through.isVisible()
    assert "Decided by" not in page.table.table_spec.heading
    analyst.change(never_flag=["channel=web"])
    analyst.settle()
    assert page.let_through.isVisible()
    assert len(column_of(analyst, page, "Decided by")) == matrix(analyst)[2]


def test_the_strict_end_leaves_the_rules_in_force(analyst, open_under):
    open_under(RULES)
    page = analyst.page(PageId.THRESHOLD)
    low, high = page.scores.plot.chart.x.span
    analyst.drag(page.scores, (0.5, 0), (high + (high - low) / 100, 0))
    assert analyst.workspace.evaluation.threshold is FLAG_NOTHING
    expected = replay(FRAME, ROLES | RULES | {"threshold": "none"})
    flagged = FRAME["label"][[is_flagged for is_flagged, _ in expected]]
    assert matrix(analyst)[:2] == ((flagged == 1).sum(), (flagged == 0).sum())

    analyst.analysis_view.header.slider.setFocus()
    analyst.press(Qt.Key.Key_Right)
    assert analyst.workspace.evaluation.threshold is FLAG_NOTHING
    analyst.press(Qt.Key.Key_Left)
    assert sum(matrix(analyst)[:2]) > flagged.notna().sum()
    analyst.press(Qt.Key.Key_Right)
    assert analyst.workspace.evaluation.threshold is FLAG_NOTHING
