"""Review bands, the daily load, the result at each capacity and the daily alert budget, held to a plain replay."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from misslens.core.errors import InputError
from misslens.evaluation.backtest.review_load import measure_review_load
from misslens.evaluation.policies.bands import Band, rows_in_band
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.building import moved, warnings_of
from tests.policies.checks import assert_result, parts_of
from tests.policies.evaluating import evaluate_arrays
from tests.policies.replay import DAY, NONE, REVIEWED, UNREACHED
from tests.policies.scenarios import COMBINATIONS, random_scenario

SEEDS = [pytest.param(seed, marks=pytest.mark.grid) for seed in range(COMBINATIONS) if seed & 0b11100]
"""Those with an automatic threshold, a price for reviews or a capacity."""


def counts_by_band(scenario, part, replay):
    counts = {band: [0, 0] for band in Band}
    for case in scenario.cases(part, "rows"):
        fate = replay.fate[case.rows[0]]
        if fate in counts:
            counts[fate][not case.positive] += case.weight
    return counts


@pytest.mark.parametrize("seed", SEEDS)
def test_the_bands_of_both_policies_in_both_splits(seed):
    scenario = random_scenario(seed)
    first = evaluate_arrays(scenario)
    parts = parts_of(scenario, first)
    for threshold in [NONE, *scenario.thresholds[1 + seed % 3 :: 3]]:
        evaluation = replace(first, settings=first.settings.changed(threshold=threshold, current=threshold))
        points_by_policy = {
            scenario.policy: (evaluation.validation, evaluation.held_out),
            scenario.current: (evaluation.current, evaluation.held_out_current),
        }
        for policy, points in points_by_policy.items():
            for part, point in zip(parts, points, strict=False):
                if policy.auto is None and policy.capacity is None:
                    assert point.bands is None
                    continue
                replay = scenario.replay(part, threshold, policy)
                for band, expected in counts_by_band(scenario, part, replay).items():
                    assert point.bands[band] == pytest.approx([float(count) for count in expected])
                    listed = rows_in_band(point.split.effective, band, point.cutoff) & point.split.dataset.kept
                    assert listed.tolist() == [replay.fate.get(row) == band for row in part.file]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_load_of_each_day_and_the_result_at_each_capacity(seed):
    scenario = random_scenario(seed + 8 * COMBINATIONS)
    evaluation = evaluate_arrays(scenario)
    part = parts_of(scenario, evaluation)[0]
    cases = scenario.cases(part)
    for threshold in (NONE, 0.3, 7.0 if scenario.policy.lower else -7.0):
        point = moved(evaluation, threshold).validation
        load = measure_review_load(point)

        by_day = Counter()
        for row, fate in scenario.replay(part, threshold).fate.items():
            by_day[row.wall // DAY] += row.weight * (fate in (REVIEWED, UNREACHED))
        days = sorted({row.wall // DAY for row in part.rows})
        assert load.days.tolist() == days
        assert load.load == pytest.approx([float(by_day[day]) for day in days])

        results = []
        for index, capacity in enumerate(load.capacities):
            replay = scenario.replay(part, threshold, replace(scenario.policy, capacity=int(capacity)))
            results.append(scenario.result(cases, replay))
            assert_result(load.tally.counts(index), load.costs.cost(index), results[-1])
        costs = [result.cost for result in results]
        assert load.cheapest == costs.index(min(costs))
        assert load.costs.total[load.in_force] == pytest.approx(point.outcome.cost.total)
        more = load.more_capacity
        assert (more is None) == all(by_day[day] <= load.capacities[load.in_force] for day in days)
        if more is not None:
            raised = results[load.capacities.tolist().index(load.capacity + more.reviews_a_day)]
            in_force = results[load.in_force]
            expected = (float(raised.tp - in_force.tp), float(in_force.cost - raised.cost))
            assert (more.caught, more.saving) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_projection_scales_each_class_with_its_reviews(seed):
    scenario = random_scenario(
        seed, review_price=3, incident_source=None, log=[], deadline=None, lead=0, window=None, unit="rows"
    )
    scenario = replace(scenario, policy=replace(scenario.policy, auto=0.7))
    evaluation = evaluate_arrays(scenario, threshold=0.3, prevalence=0.01)
    part = parts_of(scenario, evaluation)[0]
    expected = 0
    for is_positive, cases_in_a_thousand in ((True, 10), (False, 990)):
        cases = [case for case in scenario.cases(part) if case.positive == is_positive]
        cost = scenario.result(cases, scenario.replay(part, 0.3)).cost
        expected += cases_in_a_thousand * Fraction(cost) / sum(case.weight for case in cases)
    assert evaluation.projection.cost == pytest.approx(float(expected))


@pytest.mark.parametrize("seed", range(0, COMBINATIONS, 5))
def test_a_daily_budget_gives_the_highest_recall_within_it(seed):
    scenario = random_scenario(seed)
    part = parts_of(scenario, evaluate_arrays(scenario))[0]
    rows_by_day = Counter(row.wall // DAY for row in part.file if row.kept)
    days = sum(Fraction(1, rows_by_day[row.wall // DAY]) for row in part.rows)
    unlabelled = [row for row in part.rows if row.label < 0 and not np.isnan(row.score) and scenario.unit == "rows"]

    def caught_and_alerts(threshold):
        replay = scenario.replay(part, threshold)
        result = scenario.result(scenario.cases(part), replay)
        return result.tp, (result.alerts + sum(row.weight for row in unlabelled if replay.is_flagged(row))) / days

    within = [caught for caught, alerts in map(caught_and_alerts, scenario.thresholds) if alerts <= 3]
    try:
        evaluation = evaluate_arrays(scenario, max_alerts="3/day")
    except InputError as error:
        assert "no positives" in error.cause or (not within and "alerts a day" in error.cause)
        return
    caught, alerts = caught_and_alerts(NONE if evaluation.threshold is FLAG_NOTHING else evaluation.threshold)
    assert caught == max(within)
    assert evaluation.validation.alerts_a_day == pytest.approx(float(alerts))
    assert alerts <= 3


@pytest.mark.parametrize("seed", range(16, 32))
def test_a_warning_counts_the_days_that_a_heavy_row_left_unfilled(seed):
    scenario = random_scenario(seed, is_weighted=True)
    evaluation = evaluate_arrays(scenario, threshold=0.3)
    replay = scenario.replay(parts_of(scenario, evaluation)[0], 0.3)
    reviewed = Counter()
    for row, fate in replay.fate.items():
        reviewed[row.wall // DAY] += row.weight * (fate == REVIEWED)
    full_days = {row.wall // DAY for row, fate in replay.fate.items() if fate == UNREACHED}
    unfilled = sum(reviewed[day] + 1 <= scenario.policy.capacity for day in full_days)
    warning = warnings_of(evaluation).get("weight-exceeds-capacity", "On 0 days")
    assert warning.startswith(f"On {unfilled} day")
