"""Pinning a whole policy, changing the score, and the Fix page's right column."""

from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.remedies import remedy_of
from misslens.gui.state import causes
from tests.gui import data
from tests.gui.analyst import as_the_window
from tests.gui.test_compare import listed_ids

RULE = "region=south and amount>500"


def open_loans(analyst, tmp_path, **options):
    """A low trust_score is suspicious."""
    loans = data.write_loans(tmp_path / "loans.csv", rows=600)
    loans = loans.assign(trust_score=(1 - loans.rival).round(3)).drop(columns="rival")
    loans.to_csv(tmp_path / "loans.csv", index=False)
    analyst.open(tmp_path / "loans.csv", **data.ROLES, threshold=0.5, **options)
    return loans


def test_a_rule_gets_its_verdict_its_cases_and_its_causes_with_nothing_pinned(analyst, tmp_path):
    loans = open_loans(analyst, tmp_path, cost_fn=20, cost_fp=1)
    page = analyst.page(PageId.FIX)
    assert analyst.rows(page.result.table)[0] == ["Caught", str(data.count_cells(loans, 0.5).tp)]
    analyst.change(also_flag=RULE)
    assert not page.causes.isVisible()
    added = loans.query("score < 0.5 and region == 'south' and amount > 500")
    caught = added[added.outcome == "bad"]
    false_alarms = len(added) - len(caught)
    assert page.result.verdict.text() == f"Better: saves {20 * len(caught) - false_alarms} against the threshold alone"
    catches = f"It catches {len(caught)} more for {false_alarms} more false alarms."
    assert page.result.detail.text().startswith("On these rows, the 95% interval is ")
    assert page.result.detail.text().endswith(f"{catches} Until you pin, both follow the slider.")
    analyst.click(f"Newly caught: {len(caught)}")
    assert listed_ids(analyst) == set(caught.id)

    with as_the_window():
        causes.make_cause_from(analyst.workspace, "region=south", "fn")
    analyst.wait()
    analyst.page(PageId.FIX)
    in_south = data.misses(loans, 0.5).query("region == 'south'")
    assert analyst.rows(page.causes.table)[0][1:3] == [str(len(in_south)), str(len(in_south) - len(caught))]
    analyst.click_cell(page.causes.table, 0, 1)
    assert listed_ids(analyst) == set(in_south.id)


def test_the_pin_holds_the_whole_policy_through_a_change_of_score(analyst, tmp_path):
    open_loans(analyst, tmp_path, also_flag=RULE, auto_threshold=0.8)
    header = analyst.analysis_view.header
    workspace = analyst.workspace
    pinned = workspace.evaluation.policy
    counts = workspace.evaluation.outcome.counts
    analyst.click("Pin as current")
    analyst.settle()
    analyst.pick(header.score, "trust_score")
    assert workspace.settings.lower_is_positive
    assert workspace.settings.auto_threshold != 0.8
    assert counts.alerts - 3 <= workspace.evaluation.outcome.counts.alerts <= counts.alerts
    assert workspace.evaluation.current.policy == pinned

    # Opening the menu must not pin again.
    analyst.click(header.pin)
    header.pin.menu().close()
    analyst.choose(header.pin.menu(), "Go back")
    assert workspace.evaluation.policy == pinned
    assert header.score.currentText() == "score"

    analyst.click("Data…")
    analyst.pick(analyst.dialog.forms[DialogId.COLUMNS].controls["score"], "trust_score")
    analyst.click("Low scores")
    analyst.click(analyst.dialog.ok)
    assert (workspace.settings.threshold, workspace.settings.auto_threshold) == (None, None)
    assert workspace.evaluation.current.outcome.counts == counts

    analyst.choose(header.pin.menu(), "Make the proposed")
    assert workspace.evaluation.current.policy == workspace.evaluation.policy
    analyst.choose(header.pin.menu(), "Unpin")
    assert (header.pin.text(), workspace.settings.current_with) == ("Pin as current", ())


def test_another_score_starts_with_as_many_cases_in_each_band_under_a_capacity(analyst, tmp_path):
    loans = data.write_loans(tmp_path / "loans.csv", rows=600)
    loans = loans.assign(score_v2=loans.score**2, day=[f"2025-01-0{row % 5 + 1}" for row in range(600)])
    loans.to_csv(tmp_path / "loans.csv", index=False)
    options = {"threshold": 0.3, "auto_threshold": 0.7, "review_capacity": "3/day", "time": "day"}
    analyst.open(tmp_path / "loans.csv", **data.ROLES, **options, compare=["score_v2", "rival"])
    bands = analyst.workspace.evaluation.validation.bands
    analyst.settle()
    analyst.pick(analyst.analysis_view.header.score, "score_v2")
    assert analyst.workspace.settings.score == "score_v2"
    assert analyst.workspace.evaluation.validation.bands == bands
    assert analyst.workspace.settings.compare == ("score", "rival")


def test_a_file_with_one_score_has_no_picker_and_a_bare_pin_needs_no_job(analyst, tmp_path):
    (tmp_path / "two.csv").write_text("score,label\n0.9,1\n0.6,0\n0.4,1\n0.1,0\n")
    analyst.open(tmp_path / "two.csv", score="score")
    analyst.settle()
    header = analyst.analysis_view.header
    assert not header.score.isVisible()
    with as_the_window():
        header.pin.click()
    assert header.pin.text() == "Current: 0.5"


def test_the_lock_covers_every_part_and_counts_policies(analyst, new_analyst, tmp_path):
    open_loans(analyst, tmp_path, also_flag=RULE, held_out_share=0.3)
    analyst.click("Lock")
    analyst.change(rule_off=RULE)
    assert "policy" in analyst.banner
    assert analyst.workspace.settings.rule_off == ()
    analyst.click("Unlock")
    analyst.change(never_flag="amount<50")
    card = analyst.page(PageId.FIX).result
    analyst.click("Lock and reveal")
    assert card.verdict.text().startswith("A trade-off: on the held-out rows it catches")
    analyst.close()

    reopened = new_analyst()
    reopened.open(tmp_path / "loans.csv")
    assert reopened.workspace.locked
    assert "2 policies were tried" in reopened.warnings


def test_a_policy_pinned_after_the_lock_has_no_held_out_result_until_it_is_locked_too(analyst, tmp_path):
    open_loans(analyst, tmp_path, also_flag=RULE, held_out_share=0.3, current=0.8)
    card = analyst.page(PageId.FIX).result
    analyst.click("Lock and reveal")
    analyst.change(current=0.3)
    assert card.verdict.text().startswith("A trade-off: on the validation rows")
    (warning,) = [found for found in result_warnings(analyst.workspace.evaluation) if "not-locked" in found.code]
    remedy_of(warning, analyst.workspace).action()
    assert "on the held-out rows" in card.verdict.text()
    assert "2 policies were tried" in analyst.warnings


def test_a_tuned_threshold_is_judged_by_cross_validation_until_it_is_moved(analyst, tmp_path):
    open_loans(analyst, tmp_path, cost_fn=20)
    analyst.change(choose="cost")
    card = analyst.page(PageId.FIX).result
    analyst.settle()
    evaluation = analyst.workspace.evaluation
    costs = [f"{outcome.cost.total:,}" for outcome in (evaluation.outcome, evaluation.cross_validation.outcome)]
    assert analyst.rows(card.table)[-1] == ["Cost", *costs]
    analyst.change(current=0.8)
    analyst.settle()
    saving = analyst.workspace.evaluation.cross_validation.gains["rows"].saving
    assert card.verdict.text() == f"Better: cross-validated, it saves {saving.value:,} against the current threshold"
    assert "Ten-fold" in card.detail.toolTip()
    assert card.table.table_spec.heading[-1] == "Cross-validated"
    assert analyst.rows(card.table)[-1][-1] == f"−{saving.value:,}"
    analyst.set_threshold("0.7")
    assert card.detail.text().startswith("On these rows, the 95% interval is ")
    assert "Ten-fold" not in card.detail.toolTip()
