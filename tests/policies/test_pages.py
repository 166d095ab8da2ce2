"""Pages, the table of alert rules and the marks on timelines, held to a plain replay of the rows."""

import math
import statistics
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import misslens
from misslens.evaluation.backtest.alert_rules import AlertRuleChoices
from misslens.evaluation.backtest.cooldown import paging_rows, series_of_alerts
from misslens.evaluation.backtest.pages import count_pages
from misslens.reports.content.charts.timeline_chart import TimelineChart
from misslens.reports.content.groups.tables import incidents_table
from misslens.reports.content.policy.words import duration_as_typed
from misslens.settings.policy_parts import PolicyParts
from misslens.settings.settings import Settings
from tests.evaluation import building
from tests.evaluation.building import SECOND
from tests.policies.checks import parts_of
from tests.policies.evaluating import evaluate_arrays
from tests.policies.scenarios import COMBINATIONS, random_scenario

SOURCES = [None, "id", "runs", "log"]
SEEDS = [seed if seed % 5 == 0 else pytest.param(seed, marks=pytest.mark.grid) for seed in range(COMBINATIONS)]


def scenario_of(seed):
    """With each source of incidents in turn."""
    candidates = (random_scenario(seed + COMBINATIONS * attempt) for attempt in range(1000))
    return next(scenario for scenario in candidates if scenario.incident_source == SOURCES[seed // 5 % 4])


def replayed(scenario, part, policy, threshold):
    """Total, false, and for each incident the seconds to its first alert and to its first page."""
    replay = scenario.replay(part, threshold, policy)
    pages = [row for row in part.rows if row in replay.pages]
    false = [row for row in pages if row not in part.rows_of_any_incident and row.label == 0]

    def weigh(rows):
        return scenario.weigh_pages(rows, part, policy)

    def delay(incident, rows):
        return min((row.second - incident.onset for row in incident.rows if row in rows), default=math.inf)

    alerts = [row for row in part.rows if replay.is_flagged(row)]
    delays = [(delay(incident, alerts), delay(incident, pages)) for incident in part.incidents]
    return weigh(pages), weigh(false), delays


def assert_pages(pages, scenario, part, policy, threshold):
    total, false, delays = replayed(scenario, part, policy, threshold)
    assert (pages.total, pages.false) == pytest.approx((total, false))
    if scenario.incident_source is None:
        assert pages.incidents is None
        return
    deadline = 10**9 if scenario.deadline is None else scenario.deadline
    of_caught = [page for alert, page in delays if alert <= deadline]
    incidents = pages.incidents
    assert incidents.caught == len(of_caught)
    assert incidents.paged == sum(page <= deadline for page in of_caught)
    assert incidents.muted == of_caught.count(math.inf)
    assert incidents.late == sum(deadline < page < math.inf for page in of_caught)
    page_delays = [page for _, page in delays if page < math.inf]
    assert incidents.median_delay == (statistics.median(page_delays) if page_delays else None)


def at(evaluation, threshold):
    return replace(evaluation, settings=evaluation.settings.changed(threshold=threshold, current=threshold))


@pytest.mark.parametrize("seed", SEEDS)
def test_pages_of_both_policies_in_both_splits(seed):
    scenario = scenario_of(seed)
    evaluation = evaluate_arrays(scenario)
    parts = parts_of(scenario, evaluation)
    for threshold in scenario.thresholds[::4]:
        moved = at(evaluation, threshold).with_pages()
        points_by_policy = (
            (scenario.policy, (moved.validation, moved.held_out)),
            (scenario.current, (moved.current, moved.held_out_current)),
        )
        for policy, points in points_by_policy:
            for part, point in zip(parts, points, strict=False):
                if point is not None:
                    assert_pages(moved.pages_of(point) or count_pages(point), scenario, part, policy, threshold)


@pytest.mark.parametrize("seed", SEEDS)
def test_incidents_that_page_later_or_no_longer(seed):
    scenario = scenario_of(seed)
    evaluation = evaluate_arrays(scenario)
    part = parts_of(scenario, evaluation)[0]
    deadline = 10**9 if scenario.deadline is None else scenario.deadline
    for threshold in scenario.thresholds[::4]:
        moved = at(evaluation, threshold).with_pages()
        change = moved.page_change(moved.against_current)
        if scenario.incident_source is None:
            assert change is None
            continue
        before = [page for _, page in replayed(scenario, part, scenario.current, threshold)[2]]
        after = [page for _, page in replayed(scenario, part, scenario.policy, threshold)[2]]
        pairs = list(zip(before, after, strict=True))
        assert change.lost == sum(old <= deadline < new for old, new in pairs)
        assert change.gained == sum(new <= deadline < old for old, new in pairs)
        assert change.later == sum(old < new <= deadline for old, new in pairs)


@pytest.mark.parametrize("seed", range(0, 32, 5))
def test_without_a_cooldown_binary_search_gives_the_same_pages(seed):
    scenario = random_scenario(seed, incident_source="id", window=None, counts_unscored=False, held_out=None)
    scenario = replace(scenario, rows=[row for row in scenario.rows if not math.isnan(row.score)])
    evaluation = evaluate_arrays(scenario)
    (part,) = parts_of(scenario, evaluation)
    for threshold in scenario.thresholds[::3]:
        assert_pages(at(evaluation, threshold).pages, scenario, part, scenario.policy, threshold)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_row_of_the_table_of_alert_rules(seed):
    scenario = scenario_of(seed)
    evaluation = at(evaluate_arrays(scenario), 0.3)
    part = parts_of(scenario, evaluation)[0]
    trials = AlertRuleChoices(evaluation.split).try_at(evaluation.validation)
    pairs = {(trial.hold // SECOND, trial.cooldown // SECOND) for trial in trials}
    assert len(pairs) == 9
    assert {(0, 0), (scenario.policy.hold, scenario.policy.cooldown)} <= pairs
    for trial in trials:
        policy = replace(scenario.policy, hold=trial.hold // SECOND, cooldown=trial.cooldown // SECOND)
        assert_pages(trial.pages, scenario, part, policy, 0.3)
        cases = scenario.cases(part, "incidents" if scenario.incident_source else "rows")
        assert trial.caught == pytest.approx(float(scenario.result(cases, scenario.replay(part, 0.3, policy)).tp))


@pytest.mark.parametrize("seed", [65, 66, 67, 80, 96, 99])
def test_a_timeline_marks_the_policys_alerts_and_pages_at_their_own_scores(seed):
    scenario = random_scenario(seed, incident_source="id", counts_unscored=False, held_out=None)
    evaluation = at(evaluate_arrays(scenario), 0.3).with_pages()
    (part,) = parts_of(scenario, evaluation)
    replay = scenario.replay(part, 0.3)
    chart = TimelineChart(evaluation).chart(evaluation.validation.detection, pages=evaluation.pages)
    line = set(zip(chart.probe.x, chart.probe.y, strict=True))
    marks = {series.name: series for series in chart.series}
    for name, rows in (("alerts", filter(replay.is_flagged, part.rows)), ("pages", replay.pages)):
        assert sorted(marks[name].x) == sorted(row.wall for row in rows)
        assert set(zip(marks[name].x, marks[name].y, strict=True)) <= line


def test_when_only_rules_flag_the_timeline_and_the_table_show_no_infinity():
    scenario = random_scenario(65, incident_source="id", counts_unscored=True, held_out=None)
    rows = [replace(row, score=0.4) if math.isinf(row.score) else row for row in scenario.rows]
    evaluation = at(evaluate_arrays(replace(scenario, rows=rows)), "none").with_pages()
    detection = evaluation.validation.detection
    chart = TimelineChart(evaluation).chart(detection, pages=evaluation.pages)
    low, high = chart.y.span
    heights = [chart.threshold_at[1], *chart.series[-1].y, *chart.series[-2].y]
    assert len(heights) > 2
    assert all(low <= height <= high for height in heights)
    texts = {text for cells in incidents_table(evaluation, detection).shown(100) for text in cells}
    assert "by rule" in texts
    assert not texts & {"inf", "-inf", "nan"}


@pytest.mark.parametrize("cooldown", [1, 2, 7, 500])
def test_long_bursts_with_ties_in_time(cooldown):
    generator = np.random.default_rng(cooldown)
    seconds = generator.integers(0, 1500, 4000)
    hosts = generator.integers(0, 3, 4000)
    alerts = np.flatnonzero(generator.random(4000) < 0.9)
    expected = []
    last_page = {}
    for row in sorted(alerts, key=lambda row: seconds[row]):
        if seconds[row] - last_page.get(hosts[row], -math.inf) >= cooldown:
            last_page[hosts[row]] = seconds[row]
            expected.append(row)
    data = building.dataset(np.zeros(4000), np.zeros(4000), seconds=seconds, entity=hosts)
    assert sorted(paging_rows(series_of_alerts(data, alerts), cooldown * SECOND)) == sorted(expected)


@pytest.mark.parametrize("microseconds", [1, 1_500_000, 90 * SECOND, 5400 * SECOND, 86_400 * SECOND])
def test_a_length_from_the_table_reads_back_exactly(microseconds):
    settings = Settings().changed(hold=duration_as_typed(microseconds))
    assert PolicyParts.from_settings(settings).hold == microseconds


def test_no_cool_down_on_trial_outlasts_the_data():
    days = np.arange(0, 30, 7)
    data = building.dataset([0, 1] * 5, [0.9] * 10, seconds=np.repeat(days, 2) * building.DAY, entity=["a", "b"] * 5)
    split = building.evaluate(data, threshold=0.5).split
    longest = max(cooldown for _hold, cooldown in AlertRuleChoices(split).pairs(split))
    assert longest == 14 * building.DAY * SECOND


@pytest.mark.parametrize(
    ("weights", "kind", "pages"), [([3, 2], "frequency", 2), ([3, 2], "sampling", 5), ([3.5, 2], None, 5.5)]
)
def test_copies_of_a_row_page_once_and_a_sampled_row_in_full(weights, kind, pages):
    times = ["2025-01-01 00:00", "2025-01-02 00:00"]
    frame = pd.DataFrame({"label": [1, 0], "score": 0.9, "time": times, "w": weights})
    options = {"label": "label", "score": "score", "time": "time", "weight": "w", "weight_kind": kind}
    assert misslens.evaluate(frame, threshold=0.5, cooldown="1h", **options).json["pages"]["total"] == pages
