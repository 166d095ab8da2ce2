"""The Fix page's policy card, and the ways to it from the other pages."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from misslens.gui.pages.ids import PageId
from misslens.gui.state.causes import make_cause
from tests.gui import data
from tests.gui.analyst import CTRL, LEFT, as_the_window

Key = Qt.Key
SOUTH = "region=south and amount>600"


@pytest.fixture
def card(analyst, loans):
    analyst.change(cost_fp=20, cost_fn_column="amount")
    return analyst.page(PageId.FIX).policy


def add_rule(analyst, condition):
    analyst.click("+ Rule")
    analyst.type(condition)
    analyst.press(Key.Key_Return)


def figures_of(flipped, sign):
    """What the card should show for a rule that flags these rows too, or that takes their flags away."""
    bad = flipped[flipped.outcome == "bad"]
    false_alarms = len(flipped) - len(bad)
    changes = (len(bad), false_alarms, 20 * false_alarms - int(bad.amount.sum()))
    return [f"{sign * change:+,}".replace("-", "−") if change else "0" for change in changes]


def south_below(loans, threshold):
    return loans[(loans.region == "south") & (loans.amount > 600) & (loans.score < threshold)]


def listed_ids(analyst, loans):
    queue = analyst.analysis_view.page(PageId.REVIEW).queue
    return {loans.id[case.row] for case in queue.cases}


def test_a_rule_shows_what_it_changes_at_each_threshold_and_opens_those_cases(analyst, loans, card):
    chip = analyst.analysis_view.header.policy_chip
    assert card.invitation.isVisible()
    assert not chip.isVisible()
    add_rule(analyst, SOUTH)
    (line,) = card.rules.lines
    assert line.figures.texts == figures_of(south_below(loans, 0.5), 1)
    assert chip.text() == "or 1 rule"
    assert not card.invitation.isVisible()

    with as_the_window():
        analyst.workspace.change({"threshold": 0.4})
    added = south_below(loans, 0.4)
    assert line.figures.texts == figures_of(added, 1)
    analyst.click(line.figures.links["tp"])
    assert analyst.analysis_view.current_page == PageId.REVIEW
    assert listed_ids(analyst, loans) == set(added.id[added.outcome == "bad"])

    analyst.click(chip)
    analyst.click(line.switch)
    assert analyst.matrix == data.format_counts(data.count_cells(loans, 0.4))
    assert line.figures.texts == figures_of(added, 1)
    assert not chip.isVisible()
    QTest.mouseClick(line.figures.links["cost"], LEFT)
    analyst.until(QApplication.activePopupWidget)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().startswith("Rightly ignored"))
    analyst.click(menu, menu.actionGeometry(action).center())
    assert listed_ids(analyst, loans) == set(added.id[added.outcome == "good"])


def test_each_edit_of_a_rule_is_one_step_to_undo_and_a_broken_one_changes_nothing(analyst, loans, card):
    workspace = analyst.workspace
    add_rule(analyst, SOUTH)
    (line,) = card.rules.lines
    stages = [workspace.settings]
    for text, place in (("amount>5 and outcome=bad", 13), ("amount>5 and regoin=south", 13), ("amount>5 and (", 14)):
        analyst.fill(line.field, text, Key.Key_Return)
        assert line.field.mistake.place.start == place
        assert (line.field.text(), workspace.settings) == (text, stages[0])
    analyst.press(Key.Key_Escape)
    assert line.field.text() == SOUTH

    analyst.fill(line.field, "amount<100", Key.Key_Return)
    assert line.field.hasFocus()
    assert line.field.count_text == f"{(loans.amount < 100).sum()} rows"
    stages.append(workspace.settings)
    analyst.pick(line.kind, "Never flag")
    assert (workspace.settings.also_flag, workspace.settings.never_flag) == ((), ("amount<100",))
    assert line.figures.texts == figures_of(loans[(loans.amount < 100) & (loans.score >= 0.5)], -1)
    stages.append(workspace.settings)
    analyst.click(line.remove_button)
    assert not card.rules.lines
    for settings in reversed(stages):
        analyst.press(Key.Key_Z, CTRL)
        assert workspace.settings == settings
    assert [line.field.text() for line in card.rules.lines] == [SOUTH]


def test_review_bands_a_capacity_and_alert_rules_are_typed_on_the_card(analyst, loans, card):
    analyst.click("+ Act without review above")
    analyst.type("0.7")
    analyst.press(Key.Key_Return)
    analyst.fill(card.settings["cost_review"].entry, "3")
    automatic = loans[loans.score >= 0.7]
    saving = 3 * len(automatic) - 20 * (automatic.outcome == "good").sum()
    assert card.settings["auto_threshold"].figures.texts == ["0", "0", f"{-saving:+,}".replace("-", "−")]

    analyst.click("+ Review capacity")
    assert "capacity under Costs" in card.remark.text()
    analyst.type("many")
    analyst.press(Key.Key_Return)
    assert "40/day" in card.problem.text()
    assert card.settings["review_capacity"].entry.text() == "many"
    analyst.fill(card.settings["review_capacity"].entry, "2 a day", Key.Key_Return)
    assert not card.problem.isVisible()

    analyst.click("+ Hold or cool-down")
    analyst.press(Key.Key_Escape)
    analyst.fill(card.settings["cooldown"].entry, "2d")
    analyst.pick(card.series.entity, "region")
    expected = {"auto_threshold": 0.7, "cost_review": 3, "review_capacity": "2/day", "cooldown": "2d"}
    assert analyst.workspace.settings.stated().items() >= (expected | {"entity": "region", "time": "day"}).items()
    assert [line.name for line in card.lines] == list(expected)
    analyst.click(card.settings["review_capacity"].remove_button)
    assert analyst.workspace.settings.review_capacity is None


def test_a_hold_waits_for_the_time_that_it_needs(analyst, tmp_path):
    rows = [f"2025-01-{day:02},2025-02-{day:02},0.9,{day % 2}" for day in range(1, 9)]
    (tmp_path / "d.csv").write_text("\n".join(["opened,closed,score,label", *rows]))
    analyst.open(tmp_path / "d.csv", score="score", label="label")
    card = analyst.page(PageId.FIX).policy
    analyst.click("+ Hold")
    analyst.type("2d")
    analyst.press(Key.Key_Return)
    assert card.problem.isVisible()
    analyst.pick(card.series.time, "opened")
    assert card.settings["hold"].figures.texts == ["−1", "−1", ""]
    assert not card.problem.isVisible()


def test_two_columns_show_nothing_of_policies(analyst, tmp_path):
    (tmp_path / "d.csv").write_text("score,label\n0.9,1\n0.2,0\n0.4,1\n")
    analyst.open(tmp_path / "d.csv", score="score", label="label")
    assert PageId.FIX not in analyst.analysis_view.tabs.shown
    analyst.change(also_flag="score=0.4")
    assert PageId.FIX in analyst.analysis_view.tabs.shown


def test_a_pattern_a_search_and_a_cause_can_be_tried_as_rules(analyst, page):
    workspace = analyst.workspace
    analyst.settle()
    pattern = page.patterns.findings[0]
    condition = workspace.patterns.search.findings_of("fn")[0].condition
    analyst.click(pattern.try_rule)
    assert (workspace.settings.also_flag, analyst.analysis_view.current_page) == ((condition,), PageId.FIX)

    analyst.open_cases("fp")
    analyst.fill(page.search, "amount<100", Key.Key_Return)
    analyst.click(page.queue_card.narrowing.widgets[-1])
    assert workspace.settings.never_flag == ("amount<100",)

    analyst.open_cases("fn")
    with as_the_window():
        make_cause(workspace, "large")
    page.causes.list.opened.emit("large")
    analyst.wait()
    analyst.click(page.queue_card.narrowing.widgets[-1])
    analyst.type("amount>950")
    analyst.click("Save and try as a rule")
    assert workspace.settings.also_flag == (condition, "amount>950")
    assert analyst.analysis_view.current_page == PageId.FIX


def test_a_slice_gets_its_cheapest_threshold_and_then_another_in_its_place(analyst, loans):
    analyst.change(cost_fp=1, cost_fn=5, slice="region")
    south = loans[loans.region == "south"]
    rest = loans[loans.region != "south"]

    def open_dialog():
        view = analyst.page(PageId.BREAKDOWN).by_column
        analyst.click_cell(view.table, [row[0] for row in analyst.rows(view.table)].index("south"), 0)
        analyst.click("Give it its own threshold")
        return analyst.dialog

    def cost_at(threshold):
        counts = data.count_cells(south, threshold)
        return counts.fp + 5 * counts.fn

    def assert_south_is_flagged_from(threshold):
        counts = map(sum, zip(data.count_cells(south, threshold), data.count_cells(rest, 0.5), strict=True))
        assert analyst.matrix == data.format_counts(counts)
        assert len(analyst.workspace.loaded.validation.parts.rules) == (threshold != 0.5)

    proposed = float(open_dialog().field.text())
    assert cost_at(proposed) == min(map(cost_at, [*set(south.score), 2]))
    analyst.press(Key.Key_Return)
    assert_south_is_flagged_from(proposed)
    for threshold in (0.65, 0.3, 0.5):
        analyst.fill(open_dialog().field, str(threshold), Key.Key_Return)
        assert_south_is_flagged_from(threshold)
