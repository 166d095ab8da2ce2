"""The Fix page's card of suggested rules."""

import pytest
from pypdf import PdfReader

from misslens.gui.pages.ids import PageId
from misslens.gui.state.jobs import Lane
from tests.gui.analyst import as_the_window
from tests.policies.rule_scenes import AMOUNTS, ROLES, blind_spot, noise

SPOT = 'channel=phone and category="gift card"'


def open_fix_page(analyst, table, path, **options):
    table.to_csv(path, index=False)
    analyst.open(path, **ROLES, **{"threshold": 0.5} | options)
    page = analyst.page(PageId.FIX)
    analyst.settle()
    return page


@pytest.fixture
def fix(analyst, tmp_path):
    return open_fix_page(analyst, blind_spot(0), tmp_path / "cases.csv", **AMOUNTS)


def test_a_rule_is_suggested_unasked_opens_its_cases_and_keeps_its_figures_when_added(analyst, fix):
    table = blind_spot(0)
    changed = table[(table.category == "gift card") & (table.channel == "phone") & (table.score < 0.5)]
    (line,) = fix.suggestions.lines
    shown = line.figures.texts
    assert line.condition.text() == SPOT
    assert shown[:2] == [f"+{changed.label.sum()}", f"+{(1 - changed.label).sum()}"]
    assert line.evidence.text().startswith("In the 50% that did not suggest it: +")
    assert not analyst.workspace.settings.suggest_rules
    analyst.change(cost_unit="EUR")
    (line,) = fix.suggestions.lines
    assert " EUR (95% interval" in line.evidence.text()

    analyst.click(line.figures.links["tp"])
    queue = analyst.analysis_view.page(PageId.REVIEW).queue
    assert {case.row for case in queue.cases} == set(changed.index[changed.label == 1])

    analyst.page(PageId.FIX)
    analyst.click(line.add)
    analyst.settle()
    assert analyst.workspace.settings.also_flag == (SPOT,)
    assert fix.policy.lines[0].figures.texts == shown
    assert fix.suggestions.lines == []
    assert fix.suggestions.message.text().startswith("No rule beat the threshold")


@pytest.mark.usefixtures("blank_charts")
def test_old_figures_cannot_be_used_while_the_threshold_moves_and_the_search_can_be_stopped(analyst, fix, tmp_path):
    card = fix.suggestions
    before = card.lines[0].figures.texts
    with as_the_window():
        analyst.workspace.change({"threshold": 0.3})
        assert not analyst.workspace.jobs.is_running(Lane.RULE_SEARCH)
        assert not card.lines[0].add.isEnabled()
    analyst.click(card.stop)
    analyst.settle()
    assert (card.lines, card.message.text()) == ([], "The search was stopped.")
    analyst.click(card.again)
    assert card.lines[0].figures.texts != before

    analyst.export(tmp_path / "report.pdf", tmp_path / "tables")
    assert "judging 50%" in "".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "channel=phone" in (tmp_path / "tables" / "suggested_rules.csv").read_text()


def test_where_only_the_threshold_is_wrong_one_click_moves_it(analyst, tmp_path):
    card = open_fix_page(analyst, noise(0), tmp_path / "noise.csv", cost_fn=20, threshold=0.9).suggestions
    assert "Moving the threshold to" in card.message.text()
    analyst.click(card.move_link)
    analyst.settle()
    assert analyst.workspace.evaluation.is_at_least_cost
    assert not card.move_link.isVisible()
