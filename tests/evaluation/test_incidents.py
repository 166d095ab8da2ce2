"""Counting by incident, against a replay of the rows."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from misslens.core.errors import InputError
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.dataset import Times
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.building import DAY, HOUR, SECOND, dataset, evaluate, log, moved, times
from tests.evaluation.replay import random_stream

THRESHOLDS = [FLAG_NOTHING, -np.inf, np.inf, *np.arange(9) / 8]


def cells_and_delays(evaluation, threshold):
    operating_point = moved(evaluation, threshold).validation
    return operating_point.outcome.counts.cells, list(operating_point.detection.sorted_delays)


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(120))
def test_the_sweep_matches_a_replay_at_every_threshold(seed):
    stream = random_stream(seed)
    evaluation = stream.evaluation(choose="cost", cost_fn=5)
    replays = [stream.replay(threshold) for threshold in THRESHOLDS]
    assert [cells_and_delays(evaluation, threshold) for threshold in THRESHOLDS] == replays
    matrices = [Counts(*cells) for cells, _ in replays]
    assert evaluation.outcome.cost.total == min(counts.fp + 5 * counts.fn for counts in matrices)


@pytest.mark.grid
@pytest.mark.parametrize("seed", [seed for seed in range(45) if seed % 3 != 1])
def test_repeating_an_incident_s_alerts_changes_nothing(seed):
    stream = random_stream(seed)
    incident_rows = []
    for _, rows in stream.incidents():
        incident_rows.extend(row for row in rows if stream.source == "log" or stream.ids[row] in ("x", "y", "z"))
    with_repeats = [*range(40), *incident_rows * 5]
    columns = {}
    for name in ("seconds", "score", "label", "host", "ids"):
        columns[name] = [getattr(stream, name)[row] for row in with_repeats]
    before = stream.evaluation()
    after = replace(stream, **columns).evaluation()
    for threshold in THRESHOLDS:
        assert cells_and_delays(after, threshold) == cells_and_delays(before, threshold)


def test_long_overlapping_incidents_find_the_same_first_alerts():
    generator = np.random.default_rng(0)
    score = generator.normal(size=30_000) + np.arange(30_000) / 10_000
    score[generator.random(30_000) < 0.1] = np.nan
    score[2000:5000] = np.nan
    spans = sorted((start, start + generator.integers(5000, 25_000)) for start in generator.integers(0, 20_000, 12))
    evaluation = evaluate(dataset(np.zeros(30_000), score, seconds=range(30_000), log=log(spans)))
    for threshold in np.arange(-1, 7, 0.25):
        alerts = [np.flatnonzero(score[start : end + 1] >= threshold) for start, end in spans]
        expected = [offsets[0] if len(offsets) else np.nan for offsets in alerts]
        np.testing.assert_array_equal(moved(evaluation, threshold).validation.detection.delays, expected)


def test_each_incident_says_why_it_counts_as_it_does():
    spans = [(0, 10), (20, 30), (40, 50), (60, 70)]
    data = dataset([0] * 6, [0.9, 0.1, 0.9, 0.1, 0.9, 0.1], seconds=[2, 20, 30, 40, DAY, 2 * DAY + 2], log=log(spans))
    detection = evaluate(data, deadline="5s").validation.detection
    assert [detection.outcome(index) for index in range(4)] == ["in time", "too late", "below threshold", "no data"]
    assert detection.in_time == 1
    assert detection.late == 1
    assert detection.never == 2
    assert detection.delay(0.5) == 6
    assert detection.false_alarms_per_day == 0.5
    assert detection.alert_share == 0.5
    assert detection.caught_by_chance == approx(3 * 0.5)


def test_false_alarms_a_day_leave_out_the_days_without_data():
    hours = np.r_[0:48, 2400:2449]
    data = dataset([0] * 97, [0.1] + [0.9] * 96, seconds=hours * HOUR, log=log([(0, 0)]))
    assert evaluate(data).validation.detection.false_alarms_per_day == 24


def test_an_incident_outside_the_time_boundaries_is_filtered_not_missed():
    data = dataset([0] * 4, [0.1] * 4, seconds=[0, 10, 20, 30], log=log([(0, 10), (20, 20)]), since=5 * SECOND)
    assert evaluate(data, unit="incidents").outcome.counts.cells == (0, 0, 1, 1)


def test_a_missed_incident_costs_its_costliest_row():
    data = dataset([1, 1, 0, 1], [0.1, 0.2, 0.1, 0.9], cost_fn=[5, 8, 0, 100])
    assert evaluate(data, incident_runs=True, unit="incidents").outcome.cost.total == 8


def test_an_incident_without_rows_is_not_missed_for_free():
    data = dataset([0, 0], [0.1, 0.2], seconds=[0, 1], cost_fn=[5, 5], log=log([(0, 0), (8, 9)]))
    with pytest.raises(InputError, match="“incident 1” has no rows"):
        evaluate(data)


def test_a_quiet_window_of_no_length_leaves_rows_their_weights():
    data = dataset([1, 0], [0.9, 0.9], seconds=[0, 1], weight=[3, 7])
    assert evaluate(data, incident_runs=True, unit="incidents", quiet_window="0").outcome.counts.cells == (1, 7, 0, 0)


def test_the_share_of_alerts_weighs_unlabelled_rows_like_the_others():
    data = dataset([1, 0, -1], [0.9, 0.1, 0.9], weight=[10, 60, 30])
    assert evaluate(data, incident_runs=True).validation.detection.alert_share == 0.4


def test_a_repeated_clock_hour_is_two_quiet_windows():
    clock = Times(times([0, HOUR, 9 * HOUR]).instant, times([2 * HOUR, 2 * HOUR, 10 * HOUR]).wall, "Europe/Paris")
    data = dataset([0, 0, 1], [0.9, 0.9, 0.9], times=clock)
    assert evaluate(data, incident_runs=True, unit="incidents", quiet_window="1h").outcome.counts.fp == 2


@pytest.mark.parametrize("seed", range(2, 60, 3))
def test_a_row_belongs_to_the_incident_that_began_last(seed):
    stream = replace(random_stream(seed), lead=0)
    incident_of_row = stream.evaluation().split.incidents.spans.incident_of_row
    incidents = stream.incidents()
    for row, number in enumerate(incident_of_row):
        onsets = [onset for onset, rows in incidents if row in rows]
        if number < 0:
            assert not onsets
            continue
        onset, rows = incidents[number]
        assert onset == max(onsets)
        assert row in rows
