"""One incident log, or one file of labels, for several runs."""

import pandas as pd

import misslens
from misslens.analysis.analysis import open_analysis
from misslens.analysis.opening import reloaded
from misslens.analysis.runs.next_run import add_run
from misslens.analysis.runs.run_history import run_history
from misslens.reading.loading import load_data
from tests.change.scenes import saved

OPTIONS = {"score": "score", "time": "time", "threshold": 0.5, "unit": "incidents"}


def day(number, alert_hours=()):
    times = pd.date_range(f"2025-01-{number:02}", periods=24, freq="h")
    return pd.DataFrame({"time": times, "score": [0.9 if hour in alert_hours else 0.1 for hour in range(24)]})


def log_of(folder, *starts):
    starts = pd.to_datetime([f"2025-01-{start}:00" for start in starts])
    return saved(pd.DataFrame({"start": starts, "end": starts + pd.Timedelta(hours=1)}), folder / "log.csv")


def caught_and_missed(outcome):
    return outcome.counts.tp, outcome.counts.fn


def test_each_run_counts_the_incidents_of_its_own_time(tmp_path):
    log = log_of(tmp_path, "01 03", "01 09", "02 05", "03 02", "03 08", "03 14")
    path = tmp_path / "work.misslens"
    with open_analysis(saved(day(1, [3, 9]), tmp_path / "1.csv"), OPTIONS | {"incidents": log}) as analysis:
        analysis.saved_as(path)
    add_run(path, saved(day(2), tmp_path / "2.csv"), {"incidents": log})
    add_run(path, saved(day(3, [8]), tmp_path / "3.csv"), {"incidents": log})
    for run in ("1", "3"):
        with open_analysis(path, {"run": run}) as analysis:
            history = run_history(analysis, analysis.evaluation())
            assert not analysis.earlier_warnings + analysis.loaded.prepared.warnings
        assert [caught_and_missed(figures.outcome) for figures in history] == [(2, 0), (0, 1), (1, 2)]


def test_an_incident_between_two_files_is_named(tmp_path):
    options = OPTIONS | {"incidents": log_of(tmp_path, "01 03", "02 05", "03 08")}
    earlier = saved(day(1, [3]), tmp_path / "1.csv")
    with open_analysis(day(3, [8]), options | {"against": earlier, "until": "2025-02-01"}) as analysis:
        change = analysis.evaluation().change
        assert caught_and_missed(change.before.outcome) == caught_and_missed(change.now.outcome) == (1, 0)
        assert [warning.code for warning in analysis.earlier_warnings] == ["incidents-in-no-run"]
        loaded = load_data(analysis.loaded.inputs, analysis.settings.changed(against=None), analysis.loaded)
        assert caught_and_missed(reloaded(analysis, loaded).evaluation().validation.outcome) == (1, 2)


def test_scores_of_the_same_time_that_stop_early_miss_what_follows(tmp_path):
    log = log_of(tmp_path, "01 03", "01 20")
    earlier = saved(day(1, [3, 20]), tmp_path / "1.csv")
    result = misslens.evaluate(day(1, [3]).head(18), **OPTIONS, incidents=log, against=earlier)
    assert (result.incidents.never, result.json["change"]["newly_missed"]) == (1, 1)


def test_the_labels_of_the_other_run_make_no_case_shared(tmp_path):
    cases = pd.DataFrame({"id": range(40), "label": [0, 1] * 20, "score": 0.9})
    options = {"id": "id", "score": "score", "label": "label", "threshold": 0.5}
    options["labels"] = saved(cases[["id", "label"]], tmp_path / "labels.csv")
    options["against"] = saved(cases[["id", "score"]].head(20), tmp_path / "before.csv")
    result = misslens.evaluate(cases[["id", "score"]].tail(20), **options, unscored="unflagged")
    assert result.json["change"]["shared_cases"] == result.json["change"]["dropped"] == 0
    assert "runs-share-labels" in [warning.code for warning in result.warnings]
