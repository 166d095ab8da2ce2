"""Every combination of a policy's parts, held to a plain replay of the rows."""

import math
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from fractions import Fraction

import numpy as np
import pytest

from misslens.core.errors import InputError
from misslens.evaluation.comparison.paired_tests import find_discordant_cases
from misslens.evaluation.labels.corrections import Corrections, NewLabel
from misslens.evaluation.prepared_data import prepare_corrected
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation.building import moved
from tests.policies.checks import assert_follows_replay, assert_result, parts_of, plain
from tests.policies.evaluating import analysed, evaluate_arrays
from tests.policies.replay import DAY, NONE
from tests.policies.scenarios import COMBINATIONS, COMBINATIONS_THAT_FLAG, random_scenario

each_combination = pytest.mark.parametrize("seed", range(COMBINATIONS_THAT_FLAG))


@pytest.mark.parametrize("seed", range(COMBINATIONS))
def test_flags_counts_costs_and_delays_of_both_policies_in_both_splits(seed):
    scenario = random_scenario(seed)
    evaluation = evaluate_arrays(scenario)
    for threshold in [NONE, *scenario.thresholds[1 + seed % 5 :: 5]]:
        settings = evaluation.settings.changed(threshold=threshold, current=threshold)
        assert_follows_replay(scenario, replace(evaluation, settings=settings))


@pytest.mark.grid
@each_combination
def test_slices_and_periods(seed):
    scenario = random_scenario(seed + 1000, window=None, log=[], incident_source=[None, "id", "runs"][seed % 3])
    evaluation = evaluate_arrays(scenario, slice="segment", period="day")
    part = parts_of(scenario, evaluation)[0]
    by_segment = defaultdict(list)
    by_day = defaultdict(list)
    for case in scenario.cases(part):
        by_segment[case.described_by.segment].append(case)
        by_day[str(date(1970, 1, 1) + timedelta(case.described_by.wall // DAY))].append(case)
    for threshold in scenario.thresholds[::2]:
        replay = scenario.replay(part, threshold)
        at_threshold = moved(evaluation, threshold)
        for groups, cases in ((at_threshold.slices["segment"], by_segment), (at_threshold.periods.groups, by_day)):
            assert set(groups.breakdown.names) == set(cases)
            for index, name in enumerate(groups.breakdown.names):
                assert_result(groups.tally.counts(index), groups.cost(index), scenario.result(cases[name], replay))


def recall(result):
    return Fraction(result.tp) / (result.tp + result.fn)


def specificity(result):
    return Fraction(result.tn) / (result.tn + result.fp)


def precision(result):
    return Fraction(result.tp) / result.alerts if result.alerts else 0


MERITS = [
    ({"choose": "cost"}, lambda result: -result.cost),
    ({"choose": "f1"}, lambda result: Fraction(2 * result.tp) / (result.alerts + result.tp + result.fn)),
    ({"choose": "youden"}, lambda result: recall(result) + specificity(result)),
    ({"min_recall": 0.25}, lambda result: 0 if recall(result) >= Fraction(1, 4) else None),
    ({"min_precision": 0.25}, lambda result: result.tp if precision(result) >= Fraction(1, 4) else None),
    ({"min_specificity": 0.5}, lambda result: result.tp if specificity(result) >= Fraction(1, 2) else None),
    ({"max_alerts": 9}, lambda result: result.tp if result.alerts <= 9 else None),
]
"""Each threshold rule, and what it makes highest. None for a result that it does not allow."""


@pytest.mark.grid
@pytest.mark.parametrize("seed", range(COMBINATIONS))
def test_each_threshold_rule_finds_the_best_of_all_thresholds_and_then_the_fewest_alerts(seed):
    scenario = random_scenario(seed + 2000)
    evaluation = evaluate_arrays(scenario)
    part = parts_of(scenario, evaluation)[0]
    cases = scenario.cases(part)
    results = [scenario.result(cases, scenario.replay(part, threshold)) for threshold in scenario.thresholds]
    assert evaluation.threshold_analysis.cheapest.total == pytest.approx(float(min(result.cost for result in results)))
    if not (results[0].tp + results[0].fn and results[0].fp + results[0].tn):
        return

    for option, merit in MERITS:
        settings = evaluation.settings.changed(**option)
        allowed = [(merit(result), -result.alerts) for result in results if merit(result) is not None]
        if not allowed:
            with pytest.raises(InputError, match="out of reach"):
                analysed(scenario, evaluation.prepared, settings)
            continue
        threshold = analysed(scenario, evaluation.prepared, settings).threshold
        chosen = scenario.result(cases, scenario.replay(part, plain(threshold)))
        assert (merit(chosen), -chosen.alerts) == max(allowed), option


@pytest.mark.grid
@each_combination
def test_the_fewest_digits_change_no_fate_under_either_policy(seed):
    scenario = random_scenario(seed + 3000)
    evaluation = evaluate_arrays(scenario)
    policies = [scenario.policy, scenario.current] if scenario.current.column == "score" else [scenario.policy]
    for threshold in (0.0312, 0.2512, 0.3049, 0.3111, 0.6269, 0.6271, 0.9499, -1.234):
        shortest = evaluation.shortest(threshold)
        for part in parts_of(scenario, evaluation):
            for policy in policies:
                before = scenario.replay(part, threshold, policy)
                after = scenario.replay(part, shortest, policy)
                assert all(before.fate[row] == after.fate[row] for row in part.rows if row.weight)


@pytest.mark.grid
@each_combination
def test_a_compared_detector_runs_under_the_same_parts(seed):
    scenario = random_scenario(seed + 4000, counts_unscored=True, incident_source=None)
    evaluation = evaluate_arrays(scenario, compare="other", compare_threshold=0.3, threshold=0.5)
    part = parts_of(scenario, evaluation)[0]
    cases = scenario.cases(part)
    comparison = evaluation.with_discordant_counts().comparison
    other = replace(scenario.policy, column="other", dtype=np.float64)
    if other.auto is not None:
        other = replace(other, auto=plain(comparison.second.split.parts.auto_threshold))
        assert_as_many_reach(scenario, other)

    first = scenario.replay(part, 0.5)
    second = scenario.replay(part, 0.3, other)
    for point, replay in ((comparison.first, first), (comparison.second, second)):
        assert_result(point.outcome.counts, point.outcome.cost, scenario.result(cases, replay))
    flags = [(first.is_flagged(case.rows[0]), second.is_flagged(case.rows[0])) for case in cases]
    only_first, only_second = find_discordant_cases(comparison.first, comparison.second)
    assert only_first.tolist() == [flag == (True, False) for flag in flags]
    assert only_second.tolist() == [flag == (False, True) for flag in flags]


def assert_as_many_reach(scenario, other):
    """Or, where scores tie, as nearly as many as can be."""

    def reaching(policy, threshold):
        return sum(policy.reaches(row, threshold) for row in scenario.rows if row.kept)

    wanted = reaching(scenario.policy, scenario.policy.auto)
    thresholds = [NONE, -math.inf, math.inf, *(row.other for row in scenario.rows)]
    least_gap = min(abs(reaching(other, threshold) - wanted) for threshold in thresholds)
    assert abs(reaching(other, other.auto) - wanted) == least_gap


@pytest.mark.grid
@each_combination
def test_corrected_labels_are_judged_under_the_same_policies(seed):
    scenario = random_scenario(seed + 5000, incident_source=None, held_out=[None, "file", "date"][seed % 3])
    evaluation = evaluate_arrays(scenario, threshold=0.3)
    validation_rows = parts_of(scenario, evaluation)[0].rows
    new_labels = {row: [1, 0, -1][place % 3] for place, row in enumerate(validation_rows[:9])}
    corrections = Corrections({scenario.rows.index(row): NewLabel(label, "") for row, label in new_labels.items()})
    prepared = prepare_corrected(evaluation.prepared, corrections, evaluation.settings)

    corrected = replace(scenario, rows=[replace(row, label=new_labels.get(row, row.label)) for row in scenario.rows])
    after = analysed(corrected, prepared, evaluation.settings)
    assert_follows_replay(corrected, after)
    assert after.as_imported.counts == evaluation.outcome.counts


@pytest.mark.parametrize("seed", range(1, COMBINATIONS, 9))
def test_the_baseline_flags_nothing_whatever_the_rules(seed):
    evaluation = evaluate_arrays(random_scenario(seed), threshold=FLAG_NOTHING)
    assert evaluation.baseline.counts.alerts == 0
