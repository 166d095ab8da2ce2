"""The verdict's reasons, against runs that are made to differ in known ways."""

import pandas as pd
import pytest

from misslens.cli.main import main
from tests.change.scenes import PRICED, ROLES, change_between, month, saved


def run_of(tp, fn, fp, tn):
    cells = {(1, 0.9): tp, (1, 0.1): fn, (0, 0.9): fp, (0, 0.1): tn}
    return pd.DataFrame([cell for cell, count in cells.items() for _ in range(count)], columns=["label", "score"])


def test_a_trade_of_misses_for_false_alarms_is_not_called_better(tmp_path, capsys):
    before = saved(run_of(18, 2, 60, 120), tmp_path / "before.csv")
    now = saved(run_of(12, 8, 10, 170), tmp_path / "now.csv")
    main(["evaluate", str(now), "--against", str(before), "--threshold", "0.5"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "44 fewer errors than before.csv (18 against 62), because false alarms were rarer." in printed
    assert "The misses went from 2 to 8, and the false alarms from 60 to 10." in printed
    assert "false-positive rate 33.3% → 5.6% −50 of which recall 90.0% → 60.0% +6 could be chance In all −44" in printed


def test_more_positives_are_not_called_less_to_catch(tmp_path):
    change = change_between(tmp_path, run_of(20, 20, 0, 60), run_of(42, 8, 0, 150), threshold=0.5, **ROLES)
    assert "because the detector did better and positives were rarer, although there were more" in change["verdict"]


@pytest.mark.parametrize(("factor", "is_other_scale"), [(100, True), (0.01, True), (0.6, False)])
def test_scores_on_another_scale_are_named_as_the_reason(tmp_path, factor, is_other_scale):
    now = month(2)
    verdict = change_between(tmp_path, month(1), now.assign(score=now.score * factor), **PRICED)["verdict"]
    assert ("because the scores are on another scale" in verdict) == is_other_scale


def test_incidents_are_told_with_their_pages(tmp_path):
    def signal(day, alerts):
        minutes = pd.Series(range(100))
        time = pd.Timestamp(day) + pd.to_timedelta(minutes, unit="min")
        in_incident = minutes.between(10, 14) | minutes.between(50, 54)
        return pd.DataFrame({"time": time, "label": in_incident * 1, "score": minutes.isin(alerts) * 0.9})

    before = signal("2025-01-01", alerts=[10, 11, 50, 80, 81])
    now = signal("2025-01-02", alerts=[12, 30, 31, 32])
    options = {"threshold": 0.5, "time": "time", "incident_runs": True, "unit": "incidents", "cooldown": "10m"}
    verdict = change_between(tmp_path, before, now, **ROLES, **options)["verdict"]
    assert "It catches 1 of 2 incidents with 2 pages, against 2 of 2 with 3 before." in verdict
