"""Labels that arrive late: --mature-after, the delays, and the warning."""

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.core.times import DAY
from misslens.evaluation.data.label_delays import measure_delays
from misslens.evaluation.labels.immaturity import maturity_by_trend
from tests.evaluation.building import dataset
from tests.reading import late_labels

ROLES = {"score": "score", "label": "label"}


def daily(days=10, start="2025-01-01", **columns):
    times = pd.date_range(start, periods=days)
    return pd.DataFrame({"time": times, "score": np.linspace(0, 1, days), "label": np.arange(days) % 2} | columns)


def pending_at_the_end(start="2025-01-01"):
    return daily(200, start, label=[0, 1] * 85 + [None] * 30)


def warning_of(result):
    return next((warning for warning in result.json["warnings"] if warning["code"] == "labels-immature"), None)


@pytest.mark.parametrize(
    ("options", "evaluated"),
    [
        ({"mature_after": "3d"}, 7),
        ({"mature_after": "73h"}, 6),
        ({"mature_after": "0"}, 10),
        ({"mature_after": "3d", "where": "score<0.9"}, 7),
        ({"mature_after": "3d", "until": "2025-01-06"}, 5),
        ({"mature_after": "3d", "until": "2025-01-09", "from_": "2025-01-02"}, 6),
    ],
)
def test_age_is_counted_from_the_latest_row_whatever_the_filters_keep(options, evaluated):
    rows = misslens.evaluate(daily(), **ROLES, **options).json["rows"]
    assert (rows["evaluated"], rows["filtered"]) == (evaluated, 10 - evaluated)


def test_labels_that_came_after_the_last_row_show_that_it_is_older():
    frame = daily(labelled_at=[pd.Timestamp("2025-01-12")] + [pd.NaT] * 9)
    assert misslens.evaluate(frame, **ROLES, label_time="labelled_at", mature_after="3d").json["rows"]["filtered"] == 1


def test_an_incident_that_began_too_recently_is_not_missed():
    frame = daily(label=[0, 1, 0, 0, 0, 0, 0, 0, 1, 1])
    assert misslens.evaluate(frame, **ROLES, incident_runs=True, mature_after="3d").incidents.total == 1


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({}, {"mature_after": "10d"}, "No row of .* is 10d older"),
        ({}, {"mature_after": "3d", "held_out_from": "2025-01-09"}, "No held-out row"),
        ({"time": [*["2025-01-01", "2025-01-09"] * 4, "", "9999-12-31"]}, {"mature_after": "3d"}, "years after"),
        ({"opened": pd.date_range("2024-01-01", periods=10)}, {"label_time": "opened"}, "before its row"),
        ({"known": ["2025-02-01T00:00:00Z"] * 10}, {"label_time": "known"}, "only one has offsets"),
        ({}, {"label_time": "time"}, "cannot be both"),
        ({"known": ["2025-02-01"] * 10}, {"label_time": "known", "also_flag": "known=2025-02-01"}, "with the labels"),
    ],
)
def test_what_cannot_work_is_refused(columns, options, cause):
    with pytest.raises(misslens.Refusal, match=cause):
        misslens.evaluate(daily(**columns), **ROLES, time="time", **options)


def test_the_delays_are_the_product_limit_estimate():
    generator = np.random.default_rng(0)
    age = generator.integers(0, 30, 300)
    delay = generator.poisson(8, 300)
    age, delay = age[delay <= age], delay[delay <= age]
    at_risk = {value: np.sum((delay <= value) & (value <= age)) for value in set(delay)}
    expected = [np.prod([1 - np.mean(delay == v) * len(delay) / n for v, n in at_risk.items() if v > t]) for t in age]
    assert measure_delays(delay, age).share_arrived(age) == pytest.approx(expected)


def test_the_proposed_wait_mends_the_recall(tmp_path):
    frame = late_labels.payments()
    path, options = late_labels.write_files(frame, tmp_path)
    frauds = frame[frame.fraud]
    true_recall = (frauds.score >= late_labels.THRESHOLD).mean()

    unaware = misslens.evaluate(path, **options)
    assert unaware.metrics.recall.value > true_recall + 0.04
    assert "towards the end" in warning_of(unaware)["text"]

    dated = misslens.evaluate(path, **options, label_time="chargeback_date", require="label_delays.positive.p95_days<9")
    delays = dated.json["label_delays"]
    assert delays["positive"]["p95_days"] == pytest.approx(frauds.delay.quantile(0.95), abs=2)
    assert frauds.dropna().delay.quantile(0.95) < frauds.delay.quantile(0.95) - 3
    assert dated.json["requirements"][0]["value"] == delays["positive"]["p95_days"]
    assert f"--mature-after {delays['mature_after']}" in warning_of(dated)["remedy"]

    mended = misslens.evaluate(path, **options, label_time="chargeback_date", mature_after=delays["mature_after"])
    assert mended.metrics.recall.value == pytest.approx(true_recall, abs=0.02)
    assert warning_of(mended) is None


@pytest.mark.parametrize("order", [1, -1])
def test_unlabelled_rows_at_the_end_are_noticed_though_no_time_is_named(order):
    frame = pending_at_the_end()[::order]
    result = misslens.evaluate(frame, **ROLES)
    assert "from 0% to 100%" in warning_of(result)["text"].replace(".0%", "%")
    mended = misslens.evaluate(frame, **ROLES, mature_after=result.json["label_delays"]["mature_after"])
    assert mended.json["rows"]["unlabelled"] == 0
    assert mended.json["rows"]["evaluated"] >= 150
    assert warning_of(mended) is None


def test_no_wait_is_proposed_that_would_leave_nothing_to_hold_out():
    result = misslens.evaluate(pending_at_the_end(), **ROLES, held_out_from="2025-06-18")
    assert warning_of(result)["remedy"].startswith("Wait for more labels")


def test_a_file_that_is_only_sorted_by_label_is_not_immature():
    frame = pending_at_the_end()
    frame["time"] = np.random.default_rng(0).permutation(frame.time)
    assert warning_of(misslens.evaluate(frame, **ROLES)) is None


def test_labels_that_were_made_in_one_sitting_are_not_late():
    frame = daily(200, labelled_at=pd.Timestamp("2025-09-01") + pd.to_timedelta(np.arange(200) % 7, unit="D"))
    result = misslens.evaluate(frame, **ROLES, label_time="labelled_at")
    assert warning_of(result) is None
    assert "label_delays" not in result.json


@pytest.mark.parametrize("option", ["held_out", "against"])
def test_another_file_need_not_say_when_its_labels_arrived(option, tmp_path):
    daily(12, "2026-01-01").to_csv(tmp_path / "other.csv", index=False)
    frame = daily(labelled_at=[pd.Timestamp("2025-01-12")] + [pd.NaT] * 9)
    options = {"label_time": "labelled_at", "mature_after": "3d", "threshold": 0, option: tmp_path / "other.csv"}
    result = misslens.evaluate(frame, **ROLES, **options).json
    assert result["rows"]["filtered"] >= 1
    other = result["held_out"] if option == "held_out" else result["change"]["before"]
    assert other["counts"] == {"tp": 4, "fp": 5, "fn": 0, "tn": 0}


def test_a_held_out_file_is_checked_too(tmp_path):
    pending_at_the_end("2026-01-01").to_csv(tmp_path / "later.csv", index=False)
    result = misslens.evaluate(daily(200), **ROLES, held_out=tmp_path / "later.csv")
    assert warning_of(result)["text"].startswith("In the held-out file, the share")


@pytest.mark.grid
@pytest.mark.parametrize("unevenness", ["none", "weekends", "bursts"])
def test_mature_labels_raise_no_warning(unevenness):
    generator = np.random.default_rng(0)
    warnings = 0
    for _ in range(30):
        day = np.sort(generator.random(3000)) * generator.uniform(30, 90)
        factor = {"none": 1, "weekends": 1 + (day % 7 > 5), "bursts": generator.lognormal(0, 0.6, 90)[day.astype(int)]}
        label = (generator.random(3000) < 0.1 * factor[unevenness]).astype(int)
        label[generator.random(3000) < 0.1 * factor[unevenness]] = -1
        clock = (day * DAY).astype(np.int64)
        data = dataset(label, generator.normal(size=3000) + label)
        warnings += bool(maturity_by_trend(data, clock, clock[-1], lists_positives=True).sign)
    assert warnings <= 1
