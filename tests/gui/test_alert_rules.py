"""The card of pages, and pages on the Incidents page."""

import pytest
from PySide6.QtWidgets import QLabel

from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.ids import PageId
from misslens.gui.state import counting
from tests.gui.analyst import as_the_window
from tests.policies import hosts

PAGES_COLUMN = 2


@pytest.fixture
def card(analyst, tmp_path):
    path, options = hosts.write(tmp_path)
    analyst.open(path, **options)
    card = analyst.page(PageId.FIX).pages
    analyst.wait()
    return card


def pages_in_table(analyst, card):
    return [row[PAGES_COLUMN] for row in analyst.rows(card.table)]


@as_the_window()
def move_without_waiting(analyst, threshold):
    analyst.workspace.change({"threshold": threshold})


def test_a_click_puts_a_cooldown_in_force_and_the_muted_incident_is_a_click_away(analyst, card):
    assert card.card.heading.text() == "9 pages, 3 of them false; 3 of 3 incidents paged"
    top = card.table.mapTo(analyst.window, card.table.rect().topLeft())
    analyst.click_cell(card.table, 1, PAGES_COLUMN)
    assert analyst.workspace.settings.cooldown == "1h"
    assert card.card.heading.text() == "4 pages, 2 of them false; 2 of 3 incidents paged"
    assert analyst.rows(card.table)[1] == ["none", "1 hour", "4", "2", "3", "2", "0 s", "in force"]
    assert card.table.mapTo(analyst.window, card.table.rect().topLeft()) == top

    move_without_waiting(analyst, 0.95)
    assert pages_in_table(analyst, card) == ["0"] * 9
    move_without_waiting(analyst, 0.5)
    analyst.wait()
    analyst.click("early")
    review = analyst.analysis_view.page(PageId.REVIEW)
    assert any(
        "after a page 30 min earlier muted it" in label.text()
        for label in review.findChildren(QLabel)
        if label.isVisible()
    )

    page = analyst.page(PageId.INCIDENTS)
    assert analyst.rows(page.table)[0][:4] == ["early", "caught, but muted", "0 s", "never"]
    assert [tile.value.text() for tile in page.figures.tiles[-2:]] == ["4", "2 of 3"]
    marks = {series.name: len(series.x) for series in page.timeline.chart.plot.chart.series}
    assert (marks["alerts"], marks["pages"]) == (9, 4)


def test_a_warm_up_is_set_from_the_card(analyst, card):
    analyst.click(card.warm_up_link)
    analyst.fill(analyst.dialog.forms[DialogId.ROWS_AND_TIME].controls["warm_up"], "2h")
    analyst.settle()
    analyst.click(analyst.dialog.ok)
    assert analyst.workspace.settings.warm_up == "2h"
    assert card.card.heading.text().endswith("2 of 2 incidents paged")


def test_large_data_shows_no_stale_pages_while_they_are_counted(analyst, card, monkeypatch):
    analyst.click_cell(card.table, 4, PAGES_COLUMN)
    assert (analyst.workspace.settings.hold, analyst.workspace.settings.cooldown) == ("5m", "1h")
    monkeypatch.setattr(counting, "_MOST_STEPS_AT_ONCE", 0)
    move_without_waiting(analyst, 0.05)
    assert card.card.heading.text() == "Counting the pages…"
    assert pages_in_table(analyst, card) == ["…"] * 9
    analyst.settle()
    assert card.card.heading.text().startswith("48 pages")
    assert pages_in_table(analyst, card)[:3] == ["576", "48", "12"]


def test_the_card_waits_for_alert_rules_and_the_window_asks_for_the_entity(analyst, tmp_path):
    hosts.rows().to_csv(tmp_path / "hosts.csv", index=False)
    analyst.open(tmp_path / "hosts.csv", label="label", score="score", time="time", threshold=0.5)
    card = analyst.page(PageId.FIX).pages
    assert not card.isVisible()
    analyst.click("+ Hold")
    analyst.type("5m\r")
    analyst.click("Keep each machine apart")
    analyst.settle()
    assert analyst.workspace.settings.entity == "machine"
    assert card.isVisible()
    assert pages_in_table(analyst, card)[:4] == ["9", "4", "4", "4"]


def test_the_counts_of_pages_open_their_cases(analyst, card):
    def listed():
        analyst.wait()
        review = analyst.analysis_view.page(PageId.REVIEW)
        assert review.isVisible()
        return review.selection.kind, len(analyst.rows(review.table))

    analyst.change(cooldown="1h", current=0.5)
    analyst.click_cell(card.table, 1, PAGES_COLUMN + 1)
    assert listed() == ("false-pages", 2)
    expected = {(0, 1): ("current-pages", 9), (0, 2): ("pages", 4), (1, 1): ("current-false-pages", 3)}
    expected |= {(2, 2): ("paged", 2), (2, 3): ("no-longer-paged", 1)}
    for cell, queue in expected.items():
        analyst.click_cell(analyst.page(PageId.FIX).result.table, *cell)
        assert listed() == queue
    labels = analyst.analysis_view.page(PageId.REVIEW).findChildren(QLabel)
    assert any("The current policy pages it after 0 s." in label.text() for label in labels)
    analyst.click(analyst.page(PageId.INCIDENTS).figures.tiles[-2])
    assert listed() == ("pages", 4)
