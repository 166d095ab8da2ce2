"""A project's run against the one before."""

import json
from dataclasses import replace

import pytest

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.opening import reloaded
from misslens.analysis.runs.next_run import add_run
from misslens.cli.main import main
from misslens.core.row_work import row_work
from misslens.evaluation.data.case_ref import CaseRef
from misslens.reading.loading import load_data
from misslens.reports.content.change.section import change_blocks, change_verdict_blocks
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.sections.notes import provenance_blocks
from tests.change.scenes import PRICED, case_costs, month, saved
from tests.shell import split_command

MAY = month(1, 1500)
JUNE = month(2, 1500, takeovers=0.06)


def two_runs(folder, **options):
    path = folder / "work.misslens"
    with open_analysis(saved(MAY, folder / "May.csv"), PRICED | {"id": "id"} | options) as analysis:
        analysis.saved_as(path, lock_threshold=False)
    add_run(path, saved(JUNE, folder / "June.csv"))
    return path


@pytest.fixture
def project(tmp_path):
    return two_runs(tmp_path)


def test_the_verdict_names_the_cause_that_grew(project, capsys):
    main(["reviews", "cause", str(project), "Account takeover", "--misses", "device=tablet"])
    change = misslens.evaluate(project).json["change"]
    cause = change["causes"][0]
    for name, frame in (("before", MAY), ("now", JUNE)):
        assert cause[name]["cost"] == pytest.approx(case_costs(frame.query("device == 'tablet' and label == 1")).sum())
    main(["evaluate", str(project)])
    printed = " ".join(capsys.readouterr().out.split())
    assert "June costs" in printed and "“Account takeover” grew" in printed
    assert "This is a held-out test" in printed


def test_page_one_keeps_the_saving_apart_from_the_change_and_counts_the_reviews(tmp_path, capsys):
    bands = {"auto_threshold": 0.8, "cost_review": 1, "current": 0.5, "current_with": "auto-threshold=0.8"}
    main(["evaluate", str(two_runs(tmp_path, also_flag="device=tablet", **bands))])
    printed = " ".join(capsys.readouterr().out.split())
    assert "In this held-out test, the 95% interval" in printed
    assert "With the proposal in both runs, June costs" in printed
    proposed = len(JUNE.query("score < 0.8 and (score >= 0.5 or device == 'tablet')"))
    current = len(JUNE.query("0.5 <= score < 0.8"))
    assert f"Reviews: {proposed:,}, against {current:,} under the current policy." in printed


def test_adding_a_run_tells_at_once_of_a_rescaled_score(project, tmp_path, capsys):
    july = month(3)
    july["score"] *= 100
    assert main(["runs", "add", str(project), str(saved(july, tmp_path / "July.csv"))]) == 0
    assert "the scores are on another scale" in capsys.readouterr().out


def test_a_cause_whose_column_has_gone_does_not_seem_to_vanish(project, tmp_path, capsys):
    main(["reviews", "cause", str(project), "Account takeover", "--misses", "device=tablet"])
    main(["reviews", "cause", str(project), "Small", "--misses", "amount<20 and country=DE"])
    add_run(project, saved(month(3).drop(columns="device"), tmp_path / "July.csv"))
    result = misslens.evaluate(project)
    assert {cause["cause"] for cause in result.json["change"]["causes"]} == {"Small"}
    main(["evaluate", str(project)])
    assert "“Account takeover” does not fit both runs" in " ".join(capsys.readouterr().out.split())


def test_a_later_rename_keeps_the_earlier_ones(project, tmp_path):
    july = month(3)
    add_run(project, saved(july.rename(columns={"score": "risk"}), tmp_path / "July.csv"), {"renamed": "score=risk"})
    august = saved(month(4).rename(columns={"amount": "usd"}), tmp_path / "August.csv")
    add_run(project, august, {"renamed": "amount=usd"})
    before = misslens.evaluate(project).json["change"]["before"]
    assert before["cost"]["total"] == pytest.approx(case_costs(july).sum())


def test_it_is_a_held_out_test_only_under_the_policy_that_stood(project, tmp_path):
    assert misslens.evaluate(project, cost_fp=9).json["change"]["held_out_test"]
    for changed in ({"threshold": 0.4}, {"also_flag": "amount>500"}):
        change = misslens.evaluate(project, **changed).json["change"]
        assert not change["held_out_test"] and "no longer a held-out test" in change["verdict"]
    add_run(project, saved(JUNE, tmp_path / "June again.csv"))
    assert not misslens.evaluate(project).json["change"]["held_out_test"]
    assert "“May”, so it is no held-out test" in add_run(project, saved(MAY, tmp_path / "May again.csv")).notes[0]
    assert not misslens.evaluate(project).json["change"]["held_out_test"]


def test_a_named_file_wins_and_a_run_that_is_gone_is_only_a_warning(project, tmp_path):
    assert misslens.evaluate(project, against=tmp_path / "June.csv").json["change"]["cost"]["total"] == 0
    assert "change" not in misslens.evaluate(project, run="May").json

    (tmp_path / "May.csv").unlink()
    result = misslens.evaluate(project)
    assert "change" not in result.json
    assert "earlier-run-unread" in [warning.code for warning in result.warnings]


def test_the_earlier_runs_held_out_rows_stay_hidden(tmp_path):
    project = two_runs(tmp_path, held_out_share=0.4)
    change = misslens.evaluate(project).json["change"]
    assert change["before"]["counts"] == misslens.evaluate(project, run="May").json["counts"]
    assert change["before"]["rows"]["evaluated"] == 900
    assert change["cost"]["volume"] == 0 < change["cost"]["held_out"]


def test_the_earlier_run_has_its_own_reviews_under_todays_names(project):
    missed = CaseRef.of_row(MAY.query("label == 1 and score < 0.5").index[0])
    with open_analysis(project, {"run": "May"}) as analysis:
        analysis.review_index.review([missed], "Ann", cause="Typo")
    with open_analysis(project, {}) as analysis:
        analysis.review_index.rename_cause("Ann", "Typo", "Misspelt")
        assert analysis.evaluation().lacks_counts
        cause = analysis.evaluation().counted().change.causes[0]
    assert (cause.cause, cause.before.errors, cause.now.errors, cause.has_condition) == ("Misspelt", 1, 0, False)


def test_a_drag_visits_no_row_and_a_change_of_costs_reads_nothing_again(project):
    with open_analysis(project, {"slice": "device", "also_flag": "amount>500"}) as analysis:
        with row_work(allowed=False):
            evaluation = replace(analysis, settings=analysis.settings.changed(threshold=0.7)).evaluation()
            assert change_verdict_blocks(evaluation) and change_blocks(evaluation, with_charts=True)
        assert evaluation.change.before.outcome.counts.tp == len(
            MAY.query("label == 1 and (score >= .7 or amount > 500)")
        )
        repriced = reloaded(
            analysis, load_data(analysis.loaded.inputs, analysis.settings.changed(cost_fp=1), analysis.loaded)
        )
        assert repriced.earlier.run.shared is analysis.earlier.run.shared
        before = repriced.evaluation().change.before.outcome
        assert before.cost.false_alarms == before.counts.fp


def test_a_counted_change_holds_still_while_the_analyst_works_on(project):
    main(["reviews", "cause", str(project), "Account takeover", "--misses", "device=tablet"])
    with open_analysis(project, {}) as analysis:
        reported = analysis.completed(analysis.evaluation())
        replace(analysis, settings=analysis.settings.changed(threshold=0.7)).evaluation().counted()
        analysis.review_index.review([CaseRef.of_row(0)], "Ann", note="Seen")
        assert reported.change.causes[0].cause == "Account takeover"
        assert "device=tablet" in reported.change.places[0].condition


@pytest.mark.parametrize(
    ("options", "start"),
    [({}, "June.csv"), ({"time": "time", "until": "2025-02-05"}, "work.misslens --run=June")],
    ids=["files suffice", "the earlier run has a bound of its own"],
)
def test_the_reports_command_gives_the_same_change(tmp_path, monkeypatch, capsys, options, start):
    with open_analysis(two_runs(tmp_path, **options), {}) as analysis:
        evaluation = analysis.evaluation()
        command = provenance_blocks(ReportData.of(analysis, evaluation), [])[-1].text
    assert command.startswith(f"misslens evaluate {start}")
    monkeypatch.chdir(tmp_path)
    main([*split_command(command)[1:], "--json"])
    assert json.loads(capsys.readouterr().out)["change"]["cost"]["total"] == pytest.approx(evaluation.change.size)
