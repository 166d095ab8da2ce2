import json

import pandas as pd
from PySide6.QtGui import QGuiApplication

from misslens.cli.main import main
from misslens.gui.pages.ids import PageId
from tests.analysis.test_patterns import payments, two_sources
from tests.gui.analyst import as_the_window
from tests.shell import split_command

BLIND_SPOT = 'channel=phone and category="gift card"'


def open_review(analyst, path, frame, **options):
    frame.to_csv(path, index=False)
    analyst.open(path, label="label", score="score", **options)
    page = analyst.page(PageId.REVIEW)
    analyst.settle()
    return page


def test_patterns_come_unasked_follow_the_threshold_and_lead_to_cases_causes_and_slices(analyst, tmp_path):
    frame = payments(0, rows=1500)
    page = open_review(analyst, tmp_path / "d.csv", frame, threshold=2)
    workspace = analyst.workspace
    card = page.patterns
    planted = frame[frame.label & (frame.channel == "phone") & (frame.category == "gift card")]

    def figures(threshold):
        return f"{(planted.score < threshold).sum()} of {len(planted)} missed, against"

    assert card.findings[0].condition.text().split() == BLIND_SPOT.split()
    assert card.findings[0].figures.text().startswith(figures(2))
    assert card.findings[0].figures.text().endswith("elsewhere")
    assert "“vendor”" in card.foot.text()
    assert not workspace.settings.weak_slices
    assert workspace.history.upcoming(redo=False) is None

    analyst.change(cost_fn=10, cost_unit="USD")
    analyst.settle()
    with as_the_window():
        workspace.change({"threshold": 1})
    assert not card.findings[0].isEnabled()
    analyst.settle()
    miss_count = (planted.score < 1).sum()
    assert card.findings[0].figures.text().startswith(figures(1))
    assert card.findings[0].figures.text().split()[-2:] == [str(10 * miss_count), "USD"]

    analyst.click(card.findings[0].show_cases)
    assert page.table.table_spec.size == miss_count
    analyst.click(card.findings[0].make_cause)
    analyst.settle()
    assert workspace.evaluation.by_cause("fn").shares[0].cost == 10 * miss_count
    analyst.click(card.findings[0].make_slice)
    assert workspace.settings.slice == (BLIND_SPOT,)


def test_columns_are_put_back_and_the_report_and_command_have_what_was_seen(analyst, tmp_path, capsys):
    card = open_review(analyst, tmp_path / "d.csv", payments(0, rows=1500), threshold=2).patterns
    analyst.menu("Copy the command")
    assert "--weak-slices" in QGuiApplication.clipboard().text()

    analyst.click("Choose columns")
    analyst.click(analyst.dialog.ticks["vendor"])
    analyst.click(analyst.dialog.ticks["account_days"])
    analyst.click(analyst.dialog.ok)
    analyst.settle()
    seen = [" ".join(finding.condition.text().split()) for finding in card.findings]
    assert any("vendor" in condition for condition in seen)
    assert card.foot.text() == "Taken out: “account_days”."

    analyst.export("", tmp_path / "out")
    analyst.menu("Copy the command")
    main([*split_command(QGuiApplication.clipboard().text())[1:], "--json"])
    repeated = json.loads(capsys.readouterr().out)["weak_slices"]
    assert [finding["condition"] for finding in repeated["findings"] if finding["cell"] == "fn"] == seen
    exported = pd.read_csv(tmp_path / "out" / "weak_slices.csv")
    assert list(exported.sentence) == [finding["sentence"] for finding in repeated["findings"]]


def test_the_card_says_why_it_has_no_findings(analyst, tmp_path):
    card = open_review(analyst, tmp_path / "d.csv", two_sources(n=0.5), threshold=0.5).patterns
    with as_the_window():
        analyst.workspace.change({"threshold": 0.8})
    analyst.click("Stop")
    analyst.settle()
    assert card.message.text() == "The search was stopped."
    analyst.click("Search again")
    assert len(card.findings) == 1

    analyst.open_cases("fp")
    assert card.card.heading.text() == "What the false alarms share"
    assert "at least five false alarms" in card.message.text()

    analyst.change(weak_slices=True, weight="n")
    analyst.open_cases("fn")
    analyst.settle()
    assert card.findings[0].figures.text().startswith("7 of 9.5 missed")
    analyst.export("", tmp_path / "out")
    assert (tmp_path / "out" / "summary.csv").exists()
